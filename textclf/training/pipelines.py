"""The top words of a user's own scikit-learn pipeline."""

from typing import Any

import numpy as np

from textclf.core.network import contrasted
from textclf.errors import TextclfError
from textclf.estimators import Perceptron, SoftmaxMLP
from textclf.inspection.ranking import Term, TopWords, listed, ranked, strengths
from textclf.labels import as_label, find_label
from textclf.model import Model


def top_words(model: Any, label: object, top: int = 20, sort: str = "influence") -> TopWords:
    """The terms that point most to `label`.

    `model` is a Model, a TextClassifier, or a fitted pipeline from a vectorizer to a Perceptron
    or a SoftmaxMLP.
    """
    model = getattr(model, "best_estimator_", model)
    steps = [step for _, step in getattr(model, "steps", [("", model)])]
    if isinstance(own := getattr(steps[-1], "model_", steps[-1]), Model):
        return own.top_words(label, top, sort=sort)
    if len(steps) < 2 or not isinstance(steps[-1], Perceptron | SoftmaxMLP):
        raise TypeError("Pass a pipeline from a vectorizer to a textclf Perceptron or SoftmaxMLP.")
    if not hasattr(steps[0], "get_feature_names_out"):
        raise TextclfError("A HashingVectorizer keeps no words. Use textclf.NgramVectorizer.")
    labels, names = steps[-1].classes_.tolist(), model[:-1].get_feature_names_out()
    spelled = [as_label(one) or "" for one in labels]
    index = spelled.index(find_label(label, spelled))
    weights = contrasted(steps[-1].network_.effects(_scales(model, names)))[:, index]
    documents = steps[-1].document_counts_
    best = ranked(strengths(weights, documents, sort), lambda columns: names[columns].tolist())
    terms = (
        Term(labels[index], name, float(weights[at]), int(documents[at])) for _, at, name in best
    )
    return listed(terms, top, fold=sort == "influence")


def _scales(pipeline: Any, names: Any) -> Any:
    """Each final term's scale. A later step may have dropped some terms, so they go by name."""
    scales = np.ones(len(names))
    for number, (_, step) in enumerate(pipeline.steps[:-1], 1):
        own = getattr(step, "scales_", getattr(step, "idf_", None))
        if own is not None and len(own) != len(names):
            by_name = dict(zip(pipeline[:number].get_feature_names_out(), own, strict=True))
            own = [by_name.get(name, 1.0) for name in names]
        scales *= 1 if own is None else own
    return scales
