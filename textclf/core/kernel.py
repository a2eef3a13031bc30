"""Loops that run as plain Python while the work is small, and through Numba after that.

Starting Numba takes half a second, or several with no cache, which one mail should not pay.
So that both ways give the same bits, a kernel does its arithmetic in int64 or float64 without
overflow (`1.0 * x` widens a float32; a product may overflow if it is masked), allocates nothing,
and only indexes, slices and takes the `len` of its arrays.
"""

import glob
import os
import pickle
import threading
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Generic, ParamSpec, TypeVar, cast

import numpy as np

P = ParamSpec("P")
R = TypeVar("R")

# Python runs about this many loop steps in the time that Numba takes to start.
INTERPRETED_STEPS = 1_500_000
COMPILING_COST = 6  # Times that, for kernels that are not in its cache yet.


class Kernel(Generic[P, R]):
    """Decorates a loop over arrays. Call it as `loop.sized(steps)(arguments)`."""

    steps_so_far = 0
    _compiling = threading.Lock()
    _registered: ClassVar[set[object]] = set()

    def __init__(self, function: Callable[P, R], helpers: tuple[Callable[..., Any], ...] = ()):
        self._function: Callable[..., R] = function
        self._helpers = helpers
        self._dispatcher: Any = None

    @staticmethod
    def prefer_compiled() -> None:
        """For a process that knows it has a lot of work ahead."""
        Kernel.steps_so_far = INTERPRETED_STEPS * COMPILING_COST

    def sized(self, steps: int) -> Callable[P, R]:
        """The quicker way to run a call that takes about `steps` loop steps."""
        Kernel.steps_so_far += int(steps)
        cost = Kernel.steps_so_far / INTERPRETED_STEPS
        is_small = cost < 1 or (cost < COMPILING_COST and not self._is_cached)
        return cast("Callable[P, R]", self._interpreted if is_small else self._compiled)

    @cached_property
    def _is_cached(self) -> bool:
        """Found without importing Numba. A wrong answer costs only time."""
        source = Path(self._function.__code__.co_filename)
        index = f"{source.stem}.{self._function.__name__}-*.nbi"
        users = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "numba")
        chosen = os.environ.get("NUMBA_CACHE_DIR")
        if not chosen and glob.glob(index, root_dir=source.parent / "__pycache__"):
            return True
        return bool(glob.glob(f"{source.parent.name}_*/{index}", root_dir=chosen or users))

    def _interpreted(self, *arguments: Any) -> R:
        return self._function(*_as_views(arguments))

    def _compiled(self, *arguments: Any) -> R:
        if self._dispatcher is None:
            try:
                self._load()
            except (ImportError, OSError, MemoryError):  # As under a mail server's memory limit.
                return self._interpreted(*arguments)
        try:
            return cast(R, self._dispatcher(*arguments))
        except (pickle.UnpicklingError, EOFError):  # A damaged cache; this empties it.
            self._dispatcher.recompile()
        except OSError:  # The cache cannot be read or written, as on a full disk.
            self._dispatcher = self._jit(cache=False)
        return cast(R, self._dispatcher(*arguments))

    def _load(self) -> None:
        with Kernel._compiling:
            if self._dispatcher is not None:
                return
            from numba.extending import register_jitable

            for helper in set(self._helpers) - Kernel._registered:
                Kernel._registered.add(register_jitable(forceinline=True, _nrt=False)(helper))
            try:
                self._dispatcher = self._jit(cache=True)
            except RuntimeError:  # No writable cache folder. A shared one would not be safe.
                self._dispatcher = self._jit(cache=False)

    def _jit(self, cache: bool) -> Any:
        import numba

        # Kernels allocate nothing, so they need no reference counts, which cost on every slice.
        return numba.njit(self._function, nogil=True, cache=cache, _nrt=False)


def _as_views(argument: Any) -> Any:
    """A memoryview hands out Python numbers, which are quicker and wider than NumPy's."""
    if isinstance(argument, tuple):
        return tuple.__new__(type(argument), map(_as_views, argument))  # It may be named.
    return argument.data if isinstance(argument, np.ndarray) else argument


def kernel_calling(*helpers: Callable[..., Any]) -> Callable[[Callable[P, R]], Kernel[P, R]]:
    """Like `Kernel`, for a loop that calls plain functions of its own module."""
    return lambda function: Kernel(function, helpers)


def warm(reads: int, *arrays: Any) -> None:
    """Bring into the cache, in order and so quickly, what a kernel is about to read all over."""
    for array in arrays:
        if array.nbytes < 64 * reads:
            array.reshape(-1)[:: 64 // array.itemsize].max(initial=0)
