"""Classify mail and reviews with perceptrons and softmax MLPs, and see the words behind it."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from textclf.document import Document
    from textclf.errors import TextclfError
    from textclf.estimators import EvidenceWeighting, NgramVectorizer, Perceptron, SoftmaxMLP
    from textclf.evaluation import evaluate
    from textclf.loading import load
    from textclf.model import Model
    from textclf.readers import read
    from textclf.summaries.summarize import summarize
    from textclf.training.api import train
    from textclf.training.classifier import TextClassifier
    from textclf.training.pipelines import top_words

__version__ = "0.1.0"

__all__ = [
    "Document",
    "EvidenceWeighting",
    "Model",
    "NgramVectorizer",
    "Perceptron",
    "SoftmaxMLP",
    "TextClassifier",
    "TextclfError",
    "evaluate",
    "load",
    "read",
    "summarize",
    "top_words",
    "train",
]

# Imported on first use, so that applying a model never imports scikit-learn.
_HOMES = {
    "errors": ["TextclfError"],
    "document": ["Document"],
    "readers": ["read"],
    "model": ["Model"],
    "loading": ["load"],
    "estimators": ["EvidenceWeighting", "NgramVectorizer", "Perceptron", "SoftmaxMLP"],
    "evaluation": ["evaluate"],
    "summaries.summarize": ["summarize"],
    "training.api": ["train"],
    "training.classifier": ["TextClassifier"],
    "training.pipelines": ["top_words"],
}


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"textclf.{home}"), name)
    raise AttributeError(f"module 'textclf' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
