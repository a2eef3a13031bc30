"""What a spam model does about mail that is built to get past it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from textclf.core.rows import Floats
from textclf.document import TANGLED, Document
from textclf.features.batches import Stretches, TokenBatch
from textclf.model.scorer import Scorer
from textclf.model.verdicts import SPAM_THRESHOLD

# On validation mail these catch nine tenths of padded spam, and lose 1 ham in 8,000. Shorter
# passages, or less certainty, lose several times as many.
PASSAGE_TOKENS = 128
PASSAGE_PROBABILITY = 0.99
TANGLED_LOG_ODDS = 4.0


def log_odds(probability: float) -> float:
    return math.log(probability / (1 - probability))


class Passage(NamedTuple):
    """The part of a mail that it is judged by. `text` is the mail's, then any hidden text."""

    text: str
    start: int
    stop: int

    def of(self, document: Document) -> Document:
        return replace(document, text=self.text[self.start : self.stop], hidden="")


def damning_passages(
    scorer: Scorer, documents: Sequence[Document], lead: Callable[[Floats], Floats]
) -> dict[int, Passage]:
    """For each document that passes as a whole, its worst passage, if that is surely spam.

    `lead` turns scores into the log odds of spam.
    """
    places = [n for n, d in enumerate(documents) if d.hidden or len(d.text) > PASSAGE_TOKENS]
    whole = lead(scorer.scores([documents[n] for n in places])[0])
    places = [n for n, odds in zip(places, whole, strict=True) if odds < log_odds(SPAM_THRESHOLD)]
    full = [_with_hidden_text(documents[n]) for n in places]
    vocabulary = scorer.vocabulary
    batch = TokenBatch.of(full, vocabulary.settings)
    stretches = Stretches.whole(batch).windows(PASSAGE_TOKENS)
    counts = vocabulary.count_tokens(batch, vocabulary.symbols_of(batch.words), stretches)
    odds = lead(scorer.scores_of_counts(counts)[0])
    sure = np.flatnonzero(odds >= log_odds(PASSAGE_PROBABILITY))
    worst = {int(stretches.owners[row]): row for row in sure[np.argsort(odds[sure])]}
    found = {}
    for owner, row in worst.items():
        spans = TokenBatch.of([full[owner]], vocabulary.settings, spans=True).spans
        first, stop = (bound[row] - batch.texts.bounds[owner] for bound in stretches[1:])
        if stop > first:
            found[places[owner]] = Passage(
                full[owner].text, int(spans[first, 0]), int(spans[stop - 1, 1])
            )
    return found


def _with_hidden_text(document: Document) -> Document:
    return replace(document, text=f"{document.text}\n{document.hidden}".rstrip())


def penalties(documents: Sequence[Document], labels: int, spam: int | None) -> Floats:
    """Log odds to add for a structure that no honest mail has."""
    added = np.zeros((len(documents), labels))
    if spam is not None:
        tangled = [bool(d.headers and tuple(d.headers[-1]) == TANGLED) for d in documents]
        added[tangled, spam] = TANGLED_LOG_ODDS
    return added
