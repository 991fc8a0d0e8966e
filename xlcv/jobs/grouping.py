"""Ranking models separately in each part of a table, such as each species."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from xlcv.engine.models.text import DefaultModel
from xlcv.engine.names import find_name
from xlcv.errors import InputError, Question, XlcvError
from xlcv.jobs.analysis import Analysis, ReadSecond
from xlcv.jobs.ranking import Compared, compare_models
from xlcv.language import tr
from xlcv.progress import progress
from xlcv.studies.identifiers import Identifiers, find_identifiers
from xlcv.studies.parts import describe_ungrouped, labels_at, name_group, split_by
from xlcv.tables.files import count_named
from xlcv.tables.table import Table
from xlcv.views.presentation import Presentation
from xlcv.views.records import Record
from xlcv.views.report.answer import present_report
from xlcv.views.report.entries import Entry, Omission, Origin, Report

if TYPE_CHECKING:
    from xlcv.workbooks.writer import Book


@dataclass(frozen=True)
class DataSet:
    origin: Origin
    table: Table
    analysis: Analysis
    reserved: Sequence[str]  # the grouping columns and the responses, which are not predictors
    identifiers: Identifiers | None  # of the whole table, if this is a part of it

    def compare(self, read_test: ReadSecond | None) -> Compared:
        compared = compare_models(self.table, self.analysis, self.reserved, self.identifiers)
        read = partial(self._own_rows, read_test) if read_test else None
        return compared.with_test(self.analysis, read)

    def _own_rows(self, read: ReadSecond, columns: Sequence[str]) -> Table:
        """Read the rows of another table that have this group's labels."""
        by = [column for column, _ in self.origin.labels]
        table = read([*columns, *by])
        labels = [replace(table.labels(find_name(name, table.names)), name=name) for name in by]
        group, groups = name_group(self.origin.labels), split_by(labels, len(table.rows))
        if group not in groups:
            raise InputError(
                tr("{source} has no row of {group}.", source=table.source, group=group)
            )
        return table.take(groups[group])


@dataclass(frozen=True)
class Reported:
    """The outcome of a comparison by group, or of a report on many files."""

    report: Report

    def record(self) -> Record:
        return self.report.record()

    def presentation(self) -> Presentation:
        return present_report(self.report)

    def workbook(self) -> "Book":
        from xlcv.workbooks.report import report_book

        return report_book(self.report)


def compare_by_group(
    table: Table, analysis: Analysis, by: Sequence[str], read_test: ReadSecond | None = None
) -> Reported:
    """A group that fails does not stop the others. A question does, as its answer is for all."""
    analysis.scheme()  # a mistyped option is said once, not for every group
    responses = [analysis.y] if analysis.y else []
    parts = list(split_table(Origin(table.source), table, analysis, by, responses))
    outcomes = []
    with progress(tr("Data sets"), len(parts)) as advance:
        for part in parts:
            outcomes.append(part if isinstance(part, Omission) else _try_group(part, read_test))
            advance(1)
    report = Report(outcomes)
    if not report.entries:
        raise InputError(
            report.faults[0].reason if report.faults else tr("No data set gave a result.")
        )
    return Reported(report)


def make_entry(origin: Origin, compared: Compared, with_record: bool, keep_data: bool) -> Entry:
    origin = replace(origin, response=compared.data.response.name)
    entry = Entry(origin, compared.comparison, compared.table.notes)
    if with_record:
        entry.record = origin.record() | compared.record()
    if keep_data:
        entry.comparison = compared.comparison
    return entry


def split_table(
    origin: Origin, table: Table, analysis: Analysis, by: Sequence[str], responses: Sequence[str]
) -> Iterator[DataSet | Omission]:
    """Yield a data set for each group and each response. With no `by`, all rows are one group."""
    by = list(dict.fromkeys(find_name(name, table.names) for name in by))
    labels = list(map(table.labels, by))
    groups = split_by(labels, len(table.rows))
    for reason in describe_ungrouped(by, table.rows, groups) if by else ():
        yield Omission(origin, reason, is_fault=not groups)
    reserved = [*by, *(find_name(y, table.names) for y in responses if count_named(table, [y]))]
    analyses = {y: replace(analysis, y=y or None) for y in responses or [""]}
    if by:
        analyses = {y: _with_shared_defaults(each, table, reserved) for y, each in analyses.items()}
    identifiers = find_identifiers(table) if by else None
    for positions in groups.values():
        rows = table.take(positions) if by else table
        for response, each in analyses.items():
            part = replace(origin, labels=labels_at(labels, positions), response=response)
            yield DataSet(part, rows, each, reserved, identifiers)


def _with_shared_defaults(analysis: Analysis, whole: Table, reserved: Sequence[str]) -> Analysis:
    """Choose the default models and event from the whole table.

    By chance a small group may have only two values, or another one that is rarer.
    """
    with suppress(XlcvError):  # then each group is left to say what is wrong with it
        study = analysis.study(whole, reserved=reserved)
        if (outcomes := study.data.response.levels) and not analysis.event.label:
            analysis = replace(analysis, event=replace(analysis.event, label=outcomes[1]))
        if not analysis.models:
            analysis = replace(analysis, models=tuple(DefaultModel(m.name) for m in study.models))
    return analysis


def _try_group(part: DataSet, read_test: ReadSecond | None) -> Entry | Omission:
    try:
        return make_entry(part.origin, part.compare(read_test), with_record=True, keep_data=True)
    except Question:
        raise
    except XlcvError as error:
        return Omission(part.origin, str(error))
