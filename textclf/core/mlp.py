"""Training a softmax multi-layer perceptron by backpropagation."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from textclf.core.kernel import Kernel
from textclf.core.network import ACTIVATIONS, Network, sigmoid, softmax
from textclf.core.rows import Floats, Ints, Rows
from textclf.core.targets import Targets, are_several

BATCH_ROWS = 32
DENSE_RATE = 0.05
SPARSE_RATE = 30.0  # For rows that share no features, as weighted texts nearly do.
OVERLAP_DAMPING = 40.0
FEWEST_EPOCHS = 5
USUAL_STEPS = 2_000  # Minibatches: a small corpus needs more epochs than that to reach them.


def backpropagate(
    network: Network, rows: Rows, targets: Targets, weights: Floats
) -> tuple[float, list[Floats], list[Floats]]:
    """The weighted cross-entropy, its gradient at each layer's sums, and each dense layer's input.

    A layer's weight gradient is `input.T @ delta`, and its bias gradient `delta.sum(axis=0)`.
    """
    activation = ACTIVATIONS[network.activation]
    sums = network.sums(rows.dot(network.weights[0]))
    inputs = [activation.apply(layer) for layer in sums[:-1]]
    loss, errors = _cross_entropy(sums[-1], targets, weights)
    deltas: list[Floats] = [errors * weights[:, None]]
    for layer, hidden in zip(network.weights[:0:-1], inputs[::-1], strict=True):
        deltas.insert(0, (deltas[0] @ layer.T) * activation.slope_at_output(hidden))
    return loss, deltas, inputs


def _cross_entropy(scores: Floats, targets: Targets, weights: Floats) -> tuple[float, Floats]:
    """Through a softmax, or a sigmoid for each of several labels. Also each row's gradient."""
    if are_several(targets):
        losses = (np.logaddexp(0, scores) - targets * scores).sum(axis=1)
        return float(weights @ losses), sigmoid(scores) - targets
    errors, right = softmax(scores), (np.arange(len(targets)), targets)
    loss = -float(weights @ np.log(np.maximum(errors[right], 1e-300)))
    errors[right] -= 1
    return loss, errors


def usual_epochs(row_count: int) -> int:
    return int(np.clip(USUAL_STEPS // -(-row_count // BATCH_ROWS), FEWEST_EPOCHS, 200))


class MlpTrainer:
    """Minibatch AdaGrad. The first layer has one rate for all its weights.

    A rate for each weight would undo the scale that term weighting gave each feature, and would
    double the memory. Only the rows of the features in a batch are read or written.
    """

    def __init__(self, sizes: Sequence[int], activation: str, rng: np.random.Generator) -> None:
        weights: list[Floats] = []
        for inputs, outputs in pairwise(sizes):
            layer = rng.random((inputs, outputs), np.float64 if weights else np.float32)
            layer -= 0.5
            layer *= 2 * (6 / (inputs + outputs)) ** 0.5  # Glorot's range.
            weights.append(layer)
        biases: list[Floats] = [np.full(size, 0.1) for size in sizes[1:]]  # No ReLU starts dead.
        self.network = Network(weights, biases, activation)
        self._rng = rng
        self._dense_squares = [np.full(array.shape, 1e-12) for array in self._dense]
        self._sparse_squares = 1e-12

    @property
    def _dense(self) -> list[Floats]:
        return [*self.network.weights[1:], *self.network.biases]

    def epoch(
        self, rows: Rows, targets: Targets, weights: Floats, order: Ints, dropout: float
    ) -> float:
        """One pass over the rows in `order`. Return the mean loss."""
        loss = 0.0
        rate = SPARSE_RATE / (1 + OVERLAP_DAMPING * _overlap(rows.take(order[:256])))
        for start in range(0, len(order), BATCH_ROWS):
            chosen = order[start : start + BATCH_ROWS]
            batch = rows.take(chosen, dropout, self._rng)
            loss += self._step(batch, targets[chosen], weights[chosen], rate)
        return loss and loss / float(weights[order].sum())

    def _step(self, batch: Rows, targets: Targets, weights: Floats, rate: float) -> float:
        loss, deltas, inputs = backpropagate(self.network, batch, targets, weights)
        gradients = [hidden.T @ delta for hidden, delta in zip(inputs, deltas[1:], strict=True)]
        gradients += [delta.sum(axis=0) for delta in deltas]
        for array, squares, gradient in zip(
            self._dense, self._dense_squares, gradients, strict=True
        ):
            squares += gradient * gradient
            array -= DENSE_RATE * gradient / np.sqrt(squares)
        # Dividing by the rows' size makes a step move the sums alike, whatever the inputs' units.
        row_size = float(np.square(batch.values, dtype=float).sum()) / len(batch)
        self._sparse_squares += float(np.square(deltas[0]).sum())
        rate /= self._sparse_squares**0.5 * max(row_size, 1e-12)
        first = self.network.weights[0]
        run = _add_outer_products.sized(len(batch.columns) * first.shape[1])
        run(batch.values, batch.columns, batch.bounds, -rate * deltas[0], first.shape[1], first)
        return loss


def _overlap(rows: Rows) -> float:
    """Roughly the mean cosine between rows. Where it is high, one row's step moves them all."""
    own = float(np.square(rows.values, dtype=float).sum())
    together = float(np.square(np.bincount(rows.columns, np.abs(rows.values))).sum())
    return (together / own - 1) / (len(rows) - 1) if own and len(rows) > 1 else 1.0


@Kernel
def _add_outer_products(
    values: Floats, columns: Ints, bounds: Ints, changes: Floats, units: int, w: Floats
) -> None:
    """w += rows.T @ changes"""
    for row in range(len(changes)):
        for k in range(bounds[row], bounds[row + 1]):
            value, j = 1.0 * values[k], columns[k]
            for unit in range(units):
                w[j, unit] += value * changes[row, unit]
