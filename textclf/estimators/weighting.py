"""Scaling terms by how much they say about the label."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from textclf.core.rows import Floats
from textclf.estimators.matrices import (
    MATRIX_CHECKS,
    Matrix,
    as_matrix,
    as_rows,
    as_weights,
    require,
)
from textclf.features.weighting import fit_evidence


class EvidenceWeighting(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Replaces each count by its term's scale, and brings rows to unit length.

    A term's scale grows with its rarity and with how unevenly it is spread over the labels.

    emphasis: a factor for each column's scale.
    padding: this share of a typical row's squared length is added to every row's, so that a text
        with few known terms gets a weak score.

    After fitting, `scales_` has each term's scale, and `log_ratios_` its naive Bayes weights.
    """

    def __init__(self, *, emphasis: Floats | None = None, padding: float = 0.0) -> None:
        self.emphasis = emphasis
        self.padding = padding

    def fit(self, X: Matrix, y: Any = None, sample_weight: Any = None) -> Self:
        require(self.padding >= 0, "padding", "zero or more")
        X, y = validate_data(self, X, y, **MATRIX_CHECKS)
        rows, weights = as_rows(X), as_weights(sample_weight, len(y))
        labels, targets = np.unique(y, return_inverse=True)
        weights /= min(
            weights[weights > 0].mean(), 1
        )  # They count as documents, against smoothing.
        emphasis = 1.0 if self.emphasis is None else self.emphasis
        self._weighting, self.log_ratios_ = fit_evidence(
            rows, targets, len(labels), weights, emphasis, self.padding
        )
        self.scales_ = self._weighting.scales
        return self

    def fit_transform(self, X: Matrix, y: Any = None, sample_weight: Any = None) -> Matrix:
        return self.fit(X, y, sample_weight).transform(X)

    def transform(self, X: Matrix) -> Matrix:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, **MATRIX_CHECKS)
        weighted = as_matrix(self._weighting.apply(as_rows(X)))
        weighted.indices = weighted.indices.copy()  # SciPy sorts these in place, unasked.
        return weighted if sparse.issparse(X) else weighted.toarray()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
