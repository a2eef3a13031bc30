"""What fits made of the rows that they did not see, and the calibration that this gives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from textclf.core.calibration import Calibration, calibrate
from textclf.core.rows import Ints
from textclf.core.targets import Targets, label_totals
from textclf.model import Block, Model
from textclf.model.decision import Decision
from textclf.model.fingerprint import Fingerprint
from textclf.model.model import block_scores, blocks_know
from textclf.model.verdicts import Verdicts
from textclf.parallel import in_threads
from textclf.training.corpus import Corpus
from textclf.training.counting import Counted
from textclf.training.fitting import Fit, document_weights, fit_each
from textclf.training.settings import Recipe
from textclf.training.thresholds import decide


@dataclass(frozen=True)
class Validation:
    corpus: Corpus
    recipe: Recipe
    fits: list[Fit]
    others: Sequence[Block] = ()  # What the final model has in place of each fit's `others`.
    fingerprints: Sequence[Fingerprint] = ()  # Of what those were trained on.

    @classmethod
    def run(cls, counted: Counted, recipe: Recipe, folds: list[Ints]) -> "Validation":
        return cls(counted.corpus, recipe, fit_each(counted, recipe, folds))

    @cached_property
    def rows(self) -> Ints:
        return np.concatenate([one.held_out for one in self.fits])

    @property
    def truths(self) -> Targets:
        return self.corpus.targets[self.rows]

    @cached_property
    def calibration(self) -> Calibration:
        models = [([*one.blocks, *one.others], one.batch) for one in self.fits]
        known = np.concatenate([*in_threads(lambda one: blocks_know(*one), models)]) > 0
        scores = np.concatenate([block_scores(*one) for one in models], axis=1)[:, known]
        weights = document_weights(self.corpus, self.recipe)[self.rows]
        # Naive Bayes shares the first block's weight. Fitted apart, it is overrated: held-out
        # reviews share films with the rest, and it remembers their names.
        which = np.maximum(np.arange(len(scores)) - self.recipe.has_bayes, 0)
        scores = np.array([scores[which == n].sum(axis=0) for n in range(which[-1] + 1)])
        fitted = calibrate(scores, self.truths[known], weights[known], not self.recipe.textbook)
        return replace(fitted, weights=fitted.weights[which])

    @cached_property
    def verdicts(self) -> Verdicts:
        """For `rows`, each from the fit that did not see it, as the model will decide."""
        undecided = Verdicts.joined([verdicts for verdicts, _ in self._judged])
        return replace(undecided, decision=decide(undecided, self.truths, self.corpus, self.recipe))

    def by_fold(self) -> Iterator[tuple[Verdicts, Model]]:
        decision = self.verdicts.decision
        for verdicts, model in self._judged:
            yield replace(verdicts, decision=decision), replace(model, decision=decision)

    @cached_property
    def _judged(self) -> list[tuple[Verdicts, Model]]:
        decision = Decision(several=self.corpus.several)
        models = [
            self.model([*one.blocks, *one.others], self.calibration, decision) for one in self.fits
        ]
        return [*zip(in_threads(_judge, zip(models, self.fits, strict=True)), models, strict=True)]

    def model(self, blocks: Sequence[Block], calibration: Calibration, decision: Decision) -> Model:
        corpus, weights = self.corpus, document_weights(self.corpus, self.recipe)
        shares = label_totals(corpus.targets, len(corpus.labels), weights) / weights.sum()
        return Model(
            corpus.labels,
            blocks,
            calibration,
            np.clip(shares, 1e-9, 1 - 1e-9),
            decision,
        )


def _judge(pair: tuple[Model, Fit]) -> Verdicts:
    """Passages have to be counted afresh."""
    model, batch = pair[0], pair[1].batch
    if model.looks_at_passages:
        return model.judge(batch.documents, batch.book)
    return model.judge_batch(batch.documents, batch)
