"""The part that each Unicode character plays in a token."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from textclf.core.rows import Bools, Ints

# Each script that is written without spaces: Thai, Lao, Myanmar, Khmer, kana and Han.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u31f0-\u31ff"
    "\u3400-\u9fff\uf900-\ufaff\uff66-\uff9d\U00020000-\U0003ffff"
)
APOSTROPHES = "'\u2018\u2019\u02bc\uff07"

# Numba freezes these into the tokenizer's cached code: after renumbering, delete __pycache__.
UNSEEN, LETTER, MARK, INVISIBLE, APOSTROPHE, PUNCTUATION, SOLO, SPACE = range(8)
JOINED = 0x10FF00  # From here, private-use "letters" that stand for the marks inside an address.

# Filled in as characters turn up: all of Unicode would take half a second.
KINDS = np.zeros(0x110000, np.uint8)


def is_word(token: str) -> bool:
    """Letters or an emoji; not punctuation, a number or a shape."""
    first = token[:1]
    return first.isalpha() or (first > "\u2190" and first != "\ufffd" and _kind(first) == SOLO)


def are_words(tokens: Sequence[str]) -> Bools:
    found = np.fromiter(map(str.isalpha, tokens), np.bool_, len(tokens))
    others = np.flatnonzero(~found).tolist()
    found[others] = [is_word(tokens[number]) for number in others]
    return found


def code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def learn_kinds(utf8: Ints) -> None:
    """Make `KINDS` right for all of these characters."""
    wide = code_points(str(utf8[utf8 > 127].data, "utf-8", "surrogatepass"))
    for point in set(wide[KINDS.take(wide) == UNSEEN].tolist()):
        KINDS[point] = _kind(chr(point))


class _Plain(dict[int, int | None]):
    """For `str.translate`: invisible characters go, and all apostrophes become one."""

    def __missing__(self, point: int) -> int | None:
        plain = {INVISIBLE: None, APOSTROPHE: ord("'")}.get(_kind(chr(point)), point)
        return self.setdefault(point, plain)


PLAIN = _Plain()


def is_punctuation(character: str) -> bool:
    return bool(KINDS[ord(character)] == PUNCTUATION)


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if character in APOSTROPHES:
        return APOSTROPHE
    if category == "Cf" or (not character.isascii() and _is_decoration(character)):
        return INVISIBLE
    if category[0] == "M" or character in "\uff9e\uff9f":
        return MARK
    if category[0] in "LN":
        is_unspaced = character >= "\u0e00" and re.match(f"[{UNSPACED}]", character)
        return SOLO if is_unspaced else LETTER
    if category in ("So", "Cn"):  # Emoji, even those newer than this Python.
        return SOLO
    return PUNCTUATION if category[0] in "PS" else SPACE


def _is_decoration(character: str) -> bool:
    """Variation selectors, skin tones and fillers, which do not change a word."""
    point = ord(character)
    in_range = 0xFE00 <= point <= 0xFE0F or 0xE0100 <= point <= 0xE01EF
    return in_range or 0x1F3FB <= point <= 0x1F3FF or character in "\u034f\u115f\u1160\u3164\uffa0"


KINDS[:128] = [_kind(chr(point)) for point in range(128)]
KINDS[JOINED + 0xF8 :] = LETTER
