"""A sheet's cells, held compactly: numbers in one array, and all else as indexes into a list."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, time, timedelta
from functools import cached_property
from itertools import compress, count, groupby, islice, zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xlcv.engine.dataset import Flags, Floats, Ints, column_letters
from xlcv.engine.names import normalise_name
from xlcv.errors import InputError
from xlcv.language import tr
from xlcv.tables.cells import Cell, as_label, interpret, is_missing, stands_for_number, tidy
from xlcv.tables.contents import Cells, stored_numbers
from xlcv.tables.notation.dates import MOMENT
from xlcv.tables.notation.numerals import dilution, fraction, plain_numbers, readings
from xlcv.tables.notation.units import split_quantity
from xlcv.tables.options import Options

# A cell's kind. A VALUE is a number or a date. NA, #DIV/0! and <0.5 are each a PLACEHOLDER for one.
BLANK, VALUE, WORD, PLACEHOLDER = range(4)
BATCH_ROWS = 512  # few enough to stay in the processor's cache, and to avoid garbage collection
ELEMENTS = ("Na", "Nd")  # as headers, not "not available" and "not detected"
EVERY = slice(None)
MAX_ROWS = 5_000_000
MAX_CELLS = 100_000_000  # calamine's own limit, which it checks before it allocates a sheet
MAX_BYTES = 2 * 2**30

_NO_READING = re.compile(
    r"lost|missing|dead|broken?|none|null|error|failed|not? \w+|[-+]?inf|[-–—?./]{1,2}"
    r"|[缺丢]失|未测|无"
)


@dataclass(frozen=True, eq=False)
class ParsedColumn:
    """Part of a text file's column, whose plain numbers are already converted."""

    numbers: Floats  # NaN where the cell is not a plain number
    texts: list[str]  # those other cells, in order

    def __len__(self) -> int:
        return len(self.numbers)


class ParsedRows(list[ParsedColumn]):
    """Many rows of a text file, already split into columns."""


Batch = Sequence[Cells | ParsedColumn]  # some rows of a sheet, column by column


@dataclass(frozen=True, eq=False)
class Grid:
    """Holds the rows of a sheet that are not blank, with the kind of each cell."""

    numbers: Floats  # NaN where the cell is not a plain number
    codes: NDArray[np.int32]  # for any other cell, its index in `words`
    kinds: NDArray[np.int8]
    words: list[Cell]
    rows: Ints  # each row's number in the sheet
    columns: Ints  # each column's number in the sheet
    marks: dict[int, set[str]]  # by column number: the decimal marks that its plain numbers had
    units: dict[int, str]  # by column number: the unit that was typed after each number
    is_turned: bool = False  # its rows are the sheet's columns
    counts_from_1904: bool = False  # its workbook counts dates from 1904

    def text(self, row: int, column: int) -> str:
        if (word := self.words[self.codes[row, column]]) is not None:
            return str(word)
        return "" if self.kinds[row, column] == BLANK else as_label(self.numbers.item(row, column))

    def texts(self, row: int) -> list[str]:
        return [self.text(row, column) for column in range(len(self.columns))]

    def first_text(self, row: int) -> str:
        return self.text(row, int((self.kinds[row] != BLANK).argmax()))

    def letters(self, column: int) -> str:
        """Return the sheet's name for a column: its letters, or its row number if turned."""
        number = int(self.columns[column])
        return str(number) if self.is_turned else column_letters(number - 1)

    def holds(self, name: str) -> Flags:
        """Flag the cells that hold this name, whatever its case and spacing."""
        name = normalise_name(name)
        is_name = [type(word) is str and normalise_name(word) == name for word in self.words]
        if not any(is_name):
            return np.zeros_like(self.kinds, bool)
        return np.asarray(np.array(is_name)[self.codes] & (self.kinds != BLANK))

    def count(self, kind: int, columns: Flags | slice = EVERY) -> Ints:
        """Count each row's cells of this kind. The smallest type that will do is the quickest."""
        cells = (self.kinds[:, columns] == kind).view(np.uint8)
        return np.asarray(cells.sum(axis=1, dtype=np.min_scalar_type(cells.shape[1])), np.intp)

    @cached_property
    def value_counts(self) -> Ints:
        return self.count(VALUE)

    @cached_property
    def word_counts(self) -> Ints:
        return self.count(WORD)

    @cached_property
    def follows_gap(self) -> Flags:
        return np.diff(self.rows, prepend=self.rows[:1]) > 1

    @property
    def is_lone(self) -> Flags:
        """Flag the rows that fill only one of several columns."""
        return np.asarray((self.count(BLANK) == len(self.columns) - 1) & (len(self.columns) > 1))

    def take(self, rows: slice | Ints | Flags, columns: slice = EVERY) -> "Grid":
        """Return a part of the grid, without the rows that are blank in that part."""
        part = replace(
            self,
            numbers=self.numbers[rows, columns],
            codes=self.codes[rows, columns],
            kinds=self.kinds[rows, columns],
            rows=self.rows[rows],
            columns=self.columns[columns],
        )
        is_filled = np.asarray(part.kinds.any(axis=1))
        return part if is_filled.all() else part.take(is_filled)

    def index(self, number: int) -> int:
        """Return the index of the sheet's row with this number, or of the next that is filled."""
        return int(self.rows.searchsorted(number))

    def between(self, first: int, last: int | None = None) -> "Grid":
        """Return the part from one of the sheet's rows to another, or to the end."""
        return self.take(slice(self.index(first), None if last is None else self.index(last + 1)))

    def turned(self) -> "Grid":
        """Swap rows and columns, for a sheet whose variables run along its rows."""
        marks = defaultdict[int, set[str]](set().union(*self.marks.values()).copy)
        cells = self.numbers.T, self.codes.T, self.kinds.T, self.words
        turned = Grid(*cells, self.columns, self.rows, marks, {}, True, self.counts_from_1904)
        return turned.take(EVERY)


