"""Which labels documents have: a label's number for each, or else a row of flags for each."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from textclf.core.rows import Bools, Floats, Numbers, pairs

Targets = Numbers


def are_several(targets: Targets) -> bool:
    return targets.ndim == 2


def from_numbers(numbers: Sequence[Sequence[int]], labels: int, several: bool) -> Targets:
    """`numbers` has each document's labels."""
    flat = np.fromiter(chain.from_iterable(numbers), np.int64)
    if not several:
        return flat
    flags = np.zeros((len(numbers), labels), np.bool_)
    flags[np.repeat(np.arange(len(numbers)), [*map(len, numbers)]), flat] = True
    return flags


def as_flags(targets: Targets, labels: int) -> Bools:
    return targets if are_several(targets) else targets[:, None] == np.arange(labels)


def label_totals(targets: Targets, labels: int, weights: Floats | None = None) -> Numbers:
    """How many documents each label has, or their total weight."""
    documents, numbers = pairs(targets)
    return np.bincount(numbers, None if weights is None else weights[documents], labels)


def balancing(totals: Floats) -> Floats:
    """A factor for each label's documents that gives all labels the same total."""
    factors: Floats = totals[totals > 0].mean() / np.maximum(totals, 1e-300)
    return factors * (totals > 0)


def agree(targets: Targets, choices: Targets) -> Bools:
    """For each document, whether all of its labels are right."""
    same: Bools = targets == choices
    return np.asarray(same.all(axis=1)) if are_several(targets) else same
