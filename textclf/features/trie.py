"""A tree of symbol sequences. Phrases, word fragments and header words all live in one."""

from functools import cached_property
from typing import Any

import numpy as np

from textclf import limits
from textclf.core.kernel import kernel_calling, warm
from textclf.core.rows import Bools, Ints

PHRASE, FRAGMENT, HEADER = ROOTS = range(3)
NONE = -1
STRIDE = 4_096  # Lookups at a time. What they need then stays in the first cache.


def keys_of(parents: Any, symbols: Any) -> Any:
    """One int64 that names a node by its parent and its last symbol."""
    return parents * np.int64(1 << 32) + symbols


def _slot(key: Any, slots: int) -> Any:
    """A hash that stays within 63 bits, so that Python, NumPy and Numba agree on it."""
    return ((key >> 32) * 1_935_289_751 + (key & 0x7FFFFFFF) * 1_327_217_885) >> 7 & (slots - 1)


class Trie:
    """Node n is its parent followed by `symbols[n]`. A parent comes before its children."""

    def __init__(self, parents: Ints, symbols: Ints) -> None:
        self.parents, self.symbols = parents, symbols

    def __len__(self) -> int:
        return len(self.parents)

    def __reduce__(self) -> tuple[Any, ...]:
        return Trie, (self.parents, self.symbols)

    @classmethod
    def empty(cls) -> "Trie":
        return cls(np.full(len(ROOTS), NONE, np.int32), np.full(len(ROOTS), NONE, np.int32))

    def grown(self, keys: Ints) -> "Trie":
        parents = np.concatenate([self.parents, keys >> 32], dtype=np.int32)
        return Trie(parents, np.concatenate([self.symbols, keys & 0x7FFFFFFF], dtype=np.int32))

    def pruned(self, wanted: Bools) -> tuple["Trie", Bools]:
        """The wanted nodes and their ancestors, and which old nodes those are."""
        kept = wanted.copy()
        nodes: Ints = np.flatnonzero(wanted)
        kept[: len(ROOTS)] = True
        while len(nodes):
            nodes = self.parents[nodes]
            nodes = nodes[~kept[nodes] & (nodes != NONE)]
            kept[nodes] = True
        renumbered = np.append(np.cumsum(kept) - 1, NONE).astype(np.int32)
        return Trie(renumbered[self.parents[kept]], self.symbols[kept]), kept

    @cached_property
    def roots_and_depths(self) -> tuple[Ints, Ints]:
        roots, depths = np.arange(len(self), dtype=np.int32), np.zeros(len(self), np.int8)
        upward = np.where(self.parents == NONE, roots, self.parents)
        for _ in range(limits.NGRAM_LENGTH + 1):
            if not (below := roots >= len(ROOTS)).any():
                return roots, depths
            depths += below
            roots = upward.take(roots)
        raise ValueError("a term is too long")

    def paths(self, nodes: Ints) -> Ints:
        """Each node's symbols as a row, padded on the left with NONE."""
        columns: list[Ints] = []
        while (nodes >= len(ROOTS)).any() or not columns:
            columns.append(self.symbols[nodes])
            nodes = np.maximum(self.parents[nodes], 0)
        return np.stack(columns[::-1], axis=1)

    def walk(self, symbols: Ints, roots: Ints | int, depth: int) -> Ints:
        """Row d holds the node for the d + 1 symbols from each position, or NONE."""
        found = np.empty((depth, len(symbols)), np.int32)
        self._step(np.full(len(symbols), roots, np.int32), symbols, found[0])
        return self.walk_on(symbols, found)

    def walk_on(self, symbols: Ints, found: Ints) -> Ints:
        """The same, given the first row."""
        for level in range(1, len(found)):
            size = max(len(symbols) - level, 0)
            self._step(found[level - 1], symbols[level:], found[level, :size])
            found[level, size:] = NONE
        return found

    def _step(self, parents: Ints, symbols: Ints, found: Ints) -> None:
        table, keys = self.table
        if len(found) > len(keys) // 2:
            warm(table[: -len(keys)], keys)
        pending, probed = np.empty((2, STRIDE + 1), np.uint32)
        _step.sized(3 * len(found))(table, keys, parents, symbols, found, pending, probed)

    def children(self, parents: Ints | int, symbols: Ints) -> Ints:
        nodes: Ints = self.walk(symbols, parents, 1)[0]
        return nodes

    @cached_property
    def table(self) -> tuple[Ints, Ints]:
        """Nodes hashed with linear probing, 0 where empty, and each node's key.

        Sorting lays the table out with no loop, so a small job needs no Numba for it.
        """
        keys = keys_of(self.parents, self.symbols)
        slots, nodes = 1 << (2 * len(self)).bit_length(), np.arange(len(ROOTS), len(self))
        ordered = keys_of(_slot(keys[len(ROOTS) :], slots), nodes)
        ordered.sort()
        places = np.maximum.accumulate((ordered >> 32) - nodes) + nodes
        table = np.zeros(slots + len(self), np.uint32)
        table[places] = ordered & 0x7FFFFFFF
        return table, keys


@kernel_calling(_slot)
def _step(
    table: Ints, keys: Ints, parents: Ints, symbols: Ints, found: Ints, pending: Ints, probed: Ints
) -> None:
    """Find each parent's child by its symbol.

    Each round makes one more probe for all that are pending. Each of its loops has no branch and
    one far read, so that those reads overlap.
    """
    slots = len(table) - len(keys)
    for start in range(0, len(found), STRIDE):
        above, beside, out = parents[start:], symbols[start:], found[start : start + STRIDE]
        count = probe = 0
        for i in range(len(out)):
            pending[count & 0xFFFF], out[i] = i, NONE
            count += (above[i] | beside[i]) >= 0
        while count:
            for n in range(count):
                key = (above[pending[n]] << 32) + beside[pending[n]]
                probed[n] = table[(_slot(key, slots) + probe) & 0x7FFFFFFF]
            for n in range(count):
                i, node = pending[n], probed[n]
                difference = keys[node] ^ ((above[i] << 32) + beside[i])
                is_other = (difference | -difference) >> 63  # All ones, or none.
                out[i] = node & ~is_other | is_other & (NONE + (0 - node >> 63))
            left = 0
            for n in range(count):
                pending[left & 0xFFFF] = i = pending[n]
                left += out[i] < NONE
            count, probe = left, probe + 1
