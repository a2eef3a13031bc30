"""A vocabulary with its weighting: all that it takes to turn documents into a block's rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from textclf.core.rows import Bools, Floats, Ints, Rows
from textclf.features.batches import Batch
from textclf.features.familiarity import FEW_WORDS, NO_WORDS, NOTHING, Familiarity, Standard
from textclf.features.trie import HEADER
from textclf.features.vocabulary import Vocabulary
from textclf.features.weighting import Weighting


@dataclass(frozen=True, eq=False)
class Terms:
    vocabulary: Vocabulary
    weighting: Weighting
    document_counts: Ints  # How many training documents hold each term.
    reach: int | None = None  # If set, only this many characters of a text are read.
    standard: Standard | None = None  # For knowing a text. By default, from these terms alone.

    def part_of(self, batch: Batch) -> Batch:
        """What it reads of the documents."""
        names = self.vocabulary.sole_headers
        return batch.only_headers(names) if names else batch.within(self.reach)

    def counts(self, batch: Batch) -> Rows:
        return self.part_of(batch).counts(self.vocabulary)

    def rows(self, batch: Batch) -> Rows:
        return batch.shared(self, lambda: self.weighting.apply(self.counts(batch)))

    def known(self, batch: Batch) -> Floats:
        """One of the levels in `familiarity`. A known header is worth a few words."""
        levels = self._familiarity.levels(self.part_of(batch))
        if len(doubted := np.flatnonzero(levels == NO_WORDS)):
            some = self.rows(batch).take(doubted)
            kinds = self.vocabulary.kinds_and_lengths[0][some.columns[some.values != 0]]
            owners = np.repeat(doubted, np.diff(some.bounds))[some.values != 0]
            levels[doubted] = NOTHING
            np.maximum.at(levels, owners, np.where(kinds == HEADER, FEW_WORDS, NO_WORDS))
        return levels

    @cached_property
    def _familiarity(self) -> Familiarity:
        standard = self.standard or Standard.of(self.vocabulary, self.document_counts)
        return Familiarity(self.vocabulary, self.document_counts, standard)

    def with_scales(self, scales: Floats) -> "Terms":
        return replace(self, weighting=replace(self.weighting, scales=scales))

    def narrowed(self, kept: Bools, standard: Standard | None = None) -> "Terms":
        weighting = replace(self.weighting, scales=self.weighting.scales[kept])
        vocabulary = self.vocabulary.narrowed(kept)
        standard = standard or (self.standard if kept.all() else None)
        standard = standard or Standard.of(self.vocabulary, self.document_counts, kept)
        return Terms(vocabulary, weighting, self.document_counts[kept], self.reach, standard)
