"""A text file that is not mail: fastText lines, a delimited table, or one document a line."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain

from textclf.document import Document, ReadOptions, notes
from textclf.errors import TextclfError
from textclf.readers.decoding import Lines
from textclf.readers.label_cells import LabelCells
from textclf.readers.tables import columns, delimited, header
from textclf.readers.tables.delimited import Dialect
from textclf.readers.tables.rows import Table, table_documents
from textclf.runs import Pieces

FASTTEXT_LABEL = re.compile(r'(?<![^\s",])__label__([^\s",]+)(?: ?,)?')
SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.I)
SAMPLE_LINES, SAMPLE_CHARACTERS = 2_000, 1 << 21
OTHER_FORMAT = re.compile(
    r"\s*+(?:(?P<XML><\?xml)|(?P<HTML><!doctype html|<html|(?:<[^>]*+>[^<]{0,200}+){0,30}?<table)"
    r"|(?P<RTF>\{\\rtf)|(?P<ARFF>@relation )|(?P<Git_LFS>version https://git-lfs)"
    r"|(?P<A_Markdown_code_fence>```\w*+\s))",
    re.I,
)
# No decoded text holds this separator, but quotes still hold a cell's lines together.
ONE_COLUMN = Dialect("\ud800", 1)


def text_documents(name: str, lines: Lines, is_table: bool, options: ReadOptions) -> Pieces:
    """`is_table` says that the file's name promises a table."""
    if not (sample := _first_lines(lines)):
        return iter(())
    if kind := OTHER_FORMAT.match("".join(sample[:50])):
        what = str(kind.lastgroup).replace("_", " ")
        raise TextclfError(f"{what} is not a supported format. Export the data as CSV or xlsx.")
    marked = [bool(FASTTEXT_LABEL.search(line)) for line in sample if line.strip()]
    if 2 * sum(marked) >= len(marked) and (marked[0] or not is_table):
        return _fasttext_documents(name, sample, lines, options)
    separators = delimited.SEPARATORS
    if declared := SEPARATOR_LINE.fullmatch(sample[0]):
        separators, sample, is_table = declared[1], sample[1:] or [""], True
    if dialect := _dialect(sample, separators, is_table or bool(options.text_columns), options):
        lines.waiting.extendleft(reversed(sample))
        rows = delimited.records(lines, dialect, partial(_remark, name, set()))
        return table_documents(name, Table(rows, None, dialect.separator), options)
    notes.info("%s: one document on each line.", name)
    texts = filter(None, map(str.strip, chain(sample, lines)))
    return (Document(f"{name}:{number}", text) for number, text in enumerate(texts, 1))


def _first_lines(lines: Lines) -> list[str]:
    sample, size = list[str](), 0
    for line in lines:
        if sample or line.strip():
            sample.append(line)
            size += len(line)
        if len(sample) >= SAMPLE_LINES or (size > SAMPLE_CHARACTERS and len(sample) > 20):
            break
    return sample


def _remark(name: str, said: set[str], what: str, line: int) -> None:
    if what not in said:
        said.add(what)
        notes.info("%s: line %d %s.", name, line, what)


def _dialect(
    sample: list[str], separators: str, is_table: bool, options: ReadOptions
) -> Dialect | None:
    """A first line that names the columns settles it. Otherwise the rows must be convincing."""
    fits = sorted((delimited.fit(sample, one) for one in separators), key=lambda pair: -pair[0])
    for _, dialect in fits:
        first = next(iter(delimited.sample_rows(sample[:1], dialect)), [])
        if len(first) > max(1, dialect.width - 1) and header.names_in(first, options, []) > 1:
            return dialect._replace(width=len(first))
    score, dialect = fits[0]
    is_one_name = bool(header.names_in([sample[0].strip('"\r\n')], options, []))
    if score >= delimited.CONVINCING:
        rows = delimited.sample_rows(sample, dialect)
        start, has_header = header.find_header(rows, options)
        names = header.names_in(rows[start], options, rows[start + 1 :]) * (len(rows[start]) > 1)
        is_prose = dialect.spaced and (len(rows) < 5 or len(rows[0]) == 1)
        is_data = len(rows) > 1 and not is_prose and columns.has_label_or_number_column(rows)
        is_clear = dialect.separator == "\t" or (is_table and not dialect.spaced)
        if names > is_one_name or (not is_one_name and (is_data or is_clear)):
            return dialect._replace(width=len(rows[start])) if has_header else dialect
    return ONE_COLUMN if is_table or is_one_name else None


def _fasttext_documents(
    name: str, sample: list[str], rest: Lines, options: ReadOptions
) -> Iterator[Document]:
    """A lone line with two labels may be a slip, so it takes two such lines to settle the kind."""
    labels = LabelCells(options.multi_label if options.labels else False)
    if labels.several is None and sum(len({*FASTTEXT_LABEL.findall(s)}) > 1 for s in sample) > 1:
        notes.info("%s: %s.", name, (labels := LabelCells(True)).remark)
    filled = ((place, line) for place, line in enumerate(chain(sample, rest), 1) if line.strip())
    for number, (place, line) in enumerate(filled, 1):
        pieces = FASTTEXT_LABEL.split(line)
        try:
            yield Document(f"{name}:{number}", "".join(pieces[::2]).strip(), labels(pieces[1::2]))
        except TextclfError as error:
            raise TextclfError(f"Line {place}: {error}") from None
