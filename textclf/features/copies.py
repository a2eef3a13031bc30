"""Which texts are copies of each other: but for case, spacing and punctuation, or nearly."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np

from textclf.core.kernel import Kernel
from textclf.core.rows import Ints
from textclf.document import Document
from textclf.features.batches import batches
from textclf.parallel import in_threads

ASCII_FILLER = bytes(point for point in range(128) if not chr(point).isalnum())
# Invisible characters, and the punctuation and spaces of the main scripts.
WIDE_FILLER = re.compile(
    "[\x80-\xbf\u060c\u061f\u0964\u2000-\u206f\u3000-\u3003\u3008-\u3011\ufeff]"
)
SKETCHED_BYTES = 2_000
BUCKETS, BAND = 32, 4
NEAR = 0.7  # The share of their runs of six letters that two near copies have in common.
EMPTY = 0x7FFF


def essence(text: str) -> bytes:
    """What copies have in common. Changing this changes the model format, which stores digests."""
    if text.isascii():
        return text.encode().lower().translate(None, ASCII_FILLER) or text.strip().encode()
    text = unicodedata.normalize("NFKC", text).upper().casefold()
    letters = WIDE_FILLER.sub("", text).encode("utf-8", "replace").translate(None, ASCII_FILLER)
    return letters or text.strip().encode("utf-8", "replace")


def _digests(essences: Iterable[bytes]) -> Ints:
    return np.frombuffer(b"".join([hashlib.sha256(e).digest()[:8] for e in essences]), "<i8")


def digests(documents: Iterable[Document]) -> Ints:
    """A number for each document, equal for copies."""
    return _digests(essence(document.text) for document in documents)


def signatures(documents: Iterable[Document]) -> tuple[Ints, Ints]:
    """Each document's digest, and its sketch for finding near copies."""
    some_digests, sketches = zip(*in_threads(_signatures, batches(documents)), strict=True)
    return np.concatenate(some_digests), np.concatenate(sketches)


def _signatures(documents: Sequence[Document]) -> tuple[Ints, Ints]:
    essences = [essence(document.text) for document in documents]
    starts = [one[:SKETCHED_BYTES] for one in essences]
    letters, sketches = b"".join(starts), np.full((len(starts), BUCKETS), EMPTY, np.int16)
    bounds = np.cumsum([0, *map(len, starts)])
    _sketch.sized(2 * len(letters))(np.frombuffer(letters, np.uint8), bounds, sketches)
    return _digests(essences), sketches


def firsts(keys: Ints) -> Ints:
    """For each key, the place of the first that equals it."""
    _, places, which = np.unique(keys, return_index=True, return_inverse=True)
    return places[which]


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
def _sketch(letters: Ints, bounds: Ints, sketches: Ints) -> None:
    """MinHash with one hash: each run of six bytes falls in a bucket, which keeps its least."""
    for text in range(len(sketches)):
        own, run = letters[bounds[text] : bounds[text + 1]], 0
        for k in range(len(own)):
            run = (run << 8 | own[k]) & 0xFFFFFFFFFFFF
            mixed = (run >> 24) * 0x2545F4914F ^ (run & 0xFFFFFF) * 0x5851F42D4D
            bucket, value = mixed >> 30 & (BUCKETS - 1), mixed >> 16 & 0x3FFF
            sketches[text, bucket] = min(sketches[text, bucket], value)
