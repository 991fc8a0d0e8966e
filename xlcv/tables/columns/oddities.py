"""Cells that are unlike the rest of their column, and would be fitted in silence.

A number is never odd for its size alone, because an outlier is data.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from xlcv.engine.dataset import Flags, Floats, Ints
from xlcv.errors import Answer
from xlcv.language import tr
from xlcv.tables.cells import Cell, as_label, tidy
from xlcv.tables.conventions import FAR, MISSING_CODES, OVERLOAD
from xlcv.tables.options import Options

LOWEST_PLAIN, HIGHEST_PLAIN = -99, 999  # no code for a missing value lies between these
EVENING = 16 / 24  # a clock that starts again before this may be a twelve-hour one
STEADY_SHARE = 0.8  # of the values written once, the share that must stand for several rows
LONGEST_RUN = 4  # times the median number of rows that such a value stands for
WIDE_RATIO = 30  # of largest to smallest value; a narrower column is not checked for thousands

_CODES = frozenset(MISSING_CODES)
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(\.\d{3})?|0")


class Oddity(NamedTuple):
    positions: Ints  # in the column
    why: str  # a sentence to follow "B6 holds ..."
    answers: tuple[Answer, ...] = ()  # if empty, the choice is to keep the rows or to skip them


def find_oddities(
    values: Floats, forms: dict[str, Flags], options: Options, typed: Callable[[], Sequence[Cell]]
) -> Iterator[Oddity]:
    """Yield each oddity of a column that no option has settled."""
    if not len(values):
        return
    yield from missing_codes(values)
    yield from lone_notations(values, forms)
    if options.times is None and "date" in forms and len(positions := midnights(values)):
        answers = (
            Answer(tr("count later times as the next day"), "times", "elapsed"),
            Answer(tr("use the time of day"), "times", "clock"),
        )
        yield Oddity(positions, tr("The clock seems to have passed midnight."), answers)
    if options.decimal is None and not forms:
        yield from dots_for_thousands(values, typed)


def looks_like_code(number: float) -> bool:
    if LOWEST_PLAIN < number < HIGHEST_PLAIN:
        return False
    is_exact = number % 1 == 0 and abs(number) < 1e15  # others may be in single precision
    return abs(number) >= OVERLOAD or (number if is_exact else float(f"{number:.7g}")) in _CODES


def missing_codes(values: Floats) -> Iterator[Oddity]:
    """Find a code such as -9999 that is far from the other values, or is the only negative."""
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    codes = list(filter(looks_like_code, (low, high)))
    for code in codes:
        # A meter may write several codes that are almost alike: 9.9E+37 and 9.91E+37.
        is_code = np.isin(values, codes) | (abs(values) >= max(OVERLOAD, 0.99 * abs(code)))
        others = values[~is_code & ~np.isnan(values)]
        if len(others) < 3 or (abs(code) >= OVERLOAD and not others.any()):  # 0 or 1, in any unit
            continue
        if _is_far(np.array(code), others) or code < 0 <= others.min():
            why = tr("It may be a code for a missing value.")
            answer = Answer(tr("treat it as missing"), "missing", as_label(code))
            yield Oddity(np.flatnonzero(values == code), why, (answer,))


def lone_notations(values: Floats, forms: dict[str, Flags]) -> Iterator[Oddity]:
    """Find the few cells that are dates, percentages or zoned times, or the few that are not."""
    if not forms:
        return
    present = ~np.isnan(values)
    for form, has_form in forms.items():
        is_rare = 2 * np.count_nonzero(has_form & present) <= np.count_nonzero(present)
        odd = present & (has_form == is_rare)
        if not odd.any():
            continue
        if form == "date":  # a date that lost its format is still the same serial number
            odd &= _is_far(values, values[present & ~odd])
            why = tr("Its column mixes dates or times with plain numbers.")
        elif form == "percent":
            odd &= values != 0
            why = tr("Only some cells in its column have a % sign.")
        else:
            why = tr("Only some cells in its column have a time zone.")
        if odd.any():
            yield Oddity(np.flatnonzero(odd), why)


def midnights(times: Floats) -> Ints:
    """Find the positions at which rising times of day pass midnight and start again.

    A fall counts as midnight if every such fall is a short step forward on the clock. A single fall
    also counts if the times reach the evening and end earlier in the day than they began.
    """
    positions = np.flatnonzero(~np.isnan(times))
    steps = np.diff(times[positions])
    falls = steps < 0
    if not falls.any() or falls.mean() > 0.5 or times[positions].max() >= 1:
        return positions[:0]
    is_usual = steps[falls] + 1 <= min(0.5, max(3 * steps.max(), 0.25))
    first, last = times[positions[[0, -1]]]
    is_one_night = (
        falls.sum() == 1 and len(falls) > 3 and last < first and np.nanmax(times) >= EVENING
    )
    return positions[1:][falls] if is_usual.all() or is_one_night else positions[:0]


def dots_for_thousands(values: Floats, typed: Callable[[], Sequence[Cell]]) -> Iterator[Oddity]:
    """Find numerals whose dots may separate thousands, such as `1.050` after 920.

    They are suspected if reading them so at least halves the ratio of largest to smallest value.
    """
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if not 0 <= low < high / WIDE_RATIO or high >= 1000:
        return
    has_dot = values % 1 > 0
    sizes, larger = values[values > 0], np.where(has_dot, 1000 * values, values)[values > 0]
    if sizes.min() < 1 or (sizes.round(3) != sizes).any() or not has_dot.any():
        return
    if 2 * larger.max() / larger.min() > sizes.max() / sizes.min():
        return
    cells = [cell for cell, value in zip(typed(), values, strict=True) if value == value]
    # A stored number shows no dots, so only text can be in doubt.
    texts = (tidy(c) if isinstance(c, str) else as_label(float(c)).replace(".", "?") for c in cells)
    if all(map(_THOUSANDS.fullmatch, texts)):
        value = values[has_dot][0]
        yield Oddity(np.flatnonzero(has_dot), *two_readings(value, 1000 * value))


def two_readings(point: float, comma: float) -> tuple[str, tuple[Answer, ...]]:
    why = tr("It could be {point} or {comma}.", point=f"{point:g}", comma=f"{comma:g}")
    return why, decimal_answers()


def decimal_answers() -> tuple[Answer, ...]:
    return (
        Answer(tr("read decimal points"), "decimal", "point"),
        Answer(tr("read decimal commas"), "decimal", "comma"),
    )


def blanks_mean_as_above(is_blank: Flags) -> bool:
    """Whether each value of a column seems to be written once for several rows."""
    if len(is_blank) < 6 or is_blank[0] or not is_blank.any():
        return False
    sizes = np.diff(np.flatnonzero(~is_blank), append=len(is_blank))
    is_regular = (sizes > 1).all() or (len(sizes) > 4 and (sizes > 1).mean() >= STEADY_SHARE)
    return bool(len(sizes) > 1 and is_regular and sizes.max() <= LONGEST_RUN * np.median(sizes))


def written_once(blanks: Ints) -> Oddity:
    answers = (
        Answer(tr("repeat the value above"), "blanks", "fill"),
        Answer(tr("treat it as missing"), "blanks", "missing"),
    )
    return Oddity(blanks, tr('In this column, a blank seems to mean "as above".'), answers)


def _is_far(values: Floats, others: Floats) -> Flags:
    low, high = others.min(), others.max()
    is_far: Flags = np.maximum(low - values, values - high) > FAR * (high - low)
    return is_far
