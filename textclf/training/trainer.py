"""A corpus to a Model: fit, validate, calibrate, and drop the terms that do not matter."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from textclf import __version__
from textclf.core.calibration import Calibration, calibrate
from textclf.core.rows import Bools, Floats, Ints
from textclf.document import notes
from textclf.evaluation import Evaluation
from textclf.evaluation.tally import Tally
from textclf.model import Model
from textclf.model.scorer import Scorer
from textclf.model.verdicts import SPAM_THRESHOLD, Verdicts, spam_index
from textclf.parallel import in_threads
from textclf.training.corpus import Corpus
from textclf.training.fitting import Counted, Fit, fit, label_balanced
from textclf.training.recipe import Recipe

NO_ROWS: Ints = np.zeros(0, np.int64)


@dataclass(frozen=True)
class Validation:
    """The held-out scores of some folds, and the calibration that they give."""

    corpus: Corpus
    recipe: Recipe
    fits: list[Fit]

    @classmethod
    def run(cls, counted: Counted, recipe: Recipe, folds: list[Ints]) -> "Validation":
        fits = in_threads(lambda fold: fit(counted, recipe, fold), folds)
        return cls(counted.corpus, recipe, list(fits))

    def _joined(self, name: str) -> Any:
        return np.concatenate([getattr(one, name) for one in self.fits])

    @property
    def rows(self) -> Ints:
        return np.asarray(self._joined("held_out"))

    def model(self, scorer: Scorer) -> Model:
        """`scorer` with this validation's calibration."""
        corpus = self.corpus
        weights = label_balanced(corpus, self.recipe)
        totals = np.maximum(np.bincount(corpus.targets, weights), 1e-9)
        guards_mail = corpus.is_mail and len(totals) == 2 and spam_index(corpus.labels) is not None
        threshold = SPAM_THRESHOLD if guards_mail else None
        calibration = self._calibration(weights)
        return Model(corpus.labels, [scorer], calibration, totals / totals.sum(), threshold, {})

    def verdicts(self, model: Model) -> Verdicts:
        """For `rows`, each from the fit that did not see it."""
        documents = [self.corpus.documents[row] for row in self.rows]
        return model.verdicts_from(documents, self._joined("scores"), self._joined("known"))

    def verdicts_by_fold(self, model: Model) -> Iterator[tuple[Verdicts, Model]]:
        for one in self.fits:
            verdicts = replace(self, fits=[one]).verdicts(model)
            yield verdicts, replace(model, scorers=[one.scorer])

    def _calibration(self, weights: Floats) -> Calibration:
        known: Bools = self._joined("known")
        rows, scores = self.rows[known], self._joined("scores")[known]
        return calibrate(scores, self.corpus.targets[rows], weights[rows], not self.recipe.textbook)


@dataclass(frozen=True)
class Trained:
    model: Model
    validation: Validation

    def evaluation(self, keep_text: bool = True) -> Evaluation:
        """How the recipe did on documents held out from it."""
        tally = Tally(self.model)
        for verdicts, judge in self.validation.verdicts_by_fold(self.model):
            tally.add(verdicts, judge)
        return tally.result(keep_text, is_validation=True)


def train_recipe(counted: Counted, recipe: Recipe, info: dict[str, Any] | None = None) -> Trained:
    corpus = counted.corpus
    folds = corpus.validation_folds(recipe.seed)
    if copies := int((corpus.has_text & (corpus.originals != np.arange(len(corpus)))).sum()):
        notes.info("Repeated texts, kept with their originals in validation: %s.", f"{copies:,}")
    final, *fits = in_threads(
        lambda rows: fit(counted, recipe, rows, trace=rows is folds[0]), [NO_ROWS, *folds]
    )
    validation = Validation(corpus, recipe, fits)
    model = validation.model(_compact(final.scorer.narrowed(final.kept)))
    return Trained(replace(model, info=_info(validation, model) | (info or {})), validation)


def _compact(scorer: Scorer) -> Scorer:
    """Round to what 16 bits hold, which halves the file. Raw counts can need more."""
    if not scorer.weighting.unit_length:
        return scorer
    scales, weights = (
        array.astype(np.float16).astype(np.float32)
        for array in (scorer.weighting.scales, scorer.network.weights[0])
    )
    weighting = replace(scorer.weighting, scales=scales)
    return replace(scorer, weighting=weighting, network=scorer.network.with_first_layer(weights))


def _info(validation: Validation, model: Model) -> dict[str, Any]:
    corpus, first = validation.corpus, validation.fits[0]
    truths = corpus.targets[validation.rows]
    measure = "loss" if validation.recipe.model == "mlp" else "mistakes"
    return {
        "documents": len(corpus),
        "label_counts": dict(zip(corpus.labels, np.bincount(corpus.targets).tolist(), strict=True)),
        "settings": validation.recipe.described(),
        "validation": {
            "documents": len(truths),
            "accuracy": float((validation.verdicts(model).choices == truths).mean()),
            "baseline": float(np.bincount(truths).max() / len(truths)),
        },
        "curve": {"measure": measure, "training": first.history, "accuracy": first.accuracies},
        "textclf_version": __version__,
    }
