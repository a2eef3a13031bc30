"""Our models beside scikit-learn's, cross-validated on the same folds."""

import time
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy.stats import binomtest
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from tqdm import tqdm

from textclf.core.rows import Bools, Ints
from textclf.estimators.matrices import Matrix, as_matrix
from textclf.evaluation.metrics import macro_f1
from textclf.evaluation.results import Comparison, Contender, wilson_interval
from textclf.features.trie import FRAGMENT
from textclf.training.corpus import FOLDS, Corpus
from textclf.training.fitting import Counted, count_terms, fit
from textclf.training.recipe import Options, Recipe, choose_recipe

FEW_TERMS = 2_000  # Neighbours and trees take minutes on more.
MANY_DOCUMENTS = 10_000  # From here, three folds tell models apart as well as five.
OURS = {
    "averaged perceptron": Options(),
    "plain perceptron": Options(average=False, margin=0),
    "softmax MLP": Options(model="mlp"),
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
    recipes = {name: replace(choose_recipe(corpus, o), seed=seed) for name, o in OURS.items()}
    counted = count_terms(corpus, recipes["averaged perceptron"])
    kinds, lengths = counted.vocabulary.kinds_and_lengths
    usual = as_matrix(counted.counts)[:, (kinds != FRAGMENT) & (lengths <= 2)]
    fewest = sum(map(len, folds)) - max(map(len, folds))
    runs: dict[str, Callable[[Ints], Ints]] = {}
    for name, recipe in recipes.items():
        runs[name] = partial(_ours, counted, recipe)
    for name, steps in _baselines(usual.shape[1], fewest, seed).items():
        runs[name] = partial(_theirs, corpus, usual, make_pipeline(*steps))

    choices, seconds = {}, {}
    for name, run in tqdm(runs.items(), "Comparing", disable=None, leave=False):
        start = time.perf_counter()
        choices[name] = np.concatenate([run(fold) for fold in folds])
        seconds[name] = (time.perf_counter() - start) / len(folds)
    return _ranked(corpus.targets[np.concatenate(folds)], choices, seconds, len(folds))


def _ours(counted: Counted, recipe: Recipe, fold: Ints) -> Ints:
    return np.asarray(fit(counted, recipe, fold).scores.argmax(axis=1))


def _theirs(corpus: Corpus, matrix: Matrix, pipeline: Any, fold: Ints) -> Ints:
    training = corpus.has_text.copy()
    training[fold] = False
    targets = corpus.targets[training]
    if len(set(targets)) < 2:
        return np.full(len(fold), targets[0])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.simplefilter("ignore", RuntimeWarning)  # From chi2, on terms that a fold lacks.
        return np.asarray(pipeline.fit(matrix[training], targets).predict(matrix[fold]))


def _ranked(
    truths: Ints, choices: dict[str, Ints], seconds: dict[str, float], folds: int
) -> Comparison:
    right = {name: chosen == truths for name, chosen in choices.items()}
    names = sorted(right, key=lambda name: -right[name].sum())
    contenders = [
        Contender(
            name,
            float(right[name].mean()),
            wilson_interval(int(right[name].sum()), len(truths)),
            macro_f1(truths, choices[name]),
            seconds[name],
            _within_noise(right[name], right[names[0]]),
        )
        for name in names
    ]
    baseline = float(np.bincount(truths).max() / len(truths))
    return Comparison(len(truths), folds, baseline, contenders)


def _within_noise(one: Bools, other: Bools) -> bool:
    """McNemar's exact test at the 5% level, on the documents where just one of the two is right."""
    wins, disputes = int((one & ~other).sum()), int((one != other).sum())
    return disputes == 0 or bool(binomtest(wins, disputes).pvalue >= 0.05)
