"""A column read as a category.

Labels that are spelt almost alike raise a question, because a wrong guess would split a group or
merge two. `north` and `North` are one site, but `Aa` and `aa` are two genotypes. Doses 1.1 and 1.10
are the same, but plots 1.1 and 1.10 are not, nor are wells 1E2 and 10E1.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from xlcv.engine.dataset import Floats
from xlcv.engine.names import normalise_name
from xlcv.errors import Answer, InputError, Question
from xlcv.language import tr
from xlcv.tables.cells import EXACT_INTEGERS, as_date, as_label, tidy

if TYPE_CHECKING:
    from xlcv.tables.table import Table

LAST_DATE = 2_958_465  # 9999-12-31


def read_levels(table: "Table", name: str) -> tuple[Floats, tuple[str, ...]]:
    """Return each row's level as an index, and the levels: first the numbers, then the words."""
    contents = table.contents(name)
    if (abs(contents.numbers) > EXACT_INTEGERS).any():
        raise InputError(
            tr('The labels in "{name}" have too many digits. Put a letter before each.', name=name)
        )
    texts, respelt = _settled_texts(table, name), _respelt_numbers(table, name)
    is_number = ~np.isnan(contents.numbers)
    is_number[list(respelt)] = False
    distinct, inverse = np.unique(contents.numbers[is_number], return_inverse=True)
    words = {word: i for i, word in enumerate(sorted({*texts, *respelt.values()}), len(distinct))}

    indexes = np.array([*map(words.get, texts), np.nan])[contents.codes]  # NO_TEXT picks the NaN
    indexes[is_number] = inverse
    indexes[list(respelt)] = list(map(words.get, respelt.values()))
    levels = list(map(as_label, distinct.tolist()))
    if name in table.dates and levels and 0 < distinct[0] <= distinct[-1] < LAST_DATE:
        levels = [as_date(serial, table.counts_from_1904) for serial in distinct.tolist()]
    return indexes, (*levels, *words)


def _settled_texts(table: "Table", name: str) -> list[str]:
    """List the column's texts, with the commonest spelling in place of one such as `north.`."""
    contents = table.contents(name)
    if table.options.labels == "exact" or not _has_look_alikes(contents.texts):
        return list(map(str, contents.texts))
    commonest: dict[str, str] = {}
    usual = {
        text: commonest.setdefault(_loosely(text), text)
        for text, _ in Counter(contents.uses()).most_common()
    }
    if table.options.labels is None and (rare := contents.first(lambda text: usual[text] != text)):
        raise _spelling_question(table, name, *rare, usual[rare[1]])
    return [str(usual[text]) for text in contents.texts]


def _has_look_alikes(labels: Sequence[str]) -> bool:
    return len(set(map(_loosely, labels))) < len(labels)


def _loosely(label: str) -> str:
    """Spell a label without its letter case, its spacing or a full stop at its end."""
    return normalise_name(label).rstrip(".。")


def _respelt_numbers(table: "Table", name: str) -> dict[int, str]:
    """Give, by position, the texts of the numbers that are spelt in two ways, as 1.1 and 1.10 are.

    Zeros around a whole number do not count, so `01`, `1` and `1.0` are one spelling.
    """
    contents = table.contents(name)
    # Looking at what was typed may mean reading a file again, so it is done only if needed.
    numbers, power = contents.numbers, 10 if contents.texts else 100
    known = numbers[~np.isnan(numbers)]
    may_differ = ((known % 1 > 0) | ((known % power == 0) & (known != 0))).any()
    if not may_differ or table.options.labels == "loose" or name in table.dates:
        return {}
    spellings: dict[float, dict[int, str]] = defaultdict(dict)
    for position, cell in enumerate(table.as_typed(name)):
        if (number := numbers.item(position)) == number:
            text = tidy(cell).upper() if isinstance(cell, str) else ""
            is_own_spelling = "E" in text or (number % 1 > 0 and text.endswith("0"))
            spellings[number][position] = text if is_own_spelling else as_label(number)
    varied = [texts for texts in spellings.values() if len(set(texts.values())) > 1]
    if varied and table.options.labels is None:
        (_, usual), *later = varied[0].items()
        raise _spelling_question(table, name, *next(e for e in later if e[1] != usual), usual)
    return {position: text for texts in varied for position, text in texts.items()}


def _spelling_question(table: "Table", name: str, position: int, text: str, usual: str) -> Question:
    doubt = tr(
        '{place} holds "{text}", but other rows spell it "{usual}".',
        place=table.locate(name, position),
        text=text,
        usual=usual,
    )
    answers = (
        Answer(tr("treat them as one label"), "labels", "loose"),
        Answer(tr("keep them apart"), "labels", "exact"),
    )
    return table.options.question(doubt, answers).about(name, table.rows[position])
