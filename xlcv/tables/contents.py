"""What a column's cells hold: numbers, and a few distinct texts that may recur many times."""

import math
import struct
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count, repeat
from operator import is_
from types import NoneType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xlcv.engine.dataset import Floats, is_finite
from xlcv.tables.cells import (
    COM_ERRORS,
    Ambiguous,
    Cell,
    CellError,
    interpret,
    is_missing,
    stands_for_number,
)

Cells = Sequence[Cell] | NDArray[Any]

NO_TEXT = -1


@dataclass(frozen=True, eq=False)
class Contents:
    numbers: Floats  # NaN where a cell is missing or holds text
    texts: Sequence[str]  # each one once
    codes: NDArray[np.integer]  # each cell's index in the texts, or NO_TEXT

    @property
    def has_numbers(self) -> bool:
        return not np.isnan(self.numbers).all()

    @property
    def is_text(self) -> bool:
        """Whether it holds only text, none of which is a number or a date that is in doubt."""
        return bool(self.texts) and not self.has_numbers and Ambiguous not in map(type, self.texts)

    @property
    def is_mostly_numbers(self) -> bool:
        """Whether at most half of the values are words. `<0.5` and #DIV/0! count as numbers."""
        if not (self.has_numbers or any(isinstance(text, CellError) for text in self.texts)):
            return False
        uses, numbers = self.uses(), int(np.count_nonzero(~np.isnan(self.numbers)))
        words = sum(count for text, count in uses.items() if not stands_for_number(text))
        return numbers + sum(uses.values()) >= 2 * words

    def uses(self) -> dict[str, int]:
        """How many cells hold each text."""
        counts = np.bincount(self.codes[self.codes != NO_TEXT], minlength=len(self.texts))
        return dict(zip(self.texts, counts.tolist(), strict=True))

    def first(self, is_wanted: Callable[[str], bool]) -> tuple[int, str] | None:
        """The position and the text of the first cell whose text is wanted."""
        if not (wanted := [code for code, text in enumerate(self.texts) if is_wanted(text)]):
            return None
        position = int(np.isin(self.codes, wanted).argmax())
        return position, self.texts[self.codes[position]]


def read_cells(cells: Cells) -> Contents:
    """Split a column into its numbers and its texts, interpreting each distinct text once."""
    if (numbers := stored_numbers(cells)) is not None:
        return Contents(numbers, (), np.full(len(numbers), NO_TEXT, np.int8))
    objects = cells.astype(object) if isinstance(cells, np.ndarray) else np.fromiter(cells, object)
    is_text = np.fromiter(map(is_, map(type, objects), repeat(str)), bool, len(objects))
    index: dict[str, int] = defaultdict(count().__next__)
    which = np.empty(len(objects), np.intp)  # each cell's place in `values`
    which[is_text] = np.fromiter(map(index.__getitem__, objects[is_text]), np.intp)
    which[~is_text] = len(index) + np.arange(np.count_nonzero(~is_text))
    values = list(map(interpret, [*index, *objects[~is_text]]))

    numbers = np.array([math.nan if isinstance(value, str) else value for value in values])
    has_numbers = not np.isnan(numbers).all()
    codes, code_of = np.full(len(values), NO_TEXT), dict[tuple[type, str], int]()
    for i in np.flatnonzero(np.isnan(numbers)).tolist():
        text = values[i]
        if isinstance(text, str) and not (has_numbers and is_missing(text)):
            # The type is part of the key, because an error equals its text.
            codes[i] = code_of.setdefault((type(text), text), len(code_of))
    return Contents(numbers[which], [text for _, text in code_of], codes[which])


def stored_numbers(cells: Cells) -> Floats | None:
    """Convert a whole column at once, or return None if some cell needs a closer look."""
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "fiu":
        numbers = cells.astype(float, copy=False)
    elif (kinds := set(map(type, cells))) == {float}:
        numbers = np.frombuffer(struct.pack(f"{len(cells)}d", *cells))  # twice numpy's own speed
    elif kinds <= {float, int, NoneType}:
        numbers = np.fromiter(cells, float, len(cells))
        if int in kinds and (numbers < COM_ERRORS.stop).any():
            return None
    else:
        return None
    return numbers if is_finite(numbers) or not np.isinf(numbers).any() else None
