"""From files to data sets to results. One that fails never stops the others.

Small files go through each step in batches. That takes little more than half as long as one file
at a time, because a step's code then stays in the processor's cache.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain

from xlcv.engine.names import listing
from xlcv.errors import InputError, XlcvError
from xlcv.jobs.analysis import Analysis
from xlcv.jobs.grouping import DataSet, Reported, make_entry, split_table
from xlcv.jobs.ranking import Compared
from xlcv.jobs.settings.setting import Values
from xlcv.jobs.settings.values import named_columns
from xlcv.language import tr
from xlcv.reports.sources import Source
from xlcv.reports.workers import make_batches, map_in_order
from xlcv.tables.files import IsReportError, LoadedSheet, Reading, SheetResult, closest, count_named
from xlcv.tables.files.options import parse_range
from xlcv.tables.files.sheets import read_sheet
from xlcv.tables.table import Table
from xlcv.views.report.entries import Entry, Omission, Origin, Report


def run_report(
    sources: Sequence[Source],
    reading: Reading,
    values: Values,
    workers: int,
    *,
    with_workbook: bool,
    with_records: bool = False,
) -> Report:
    work = _Work(reading, values, with_workbook, with_records)
    if len(sources) > 1:
        return Report(map_in_order(work.analyse, sources, workers, tr("Files"), _lost, _size))
    parts = list(work.data_sets(sources[0], work.load(sources[0])))  # the workers share these
    return Report(map_in_order(work.compare, parts, workers, tr("Data sets"), _lost, _size))


def report_for_a_form(
    sources: Sequence[Source], reading: Reading, values: Values, workers: int
) -> Reported:
    """Run a report for a dialog or the workbench, where having no result at all is an error."""
    outcome = Reported(run_report(sources, reading, values, workers, with_workbook=True))
    if not outcome.report.entries:
        reasons = outcome.presentation().cautions
        raise InputError("\n".join([tr("No data set gave a result."), *reasons]))
    return outcome


class _Work:
    """What is done to each file. It is a class so that it can be sent to the worker processes."""

    def __init__(
        self, reading: Reading, values: Values, with_workbook: bool, with_records: bool
    ) -> None:
        self.reading, self.analysis = reading, Analysis.of({**values, "y": None})
        self.y, self.by = (list(dict.fromkeys(values[name])) for name in ("y", "by"))
        self.read_test = values.get("test_rows")
        self.keep_data = with_workbook and not values["summary_only"]
        self.with_records = with_records
        # A mistyped range or scheme is said once, and not for every file.
        parse_range(reading.cell_range)
        self.analysis.scheme()

    def analyse(self, sources: Sequence[Source]) -> list[Entry | Omission]:
        loaded = list(map(self.load, sources))
        return self.compare(chain.from_iterable(map(self.data_sets, sources, loaded)))

    def load(self, source: Source) -> list[LoadedSheet] | Omission:
        try:
            return self.reading.load(source.path)
        except Exception as error:
            return _omission(Origin(source.name), error)

    def data_sets(
        self, source: Source, loaded: list[LoadedSheet] | Omission
    ) -> Iterator[DataSet | Omission]:
        if isinstance(loaded, Omission):
            yield loaded
            return
        wanted = [*named_columns(*self.analysis.x), *self.by, *self.y]
        try:
            sheets = [read_sheet(sheet, self.reading, wanted) for sheet in loaded]
        except Exception as error:
            yield _omission(Origin(source.name), error)
            return
        tried = [sheet.name for sheet in sheets if _is_meant_as_data(sheet, wanted)]
        for sheet in sheets:
            origin = Origin(source.name, sheet.name)
            if sheet.name not in (tried or [closest(sheets, wanted).name]):
                if isinstance(sheet.table, Table):
                    yield Omission(origin, _describe_lack(wanted), is_fault=False)
            elif isinstance(sheet.table, InputError):
                yield Omission(origin, str(sheet.table))
            else:
                try:
                    yield from split_table(origin, sheet.table, self.analysis, self.by, self.y)
                except XlcvError as error:
                    yield Omission(origin, str(error))

    def compare(self, parts: Iterable[DataSet | Omission]) -> list[Entry | Omission]:
        outcomes: list[Entry | Omission] = []
        for batch in make_batches(parts, _size):
            outcomes += map(self._enter, batch, list(map(self._rank, batch)))
        return outcomes

    def _rank(self, part: DataSet | Omission) -> Compared | Omission:
        try:
            return part if isinstance(part, Omission) else part.compare(self.read_test)
        except Exception as error:
            return _omission(part.origin, error)

    def _enter(self, part: DataSet | Omission, compared: Compared | Omission) -> Entry | Omission:
        if isinstance(compared, Omission):
            return compared
        try:
            return make_entry(part.origin, compared, self.with_records, self.keep_data)
        except Exception as error:
            return _omission(part.origin, error)


def _is_meant_as_data(sheet: SheetResult, wanted: Sequence[str]) -> bool:
    """Whether a sheet is suitable, or has at least half of the wanted columns.

    The latter is likely data with a misspelt header, so it is reported as a fault and not skipped.
    """
    if sheet.is_suitable or not wanted or not isinstance(sheet.table, Table):
        return sheet.is_suitable
    return 2 * count_named(sheet.table, wanted) >= len(wanted)


def _describe_lack(wanted: Sequence[str]) -> str:
    if wanted:
        return tr("It does not have the columns {names}.", names=listing(wanted))
    return tr("It has no table of numbers.")


def _omission(origin: Origin, error: Exception) -> Omission:
    if isinstance(error, XlcvError):
        return Omission(origin, str(error), is_fault=not isinstance(error, IsReportError))
    return Omission(origin, tr("xlcv stopped with an unexpected error: {error}", error=repr(error)))


def _lost(item: Source | DataSet | Omission) -> Entry | Omission:
    origin = Origin(item.name) if isinstance(item, Source) else item.origin
    return Omission(origin, tr("Its process was stopped, perhaps for lack of memory."))


def _size(item: Source | DataSet | Omission) -> int:
    """Estimate the bytes of a file or a data set."""
    if isinstance(item, DataSet):
        return 8 * len(item.table.rows) * len(item.table.names)
    with suppress(OSError):  # the fault is reported when the file is read
        return item.path.stat().st_size if isinstance(item, Source) else 0
    return 0
