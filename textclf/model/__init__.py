"""A trained model: a weighted sum of blocks, a calibration and a decision; and its file."""

from textclf.model.block import Block
from textclf.model.encoder_block import EncoderBlock
from textclf.model.model import Model
from textclf.model.nested import Nested
from textclf.model.term_block import TermBlock

__all__ = ["Block", "EncoderBlock", "Model", "Nested", "TermBlock"]
