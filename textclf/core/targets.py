"""Which labels documents have: a label's number for each, or else a row of flags for each."""

import numpy as np

from textclf.core.rows import Bools, Floats, Ints, Numbers

Targets = Numbers


def are_several(targets: Targets) -> bool:
    return targets.ndim == 2


def pairs(targets: Targets) -> tuple[Ints, Ints]:
    """A document and a label, for each label that each document has."""
    if are_several(targets):
        documents, labels = np.nonzero(targets)
        return documents.copy(), labels.copy()
    return np.arange(len(targets)), targets


def as_flags(targets: Targets, labels: int) -> Bools:
    return targets if are_several(targets) else targets[:, None] == np.arange(labels)


def label_totals(targets: Targets, labels: int, weights: Floats | None = None) -> Numbers:
    """How many documents each label has, or their total weight."""
    documents, numbers = pairs(targets)
    return np.bincount(numbers, None if weights is None else weights[documents], labels)


def agree(targets: Targets, choices: Targets) -> Bools:
    """For each document, whether all of its labels are right."""
    same: Bools = targets == choices
    return np.asarray(same.all(axis=1)) if are_several(targets) else same
