"""Excel workbooks: choosing the sheet."""

import re
from collections.abc import Iterator
from typing import IO, TYPE_CHECKING

from textclf import limits
from textclf.document import ReadOptions, notes
from textclf.errors import LimitError, TextclfError
from textclf.readers.tables import columns
from textclf.readers.tables.header import find_header
from textclf.readers.tables.rows import Cells, Table, as_texts, take_sample

if TYPE_CHECKING:
    from zipfile import ZipFile

    from python_calamine import CalamineWorkbook

FILLED_CELL = re.compile(rb'[<:]c\b[^<>]*? r="([A-Z]{1,3})(\d{1,9})"[^<>/]*+>')


def check_extent(archive: "ZipFile") -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell could take all the memory."""
    for member in archive.infolist():
        height = width = 0
        with archive.open(member) as file:
            while chunk := file.read(limits.MIB):
                cells = FILLED_CELL.findall(chunk) if "worksheets" in member.filename else []
                height = max([height, *(int(row) for _, row in cells)])
                width = max([width, *map(_column_number, {letters for letters, _ in cells})])
                if height * width > limits.SHEET_CELLS:
                    raise LimitError(
                        f"A sheet spans past the limit of {limits.SHEET_CELLS:,} cells. "
                        "Delete any far-off cells, or save it as CSV."
                    )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def workbook_table(name: str, stream: IO[bytes], options: ReadOptions) -> Table:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    stream.seek(0)
    book = CalamineWorkbook.from_filelike(stream)
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if options.sheet is not None:
        return Table(_rows(book, _named(options.sheet, [sheet.name for sheet in sheets])))
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if len(visible) < 2:
        return Table(_rows(book, visible[0]) if visible else iter(()))
    ranks = {sheet: _rank(_rows(book, sheet), options) for sheet in visible}
    best = [sheet for sheet in visible if ranks[sheet] == max(ranks.values())]
    if len(best) > 1:
        raise TextclfError(f"The data could be in any of: {', '.join(best)}. Choose with --sheet.")
    notes.info("%s: reading only the sheet '%s', of %d.", name, best[0], len(visible))
    return Table(_rows(book, best[0]))


def _named(wanted: str, sheets: list[str]) -> str:
    for number, sheet in [*((s, s) for s in sheets), *enumerate(sheets, 1)]:
        if columns.name_key(str(number)) == columns.name_key(wanted):
            return sheet
    raise TextclfError(f"It has no sheet '{wanted}'. Its sheets are: {', '.join(sheets)}.")


def _rows(book: "CalamineWorkbook", sheet: str) -> Iterator[Cells]:
    """A cell that is merged down several rows belongs to each of them."""
    found = book.get_sheet_by_name(sheet, load_merged_cells=True)
    rows, (top, left) = found.to_python(), found.start or (0, 0)
    for (first, column), (last, _) in found.merged_cell_ranges:
        if 0 <= first - top < len(rows) and 0 <= column - left < len(rows[0]):
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    return iter(rows)


def _rank(rows: Iterator[Cells], options: ReadOptions) -> tuple[bool, bool, bool]:
    """How much a sheet looks like data, rather than like notes on it."""
    sample = as_texts(take_sample(rows)[0])
    if len(sample) < 2:
        return False, False, False
    start, has_header = find_header(sample, options)
    names = sample[start] if has_header else [""] * len(sample[start])
    body = sample[start + has_header :]
    try:
        columns.choose_columns(names, body, ReadOptions(options.text_columns, labels=False))
    except TextclfError as error:
        if not isinstance(error, columns.AmbiguousColumn):
            return False, False, False
    is_table = bool(body) and columns.has_label_or_number_column(body)
    return True, any(map(columns.is_usual_name, names)) or is_table, len(body) > 3
