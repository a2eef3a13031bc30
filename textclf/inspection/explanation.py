"""Why a document got its label: each term's share of the score, and where it is in the text."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from textclf.core.rows import Floats, Ints
from textclf.document import Document
from textclf.features.batches import TokenBatch
from textclf.features.trie import HEADER, PHRASE
from textclf.inspection.lexicon import as_written
from textclf.model.scorer import Scorer, within_reach

if TYPE_CHECKING:
    from markupsafe import Markup

FAINTEST = 0.08  # Of the strongest push. Weaker ones are not highlighted.


class Contribution(NamedTuple):
    term: str
    value: float
    is_header: bool


@dataclass
class Credit:
    """Adds up the shares that each of a model's scorers gives to terms and to spans of text."""

    terms: dict[tuple[str, bool], float] = field(default_factory=lambda: defaultdict(float))
    spans: dict[tuple[int, int], float] = field(default_factory=lambda: defaultdict(float))

    def add(self, scorer: Scorer, document: Document, direction: Floats) -> None:
        vocabulary = scorer.vocabulary
        batch = TokenBatch.of(within_reach([document], scorer.reach), vocabulary.settings, True)
        counts = vocabulary.count_tokens(batch, vocabulary.symbols_of(batch.words))
        shares = scorer.network.contributions(scorer.weighting.apply(counts), direction)
        self._add_terms(scorer, counts.columns[shares != 0], shares[shares != 0])

        each_time = np.zeros(len(vocabulary) + 1)  # The last is for NONE.
        each_time[counts.columns] = shares / counts.values
        tokens = batch.texts.symbols[:-1]
        pushes = _phrase_pushes(scorer, batch, each_time)
        if vocabulary.settings.char_range:
            by_word = vocabulary.fragment_sums(batch.words, each_time[:-1, None])[:, 0]
            pushes += by_word[tokens]
            for word, total in enumerate(np.bincount(tokens, by_word[tokens]).tolist()):
                if total:
                    self.terms[batch.words[word], False] += total
        for (start, stop), push in zip(batch.spans.tolist(), pushes.tolist(), strict=False):
            self.spans[start, stop] += push

    def _add_terms(self, scorer: Scorer, columns: Ints, shares: Floats) -> None:
        vocabulary = scorer.vocabulary
        kinds = vocabulary.kinds_and_lengths[0][columns].tolist()
        for name, kind, share in zip(
            vocabulary.names(columns), kinds, shares.tolist(), strict=True
        ):
            if kind in (PHRASE, HEADER):
                self.terms[as_written(name), kind == HEADER] += share

    def contributions(self) -> list[Contribution]:
        found = [Contribution(term, value, kind) for (term, kind), value in self.terms.items()]
        return sorted(found, key=lambda contribution: -contribution.value)

    def pushes(self) -> list[tuple[int, int, float]]:
        """In order, and without the word that a scorer's reach cut short."""
        longest = dict(sorted(self.spans))
        return [(start, stop, self.spans[start, stop]) for start, stop in longest.items()]


def _phrase_pushes(scorer: Scorer, batch: TokenBatch, each_time: Floats) -> Floats:
    """Each phrase's share, split evenly among its tokens."""
    vocabulary = scorer.vocabulary
    nodes = vocabulary.phrase_hits(batch, vocabulary.symbols_of(batch.words)).nodes
    pushes = np.zeros(nodes.shape[1])
    for length, shares in enumerate(each_time[vocabulary.columns[nodes]], 1):
        pushes += np.convolve(shares, np.full(length, 1 / length))[: len(pushes)]
    return pushes[:-1]


@dataclass(frozen=True)
class Explanation:
    """`score` is the log odds of the chosen label against its nearest rival.

    It equals `bias` plus all the contributions, which run from most in favour to most against.
    """

    id: str
    prediction: str | None
    against: str
    probability: float
    known: bool
    score: float
    bias: float
    contributions: list[Contribution]
    text: str = field(repr=False)
    pushes: list[tuple[int, int, float]] = field(repr=False)  # Start, stop, share of the score.
    passage: tuple[int, int] | None = None  # If set, only this part of the text was judged.

    def pieces(self, limit: int | None = None) -> Iterator[tuple[str, float]]:
        """The text, or its first `limit` characters, in pieces with a strength from -1 to 1."""
        text, done = self.text[:limit], 0
        strongest = max((abs(push) for _, _, push in self.pushes), default=0)
        for start, stop, push in self.pushes:
            if stop <= len(text) and abs(push) > FAINTEST * strongest:
                yield text[done:start], 0.0
                yield text[start:stop], round(push / strongest, 2)
                done = stop
        yield text[done:] + (" ..." if len(text) < len(self.text) else ""), 0.0

    def as_dict(self) -> dict[str, object]:
        names = "id", "prediction", "against", "probability", "known", "score", "bias", "passage"
        shares = [{"term": term, "value": value} for term, value, _ in self.contributions]
        return {name: getattr(self, name) for name in names} | {"contributions": shares}

    def highlighted(self, limit: int | None = None) -> "Markup":
        """HTML: blue pushes toward the prediction, and orange away from it."""
        from markupsafe import Markup

        mark = Markup('<mark style="color:inherit;background:rgba({},{:.2f})">{}</mark>')
        return Markup().join(
            mark.format("60,140,255" if push > 0 else "255,130,20", 0.1 + abs(push) / 2, piece)
            if push
            else piece
            for piece, push in self.pieces(limit)
        )

    def _repr_html_(self) -> str:
        from markupsafe import Markup

        layout = Markup(
            '<div class="tex2jax_ignore mathjax_ignore"><p><b>{}</b> ({:.1%}), against {}</p>'
            '<p style="white-space:pre-wrap">{}</p></div>'
        )
        label = self.prediction or "no text"
        return str(layout.format(label, self.probability, self.against, self.highlighted()))
