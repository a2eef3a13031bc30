"""The model file: a zip of JSON and NumPy arrays. docs/file-formats.md gives the format."""

import json
import os
import zipfile
from dataclasses import dataclass
from typing import IO, Any

import numpy as np

from textclf import limits
from textclf.core.calibration import Calibration
from textclf.core.network import ACTIVATIONS, Network
from textclf.core.rows import Floats, Numbers
from textclf.errors import LimitError, TextclfError
from textclf.features.batches import TermSettings
from textclf.features.trie import FRAGMENT, NONE, ROOTS, Trie
from textclf.features.vocabulary import Vocabulary
from textclf.features.weighting import Weighting
from textclf.model.scorer import Scorer
from textclf.streams import Expansion, open_zip

FORMAT = "textclf-model"
FORMAT_VERSION = 1


@dataclass(frozen=True, repr=False, eq=False)
class Contents:
    """All that a model file holds."""

    labels: list[str]
    scorers: list[Scorer]  # Their scores add up. A profile's correction is a second one.
    calibration: Calibration
    prior: Floats
    threshold: float | None  # For two labels; None means the likelier one.
    info: dict[str, Any]


def write(model: Contents, file: IO[bytes]) -> None:
    description = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "labels": model.labels,
        "prior": model.prior.tolist(),
        "threshold": model.threshold,
        "slope": model.calibration.slope,
        "offsets": model.calibration.offsets.tolist(),
        "scorers": [_described(scorer) for scorer in model.scorers],
        "info": model.info,
    }
    # Opening a member by name gives it a fixed date, so the same model is the same bytes.
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open("model.json", "w") as member:
            member.write(json.dumps(description, indent=1).encode())
        for number, scorer in enumerate(model.scorers):
            for name, array in _arrays(scorer).items():
                with archive.open(f"{number}/{name}.npy", "w") as member:
                    np.lib.format.write_array(member, _smallest(array), allow_pickle=False)


def _described(scorer: Scorer) -> dict[str, Any]:
    settings, weighting = scorer.vocabulary.settings, scorer.weighting
    return {
        "ngram_range": settings.ngram_range,
        "char_range": settings.char_range,
        "headers": settings.headers,
        "frequency": weighting.frequency,
        "unit_length": weighting.unit_length,
        "padding": weighting.padding,
        "reach": scorer.reach,
        "layers": len(scorer.network.weights),
        "activation": scorer.network.activation,
    }


def _arrays(scorer: Scorer) -> dict[str, Numbers]:
    vocabulary, network = scorer.vocabulary, scorer.network.times(scorer.weight)
    words = "".join([f"{word}\n" for word in vocabulary.words]).encode()
    return {
        "words": np.frombuffer(words, np.uint8),
        "parent_steps": np.diff(vocabulary.trie.parents, prepend=0).astype(np.int32),
        "symbols": vocabulary.trie.symbols,
        "is_term": vocabulary.is_term,
        "document_counts": scorer.document_counts,
        "scales": scorer.weighting.scales,
        **{f"weights{layer}": array for layer, array in enumerate(network.weights)},
        **{f"biases{layer}": array for layer, array in enumerate(network.biases)},
    }


def _smallest(array: Numbers) -> Numbers:
    """The array in 16 bits, if that loses nothing."""
    if array.itemsize <= 2:
        return array
    with np.errstate(over="ignore"):
        small = array.astype(np.float16 if array.dtype.kind == "f" else np.int16)
    return small if np.array_equal(small, array) else array


def read(file: IO[bytes], name: str) -> Contents:
    try:
        expansion = Expansion(file.seek(0, os.SEEK_END))
        with open_zip(file, expansion) as archive:
            if expansion.unpacked > limits.MODEL_BYTES:
                raise LimitError(f"It is past the limit of {limits.MODEL_BYTES >> 20} MiB.")
            return _contents(archive)
    except TextclfError as error:
        raise type(error)(f"{name}: {error}") from None
    except Exception as error:  # Whatever is wrong inside it, the remedy is the same.
        raise TextclfError(
            f"{name} is damaged, or is not a textclf model or profile ({error}). "
            "Name a file that `train -o` or `learn` wrote, or make it again."
        ) from error


def _check(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"bad {what}")


