"""What a model says about a batch of documents."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from textclf.core.network import softmax
from textclf.core.rows import Bools, Floats, Ints
from textclf.document import Document
from textclf.labels import label_key

SPAM_THRESHOLD = 0.97  # A lost mail costs far more than a missed spam.
UNSURE = "unsure"


class Prediction(NamedTuple):
    document: Document
    label: str | None  # None for a document with no text.
    probability: float  # Of the label that the model chose.
    probabilities: dict[str, float]
    known: bool

    def as_dict(self) -> dict[str, object]:
        return {
            "id": self.document.id,
            "prediction": self.label,
            "probabilities": self.probabilities,
            "known": self.known,
        }


def spam_index(labels: Sequence[str]) -> int | None:
    return next((n for n, label in enumerate(labels) if label_key(label) == "spam"), None)


def positive_index(labels: Sequence[str]) -> int:
    """Of two labels, the one that a threshold applies to: spam, or else the second."""
    spam = spam_index(labels)
    return 1 if spam is None else spam


@dataclass(frozen=True)
class Verdicts:
    documents: Sequence[Document]
    labels: Sequence[str]
    logits: Floats
    known: Bools
    threshold: float | None

    @cached_property
    def probabilities(self) -> Floats:
        return softmax(self.logits)

    @cached_property
    def choices(self) -> Ints:
        """The index of each document's label."""
        if len(self.labels) > 2:
            return np.asarray(self.logits.argmax(axis=1))
        positive = positive_index(self.labels)
        threshold = 0.5 if self.threshold is None else self.threshold
        return np.where(self.probabilities[:, positive] >= threshold, positive, 1 - positive)

    def predictions(self, unsure_below: float = 0.0) -> Iterator[Prediction]:
        columns = self.choices.tolist(), self.probabilities.tolist(), self.known.tolist()
        for document, choice, shares, known in zip(self.documents, *columns, strict=True):
            label = UNSURE if shares[choice] < unsure_below else self.labels[choice]
            by_label = dict(zip(self.labels, shares, strict=True))
            answer = None if document.is_blank else label
            yield Prediction(document, answer, shares[choice], by_label, known)
