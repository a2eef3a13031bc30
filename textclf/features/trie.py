"""A tree of symbol sequences. Phrases, word fragments and header words all live in one."""

from functools import cached_property
from typing import Any

import numpy as np

from textclf import limits
from textclf.core.kernel import warm
from textclf.core.rows import Bools, Ints
from textclf.features import lookups
from textclf.features.lookups import FRAGMENT, HEADER, NONE, PHRASE, ROOTS

__all__ = ["FRAGMENT", "HEADER", "NONE", "PHRASE", "ROOTS", "Trie", "keys_of"]
STRIDE = 512  # Lookups at a time. What they need then stays in the first cache.


def keys_of(parents: Any, symbols: Any) -> Any:
    """One int64 that names a node by its parent and its last symbol."""
    return parents * np.int64(1 << 32) + symbols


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
        scratch = np.empty(STRIDE, np.int64), np.empty(STRIDE, np.uint32)
        warm(len(symbols), self.table.entries)
        for level, row in enumerate(found):
            size = max(len(symbols) - level, 0)
            find = lookups.children.sized(5 * size)
            find(self.table, parents, symbols[level:], row[:size], *scratch)
            row[size:], parents = NONE, row
        return found

    def children(self, parents: Ints | int, symbols: Ints) -> Ints:
        nodes: Ints = self.walk(symbols, parents, 1)[0]
        return nodes

    @cached_property
    def table(self) -> lookups.Table:
        return lookups.table_of(self.parents, self.symbols)
