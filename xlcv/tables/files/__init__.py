"""A CSV or spreadsheet file as a table.

`text` and `workbook` give rows of cells, `sheets` finds the table among them, and this module
chooses the sheet. Each of the first two is slow to import, so only the one in use is.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xlcv.engine.names import listing, normalise_name, suggest
from xlcv.errors import InputError
from xlcv.language import tr
from xlcv.tables.blocks.plates import with_maps
from xlcv.tables.files import ours
from xlcv.tables.files.options import parse_range
from xlcv.tables.files.sheets import LoadedSheet as LoadedSheet
from xlcv.tables.files.sheets import SheetResult as SheetResult
from xlcv.tables.files.sheets import count_named as count_named
from xlcv.tables.files.sheets import read_sheet
from xlcv.tables.grid import Grid, check_size, gather, in_batches
from xlcv.tables.options import Options
from xlcv.tables.table import Table

if TYPE_CHECKING:
    from xlcv.tables.files.workbook import Workbook

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TEXT_SUFFIXES = (".csv", ".tsv")

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Reading(Options):
    """What a user can say about a file to settle how it is read."""

    sheet: str | None = None  # a name, or a position from 1
    cell_range: str | None = None
    header: int | None = None  # the row of column names; 0 if there is none
    encoding: str | None = None
    exclude: tuple[str, ...] = ()  # columns that are not used as predictors unless named
    models: tuple[str, ...] = ()  # the columns that they name help to find the table
    finds_plates: bool = False  # a plate on the sheet is read in place of any table
    is_new: bool = False  # its rows are to be predicted, so nothing is asked about them

    def spell(self, option: str, value: str) -> str:
        is_plain = re.fullmatch(r"[\w.,:=-]+", value)
        return f"--{option} {value}" if is_plain else f'--{option} "{value}"'

    def read(self, path: Path, columns: Sequence[str] = ()) -> Table:
        """Read the file's table. `columns`, the names that the user asked for, help to find it."""
        sheet = ""
        try:
            sheets = self.sheets(path, columns)
            suitable = [sheet.name for sheet in sheets if sheet.is_suitable]
            if len(suitable) > 1:
                names = listing(suitable)
                raise InputError(tr("The sheets {names} all hold data. Add --sheet.", names=names))
            chosen = closest(sheets, columns)
            sheet = chosen.name
            if isinstance(chosen.table, InputError):
                raise chosen.table
        except InputError as error:
            error.args = (f"{describe(path.name, sheet)}: {error}",)  # a question keeps its answers
            raise
        whole = replace(self, sheet=None, cell_range=None)
        table = with_maps(chosen.table, lambda: (each.table for each in whole.sheets(path)))
        return replace(table, source=describe(path.name, sheet))

    def sheets(self, path: Path, columns: Sequence[str] = ()) -> list[SheetResult]:
        """Read the sheet that was asked for, or else every sheet that is not hidden."""
        with _explained():
            return [read_sheet(sheet, self, columns) for sheet in self.load(path)]

    def load(self, path: Path) -> list[LoadedSheet]:
        """Store the sheets' cells. Only sheet, range, decimal, missing and encoding affect them."""
        parse_range(self.cell_range)
        with _explained():
            check_size(size=path.stat().st_size)
            data = path.read_bytes()
            if data.startswith(_WORKBOOK_STARTS):
                from xlcv.tables.files.workbook import Workbook

                book = Workbook(path, data)
                return [self._load(book, name) for name in self._sheet_names(book)]
            if not data:
                raise InputError(tr("It is empty."))
            if path.suffix.lower() in set(WORKBOOK_SUFFIXES) - {".xls"}:  # a .xls may be plain text
                raise InputError(tr("It is damaged or not a workbook."))
            from xlcv.tables.files.text import may_have_decimal_commas, text_rows

            in_bulk = self.decimal != "," and not self.cell_range
            text = text_rows(data, self.encoding, in_bulk=in_bulk)
            typed = partial(typed_rows, path, "", self.encoding)
            grid = self.gather(text.rows)
            if text.in_bulk and may_have_decimal_commas(grid):
                grid = self.gather(text_rows(data, self.encoding, in_bulk=False).rows)
            return [LoadedSheet("", grid, typed, text.separator)]

    def for_another_file(self, sheet: str | None, cell_range: str | None = None) -> "Reading":
        """Make a reading for a file of rows to predict, which uses the same notation.

        A row that is proved to be a total is still left aside.
        """
        notation = replace(self.for_new_rows(), header=None, exclude=(), keep=(), is_new=True)
        return replace(notation, sheet=sheet, cell_range=cell_range, models=())

    def gather(self, rows: Iterable[Any], counts_from_1904: bool = False) -> Grid:
        """Store the cells in the range that was asked for, given a sheet's rows from A1."""
        down, across = parse_range(self.cell_range)
        if self.cell_range:
            rows = (row[across] for row in islice(rows, down.start, down.stop))
        grid = gather(in_batches(rows), self, down.start + 1, across.start + 1)
        return replace(grid, counts_from_1904=counts_from_1904)

    def _sheet_names(self, book: "Workbook") -> list[str]:
        if not book.names:
            raise InputError(tr("It is empty."))
        if book.is_report:
            raise IsReportError(tr("It is an earlier report, not data."))
        if self.sheet is None:
            data = [name for name in book.names if book.is_ours and ours.is_data_sheet(name)]
            return data or book.visible or book.names
        for matches in (
            [name for name in book.names if name == self.sheet],
            [name for name in book.names if normalise_name(name) == normalise_name(self.sheet)],
            [name for n, name in enumerate(book.visible, start=1) if str(n) == self.sheet],
        ):
            if len(matches) == 1:
                return matches
        missing = tr('There is no sheet "{name}".', name=self.sheet)
        raise InputError(f"{missing} {suggest(self.sheet, book.names)}")

    def _load(self, book: "Workbook", name: str) -> LoadedSheet:
        is_ours = book.is_ours and ours.is_data_sheet(name) and not self.cell_range
        try:
            cells = ours.data_range(next(book.rows(name), [])) if is_ours else self.cell_range
            grid = replace(self, cell_range=cells).gather(book.rows(name), book.counts_from_1904)
        except InputError as error:
            return LoadedSheet(name, error)
        typed = partial(typed_rows, book.path, name, None)
        return LoadedSheet(name, grid, typed, hidden=book.filtered[name], is_ours=is_ours)


