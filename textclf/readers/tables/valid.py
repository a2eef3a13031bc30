"""Blocks of a large table that are strictly valid CSV. Arrow parses those many times faster.

It would also take stray quotes without a word, so each block is checked first.
"""

import codecs
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from textclf.readers.tables.blocks import RowBlock

MOST_COLUMNS = 200  # Arrow has a cost for each column of each block.
QUOTE, LF, CR = b'"\n\r'


class Parsed(NamedTuple):
    rows: RowBlock
    size: int  # How many of the block's bytes they take, and how many of its lines.
    lines: int
    long_records: Iterator[tuple[int, list[str]]]  # Those of several lines, by their first line.


def parse(block: bytes, separator: str, width: int) -> Parsed | None:
    """The block's whole records. None unless they are all valid, and `width` cells wide."""
    if not separator.isascii():  # As in a table of one column.
        separator = "\1" if width == 1 and b"\1" not in block else ""
    if not separator or width > MOST_COLUMNS or block.startswith(codecs.BOM_UTF8):
        return None
    data = np.frombuffer(block, np.uint8)
    quotes, starts = np.flatnonzero(data == QUOTE), np.append(0, np.flatnonzero(data == LF) + 1)
    ends = np.flatnonzero(np.searchsorted(quotes, starts) % 2 == 0)  # Those outside quotes.
    size = int(starts[ends[-1]])
    quotes = quotes[quotes < size]
    beside = np.append(data[:size][quotes[::2] - 1], data[quotes[1::2] + 1])
    if not size or beside.tobytes().translate(None, bytes([QUOTE, LF, CR, ord(separator)])):
        return None
    if CR in block and (data.take(np.flatnonzero(data == CR) + 1, mode="clip") != LF).any():
        return None
    if (columns := _columns(memoryview(block)[:size], separator, width)) is None:
        return None
    spans = (pair for pair in pairwise(ends.tolist()) if pair[1] - pair[0] > 1)
    long_records = (
        (first, block[starts[first] : starts[stop]].decode().split("\n"))
        for first, stop in (spans if len(ends) <= ends[-1] else ())
    )
    return Parsed(RowBlock(columns), size, int(ends[-1]), long_records)


def _columns(records: memoryview, separator: str, width: int) -> list[Any] | None:
    import pyarrow
    from pyarrow import csv

    names = [*map(str, range(width))]
    try:
        table = csv.read_csv(
            pyarrow.BufferReader(records),
            csv.ReadOptions(use_threads=False, block_size=len(records) + 1, column_names=names),
            csv.ParseOptions(delimiter=separator, newlines_in_values=True),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pyarrow.string())),
        )
    except ValueError:  # A row of another width, or damaged UTF-8.
        return None
    return [column.chunk(0) for column in table.combine_chunks().columns] if len(table) else None
