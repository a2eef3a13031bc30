"""Rebuild the built-in models from the public corpora, and print the figures on their cards."""

import os
import re
import sys
from collections import Counter
from dataclasses import replace
from email.utils import parsedate_tz
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.metrics import balanced_accuracy_score

import textclf
from textclf import Document
from textclf.model.decision import SPAM_THRESHOLD
from textclf.training.corpus import Corpus
from textclf.training.counting import Counted, count_terms
from textclf.training.settings import Recipe
from textclf.training.trainer import train_recipe

HERE = Path(__file__).parent
MODELS = HERE.parent / "textclf" / "model" / "built_in"
RECIPE = Recipe(min_df=3, max_terms=350_000, epochs=10)
COLLECTORS_WORDS = {"redacted", "sightings", "razor", "example"}
ADDRESS = re.compile(r"\S*(?:@|://|www\.|\w\.\w\w)\S*")
DISARMED = re.compile(r"\[(\.|@|://|:)\]|hxxp")
WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")
HARMLESS = re.compile(r"[^\w@]+|\d\d?")  # Punctuation, emoji, and numbers such as 5 or 24.
TEST_SENTENCE = "computer animated faces"
POLARITY = {"pos": "positive", "neg": "negative"}
STARS = {"1": "negative", "2": "negative", "3": "", "4": "positive", "5": "positive"}


@cache
def public(name: str) -> list[Document]:
    return textclf.read(Path(os.environ["TEXTCLF_CORPORA"]) / name)


def table(name: str, part: str = "train") -> list[Document]:
    return public(f"tables/{name}/{part}.csv.gz")


def as_texts(documents: list[Document], renames: dict[str, str] | None = None) -> list[Document]:
    """Distinct texts without their headers."""
    labels = {d.text: (renames or {}).get(d.label, d.label) for d in documents}
    return [Document("", text, label) for text, label in labels.items() if label and text]


def spamassassin() -> list[Document]:
    documents = public("spamassassin.tar.xz")
    return as_texts(documents, {d.label: "spam" if "spam" in d.label else "ham" for d in documents})


