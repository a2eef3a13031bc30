"""Fitting a correction to a base model from a profile's lessons.

It is refitted from all the lessons, in a fixed order, so forgetting one undoes it exactly.
"""

import math
from collections.abc import Sequence

import numpy as np

from textclf.core.network import Network
from textclf.core.perceptron import PerceptronTrainer
from textclf.core.rows import Floats, Ints, Rows
from textclf.features.batches import TermSettings
from textclf.features.discovery import discover
from textclf.features.trie import HEADER
from textclf.features.vocabulary import Vocabulary
from textclf.features.weighting import Weighting, evidence
from textclf.model.model import Model
from textclf.model.scorer import Scorer
from textclf.model.verdicts import positive_index
from textclf.readers.document import Document

REACH = 2_000  # Characters of each lesson's text. It bounds the time that a refit takes.
PHRASES_BELOW = 1_000  # With more lessons than this, single words do as well, and sooner.
MARGIN = 4.0  # In log odds: how far past the threshold each lesson must end up.
STEP = 2.0
AVERAGED_EPOCHS = 4
MOST_EPOCHS = 60
HALF_TRUST = 20  # With this many lessons of a second label, their own statistics count for half.


def fit_correction(
    base: Model, lessons: Sequence[Document], targets: Ints, base_scores: Floats
) -> Scorer:
    """A scorer whose scores, added to the base's, put every lesson right."""
    settings = TermSettings((1, 2 if len(lessons) < PHRASES_BELOW else 1), headers=True)
    vocabulary, counts = discover(lessons, settings)
    presence = counts.presence(targets, len(base.labels), np.ones(len(targets)))
    weighting = Weighting(_scales(base, vocabulary, presence, targets))
    weights = _fit(
        weighting.apply(counts), targets, _head_start(base, base_scores), len(base.labels)
    )
    network = Network([weights / np.float32(base.calibration.slope)], [np.zeros(weights.shape[1])])
    return Scorer(vocabulary, weighting, network, presence.sum(axis=1).astype(np.int32), REACH)


def _scales(base: Model, vocabulary: Vocabulary, presence: Floats, targets: Ints) -> Floats:
    """At first a lesson acts through its rare words, so that unrelated mail is left alone.

    Headers wait for lessons of a second label: all of one person's mail shares most of them.
    """
    scorer = base.scorers[0]
    columns = scorer.vocabulary.columns_of(vocabulary)
    seen = np.append(scorer.document_counts, 0)[columns]
    rarity = np.log((scorer.document_counts.max(initial=0) + 2) / (seen + 1))
    is_text = vocabulary.kinds_and_lengths[0] != HEADER
    rarity *= np.where(is_text, 1, 0.1 * (presence.sum(axis=1) == 1))
    second = np.sort(np.bincount(targets, minlength=2))[-2]
    trust = second / (second + HALF_TRUST)
    learned, _ = evidence(presence, len(targets))
    mixed = (1 - trust) * rarity / rarity.max(initial=1e-9) + trust * learned / learned.max(
        initial=1e-9
    )
    return np.asarray(mixed, np.float32)


def _head_start(base: Model, scores: Floats) -> Floats:
    """The base's log odds, counted from its threshold, in the shape that the trainer uses."""
    logits = base.calibration.logits(scores)
    if len(base.labels) > 2:
        return logits
    threshold = base.threshold or 0.5
    logits[:, positive_index(base.labels)] -= math.log(threshold / (1 - threshold))
    return np.diff(logits)


def _fit(rows: Rows, targets: Ints, head_start: Floats, labels: int) -> Floats:
    """Average for a few epochs, then go on from that average until no lesson is left wrong."""
    trainer, rng = PerceptronTrainer(rows.width, labels), np.random.default_rng(0)
    steps = np.full(len(rows), STEP if labels == 2 else STEP / 2)
    for epoch in range(MOST_EPOCHS):
        if epoch == AVERAGED_EPOCHS:
            trainer.weights = trainer.averaged()
        order = rng.permutation(len(rows))
        mistakes = trainer.epoch(rows, targets, steps, order, MARGIN, 0, head_start)
        if not mistakes and epoch >= AVERAGED_EPOCHS:
            break
    return trainer.weights[:-1]
