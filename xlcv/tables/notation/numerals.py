"""Numbers as they are written in text: 1,234.5 or 1.234,5 or 1 234,5 or 12%."""

import math
import re
from collections.abc import Collection, Sequence

import numpy as np

from xlcv.engine.dataset import Floats
from xlcv.tables.cells import NARROW, interpret

MARKS = (".", ",")
YEARS = range(1900, 2101)
_WHOLE = r"[1-9]\d{0,9}|[1-9]\d?\d?(?:,\d{3})+"
DILUTION = re.compile(rf"1 ?[:：∶] ?({_WHOLE}|[1-9]\.\d\d?)")
_FRACTION = re.compile(rf"(?:(\d{{1,3}}) )?(\d{{1,3}}) ?[/⁄] ?({_WHOLE})")


def _numeral(mark: str, group: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?P<group>[{group} '’])\d{{3}}(?:(?P=group)\d{{3}})*|\d+"
    body = rf"(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+"
    money = r"(?: ?[$€£¥￥] ?)?"
    return re.compile(rf"([+-]?){money}([+-]?(?:{body})(?:[eE][+-]?\d+)? ?%?){money}")


_NUMERALS = {".": _numeral(".", ","), ",": _numeral(",", ".")}
_TO_PLAIN = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}
_START = re.compile(r"\0\s*[-+.,\d]")
# Among cells joined by NULs, one whose mark cannot be a thousands separator.
_PROOFS = {
    mark: re.compile(rf"\0 *[+-]?(?![1-9]\d?\d?[{mark}]\d{{3}} *\0)\d*[{mark}]\d+([eE].?\d+)? *\0")
    for mark in MARKS
}


def readings(text: str) -> dict[str, float]:
    """Return the number that the text stands for under each decimal mark that it allows."""
    if ":" in text:  # the quickest way to rule out a time, and a logger's file may have a million
        return {}
    text = text.translate(NARROW)
    found = {}
    for mark, numeral in _NUMERALS.items():
        if match := numeral.fullmatch(text):
            value = interpret(match[1] + match[2].translate(_TO_PLAIN[mark]))
            if isinstance(value, float):
                found[mark] = value
    return found


def dilution(text: str) -> float:
    """Return the factor of a dilution such as 1:50, or 0 for any other text."""
    return float(match[1].replace(",", "")) if (match := DILUTION.fullmatch(text)) else 0


def fraction(text: str) -> float:
    """Return the value of a fraction such as 1/50, 3/4 or 1 1/2, or 0 for any other text.

    It must be in lowest terms. Its denominator must be round unless its numerator is 1, because
    3/17 is likelier to be a date or a label.
    """
    if not (match := _FRACTION.fullmatch(text)):
        return 0
    whole, above, below = (int(part.replace(",", "")) for part in match.groups("0"))
    is_proper = above <= below and math.gcd(above, below) == 1
    return whole + above / below if is_proper and (above == 1 or _is_round(below)) else 0


def are_dates(fractions: Collection[str]) -> bool:
    """Whether texts that could be fractions are likelier dates, as 1/5 and 1/19 or 1/2020 are."""
    below = [int(re.split("[/⁄]", text)[1].replace(",", "")) for text in fractions]
    return not all(map(_is_round, below)) and all(n <= 31 or n in YEARS for n in below)


def _is_round(number: int) -> bool:
    has_small_factors = pow(2 * 3 * 5, 40, number) == 0
    return has_small_factors or (number % 10 == 0 and number not in YEARS)


def plain_numbers(cells: Sequence[str], decimal: str | None) -> tuple[Floats, str | None]:
    """Convert in bulk the cells that are beyond doubt, and give NaN for the others.

    The decimal mark that the cells prove is returned too.
    """
    joined = text = "\0".join(("", *cells, ""))
    if not _START.search(text):  # labels, on which each `float` would fail slowly
        return np.full(len(cells), math.nan), None
    mark = decimal or next((m for m in MARKS if m in text and _PROOFS[m].search(text)), None)
    text = text.replace("_", "?")  # or `float` would take the label 2019_01
    if mark != ".":
        text = text.replace(".", "?")
    if mark == ",":
        text = text.replace(",", ".")
    if text != joined:
        cells = text.split("\0")[1:-1]
    try:
        numbers = np.fromiter(map(float, cells), float, len(cells))
    except ValueError:
        numbers = np.fromiter(map(_float_or_nan, cells), float, len(cells))
    numbers[np.isinf(numbers)] = math.nan
    return numbers, mark


def _float_or_nan(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
