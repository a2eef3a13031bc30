"""A model file's container: a zip of NumPy arrays, in folders that one JSON tree describes."""

import zipfile
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from textclf.core.rows import Numbers
from textclf.errors import LimitError

DEEPEST = 40


def check(condition: object, what: str) -> None:
    """Kernels do not check their indices, so nothing in a file is taken on trust."""
    if not condition:
        raise ValueError(f"bad {what}")


@dataclass(frozen=True)
class Folder:
    """One part's place in a file that is being written, or read from `archive`."""

    about: dict[str, Any]  # Its plain values.
    archive: zipfile.ZipFile | None = None
    prefix: str = ""
    labels: int = 0  # How many its model has.
    written: dict[str, Numbers] = field(default_factory=dict)
    shared: dict[Hashable, Any] = field(default_factory=dict)  # Parts that several blocks use.

    def inside(self, name: str, about: dict[str, Any]) -> "Folder":
        if self.prefix.count("/") > DEEPEST:
            raise LimitError("Models are nested past the limit. Start from a simpler one.")
        return replace(self, about=about, prefix=f"{self.prefix}{name}/")

    def put(self, name: str, array: Numbers) -> None:
        self.written[f"{self.prefix}{name}.npy"] = _smallest(array)

    def array(self, name: str, dtype: Any, *shape: int | None) -> Numbers:
        """A size of None allows any."""
        assert self.archive
        with self.archive.open(f"{self.prefix}{name}.npy") as member:
            array = np.lib.format.read_array(member, allow_pickle=False)
            check(not member.read(1), name)  # Reaching the end also tests the checksum.
        sizes = zip(shape, array.shape, strict=True)
        check(all(wanted in (None, size) for wanted, size in sizes), f"shape of {name}")
        array = array.astype(dtype, order="C", casting="safe", copy=False)
        check(array.dtype.kind != "f" or np.isfinite(array).all(), name)
        return array

    def numbers(self, name: str, count: int) -> Numbers:
        """A list among the plain values."""
        array = np.array(self.about[name], np.float64)
        check(array.shape == (count,) and np.isfinite(array).all(), name)
        return array


def _smallest(array: Numbers) -> Numbers:
    """The array in 16 bits, if that loses nothing."""
    if array.itemsize <= 2:
        return array
    with np.errstate(over="ignore"):
        small = array.astype(np.float16 if array.dtype.kind == "f" else np.int16)
    return small if np.array_equal(small, array) else array
