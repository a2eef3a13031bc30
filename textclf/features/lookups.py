"""The loops that look symbols up in a trie, and that count the terms which they find."""

from typing import Any

import numpy as np

from textclf.core.kernel import Kernel, kernel_calling
from textclf.core.rows import Floats, Ints

PHRASE, FRAGMENT, HEADER = ROOTS = range(3)
NONE = -1
_POSITIVE = 0x7FFFFFFF  # An index that is masked spares Numba a test of its sign.
_ENTRY = (1 << 62) - 1
_LOAD = 0.6
_FETCHED = 3  # Slots past its own that a search seldom goes beyond.

# The entries; the widest symbol and key; a key's multiplier; the bits of a symbol and of a node;
# and what turns a key into a slot: the bits to drop, a factor, and the bits to drop after it.
Table = tuple[Ints, int, int, int, int, int, int, int, int]
Pair = tuple[Ints, Ints]
Triple = tuple[Ints, Ints, Ints]
Four = tuple[Ints, Ints, Ints, Ints]


def table_of(parents: Ints, symbols: Ints) -> Table:
    """A hash table from a parent and a symbol to their child, with one read for most lookups.

    An entry is a scrambled key above a node. They are in order, and each also fills any gap before
    it, so a search ends at the first that is not less. Laying them out takes a sort and no loop,
    which spares a small job Numba. Any top bits that do not fit follow from the slot.
    """
    node_bits, symbol_bits = len(parents).bit_length(), int(symbols.max() + 1).bit_length()
    key_bits, slots = node_bits + symbol_bits, int(len(parents) / _LOAD)
    multiplier, dropped = 0x9E3779B97F4A7C15 >> (64 - key_bits) | 1, max(key_bits - 31, 0)
    masks = (1 << symbol_bits) - 1, (1 << key_bits) - 1
    shape = *masks, multiplier, symbol_bits, node_bits, dropped, slots, key_bits - dropped
    keys = _key((parents, *shape), parents.astype(np.int64), symbols)[len(ROOTS) - 1 :]
    nodes = np.arange(len(ROOTS) - 1, len(parents))
    keys[0], nodes[0] = 1 << key_bits, 0  # In a root's place, one that ends every search.
    if key_bits + node_bits < 63:
        (entries := keys << node_bits | nodes).sort()
        keys = entries >> node_bits
    else:
        keys = keys[order := np.argsort(keys)]
        entries = keys << node_bits | nodes[order]
    ranks = np.arange(len(keys), dtype=np.int32)
    leads = _slot((parents, *shape), keys).astype(np.int32) - ranks
    places = np.maximum.accumulate(leads)
    repeats = np.diff(places, prepend=0) + 1
    repeats[-1] += _FETCHED
    furthest = int((places - leads).max() + 2 * repeats.max() + 4)
    if (furthest << key_bits + node_bits) // slots > _ENTRY // 2:
        raise ValueError("the terms are too many, or were chosen to collide")
    return entries.repeat(repeats), *shape


def _key(table: Table, parent: Any, symbol: Any) -> Any:
    """One to one, since the multiplier is odd."""
    return (parent << table[4] | symbol) * table[3] & table[2]


def _slot(table: Table, key: Any) -> Any:
    return (key >> table[6]) * table[7] >> table[8] & _POSITIVE


def _find(table: Table, key: int) -> int:
    """The node, or 0. Only the low bits of a difference are read, so lost ones do not matter."""
    entries, node_bits = table[0], table[5]
    slot, least = _slot(table, key), key << node_bits & _ENTRY
    # Two steps with no branch, which would often be wrong.
    slot += (entries[slot] - least >> 61 & 1) + (entries[slot + 1] - least >> 61 & 1)
    rest: int = entries[slot] - least
    while rest >> 61 & 1:
        slot = slot + 1 & _POSITIVE
        rest = entries[slot] - least
    rest &= _ENTRY
    return rest & rest - (1 << node_bits) >> 63


def _child(table: Table, parent: int, symbol: int) -> int:
    return _find(table, _key(table, parent, min(symbol & _POSITIVE, table[1])))


def _fetch(table: Table, keys: Ints, waste: Ints) -> None:
    """Bring their slots into the cache. In a loop this bare, a hundred reads overlap."""
    for k in range(len(keys)):
        slot = _slot(table, keys[k])
        waste[k] = (table[0][slot] ^ table[0][slot + _FETCHED]) & 1


