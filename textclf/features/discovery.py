"""Finding a vocabulary in a corpus.

Terms grow one symbol at a time, and only from terms that are frequent enough themselves, so the
great mass of long phrases that occur once is never stored.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np

from textclf.core.kernel import Kernel
from textclf.core.rows import Ints, Rows
from textclf.core.selection import largest
from textclf.features.scopes import MARKERS
from textclf.features.sequences import TermSettings, TokenBatch, spellings
from textclf.features.shapes import MANY_DOCUMENTS, shape_of
from textclf.features.tokenized import DOCUMENTS, FIRST_PLACE, USES, Tokenized
from textclf.features.trie import FRAGMENT, HEADER, NONE, PHRASE, Trie, keys_of
from textclf.features.vocabulary import Vocabulary
from textclf.parallel import cores, in_threads

SAMPLE_TOKENS = 10_000_000


def discover(items: Iterable[object], settings: TermSettings) -> tuple[Vocabulary, Rows]:
    """Every term of some documents, and their counts."""
    corpus = Tokenized.of(items, settings)
    vocabulary = find_terms(corpus, settings)
    return vocabulary, Rows.stack(counted(corpus, vocabulary), len(vocabulary))


def counted(corpus: Tokenized, vocabulary: Vocabulary) -> Iterator[Rows]:
    vocabulary.matcher  # noqa: B018 - Built here, once, and not by each thread.
    yield from in_threads(lambda batch: vocabulary.match(batch).counts(), corpus.batches())


def find_terms(
    corpus: Tokenized, settings: TermSettings, min_count: int = 1, limit: int | None = None
) -> Vocabulary:
    """Every term that occurs `min_count` times, and perhaps rarer ones.

    `limit` keeps only that many of each kind and length, the most frequent. Which phrases those
    are is then judged on an even sample of a large corpus.
    """
    search = _Search(corpus, settings.shapes, min_count, limit)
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
    return Vocabulary(settings, search.words, search.trie, is_term)


def _vocabulary_words(corpus: Tokenized, shapes: bool) -> tuple[list[str], Ints]:
    """The words, and the symbol of each in the corpus's book.

    The commonest come first, so that their terms lie close together in memory. With `shapes`, a
    word that has one is forgotten, unless many documents hold it.
    """
    order = 1 + np.lexsort([corpus.tally(FIRST_PLACE)[1:], -corpus.tally(USES)[1:]])  # Not END.
    words = np.array(corpus.words, object)[order]
    rare = np.flatnonzero((corpus.tally(DOCUMENTS)[order] < MANY_DOCUMENTS) & shapes)
    words[rare] = [shape_of(word) or word for word in words[rare].tolist()]
    symbols, numbers = np.full(len(corpus.words), NONE, np.int32), dict[str, int]()
    symbols[order] = [numbers.setdefault(word, len(numbers)) for word in words.tolist()]
    return list(numbers), symbols


class _Search:
    def __init__(self, corpus: Tokenized, shapes: bool, min_count: int, limit: int | None) -> None:
        self.min_count, self.limit, self.trie = min_count, limit, Trie.empty()
        self.words, self._symbols = _vocabulary_words(corpus, shapes)
        share = 1 if limit is None else SAMPLE_TOKENS / max(corpus.tokens, 1)
        self._uses = corpus.tally(USES)
        self._batches = [one.head(share) if share < 1 else one for one in corpus.batches()]

    def grow_phrases(self, longest: int) -> None:
        counts = np.bincount(self._symbols[1:], self._uses[1:]).astype(np.int64)
        words = np.flatnonzero(counts >= self.min_count)
        self._grow(keys_of(PHRASE, words), counts[words])
        for depth in range(1, longest):
            self._grow_from(partial(self._longer_phrases, depth))

    def grow_fragments(self, longest: int) -> None:
        letters = spellings(self.words)
        for depth in range(longest):
            keys = np.sort(self._extensions(letters.symbols, FRAGMENT, depth))
            self._grow(*_runs(keys, 1))  # Counted once a word, so `min_count` cannot apply.

    def grow_scopes(self) -> None:
        markers = len(self.words) + np.arange(len(MARKERS))
        self.words += MARKERS
        self.trie = self.trie.grown(keys_of(PHRASE, markers))
        self._grow_from(partial(_scoped_words, np.arange(len(self.trie))[-len(MARKERS) :]))

    def grow_headers(self) -> None:
        names = [self._symbols[batch.field_names] for batch in self._batches]
        self._grow(*_runs(np.sort(keys_of(HEADER, np.concatenate([np.zeros(0, int), *names]))), 1))
        self._grow_from(self._header_words)

    def _longer_phrases(self, depth: int, batch: TokenBatch, symbols: Ints) -> Ints:
        return self._extensions(symbols.take(batch.texts.symbols), PHRASE, depth)

    def _header_words(self, batch: TokenBatch, symbols: Ints) -> Ints:
        names = self.trie.children(HEADER, symbols[batch.field_names])
        words = symbols.take(batch.fields.symbols)
        parents = np.repeat(names, np.diff(batch.fields.bounds))
        keys: Ints = keys_of(parents, words)[(words >= 0) & (parents >= 0)]
        return keys

    def _extensions(self, symbols: Ints, root: int, depth: int) -> Ints:
        """A key for each run of `depth + 1` symbols whose start and end are both in the trie."""
        if depth == 0:
            first: Ints = keys_of(root, symbols[symbols >= 0])
            return first
        nodes = self.trie.walk(symbols, root, depth)[-1]
        keys = np.empty(len(symbols), np.int64)
        return keys[: _pair_up.sized(len(keys))(nodes, symbols[depth:], keys)]

    def _grow_from(self, keys_in: Callable[[TokenBatch, Ints], Ints]) -> None:
        room = sum(len(b.texts.symbols) + len(b.fields.symbols) for b in self._batches)
        keys, size = np.empty(room, np.int64), 0
        self.trie.table  # noqa: B018 - Built here, once, and not by each thread.
        for some in in_threads(lambda batch: keys_in(batch, self._symbols), self._batches):
            keys[size : size + len(some)] = some
            size += len(some)
        self._grow(*_runs(_sorted_in_place(keys[:size]), self.min_count))

    def _grow(self, keys: Ints, counts: Ints) -> None:
        keys = keys[largest(counts, self.limit)] if self.limit else keys
        self.trie = self.trie.grown(keys)


def _scoped_words(markers: Ints, batch: TokenBatch, symbols: Ints) -> Ints:
    places = np.flatnonzero(batch.scopes)
    keys: Ints = keys_of(markers[batch.scopes[places] - 1], symbols[batch.texts.symbols[places]])
    return keys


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
    counts = np.empty(len(keys) // least + 1, np.int32)
    size = _count_runs.sized(len(keys))(keys, least, counts)
    return keys[:size].copy(), counts[:size]


@Kernel
def _pair_up(nodes: Ints, following: Ints, keys: Ints) -> int:
    size = 0
    for k in range(len(following)):
        keys[size] = (nodes[k] << 32) + following[k]
        size += (nodes[k] | nodes[k + 1]) >= 0
    return size


@Kernel
def _count_runs(keys: Ints, least: int, counts: Ints) -> int:
    """The values that are kept move to the front of `keys`."""
    size = run = 0
    for k in range(len(keys)):
        is_last = keys[k] != (keys[k + 1] if k + 1 < len(keys) else -1)
        keys[size], counts[size] = keys[k], run + 1
        size += is_last & (run + 1 >= least)
        run = 0 if is_last else run + 1
    return size
