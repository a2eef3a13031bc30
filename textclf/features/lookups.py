"""The loops that look symbols up in a trie, and that count the terms which they find."""

from typing import Any, NamedTuple

import numpy as np

from textclf.core.kernel import Kernel, kernel_calling
from textclf.core.rows import Floats, Ints
from textclf.errors import LimitError

PHRASE, FRAGMENT, HEADER = ROOTS = range(3)
NONE = -1
_POSITIVE = 0x7FFFFFFF  # An index that is masked spares Numba a test of its sign.
_ENTRY = (1 << 62) - 1
_LOAD = 0.6
_FETCHED = 3  # Slots past its own that a search seldom goes beyond.


class Table(NamedTuple):
    """A hash table from a parent and a symbol to their child, with one far read for most lookups.

    An entry is a scrambled key above a node. They are in order, and each also fills any gap before
    it, so a search ends at the first that is not less. Any top bits that do not fit follow from
    the slot.
    """

    entries: Ints
    symbol_bits: int
    node_bits: int
    no_symbol: int  # All ones, which no node has.
    multiplier: int
    key_mask: int
    slots: int
    low_bits: int  # Of a key, which play no part in its slot.
    high_bits: int


class Texts(NamedTuple):
    tokens: Ints
    scopes: Ints
    starts: Ints  # Of each row's tokens.
    stops: Ints


class Headers(NamedTuple):
    nodes: Ints
    starts: Ints  # Of each row's.
    stops: Ints


class Words(NamedTuple):
    """For each word of a book."""

    starts: Ints  # Four numbers: its node in each of the three scopes, and its symbol.
    fragment_ends: Ints
    fragments: Ints


class Scratch(NamedTuple):
    nodes: Ints  # One row's phrases, shortest first.
    following: Ints  # The place of the token after each.
    symbols: Ints
    keys: Ints
    times: Ints  # Zeros, for each node and for each word, which are left as zeros.
    uses: Ints


def table_of(parents: Ints, symbols: Ints) -> Table:
    """It takes a sort and no loop, which spares a small job Numba."""
    node_bits, symbol_bits = len(parents).bit_length(), int(symbols.max() + 1).bit_length()
    key_bits, slots = node_bits + symbol_bits, int(len(parents) / _LOAD)
    table = Table(
        *(np.zeros(0, np.int64), symbol_bits, node_bits, (1 << symbol_bits) - 1),
        *(0x9E3779B97F4A7C15 >> (64 - key_bits) | 1, (1 << key_bits) - 1),
        *(slots, max(key_bits - 31, 0), min(key_bits, 31)),
    )
    keys = _key(table, parents.astype(np.int64), symbols)[len(ROOTS) - 1 :]
    nodes = np.arange(len(ROOTS) - 1, len(parents))
    keys[0], nodes[0] = 1 << key_bits, 0  # In a root's place, one that ends every search.
    if key_bits + node_bits < 63:  # Sorting values is several times quicker than finding an order.
        (entries := keys << node_bits | nodes).sort()
        keys = entries >> node_bits
    else:
        keys = keys[order := np.argsort(keys)]
        entries = keys << node_bits | nodes[order]
    leads = _slot(table, keys).astype(np.int32) - np.arange(len(keys), dtype=np.int32)
    gaps_before = np.maximum.accumulate(leads)
    repeats = np.diff(gaps_before, prepend=0) + 1
    repeats[-1] += _FETCHED
    furthest = int((gaps_before - leads).max() + 2 * repeats.max() + 4)
    if (furthest << key_bits + node_bits) // slots > _ENTRY // 2:
        raise LimitError("The terms are too many, or were chosen to collide. Use fewer.")
    return table._replace(entries=entries.repeat(repeats))


def _key(table: Table, parent: Any, symbol: Any) -> Any:
    """One to one, since the multiplier is odd."""
    return (parent << table.symbol_bits | symbol) * table.multiplier & table.key_mask


def _slot(table: Table, key: Any) -> Any:
    return (key >> table.low_bits) * table.slots >> table.high_bits & _POSITIVE


def _clamped(table: Table, symbol: int) -> int:
    return min(symbol & _POSITIVE, table.no_symbol)


def _find(table: Table, key: int) -> int:
    """The node; or 0, which as a root is no child. Bit 61 of a difference serves as its sign."""
    entries, slot, least = table.entries, _slot(table, key), key << table.node_bits & _ENTRY
    # Two steps with no branch, which would often be wrong.
    slot += (entries[slot] - least >> 61 & 1) + (entries[slot + 1] - least >> 61 & 1)
    rest: int = entries[slot] - least
    while rest >> 61 & 1:
        slot = slot + 1 & _POSITIVE
        rest = entries[slot] - least
    rest &= _ENTRY
    is_match = (rest - (1 << table.node_bits)) >> 63  # All ones, or none.
    return rest & is_match


def _fetch(table: Table, keys: Ints, waste: Ints) -> None:
    """Bring their slots into the cache. In a loop this bare, a hundred reads overlap."""
    for k in range(len(keys)):
        slot = _slot(table, keys[k])
        waste[k] = (table.entries[slot] ^ table.entries[slot + _FETCHED]) & 1


@kernel_calling(_key, _slot, _clamped, _find, _fetch)
def children(
    table: Table, parents: Ints, symbols: Ints, found: Ints, keys: Ints, places: Ints
) -> None:
    """Each parent's child by its symbol, or NONE; as many at a time as `keys` has room for."""
    for start in range(0, len(found), len(keys)):
        above, beside, out = parents[start:], symbols[start:], found[start : start + len(keys)]
        size = 0
        for k in range(len(out)):
            key = _key(table, above[k], _clamped(table, beside[k]))
            keys[size & _POSITIVE], places[size & _POSITIVE] = key, k
            size += (above[k] | beside[k]) >= 0
        _fetch(table, keys[:size], out)
        for k in range(len(out)):
            out[k] = NONE
        for k in range(size):
            node = _find(table, keys[k])
            out[places[k]] = node - (node == 0)


