"""What to ask next, and what to suggest."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from textclf.core.rows import Floats, Ints
from textclf.errors import TextclfError
from textclf.evaluation.metrics import wilson_interval
from textclf.features.copies import essences
from textclf.labelling.answers import Answer, AnswerFile
from textclf.labelling.pool import Pool
from textclf.labels import as_label, label_key
from textclf.runs import Utf8, texts_of

TYPICAL, ONLY_TYPICAL = 200, 30
RANDOM_EVERY, DOUBTFUL_EVERY = 5, 3  # Only random documents show how accurate the guesses are.
SUGGESTIONS, RECENT_CHECKS, SHOWN = 9, 40, 5_000


class Job:
    def __init__(self, pool: Pool, file: AnswerFile, labels: Sequence[str]) -> None:
        self._pool, self._file, self._named = pool, file, list(labels)
        rows = {one: row for row, one in enumerate(essences(texts_of(pool.documents)))}
        self._answered = [*map(rows.get, essences(Utf8.of(answer.text for answer in file.answers)))]
        self._typical = pool.typical(TYPICAL)
        self._skipped: dict[int, int] = {}  # Each row, with how many answers came before it.
        self._current: int | None = None
        self._advance()

    @property
    def labels(self) -> list[str]:
        used = (label for answer in self._file.answers for label in answer.labels)
        return list(dict.fromkeys([*self._named, *used]))

    def state(self) -> dict[str, Any]:
        answers, row = self._file.answers, self._current
        counts = Counter(label for answer in answers for label in answer.labels)
        checks = [a.guess_was_right for a in answers if a.guess_was_right is not None][
            -RECENT_CHECKS:
        ]
        return {
            "row": row,
            "text": None if row is None else self._pool.documents[row].text[:SHOWN],
            "suggestions": self._suggestions(),
            "counts": [[label, counts[label]] for label in self.labels],
            "answered": len(answers),
            "several": self._file.several,
            "checks": checks
            and [sum(checks), len(checks), *wilson_interval(sum(checks), len(checks))],
        }

    def answer(self, row: int, labels: Sequence[str]) -> None:
        self._check_current(row)
        chosen = tuple(dict.fromkeys(map(self._spelled, labels)))
        if len(chosen) != 1 and not self._file.several:
            raise TextclfError("Give one label. For several, run `label` with --multi-label.")
        guess, document = self._suggestions()[:1], self._pool.documents[row]
        is_right = bool(guess and guess[0] in chosen) if self._is_random else None
        self._file.replace(
            [*self._file.answers, Answer(document.id, document.text, chosen, is_right)]
        )
        self._answered.append(row)
        self._advance()

    def skip(self, row: int) -> None:
        self._check_current(row)
        self._skipped[row] = len(self._answered)
        self._advance()

    def undo(self) -> None:
        """The latest skip or answer."""
        if next(reversed(self._skipped.values()), None) == len(self._answered):
            self._current, self._is_random = self._skipped.popitem()[0], False
        elif self._file.answers:
            self._file.replace(self._file.answers[:-1])
            if (row := self._answered.pop()) is not None:  # Else it is not in this input.
                self._current, self._is_random = row, False
            self._score()

    def rename(self, old: str, new: str) -> None:
        """To another label's name, it merges the two."""
        new = self._spelled(new) if label_key(new) != label_key(old) else as_label(new) or old

        def renamed(labels: Sequence[str]) -> tuple[str, ...]:
            return tuple(dict.fromkeys(new if label == old else label for label in labels))

        self._file.replace([one._replace(labels=renamed(one.labels)) for one in self._file.answers])
        self._named = list(renamed(self._named))
        self._score()

    def _spelled(self, typed: str) -> str:
        if (label := as_label(typed)) is None or label.startswith("["):
            raise TextclfError(f"'{typed}' cannot be a label. Type another name.")
        return next((one for one in self.labels if label_key(one) == label_key(label)), label)

    def _check_current(self, row: int) -> None:
        if self._current is None:
            raise TextclfError("No document is left. Stop the command, and train on the answers.")
        if row != self._current:
            raise TextclfError("That document was dealt with in another tab. Reload this page.")

    def _score(self) -> None:
        """By the nearest mean of a label's documents, which is learned and unlearned at once."""
        labels, vectors = {label: n for n, label in enumerate(self.labels)}, self._pool.vectors
        means = np.zeros((len(labels), vectors.shape[1]), np.float32)
        for row, answer in zip(self._answered, self._file.answers, strict=True):
            if row is not None:
                means[[labels[label] for label in answer.labels]] += vectors[row]
        self._scores: Floats = vectors @ (means / (np.linalg.norm(means, axis=1)[:, None] + 1e-9)).T

    def _suggestions(self) -> list[str]:
        if self._current is None:
            return []
        labels, best = self.labels, np.argsort(-self._scores[self._current], kind="stable")
        return [labels[n] for n in best[:SUGGESTIONS]]

    def _advance(self) -> None:
        self._score()
        is_open, turn = np.ones(len(self._pool.documents), np.bool_), len(self._answered) + 1
        is_open[[*self._skipped, *(row for row in self._answered if row is not None)]] = False
        rows: Ints = np.flatnonzero(is_open)
        typical = self._typical[is_open[self._typical]]
        self._is_random = turn > 10 and turn % RANDOM_EVERY == 0
        wants_doubt = not len(typical) or (turn > ONLY_TYPICAL and turn % DOUBTFUL_EVERY == 0)
        if not self._is_random and wants_doubt and self._scores.shape[1] > 1:
            second, first = np.partition(self._scores[rows], -2, axis=1)[:, -2:].T
            rows = rows[np.argsort(first - second)]
        elif not self._is_random and len(typical):
            rows = typical
        self._current = int(rows[0]) if len(rows) else None
