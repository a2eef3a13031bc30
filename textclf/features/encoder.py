"""A pretrained sentence encoder, run by ONNX Runtime. Only its weights and its vocabulary are
read, and never any code."""

import hashlib
import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from textclf.core.rows import Floats
from textclf.document import notes
from textclf.errors import TextclfError

# Not a quantized one, whose answer for a text depends on the others in its batch.
NETWORK_FILES = "onnx/model.onnx", "model.onnx"
MOST_PIECES, MOST_CHARACTERS = 256, 4_000
BATCH_TEXTS = 32


class Encoder:
    """A text's vector is the mean of its word pieces', at unit length."""

    def __init__(self, name: str, revision: str | None, network: bytes, vocabulary: bytes) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self.name, self.revision = name, revision
        self.checksum = hashlib.sha256(hashlib.sha256(network).digest() + vocabulary).hexdigest()
        self._session = onnxruntime.InferenceSession(network, providers=["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_str(vocabulary.decode())
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MOST_PIECES)
        self._has_warned = False

    def pieces(self, texts: Sequence[str]) -> list[Any]:
        short = [text[:MOST_CHARACTERS].encode("utf-8", "replace").decode() for text in texts]
        pieces: list[Any] = self._tokenizer.encode_batch(short)
        if not self._has_warned and any(len(one) == MOST_PIECES for one in pieces):
            self._has_warned = True
            notes.info("The encoder reads the first %d word pieces of a long text.", MOST_PIECES)
        return pieces

    def piece_vectors(self, pieces: Sequence[Any]) -> Floats:
        """Texts by pieces by dimensions, scaled so that each text's add up to its vector."""
        ids, mask = np.zeros((2, len(pieces), max(map(len, pieces))), np.int64)
        for row, one in enumerate(pieces):
            ids[row, : len(one)], mask[row, : len(one)] = one.ids, 1
        given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        inputs = {one.name: given[one.name] for one in self._session.get_inputs()}
        vectors: Floats = self._session.run(None, inputs)[0] * mask[:, :, None].astype(np.float32)
        vectors /= np.linalg.norm(vectors.sum(axis=1), axis=1)[:, None, None] + 1e-12
        return vectors

    def vectors(self, texts: Sequence[str]) -> Floats:
        distinct = sorted(set(texts), key=lambda text: (len(text), text)) or [""]
        starts, parts = range(0, len(distinct), BATCH_TEXTS), []
        for start in tqdm(starts, "Encoding", disable=None, leave=False, delay=1):
            some = self.pieces(distinct[start : start + BATCH_TEXTS])
            parts.append(self.piece_vectors(some).sum(axis=1))
        rows = {text: row for row, text in enumerate(distinct)}
        return np.concatenate(parts)[[rows[text] for text in texts]]


@lru_cache(maxsize=2)
def open_encoder(name: str, revision: str | None = None) -> Encoder:
    """From a folder, or else from Hugging Face."""
    try:
        if os.path.isdir(name):
            files = _in_folder(Path(name := os.path.abspath(name)))
        else:
            files = _downloaded(name, revision)
            revision = files[1].parent.name
        return Encoder(name, revision, *(file.read_bytes() for file in files))
    except ImportError:
        raise TextclfError(
            "An encoder needs textclf's `encoder` extra: pip install '.[encoder]'."
        ) from None
    except Exception as error:  # Each library has its own.
        reason = (str(error).strip().splitlines() or [""])[0][:150]
        raise TextclfError(
            f"Cannot open the encoder {name} ({reason}). Check its name and the network, or name "
            f"a folder that holds tokenizer.json and {NETWORK_FILES[0]}."
        ) from error


def _in_folder(folder: Path) -> tuple[Path, Path]:
    networks = [folder / name for name in NETWORK_FILES]
    return next(filter(Path.exists, networks), networks[0]), folder / "tokenizer.json"


def _downloaded(name: str, revision: str | None) -> tuple[Path, Path]:
    from huggingface_hub import hf_hub_download

    vocabulary = Path(hf_hub_download(name, "tokenizer.json", revision=revision))
    return Path(
        hf_hub_download(name, NETWORK_FILES[0], revision=vocabulary.parent.name)
    ), vocabulary
