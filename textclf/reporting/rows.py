"""Predictions as rows of text: a table, CSV, JSON Lines or fastText lines."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

from textclf import limits
from textclf.document import Document, Row
from textclf.errors import TextclfError
from textclf.labels import label_text
from textclf.model.verdicts import Prediction, Verdicts
from textclf.readers.tables.rows import cell_text
from textclf.reporting.plain import json_text, one_line, table
from textclf.reporting.wording import likelihood
from textclf.spreadsheets import is_formula

OWN_COLUMNS = ("prediction", "probability", "known")
# A number that Excel would show just as it was written: not 007, 1.50 or a 16-digit id.
PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,9})(?:\.\d{0,4}[1-9])?", re.A)


def prediction_lines(verdicts: Iterable[Verdicts], form: str) -> Iterator[str]:
    if form == "csv":
        return csv_lines(grid_rows(verdicts))
    if form == "fasttext":
        return map(_fasttext_lines, verdicts)
    predictions = chain.from_iterable(map(Verdicts.predictions, verdicts))
    if form == "jsonl":
        return (json_text(one.as_dict()) for one in predictions)
    rows = (
        [shown_id(p.document), label_text(p.label), _confidence(p), one_line(p.document.text, 60)]
        for p in predictions
    )
    return table(["id", "prediction", "probability", "text"], rows)


def shown_id(document: Document) -> str:
    return f"{document.id} #{document.place.sentence}" if document.place else document.id


def _fasttext_lines(some: Verdicts) -> str:
    if not some.decision.several:
        return "\n".join(map(_fasttext_label, some.answers))
    rows = (one if isinstance(one, list) else [one] for one in some.answers)
    return "\n".join(" ".join(map(_fasttext_label, row)) for row in rows)


@lru_cache(maxsize=2 * limits.LABELS)
def _fasttext_label(label: str | None) -> str:
    return "" if label is None else "__label__" + "_".join(one_line(label).split())


def _confidence(prediction: Prediction) -> str:
    if prediction.label is None:
        return ""
    if not prediction.known:
        return "too few known words"
    best = max(prediction.probabilities, key=prediction.probabilities.__getitem__)
    if prediction.label == best or isinstance(prediction.label, list):
        return likelihood(prediction.probability)
    return f"{likelihood(prediction.probabilities[best])} {best}"


def grid_rows(verdicts: Iterable[Verdicts], numbers: bool = False) -> Iterator[Sequence[object]]:
    """A header, then each of the user's rows with our cells after it. `numbers` makes numbers of
    the labels and cells of a text file that are written as such.
    """
    columns = None
    for some in verdicts:
        own = some.answers, some.confidences.round(4).tolist(), some.known.tolist()
        for document, answer, probability, known in zip(some.documents, *own, strict=True):
            row = _row_of(document)
            if columns is None:
                yield [*(columns := row.columns), *(_unused(name, columns) for name in OWN_COLUMNS)]
            cells = row.cells if row.columns == columns else _rearranged(row, columns, document.id)
            label = _as_number(label_text(answer)) if numbers else label_text(answer)
            cells = [*map(_as_number, cells)] if numbers and row.is_text else cells
            yield [*cells, *((None,) * 3 if answer is None else (label, probability, known))]


def _as_number(cell: Any) -> object:
    return float(cell) if isinstance(cell, str) and PLAIN_NUMBER.fullmatch(cell) else cell


def _row_of(document: Document) -> Row:
    if document.place is None:
        return document.row or Row(["id", "text"], [document.id, document.text])
    columns, cells, is_text = document.row or Row([], [])
    own = {"sentence": document.place.sentence, "sentence_text": document.text}
    own = own if "id" in map(str.casefold, columns) else {"id": document.id} | own
    return Row(
        [*columns, *(_unused(name, columns) for name in own)], [*cells, *own.values()], is_text
    )


def _unused(name: str, columns: Sequence[str]) -> str:
    taken = {column.casefold() for column in columns}
    choices = chain([name], (f"{name}_{number}" for number in range(2, len(columns) + 3)))
    return next(choice for choice in choices if choice not in taken)


def _rearranged(row: Row, columns: Sequence[str], name: str) -> Sequence[object]:
    cells = dict(zip(row.columns, row.cells, strict=True))
    if len(cells) < len(row.cells) or not cells.keys() <= set(columns):
        raise TextclfError(
            f"The input with the document {name} has other columns than the first input. "
            "Predict on each apart, or use --format jsonl."
        )
    return [cells.get(column) for column in columns]


def csv_lines(rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """What `csv.writer` gives, which goes a character at a time, and would be half of the work."""
    return (",".join(map(_csv_cell, row)) for row in rows)


def _csv_cell(cell: object) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    text = cell_text(cell)
    text = "'" + text if is_formula(text) else text
    if "," in text or '"' in text or "\n" in text or "\r" in text:
        return '"' + text.replace('"', '""') + '"'
    return text
