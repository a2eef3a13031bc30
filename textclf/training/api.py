"""Training from Python: `train`, and the same as a scikit-learn classifier."""

from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from textclf.core.rows import Floats, Numbers
from textclf.document import as_document, check_collection
from textclf.estimators.matrices import as_weights
from textclf.model import Model
from textclf.model.model import Texts
from textclf.training.corpus import Corpus
from textclf.training.fitting import count_terms
from textclf.training.recipe import Options, choose_recipe
from textclf.training.trainer import Trained, train_recipe


def train(texts: Texts, labels: Iterable[object] | None = None, **options: Any) -> Model:
    """Train a model. Documents may bring their own labels. The options are `textclf train`'s."""
    checked = Options(**options)
    return train_corpus(Corpus.of(texts, labels), checked).model


def train_corpus(corpus: Corpus, options: Options) -> Trained:
    recipe, info = choose_recipe(corpus, options), {}
    if options.tune:
        from textclf.training.tuning import tune

        recipe, info["tuning"] = tune(corpus, recipe, options)
    return train_recipe(count_terms(corpus, recipe), recipe, info)


class TextClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Raw texts in, with `train`'s defaults and probabilities. Labels keep their type.

    After fitting, `model_` is the `Model`, which can explain, list its words and be saved.
    """

    def __init__(
        self,
        *,
        model: str = "perceptron",
        weighting: str | None = None,
        ngrams: int | None = None,
        epochs: int | None = None,
        margin: float | None = None,
        hidden: Sequence[int] | None = None,
        activation: str | None = None,
        dropout: float | None = None,
        balanced: bool = False,
        tune: bool = False,
        random_state: int = 0,
    ) -> None:
        self.model = model
        self.weighting = weighting
        self.ngrams = ngrams
        self.epochs = epochs
        self.margin = margin
        self.hidden = hidden
        self.activation = activation
        self.dropout = dropout
        self.balanced = balanced
        self.tune = tune
        self.random_state = random_state

    def fit(self, X: Texts, y: Any, sample_weight: Any = None) -> Self:
        check_collection(X)
        documents, y = list(map(as_document, X, count(1))), column_or_1d(y, warn=True)
        check_consistent_length(documents, y)
        check_classification_targets(y)
        self.classes_, targets = np.unique(y, return_inverse=True)
        labels = [str(label) for label in self.classes_]
        weights = as_weights(sample_weight, len(y))
        corpus = Corpus(documents, labels, targets, weights / weights.mean())
        options = self.get_params()
        seed = options.pop("random_state") or 0
        self.model_ = train_corpus(corpus, Options(**options, seed=seed)).model
        return self

    def predict(self, X: Texts) -> Numbers:
        check_is_fitted(self)
        choices = [choice for verdicts in self.model_.verdicts(X) for choice in verdicts.choices]
        labels: Numbers = self.classes_[choices]
        return labels

    def predict_proba(self, X: Texts) -> Floats:
        check_is_fitted(self)
        return self.model_.predict_proba(X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags
