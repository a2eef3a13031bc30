"""Finding a vocabulary in a corpus.

Terms grow one symbol at a time, and only from terms that are frequent enough themselves, so the
great mass of long phrases that occur once is never stored.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from textclf.core.rows import Bools, Ints, Rows
from textclf.features.batches import batches
from textclf.features.scopes import MARKERS
from textclf.features.sequences import TermSettings, TokenBatch, spellings
from textclf.features.shapes import MANY_DOCUMENTS, shape_of
from textclf.features.trie import FRAGMENT, HEADER, PHRASE, Trie, keys_of
from textclf.features.vocabulary import Reading, Vocabulary
from textclf.parallel import cores, in_threads


def discover(
    items: Iterable[object], settings: TermSettings, min_count: int = 1, limit: int | None = None
) -> tuple[Vocabulary, Rows]:
    """A vocabulary, and the documents' counts in it.

    It has every term that occurs `min_count` times, and may have rarer ones. `limit` keeps only
    that many of each kind and length, the most frequent.
    """
    search = _Search(min_count, limit)
    for batch in in_threads(partial(TokenBatch.of, settings=settings), batches(items)):
        search.add(batch)
    if settings.shapes:
        search.reduce_to_shapes()
    search.grow_phrases(settings.ngram_range[1])
    if settings.scopes:
        search.grow_scopes()
    if settings.char_range:
        search.grow_fragments(settings.char_range[1])
    if settings.headers:
        search.grow_headers()
    roots, depths = search.trie.roots_and_depths
    shortest = {
        PHRASE: settings.ngram_range[0],
        FRAGMENT: (settings.char_range or [1])[0],
        HEADER: 2,
    }
    is_term = depths >= np.array([shortest[root] for root in sorted(shortest)])[roots]
    vocabulary = Vocabulary(settings, list(search.numbers), search.trie, is_term)
    counts = in_threads(partial(_count, vocabulary), search.hand_over())
    return vocabulary, Rows.stack(counts, len(vocabulary))


def _count(vocabulary: Vocabulary, pair: tuple[TokenBatch, Ints]) -> Rows:
    batch, symbols = pair
    needed = symbols.tolist() if vocabulary.settings.char_range else []
    return vocabulary.match(batch, Reading([vocabulary.words[n] for n in needed], symbols)).counts()


@dataclass
class _Search:
    min_count: int
    limit: int | None
    trie: Trie = field(default_factory=Trie.empty)
    numbers: dict[str, int] = field(default_factory=dict)
    _batches: list[tuple[TokenBatch, Ints]] = field(default_factory=list)

    def add(self, batch: TokenBatch) -> None:
        numbers = self.numbers
        symbols = [numbers.setdefault(word, len(numbers)) for word in batch.words]
        batch.words = []  # Else each batch would hold its own copy of every common word.
        self._batches.append((batch, np.array(symbols, np.int32)))

    def hand_over(self) -> Iterator[tuple[TokenBatch, Ints]]:
        """The batches, each freed as soon as it has been counted."""
        while self._batches:
            yield self._batches.pop(0)

    def reduce_to_shapes(self) -> None:
        """Forget each word that has a shape, unless many documents hold it."""
        words = list(self.numbers)
        shapes = [*map(shape_of, words)]
        has_shape, holding = np.array(shapes, object).astype(np.bool_), np.zeros(len(words), int)
        for held in in_threads(lambda pair: _held(*pair, has_shape), self._batches):
            np.add.at(holding, held, 1)
        for number in np.flatnonzero(has_shape & (holding < MANY_DOCUMENTS)).tolist():
            words[number] = str(shapes[number])
        numbers = self.numbers = {}
        renumbered = np.array([numbers.setdefault(word, len(numbers)) for word in words], np.int32)
        self._batches = [(batch, renumbered[symbols]) for batch, symbols in self._batches]

    def grow_phrases(self, longest: int) -> None:
        counts = np.zeros(len(self.numbers), np.int64)
        for batch, symbols in self._batches:
            local = np.bincount(batch.texts.symbols + 1, minlength=len(symbols) + 1)[1:]
            np.add.at(counts, symbols, local)
        words = np.flatnonzero(counts >= self.min_count)
        self._grow(keys_of(PHRASE, words), counts[words])
        for depth in range(1, longest):
            self._grow_from(partial(self._longer_phrases, depth))

    def grow_fragments(self, longest: int) -> None:
        letters = spellings(list(self.numbers))
        for depth in range(longest):
            keys = np.sort(self._extensions(letters.symbols, FRAGMENT, depth))
            self._grow(*_runs(keys, 1))  # Counted once a word, so `min_count` cannot apply.

    def grow_scopes(self) -> None:
        markers = np.array([self.numbers.setdefault(one, len(self.numbers)) for one in MARKERS])
        self.trie = self.trie.grown(keys_of(PHRASE, markers))
        self._grow_from(partial(_scoped_words, np.arange(len(self.trie))[-len(MARKERS) :]))

    def grow_headers(self) -> None:
        names = [symbols[batch.field_names] for batch, symbols in self._batches]
        self._grow(*_runs(np.sort(keys_of(HEADER, np.concatenate([np.zeros(0, int), *names]))), 1))
        self._grow_from(self._header_words)

    def _longer_phrases(self, depth: int, batch: TokenBatch, symbols: Ints) -> Ints:
        return self._extensions(batch.texts.renamed(symbols).symbols, PHRASE, depth)

    def _header_words(self, batch: TokenBatch, symbols: Ints) -> Ints:
        names = self.trie.children(HEADER, symbols[batch.field_names])
        words = batch.fields.renamed(symbols).symbols
        parents = np.repeat(names, np.diff(batch.fields.bounds))
        keys: Ints = keys_of(parents, words)[(words >= 0) & (parents >= 0)]
        return keys

    def _extensions(self, symbols: Ints, root: int, depth: int) -> Ints:
        """A key for each run of `depth + 1` symbols whose start and end are both in the trie."""
        if depth == 0:
            first: Ints = keys_of(root, symbols[symbols >= 0])
            return first
        nodes = self.trie.walk(symbols, root, depth)[-1]
        starts = np.flatnonzero((nodes[:-1] | nodes[1:]) >= 0)
        keys: Ints = keys_of(nodes[starts], symbols[starts + depth])
        return keys

    def _grow_from(self, keys_in: Callable[[TokenBatch, Ints], Ints]) -> None:
        room = sum(len(b.texts.symbols) + len(b.fields.symbols) for b, _ in self._batches)
        keys, size = np.empty(room, np.int64), 0
        self.trie.table  # noqa: B018 - Built here, once, and not by each thread.
        for some in in_threads(lambda pair: keys_in(*pair), self._batches):
            keys[size : size + len(some)] = some
            size += len(some)
        self._grow(*_runs(_sorted_in_place(keys[:size]), self.min_count))

    def _grow(self, keys: Ints, counts: Ints) -> None:
        if self.limit is not None and len(keys) > self.limit:
            keys = keys[np.sort(np.argsort(-counts, kind="stable")[: self.limit])]
        self.trie = self.trie.grown(keys)


def _scoped_words(markers: Ints, batch: TokenBatch, symbols: Ints) -> Ints:
    places = np.flatnonzero(batch.scopes)
    keys: Ints = keys_of(markers[batch.scopes[places] - 1], symbols[batch.texts.symbols[places]])
    return keys


def _held(batch: TokenBatch, symbols: Ints, wanted: Bools) -> Ints:
    """The `wanted` symbols, once for each document that has them in its text or its headers."""
    is_wanted, keys = np.append(wanted[symbols], False), []
    for part, bounds in (
        (batch.texts, batch.texts.bounds),
        (batch.fields, batch.fields.bounds[batch.field_bounds]),
    ):
        places = np.flatnonzero(is_wanted.take(part.symbols))
        keys.append(
            keys_of(np.searchsorted(bounds, places, "right"), symbols[part.symbols[places]])
        )
    held: Ints = np.unique(np.concatenate(keys)) & 0x7FFFFFFF
    return held


def _sorted_in_place(keys: Ints) -> Ints:
    pieces = [keys]
    while len(pieces) < cores() and len(pieces[0]) > 100_000:
        whole = pieces.pop(0)
        whole.partition(len(whole) // 2)
        pieces += np.split(whole, [len(whole) // 2])
    list(in_threads(np.ndarray.sort, pieces))
    return keys


def _runs(keys: Ints, least: int) -> tuple[Ints, Ints]:
    """The values that sorted `keys` hold at least `least` times, and how many times."""
    if len(keys) < least:
        return keys[:0], keys[:0]
    changes = np.concatenate([[True], keys[1:] != keys[:-1], [True]])
    long_enough = keys[least - 1 :] == keys[: len(keys) - least + 1]
    starts = np.flatnonzero(changes[:-least] & long_enough)
    stops = np.flatnonzero(changes[least:] & long_enough) + least
    return keys[starts], stops - starts
