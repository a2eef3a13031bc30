"""Weighted rows to networks: a perceptron, an MLP, or naive Bayes."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass
from functools import partial

import numpy as np

from textclf.core.mlp import MlpTrainer, usual_epochs
from textclf.core.network import Network, per_label
from textclf.core.perceptron import PerceptronTrainer
from textclf.core.rows import Floats, Ints, Rows, RowSource
from textclf.core.targets import Targets, label_totals
from textclf.estimators.matrices import generator
from textclf.training.corpus import Corpus
from textclf.training.settings import Recipe
from textclf.training.sharded import Goal, ShardedRows

SAMPLE_ROWS = 1_000
BOOST_POWER = 0.5  # Of how rare one of several labels is. It is worth about 0.7 of micro F1.

# After each epoch: its mistakes or its loss, and a way to get the network as it stands.
Epochs = Iterator[tuple[float, Callable[[], Network]]]


@dataclass(frozen=True)
class Task:
    corpus: Corpus
    recipe: Recipe
    rows: RowSource
    weights: Floats  # Zero for the rows that are held out.

    def _windows(self, rng: np.random.Generator) -> Iterator[tuple[Rows, Targets, Floats, Ints]]:
        """One epoch: some rows with their targets and weights, and the order to take them in."""
        for numbers, rows in self.rows.windows(rng.spawn(1)[0]):
            if len(used := np.flatnonzero(weights := self.weights[numbers])):
                yield rows, self.corpus.targets[numbers], weights, rng.permutation(used)

    def perceptron(self) -> Epochs:
        return self._mixed(self.rows) if isinstance(self.rows, ShardedRows) else self._in_order()

    def _mixed(self, rows: ShardedRows) -> Epochs:
        corpus, recipe = self.corpus, self.recipe
        rule = self._boosts(), recipe.margin, recipe.intercept_rate
        goal = Goal(corpus.targets, self.weights, len(corpus.labels), *rule)
        for mistakes, network in rows.mixed_epochs(goal, corpus.outputs, recipe):
            yield mistakes, partial(copy, network)

    def _in_order(self) -> Epochs:
        corpus, recipe, rng = self.corpus, self.recipe, generator(self.recipe.seed)
        trainer = PerceptronTrainer(self.rows.width, len(corpus.labels), boosts=self._boosts())
        for _ in range(recipe.epochs or 0):
            mistakes = sum(
                trainer.epoch(*window, recipe.margin, recipe.intercept_rate)
                for window in self._windows(rng)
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
        recipe, rng, used = self.recipe, generator(self.recipe.seed), np.flatnonzero(self.weights)
        sizes = [self.rows.width, *recipe.hidden, len(self.corpus.labels)]
        trainer = MlpTrainer(sizes, recipe.activation, rng)
        for _ in range(epochs or usual_epochs(len(used))):
            loss = sum(
                trainer.epoch(rows, targets, weights, order, recipe.dropout) * weights.sum()
                for rows, targets, weights, order in self._windows(rng)
            )
            yield float(loss / max(self.weights.sum(), 1e-300)), lambda: trainer.network

    def bayes(self, log_ratios: Floats, beside: Network) -> Network:
        """It speaks for the terms that training never needed. Its spread is set by the other's."""
        ratios = np.ascontiguousarray(log_ratios[:, -self.corpus.outputs :])
        used = np.flatnonzero(self.weights)
        sample = self.rows.take(used[:: 1 + len(used) // SAMPLE_ROWS].copy())
        spread = float(per_label(sample.dot(ratios)).std())
        wanted = self.recipe.bayes * float(beside.scores(sample).std())
        ratios *= wanted / spread if spread > 1e-6 else 0
        return Network([ratios], [np.zeros(self.corpus.outputs)])
