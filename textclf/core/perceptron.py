"""The binary and the joint multi-class perceptron, with a margin and with averaging."""

import numpy as np
from numpy.typing import DTypeLike

from textclf.core.kernel import Kernel
from textclf.core.network import Network
from textclf.core.rows import Floats, Ints, Rows


class PerceptronTrainer:
    """Weights under training, from zero. Two labels share one weight vector."""

    def __init__(self, width: int, labels: int, dtype: DTypeLike = np.float32) -> None:
        self.outputs = 1 if labels == 2 else labels
        self.weights = np.zeros((width + 1, self.outputs), dtype)  # The last row is the bias.
        self._timed_updates = np.zeros(self.weights.shape, dtype)
        self._clock = 1

    def epoch(
        self,
        rows: Rows,
        targets: Ints,
        steps: Floats,
        order: Ints,
        margin: float,
        intercept_rate: float,
        head_start: Floats | None = None,
    ) -> int:
        """Learn from the rows in `order`, and return how many were mistakes or within the margin.

        `steps` is each row's weight. `head_start` holds scores to add to each row's own.
        """
        head_start = np.zeros((0, self.outputs)) if head_start is None else head_start
        mistakes = _epoch.sized(2 * rows.steps(len(order)) * self.outputs)(
            *(rows.values, rows.columns, rows.bounds, targets, steps, order, head_start),
            *(float(margin), float(intercept_rate), self._clock),
            *(self.weights, self._timed_updates, np.zeros(self.outputs)),
        )
        self._clock += len(order)
        return mistakes

    def averaged(self) -> Floats:
        """The mean of the weights at the start and after each row seen."""
        mean: Floats = self._timed_updates / -self._clock
        mean += self.weights
        return mean

    def network(self, average: bool) -> Network:
        weights = self.averaged() if average else self.weights.copy()
        return Network([weights[:-1]], [weights[-1]])


@Kernel
def _epoch(
    values: Floats,
    columns: Ints,
    bounds: Ints,
    targets: Ints,
    steps: Floats,
    order: Ints,
    head_start: Floats,
    margin: float,
    intercept_rate: float,
    clock: int,
    w: Floats,
    timed: Floats,
    scores: Floats,
) -> int:
    """Binary, with y = -1 or +1: when y (w.x + b) <= margin, w += y x.

    Multi-class: when a wrong label wins after each wrong one is given the margin, x moves from
    the winner's weights to the right label's. Each update, times the clock, also goes into
    `timed`, so that w - timed / clock is the mean of w over time.
    """
    outputs, bias, mistakes = len(scores), len(w) - 1, 0
    for n in range(len(order)):
        i = order[n]
        x, where = values[bounds[i] : bounds[i + 1]], columns[bounds[i] : bounds[i + 1]]
        right, winner, step = targets[i], 0, steps[i]
        if outputs == 1:
            score = head_start[i, 0] if len(head_start) else 0.0
            for k in range(len(x)):
                score += 1.0 * x[k] * w[where[k], 0]
            sign = 2 * right - 1
            if sign * (score + w[bias, 0]) > margin:  # A tie must update, or zero never moves.
                continue
            right, step = 0, sign * step
        else:
            for c in range(outputs):
                scores[c] = head_start[i, c] if len(head_start) else 0.0
            for k in range(len(x)):
                value, j = 1.0 * x[k], where[k]
                for c in range(outputs):
                    scores[c] += value * w[j, c]
            for c in range(outputs):
                scores[c] = scores[c] + w[bias, c] + (0.0 if c == right else margin)
                if scores[c] > scores[winner]:
                    winner = c
            if winner == right:
                continue

        mistakes += 1
        for side in range(min(outputs, 2)):
            c, change = (winner, -step) if side else (right, step)
            timed_change = (clock + n) * change
            for k in range(len(x)):
                w[where[k], c] += change * x[k]
                timed[where[k], c] += timed_change * x[k]
            w[bias, c] += change * intercept_rate
            timed[bias, c] += timed_change * intercept_rate
    return mistakes
