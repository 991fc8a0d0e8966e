"""The rows that meet conditions such as `Task=STANDARD` or `dose>0`."""

import operator
from collections import defaultdict

import numpy as np

from xlcv.engine.dataset import Flags
from xlcv.engine.names import listing, normalise_name
from xlcv.errors import InputError
from xlcv.language import tr
from xlcv.tables.cells import DAYS_TO_1904, interpret
from xlcv.tables.notation.dates import read_moments
from xlcv.tables.notation.numerals import dilution, fraction, readings
from xlcv.tables.table import Table

ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def meets_conditions(table: Table) -> Flags:
    """Flag the rows that meet all the conditions. Several `=` on one column are alternatives."""
    is_chosen = np.ones(len(table.rows), bool)
    alternatives: dict[str, Flags] = defaultdict(lambda: np.zeros_like(is_chosen))
    for name, sign, value in table.conditions:
        if sign == "=":
            alternatives[name] |= _equals(table, name, value)
        elif sign == "!=":
            is_chosen &= ~_equals(table, name, value)
    is_chosen &= np.all(list(alternatives.values()), axis=0)
    for name, sign, value in table.conditions:
        if sign in ORDERS:  # last, so that text in the rows already left out does no harm
            if np.isnan(limit := _number(table, name, value)):
                raise InputError(tr('"{text}" is not a number or a date.', text=value))
            rows = np.flatnonzero(is_chosen)
            is_chosen[rows] = ORDERS[sign](table.take(rows).numbers(name).values, limit)
    if not is_chosen.any():
        raise InputError(tr("No row has {conditions}.", conditions=listing(table.options.where)))
    return is_chosen


def _equals(table: Table, name: str, value: str) -> Flags:
    """Compare labels without regard to letter case, unless the option `labels` is exact."""
    table.ask(name, as_number=False)
    contents = table.contents(name)
    spell = str if table.options.labels == "exact" else normalise_name
    same = [code for code, text in enumerate(contents.texts) if spell(text) == spell(value)]
    if (meaning := interpret(value)) != meaning and not same:  # NA, or nothing, means a gap
        return np.isnan(contents.numbers) & (contents.codes < 0)
    is_equal = np.isclose(contents.numbers, _number(table, name, value), 1e-14, 0)
    return is_equal | np.isin(contents.codes, same)


def _number(table: Table, name: str, text: str) -> float:
    """Read a condition's value as the cells of its column were read, or give NaN."""
    text = text.removesuffix(table.units.get(name, "")).strip()
    if (factor := dilution(text)) and (table.contents(name).numbers >= 1).any():
        return factor  # times of day are all below 1
    if share := fraction(text):
        return share
    if numbers := readings(text):
        return numbers.get(table.options.decimal or ".", min(numbers.values()))
    day = read_moments([text], table.options.dates).serials.get(text)
    if not isinstance(day, float):
        return np.nan
    return day - DAYS_TO_1904 * (table.counts_from_1904 and day > DAYS_TO_1904)
