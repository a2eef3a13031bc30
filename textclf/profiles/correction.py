"""Fitting a correction to a base model from a profile's lessons.

It is refitted from all the lessons, in a fixed order, so forgetting one undoes it exactly.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from textclf.core.network import Network
from textclf.core.perceptron import PerceptronTrainer
from textclf.core.rows import Floats, Ints, Rows
from textclf.document import Document, notes
from textclf.features.batches import TermSettings
from textclf.features.discovery import discover
from textclf.features.trie import HEADER
from textclf.features.vocabulary import Vocabulary
from textclf.features.weighting import Weighting, evidence
from textclf.model.guards import log_odds
from textclf.model.model import Model
from textclf.model.scorer import Scorer

REACH = 2_000  # Characters of each lesson's text. It bounds the time that a refit takes.
PHRASES_BELOW = 300  # With more lessons than this, single words do better, and sooner.
MARGIN = 4.0  # In log odds: how sure of each lesson the profile must end up.
CLEARANCE = 2.5  # And how far past a threshold such as spam's.
STEP = 2.0
AVERAGED_EPOCHS = 6
MOST_EPOCHS = 60
# These count the lessons of the second commonest label, since one label alone shows no contrast.
HALF_TRUST = 20  # Here the lessons' own statistics count for half.
HALF_FADED = 200  # Here the base is half way to its least weight.
LEAST_BASE_WEIGHT = 0.2
WELL_ATTESTED = 4  # A term in fewer lessons than this gets only part of its scale.
PADDING = (
    20.0  # In rare words. Without it, a mail that shares one word takes a lesson's whole push.
)


def fit_correction(
    base: Model, lessons: Sequence[Document], targets: Ints, base_scores: Floats
) -> tuple[Scorer, float]:
    """A scorer, and a weight for the base's scores, that together put every lesson right."""
    second = int(np.sort(np.bincount(targets, minlength=2))[-2])
    base_weight = 1 - (1 - LEAST_BASE_WEIGHT) * second / (second + HALF_FADED)
    settings = TermSettings((1, 2 if len(lessons) < PHRASES_BELOW else 1), headers=True)
    vocabulary, counts = discover(lessons, settings)
    presence = counts.presence(targets, len(base.labels), np.ones(len(targets)))
    holding = presence.sum(axis=1).astype(np.int32)

    trust = second / (second + HALF_TRUST)
    learned = evidence(presence, len(targets))[0] * np.minimum(holding / WELL_ATTESTED, 1)
    rarity = _rarity(base.scorers[0], vocabulary, holding)
    scales = trust * _up_to_one(learned) + (1 - trust) * _up_to_one(rarity)
    weighting = Weighting(scales.astype(np.float32), padding=PADDING * (1 - trust))

    logits = base.calibration.logits(base_weight * base_scores) + base.penalties(lessons)
    weights = _fit(weighting.apply(counts), targets, logits, base.threshold or 0.5)
    network = Network([weights / np.float32(base.calibration.slope)], [np.zeros(weights.shape[1])])
    return Scorer(vocabulary, weighting, network, holding, REACH), base_weight


def _rarity(base: Scorer, vocabulary: Vocabulary, holding: Ints) -> Floats:
    """At first a lesson acts through its rare words, so that unrelated mail is left alone.

    Headers hardly count: all of one person's mail shares most of them.
    """
    seen = np.append(base.document_counts, 0)[base.vocabulary.columns_of(vocabulary)]
    rarity: Floats = np.log((base.document_counts.max(initial=0) + 2) / (seen + 1))
    rarity *= np.where(vocabulary.kinds_and_lengths[0] == HEADER, 0.1 * (holding == 1), 1)
    return rarity


def _up_to_one(scales: Floats) -> Floats:
    return scales / float(scales.max(initial=1e-9))


def _fit(rows: Rows, targets: Ints, logits: Floats, threshold: float) -> Floats:
    """Average for a few epochs, then go on from that average until no lesson is left wrong."""
    labels, rng = logits.shape[1], np.random.default_rng(0)
    head_start, step = (np.diff(logits), STEP) if labels == 2 else (logits, STEP / 2)
    margin = max(MARGIN, abs(log_odds(threshold)) + CLEARANCE)
    squares = replace(rows, values=np.square(rows.values)).dot(np.ones((rows.width, 1), np.float32))
    trainer, steps = PerceptronTrainer(rows.width, labels), step / np.maximum(squares[:, 0], 1e-3)
    for epoch in range(MOST_EPOCHS):
        if epoch == AVERAGED_EPOCHS:
            trainer.weights = trainer.averaged()
        order = rng.permutation(len(rows))
        mistakes = trainer.epoch(rows, targets, steps, order, margin, 0, head_start)
        if not mistakes and epoch >= AVERAGED_EPOCHS:
            break
    else:
        notes.warning(
            "Some lessons are too alike to be given different labels. Forget one of them."
        )
    return trainer.weights[:-1]
