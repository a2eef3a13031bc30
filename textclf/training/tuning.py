"""`--tune`: try the few changes that can pay, and keep one only if its gain is beyond noise."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from tqdm import tqdm

from textclf.core.rows import Floats
from textclf.core.targets import as_flags
from textclf.training.corpus import FOLDS, LARGE_CORPUS, Corpus
from textclf.training.counting import Counted, count_terms
from textclf.training.settings import Recipe
from textclf.training.validation import Validation

# In standard errors, on the same documents. Log loss is the steadier, and accuracy the aim.
CLEAR_IN_LOSS = 3.0
CLEAR_IN_ERRORS = 1.5
LEAST_GAIN = 0.005  # Of the loss. A change too small to matter can still be steady.


@dataclass(frozen=True)
class Outcome:
    """For each held-out document."""

    losses: Floats
    errors: Floats

    @classmethod
    def of(cls, validation: Validation) -> "Outcome":
        verdicts, truths = validation.verdicts, validation.truths
        shares = verdicts.probabilities
        if validation.corpus.several:
            likelihoods, errors = np.where(truths, shares, 1 - shares), truths != verdicts.choices
        else:
            likelihoods = shares[as_flags(truths, shares.shape[1])][:, None]
            errors = (truths != shares.argmax(axis=1))[:, None]
        return cls(-np.log(np.maximum(likelihoods, 1e-12)).sum(axis=1), 1.0 * errors.sum(axis=1))

    @property
    def accuracy(self) -> float:
        return float((self.errors == 0).mean())

    def beats(self, other: "Outcome") -> bool:
        is_surer = clear_gain(other.losses, self.losses) >= CLEAR_IN_LOSS
        return is_surer and standard_errors(other.errors - self.errors) >= CLEAR_IN_ERRORS


def clear_gain(before: Floats, after: Floats) -> float:
    """The fall in some losses, in standard errors; or 0 if it is too small to matter."""
    matters = after.sum() <= (1 - LEAST_GAIN) * before.sum()
    return standard_errors(before - after) if matters else 0.0


def standard_errors(gains: Floats) -> float:
    """How far the mean gain is above zero."""
    return float(gains.mean() / max(gains.std() / len(gains) ** 0.5, 1e-12))


def tune(corpus: Corpus, recipe: Recipe, given: Mapping[str, Any]) -> tuple[Recipe, dict[str, Any]]:
    """The best recipe found, and a record of the search. Options that were given stay fixed."""
    search, chosen = _Search(corpus, recipe.seed), {}
    changes = [(name, value) for name, value in _candidates(recipe) if name not in given]
    first = best = search.outcome(recipe)
    for name, value in tqdm(changes, "Tuning", disable=None, leave=False):
        candidate = replace(recipe, **{name: value})
        if (outcome := search.outcome(candidate)).beats(best):
            recipe, best, chosen[name] = candidate, outcome, value
    record = {"tried": len(changes), "chosen": chosen}
    return recipe, record | {"accuracy_before": first.accuracy, "accuracy_after": best.accuracy}


def _candidates(recipe: Recipe) -> list[tuple[str, Any]]:
    """Those that need the terms counted again come last."""
    changes: list[tuple[str, Any]] = [("max_terms", 3 * (recipe.max_terms or 0))]
    if recipe.weighting == "evidence":
        changes += [("padding", 1.0 if recipe.padding < 1 else 3.0)]
        changes += [("bayes", 3 * recipe.bayes)] if recipe.bayes else []
        changes += [("phrase_emphasis", 0.6 if recipe.phrase_emphasis > 0.8 else 1.0)]
    if recipe.model == "mlp":
        changes += [("hidden", [2 * recipe.hidden[0]]), ("dropout", 0.7)]
    else:
        changes += [("margin", 3 * recipe.margin), ("with_mlp", True)]
    return [*changes, ("fragments", not recipe.fragments)]


class _Search:
    def __init__(self, corpus: Corpus, seed: int) -> None:
        self._corpus = corpus
        self._folds = corpus.folds(FOLDS, seed + 1)[: 2 if len(corpus) >= LARGE_CORPUS else FOLDS]
        self._counted: tuple[bool, Counted] | None = None

    def outcome(self, recipe: Recipe) -> Outcome:
        if self._counted is None or self._counted[0] != recipe.fragments:
            self._counted = recipe.fragments, count_terms(self._corpus, recipe)
        recipe = replace(recipe, precision=None)
        return Outcome.of(Validation.run(self._counted[1], recipe, self._folds))
