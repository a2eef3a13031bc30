"""The perceptron and the MLP as scikit-learn classifiers."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.validation import check_is_fitted, validate_data

from textclf.core.mlp import MlpTrainer, usual_epochs
from textclf.core.network import ACTIVATIONS, Network, softmax
from textclf.core.perceptron import PerceptronTrainer, usual_margin
from textclf.core.rows import Floats, Ints, Numbers, Rows
from textclf.core.targets import balancing, label_totals
from textclf.estimators.matrices import (
    MATRIX_CHECKS,
    Matrix,
    as_rows,
    as_weights,
    check_labels,
    generator,
    is_count,
    require,
)

ClassWeight = dict[Any, float] | str | None


class _Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """What the two share: checking input, running epochs, and scoring with `network_`."""

    epochs: int | None
    class_weight: ClassWeight
    random_state: Any
    network_: Network

    def fit(self, X: Matrix, y: Any, sample_weight: Any = None) -> Self:
        for _ in self._epochs(X, y, sample_weight):
            pass
        self.network_ = self._network()
        return self

    def staged_fit(self, X: Matrix, y: Any, sample_weight: Any = None) -> Iterator[Self]:
        """`fit`, pausing after each epoch with a model that can be used."""
        for _ in self._epochs(X, y, sample_weight):
            self.network_ = self._network()
            yield self

    def partial_fit(
        self, X: Matrix, y: Any, classes: Any = None, sample_weight: Any = None
    ) -> Self:
        """One more pass. The first call needs `classes` unless `y` has every label."""
        is_first = not hasattr(self, "network_")
        if not is_first and classes is not None:
            require(np.array_equal(np.unique(classes), self.classes_), "classes", "as at first")
        self._epoch(*self._prepared(X, y, sample_weight, is_first, classes))
        self.network_ = self._network()
        return self

    def _epochs(self, X: Matrix, y: Any, sample_weight: Any) -> Iterator[None]:
        rows, targets, weights = self._prepared(X, y, sample_weight, True, None)
        for _ in range(self._epoch_count(int(np.count_nonzero(weights)))):
            is_done = self._epoch(rows, targets, weights)
            yield
            if is_done:
                return

    def _prepared(
        self, X: Matrix, y: Any, sample_weight: Any, is_first: bool, classes: Any
    ) -> tuple[Rows, Ints, Floats]:
        require(self.epochs is None or is_count(self.epochs), "epochs", "1 or more")
        self._check_parameters()
        if is_first:
            self.__dict__.pop("network_", None)  # A fit that fails must not leave the last one's.
        X, y = validate_data(self, X, y, reset=is_first, **MATRIX_CHECKS)
        check_labels(y)
        rows = as_rows(X)
        if is_first:
            self.classes_ = np.unique(y if classes is None else classes)
            if len(self.classes_) < 2:
                raise ValueError("y has only one class. Two or more are needed.")
            self._rng = generator(self.random_state)
            self.history_: list[float] = []
        require(np.isin(y, self.classes_).all(), "Each label", "among the first call's classes")
        targets = np.searchsorted(self.classes_, y)
        weights = as_weights(sample_weight, len(y))
        weights *= self._class_weights(targets, weights)[targets]
        require(weights.any(), "class_weight", "above zero for some row")
        if is_first:  # Only ratios count: the lightest row is 1, unless the mean would pass 3.
            self._weight_unit = max(weights[weights > 0].min(), weights[weights > 0].mean() / 3)
            self.document_counts_ = rows.weight_holding(1.0 * (weights > 0)).astype(int)
            self._start(rows, np.flatnonzero(weights))
        return rows, targets, weights / self._weight_unit

    def _class_weights(self, targets: Ints, weights: Floats) -> Floats:
        if self.class_weight == "balanced":
            return balancing(label_totals(targets, len(self.classes_), weights))
        factors: Floats = compute_class_weight(
            self.class_weight, classes=self.classes_, y=self.classes_
        )
        return factors

    def _outputs(self, X: Matrix) -> Floats:
        check_is_fitted(self, "network_")
        return self.network_.outputs(as_rows(validate_data(self, X, reset=False, **MATRIX_CHECKS)))

    def predict(self, X: Matrix) -> Numbers:
        outputs = self._outputs(X)
        best = outputs.argmax(axis=1) if outputs.shape[1] > 1 else (outputs[:, 0] >= 0).astype(int)
        labels: Numbers = self.classes_[best]
        return labels

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _check_parameters(self) -> None:
        raise NotImplementedError

    def _start(self, rows: Rows, used: Ints) -> None:
        raise NotImplementedError

    def _epoch_count(self, row_count: int) -> int:
        raise NotImplementedError

    def _epoch(self, rows: Rows, targets: Ints, weights: Floats) -> bool:
        """Make one pass, and say whether there is nothing left to learn."""
        raise NotImplementedError

    def _network(self) -> Network:
        raise NotImplementedError


class Perceptron(_Classifier):
    """The binary perceptron for two labels, and the joint multi-class one for more.

    average: predict with the mean of all the weights that training passed through.
    margin: also update on a row that is right by no more than this. None means 2 for two labels
        and 4 for more, which suits rows of unit length.
    intercept_rate: the size of a bias step. None suits it to the size of the features.
        `margin=0, intercept_rate=1` is the textbook rule.
    epochs: the most passes to make. It stops after one with no update.

    `history_` has the number of updates in each epoch.
    """

    def __init__(
        self,
        *,
        average: bool = True,
        margin: float | None = None,
        intercept_rate: float | None = None,
        epochs: int = 10,
        shuffle: bool = True,
        class_weight: ClassWeight = None,
        random_state: Any = 0,
    ) -> None:
        self.average = average
        self.margin = margin
        self.intercept_rate = intercept_rate
        self.epochs = epochs
        self.shuffle = shuffle
        self.class_weight = class_weight
        self.random_state = random_state

    @property
    def coef_(self) -> Floats:
        check_is_fitted(self, "network_")
        return self.network_.weights[0].T

    @property
    def intercept_(self) -> Floats:
        check_is_fitted(self, "network_")
        return self.network_.biases[0]

    def decision_function(self, X: Matrix) -> Floats:
        outputs = self._outputs(X)
        return outputs[:, 0] if outputs.shape[1] == 1 else outputs

    def _check_parameters(self) -> None:
        require(self.margin is None or 0 <= self.margin < np.inf, "margin", "zero or more")
        require(0 <= (self.intercept_rate or 0) < np.inf, "intercept_rate", "zero or more")
        require(self.epochs, "epochs", "1 or more")

    def _start(self, rows: Rows, used: Ints) -> None:
        self._trainer = PerceptronTrainer(rows.width, len(self.classes_), rows.values.dtype)
        sample = rows.take(used[:1_000]).values
        self._usual_rate = 2 * float(np.square(sample, dtype=float).mean()) if len(sample) else 1.0

    def _epoch_count(self, row_count: int) -> int:
        return self.epochs or 0

    def _epoch(self, rows: Rows, targets: Ints, weights: Floats) -> bool:
        order = np.flatnonzero(weights)
        order = self._rng.permutation(order) if self.shuffle else order
        margin = usual_margin(len(self.classes_)) if self.margin is None else self.margin
        rate = self._usual_rate if self.intercept_rate is None else self.intercept_rate
        mistakes = self._trainer.epoch(rows, targets, weights, order, margin, rate)
        self.history_.append(mistakes)
        return mistakes == 0

    def _network(self) -> Network:
        return self._trainer.network(self.average)


class SoftmaxMLP(_Classifier):
    """A multi-layer perceptron with a softmax output, trained on cross-entropy.

    hidden: the size of each hidden layer.
    activation: "relu" or "tanh".
    dropout: the share of a row's features hidden at each training step.
    epochs: None makes fewer passes over more data.

    `history_` has the mean loss of each epoch.
    """

    def __init__(
        self,
        *,
        hidden: Sequence[int] = (16,),
        activation: str = "relu",
        dropout: float = 0.0,
        epochs: int | None = None,
        class_weight: ClassWeight = None,
        random_state: Any = 0,
    ) -> None:
        self.hidden = hidden
        self.activation = activation
        self.dropout = dropout
        self.epochs = epochs
        self.class_weight = class_weight
        self.random_state = random_state

    def predict_proba(self, X: Matrix) -> Floats:
        return softmax(self._outputs(X))

    def _check_parameters(self) -> None:
        are_sizes = np.ndim(self.hidden) == 1 and all(map(is_count, self.hidden))
        require(are_sizes, "hidden", "a tuple of layer sizes, such as (16,)")
        require(self.activation in ACTIVATIONS, "activation", " or ".join(ACTIVATIONS))
        require(0 <= self.dropout < 1, "dropout", "at least 0 and less than 1")

    def _start(self, rows: Rows, used: Ints) -> None:
        sizes = [rows.width, *self.hidden, len(self.classes_)]
        self._trainer = MlpTrainer(sizes, self.activation, self._rng)

    def _epoch_count(self, row_count: int) -> int:
        return self.epochs or usual_epochs(row_count)

    def _epoch(self, rows: Rows, targets: Ints, weights: Floats) -> bool:
        order = self._rng.permutation(np.flatnonzero(weights))
        self.history_.append(self._trainer.epoch(rows, targets, weights, order, self.dropout))
        return False

    def _network(self) -> Network:
        return self._trainer.network
