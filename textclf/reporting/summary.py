"""The sentences and tables of an evaluation, which every form of report shares."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from textclf.labels import label_text

if TYPE_CHECKING:
    from textclf.evaluation.results import Evaluation, TwoLabelResult

MOST_CONFUSIONS = 15


class Grid(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def percent(share: float) -> str:
    return f"{share:.2%}" if 0.99 < share < 1 else f"{share:.1%}"


def verdict(result: "Evaluation") -> list[str]:
    low, high = result.accuracy_interval
    kind = "Validation accuracy" if result.is_validation else "Accuracy"
    sentences = [
        f"{kind}: {percent(result.accuracy)} (95% interval {percent(low)} to {percent(high)}) "
        f"on {result.documents:,} documents{', with every label right' * result.multi_label}.",
        f"Majority baseline: {percent(result.baseline)}, from always answering "
        f"'{label_text(result.baseline_label) or 'no label'}'.",
    ]
    if 0 < result.unsure < result.documents:
        rest = result.accuracy * result.documents / (result.documents - result.unsure)
        sentences.append(
            f"It was unsure of {result.unsure:,}, which do not count as right. "
            f"Of the rest it got {percent(rest)} right."
        )
    if result.seen_in_training:
        sentences.append(
            f"These figures are too good: it was trained on about {result.seen_in_training:,} of "
            "these documents. Evaluate it on others."
        )
    if low <= result.baseline < 1 and not result.multi_label:
        sentences.append("The model is not clearly better than that.")
    if result.unseen_labels:
        names = ", ".join(result.unseen_labels[:20])
        sentences.append(f"Counted as errors, since the model never saw these labels: {names}.")
        sentences.append("If they are its own under other names, use --relabel OLD=NEW.")
    return sentences


def figures(result: "Evaluation") -> list[tuple[str, str]]:
    found = [("Micro F1", f"{result.micro_f1:.3f}")] * result.multi_label
    found.append(("Macro F1", f"{result.macro_f1:.3f}"))
    if result.two_labels:
        found.append(("ROC area", f"{result.two_labels.roc_auc:.4f}"))
        found.append(("Average precision", f"{result.two_labels.average_precision:.4f}"))
    return [*found, ("Calibration error", f"{result.calibration_error:.3f}")]


def label_grid(result: "Evaluation") -> Grid:
    rows = [
        [one.label, *map(percent, (one.precision, one.recall, one.f1)), f"{one.documents:,}"]
        for one in result.per_label
    ]
    return Grid(["label", "precision", "recall", "F1", "docs"], rows)


def threshold_grid(result: "TwoLabelResult", in_use: float, only: Sequence[float] = ()) -> Grid:
    is_spam = result.positive.casefold() == "spam"
    wrongly = f"{result.negative} " + ("lost" if is_spam else f"called {result.positive}")
    rows = [
        [
            f"{one.threshold:g}" + " (in use)" * (one.threshold == in_use),
            *(f"{count:,}" for count in (one.caught, one.missed, one.false_alarms)),
            percent(one.accuracy),
        ]
        for one in result.thresholds
        if not only or one.threshold in only
    ]
    caught, missed = f"{result.positive} caught", f"{result.positive} missed"
    return Grid(["threshold", caught, missed, wrongly, "accuracy"], rows)


def confusion_grid(result: "Evaluation") -> Grid:
    names = [one.label for one in result.per_label]
    pairs = zip(names, result.confusion, strict=True)
    rows = [[name, *(f"{count:,}" for count in counts)] for name, counts in pairs]
    return Grid(["true \\ predicted", *names], rows)


def commonest_confusions(result: "Evaluation") -> Grid:
    names = [one.label for one in result.per_label]
    cells = [
        (count, names[truth], names[choice])
        for truth, counts in enumerate(result.confusion)
        for choice, count in enumerate(counts)
        if count and truth != choice
    ]
    cells.sort(key=lambda cell: -cell[0])
    rows = [[truth, choice, f"{count:,}"] for count, truth, choice in cells[:MOST_CONFUSIONS]]
    return Grid(["true label", "predicted", "documents"], rows)


def calibration_grid(result: "Evaluation") -> Grid:
    rows = [
        [percent(one.confidence), percent(one.accuracy), f"{one.documents:,}"]
        for one in result.calibration
    ]
    return Grid(["mean confidence", "share right", "documents"], rows)


def curve_grid(result: "Evaluation") -> Grid | None:
    if not (curve := result.model.get("curve")):
        return None
    epochs = enumerate(zip(curve["training"], curve["accuracy"], strict=True), 1)
    rows = [[str(n), f"{round(cost, 4):,}", percent(accuracy)] for n, (cost, accuracy) in epochs]
    return Grid(["epoch", curve["measure"], "validation accuracy"], rows)
