"""What stands in for an address, a long number or a key, so that a model never holds one."""

import re
from collections.abc import Iterable

import numpy as np

from textclf.core.rows import Ints

MANY_DOCUMENTS = 5  # Hold a word, and it is no longer one person's. `150p` is a sign of spam.
LONGEST_NUMBER = 12
CODE = re.compile(r"(?=\D*\d).{5}|.{24}|(?=.{12}).*?[b-df-hj-np-tv-xz]{6}")
STRETCHED = re.compile(r"([^\W\d])\1{2,}")
ODD = re.compile(r"[\d@]|(.)\1\1|^.{12}")


def odd_ones(words: Iterable[str]) -> Ints:
    """Which words may have a shape or be stretched. Most have neither, and this is quick."""
    return np.flatnonzero(np.fromiter(map(bool, map(ODD.search, words)), np.bool_))


def shape_of(word: str) -> str | None:
    if word.isdecimal():
        return f"<{min(len(word), LONGEST_NUMBER)}-digits>" if len(word) > 2 else None
    if "@" in word[1:] and word[0] != "@":
        return "<address>"
    return "<code>" if CODE.match(word) else None


def is_shape(word: str) -> bool:
    return word[:1] == "<" and word[-1] == ">"


def stand_ins(word: str) -> list[str]:
    """What to try for an unknown word: `goooood` as `good` or `god`, and then its shape."""
    squeezed = [STRETCHED.sub(n, word) for n in (r"\1\1", r"\1")] if STRETCHED.search(word) else []
    return [*squeezed, shape] if (shape := shape_of(word)) else squeezed
