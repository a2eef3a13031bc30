"""Terms and a network over them, to and from a model file."""

import numpy as np

from textclf import limits
from textclf.core.network import ACTIVATIONS, Network
from textclf.features.familiarity import Standard
from textclf.features.sequences import TermSettings
from textclf.features.terms import Terms
from textclf.features.trie import FRAGMENT, NONE, ROOTS, Trie
from textclf.features.vocabulary import Vocabulary
from textclf.features.weighting import Weighting
from textclf.model.archive import Folder, check


def save_terms(terms: Terms, folder: Folder) -> None:
    """Terms that an earlier block has saved are only referred to."""
    if (owner := folder.shared.setdefault(terms, folder.prefix)) != folder.prefix:
        folder.about["terms_of"] = owner
        return
    vocabulary, weighting = terms.vocabulary, terms.weighting
    folder.about.update(
        ngram_range=vocabulary.settings.ngram_range,
        char_range=vocabulary.settings.char_range,
        headers=vocabulary.settings.headers,
        shapes=vocabulary.settings.shapes,
        scopes=vocabulary.settings.scopes,
        frequency=weighting.frequency,
        unit_length=weighting.unit_length,
        padding=weighting.padding,
        reach=terms.reach,
        standard=terms.standard,
    )
    words = "".join([f"{word}\n" for word in vocabulary.words]).encode()
    folder.put("words", np.frombuffer(words, np.uint8))
    folder.put("parent_steps", np.diff(vocabulary.trie.parents, prepend=0).astype(np.int32))
    folder.put("symbols", vocabulary.trie.symbols)
    folder.put("is_term", vocabulary.is_term)
    folder.put("document_counts", terms.document_counts)
    folder.put("scales", weighting.scales)


def load_terms(folder: Folder) -> Terms:
    about = folder.about
    if "terms_of" in about:
        earlier: Terms = folder.shared[about["terms_of"]]
        return earlier
    vocabulary = _vocabulary(folder)
    check(about["frequency"] in ("presence", "count", "log"), "weighting")
    check(0 <= about["padding"] < np.inf, "padding")
    standard = about["standard"] and Standard(*folder.numbers("standard", 2).tolist())
    check(standard is None or standard.common >= 1, "standard")
    check(about["reach"] is None or isinstance(about["reach"], int), "reach")
    scales = folder.array("scales", np.float32, len(vocabulary))
    weighting = Weighting(
        scales, about["frequency"], bool(about["unit_length"]), float(about["padding"])
    )
    counts = folder.array("document_counts", np.int32, len(vocabulary))
    terms = folder.shared[folder.prefix] = Terms(
        vocabulary, weighting, counts, about["reach"], standard
    )
    return terms


def _vocabulary(folder: Folder) -> Vocabulary:
    words = folder.array("words", np.uint8, None).tobytes().decode().split("\n")[:-1]
    parents = np.cumsum(folder.array("parent_steps", np.int32, None), dtype=np.int32)
    symbols = folder.array("symbols", np.int32, len(parents))
    is_term = folder.array("is_term", np.bool_, len(parents))
    top, about = len(ROOTS), folder.about
    check(len(parents) >= top and not is_term[:top].any(), "tree")
    check((parents[:top] == NONE).all() and (symbols[:top] == NONE).all(), "tree")
    has_parent = (parents >= 0) & (parents < np.arange(len(parents)))
    check((has_parent & (symbols >= 0))[top:].all(), "tree")
    trie = Trie(parents, symbols)
    is_character = trie.roots_and_depths[0] == FRAGMENT
    check((symbols < np.where(is_character, 0x110000, len(words))).all(), "symbols")
    char_range = about["char_range"] and _sizes(*about["char_range"])
    settings = TermSettings(
        _sizes(*about["ngram_range"]),
        char_range,
        bool(about["headers"]),
        shapes=bool(about["shapes"]),
        scopes=bool(about["scopes"]),
    )
    return Vocabulary(settings, words, trie, is_term)


def _sizes(low: int, high: int) -> tuple[int, int]:
    check(1 <= low <= high <= limits.NGRAM_LENGTH, "n-gram lengths")
    return int(low), int(high)


def save_network(network: Network, folder: Folder) -> None:
    folder.about.update(layers=len(network.weights), activation=network.activation)
    for layer, (weights, biases) in enumerate(zip(network.weights, network.biases, strict=True)):
        folder.put(f"weights{layer}", weights)
        folder.put(f"biases{layer}", biases)


def load_network(folder: Folder, width: int) -> Network:
    weights, biases = [], []
    for layer in range(folder.about["layers"]):
        weights.append(folder.array(f"weights{layer}", float if layer else np.float32, width, None))
        width = weights[-1].shape[1]
        biases.append(folder.array(f"biases{layer}", float, width))
        check(0 < width <= limits.LAYER_UNITS, "layer")
    check(weights and (width == folder.labels or (width, folder.labels) == (1, 2)), "output layer")
    check(folder.about["activation"] in ACTIVATIONS, "activation")
    return Network(weights, biases, folder.about["activation"])
