"""The terms that a model knows: finding them in documents, and naming them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import NamedTuple

import numpy as np

from textclf.core.kernel import Kernel
from textclf.core.rows import Bools, Floats, Ints, Rows
from textclf.features.characters import UNSPACED
from textclf.features.scopes import MARKERS
from textclf.features.sequences import Stretches, TermSettings, TokenBatch, spellings
from textclf.features.shapes import is_shape, odd_ones, stand_ins
from textclf.features.tokens import Sequences
from textclf.features.trie import FRAGMENT, HEADER, NONE, PHRASE, Trie

FRAGMENT_PREFIX = "chars:"


def as_written(term: str) -> str:
    """A term's name for people: `not … good`, and no spaces in a script that has none."""
    if not term.isascii():
        term = re.sub(f"(?<=[{UNSPACED}]) (?=[{UNSPACED}])", "", term)
    first, _, rest = term.partition(" ")
    return {MARKERS[0]: f"not … {rest}", MARKERS[1]: f"{rest} … but"}.get(first, term)


class Hits(NamedTuple):
    """For each length and each position in some sequences, the node that starts there."""

    nodes: Ints
    bounds: Ints


class Reading(NamedTuple):
    """What a vocabulary takes a batch's words for, and its symbols for those."""

    words: Sequence[str]
    symbols: Ints


