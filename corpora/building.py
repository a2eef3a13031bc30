"""Training a built-in model on weighted sources, with no personal term in it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

import textclf
from textclf import Document
from textclf.features.scopes import MARKERS
from textclf.features.shapes import is_shape
from textclf.model import Block
from textclf.training.corpus import Corpus
from textclf.training.counting import count_terms
from textclf.training.settings import Recipe
from textclf.training.trainer import train_recipe

Sources = dict[str, tuple[list[Document], float]]  # Each one's documents, and their weight.
# Punctuation that every language has, emoji, and numbers such as 5 or 24.
HARMLESS = re.compile(r"[!-/:-?\[-`{-~£€\u2190-\u2bff\U0001f000-\U0001faff]+|\d\d?")


def build(
    sources: Sources,
    recipe: Recipe,
    is_allowed: Callable[[str], bool],
    others: Sequence[Block] = (),
) -> textclf.Model:
    recipe = replace(recipe, start_from="none")
    corpus = Corpus.of(document for documents, _ in sources.values() for document in documents)
    weights = np.concatenate([np.full(len(some), weight) for some, weight in sources.values()])
    counted = count_terms(replace(corpus, weights=weights), recipe)
    vocabulary = counted.vocabulary
    is_safe = [
        word in MARKERS or is_shape(word) or bool(HARMLESS.fullmatch(word)) or is_allowed(word)
        for word in vocabulary.words
    ]
    kept = np.array([*is_safe, True])[vocabulary.trie.paths(vocabulary.nodes)].all(axis=1)
    sizes = {name: len(documents) for name, (documents, _) in sources.items()}
    # With such uneven weights, a calibration on one fold is out by half a unit of log odds.
    return train_recipe(
        counted.narrowed(kept), recipe, {"sources": sizes}, others, every_fold=True
    ).model


def balanced(documents: list[Document]) -> list[Document]:
    """Else a source's topic words would stand for its commoner label."""
    labels = sorted({document.label for document in documents})
    by_label = [[d for d in documents if d.label == label] for label in labels]
    return [document for some in zip(*by_label, strict=False) for document in some]
