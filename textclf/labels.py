"""Labels as people type them: which spellings are one label, and renaming."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import count, zip_longest

from textclf import limits
from textclf.document import Document, as_document, check_collection, is_missing, notes
from textclf.errors import LimitError, TextclfError

USUAL_LABELS = {
    "spam",
    "ham",
    "pos",
    "neg",
    "positive",
    "negative",
    "neutral",
    "好评",
    "中评",
    "差评",
}
WHOLE_NUMBER = re.compile(r"-?\d{1,15}\.0+|-?\d(?:\.\d{1,15})?[eE]\+?0?\d")
SPREADSHEET_ERROR = re.compile(r"#(?:N/A|VALUE!|REF!|DIV/0!|NAME\?|NUM!|NULL!)")


def as_label(value: object) -> str | None:
    """A cell as a label: trimmed text, with 1.0 as "1", or None if there is none."""
    if isinstance(value, list | tuple | set):
        if len(value) > 1:
            raise several_labels(value)
        value = next(iter(value), None)
    if isinstance(value, dict):
        raise TextclfError("Its label is a JSON object. Choose a plain one with --label-column.")
    return None if is_missing(value) else _tidy(str(value))


def several_labels(labels: Iterable[object]) -> TextclfError:
    shown = ", ".join(map(str, labels))[:80]
    return TextclfError(f"A document has more than one label ({shown}). Keep one label for each.")


@lru_cache(maxsize=4096)
def _tidy(label: str) -> str | None:
    label = " ".join(unicodedata.normalize("NFC", label).split())
    if WHOLE_NUMBER.fullmatch(label) and float(label).is_integer():
        return str(int(float(label)))
    return None if not label or SPREADSHEET_ERROR.fullmatch(label) else label


@lru_cache(maxsize=4096)
def label_key(label: str) -> str:
    """Equal for two spellings of one label."""
    key = unicodedata.normalize("NFKC", label).strip().casefold()
    return key.removesuffix(".") if key[-2:-1].isalpha() else key


def usual_spellings(labels: Iterable[str | None]) -> dict[str | None, str | None]:
    """Map each label to the spelling of it that is used most."""
    by_key: dict[str, str] = {}
    return {
        label: label and by_key.setdefault(label_key(label), label)
        for label, _ in Counter(labels).most_common()
    }


def unify_spellings(documents: list[Document]) -> list[Document]:
    usual = usual_spellings(document.label for document in documents)
    for document in documents:
        document.label = usual[document.label]
    return documents


def find_label(wanted: str, labels: Iterable[str]) -> str:
    """The one of `labels` that a user means by `wanted`."""
    by_key = {label_key(label): label for label in labels}
    if (key := label_key(as_label(wanted) or "")) not in by_key:
        known = ", ".join(list(by_key.values())[:20])
        raise TextclfError(f"The model has no label '{wanted}'. Its labels are: {known}.")
    return by_key[key]


def relabelled(documents: Iterable[Document], renames: Mapping[str, str]) -> Iterable[Document]:
    """Rename labels. An empty new name drops those documents."""
    new_labels = {label_key(as_label(old) or ""): as_label(new) for old, new in renames.items()}
    unused, dropped = set(new_labels), 0
    for document in documents:
        if document.label is not None and (key := label_key(document.label)) in new_labels:
            unused.discard(key)
            document.label = new_labels[key]
            if document.label is None:
                dropped += 1
                continue
        yield document
    if dropped:
        notes.info("Left out by --relabel: %s.", f"{dropped:,}")
    if unused:
        notes.warning("--relabel: no document has the label %s.", ", ".join(sorted(unused)))


def labelled(texts: Iterable[object], labels: Iterable[object] | None = None) -> Iterator[Document]:
    """The documents that have a label, from `labels` or their own. The rest are counted aloud."""
    seen: set[str] = set()
    total = unlabelled = 0
    for total, document in enumerate(_paired(texts, labels), 1):  # noqa: B007
        if document.label is None:
            unlabelled += 1
            continue
        seen.add(label_key(document.label))
        if len(seen) > limits.LABELS:
            raise LimitError(
                f"There are more than {limits.LABELS:,} labels, which is the limit. A text or id "
                "column may have been taken for the label: choose with --label-column."
            )
        yield document
    if unlabelled == total:
        raise TextclfError(
            "No document has a label. Give a table with --label-column, a sub-folder for each "
            "label with one document in each file, or --spam and --ham."
        )
    if unlabelled:
        notes.info("Left out for having no label: %s of %s.", f"{unlabelled:,}", f"{total:,}")


def _paired(texts: Iterable[object], labels: Iterable[object] | None) -> Iterator[Document]:
    check_collection(texts)
    if labels is None:
        yield from map(as_document, texts, count(1))
        return
    check_collection(labels, "label")
    for number, (text, label) in enumerate(zip_longest(texts, labels, fillvalue=...), 1):
        if text is ... or label is ...:
            raise TextclfError(
                "The texts and the labels differ in length. Give one label for each."
            )
        document = as_document(text, number)
        yield replace(document, label=as_label(label))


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
