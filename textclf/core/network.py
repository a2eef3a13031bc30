"""Trained weights: a sparse first layer, then any dense ones. A perceptron has only the first."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from textclf.core.rows import Floats, Rows

TYPICAL_SHARE = 0.05  # Of a row's length, for one term. An MLP is probed with inputs this small.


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


def sigmoid(scores: Floats) -> Floats:
    shares: Floats = 1 / (1 + np.exp(-np.maximum(scores, -700)))
    return shares


def contrasted(effects: Floats) -> Floats:
    """Each of two labels' effects against the other's, or each of more against their mean."""
    labels = effects.shape[1]
    centred: Floats = effects - effects @ np.full((labels, 1), 1 / labels)
    return 2 * centred if labels == 2 else centred


def per_label(outputs: Floats) -> Floats:
    """Give a binary model's single output a column for each of its two labels."""
    return outputs if outputs.shape[1] > 1 else np.hstack([-outputs, outputs]) / 2


@dataclass(frozen=True)
class Network:
    weights: list[Floats]  # Each is (inputs, outputs).
    biases: list[Floats]
    activation: str = "relu"

    def outputs(self, rows: Rows) -> Floats:
        return self.sums(rows.dot(self.weights[0]))[-1]

    def scores(self, rows: Rows) -> Floats:
        """A score for each row and label."""
        return per_label(self.outputs(rows))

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

    @property
    def is_linear(self) -> bool:
        return len(self.weights) == 1

    def effects(self, values: Floats) -> Floats:
        """How far each feature, alone and at its value, moves each label's score."""
        size = 1.0 if self.is_linear else TYPICAL_SHARE
        scores = per_label(self.sums(self.weights[0] * (size * values)[:, None])[-1])
        effects: Floats = scores - self.empty_scores()
        effects /= size
        return effects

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

    def with_first_layer(self, weights: Floats) -> "Network":
        return Network([weights, *self.weights[1:]], self.biases, self.activation)
