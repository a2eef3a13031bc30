"""Many rows of a table at once, as Arrow holds them: each column's texts end to end."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from textclf.core.rows import Bools
from textclf.runs import Utf8

# For the first two bytes of a text: whether it may start with white space.
_MAY_BE_SPACE = np.zeros((256, 256), np.bool_)
_MAY_BE_SPACE[:33] = True
_MAY_BE_SPACE[[0xC2, 0xC2, 0xE1, 0xE2, 0xE2, 0xE3], [0x85, 0xA0, 0x9A, 0x80, 0x81, 0x80]] = True


@dataclass(frozen=True)
class RowBlock:
    columns: Sequence[Any]  # Arrays of strings, with no nulls.

    def __len__(self) -> int:
        return len(self.columns[0])

    def part(self, start: int, stop: int) -> "RowBlock":
        return RowBlock([column[start:stop] for column in self.columns])

    def rows(self) -> Iterator[Sequence[str]]:
        return zip(*(column.to_pylist() for column in self.columns), strict=True)

    def texts(self, number: int) -> Utf8:
        column = self.columns[number]
        _, edges, data = column.buffers()
        edges = np.frombuffer(edges, np.int32, len(column) + 1, 4 * column.offset)
        whole = Utf8(np.frombuffer(data, np.uint8), edges.astype(np.int64))
        return whole.part(0, len(column))

    def holds(self, number: int, cell: str) -> bool:
        (data, edges), wanted = self.texts(number), cell.encode("utf-8", "surrogatepass")
        starts = edges[:-1][np.diff(edges) == len(wanted)]
        for place, byte in enumerate(wanted):
            starts = starts[data[starts + place] == byte]
        return bool(len(starts))

    def may_have_blank_rows(self) -> bool:
        doubted: Bools = np.ones(len(self), np.bool_)
        for data, edges in map(self.texts, range(len(self.columns))):
            if len(data):
                first, second = (data.take(edges[:-1] + n, mode="clip") for n in (0, 1))
                doubted &= _MAY_BE_SPACE[first, second] | (np.diff(edges) == 0)
            if not doubted.any():
                return False
        return True
