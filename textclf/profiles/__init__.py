"""A store of lessons, and the correction fitted to them."""

from textclf.profiles.store import Profile, create, lesson_labels

__all__ = ["Profile", "create", "lesson_labels"]
