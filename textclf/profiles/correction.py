"""Fitting a correction to a base model from a profile's lessons.

It is refitted from all the lessons, in a fixed order, so forgetting one undoes it exactly.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from textclf.core.calibration import Calibration, calibrate, log_odds
from textclf.core.network import Network
from textclf.core.perceptron import PerceptronTrainer
from textclf.core.rows import Floats, Ints, Rows
from textclf.core.targets import Targets, are_several, label_totals
from textclf.document import Document, are_mail, notes
from textclf.features.discovery import discover
from textclf.features.sequences import TermSettings
from textclf.features.terms import Terms
from textclf.features.trie import HEADER
from textclf.features.vocabulary import Vocabulary
from textclf.features.weighting import Weighting, fit_evidence
from textclf.model import Model, Nested, TermBlock
from textclf.parallel import in_threads

REACH = 2_000  # Characters of each lesson's text. It bounds the time that a refit takes.
# With more lessons than this, single words do as well, and sooner.
PHRASES_BELOW, MAIL_PHRASES_BELOW = 2_000, 300
MARGIN = 4.0  # In log odds: how sure of each lesson the profile must end up.
CLEARANCE = 2.5  # And how far past a threshold such as spam's.
STEP = 2.0
AVERAGED_EPOCHS, GENERAL_EPOCHS = 6, 12
MOST_EPOCHS = 60
# These count the lessons of the second commonest label, since one label alone shows no contrast.
ENOUGH_TO_WEIGH = 8
# Many people teach only mistakes, on which any base looks useless. So its weight has a floor, which
# is half way down here.
HALF_FADED = 200
LEAST_BASE_WEIGHT = 0.05
FOLDS = 4
GENERAL_MARGIN = 1.0
# Mail is full of one-off ids. A term in fewer mails than this gets only part of its scale, which
# cuts the errors on later mail by a quarter. Reviews would lose a point by it.
WELL_ATTESTED = 6
BARE_CLEARANCE = 0.3  # For the lessons that the general block leaves wrong. More harms other texts.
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
) -> tuple[list[TermBlock], Floats]:
    """Blocks that put every lesson right; and weights for the base's scores, and for each of them.

    `base_scores` are the base's logits without its offsets.
    """
    second = int(np.sort(label_totals(targets, len(base.labels)))[-2])
    is_mail = are_mail(lessons)
    longest = 2 if len(lessons) < (MAIL_PHRASES_BELOW if is_mail else PHRASES_BELOW) else 1
    vocabulary, counts = discover(lessons, TermSettings((1, longest), headers=True))
    holding, blocks = counts.document_counts(), []
    weights: Floats = np.ones(1)
    threshold = max((abs(log_odds(p)) for p in base.decision.thresholds.values()), default=0)
    margin, logits = max(MARGIN, threshold + CLEARANCE), base_scores
    if second >= ENOUGH_TO_WEIGH:
        floor = 1 - (1 - LEAST_BASE_WEIGHT) * second / (second + HALF_FADED)
        general = partial(_general, counts, targets, len(base.labels), is_mail)
        folds = [np.arange(len(counts)) % FOLDS == fold for fold in range(FOLDS)]
        used = [np.ones(len(counts)), *(1.0 * ~fold for fold in folds)]
        (weighting, network), *fits = in_threads(general, used)
        weights = _weighed(fits, [*map(np.flatnonzero, folds)], counts, targets, base_scores, floor)
        blocks.append(TermBlock(Terms(vocabulary, weighting, holding, REACH), network))
        logits = weights[0] * base_scores + weights[1] * network.scores(weighting.apply(counts))
        margin = threshold + BARE_CLEARANCE

    rarity = _up_to_one(_rarity(base, vocabulary, holding))
    weighting = Weighting(rarity.astype(np.float32), padding=PADDING)
    logits = logits + base.calibration.offsets + base.penalties(lessons)
    own = _fit(weighting.apply(counts), targets, logits, margin)
    network = Network([own], [np.zeros(own.shape[1])])
    blocks.append(TermBlock(Terms(vocabulary, weighting, holding, REACH), network))
    return blocks, np.append(weights, 1)


def _general(
    counts: Rows, targets: Targets, labels: int, is_mail: bool, used: Floats
) -> tuple[Weighting, Network]:
    """A perceptron of the lessons alone."""
    emphasis = np.minimum(counts.weight_holding(used) / WELL_ATTESTED, 1) if is_mail else 1.0
    weighting, _ = fit_evidence(counts, targets, labels, used, emphasis)
    rows, rng = weighting.apply(counts), np.random.default_rng(0)
    trainer = PerceptronTrainer(
        rows.width, labels, boosts=np.ones(labels) if are_several(targets) else None
    )
    for _ in range(GENERAL_EPOCHS):
        trainer.epoch(rows, targets, used, rng.permutation(np.flatnonzero(used)), GENERAL_MARGIN, 0)
    return weighting, trainer.network(average=True)


def _weighed(
    fits: list[tuple[Weighting, Network]],
    rows: list[Ints],
    counts: Rows,
    targets: Targets,
    base_scores: Floats,
    floor: float,
) -> Floats:
    """The weights of the base and of such a perceptron, by how they do on held-out `rows`."""
    scores = [
        network.scores(weighting.apply(counts.take(own)))
        for (weighting, network), own in zip(fits, rows, strict=True)
    ]
    held_out = np.concatenate(rows)
    both = np.array([base_scores[held_out], np.concatenate(scores)])
    return calibrate(both, targets[held_out], np.ones(len(held_out)), False, floor).weights


def _rarity(base: Model, vocabulary: Vocabulary, holding: Ints) -> Floats:
    """A lesson acts through its rare words, so that unrelated mail is left alone.

    Headers hardly count: all of one person's mail shares most of them.
    """
    seen, most = np.zeros(len(vocabulary), np.int32), 0
    for terms in base.vocabularies():
        own = np.append(terms.document_counts, 0)[terms.vocabulary.columns_of(vocabulary)]
        seen, most = np.maximum(seen, own), max(most, terms.document_counts.max(initial=0))
    rarity: Floats = np.log((most + 2) / (seen + 1))
    rarity *= np.where(vocabulary.kinds_and_lengths[0] == HEADER, 0.1 * (holding == 1), 1)
    return rarity / np.maximum(holding, 1)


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
