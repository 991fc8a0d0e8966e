"""The columns that a command takes when the user does not name them all."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from xlcv.engine.dataset import Column
from xlcv.engine.models.terms import MAX_LEVELS
from xlcv.engine.names import listing
from xlcv.errors import InputError
from xlcv.language import tr
from xlcv.studies.identifiers import Identifiers, describe_passed_over
from xlcv.tables.contents import Contents
from xlcv.tables.table import Table


@dataclass(frozen=True)
class FreeColumns:
    """Sorts the columns that have no other use into numbers, IDs and text."""

    numeric: Sequence[str] = ()
    identifiers: Sequence[str] = ()  # numbers too, but they measure nothing
    text: Sequence[str] = ()
    categories: Sequence[str] = ()  # the columns of text that are neither IDs nor remarks

    def response(self, predictors: Collection[str], weights: Collection[str]) -> str:
        """Choose the response, if only one column can be it."""
        numeric: Sequence[str] = [name for name in self.numeric if name not in weights]
        if len(numeric) < 2:  # so the weights are made of the predictor or the response
            numeric = self.numeric
        free = [name for name in numeric if name not in predictors]
        if len(free) == (1 if predictors else 2) or (len(free) == 1 and self.categories):
            return free[-1]
        if len(numeric) < 2:
            raise InputError(
                tr("Two numeric columns are needed, but there are {count}.", count=len(numeric))
            )
        names = listing(numeric)
        raise InputError(
            tr("Name the response with --y. The numeric columns are {names}.", names=names)
        )

    def describe_unused(self, used: Collection[str] = (), can_add: bool = False) -> list[str]:
        """Name the columns that were passed over. If the models `can_add` categories, say how."""
        notes = list(describe_passed_over(self.identifiers))
        if unused := [name for name in self.text if name not in used]:
            notes.append(tr("Passed over as text: {names}.", names=listing(unused)))
        if can_add and (categories := [name for name in unused if name in self.categories]):
            notes[-1] += " " + tr("To use {names} too, add --x all.", names=listing(categories))
        return notes


def sort_columns(
    table: Table,
    free: Sequence[str],
    used: Collection[str],
    needed: int,
    identifiers: Identifiers,
    groups: Column | None,
) -> FreeColumns:
    """Sort the `free` columns. Those already `used` as predictors are never passed over.

    The column of groups counts as numbers only if fewer than `needed` others are left, as when
    standards are grouped by their level.
    """
    numeric = dict.fromkeys(filter(table.is_numeric, free))
    grouping = groups.name if groups and groups.name not in used else None
    others = [name for name in numeric if name != grouping]
    passed_over = [name for name in identifiers.among(others, needed) if name not in used]
    left = [name for name in others if name not in passed_over]
    if len(left) < needed and grouping not in identifiers.declared:
        left = [name for name in numeric if name not in passed_over]
    not_text = {*numeric, *used, grouping}
    contents = {name: table.contents(name) for name in free if name not in not_text}
    text = [name for name, each in contents.items() if each.texts]
    return FreeColumns(left, passed_over, text, [n for n in text if _is_category(contents[n])])


def _is_category(contents: Contents) -> bool:
    """Whether a column is all labels, which most rows have and which on average recur."""
    if contents.has_numbers or not 2 <= len(contents.texts) <= MAX_LEVELS:
        return False
    labelled = sum(contents.uses().values())
    return 2 * labelled > len(contents.numbers) and labelled >= 2 * len(contents.texts)
