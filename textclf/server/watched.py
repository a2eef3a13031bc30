"""A model kept in memory, and loaded again when its file changes."""

import threading
from collections.abc import Callable

from textclf.document import notes
from textclf.errors import TextclfError
from textclf.files import PathLike, stamp_of
from textclf.loading import load, locate
from textclf.model import Model


class WatchedModel:
    def __init__(self, name: PathLike, check: Callable[[Model], object] = bool) -> None:
        """`check` raises an error for a model that will not do."""
        self.name, self._path, self._check = name, locate(name), check
        self._lock = threading.Lock()
        self._model: Model | None = None
        self._stamp: object = ()

    @property
    def is_current(self) -> bool:
        return self._stamp == stamp_of(self._path)

    def current(self) -> Model:
        """A replacement that cannot be used leaves the last good model in use."""
        with self._lock:
            stamp = stamp_of(self._path)
            if self._model is None:
                self._model = self._loaded()
            elif stamp != self._stamp:
                try:
                    self._model = self._loaded()
                except (TextclfError, OSError) as error:
                    notes.error("Keeping the previous model. %s", error)
            self._stamp = stamp
            return self._model

    def _loaded(self) -> Model:
        self._check(model := load(self.name).with_text_labels())
        return model
