"""With hundreds of labels, a weight for each label and each term would not fit in memory.

So a fit first picks its terms, from the rows that it may see.
"""

import numpy as np

from textclf.core.rows import Bools, Floats, Ints
from textclf.core.targets import label_totals
from textclf.training.counting import Counted
from textclf.training.pruning import best_of
from textclf.training.settings import Recipe

MANY_LABELS = 100
SPARE = 1.5  # Times as many terms as the model will keep. Dropping more afterwards costs accuracy.
CELLS_AT_ONCE = 2_000_000


def is_crowded(counted: Counted, recipe: Recipe) -> bool:
    most = SPARE * (recipe.max_terms or np.inf)
    return counted.corpus.outputs > MANY_LABELS and len(counted.vocabulary) > most


def promising(counted: Counted, recipe: Recipe, weights: Floats, document_counts: Ints) -> Bools:
    """The terms whose documents most often share a label, beyond what chance would give."""
    corpus, width = counted.corpus, len(counted.vocabulary)
    shares = label_totals(corpus.targets, len(corpus.labels), weights) / weights.sum()
    agreement, step = np.zeros(width), max(CELLS_AT_ONCE // width, 1)
    for start in range(0, len(shares), step):
        some = np.arange(start, min(start + step, len(shares)))
        flags = corpus.targets[:, some] if corpus.several else corpus.targets[:, None] == some
        held = counted.counts.tally(flags, len(some), weights)
        agreement += (held * (held - 1)) @ np.maximum(shares[some], 1e-9).astype(np.float32) ** -0.5
    by_chance = document_counts * np.sum(shares**1.5)
    scores = np.maximum(agreement / np.maximum(document_counts - 1, 1) - by_chance, 1e-6)
    count = recipe.max_terms or width
    return best_of(
        scores * (document_counts > 0),
        counted.vocabulary,
        document_counts,
        int(SPARE * count),
        count,
    )
