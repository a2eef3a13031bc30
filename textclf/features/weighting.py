"""From counts to the values that a classifier sees."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from textclf.core.kernel import Kernel, warm
from textclf.core.rows import Floats, Ints, Rows, RowSource
from textclf.core.targets import Targets, are_several, label_totals

Frequency = Literal["presence", "count", "log"]

# Chosen by cross-validation on the training parts of thirteen corpora; see docs/method.md.
SMOOTHING = 1.2  # Imagined documents, shared among the labels, added to each term's.
IDF_POWER = 0.75
DIVERGENCE_POWER = 0.25
CELLS_AT_ONCE = 1 << 16
SAMPLE_ROWS = 1_000


@dataclass(frozen=True)
class Weighting:
    scales: Floats
    frequency: Frequency = "presence"
    unit_length: bool = True
    padding: float = 0.0  # Added to a row's squared length, so that one word is not a whole text.

    def apply(self, counts: Rows) -> Rows:
        """New values on the same columns."""
        if len(self.scales) != counts.width:  # The kernel does not check.
            raise ValueError(f"The rows have {counts.width} terms, and not {len(self.scales)}.")
        source = 1 + np.log(counts.values) if self.frequency == "log" else counts.values
        values = np.empty(len(source), source.dtype)
        warm(len(source), self.scales)
        _weigh.sized(2 * len(source))(
            *(source, counts.columns, counts.bounds, self.scales),
            *(self.frequency == "presence", self.unit_length, self.padding, values),
        )
        return replace(counts, values=values)


def inverse_frequency(document_counts: Floats | Ints, documents: float) -> Floats:
    idf: Floats = 1 + np.log((1 + documents) / (1 + document_counts), dtype=np.float32)
    return idf


def fit_evidence(
    counts: RowSource,
    targets: Targets,
    labels: int,
    weights: Floats,
    emphasis: Floats | float = 1.0,
    padding: float = 0.0,
) -> tuple[Weighting, Floats]:
    """Evidence weighting, and each term's naive Bayes log ratios.

    `padding` is a share of a typical row's squared length.
    """
    scales, ratios = evidence(counts, targets, labels, weights)
    scales *= emphasis
    used = np.flatnonzero(weights)
    sample = counts.take(used[:: 1 + len(used) // SAMPLE_ROWS].copy())
    sample.values[:] = sample.values != 0
    typical = float(np.median(sample.dot(np.square(scales)[:, None])))
    return Weighting(scales, padding=padding * typical), ratios


def evidence(
    counts: RowSource, targets: Targets, labels: int, weights: Floats
) -> tuple[Floats, Floats]:
    """Each term's scale, and its log ratios.

    A term's smoothed shares p of the labels are set against the overall shares q. The log ratios
    are log(p / q), and the scale grows with the term's rarity and with KL(p || q). With several
    labels on a document, each label has its own divergence, and they add up.
    """
    presence, documents = counts.tally(targets, labels, weights), float(weights.sum())
    if several := are_several(targets):
        holding = counts.weight_holding(weights)
        overall = np.clip(label_totals(targets, labels, weights) / documents, 1e-4, 1 - 1e-4)
    else:
        overall = np.maximum(np.einsum("ij->j", presence, dtype=float), 1e-9)
        overall /= overall.sum()
    q, scales = overall.astype(np.float32)[:, None], np.empty(len(presence), np.float32)
    step = max(CELLS_AT_ONCE // labels, 1)
    for start in range(0, len(presence), step):
        terms = slice(start, start + step)
        cells = np.ascontiguousarray(presence[terms].T)  # NumPy is slow along a short last axis.
        total = holding[terms] if several else cells.sum(axis=0)
        p = (cells + SMOOTHING * q) / (total + SMOOTHING)
        log_ratios = np.log(p / q)
        divergence = (p * log_ratios).sum(axis=0)
        if several:
            divergence += ((1 - p) * np.log(np.maximum(1 - p, 1e-9) / (1 - q))).sum(axis=0)
        scales[terms] = inverse_frequency(total, documents) ** IDF_POWER * (total > 0)
        scales[terms] *= np.maximum(divergence, 1e-6) ** DIVERGENCE_POWER
        presence[terms] = (log_ratios - log_ratios.mean(axis=0)).T
    return scales, presence


@Kernel
def _weigh(
    counts: Floats,
    columns: Ints,
    bounds: Ints,
    scales: Floats,
    presence: bool,
    unit_length: bool,
    padding: float,
    values: Floats,
) -> None:
    for row in range(len(bounds) - 1):
        start, stop = bounds[row], bounds[row + 1]
        x, where, out = counts[start:stop], columns[start:stop], values[start:stop]
        squares = padding
        for k in range(len(x)):
            value = (1.0 if presence and x[k] != 0 else 1.0 * x[k]) * scales[where[k]]
            squares += value * value
            out[k] = value
        if unit_length and squares > 0:
            factor = 1 / math.sqrt(squares)
            for k in range(len(x)):
                out[k] *= factor
