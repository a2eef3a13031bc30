"""The top words of a user's own scikit-learn pipeline."""

from itertools import islice
from typing import Any

import numpy as np

from textclf.errors import TextclfError
from textclf.estimators import Perceptron, SoftmaxMLP
from textclf.features.vocabulary import FRAGMENT_PREFIX
from textclf.inspection.lexicon import Term, as_written, is_readable
from textclf.labels import find_label
from textclf.model import Model
from textclf.model.scorer import term_weights


def top_words(model: Any, label: object, top: int = 20) -> list[Term]:
    """The terms that point most to `label`.

    `model` is a Model, a TextClassifier, or a fitted pipeline from a vectorizer to a Perceptron
    or a SoftmaxMLP.
    """
    model = getattr(model, "best_estimator_", model)
    steps = [step for _, step in getattr(model, "steps", [("", model)])]
    if isinstance(own := getattr(steps[-1], "model_", steps[-1]), Model):
        return own.top_words(str(label), top)
    if len(steps) < 2 or not isinstance(steps[-1], Perceptron | SoftmaxMLP):
        raise TypeError("Pass a pipeline from a vectorizer to a textclf Perceptron or SoftmaxMLP.")
    if not hasattr(steps[0], "get_feature_names_out"):
        raise TextclfError("A HashingVectorizer keeps no words. Use textclf.NgramVectorizer.")
    labels = [str(one) for one in steps[-1].classes_]
    name, names = find_label(str(label), labels), model[:-1].get_feature_names_out()
    weights = term_weights(steps[-1].network_, _scales(model, names))[:, labels.index(name)]
    terms = (
        Term(name, as_written(names[column]), float(weights[column]))
        for column in np.argsort(-weights, kind="stable")
        if weights[column] > 0 and is_readable(names[column])
        if not names[column].startswith(FRAGMENT_PREFIX)
    )
    return list(islice(terms, top))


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
