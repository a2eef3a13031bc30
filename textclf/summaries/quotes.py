"""Choosing whole sentences to quote: typical of a theme, and unlike each other."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from textclf.core.rows import Floats, Ints
from textclf.summaries.judged import Judged
from textclf.summaries.results import Quote

QUOTES, CONSIDERED = 3, 300
READABLE_BYTES = 30, 180
TOO_ALIKE = 0.3  # The share of their words that two sentences have in common.


def fitness(sentences: Iterable[str], strengths: Floats) -> Floats:
    """Highest for those that the model is sure of, and of a length to read."""
    sizes = np.array([len(sentence.encode("utf-8", "replace")) for sentence in sentences])
    low, high = READABLE_BYTES
    fit: Floats = np.minimum(np.minimum(sizes / low, high / sizes), 1) ** 2 * strengths
    return fit


def quotes(judged: Judged, matrix: Any, rows: Ints) -> list[Quote]:
    """`matrix` has the topic words of every sentence, and `rows` are the theme's sentences."""
    rows = rows[:: 1 + len(rows) // CONSIDERED]
    own = matrix[rows]
    shared = own @ np.log(np.maximum(own.sum(axis=0), 1)) / (2 + own.sum(axis=1))
    chosen: dict[int, tuple[set[int], Quote]] = {}
    fit = fitness(map(judged.sentences.__getitem__, rows), judged.strengths[rows]) * (0.1 + shared)
    for row in rows[np.argsort(-fit, kind="stable")].tolist():
        words = set(matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]].tolist())
        if all(
            len(words & other) - 1 < TOO_ALIKE * len(words | other) and words != other
            for other, _ in chosen.values()
        ):
            owner = int(judged.owners[row])
            quote = Quote(judged.documents[owner].id, " ".join(judged.sentences[row].split()))
            chosen.setdefault(owner, (words, quote))
        if len(chosen) == QUOTES:
            break
    return [quote for _, quote in chosen.values()]
