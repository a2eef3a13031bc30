"""Sparse rows as three plain arrays, so that applying a model need not import SciPy."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from textclf.core.kernel import Kernel, warm

if TYPE_CHECKING:
    from numpy.random import Generator

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Numbers = NDArray[Any]


def pairs(targets: Numbers) -> tuple[Ints, Ints]:
    """A row and a label, for each label that each row has: by its number, or by flags."""
    if targets.ndim == 2:
        rows, labels = np.nonzero(targets)
        return rows.copy(), labels.copy()
    return np.arange(len(targets)), targets


class RowSource(ABC):
    """What training asks of a matrix, which may be in memory, on disk or on other machines."""

    width: int

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def take(self, chosen: Ints) -> "Rows":
        """A copy of the chosen rows."""

    @abstractmethod
    def through(self, change: Callable[["Rows"], "Rows"], width: int = 0) -> "RowSource":
        """With a change made to each row, now or whenever it is read; and any new width."""

    @abstractmethod
    def windows(self, rng: "Generator | None" = None) -> Iterator[tuple[Ints, "Rows"]]:
        """Every row once, with its number. With `rng`, each window is a fair sample."""

    def whole(self) -> "Rows":
        return self.take(np.arange(len(self)))

    def tally(self, targets: Numbers, labels: int, weights: Floats) -> Floats:
        """For each column and label, the total weight of that label's rows that have the column.

        `targets` has a label's number for each row, or else a row of flags.
        """
        totals = np.zeros((self.width, labels), np.float32)
        for numbers, rows in self.windows():
            chosen, groups = pairs(targets[numbers])
            run = _tally.sized(rows.steps(len(chosen)))
            run(rows.values, rows.columns, rows.bounds, chosen, groups, weights[numbers], totals)
        return totals

    def weight_holding(self, weights: Floats) -> Floats:
        """The total weight of the rows that have each column."""
        return self.tally(np.zeros(len(self), np.int64), 1, weights)[:, 0]

    def document_counts(self) -> Ints:
        """How many rows have each column."""
        return self.weight_holding(np.ones(len(self))).astype(np.int32)


@dataclass(frozen=True)
class Rows(RowSource):
    """A CSR matrix: row i has `values[bounds[i]:bounds[i + 1]]` in those `columns`."""

    values: Numbers
    columns: Ints  # uint32, which spares Numba a test for negative indices.
    bounds: Ints  # int64
    width: int

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @classmethod
    def empty(cls, count: int, width: int) -> "Rows":
        return cls(np.zeros(0, np.float32), np.zeros(0, np.uint32), np.zeros(count + 1, int), width)

    @classmethod
    def stack(cls, parts: Iterable["Rows"], width: int) -> "Rows":
        """Each part is freed once it is copied, so that the whole exists only once."""
        pieces = list(parts)
        bounds = np.concatenate([[0], *(np.diff(part.bounds) for part in pieces)]).cumsum()
        values, columns = np.empty(stop := bounds[-1], np.float32), np.empty(stop, np.uint32)
        while pieces:
            part = pieces.pop()
            start = stop - len(part.columns)
            values[start:stop], columns[start:stop], stop = part.values, part.columns, start
        return cls(values, columns, bounds, width)

    def through(self, change: Callable[["Rows"], "Rows"], width: int = 0) -> "Rows":
        return change(self)

    def windows(self, rng: "Generator | None" = None) -> Iterator[tuple[Ints, "Rows"]]:
        yield np.arange(len(self)), self

    def whole(self) -> "Rows":
        return self

    def take(self, chosen: Ints, dropout: float = 0.0, rng: "Generator | None" = None) -> "Rows":
        """A copy of the chosen rows, with each entry left out at the rate `dropout`."""
        size = int((self.bounds[chosen + 1] - self.bounds[chosen]).sum())
        draws = rng.random(size, np.float32) if rng and dropout else np.ones(size, np.float32)
        values, columns = np.empty(size, self.values.dtype), np.empty(size, np.uint32)
        bounds = np.zeros(len(chosen) + 1, np.int64)
        _take.sized(size)(
            *(self.values, self.columns, self.bounds, chosen, draws, float(dropout)),
            *(values, columns, bounds),
        )
        return Rows(values[: bounds[-1]], columns[: bounds[-1]], bounds, self.width)

    def narrowed(self, kept: Bools) -> "Rows":
        """Only the `kept` columns. This works in place, and spoils the present object."""
        renumbered = np.where(kept, np.cumsum(kept) - 1, -1).astype(np.int32)
        _narrow.sized(len(self.columns))(self.values, self.columns, self.bounds, renumbered)
        size = self.bounds[-1]
        return Rows(self.values[:size], self.columns[:size], self.bounds, int(kept.sum()))

    def has_repeats(self) -> bool:
        """Whether any row lists a column twice, as SciPy allows."""
        last_rows = np.zeros(self.width, np.int32)
        return _has_repeats.sized(len(self.columns))(self.columns, self.bounds, last_rows)

    def dot(self, weights: Floats) -> Floats:
        if len(weights) != self.width:  # The kernel does not check.
            raise ValueError(f"The rows have {self.width} features, and the model {len(weights)}.")
        product = np.zeros((len(self), weights.shape[1]))
        warm(len(self.columns), weights)
        run = _multiply.sized(len(self.columns) * weights.shape[1])
        run(self.values, self.columns, self.bounds, weights, weights.shape[1], product)
        return product

    def steps(self, row_count: int) -> int:
        """About how many entries this many rows hold."""
        return len(self.columns) * row_count // max(len(self), 1)


@Kernel
def _multiply(
    values: Numbers, columns: Ints, bounds: Ints, w: Floats, outputs: int, out: Floats
) -> None:
    for n in range(len(bounds) - 1):
        start, stop = bounds[n], bounds[n + 1]
        x, where = values[start:stop], columns[start:stop]
        if outputs == 1:  # A sum kept in a register is several times quicker.
            total = 0.0
            for k in range(len(x)):
                total += 1.0 * x[k] * w[where[k], 0]
            out[n, 0] = total
            continue
        fetched = 0.0
        for k in range(len(x)):  # In a loop this bare, the waits for far memory overlap.
            fetched += 1.0 * w[where[k], 0] + w[where[k], outputs - 1]
        out[n, 0] = 0.0 * abs(fetched)  # Else the compiler would drop that loop.
        for k in range(len(x)):
            value, j = 1.0 * x[k], where[k]
            for c in range(outputs):
                out[n, c] += value * w[j, c]


@Kernel
def _take(
    values: Numbers,
    columns: Ints,
    bounds: Ints,
    chosen: Ints,
    draws: Floats,
    dropout: float,
    new_values: Numbers,
    new_columns: Ints,
    new_bounds: Ints,
) -> None:
    seen = size = 0
    gain = 1 / (1 - dropout)  # Keeps each entry's expected value.
    for n in range(len(chosen)):
        for k in range(bounds[chosen[n]], bounds[chosen[n] + 1]):
            new_values[size], new_columns[size] = gain * values[k], columns[k]
            size += draws[seen] >= dropout
            seen += 1
        new_bounds[n + 1] = size


@Kernel
def _narrow(values: Numbers, columns: Ints, bounds: Ints, renumbered: Ints) -> None:
    start = size = 0
    for row in range(1, len(bounds)):
        for k in range(start, bounds[row]):
            column = renumbered[columns[k]]
            if column >= 0:
                values[size], columns[size] = values[k], column
                size += 1
        start, bounds[row] = bounds[row], size


@Kernel
def _tally(
    values: Numbers,
    columns: Ints,
    bounds: Ints,
    chosen: Ints,
    groups: Ints,
    weights: Floats,
    totals: Floats,
) -> None:
    for n in range(len(chosen)):
        row, group = chosen[n], groups[n]
        x, where = values[bounds[row] : bounds[row + 1]], columns[bounds[row] : bounds[row + 1]]
        weight = weights[row]
        for k in range(len(x) if weight else 0):
            if x[k] != 0:
                totals[where[k], group] += weight


@Kernel
def _has_repeats(columns: Ints, bounds: Ints, last_rows: Ints) -> bool:
    for row in range(1, len(bounds)):
        for column in columns[bounds[row - 1] : bounds[row]]:
            if last_rows[column] == row:
                return True
            last_rows[column] = row
    return False
