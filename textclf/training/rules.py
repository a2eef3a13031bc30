"""The rules that choose, from the data, each setting that the user did not give.

They were chosen by cross-validation on training parts; docs/method.md has the evidence.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from textclf.core.perceptron import usual_margin
from textclf.features.tokens import token_counts
from textclf.model.decision import spam_index
from textclf.training.corpus import HUGE_CORPUS, Corpus
from textclf.training.settings import Recipe

SHORT_TEXT_TOKENS = 100
SMALL_CORPUS_TOKENS = 1_500_000
FEW_LABELS = 8
MAILS_FOR_EACH_DF = 500
MOST_TERMS = 300_000
TRAINING_SHARE = 0.75  # Of those, for each length of phrase. Rarer ones add time, and no accuracy.
MOST_WEIGHTS = {"perceptron": 4_000_000, "mlp": 12_000_000}
TEXTBOOK = Recipe(weighting="count", ngrams=1, margin=0.0, intercept_rate=1.0, epochs=10)


def choose_recipe(corpus: Corpus, given: Mapping[str, Any]) -> Recipe:
    if given.get("textbook"):
        return replace(TEXTBOOK, **given)
    recipe = replace(_by_rule(corpus, Recipe(**given)), **given)
    most_terms = min(MOST_TERMS, MOST_WEIGHTS[recipe.model] // weights_per_term(corpus, recipe))
    term_limit = int(TRAINING_SHARE * max(recipe.max_terms or 0, MOST_TERMS))
    return replace(recipe, max_terms=recipe.max_terms or most_terms, term_limit=term_limit)


def weights_per_term(corpus: Corpus, recipe: Recipe) -> int:
    return recipe.hidden[0] if recipe.model == "mlp" else corpus.outputs


def _by_rule(corpus: Corpus, asked: Recipe) -> Recipe:
    with_text = np.flatnonzero(corpus.has_text)
    sample = [corpus.documents[n].text[:20_000] for n in with_text[:: 1 + len(with_text) // 400]]
    lengths = token_counts(sample)
    is_short = bool(np.median(lengths) < SHORT_TEXT_TOKENS)
    is_small = lengths.mean() * len(with_text) < SMALL_CORPUS_TOKENS
    labels, epochs = len(corpus.labels), 10 if len(corpus) < HUGE_CORPUS // 2 else 5
    is_wide_mlp = asked.model == "mlp" and labels > FEW_LABELS
    recipe = Recipe(
        fragments=is_short,
        scopes=not corpus.is_mail and spam_index(corpus.names) is None,  # A `not` would hide spam.
        padding=0.3 if is_short else Recipe.padding,
        min_df=1 if is_small else 2,
        phrase_emphasis=1.0 if is_short or labels == 2 else 0.7,
        bayes=Recipe.bayes if asked.average and not is_wide_mlp else 0.0,
        epochs=epochs if asked.model == "perceptron" else None,
        margin=usual_margin(labels),
        hidden=(16 if labels <= FEW_LABELS else 64,),
    )
    recipe = _for_mail(recipe, len(corpus)) if corpus.is_mail else recipe
    return _for_several_labels(recipe) if corpus.several else recipe


def _for_mail(recipe: Recipe, documents: int) -> Recipe:
    """Mail is full of one-off ids and of repeated footers, and is nearly separable."""
    return replace(
        recipe,
        ngrams=2,
        fragments=True,
        fragment_emphasis=0.3,  # They cut the errors on later mail by an eighth.
        headers=True,
        min_df=min(1 + documents // MAILS_FOR_EACH_DF, 4),
        phrase_emphasis=0.35,
        header_emphasis=1.15,
        padding=0.0,
        margin=recipe.margin / 2,
    )


def _for_several_labels(recipe: Recipe) -> Recipe:
    """One label's words should count as much in a text that goes on to other matters."""
    return replace(recipe, padding=1.0, margin=4.0, intercept_rate=0.1, bayes=0.0)
