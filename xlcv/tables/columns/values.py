"""Reads a grid's columns. Numerals and dates in text become numbers, or `Ambiguous`s if unclear."""

import math
from collections.abc import Iterable
from datetime import time
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlcv.engine.dataset import Flags, Floats, Ints
from xlcv.errors import Answer
from xlcv.language import tr
from xlcv.tables.blocks.header import SAMPLED_ROWS
from xlcv.tables.cells import DAYS_TO_1904, Ambiguous, Cell, CellError, interpret
from xlcv.tables.columns.oddities import decimal_answers, lone_notations, midnights, two_readings
from xlcv.tables.grid import VALUE, WORD, Grid
from xlcv.tables.notation.dates import MOMENT, Moments, read_moments
from xlcv.tables.notation.numerals import are_dates, dilution, fraction, readings
from xlcv.tables.options import Options

FIRST_DAY, LEAP_DAY = 2, 61  # 1 January and 1 March 1900, counted from Excel's epoch

Meanings = dict[Cell, float | str]


class Values(NamedTuple):
    cells: NDArray[Any]  # floats, unless the column holds text
    numbers: Floats  # NaN for any text
    forms: dict[str, Flags]  # which cells are written as a "date", a "percent" or with a "zone"
    has_days: bool = False  # it holds dates, and not only times of day

    def take(self, rows: Ints | slice) -> "Values":
        forms = {form: flags[rows] for form, flags in self.forms.items()}
        return Values(self.cells[rows], self.numbers[rows], forms, self.has_days)

    def filled(self, blanks: Ints, written: Ints) -> "Values":
        """Give each of the `blanks` the value of the nearest `written` cell above it."""
        sources = np.arange(len(self.numbers))
        sources[blanks] = written[written.searchsorted(blanks) - 1]
        return self.take(sources)

    def summable(self) -> Floats:
        """Return the numbers without any written unlike the rest, which SUM would skip as text."""
        numbers = self.numbers.copy() if self.forms else self.numbers
        for oddity in lone_notations(self.numbers, self.forms):
            numbers[oddity.positions] = np.nan
        return numbers

    def as_elapsed_days(self) -> "Values":
        """Convert times of day to days elapsed, by adding a day at each midnight."""
        if "date" not in self.forms or self.cells.dtype != float:
            return self
        days = self.numbers + np.bincount(midnights(self.numbers), None, len(self.numbers)).cumsum()
        return self._replace(cells=days, numbers=days)


class _Words:
    """The cells of one column that are not plain numbers. Each distinct one is listed once.

    `rows` says where they stand, and `which` gives each of those rows its position in `cells`.
    """

    def __init__(self, grid: Grid, column: int) -> None:
        codes = grid.codes[:, column]
        self.rows = codes.nonzero()[0]
        used, first, self.which = np.unique(
            codes[self.rows], return_index=True, return_inverse=True
        )
        self.cells = np.fromiter(map(grid.words.__getitem__, used.tolist()), object, len(used))
        self.kinds = grid.kinds[self.rows[first], column]
        self.values: list[Cell] = self.cells[self.kinds == VALUE].tolist()
        texts = (cell for cell in self.values if isinstance(cell, str))
        self.numerals = {text: found for text in texts if (found := readings(text))}


