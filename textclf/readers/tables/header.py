"""Finding where a table starts, below any titles, and whether it has a header."""

import re

from textclf.document import ReadOptions
from textclf.labels import USUAL_LABELS, label_key
from textclf.readers.tables.columns import WORD, Column, Sample, is_number, is_usual_name, name_key

TITLE_ROWS = 20
# Units in brackets, a Markdown rule, and what survey tools put under their headers.
ANNOTATION = re.compile(r'\(.*\)|\[.*\]|:?-{3,}[-+:]*|(?:Open-Ended )?Response|\{"ImportId".*')
ENDS_LIKE_A_NAME = re.compile(r"(?:\S+ ){1,2}(?:feedback|comments?|reviews?|text|responses?)", re.I)


def find_header(rows: Sample, options: ReadOptions) -> tuple[int, bool]:
    """The number of the table's first row, and whether that row is a header."""
    if any(cell.startswith('{"ImportId"') for row in rows[2:3] for cell in row):
        return 0, True
    asked = {name_key(name) for name in [*options.text_columns, options.label_column] if name}
    asked = {name for name in asked if not name.isdecimal()}
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = sorted(filled)[len(filled) * 2 // 3]
    full = [n for n in range(min(len(rows), TITLE_ROWS)) if filled[n] >= min(usual, 2)]

    def names_in(number: int) -> int:
        cells = enumerate(rows[number])
        named = [(c, cell) for c, cell in cells if name_key(cell) in asked or is_usual_name(cell)]
        return sum(not _recurs(cell, column, rows[number + 1 :]) for column, cell in named)

    best = max(full, key=names_in, default=0)
    above_are_titles = all(filled[n] < max(usual, filled[best]) for n in range(best))
    if names_in(best) > (0 if above_are_titles else 1):
        return best, True
    start = next((n for n in full if filled[n] >= usual - usual // 3), 0)
    if start and _is_plain(rows[start]) and _is_header(rows[start], rows[start + 1 :]):
        return start, True
    if full and _is_header(rows[full[0]], rows[full[0] + 1 :]):
        return full[0], True
    # With no header, a short first row is a document, unless it is too short to be split at all.
    return next((n for n in range(start) if len(rows[n]) > 1 and filled[n] > 1), start), False


def starts_new_table(rows: Sample, number: int) -> bool:
    """Whether the row after a blank one is a header, and what came before only export details."""
    below = rows[number + 1 :]
    has_data_above = any(
        _recurs(x, c, below) for row in rows[:number] for c, x in enumerate(row) if x
    )
    is_short = all(len(cell) < 40 for row in rows[:number] for cell in row)
    return (
        len(below) > number and is_short and not has_data_above and _is_header(rows[number], below)
    )


def annotation_rows(below_header: Sample) -> int:
    """How many rows under the header only say more about its columns."""
    for count in 2, 1:
        if len(below_header) > count:
            cells = {
                c: cell.strip() for c, cell in enumerate(below_header[count - 1]) if cell.strip()
            }
            if all(map(ANNOTATION.fullmatch, cells.values())) and len(below_header[0]) > 1:
                return count
    first, *rest = below_header or [[]]
    words = [c for c, cell in enumerate(first) if cell.strip()]
    return int(
        bool(words) and all(not is_number(first[c]) and Column(c, rest).is_numeric for c in words)
    )


def _recurs(cell: str, column: int, rows: Sample) -> bool:
    keys = {"spam", "ham"} if label_key(cell[:80]) == "spam" else {label_key(cell[:80])}
    short = (row[column] for row in rows if len(row) > column and len(row[column]) < 80)
    return sum(label_key(other) in keys for other in short) > len(rows) // 100


def _is_plain(row: list[str]) -> bool:
    return all(len(WORD.findall(cell[:200])) <= 3 and not is_number(cell) for cell in row)


def _is_header(row: list[str], below: Sample) -> bool:
    """For a row with no name that we know: is it unlike the rows below?"""
    cells = [(column, cell) for column, cell in enumerate(row) if cell.strip()]
    if [cell for _, cell in cells] == [str(number) for number in range(len(cells))] != ["0"]:
        return True  # What pandas writes for columns that have no names.
    if len(cells) == 1:
        only_question = [row[0][-1:] == "?" for row in [row, *below]].count(True) == 1
        is_question = only_question and row[0].endswith("?") and len(below) > 3
        return len(row) == 1 and (is_question or bool(ENDS_LIKE_A_NAME.fullmatch(row[0])))
    if any(is_number(cell) or _recurs(cell, column, below) for column, cell in cells):
        return False
    if any(label_key(cell[:80]) in USUAL_LABELS for _, cell in cells):
        return False
    above_numbers = any(Column(column, below).is_numeric for column, _ in cells)
    return above_numbers or all(_is_plain([cell]) or cell.endswith("?") for _, cell in cells)
