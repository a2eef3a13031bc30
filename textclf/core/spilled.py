"""Sparse rows on disk, worked through a window at a time, so that memory stays bounded."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from textclf.core.rows import Ints, Rows, RowSource
from textclf.core.spool import Spool
from textclf.parallel import in_threads

if TYPE_CHECKING:
    from numpy.random import Generator

HELD_ENTRIES = 20_000_000  # With a weighted copy for each of two fits, 320 MB.
# A shuffled window is made of runs of neighbouring rows. These are short enough that a file sorted
# by label trains as well as a shuffled one.
RUN_ENTRIES, WINDOW_RUNS = 8_192, 256


def gathered(parts: Iterable[Rows], width: int, presence: bool) -> RowSource:
    """The parts as one. With `presence`, only where the values are matters, and not what."""
    parts, first, entries = iter(parts), [], 0
    for part in parts:
        first.append(part)
        if (entries := entries + len(part.columns)) > HELD_ENTRIES:
            return SpilledRows.of(chain(_emptying(first), parts), width, presence)
    return Rows.stack(_emptying(first), width)


def _emptying(parts: list[Rows]) -> Iterator[Rows]:
    while parts:
        yield parts.pop(0)


@dataclass(frozen=True)
class SpilledRows(RowSource):
    values: Spool | None  # None if every one is 1.
    columns: Spool
    bounds: Ints
    stored_width: int
    width: int
    changes: tuple[Callable[[Rows], Rows], ...] = ()

    @classmethod
    def of(cls, parts: Iterable[Rows], width: int, presence: bool) -> "SpilledRows":
        values, columns, sizes = None if presence else Spool(), Spool(), []
        for part in parts:
            columns.append(part.columns)
            if values:
                values.append(part.values)
            sizes.append(np.diff(part.bounds))
        return cls(values, columns, np.concatenate([[0], *sizes]).cumsum(), width, width)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def through(self, change: Callable[[Rows], Rows], width: int = 0) -> "SpilledRows":
        return replace(self, width=width or self.width, changes=(*self.changes, change))

    def take(self, chosen: Ints) -> Rows:
        starts, stops = self.bounds[chosen], self.bounds[chosen + 1]
        columns = self.columns.read(4 * starts, 4 * stops).view(np.uint32)
        if self.values:
            values = self.values.read(4 * starts, 4 * stops).view(np.float32)
        else:
            values = np.ones(len(columns), np.float32)
        rows = Rows(values, columns, np.append(0, np.cumsum(stops - starts)), self.stored_width)
        for change in self.changes:
            rows = change(rows)
        return rows

    def windows(self, rng: "Generator | None" = None) -> Iterator[tuple[Ints, Rows]]:
        runs = self.bounds[:-1] // RUN_ENTRIES
        places = rng.permutation(runs[-1] + 1)[runs] if rng else runs
        window_of = places // WINDOW_RUNS
        order = np.argsort(window_of, kind="stable")
        parts = np.split(order, np.flatnonzero(np.diff(window_of[order])) + 1)
        return in_threads(lambda numbers: (numbers, self.take(numbers)), parts)
