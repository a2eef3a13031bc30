"""A store of lessons, and the correction fitted to them."""

from textclf.profiles.store import Profile, create

__all__ = ["Profile", "create"]
