"""Trained weights: a sparse first layer, then any dense ones. A perceptron has only the first."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from textclf.core.rows import Floats, Ints, Rows


class Activation(NamedTuple):
    apply: Callable[[Floats], Floats]
    slope_at_output: Callable[[Floats], Floats]


ACTIVATIONS = {
    "relu": Activation(lambda z: np.maximum(z, 0), np.sign),
    "tanh": Activation(np.tanh, lambda h: 1 - h * h),
}


def softmax(scores: Floats) -> Floats:
    raised: Floats = np.exp(scores - scores.max(axis=1, keepdims=True))
    raised /= raised.sum(axis=1, keepdims=True)
    return raised


def per_label(outputs: Floats) -> Floats:
    """Give a binary model's single output a column for each of its two labels."""
    return outputs if outputs.shape[1] > 1 else np.hstack([-outputs, outputs]) / 2


@dataclass(frozen=True)
class Network:
    weights: list[Floats]  # Each is (inputs, outputs).
    biases: list[Floats]
    activation: str = "relu"

    def outputs(self, rows: Rows, chosen: Ints | None = None) -> Floats:
        return self.sums(rows.dot(self.weights[0], chosen))[-1]

    def scores(self, rows: Rows, chosen: Ints | None = None) -> Floats:
        """A score for each row and label."""
        return per_label(self.outputs(rows, chosen))

    def sums(self, first_product: Floats) -> list[Floats]:
        """Each layer's Wx + b, given the first layer's Wx."""
        sums: list[Floats] = [first_product + self.biases[0]]
        for weights, bias in zip(self.weights[1:], self.biases[1:], strict=True):
            sums.append(ACTIVATIONS[self.activation].apply(sums[-1]) @ weights + bias)
        return sums

    def empty_scores(self) -> Floats:
        """The scores of a row with nothing in it."""
        empty: Floats = per_label(self.sums(np.zeros((1, len(self.biases[0]))))[-1])[0]
        return empty

    def label_weights(self, values: Floats) -> Floats:
        """How far each feature, alone and at its value, moves a row toward each label.

        With two labels that is against the other one, and with more, against their mean.
        """
        effects = per_label(self.sums(self.weights[0] * values[:, None])[-1]) - self.empty_scores()
        labels = effects.shape[1]
        effects -= effects @ np.full((labels, 1), 1 / labels)
        return 2 * effects if labels == 2 else effects

    def contributions(self, row: Rows, direction: Floats) -> Floats:
        """Share out `(scores - empty_scores) . direction` among one row's entries, exactly.

        This is backpropagation with each unit's slope replaced by the chord between its value on
        the empty row and on this one: the rescale rule of DeepLIFT (Shrikumar et al. 2017).
        """
        apply = ACTIVATIONS[self.activation].apply
        product = row.dot(self.weights[0])
        sums, empty_sums = self.sums(product), self.sums(np.zeros_like(product))
        pull = per_label(np.eye(len(self.biases[-1]))) @ direction
        for layer in range(len(self.weights) - 1, 0, -1):
            here, empty = sums[layer - 1][0], empty_sums[layer - 1][0]
            run = np.where(here == empty, np.inf, here - empty)
            pull = (self.weights[layer] @ pull) * (apply(here) - apply(empty)) / run
        shares: Floats = row.values * (self.weights[0][row.columns] @ pull)
        return shares

    def plus_linear(self, extra: Floats, bound: float) -> "Network":
        """The same network with `rows @ extra`, which never falls below `-bound`, added to it.

        One hidden layer of ReLUs carries that in extra units, with a bias that keeps them on.
        """
        if len(self.weights) == 1:
            return self.with_first_layer(self.weights[0] + extra)
        (first, last), units = self.weights, extra.shape[1]
        weights = [np.hstack([first, extra]), np.vstack([last, np.eye(units)])]
        return Network(
            weights, [np.append(self.biases[0], [bound] * units), self.biases[1] - bound]
        )

    def times(self, factor: float) -> "Network":
        """The same network with its scores multiplied."""
        weights = [*self.weights[:-1], self.weights[-1] * factor]
        return Network(weights, [*self.biases[:-1], self.biases[-1] * factor], self.activation)

    def with_first_layer(self, weights: Floats) -> "Network":
        return Network([weights, *self.weights[1:]], self.biases, self.activation)
