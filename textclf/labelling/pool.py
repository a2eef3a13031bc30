"""The documents that may be asked about, as vectors; and the most typical of them."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from textclf.core.rows import Floats, Ints
from textclf.document import Document
from textclf.errors import TextclfError
from textclf.estimators import NgramVectorizer
from textclf.features import copies
from textclf.features.encoder import open_encoder

MOST_DOCUMENTS = 10_000  # A sample of a larger file. Nobody labels more, and answers stay quick.
DIMENSIONS, READ = 200, 2_000


@dataclass(frozen=True)
class Pool:
    """In random order, with no copies."""

    documents: list[Document]
    vectors: Floats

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
        return cls(chosen, normalize(vectors - vectors.mean(axis=0)).astype(np.float32))

    def typical(self, count: int) -> Ints:
        """The document nearest the centre of each of `count` clusters, the largest first."""
        if count >= len(self.documents):
            return np.arange(len(self.documents))
        with warnings.catch_warnings(action="ignore"):  # Some texts may have the same vector.
            means = KMeans(count, n_init=1, max_iter=20, random_state=0).fit(self.vectors)
        nearness = np.einsum("ij,ij->i", self.vectors, means.cluster_centers_[means.labels_])
        order = np.argsort(-nearness, kind="stable")
        best = order[np.unique(means.labels_[order], return_index=True)[1]]
        best = best[np.argsort(-np.bincount(means.labels_)[means.labels_[best]], kind="stable")]
        return np.append(best, np.setdiff1d(order, best))[:count]


def _word_vectors(texts: list[str]) -> Floats:
    counts = NgramVectorizer(ngram_range=(1, 2), char_range=(4, 4), dtype=np.float32).fit_transform(
        texts
    )
    common = counts[:, counts.getnnz(axis=0) >= min(2, counts.getnnz(axis=0).max())]
    weighted = TfidfTransformer(sublinear_tf=True).fit_transform(common)
    left, sizes, _ = randomized_svd(
        weighted, min(DIMENSIONS, *weighted.shape), n_iter=3, random_state=0
    )
    vectors: Floats = normalize(left * sizes)
    return vectors
