"""Sparing a command the slow imports that its libraries make, and that it has no use for."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any


@contextmanager
def hidden(name: str) -> Iterator[None]:
    """For a module that a library can do without."""
    with _standing_in(name, None):
        yield


@contextmanager
def deferred(name: str) -> Iterator[None]:
    """For a module that a library imports for later. It is loaded if it is ever used."""

    def attribute(wanted: str) -> Any:
        if wanted.startswith("__"):
            raise AttributeError(wanted)
        _withdraw(name, stand_in)
        return getattr(import_module(name), wanted)

    vars(stand_in := ModuleType(name))["__getattr__"] = attribute
    with _standing_in(name, stand_in):
        yield


@contextmanager
def _standing_in(name: str, stand_in: Any) -> Iterator[None]:
    sys.modules.setdefault(name, stand_in)
    try:
        yield
    finally:
        _withdraw(name, stand_in)


def _withdraw(name: str, stand_in: Any) -> None:
    if sys.modules.get(name, ...) is stand_in:
        del sys.modules[name]
