"""The answers so far. Their file is the output: a table that `train` reads as it is."""

import csv
import io
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from textclf import limits
from textclf.errors import TextclfError
from textclf.files import replacing, stamp_of
from textclf.privacy import withheld
from textclf.spreadsheets import is_formula

COLUMNS = ["id", "text", "label", "guess_was_right"]
LIST_STARTS = '["', "[]"  # A cell of several labels is a JSON list.


class Answer(NamedTuple):
    id: str
    text: str
    labels: tuple[str, ...]
    guess_was_right: bool | None  # Only for a document that was drawn at random.


def _inert(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula. A space in front stops that, and
    is not part of a text or a label."""
    return " " * is_formula(cell) + cell


class AnswerFile:
    def __init__(self, path: str, sources: Sequence[str], several: bool) -> None:
        self.path, self.several = path, several
        self._withheld = withheld(sources, Path(path))  # Once, since it walks any folder.
        self.answers = self._read() if os.path.isfile(path) and os.path.getsize(path) else []
        self._stamp = stamp_of(self.path)

    def _read(self) -> list[Answer]:
        csv.field_size_limit(limits.DOCUMENT_BYTES + 1)
        with open(self.path, encoding="utf-8-sig", errors="replace", newline="") as file:
            header, *rows = csv.reader(file)
        if header != COLUMNS or any(len(row) != len(COLUMNS) for row in rows):
            raise TextclfError(
                f"{self.path} exists, and `label` did not write it. Choose another name."
            )
        self.several |= any(row[2].startswith(LIST_STARTS) for row in rows)
        return [
            Answer(
                name.strip(),
                text.strip(),
                self._labels(cell.strip()),
                {"yes": True, "no": False}.get(right),
            )
            for name, text, cell, right in rows
        ]

    def _labels(self, cell: str) -> tuple[str, ...]:
        with suppress(ValueError):
            return tuple(map(str, json.loads(cell))) if cell.startswith(LIST_STARTS) else (cell,)
        raise TextclfError(f'{self.path}: {cell[:80]} is not a list such as ["a", "b"]. Mend it.')

    def replace(self, answers: list[Answer]) -> None:
        """They are on disk when this returns. A failure leaves the old ones, there and here."""
        if stamp_of(self.path) != self._stamp:
            raise TextclfError(
                f"Something else has changed {self.path}. Stop, and run `label` again."
            )
        csv.writer(text := io.StringIO()).writerows([COLUMNS, *map(self._row, answers)])
        with replacing(self.path, without=self._withheld) as file:
            file.write(text.getvalue().encode("utf-8-sig", "replace"))
        self.answers, self._stamp = answers, stamp_of(self.path)

    def _row(self, answer: Answer) -> list[str]:
        cell = json.dumps(answer.labels, ensure_ascii=False) if self.several else answer.labels[0]
        right = {True: "yes", False: "no", None: ""}[answer.guess_was_right]
        return [*map(_inert, (answer.id, answer.text, cell)), right]
