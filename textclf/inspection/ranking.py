"""Which terms to list, and in what order, so that a person learns something from the list."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from textclf.core.rows import Floats, Ints
from textclf.errors import TextclfError
from textclf.features.characters import UNSPACED, is_word
from textclf.features.scopes import MARKERS
from textclf.features.vocabulary import FRAGMENT_PREFIX, as_written
from textclf.inspection.frames import Tabular

SORTS = "influence", "weight"
FEWEST_DOCUMENTS = 5  # Or one for each hundred in a small corpus.
MOST_FORMS = 8
HEADER_NAME = re.compile(r"^[\w-]+:(?=.)")
PIECE = re.compile(f"[{UNSPACED}]+|[^ …{UNSPACED}]+")


class Term(NamedTuple):
    label: Any
    term: str
    weight: float  # Positive points to `label`.
    documents: int  # How many training documents hold it.
    forms: tuple[str, ...] = ()  # Weaker forms of the word, and phrases that repeat it.

    @property
    def influence(self) -> float:
        return self.weight * float(np.sqrt(self.documents))


class TopWords(list[Term], Tabular):
    _columns = Term._fields

    def _records(self) -> list[dict[str, Any]]:
        return [term._asdict() | {"forms": ", ".join(term.forms)} for term in self]


def checked_sort(sort: str) -> str:
    if sort not in SORTS:
        raise TextclfError(f"sort must be one of: {', '.join(SORTS)}.")
    return sort


def strengths(weights: Floats, documents: Ints, sort: str, least: int = 1) -> Floats:
    """A term's influence is its weight times the root of how many documents hold it."""
    if checked_sort(sort) == "influence":
        least = max(least, min(int(documents.max(initial=0)) // 100, FEWEST_DOCUMENTS))
        weights = weights * np.sqrt(documents)
    return weights * (documents >= least)


def is_readable(name: str) -> bool:
    """Words or emoji, with no punctuation, shape or bare number."""
    words = HEADER_NAME.sub("", name).removeprefix(f"{MARKERS[0]} ").split(" ")
    are_words = all(is_word(word) or is_word(word.lstrip("0123456789")) for word in words)
    return are_words and not name.startswith(FRAGMENT_PREFIX)


def ranked(
    strengths: Floats, names: Callable[[Ints], list[str]]
) -> Iterator[tuple[float, int, str]]:
    """Strength, column and name of the readable terms, strongest first, while above zero."""
    rest, size = np.flatnonzero(strengths > 0), 200
    while len(rest):
        order = np.argpartition(-strengths[rest], min(size, len(rest) - 1))
        some, rest, size = np.sort(rest[order[:size]]), rest[order[size:]], 4 * size
        some = some[np.argsort(-strengths[some], kind="stable")]
        for column, name in zip(some.tolist(), names(some), strict=True):
            if is_readable(name):
                yield float(strengths[column]), column, as_written(name)


def listed(terms: Iterable[Term], count: int, fold: bool) -> TopWords:
    """The first `count`. With `fold`, a term that repeats an entry's word becomes a form of it."""
    entries, by_key = TopWords(), dict[str, int]()
    for term in terms:
        keys = word_keys(term.term) if fold else set()
        if owners := [by_key[key] for key in keys if key in by_key]:
            entry = entries[owner := min(owners)]
            entries[owner] = entry._replace(forms=(*entry.forms, term.term)[:MOST_FORMS])
        elif len(entries) == count:
            break
        else:
            by_key |= dict.fromkeys(keys, len(entries))
            entries.append(term)
    return entries


def word_keys(name: str) -> set[str]:
    """Two terms that share one of these have a word in common, in some form."""
    if HEADER_NAME.match(name):
        return {name}
    keys: set[str] = set()
    for piece in PIECE.findall(name):
        is_unspaced = re.match(f"[{UNSPACED}]", piece)
        keys |= {*piece} if is_unspaced else stems(piece)
    return keys


@lru_cache(maxsize=1 << 16)
def stems(word: str) -> frozenset[str]:
    """Its English stem; and its start, which serves other languages and misspellings."""
    from snowballstemmer import stemmer

    stem = stemmer("english").stemWord(word.removesuffix("n't"))
    return frozenset({stem, word[:4] if word[0].isdigit() else word[:6]})