def in_batches(rows: Iterable[Any]) -> Iterator[Batch]:
    """Yield a few rows at a time, so that few cells are Python objects at once.

    Among the rows there may be `ParsedRows`.
    """
    for kind, run in groupby(rows, type):
        if kind is ParsedRows:
            yield from run
        while batch := list(islice(run, BATCH_ROWS)):
            yield list(zip_longest(*batch)) or [[None] * len(batch)]


def gather(batches: Iterable[Batch], options: Options, top: int = 1, left: int = 1) -> Grid:
    """Build the grid of a sheet's cells, the first of which is in row `top` and column `left`."""
    index: dict[Cell, int] = defaultdict(count(1).__next__, {None: 0})
    marks: dict[int, set[str]] = defaultdict(set)
    stored: list[tuple[tuple[slice, int], Floats, Any]] = []
    height = width = 0
    for batch in batches:
        rows = slice(height, height + len(batch[0]))
        height, width = rows.stop, max(width, len(batch))
        check_size(rows=height, cells=height * width)
        for column, cells in enumerate(batch):
            stored.append(((rows, column), *_store(cells, options, index, marks[left + column])))
    numbers = np.full((height, width), math.nan, order="F")
    codes = np.zeros((height, width), np.int32, order="F")
    while stored:
        place, values, others = stored.pop()
        numbers[place] = values
        if others is not None:
            codes[place][np.isnan(values)] = others

    missing = set(map(normalise_name, options.missing))
    words = [_word(cell, missing) for cell in index]
    units = _drop_units(numbers, codes, words, left)
    kinds, has_code = np.full_like(codes, VALUE, np.int8), np.isnan(numbers.T)
    kinds.T[has_code] = np.array(list(map(_kind, words)), np.int8)[codes.T[has_code]]
    for text in options.missing:
        for number in readings(text).values():
            numbers[numbers == number] = math.nan
    places = top + np.arange(height), left + np.arange(width)
    return Grid(numbers, codes, kinds, words, *places, marks, units).take(EVERY)


