"""CSV, TSV and the like: finding the separator, and repairing what a strict parse refuses."""

import csv
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple

from textclf import limits
from textclf.errors import TextclfError
from textclf.readers.decoding import Lines
from textclf.readers.tables import valid
from textclf.readers.tables.blocks import RowBlock

SEPARATORS = "\t;,|"  # On a tie the first wins: prose has more commas than tabs.
SAMPLE_RECORDS = 200
CONVINCING = 0.6
LARGE_BYTES = 2 * limits.MIB  # Before this, importing Arrow would not pay.
BLOCK_BYTES = 2 * limits.MIB  # From then on. It makes one batch.
REPAIRED = "has quotes that are not valid CSV. Each such line is read as one row"
JOINED = "opens a valid quoted cell whose lines look like rows. If they are, delete its quotes"
BARE = "has a quote in a cell that is not quoted"

Remark = Callable[[str, int], object]  # Takes one of those three, and the number of the line.


class Dialect(NamedTuple):
    separator: str
    width: int  # 0 while it is being found out.
    spaced: bool = False  # A space follows each separator.
    loose: bool = False  # The file is known not to be valid, so a quote may be only text.


def _unheard(what: str, line: int) -> None:
    pass


def fit(lines: list[str], separator: str) -> tuple[float, Dialect]:
    """How convincing a table this separator makes of these lines, from 0 to 1."""
    top, faults = "".join(lines[:20]), dict[str, int]()
    spaced = separator != "\t" and top.count(separator) == top.count(separator + " ")
    dialect = Dialect(separator, 0, spaced)
    rows = sample_rows(lines, dialect, faults.setdefault) if separator in top else []
    titles = next((number for number, row in enumerate(rows) if len(row) > 1), len(rows))
    if not (body := rows[titles:]):
        return 0.0, dialect
    width, even = Counter(len(row) for row in body if len(row) > 1).most_common(1)[0]
    split = sum(len(row) > 1 for row in body) / len(body)
    # Prose is full of commas, so one that a space follows is weaker evidence.
    score = split * (3 + 2 * even / len(body) - spaced / 2 - 2 * titles / len(rows)) / 5
    return score, Dialect(separator, width, spaced, REPAIRED in faults or BARE in faults)


def sample_rows(lines: list[str], dialect: Dialect, remark: Remark = _unheard) -> list[list[str]]:
    """The first rows of some lines that may stop in the middle of a cell."""
    rows = _Parser(Lines(first=lines), dialect._replace(width=0), remark).waiting_records()
    return list(islice(([*row] for row in rows if "".join(row).strip()), SAMPLE_RECORDS))


def records(
    lines: Lines, dialect: Dialect, remark: Remark = _unheard
) -> Iterator[Sequence[str] | RowBlock]:
    """Rows of cells. A record that is not valid is read a line at a time, and reported."""
    return chain.from_iterable(_Parser(lines, dialect, remark).runs())


