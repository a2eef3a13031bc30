"""The terms that a model knows: finding them in documents, and naming them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np

from textclf.core.rows import Bools, Floats, Ints, Rows
from textclf.features.characters import UNSPACED
from textclf.features.matches import Matcher, Matches, Reading
from textclf.features.scopes import MARKERS, PLAIN
from textclf.features.sequences import TermSettings, TokenBatch, spellings
from textclf.features.shapes import is_shape, odd_ones, stand_ins
from textclf.features.trie import FRAGMENT, HEADER, NONE, PHRASE, Trie
from textclf.features.wordbook import Facts, WordBook

FRAGMENT_PREFIX = "chars:"


def as_written(term: str) -> str:
    """A term's name for people: `not … good`, and no spaces in a script that has none."""
    if not term.isascii():
        term = re.sub(f"(?<=[{UNSPACED}]) (?=[{UNSPACED}])", "", term)
    first, _, rest = term.partition(" ")
    return {MARKERS[0]: f"not … {rest}", MARKERS[1]: f"{rest} … but"}.get(first, term)


@dataclass(frozen=True, eq=False)
class Vocabulary:
    settings: TermSettings
    words: list[str]  # What the symbols of phrases and headers stand for.
    trie: Trie
    is_term: Bools  # Other nodes only lead to terms. The terms are the columns, in node order.

    def __reduce__(self) -> tuple[object, ...]:
        """Without its lookups, which are larger than it and quickly made again."""
        return Vocabulary, (self.settings, self.words, self.trie, self.is_term)

    @cached_property
    def nodes(self) -> Ints:
        return np.flatnonzero(self.is_term)

    @cached_property
    def columns(self) -> Ints:
        """Each node's column or NONE, with one more NONE at the end for the node NONE."""
        numbers = np.where(self.is_term, np.cumsum(self.is_term) - 1, NONE)
        return np.append(numbers, NONE).astype(np.int32)

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.trie.table, self.columns, self.settings)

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

    @cached_property
    def sole_headers(self) -> frozenset[str]:
        """The names of its headers, if it has no terms but theirs."""
        parents = self.trie.parents
        if (parents == PHRASE).any() or (parents == FRAGMENT).any():
            return frozenset()
        return frozenset(self.words[name] for name in self.trie.symbols[parents == HEADER])

    @property
    def is_single_word(self) -> Bools:
        return np.asarray(self.trie.parents[self.nodes] == PHRASE)

    @cached_property
    def word_columns(self) -> Ints:
        """The column of each symbol as a single word, or NONE; and one more NONE at the end."""
        return self.columns[np.roll(self._word_nodes[:, PLAIN], -1)]

    @cached_property
    def _word_nodes(self) -> Ints:
        """For NONE and then each symbol, its node in each scope."""
        parents, nodes = self.trie.parents, np.full((len(self.words) + 1, 3), NONE, np.int32)
        markers = self.symbols_of(MARKERS if self.settings.scopes else []) + 1
        for scope in range(1 + len(markers)):
            root = nodes[markers[scope - 1], PLAIN] if scope else PHRASE
            children = np.flatnonzero((parents == root) & (root != NONE))
            nodes[self.trie.symbols[children] + 1, scope] = children
        return nodes

    def lengths_in_tokens(self, phrases: Ints) -> Ints:
        """For some nodes. A scope's marker is no token."""
        paths = self.trie.paths(phrases)
        markers = self.symbols_of(MARKERS if self.settings.scopes else [])
        return np.asarray((~np.isin(paths, [NONE, *markers])).sum(axis=1))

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

    def read(self, book: WordBook) -> Reading:
        return Reading(*book.about(self, self._read))

    def _read(self, words: list[str], so_far: Facts) -> Reading:
        """With shapes, an unknown word is read as the first of its stand-ins that is known."""
        symbols, known = self.symbols_of(words), self._symbols
        symbols[: not so_far] = NONE  # END comes first, and a header may be named as it is.
        unknown = np.flatnonzero((symbols == NONE) & self.settings.shapes)
        for number in unknown[odd_ones(map(words.__getitem__, unknown.tolist()))].tolist():
            for other in stand_ins(words[number]):
                if other in known or is_shape(other):
                    words[number], symbols[number] = other, known.get(other, NONE)
                    break
        inside = self.fragments_in(words)
        nodes = self.nodes[inside.columns].astype(np.uint32)
        ends = inside.bounds[1:] + (len(Reading(*so_far).fragments) if so_far else 0)
        starts = np.column_stack([self._word_nodes[symbols + 1], symbols])
        return Reading(np.array(words, object), starts, ends, nodes)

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
        return self.fragments_in(words).dot(values)

    def fragments_in(self, words: Sequence[str]) -> Rows:
        if not self.settings.char_range or not words:
            return Rows.empty(len(words), len(self))
        letters = spellings(words)
        nodes = self.trie.walk(letters.symbols, FRAGMENT, self.settings.char_range[1])
        columns = self.columns[nodes.T.ravel()]
        found = columns != NONE
        bounds = np.append(0, np.cumsum(found))[letters.bounds * len(nodes)]
        ones = np.ones(bounds[-1], np.float32)
        return Rows(ones, columns[found].view(np.uint32), bounds, len(self))

    def match(self, batch: TokenBatch) -> Matches:
        return Matches(self.matcher, batch, self.read(batch.book))
