import re

import pytest
from conftest import DATA, rows

import textclf
from textclf.loading import BUILT_IN, locate

SENTIMENTS = {
    "The final season was a massive disappointment": "negative",
    "Their computer animated faces are very expressive": "positive",
    "By far the finest Chardonnay I have tasted to date": "positive",
    "not good": "negative",
}


def test_sentiment_works_with_no_training():
    found = rows("predict", "sentiment", *(f"--text={text}" for text in SENTIMENTS))
    assert [row["prediction"] for row in found] == list(SENTIMENTS.values())


def test_spam_keeps_everyday_mail_and_catches_phishing():
    mails = textclf.read(DATA / "mail-check.jsonl")
    verdicts = list(zip(mails, textclf.load("spam").predict(mails), strict=True))
    assert [m.text for m, verdict in verdicts if (m.label, verdict) == ("ham", "spam")] == []
    caught = [verdict == "spam" for mail, verdict in verdicts if mail.label == "spam"]
    assert sum(caught) >= 0.5 * len(caught)


@pytest.mark.parametrize("name", BUILT_IN)
def test_small_and_impersonal(name):
    (scorer,) = textclf.load(name).scorers
    assert locate(name).stat().st_size <= 3_000_000
    assert not scorer.vocabulary.settings.headers
    assert [word for word in scorer.vocabulary.words if re.search(r"@|\d{3}", word)] == []
    assert not {"kaminski", "vince", "enron", "jmason", "spamassassin"} & set(
        scorer.vocabulary.words
    )
