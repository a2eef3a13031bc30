"""Rows as an Excel workbook, in which every text is a text and never a formula."""

import datetime
import math
import re
from collections.abc import Iterable, Sequence
from typing import IO, Any

import xlsxwriter

from textclf.errors import LimitError
from textclf.readers.tables.rows import cell_text

LONGEST_CELL = 32_767
MOST_ROWS = 1_048_576
# A number that Excel would show just as it was written: not 007, 1.50 or a 16-digit id.
PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,9})(?:\.\d{0,4}[1-9])?", re.A)
SURROGATE = re.compile("[\ud800-\udfff]")
DATE_FORMATS = {
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def write_workbook(rows: Iterable[Sequence[object]], file: IO[bytes]) -> None:
    with xlsxwriter.Workbook(file, {"constant_memory": True, "remove_timezone": True}) as book:
        sheet = book.add_worksheet("Predictions")
        dates = {kind: book.add_format({"num_format": form}) for kind, form in DATE_FORMATS.items()}
        sheet.freeze_panes(1, 0)
        sheet.set_row(0, None, book.add_format({"bold": True}))
        for number, row in enumerate(rows):
            if number == MOST_ROWS:
                raise LimitError(f"Excel holds {MOST_ROWS:,} rows at most. Write a .csv instead.")
            for column, cell in enumerate(row):
                if number == 1:
                    sheet.set_column(column, column, min(max(len(cell_text(cell)) + 2, 12), 60))
                if type(cell) in dates:
                    sheet.write_datetime(number, column, cell, dates[type(cell)])
                else:
                    _write_cell(sheet, number, column, cell)


def _write_cell(sheet: Any, row: int, column: int, cell: object) -> None:
    text = cell_text(cell)
    if isinstance(cell, bool):
        sheet.write_boolean(row, column, cell)
    elif isinstance(cell, int | float) and math.fabs(cell) < 1e15:
        sheet.write_number(row, column, cell)
    elif row and PLAIN_NUMBER.fullmatch(text):
        sheet.write_number(row, column, float(text))
    elif len(text) > LONGEST_CELL:
        raise LimitError(
            f"Row {row} has a cell past Excel's limit of {LONGEST_CELL:,} characters. "
            "Write a .csv instead."
        )
    elif text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for XML.
        sheet.write_string(row, column, SURROGATE.sub("\ufffd", text) + " ")
    elif text:
        sheet.write_string(row, column, SURROGATE.sub("\ufffd", text))
