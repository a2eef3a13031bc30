"""The user's options, and the rules that fill in the rest from the data.

The rules were chosen by cross-validation on training parts; docs/method.md has the evidence.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from textclf import limits
from textclf.errors import TextclfError
from textclf.features.tokens import tokenize
from textclf.training.corpus import Corpus

MODELS = ("perceptron", "mlp")
WEIGHTINGS = ("evidence", "tfidf", "count", "binary")
ONLY_FOR = {
    "perceptron": ("margin", "average", "textbook"),
    "mlp": ("hidden", "activation", "dropout"),
}

SHORT_TEXT_TOKENS = 100
SMALL_CORPUS_TOKENS = 1_500_000
HUGE_CORPUS = 100_000
FEW_LABELS = 8
MAILS_FOR_EACH_DF = 500
MOST_TERMS = 300_000
MOST_WEIGHTS = {"perceptron": 4_000_000, "mlp": 12_000_000}


@dataclass(frozen=True)
class Options:
    """What `train` takes. None leaves a choice to the rules."""

    model: str = "perceptron"
    weighting: str | None = None
    ngrams: int | None = None
    epochs: int | None = None
    margin: float | None = None
    average: bool = True
    textbook: bool = False
    hidden: Sequence[int] | None = None
    activation: str | None = None
    dropout: float | None = None
    max_terms: int | None = None
    balanced: bool = False
    seed: int = 0
    tune: bool = False

    def __post_init__(self) -> None:
        for name, value in vars(self).items():  # NumPy's numbers could not be saved as JSON.
            plain = np.atleast_1d(value) if name == "hidden" and value is not None else value
            object.__setattr__(self, name, np.asarray(plain).tolist())
        _require(self.model in MODELS, f"model must be one of: {', '.join(MODELS)}.")
        is_known = self.weighting in (None, *WEIGHTINGS)
        _require(is_known, f"weighting must be one of: {', '.join(WEIGHTINGS)}.")
        is_short = self.ngrams is None or 1 <= self.ngrams <= limits.NGRAM_LENGTH
        _require(is_short, f"ngrams must be from 1 to {limits.NGRAM_LENGTH}.")
        fits = self.hidden != [] and all(1 <= n <= limits.LAYER_UNITS for n in self.hidden or ())
        _require(fits, f"A hidden layer must have from 1 to {limits.LAYER_UNITS} units.")
        _require(0 <= (self.margin or 0) < np.inf, "margin must be zero or more.")
        _require(0 <= (self.dropout or 0) < 1, "dropout must be at least 0 and less than 1.")
        _require(self.max_terms is None or self.max_terms > 0, "max_terms must be 1 or more.")
        _require(
            not (self.textbook and self.tune), "--textbook leaves nothing for --tune. Drop one."
        )
        for model, names in ONLY_FOR.items():
            for name in set(names) & set(self.given()) if model != self.model else ():
                raise TextclfError(f"The option {name} needs --model {model}.")

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        return {
            name: value for name, value in vars(self).items() if value != getattr(Options, name)
        }


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise TextclfError(message)


@dataclass(frozen=True)
class Recipe:
    """Every setting of one training run."""

    model: str = "perceptron"
    weighting: str = "evidence"
    ngrams: int = 3
    fragments: bool = False  # Character 3-5-grams within words.
    headers: bool = False
    min_df: int = 1
    max_terms: int | None = None
    phrase_emphasis: float = 1.0  # Each further word in a phrase multiplies its scale by this.
    fragment_emphasis: float = 0.6
    header_emphasis: float = 1.0
    padding: float = 0.05
    bayes: float = 0.35  # The spread of the naive Bayes scores mixed in, against the model's own.
    epochs: int | None = None
    margin: float = 2.0
    intercept_rate: float = 0.01
    average: bool = True
    textbook: bool = False
    hidden: Sequence[int] = (16,)
    activation: str = "relu"
    dropout: float = 0.5
    balanced: bool = False
    seed: int = 0

    def width(self, labels: int) -> int:
        """How many weights each term has."""
        return self.hidden[0] if self.model == "mlp" else 1 if labels == 2 else labels

    @property
    def takes_bayes(self) -> bool:
        """Whether the network has a shape that naive Bayes weights can be added to."""
        return self.model == "perceptron" or (self.activation, len(self.hidden)) == ("relu", 1)

    def described(self) -> dict[str, Any]:
        """The settings that apply to this kind of model."""
        unused = {name for model in MODELS if model != self.model for name in ONLY_FOR[model]}
        if self.model == "mlp":
            unused |= {"intercept_rate"} if self.takes_bayes else {"intercept_rate", "bayes"}
        if self.weighting != "evidence":
            unused |= {"bayes", "padding", *(name for name in vars(self) if "emphasis" in name)}
        settings = vars(self) | {"hidden": list(self.hidden)}
        return {name: value for name, value in settings.items() if name not in unused}


TEXTBOOK = Recipe(weighting="count", ngrams=1, margin=0.0, intercept_rate=1.0, epochs=10)


def choose_recipe(corpus: Corpus, options: Options) -> Recipe:
    given = options.given()
    given.pop("tune", None)
    if options.textbook:
        return replace(TEXTBOOK, **given)
    recipe = replace(_by_rule(corpus, options), **given)
    most_terms = min(MOST_TERMS, MOST_WEIGHTS[recipe.model] // recipe.width(len(corpus.labels)))
    return replace(recipe, max_terms=options.max_terms or most_terms)


def _by_rule(corpus: Corpus, options: Options) -> Recipe:
    with_text = np.flatnonzero(corpus.has_text)
    sample = [corpus.documents[n].text[:20_000] for n in with_text[:: 1 + len(with_text) // 400]]
    lengths = np.diff(tokenize(sample).sequences.bounds) - 1
    is_short = bool(np.median(lengths) < SHORT_TEXT_TOKENS)
    is_small = lengths.mean() * len(with_text) < SMALL_CORPUS_TOKENS
    labels, epochs = len(corpus.labels), 10 if len(corpus) < HUGE_CORPUS else 5
    is_wide_mlp = options.model == "mlp" and labels > FEW_LABELS
    recipe = Recipe(
        fragments=is_short,
        min_df=1 if is_small else 2,
        phrase_emphasis=1.0 if is_short or labels == 2 else 0.7,
        bayes=Recipe.bayes if options.average and not is_wide_mlp else 0.0,
        epochs=epochs if options.model == "perceptron" else None,
        margin=2.0 if labels == 2 else 4.0,
        hidden=(16 if labels <= FEW_LABELS else 64,),
    )
    return _for_mail(recipe, len(corpus)) if corpus.is_mail else recipe


def _for_mail(recipe: Recipe, documents: int) -> Recipe:
    """Mail is full of one-off ids and of repeated footers, and is nearly separable."""
    return replace(
        recipe,
        ngrams=2,
        headers=True,
        min_df=min(1 + documents // MAILS_FOR_EACH_DF, 4),
        phrase_emphasis=0.35,
        header_emphasis=1.15,
        padding=0.0,
        margin=recipe.margin / 2,
    )
