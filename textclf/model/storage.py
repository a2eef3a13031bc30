"""The model file. docs/file-formats.md gives the format."""

import json
import os
import zipfile
from dataclasses import replace
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from textclf import limits
from textclf.core.calibration import MOST_DAMPING, Calibration
from textclf.errors import LimitError, TextclfError
from textclf.model.archive import Folder, check
from textclf.model.block import Block
from textclf.model.decision import Decision, positive_index
from textclf.model.fingerprint import Fingerprint
from textclf.streams import Expansion, open_zip

if TYPE_CHECKING:
    from textclf.model.model import Model

FORMAT = "textclf-model"
FORMAT_VERSION = 2
MOST_PARTS = 64
PLAIN_TYPES = str, int, float, bool


def write(model: "Model", file: IO[bytes]) -> None:
    save_in(folder := Folder({"format": FORMAT, "version": FORMAT_VERSION}), model)
    # Opening a member by name gives it a fixed date, so the same model is the same bytes.
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open("model.json", "w") as member:
            member.write(json.dumps(folder.about, indent=1).encode())
        for name, array in folder.written.items():
            with archive.open(name, "w") as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def save_in(folder: Folder, model: "Model") -> None:
    are_plain = all(type(label) in PLAIN_TYPES for label in model.labels)
    thresholds = [model.decision.thresholds.get(n) for n in range(len(model.labels))]
    folder.about.update(
        labels=model.labels if are_plain else model.names,
        prior=model.prior.tolist(),
        weights=model.calibration.weights.tolist(),
        offsets=model.calibration.offsets.tolist(),
        damping=model.calibration.damping,
        decision=vars(model.decision) | {"thresholds": thresholds},
        blocks=[{"kind": block.kind} for block in model.blocks],
        fingerprints=len(model.fingerprints),
        info=model.info,
    )
    for number, block in enumerate(model.blocks):
        block.save(folder.inside(str(number), folder.about["blocks"][number]))
    for number, fingerprint in enumerate(model.fingerprints):
        folder.put(f"fingerprint{number}", fingerprint.bits)


def read(file: IO[bytes], name: str, make: type["Model"]) -> "Model":
    try:
        expansion = Expansion(file.seek(0, os.SEEK_END))
        with open_zip(file, expansion) as archive:
            if expansion.unpacked > limits.MODEL_BYTES:
                raise LimitError(f"It is past the limit of {limits.MODEL_BYTES >> 20} MiB.")
            return load_from(Folder(_description(archive), archive), make)
    except TextclfError as error:
        raise type(error)(f"{name}: {error}") from None
    except Exception as error:  # Whatever is wrong inside it, the remedy is the same.
        raise TextclfError(
            f"{name} is damaged, or is not a textclf model or profile ({error}). "
            "Name a file that `train -o` or `learn` wrote, or make it again."
        ) from error


def _description(archive: zipfile.ZipFile) -> dict[str, Any]:
    check(archive.getinfo("model.json").file_size < 16 * limits.MIB, "description")
    about: dict[str, Any] = json.loads(archive.read("model.json"))
    check(about["format"] == FORMAT and about["version"] >= 1, "format")
    if about["version"] > FORMAT_VERSION:
        raise TextclfError(
            f"It has format version {about['version']}, which is newer than this textclf "
            "can read. Upgrade textclf."
        )
    return _from_format_1(about) if about["version"] == 1 else about


def _from_format_1(about: dict[str, Any]) -> dict[str, Any]:
    """Its scorers are blocks of terms, with their arrays in the same places."""
    thresholds = [None] * len(about["labels"])
    thresholds[positive_index(about["labels"])] = about["threshold"]
    return about | {
        "blocks": [
            scorer | {"kind": "terms", "shapes": False, "scopes": False, "standard": None}
            for scorer in about["scorers"]
        ],
        "weights": [about["slope"]] * len(about["scorers"]),
        "damping": 0,
        "decision": vars(Decision()) | {"thresholds": thresholds},
        "fingerprints": 0,
        "info": about["info"] | {"format_version": 1},
    }


def load_from(folder: Folder, make: type["Model"]) -> "Model":
    about = folder.about
    labels, count = about["labels"], len(about["blocks"])
    check(isinstance(labels, list) and all(type(one) in PLAIN_TYPES for one in labels), "labels")
    check(2 <= len(set(labels)) == len(labels) <= limits.LABELS, "labels")
    check(0 < count <= MOST_PARTS and about["fingerprints"] <= MOST_PARTS, "description")
    check(isinstance(about["info"], dict) and 0 <= about["damping"] <= MOST_DAMPING, "description")
    prior, offsets = (folder.numbers(name, len(labels)) for name in ("prior", "offsets"))
    calibration = Calibration(folder.numbers("weights", count), offsets, float(about["damping"]))
    decision = _decision(about["decision"], len(labels))
    check(
        prior.min() > 0 and calibration.weights.min() >= 0 < calibration.weights.max(),
        "calibration",
    )
    check(prior.max() < 1 or not decision.several, "prior")
    folder = replace(folder, labels=len(labels))
    blocks = [_block(folder.inside(str(n), one)) for n, one in enumerate(about["blocks"])]
    bits = [folder.array(f"fingerprint{n}", np.uint8, None) for n in range(about["fingerprints"])]
    check(all(map(len, bits)), "fingerprint")
    fingerprints = [*map(Fingerprint, bits)]
    return make(labels, blocks, calibration, prior, decision, about["info"], fingerprints)


def _decision(about: dict[str, Any], labels: int) -> Decision:
    thresholds = {n: float(p) for n, p in enumerate(about["thresholds"]) if p is not None}
    are_shares = all(0 <= p <= 1 for p in (*thresholds.values(), about["unsure_below"]))
    check(are_shares and len(about["thresholds"]) == labels, "threshold")
    flags = bool(about["several"]), bool(about["at_least_one"])
    return Decision(thresholds, *flags, float(about["unsure_below"]))


def _block(folder: Folder) -> Block:
    if folder.about["kind"] not in Block.kinds:
        raise TextclfError("It has a kind of block that this textclf lacks. Upgrade textclf.")
    return Block.kinds[folder.about["kind"]].load(folder)
