"""A batch as a vocabulary reads it, and how often each of its documents has each term."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

import numpy as np

from textclf.core.kernel import warm
from textclf.core.rows import Ints, Numbers, Rows
from textclf.features import lookups
from textclf.features.sequences import Stretches, TermSettings, TokenBatch


class Reading(NamedTuple):
    """What a vocabulary takes each word of a book for."""

    words: Numbers  # Of strings.
    starts: Ints  # A row for each: its node in each of the three scopes, and then its symbol.
    fragment_ends: Ints  # Where each word's stop in `fragments`. END has none.
    fragments: Ints  # As nodes.

    @property
    def symbols(self) -> Ints:
        return self.starts[:, -1]


class Matcher:
    """What the kernels need of a vocabulary. Threads can share it."""

    def __init__(self, table: lookups.Table, columns: Ints, settings: TermSettings) -> None:
        self.table, self.columns, self.settings = table, columns, settings
        self.width = int(columns.max()) + 1
        self._spare: list[Ints] = []  # One mail would not repay making new zeros.

    @contextmanager
    def zeros(self, words: int) -> Iterator[tuple[Ints, Ints]]:
        """For each node, and for each word. They are kept, unless their user is interrupted."""
        nodes = len(self.columns)
        zeros: Ints = np.zeros(0, np.int32)
        with suppress(IndexError):
            zeros = self._spare.pop()
        if len(zeros) < nodes + words:
            zeros = np.zeros(nodes + 2 * words, np.int32)
        yield zeros, zeros[nodes:]
        self._spare.append(zeros)


class Matches:
    def __init__(self, matcher: Matcher, tokens: TokenBatch, reading: Reading) -> None:
        self._matcher, self.tokens, self.reading = matcher, tokens, reading
        self._words = lookups.Words(reading.starts.reshape(-1), *reading[2:])
        settings, (values, bounds) = matcher.settings, (tokens.fields.symbols, tokens.fields.bounds)
        count = len(tokens.texts.symbols)
        self._scopes = tokens.scopes if settings.scopes else np.zeros(count, np.int8)
        self._headers = np.zeros(len(values), np.uint32)
        self._edges = bounds[tokens.field_bounds] * settings.headers
        if settings.headers and len(values):
            lookups.header_nodes.sized(5 * len(values))(
                matcher.table, self._words, tokens.field_names, bounds, values, self._headers
            )

    def counts(self, stretches: Stretches | None = None) -> Rows:
        """A row for each document, or else for each stretch with its document's headers."""
        return self._counted(stretches or Stretches.whole(self.tokens))[0]

    def phrases(self, stretch: Stretches) -> tuple[Ints, Ints]:
        """Each use of a phrase in one stretch: its node, and the place after its last token."""
        return self._counted(stretch)[1:]

    def _counted(self, stretches: Stretches) -> tuple[Rows, Ints, Ints]:
        matcher, (owners, starts, stops) = self._matcher, stretches
        texts = lookups.Texts(self.tokens.texts.symbols, self._scopes, starts, stops)
        fields = lookups.Headers(self._headers, self._edges[owners], self._edges[owners + 1])
        longest, tokens = matcher.settings.ngram_range[1], int((stops - starts).sum())
        measure = lookups.measure.sized(tokens if matcher.settings.char_range else len(starts))
        room, widest = measure(longest, len(matcher.columns), texts, fields, self._words)
        values, columns = np.empty(room + 1, np.float32), np.empty(room + 1, np.uint32)
        bounds = np.zeros(len(owners) + 1, np.int64)
        nodes, following = np.empty((2, longest * widest + 1), np.uint32)
        symbols, keys = np.empty(widest + 1, np.uint32), np.empty(len(nodes), np.int64)
        with matcher.zeros(len(self.reading.words)) as zeros:
            warm(tokens, matcher.table.entries, matcher.columns, zeros[0], self.reading.starts)
            scratch = lookups.Scratch(nodes, following, symbols, keys, *zeros)
            uses = lookups.count.sized(room + 3 * longest * tokens)(
                *(matcher.table, longest, matcher.columns, texts, fields, self._words),
                *(scratch, (values, columns, bounds)),
            )
        rows = Rows(values[: bounds[-1]], columns[: bounds[-1]], bounds, matcher.width)
        return rows, nodes[:uses], following[:uses]
