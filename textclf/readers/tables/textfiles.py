"""A text file that is not mail: fastText lines, a delimited table, or one document a line."""

import re
from collections.abc import Iterator
from itertools import chain

from textclf.document import Document, ReadOptions, notes
from textclf.errors import TextclfError
from textclf.labels import as_label, several_labels
from textclf.readers.tables import columns, delimited
from textclf.readers.tables.header import find_header
from textclf.readers.tables.rows import Table, table_documents

FASTTEXT_LABEL = re.compile(r'(?<![^\s"])__label__([^\s"]+)')
SAMPLE_LINES = 2_000
SAMPLE_CHARACTERS = 1 << 21
OTHER_FORMAT = re.compile(
    r"\s*(?:(?P<HTML><!doctype html|<html|<table)|(?P<XML><\?xml)|(?P<RTF>\{\\rtf)"
    r"|(?P<ARFF>@relation )|(?P<Git_LFS>version https://git-lfs))",
    re.I,
)
CODE_FENCE = re.compile(r"```\w*")


def text_documents(
    name: str, lines: Iterator[str], is_table: bool, options: ReadOptions
) -> Iterator[Document]:
    """`is_table` says that the file's name promises a table."""
    sample = _first_lines(lines)
    if sample and CODE_FENCE.fullmatch(sample[0]):
        raise TextclfError("It starts with a Markdown code fence (```). Delete the fence lines.")
    if sample and (kind := OTHER_FORMAT.match(sample[0])):
        what = str(kind.lastgroup).replace("_", " ")
        raise TextclfError(f"{what} is not a supported format. Export the data as CSV or xlsx.")
    filled = [line for line in sample if line.strip()]
    if not filled:
        return iter(())
    if not is_table and 2 * sum("__label__" in line for line in filled) >= len(filled):
        return _fasttext_documents(name, chain(sample, lines))
    separators = delimited.SEPARATORS
    if declared := delimited.SEPARATOR_LINE.fullmatch(sample[0]):
        separators, sample, is_table = declared[1], sample[1:], True
    dialect = _dialect(sample, separators, is_table, options)
    if dialect is None:
        notes.info("%s: one document on each line.", name)
        texts = filter(None, map(str.strip, chain(sample, lines)))
        return (Document(f"{name}:{number}", text) for number, text in enumerate(texts, 1))
    rows = delimited.records(chain(sample, lines), dialect)
    return table_documents(name, Table(rows, None, dialect.separator), options)


def _first_lines(lines: Iterator[str]) -> list[str]:
    sample: list[str] = []
    size = 0
    for line in lines:
        if sample or line.strip():
            sample.append(line)
            size += len(line)
        if len(sample) >= SAMPLE_LINES or (size > SAMPLE_CHARACTERS and len(sample) > 20):
            break
    return sample


def _dialect(
    sample: list[str], separators: str, is_table: bool, options: ReadOptions
) -> delimited.Dialect | None:
    dialect = delimited.find_dialect(sample, separators)
    is_table = is_table or bool(options.text_columns) or columns.is_usual_name(sample[0])
    if dialect is not None:
        rows = delimited.sample_rows(sample, dialect)
        start, has_header = find_header(rows, options)
        is_named = has_header and (is_table or any(map(columns.is_usual_name, rows[start])))
        is_prose = dialect.spaced and (len(rows) < 5 or len(rows[0]) == 1)
        is_data = len(rows) > 1 and not is_prose and columns.has_label_or_number_column(rows)
        is_clear = dialect.separator == "\t" or (is_table and not dialect.spaced)
        if (is_named and not (is_prose and len(rows[0]) == 1)) or is_data or is_clear:
            return dialect._replace(width=len(rows[start])) if has_header else dialect
    # One column: no separator splits it, though quotes still hold a cell's lines together.
    return delimited.Dialect("\x1f", 1) if is_table else None


def _fasttext_documents(name: str, lines: Iterator[str]) -> Iterator[Document]:
    filled = ((place, line) for place, line in enumerate(lines, 1) if line.strip())
    for number, (place, line) in enumerate(filled, 1):
        pieces = FASTTEXT_LABEL.split(line)
        labels = list(dict.fromkeys(pieces[1::2]))
        if len(labels) > 1:
            raise TextclfError(f"Line {place}: {several_labels(labels)}")
        yield Document(f"{name}:{number}", "".join(pieces[::2]).strip(), as_label(labels))
