"""Which phrases drove a model's predictions on a body of text."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from textclf.core.rows import Bools, Floats
from textclf.core.targets import as_flags, pairs
from textclf.document import Document
from textclf.features.batches import Batch, count_all
from textclf.features.trie import PHRASE
from textclf.inspection.lexicon import Shelf
from textclf.inspection.ranking import Term, listed
from textclf.model.model import Model
from textclf.model.verdicts import Verdicts

CONTEXT = 40  # Characters shown on each side of an example.


class Driver(NamedTuple):
    label: str
    term: str
    weight: float
    count: int  # type: ignore[assignment]  # Documents given this label that hold the term.
    example: str
    forms: tuple[str, ...]


def drivers(
    model: Model, documents: Sequence[Document], labels: Iterable[int], top: int, sort: str
) -> Iterator[Driver]:
    """For each label, the terms with the most influence in the documents that were given it."""
    verdicts = Verdicts.joined(list(model.verdicts(documents)))
    flags = as_flags(verdicts.choices, len(model.labels)) & ~verdicts.unsure[:, None]
    tallies = [_Tally(shelf, documents, flags) for shelf in model.lexicon.shelves]
    for label in labels:
        places: dict[str, tuple[_Tally, int]] = {}
        found = [tally.terms(model.names[label], label, sort, places) for tally in tallies]
        terms = (term for _, term in heapq.merge(*found, key=lambda pair: -pair[0]))
        for term in listed(terms, top, fold=sort == "influence"):
            tally, column = places[term.term]
            yield Driver(*term[:4], tally.example(column, label), term.forms)


class _Tally:
    def __init__(self, shelf: Shelf, documents: Sequence[Document], flags: Bools) -> None:
        self._shelf, self._documents, self._choices = shelf, documents, flags
        self._counts = count_all(shelf.vocabulary, documents)
        self._presence = self._counts.tally(*pairs(flags), flags.shape[1], np.ones(len(flags)))
        self._everywhere = self._counts.document_counts()

    def terms(
        self, label: str, index: int, sort: str, places: dict[str, tuple["_Tally", int]]
    ) -> Iterator[tuple[float, Term]]:
        """Notes in `places` where each came from."""
        weights, here = self._shelf.weights[:, index], self._presence[:, index]
        weights = self._shelf.in_whole_words(weights) if sort == "influence" else weights
        reach = np.sqrt(self._excess(index)) if sort == "influence" else here > 0
        for strength, column, name in self._shelf.ranked(weights * reach, PHRASE):
            places[name] = self, column
            yield strength, Term(label, name, float(weights[column]), int(here[column]))

    def _excess(self, index: int) -> Floats:
        """Counts beyond what the other documents' rate predicts, which sinks words like "the"."""
        given = int(np.count_nonzero(self._choices[:, index]))
        here = self._presence[:, index]
        rate_elsewhere = (self._everywhere - here) / max(len(self._choices) - given, 1)
        excess: Floats = np.maximum(here - rate_elsewhere * given, 0)
        return excess

    def example(self, column: int, index: int) -> str:
        counts, vocabulary = self._counts, self._shelf.vocabulary
        rows = np.searchsorted(counts.bounds, np.flatnonzero(counts.columns == column), "right") - 1
        document = self._documents[rows[self._choices[rows, index]][0]]
        _, batch, (nodes, _), *_ = Batch([document], spans=True).matches(vocabulary)
        extra, first = np.argwhere(nodes == vocabulary.nodes[column])[0]
        start, stop = (
            max(batch.spans[first, 0] - CONTEXT, 0),
            batch.spans[first + extra, 1] + CONTEXT,
        )
        excerpt = " ".join(document.text[start:stop].split())
        return "..." * bool(start) + excerpt + "..." * bool(stop < len(document.text))
