"""A corpus to a matrix of counts, through the scikit-learn vectorizer."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from textclf.core.rows import Bools, Floats, Ints, Rows, RowSource
from textclf.core.spilled import gathered
from textclf.errors import TextclfError
from textclf.estimators.vectorizer import NgramVectorizer
from textclf.features.shapes import MANY_DOCUMENTS
from textclf.features.trie import HEADER, PHRASE
from textclf.features.vocabulary import Vocabulary
from textclf.training.corpus import Corpus
from textclf.training.rules import weights_per_term
from textclf.training.settings import Recipe
from textclf.training.sharded import ShardedRows

FRAGMENT_SIZES = (3, 5)
USUAL_FRAGMENTS = 12  # Those of a word of five letters.
FEW_PER_LABEL = 20  # With fewer documents, evening out fragments costs about a point of accuracy.
# While training, for each kind and length of term. It bounds memory with many labels.
WEIGHTS_IN_TRAINING = 10_000_000
COPIED_AT_ONCE = 500_000


@dataclass(frozen=True)
class Counted:
    """Every fit shares it, and leaves rows out by giving them no weight."""

    corpus: Corpus
    vocabulary: Vocabulary
    counts: RowSource
    document_counts: Ints
    is_allowed: Bools  # Rows on disk or on a cluster keep the terms that are not.

    @cached_property
    def fragment_shares(self) -> Floats:
        """Less for the fragments of long words, which would else say one thing many times over."""
        vocabulary, corpus = self.vocabulary, self.corpus
        if not vocabulary.settings.char_range or len(corpus) < FEW_PER_LABEL * len(corpus.labels):
            return np.ones(len(vocabulary), np.float32)
        inside = vocabulary.fragments_in(vocabulary.words)
        uses = 1.0 * np.append(self.document_counts, 1)[vocabulary.word_columns[:-1]]
        crowd = inside.weight_holding(uses * np.diff(inside.bounds))
        shares: Floats = (
            USUAL_FRAGMENTS * inside.weight_holding(uses) / np.maximum(crowd, 1)
        ) ** 0.6
        return shares

    def narrowed(self, kept: Bools) -> "Counted":
        """This spoils the present object."""
        if not isinstance(self.counts, Rows) or kept.all():
            return replace(self, is_allowed=self.is_allowed & kept)
        return self._with(kept, self.counts.narrowed(kept))

    def only(self, kept: Bools) -> "Counted":
        """Like `narrowed`, but as a copy."""
        return self._with(kept, self.counts.through(partial(_copy_of, kept), int(kept.sum())))

    def _with(self, kept: Bools, counts: RowSource) -> "Counted":
        terms = self.vocabulary.narrowed(kept)
        return Counted(
            self.corpus, terms, counts, self.document_counts[kept], self.is_allowed[kept]
        )


def _copy_of(kept: Bools, rows: Rows) -> Rows:
    parts = np.array_split(np.arange(len(rows)), 1 + len(rows.columns) // COPIED_AT_ONCE)
    return Rows.stack((rows.take(part).narrowed(kept) for part in parts), int(kept.sum()))


def count_terms(corpus: Corpus, recipe: Recipe, cluster: object = None) -> Counted:
    width = max(weights_per_term(corpus, recipe), len(corpus.labels))
    vectorizer = NgramVectorizer(
        ngram_range=(1, recipe.ngrams),
        char_range=FRAGMENT_SIZES if recipe.fragments else None,
        headers=recipe.headers,
        shapes=True,
        scopes=recipe.scopes and recipe.ngrams > 1,
        min_df=recipe.min_df,
        term_limit=None
        if recipe.textbook
        else min(recipe.term_limit, WEIGHTS_IN_TRAINING // width),
    )
    parts, terms = vectorizer.fit_parts(corpus.survey.tokens), vectorizer.terms_
    counts = (
        ShardedRows.count(cluster, corpus.documents, terms)
        if cluster
        else gathered(parts, len(terms), presence=recipe.weighting in ("evidence", "binary"))
    )
    document_counts = counts.document_counts()
    if not (kept := document_counts >= recipe.min_df).any():
        raise TextclfError("The documents have no words to learn from. Check --text-column.")
    common = kept & is_common_enough(terms, document_counts)
    counted = Counted(corpus, terms, counts, document_counts, kept)
    return counted.narrowed(common if common.any() else kept)


def is_common_enough(vocabulary: Vocabulary, document_counts: Ints) -> Bools:
    """A phrase of one document is a quotation, and a rare header word is part of an address."""
    kinds, lengths = vocabulary.kinds_and_lengths
    least = np.where(kinds == HEADER, MANY_DOCUMENTS, 1 + ((kinds == PHRASE) & (lengths > 1)))
    return np.asarray(document_counts >= least)
