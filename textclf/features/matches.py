"""Where a vocabulary's terms are in a batch, and how often each document has each."""

from typing import NamedTuple

import numpy as np

from textclf.core.kernel import kernel_calling
from textclf.core.rows import Floats, Ints, Numbers, Rows
from textclf.features.sequences import Stretches, TokenBatch

_POSITIVE = 0x7FFFFFFF  # An index that is masked spares Numba a test of its sign.


class Reading(NamedTuple):
    """What a vocabulary takes each word of a book for."""

    words: Numbers  # Of strings.
    symbols: Ints
    fragment_counts: Ints  # How many of `fragments` are each word's.
    fragments: Ints  # As nodes.


class Matches(NamedTuple):
    columns: Ints  # For NONE and then each node, its column or NONE.
    width: int
    tokens: TokenBatch
    reading: Reading
    phrases: Ints  # For each length and each token of the texts, the node that starts there.
    headers: Ints  # For each token of the fields, its node.

    def counts(self, stretches: Stretches | None = None) -> Rows:
        """A row for each document, or else for each stretch with its document's headers."""
        batch, reading = self.tokens, self.reading
        owners, starts, stops = stretches or Stretches.whole(batch)
        edges = batch.fields.bounds[batch.field_bounds]
        fields, word_bounds = (edges[owners], edges[owners + 1]), np.zeros(1, np.int64)
        sizes = (stops - starts) * len(self.phrases) + fields[1] - fields[0]
        if len(reading.fragments):
            word_bounds = np.append(0, np.cumsum(reading.fragment_counts))
            before = np.append(
                0, np.append(reading.fragment_counts, 0)[batch.texts.symbols].cumsum()
            )
            sizes += before[stops] - before[starts]
        room = int(np.minimum(sizes, len(self.columns)).sum()) + 1
        out = (
            np.empty(room, np.float32),
            np.empty(room, np.uint32),
            np.zeros(len(owners) + 1, np.int64),
        )
        words = (
            batch.texts.symbols,
            word_bounds,
            reading.fragments,
            np.zeros(len(word_bounds), np.int32),
        )
        _collect.sized(int(sizes.sum()))(
            (self.phrases.reshape(-1), starts, stops),
            (self.headers, *fields),
            words,
            self.columns,
            np.zeros(len(self.columns), np.int32),
            out,
        )
        values, columns, bounds = out
        return Rows(values[: bounds[-1]], columns[: bounds[-1]], bounds, self.width)


def _note(nodes: Ints, each: int, times: Ints, found: Ints, size: int) -> int:
    """Add to each node's `times`, and list in `found` those that had none. NONE comes first."""
    for k in range(len(nodes)):
        place = (nodes[k] + 1) & _POSITIVE
        found[size & _POSITIVE] = place
        size += times[place] == 0
        times[place] += each
    return size


@kernel_calling(_note)
def _collect(
    texts: tuple[Ints, Ints, Ints],
    fields: tuple[Ints, Ints, Ints],
    words: tuple[Ints, Ints, Ints, Ints],
    column_of: Ints,
    times: Ints,
    out: tuple[Floats, Ints, Ints],
) -> None:
    """Count each row's phrases and headers, then the fragments of each of its distinct words."""
    (phrases, starts, stops), (headers, header_starts, header_stops) = texts, fields
    (tokens, word_bounds, fragments, uses), (values, columns, bounds) = words, out
    for row in range(len(starts)):
        first, stop, size = starts[row], stops[row], bounds[row]
        found, count = columns[size:], 0
        for length in range(min(len(phrases) // max(len(tokens), 1), stop - first)):
            nodes = phrases[length * len(tokens) :]
            count = _note(nodes[first : stop - length], 1, times, found, count)
        count = _note(headers[header_starts[row] : header_stops[row]], 1, times, found, count)
        own = tokens[first : stop if len(fragments) else first]
        for word in own:
            uses[word] += 1
        for word in own:
            if uses[word]:
                inside = fragments[word_bounds[word] : word_bounds[word + 1]]
                count, uses[word] = _note(inside, uses[word], times, found, count), 0
        counts, kept = values[size:], 0
        for k in range(count):
            place = found[k]
            column = column_of[place]
            counts[kept & _POSITIVE], found[kept & _POSITIVE] = (
                1.0 * times[place],
                column & _POSITIVE,
            )
            kept, times[place] = kept + (column >= 0), 0
        bounds[row + 1] = size + kept
