"""A trained model: predicting, explaining and listing its words."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import IO, Any

import numpy as np

from textclf.core.rows import Bools, Floats
from textclf.document import TANGLED, Document, as_document
from textclf.features.batches import batches
from textclf.files import PathLike, replacing
from textclf.inspection.explanation import Credit, Explanation
from textclf.inspection.lexicon import Lexicon, Term
from textclf.labels import find_label
from textclf.model import storage
from textclf.model.guards import Passage, damning_passages, penalties
from textclf.model.storage import Contents
from textclf.model.verdicts import Prediction, Verdicts, spam_index
from textclf.outputs import MODEL, check_output
from textclf.parallel import in_threads

Texts = Iterable[str | Document]


@dataclass(frozen=True, repr=False, eq=False)
class Model(Contents):
    """Made by `textclf.train` or `textclf.load`. It never changes, so threads can share it."""

    def __repr__(self) -> str:
        return f"<textclf.Model: {len(self.labels)} labels, {self.term_count:,} terms>"

    @property
    def term_count(self) -> int:
        return sum(len(scorer.vocabulary) for scorer in self.scorers)

    def predict(self, texts: Texts) -> list[str]:
        """A label for each text. One with no known term gets the verdict of the prior."""
        return [self.labels[choice] for some in self.verdicts(texts) for choice in some.choices]

    def predict_proba(self, texts: Texts) -> Floats:
        """A row for each text, and a column for each of `labels`."""
        parts = [some.probabilities for some in self.verdicts(texts)]
        return np.concatenate([np.empty((0, len(self.labels))), *parts])

    def predictions(self, texts: Texts, unsure_below: float = 0.0) -> Iterator[Prediction]:
        """The rows that `textclf predict` writes, one at a time, for input of any length."""
        return (row for some in self.verdicts(texts) for row in some.predictions(unsure_below))

    def verdicts(self, texts: Texts) -> Iterator[Verdicts]:
        return in_threads(self.judge, batches(texts))

    def judge(self, documents: Sequence[Document]) -> Verdicts:
        return self.verdicts_from(documents, *self.scores(self.as_judged(documents)))

    def as_judged(self, documents: Sequence[Document]) -> list[Document]:
        """Each document, or the passage of it that gives it away as spam."""
        found = self._passages(documents)
        return [found[n].of(d) if n in found else d for n, d in enumerate(documents)]

    def _passages(self, documents: Sequence[Document]) -> dict[int, Passage]:
        """Only the first scorer looks, so that a profile's lessons cannot move the passage."""
        if (spam := spam_index(self.labels)) is None or len(self.labels) > 2:
            return {}
        toward = np.where(np.arange(2) == spam, 1.0, -1.0)
        return damning_passages(
            self.scorers[0], documents, lambda scores: self.calibration.logits(scores) @ toward
        )

    def scores(self, documents: Sequence[Document]) -> tuple[Floats, Bools]:
        """Scores before calibration, and whether each document has a known term."""
        scores, known = zip(*(scorer.scores(documents) for scorer in self.scorers), strict=True)
        weights = [scorer.weight for scorer in self.scorers]
        return np.tensordot(weights, scores, 1), np.any(known, axis=0)

    def penalties(self, documents: Sequence[Document]) -> Floats:
        return penalties(documents, len(self.labels), spam_index(self.labels))

    def verdicts_from(
        self, documents: Sequence[Document], scores: Floats, known: Bools
    ) -> Verdicts:
        logits = np.where(known[:, None], self.calibration.logits(scores), np.log(self.prior))
        logits += self.penalties(documents)
        return Verdicts(documents, self.labels, logits, known, self.threshold)

    def explain(self, text: str | Document) -> Explanation:
        document = as_document(text)
        verdicts = self.judge([document])
        prediction, logits = next(verdicts.predictions()), verdicts.logits[0]
        chosen = int(verdicts.choices[0])
        rival = max((n for n in range(len(logits)) if n != chosen), key=lambda n: logits[n])
        direction = np.zeros(len(logits))
        direction[[chosen, rival]] = 1, -1
        credit, score = Credit(), float(logits @ direction)
        passage = self._passages([document]).get(0, Passage(document.text, 0, len(document.text)))
        for scorer in self.scorers:
            pull = direction * self.calibration.slope * scorer.weight
            credit.add(scorer, passage.of(document), pull)
        if penalty := float(self.penalties([document])[0] @ direction):
            credit.terms[":".join(TANGLED), True] += penalty
        empty = np.sum([one.weight * one.network.empty_scores() for one in self.scorers], axis=0)
        bias = float(self.calibration.logits(empty) @ direction)
        bias = bias if prediction.known else score - penalty
        return Explanation(
            id=document.id,
            prediction=prediction.label,
            against=self.labels[rival],
            probability=prediction.probability,
            known=prediction.known,
            score=score,
            bias=bias,
            contributions=credit.contributions(),
            text=passage.text if passage.stop > len(document.text) else document.text,
            pushes=[(a + passage.start, b + passage.start, push) for a, b, push in credit.pushes()],
            passage=None if passage[1:] == (0, len(document.text)) else passage[1:],
        )

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.labels, self.scorers)

    def top_words(self, label: str, top: int = 20, headers: bool = False) -> list[Term]:
        """The words and phrases, or else the header features, that point most to `label`."""
        return self.lexicon.top(find_label(label, self.labels), top, headers)

    def describe(self) -> dict[str, Any]:
        """What `textclf info` shows."""
        return {
            "labels": self.labels,
            "terms": self.term_count,
            "threshold": self.threshold,
            "format_version": storage.FORMAT_VERSION,
        } | self.info

    @classmethod
    def read(cls, file: IO[bytes], name: str) -> "Model":
        return cls(**vars(storage.read(file, name)))

    @classmethod
    def from_bytes(cls, data: bytes, name: str) -> "Model":
        return cls.read(io.BytesIO(data), name)

    def as_bytes(self) -> bytes:
        storage.write(self, file := io.BytesIO())
        return file.getvalue()

    def save(self, path: PathLike) -> None:
        check_output(path, MODEL)
        with replacing(path) as file:
            storage.write(self, file)
