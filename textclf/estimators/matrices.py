"""Between SciPy's matrices and our own rows, without copying."""

import warnings
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets

from textclf.core.rows import Floats, Rows

Matrix = Any  # Anything that scikit-learn takes as X.
MATRIX_CHECKS: dict[str, Any] = {"accept_sparse": "csr", "dtype": [np.float64, np.float32]}


def as_rows(X: Matrix) -> Rows:
    X = X if sparse.issparse(X) else sparse.csr_matrix(X)
    columns = np.ascontiguousarray(X.indices, np.int32).view(np.uint32)
    if len(columns) and columns.max() >= X.shape[1]:  # The kernels do not check.
        raise ValueError("The sparse matrix has a column index outside its shape.")
    rows = Rows(np.ascontiguousarray(X.data), columns, X.indptr.astype(np.int64), X.shape[1])
    if rows.has_repeats():
        (X := X.copy()).sum_duplicates()
        return as_rows(X)
    return rows


def as_matrix(rows: Rows) -> Matrix:
    arrays = rows.values, rows.columns.view(np.int32), rows.bounds
    return sparse.csr_matrix(arrays, shape=(len(rows), rows.width))


def as_weights(sample_weight: Any, count: int) -> Floats:
    weights = np.array(1 if sample_weight is None else sample_weight, np.float64)
    weights = np.full(count, weights) if weights.ndim == 0 else weights
    if weights.shape != (count,):
        raise ValueError(f"sample_weight has the shape {weights.shape}; expected ({count},).")
    if not np.isfinite(weights).all() or weights.min() < 0 or not weights.any():
        raise ValueError("Each sample weight must be finite and zero or more, and not all zero.")
    return weights


def check_labels(y: Any) -> None:
    """scikit-learn's check, without its warning that many labels may be a regression's targets."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes", UserWarning)
        check_classification_targets(y)


def is_count(value: object) -> bool:
    return isinstance(value, Integral) and int(value) >= 1


def require(condition: object, name: str, wanted: str) -> None:
    if not condition:
        raise ValueError(f"{name} must be {wanted}.")


def generator(random_state: object) -> np.random.Generator:
    """From scikit-learn's kind of seed. `train` draws the same numbers as an estimator does."""
    return np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))
