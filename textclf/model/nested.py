"""A whole model as a block of another."""

from dataclasses import dataclass
from typing import Self

from textclf.core.rows import Floats, Numbers
from textclf.features.batches import Batch
from textclf.features.terms import Terms
from textclf.model import storage
from textclf.model.archive import Folder, check
from textclf.model.block import Block, Credit, TermEffects
from textclf.model.model import Model


@dataclass(frozen=True, eq=False)
class Nested(Block, kind="model"):
    """Its scores are the model's logits. As a profile's base, it alone chooses a mail's passage,
    so that lessons cannot move that."""

    model: Model
    label_map: Floats | None = None  # Its labels by the owner's. None if they are the same.
    is_listed: bool = True  # Whether its words count among its owner's.

    def _mapped(self, scores: Floats) -> Floats:
        return scores if self.label_map is None else scores @ self.label_map

    def scores(self, batch: Batch) -> Floats:
        return self._mapped(self.model.logits(batch))

    def known(self, batch: Batch) -> Numbers:
        return self.model.known(batch)

    def credit(self, batch: Batch, direction: Floats, credit: Credit) -> None:
        own = direction if self.label_map is None else self.label_map @ direction
        self.model.credit(batch, own, credit)

    def save(self, folder: Folder) -> None:
        folder.about.update(
            model={}, is_mapped=self.label_map is not None, is_listed=self.is_listed
        )
        storage.save_in(folder.inside("model", folder.about["model"]), self.model)
        if self.label_map is not None:
            folder.put("label_map", self.label_map)

    @classmethod
    def load(cls, folder: Folder) -> Self:
        model = storage.load_from(folder.inside("model", folder.about["model"]), Model)
        if folder.about["is_mapped"]:
            return cls(
                model,
                folder.array("label_map", float, len(model.labels), folder.labels),
                bool(folder.about.get("is_listed", True)),
            )
        check(len(model.labels) == folder.labels, "labels")
        return cls(model)

    def term_effects(self) -> list[TermEffects]:
        if not self.is_listed:
            return []
        return [
            one._replace(effects=self._mapped(one.effects)) for one in self.model.term_effects()
        ]

    def vocabularies(self) -> set[Terms]:
        return self.model.vocabularies() if self.is_listed else set()

    def lookout(self) -> Model | None:
        return self.model.lookout() if self.label_map is None else None
