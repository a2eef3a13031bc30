"""CSV, TSV and the like: finding the separator, and repairing what a strict parse refuses."""

import csv
from collections import Counter, deque
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from textclf import limits
from textclf.errors import TextclfError

SEPARATORS = "\t;,|"  # On a tie the first wins: prose has more commas than tabs.
SAMPLE_RECORDS = 200
CONVINCING = 0.6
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
    rows = records(iter(lines), dialect._replace(width=0), remark)
    return list(islice((row for row in rows if "".join(row).strip()), SAMPLE_RECORDS))


def records(
    lines: Iterator[str], dialect: Dialect, remark: Remark = _unheard
) -> Iterator[list[str]]:
    """Rows of cells. A record that is not valid is read a line at a time, and reported."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.DOCUMENT_BYTES + 1))
    separator, width, spaced, loose = dialect
    again, taken, number, reread = deque[str](), list[str](), 1, 0

    def feed() -> Iterator[str]:
        while (line := again.popleft() if again else next(lines, None)) is not None:
            taken.append(line)
            yield line

    def are_rows(some: list[str]) -> bool:
        return all(
            line.count(separator) >= max(width - 1, not width) for line in some if line.strip()
        )

    while True:
        try:
            for record in csv.reader(
                feed(), delimiter=separator, skipinitialspace=spaced, strict=True
            ):
                if len(taken) > 1 and _are_whole_rows(taken, dialect):
                    if 0 < width != len(record) or (loose and separator == "\t"):
                        break  # Two stray quotes joined them. Never so in a valid file.
                    if spaced or not any(f"{separator} " in line for line in taken):  # Else prose.
                        remark(JOINED, number)
                elif not width and len(taken) == 1 and _has_only_bare_quotes(taken[0], separator):
                    remark(BARE, number)
                number += len(taken)
                taken.clear()
                yield record
            else:
                return
        except csv.Error as error:
            if not width and "end of data" in str(error):  # A sample's end is no fault of the file.
                remark = _unheard
            if not are_rows(taken[1:-1][:20]):
                if "field larger" in str(error):
                    limits.check_size(limits.DOCUMENT_BYTES + 1, f"The cell on line {number}")
                if width:
                    raise _bad_quoting(number) from None
                taken.clear()
                continue
        first, *rest = taken
        if (reread := reread + len(rest)) > 1_000_000 + 100 * number:
            raise _bad_quoting(number)
        again.extendleft(reversed(rest))
        taken.clear()
        remark(REPAIRED, number)
        yield _lone_line(first, dialect, number)
        number, loose = number + 1, True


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
