"""`--tune`: change one setting at a time, and keep each change that helps on validation folds."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from tqdm import tqdm

from textclf.training.corpus import FOLDS, LARGE_CORPUS, Corpus
from textclf.training.fitting import Counted, count_terms
from textclf.training.recipe import Options, Recipe
from textclf.training.trainer import Validation

# Log loss is steadier than accuracy. A change must cut it by this share, or it may be noise.
LEAST_GAIN = 0.003


@dataclass(frozen=True)
class _Outcome:
    loss: float
    accuracy: float


def tune(corpus: Corpus, recipe: Recipe, options: Options) -> tuple[Recipe, dict[str, Any]]:
    """The best recipe found, and a record of the search. Options that were given stay fixed."""
    search = _Search(corpus, recipe.seed)
    changes = [
        (name, value)
        for name, values in _candidates(recipe).items()
        for value in values
        if name in recipe.described() and name not in options.given()
        if value != getattr(recipe, name)
    ]
    first = best = search.outcome(recipe)
    chosen = {}
    for name, value in tqdm(changes, "Tuning", disable=None, leave=False):
        candidate = replace(recipe, **{name: value})
        outcome = search.outcome(candidate)
        if outcome.loss < best.loss * (1 - LEAST_GAIN) and outcome.accuracy >= best.accuracy:
            recipe, best, chosen[name] = candidate, outcome, value
    record = {"tried": len(changes), "chosen": chosen}
    return recipe, record | {"accuracy_before": first.accuracy, "accuracy_after": best.accuracy}


def _candidates(recipe: Recipe) -> dict[str, list[Any]]:
    return {
        "ngrams": [2, 3, 4],
        "fragments": [not recipe.fragments],
        "min_df": [1, 2],
        "max_terms": [3 * (recipe.max_terms or 0)],
        "phrase_emphasis": [0.5, 0.7, 1.0],
        "fragment_emphasis": [0.3, 1.0] if recipe.fragments else [],
        "header_emphasis": [0.6, 1.5] if recipe.headers else [],
        "bayes": [0.0, 0.15, 0.7, 1.5],
        "margin": [recipe.margin / 2, recipe.margin * 2],
        "padding": [0.0, 0.5],
        "hidden": [[recipe.hidden[0] * 2]],
        "activation": ["tanh"],
        "dropout": [0.2, 0.7],
        "epochs": [3, 20],
    }


class _Search:
    def __init__(self, corpus: Corpus, seed: int) -> None:
        self._corpus = corpus
        self._folds = corpus.folds(FOLDS, seed + 1)[: 2 if len(corpus) >= LARGE_CORPUS else FOLDS]
        self._counted: tuple[object, Counted] | None = None

    def outcome(self, recipe: Recipe) -> _Outcome:
        terms = recipe.ngrams, recipe.fragments, recipe.min_df
        if self._counted is None or self._counted[0] != terms:
            self._counted = terms, count_terms(self._corpus, recipe)
        validation = Validation.run(self._counted[1], recipe, self._folds)
        shares = validation.verdicts(validation.model(validation.fits[0].scorer)).probabilities
        truths = self._corpus.targets[validation.rows]
        loss = -np.log(np.maximum(shares[np.arange(len(truths)), truths], 1e-12)).mean()
        return _Outcome(float(loss), float((shares.argmax(axis=1) == truths).mean()))
