"""The tokenizer: one compiled pass finds the tokens, and Python tidies each distinct one once."""

import unicodedata
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from textclf.core.rows import Ints
from textclf.disguises import undisguised
from textclf.features.characters import PLAIN, is_punctuation
from textclf.features.scanning import Scan, scan
from textclf.features.wordbook import END, WordBook

LONGEST_WORD = 48
LONGEST_RUN = 3  # "!!!!!" is "!!!".


@dataclass(frozen=True)
class Sequences:
    """Runs of symbols, each followed by END. Run i is `symbols[bounds[i]:bounds[i + 1]]`."""

    symbols: Ints
    bounds: Ints

    def part(self, start: int, stop: int) -> "Sequences":
        bounds = self.bounds[start : stop + 1]
        return Sequences(self.symbols[bounds[0] : bounds[-1]], bounds - bounds[0])

    def renamed(self, names: Ints) -> "Sequences":
        """Each symbol s becomes `names[s]`, and END stays."""
        return replace(self, symbols=np.append(names, END).astype(np.int32).take(self.symbols))


@dataclass(frozen=True)
class Tokens:
    sequences: Sequences  # For each text, the numbers of its words in a book.
    spans: Ints  # If asked for, each token's start and stop in its own text.


def tokenize(
    texts: Sequence[str],
    book: WordBook,
    skip: Collection[str] = (),
    spans: bool = False,
    addresses: int = 0,
) -> Tokens:
    """In the first `addresses` texts, a mail address is one token."""
    found = scan(texts, addresses)
    symbols = book.look_up(found.digests, partial(_words_at, texts, found, book.lowercase))
    tokens = Tokens(Sequences(symbols, found.bounds), found.spans[: None if spans else 0].copy())
    return _without(tokens, book, frozenset(skip)) if skip else tokens


def words_in(text: str, lowercase: bool = True, addresses: bool = False) -> list[str]:
    """One text's tokens, in order."""
    tokens = tokenize([text], book := WordBook(lowercase), addresses=addresses)
    return [book.words[symbol] for symbol in tokens.sequences.symbols[:-1]]


def _words_at(texts: Sequence[str], found: Scan, lowercase: bool, places: Ints) -> list[str]:
    owners = np.searchsorted(found.bounds, places, "right") - 1
    ranges = zip(owners.tolist(), *found.spans[places].T.tolist(), strict=True)
    cased: Callable[[str], str] = str.lower if lowercase else str
    return [_tidied(texts[owner][start:stop], cased) for owner, start, stop in ranges]


def _tidied(word: str, cased: Callable[[str], str]) -> str:
    longest = LONGEST_RUN if not word[0].isalnum() and is_punctuation(word[0]) else LONGEST_WORD
    if word.isascii():
        return cased(word[:longest])
    word = word.translate(PLAIN)[:longest]
    word = undisguised(word) if len(word) > 1 else word
    return cased(unicodedata.normalize("NFKC", cased(word)).replace(" ", ""))


def _without(tokens: Tokens, book: WordBook, skip: frozenset[str]) -> Tokens:
    symbols, bounds = tokens.sequences.symbols, tokens.sequences.bounds
    (is_kept,) = book.about(
        skip, lambda new: (np.array([word not in skip for word in book.words[new]], np.bool_),)
    )
    kept = np.append(is_kept, True)[symbols]
    sequences = Sequences(symbols[kept], np.append(0, np.cumsum(kept))[bounds])
    return Tokens(sequences, tokens.spans[kept[: len(tokens.spans)]])
