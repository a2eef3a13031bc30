"""Faults in the data: likely wrong labels, duplicates, and test documents seen in training."""

from collections.abc import Iterable, Iterator
from itertools import compress

import numpy as np

from textclf.document import Document, Label
from textclf.evaluation.results import Finding
from textclf.features import copies
from textclf.labels import label_key
from textclf.training.corpus import FOLDS, Corpus
from textclf.training.counting import count_terms
from textclf.training.rules import choose_recipe
from textclf.training.validation import Validation

SUSPECT_ODDS = 3  # Another label must be this many times likelier than the given one.
# The same for one of several. Most labels are unlikely on most documents, right or not.
MISSING_ODDS, EXTRA_ODDS = 9, 99


def audit(corpus: Corpus, test: Iterable[Document] = (), seed: int = 0) -> list[Finding]:
    """Suspect labels, likeliest first; then duplicates, conflicting ones first; then leaks."""
    documents, tests = corpus.documents, [d for d in test if d.text.strip()]
    repeats = [
        _repeat("duplicate", documents[n], documents[original])
        for n, original in enumerate(corpus.originals.tolist())
        if original != n and documents[n].text.strip()
    ]
    places = copies.firsts(np.append(corpus.digests, copies.digests(tests)))[len(corpus) :]
    pairs = zip(tests, places.tolist(), strict=True)
    leaks = [_repeat("leak", d, documents[place]) for d, place in pairs if place < len(corpus)]
    return [*_suspects(corpus, seed), *sorted(repeats, key=lambda f: not f.conflict), *leaks]


def _repeat(kind: str, document: Document, original: Document) -> Finding:
    labelled = (one for one in (document, original) if one.label is not None)
    return Finding(
        *(document.id, kind, document.label, document.text),
        same_as=original.id,
        conflict=len({frozenset(map(label_key, one.labels)) for one in labelled}) > 1,
    )


def _suspects(corpus: Corpus, seed: int) -> Iterator[Finding]:
    recipe = choose_recipe(corpus, {"seed": seed})
    validation = Validation.run(count_terms(corpus, recipe), recipe, corpus.folds(FOLDS, seed))
    verdicts, given, logits = validation.verdicts, validation.truths, validation.verdicts.logits
    is_lone, rows = corpus.label_counts == 1, np.arange(len(given))
    if corpus.several:
        doubts = np.where(given, -logits - np.log(EXTRA_ODDS), logits - np.log(MISSING_ODDS))
        doubts *= ~is_lone
    else:
        doubts = logits - logits[rows, given][:, None] - np.log(SUSPECT_ODDS)
        doubts *= ~is_lone[given][:, None]
    doubt = doubts.max(axis=1) * verdicts.known
    for row in np.argsort(-doubt, kind="stable")[: np.count_nonzero(doubt > 0)]:
        document, worst = verdicts.documents[row], int(doubts[row].argmax())
        share, suggestion = float(verdicts.probabilities[row, worst]), corpus.names[worst]
        label: Label
        if corpus.several:
            label = tuple(compress(corpus.names, given[row]))
            better = tuple(compress(corpus.names, given[row] ^ (doubts[row] > 0)))
            share = 1 - share if given[row, worst] else share
        else:
            label = corpus.names[given[row]]
        yield Finding(
            *(document.id, "label", label, document.text),
            suggestion=better if corpus.several else suggestion,
            probability=share,
        )
