"""Which model judges each user's mail."""

import os
import threading
from collections import OrderedDict
from pathlib import Path
from urllib.parse import quote

from textclf import profiles
from textclf.document import Document
from textclf.model import Model
from textclf.server.watched import WatchedModel

PROFILES_IN_MEMORY = 32
LONGEST_NAME = 200


class Users:
    """A user with a profile in `folder` gets that, and anyone else the shared model."""

    def __init__(self, shared: WatchedModel, folder: Path | None, allow_tell: bool) -> None:
        self.shared, self._folder, self.allow_tell = shared, folder, allow_tell
        self._recent: OrderedDict[Path, WatchedModel] = OrderedDict()
        self._lock = threading.Lock()

    def profile_path(self, user: str) -> Path | None:
        """Percent-encoding leaves no slash, so a name cannot lead out of the folder."""
        name = quote(user, safe="@+", errors="surrogateescape")
        if self._folder is None or not 0 < len(name) <= LONGEST_NAME:
            return None
        return self._folder / (("%2E" + name[1:] if name[0] == "." else name) + ".profile")

    def is_at_hand(self, user: str) -> bool:
        """Whether the user's model is in memory, as it is on disk."""
        path = self.profile_path(user)
        watched = self._recent.get(path) if path and os.path.exists(path) else self.shared
        return watched is not None and watched.is_current

    def model(self, user: str) -> Model:
        path = self.profile_path(user)
        if path is None or not path.exists():
            return self.shared.current()
        with self._lock:
            if path not in self._recent:
                self._recent[path] = WatchedModel(path)
            watched = self._recent[path]
            self._recent.move_to_end(path)
            if len(self._recent) > PROFILES_IN_MEMORY:
                self._recent.popitem(last=False)
        return watched.current()

    def learn(self, user: str, lesson: Document) -> bool:
        """Whether anything changed."""
        if (path := self.profile_path(user)) is None:
            return False
        if not path.exists():
            profiles.create(path, self.shared.current(), str(self.shared.name))
        with profiles.Profile(path) as own:
            return own.learn([lesson]) > 0

    def forget(self, user: str, lesson: Document) -> bool:
        if (path := self.profile_path(user)) is None or not path.exists():
            return False
        with profiles.Profile(path) as own:
            return own.forget([lesson]) > 0
