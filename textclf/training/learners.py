"""Weighted rows to networks: a perceptron, an MLP, or naive Bayes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from textclf.core.mlp import MlpTrainer, usual_epochs
from textclf.core.network import Network, per_label
from textclf.core.perceptron import PerceptronTrainer
from textclf.core.rows import Floats, Rows
from textclf.core.targets import label_totals
from textclf.training.corpus import Corpus
from textclf.training.settings import Recipe

SAMPLE_ROWS = 1_000
BOOST_POWER = 0.5  # Of how rare one of several labels is. It is worth about 0.7 of micro F1.

# After each epoch: its mistakes or its loss, and a way to get the network as it stands.
Epochs = Iterator[tuple[float, Callable[[], Network]]]


@dataclass(frozen=True)
class Task:
    corpus: Corpus
    recipe: Recipe
    rows: Rows
    weights: Floats  # Zero for the rows that are held out.

    def _rng(self) -> np.random.Generator:
        """The one that the estimators draw from the same seed."""
        return np.random.default_rng(np.random.RandomState(self.recipe.seed).randint(2**31 - 1))

    def perceptron(self) -> Epochs:
        (corpus, recipe), rng = (self.corpus, self.recipe), self._rng()
        trainer = PerceptronTrainer(self.rows.width, len(corpus.labels), boosts=self._boosts())
        for _ in range(recipe.epochs or 0):
            order = rng.permutation(np.flatnonzero(self.weights))
            mistakes = trainer.epoch(
                self.rows, corpus.targets, self.weights, order, recipe.margin, recipe.intercept_rate
            )
            yield mistakes, partial(trainer.network, recipe.average)
            if not mistakes:
                return

    def _boosts(self) -> Floats | None:
        if not self.corpus.several:
            return None
        totals = label_totals(self.corpus.targets, len(self.corpus.labels), self.weights)
        power = 0 if self.recipe.textbook else BOOST_POWER
        boosts: Floats = (self.weights.sum() / np.maximum(totals, 1)) ** power
        return boosts

    def mlp(self, epochs: int | None) -> Epochs:
        recipe, rng, used = self.recipe, self._rng(), np.flatnonzero(self.weights)
        sizes = [self.rows.width, *recipe.hidden, len(self.corpus.labels)]
        trainer = MlpTrainer(sizes, recipe.activation, rng)
        for _ in range(epochs or usual_epochs(len(used))):
            order = rng.permutation(used)
            loss = trainer.epoch(
                self.rows, self.corpus.targets, self.weights, order, recipe.dropout
            )
            yield loss, lambda: trainer.network

    def bayes(self, log_ratios: Floats, beside: Network) -> Network:
        """It speaks for the terms that training never needed. Its spread is set by the other's."""
        ratios = np.ascontiguousarray(log_ratios[:, -self.corpus.outputs :])
        used = np.flatnonzero(self.weights)
        sample = used[:: 1 + len(used) // SAMPLE_ROWS].copy()
        spread = float(per_label(self.rows.dot(ratios, sample)).std())
        wanted = self.recipe.bayes * float(beside.scores(self.rows, sample).std())
        ratios *= wanted / spread if spread > 1e-6 else 0
        return Network([ratios], [np.zeros(self.corpus.outputs)])
