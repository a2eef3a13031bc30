"""How well a model does: metrics and curves, as plain result objects."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from textclf.evaluation.results import Evaluation
from textclf.evaluation.tally import Tally
from textclf.labels import labelled, with_text
from textclf.model.model import Model, Texts, check_model
from textclf.readers import options_from
from textclf.readers.memory import examples

if TYPE_CHECKING:
    from pandas import DataFrame

__all__ = ["Evaluation", "evaluate"]


def evaluate(
    model: Model,
    texts: "Texts | DataFrame",
    labels: Iterable[object] | None = None,
    *,
    keep_text: bool = True,
    text_column: str | Sequence[str] = (),
    label_column: str | None = None,
) -> Evaluation:
    """Score `model` on labelled texts. Documents and frames may bring their own labels."""
    check_model(model)
    options = options_from(text_column, label_column, model.decision.several)
    tally = Tally(model)
    for verdicts in model.verdicts(with_text(labelled(examples(texts, labels, options)[0]))):
        tally.add(verdicts, model)
    return tally.result(keep_text)
