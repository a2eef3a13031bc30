"""A corpus to a matrix of counts, through the scikit-learn vectorizer."""

from dataclasses import dataclass

from textclf.core.rows import Bools, Ints, Rows
from textclf.errors import TextclfError
from textclf.estimators.vectorizer import NgramVectorizer
from textclf.features.vocabulary import Vocabulary
from textclf.training.corpus import Corpus
from textclf.training.rules import weights_per_term
from textclf.training.settings import Recipe

FRAGMENT_SIZES = (3, 5)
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
    return Counted(corpus, vectorizer.terms_, counts, document_counts)
