"""The distinct words of a stream of batches, so that Python works on each of them only once."""

import threading
from collections.abc import Callable, Hashable, Sequence
from itertools import count

import numpy as np

from textclf.core.kernel import Kernel
from textclf.core.rows import Ints, Numbers
from textclf.features.scanning import DIGEST_BITS

END_WORD = "<end>"  # No token is spelled so.
FIRST_BITS = 12
FULL = 400_000  # Spellings. They take about 100 MB.

Facts = tuple[Numbers, ...]


class WordBook:
    """It numbers words in the order that they come, after END's. Threads can share it."""

    def __init__(self, lowercase: bool = True) -> None:
        self.lowercase = lowercase
        self.words, self._numbers = [END_WORD], dict[str, int]()  # No string is numbered END.
        self._spellings = _Spellings(FIRST_BITS)
        self._facts: dict[Hashable, _Growing] = {}
        self._lock = threading.RLock()

    @property
    def spellings(self) -> int:
        return self._spellings.count

    @property
    def table(self) -> Ints:
        """For `scan`, which needs no lock: a number that is not negative never changes."""
        return self._spellings.table

    def number(self, words: Sequence[str]) -> Ints:
        with self._lock:
            numbers = self._numbers
            new = [word for word in dict.fromkeys(words) if word not in numbers]
            numbers.update(zip(new, count(len(self.words)), strict=False))
            self.words += new
            return np.fromiter(map(numbers.__getitem__, words), np.int32, len(words))

    def look_up(self, digests: Ints, words_at: Callable[[Ints], list[str]]) -> Ints:
        """Each token's word. `words_at` is asked about the tokens that are spelled in a new way."""
        symbols, done = np.empty(len(digests), np.int32), 0

        def numbers_at(places: Ints) -> Ints:
            return self.number(words_at(done + places))

        with self._lock:
            while done < len(digests):
                try:
                    done += self._spellings.enter(digests[done:], symbols[done:], numbers_at)
                except BaseException:  # Such as Ctrl-C, which leaves some without their numbers.
                    self._spellings = _Spellings(FIRST_BITS)
                    raise
                if done < len(digests):
                    self._spellings = self._spellings.larger()
        return symbols

    def about(self, key: Hashable, describe: Callable[[list[str], Facts], Facts]) -> Facts:
        """Arrays over all the words so far. `describe` takes some more, and continues them."""
        with self._lock:
            facts, words = self._facts.setdefault(key, _Growing()), len(self.words)
            if facts.words != words:
                facts.extend(describe(self.words[facts.words :], facts.arrays), words)
            return facts.arrays


class CurrentBook:
    """A book that is begun afresh when it has `most` spellings, which bounds its memory."""

    def __init__(self, most: int | None = None, lowercase: bool = True) -> None:
        self._most, self._lowercase = most or FULL, lowercase
        self._book: WordBook | None = None

    def __reduce__(self) -> tuple[object, ...]:
        return CurrentBook, (self._most, self._lowercase)

    def __call__(self) -> WordBook:
        if self._book is None or self._book.spellings > self._most:
            self._book = WordBook(self._lowercase)
        return self._book


class _Growing:
    def __init__(self) -> None:
        self.words, self.arrays = 0, Facts()
        self._room: list[Numbers] = []

    def extend(self, more: Facts, words: int) -> None:
        if not self.arrays:
            self.words, self.arrays, self._room = words, more, [*more]
            return
        sizes = [len(old) + len(new) for old, new in zip(self.arrays, more, strict=True)]
        for n, (old, new, size) in enumerate(zip(self.arrays, more, sizes, strict=True)):
            if size > len(self._room[n]):
                self._room[n] = np.empty((2 * size, *old.shape[1:]), old.dtype)
                self._room[n][: len(old)] = old
            self._room[n][len(old) : size] = new
        self.words = words
        self.arrays = tuple(room[:size] for room, size in zip(self._room, sizes, strict=True))


class _Spellings:
    """From a token's digest to its word's number, by linear probing."""

    def __init__(self, bits: int) -> None:
        self.count, self._bits = 0, bits
        self.table = np.tile([0, -1], 1 << bits)  # Side by side, for one read of memory.
        self._digests, self._numbers = self.table[::2], self.table[1::2]

    def enter(self, digests: Ints, symbols: Ints, numbers_at: Callable[[Ints], Ints]) -> int:
        """Fill in `symbols` until the table is half full, and say how many that was."""
        room = len(self._digests) // 2 - self.count
        new, late = np.empty((min(room, len(digests)), 2), np.int64), np.empty_like(symbols)
        done, added, waiting = _enter.sized(2 * len(digests))(
            digests, self.table, DIGEST_BITS - self._bits, symbols, new, late
        )
        if added:
            (places, slots), late = new[:added].T, late[:waiting]
            self._numbers[slots] = numbers = numbers_at(places)
            symbols[late] = numbers[~symbols[late]]
            self.count += added
        return done

    def larger(self) -> "_Spellings":
        """The earliest words go in first. They are the commonest, and so need only one probe."""
        used = np.flatnonzero(self._digests)
        used = used[np.argsort(self._numbers[used])]
        table, numbers = _Spellings(self._bits + 1 + (self._bits < 16)), self._numbers[used]
        table.enter(self._digests[used], np.empty(len(used), np.int32), numbers.__getitem__)
        return table


@Kernel
def _enter(
    digests: Ints, table: Ints, shift: int, symbols: Ints, new: Ints, late: Ints
) -> tuple[int, int, int]:
    """New spellings are numbered down from -1 for now. `new` gets each one's first place and its
    slot, and `late` the place of every token that has such a number."""
    added = waiting = 0
    mask = (len(table) - 1) & 0x7FFFFFFF
    for k in range(len(digests)):
        digest = digests[k]
        slot = (digest >> shift << 1) & mask
        while table[slot] != digest:
            if table[slot]:
                slot = (slot + 2) & mask
            elif added == len(new):
                return k, added, waiting
            else:
                table[slot], table[slot + 1] = digest, ~added
                new[added, 0], new[added, 1] = k, slot >> 1
                added += 1
        symbols[k] = table[slot + 1]
        if table[slot + 1] < 0:
            late[waiting] = k
            waiting += 1
    return len(digests), added, waiting
