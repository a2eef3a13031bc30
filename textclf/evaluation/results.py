"""What an evaluation found, as plain data. The terminal, the reports and JSON all show this."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from textclf.document import Label
from textclf.inspection.explanation import Explanation
from textclf.inspection.frames import Tabular, as_json_values
from textclf.inspection.ranking import TopWords


@dataclass(frozen=True)
class LabelResult:
    label: Any
    precision: float
    recall: float
    f1: float
    documents: int
    found: int
    given: int


@dataclass(frozen=True)
class ThresholdResult:
    threshold: float
    accuracy: float
    caught: int  # Positives called positive.
    missed: int
    false_alarms: int  # For spam, the ham that is lost.


@dataclass(frozen=True)
class TwoLabelResult:
    positive: str
    negative: str
    roc_auc: float
    average_precision: float
    roc: list[tuple[float, float]]  # False positive rate, true positive rate.
    precision_recall: list[tuple[float, float]]  # Recall, precision.
    thresholds: list[ThresholdResult]


@dataclass(frozen=True)
class CalibrationBin:
    confidence: float
    accuracy: float
    documents: int


@dataclass(frozen=True)
class Mistake:
    id: str
    label: Any  # Both are lists where a document may have several.
    prediction: Any
    about: Any  # The label that it is most wrong about: the prediction, or one of several.
    probability: float  # Of that label.
    explanation: Explanation | None  # None when texts are left out.


@dataclass(frozen=True)
class Evaluation(Tabular):
    documents: int
    accuracy: float  # The share with every label right. An unsure answer is not right.
    accuracy_interval: tuple[float, float]
    baseline: float  # The accuracy of always answering `baseline_label`.
    baseline_label: Any
    multi_label: bool
    unsure: int
    mistake_count: int
    seen_in_training: int  # 0 unless there are clearly some.
    micro_f1: float
    macro_f1: float
    calibration_error: float
    threshold: float | None
    unseen_labels: list[str]  # In the data but not in the model, so always wrong.
    per_label: list[LabelResult]
    confusion: list[list[int]] = field(repr=False)  # True label by prediction, as in `per_label`.
    two_labels: TwoLabelResult | None = field(repr=False)
    calibration: list[CalibrationBin] = field(repr=False)
    mistakes: list[Mistake] = field(repr=False)
    top_words: dict[Any, TopWords] = field(repr=False)
    top_headers: dict[Any, TopWords] = field(repr=False)
    model: dict[str, Any] = field(repr=False)
    is_validation: bool = field(repr=False)  # Scored on parts held out from training.

    def _records(self) -> list[dict[str, Any]]:
        return [vars(one) for one in self.per_label]

    def _caption(self) -> str:
        low, high = self.accuracy_interval
        return (
            f"Accuracy {self.accuracy:.1%} (95% interval {low:.1%} to {high:.1%}) on "
            f"{self.documents:,} documents. "
            f"Micro F1 {self.micro_f1:.3f}, macro F1 {self.macro_f1:.3f}."
        )

    def as_dict(self) -> dict[str, Any]:
        plain = asdict(replace(self, mistakes=[], top_words={}, top_headers={}))
        for name in "top_words", "top_headers":
            plain[name] = {k: [t._asdict() for t in v] for k, v in getattr(self, name).items()}
        for mistake in self.mistakes:
            row = {name: value for name, value in vars(mistake).items() if name != "explanation"}
            text = {"text": mistake.explanation.text} if mistake.explanation else {}
            plain["mistakes"].append(row | text)
        return dict(as_json_values(plain))


@dataclass(frozen=True)
class Contender:
    name: str
    accuracy: float
    accuracy_interval: tuple[float, float]
    macro_f1: float
    seconds: float  # To fit and score one fold.
    within_noise: bool  # Of the best.


@dataclass(frozen=True)
class Comparison:
    documents: int
    folds: int
    baseline: float
    models: list[Contender]  # Best first.


@dataclass(frozen=True)
class Finding:
    id: str
    kind: str  # "label", "duplicate" or "leak".
    label: Label | None
    text: str
    suggestion: Label | None = None
    probability: float | None = None  # Of the suggestion, from a model that did not see this.
    same_as: str | None = None
    conflict: bool | None = None  # Whether the two copies have different labels.
