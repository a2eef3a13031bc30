"""CSV, TSV and the like: finding the separator, and surviving stray quotes."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from textclf import limits
from textclf.errors import TextclfError
from textclf.readers.decoding import check_size
from textclf.readers.tables.header import TITLE_ROWS

SEPARATORS = "\t;,|"  # On a tie the first wins: prose has more commas than tabs.
SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*', re.I)
SAMPLE_RECORDS = 200
CONVINCING = 0.6


class Dialect(NamedTuple):
    separator: str
    width: int  # 0 while it is being found out.
    spaced: bool = False  # A space follows each separator.


def find_dialect(lines: list[str], separators: str = SEPARATORS) -> Dialect | None:
    """The separator that makes the most convincing table of these lines, if any does."""
    fits = [_fit(lines, separator) for separator in separators]
    fit, dialect = max(fits, key=lambda pair: pair[0])
    return dialect if fit >= CONVINCING else None


def _fit(lines: list[str], separator: str) -> tuple[float, Dialect]:
    split_lines = [line for line in lines[:TITLE_ROWS] if separator in line]
    spaced = separator != "\t" and all(separator + " " in line for line in split_lines)
    rows = sample_rows(lines, Dialect(separator, 0, spaced)) if split_lines else []
    titles = next((number for number, row in enumerate(rows) if len(row) > 1), len(rows))
    body = rows[titles:]
    if not body:
        return 0.0, Dialect(separator, 1)
    width, even = Counter(len(row) for row in body if len(row) > 1).most_common(1)[0]
    split = sum(len(row) > 1 for row in body) / len(body)
    # Prose is full of commas, so one that a space follows is weaker evidence.
    fit = split * (3 + 2 * even / len(body) - spaced / 2 - 2 * titles / len(rows)) / 5
    return fit, Dialect(separator, width, spaced)


def sample_rows(lines: list[str], dialect: Dialect) -> list[list[str]]:
    """The first rows of some lines that may stop in the middle of a cell."""
    rows = records(iter(lines), dialect._replace(width=0))
    return list(islice((row for row in rows if "".join(row).strip()), SAMPLE_RECORDS))


class _Lines:
    """Lines for the csv module, remembering those of the record under way."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines
        self.again: deque[str] = deque()
        self.taken: list[str] = []
        self.number = 0

    def __iter__(self) -> Iterator[str]:
        while (line := self.again.popleft() if self.again else next(self._lines, None)) is not None:
            self.taken.append(line)
            yield line + "\n"


def records(lines: Iterator[str], dialect: Dialect) -> Iterator[list[str]]:
    """Rows of cells. A quote that is only part of a text never joins rows together."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.DOCUMENT_BYTES + 1))
    source, reread = _Lines(lines), 0
    while True:
        reader = csv.reader(
            source, delimiter=dialect.separator, skipinitialspace=dialect.spaced, strict=True
        )
        try:
            for record in reader:
                if len(source.taken) > 1 and _are_whole_rows(source.taken, dialect):
                    break
                source.number += len(source.taken)
                source.taken.clear()
                yield record
            else:
                return
        except csv.Error as error:
            if not _are_rows(source.taken[1:-1][:20], dialect):
                if "field larger" in str(error):
                    check_size(limits.DOCUMENT_BYTES + 1, f"The cell on line {source.number + 1}")
                if dialect.width:
                    raise _bad_quoting(source.number + 1) from None
                source.taken.clear()
                continue
        first, *rest = source.taken
        source.number += 1
        reread += len(rest)
        if reread > 1_000_000 + 100 * source.number:
            raise _bad_quoting(source.number)
        source.again.extendleft(reversed(rest))
        source.taken.clear()
        check_size(len(first), f"Line {source.number}")
        yield _lone_line(first, dialect, source.number)


def _are_rows(lines: list[str], dialect: Dialect) -> bool:
    """Whether the lines that an open quote ran over could each be a row."""
    least = dialect.width - 1 if dialect.width else 1
    return all(line.count(dialect.separator) >= least for line in lines if line.strip())


def _are_whole_rows(lines: list[str], dialect: Dialect) -> bool:
    """Whether these lines are rows that a stray quote joined, rather than one cell's lines."""
    count = dialect.width - 1 if dialect.width else lines[0].count(dialect.separator)
    if not count or any(line and line.count(dialect.separator) != count for line in lines):
        return False
    if dialect.separator == "\t":
        return True
    # Other separators occur in prose, so look for what prose does not do.
    bare = re.compile(re.escape(dialect.separator) + r"[^\s\d]")
    return len(lines) > 2 and not dialect.spaced and all(map(bare.search, lines))


def _lone_line(line: str, dialect: Dialect, number: int) -> list[str]:
    """Split a line whose quoting is not standard, by the first rule that gives a whole row."""
    separator, line = dialect.separator, line.replace("\r", " ")
    readings = [line.split(separator), next(csv.reader([line], delimiter=separator), [])]
    if '\\"' in line:
        readings.insert(0, next(csv.reader([line], delimiter=separator, escapechar="\\"), []))
    if dialect.width < 2:
        return readings[0]
    for cells in readings:
        if len(cells) == dialect.width:
            return cells
    if len(readings[0]) > dialect.width:
        return readings[0]  # The table's reader knows whether the text can take the excess.
    raise _bad_quoting(number)


def _bad_quoting(line_number: int) -> TextclfError:
    return TextclfError(
        f"Line {line_number} has a double quote that is never closed, or is not doubled inside "
        "a quoted cell. Mend that line, or save the table again from a spreadsheet."
    )
