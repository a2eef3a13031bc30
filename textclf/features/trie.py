"""A tree of symbol sequences. Phrases, word fragments and header words all live in one."""

from functools import cached_property
from typing import Any

import numpy as np

from textclf import limits
from textclf.core.kernel import kernel_calling
from textclf.core.rows import Bools, Ints
from textclf.features.tokens import Sequences

PHRASE, FRAGMENT, HEADER = ROOTS = range(3)
NONE = -1


def keys_of(parents: Any, symbols: Any) -> Any:
    """One int64 that names a node by its parent and its last symbol."""
    return parents * np.int64(1 << 32) + symbols


def _slot(parent: Any, symbol: Any, mask: int) -> Any:
    mixed = parent * 1_935_289_751 + symbol * 1_103_515_249
    return ((mixed ^ (mixed >> 19)) & 0xFFFFFFFF) * 1_597_334_677 >> 24 & mask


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
        kept, nodes = wanted.copy(), np.flatnonzero(wanted)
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
        columns = []
        while (nodes >= len(ROOTS)).any() or not columns:
            columns.append(self.symbols[nodes])
            nodes = np.maximum(self.parents[nodes], 0)
        return np.stack(columns[::-1], axis=1)

    def walk(self, sequences: Sequences, roots: Ints | int, depth: int) -> Ints:
        """Row i holds the nodes for the 1, 2, ... `depth` symbols from position i, or NONE."""
        starts = np.empty(len(sequences.bounds) - 1, np.int32)
        starts[:] = roots
        found = np.full((len(sequences.symbols), depth), NONE, np.int32)
        table, mask = self.table
        _walk.sized(2 * found.size)(
            *(table, mask, self.parents, self.symbols),
            *(sequences.symbols, sequences.bounds, starts, depth, found),
        )
        return found

    def children(self, parents: Ints | int, symbols: Ints) -> Ints:
        singles = Sequences(symbols.astype(np.int32), np.arange(len(symbols) + 1))
        return self.walk(singles, parents, 1)[:, 0]

    @cached_property
    def table(self) -> tuple[Ints, int]:
        """Nodes hashed with linear probing, 0 where empty. Sorting lays it out with no loop."""
        mask = (1 << (2 * len(self)).bit_length()) - 1
        nodes = np.arange(len(ROOTS), len(self))
        parents, symbols = self.parents[len(ROOTS) :], self.symbols[len(ROOTS) :]
        ordered = keys_of(_slot(parents.astype(np.int64), symbols.astype(np.int64), mask), nodes)
        ordered.sort()
        places = np.maximum.accumulate((ordered >> 32) - nodes) + nodes
        table = np.zeros(max(mask, int(places.max(initial=0))) + 2, np.int32)
        table[places] = ordered & 0x7FFFFFFF
        return table, mask


@kernel_calling(_slot)
def _walk(
    table: Ints,
    mask: int,
    parents: Ints,
    last_symbols: Ints,
    symbols: Ints,
    bounds: Ints,
    roots: Ints,
    depth: int,
    found: Ints,
) -> None:
    """One depth at a time, so that lookups do not wait for each other's memory."""
    for run in range(len(roots)):
        for level in range(depth):
            for i in range(bounds[run], bounds[run + 1] - level):
                parent = found[i, level - 1] if level else roots[run]
                symbol = symbols[i + level]
                if parent < 0 or symbol < 0:
                    continue
                slot = _slot(parent, symbol, mask)
                while table[slot]:
                    node = table[slot]
                    if last_symbols[node] == symbol and parents[node] == parent:
                        found[i, level] = node
                        break
                    slot += 1
