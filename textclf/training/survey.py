"""All that training needs of the texts, from one pass over them."""

import threading
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from importlib import import_module
from typing import NamedTuple

import numpy as np

from textclf.core.rows import Bools, Ints, Numbers
from textclf.document import Document
from textclf.features import copies
from textclf.features.sequences import TermSettings, TokenBatch
from textclf.features.tokenized import Tokenized
from textclf.parallel import in_threads

# Importing scikit-learn takes a second, which the kernels can overlap. By this batch Numba and
# Arrow are loaded. Two threads that import the same package can deadlock.
IMPORTING_BATCH = 3


class Survey(NamedTuple):
    tokens: Tokenized
    has_text: Bools
    digests: Ints
    sketches: Ints

    @classmethod
    def of(cls, batches: Iterable[Sequence[Document]]) -> "Survey":
        tokens, parts = Tokenized(TermSettings(headers=True, shapes=True)), []

        def look_at(batch: Sequence[Document]) -> tuple[TokenBatch, tuple[Numbers, ...]]:
            has_text = np.array([not document.is_blank for document in batch], np.bool_)
            return tokens.tokenize(batch), (has_text, *copies.signatures(batch))

        with ExitStack() as stack:
            for batch, facts in in_threads(look_at, batches):
                tokens.add(batch)
                parts.append(facts)
                if len(parts) == IMPORTING_BATCH:
                    thread = threading.Thread(target=import_module, args=["sklearn"], daemon=True)
                    thread.start()
                    stack.callback(thread.join)
        return cls(tokens, *map(np.concatenate, zip(*parts or [look_at([])[1]], strict=True)))
