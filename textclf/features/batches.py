"""Documents in batches. A batch keeps what blocks share, so that it is made only once."""

import pickle
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import Any, TypeVar

import numpy as np

from textclf.core.rows import Bools, Ints, Rows
from textclf.document import Document, as_document, check_collection
from textclf.features.matches import Matches
from textclf.features.sequences import Stretches, TermSettings, TokenBatch
from textclf.features.vocabulary import Vocabulary
from textclf.features.wordbook import CurrentBook, WordBook
from textclf.parallel import in_threads
from textclf.runs import Run

T = TypeVar("T")

# Large enough that the Python around each kernel is small, and small enough to stay in cache.
BATCH_CHARACTERS = 2 << 20
BATCH_DOCUMENTS = 4_096


def batches(items: Iterable[object]) -> Iterator[Sequence[Document]]:
    check_collection(items)
    listed = items.tolist() if hasattr(items, "tolist") else items
    if isinstance(listed, list) and set(map(type, listed)) == {str}:
        return _slices(listed)
    return _gathered(listed)


def _slices(texts: list[str]) -> Iterator[Run]:
    ends, start = np.fromiter(map(len, texts), np.int64, len(texts)).cumsum(), 0
    while start < len(texts):
        full = int(np.searchsorted(ends, ends[start] + BATCH_CHARACTERS, "right"))
        stop = min(full, start + BATCH_DOCUMENTS)
        yield Run.of(texts[start:stop], start + 1)
        start = stop


def _gathered(items: Iterable[object]) -> Iterator[Sequence[Document]]:
    batch, size = list[Document](), 0
    for number, item in enumerate(items, 1):
        if type(item) is Run:
            yield from filter(None, [batch, *item.parts(BATCH_DOCUMENTS)])
            batch, size = [], 0
            continue
        document = item if isinstance(item, Document) else as_document(item, number)
        batch.append(document)
        size += len(document.text) + (100 * len(document.headers) if document.headers else 0)
        if size >= BATCH_CHARACTERS or len(batch) >= BATCH_DOCUMENTS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def packed(batch: Sequence[Document]) -> bytes:
    """Only what a model reads, pickled for another machine."""
    return pickle.dumps([Document("", d.text, None, d.headers, None, d.hidden) for d in batch])


def batches_with_books(items: Iterable[object], lowercase: bool = True) -> Iterator["Batch"]:
    book = CurrentBook(lowercase=lowercase)
    return (Batch(documents, book=book()) for documents in batches(items))


def count_all(vocabulary: Vocabulary, items: Iterable[object]) -> Rows:
    some = batches_with_books(items, vocabulary.settings.lowercase)
    return Rows.stack(in_threads(lambda batch: batch.counts(vocabulary), some), len(vocabulary))


class Batch:
    """`spans` says to note where each token is, which explanations and excerpts need."""

    def __init__(
        self, documents: Sequence[Document], spans: bool = False, book: WordBook | None = None
    ) -> None:
        self._documents, self._has_spans, self.book = documents, spans, book or WordBook()
        self._made: dict[Hashable, Any] = {}
        self.starts: Ints = np.zeros(len(documents), np.int64)  # Of each, in the text it came from.

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def documents(self) -> Sequence[Document]:
        return self._documents

    def shared(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._made:
            self._made[key] = make()
        made: T = self._made[key]
        return made

    def tokens(self, settings: TermSettings | None = None) -> TokenBatch:
        """With no settings, any tokens will do."""
        made = (one for one in self._made.values() if isinstance(one, TokenBatch))
        if settings is None and (first := next(made, None)):
            return first
        rules = settings or TermSettings()
        book = self.book if rules.lowercase == self.book.lowercase else WordBook(rules.lowercase)
        return self.shared(
            (rules.headers, rules.lowercase, rules.stop_words, rules.shapes),
            lambda: TokenBatch.of(self.documents, rules, book, self._has_spans),
        )

    def matches(self, vocabulary: Vocabulary) -> Matches:
        tokens = self.tokens(vocabulary.settings)
        return self.shared((Matches, vocabulary), lambda: vocabulary.match(tokens))

    def stretches(self, tokens: TokenBatch) -> Stretches:
        return Stretches.whole(tokens)

    def spans(self, tokens: TokenBatch) -> Ints:
        """Where the tokens of a batch of one document are, in the text that it came from."""
        spans: Ints = tokens.spans + self.starts[0]
        return spans

    def counts(self, vocabulary: Vocabulary) -> Rows:
        def count() -> Rows:
            matches = self.matches(vocabulary)
            return matches.counts(self.stretches(matches.tokens))

        return self.shared(vocabulary, count)

    def only(self, wanted: Bools) -> "Batch":
        """Some of the documents, with their rows of any arrays that were made for all."""
        batch = Batch([*compress(self.documents, wanted)], self._has_spans, self.book)
        batch._made = {k: v[wanted] for k, v in self._made.items() if isinstance(v, np.ndarray)}
        return batch

    def within(self, reach: int | None) -> "Batch":
        """Only the first `reach` characters of each text."""

        def cut() -> Batch:
            short = [replace(d, text=d.text[:reach]) for d in self.documents]
            batch = Batch(short, self._has_spans, self.book)
            batch.starts = self.starts
            return batch

        return self if reach is None else self.shared((Batch, reach), cut)

    def only_headers(self, names: frozenset[str]) -> "Batch":
        """No texts, and no other headers."""

        def cut() -> Batch:
            kept = ([one for one in d.headers or () if one[0] in names] for d in self.documents)
            return Batch([Document("", "", None, own) for own in kept], self._has_spans, self.book)

        return self.shared(names, cut)


class Excerpts(Batch):
    """Ranges of the texts of a batch with spans, each with its owner's headers.

    They use that batch's tokens and matches.
    """

    def __init__(self, source: Batch, owners: Ints, starts: Ints, stops: Ints) -> None:
        super().__init__((), True, source.book)
        self.source, self.owners, self.starts, self.stops = source, owners, starts, stops

    @cached_property
    def documents(self) -> Sequence[Document]:
        owners = map(self.source.documents.__getitem__, self.owners.tolist())
        ranges = map(slice, self.starts.tolist(), self.stops.tolist())
        return [replace(d, text=d.text[part]) for d, part in zip(owners, ranges, strict=True)]

    def tokens(self, settings: TermSettings | None = None) -> TokenBatch:
        return self.source.tokens(settings)

    def matches(self, vocabulary: Vocabulary) -> Matches:
        return self.source.matches(vocabulary)

    def stretches(self, tokens: TokenBatch) -> Stretches:
        return tokens.stretches(self.owners, self.starts, self.stops)

    def spans(self, tokens: TokenBatch) -> Ints:
        return self.source.spans(tokens)

    def only_headers(self, names: frozenset[str]) -> Batch:
        source, none = self.source.only_headers(names), np.zeros_like(self.starts)
        return self.shared(names, lambda: Excerpts(source, self.owners, none, none))
