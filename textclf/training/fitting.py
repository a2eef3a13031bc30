"""One recipe on one corpus: the scikit-learn steps of vectorizer, weighting and classifier."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.feature_extraction.text import TfidfTransformer

from textclf.core.network import Network, per_label
from textclf.core.rows import Bools, Floats, Ints, Rows
from textclf.errors import TextclfError
from textclf.estimators import EvidenceWeighting, NgramVectorizer, Perceptron, SoftmaxMLP
from textclf.estimators.matrices import as_matrix, as_rows
from textclf.features.trie import FRAGMENT, PHRASE
from textclf.features.vocabulary import Vocabulary
from textclf.features.weighting import Weighting
from textclf.model.scorer import Scorer
from textclf.training.corpus import Corpus
from textclf.training.recipe import Recipe

FRAGMENT_SIZES = (3, 5)
# While training, for each kind and length of term. These bound memory at any corpus size.
TERMS_IN_TRAINING = 600_000
WEIGHTS_IN_TRAINING = 10_000_000
SAMPLE_ROWS = 1_000


@dataclass(frozen=True)
class Counted:
    """A corpus as a matrix. Every fit shares it, and leaves rows out by giving them no weight."""

    corpus: Corpus
    vocabulary: Vocabulary
    counts: Rows
    document_counts: Ints


@dataclass
class Fit:
    """A scorer over the whole vocabulary, and what it made of the rows that it did not see."""

    scorer: Scorer
    kept: Bools
    held_out: Ints
    scores: Floats
    known: Bools
    history: list[float]
    accuracies: list[float]  # On the held-out rows, by epoch.


def count_terms(corpus: Corpus, recipe: Recipe) -> Counted:
    width = max(recipe.width(len(corpus.labels)), len(corpus.labels))
    vectorizer = NgramVectorizer(
        ngram_range=(1, recipe.ngrams),
        char_range=FRAGMENT_SIZES if recipe.fragments else None,
        headers=recipe.headers,
        min_df=recipe.min_df,
        term_limit=None
        if recipe.textbook
        else min(TERMS_IN_TRAINING, WEIGHTS_IN_TRAINING // width),
        dtype=np.float32,
    )
    try:
        counts = as_rows(vectorizer.fit_transform(corpus.documents))
    except ValueError as error:
        raise TextclfError(
            "The documents have no words to learn from. Check --text-column."
        ) from error
    return Counted(corpus, vectorizer.terms_, counts, counts.document_counts())


def label_balanced(corpus: Corpus, recipe: Recipe) -> Floats:
    """Each document's weight. With `balanced`, every label has the same total."""
    if not recipe.balanced:
        return corpus.weights
    totals = np.bincount(corpus.targets, corpus.weights)
    weights: Floats = corpus.weights * (totals.mean() / np.maximum(totals, 1e-9))[corpus.targets]
    return weights


def fit(counted: Counted, recipe: Recipe, held_out: Ints, trace: bool = False) -> Fit:
    """Train on all rows but `held_out`. `trace` also scores those after every epoch."""
    corpus, unseen = counted.corpus, counted.counts.take(held_out)
    weights = label_balanced(corpus, recipe) * corpus.has_text
    weights[held_out] = 0
    document_counts = counted.document_counts - unseen.document_counts()
    weighting, log_ratios = _weighting(counted, recipe, weights, document_counts)
    rows = weighting.apply(counted.counts)
    classifier, accuracies = _classifier(recipe), []
    if trace:
        for stage in classifier.staged_fit(as_matrix(rows), corpus.targets, weights):
            choices = stage.network_.scores(rows, held_out).argmax(axis=1)
            accuracies.append(float((choices == corpus.targets[held_out]).mean()))
    else:
        classifier.fit(as_matrix(rows), corpus.targets, weights)
    network = classifier.network_
    if log_ratios is not None and recipe.takes_bayes and recipe.bayes:
        network = _with_bayes(network, log_ratios, rows, np.flatnonzero(weights), recipe.bayes)

    scorer = Scorer(counted.vocabulary, weighting, network, document_counts)
    kept = document_counts > 0 if recipe.max_terms is None else scorer.strongest(recipe.max_terms)
    scorer = replace(scorer, weighting=replace(weighting, scales=weighting.scales * kept))
    scores, _ = scorer.scores_of_counts(unseen)
    known = unseen.dot(kept[:, None].astype(np.float32))[:, 0] > 0
    return Fit(scorer, kept, held_out, scores, known, classifier.history_, accuracies)


def _weighting(
    counted: Counted, recipe: Recipe, weights: Floats, document_counts: Ints
) -> tuple[Weighting, Floats | None]:
    matrix = as_matrix(counted.counts)
    if recipe.weighting == "evidence":
        step = EvidenceWeighting(
            emphasis=_emphasis(counted.vocabulary, recipe), padding=recipe.padding
        )
        step.fit(matrix, counted.corpus.targets, weights)
        return step.weighting(), step.log_ratios_
    seen = (document_counts > 0).astype(np.float32)
    if recipe.weighting == "tfidf":
        idf = TfidfTransformer(sublinear_tf=True).fit(matrix[weights > 0]).idf_
        return Weighting(idf.astype(np.float32) * seen, "log"), None
    return Weighting(seen, "count" if recipe.weighting == "count" else "presence", False), None


def _emphasis(vocabulary: Vocabulary, recipe: Recipe) -> Floats:
    kinds, lengths = vocabulary.kinds_and_lengths
    by_length = (recipe.phrase_emphasis ** np.arange(-1.0, lengths.max())).astype(np.float32)
    others = np.where(kinds == FRAGMENT, recipe.fragment_emphasis, recipe.header_emphasis)
    return np.where(kinds == PHRASE, by_length[lengths], others.astype(np.float32))


def _classifier(recipe: Recipe) -> Perceptron | SoftmaxMLP:
    if recipe.model == "mlp":
        return SoftmaxMLP(
            hidden=tuple(recipe.hidden),
            activation=recipe.activation,
            dropout=recipe.dropout,
            epochs=recipe.epochs,
            random_state=recipe.seed,
        )
    return Perceptron(
        average=recipe.average,
        margin=recipe.margin,
        intercept_rate=recipe.intercept_rate,
        epochs=recipe.epochs or 0,
        random_state=recipe.seed,
    )


def _with_bayes(network: Network, ratios: Floats, rows: Rows, seen: Ints, share: float) -> Network:
    """Add naive Bayes weights, which speak for the terms that training never needed."""
    ratios = np.ascontiguousarray(ratios[:, -len(network.biases[-1]) :])
    sample = seen[:: 1 + len(seen) // SAMPLE_ROWS].copy()
    own, theirs = float(network.scores(rows, sample).std()), per_label(rows.dot(ratios, sample))
    if theirs.std() < 1e-6:
        return network
    ratios *= share * own / float(theirs.std())
    return network.plus_linear(ratios, bound=100 * own)
