"""A document's values by column. A mail or a file in a folder has a few of its own."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from email.utils import parseaddr

from textclf.document import Document, Row
from textclf.errors import TextclfError
from textclf.labels import as_label, label_key, label_text
from textclf.readers.tables.columns import column_named
from textclf.readers.tables.rows import cell_text


def row_of(document: Document) -> Row:
    if document.row:
        return document.row
    if document.headers is None:
        return Row(("label",), [label_text(document.label)])
    fields = dict(reversed(document.headers))
    sender = parseaddr(fields.get("from", ""))[1].lower()
    cells = label_text(document.label), sender, sender.rpartition("@")[2], fields.get("date", "")
    return Row(("label", "from", "domain", "date"), cells)


class Column:
    """It is looked up again only when the table changes."""

    def __init__(self, name: str) -> None:
        self.name, self._index = name, 0
        self._columns: Sequence[str] | None = None

    def __call__(self, document: Document) -> str:
        columns, cells, _ = row_of(document)
        if columns is not self._columns:
            try:
                self._columns, self._index = columns, column_named(self.name, columns)
            except TextclfError as error:
                raise TextclfError(f"{document.source or 'The table'}: {error}") from None
        cell = cells[self._index]
        return as_label(label_text(cell) if isinstance(cell, list) else cell_text(cell)) or ""


def narrowed(
    documents: Iterable[Document], where: Mapping[str, Sequence[object]]
) -> Iterator[Document]:
    """Those that have, in every column named, one of its values."""
    tests = [
        (Column(name), {label_key(as_label(v) or "") for v in some}) for name, some in where.items()
    ]
    seen: list[dict[str, None]] = [{} for _ in tests]
    kept = 0
    for document in documents:
        values = [column(document) for column, _ in tests]
        for some, value in zip(seen, values, strict=True):
            some.update({value: None} if len(some) < 12 else {})
        if all(
            label_key(value) in wanted for value, (_, wanted) in zip(values, tests, strict=True)
        ):
            kept += 1
            yield document
    if tests and not kept:
        known = "; ".join(
            f"{name}: {', '.join(some)[:200]}" for name, some in zip(where, seen, strict=True)
        )
        raise TextclfError(f"No row matches --where. Some of the values there are: {known}.")
