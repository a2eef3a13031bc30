"""Linear weights over a pretrained encoder's vectors."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from textclf.core.network import per_label
from textclf.core.rows import Floats, Numbers
from textclf.errors import TextclfError
from textclf.features.batches import Batch
from textclf.features.characters import is_word
from textclf.model.archive import Folder, check
from textclf.model.block import Block, Credit

if TYPE_CHECKING:
    from textclf.features.encoder import Encoder

PIECES_A_WORD = 2.2  # An encoder spells gibberish, and a language that it lacks, in more.


@dataclass(frozen=True, eq=False)
class EncoderBlock(Block, kind="encoder"):
    name: str
    revision: str | None
    checksum: str
    weights: Floats  # The last row is the bias.

    @property
    def encoder(self) -> "Encoder":
        from textclf.features.encoder import open_encoder

        encoder = open_encoder(self.name, self.revision)
        if encoder.checksum != self.checksum:
            raise TextclfError(
                f"The encoder {self.name} has changed since this model was trained. "
                "Put the old one back, or train again."
            )
        return encoder

    def scores(self, batch: Batch) -> Floats:
        texts = [document.text for document in batch.documents]
        vectors = batch.shared(self.checksum, lambda: self.encoder.vectors(texts))
        return per_label(vectors @ self.weights[:-1] + self.weights[-1])

    def known(self, batch: Batch) -> Numbers:
        known = []
        for one in self.encoder.pieces([document.text for document in batch.documents]):
            pairs = zip(one.tokens, one.word_ids, strict=True)
            words = [word for piece, word in pairs if is_word(piece.lstrip("#▁Ġ"))]
            known.append(0 < len(words) <= PIECES_A_WORD * len(set(words)))
        return np.array(known)

    def credit(self, batch: Batch, direction: Floats, credit: Credit) -> None:
        """The whole text colours each piece's vector, so a word's share is roughly its own."""
        text, origin = batch.documents[0].text, int(batch.starts[0])
        (pieces,), pulls = self.encoder.pieces([text]), per_label(self.weights) @ direction
        shares = self.encoder.piece_vectors([pieces])[0] @ pulls[:-1]
        credit.bias += float(pulls[-1])
        for word, share in zip(pieces.word_ids, shares.tolist(), strict=True):
            if word is None:
                credit.terms["encoder: the whole text", True] += share
                continue
            start, stop = pieces.word_to_chars(word)
            credit.terms[f"{text[start:stop].strip().lower()} (encoder)", False] += share
            credit.spans[origin + start, origin + stop] += share

    def save(self, folder: Folder) -> None:
        folder.about.update(name=self.name, revision=self.revision, checksum=self.checksum)
        folder.put("weights", self.weights)

    @classmethod
    def load(cls, folder: Folder) -> Self:
        about, weights = folder.about, folder.array("weights", np.float32, None, None)
        check(
            weights.shape[1] == folder.labels or (weights.shape[1], folder.labels) == (1, 2),
            "weights",
        )
        return cls(
            str(about["name"]),
            about["revision"] and str(about["revision"]),
            str(about["checksum"]),
            weights,
        )
