"""Texts end to end as bytes, and runs of documents that are held so until one is asked for."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from textclf.core.rows import Ints
from textclf.document import Document, as_document


class Utf8(NamedTuple):
    """Text i is `data[edges[i]:edges[i + 1]]`."""

    data: Ints
    edges: Ints

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Utf8":
        parts = [text.encode("utf-8", "surrogatepass") for text in texts]
        edges = np.fromiter(chain([0], map(len, parts)), np.int64, len(parts) + 1).cumsum()
        return cls(np.frombuffer(bytearray().join(parts), np.uint8), edges)

    def part(self, start: int, stop: int) -> "Utf8":
        edges = self.edges[start : stop + 1]
        return Utf8(self.data[edges[0] : edges[-1]], edges - edges[0])

    def at(self, places: Ints) -> list[str]:
        return self.between(self.edges[places], self.edges[places + 1])

    def between(self, starts: Ints, stops: Ints) -> list[str]:
        view, ranges = self.data.data, map(slice, starts.tolist(), stops.tolist())
        return [str(view[part], "utf-8", "surrogatepass") for part in ranges]


@dataclass(frozen=True, eq=False)
class Run(Sequence[Document]):
    """Neighbouring documents with no headers. Making a Document costs more than judging it."""

    texts: Utf8  # They may have white space around them, which the Documents have lost.
    make: Callable[[range], Iterable[Document]]  # Gives those with some of the `numbers`.
    numbers: range

    @classmethod
    def of(cls, texts: Sequence[str], first_number: int = 1) -> "Run":
        return cls(Utf8.of(texts), partial(_numbered, texts, first_number), range(len(texts)))

    @classmethod
    def beside(cls, documents: Sequence[Document]) -> "Run":
        """For Documents whose bytes are wanted more than once."""
        texts = texts_of(documents)
        return cls(texts, lambda some: documents[some.start : some.stop], range(len(documents)))

    def parts(self, most: int) -> Iterator["Run"]:
        for at in range(0, len(self), most):
            yield Run(self.texts.part(at, at + most), self.make, self.numbers[at : at + most])

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, place: Any) -> Any:
        number = self.numbers[place]
        return next(iter(self.make(range(number, number + 1))))

    def __iter__(self) -> Iterator[Document]:
        return iter(self._documents)

    @cached_property
    def _documents(self) -> list[Document]:
        return list(self.make(self.numbers))


def _numbered(texts: Sequence[str], first_number: int, places: range) -> list[Document]:
    return [as_document(texts[place], first_number + place) for place in places]


def are_blank(documents: Sequence[Document], places: Ints) -> list[bool]:
    if not isinstance(documents, Run):
        return [documents[place].is_blank for place in places.tolist()]
    return [Document("", text).is_blank for text in documents.texts.at(places)]


def texts_of(documents: Sequence[Document]) -> Utf8:
    return documents.texts if isinstance(documents, Run) else Utf8.of(d.text for d in documents)


Pieces = Iterator[Document | Run]


def one_by_one(pieces: Pieces) -> Iterator[Document]:
    for piece in pieces:
        if isinstance(piece, Document):
            yield piece
        else:
            yield from piece
