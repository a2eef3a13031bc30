"""Making blocks on the same terms small and quick: pruned together, and the linear ones summed."""

from collections.abc import Sequence

import numpy as np

from textclf.core.network import Network
from textclf.core.rows import Bools, Floats, Ints, Numbers
from textclf.core.selection import largest
from textclf.features.familiarity import Standard
from textclf.features.terms import Terms
from textclf.features.vocabulary import Vocabulary
from textclf.model import TermBlock

COMMON_WORDS = 3_000


def strongest(terms: Terms, networks: Sequence[Network], count: int | None) -> Bools:
    """The terms that move scores most over a corpus. None keeps all that training saw."""
    if count is None:
        return terms.document_counts > 0
    layers = (one.weights[0] for one in _summed(networks, np.ones(len(networks)))[0])
    importance = sum(np.einsum("ij,ij->i", layer, layer) for layer in layers)
    importance = importance * terms.document_counts * np.square(terms.weighting.scales)
    return best_of(importance, terms.vocabulary, terms.document_counts, count, count)


def best_of(
    importance: Numbers, vocabulary: Vocabulary, holding: Ints, count: int, in_model: int
) -> Bools:
    """The commonest words stay, weak or not, so that the model still knows its own language."""
    words = np.flatnonzero(vocabulary.is_single_word & (holding > 0))
    words = words[np.argsort(-holding[words], kind="stable")]
    importance[words[: min(in_model // 3, COMMON_WORDS)]] = np.inf
    kept: Bools = largest(importance, count) & (importance > 0)
    return kept if kept.any() else np.arange(len(kept)) < count


def narrowed(
    blocks: Sequence[TermBlock], kept: Bools, standard: Standard | None = None
) -> list[TermBlock]:
    terms = blocks[0].terms.narrowed(kept, standard)
    layers = (one.network.with_first_layer(one.network.weights[0][kept]) for one in blocks)
    return [TermBlock(terms, network) for network in layers]


def compact(
    blocks: Sequence[TermBlock], weights: Floats, kept: Bools
) -> tuple[list[TermBlock], Floats]:
    """Blocks and weights that give the same sum, but for rounding."""
    blocks = narrowed(blocks, kept)
    terms = blocks[0].terms
    networks, weights = _summed([one.network for one in blocks], weights)
    if terms.weighting.unit_length:  # Raw counts can need more than 16 bits.
        terms = terms.with_scales(_in_16_bits(terms.weighting.scales))
        networks = [one.with_first_layer(_in_16_bits(one.weights[0])) for one in networks]
    return [TermBlock(terms, network) for network in networks], weights


def _summed(networks: Sequence[Network], weights: Floats) -> tuple[list[Network], Floats]:
    """If the first network is linear, it takes in the other linear ones."""
    (first, *others), apart = networks, [0]
    for number, other in enumerate(others, 1):
        if first.is_linear and other.is_linear:
            share = float(weights[number] / weights[0])
            layer = first.weights[0] + share * other.weights[0]
            first = Network([layer], [first.biases[0] + share * other.biases[0]])
        else:
            apart.append(number)
    return [first, *(networks[number] for number in apart[1:])], weights[apart]


def _in_16_bits(array: Floats) -> Floats:
    """Rounded to what 16 bits hold, which halves the file."""
    return array.astype(np.float16).astype(np.float32)
