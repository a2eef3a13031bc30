"""Documents as the sequences of symbols that terms are drawn from."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from textclf.core.rows import Ints
from textclf.document import Document
from textclf.features.characters import code_points
from textclf.features.scopes import scopes
from textclf.features.shapes import is_shape
from textclf.features.tokens import Sequences, tokenize
from textclf.features.trie import NONE
from textclf.features.wordbook import WordBook
from textclf.runs import Run, Utf8


@dataclass(frozen=True)
class TermSettings:
    """Which terms a document has."""

    ngram_range: tuple[int, int] = (1, 1)
    char_range: tuple[int, int] | None = None
    headers: bool = False
    lowercase: bool = True
    stop_words: frozenset[str] = frozenset()
    shapes: bool = False  # Rare addresses, numbers and keys count as their shapes.
    scopes: bool = False  # A word after `not` or before `but` is a term of its own.


@dataclass
class TokenBatch:
    book: WordBook  # Every symbol below is the number of one of its words.
    texts: Sequences
    fields: Sequences  # The value of each header of each document.
    field_names: Ints
    field_bounds: Ints  # Which fields are each document's.
    spans: Ints

    @classmethod
    def of(
        cls,
        documents: Sequence[Document],
        settings: TermSettings,
        book: WordBook,
        spans: bool = False,
    ) -> "TokenBatch":
        texts, names, counts = _to_scan(documents, settings.headers, spans)
        tokens = tokenize(texts, book, settings.stop_words, spans, len(documents) * settings.shapes)
        return cls(
            book,
            tokens.sequences.part(0, len(documents)),
            tokens.sequences.part(len(documents), len(documents) + len(names)),
            book.number(names),
            np.concatenate([[0], counts.cumsum()]),
            tokens.spans[: tokens.sequences.bounds[len(documents)]],
        )

    def __len__(self) -> int:
        return len(self.field_bounds) - 1

    def head(self, share: float) -> "TokenBatch":
        """A copy of the first of its documents."""
        count = math.ceil(share * len(self))
        fields = self.field_bounds[count]
        texts, values = self.texts.part(0, count), self.fields.part(0, fields)
        return replace(
            self,
            texts=replace(texts, symbols=texts.symbols.copy()),
            fields=replace(values, symbols=values.symbols.copy()),
            field_names=self.field_names[:fields],
            field_bounds=self.field_bounds[: count + 1],
        )

    @property
    def scopes(self) -> Ints:
        """For each token of the texts."""
        return scopes(self.book, self.texts)

    def stretches(self, owners: Ints, starts: Ints, stops: Ints) -> "Stretches":
        """The tokens that begin within these ranges of their owners' characters."""
        first, stop = (np.searchsorted(self._places, (owners << 32) + at) for at in (starts, stops))
        return Stretches(owners, first, stop)

    @cached_property
    def _places(self) -> Ints:
        bounds = self.texts.bounds
        places: Ints = np.repeat(np.arange(len(bounds) - 1) << 32, np.diff(bounds))
        places += self.spans[:, 0]
        places[bounds[1:] - 1] |= 0xFFFFFFFF  # The END after each text.
        return places


def _to_scan(
    documents: Sequence[Document], wanted: bool, spans: bool
) -> tuple[Utf8, list[str], Ints]:
    """The texts and then any `wanted` headers' values; their names; and how many each one has."""
    if isinstance(documents, Run) and not spans:
        return documents.texts, [], np.zeros(len(documents), np.int64)
    headers = [one.headers or () for one in documents] if wanted else [()] * len(documents)
    fields = list(chain.from_iterable(headers))
    texts = Utf8.of(chain([one.text for one in documents], map(itemgetter(1), fields)))
    return texts, [*map(itemgetter(0), fields)], np.fromiter(map(len, headers), np.int64)


class Stretches(NamedTuple):
    """Runs of a batch's tokens, each within the text of its owner."""

    owners: Ints
    starts: Ints
    stops: Ints

    @classmethod
    def whole(cls, batch: TokenBatch) -> "Stretches":
        bounds = batch.texts.bounds
        return cls(np.arange(len(bounds) - 1), bounds[:-1], bounds[1:] - 1)

    def windows(self, size: int) -> "Stretches":
        """Half-overlapping runs of up to `size` tokens, the last at each stretch's end."""
        step, spare = size // 2, np.maximum(self.stops - self.starts - size, 0)
        counts = -(-spare // step) + 1
        which = np.repeat(np.arange(len(counts)), counts)
        places = np.arange(len(which)) - (counts.cumsum() - counts)[which]
        starts = self.starts[which] + np.minimum(places * step, spare[which])
        return Stretches(self.owners[which], starts, np.minimum(starts + size, self.stops[which]))


def spellings(words: Sequence[str]) -> Sequences:
    """Each word but a shape as its characters, with a space on either side to mark its ends."""
    lines = ["\n" if is_shape(word) else f" {word} \n" for word in words]
    symbols = code_points("".join(lines)).astype(np.int32)
    ends = np.flatnonzero(symbols == ord("\n"))
    symbols[ends] = NONE
    return Sequences(symbols, np.append(0, ends + 1))
