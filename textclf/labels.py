"""Labels as people type them: which spellings are one label, and renaming."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from operator import attrgetter

from textclf import limits
from textclf.document import Document, Label, is_missing, notes
from textclf.errors import LimitError, TextclfError

# The obvious spellings of the usual labels.
SPELLINGS = {
    "positive": "positive pos good positiv positif positivo positiva 好评 正面",
    "negative": "negative neg bad negativ négatif negatif negativo negativa 差评 负面",
    "neutral": "neutral neu neut neutre neutro netral 中评 中性",
    "spam": "spam junk",
    "ham": "ham nonspam notspam nospam legit legitimate",
    "true": "true 1",
    "false": "false 0",
}
MEANINGS = {word: meaning for meaning, words in SPELLINGS.items() for word in words.split()}
USUAL_LABELS = {"pos", "neg", "好评", "中评", "差评", *SPELLINGS} - {"true", "false"}
WHOLE_NUMBER = re.compile(r"-?\d{1,15}\.0+|-?\d(?:\.\d{1,15})?[eE]\+?0?\d")
NO_VALUE = re.compile(r"#(?:N/A|VALUE!|REF!|DIV/0!|NAME\?|NUM!|NULL!)|nan|NaN|NaT|<NA>")


def as_label(value: object) -> str | None:
    """A cell as one label: trimmed text, with 1.0 as "1", or None if there is none."""
    if type(value) is str:
        return _tidy(value)
    if isinstance(value, dict):
        raise TextclfError("Its label is a JSON object. Choose a plain one with --label-column.")
    return None if is_missing(value) else _tidy(str(value))


def names_of(labels: Iterable[object]) -> list[str]:
    """A model's labels as text."""
    return [as_label(label) or str(label) for label in labels]


def label_text(label: object) -> str:
    """A label, or several, as a table's cell holds them."""
    if isinstance(label, list | tuple):
        return ";".join(map(str, label))
    return "" if label is None else str(label)


@lru_cache(maxsize=4096)
def _tidy(label: str) -> str | None:
    label = " ".join(unicodedata.normalize("NFC", label).split())
    if WHOLE_NUMBER.fullmatch(label) and float(label).is_integer():
        return str(int(float(label)))
    return None if not label or NO_VALUE.fullmatch(label) else label


@lru_cache(maxsize=4096)
def label_key(label: str) -> str:
    """Equal for two spellings of one label."""
    key = unicodedata.normalize("NFKC", label).strip().casefold()
    return key.removesuffix(".") if key[-2:-1].isalpha() else key


def is_spam(label: str) -> bool:
    """The label that mail is filtered by. `junk` means the same, but is not taken for it."""
    return label_key(label) == "spam"


def meaning(label: str) -> str | None:
    """Which of the usual labels this is an obvious spelling of."""
    return MEANINGS.get(re.sub("(?<=.)[ _-]", "", label_key(label)))


def usual_spellings(documents: Iterable[Document]) -> dict[str, str]:
    """Map each label to the spelling of it that is used most."""
    by_key: dict[str, str] = {}
    counts = Counter[str]()
    for cell, count in Counter(map(attrgetter("label"), documents)).items():
        counts.update(dict.fromkeys([cell] if isinstance(cell, str) else cell or (), count))
    return {label: by_key.setdefault(label_key(label), label) for label, _ in counts.most_common()}


def renamed(label: Label | None, rename: Callable[[str], str | None]) -> Label | None:
    if isinstance(label, tuple):
        return tuple(dict.fromkeys(filter(None, map(rename, label))))
    return label and rename(label)


def unify_spellings(documents: list[Document]) -> list[Document]:
    usual = usual_spellings(documents)
    for document in documents:
        document.label = renamed(document.label, usual.get)
    return documents


def matching_label(wanted: str, labels: Sequence[str]) -> str | None:
    """The one of `labels` that `wanted` is a spelling of."""
    key, sense = label_key(wanted), meaning(wanted)
    same = [label for label in labels if label == wanted] or [
        label for label in labels if label_key(label) == key
    ]
    same = same or [label for label in labels if sense and meaning(label) == sense]
    return same[0] if len(same) == 1 else None


def find_label(wanted: object, labels: Sequence[str]) -> str:
    if (label := matching_label(as_label(wanted) or "", labels)) is None:
        known = ", ".join(labels[:20])
        raise TextclfError(f"The model has no label '{wanted}'. Its labels are: {known}.")
    return label


def relabelled(documents: Iterable[Document], renames: Mapping[str, str]) -> Iterable[Document]:
    """Rename labels. An empty new name drops those documents, or that one of their labels."""
    new_labels = {label_key(as_label(old) or ""): as_label(new) for old, new in renames.items()}
    unused, dropped = set(new_labels), 0

    def rename(label: str) -> str | None:
        unused.discard(key := label_key(label))
        return new_labels.get(key, label)

    for document in documents:
        old, document.label = document.label, renamed(document.label, rename)
        if old and document.label is None:
            dropped += 1
        else:
            yield document
    if dropped:
        notes.info("Left out by --relabel: %s.", f"{dropped:,}")
    if unused:
        notes.warning("--relabel: no document has the label %s.", ", ".join(sorted(unused)))


def labelled(documents: Iterable[Document]) -> Iterator[Document]:
    """The documents that have a label. The rest are counted aloud."""
    seen: set[str] = set()
    total = unlabelled = 0
    for total, document in enumerate(documents, 1):  # noqa: B007
        if document.label is None:
            unlabelled += 1
            continue
        if document.label not in seen:
            seen.update(map(label_key, document.labels))
        if len(seen) > limits.LABELS:
            raise LimitError(
                f"There are more than {limits.LABELS:,} labels, which is the limit. A text or id "
                "column may have been taken for the label: choose with --label-column."
            )
        yield document
    if unlabelled == total:
        raise TextclfError(
            "No document has a label. Fill in a table's column and name it with --label-column; or "
            "give a sub-folder for each label with one document in each file, or --spam and --ham."
        )
    if unlabelled:
        notes.info("Left out for having no label: %s of %s.", f"{unlabelled:,}", f"{total:,}")


def with_text(documents: Iterable[Document]) -> Iterator[Document]:
    """The documents that are not blank. The rest are counted aloud."""
    blank = 0
    for document in documents:
        if document.is_blank:
            blank += 1
        else:
            yield document
    if blank:
        notes.info("Left out for having no text: %s.", f"{blank:,}")
