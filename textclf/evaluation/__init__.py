"""How well a model does: metrics and curves, as plain result objects."""

from collections.abc import Iterable

from textclf.document import Document
from textclf.evaluation.results import Evaluation
from textclf.evaluation.tally import Tally
from textclf.labels import labelled, with_text
from textclf.model import Model

__all__ = ["Evaluation", "evaluate"]


def evaluate(
    model: Model,
    texts: Iterable[str | Document],
    labels: Iterable[object] | None = None,
    *,
    keep_text: bool = True,
) -> Evaluation:
    """Score `model` on labelled texts. Documents may bring their own labels."""
    tally = Tally(model)
    for verdicts in model.verdicts(with_text(labelled(texts, labels))):
        tally.add(verdicts, model)
    return tally.result(keep_text)
