"""The tokenizer: one compiled pass finds the tokens, and Python tidies each distinct one once."""

import random
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from textclf.core.kernel import Kernel
from textclf.core.rows import Ints
from textclf.disguises import undisguised
from textclf.features.characters import (
    APOSTROPHE,
    INVISIBLE,
    LETTER,
    MARK,
    PUNCTUATION,
    SPACE,
    UNJOINED,
    kinds_covering,
)
from textclf.features.shapes import with_whole_addresses

LONGEST_WORD = 48
LONGEST_RUN = 3  # "!!!!!" is "!!!".
END = -1

# Random, so that no text can be written to collide. Results do not depend on it.
_MULTIPLIER = random.SystemRandom().randrange(1 << 29, 1 << 30) | 1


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
    words: list[str]  # A word may be listed twice, as when two spellings tidy to it.
    sequences: Sequences  # For each text, indices into `words`.
    spans: Ints  # If asked for, each token's start and stop in its own text.


def tokenize(
    texts: Sequence[str],
    lowercase: bool = True,
    skip: Collection[str] = (),
    spans: bool = False,
    addresses: int = 0,
) -> Tokens:
    """In the first `addresses` texts, a mail address is one token."""
    points = code_points("".join(texts))
    stops = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)))
    kinds = kinds_covering(points)
    if addresses:
        points = with_whole_addresses(points, kinds, stops[:addresses])
    symbols = np.empty(len(points) + len(texts), np.int32)
    bounds = np.zeros(len(texts) + 1, np.int64)
    places = np.zeros((len(symbols) if spans else 0, 2), np.int64)
    spelled = np.empty(2 * len(points), np.uint32)
    bits, length = max(len(points) // 16, 256).bit_length(), -1
    while length < 0:  # Too many distinct words for the table: try a larger one.
        table = np.zeros((1 << bits, 3), np.int32)
        length = _scan.sized(2 * len(points))(
            *(points, kinds, stops, _MULTIPLIER, table, bits),
            *(symbols, bounds, places, spelled),
        )
        bits += 2
    words = _tidied(spelled[:length], lowercase)
    tokens = Tokens(words, Sequences(symbols[: bounds[-1]].copy(), bounds), places[: bounds[-1]])
    return _without(tokens, skip) if skip else tokens


def words_in(text: str, lowercase: bool = True, addresses: bool = False) -> list[str]:
    """One text's tokens, in order."""
    tokens = tokenize([text], lowercase, addresses=addresses)
    return [tokens.words[symbol] for symbol in tokens.sequences.symbols[:-1]]


def code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def _tidied(spelled: Ints, lowercase: bool) -> list[str]:
    lines = str(spelled.data, "utf-32-le")
    words = (lines.lower() if lowercase else lines).split("\n")[:-1]
    if not lines.isascii():
        ends, cased = np.flatnonzero(spelled == ord("\n")), lines.split("\n")
        for number in set(np.searchsorted(ends, np.flatnonzero(spelled > 127)).tolist()):
            word = undisguised(cased[number].translate(UNJOINED))
            word = unicodedata.normalize("NFKC", word.lower() if lowercase else word).replace(
                " ", ""
            )
            words[number] = word.lower() if lowercase else word
    return words


def _without(tokens: Tokens, skip: Collection[str]) -> Tokens:
    symbols, bounds = tokens.sequences.symbols, tokens.sequences.bounds
    kept = np.array([*(word not in skip for word in tokens.words), True])[symbols]
    sequences = Sequences(symbols[kept], np.append(0, np.cumsum(kept))[bounds])
    return Tokens(tokens.words, sequences, tokens.spans[kept[: len(tokens.spans)]])


@Kernel
def _scan(
    points: Ints,
    kinds: Ints,
    stops: Ints,
    multiplier: int,
    table: Ints,
    bits: int,
    symbols: Ints,
    bounds: Ints,
    places: Ints,
    spelled: Ints,
) -> int:
    """Number the tokens, and write each distinct one on a line of `spelled`.

    Return the length of `spelled`, or -1 if `table` filled up. Each row of `table` holds a
    word's first position, its length and its number.
    """
    count = words = length = i = 0
    for text in range(len(stops)):
        origin, stop = i, stops[text]
        while i < stop:
            first, start = points[i], i
            kind = kinds[first]
            i += 1
            if kind in (SPACE, INVISIBLE, MARK):
                continue
            digest = (first * multiplier) & 0xFFFFFFFF
            while i < stop:
                point = points[i]
                following = kinds[point]
                if kind != LETTER:
                    joins = following == MARK or (kind == PUNCTUATION and point == first)
                elif following == APOSTROPHE:
                    joins = i + 1 < stop and kinds[points[i + 1]] == LETTER
                else:
                    joins = following <= INVISIBLE
                if not joins:
                    break
                digest = ((digest ^ point) * multiplier) & 0xFFFFFFFF
                i += 1

            slot = digest >> (32 - bits)
            while table[slot, 1]:
                if table[slot, 1] == i - start:
                    other, same = table[slot, 0], 0
                    while same < i - start and points[other + same] == points[start + same]:
                        same += 1
                    if same == i - start:
                        break
                slot = (slot + 1) & (len(table) - 1)

            if not table[slot, 1]:
                if 2 * words > len(table):
                    return -1
                table[slot, 0], table[slot, 1], table[slot, 2] = start, i - start, words
                words += 1
                full = length + (LONGEST_RUN if kind == PUNCTUATION else LONGEST_WORD)
                for k in range(start, i):
                    if kinds[points[k]] != INVISIBLE and length < full:
                        spelled[length] = 39 if kinds[points[k]] == APOSTROPHE else points[k]
                        length += 1
                spelled[length] = 10
                length += 1

            symbols[count] = table[slot, 2]
            if len(places):
                places[count, 0], places[count, 1] = start - origin, i - origin
            count += 1
        symbols[count] = END
        count += 1
        bounds[text + 1] = count
    return length
