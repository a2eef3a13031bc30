"""What one label's sentences are about, in all and in each group."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from textclf.core.rows import Bools, Floats, Ints
from textclf.summaries.groups import Grouping
from textclf.summaries.judged import Judged
from textclf.summaries.quotes import quotes
from textclf.summaries.results import Theme
from textclf.summaries.topics import Topics
from textclf.summaries.unevenness import TELLING_LIFT, Sides, Spread

CANDIDATES_EACH = 5  # For each theme asked for.
GROUP_CANDIDATES = 150
OVERLAP = 0.5  # Of a word's sentences that a theme has already, for it to join that theme.
ALIKE = 0.42  # The cosine between the company that two words keep, for them to be one theme.
WORTH_TRYING, WORTH_SHOWING = 0.01, 1e-4  # The chance of so much of a word in one group.
BEYOND_CHANCE = 0.01  # The same, times the words tried.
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
        carrying, self._has_label = judged.carrying(label), judged.flags[:, label]
        contrast, sizes = ~judged.leans[:, label], np.diff(topics.matrix.indptr)
        sides = Sides(carrying, contrast, judged.owners, sizes, self._has_label)
        self._rows, words = np.flatnonzero(carrying), Spread(sides, topics.matrix)
        common = words.documents >= (2 if self._has_label.sum() < 300 else 4)
        self._tried = max(int(common.sum()), 1)
        self._own = topics.matrix[self._rows]
        self._clusters = self._clustered(self._candidates(words, common))
        columns = np.array([c for cluster in self._clusters for c in cluster.columns], int)
        self._names = topics.names(columns, carrying)
        members = [(c, n) for n, cluster in enumerate(self._clusters) for c in cluster.columns]
        shape = len(topics.stems), len(self._clusters)
        merge = sparse.csr_array(
            (np.ones(len(members)), tuple(np.array(members, int).reshape(-1, 2).T)), shape
        )
        self._merged = Spread(sides, (topics.matrix @ merge > 0).astype(np.float32))

    def _candidates(self, spread: Spread, common: Bools) -> Ints:
        """Nouns that the label favours, and any word that a group has too much of."""
        nouns = np.argsort(-spread.interest * (common & self._topics.is_noun), kind="stable")
        nouns = nouns[(common & self._topics.is_noun)[nouns]][
            : CANDIDATES_EACH * max(self._top, 10)
        ]
        chances = spread.least_chances(self._groupings)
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


def _best(scores: Floats, count: int) -> list[int]:
    return [n for n in np.argsort(-scores, kind="stable")[:count].tolist() if scores[n] > 0]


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