class ColumnReader:
    """Reads each column of a grid.

    An ambiguous numeral such as `1,234` takes the decimal mark that its column proves, or failing
    that the one that the whole grid proves.
    """

    def __init__(self, grid: Grid, options: Options, separator: str) -> None:
        self.grid, self.options, self.separator = grid, options, separator
        coded = np.flatnonzero(grid.codes.any(axis=0)).tolist()
        self.words = {column: _Words(grid, column) for column in coded}
        self.marks = [set(grid.marks[number]) for number in grid.columns.tolist()]
        for column, words in self.words.items():
            self.marks[column].update(*(each for each in words.numerals.values() if len(each) == 1))
        self.all_marks = set().union(*self.marks)

    def read(self, column: int) -> Values:
        numbers = self.grid.numbers[:, column]
        if not (words := self.words.get(column)):
            return Values(numbers, numbers, {})
        is_label = words.kinds == WORD
        others = [cell for cell in words.values if cell not in words.numerals]
        ratios = self._ratios(others, words.cells[is_label])
        dates = [cell for cell in others if cell not in ratios]
        moments = read_moments(dates, self.options.dates)
        meanings = self._serials(moments) | ratios | self._numerals(column)

        unlabelled = words.cells[~is_label].tolist()
        meant = [meanings[cell] if cell in meanings else interpret(cell) for cell in unlabelled]
        values, as_numbers = words.cells.copy(), np.full(len(is_label), math.nan)
        values[~is_label] = np.array(meant, object)
        as_numbers[~is_label] = [math.nan if isinstance(each, str) else each for each in meant]
        cells = numbers = numbers.copy()
        numbers[words.rows] = as_numbers[words.which]
        if any(isinstance(each, str) for each in values):
            cells = numbers.astype(object)
            cells[words.rows] = values[words.which]

        percentages = {text for text in words.numerals if text[-1] in "%％"}
        written = {"date": set(dates), "zone": moments.zoned, "percent": percentages}
        forms = {form: np.zeros(len(numbers), bool) for form, found in written.items() if found}
        for form, flags in forms.items():
            has_form = np.fromiter(map(written[form].__contains__, words.cells), bool)
            flags[words.rows] = has_form[words.which]
        days = map(meanings.get, moments.dated)
        return Values(cells, numbers, forms, any(type(d) is float and d >= LEAP_DAY for d in days))

    def _ratios(self, words: list[Cell], labels: Iterable[str]) -> Meanings:
        """Read fractions such as 1/50, and dilutions such as 1:50, which is the factor 50.

        Among labels such as 120/80 a fraction is a label too. A spreadsheet stores 1:50 as a time.
        """
        if fractions := {w: fraction(w) for w in words if isinstance(w, str) and fraction(w)}:
            are_labels = any("/" in label for label in labels) or are_dates(fractions)
            return {word: word if are_labels else value for word, value in fractions.items()}
        factors = {word: factor for word in words if (factor := dilution(_as_typed(word)))}
        if len(factors) < len(words) or self.options.colons == "time":
            return {word: word for word in factors if _cannot_be_time(word)}
        if self.options.colons or any(map(_cannot_be_time, factors)):
            return dict(factors)
        answers = (
            Answer(tr("read 1:10 as the dilution factor 10"), "colons", "dilution"),
            Answer(tr("read it as a time"), "colons", "time"),
        )
        return {
            w: Ambiguous(_as_typed(w), tr("It could be a dilution or a time."), answers)
            for w in words
        }

    def _serials(self, moments: Moments) -> Meanings:
        """Return the serial numbers that Excel gives these dates and times.

        Excel counts a 29 February 1900 that never was, so its earlier dates are one day nearer to
        its epoch. This matters because elapsed times of a day or more arrive as such dates. The
        correction is skipped for a 1904 workbook, which has no such day, and for a column that
        reaches back before 1900, which cannot have come from Excel's calendar.
        """
        serials = moments.serials
        days = {cell: day for cell in moments.dated if type(day := serials.get(cell)) is float}
        if self.grid.counts_from_1904:
            return serials | {cell: day - DAYS_TO_1904 for cell, day in days.items()}
        if min(days.values(), default=0) >= FIRST_DAY:
            return serials | {cell: day - 1 for cell, day in days.items() if day < LEAP_DAY}
        return serials

    def _numerals(self, column: int) -> Meanings:
        own, numerals = self.marks[column], self.words[column].numerals
        if not numerals:
            return {}
        # Stored numbers have no marks, but their fractions and their size are evidence too.
        sample = self.grid.numbers[:SAMPLED_ROWS]
        sizes = abs(sample[:, column])
        is_unproved = not self.all_marks and (sample % 1 > 0).any()
        usual = np.median(sizes[sizes > 0]) if is_unproved and (sizes > 0).any() else math.nan

        def meaning(text: str, found: dict[str, float]) -> float | str:
            if self.options.decimal:
                return found.get(self.options.decimal, CellError(text))
            if len(own) == 2 and "," in text:
                return Ambiguous(
                    text,
                    tr("Its column has both decimal points and decimal commas."),
                    decimal_answers(),
                )
            if len(set(found.values())) == 1:
                return next(iter(found.values()))
            if "." in own:
                return found["."]
            if len(self.all_marks) == 1:
                return found[next(iter(self.all_marks))]
            is_point = not self.all_marks and "." in text and self.separator != ";"
            if is_point or ("," in text and usual**2 > found["."] * found[","]):
                return found["."]
            return Ambiguous(text, *two_readings(found["."], found[","]))

        return {text: meaning(text, found) for text, found in numerals.items()}


def _as_typed(word: Cell) -> str:
    return f"{word.hour}:{word.minute}" if type(word) is time and not word.second else str(word)


def _cannot_be_time(word: Cell) -> bool:
    return isinstance(word, str) and not MOMENT.fullmatch(word)
