"""Weights over terms: a perceptron's, an MLP's, naive Bayes's, or a profile's correction."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from textclf.core.network import Network
from textclf.core.rows import Floats, Ints, Numbers
from textclf.features.batches import Batch
from textclf.features.terms import Terms
from textclf.features.trie import HEADER, NONE, PHRASE
from textclf.features.vocabulary import as_written
from textclf.model import term_storage
from textclf.model.archive import Folder
from textclf.model.block import Block, Credit, TermEffects


@dataclass(frozen=True, eq=False)
class TermBlock(Block, kind="terms"):
    terms: Terms
    network: Network

    def scores(self, batch: Batch) -> Floats:
        return self.network.scores(self.terms.rows(batch))

    def known(self, batch: Batch) -> Numbers:
        return self.terms.known(batch)

    def credit(self, batch: Batch, direction: Floats, credit: Credit) -> None:
        counts = self.terms.counts(batch)
        shares = self.network.contributions(self.terms.rows(batch), direction)
        credit.bias += float(self.network.empty_scores() @ direction)
        self._name(counts.columns[shares != 0], shares[shares != 0], credit)
        each_time = np.zeros(counts.width + 1)  # The last is for NONE.
        each_time[counts.columns] = shares / counts.values
        self._place(self.terms.part_of(batch), each_time, credit)

    def _name(self, columns: Ints, shares: Floats, credit: Credit) -> None:
        vocabulary = self.terms.vocabulary
        kinds, names = vocabulary.kinds_and_lengths[0][columns].tolist(), vocabulary.names(columns)
        for name, kind, share in zip(names, kinds, shares.tolist(), strict=True):
            if kind in (PHRASE, HEADER):
                credit.terms[as_written(name), kind == HEADER] += share

    def _place(self, batch: Batch, each_time: Floats, credit: Credit) -> None:
        """A phrase's share is split evenly among its tokens. A fragment's goes to its word."""
        vocabulary = self.terms.vocabulary
        matches = batch.matches(vocabulary)
        tokens, reading = matches.tokens, matches.reading
        _, (start,), (stop,) = stretch = batch.stretches(tokens)
        symbols, pushes = tokens.texts.symbols[start:stop], np.zeros(stop - start)
        nodes, following = matches.phrases(stretch)
        lengths = vocabulary.lengths_in_tokens(nodes)
        shares = each_time[vocabulary.columns[nodes]] / lengths
        for back in range(1, vocabulary.settings.ngram_range[1] + 1):
            np.add.at(pushes, following[lengths >= back] - back, shares[lengths >= back])
        if vocabulary.settings.char_range:
            words = reading.words.tolist()
            by_word = vocabulary.fragment_sums(words, each_time[:NONE, None])[symbols, 0]
            pushes += by_word
            for word, total in enumerate(np.bincount(symbols, by_word).tolist()):
                if total:
                    credit.terms[words[word], False] += total
        spans = batch.spans(tokens)[start:stop].tolist()
        for (first, last), push in zip(spans, pushes.tolist(), strict=True):
            credit.spans[first, last] += push

    def save(self, folder: Folder) -> None:
        term_storage.save_terms(self.terms, folder)
        term_storage.save_network(self.network, folder)

    @classmethod
    def load(cls, folder: Folder) -> Self:
        terms = term_storage.load_terms(folder)
        return cls(terms, term_storage.load_network(folder, len(terms.vocabulary)))

    def term_effects(self) -> list[TermEffects]:
        return [TermEffects(self.terms, self.network.effects(self.terms.weighting.scales))]

    def vocabularies(self) -> set[Terms]:
        return {self.terms}