@dataclass
class _Parser:
    lines: Lines
    dialect: Dialect
    remark: Remark
    number: int = 1  # Of the line that the next record starts on.
    reread: int = 0
    taken: list[str] = field(default_factory=list)  # The lines of the record being read.

    def runs(self) -> Iterator[Iterable[Sequence[str] | RowBlock]]:
        while self.lines.waiting or (block := self._next_block()):
            if self.lines.waiting:
                yield self.waiting_records()
            elif self._suits_arrow and (parsed := valid.parse(block, *self.dialect[:2])):
                for first, some in parsed.long_records:
                    if _are_whole_rows(some, self.dialect):
                        self._remark_on_joined(some, self.number + first)
                self.number += parsed.lines
                self.lines.give_back(block[parsed.size :])
                yield [parsed.rows]
            else:
                self.lines.split(block)

    def _next_block(self) -> bytes:
        blocks, size = [self.lines.block()], 0
        while self._suits_arrow and blocks[-1] and (size := size + len(blocks[-1])) < BLOCK_BYTES:
            blocks.append(self.lines.block())
        return b"".join(blocks)

    @property
    def _suits_arrow(self) -> bool:
        is_large = self.lines.bytes_read >= LARGE_BYTES
        return is_large and not self.dialect.spaced and not self._distrusts_quotes

    @property
    def _distrusts_quotes(self) -> bool:
        return self.dialect.loose and self.dialect.separator == "\t"

    def _remark_on_joined(self, some: list[str], number: int) -> None:
        is_prose = any(f"{self.dialect.separator} " in line for line in some)
        if self.dialect.spaced or not is_prose:
            self.remark(JOINED, number)

    def _feed(self) -> Iterator[str]:
        """The waiting lines, and more only to finish a record."""
        lines, taken = self.lines, self.taken
        while lines.waiting or (taken and lines.split(lines.block())):
            taken.append(lines.waiting.popleft())
            yield taken[-1]

    def waiting_records(self) -> Iterator[list[str]]:
        while self.lines.waiting:
            yield from self._records_to_a_fault()

    def _records_to_a_fault(self) -> Iterator[list[str]]:
        """Up to the first that is not valid, and that one's first line."""
        csv.field_size_limit(max(csv.field_size_limit(), limits.DOCUMENT_BYTES + 1))
        (separator, width, spaced, _), taken = self.dialect, self.taken
        reader = csv.reader(self._feed(), delimiter=separator, skipinitialspace=spaced, strict=True)
        bytes_read = self.lines.bytes_read
        try:
            for record in reader:
                if len(taken) > 1 and _are_whole_rows(taken, self.dialect):
                    if 0 < width != len(record) or self._distrusts_quotes:
                        break  # Two stray quotes joined them. Never so in a valid file.
                    self._remark_on_joined(taken, self.number)
                elif not width and len(taken) == 1 and _has_only_bare_quotes(taken[0], separator):
                    self.remark(BARE, self.number)
                self.number += len(taken)
                taken.clear()
                yield record
                if self.lines.bytes_read > bytes_read:  # It ran on into a block that may be valid.
                    self.lines.unsplit()
        except csv.Error as error:
            self._check_mendable(str(error))
        if taken:
            yield self._first_line_alone()

    def _check_mendable(self, error: str) -> None:
        """It is if the lines that a quote swallowed look like rows. A sample just skips them."""
        separator, width, *_ = self.dialect
        if not width and "end of data" in error:  # A sample's end is no fault of the file.
            self.remark = _unheard
        swallowed = (line for line in self.taken[1:-1][:20] if line.strip())
        if any(line.count(separator) < max(width - 1, not width) for line in swallowed):
            if "field larger" in error:
                limits.check_size(limits.DOCUMENT_BYTES + 1, f"The cell on line {self.number}")
            if width:
                raise _bad_quoting(self.number) from None
            self.taken.clear()

    def _first_line_alone(self) -> list[str]:
        (first, *rest), number = self.taken, self.number
        self.reread += len(rest)
        if self.reread > 1_000_000 + 100 * number:
            raise _bad_quoting(number)
        self.lines.waiting.extendleft(reversed(rest))
        self.taken.clear()
        self.remark(REPAIRED, number)
        self.number, self.dialect = number + 1, self.dialect._replace(loose=True)
        return _lone_line(first, self.dialect, number)


def _are_whole_rows(lines: list[str], dialect: Dialect) -> bool:
    count = dialect.width - 1 if dialect.width else lines[0].count(dialect.separator)
    return count > 0 and all(one.count(dialect.separator) == count for one in lines if one.strip())


def _has_only_bare_quotes(line: str, separator: str) -> bool:
    return '"' in line and f'{separator}"' not in separator + line


def _lone_line(line: str, dialect: Dialect, number: int) -> list[str]:
    """Split a line whose quoting is not standard, by the first rule that gives a whole row."""
    limits.check_size(len(line), f"Line {number}")
    separator, line = dialect.separator, line.rstrip("\r\n").replace("\r", " ")
    readings = [line.split(separator), next(csv.reader([line], delimiter=separator), [])]
    if '\\"' in line:
        readings.insert(0, next(csv.reader([line], delimiter=separator, escapechar="\\"), []))
    cells = next((cells for cells in readings if len(cells) == dialect.width), readings[0])
    if (
        len(cells) < dialect.width
    ):  # With too many, the table's reader knows if the text takes them.
        raise _bad_quoting(number)
    return cells


def _bad_quoting(line_number: int) -> TextclfError:
    return TextclfError(
        f"Line {line_number} has a double quote that is never closed, or is not doubled inside "
        "a quoted cell. Mend that line, or save the table again from a spreadsheet."
    )
