"""One vocabulary, its weighting and the weights over it: Documents in, raw scores out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from textclf.core.network import Network
from textclf.core.rows import Bools, Floats, Ints, Rows
from textclf.document import Document
from textclf.features.vocabulary import Vocabulary
from textclf.features.weighting import Weighting

TYPICAL_SHARE = 0.05  # Of a row's length, for one term. An MLP is probed with inputs this small.


@dataclass(frozen=True)
class Scorer:
    vocabulary: Vocabulary
    weighting: Weighting
    network: Network
    document_counts: Ints  # How many training documents hold each term.
    reach: int | None = None  # If set, only this many characters of a text are read.
    weight: float = 1.0

    def scores(self, documents: Sequence[Document]) -> tuple[Floats, Bools]:
        """A score for each document and label, and whether each document has any known term."""
        documents = within_reach(documents, self.reach)
        return self.scores_of_counts(self.vocabulary.count(documents))

    def scores_of_counts(self, counts: Rows) -> tuple[Floats, Bools]:
        return self.network.scores(self.weighting.apply(counts)), np.diff(counts.bounds) > 0

    def strongest(self, count: int) -> Bools:
        """The terms that move scores most over a corpus."""
        weights = self.network.weights[0]
        importance = np.einsum("ij,ij->i", weights, weights) * self.document_counts
        importance *= np.square(self.weighting.scales)
        if count >= len(importance):
            return np.asarray(importance > 0)
        kept: Bools = importance > np.partition(importance, -count - 1)[-count - 1]
        return kept if kept.any() else np.arange(len(kept)) < count

    def narrowed(self, kept: Bools) -> "Scorer":
        return Scorer(
            self.vocabulary.narrowed(kept),
            replace(self.weighting, scales=self.weighting.scales[kept]),
            self.network.with_first_layer(self.network.weights[0][kept]),
            self.document_counts[kept],
            self.reach,
        )


def within_reach(documents: Sequence[Document], reach: int | None) -> Sequence[Document]:
    if reach is None:
        return documents
    return [replace(d, text=d.text[:reach]) if len(d.text) > reach else d for d in documents]


def term_weights(network: Network, scales: Floats) -> Floats:
    """For each term and label: the coefficient times the term's scale."""
    share = TYPICAL_SHARE if len(network.weights) > 1 else 1.0
    return network.label_weights(scales * share) / share
