"""How unevenly words or themes fall among labels and groups."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import bdtrc

from textclf.core.rows import Bools, Floats, Ints
from textclf.summaries.groups import Grouping

BASE_INTEREST = 0.2  # In log lift. A topic that every label shares is worth this much.
TELLING_LIFT = 2.5  # From here a word belongs to the label, and not to what a group sells.
LEAST_RATIO = 1.5


class Sides(NamedTuple):
    """One label's sentences, and those that they are set against."""

    carrying: Bools
    contrast: Bools
    owners: Ints  # Each sentence's document.
    sizes: Ints  # How many topic words each has.
    has_label: Bools  # For each document.


class Spread:
    """How the columns of a matrix of sentences fall among a label's documents and the rest."""

    def __init__(self, label: Sides, matrix: Any) -> None:
        self._label, self._matrix = label, matrix
        owners, rows, sizes = label.owners, np.flatnonzero(label.carrying), label.sizes
        self._by_document = _summed(matrix[rows], owners[rows], len(label.has_label)) > 0
        self.documents = self._by_document.sum(axis=0)
        here, elsewhere = (matrix.T @ (1.0 * some) for some in (label.carrying, label.contrast))
        scale = max(sizes[label.carrying].sum(), 1) / max(sizes[label.contrast].sum(), 1)
        self.lifts = (here + 2) / (elsewhere * scale + 2) if scale < 20 else np.ones(len(here))
        self.interest = self.documents * (np.maximum(np.log(self.lifts), 0) + BASE_INTEREST)

    def in_groups(self, grouping: Grouping) -> tuple[Floats, Floats]:
        """For each group and column: the chance of its having so many of the column's documents,
        and how much its own the column is, by their number and by their ratio to its fair share."""
        label, count = self._label, len(grouping.values) + 1  # The last is for all the rest.
        groups, contrast = grouping.members[label.owners], label.contrast
        held = _summed(self._by_document.astype(np.float32), grouping.members, count).toarray()
        mass = np.bincount(groups, label.sizes * label.carrying, count)[:, None]
        odds = mass / np.maximum(mass.sum() - mass, 1e-9)
        usual = _summed(self._matrix[contrast], groups[contrast], count).toarray()
        other_mass = 1 + np.bincount(groups, label.sizes * contrast, count)[:, None]
        fair = other_mass / np.maximum(other_mass.sum() - other_mass, 1)
        natural = np.maximum(
            (usual + 1 + np.sqrt(usual)) / ((usual.sum(axis=0) - usual) * fair + 1), 1
        )
        is_telling = held >= TELLING_LIFT * (usual * mass / other_mass + 1)
        odds = odds * np.where(is_telling, 1, natural)
        ratios = held / (odds * (self.documents - held) + 2)
        chances = bdtrc(held - 1, self.documents.astype(int), odds / (1 + odds))
        stands_out = (ratios > LEAST_RATIO) & (is_telling | (natural < TELLING_LIFT))
        own = np.sqrt(held) * np.log(np.maximum(ratios, 1)) ** 2
        return np.where(stands_out, chances, 1)[:-1], own[:-1]

    def least_chances(self, groupings: Sequence[Grouping]) -> Floats:
        each = [self.in_groups(one)[0].min(axis=0, initial=1) for one in groupings]
        return np.asarray(np.min([np.ones(len(self.documents)), *each], axis=0))


def _summed(matrix: Any, owners: Ints, count: int) -> Any:
    """The rows of each owner, added up."""
    ones = np.ones(len(owners), np.float32), (owners, np.arange(len(owners)))
    return sparse.csr_array(ones, (count, len(owners))) @ matrix
