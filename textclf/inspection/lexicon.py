"""A model's weights as words that a person can read."""

import heapq
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from textclf.core.network import contrasted
from textclf.core.rows import Bools, Floats, Ints
from textclf.features.characters import UNSPACED
from textclf.features.terms import Terms
from textclf.features.tokens import words_in
from textclf.features.trie import HEADER, NONE, PHRASE
from textclf.features.vocabulary import Vocabulary, as_written
from textclf.inspection.ranking import Term, TopWords, listed, ranked, strengths
from textclf.model.block import TermEffects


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
            words = np.flatnonzero(vocabulary.is_single_word)
            weights[words] += vocabulary.fragment_sums(vocabulary.names(words), weights)
        return cls(vocabulary, weights, terms.document_counts, np.ones(len(weights), np.bool_))

    def in_whole_words(self, weights: Floats) -> Floats:
        """In a script with no spaces, a character's weight goes to the pair it is mostly in."""
        characters, pairs = self._usual_pairs
        moved = weights.copy()
        np.add.at(moved, pairs, weights[characters])
        moved[characters] = 0
        return moved

    @cached_property
    def _usual_pairs(self) -> tuple[Ints, Ints]:
        vocabulary, unspaced = self.vocabulary, re.compile(f"[{UNSPACED}]").match
        is_solo = np.array(
            [not word.isascii() and bool(unspaced(word)) for word in vocabulary.words]
        )
        kinds, lengths = vocabulary.kinds_and_lengths
        pairs = np.flatnonzero((kinds == PHRASE) & (lengths == 2) & is_solo.any())
        if not len(pairs):
            return pairs, pairs
        pairs = pairs[np.argsort(-self.documents[pairs], kind="stable")]
        symbols = vocabulary.trie.paths(vocabulary.nodes[pairs])
        columns = vocabulary.word_columns[symbols]
        is_usual = (2 * self.documents[pairs, None] >= self.documents[columns]) & (columns != NONE)
        is_usual &= is_solo[symbols].all(axis=1, keepdims=True)
        characters, first = np.unique(columns[is_usual], return_index=True)
        return characters, pairs[np.nonzero(is_usual)[0][first]]

    def ranked(self, strengths: Floats, kind: int) -> Iterator[tuple[float, int, str]]:
        is_kind = self.vocabulary.kinds_and_lengths[0] == kind
        return ranked(strengths * (self.listed & is_kind), self.vocabulary.names)


class Lexicon:
    """The terms of all of a model's blocks, with the weights of a shared term added up.

    Weights are in the units of the first block, such as a perceptron's own coefficients.
    """

    def __init__(self, labels: Sequence[Any], parts: Sequence[TermEffects], several: bool) -> None:
        self.labels, totals = labels, dict[Terms, Floats]()
        for terms, effects, factor in parts:
            effects *= factor / parts[0].factor  # In place: with many labels it is large.
            totals[terms] = totals[terms] + effects if terms in totals else effects
        self.shelves = [
            Shelf.of(terms, total if several else contrasted(total))
            for terms, total in totals.items()
        ]
        for number, later in enumerate(self.shelves):
            for earlier in self.shelves[:number]:
                columns = earlier.vocabulary.columns_of(later.vocabulary)
                shared = (columns != NONE) & later.listed
                earlier.weights[columns[shared]] += later.weights[shared]
                earlier.documents = earlier.documents.copy()
                np.maximum.at(earlier.documents, columns[shared], later.documents[shared])
                later.listed &= ~shared

    def top(
        self,
        index: int,
        count: int,
        headers: bool = False,
        sort: str = "influence",
        least: int = 1,
        allowed: Callable[[str], bool] | None = None,
    ) -> TopWords:
        """`least` is how many documents must hold a term."""

        def best(shelf: Shelf) -> Iterator[tuple[float, Term]]:
            weights, documents = shelf.weights[:, index], shelf.documents
            weights = shelf.in_whole_words(weights) if sort == "influence" else weights
            # A built-in has a weight for a sign that none of its mail showed.
            own = strengths(weights, np.maximum(documents, headers), sort, least)
            for strength, at, name in shelf.ranked(own, HEADER if headers else PHRASE):
                yield (
                    strength,
                    Term(self.labels[index], name, float(weights[at]), int(documents[at])),
                )

        merged = heapq.merge(*map(best, self.shelves), key=lambda pair: -pair[0])
        terms = (term for _, term in merged if not allowed or allowed(term.term))
        return listed(terms, count, fold=sort == "influence")

    def find(
        self, phrase: str, count: int, label: int | None = None, sort: str = "influence"
    ) -> TopWords:
        """The phrase itself, then the strongest terms that have it in them."""
        words = words_in(phrase, addresses=True)
        wanted, found = " ".join(words), []
        as_header = [*filter(None, phrase.lower().split(":"))]  # A header's name is not split.
        for shelf in self.shelves:
            columns = _holding(shelf.vocabulary, words)
            if as_header != words:
                columns = np.union1d(columns, _holding(shelf.vocabulary, as_header))
            columns = columns[shelf.listed[columns]]
            for column, name in zip(columns, shelf.vocabulary.names(columns), strict=True):
                found.append(
                    self._term(name, shelf.weights[column], shelf.documents[column], label)
                )
        if len(words) == 1 and all(term.term != wanted for term in found):
            # An unseen word still has a weight, if the model knows pieces of it.
            weights = sum(s.vocabulary.fragment_sums(words, s.weights)[0] for s in self.shelves)
            found += [self._term(wanted, np.asarray(weights), 0, label)] * bool(np.any(weights))
        found.sort(key=lambda term: (term.term != as_written(wanted), -abs(getattr(term, sort))))
        return TopWords(found[:count])

    def _term(self, name: str, weights: Floats, documents: int, label: int | None) -> Term:
        index = int(weights.argmax()) if label is None else label
        return Term(self.labels[index], as_written(name), float(weights[index]), int(documents))


def _holding(vocabulary: Vocabulary, words: list[str]) -> Ints:
    """The columns of the phrases and header terms in which `words` stand together."""
    symbols = vocabulary.symbols_of(words)
    if not words or NONE in symbols:
        return np.zeros(0, np.int64)
    columns = np.flatnonzero(np.isin(vocabulary.kinds_and_lengths[0], (PHRASE, HEADER)))
    paths = vocabulary.trie.paths(vocabulary.nodes[columns])
    if len(words) > paths.shape[1]:
        return columns[:0]
    windows = np.lib.stride_tricks.sliding_window_view(paths, len(words), axis=1)
    holding: Ints = columns[(windows == symbols).all(axis=2).any(axis=1)]
    return holding
