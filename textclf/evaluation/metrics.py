"""Metrics and curves from arrays of labels and probabilities."""

import numpy as np
from sklearn import metrics

from textclf.core.rows import Bools, Floats, Ints
from textclf.evaluation.results import CalibrationBin, LabelResult, ThresholdResult, TwoLabelResult

THRESHOLDS = (0.1, 0.3, 0.5, 0.7, 0.9, 0.97, 0.99, 0.999)
CURVE_POINTS = 300
BINS = 10


def label_results(labels: list[str], truths: Ints, choices: Ints) -> list[LabelResult]:
    columns = metrics.precision_recall_fscore_support(
        truths, choices, labels=range(len(labels)), average=None, zero_division=0
    )
    return [
        LabelResult(label, float(precision), float(recall), float(f1), int(documents))
        for label, precision, recall, f1, documents in zip(labels, *columns, strict=True)
    ]


def macro_f1(truths: Ints, choices: Ints) -> float:
    return float(metrics.f1_score(truths, choices, average="macro", zero_division=0))


def confusion(labels: int, truths: Ints, choices: Ints) -> list[list[int]]:
    return list(metrics.confusion_matrix(truths, choices, labels=range(labels)).tolist())


def calibration_bins(confidences: Floats, right: Bools) -> list[CalibrationBin]:
    """Equal-width bins of the top probability, without the empty ones."""
    bins = np.minimum((confidences * BINS).astype(int), BINS - 1)
    members = (bins == number for number in np.unique(bins))
    return [
        CalibrationBin(float(confidences[m].mean()), float(right[m].mean()), int(m.sum()))
        for m in members
    ]


def calibration_error(bins: list[CalibrationBin]) -> float:
    gaps = [abs(one.confidence - one.accuracy) for one in bins]
    return float(np.average(gaps, weights=[one.documents for one in bins]))


def two_label_result(
    names: tuple[str, str], truths: Bools, probabilities: Floats, threshold: float | None
) -> TwoLabelResult | None:
    """`names` is the positive label, then the negative. None unless both are in the data."""
    if truths.all() or not truths.any():
        return None
    false_rates, true_rates, _ = metrics.roc_curve(truths, probabilities)
    precisions, recalls, _ = metrics.precision_recall_curve(truths, probabilities)
    thresholds = sorted({*THRESHOLDS, threshold or 0.5})
    return TwoLabelResult(
        *names,
        float(metrics.auc(false_rates, true_rates)),
        float(metrics.average_precision_score(truths, probabilities)),
        _thinned(false_rates, true_rates),
        _thinned(recalls, precisions),
        [_at_threshold(level, truths, probabilities >= level) for level in thresholds],
    )


def _at_threshold(level: float, truths: Bools, called: Bools) -> ThresholdResult:
    counts = (int(cases.sum()) for cases in (truths & called, truths & ~called, ~truths & called))
    return ThresholdResult(level, float((truths == called).mean()), *counts)


def _thinned(x: Floats, y: Floats) -> list[tuple[float, float]]:
    """Points at even distances along a curve."""
    travelled = np.append(0, np.cumsum(np.hypot(np.diff(x), np.diff(y))))
    kept = np.unique(np.searchsorted(travelled, np.linspace(0, travelled[-1], CURVE_POINTS)))
    return list(zip(x[kept].round(5).tolist(), y[kept].round(5).tolist(), strict=True))
