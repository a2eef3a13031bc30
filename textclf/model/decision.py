"""From probabilities to an answer: one label, one label from a threshold, or any labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from textclf.core.network import sigmoid, softmax
from textclf.core.rows import Bools, Floats
from textclf.core.targets import Targets
from textclf.labels import is_spam

SPAM_THRESHOLD = 0.97  # A lost mail costs far more than a missed spam.


def spam_index(labels: Sequence[str]) -> int | None:
    return next((n for n, label in enumerate(labels) if is_spam(label)), None)


def positive_index(labels: Sequence[str]) -> int:
    """Of two labels, the one that `--threshold` applies to: spam, or else the second."""
    spam = spam_index(labels)
    return 1 if spam is None else spam


@dataclass(frozen=True)
class Decision:
    """A label with a threshold is given from that probability, and never below it.

    With one label on a document, the likeliest of the others is given otherwise.
    """

    thresholds: Mapping[int, float] = field(default_factory=dict)
    several: bool = False
    at_least_one: bool = False  # Of several.
    unsure_below: float = 0.0

    def probabilities(self, logits: Floats) -> Floats:
        return sigmoid(logits) if self.several else softmax(logits)

    def prior_logits(self, shares: Floats) -> Floats:
        logits: Floats = np.log(shares / (1 - shares) if self.several else shares)
        return logits

    def levels(self, labels: int) -> Floats:
        """Each label's threshold, or NaN for none."""
        usual = 0.5 if self.several else np.nan
        return np.array([self.thresholds.get(label, usual) for label in range(labels)])

    def choose(self, probabilities: Floats) -> Targets:
        count, labels = probabilities.shape
        if self.several:
            flags: Bools = probabilities >= self.levels(labels)
            flags[np.arange(count), probabilities.argmax(axis=1)] |= self.at_least_one & ~flags.any(
                1
            )
            return flags
        if self.thresholds:
            levels = self.levels(labels)
            probabilities = (
                probabilities + 2 * (probabilities >= levels) - 2 * (probabilities < levels)
            )
        elif labels == 2:
            return (probabilities[:, 1] >= 0.5).astype(np.int64)
        return np.asarray(probabilities.argmax(axis=1))

    def is_unsure(self, choices: Targets, confidences: Floats, labels: int) -> Bools:
        least = self.unsure_below
        if self.several or len(self.thresholds) < labels:
            return confidences < least
        unsure: Bools = confidences < np.maximum(self.levels(labels)[choices], least)
        return unsure
