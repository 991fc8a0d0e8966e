"""Dates and times as they are written in text."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import date, datetime
from typing import NamedTuple

from xlcv.errors import Answer
from xlcv.language import tr
from xlcv.tables.cells import Ambiguous, Cell, interpret, serial_number
from xlcv.tables.options import CHOICES

CENTURY_TURNS = 30  # as in Excel, 29 is 2029 and 30 is 1930

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH = rf"(?:{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|t?ember|o?ber)?\.?"
_DATES = (
    r"\d{4}[-/.年]\d\d?[-/.月]\d\d?日?",
    r"\d\d?[-/.]\d\d?[-/.]\d{4}",
    r"\d\d?/\d\d?/\d\d|\d\d[-.]\d\d[-.]\d\d",  # but not a plot's label, such as 1-2-10
    rf"\d\d?[-/ ]?{_MONTH}[-/ ]?(?:\d\d){{1,2}}",
    rf"{_MONTH} \d\d?,? \d{{4}}",
)
_TIME = r"(\d\d?):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))? ?([ap]m)?(?: ?(z|utc|[+-]\d\d:?\d\d))?"
MOMENT = re.compile(rf"(?=[\dadfjmnos])({'|'.join(_DATES)})?(?:(?:^|t|,? ){_TIME})?", re.IGNORECASE)
_FIELDS = re.compile(r"\d+|[a-z]+")


class Moments(NamedTuple):
    serials: dict[Cell, float | str]  # a text that is no real date, such as 31 June, has none
    dated: list[Cell]  # those that name a day, and not only a time of day
    zoned: set[Cell]  # those that have a time zone


def read_moments(cells: Collection[Cell], order: str | None) -> Moments:
    """Read one column's dates and times, whether they are typed as text or stored as such."""
    stored = [cell for cell in cells if not isinstance(cell, str)]
    texts = (cell for cell in cells if isinstance(cell, str))
    matches = list(filter(None, map(MOMENT.fullmatch, texts)))
    return Moments(
        _read_texts(matches, order) | {cell: interpret(cell) for cell in stored},
        [m[0] for m in matches if m[1]] + [cell for cell in stored if isinstance(cell, date)],
        {m[0] for m in matches if m[6]} | {c for c in stored if getattr(c, "tzinfo", None)},
    )


def _read_texts(matches: list[re.Match[str]], order: str | None) -> dict[Cell, float | str]:
    """Day, month and year are taken in the order that fits the most of the dates."""
    days = {match[1] or "" for match in matches}
    tried = [
        {day: serial for day in days if (serial := _day(day, candidate)) is not None}
        for candidate in ([order] if order else CHOICES["dates"])
    ]
    best = max(tried, key=len)
    if any(len(other) == len(best) and other != best for other in tried):
        why = tr("Its day and month could be in either order.")
        answers = (
            Answer(tr("read the day first"), "dates", "dmy"),
            Answer(tr("read the month first"), "dates", "mdy"),
            Answer(tr("read the year first"), "dates", "ymd"),
        )
        fitting = tuple(a for a, days in zip(answers, tried, strict=True) if len(days) == len(best))
        return {match[0]: Ambiguous(match[0], why, fitting) for match in matches}
    return {
        m[0]: best[m[1] or ""] + _time(*m.groups()[1:5]) - (_offset(m[6]) if m[1] else 0)
        for m in matches
        if (m[1] or "") in best
    }


def _offset(zone: str | None) -> float:
    """The days by which a zone such as `+08:00` is ahead of UTC."""
    if zone is None or zone.isalpha():
        return 0.0
    return int(f"{zone[0]}1") * (60 * int(zone[1:3]) + int(zone[-2:])) / 1440


def _day(text: str, order: str) -> float | None:
    fields = _FIELDS.findall(text.lower())
    if not fields:  # a time alone
        return 0.0
    if len(fields[0]) == 4 and fields[0].isdigit():
        order = "ymd"
    elif text[0].isalpha():
        order = "mdy"
    elif fields[1].isalpha():
        order = "dmy"
    elif order == "mdy" and "." in text:
        return None  # nobody writes the month first with dots
    year, month, day = (fields[order.index(part)] for part in "ymd")
    century = 0 if len(year) == 4 else 2000 if int(year) < CENTURY_TURNS else 1900
    number = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
    with suppress(ValueError):
        return serial_number(datetime(century + int(year), number, int(day))) if year[1:] else None
    return None


def _time(hour: str | None, minute: str, second: str | None, half: str | None) -> float:
    if hour is None:
        return 0.0
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    return (hours * 3600 + int(minute) * 60 + float((second or "0").replace(",", "."))) / 86400