def _contents(archive: zipfile.ZipFile) -> Contents:
    _check(archive.getinfo("model.json").file_size < 16 * limits.MIB, "description")
    description = json.loads(archive.read("model.json"))
    _check(description["format"] == FORMAT and description["version"] >= 1, "format")
    if description["version"] > FORMAT_VERSION:
        raise TextclfError(
            f"It has format version {description['version']}, which is newer than this textclf "
            "can read. Upgrade textclf."
        )
    labels, threshold = description["labels"], description["threshold"]
    _check(isinstance(labels, list) and all(isinstance(label, str) for label in labels), "labels")
    _check(2 <= len(set(labels)) == len(labels) <= limits.LABELS, "labels")
    _check(threshold is None or 0 <= threshold <= 1, "threshold")
    prior, offsets = (np.array(description[key], np.float64) for key in ("prior", "offsets"))
    _check(prior.shape == offsets.shape == (len(labels),), "calibration")
    slope = float(description["slope"])
    _check(np.isfinite([*prior, *offsets, slope]).all() and min(*prior, slope) > 0, "calibration")
    _check(description["scorers"] and isinstance(description["info"], dict), "description")
    scorers = [
        _scorer(_Members(archive, f"{number}/"), about, len(labels))
        for number, about in enumerate(description["scorers"])
    ]
    calibration = Calibration(slope, offsets)
    return Contents(labels, scorers, calibration, prior, threshold, description["info"])


@dataclass
class _Members:
    archive: zipfile.ZipFile
    prefix: str

    def array(self, name: str, dtype: Any, *shape: int | None) -> Numbers:
        """Kernels do not check their indices, so nothing is taken on trust."""
        with self.archive.open(f"{self.prefix}{name}.npy") as member:
            array = np.lib.format.read_array(member, allow_pickle=False)
            _check(not member.read(1), name)  # Reaching the end also tests the checksum.
        sizes = zip(shape, array.shape, strict=True)
        _check(all(wanted in (None, size) for wanted, size in sizes), f"shape of {name}")
        array = array.astype(dtype, order="C", casting="safe", copy=False)
        _check(array.dtype.kind != "f" or np.isfinite(array).all(), name)
        return array


def _scorer(members: _Members, about: dict[str, Any], labels: int) -> Scorer:
    vocabulary = _vocabulary(members, about)
    _check(about["frequency"] in ("presence", "count", "log"), "weighting")
    _check(0 <= about["padding"] < np.inf and about["activation"] in ACTIVATIONS, "settings")
    _check(about["reach"] is None or isinstance(about["reach"], int), "reach")
    scales = members.array("scales", np.float32, len(vocabulary))
    weighting = Weighting(
        scales, about["frequency"], bool(about["unit_length"]), float(about["padding"])
    )
    weights, biases, width = [], [], len(vocabulary)
    for layer in range(about["layers"]):
        weights.append(
            members.array(f"weights{layer}", float if layer else np.float32, width, None)
        )
        width = weights[-1].shape[1]
        biases.append(members.array(f"biases{layer}", float, width))
        _check(0 < width <= limits.LAYER_UNITS, "layer")
    _check(weights and (width == labels or (width, labels) == (1, 2)), "output layer")
    counts = members.array("document_counts", np.int32, len(vocabulary))
    network = Network(weights, biases, about["activation"])
    return Scorer(vocabulary, weighting, network, counts, about["reach"])


def _vocabulary(members: _Members, about: dict[str, Any]) -> Vocabulary:
    words = members.array("words", np.uint8, None).tobytes().decode().split("\n")[:-1]
    parents = np.cumsum(members.array("parent_steps", np.int32, None), dtype=np.int32)
    symbols = members.array("symbols", np.int32, len(parents))
    is_term = members.array("is_term", np.bool_, len(parents))
    top = len(ROOTS)
    _check(len(parents) >= top and not is_term[:top].any(), "tree")
    _check((parents[:top] == NONE).all() and (symbols[:top] == NONE).all(), "tree")
    _check(
        ((parents >= 0) & (parents < np.arange(len(parents))) & (symbols >= 0))[top:].all(), "tree"
    )
    trie = Trie(parents, symbols)
    is_character = trie.roots_and_depths[0] == FRAGMENT
    _check((symbols < np.where(is_character, 0x110000, len(words))).all(), "symbols")
    char_range = about["char_range"] and _sizes(*about["char_range"])
    settings = TermSettings(_sizes(*about["ngram_range"]), char_range, bool(about["headers"]))
    return Vocabulary(settings, words, trie, is_term)


def _sizes(low: int, high: int) -> tuple[int, int]:
    _check(1 <= low <= high <= limits.NGRAM_LENGTH, "n-gram lengths")
    return int(low), int(high)
