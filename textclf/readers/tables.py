"""Rows of cells, from any table format, to Documents."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from textclf import limits
from textclf.errors import LimitError, TextclfError
from textclf.readers import columns
from textclf.readers.decoding import check_size
from textclf.readers.document import Document, ReadOptions, Row, is_missing, notes
from textclf.readers.labels import as_label

SAMPLE_CELLS = 200_000
SAMPLE_CHARACTERS = 8 * limits.MIB
TOTAL = re.compile(r"(?:grand )?(?:totals?|sum|summe|gesamt):?", re.I)

Cells = Sequence[object]


class Table(NamedTuple):
    rows: Iterator[Cells]
    names: Sequence[str] | None = None  # None if the header, if any, is among the rows.
    separator: str | None = None  # For text files, where a row can have too many cells.


def cell_text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, bytes):
        return cell.decode("utf-8", "replace")
    return "" if is_missing(cell) else str(cell)


def take_sample(rows: Iterator[Cells]) -> list[Cells]:
    """The first rows that are not blank."""
    sample: list[Cells] = []
    cells = characters = 0
    for row in filter(_has_content, rows):
        if len(row) > limits.COLUMNS:
            raise LimitError(f"It is past the limit of {limits.COLUMNS:,} columns. Remove some.")
        sample.append(row)
        cells += len(row)
        characters += sum(len(cell) for cell in row if isinstance(cell, str))
        is_large = cells > SAMPLE_CELLS or characters > SAMPLE_CHARACTERS
        if len(sample) == columns.SAMPLE_ROWS or (is_large and len(sample) > columns.TITLE_ROWS):
            break
    return sample


def as_texts(rows: Iterable[Cells]) -> columns.Sample:
    return [[cell_text(cell) for cell in row] for row in rows]


def _has_content(row: Cells) -> bool:
    for cell in row:
        if cell is not None and cell != "" and not (isinstance(cell, str) and cell.isspace()):
            return True
    return False


def table_documents(name: str, table: Table, options: ReadOptions) -> Iterator[Document]:
    sample = take_sample(table.rows)
    names = table.names
    if names is None and sample:
        names, sample = _split_header(name, sample, options)
    if not names or not sample:
        return
    choice = columns.choose_columns(names, as_texts(sample), options)
    notes.info("%s: %s.", name, _described(choice, names, options))
    rows = _without_total(name, chain(sample, filter(_has_content, table.rows)))
    for number, cells in enumerate(rows, 1):
        try:
            if len(cells) != len(names):
                cells = _fitted(cells, names, choice, table.separator)
            yield _document(f"{name}:{number}", Row(names, cells), choice)
        except TextclfError as error:
            raise type(error)(f"Row {number}: {error}") from None


def _split_header(
    name: str, sample: list[Cells], options: ReadOptions
) -> tuple[list[str], list[Cells]]:
    texts = as_texts(sample)
    start, has_header = columns.find_header(texts, options)
    if start:
        notes.info("%s: left out %d above the table.", name, start)
    widths = sorted(map(len, sample[start:]))
    if not has_header:
        return [f"column {n + 1}" for n in range(widths[len(widths) // 2])], sample[start:]
    names, body = [cell.strip() for cell in texts[start]], sample[start + 1 :]
    if body and columns.is_units_row(texts[start + 1], texts[start + 2 :]):
        notes.info("%s: left out a row of units below the header.", name)
        body = body[1:]
    return names, body


def _described(choice: columns.Choice, names: Sequence[str], options: ReadOptions) -> str:
    def shown(index: int) -> str:
        return f"'{names[index]}'" if names[index] else f"column {index + 1}"

    text = "text from " + " and ".join(map(shown, choice.text))
    if choice.label is not None:
        return f"{text}, labels from {shown(choice.label)}"
    return f"{text}, no label column" if options.labels else text


def _without_total(name: str, rows: Iterator[Cells]) -> Iterator[Cells]:
    last = next(rows)
    for row in rows:
        yield last
        last = row
    words = [text for text in map(cell_text, last) if columns.LETTER.search(text)]
    has_numbers = sum(bool(cell_text(cell).strip()) for cell in last) > 1
    if len(words) == 1 and TOTAL.fullmatch(words[0].strip()) and has_numbers:
        notes.info("%s: left out a row of totals.", name)
    else:
        yield last


def _fitted(
    cells: Cells, names: Sequence[str], choice: columns.Choice, separator: str | None
) -> Cells:
    """Pad a short row. In a long one, the excess belongs to the text only if that comes last."""
    width = len(names)
    if not _has_content(cells[width:]):
        return [*cells[:width], *[""] * (width - len(cells))]
    if separator and choice.text[-1] == width - 1:
        return [*cells[: width - 1], separator.join(map(cell_text, cells[width - 1 :]))]
    raise TextclfError(
        f"It has {len(cells)} cells where the table has {width} columns. "
        f"Put double quotes around any text that holds the separator {separator!r}."
    )


def _document(place: str, row: Row, choice: columns.Choice) -> Document:
    cells = row.cells
    text = "\n".join([cell_text(cells[index]) for index in choice.text]).strip()
    check_size(len(text), "Its text")
    label = None if choice.label is None else as_label(cells[choice.label])
    own_id = None if choice.id is None else cell_text(cells[choice.id]).strip()
    return Document(own_id or place, text, label, None, row)
