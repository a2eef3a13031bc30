"""The built-in `spam`, and the figures on its card."""

from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
from building import Sources, build
from sources import (
    ADDRESS,
    HERE,
    WORD,
    as_texts,
    common_words,
    more_mail,
    public,
    recent,
    reviews,
    spamassassin,
    spellings,
    table,
)

import textclf
from textclf import Document
from textclf.core.network import Network
from textclf.features.discovery import discover
from textclf.features.sequences import TermSettings
from textclf.features.terms import Terms
from textclf.features.weighting import Weighting
from textclf.model import TermBlock
from textclf.model.decision import SPAM_THRESHOLD
from textclf.readers.mail.signs import SIGNS
from textclf.training.settings import Recipe

RECIPE = Recipe(min_df=3, max_terms=350_000, epochs=10)
LEAST_SIGN_RATE = 0.01  # Every sign is taken to be on this share of real mail, seen or not.
# In log odds. The least is a judgement: this raw mail is older than most phishing. With the most,
# no sign condemns a mail alone.
SIGN_WEIGHTS = 1.0, 2.5


@cache
def english_words() -> set[str]:
    """Without the `de` and `la` that English texts quote, so that a language is no evidence."""
    home = Counter(w.lower() for w in spellings(reviews("imdb") + table("enron")).elements())
    foreign = set()
    for language in "fr", "de", "es", "id":
        abroad = Counter(w.lower() for w in spellings(reviews(language)).elements())
        ratio = 30 * abroad.total() / home.total()
        foreign |= {word for word, n in abroad.items() if n > max(ratio * home[word], 10)}
        foreign |= {
            word
            for word, n in abroad.most_common(50)
            if n > ratio / 3 * home[word] and len(word) > 1
        }
    return {word for word in common_words() - foreign if word.isascii()}


def in_english(documents: list[Document]) -> list[Document]:
    def is_english(text: str) -> bool:
        words = WORD.findall(ADDRESS.sub(" ", text[:3_000]).lower())
        return sum(len(w) > 3 and w in english_words() for w in words) > 0.3 * len(words) > 1

    return [document for document in documents if is_english(document.text)]


def sources() -> Sources:
    """The weights were chosen on the even rows of `ham-templates` and `spam-phishing-pot`."""
    written = textclf.read(HERE / "modern-mail")
    return {
        "spamassassin": (in_english(spamassassin()), 1.0),
        "enron": (in_english(as_texts(table("enron"))), 0.1),
        "recent-spam": (in_english(as_texts(recent("spam")[0])), 1.0),
        "spam-nazario": (in_english(more_mail("spam-nazario")), 0.3),
        "spam-advance-fee": (in_english(more_mail("spam-advance-fee")[::2]), 4.0),
        "sms": (as_texts(table("sms")), 3.0),
        "ham-newsletters": (more_mail("ham-newsletters")[::2], 1.0),
        "ham-notices": (more_mail("ham-notices"), 1.0),
        "sample-mail": (as_texts(textclf.read(HERE / "mail")), 2.0),
        "model-written spam": (
            in_english([d for d in written if d.label == "spam"]),
            6.0,
        ),
        "model-written ham": (
            in_english([d for d in written if d.label == "ham"]),
            12.0,
        ),
    }


def sign_block() -> TermBlock:
    """Each sign's log likelihood ratio, against the kind of real mail that shows it most.

    Words alone already sort the training mail, so a perceptron would never need the signs.
    """
    mails = public("spamassassin.tar.xz")
    kinds = {label: [d for d in mails if d.label == label] for label in {d.label for d in mails}}
    hams = [some for label, some in kinds.items() if "ham" in label]
    spams = [kinds["spam"] + kinds["spam_2"], recent("spam")[0]]
    every_sign = Document("", "", None, [(sign, "yes") for sign in SIGNS])
    vocabulary, _ = discover([every_sign], TermSettings(headers=True))

    def holding(some: list[Document]) -> np.ndarray:
        counts = Counter(f"{name}:{value}" for d in some for name, value in set(d.headers))
        return np.array([counts[name] for name in vocabulary.names()])

    spam, ham = (np.max([holding(g) / len(g) for g in groups], axis=0) for groups in (spams, hams))
    ratios = np.clip(np.log((spam + LEAST_SIGN_RATE) / (ham + LEAST_SIGN_RATE)), *SIGN_WEIGHTS)
    weighting = Weighting(np.ones(len(vocabulary), np.float32), unit_length=False)
    terms = Terms(vocabulary, weighting, sum(map(holding, hams + spams)).astype(np.int32))
    return TermBlock(terms, Network([ratios.astype(np.float32)[:, None]], [np.zeros(1)]))


def spam() -> textclf.Model:
    model = build(sources(), RECIPE, english_words().__contains__)
    calibration = replace(model.calibration, weights=np.append(model.calibration.weights, 1))
    model = replace(model, blocks=[*model.blocks, sign_block()], calibration=calibration)
    return model.deciding(thresholds={model.index("spam"): SPAM_THRESHOLD})


def print_figures() -> None:
    written_apart = textclf.read(HERE.parent / "tests" / "data" / "mail-check.jsonl")
    checks = {
        "recent spam, later half": recent("spam")[1],
        "spam-phishing-pot, in English": in_english(more_mail("spam-phishing-pot")),
        "spam-advance-fee, the other half": more_mail("spam-advance-fee")[1::2],
        **{
            f"sms test {x}": [d for d in table("sms", "test") if d.label == x]
            for x in ("spam", "ham")
        },
        **{
            f"model-written {x}": [d for d in written_apart if d.label == x]
            for x in ("spam", "ham")
        },
        "mailing list ham": [mail for half in recent("ham") for mail in half],
        "ham-templates": more_mail("ham-templates"),
        "ham-templates, odd rows": more_mail("ham-templates")[1::2],
        "spam-phishing-pot, odd rows": in_english(more_mail("spam-phishing-pot"))[1::2],
        "ham-newsletters, the other half": more_mail("ham-newsletters")[1::2],
    }
    for name, documents in checks.items():
        called = textclf.load("spam").predict(documents).count("spam")
        print(f"{name}: {called} of {len(documents)} called spam ({called / len(documents):.1%})")
