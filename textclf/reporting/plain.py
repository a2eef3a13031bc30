"""Users' text made safe for a terminal, and simple aligned tables."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from operator import call

# Control codes but for tab and newline; marks that reorder or break a line; lone surrogates.
UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
NUMERIC = re.compile(r"[-+>]?[\d.,]+(?:%| s)?")
SAMPLE_ROWS = 500
_ENCODER = json.JSONEncoder(ensure_ascii=False)


def printable(text: str) -> str:
    return text if text.isprintable() else UNSAFE.sub("\ufffd", text.replace("\r", ""))


def one_line(text: str, width: int = 1_000) -> str:
    line = text[: 4 * width]
    if not line.isprintable() or "  " in line:  # Else its only white space is single spaces.
        line = printable(" ".join(line.split()))
    line = line.strip(" ")
    return line if len(line) <= width and len(text) <= 4 * width else line[: width - 3] + "..."


def json_text(value: object, indent: int | None = None) -> str:
    """JSON that keeps every character, with the unsafe ones escaped."""
    text = (
        json.dumps(value, ensure_ascii=False, indent=indent) if indent else _ENCODER.encode(value)
    )
    return text if text.isprintable() else UNSAFE.sub(lambda c: f"\\u{ord(c[0]):04x}", text)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    """Lines of a table, with numbers to the right. The first rows set the widths."""
    cleaned = ([*map(one_line, row)] for row in rows)
    first = [row for _, row in zip(range(SAMPLE_ROWS), cleaned, strict=False)]
    names = [one_line(name) for name in header]
    widths = [max(map(_width, column)) for column in zip(names, *first, strict=True)]
    columns = list(zip(*first, strict=True)) or [("text",)] * len(names)
    right = [all(NUMERIC.fullmatch(cell) for cell in column if cell) for column in columns]

    justify = [str.rjust if flush else str.ljust for flush in right]

    def line(cells: Sequence[str]) -> str:
        own = widths
        if not "".join(cells).isascii():
            own = [width + len(c) - _width(c) for c, width in zip(cells, widths, strict=True)]
        return "  ".join(map(call, justify, cells, own)).rstrip()

    if any(names):
        yield line(names)
    yield from map(line, first)
    yield from map(line, cleaned)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    return len(text) + wide - sum(unicodedata.category(c) in ("Mn", "Cf") for c in text)
