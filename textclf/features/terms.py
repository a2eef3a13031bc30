"""A vocabulary with its weighting: all that it takes to turn documents into a block's rows."""

from dataclasses import dataclass, replace

import numpy as np

from textclf.core.rows import Bools, Floats, Ints, Rows
from textclf.features.batches import Batch
from textclf.features.vocabulary import Vocabulary
from textclf.features.weighting import Weighting


@dataclass(frozen=True, eq=False)
class Terms:
    vocabulary: Vocabulary
    weighting: Weighting
    document_counts: Ints  # How many training documents hold each term.
    reach: int | None = None  # If set, only this many characters of a text are read.

    def counts(self, batch: Batch) -> Rows:
        return batch.within(self.reach).counts(self.vocabulary)

    def rows(self, batch: Batch) -> Rows:
        return batch.shared(self, lambda: self.weighting.apply(self.counts(batch)))

    def known(self, batch: Batch) -> Bools:
        known: Bools = (
            self.rows(batch).dot(np.ones((len(self.vocabulary), 1), np.float32))[:, 0] > 0
        )
        return known

    def with_scales(self, scales: Floats) -> "Terms":
        return replace(self, weighting=replace(self.weighting, scales=scales))

    def narrowed(self, kept: Bools) -> "Terms":
        weighting = replace(self.weighting, scales=self.weighting.scales[kept])
        vocabulary = self.vocabulary.narrowed(kept)
        return Terms(vocabulary, weighting, self.document_counts[kept], self.reach)
