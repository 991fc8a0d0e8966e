"""The rows of a CSV or TSV file."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from xlcv.errors import InputError
from xlcv.language import tr
from xlcv.tables.cells import NARROW
from xlcv.tables.grid import MAX_CELLS, Grid, ParsedRows, check_size

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252")
SEPARATORS = "\t;,，| "  # on a tie, the first
SAMPLED_LINES, SAMPLED_LENGTH = 20, 1000
BLOCK_LENGTH = 2**20
MIN_BYTES_IN_BULK = 2**15  # a smaller file is read sooner than Arrow is imported

Row = list[str] | ParsedRows

_NUMBERS = re.compile(rb"(?<![\x80-\xff])[-+\d.,;\t\r\n]{4,}")  # never part of a wide character
# A few Chinese characters in GBK can also be valid UTF-8, which chardet then always prefers. If one
# of them would be a phonetic sign or a stray accent there, as 值 and 时 would, it is no candidate.
_GBK_AND_UTF8 = re.compile(rb"(?:[\0-\x7f]*+[\xc2-\xd7][\xa1-\xbf])++[\0-\x7f]*+")
_NO_LETTER_IN_UTF8 = re.compile(rb"(?!\xca[\xbb\xbc])[\xc7-\xcb\xcd\xd2-\xd4\xd6][\xa1-\xbf]")
_COMMA_OR_GROUPED = re.compile(r",\d|\d,|\.\d{3}\.\d")  # as in 1,5 or 1.234.567
_DECLARED = re.compile(r'"?sep=([^"\n])', re.IGNORECASE)
_WEB_PAGE = re.compile(r"\s*<(!doctype|html|table|\?xml|meta)", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"(-?\d+(,\d+)?)?\s*")
_NUMERAL = re.compile(r"[+-]?(\d+|\d*[.,]\d+|\d\d?\d?([., \xa0]\d{3})+([.,]\d+)?)([eE].?\d+|%)?")


class TextRows(NamedTuple):
    rows: Iterator[Row]
    separator: str
    in_bulk: bool  # many lines may come together as `ParsedRows`, read with decimal points


def text_rows(data: bytes, encoding: str | None, *, in_bulk: bool) -> TextRows:
    """Split a text file into rows. With `in_bulk`, a long file may be read in a quicker way."""
    if not (encoding := encoding or _encoding(data)):
        raise InputError(
            tr("It is neither a workbook nor plain text. If it is text, add --encoding.")
        )
    lines = chain.from_iterable(map(io.StringIO, _blocks(data, encoding)))
    head = list(islice(lines, 10 * SAMPLED_LINES)) or [""]
    if _WEB_PAGE.match(head[0]):
        raise InputError(tr("It is HTML or XML. Open it in Excel and save it as xlsx."))
    declared = _DECLARED.match(head[0])
    separator = declared[1] if declared else _separator(head)
    if len(data) > MAX_CELLS:  # refuse a huge file before reading any of it
        height = data.count(b"\n") or data.count(b"\r")
        check_size(rows=height, cells=height + data.count(separator.encode()))
    blocks = _blocks(data, encoding)
    first = next(blocks, "")
    if declared:
        first = "\n" + first.partition("\n")[2]
    elif _has_row_labels(head, separator):
        first = f'""{separator}{first}'
    has_points = separator == "," or (separator != ";" and b"," not in data)
    in_bulk = in_bulk and has_points and len(data) >= MIN_BYTES_IN_BULK
    # Any titles are split off, so that the rest of their block can be read in bulk.
    cut = first.find("\n", SAMPLED_LENGTH) + 1
    parts = filter(None, [first[:cut], first[cut:]])
    return TextRows(_rows(chain(parts, blocks), separator, in_bulk=in_bulk), separator, in_bulk)


def may_have_decimal_commas(grid: Grid) -> bool:
    """Whether any cell suggests that the file has decimal commas.

    If so, 1.234 may mean 1234. Reading in bulk always takes a point for a decimal point, so the
    file must then be read line by line.
    """
    words = "\0".join(map(str, grid.words)).translate(NARROW)
    return "," in set().union(*grid.marks.values()) or bool(_COMMA_OR_GROUPED.search(words))


def _encoding(data: bytes) -> str | None:
    if data.isascii() and b"\0" not in data:
        return "ascii"
    import chardet  # it is slow to load, and most files are ASCII

    # Numbers say nothing of the encoding, and would outweigh a short header.
    words = _NUMBERS.sub(b"", data)
    is_gbk = _GBK_AND_UTF8.fullmatch(words) and _NO_LETTER_IN_UTF8.search(words)
    candidates = ["gb18030"] if is_gbk else ENCODINGS
    return chardet.detect(words, include_encodings=candidates, max_bytes=len(data))["encoding"]


def _blocks(data: bytes, encoding: str) -> Iterator[str]:
    """The text, a few whole lines at a time."""
    try:
        stream = io.TextIOWrapper(io.BytesIO(data), encoding)
        while text := stream.read(BLOCK_LENGTH):
            text += "" if text.endswith("\n") else stream.readline()
            if "\0" in text or "\ufeff" in text:  # padding, and the marks of files that were joined
                text = text.replace("\0", "").replace("\ufeff", "")
            yield text
    except (UnicodeError, LookupError):
        raise InputError(
            tr("It is not {encoding} text. Name its encoding with --encoding.", encoding=encoding)
        ) from None


def _rows(blocks: Iterator[str], separator: str, *, in_bulk: bool) -> Iterator[Row]:
    if in_bulk:
        from xlcv.tables.files.bulk import parse_lines
    waiting: deque[str] = deque()

    def lines() -> Iterator[str]:
        while waiting:
            yield waiting.popleft()
            if not waiting:  # `csv` asks for more only if a quoted field runs into the next block
                waiting.extend(io.StringIO(next(blocks, "")))

    done = 0
    try:
        for block in blocks:
            if in_bulk and (columns := parse_lines(block, separator)):
                done += len(columns[0])
                yield columns
                continue
            waiting.extend(io.StringIO(block))
            # Strict, because otherwise one stray quotation mark swallows the rows after it.
            reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True)
            while waiting:
                yield next(reader)
                done += 1
    except csv.Error:
        raise InputError(
            tr("Row {row} has a stray quotation mark or an overlong field.", row=done + 1)
        ) from None


def _separator(head: list[str]) -> str:
    """Choose the separator that leaves the most digits in well-formed numerals.

    By this rule `1,5;2,5` is split at its semicolon and not at its commas.
    """
    if "," not in head[0] and all(map(_DECIMAL_COMMA.fullmatch, head[1:])):
        return ";" if any("," in line for line in head) else ","  # one column
    sample = [line[:SAMPLED_LENGTH] for line in head[:: -1 - len(head) // SAMPLED_LINES]]

    def merit(separator: str) -> tuple[int, int]:
        split = [line for line in sample if separator in line]
        rows = csv.reader(split, delimiter=separator, skipinitialspace=True)
        fields = [field.strip() for row in rows if len(row) > 1 for field in row]
        digits = sum(map(str.isdigit, "".join(filter(_NUMERAL.fullmatch, fields))))
        return digits, len(split)

    # Spaces are everywhere, so they separate only where nothing else does.
    usual = [s for s in SEPARATORS[:-1] if 2 * sum(s in line for line in sample) >= len(sample)]
    if len(usual) == 1:
        return usual[0]
    best = max(usual or SEPARATORS, key=merit)
    return best if usual or merit(best)[0] else ","


def _has_row_labels(head: list[str], separator: str) -> bool:
    """Whether R's write.table wrote it: every row starts with a quoted label that has no header."""
    if len(head) < 3 or not all(line.startswith('"') for line in head):
        return False
    first, *others = (len(row) for row in csv.reader(head, delimiter=separator))
    return set(others) == {first + 1} and not head[1].rstrip().endswith(separator)
