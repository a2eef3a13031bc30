"""The perceptron, with a margin and with averaging: binary, multi-class and multi-label.

Each update, times the clock, also goes into `timed`. The clock starts at 1 and advances on every
row, so `w - timed / clock` is the mean of w over time, at the cost of the updates alone.
"""

import numpy as np
from numpy.typing import DTypeLike

from textclf.core.kernel import kernel_calling
from textclf.core.network import Network
from textclf.core.rows import Bools, Floats, Ints, Rows
from textclf.core.targets import Targets, are_several, as_flags

Examples = tuple[Floats, Ints, Ints, Floats]  # CSR values, columns and bounds; each row's step.
Weights = tuple[Floats, Floats, float]  # w, timed, and the bias's rate. The last row is the bias.


def usual_margin(labels: int) -> float:
    return 2.0 if labels == 2 else 4.0


class PerceptronTrainer:
    """Weights under training, from zero. With one of two labels, the two share one vector.

    `boosts` is for several labels on a document: each label's step on the documents that have it.
    """

    def __init__(
        self, width: int, labels: int, dtype: DTypeLike = np.float32, boosts: Floats | None = None
    ) -> None:
        outputs = 1 if labels == 2 and boosts is None else labels
        self.weights = np.zeros((width + 1, outputs), dtype)
        self._timed = np.zeros(self.weights.shape, dtype)
        self._boosts, self._clock = boosts, 1

    def epoch(
        self,
        rows: Rows,
        targets: Targets,
        steps: Floats,
        order: Ints,
        margin: float,
        intercept_rate: float,
        head_start: Floats | None = None,
    ) -> int:
        """Learn from the rows in `order`, and return how many were mistakes or within the margin.

        `steps` is each row's weight. `head_start` holds scores to add to each row's own.
        """
        outputs = self.weights.shape[1]
        margins = np.full((1, outputs), float(margin))
        if head_start is not None:
            margins = margins - _leads(head_start, targets)
        examples = rows.values, rows.columns, rows.bounds, steps
        weights, clock = (self.weights, self._timed, float(intercept_rate)), self._clock
        work, scores = 2 * rows.steps(len(order)) * outputs, np.zeros(outputs)
        self._clock += len(order)
        if self._boosts is not None:
            run = _multilabel.sized(work)
            return run(examples, targets, margins, order, clock, weights, scores, self._boosts)
        if outputs > 1:
            return _multiclass.sized(work)(
                examples, targets, margins, order, clock, weights, scores
            )
        return _binary.sized(work)(examples, targets, margins, order, clock, weights)

    def averaged(self) -> Floats:
        """The mean of the weights at the start and after each row seen."""
        mean: Floats = self._timed / -self._clock
        mean += self.weights
        return mean

    def network(self, average: bool) -> Network:
        weights = self.averaged() if average else self.weights.copy()
        return Network([weights[:-1]], [weights[-1]])


def _leads(scores: Floats, targets: Targets) -> Floats:
    """How far some scores already lean the right way, which is that much less margin to win."""
    if are_several(targets) or scores.shape[1] == 1:
        return np.where(targets.reshape(len(scores), -1), scores, -scores)
    leads: Floats = scores[as_flags(targets, scores.shape[1])][:, None] - scores
    return leads


def _score(x: Floats, where: Ints, w: Floats, scores: Floats) -> None:
    """scores = W x + b"""
    fetched = 0.0
    for k in range(len(x)):  # In a loop this bare, the waits for far memory overlap.
        fetched += 1.0 * w[where[k], 0] + w[where[k], len(scores) - 1]
    for c in range(len(scores)):
        scores[c] = 0.0 * abs(fetched)  # Else the compiler would drop that loop.
    for k in range(len(x)):
        value, j = 1.0 * x[k], where[k]
        for c in range(len(scores)):
            scores[c] += value * w[j, c]
    for c in range(len(scores)):
        scores[c] += w[len(w) - 1, c]


def _add(step: float, x: Floats, where: Ints, weights: Weights, c: int, clock: int) -> None:
    """w[c] += step * x, and likewise the bias."""
    w, timed, intercept_rate = weights
    for k in range(len(x)):
        w[where[k], c] += step * x[k]
        timed[where[k], c] += clock * step * x[k]
    w[len(w) - 1, c] += step * intercept_rate
    timed[len(w) - 1, c] += clock * step * intercept_rate


@kernel_calling(_add)
def _binary(
    examples: Examples, targets: Ints, margins: Floats, order: Ints, clock: int, weights: Weights
) -> int:
    """With y = -1 or +1: when y (w.x + b) <= margin, w += y x."""
    (values, columns, bounds, steps), w, mistakes = examples, weights[0], 0
    for i in order:
        x, where = values[bounds[i] : bounds[i + 1]], columns[bounds[i] : bounds[i + 1]]
        y, score = 2 * targets[i] - 1, 0.0
        for k in range(len(x)):
            score += 1.0 * x[k] * w[where[k], 0]
        # A tie must update, or zero weights never move.
        if y * (score + w[len(w) - 1, 0]) <= margins[i % len(margins), 0]:
            _add(y * steps[i], x, where, weights, 0, clock)
            mistakes += 1
        clock += 1
    return mistakes


@kernel_calling(_score, _add)
def _multiclass(
    examples: Examples,
    targets: Ints,
    margins: Floats,
    order: Ints,
    clock: int,
    weights: Weights,
    scores: Floats,
) -> int:
    """Give each wrong label the margin. If one then wins: w[y] += x, and w[winner] -= x."""
    (values, columns, bounds, steps), mistakes = examples, 0
    for i in order:
        x, where = values[bounds[i] : bounds[i + 1]], columns[bounds[i] : bounds[i + 1]]
        y, winner, own = targets[i], 0, i % len(margins)
        _score(x, where, weights[0], scores)
        for c in range(len(scores)):
            scores[c] += 0.0 if c == y else margins[own, c]
            if scores[c] > scores[winner]:
                winner = c
        if winner != y:
            _add(steps[i], x, where, weights, y, clock)
            _add(-steps[i], x, where, weights, winner, clock)
            mistakes += 1
        clock += 1
    return mistakes


@kernel_calling(_score, _add)
def _multilabel(
    examples: Examples,
    targets: Bools,
    margins: Floats,
    order: Ints,
    clock: int,
    weights: Weights,
    scores: Floats,
    boosts: Floats,
) -> int:
    """The binary rule for each label, all in one pass over a row."""
    (values, columns, bounds, steps), mistakes = examples, 0
    for i in order:
        x, where = values[bounds[i] : bounds[i + 1]], columns[bounds[i] : bounds[i + 1]]
        own = i % len(margins)
        _score(x, where, weights[0], scores)
        for c in range(len(scores)):
            y = 1 if targets[i, c] else -1
            if y * scores[c] <= margins[own, c]:
                _add(y * steps[i] * (boosts[c] if y > 0 else 1.0), x, where, weights, c, clock)
                mistakes += 1
        clock += 1
    return mistakes
