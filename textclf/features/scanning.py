"""Finding where the tokens are in a batch of texts, in one pass over their bytes."""

import random
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from textclf.core.kernel import kernel_calling
from textclf.core.rows import Ints
from textclf.features.characters import (
    APOSTROPHE,
    INVISIBLE,
    JOINED,
    LETTER,
    MARK,
    PUNCTUATION,
    SPACE,
    kinds_covering,
)

DIGEST_BITS = 62
_MASK = (1 << DIGEST_BITS) - 1
# Random, so that no text can be written to collide. Two spellings do so once in 2^62 runs.
_MULTIPLIER = random.SystemRandom().getrandbits(DIGEST_BITS) | 1
_JOINED = 0xF8  # UTF-8 has no byte from here. They stand for the marks inside an address.

# A token is a run of characters of one group. Each mark of punctuation is a group of its own.
_GAP, _WORD = 0, 1
_QUOTE, _AT = b"'@"
_ASCII_GROUPS = np.array(
    [{SPACE: _GAP, LETTER: _WORD}.get(kind, n) for n, kind in enumerate(kinds_covering([])[:128])],
    np.uint8,
)


class Scan(NamedTuple):
    """After each text's tokens comes one more, with the digest 0."""

    digests: Ints  # Equal for tokens that are spelled alike.
    spans: Ints  # Each token's start and stop in its own text.
    bounds: Ints  # Which tokens are each text's.


def as_utf8(texts: Sequence[str]) -> tuple[Ints, Ints]:
    """The texts' bytes, end to end, and where each text's are."""
    parts = [text.encode("utf-8", "surrogatepass") for text in texts]
    return np.frombuffer(bytearray().join(parts), np.uint8), np.fromiter(
        chain([0], map(len, parts)), np.int64
    ).cumsum()


def scan(texts: Sequence[str], addresses: int = 0) -> Scan:
    """In the first `addresses` texts, a mail address is one token."""
    (data, edges), kinds = as_utf8(texts), kinds_covering(texts)
    if with_signs := [number for number in range(addresses) if "@" in texts[number]]:
        owners = np.array(with_signs)
        starts, stops = edges[owners], edges[owners + 1]
        _join_addresses.sized(int((stops - starts).sum()))(data, kinds, starts, stops)
    room, bounds = len(data) + len(texts) + 2, np.zeros(len(edges), np.int64)
    digests, spans = np.empty(room, np.int64), np.empty((room, 2), np.int32)
    _scan.sized(3 * len(data))(
        data, edges, kinds, _ASCII_GROUPS, _MULTIPLIER, digests, spans.reshape(-1), bounds
    )
    return Scan(digests[1 : bounds[-1] + 1], spans[1 : bounds[-1] + 1], bounds)


def _point_at(data: Ints, at: int) -> int:
    """The character that starts at this byte."""
    point: int = 0 + data[at]
    if point < 0x80 or point >= _JOINED:
        return point if point < 0x80 else JOINED + point
    more = 1 + (point >= 0xE0) + (point >= 0xF0)
    point &= 0x3F >> more
    for later in range(at + 1, at + more + 1):
        point = point << 6 | data[later] & 0x3F
    return point


def _is_letter(data: Ints, at: int, kinds: Ints) -> bool:
    return at < len(data) and bool(kinds[_point_at(data, at)] == LETTER)


def _group(point: int, data: Ints, at: int, kinds: Ints, before: int) -> int:
    """For any character. One that stands alone gets a group that no other has."""
    kind = kinds[point]
    if kind == LETTER or (kind == INVISIBLE and before == _WORD):
        return _WORD
    if kind == APOSTROPHE and before == _WORD:
        width = 1 + (point >= 0x80) + (point >= 0x800)
        return _WORD if _is_letter(data, at + width, kinds) else -1 - at
    if kind in (SPACE, INVISIBLE):
        return _GAP
    return before if kind == MARK else point if kind == PUNCTUATION else -1 - at


@kernel_calling(_point_at, _is_letter, _group)
def _scan(
    data: Ints,
    edges: Ints,
    kinds: Ints,
    ascii_groups: Ints,
    multiplier: int,
    digests: Ints,
    spans: Ints,
    bounds: Ints,
) -> None:
    """Tokens are numbered from 1. Where one ends cannot be predicted, so nothing branches on it:
    each byte writes, and what a gap writes is later written over."""
    count = spans[2] = 0
    for text in range(len(edges) - 1):
        own = data[edges[text] : edges[text + 1]]
        before = digest = place = 0
        for at in range(len(own)):
            point = 0 + own[at]
            if point < 0x80 and point != _QUOTE:
                group = 0 + ascii_groups[point]
            elif 0x80 <= point < 0xC0:  # Part of the character before.
                continue
            else:
                point = _point_at(own, at)
                group = _group(point, own, at, kinds, before)
            is_new, is_gap = group != before, group == _GAP
            count += is_new & (not is_gap)
            digest = ((0 if is_new else digest) ^ point) * multiplier & _MASK
            place, before, row = place + 1, group, (count + is_gap) & _MASK
            digests[row], spans[2 * row + 1], spans[(2 * count + 2) & _MASK] = digest, place, place
        count += 1
        digests[count], spans[2 * count + 2], bounds[text + 1] = 0, 0, count


@kernel_calling(_point_at, _is_letter)
def _join_addresses(data: Ints, kinds: Ints, starts: Ints, stops: Ints) -> None:
    """Each walk from an @ ends at the next one or at a joined mark, so the work is linear."""
    for text in range(len(starts)):
        own = data[starts[text] : stops[text]]
        for sign in range(len(own)):
            if own[sign] != _AT:
                continue
            first = last = sign
            characters = marks = 0
            for at in range(sign - 1, -1, -1):
                if 0x80 <= own[at] < 0xC0:
                    continue
                if (characters := characters + 1) > 64 or own[at] >= _JOINED:
                    break
                if _is_letter(own, at, kinds):
                    first = at
                elif own[at] not in (43, 45, 46, 95):  # + - . _
                    break
            for at in range(sign + 1, len(own)):
                if 0x80 <= own[at] < 0xC0:
                    continue
                if _is_letter(own, at, kinds):
                    last, marks = at, 0
                elif own[at] not in (45, 46) or (marks := marks + 1) > 2 or last == sign:
                    break
            for at in range(first, last if first < sign < last else first):
                if own[at] < 0x80 and kinds[own[at]] != LETTER:
                    own[at] = _JOINED | own[at] & 7
