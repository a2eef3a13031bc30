"""Matching the data's labels to a model's."""

import re
import shlex
from collections.abc import Iterator, Sequence

from textclf.document import Document, notes
from textclf.errors import TextclfError
from textclf.labels import label_key, label_text, matching_label, meaning

FLAGS = {"false": 0.0, "no": 0.0, "true": 1.0, "yes": 1.0}


class LabelNumbers:
    """The model's labels keep their numbers, and any others come after them."""

    def __init__(self, names: Sequence[str], several: bool) -> None:
        self._own, self._several = names, several
        self._numbers: dict[str, int] = {}
        self.unseen: list[str] = []

    def of(self, document: Document) -> list[int]:
        labels = document.labels if self._several else [label_text(sorted(document.labels))]
        return [self._number(label) for label in labels]

    def _number(self, label: str) -> int:
        if (key := label_key(label)) not in self._numbers:
            if (own := matching_label(label, self._own)) is None:
                self.unseen.append(label)
                self._numbers[key] = len(self._own) + len(self.unseen) - 1
            else:
                self._numbers[key] = self._own.index(own)
                if label_key(own) != key:
                    notes.info("The label '%s' is taken to be the model's '%s'.", label, own)
        return self._numbers[key]

    def check_any_matched(self) -> None:
        if self.unseen and len(self.unseen) == len(self._numbers):
            raise TextclfError(
                f"None of the data's labels is one of the model's ({', '.join(self._own[:20])}). "
                f"Say which is which, for example: {' '.join(self._relabel_options())}"
            )

    def _relabel_options(self) -> Iterator[str]:
        labels = sorted(self.unseen, key=lambda label: (_size(label) or 0, label))[:20]
        for label, own in zip(labels, likely_labels(labels, self._own), strict=True):
            yield f"--relabel {shlex.quote(f'{label}={own}')}"


def likely_labels(labels: Sequence[str], own: Sequence[str]) -> list[str]:
    """What stars or flags most likely stand for, with "" for a middle that has no label."""
    by_meaning, sizes = {meaning(name): name for name in own}, [*map(_size, labels)]
    low = by_meaning.get("negative") or by_meaning.get("ham")
    high = by_meaning.get("positive") or by_meaning.get("spam")
    known = [size for size in sizes if size is not None]
    if not (low and high and len(known) == len(sizes)):
        return [
            next((name for name in own if label_key(name) in label_key(label)), "LABEL")
            for label in labels
        ]
    middle = (
        3
        if 1 <= min(known) <= max(known) <= 5 and max(known) > 2
        else (min(known) + max(known)) / 2
    )
    return [
        low if n < middle else high if n > middle else by_meaning.get("neutral", "") for n in known
    ]


def _size(label: str) -> float | None:
    number = re.match(r"-?\d+(?:\.\d+)?", label)
    return float(number[0]) if number else label.count("★") or FLAGS.get(label_key(label))
