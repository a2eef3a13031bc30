"""A `CountVectorizer` with compiled counting."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.utils.validation import check_is_fitted

from textclf import limits
from textclf.core.rows import Bools, Ints, Rows
from textclf.estimators.matrices import Matrix, as_matrix, is_count, require
from textclf.features.batches import count_all
from textclf.features.discovery import counted, discover, find_terms
from textclf.features.sequences import TermSettings
from textclf.features.tokenized import Tokenized
from textclf.features.tokens import words_in
from textclf.features.vocabulary import Vocabulary


class NgramVectorizer(CountVectorizer):  # type: ignore[misc]
    """Counts word n-grams in texts or Documents, in any script.

    It gives what `CountVectorizer(analyzer=self.build_analyzer())` gives, up to column order.
    The parameters that both classes have mean the same in both. Beyond those:

    char_range: also count character n-grams of these lengths within each word.
    headers: also count the words of a mail Document's headers, as `from:example`.
    shapes: count a mail address, a long number or a key as its shape, such as `<11-digits>`,
        unless five documents hold it; and an unknown `goooood` as `good`.
    scopes: count a word after a negation as `<not> good`, and one before `but` as `<but> good`.
    term_limit: while counting, keep only this many terms of each kind and length. Past
        10 million tokens, the commonest phrases are found in a sample.
    """

    def __init__(
        self,
        *,
        ngram_range: tuple[int, int] = (1, 1),
        char_range: tuple[int, int] | None = None,
        headers: bool = False,
        shapes: bool = False,
        scopes: bool = False,
        lowercase: bool = True,
        stop_words: str | Iterable[str] | None = None,
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
        term_limit: int | None = None,
        binary: bool = False,
        dtype: Any = np.int64,
    ) -> None:
        self.ngram_range = ngram_range
        self.char_range = char_range
        self.headers = headers
        self.shapes = shapes
        self.scopes = scopes
        self.lowercase = lowercase
        self.stop_words = stop_words
        self.min_df = min_df
        self.max_df = max_df
        self.max_features = max_features
        self.term_limit = term_limit
        self.binary = binary
        self.dtype = dtype

    # The stock options that the compiled tokenizer cannot honour are fixed.
    input, encoding, decode_error, analyzer = "content", "utf-8", "strict", "word"
    strip_accents = preprocessor = tokenizer = token_pattern = vocabulary = None
    fixed_vocabulary_ = False
    terms_: Vocabulary

    def build_tokenizer(self) -> Callable[[str], list[str]]:
        return partial(words_in, lowercase=False)

    def build_analyzer(self) -> Callable[[object], list[str]]:
        """A function from one document to its terms, repeats included."""
        return partial(_terms_of, self._settings())

    def fit(self, raw_documents: Iterable[object], y: object = None) -> Self:
        self.fit_transform(raw_documents)
        return self

    def fit_transform(self, raw_documents: Iterable[object], y: object = None) -> Matrix:
        parts = self.fit_parts(Tokenized.of(raw_documents, self._settings()))
        terms = self.terms_
        counts = Rows.stack(parts, len(terms))
        documents = counts.document_counts()
        kept = self._wanted(terms, counts, documents)
        if not kept.any():
            raise ValueError(
                "empty vocabulary: the documents have no terms within min_df and max_df"
            )
        if not kept.all():
            terms, counts = terms.narrowed(kept), counts.narrowed(kept)
        self.terms_ = terms
        return self._matrix(counts)

    def fit_parts(self, corpus: Tokenized) -> Iterator[Rows]:
        """Find the terms, and count them a batch at a time. Only the whole shows which of them
        `min_df`, `max_df` and `max_features` drop, so that is left to the caller."""
        for name in "max_features", "term_limit":
            require(getattr(self, name) is None or is_count(getattr(self, name)), name, "1 or more")
        least = max(int(self.min_df), 1) if isinstance(self.min_df, Integral) else 1
        self.terms_ = find_terms(corpus, self._settings(), least, self.term_limit)
        self.__dict__.pop("vocabulary_", None)
        return counted(corpus, self.terms_)

    def transform(self, raw_documents: Iterable[object]) -> Matrix:
        check_is_fitted(self)
        return self._matrix(count_all(self.terms_, raw_documents))

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        return np.array(self.terms_.names(), object)

    @cached_property
    def vocabulary_(self) -> dict[str, int]:
        """Term to column. Built on first use, since it takes longer than fitting does."""
        return {name: column for column, name in enumerate(self.get_feature_names_out())}

    def _settings(self) -> TermSettings:
        fixed = "analyzer", "strip_accents", "preprocessor", "tokenizer", "token_pattern"
        for name in (*fixed, "vocabulary", "input"):
            require(name not in vars(self), name, "left as it is; CountVectorizer supports it")
        for name, sizes in ("ngram_range", self.ngram_range), ("char_range", self.char_range):
            low, high = sizes or (1, 1)
            wanted = f"(low, high) with 1 <= low <= high <= {limits.NGRAM_LENGTH}"
            require(1 <= low <= high <= limits.NGRAM_LENGTH, name, wanted)
        return TermSettings(
            (self.ngram_range[0], self.ngram_range[1]),
            (self.char_range[0], self.char_range[1]) if self.char_range else None,
            self.headers,
            self.lowercase,
            frozenset(self.get_stop_words() or ()),
            self.shapes,
            self.scopes,
        )

    def _wanted(self, terms: Vocabulary, counts: Rows, documents: Ints) -> Bools:
        low, high = (
            bound if isinstance(bound, Integral) else bound * len(counts)
            for bound in (self.min_df, self.max_df)
        )
        require(0 <= low <= high or not len(counts), "min_df", "between 0 and max_df")
        kept: Bools = (documents >= low) & (documents <= high)
        if self.max_features is not None and kept.sum() > self.max_features:
            # The stock class breaks ties by sorting in this order, with this type.
            columns = np.flatnonzero(kept)
            columns = columns[np.argsort(np.array(terms.names(columns), object))]
            totals = documents if self.binary else np.bincount(counts.columns, counts.values)
            kept[columns[(-totals[columns].astype(np.int64)).argsort()[self.max_features :]]] = (
                False
            )
        return kept

    def _matrix(self, counts: Rows) -> Matrix:
        matrix = as_matrix(counts)
        if self.binary:
            matrix.data.fill(1)
        matrix.data = matrix.data.astype(self.dtype, copy=False)
        return matrix


def _terms_of(settings: TermSettings, document: object) -> list[str]:
    terms, counts = discover([document], settings)
    return terms.names(np.repeat(counts.columns, counts.values.astype(int)))
