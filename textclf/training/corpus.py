"""Labelled documents ready for training, and their validation folds."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from textclf.core.rows import Bools, Floats, Ints, Numbers
from textclf.core.targets import Targets, are_several, as_flags, from_numbers, label_totals
from textclf.document import Document, Label, ReadOptions, are_mail
from textclf.errors import LimitError, TextclfError
from textclf.features import copies
from textclf.features.batches import batches
from textclf.labels import labelled, names_of, usual_spellings
from textclf.readers.label_cells import LabelCells
from textclf.readers.memory import examples, with_labels
from textclf.training.shelved import Shelved
from textclf.training.survey import Survey

FOLDS = 5
ENOUGH_HELD_OUT = 5_000
MOST_HELD_OUT_SCORES = 1_000_000  # Documents times labels. Validation holds several such arrays.
LARGE_CORPUS = 20_000
# From here, the validated fit is the model. A second, with a few rows more, would double the work.
HUGE_CORPUS = 200_000


@dataclass(frozen=True)
class Corpus:
    documents: Shelved
    survey: Survey
    labels: list[Any]
    targets: Targets
    weights: Floats

    @classmethod
    def of(
        cls,
        texts: Iterable[object],
        labels: Iterable[object] | None = None,
        options: ReadOptions | None = None,
    ) -> "Corpus":
        options = options or ReadOptions()
        some, typed = examples(texts, labels, options)
        documents = Shelved()
        survey = Survey.of(map(_only_labelled, documents.filling(some, isinstance(texts, Sized))))
        documents.relabel(_labels_of_one_kind(documents.covers, options.multi_label))
        if len(documents) != len(survey.has_text):  # An empty cell turned out to mean "none".
            survey = Survey.of(batches(documents))
        usual = usual_spellings(documents.covers)
        values = _in_order(set(usual.values()), typed)
        numbers = {name: number for number, name in enumerate(values)}
        kinds = {cover.label: cover for cover in documents.covers}
        own = [[numbers[usual[label]] for label in cover.labels] for cover in kinds.values()]
        several = any(isinstance(kind, tuple) for kind in kinds)
        places = {kind: place for place, kind in enumerate(kinds)}
        targets = from_numbers(own, len(values), several)[
            [places[c.label] for c in documents.covers]
        ]
        return cls(documents, survey, [*values.values()], targets, np.ones(len(documents)))

    def __post_init__(self) -> None:
        if len(self.labels) < 2:
            raise TextclfError(
                f"The only label is '{(self.labels or [''])[0]}', and training needs two or more "
                "labels. Add documents with another, or check --label-column."
            )
        if len(self.labels) > max(50, 0.9 * self.label_counts.sum()):
            raise LimitError(
                f"There are {len(self.labels)} labels for {len(self)} documents. A text or id "
                "column may have been taken for the label: choose with --label-column."
            )
        if not self.has_text.any():
            raise TextclfError("No document has any text. Check --text-column.")

    def __len__(self) -> int:
        return len(self.documents)

    @property
    def several(self) -> bool:
        return are_several(self.targets)

    @property
    def outputs(self) -> int:
        """How many scores it takes to tell the labels apart."""
        return 1 if len(self.labels) == 2 and not self.several else len(self.labels)

    @cached_property
    def names(self) -> list[str]:
        return names_of(self.labels)

    @cached_property
    def label_counts(self) -> Numbers:
        return label_totals(self.targets, len(self.labels))

    @cached_property
    def is_mail(self) -> bool:
        return are_mail(self.documents.covers)

    @property
    def has_text(self) -> Bools:
        return self.survey.has_text

    @property
    def digests(self) -> Ints:
        return self.survey.digests

    @cached_property
    def originals(self) -> Ints:
        """For each document, the first that it is a copy of, or itself."""
        return copies.firsts(self.digests)

    @cached_property
    def families(self) -> Ints:
        """The same, for near copies too."""
        return copies.families(self.originals, self.survey.sketches, len(self) // (2 * FOLDS))

    def folds(self, count: int, seed: int) -> list[Ints]:
        """Disjoint parts with like shares of each label. A family of copies stays together."""
        heads = np.random.default_rng(seed).permutation(np.unique(self.families[self.has_text]))
        if len(heads) < 2:
            raise TextclfError("Every document has the same text. Check --text-column.")
        strata = self.targets[heads]
        if self.several:  # Go by each document's rarest label.
            strata = np.where(strata, self.label_counts, np.inf).argmin(axis=1)
        fold_of = np.full(len(self), -1)
        fold_of[heads[np.argsort(strata, kind="stable")]] = np.arange(len(heads)) % count
        fold_of = np.where(self.has_text, fold_of[self.families], -1)
        return [np.flatnonzero(fold_of == fold) for fold in range(min(count, len(heads)))]

    def validation_folds(self, seed: int) -> list[Ints]:
        """All five folds of a small corpus, and no more of a larger one than are worth the time."""
        enough = min(ENOUGH_HELD_OUT, MOST_HELD_OUT_SCORES // len(self.labels))
        if len(self) >= HUGE_CORPUS:  # No fit will see this fold, so it spares the rare labels.
            fold = self.folds(count := len(self) // enough, seed)[0]
            is_rare = as_flags(self.targets[fold], len(self.labels)) & (self.label_counts < count)
            spared = np.isin(self.families[fold], self.families[fold[is_rare.any(axis=1)]])
            return [fold if spared.all() else fold[~spared]]
        if len(self) >= enough * LARGE_CORPUS // ENOUGH_HELD_OUT:
            most = min(2 * ENOUGH_HELD_OUT, MOST_HELD_OUT_SCORES // len(self.labels))
            return self.folds(max(2 * FOLDS, len(self) // most), seed)[:1]
        return self.folds(FOLDS, seed)[: -(-enough * FOLDS // len(self))]


def _only_labelled(batch: Sequence[Document]) -> Sequence[Document]:
    kept = [document for document in batch if document.label is not None]
    return batch if len(kept) == len(batch) else kept


def _labels_of_one_kind(documents: list[Document], several: bool | None) -> list[Label | None]:
    """A reader goes by its first rows. All the labels together may show that there are several."""
    cells = [document.label for document in documents]
    has_several = any(isinstance(cell, tuple) for cell in cells)
    is_settled = (
        several is not False if has_several else not LabelCells.like(cells, several).several
    )
    documents = documents if is_settled else list(with_labels(documents, cells, several))
    deque(labelled(documents), 0)  # Which checks them, and says how many have none.
    return [document.label for document in documents]


def _in_order(names: set[str], typed: Mapping[str, object]) -> dict[str, Any]:
    """Each name with the value that it was given as. Numbers go by size, and the rest by name."""
    values: dict[str, Any] = {name: typed.get(name, name) for name in sorted(names)}
    if len(set(values.values())) < len(values):  # Such as True beside 1.
        return {name: name for name in values}
    are_numbers = all(isinstance(value, Real) for value in values.values())
    return dict(sorted(values.items(), key=lambda pair: pair[1])) if are_numbers else values
