"""Which of a model's terms drove its predictions on a body of text."""

import heapq
import pickle
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from textclf.core.rows import Bools, Floats, Ints, Rows
from textclf.core.spool import Spool
from textclf.document import Document
from textclf.features.batches import Batch, batches_with_books
from textclf.features.trie import PHRASE
from textclf.inspection.lexicon import Shelf
from textclf.inspection.ranking import Term, listed
from textclf.model import Model
from textclf.parallel import in_threads
from textclf.summaries.judged import judged_batch
from textclf.summaries.quotes import fitness


class Driver(NamedTuple):
    label: str
    term: str
    weight: float
    count: int  # type: ignore[assignment]  # Documents with the term where they carry the label.
    example: str
    forms: tuple[str, ...]


class _Part(NamedTuple):
    """One batch's sentences."""

    sentences: list[str]
    owners: Ints
    fitness: Floats
    carrying: Bools  # For each of the labels asked about.
    counts: list[Rows]  # For each shelf.


def drivers(
    model: Model, documents: Iterable[Document], labels: Sequence[int], top: int, sort: str
) -> Iterator[Driver]:
    """One pass ranks the terms. The parts wait in a spool for a second, which finds examples."""
    shelves, spool, kept = model.lexicon.shelves, Spool(), []
    uses = [_Uses(shelf, len(labels)) for shelf in shelves]
    for part in in_threads(lambda one: _part(model, one, labels), batches_with_books(documents)):
        for own, counts in zip(uses, part.counts, strict=True):
            own.add(counts, part.carrying)
        kept.append(spool.keep(np.frombuffer(pickle.dumps(part), np.uint8)))
    chosen = []
    for place, label in enumerate(labels):
        found = [one.terms(model.names[label], label, place, sort) for one in uses]
        terms = (term for _, term in heapq.merge(*found, key=lambda pair: -pair[0]))
        for term in listed(terms, top, fold=sort == "influence"):
            shelf = next(n for n, one in enumerate(uses) if term.term in one.columns)
            chosen.append(_Chosen(term, place, shelf, uses[shelf].columns[term.term]))
    for fetch in kept:
        _look_in(pickle.loads(fetch().data), chosen)
    for one in chosen:
        yield Driver(*one.term[:3], one.documents, " ".join(one.example.split()), one.term.forms)


def _part(model: Model, batch: Batch, labels: Sequence[int]) -> _Part:
    judged, sentences = judged_batch(model, batch.documents, batch.book)
    return _Part(
        judged.sentences,
        judged.owners,
        fitness(judged.sentences, judged.strengths),
        np.stack([*map(judged.carrying, labels)], axis=1),
        [sentences.counts(shelf.vocabulary) for shelf in model.lexicon.shelves],
    )


class _Uses:
    """How many sentences hold each term of a shelf: of those that carry each label, and all."""

    def __init__(self, shelf: Shelf, labels: int) -> None:
        self._shelf, self._sentences = shelf, np.zeros(labels + 1)
        self._holding = np.zeros((len(shelf.vocabulary), labels + 1))
        self.columns: dict[str, int] = {}  # Of the terms given out so far.

    def add(self, counts: Rows, carrying: Bools) -> None:
        flags = np.pad(carrying, [(0, 0), (0, 1)], constant_values=True)
        self._holding += counts.tally(flags, flags.shape[1], np.ones(len(flags)))
        self._sentences += flags.sum(axis=0)

    def terms(self, name: str, label: int, place: int, sort: str) -> Iterator[tuple[float, Term]]:
        weights, here = self._shelf.weights[:, label], self._holding[:, place]
        reach, carrying = 1.0 * (here > 0), self._sentences[place]
        if sort == "influence":  # Uses beyond the rate elsewhere, which sinks words like "the".
            rate = (self._holding[:, -1] - here) / max(self._sentences[-1] - carrying, 1)
            reach = np.sqrt(np.maximum(here - rate * carrying, 0))
            weights = self._shelf.in_whole_words(weights)
        for strength, column, term in self._shelf.ranked(weights * reach, PHRASE):
            self.columns[term] = column
            yield strength, Term(name, term, float(weights[column]), int(here[column]))


@dataclass
class _Chosen:
    term: Term
    place: int  # Of its label, among those asked about.
    shelf: int
    column: int
    documents: int = 0
    example: str = ""
    fitness: float = -1.0


def _look_in(part: _Part, chosen: list[_Chosen]) -> None:
    for shelf, counts in enumerate(part.counts):
        own, is_wanted = (
            [one for one in chosen if one.shelf == shelf],
            np.zeros(counts.width, np.bool_),
        )
        is_wanted[[one.column for one in own]] = True
        places = np.flatnonzero(is_wanted[counts.columns])
        columns, holders = (
            counts.columns[places],
            np.searchsorted(counts.bounds, places, "right") - 1,
        )
        for one in own:
            rows = holders[columns == one.column]
            if len(rows := rows[part.carrying[rows, one.place]]):
                best = rows[part.fitness[rows].argmax()]
                one.documents += len(np.unique(part.owners[rows]))
                if part.fitness[best] > one.fitness:
                    one.example, one.fitness = part.sentences[best], part.fitness[best]
