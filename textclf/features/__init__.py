"""Documents to a sparse bag of words: tokens, the vocabulary, and term weighting."""
