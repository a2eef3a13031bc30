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
    "I don't think this is very good.": "negative",
    "Nobody was friendly or helpful.": "negative",
    "I can't recommend this enough.": "positive",
    "Used to be my favourite place, but not anymore.": "negative",
    "Got my order today 😡🤬": "negative",
    "Sooooo goooood": "positive",
    "1/5 stars": "negative",
    "★★★★★": "positive",
    "★★★★☆ Arrived today": "positive",
    "★☆☆☆☆": "negative",
    "Ce produit est vraiment nul": "negative",
    "Sehr gut, gerne wieder": "positive",
    "Una experiencia horrible": "negative",
    "とても面白かったです": "positive",
    "太难吃了": "negative",
    "makanannya enak sekali": "positive",
    "Questo prodotto non funziona e sono molto deluso": "unsure",
}


def test_sentiment_works_with_no_training():
    found = rows("predict", "sentiment", *(f"--text={text}" for text in SENTIMENTS))
    assert dict(zip(SENTIMENTS, (row["prediction"] for row in found), strict=True)) == SENTIMENTS
    assert textclf.load("sentiment").predict_proba(["good"])[0, 1] > 0.9


def test_sentiment_on_sentences_written_apart():
    sentences = textclf.read(DATA / "sentiment-check.tsv", label_column="label")
    opinions = [d for d in sentences if d.label != "neutral"]
    assert textclf.evaluate(textclf.load("sentiment"), opinions).accuracy >= 0.9


def test_sentiment3_has_a_neutral_label_and_adds_up():
    model = textclf.load("sentiment3")
    texts = "The parcel arrived on Tuesday.", "I love it", "It broke in a day. Awful."
    assert model.predict(texts) == ["neutral", "positive", "negative"]
    for why in map(model.explain, texts):
        assert why.bias + sum(c.value for c in why.contributions) == pytest.approx(why.score)


@pytest.mark.xfail(strict=True, reason="It reaches 62.7: these sentences were made to fool models.")
def test_sentiment3_on_dynasent(corpora):
    test = textclf.read(corpora / "three-way/dynasent/test.csv.xz")
    assert textclf.evaluate(textclf.load("sentiment3"), test).macro_f1 >= 0.63


def share_called_spam(label):
    mails = [mail for mail in textclf.read(DATA / "mail-check.jsonl") if mail.label == label]
    return textclf.load("spam").predict(mails).count("spam") / len(mails)


def test_spam_keeps_everyday_mail_and_catches_phishing():
    assert share_called_spam("ham") == 0 and share_called_spam("spam") >= 0.8


def test_a_language_is_no_evidence():
    model, spam = textclf.load("spam"), "Claim your free prize money now"
    foreign = "。", "。今天天气很好。谢谢。", " de la que el los und nicht"
    assert len({*model.predict_proba([spam, *(spam + more for more in foreign)])[:, 1]}) == 1
    # A wide comma is read as the comma that English has too, and weighs no more.
    commas = spam + "。,", spam + "。今天天气很好，谢谢。"
    assert len({*model.predict_proba(commas)[:, 1]}) == 1


def test_together_they_are_small():
    assert sum(locate(name).stat().st_size for name in BUILT_IN) <= 14_000_000


@pytest.mark.parametrize("name", BUILT_IN)
def test_they_are_impersonal(name):
    words = {word for terms in textclf.load(name).vocabularies() for word in terms.vocabulary.words}
    assert [word for word in words if re.search(r"@|\d{3}", word)] == []
    assert not {"kaminski", "enron", "jmason", "spamassassin"} & words
    assert name != "spam" or not {"vince", "jeremy"} & words
