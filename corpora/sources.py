"""The public corpora, as the built-in models use them."""

import os
import re
from collections import Counter
from email.utils import parsedate_tz
from functools import cache
from pathlib import Path

import textclf
from textclf import Document

HERE = Path(__file__).parent
ADDRESS = re.compile(r"\S*(?:@|://|www\.|\w\.\w\w)\S*")
DISARMED = re.compile(r"\[(\.|@|://|:)\]|hxxp")
WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")
COLLECTORS_WORDS = {"redacted", "sightings", "razor", "example", "monkey"}
TEST_SENTENCE = "computer animated faces"
POLARITY = {"pos": "positive", "neg": "negative"}
STARS = {"1": "negative", "2": "negative", "3": "", "4": "positive", "5": "positive"}
LANGUAGES = "fr", "de", "es", "ja", "zh", "id"
REVIEWS = {
    "imdb": "aclImdb.tar.xz/aclImdb/{}",
    **{name: f"tables/{name}/{{}}.csv.gz" for name in ("amazon", "mr", "clothing-stars", "cr")},
    **{name: f"three-way/{name}/{{}}.csv.xz" for name in ("android-apps", "cebab", "dynasent")},
    **{name: f"languages/{name}/{{}}.csv.xz" for name in (*LANGUAGES, "pt")},
    "zh": "tables/waimai-zh/{}.csv.gz",
}


@cache
def public(name: str, **options: object) -> list[Document]:
    return textclf.read(Path(os.environ["TEXTCLF_CORPORA"]) / name, **options)


def table(name: str, part: str = "train") -> list[Document]:
    return public(f"tables/{name}/{part}.csv.gz")


def as_texts(documents: list[Document], renames: dict[str, str] | None = None) -> list[Document]:
    """Distinct texts without their headers."""
    labels = {d.text: (renames or {}).get(d.label, d.label) for d in documents}
    return [Document("", text, label) for text, label in labels.items() if label and text]


def reviews(name: str, part: str = "train", neutral: bool = False) -> list[Document]:
    renames = (STARS if name == "clothing-stars" else POLARITY) | (
        {} if neutral else {"neutral": ""}
    )
    options = {"label_column": "label"} if name == "cebab" else {}
    documents = as_texts(public(REVIEWS[name].format(part), **options), renames)
    return [d for d in documents if TEST_SENTENCE not in d.text.lower().replace("-", " ")]


def more_mail(name: str) -> list[Document]:
    mails = public(f"more-mail/{name}.csv.xz", text_column=("subject", "text"), labels=False)
    return [Document("", mail.text, name.partition("-")[0]) for mail in mails]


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


def spellings(documents: list[Document]) -> Counter:
    return Counter(
        WORD.findall(ADDRESS.sub(" ", " ".join(d.text for d in documents).replace("’", "'")))
    )


@cache
def common_words() -> set[str]:
    """English words that two independent sources write in lower case. That leaves out names."""
    sources = [reviews("imdb"), table("20news"), spamassassin(), recent("spam")[0]]
    sources += [reviews("android-apps"), reviews("cebab"), reviews("clothing-stars")]
    sources += [textclf.read(HERE / "modern-mail", HERE / "short-reviews.tsv")]
    lower, total, votes = Counter(), Counter(), Counter()
    for counts in map(spellings, sources):
        for word, count in counts.items():
            total[word.lower()] += count
            lower[word] += count
        votes.update(word for word in counts if word.islower())
    pronouns = {"i", "i'm", "i've", "i'd", "i'll"}
    common = {w for w, n in votes.items() if n >= 2 and lower[w] >= 0.15 * total[w]}
    films = spellings(reviews("imdb"))  # Mail signs itself in lower case, but reviews cite names.
    names = {w for w in common if films[w.title()] > max(30, 20 * films[w])}
    return (common - names | pronouns) - COLLECTORS_WORDS
