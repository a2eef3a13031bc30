"""A corpus to a matrix of counts, through the scikit-learn vectorizer."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from textclf.core.rows import Bools, Floats, Ints, Rows
from textclf.errors import TextclfError
from textclf.estimators.vectorizer import NgramVectorizer
from textclf.features.shapes import MANY_DOCUMENTS
from textclf.features.trie import HEADER, PHRASE
from textclf.features.vocabulary import Vocabulary
from textclf.training.corpus import Corpus
from textclf.training.rules import weights_per_term
from textclf.training.settings import Recipe

FRAGMENT_SIZES = (3, 5)
USUAL_FRAGMENTS = 12  # Those of a word of five letters.
FEW_PER_LABEL = 20  # With fewer documents, evening out fragments costs about a point of accuracy.
# While training, for each kind and length of term. These bound memory at any corpus size.
TERMS_IN_TRAINING = 600_000
WEIGHTS_IN_TRAINING = 10_000_000


@dataclass(frozen=True)
class Counted:
    """Every fit shares it, and leaves rows out by giving them no weight."""

    corpus: Corpus
    vocabulary: Vocabulary
    counts: Rows
    document_counts: Ints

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
        counts = self.counts.narrowed(kept)
        return Counted(
            self.corpus, self.vocabulary.narrowed(kept), counts, self.document_counts[kept]
        )


def count_terms(corpus: Corpus, recipe: Recipe) -> Counted:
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
        else min(TERMS_IN_TRAINING, WEIGHTS_IN_TRAINING // width),
    )
    try:
        counts, document_counts = vectorizer.fit_rows(corpus.documents)
    except ValueError as error:
        raise TextclfError(
            "The documents have no words to learn from. Check --text-column."
        ) from error
    counted = Counted(corpus, vectorizer.terms_, counts, document_counts)
    common = is_common_enough(counted.vocabulary, document_counts)
    return counted if common.all() or not common.any() else counted.narrowed(common)


def is_common_enough(vocabulary: Vocabulary, document_counts: Ints) -> Bools:
    """A phrase of one document is a quotation, and a rare header word is part of an address."""
    kinds, lengths = vocabulary.kinds_and_lengths
    least = np.where(kinds == HEADER, MANY_DOCUMENTS, 1 + ((kinds == PHRASE) & (lengths > 1)))
    return np.asarray(document_counts >= least)
