"""Files to Documents: the one way in for every command. docs/input.md gives the rules."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence

from textclf.document import Document, ReadOptions
from textclf.files import PathLike
from textclf.labels import relabelled, unify_spellings
from textclf.readers.containers import Source, sources_at, split_at_file
from textclf.readers.formats import FileReader, blaming

__all__ = ["Document", "ReadOptions", "check_inputs", "documents_in", "read", "stream"]


def read(
    *paths: PathLike,
    text_column: str | Sequence[str] = (),
    label_column: str | None = None,
    sheet: str | None = None,
    relabel: Mapping[str, str] | None = None,
    labels: bool = True,
) -> list[Document]:
    """The documents in files, folders and archives. `labels=False` looks for no label column."""
    text_columns = [text_column] if isinstance(text_column, str) else text_column
    options = ReadOptions(text_columns, label_column, sheet, labels)
    documents = stream([os.fspath(path) for path in paths], options)
    return unify_spellings(list(relabelled(documents, relabel or {})))


def check_inputs(names: Iterable[str]) -> None:
    """Fail before any work starts if one of the inputs is missing."""
    for name in names:
        if name != "-":
            with blaming(name):
                split_at_file(name)


def stream(
    names: Iterable[str], options: ReadOptions, label: str | None = None
) -> Iterator[Document]:
    """Documents one at a time. If `label` is given they all get it, but for a mailbox's junk."""
    for name in names:
        sources = sources_at(name, options.labels and not label, options.outputs)
        yield from documents_in(name, sources, FileReader(options, label))


def documents_in(name: str, sources: Iterable[Source], reader: FileReader) -> Iterator[Document]:
    with blaming(name):
        yield from reader.read(sources)
    reader.finish(name)