@dataclass(frozen=True, eq=False)
class Vocabulary:
    settings: TermSettings
    words: list[str]  # What the symbols of phrases and headers stand for.
    trie: Trie
    is_term: Bools  # Other nodes only lead to terms. The terms are the columns, in node order.

    @cached_property
    def nodes(self) -> Ints:
        return np.flatnonzero(self.is_term)

    @cached_property
    def columns(self) -> Ints:
        """Each node's column or NONE, with one more NONE at the end for the node NONE."""
        numbers = np.where(self.is_term, np.cumsum(self.is_term) - 1, NONE)
        return np.append(numbers, NONE).astype(np.int32)

    @cached_property
    def _symbols(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    def __len__(self) -> int:
        return len(self.nodes)

    @cached_property
    def kinds_and_lengths(self) -> tuple[Ints, Ints]:
        """For each column: PHRASE, FRAGMENT or HEADER, and how many symbols it has."""
        roots, depths = self.trie.roots_and_depths
        return roots[self.nodes], depths[self.nodes]

    @property
    def is_single_word(self) -> Bools:
        return np.asarray(self.trie.parents[self.nodes] == PHRASE)

    @cached_property
    def word_columns(self) -> Ints:
        """The column of each symbol as a single word, or NONE; and one more NONE at the end."""
        symbols = np.append(np.arange(len(self.words)), NONE).astype(np.int32)
        return self.columns[self.trie.children(PHRASE, symbols)]

    def names(self, columns: Ints | None = None) -> list[str]:
        """Terms as text: `not good`, `chars: goo` or `from:example`."""
        nodes = self.nodes if columns is None else self.nodes[columns]
        kinds = self.trie.roots_and_depths[0][nodes].tolist()
        return list(map(self._name, kinds, self.trie.paths(nodes).tolist()))

    def _name(self, kind: int, path: list[int]) -> str:
        symbols = path[path.count(NONE) :]
        if kind == FRAGMENT:
            return FRAGMENT_PREFIX + "".join(map(chr, symbols))
        return (" " if kind == PHRASE else ":").join([self.words[symbol] for symbol in symbols])

    def narrowed(self, kept: Bools) -> "Vocabulary":
        """Only the `kept` columns, in the same order."""
        is_term = self.is_term.copy()
        is_term[self.nodes] = kept
        trie, kept_nodes = self.trie.pruned(is_term)
        is_word = (self.trie.roots_and_depths[0][kept_nodes] != FRAGMENT) & (trie.symbols != NONE)
        used = np.zeros(len(self.words), np.bool_)
        used[trie.symbols[is_word]] = True
        trie.symbols[is_word] = (np.cumsum(used) - 1)[trie.symbols[is_word]]
        words = [self.words[symbol] for symbol in np.flatnonzero(used).tolist()]
        return Vocabulary(self.settings, words, trie, is_term[kept_nodes])

    def symbols_of(self, words: Sequence[str]) -> Ints:
        return np.fromiter(map(self._symbols.get, words, repeat(NONE)), np.int32, len(words))

    def read(self, words: Sequence[str]) -> "Reading":
        """With shapes, an unknown word is read as the first of its stand-ins that is known."""
        symbols, known = self.symbols_of(words), self._symbols
        if not self.settings.shapes:
            return Reading(words, symbols)
        words, unknown = list(words), np.flatnonzero(symbols == NONE)
        for number in unknown[odd_ones(map(words.__getitem__, unknown.tolist()))].tolist():
            for other in stand_ins(words[number]):
                if other in known or is_shape(other):
                    words[number], symbols[number] = other, known.get(other, NONE)
                    break
        return Reading(words, symbols)

    def columns_of(self, other: "Vocabulary") -> Ints:
        """This vocabulary's column for each of the other's terms, or NONE."""
        roots, depths = other.trie.roots_and_depths
        symbols = other.trie.symbols.copy()
        is_word = (roots != FRAGMENT) & (depths > 0)
        symbols[is_word] = self.symbols_of(other.words)[symbols[is_word]]
        ours = roots.copy()
        for depth in range(1, int(depths.max()) + 1):
            level = np.flatnonzero(depths == depth)
            ours[level] = self.trie.children(ours[other.trie.parents[level]], symbols[level])
        return self.columns[ours[other.nodes]]

    def fragment_sums(self, words: Sequence[str], values: Floats) -> Floats:
        """For each word, the sum of the rows of `values` for the fragments in it."""
        if not self.settings.char_range:
            return np.zeros((len(words), values.shape[1]))
        return self.fragments_in(words).dot(values)

    def fragments_in(self, words: Sequence[str]) -> Rows:
        nodes, bounds = self._fragment_hits(words)
        columns = self.columns[nodes.T.ravel()]
        found = columns != NONE
        bounds = np.append(0, np.cumsum(found))[bounds * len(nodes)]
        ones = np.ones(bounds[-1], np.float32)
        return Rows(ones, columns[found].view(np.uint32), bounds, len(self))

    def _fragment_hits(self, words: Sequence[str]) -> Hits:
        sizes = self.settings.char_range
        return self._hits(spellings(words if sizes else []), FRAGMENT, sizes[1] if sizes else 1)

    def _header_hits(self, batch: TokenBatch, symbols: Ints) -> Hits:
        names = self.trie.children(HEADER, symbols[batch.field_names])
        hits = self._hits(
            batch.fields.renamed(symbols), np.repeat(names, np.diff(batch.fields.bounds)), 1
        )
        return Hits(hits.nodes, hits.bounds[batch.field_bounds])

    def _hits(self, sequences: Sequences, roots: Ints | int, depth: int) -> Hits:
        return Hits(self.trie.walk(sequences.symbols, roots, depth), sequences.bounds)

    def match(self, batch: TokenBatch, reading: Reading) -> "Matches":
        words, symbols = reading
        texts = batch.texts.renamed(symbols)
        phrases = self._hits(texts, PHRASE, self.settings.ngram_range[1])
        if len(places := np.flatnonzero(batch.scopes)):  # There `very good` is not very good.
            markers = self.trie.children(PHRASE, self.symbols_of(MARKERS))[batch.scopes[places] - 1]
            phrases.nodes[:, places] = NONE
            phrases.nodes[0, places] = self.trie.children(markers, texts.symbols[places])
        headers = self._header_hits(batch, symbols)
        return Matches(self, batch, phrases, self._fragment_hits(words), headers)


class Matches(NamedTuple):
    """Where a vocabulary's terms are in a batch."""

    vocabulary: Vocabulary
    tokens: TokenBatch
    phrases: Hits  # In the texts.
    fragments: Hits  # In the distinct words.
    headers: Hits

    def counts(self, stretches: Stretches | None = None) -> Rows:
        """A row for each document, or else for each stretch with its document's headers."""
        vocabulary, batch, phrases, words, headers = self
        owners, starts, stops = stretches or Stretches.whole(batch)
        fields = headers.bounds[owners], headers.bounds[owners + 1]
        work = int((stops - starts).sum() * len(phrases.nodes) + (fields[1] - fields[0]).sum())
        if vocabulary.settings.char_range:
            lengths = np.append(
                0, np.append(np.diff(words.bounds), 0)[batch.texts.symbols].cumsum()
            )
            work += int((lengths[stops] - lengths[starts]).sum()) * len(words.nodes)
        room, height = min(work, len(vocabulary) * len(owners)), len(owners)
        values, columns = np.empty(room, np.float32), np.empty(room, np.uint32)
        bounds, places = np.zeros(height + 1, np.int64), np.zeros(len(vocabulary), np.int32)
        hits = phrases.nodes, starts, stops, headers.nodes, *fields, *words, batch.texts.symbols
        _collect.sized(work)(*hits, vocabulary.columns, places, values, columns, bounds)
        return Rows(values[: bounds[-1]], columns[: bounds[-1]], bounds, len(vocabulary))


@Kernel
def _collect(
    phrases: Ints,
    starts: Ints,
    stops: Ints,
    headers: Ints,
    header_starts: Ints,
    header_stops: Ints,
    fragments: Ints,
    word_bounds: Ints,
    tokens: Ints,
    column_of: Ints,
    places: Ints,
    values: Floats,
    columns: Ints,
    bounds: Ints,
) -> None:
    """Count each document's phrases and headers, then its tokens' fragments.

    `places` holds, for each column, one past where it was last written.
    """
    size = 0
    for row in range(len(bounds) - 1):
        first, row_start = starts[row], size
        token_count = stops[row] - first if len(word_bounds) > 1 else 0
        for piece in range(-2, token_count):
            if piece == -2:
                hits, start, stop = phrases, first, stops[row]
            elif piece == -1:
                hits, start, stop = headers, header_starts[row], header_stops[row]
            else:
                word = tokens[first + piece]
                hits, start, stop = fragments, word_bounds[word], word_bounds[word + 1]
            for length in range(len(hits)):
                for k in range(start, stop - length):
                    column = column_of[hits[length, k]]
                    if column < 0:
                        continue
                    if places[column] > row_start:
                        values[places[column] - 1] += 1.0
                    else:
                        values[size], columns[size] = 1.0, column
                        size += 1
                        places[column] = size
        bounds[row + 1] = size
