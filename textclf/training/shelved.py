"""Documents whose texts wait on disk, so that a corpus may be larger than memory."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np

from textclf.core import spool
from textclf.core.rows import Ints
from textclf.document import Document, Label
from textclf.features.batches import BATCH_CHARACTERS, batches
from textclf.runs import Run


class Shelved(Sequence[Document]):
    """`covers` are the documents without their table rows and, past the first few, their texts."""

    def __init__(self) -> None:
        self.covers: list[Document] = []
        self._texts, self._ranges = spool.Spool(), np.zeros((0, 2), np.int64)

    def filling(
        self, documents: Iterable[Document], are_held: bool
    ) -> Iterator[Sequence[Document]]:
        """Take them in as they pass, in batches. `are_held` says that the caller keeps them."""
        ranges, size = [self._ranges], 0
        for batch in batches(documents):
            run, own = Run.beside(batch), [document.text for document in batch]
            edges: Ints = np.zeros(len(batch) + 1, np.int64)
            if not are_held and (size := size + len(run.texts.data)) > spool.HELD_BYTES // 2:
                edges, own = run.texts.edges + self._texts.append(run.texts.data), [""] * len(batch)
            self.covers += map(_with_text, batch, own)
            ranges.append(np.stack([edges[:-1], edges[1:]], axis=1))
            yield batch if any(document.headers for document in batch) else run
        self._ranges = np.concatenate(ranges)

    def relabel(self, labels: Sequence[Label | None]) -> None:
        """Those with none are dropped."""
        for cover, label in zip(self.covers, labels, strict=True):
            cover.label = label
        kept = [number for number, label in enumerate(labels) if label is not None]
        self.covers, self._ranges = [*map(self.covers.__getitem__, kept)], self._ranges[kept]

    def __len__(self) -> int:
        return len(self.covers)

    def __getitem__(self, number: Any) -> Any:
        return self.take([number])[0]

    def __iter__(self) -> Iterator[Document]:
        return self.each(np.arange(len(self)))

    def each(self, numbers: Ints) -> Iterator[Document]:
        sizes = np.diff(self._ranges[numbers])[:, 0].cumsum() // BATCH_CHARACTERS
        parts = np.split(numbers, np.flatnonzero(np.diff(sizes)) + 1)
        return chain.from_iterable(self.take(part.tolist()) for part in parts)

    def take(self, numbers: Sequence[int]) -> list[Document]:
        covers, (starts, stops) = [*map(self.covers.__getitem__, numbers)], self._ranges[numbers].T
        if not (stops > starts).any():
            return covers
        data, ends = self._texts.read(starts, stops).tobytes(), np.cumsum(stops - starts).tolist()
        texts = (data[a:b].decode("utf-8", "surrogatepass") for a, b in pairwise([0, *ends]))
        return [
            _with_text(one, text) if text else one for one, text in zip(covers, texts, strict=True)
        ]


def _with_text(one: Document, text: str) -> Document:
    return Document(one.id, text, one.label, one.headers, None, one.hidden, one.source)
