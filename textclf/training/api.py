"""Training from Python."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from textclf.model import Model
from textclf.model.model import Texts
from textclf.readers import options_from
from textclf.training.corpus import Corpus
from textclf.training.settings import given_options
from textclf.training.trainer import train_corpus

if TYPE_CHECKING:
    from pandas import DataFrame


def train(
    texts: "Texts | DataFrame",
    labels: Iterable[object] | None = None,
    *,
    text_column: str | Sequence[str] = (),
    label_column: str | None = None,
    multi_label: bool | None = None,
    **options: Any,
) -> Model:
    """Documents and frames may bring their own labels. The options are `textclf train`'s."""
    given = given_options(options)
    corpus = Corpus.of(texts, labels, options_from(text_column, label_column, multi_label))
    return train_corpus(corpus, given).model
