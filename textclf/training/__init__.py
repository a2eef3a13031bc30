"""Documents to a Model, through the scikit-learn estimators; also tuning, comparison and audit."""

from textclf.training.api import TextClassifier, train
from textclf.training.pipelines import top_words

__all__ = ["TextClassifier", "top_words", "train"]
