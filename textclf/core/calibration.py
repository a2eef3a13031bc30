"""Turning scores into probabilities that mean what they say."""

from dataclasses import dataclass

import numpy as np

from textclf.core.network import softmax
from textclf.core.rows import Floats, Ints

OFFSET_PENALTY = 10.0  # A label's offset moves only once it has tens of held-out documents.
LEAST_SLOPE = 0.2  # Per standard deviation: a few unlucky documents must not flatten a model.


@dataclass(frozen=True)
class Calibration:
    """The probabilities are `softmax(slope * scores + offsets)`."""

    slope: float
    offsets: Floats

    def logits(self, scores: Floats) -> Floats:
        return self.slope * scores + self.offsets


def calibrate(scores: Floats, targets: Ints, weights: Floats, shift: bool = True) -> Calibration:
    """Fit to held-out scores by cross-entropy. Without `shift`, no verdict changes."""
    from scipy.optimize import minimize

    count, labels = scores.shape
    scores = scores - scores.mean(axis=1, keepdims=True)
    spread = float(scores.std()) if count else 0.0
    if spread < 1e-9:
        return Calibration(1.0, np.zeros(labels))
    scores = scores / spread
    # After Platt: as if one more document had been wrong, so that a perfect run is not certainty.
    doubt = 1 / (count + 2)
    wanted = np.full(scores.shape, doubt / (labels - 1))
    wanted[np.arange(count), targets] = 1 - doubt

    def loss_and_gradient(parameters: Floats) -> tuple[float, Floats]:
        offsets = parameters[1:]
        probabilities = softmax(parameters[0] * scores + offsets)
        loss = -(weights[:, None] * wanted * np.log(np.maximum(probabilities, 1e-300))).sum()
        errors = (probabilities - wanted) * weights[:, None]
        gradient = np.append((errors * scores).sum(), errors.sum(axis=0) + OFFSET_PENALTY * offsets)
        return (loss + OFFSET_PENALTY * (offsets @ offsets) / 2) / count, gradient / count

    bounds = [(LEAST_SLOPE, 100.0)] + [(None, None) if shift else (0.0, 0.0)] * labels
    start = np.append(1.0, np.zeros(labels))
    best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return Calibration(float(best[0]) / spread, best[1:])
