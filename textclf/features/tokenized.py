"""A whole corpus as tokens, which finding a vocabulary and counting in it both read."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from textclf.core.kernel import Kernel
from textclf.core.rows import Ints, Numbers
from textclf.core.spool import Spool
from textclf.document import Document
from textclf.features.batches import batches
from textclf.features.sequences import TermSettings, TokenBatch
from textclf.features.tokens import Sequences
from textclf.features.wordbook import WordBook
from textclf.parallel import in_threads

USES, DOCUMENTS, LAST_DOCUMENT, FIRST_PLACE = range(4)
NO_SPANS: Ints = np.zeros((0, 2), np.int32)


class Tokenized:
    def __init__(self, settings: TermSettings) -> None:
        self.settings, self.book = settings, WordBook(settings.lowercase)
        self.documents = self.tokens = 0
        self.words: list[str] = []  # Its own. The book may gain others later.
        self._tallies: Ints = np.zeros((0, 4), np.int64)
        self._spool, self._batches = Spool(), list[list[Callable[[], Numbers]]]()

    @classmethod
    def of(cls, items: Iterable[object], settings: TermSettings) -> "Tokenized":
        whole = cls(settings)
        for batch in in_threads(whole.tokenize, batches(items)):
            whole.add(batch)
        return whole

    def tokenize(self, documents: Sequence[Document]) -> TokenBatch:
        """On any thread. Then `add` the results in order."""
        return TokenBatch.of(documents, self.settings, self.book)

    def add(self, batch: TokenBatch) -> None:
        self.words += self.book.words[len(self.words) :]
        if len(self._tallies) < (words := len(self.words)):
            self._tallies = np.pad(self._tallies, [(0, 2 * words - len(self._tallies)), (0, 0)])
        texts, fields, names = batch.texts, batch.fields, batch.field_names
        parts = texts.symbols, fields.symbols, names
        edges = texts.bounds, fields.bounds[batch.field_bounds], batch.field_bounds
        size = sum(map(len, parts))
        _tally.sized(2 * size)(parts, edges, self.documents, self.tokens, self._tallies)
        self.documents, self.tokens = self.documents + len(batch), self.tokens + size
        arrays = (
            texts.symbols,
            texts.bounds,
            fields.symbols,
            fields.bounds,
            names,
            batch.field_bounds,
        )
        self._batches.append([*map(self._spool.keep, arrays)])

    def batches(self) -> Iterator[TokenBatch]:
        for kept in self._batches:
            arrays = [fetch() for fetch in kept]
            texts, fields = Sequences(*arrays[:2]), Sequences(*arrays[2:4])
            yield TokenBatch(self.book, texts, fields, arrays[4], arrays[5], NO_SPANS)

    def tally(self, what: int) -> Ints:
        """For each word: its USES in texts, the DOCUMENTS that hold it, or its FIRST_PLACE."""
        return self._tallies[: len(self.words), what]


@Kernel
def _tally(
    parts: tuple[Ints, Ints, Ints],
    edges: tuple[Ints, Ints, Ints],
    documents: int,
    tokens: int,
    tallies: Ints,
) -> None:
    for row in range(len(edges[0]) - 1):
        documents += 1
        for part in range(3):
            for symbol in parts[part][edges[part][row] : edges[part][row + 1]]:
                word, tokens = symbol & 0x7FFFFFFF, tokens + 1
                if not tallies[word, FIRST_PLACE]:
                    tallies[word, FIRST_PLACE] = tokens
                tallies[word, USES] += part == 0
                tallies[word, DOCUMENTS] += tallies[word, LAST_DOCUMENT] != documents
                tallies[word, LAST_DOCUMENT] = documents
