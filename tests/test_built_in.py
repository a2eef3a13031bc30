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


def share_called_spam(label):
    mails = [mail for mail in textclf.read(DATA / "mail-check.jsonl") if mail.label == label]
    return textclf.load("spam").predict(mails).count("spam") / len(mails)


def test_spam_keeps_everyday_mail_and_catches_most_phishing():
    assert share_called_spam("ham") == 0 and share_called_spam("spam") >= 0.5


@pytest.mark.xfail(strict=True, reason="Phishing that copies a real notice has a notice's words.")
def test_spam_catches_four_phishing_mails_in_five():
    assert share_called_spam("spam") >= 0.8


@pytest.mark.parametrize("name", BUILT_IN)
def test_small_and_impersonal(name):
    (terms,) = textclf.load(name).vocabularies()
    assert locate(name).stat().st_size <= 3_000_000
    assert not terms.vocabulary.settings.headers
    assert [word for word in terms.vocabulary.words if re.search(r"@|\d{3}", word)] == []
    assert not {"kaminski", "vince", "enron", "jmason", "spamassassin"} & set(
        terms.vocabulary.words
    )
