"""A tree of symbol sequences. Phrases, word fragments and header words all live in one."""

from functools import cached_property
from typing import Any

import numpy as np

from textclf import limits
from textclf.core.kernel import kernel_calling
from textclf.core.rows import Bools, Ints

PHRASE, FRAGMENT, HEADER = ROOTS = range(3)
NONE = -1
UNRESOLVED = -2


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
        parents = np.full(len(symbols), roots, np.int32)
        for level, nodes in enumerate(found):
            size = max(len(symbols) - level, 0)
            if not level and isinstance(roots, int) and roots == PHRASE:
                self.word_nodes.take(
                    np.minimum(symbols, len(self.word_nodes) - 1), out=nodes, mode="wrap"
                )
            else:
                _step.sized(2 * size)(*self.table, parents, symbols[level:], nodes[:size])
            nodes[size:] = NONE
            parents = nodes
        return found

    @cached_property
    def word_nodes(self) -> Ints:
        """The node of each symbol as a phrase of one word, with NONE at the end for any other."""
        nodes = np.flatnonzero(self.parents == PHRASE)
        by_symbol = np.full(self.symbols[nodes].max(initial=0) + 2, NONE, np.int32)
        by_symbol[self.symbols[nodes]] = nodes
        return by_symbol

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
def _step(table: Ints, keys: Ints, parents: Ints, symbols: Ints, found: Ints) -> None:
    """Find each parent's child by its symbol.

    The first probes have no branch, so their reads of memory overlap. The few that meet another
    key are marked, and go on probing in a second pass.
    """
    slots = len(table) - len(keys)
    for i in range(len(found)):
        key = (parents[i] << 32) + symbols[i]
        is_valid = (parents[i] | symbols[i]) >= 0
        node = table[_slot(key * is_valid, slots)] * is_valid
        miss = UNRESOLVED if node else NONE
        found[i] = node if (keys[node] == key) & is_valid else miss
    for i in range(len(found)):
        if found[i] == UNRESOLVED:
            key = (parents[i] << 32) + symbols[i]
            slot = _slot(key, slots) + 1
            while table[slot] and keys[table[slot]] != key:
                slot += 1
            found[i] = table[slot] if table[slot] else NONE
