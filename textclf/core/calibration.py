"""Turning blocks' scores into probabilities that mean what they say."""

import math
from dataclasses import dataclass

import numpy as np

from textclf.core.network import sigmoid, softmax
from textclf.core.rows import Floats
from textclf.core.targets import Targets, are_several, as_flags

OFFSET_PENALTY = 10.0  # A label's offset moves only once it has tens of held-out documents.
DAMPING_PENALTY = 10.0
LEAST_WEIGHT = 0.2  # Per standard deviation: a few unlucky documents must not flatten a model.
CELLS_AT_ONCE = 1 << 16
MOST_DAMPING = 0.9  # From 1, more evidence would stop raising the probability.


def log_odds(probability: float) -> float:
    probability = min(max(probability, 1e-12), 1 - 1e-12)
    return math.log(probability / (1 - probability))


@dataclass(frozen=True)
class Calibration:
    """logits = gain * (weights . scores) + offsets

    The gain falls as a document's scores spread. One slope would be too sure of a clear case, or
    not sure enough of a close one.
    """

    weights: Floats  # One for each block.
    offsets: Floats  # One for each label.
    damping: float = 0.0

    def total(self, scores: Floats) -> Floats:
        """`scores` is blocks by documents by labels."""
        total: Floats = np.einsum("b,bdl->dl", self.weights, scores)
        return total

    def gains(self, total: Floats) -> Floats:
        if not self.damping:
            return np.ones((len(total), 1))
        gains: Floats = (1 + total.std(axis=1, keepdims=True)) ** -self.damping
        return gains

    def logits(self, scores: Floats) -> Floats:
        total = self.total(scores)
        return self.gains(total) * total + self.offsets


def calibrate(
    scores: Floats,
    targets: Targets,
    weights: Floats,
    shift: bool = True,
    least: float | None = None,
) -> Calibration:
    """Fit to held-out scores by cross-entropy. Without `shift`, no verdict changes.

    `least` says that the first block gives log odds already, and is the least weight for it.
    """
    from scipy.optimize import minimize

    (blocks, count, labels), several = scores.shape, are_several(targets)
    scores = scores - (0.0 if several else scores.mean(axis=2, keepdims=True))
    if not count or scores[0].std() < 1e-9:
        return Calibration(np.ones(blocks), np.zeros(labels))
    spreads = np.maximum(scores.std(axis=(1, 2)), 1e-9)
    scores /= spreads[:, None, None]
    problem = _Problem(scores, targets, weights)
    lowest = LEAST_WEIGHT if least is None else least * spreads[0]
    bounds = [(lowest, lowest + 100)] + [(0.0, 100.0)] * (blocks - 1)
    bounds += [(0.0, MOST_DAMPING if labels > 2 and not several and least is None else 0.0)]
    free = [(None, None) if shift else (0.0, 0.0)] * labels
    start = np.append(1.0, np.zeros(blocks + labels))
    best = minimize(problem.loss, start, jac=True, method="L-BFGS-B", bounds=[*bounds, *free]).x
    return Calibration(best[:blocks] / spreads, best[blocks + 1 :], float(best[blocks]))


class _Problem:
    def __init__(self, scores: Floats, targets: Targets, weights: Floats) -> None:
        self._scores, self._weights = scores, weights[:, None]
        self._several, self._flags = are_several(targets), as_flags(targets, scores.shape[2])

    def loss(self, parameters: Floats) -> tuple[float, Floats]:
        """With its gradient. The parameters are the weights, the damping, then the offsets."""
        blocks, count, labels = self._scores.shape
        damping, offsets = float(parameters[blocks]), parameters[blocks + 1 :]
        calibration, shifts = (
            Calibration(parameters[:blocks], offsets, damping),
            offsets - offsets.mean(),
        )
        loss = (OFFSET_PENALTY * shifts @ shifts + DAMPING_PENALTY * damping**2) / 2
        gradient = np.hstack([np.zeros(blocks), DAMPING_PENALTY * damping, OFFSET_PENALTY * shifts])
        for start in range(0, count, step := max(CELLS_AT_ONCE // labels, 1)):
            more, slopes = self._of_rows(slice(start, start + step), calibration)
            loss, gradient = loss + more, gradient + slopes
        return float(loss) / count, gradient / count

    def _of_rows(self, rows: slice, calibration: Calibration) -> tuple[float, Floats]:
        scores = self._scores[:, rows]
        total = calibration.total(scores)
        gains, spread = calibration.gains(total), total.std(axis=1, keepdims=True) + 1e-12
        loss, errors = self._cross_entropy(rows, gains * total + calibration.offsets)
        by_log_gain = gains * np.einsum("dl,dl->d", errors, total)[:, None]
        by_spread = calibration.damping * by_log_gain / ((1 + spread) * spread * total.shape[1])
        by_weight = np.einsum("bdl,dl->b", scores, gains * errors - total * by_spread)
        by_damping = -(by_log_gain * np.log1p(spread)).sum()
        return loss, np.hstack([by_weight, by_damping, errors.sum(axis=0)])

    def _cross_entropy(self, rows: slice, logits: Floats) -> tuple[float, Floats]:
        # After Platt: as if one more document had been wrong, so a perfect run is not certainty.
        doubt, weights = 1 / (len(self._flags) + 2), self._weights[rows]
        wanted = np.where(self._flags[rows], 1 - doubt, doubt / (logits.shape[1] - 1))
        if self._several:
            shares, losses = sigmoid(logits), np.logaddexp(0, logits) - wanted * logits
        else:
            shares = softmax(logits)
            losses = -wanted * np.log(np.maximum(shares, 1e-300))
        return float((weights * losses).sum()), (shares - wanted) * weights
