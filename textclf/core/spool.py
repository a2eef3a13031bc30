"""Arrays that are too many to hold, in a temporary file that has no name and no other reader."""

import tempfile
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from typing import IO

import numpy as np

from textclf.core.rows import Ints, Numbers
from textclf.errors import TextclfError

HELD_BYTES = 96 << 20


class Spool:
    """Threads can share it. The system keeps what fits in its cache, so the disk is seldom read."""

    def __init__(self) -> None:
        self._held = self._size = 0
        self._lock, self._writer = threading.Lock(), ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, file.raw.close)
        return file

    def keep(self, array: Numbers) -> Callable[[], Numbers]:
        """A way to get the array back. The first few stay in memory."""
        if self._held + array.nbytes <= HELD_BYTES:
            self._held += array.nbytes
            own = array.copy()  # Else a small view would keep all that it is a view of.
            return lambda: own
        start, size, dtype = self.append(array), array.nbytes, array.dtype
        return lambda: self.read(np.array([start]), np.array([start + size])).view(dtype)

    def append(self, array: Numbers) -> int:
        """The byte at which it will start. Another thread writes it, so it must not change."""
        with self._lock:
            self._wait()
            start, self._size = self._size, self._size + array.nbytes
            self._writing = self._writer.submit(_write, self._file, start, array)
        return start

    def _wait(self) -> None:
        if self._writing:
            self._writing.result()

    def read(self, starts: Ints, stops: Ints) -> Ints:
        """These ranges of bytes, end to end. Neighbours are read as one."""
        found, at = np.empty((stops - starts).sum(), np.uint8), 0
        if not len(found):
            return found
        view, is_apart = found.data, starts[1:] != stops[:-1]
        starts, stops = starts[np.append(True, is_apart)], stops[np.append(is_apart, True)]
        with self._lock:
            self._wait()
            seek, read = self._file.seek, self._file.readinto  # type: ignore[attr-defined]
            for start, stop in zip(starts.tolist(), stops.tolist(), strict=True):
                seek(start)
                at += read(view[at : at + stop - start])
        return found


def _write(file: IO[bytes], start: int, array: Numbers) -> None:
    try:
        file.seek(start)
        file.write(array.data)
        file.flush()
    except OSError as error:
        raise TextclfError(
            f"Input this large needs temporary files ({error.strerror}). "
            "Set TMPDIR to a folder with room for four times the text."
        ) from error