@kernel_calling(_key, _slot, _find, _fetch)
def step(table: Table, parents: Ints, symbols: Ints, found: Ints, scratch: Pair) -> None:
    """Each parent's child by its symbol, or NONE."""
    keys, places = scratch
    for start in range(0, len(found), len(keys)):
        above, beside, out = parents[start:], symbols[start:], found[start : start + len(keys)]
        size = 0
        for k in range(len(out)):
            key = _key(table, above[k], min(beside[k], table[1]))
            keys[size & _POSITIVE], places[size & _POSITIVE] = key, k
            size += (above[k] | beside[k]) >= 0
        _fetch(table, keys[:size], out)
        for k in range(len(out)):
            out[k] = NONE
        for k in range(size):
            node = _find(table, keys[k])
            out[places[k]] = node - (node == 0)


@kernel_calling(_key, _slot, _find, _child)
def header_nodes(table: Table, starts: Ints, fields: Triple, found: Ints) -> None:
    """For each token of each field, its node under the field's name, or 0."""
    names, bounds, tokens = fields
    for field in range(len(names)):
        name = _child(table, HEADER, starts[4 * names[field] + 3])
        for k in range(bounds[field], bounds[field + 1]):
            found[k] = _child(table, name, starts[4 * tokens[k] + 3]) if name else 0


def _phrases(
    table: Table, tokens: Ints, scopes: Ints, starts: Ints, longest: int, scratch: Four
) -> int:
    """List the nodes of the phrases in some tokens, shortest first, and the token after each."""
    nodes, following, symbols, keys = scratch
    size = done = 0
    for k in range(len(tokens)):
        word = 4 * (tokens[k] & _POSITIVE)
        keys[k], symbols[k] = (
            starts[word + (scopes[k] & 3)],
            min(starts[word + 3] & _POSITIVE, table[1]),
        )
    symbols[len(tokens)] = table[1]
    for k in range(len(tokens)):
        nodes[size & _POSITIVE], following[size & _POSITIVE] = keys[k] & _POSITIVE, k + 1
        size += keys[k] >= 0
    for _ in range(1, longest):
        parents, after, done = nodes[done:size], following[done:size], size
        for k in range(len(parents)):
            keys[k] = _key(table, parents[k], symbols[after[k]])
        _fetch(table, keys[: len(parents)], nodes[done:])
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


@kernel_calling(_key, _slot, _find, _fetch, _phrases, _note)
def count(
    table: Table,
    longest: int,
    column_of: Ints,
    texts: Four,
    fields: Triple,
    words: Triple,
    scratch: Four,
    zeros: Pair,
    out: tuple[Floats, Ints, Ints],
) -> int:
    """Count each row's phrases and headers, then the fragments of each of its distinct words.

    A row at a time, so that only the tables are outside the first cache.
    """
    (tokens, scopes, firsts, stops), (headers, header_starts, header_stops) = texts, fields
    (starts, ends, fragments), (times, uses), (values, columns, bounds) = words, zeros, out
    phrases = 0
    for row in range(len(firsts)):
        own, size = tokens[firsts[row] : stops[row]], bounds[row]
        phrases = _phrases(table, own, scopes[firsts[row] :], starts, longest, scratch)
        found, own = columns[size:], own[: len(own) if len(fragments) else 0]
        nodes, waste = scratch[0][:phrases], scratch[3]
        for k in range(phrases):  # As in `_fetch`.
            waste[k] = times[nodes[k]] + column_of[nodes[k]]
        distinct = _note(nodes, 1, times, found, 0)
        distinct = _note(headers[header_starts[row] : header_stops[row]], 1, times, found, distinct)
        for word in own:
            uses[word] += 1
        for word in own:
            if uses[word]:
                inside = fragments[ends[word - 1] : ends[word]]
                distinct, uses[word] = _note(inside, uses[word], times, found, distinct), 0
        counts, kept = values[size:], 0
        for k in range(distinct):
            node = found[k]
            column, place = column_of[node], kept & _POSITIVE
            counts[place], found[place] = 1.0 * times[node], column & _POSITIVE
            kept, times[node] = kept + (column >= 0), 0
        bounds[row + 1] = size + kept
    return phrases


@Kernel
def measure(longest: int, most: int, texts: Four, fields: Triple, words: Triple) -> tuple[int, int]:
    """How many entries the rows can have in all, and the most tokens in one."""
    (tokens, _, firsts, stops), (_, ends, fragments) = texts, words
    room = widest = 0
    for row in range(len(firsts)):
        widest = max(widest, stops[row] - firsts[row])
        size = (stops[row] - firsts[row]) * longest + fields[2][row] - fields[1][row]
        for word in tokens[firsts[row] : stops[row] if len(fragments) else 0]:
            size += ends[word & _POSITIVE] - ends[(word - 1) & _POSITIVE]
        room += min(size, most)
    return room, widest