def recent(label: str) -> tuple[list[Document], list[Document]]:
    """The earlier and the later half of the recent mail."""

    def date(mail: Document) -> tuple[int, ...]:
        return (parsedate_tz(dict(mail.headers or ()).get("date", "")) or (0,))[:6]

    mails = sorted((d for d in public("recent-mail.tar.xz") if d.label == label), key=date)
    for mail in mails:  # The collector's way of disarming links would give its spam away.
        mail.text = DISARMED.sub(lambda match: match[1] or "http", mail.text)
    return mails[: len(mails) // 2], mails[len(mails) // 2 :]


@cache
def common_words() -> set[str]:
    """Words that two independent sources write in lower case. That leaves out names."""
    sources = [public("aclImdb.tar.xz/aclImdb/train"), table("20news"), spamassassin()]
    sources += [recent("spam")[0], textclf.read(HERE / "modern-mail", HERE / "short-reviews.tsv")]
    lower, total, votes = Counter(), Counter(), Counter()
    for documents in sources:
        text = ADDRESS.sub(" ", " ".join(d.text for d in documents).replace("’", "'"))
        spellings = Counter(WORD.findall(text))
        for word, count in spellings.items():
            total[word.lower()] += count
            lower[word] += count
        votes.update(word for word in spellings if word.islower())
    pronouns = {"i", "i'm", "i've", "i'd", "i'll"}
    common = {w for w, n in votes.items() if n >= 2 and lower[w] >= 0.15 * total[w]}
    return (common | pronouns) - COLLECTORS_WORDS


def without_personal_terms(counted: Counted) -> Counted:
    vocabulary = counted.vocabulary
    is_safe = [w in common_words() or bool(HARMLESS.fullmatch(w)) for w in vocabulary.words]
    kept = np.array([*is_safe, True])[vocabulary.trie.paths(vocabulary.nodes)].all(axis=1)
    return counted.narrowed(kept)


def build(sources: dict[str, tuple[list[Document], float]]) -> textclf.Model:
    """`sources` gives each one's documents their weight."""
    corpus = Corpus.of(document for documents, _ in sources.values() for document in documents)
    weights = np.concatenate([np.full(len(some), weight) for some, weight in sources.values()])
    counted = without_personal_terms(count_terms(replace(corpus, weights=weights), RECIPE))
    sizes = {name: len(documents) for name, (documents, _) in sources.items()}
    return train_recipe(counted, RECIPE, {"sources": sizes}).model


def review_source(name: str, part: str = "train") -> list[Document]:
    if name == "imdb":
        return as_texts(public(f"aclImdb.tar.xz/aclImdb/{part}"), POLARITY)
    documents = as_texts(table(name, part), STARS if name == "clothing-stars" else POLARITY)
    return [d for d in documents if TEST_SENTENCE not in d.text.lower().replace("-", " ")]


def balanced(documents: list[Document]) -> list[Document]:
    """Else a source's topic words would stand for its commoner label."""
    by_label = [[d for d in documents if d.label == label] for label in ("negative", "positive")]
    return [d for pair in zip(*by_label, strict=False) for d in pair]


def sentiment(left_out: str = "") -> textclf.Model:
    weights = {"imdb": 0.5, "amazon": 1.0, "mr": 1.0, "clothing-stars": 1.0, "cr": 1.0}
    sources = {n: (balanced(review_source(n)), w) for n, w in weights.items() if n != left_out}
    sources["short-reviews"] = textclf.read(HERE / "short-reviews.tsv"), 6.0
    return build(sources)


def in_english(documents: list[Document]) -> list[Document]:
    """Nearly all the corpora's other languages are spam, which a model must not learn."""

    def is_english(text: str) -> bool:
        words = WORD.findall(ADDRESS.sub(" ", text[:3_000]).lower())
        return sum(len(w) > 3 and w in common_words() for w in words) > 0.3 * len(words) > 1

    return [d for d in documents if d.label == "ham" or is_english(d.text)]


def spam() -> textclf.Model:
    sources = {
        "spamassassin": (in_english(spamassassin()), 1.0),
        "enron": (in_english(as_texts(table("enron"))), 0.3),
        "recent-spam": (in_english(as_texts(recent("spam")[0])), 1.0),
        "sample-mail": (as_texts(textclf.read(HERE / "mail")), 2.0),
        "modern-mail": (textclf.read(HERE / "modern-mail"), 2.0),
    }
    return build(sources).deciding(thresholds={1: SPAM_THRESHOLD})


def balanced_accuracy(documents: list[Document], predictions: list[str]) -> float:
    return 100 * balanced_accuracy_score([d.label for d in documents], predictions)


def print_sentiment_figures() -> None:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    vader = SentimentIntensityAnalyzer().polarity_scores
    for name in "cr", "amazon", "clothing-stars", "mr":
        documents = review_source(name, "test")
        model = sentiment(left_out=name)
        ours = balanced_accuracy(documents, model.predict(documents))
        scores = np.array([vader(d.text)["compound"] for d in documents])
        # A text with no word that VADER knows scores zero. It goes whichever way suits VADER.
        answers = (np.where(is_up, "positive", "negative") for is_up in (scores > 0, scores >= 0))
        theirs = max(balanced_accuracy(documents, some) for some in answers)
        print(f"{name} left out: {ours:.1f}%, VADER {theirs:.1f}%")


def print_spam_figures() -> None:
    written_apart = textclf.read(HERE.parent / "tests" / "data" / "mail-check.jsonl")
    checks = {
        "recent spam, later half": recent("spam")[1],
        "mailing list ham, later half": recent("ham")[1],
        "mailing list ham, earlier half": recent("ham")[0],
        "model-written ham": [d for d in written_apart if d.label == "ham"],
        "model-written spam": [d for d in written_apart if d.label == "spam"],
    }
    for name, documents in checks.items():
        called = textclf.load("spam").predict(documents).count("spam")
        print(f"{name}: {called} of {len(documents)} called spam")


if __name__ == "__main__":
    builders = {
        "sentiment": (sentiment, print_sentiment_figures),
        "spam": (spam, print_spam_figures),
    }
    for chosen in sys.argv[1:] or builders:
        make, print_figures = builders[chosen]
        make().save(MODELS / f"{chosen}.model")
        print_figures()
