"""Our models beside scikit-learn's, cross-validated on the same folds."""

import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.stats import binomtest
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from tqdm import tqdm

from textclf.core.rows import Bools, Ints
from textclf.core.targets import Targets, agree, as_flags
from textclf.estimators.matrices import Matrix, as_matrix
from textclf.evaluation.metrics import commonest_answer, macro_f1, wilson_interval
from textclf.evaluation.results import Comparison, Contender
from textclf.features.trie import FRAGMENT
from textclf.model.model import block_scores
from textclf.training.corpus import FOLDS, Corpus
from textclf.training.counting import Counted, count_terms
from textclf.training.fitting import fit
from textclf.training.rules import choose_recipe
from textclf.training.settings import Recipe
from textclf.training.validation import Validation

FEW_TERMS = 2_000  # Neighbours and trees take minutes on more.
MANY_DOCUMENTS = 10_000  # From here, three folds tell models apart as well as five.
OURS: dict[str, dict[str, Any]] = {
    "averaged perceptron": {},
    "plain perceptron": {"average": False, "margin": 0},
    "softmax MLP": {"model": "mlp"},
}


def _baselines(terms: int, rows: int, seed: int) -> dict[str, list[Any]]:
    tfidf, best = TfidfTransformer(sublinear_tf=True), SelectKBest(chi2, k=min(FEW_TERMS, terms))
    return {
        "naive Bayes": [MultinomialNB(alpha=0.3)],
        "logistic regression": [tfidf, LogisticRegression(C=20, solver="newton-cg", tol=1e-3)],
        "linear SVM": [tfidf, LinearSVC(random_state=seed)],
        "k nearest neighbours": [best, tfidf, KNeighborsClassifier(min(15, rows), metric="cosine")],
        "decision tree": [best, DecisionTreeClassifier(min_samples_leaf=2, random_state=seed)],
    }


def compare(corpus: Corpus, seed: int = 0) -> Comparison:
    folds = corpus.folds(FOLDS if len(corpus) < MANY_DOCUMENTS else 3, seed)
    recipes = {name: choose_recipe(corpus, o | {"seed": seed}) for name, o in OURS.items()}
    counted = count_terms(corpus, recipes["averaged perceptron"])
    kinds, lengths = counted.vocabulary.kinds_and_lengths
    usual = as_matrix(counted.counts.whole())[:, (kinds != FRAGMENT) & (lengths <= 2)]
    fewest = sum(map(len, folds)) - max(map(len, folds))
    runs: dict[str, Callable[[list[Ints]], Targets]] = {}
    for name, recipe in recipes.items():
        runs[name] = partial(_ours, counted, recipe)
    for name, steps in _baselines(usual.shape[1], fewest, seed).items():
        pipeline = make_pipeline(*steps)
        if corpus.several:
            pipeline = OneVsRestClassifier(pipeline)
        runs[name] = partial(_theirs, corpus, usual, pipeline)

    choices, seconds = {}, {}
    for name, run in tqdm(runs.items(), "Comparing", disable=None, leave=False):
        start = time.perf_counter()
        choices[name] = run(folds)
        seconds[name] = (time.perf_counter() - start) / len(folds)
    return _ranked(corpus, folds, choices, seconds)


def _ours(counted: Counted, recipe: Recipe, folds: list[Ints]) -> Targets:
    """One fold at a time, like the others. No spam threshold applies, since they have none."""
    fits = [fit(counted, recipe, fold) for fold in folds]
    if counted.corpus.several:
        return Validation(counted.corpus, recipe, fits).verdicts.choices
    scores = np.concatenate([block_scores(one.blocks, one.batch).sum(axis=0) for one in fits])
    return np.asarray(scores.argmax(axis=1))


def _theirs(corpus: Corpus, matrix: Matrix, pipeline: Any, folds: list[Ints]) -> Targets:
    return np.concatenate([_their_fold(corpus, matrix, pipeline, fold) for fold in folds])


def _their_fold(corpus: Corpus, matrix: Matrix, pipeline: Any, fold: Ints) -> Targets:
    training = corpus.has_text.copy()
    training[fold] = False
    targets = corpus.targets[training]
    if (targets == targets[0]).all():
        return targets[[0] * len(fold)]
    with warnings.catch_warnings(action="ignore"):  # On convergence, and on rare labels and terms.
        choices = pipeline.fit(matrix[training], targets).predict(matrix[fold])
    return np.asarray(choices, targets.dtype)


def _ranked(
    corpus: Corpus, folds: list[Ints], choices: dict[str, Targets], seconds: dict[str, float]
) -> Comparison:
    truths, labels = corpus.targets[np.concatenate(folds)], len(corpus.labels)
    right = {name: agree(truths, chosen) for name, chosen in choices.items()}
    names = sorted(right, key=lambda name: -right[name].sum())
    contenders = [
        Contender(
            name,
            float(right[name].mean()),
            wilson_interval(int(right[name].sum()), len(truths)),
            macro_f1(as_flags(truths, labels), as_flags(choices[name], labels)),
            seconds[name],
            _within_noise(right[name], right[names[0]]),
        )
        for name in names
    ]
    return Comparison(len(truths), len(folds), commonest_answer(truths)[1], contenders)


def _within_noise(one: Bools, other: Bools) -> bool:
    """McNemar's exact test at the 5% level, on the documents where just one of the two is right."""
    wins, disputes = int((one & ~other).sum()), int((one != other).sum())
    return disputes == 0 or bool(binomtest(wins, disputes).pvalue >= 0.05)
