"""What one label's sentences are about, in all and in each group."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import bdtrc

from textclf.core.rows import Bools, Floats, Ints
from textclf.summaries.groups import Grouping
from textclf.summaries.judged import Judged
from textclf.summaries.quotes import quotes
from textclf.summaries.results import Theme
from textclf.summaries.topics import Topics

CANDIDATES_EACH = 5  # For each theme asked for.
GROUP_CANDIDATES = 150
BASE_INTEREST = 0.2  # In log lift. A topic that every label shares is worth this much.
TELLING_LIFT = (
    2.5  # From here a word belongs to the label, and not to what a group happens to sell.
)
OVERLAP = 0.5  # Of a word's sentences that a theme has already, for it to join that theme.
ALIKE = 0.42  # The cosine between the company that two words keep, for them to be one theme.
WORTH_TRYING, WORTH_SHOWING = 0.01, 1e-4  # The chance of so much of a word in one group.
BEYOND_CHANCE = 0.01  # The same, times the words tried.
LEAST_RATIO = 1.5
MOST_TERMS = 8


@dataclass
class _Cluster:
    columns: list[int]  # The first names it.
    sentences: Bools = field(repr=False)


@dataclass(frozen=True)
class Standout:
    group: int
    theme: Theme
    chance: float  # Times the number of words that were tried.


class Themes:
    def __init__(
        self, judged: Judged, topics: Topics, label: int, groupings: Sequence[Grouping], top: int
    ) -> None:
        self._judged, self._topics, self._groupings, self._top = judged, topics, groupings, top
        self._carrying, self._contrast = judged.carrying(label), ~judged.leans[:, label]
        self._rows, self._has_label = np.flatnonzero(self._carrying), judged.flags[:, label]
        self._own = topics.matrix[self._rows]
        self._sizes = np.diff(topics.matrix.indptr)
        self._clusters = self._clustered(self._candidates())
        columns = np.array([c for cluster in self._clusters for c in cluster.columns], int)
        self._names = topics.names(columns, self._carrying)
        members = [(c, n) for n, cluster in enumerate(self._clusters) for c in cluster.columns]
        shape = len(topics.stems), len(self._clusters)
        merge = sparse.csr_array(
            (np.ones(len(members)), tuple(np.array(members, int).reshape(-1, 2).T)), shape
        )
        self._merged = _Spread(self, (topics.matrix @ merge > 0).astype(np.float32))

    def _candidates(self) -> Ints:
        """Nouns that the label favours, and any word that a group has too much of."""
        spread = _Spread(self, self._topics.matrix)
        least = 2 if self._has_label.sum() < 300 else 4
        common = spread.documents >= least
        self._tried = max(int(common.sum()), 1)
        nouns = np.argsort(-spread.interest * (common & self._topics.is_noun), kind="stable")
        nouns = nouns[(common & self._topics.is_noun)[nouns]][
            : CANDIDATES_EACH * max(self._top, 10)
        ]
        chances = spread.least_chances()
        odd = np.argsort(chances, kind="stable")[:GROUP_CANDIDATES]
        odd = odd[common[odd] & (chances[odd] < WORTH_TRYING) & ~np.isin(odd, nouns)]
        both = np.concatenate([nouns, odd])
        # A noun makes the better name, so another word must be twice as interesting to lead.
        return both[
            np.argsort(-spread.interest[both] * (1 + self._topics.is_noun[both]), kind="stable")
        ]

    def _clustered(self, candidates: Ints) -> list[_Cluster]:
        present = self._own[:, candidates].tocsc()
        likeness, stems = _likeness(present, self._own, candidates), self._topics.stems
        clusters: list[_Cluster] = []
        heads: list[int] = []
        for number, column in enumerate(candidates.tolist()):
            rows = present.indices[present.indptr[number] : present.indptr[number + 1]]
            pulls = [
                max(
                    cluster.sentences[rows].mean() / OVERLAP,
                    likeness[number, head]
                    / ALIKE
                    * (1 + _is_short_for(stems[column], stems[cluster.columns[0]])),
                )
                for cluster, head in zip(clusters, heads, strict=True)
            ]
            if pulls and max(pulls) >= 1:
                (cluster := clusters[int(np.argmax(pulls))]).columns.append(column)
            else:
                clusters.append(cluster := _Cluster([column], np.zeros(len(self._rows), np.bool_)))
                heads.append(number)
            cluster.sentences[rows] = True
        uses = self._own.sum(axis=0) * np.where(self._topics.is_noun, 1, 0.2)
        for cluster in clusters:  # `size` is a better name than `small`.
            cluster.columns.sort(key=lambda column: -uses[column])
        return clusters

    def overall(self) -> list[Theme]:
        """The most telling nouns, and what most stands out in a group; listed by size."""
        spread, oddity = self._merged, np.zeros(len(self._clusters))
        for chances, own in map(spread.in_groups, self._groupings):
            oddity = np.maximum(oddity, (own * (chances * self._tried < BEYOND_CHANCE)).max(axis=0))
        oddity *= np.log(spread.lifts) * (spread.lifts >= TELLING_LIFT)
        is_noun = np.array([self._topics.is_noun[c.columns[0]] for c in self._clusters], np.bool_)
        odd = _best(oddity, self._top // 5)
        best = list(dict.fromkeys([*odd, *_best(spread.interest * is_noun, self._top)]))[
            : self._top
        ]
        everyone = np.ones(len(self._has_label), np.bool_)
        return sorted((self._theme(n, everyone) for n in best), key=lambda theme: -theme.documents)

    def standouts(self, grouping: Grouping, most: int) -> list[Standout]:
        """For each group, those of the themes beyond chance that are most its own."""
        found = []
        for group, (chances, own) in enumerate(zip(*self._merged.in_groups(grouping), strict=True)):
            best = _best(own * (chances < WORTH_SHOWING), most)
            members = grouping.members == group
            found += [
                Standout(group, self._theme(n, members), chances[n] * self._tried) for n in best
            ]
        return found

    def _theme(self, number: int, members: Bools) -> Theme:
        cluster, owners = self._clusters[number], self._judged.owners
        rows = self._rows[cluster.sentences]
        inside = rows[members[owners[rows]]]
        count, total = len(np.unique(owners[inside])), len(np.unique(owners[rows]))
        others = int((self._has_label & ~members).sum())
        named = inside[self._topics.matrix[inside][:, cluster.columns[:1]].toarray()[:, 0] > 0]
        terms = list(dict.fromkeys(self._names[column] for column in cluster.columns))
        return Theme(
            *(terms[0], terms[:MOST_TERMS], count, count / int((self._has_label & members).sum())),
            quotes(self._judged, self._topics.matrix, named if len(named) else inside),
            (total - count) / others if others else None,
        )


class _Spread:
    """How the columns of a matrix of sentences fall among a label's documents and the rest."""

    def __init__(self, themes: Themes, matrix: Any) -> None:
        self._themes, self._matrix = themes, matrix
        owners, rows, sizes = themes._judged.owners, themes._rows, themes._sizes
        self._by_document = _summed(matrix[rows], owners[rows], len(themes._has_label)) > 0
        self.documents = self._by_document.sum(axis=0)
        here, elsewhere = (matrix.T @ (1.0 * some) for some in (themes._carrying, themes._contrast))
        scale = max(sizes[themes._carrying].sum(), 1) / max(sizes[themes._contrast].sum(), 1)
        self.lifts = (here + 2) / (elsewhere * scale + 2) if scale < 20 else np.ones(len(here))
        self.interest = self.documents * (np.maximum(np.log(self.lifts), 0) + BASE_INTEREST)

    def in_groups(self, grouping: Grouping) -> tuple[Floats, Floats]:
        """For each group and column: the chance of its having so many of the column's documents,
        and how much its own the column is, by their number and by their ratio to its fair share."""
        themes, count = self._themes, len(grouping.values) + 1  # The last is for all the rest.
        groups, contrast = grouping.members[themes._judged.owners], themes._contrast
        held = _summed(self._by_document.astype(np.float32), grouping.members, count).toarray()
        mass = np.bincount(groups, themes._sizes * themes._carrying, count)[:, None]
        odds = mass / np.maximum(mass.sum() - mass, 1e-9)
        usual = _summed(self._matrix[contrast], groups[contrast], count).toarray()
        other_mass = 1 + np.bincount(groups, themes._sizes * contrast, count)[:, None]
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

    def least_chances(self) -> Floats:
        each = [self.in_groups(one)[0].min(axis=0, initial=1) for one in self._themes._groupings]
        return np.asarray(np.min([np.ones(len(self.documents)), *each], axis=0))


def _best(scores: Floats, count: int) -> list[int]:
    return [n for n in np.argsort(-scores, kind="stable")[:count].tolist() if scores[n] > 0]


def _summed(matrix: Any, owners: Ints, count: int) -> Any:
    """The rows of each owner, added up."""
    ones = np.ones(len(owners), np.float32), (owners, np.arange(len(owners)))
    return sparse.csr_array(ones, (count, len(owners))) @ matrix


def _likeness(present: Any, matrix: Any, candidates: Ints) -> Floats:
    """The cosine between words' companions, each weighed by how much more often than by chance."""
    together = (present.T @ matrix).toarray()
    together[np.arange(len(candidates)), candidates] = 0
    totals = matrix.T @ np.maximum(matrix.sum(axis=1) - 1, 0)
    expected = np.outer(together.sum(axis=1), totals / max(totals.sum(), 1))
    vectors = np.maximum(np.log((together + 1) / (expected + 1)), 0) * (together > 1)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    likeness: Floats = vectors @ vectors.T
    return likeness


def _is_short_for(one: str, other: str) -> bool:
    return min(len(one), len(other)) > 2 and (one.startswith(other) or other.startswith(one))
