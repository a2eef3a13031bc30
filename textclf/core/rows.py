"""Sparse rows as three plain arrays, so that applying a model need not import SciPy."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from textclf.core.kernel import Kernel

if TYPE_CHECKING:
    from numpy.random import Generator

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Numbers = NDArray[Any]


@dataclass(frozen=True)
class Rows:
    """A CSR matrix: row i has `values[bounds[i]:bounds[i + 1]]` in those `columns`."""

    values: Numbers
    columns: Ints  # uint32, which spares Numba a test for negative indices.
    bounds: Ints  # int64
    width: int

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @classmethod
    def stack(cls, parts: Iterable["Rows"], width: int) -> "Rows":
        """Join `parts` as they arrive, growing in place so that the whole exists only once."""
        values, columns = np.empty(0, np.float32), np.empty(0, np.uint32)
        bounds = [np.zeros(1, np.int64)]
        for part in parts:
            start = len(values)
            for whole, piece in (values, part.values), (columns, part.columns):
                whole.resize(start + len(piece), refcheck=False)
                whole[start:] = piece
            bounds.append(start + part.bounds[1:].astype(np.int64))
        return cls(values, columns, np.concatenate(bounds), width)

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

    def tally(self, chosen: Ints, groups: Ints, group_count: int, weights: Floats) -> Floats:
        """For each column and group, the total weight of that group's rows that have the column.

        Row `chosen[n]` is in `groups[n]`.
        """
        totals = np.zeros((self.width, group_count), np.float32)
        run = _tally.sized(self.steps(len(chosen)))
        run(self.values, self.columns, self.bounds, chosen, groups, weights, totals)
        return totals

    def weight_holding(self, weights: Floats) -> Floats:
        """The total weight of the rows that have each column."""
        return self.tally(np.arange(len(self)), np.zeros(len(self), np.int64), 1, weights)[:, 0]

    def document_counts(self) -> Ints:
        """How many rows have each column."""
        return self.weight_holding(np.ones(len(self))).astype(np.int32)

    def has_repeats(self) -> bool:
        """Whether any row lists a column twice, as SciPy allows."""
        last_rows = np.zeros(self.width, np.int32)
        return _has_repeats.sized(len(self.columns))(self.columns, self.bounds, last_rows)

    def dot(self, weights: Floats, chosen: Ints | None = None) -> Floats:
        """The chosen rows (by default all) times a dense matrix."""
        if len(weights) != self.width:  # The kernel does not check.
            raise ValueError(f"The rows have {self.width} features, and the model {len(weights)}.")
        chosen = np.arange(len(self)) if chosen is None else chosen
        product = np.zeros((len(chosen), weights.shape[1]))
        run = _multiply.sized(self.steps(len(chosen)) * weights.shape[1])
        run(self.values, self.columns, self.bounds, chosen, weights, weights.shape[1], product)
        return product

    def steps(self, row_count: int) -> int:
        """About how many entries this many rows hold."""
        return len(self.columns) * row_count // max(len(self), 1)


@Kernel
def _multiply(
    values: Numbers, columns: Ints, bounds: Ints, chosen: Ints, w: Floats, outputs: int, out: Floats
) -> None:
    for n in range(len(chosen)):
        start, stop = bounds[chosen[n]], bounds[chosen[n] + 1]
        x, where = values[start:stop], columns[start:stop]
        if outputs == 1:  # A sum kept in a register is several times quicker.
            total = 0.0
            for k in range(len(x)):
                total += 1.0 * x[k] * w[where[k], 0]
            out[n, 0] = total
            continue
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
        for k in range(len(x)):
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
