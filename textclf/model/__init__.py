"""A trained model: its blocks, its decision and its file."""

from textclf.model.model import Model

__all__ = ["Model"]
