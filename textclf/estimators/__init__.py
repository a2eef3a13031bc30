"""The scikit-learn face of `core` and `features`."""

from textclf.estimators.classifiers import Perceptron, SoftmaxMLP
from textclf.estimators.vectorizer import NgramVectorizer
from textclf.estimators.weighting import EvidenceWeighting

__all__ = ["EvidenceWeighting", "NgramVectorizer", "Perceptron", "SoftmaxMLP"]
