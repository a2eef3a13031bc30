"""Which texts are copies of each other: but for case, spacing and punctuation, or nearly."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise

import numpy as np

from textclf.core.kernel import Kernel
from textclf.core.rows import Ints
from textclf.document import Document
from textclf.features.batches import batches
from textclf.runs import Utf8, texts_of

# For each byte of UTF-8: itself in lower case, or 0 for ASCII's spaces and punctuation.
FOLDED = np.array(
    [bytes([n]).lower()[0] * (n > 127 or chr(n).isalnum()) for n in range(256)], np.uint8
)
WIDE_RUN = re.compile("[^\0-\x7f][^\0-\x7f]*")  # Written so, it is found far sooner than with +.
# Invisible characters, and the punctuation and spaces of the main scripts.
WIDE_FILLER = re.compile(
    "[\x80-\xbf\u060c\u061f\u0964\u2000-\u206f\u3000-\u3003\u3008-\u3011\ud800-\udfff\ufeff]"
)
SKETCHED_BYTES = 2_000
BUCKETS, BAND = 32, 4
NEAR = 0.7  # The share of their runs of six letters that two near copies have in common.
EMPTY = 0x7FFF


def essences(texts: Utf8) -> list[bytes]:
    """What copies have in common. Changing this changes the model format, which stores digests."""
    found, bits = _folded(Utf8(texts.data.copy(), texts.edges.copy()))
    wide = np.flatnonzero(bits > 127)
    tidied = map(_without_wide_filler, texts.at(wide))
    for row, essence in zip(wide.tolist(), _folded(Utf8.of(tidied))[0], strict=True):
        found[row] = essence
    bare = np.flatnonzero([not essence for essence in found])  # Nothing but punctuation.
    for row, text in zip(bare.tolist(), texts.at(bare), strict=True):
        found[row] = _normalized(text).strip().encode("utf-8", "replace")
    return found


def _folded(texts: Utf8) -> tuple[list[bytes], Ints]:
    """With all the bits that each one's bytes have between them. This spoils `texts`."""
    bits = np.zeros(len(texts.edges) - 1, np.uint8)
    _fold.sized(len(texts.data))(*texts, FOLDED, bits)
    whole, ends = texts.data[: texts.edges[-1]].tobytes(), texts.edges.tolist()
    return [whole[start:stop] for start, stop in pairwise(ends)], bits


def _normalized(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", text).upper().casefold()


def _without_wide_filler(text: str) -> str:
    return WIDE_RUN.sub(_folded_run, unicodedata.normalize("NFKC", text))


def _folded_run(run: re.Match[str]) -> str:
    return WIDE_FILLER.sub("", run[0].upper().casefold())


def _digests(some: Iterable[bytes]) -> Ints:
    return np.frombuffer(b"".join([hashlib.sha256(one).digest()[:8] for one in some]), "<i8")


def digests(documents: Iterable[Document]) -> Ints:
    """A number for each document, equal for copies."""
    texts = map(texts_of, batches(documents))
    return _digests(chain.from_iterable(map(essences, texts)))


def signatures(batch: Sequence[Document]) -> tuple[Ints, Ints]:
    """Each document's digest, and its sketch for finding near copies."""
    some = essences(texts_of(batch))
    starts = [one[:SKETCHED_BYTES] for one in some]
    letters, sketches = b"".join(starts), np.full((len(starts), BUCKETS), EMPTY, np.int16)
    bounds = np.cumsum([0, *map(len, starts)])
    _sketch.sized(2 * len(letters))(np.frombuffer(letters, np.uint8), bounds, sketches)
    return _digests(some), sketches


def firsts(keys: Ints) -> Ints:
    """For each key, the place of the first that equals it."""
    order, places = np.argsort(keys), np.empty(len(keys), np.int64)
    starts = np.flatnonzero(np.diff(keys[order], prepend=keys[order[:1]] - 1))
    places[order] = np.minimum.reduceat(order, starts).repeat(np.diff(starts, append=len(keys)))
    return places


def families(originals: Ints, sketches: Ints, largest: int) -> Ints:
    """Like `originals`, but with near copies together too.

    A family past `largest` shares a template, and not a text, so it is left apart.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    everyone = np.arange(len(originals))
    links = [np.stack([everyone, originals])]
    for start in range(0, BUCKETS, BAND):
        leaders = firsts(sketches[:, start : start + BAND].copy().view(np.int64)[:, 0])
        rows = np.flatnonzero(leaders != everyone)
        own, theirs = sketches[rows], sketches[leaders[rows]]
        used = (own != EMPTY) | (theirs != EMPTY)
        rows = rows[((own == theirs) & used).sum(axis=1) > NEAR * used.sum(axis=1)]
        links.append(np.stack([rows, leaders[rows]]))
    ends = np.hstack(links)
    graph = coo_array((np.ones(ends.shape[1], bool), tuple(ends)), shape=(len(everyone),) * 2)
    family = connected_components(graph, directed=False)[1]
    return np.where(np.bincount(family)[family] > largest, originals, firsts(family))


@Kernel
def _fold(letters: Ints, bounds: Ints, folded: Ints, bits: Ints) -> None:
    """In place."""
    start = size = 0
    for text in range(1, len(bounds)):
        own = 0
        for byte in letters[start : bounds[text]]:
            letters[size & 0x7FFFFFFF] = kept = folded[byte]
            size, own = size + (kept != 0), own | byte
        start, bounds[text], bits[text - 1] = bounds[text], size, own


@Kernel
def _sketch(letters: Ints, bounds: Ints, sketches: Ints) -> None:
    """MinHash with one hash: each run of six bytes falls in a bucket, which keeps its least."""
    for text in range(len(sketches)):
        own, run = letters[bounds[text] : bounds[text + 1]], 0
        for k in range(len(own)):
            run = (run << 8 | own[k]) & 0xFFFFFFFFFFFF
            mixed = (run >> 24) * 0x2545F4914F ^ (run & 0xFFFFFF) * 0x5851F42D4D
            bucket, value = mixed >> 30 & (BUCKETS - 1), mixed >> 16 & 0x3FFF
            sketches[text, bucket] = min(sketches[text, bucket], value)
