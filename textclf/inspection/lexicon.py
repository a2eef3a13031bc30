"""A model's weights as words that a person can read."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from textclf.core.network import contrasted
from textclf.core.rows import Bools, Floats, Ints
from textclf.features.characters import as_written
from textclf.features.terms import Terms
from textclf.features.tokens import words_in
from textclf.features.trie import HEADER, NONE, PHRASE
from textclf.features.vocabulary import FRAGMENT_PREFIX, Vocabulary
from textclf.inspection.frames import Tabular
from textclf.model.block import TermEffects

HEADER_NAME = re.compile(r"^[\w-]+:(?=.)")


class Term(NamedTuple):
    label: Any
    term: str
    weight: float  # Positive points to `label`.
    documents: int | None = None  # How many training documents hold it.


class TopWords(list[Term], Tabular):
    def _records(self) -> list[dict[str, Any]]:
        return [term._asdict() for term in self]


def is_readable(term: str) -> bool:
    """Whether a term is all words or emoji, with no punctuation or bare number."""
    return all(
        any(c.isalpha() or unicodedata.category(c) == "So" for c in word) and word != "\ufffd"
        for word in term.split(" ")
    )


def ranked(strengths: Floats, names: Callable[[Ints], list[str]]) -> Iterator[tuple[int, str]]:
    """Columns and names of the readable terms, strongest first, while above zero."""
    columns = np.flatnonzero(strengths > 0)
    columns = columns[np.argsort(-strengths[columns])]
    for start in range(0, len(columns), 200):
        some = columns[start : start + 200]
        for column, name in zip(some.tolist(), names(some), strict=True):
            if not name.startswith(FRAGMENT_PREFIX) and is_readable(HEADER_NAME.sub("", name)):
                yield column, as_written(name)


@dataclass
class Shelf:
    """One vocabulary's terms. A word's weight includes that of the character fragments in it."""

    vocabulary: Vocabulary
    weights: Floats
    documents: Ints
    listed: Bools  # False where an earlier shelf has the term.

    @classmethod
    def of(cls, terms: Terms, weights: Floats) -> "Shelf":
        vocabulary = terms.vocabulary
        if vocabulary.settings.char_range:
            kinds, lengths = vocabulary.kinds_and_lengths
            words = np.flatnonzero((kinds == PHRASE) & (lengths == 1))
            weights[words] += vocabulary.fragment_sums(vocabulary.names(words), weights)
        return cls(vocabulary, weights, terms.document_counts, np.ones(len(weights), np.bool_))

    def ranked(self, strengths: Floats, kind: int) -> Iterator[tuple[int, str]]:
        is_kind = self.vocabulary.kinds_and_lengths[0] == kind
        return ranked(strengths * (self.listed & is_kind), self.vocabulary.names)


class Lexicon:
    """The terms of all of a model's blocks, with the weights of a shared term added up.

    Weights are in the units of the first block, such as a perceptron's own coefficients.
    """

    def __init__(self, labels: Sequence[Any], parts: Sequence[TermEffects], several: bool) -> None:
        self.labels, totals = labels, dict[Terms, Floats]()
        for terms, effects, factor in parts:
            totals[terms] = totals.get(terms, 0) + effects * (factor / parts[0].factor)
        self.shelves = [
            Shelf.of(terms, total if several else contrasted(total))
            for terms, total in totals.items()
        ]
        for number, later in enumerate(self.shelves):
            for earlier in self.shelves[:number]:
                columns = earlier.vocabulary.columns_of(later.vocabulary)
                shared = (columns != NONE) & later.listed
                earlier.weights[columns[shared]] += later.weights[shared]
                later.listed &= ~shared

    def top(
        self, index: int, count: int, headers: bool = False, min_documents: int = 1
    ) -> TopWords:
        label, found = self.labels[index], []
        for shelf in self.shelves:
            weights = shelf.weights[:, index] * (shelf.documents >= min_documents)
            for column, name in islice(shelf.ranked(weights, HEADER if headers else PHRASE), count):
                found.append(
                    Term(label, name, float(weights[column]), int(shelf.documents[column]))
                )
        return TopWords(sorted(found, key=lambda term: -term.weight)[:count])

    def tops(self, labels: Iterable[int], count: int, headers: bool = False) -> list[Term]:
        return [term for label in labels for term in self.top(label, count, headers)]

    def find(self, phrase: str, count: int, label: int | None = None) -> list[Term]:
        """The phrase itself, then the strongest terms that have it in them."""
        words = words_in(phrase)
        wanted, found = " ".join(words), []
        for shelf in self.shelves:
            columns = _holding(shelf.vocabulary, words)
            columns = columns[shelf.listed[columns]]
            for column, name in zip(columns, shelf.vocabulary.names(columns), strict=True):
                found.append(
                    self._term(name, shelf.weights[column], shelf.documents[column], label)
                )
        if len(words) == 1 and all(term.term != wanted for term in found):
            # An unseen word still has a weight, if the model knows pieces of it.
            weights = sum(s.vocabulary.fragment_sums(words, s.weights)[0] for s in self.shelves)
            found += [self._term(wanted, np.asarray(weights), 0, label)] * bool(np.any(weights))
        found.sort(key=lambda term: (term.term != as_written(wanted), -abs(term.weight)))
        return found[:count]

    def _term(self, name: str, weights: Floats, documents: int, label: int | None) -> Term:
        index = int(weights.argmax()) if label is None else label
        return Term(self.labels[index], as_written(name), float(weights[index]), int(documents))


def _holding(vocabulary: Vocabulary, words: list[str]) -> Ints:
    """The columns of the phrases and header terms in which `words` stand together."""
    symbols = vocabulary.symbols_of(words)
    columns = np.flatnonzero(np.isin(vocabulary.kinds_and_lengths[0], (PHRASE, HEADER)))
    paths = vocabulary.trie.paths(vocabulary.nodes[columns])
    if not words or NONE in symbols or len(words) > paths.shape[1]:
        return columns[:0]
    windows = np.lib.stride_tricks.sliding_window_view(paths, len(words), axis=1)
    holding: Ints = columns[(windows == symbols).all(axis=2).any(axis=1)]
    return holding
