"""Telling people's names from other words, by how a sample of texts writes them."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from textclf.document import Document

SAMPLE_CHARACTERS = 4_000_000
EACH_BATCH, EACH_TEXT = 1_000_000, 3_000
OPENING = re.compile(r"(?:^|[.!?:]\s+)[A-Z]\w*(?= [a-z])", re.M)  # Any word has a capital there.
WORD = re.compile(r"[^\W\d_]+")
LEAST_LOWER_CASE = 0.1


class Names:
    def __init__(self) -> None:
        self._texts: list[str] = []
        self._size = 0

    def add(self, documents: Sequence[Document]) -> None:
        if self._size < SAMPLE_CHARACTERS:
            size = sum(min(len(document.text), EACH_TEXT) for document in documents)
            texts = [document.text[:EACH_TEXT] for document in documents[:: 1 + size // EACH_BATCH]]
            self._texts += texts
            self._size += sum(map(len, texts))

    @cached_property
    def _names(self) -> set[str]:
        """Words that are nearly always capitalised, or that are only ever parts of addresses."""
        plain, addresses = Counter[str](), set[str]()
        for chunk, count in Counter(OPENING.sub(" ", "\n".join(self._texts)).split()).items():
            if "@" in chunk or "://" in chunk:
                addresses.update(WORD.findall(chunk.lower()))
            else:
                plain.update(dict.fromkeys(WORD.findall(chunk), count))
        titled = (word for word in plain if word.istitle() and len(word) > 1)
        names = {w.lower() for w in titled if plain[w.lower()] < LEAST_LOWER_CASE * plain[w]}
        return names | {word for word in addresses if not plain[word] + plain[word.upper()]}

    def are_absent_from(self, term: str) -> bool:
        return "@" not in term and self._names.isdisjoint(WORD.findall(term))
