"""Faults in the data: likely wrong labels, duplicates, and test documents seen in training."""

from collections.abc import Iterable, Iterator

import numpy as np

from textclf.document import Document
from textclf.evaluation.results import Finding
from textclf.labels import label_key
from textclf.training.corpus import FOLDS, Corpus
from textclf.training.fitting import count_terms
from textclf.training.recipe import Options, choose_recipe
from textclf.training.trainer import Validation

SUSPECT_ODDS = 3  # Another label must be this many times likelier than the given one.


def audit(corpus: Corpus, test: Iterable[Document] = (), seed: int = 0) -> list[Finding]:
    """Suspect labels, likeliest first; then duplicates, conflicting ones first; then leaks."""
    first: dict[str, Document] = {}
    copies = []
    for document in corpus.documents:
        if (key := _key(document)) and (
            original := first.setdefault(key, document)
        ) is not document:
            copies.append(_repeat("duplicate", document, original))
    leaks = [_repeat("leak", d, first[key]) for d in test if (key := _key(d)) in first]
    return [*_suspects(corpus, seed), *sorted(copies, key=lambda f: not f.conflict), *leaks]


def _key(document: Document) -> str:
    return " ".join(document.text.casefold().split())


def _repeat(kind: str, document: Document, original: Document) -> Finding:
    labels = {label_key(one.label) for one in (document, original) if one.label}
    return Finding(
        *(document.id, kind, document.label, document.text),
        same_as=original.id,
        conflict=len(labels) > 1,
    )


def _suspects(corpus: Corpus, seed: int) -> Iterator[Finding]:
    recipe = choose_recipe(corpus, Options(seed=seed))
    validation = Validation.run(count_terms(corpus, recipe), recipe, corpus.folds(FOLDS, seed))
    verdicts = validation.verdicts(validation.model(validation.fits[0].scorer))
    given = corpus.targets[validation.rows]
    doubt = verdicts.logits.max(axis=1) - verdicts.logits[np.arange(len(given)), given]
    doubt *= verdicts.known & (np.bincount(corpus.targets)[given] > 1)
    for row in np.argsort(-doubt, kind="stable")[: np.count_nonzero(doubt > np.log(SUSPECT_ODDS))]:
        document, shares = verdicts.documents[row], verdicts.probabilities[row]
        yield Finding(
            *(document.id, "label", corpus.labels[given[row]], document.text),
            suggestion=corpus.labels[shares.argmax()],
            probability=float(shares.max()),
        )
