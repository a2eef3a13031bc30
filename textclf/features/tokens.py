"""The tokenizer: one compiled pass finds the tokens, and Python tidies each distinct one once."""

import unicodedata
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np

from textclf.core.rows import Ints
from textclf.disguises import undisguised
from textclf.features.characters import PLAIN, is_punctuation
from textclf.features.scanning import scan
from textclf.features.wordbook import END_WORD, WordBook
from textclf.runs import Utf8

LONGEST_WORD = 48
LONGEST_RUN = 3  # "!!!!!" is "!!!".


@dataclass(frozen=True)
class Sequences:
    """Runs of symbols, each with an end mark. Run i is `symbols[bounds[i]:bounds[i + 1]]`."""

    symbols: Ints
    bounds: Ints

    def part(self, start: int, stop: int) -> "Sequences":
        bounds = self.bounds[start : stop + 1]
        return Sequences(self.symbols[bounds[0] : bounds[-1]], bounds - bounds[0])


@dataclass(frozen=True)
class Tokens:
    sequences: Sequences  # For each text, the numbers of its words in a book.
    spans: Ints  # If asked for, each token's start and stop in its own text.


def tokenize(
    texts: Utf8,
    book: WordBook,
    skip: Collection[str] = (),
    spans: bool = False,
    addresses: int = 0,
) -> Tokens:
    """In the first `addresses` texts, a mail address is one token."""
    found = scan(texts, book.table, spans, addresses)
    places, starts, stops = found.missed.T
    cased: Callable[[str], str] = str.lower if book.lowercase else str

    def words_at(new: Ints) -> list[str]:
        return [_tidied(word, cased) for word in texts.between(starts[new], stops[new])]

    found.symbols[places] = book.look_up(found.missed_digests, words_at)
    tokens = Tokens(Sequences(found.symbols, found.bounds), found.spans)
    return _without(tokens, book, frozenset(skip) - {END_WORD}) if skip else tokens


def words_in(text: str, lowercase: bool = True, addresses: bool = False) -> list[str]:
    """One text's tokens, in order."""
    tokens = tokenize(Utf8.of([text]), book := WordBook(lowercase), addresses=int(addresses))
    return [book.words[symbol] for symbol in tokens.sequences.symbols[:-1]]


def token_counts(texts: Sequence[str]) -> Ints:
    return np.diff(scan(Utf8.of(texts), WordBook().table).bounds) - 1


def _tidied(word: str, cased: Callable[[str], str]) -> str:
    if len(word) == 1 and "\u4e00" <= word <= "\u9fa5":  # Han, of which there are thousands.
        return word
    longest = LONGEST_RUN if not word[0].isalnum() and is_punctuation(word[0]) else LONGEST_WORD
    if word.isascii():
        return cased(word[:longest])
    word = word.translate(PLAIN)[:longest]
    word = undisguised(word) if len(word) > 1 else word
    return cased(unicodedata.normalize("NFKC", cased(word)).replace(" ", ""))


def _without(tokens: Tokens, book: WordBook, skip: frozenset[str]) -> Tokens:
    symbols, bounds = tokens.sequences.symbols, tokens.sequences.bounds
    (is_kept,) = book.about(
        skip, lambda new, _: (np.array([word not in skip for word in new], np.bool_),)
    )
    kept = is_kept[symbols]
    sequences = Sequences(symbols[kept], np.append(0, np.cumsum(kept))[bounds])
    return Tokens(sequences, tokens.spans[kept[: len(tokens.spans)]])
