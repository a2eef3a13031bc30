"""The built-in `sentiment` and `sentiment3`, and the figures on their card."""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache
from itertools import chain

import numpy as np
from building import Sources, balanced, build
from marks import marked, plain_and_negated, rated_words
from sklearn.metrics import balanced_accuracy_score, f1_score
from sources import HERE, LANGUAGES, common_words, reviews
from teacher import SENTENCES, taught

import textclf
from textclf import Document
from textclf.features.discovery import discover
from textclf.features.familiarity import Standard
from textclf.features.sequences import TermSettings
from textclf.model import Nested
from textclf.training.settings import Recipe

# No naive Bayes: where one label's reviews are longer, it would count the language toward that one.
RECIPE = Recipe(
    bayes=0,
    margin=4,
    min_df=2,
    max_terms=600_000,
    epochs=10,
    scopes=True,
    phrase_emphasis=0.7,
    padding=0.01,
)
WEIGHTS = {
    "imdb": 0.5,
    "amazon": 1,
    "mr": 1,
    "clothing-stars": 1,
    "cr": 1,
    "android-apps": 0.7,
    "cebab": 0.5,
    "dynasent": 1,
}
TAUGHT_WEIGHT, WRITTEN_WEIGHT, LANGUAGE_WEIGHT = 1.0, 4.0, 2.0
RATED_WEIGHT = 1.0
# Each language has only a part of the documents, and their neighbours share many words with them.
STANDARD = Standard(common=10, least=0.55)
THREE_WAY_RECIPE = Recipe(
    ngrams=2, phrase_emphasis=0.6, margin=10, padding=2, epochs=10, scopes=True, max_terms=100_000
)
BESIDE_NEUTRAL = np.array([[1.0, 0, -1], [-1, 0, 1]])
COMMON_ABROAD = 5  # Documents. German capitalises its nouns, so case cannot tell names there.


def written(name: str, neutral: bool = False) -> list[Document]:
    documents = textclf.read(HERE / name, text_column="text", label_column="label")
    return [d for d in documents if neutral or d.label != "neutral"]


def facts() -> list[Document]:
    return [d for d in written("sentences/facts.tsv", neutral=True) if d.label == "neutral"]


@cache
def allowed_words() -> set[str]:
    own = textclf.read(*sorted((HERE / "sentences").iterdir()), text_column="text", labels=False)
    words = common_words() | set(discover(own, TermSettings())[0].words)
    for language in LANGUAGES:
        vocabulary, counts = discover(reviews(language), TermSettings())
        words |= set(vocabulary.names(np.flatnonzero(counts.document_counts() >= COMMON_ABROAD)))
    return {word for word in words if "@" not in word and not any(map(str.isdigit, word))} | {
        *rated_words()
    }


def sentiment(left_out: str = "") -> textclf.Model:
    sources: Sources = {n: (balanced(reviews(n)), w) for n, w in WEIGHTS.items() if n != left_out}
    for name in sorted(SENTENCES.keys() - {left_out}):
        sources[f"{name}, model-labelled sentences"] = balanced(taught(name)), TAUGHT_WEIGHT
    sources |= {name: (reviews(name), LANGUAGE_WEIGHT) for name in LANGUAGES}
    sources["es"] = reviews("es"), 4 * LANGUAGE_WEIGHT  # It has the fewest reviews.
    names = "short-reviews.tsv", *(f"sentences/{n}.tsv" for n in ("turns", "facts", "languages"))
    sources["model-written"] = (
        [d for n in names for d in written(n)] + marked(facts()),
        WRITTEN_WEIGHT,
    )
    sources["rated words"] = plain_and_negated(), RATED_WEIGHT
    model = build(sources, RECIPE, allowed_words().__contains__)
    (block,) = model.blocks
    return replace(model, blocks=[replace(block, terms=replace(block.terms, standard=STANDARD))])


