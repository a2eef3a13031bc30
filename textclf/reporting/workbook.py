"""Rows as an Excel workbook, in which every text is a text and never a formula."""

import datetime
import io
import re
from collections.abc import Iterable, Sequence
from tempfile import TemporaryDirectory
from typing import IO, Any

import xlsxwriter

from textclf import limits
from textclf.errors import LimitError
from textclf.readers.tables.rows import cell_text

LONGEST_CELL = 32_767  # In UTF-16, where an emoji counts twice.
MOST_ROWS = 1_048_576
SURROGATE = re.compile("[\ud800-\udfff]")
DATE_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}
Rows = Iterable[Sequence[object]]


def write_workbook(sheets: dict[str, Rows], file: IO[bytes], kind: str) -> None:
    """Each sheet's first row is its header. By its `kind`, it is known again as an output."""
    with TemporaryDirectory() as scratch:  # Private, and removed after a failure too.
        options = {"constant_memory": True, "remove_timezone": True, "tmpdir": scratch}
        book = xlsxwriter.Workbook(packed := io.BytesIO(), options)
        book.set_properties({"author": "textclf", "subject": kind})
        try:
            for name, rows in sheets.items():
                _write_sheet(book, name, rows)
        finally:
            _close(book)
    file.write(packed.getbuffer())


def _close(book: Any) -> None:
    try:
        book.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None
    except xlsxwriter.exceptions.FileSizeError:
        raise LimitError("That is too much for a workbook. Write a .csv instead.") from None


def _write_sheet(book: Any, name: str, rows: Rows) -> None:
    sheet = book.add_worksheet(name)
    dates = {kind: book.add_format({"num_format": form}) for kind, form in DATE_FORMATS.items()}
    sheet.freeze_panes(1, 0)
    sheet.set_row(0, None, book.add_format({"bold": True}))
    for number, row in enumerate(rows):
        if number == MOST_ROWS or len(row) > limits.COLUMNS:
            most = f"{MOST_ROWS:,} rows and {limits.COLUMNS:,} columns"
            raise LimitError(f"Excel holds {most} at most, with ours. Write a .csv instead.")
        for column, cell in enumerate(row):
            if number == 1:
                sheet.set_column(column, column, min(max(len(cell_text(cell)) + 2, 12), 60))
            if type(cell) in dates and _is_excels_date(cell):
                sheet.write_datetime(number, column, cell, dates[type(cell)])
            else:
                _write_cell(sheet, number, column, cell)


def _is_excels_date(cell: object) -> bool:
    """Its calendar is right only from March 1900, and it has no negative times."""
    if isinstance(cell, datetime.date):
        return (cell.year, cell.month) >= (1900, 3)
    return not isinstance(cell, datetime.timedelta) or 0 <= cell.days < 59


def _write_cell(sheet: Any, row: int, column: int, cell: object) -> None:
    text = cell_text(cell)
    if isinstance(cell, bool):
        sheet.write_boolean(row, column, cell)
    elif isinstance(cell, int | float) and abs(cell) < 1e15:
        sheet.write_number(row, column, cell)
    elif text:
        text = SURROGATE.sub("\ufffd", text)
        text += " " * (text.startswith("<r>") and text.endswith("</r>"))  # Else taken for XML.
        if len(text) > LONGEST_CELL // 2 and len(text.encode("utf-16-le")) > 2 * LONGEST_CELL:
            raise LimitError(
                f"Row {row} has a cell past Excel's limit of {LONGEST_CELL:,} characters. "
                "Write a .csv instead."
            )
        sheet.write_string(row, column, text)
