"""Fitting a correction to a base model from a profile's lessons.

It is refitted from all the lessons, in a fixed order, so forgetting one undoes it exactly.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from textclf.core.calibration import Calibration, log_odds
from textclf.core.network import Network
from textclf.core.perceptron import PerceptronTrainer
from textclf.core.rows import Floats, Ints, Rows
from textclf.core.targets import Targets, are_several, label_totals
from textclf.document import Document, notes
from textclf.features.discovery import discover
from textclf.features.sequences import TermSettings
from textclf.features.terms import Terms
from textclf.features.trie import HEADER
from textclf.features.vocabulary import Vocabulary
from textclf.features.weighting import Weighting, evidence
from textclf.model import Model, Nested, TermBlock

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
PADDING = 20.0  # In rare words. Else a mail that shares one word takes a lesson's whole push.


def corrected(base: Model, base_weight: float, correction: Model) -> Model:
    """The base's offsets stay whole, whatever its weight."""
    weights = np.append(base_weight, correction.calibration.weights)
    return replace(
        base,
        blocks=[Nested(replace(base, fingerprints=())), *correction.blocks],
        calibration=Calibration(weights, (1 - base_weight) * base.calibration.offsets),
        fingerprints=[*base.fingerprints, *correction.fingerprints],
    )


def fit_correction(
    base: Model, lessons: Sequence[Document], targets: Targets, base_scores: Floats
) -> tuple[TermBlock, float]:
    """A block, and a weight for the base's scores, that together put every lesson right.

    `base_scores` are the base's logits without its offsets.
    """
    labels = len(base.labels)
    second = int(np.sort(label_totals(targets, labels))[-2])
    base_weight = 1 - (1 - LEAST_BASE_WEIGHT) * second / (second + HALF_FADED)
    settings = TermSettings((1, 2 if len(lessons) < PHRASES_BELOW else 1), headers=True)
    vocabulary, counts = discover(lessons, settings)
    holding = counts.document_counts()

    trust = second / (second + HALF_TRUST)
    learned = evidence(counts, targets, labels, np.ones(len(targets)))[0]
    learned *= np.minimum(holding / WELL_ATTESTED, 1)
    scales = trust * _up_to_one(learned) + (1 - trust) * _up_to_one(
        _rarity(base, vocabulary, holding)
    )
    weighting = Weighting(scales.astype(np.float32), padding=PADDING * (1 - trust))

    logits = base_weight * base_scores + base.calibration.offsets + base.penalties(lessons)
    threshold = max((abs(log_odds(p)) for p in base.decision.thresholds.values()), default=0)
    weights = _fit(weighting.apply(counts), targets, logits, max(MARGIN, threshold + CLEARANCE))
    network = Network([weights], [np.zeros(weights.shape[1])])
    return TermBlock(Terms(vocabulary, weighting, holding, REACH), network), base_weight


def _rarity(base: Model, vocabulary: Vocabulary, holding: Ints) -> Floats:
    """At first a lesson acts through its rare words, so that unrelated mail is left alone.

    Headers hardly count: all of one person's mail shares most of them.
    """
    seen, most = np.zeros(len(vocabulary), np.int32), 0
    for terms in base.vocabularies():
        own = np.append(terms.document_counts, 0)[terms.vocabulary.columns_of(vocabulary)]
        seen, most = np.maximum(seen, own), max(most, terms.document_counts.max(initial=0))
    rarity: Floats = np.log((most + 2) / (seen + 1))
    rarity *= np.where(vocabulary.kinds_and_lengths[0] == HEADER, 0.1 * (holding == 1), 1)
    return rarity


def _up_to_one(scales: Floats) -> Floats:
    return scales / float(scales.max(initial=1e-9))


def _fit(rows: Rows, targets: Targets, logits: Floats, margin: float) -> Floats:
    """Average for a few epochs, then go on from that average until no lesson is left wrong."""
    labels, rng = logits.shape[1], np.random.default_rng(0)
    boosts = np.ones(labels) if are_several(targets) else None
    trainer = PerceptronTrainer(rows.width, labels, boosts=boosts)
    head_start = np.diff(logits) if trainer.weights.shape[1] == 1 else logits
    step = STEP if labels == 2 or are_several(targets) else STEP / 2  # Else two labels move.
    squares = replace(rows, values=np.square(rows.values)).dot(np.ones((rows.width, 1), np.float32))
    steps = step / np.maximum(squares[:, 0], 1e-3)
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