def check_size(*, rows: int = 0, cells: int = 0, size: int = 0) -> None:
    if rows > MAX_ROWS:
        raise InputError(tr("It has more than the limit of {limit:,} rows.", limit=MAX_ROWS))
    if cells > MAX_CELLS:
        raise InputError(tr("It spans more than the limit of {limit:,} cells.", limit=MAX_CELLS))
    if size > MAX_BYTES:
        raise InputError(
            tr("Unpacked, it is larger than the limit of {limit} GB.", limit=MAX_BYTES // 2**30)
        )


def is_word(cell: Cell) -> bool:
    return type(cell) is str and _kind(tidy(cell)) == WORD


def _store(
    cells: Cells | ParsedColumn, options: Options, index: dict[Cell, int], marks: set[str]
) -> tuple[Floats, NDArray[np.int32] | None]:
    """Return a column's plain numbers, and the codes of its other cells.

    The decimal mark that its text proves is added to `marks`.
    """
    if isinstance(cells, ParsedColumn):
        if not cells.texts:
            return cells.numbers, None
        cells.numbers[np.isnan(cells.numbers)], codes = _store(cells.texts, options, index, marks)
        return cells.numbers, codes
    if (numbers := stored_numbers(cells)) is not None:
        return numbers, None
    if set(map(type, cells)) == {str} and "\0" not in "".join(cells):
        numbers, mark = plain_numbers(list(cells), options.decimal)
    else:
        cells = [c if type(c) is float and math.isfinite(c) else _simplify(c) for c in cells]
        numbers = np.array([cell if type(cell) is float else math.nan for cell in cells])
        texts = [i for i, cell in enumerate(cells) if type(cell) is str]
        numbers[texts], mark = plain_numbers([cells[i] for i in texts], options.decimal)
    marks.update(mark or ())
    others = compress(cells, np.isnan(numbers).tolist())
    return numbers, np.fromiter(map(index.__getitem__, others), np.int32)


def _simplify(cell: Cell) -> Cell:
    """Convert any Python value to a float, a date or time, text, or None for a blank."""
    if cell is None or type(cell) is str:
        return cell and cell.replace("\0", "")
    if isinstance(cell, date | time | timedelta) and cell == cell:
        return cell
    value = interpret(cell)
    if value != value:  # NaN is how arrays hold a blank, but the error #N/A is not one
        return "NA" if isinstance(cell, str | int) else None
    return value


def _drop_units(
    numbers: Floats, codes: NDArray[np.int32], words: list[Cell], left: int
) -> dict[int, str]:
    """Where most of a column is typed with one unit, as in `5.6 cm`, its cells become numerals.

    A cell in another unit stays text, so that it fails as a number. Returns the columns' units.
    """
    quantities = {
        code: parts
        for code, word in enumerate(words)
        if type(word) is str and (parts := split_quantity(word)) and readings(parts[0])
    }
    units = {}
    for position, column in enumerate(codes.T if quantities else ()):
        own = [code for code in column[column > 0].tolist() if code in quantities]
        plain = np.count_nonzero(~np.isnan(numbers[:, position]))
        for unit, cells in Counter(quantities[code][1] for code in own).most_common(1):
            if 2 * cells > len(own) and cells >= max(plain, np.count_nonzero(column) / 4):
                same = [code for code in set(own) if quantities[code][1] == unit]
                new_codes = np.arange(len(words), dtype=np.int32)
                new_codes[same] = len(words) + np.arange(len(same))
                words += [quantities[code][0] for code in same]
                column[:], units[left + position] = new_codes[column], unit
    return units


def _word(cell: Cell, missing: set[str]) -> Cell:
    if isinstance(cell, str) and missing and normalise_name(cell) in missing:
        return "NA"
    return tidy(cell) if type(cell) is str else cell


def _kind(word: Cell) -> int:
    if not isinstance(word, str):
        return BLANK if word is None else VALUE
    if not word:
        return BLANK
    if MOMENT.fullmatch(word):
        return VALUE
    if not word[0].isalpha():
        if readings(word) or fraction(word) or dilution(word):
            return VALUE
        if split_quantity(word):
            return PLACEHOLDER
    is_gap = stands_for_number(word) or is_missing(word) or _NO_READING.fullmatch(word.lower())
    return PLACEHOLDER if is_gap and word not in ELEMENTS else WORD