def _child(table: Table, parent: int, words: Words, word: int) -> int:
    return _find(table, _key(table, parent, _clamped(table, words.starts[4 * word + 3])))


@kernel_calling(_key, _slot, _clamped, _find, _child)
def header_nodes(
    table: Table, words: Words, names: Ints, bounds: Ints, tokens: Ints, found: Ints
) -> None:
    """For each token of each field, its node under the field's name, or 0."""
    for field in range(len(names)):
        name = _child(table, HEADER, words, names[field])
        for k in range(bounds[field], bounds[field + 1]):
            found[k] = _child(table, name, words, tokens[k]) if name else 0


def _single_words(table: Table, tokens: Ints, scopes: Ints, starts: Ints, scratch: Scratch) -> int:
    """Start the list of phrases. In a scope a word has another node, which leads to no phrase."""
    nodes, following, symbols, found, _, _ = scratch
    size, symbols[len(tokens)] = 0, table.no_symbol
    for k in range(len(tokens)):
        word = 4 * (tokens[k] & _POSITIVE)
        found[k], symbols[k] = starts[word + (scopes[k] & 3)], _clamped(table, starts[word + 3])
    for k in range(len(tokens)):
        nodes[size & _POSITIVE], following[size & _POSITIVE] = found[k] & _POSITIVE, k + 1
        size += found[k] >= 0
    return size


def _extend(table: Table, start: int, size: int, scratch: Scratch) -> int:
    """Add to the list each phrase that is one word longer than one of those from `start`."""
    nodes, following, symbols, keys, _, _ = scratch
    parents, after = nodes[start:size], following[start:size]
    for k in range(len(parents)):
        keys[k] = _key(table, parents[k], symbols[after[k]])
    _fetch(table, keys[: len(parents)], nodes[size:])
    for k in range(len(parents)):
        keys[k] = _find(table, keys[k])
    for k in range(len(parents)):
        nodes[size & _POSITIVE], following[size & _POSITIVE] = keys[k], after[k] + 1
        size += keys[k] != 0
    return size


def _note(nodes: Ints, each: int, times: Ints, found: Ints, size: int) -> int:
    """Add to each node's `times`, and list in `found` those that had none."""
    for k in range(len(nodes)):
        found[size & _POSITIVE] = node = nodes[k]
        size += times[node] == 0
        times[node] += each
    return size


def _note_fragments(tokens: Ints, words: Words, scratch: Scratch, found: Ints, size: int) -> int:
    """Once for each distinct word."""
    uses, ends = scratch.uses, words.fragment_ends
    for word in tokens:
        uses[word] += 1
    for word in tokens:
        if uses[word]:
            inside = words.fragments[ends[word - 1] : ends[word]]
            size, uses[word] = _note(inside, uses[word], scratch.times, found, size), 0
    return size


def _as_row(found: Ints, column_of: Ints, times: Ints, values: Floats) -> int:
    """Turn the nodes in `found` into columns, leaving out those that are no term."""
    kept = 0
    for k in range(len(found)):
        node, place = found[k], kept & _POSITIVE
        values[place], found[place] = 1.0 * times[node], column_of[node] & _POSITIVE
        kept, times[node] = kept + (column_of[node] >= 0), 0
    return kept


@kernel_calling(
    *(_key, _slot, _clamped, _find, _fetch, _single_words, _extend),
    *(_note, _note_fragments, _as_row),
)
def count(
    table: Table,
    longest: int,
    column_of: Ints,
    texts: Texts,
    headers: Headers,
    words: Words,
    scratch: Scratch,
    out: tuple[Floats, Ints, Ints],
) -> int:
    """Fill in sparse rows, and say how many phrases of the last are left in `scratch`.

    A row at a time, so that only the tables are outside the first cache.
    """
    (values, columns, bounds), times, size = out, scratch.times, 0
    for row in range(len(texts.starts)):
        tokens, found = texts.tokens[texts.starts[row] : texts.stops[row]], columns[bounds[row] :]
        scopes = texts.scopes[texts.starts[row] :]
        start, size = 0, _single_words(table, tokens, scopes, words.starts, scratch)
        for _ in range(1, longest):
            start, size = size, _extend(table, start, size, scratch)
        phrases, fields = (
            scratch.nodes[:size],
            headers.nodes[headers.starts[row] : headers.stops[row]],
        )
        for k in range(size):  # As in `_fetch`.
            scratch.keys[k] = times[phrases[k]] + column_of[phrases[k]]
        distinct = _note(fields, 1, times, found, _note(phrases, 1, times, found, 0))
        if len(words.fragments):
            distinct = _note_fragments(tokens, words, scratch, found, distinct)
        kept = _as_row(found[:distinct], column_of, times, values[bounds[row] :])
        bounds[row + 1] = bounds[row] + kept
    return size


@Kernel
def measure(
    longest: int, most: int, texts: Texts, headers: Headers, words: Words
) -> tuple[int, int]:
    """How many entries the rows can have in all, and the most tokens in one."""
    ends, room, widest = words.fragment_ends, 0, 0
    for row in range(len(texts.starts)):
        tokens = texts.tokens[texts.starts[row] : texts.stops[row]]
        size = len(tokens) * longest + headers.stops[row] - headers.starts[row]
        for word in tokens[: len(tokens) if len(words.fragments) else 0]:
            size += ends[word & _POSITIVE] - ends[(word - 1) & _POSITIVE]
        room, widest = room + min(size, most), max(widest, len(tokens))
    return room, widest
