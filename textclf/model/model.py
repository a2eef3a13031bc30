"""A trained model: predicting, explaining and listing its words."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import IO, Any

import numpy as np

from textclf.core.rows import Bools, Floats
from textclf.core.threads import in_threads
from textclf.document import Document, as_document
from textclf.features.batches import batches
from textclf.files import PathLike, replacing
from textclf.labels import find_label
from textclf.model import storage
from textclf.model.explanation import Credit, Explanation
from textclf.model.storage import Contents
from textclf.model.terms import Lexicon, Term
from textclf.model.verdicts import Prediction, Verdicts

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
        return self.verdicts_from(documents, *self.scores(documents))

    def scores(self, documents: Sequence[Document]) -> tuple[Floats, Bools]:
        """Scores before calibration, and whether each document has a known term."""
        scores, known = zip(*(scorer.scores(documents) for scorer in self.scorers), strict=True)
        return np.sum(scores, axis=0), np.any(known, axis=0)

    def verdicts_from(
        self, documents: Sequence[Document], scores: Floats, known: Bools
    ) -> Verdicts:
        logits = np.where(known[:, None], self.calibration.logits(scores), np.log(self.prior))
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
        for scorer in self.scorers:
            credit.add(scorer, document, direction * self.calibration.slope)
        empty = np.sum([scorer.network.empty_scores() for scorer in self.scorers], axis=0)
        bias = float(self.calibration.logits(empty) @ direction) if prediction.known else score
        return Explanation(
            id=document.id,
            prediction=prediction.label,
            against=self.labels[rival],
            probability=prediction.probability,
            known=prediction.known,
            score=score,
            bias=bias,
            contributions=credit.contributions(),
            text=document.text,
            pushes=credit.pushes(),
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
        storage.check_replaceable(path)
        with replacing(path) as file:
            storage.write(self, file)
