"""The documents that may be asked about, as vectors; and the most typical of them."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd, row_norms

from textclf.core.rows import Floats, Ints
from textclf.core.selection import largest
from textclf.document import Document
from textclf.errors import TextclfError
from textclf.estimators import NgramVectorizer
from textclf.estimators.matrices import Matrix
from textclf.features import copies
from textclf.features.encoder import open_encoder

MOST_DOCUMENTS = 10_000  # A sample of a larger file. Nobody labels more, and answers stay quick.
DIMENSIONS, READ, MOST_TERMS = 200, 1_000, 30_000
# The text nearest a centre is short, and teaches few words. This favours one of usual length.
LENGTH_POWER = 0.6


@dataclass(frozen=True)
class Pool:
    """In random order, with no copies."""

    documents: list[Document]
    vectors: Floats
    terms: Matrix  # Each term that a document has, weighted by its rarity.

    @classmethod
    def of(cls, documents: Sequence[Document], encoder: str | None, least: int = 0) -> "Pool":
        texts = [document for document in documents if document.text.strip()]
        if not texts:
            raise TextclfError("No document has any text. Check --text-column.")
        distinct = np.unique(copies.firsts(copies.digests(texts)))
        rows = np.random.default_rng(0).permutation(distinct)[: max(MOST_DOCUMENTS, least)]
        chosen = [texts[row] for row in rows]
        starts = [document.text[:READ] for document in chosen]
        vectors = open_encoder(encoder).vectors(starts) if encoder else _word_vectors(starts)
        terms = TfidfTransformer(norm=None).fit_transform(_counts(starts, 1).sign())
        return cls(chosen, normalize(vectors - vectors.mean(axis=0)).astype(np.float32), terms)

    def typical(self, count: int) -> Ints:
        """The document that best stands for each of `count` clusters, the largest first."""
        if count >= len(self.documents):
            return np.arange(len(self.documents))
        with warnings.catch_warnings(action="ignore"):  # Some texts may have the same vector.
            means = KMeans(count, n_init=1, max_iter=20, random_state=0).fit(self.vectors)
        clusters = [np.flatnonzero(means.labels_ == one) for one in np.unique(means.labels_)]
        best = [self._best_of(rows) for rows in sorted(clusters, key=len, reverse=True)]
        return np.append(best, np.setdiff1d(np.arange(len(self.documents)), best))[:count]

    def _best_of(self, rows: Ints) -> int:
        """The one that has most in common with the others."""
        units, lengths = normalize(self.terms[rows]), row_norms(self.terms[rows])
        shared = units @ np.asarray(units.sum(axis=0))[0] - 1
        return int(rows[np.argmax(shared * lengths**LENGTH_POWER)])


def _counts(texts: list[str], longest: int) -> Matrix:
    vectorizer = NgramVectorizer(ngram_range=(1, longest), char_range=(4, 4), dtype=np.float32)
    return vectorizer.fit_transform(texts)


def _word_vectors(texts: list[str]) -> Floats:
    counts = _counts(texts, 2)
    holding = counts.getnnz(axis=0)
    common = counts[:, largest(holding, MOST_TERMS) & (holding >= min(2, holding.max()))]
    weighted = TfidfTransformer(sublinear_tf=True).fit_transform(common)
    left, sizes, _ = randomized_svd(
        weighted, min(DIMENSIONS, *weighted.shape), n_iter=3, random_state=0
    )
    vectors: Floats = normalize(left * sizes)
    return vectors
