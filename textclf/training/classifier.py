"""`train` as a scikit-learn classifier."""

from inspect import Parameter, Signature
from itertools import compress, count
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from textclf.core.rows import Floats
from textclf.core.targets import Targets
from textclf.document import as_document, check_collection, is_missing
from textclf.estimators.matrices import as_weights, check_labels
from textclf.model.model import Texts
from textclf.readers.label_cells import is_flag_matrix, is_list
from textclf.training.corpus import Corpus
from textclf.training.settings import OPTIONS, given_options
from textclf.training.shelved import Shelved
from textclf.training.survey import Survey
from textclf.training.trainer import train_corpus

DEFAULTS = {name: option.default for name, option in OPTIONS.items() if name != "seed"}
DEFAULTS["random_state"] = 0


class TextClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Raw texts in, with `train`'s options, defaults and probabilities.

    For several labels on a document, `y` is a matrix of 0 and 1, or a list of labels for each.
    `predict` answers in the form of `y`, and always from `classes_`, as scikit-learn requires.

    After fitting, `model_` is the `Model`, which can explain, list its words and be saved.
    """

    def __init__(self, **options: Any) -> None:
        if unknown := options.keys() - DEFAULTS.keys():
            raise TypeError(f"TextClassifier has no parameter '{min(unknown)}'.")
        for name, value in (DEFAULTS | options).items():
            setattr(self, name, value)

    # scikit-learn finds an estimator's parameters in this.
    __init__.__signature__ = Signature(  # type: ignore[attr-defined]
        [Parameter("self", Parameter.POSITIONAL_ONLY)]
        + [Parameter(name, Parameter.KEYWORD_ONLY, default=one) for name, one in DEFAULTS.items()]
    )

    def fit(self, X: Texts, y: Any, sample_weight: Any = None) -> Self:
        options = self.get_params()
        options["seed"] = options.pop("random_state")
        check_collection(X)
        documents = list(map(as_document, X, count(1)))
        check_consistent_length(documents, y)
        weights = as_weights(sample_weight, len(documents))
        cells = [*np.asarray(y.toarray() if hasattr(y, "toarray") else y, object)]
        used = (weights > 0) & ~np.array([*map(is_missing, cells)])
        targets = self._targets([*compress(cells, used)], y)
        weights = weights[used] / weights[used].mean()
        survey = Survey.of((kept := Shelved()).filling(compress(documents, used), are_held=True))
        corpus = Corpus(kept, survey, self.classes_.tolist(), targets, weights)
        self.model_ = train_corpus(corpus, given_options(options)).model
        return self

    def _targets(self, cells: list[Any], y: Any) -> Targets:
        """Sets `classes_`."""
        are_lists = all(map(is_list, cells))
        self._gives_lists = are_lists and not is_flag_matrix(cells) and getattr(y, "ndim", 1) == 1
        if is_flag_matrix(cells):
            self.classes_ = np.asarray(getattr(y, "columns", range(len(cells[0]))))
            return np.array(cells, np.bool_)
        if self._gives_lists:
            flags = (binarizer := MultiLabelBinarizer()).fit_transform(cells)
            self.classes_ = binarizer.classes_
            return np.asarray(flags, np.bool_)
        check_labels(
            labels := column_or_1d(np.array(np.asarray(cells, object).tolist()), warn=True)
        )
        self.classes_, targets = np.unique(labels, return_inverse=True)
        return targets

    def predict(self, X: Texts) -> Any:
        check_is_fitted(self)
        parts = [verdicts.choices for verdicts in self.model_.verdicts(X)]
        choices = np.concatenate(parts or [self.model_.judge([]).choices])
        if self._gives_lists:
            return [self.classes_[flags].tolist() for flags in choices]
        return choices.astype(int) if choices.ndim == 2 else self.classes_[choices]

    def predict_proba(self, X: Texts) -> Floats:
        check_is_fitted(self)
        return self.model_.predict_proba(X)

    def score(self, X: Texts, y: Any, sample_weight: Any = None) -> float:
        """The share of documents with every label right."""
        check_is_fitted(self)
        if not self._gives_lists:
            return float(super().score(X, y, sample_weight))
        right = [set(ours) == set(own) for ours, own in zip(self.predict(X), y, strict=True)]
        return float(np.average(right, weights=sample_weight))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.classifier_tags.multi_label = True
        return tags
