"""What a spam model does about mail that is built to get past it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from textclf.core.calibration import log_odds
from textclf.core.rows import Floats
from textclf.document import TANGLED, Document
from textclf.features.batches import Batch, Excerpts
from textclf.features.sequences import Stretches
from textclf.features.wordbook import WordBook
from textclf.model.decision import SPAM_THRESHOLD

# On validation mail these catch nine tenths of padded spam, and lose 1 ham in 8,000. Shorter
# passages, or less certainty, lose several times as many.
PASSAGE_TOKENS = 128
PASSAGE_PROBABILITY = 0.99
TANGLED_LOG_ODDS = 4.0


def passages(
    documents: Sequence[Document], book: WordBook | None, lead: Callable[[Batch], Floats]
) -> Excerpts:
    """Each document's text; or if that passes, its worst passage, if that is surely spam.

    A passage may be in the hidden text, which is put after the rest. `lead` gives the log odds
    of spam.
    """
    source = Batch([_with_hidden_text(d) if d.hidden else d for d in documents], True, book)
    lengths = np.array([len(document.text) for document in documents], np.int64)
    whole = Excerpts(source, np.arange(len(documents)), np.zeros_like(lengths), lengths)
    passes = lead(whole) < log_odds(SPAM_THRESHOLD)
    tokens = source.tokens()
    owners, first, stop = Stretches.whole(tokens)
    has_hidden = np.array([bool(document.hidden) for document in documents], np.bool_)
    doubted = passes & (stop - first > np.where(has_hidden, 0, PASSAGE_TOKENS))
    if not doubted.any():
        return whole
    owners, first, stop = Stretches(owners[doubted], first[doubted], stop[doubted]).windows(
        PASSAGE_TOKENS
    )
    windows = Excerpts(source, owners, tokens.spans[first, 0], tokens.spans[stop - 1, 1])
    odds = lead(windows)
    if not len(sure := np.flatnonzero(odds >= log_odds(PASSAGE_PROBABILITY))):
        return whole
    starts, stops = whole.starts.copy(), lengths.copy()
    for row in sure[np.argsort(odds[sure])]:  # The worst comes last, and stays.
        starts[owners[row]], stops[owners[row]] = windows.starts[row], windows.stops[row]
    return Excerpts(source, whole.owners, starts, stops)


def _with_hidden_text(document: Document) -> Document:
    return replace(document, text=f"{document.text}\n{document.hidden}", hidden="")


def penalties(documents: Sequence[Document], labels: int, spam: int | None) -> Floats:
    """Log odds to add for a structure that no honest mail has."""
    added = np.zeros((len(documents), labels))
    if spam is not None:
        tangled = [bool(d.headers and tuple(d.headers[-1]) == TANGLED) for d in documents]
        added[tangled, spam] = TANGLED_LOG_ODDS
    return added
