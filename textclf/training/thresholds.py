"""Choosing a model's decision from its verdicts on held-out documents."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from textclf.core.rows import Bools, Floats
from textclf.core.targets import Targets, agree, as_flags
from textclf.errors import TextclfError
from textclf.evaluation.metrics import wilson_interval
from textclf.labels import find_label
from textclf.model.decision import SPAM_THRESHOLD, Decision, spam_index
from textclf.model.verdicts import Verdicts
from textclf.training.corpus import Corpus
from textclf.training.settings import EVERY_LABEL, Recipe

LEVELS = np.arange(5, 96) / 100
SMOOTHED_LEVELS = 11
ENOUGH_FOR_ITS_OWN = 10  # Held-out documents, for a label to get a threshold to itself.


def decide(verdicts: Verdicts, truths: Targets, corpus: Corpus, recipe: Recipe) -> Decision:
    spam, decision = spam_index(corpus.names), Decision()
    if corpus.several:
        decision = _for_several(verdicts.probabilities, truths, corpus, recipe)
    elif spam is not None and corpus.is_mail and len(corpus.labels) == 2:
        decision = Decision(
            {} if set(recipe.precision or ()) - {EVERY_LABEL} else {spam: SPAM_THRESHOLD}
        )
    wanted, flags = _wanted(corpus, recipe), as_flags(truths, len(corpus.labels))
    thresholds, shares = dict(decision.thresholds), verdicts.probabilities
    if corpus.several and None in wanted:
        level = _level_for(wanted[None], shares.ravel(), flags.ravel(), "any label")
        thresholds = dict.fromkeys(thresholds, level)
    for label in wanted.keys() - {None}:
        assert label is not None
        name = f"'{corpus.names[label]}'"
        thresholds[label] = _level_for(wanted[label], shares[:, label], flags[:, label], name)
    decision = replace(decision, thresholds=thresholds)
    if None in wanted and not corpus.several:
        verdicts = replace(verdicts, decision=decision)
        right = agree(truths, verdicts.choices)
        level = _level_for(wanted[None], verdicts.confidences, right, "any label")
        decision = replace(decision, unsure_below=level)
    return decision


def _for_several(shares: Floats, truths: Bools, corpus: Corpus, recipe: Recipe) -> Decision:
    """One threshold is best for micro F1, since the probabilities are calibrated."""
    common, labels = _best_level(shares, truths), range(len(corpus.labels))
    thresholds = dict.fromkeys(labels, 0.5 if recipe.textbook else common)
    for n in np.flatnonzero(recipe.balanced & (truths.sum(axis=0) >= ENOUGH_FOR_ITS_OWN)).tolist():
        thresholds[n] = _best_level(shares[:, n], truths[:, n])
    at_least_one = bool(corpus.targets.any(axis=1).all()) and not recipe.precision
    return Decision(thresholds, several=True, at_least_one=at_least_one)


def _best_level(shares: Floats, truths: Bools) -> float:
    """Where F1 is highest, once smoothed so that luck at one level does not count."""
    given, right = (
        len(some) - np.searchsorted(np.sort(some), LEVELS)
        for some in (shares.ravel(), shares[truths])
    )
    scores = 2 * right / np.maximum(given + truths.sum(), 1)
    return float(LEVELS[np.convolve(scores, np.ones(SMOOTHED_LEVELS), "same").argmax()])


def _wanted(corpus: Corpus, recipe: Recipe) -> dict[int | None, float]:
    return {
        None if name == EVERY_LABEL else corpus.names.index(find_label(name, corpus.names)): share
        for name, share in (recipe.precision or {}).items()
    }


def _enough_for(precision: float) -> int:
    """By the rule of three: with fewer, even no mistakes at all would not show it."""
    return math.ceil(round(3 / (1 - precision), 6))


def check_enough(corpus: Corpus, recipe: Recipe) -> None:
    for label, precision in _wanted(corpus, recipe).items():
        count = len(corpus) if label is None else int(corpus.label_counts[label])
        if count < _enough_for(precision):
            what = "documents" if label is None else f"examples of '{corpus.names[label]}'"
            raise TextclfError(
                f"There are too few {what} to tell a precision of {precision:g}: {count:,}, where "
                f"it takes {_enough_for(precision):,}. Label more, or ask for a lower --precision."
            )


def _level_for(precision: float, shares: Floats, right: Bools, name: str) -> float:
    """The lowest level at which the precision is a standard error clear of the one wanted.

    Without that room, new documents would fall short of it half of the time.
    """
    order = np.argsort(-shares, kind="stable")
    shares, hits, given = shares[order], right[order].cumsum(), np.arange(1, len(order) + 1)
    usable = (given >= _enough_for(precision)) & (shares > np.append(shares[1:], -1))
    clear = hits - precision * given >= np.sqrt(given * precision * (1 - precision))
    if not (usable & clear).any():
        best = f" The best seen is {(hits / given)[usable].max():.3f}." if usable.any() else ""
        raise TextclfError(
            f"Too few validation documents get {name} with a precision clearly of {precision:g}."
            f"{best} Label more, or ask for a lower --precision."
        )
    # Going on past the last right answer would add only wrong ones.
    fits = np.flatnonzero(usable & clear)
    last = fits[hits[fits].argmax()]
    return float(shares[last] + np.append(shares, 0)[last + 1]) / 2


def precisions_reached(
    verdicts: Verdicts, truths: Targets, corpus: Corpus, recipe: Recipe
) -> Iterator[dict[str, Any]]:
    labels = len(corpus.labels)
    given = as_flags(verdicts.choices, labels) & ~verdicts.unsure[:, None]
    flags, decision = as_flags(truths, labels), verdicts.decision
    for label, wanted in _wanted(corpus, recipe).items():
        own = slice(None) if label is None else slice(label, label + 1)
        right, count = int((given & flags)[:, own].sum()), max(int(given[:, own].sum()), 1)
        is_overall = label is None and not corpus.several
        yield {
            "label": None if label is None else corpus.names[label],
            "wanted": wanted,
            "threshold": decision.unsure_below if is_overall else decision.thresholds[label or 0],
            "reached": right / count,
            "interval": list(wilson_interval(right, count)),
            "covered": float(given[:, own].any(axis=1).mean()),
            "recall": right / max(int(flags[:, own].sum()), 1),
        }
