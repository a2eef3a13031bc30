"""Documents with their labels, and the sentences in each that carry those labels."""

import html
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from textclf.core.rows import Bools, Floats, Ints
from textclf.core.targets import as_flags
from textclf.document import Document
from textclf.features.batches import Batch, batches
from textclf.features.sentences import sentence_spans
from textclf.features.wordbook import WordBook
from textclf.model import Model
from textclf.parallel import in_threads
from textclf.runs import Run

# Characters of each document, for its sentences; its label is from all of it. A mail says early
# what it is about, and ends in boilerplate.
READ, READ_OF_MAIL = 5_000, 500


@dataclass(frozen=True)
class Judged:
    documents: list[Document]
    flags: Bools  # Each document's labels. None if it is empty or the model is unsure.
    unsure: Bools
    empty: Bools
    confidences: Floats
    sentences: list[str]
    owners: Ints  # Each sentence's document.
    leans: Bools  # The labels that each sentence has on its own.
    strengths: Floats  # The probability of its likeliest.
    words: list[str]
    symbols: Ints  # The sentences' tokens, with -1 after each sentence.

    @classmethod
    def of(cls, model: Model, documents: Iterable[Document]) -> "Judged":
        parts = list(in_threads(lambda some: judged_batch(model, some)[0], batches(documents)))
        parts = parts or [judged_batch(model, [])[0]]
        numbers: dict[str, int] = {}
        symbols, owners, start = [], [], 0
        for part in parts:
            renamed = [numbers.setdefault(word, len(numbers)) for word in part.words[1:]]
            symbols.append(np.array([-1, *renamed], np.int32)[part.symbols])
            owners.append(part.owners + start)
            start += len(part.documents)

        def joined(name: str) -> np.ndarray:
            return np.concatenate([getattr(part, name) for part in parts])

        return cls(
            [document for part in parts for document in part.documents],
            *(joined("flags"), joined("unsure"), joined("empty"), joined("confidences")),
            [sentence for part in parts for sentence in part.sentences],
            *(np.concatenate(owners), joined("leans"), joined("strengths")),
            *(list(numbers), np.concatenate(symbols)),
        )

    def carrying(self, label: int) -> Bools:
        """So that praise inside a bad review is no complaint."""
        return np.asarray(self.leans[:, label] & self.flags[self.owners, label])


def judged_batch(
    model: Model, documents: Sequence[Document], book: WordBook | None = None
) -> tuple[Judged, Batch]:
    """With the batch of their sentences."""
    verdicts, labels = model.judge(documents, book or WordBook()), len(model.labels)
    has_text = np.array([not document.is_blank for document in documents], np.bool_)
    flags = as_flags(verdicts.choices, labels) & (has_text & ~verdicts.unsure)[:, None]
    split = [*map(_sentences, documents)]
    sentences = [sentence for some in split for sentence in some]
    batch = Batch(Run.of(sentences), book=book)
    own = model.judge_batch(batch.documents, batch)
    # One sentence seldom reaches a threshold that was set for a whole document.
    leans = own.choices if model.decision.several else as_flags(own.logits.argmax(axis=1), labels)
    judged = Judged(
        documents=list(documents),
        flags=flags,
        unsure=verdicts.unsure & has_text,
        empty=~has_text,
        confidences=verdicts.confidences,
        sentences=sentences,
        owners=np.repeat(np.arange(len(split)), np.array([*map(len, split)], int)),
        leans=leans & own.known[:, None],
        strengths=own.probabilities.max(axis=1),
        words=batch.book.words,
        symbols=batch.tokens().texts.symbols,
    )
    return judged, batch


def _sentences(document: Document) -> list[str]:
    text, most = (
        html.unescape(document.text[: READ + 500]),
        READ_OF_MAIL if document.headers else READ,
    )
    return [text[start:stop] for start, stop in sentence_spans(text) if start < most]
