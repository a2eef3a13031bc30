"""The words of some sentences that could name a topic, with each word's forms as one."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from snowballstemmer import stemmer

from textclf.core.rows import Bools, Floats, Ints
from textclf.features.characters import UNSPACED
from textclf.summaries.grammar import (
    DETERMINERS,
    FUNCTION_WORDS,
    OF_MAIL,
    PREDICATES,
    QUALITIES,
    VAGUE,
)
from textclf.summaries.judged import Judged

FEWEST_USES = 3
NOUN_SHARE = 0.12  # Of a word's uses, that end a phrase such as "the zipper" or "my old zipper".
SUBJECT_SHARE = 0.3  # Likewise, that come before a predicate.
USUAL_PARTNER = 0.5  # Of its uses, beside one other word, for the two to be its name.
NONE = -1


@dataclass(frozen=True)
class Topics:
    """A column is a stem; or in a script with no spaces, a pair of characters."""

    matrix: Any  # Sentences by columns, 1 where present.
    is_noun: Bools
    stems: list[str]
    _columns: Ints  # Of each token.
    _sentences: Ints  # Of each token.
    _symbols: Ints
    _words: list[str]
    _is_solo: Bools

    @classmethod
    def of(cls, judged: Judged) -> "Topics":
        words, symbols = [*judged.words, "."], np.append(judged.symbols, [NONE, NONE])
        is_solo = np.array([bool(re.match(f"[{UNSPACED}]", word)) for word in words])
        is_content = np.array([w.isalpha() and w not in FUNCTION_WORDS for w in words])
        vague = VAGUE | OF_MAIL if judged.documents[0].headers else VAGUE
        columns, stems = _columns(words, symbols, is_content, is_solo, vague)
        sentences = np.cumsum(symbols == NONE, dtype=np.int32)
        places = np.flatnonzero(columns != NONE)
        shape = len(judged.sentences), len(stems)
        matrix = sparse.csr_array(
            (np.ones(len(places), np.float32), (sentences[places], columns[places])), shape
        )
        matrix.data[:] = 1
        nouns = _noun_shares(words, symbols, places, is_content, is_solo)
        uses = np.maximum(np.bincount(columns[places], minlength=len(stems)), 1)
        is_noun = np.bincount(columns[places], nouns, len(stems)) >= uses
        return cls(matrix, is_noun, stems, columns, sentences, symbols, words, is_solo)

    def names(self, wanted: Ints, sentences: Bools) -> dict[int, str]:
        """Each column's commonest form in these sentences, with any word that it is mostly by."""
        places = np.flatnonzero(np.isin(self._columns, wanted, kind="table"))
        places = places[sentences[self._sentences[places]]]
        return {int(c): self._name(places[self._columns[places] == c], c) for c in wanted}

    def _name(self, places: Ints, column: int) -> str:
        if self._is_solo[self._symbols[places[0]]]:
            return self.stems[column]
        name = self._words[np.bincount(self._symbols[places]).argmax()]
        for step in -1, 1:
            beside = places[self._columns[places + step] != NONE] + step
            counts = np.bincount(self._symbols[beside], minlength=1)
            if counts.max() >= max(USUAL_PARTNER * len(places), FEWEST_USES):
                return " ".join([name, self._words[counts.argmax()]][::step])
        return name


def _columns(
    words: list[str], symbols: Ints, is_content: Bools, is_solo: Bools, vague: frozenset[str]
) -> tuple[Ints, list[str]]:
    stem = stemmer("english").stemWord
    vague_stems, numbers = {*map(stem, vague)}, dict[str, int]()
    by_word = np.full(len(words), NONE, np.int32)
    uses = np.bincount(symbols % len(words), minlength=len(words))
    for symbol in np.flatnonzero(is_content & ~is_solo & (uses > 1)).tolist():
        if len(words[symbol]) > 1 and (root := stem(words[symbol])) not in vague_stems:
            by_word[symbol] = numbers.setdefault(root, len(numbers))
    columns, stems = by_word[symbols], list(numbers)
    pairable = (is_content & is_solo)[symbols]
    places = np.flatnonzero(pairable[:-1] & pairable[1:])
    keys = symbols[places].astype(np.int64) * len(words) + symbols[places + 1]
    pairs, which, counts = np.unique(keys, return_inverse=True, return_counts=True)
    # Of two pairs that overlap, the commoner is the word.
    strength = np.zeros(len(symbols) + 1, np.int64)
    strength[places] = counts[which]
    is_word = counts[which] >= np.maximum(
        np.maximum(strength[places - 1], strength[places + 1]), FEWEST_USES
    )
    kept, renumbered = np.unique(which[is_word], return_inverse=True)
    names = [words[key // len(words)] + words[key % len(words)] for key in pairs[kept]]
    is_vague = np.array([name in vague for name in names], np.bool_)[renumbered]
    columns[places[is_word]] = np.where(is_vague, NONE, len(stems) + renumbered)
    return columns, stems + names


def _noun_shares(
    words: list[str], symbols: Ints, places: Ints, is_content: Bools, is_solo: Bools
) -> Floats:
    """For each use, its vote that the word is a noun. The votes of a noun average 1 or more."""
    is_determiner = np.array([word in DETERMINERS for word in words])
    is_predicate = np.array([word in PREDICATES or word in QUALITIES for word in words])
    before, solo = symbols[places - 1], is_solo[symbols[places]]
    after = symbols[places + 1 + solo]
    ends = ~is_content[after] & ~solo
    direct, described = (
        is_determiner[before],
        is_determiner[symbols[places - 2]] & is_content[before],
    )
    votes: Floats = (
        ends * (direct + 0.3 * described) / NOUN_SHARE + is_predicate[after] / SUBJECT_SHARE
    )
    return votes
