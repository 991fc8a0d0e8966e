"""Many lines of a text file at once, split into columns by Arrow, which is quicker than `csv`.

Arrow forgives faults that `csv` reports, so it is given only lines that both would split alike.
It knows only decimal points.
"""

import csv
import io
import re
from contextlib import suppress
from functools import lru_cache

import numpy as np
from arro3.core import Array, DataType, Field, Schema
from arro3.io import read_csv

from xlcv.tables.grid import ParsedColumn, ParsedRows


def parse_lines(text: str, separator: str) -> ParsedRows | None:
    """Split the lines into columns, or return None if they differ in length or are oddly quoted."""
    if '"' in text:
        inside = rf"[^{re.escape(separator)}\n]"  # any character that does not end a field
        quoted_field = rf'"(?<!{inside}")[^"\n]*"(?!{inside})'
        if '"' in re.sub(quoted_field, "", text):
            return None
    elif " " in text:
        text = text.replace(f"{separator} ", separator)
    # To `csv`, a run of spaces is one separator. Arrow would find empty fields in it.
    if separator == " " and ("  " in text or "\n " in f"\n{text}"):
        return None
    data = text.encode()
    height = 1 + int(np.count_nonzero(np.frombuffer(data, np.uint8)[:-1] == ord("\n")))
    with suppress(Exception):  # Arrow refuses with a bare Exception
        [fields] = csv.reader(text.partition("\n")[:1], delimiter=separator)
        stream, schema = io.BytesIO(data), _all_text(len(fields))
        [batch] = read_csv(stream, schema, has_header=False, batch_size=height, delimiter=separator)
        if batch.num_rows == height:  # Arrow skips blank lines
            return ParsedRows(map(_parse, batch.columns))
    return None


def _parse(column: Array) -> ParsedColumn:
    converted = column.cast(DataType.float64())
    if converted.null_count == len(column):
        return ParsedColumn(np.full(len(column), np.nan), _texts(column))
    has_gaps = converted.null_count > 0
    numbers = np.array(converted.to_pylist() if has_gaps else converted.to_numpy(), float)
    if (is_number := np.isfinite(numbers)).all():
        return ParsedColumn(numbers, [])
    numbers[~is_number] = np.nan
    return ParsedColumn(numbers, _texts(column.take(np.flatnonzero(~is_number))))


def _texts(column: Array) -> list[str]:
    return [text or "" for text in column.to_pylist()]


@lru_cache(maxsize=1)
def _all_text(width: int) -> Schema:
    return Schema([Field(str(column), DataType.string()) for column in range(width)])
