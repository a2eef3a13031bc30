"""Labelled documents ready for training, and their validation folds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from textclf.core.rows import Bools, Floats, Ints
from textclf.document import Document
from textclf.errors import LimitError, TextclfError
from textclf.labels import labelled, usual_spellings

FOLDS = 5
ENOUGH_HELD_OUT = 5_000
LARGE_CORPUS = 20_000


@dataclass(frozen=True)
class Corpus:
    documents: Sequence[Document]
    labels: list[str]
    targets: Ints
    weights: Floats

    @classmethod
    def of(cls, texts: Iterable[object], labels: Iterable[object] | None = None) -> "Corpus":
        documents = list(labelled(texts, labels))
        usual = usual_spellings(document.label for document in documents)
        names = sorted({str(label) for label in usual.values()})
        numbers = {spelling: names.index(str(label)) for spelling, label in usual.items()}
        targets = np.array([numbers[document.label] for document in documents])
        return cls(documents, names, targets, np.ones(len(documents)))

    def __post_init__(self) -> None:
        if len(self.labels) < 2:
            raise TextclfError(
                f"Every document has the label '{self.labels[0]}', and training needs two or more "
                "labels. Add documents with another, or check --label-column."
            )
        if len(self.labels) > max(50, 0.9 * len(self)):
            raise LimitError(
                f"There are {len(self.labels)} labels for {len(self)} documents. A text or id "
                "column may have been taken for the label: choose with --label-column."
            )
        if not self.has_text.any():
            raise TextclfError("No document has any text. Check --text-column.")

    def __len__(self) -> int:
        return len(self.documents)

    @cached_property
    def has_text(self) -> Bools:
        return np.array([not document.is_blank for document in self.documents])

    @cached_property
    def is_mail(self) -> bool:
        return 2 * sum(document.headers is not None for document in self.documents) >= len(self)

    @cached_property
    def originals(self) -> Ints:
        """For each document, the first one with the same text."""
        first: dict[str, int] = {}
        return np.array([first.setdefault(d.text, n) for n, d in enumerate(self.documents)])

    def folds(self, count: int, seed: int) -> list[Ints]:
        """Disjoint parts with like shares of each label. Copies of a text stay together."""
        texts = np.random.default_rng(seed).permutation(np.unique(self.originals[self.has_text]))
        fold_of = np.full(len(self), -1)
        fold_of[texts[np.argsort(self.targets[texts], kind="stable")]] = (
            np.arange(len(texts)) % count
        )
        fold_of = np.where(self.has_text, fold_of[self.originals], -1)
        if len(texts) < 2:
            raise TextclfError("Every document has the same text. Check --text-column.")
        return [np.flatnonzero(fold_of == fold) for fold in range(min(count, len(texts)))]

    def validation_folds(self, seed: int) -> list[Ints]:
        """All five folds of a small corpus, and no more of a larger one than are worth the time."""
        if len(self) >= LARGE_CORPUS:
            return self.folds(max(2 * FOLDS, len(self) // (2 * ENOUGH_HELD_OUT)), seed)[:1]
        return self.folds(FOLDS, seed)[: -(-ENOUGH_HELD_OUT * FOLDS // len(self))]
