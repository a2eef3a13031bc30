"""How well a model agrees with the ratings or labels that a table already has."""

import html
from collections import Counter
from collections.abc import Sequence
from itertools import compress

import numpy as np

from textclf.core.targets import from_numbers
from textclf.errors import TextclfError
from textclf.evaluation.matching import likely_labels
from textclf.labels import matching_label
from textclf.model import Model
from textclf.readers.tables.columns import LABEL_NAMES, name_key
from textclf.summaries.columns import Column, row_of
from textclf.summaries.judged import Judged
from textclf.summaries.results import Agreement, Disagreement

MOST_RATINGS, DISAGREEMENTS, EXCERPT = 21, 6, 400


def agreement(model: Model, judged: Judged, column: str | None) -> Agreement | None:
    """With the column named, or else the first with a usual name whose values stand for labels."""
    columns = row_of(judged.documents[0]).columns
    usual = [name for rank in LABEL_NAMES for name in columns if rank.fullmatch(name_key(name))]
    for name in [column] if column else usual:
        try:
            cells = [*map(Column(name), judged.documents)]
        except TextclfError:  # Another of the inputs lacks it.
            if column:
                raise
            continue
        if model.decision.several:
            cells = [";".join(sorted(cell.split(";"))) for cell in cells]
        meanings = _meanings(sorted(set(cells) - {""}), model)
        if any(meanings.values()) and (found := _compared(model, judged, name, cells, meanings)):
            return found
    if column:
        raise TextclfError(
            f"No value in '{column}' is a rating or one of the model's labels "
            f"({', '.join(model.names[:20])}). Name another with --label-column."
        )
    return None


def _meanings(values: list[str], model: Model) -> dict[str, list[str]]:
    parts = {value: value.split(";") if model.decision.several else [value] for value in values}
    matched = {
        value: [own for part in some if (own := matching_label(part.strip(), model.names))]
        for value, some in parts.items()
    }
    if any(matched.values()) or not 1 < len(values) <= MOST_RATINGS:
        return matched
    pairs = zip(values, likely_labels(values, model.names), strict=True)
    return {value: [label] * (label in model.names) for value, label in pairs}


def _compared(
    model: Model, judged: Judged, column: str, cells: Sequence[str], meanings: dict[str, list[str]]
) -> Agreement | None:
    numbers = {value: [*map(model.names.index, some)] for value, some in meanings.items()}
    truths = from_numbers([numbers.get(cell, []) for cell in cells], len(model.labels), True)
    has_none = np.array([not cell and model.decision.several for cell in cells])
    if not (compared := (truths.any(axis=1) | has_none) & ~judged.unsure & ~judged.empty).any():
        return None
    agrees = (truths == judged.flags).all(axis=1)
    answers = Counter((cells[row], int(label)) for row, label in np.argwhere(judged.flags))
    shown = sorted(meanings, key=lambda value: (len(value), value))[:MOST_RATINGS]
    rows = np.flatnonzero(compared & ~agrees)
    rows = rows[np.argsort(-judged.confidences[rows], kind="stable")[:DISAGREEMENTS]]
    return Agreement(
        *(column, int(compared.sum()), float(agrees[compared].mean())),
        {value: ";".join(meanings[value]) for value in shown},
        {v: {label: answers[v, n] for n, label in enumerate(model.labels)} for v in shown},
        [_disagreement(model, judged, row, cells[row]) for row in rows.tolist()],
    )


def _disagreement(model: Model, judged: Judged, row: int, given: str) -> Disagreement:
    labels, document = list(compress(model.labels, judged.flags[row])), judged.documents[row]
    text = " ".join(html.unescape(document.text[: 2 * EXCERPT]).split())
    text = text if len(text) <= EXCERPT else text[: EXCERPT - 1] + "…"
    return Disagreement(document.id, given, labels if model.decision.several else labels[0], text)