class IsReportError(InputError):
    """The file is one of our reports, which holds results and is no source of data."""


def read_table(
    path: Path, sheet: str | None = None, cell_range: str | None = None, **options: Any
) -> Table:
    """Read the table in a file. The other `options` are those of `Reading`."""
    return Reading(sheet, cell_range, **options).read(Path(path))


def typed_rows(path: Path, sheet: str, encoding: str | None) -> Iterator[Any]:
    """Read a sheet again, as it was before any text became a number. A text file's has no name.

    The original cells are seldom needed, so they are not kept in memory.
    """
    with _explained():
        if sheet:
            from xlcv.tables.files.workbook import Workbook

            yield from Workbook(path, path.read_bytes()).rows(sheet)
        else:
            from xlcv.tables.files.text import text_rows

            yield from text_rows(path.read_bytes(), encoding, in_bulk=False).rows


def closest(sheets: Sequence[SheetResult], columns: Sequence[str]) -> SheetResult:
    """Pick the sheet most like what was asked for, since its faults are the ones to report."""

    def merit(sheet: SheetResult) -> tuple[int, ...]:
        if isinstance(table := sheet.table, InputError):
            return sheet.is_suitable, 0
        numeric = sum(map(table.is_numeric, table.names))
        return sheet.is_suitable, count_named(table, columns), numeric * len(table.rows), 0

    return sheets[0] if len(sheets) == 1 else max(sheets, key=merit)


def describe(file: str, sheet: str) -> str:
    return f"{file} [{sheet}]" if sheet else file


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise InputError(tr("There is no such file.")) from None
    except PermissionError:
        raise InputError(
            tr("It is locked by another program, or you lack the right to read it.")
        ) from None
    except OSError as error:
        raise InputError(tr("It cannot be read: {reason}.", reason=error.strerror)) from None
    except MemoryError:
        raise InputError(tr("There is not enough memory to read it.")) from None