def sentiment3() -> textclf.Model:
    """`sentiment` gives the direction, and a block of its own tells neutral from the rest.

    The blocks are weighed against a `sentiment` that never saw these sentences.
    """
    own = written("sentences/facts.tsv", neutral=True)
    sources: Sources = {
        "dynasent": (reviews("dynasent", neutral=True), 1.0),
        "model-written": ([d for d in own if d.label == "neutral"], 0.5),
        "model-written opinions": (written("short-reviews.tsv")[::3], 0.5),
    }
    unseen = Nested(sentiment(left_out="dynasent"), BESIDE_NEUTRAL)
    model = build(sources, THREE_WAY_RECIPE, allowed_words().__contains__, [unseen])
    whole = replace(textclf.load("sentiment"), fingerprints=())
    blocks = [*model.blocks[:-1], replace(unseen, model=whole)]
    seen = [*model.fingerprints, *textclf.load("sentiment").fingerprints]
    return replace(model, blocks=blocks, fingerprints=seen)


def accuracy(model: textclf.Model, documents: list[Document]) -> float:
    """The mean of each label's share right. `unsure` is not right."""
    right = Counter(
        d.label
        for d, said in zip(documents, model.predict(documents), strict=True)
        if said == d.label
    )
    return 100 * float(
        np.mean([right[label] / n for label, n in Counter(d.label for d in documents).items()])
    )


def vader_scores(documents: list[Document]) -> np.ndarray:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    vader = SentimentIntensityAnalyzer().polarity_scores
    return np.array([vader(d.text)["compound"] for d in documents])


def check_sentences() -> dict[str, list[Document]]:
    """Written apart from the training data, by kind."""
    kinds = defaultdict(list)
    for d in textclf.read(HERE.parent / "tests/data/sentiment-check.tsv", label_column="label"):
        kinds[d.row.cells[0]].append(d)
    return kinds


def print_figures() -> None:
    model, kinds = textclf.load("sentiment"), check_sentences()
    del kinds["neutral"]
    for kind, some in [*kinds.items(), ("all", [*chain(*kinds.values())])]:
        print(f"sentences, {kind}: {accuracy(model, some):.1f}% of {len(some)}")
    for name in LANGUAGES:
        test, alone = reviews(name, "test"), textclf.train(reviews(name), start_from="none")
        print(f"{name}: {accuracy(model, test):.1f}%, alone {accuracy(alone, test):.1f}%")
    test = reviews("pt", "test")
    answers = model.predict(test)
    safe = np.mean([said in ("unsure", d.label) for d, said in zip(test, answers, strict=True)])
    print(f"pt: unsure of {answers.count('unsure') / len(test):.1%}, unsure or right {safe:.1%}")
    for name in "cr", "amazon", "clothing-stars", "mr", "android-apps", "cebab":
        test = reviews(name, "test")
        scores, truths = vader_scores(test), [d.label == "positive" for d in test]
        # A text with no word that VADER knows scores zero. It goes whichever way suits VADER.
        theirs = max(balanced_accuracy_score(truths, up) for up in (scores > 0, scores >= 0))
        print(f"{name} left out: {accuracy(sentiment(name), test):.1f}%, VADER {theirs:.1%}")


def print_three_way_figures() -> None:
    model = textclf.load("sentiment3")
    checks = {name: reviews(name, "test", neutral=True) for name in ("dynasent", "cebab")}
    checks["sentences"] = [d for some in check_sentences().values() for d in some]
    for name, test in checks.items():
        scores, truths = vader_scores(test), [d.label for d in test]
        vader = np.select([scores >= 0.05, scores <= -0.05], ["positive", "negative"], "neutral")
        ours, theirs = (
            textclf.evaluate(model, test).macro_f1,
            f1_score(truths, vader, average="macro"),
        )
        print(f"{name}: macro F1 {100 * ours:.1f}, VADER {100 * theirs:.1f}")
