"""Which of a model's terms drove its predictions on a body of text."""

import heapq
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from textclf.core.rows import Bools
from textclf.document import Document
from textclf.features.batches import count_all
from textclf.features.trie import PHRASE
from textclf.inspection.lexicon import Shelf
from textclf.inspection.ranking import Term, listed
from textclf.model import Model
from textclf.summaries.judged import Judged
from textclf.summaries.quotes import by_fitness


class Driver(NamedTuple):
    label: str
    term: str
    weight: float
    count: int  # type: ignore[assignment]  # Documents with the term where they carry the label.
    example: str
    forms: tuple[str, ...]


def drivers(
    model: Model, documents: Iterable[Document], labels: Iterable[int], top: int, sort: str
) -> Iterator[Driver]:
    judged = Judged.of(model, documents)
    uses = [_Uses(shelf, judged) for shelf in model.lexicon.shelves]
    for label in labels:
        carrying = judged.carrying(label)
        found = [one.terms(model.names[label], label, carrying, sort) for one in uses]
        terms = (term for _, term in heapq.merge(*found, key=lambda pair: -pair[0]))
        for term in listed(terms, top, fold=sort == "influence"):
            rows = next(one for one in uses if term.term in one.columns).sentences(term.term)
            rows = rows[carrying[rows]]
            example = " ".join(judged.sentences[by_fitness(judged, rows)[0]].split())
            yield Driver(*term[:3], len(set(judged.owners[rows])), example, term.forms)


class _Uses:
    """Where one shelf's terms are in the sentences."""

    def __init__(self, shelf: Shelf, judged: Judged) -> None:
        self._shelf, self._counts = shelf, count_all(shelf.vocabulary, judged.sentences)
        self._everywhere = self._counts.document_counts()
        self.columns: dict[str, int] = {}  # Of the terms given out so far.

    def terms(
        self, name: str, label: int, carrying: Bools, sort: str
    ) -> Iterator[tuple[float, Term]]:
        weights, here = self._shelf.weights[:, label], self._counts.weight_holding(1.0 * carrying)
        reach = 1.0 * (here > 0)
        if sort == "influence":  # Uses beyond the rate elsewhere, which sinks words like "the".
            rate = (self._everywhere - here) / max(int((~carrying).sum()), 1)
            reach = np.sqrt(np.maximum(here - rate * np.count_nonzero(carrying), 0))
            weights = self._shelf.in_whole_words(weights)
        for strength, column, term in self._shelf.ranked(weights * reach, PHRASE):
            self.columns[term] = column
            yield strength, Term(name, term, float(weights[column]), int(here[column]))

    def sentences(self, term: str) -> np.ndarray:
        places = np.flatnonzero(self._counts.columns == self.columns[term])
        return np.searchsorted(self._counts.bounds, places, "right") - 1
