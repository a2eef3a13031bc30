"""Which phrases drove a model's predictions on a body of text."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from textclf.core.rows import Floats, Ints
from textclf.core.targets import as_flags, pairs
from textclf.document import Document
from textclf.features.batches import Batch, count_all
from textclf.features.trie import PHRASE
from textclf.inspection.lexicon import Shelf
from textclf.model.model import Model

CONTEXT = 40  # Characters shown on each side of an example.


class Driver(NamedTuple):
    label: str
    term: str
    weight: float
    count: int  # type: ignore[assignment]  # Documents given this label that hold the term.
    example: str


def drivers(
    model: Model, documents: Sequence[Document], labels: Iterable[int], top: int
) -> list[Driver]:
    """For each label, the terms with the most weight in the documents that were given it."""
    choices = np.concatenate([verdicts.choices for verdicts in model.verdicts(documents)])
    tallies = [
        _Tally(shelf, documents, choices, len(model.labels)) for shelf in model.lexicon.shelves
    ]
    found = []
    for label in labels:
        ranked = [pair for t in tallies for pair in t.drivers(model.names[label], label, top)]
        found += [driver for _, driver in sorted(ranked, key=lambda pair: -pair[0])[:top]]
    return found


class _Tally:
    def __init__(
        self, shelf: Shelf, documents: Sequence[Document], choices: Ints, labels: int
    ) -> None:
        self._shelf, self._documents, self._choices = shelf, documents, as_flags(choices, labels)
        self._counts = count_all(shelf.vocabulary, documents)
        self._presence = self._counts.tally(*pairs(choices), labels, np.ones(len(choices)))
        self._everywhere = self._counts.document_counts()

    def drivers(self, label: str, index: int, top: int) -> Iterable[tuple[float, Driver]]:
        weights, here = self._shelf.weights[:, index], self._presence[:, index]
        strengths = np.maximum(weights, 0) * np.sqrt(self._excess(index))
        for column, name in islice(self._shelf.ranked(strengths, PHRASE), top):
            example = self._example(column, index)
            driver = Driver(label, name, float(weights[column]), int(here[column]), example)
            yield float(strengths[column]), driver

    def _excess(self, index: int) -> Floats:
        """Counts beyond what the other documents' rate predicts, which sinks words like "the"."""
        given = int(np.count_nonzero(self._choices[:, index]))
        here = self._presence[:, index]
        rate_elsewhere = (self._everywhere - here) / max(len(self._choices) - given, 1)
        excess: Floats = np.maximum(here - rate_elsewhere * given, 0)
        return excess

    def _example(self, column: int, index: int) -> str:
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
