"""Whether a vocabulary knows enough of a text's words for its verdict to mean anything."""

from functools import partial
from typing import NamedTuple

import numpy as np

from textclf.core.kernel import Kernel
from textclf.core.rows import Bools, Floats, Ints
from textclf.features.batches import Batch
from textclf.features.characters import are_words
from textclf.features.vocabulary import Vocabulary
from textclf.features.wordbook import Facts, WordBook

# How much a block knows of a document. Punctuation and numbers are not words; emoji are.
NOTHING, NO_WORDS, FEW_WORDS, ENOUGH = 0.0, 0.25, 0.5, 1.0

# A word counts for more the commoner it was in training, since a large vocabulary has stray words
# of every language. In validation on nine corpora these leave 1 text in 600 unsure.
COMMON_SHARE = 0.02  # Of the commonest term's documents. From here a word counts in full.
LEAST_SHARE = 0.4  # Of what a word of a text like the training texts counts for.
GRACE = 0.7  # Added to the sum, so that a short text needs only one known word.
WORDS_READ = 300


class Standard(NamedTuple):
    common: float  # How many documents must hold a word for it to count in full.
    least: float  # What a known text's words count for, on average.

    @classmethod
    def of(
        cls, vocabulary: Vocabulary, document_counts: Ints, kept: Bools | bool = True
    ) -> "Standard":
        """By how the training texts would fare, each as if left out, with only the `kept` terms."""
        common = max(COMMON_SHARE * float(document_counts.max(initial=0)), 1)
        counts = document_counts * vocabulary.is_single_word
        usual = (counts * kept) @ _credit(np.maximum(counts - 1, 0), common) / max(counts.sum(), 1)
        return cls(common, LEAST_SHARE * float(usual))


class Familiarity:
    def __init__(self, vocabulary: Vocabulary, document_counts: Ints, standard: Standard) -> None:
        counts = np.append(document_counts, 0)[vocabulary.word_columns]
        self._vocabulary, self._least = vocabulary, standard.least
        self._credits = _credit(counts, standard.common)

    def levels(self, batch: Batch) -> Floats:
        """ENOUGH, FEW_WORDS, or else NO_WORDS."""
        tokens = batch.tokens(self._vocabulary.settings)
        _, starts, stops = batch.stretches(tokens)
        (credits,) = tokens.book.about(self, partial(self._word_credits, tokens.book))
        levels, work = np.empty(len(batch)), int(np.minimum(stops - starts, WORDS_READ).sum())
        _rate.sized(work)(tokens.texts.symbols, starts, stops, credits, self._least, levels)
        return levels

    def _word_credits(self, book: WordBook, new: list[str], _: Facts) -> tuple[Floats]:
        """-1 for a token that is no word."""
        reading = self._vocabulary.read(book)
        words, symbols = reading.words[-len(new) :].tolist(), reading.symbols[-len(new) :]
        return (np.where(are_words(words), self._credits[symbols], -1.0),)


def _credit(counts: Ints, common: float) -> Floats:
    credits: Floats = np.minimum(np.log1p(counts) / np.log1p(common), 1) ** 2
    return credits


@Kernel
def _rate(
    symbols: Ints, starts: Ints, stops: Ints, credits: Floats, least: float, levels: Floats
) -> None:
    for row in range(len(starts)):
        words, total = 0, 0.0
        plenty = least * min(stops[row] - starts[row], WORDS_READ) - GRACE  # Whatever follows.
        for symbol in symbols[starts[row] : stops[row]]:
            credit = credits[symbol & 0x7FFFFFFF]
            words, total = words + (credit >= 0), total + (credit + abs(credit)) / 2
            if (words >= WORDS_READ or total > plenty) and total > 0:
                break
        is_enough = total + GRACE >= least * words
        levels[row] = NO_WORDS if not total else ENOUGH if is_enough else FEW_WORDS
