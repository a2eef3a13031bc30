"""Gathering verdicts into an Evaluation. It keeps scores, and only the worst mistakes' texts."""

from dataclasses import dataclass

import numpy as np

from textclf.core.rows import Floats, Ints
from textclf.document import Document
from textclf.errors import TextclfError
from textclf.evaluation import metrics
from textclf.evaluation.results import Evaluation, Mistake, TwoLabelResult, wilson_interval
from textclf.inspection.lexicon import Term
from textclf.labels import label_key
from textclf.model import Model
from textclf.model.verdicts import Verdicts, positive_index

MISTAKES = 12
TOP_WORDS = 15
SHAREABLE_DOCUMENTS = 3  # A rarer phrase is a quotation from someone's text.


@dataclass(frozen=True)
class _Slip:
    probability: float
    document: Document
    truth: int
    choice: int
    model: Model


class Tally:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._labels = list(model.labels)
        self._numbers = {label_key(label): n for n, label in enumerate(model.labels)}
        self._columns: list[tuple[Ints, Ints, Ints, Floats, Floats]] = []
        self._slips: list[_Slip] = []

    def add(self, verdicts: Verdicts, judge: Model) -> None:
        """`judge` is the model that gave these verdicts, and can explain them."""
        truths = np.array([self._number(d.label or "") for d in verdicts.documents], np.int64)
        choices, shares = verdicts.choices, verdicts.probabilities
        positive = shares[:, positive_index(verdicts.labels)].copy()
        self._columns.append((truths, choices, shares.argmax(axis=1), shares.max(axis=1), positive))
        wrong = np.flatnonzero(truths != choices)
        for row in wrong[np.argsort(-shares[wrong, choices[wrong]], kind="stable")[:MISTAKES]]:
            probability, document = float(shares[row, choices[row]]), verdicts.documents[row]
            self._slips.append(_Slip(probability, document, truths[row], choices[row], judge))
        self._slips = sorted(self._slips, key=lambda slip: -slip.probability)[:MISTAKES]

    def _number(self, label: str) -> int:
        number = self._numbers.setdefault(label_key(label), len(self._labels))
        if number == len(self._labels):
            self._labels.append(label)
        return number

    def result(self, texts: bool = True, is_validation: bool = False) -> Evaluation:
        if not self._columns:
            raise TextclfError("No document has both a text and a label. Check --label-column.")
        truths, choices, likeliest, confidences, positive = map(
            np.concatenate, zip(*self._columns, strict=True)
        )
        right, sizes = int((truths == choices).sum()), np.bincount(truths)
        bins = metrics.calibration_bins(confidences, likeliest == truths)
        return Evaluation(
            documents=len(truths),
            accuracy=right / len(truths),
            accuracy_interval=wilson_interval(right, len(truths)),
            baseline=int(sizes.max()) / len(truths),
            baseline_label=self._labels[sizes.argmax()],
            macro_f1=metrics.macro_f1(truths, choices),
            calibration_error=metrics.calibration_error(bins),
            threshold=self._model.threshold,
            unseen_labels=self._labels[len(self._model.labels) :],
            per_label=metrics.label_results(self._labels, truths, choices),
            confusion=metrics.confusion(len(self._labels), truths, choices),
            two_labels=self._two_labels(truths, positive),
            calibration=bins,
            mistakes=[self._mistake(slip, texts) for slip in self._slips],
            top_words=self._top(False, texts),
            top_headers=self._top(True, texts),
            model=self._model.describe(),
            is_validation=is_validation,
        )

    def _two_labels(self, truths: Ints, probabilities: Floats) -> TwoLabelResult | None:
        labels, threshold = self._model.labels, self._model.threshold
        if len(labels) > 2:
            return None
        positive, seen = positive_index(labels), truths < 2
        names = labels[positive], labels[1 - positive]
        return metrics.two_label_result(
            names, truths[seen] == positive, probabilities[seen], threshold
        )

    def _mistake(self, slip: _Slip, texts: bool) -> Mistake:
        labels = self._labels[slip.truth], self._labels[slip.choice]
        explanation = slip.model.explain(slip.document) if texts else None
        return Mistake(slip.document.id, *labels, slip.probability, explanation)

    def _top(self, headers: bool, texts: bool) -> dict[str, list[Term]]:
        lexicon, least = self._model.lexicon, 1 if texts else SHAREABLE_DOCUMENTS
        found = {label: lexicon.top(label, TOP_WORDS, headers, least) for label in lexicon.labels}
        return {label: terms for label, terms in found.items() if terms}
