"""Which texts a model was trained on, in a form that gives none of them away.

It is a Bloom filter of ten bits for each text. About one other text in a hundred passes it too, so
it cannot even confirm a guess.
"""

from dataclasses import dataclass

import numpy as np

from textclf.core.rows import Bools, Ints

BITS_EACH, PROBES = 10, 6


@dataclass(frozen=True, eq=False)
class Fingerprint:
    bits: Ints  # Packed in bytes.

    @classmethod
    def of(cls, digests: Ints) -> "Fingerprint":
        flags = np.zeros(
            8 * (BITS_EACH * (np.count_nonzero(np.diff(np.sort(digests))) + 1) // 8 + 1), np.bool_
        )
        flags[_places(digests, len(flags))] = True
        return cls(np.packbits(flags))

    def holds(self, digests: Ints) -> Bools:
        places = _places(digests, 8 * len(self.bits))
        return np.asarray((self.bits[places >> 3] >> (7 - (places & 7)) & 1).all(axis=0))


def _places(digests: Ints, size: int) -> Ints:
    probes = np.arange(PROBES)[:, None]
    places: Ints = ((digests & 0xFFFFFFFF) + probes * (digests >> 32) + probes**3) % size
    return places
