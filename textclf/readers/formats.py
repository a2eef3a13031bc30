"""One file to Documents: telling its format from its content and its name."""

import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from typing import IO

from textclf import limits
from textclf.document import Document, ReadOptions, notes
from textclf.errors import LimitError, TextclfError
from textclf.readers import containers, streams
from textclf.readers.containers import Source
from textclf.readers.decoding import check_size, lines_of, to_text
from textclf.readers.mail import mailboxes
from textclf.readers.mail.mailboxes import Filed
from textclf.readers.mail.mime import parse_mail
from textclf.readers.markup import visible_text
from textclf.readers.tables import records, workbooks
from textclf.readers.tables.rows import table_documents
from textclf.readers.tables.textfiles import text_documents

COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
DELIMITED_SUFFIXES = {".csv", ".tsv", ".tab", ".psv"}
JSON_LINES_SUFFIXES = {".jsonl", ".ndjson"}
TABLE_SUFFIXES = DELIMITED_SUFFIXES | JSON_LINES_SUFFIXES | {".json"}
ZIP, OLD_OFFICE = (b"PK\3\4", b"PK\5\6"), b"\xd0\xcf\x11\xe0"
NOT_TEXT = re.compile(rb"%PDF-|\x89PNG|\xff\xd8\xff|GIF8[79]a.{0,20}\0|SQLite format|\x7fELF", re.S)
CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1e]")
JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*[\[{"\]])')


class NotText(TextclfError):
    """Refused when the user named the file, and left out when it only lies in a folder."""


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Put a file's name before any error met while reading it."""
    try:
        yield
    except TextclfError as error:
        if str(error).startswith(name):
            raise
        raise type(error)(f"{name}: {error}") from None
    except Exception as error:  # Each format's library has its own errors for a damaged file.
        if isinstance(error, OSError) and error.strerror:
            raise TextclfError(f"{name}: {error.strerror}. Check its permissions.") from error
        advice = "The file may be damaged or cut short: copy or export it again."
        raise TextclfError(f"{name}: It cannot be read ({error}). {advice}") from error


@dataclass
class FileReader:
    """Reads the files of one INPUT, and counts what it leaves out."""

    options: ReadOptions
    label: str | None = None  # From --spam, --ham or learn's --label.
    found: int = 0
    left_out: Counter[str] = field(default_factory=Counter)
    filed: Counter[Filed] = field(default_factory=Counter)

    def read(self, sources: Iterable[Source]) -> Iterator[Document]:
        for source in sources:
            for document in self._documents(source):
                self.found += 1
                yield document

    def add_counts(self, other: "FileReader") -> None:
        self.found += other.found
        self.left_out += other.left_out
        self.filed += other.filed

    def _documents(self, source: Source) -> Iterator[Document]:
        place = source.place
        if place and place.filed is Filed.ELSEWHERE:
            self.filed[Filed.ELSEWHERE] += 1
            return
        try:
            with blaming(source.name), source.open() as raw:
                yield from self._by_format(source, *streams.unpacked(raw, source.expansion))
        except NotText:
            if place is None:
                raise
            self.left_out["files that are not text"] += 1

    def finish(self, name: str) -> None:
        for what, count in self.left_out.items():
            notes.info("%s: left out %s: %s.", name, what, f"{count:,}")
        if self.filed:
            spam, ham, other = (f"{self.filed[kind]:,}" for kind in Filed)
            summary = f"{spam} spam and {ham} ham, leaving out {other} in {Filed.ELSEWHERE.value}"
            notes.info("%s: labelled as the mailbox files it: %s.", name, summary)
        if not self.found:
            raise TextclfError(f"{name}: It is empty: no documents found. Check the path.")

    def _by_format(
        self, source: Source, head: bytes, stream: IO[bytes], expansion: streams.Expansion
    ) -> Iterator[Document]:
        suffix = _suffix(source.name)
        if head.startswith(ZIP):
            return self._zip(source, streams.seekable(stream, expansion), expansion)
        if head[257:262] == b"ustar" and b"\0" in head[:257]:
            return self._tar(source, stream)
        if source.inside:
            raise TextclfError(f"It is not a folder, so it holds no {'/'.join(source.inside)}.")
        if (source.place and source.place.is_message) or (suffix == ".eml" and head.strip()):
            return self._mail(source, iter([_read_message(head, stream)]))
        if suffix == ".emlx":
            return self._mail(
                source, iter([mailboxes.from_apple_mail(_read_message(head, stream))])
            )
        if mailboxes.is_mbox(head):
            is_lone = len(head) < streams.HEAD_BYTES and b"\nFrom " not in head
            return self._mail(source, iter([head]) if is_lone else mailboxes.split_mbox(stream))
        if suffix not in TABLE_SUFFIXES and mailboxes.is_message(head):
            return self._mail(source, iter([_read_message(head, stream)]))
        return self._labelled(source, self._not_mail(source, head, stream, expansion))

    def _not_mail(
        self, source: Source, head: bytes, stream: IO[bytes], expansion: streams.Expansion
    ) -> Iterator[Document]:
        name, suffix, options = source.name, _suffix(source.name), self.options
        if head.startswith(b"PAR1\x15"):
            table = records.parquet_table(streams.seekable(stream, expansion), expansion)
        elif head.startswith(OLD_OFFICE) and suffix.startswith(".xls"):
            table = workbooks.workbook_table(name, streams.seekable(stream, expansion), options)
        else:
            return self._text(source, head, stream)
        return table_documents(name, table, self._options(source))

    def _text(self, source: Source, head: bytes, stream: IO[bytes]) -> Iterator[Document]:
        name, suffix = source.name, _suffix(source.name)
        start = to_text(head)
        if NOT_TEXT.match(head) or len(CONTROLS.findall(start, 0, 400)) > 4 + len(start[:400]) / 20:
            raise NotText("It is not text, or not a supported format. Export it as CSV or xlsx.")
        if source.place and suffix not in TABLE_SUFFIXES:
            if len(head) == streams.HEAD_BYTES:
                data = stream.read(limits.DOCUMENT_BYTES + 1)
                check_size(len(data), "It")
                start = to_text(data)
            text = visible_text(start) if suffix in (".html", ".htm") else start
            return iter([Document(name, text.strip().replace("\r\n", "\n"))])
        options = self._options(source)
        if suffix in JSON_LINES_SUFFIXES | {".json"} or _looks_like_json(start, suffix):
            is_lines = _is_json_lines(start, suffix)
            table = records.json_lines_table(stream) if is_lines else records.json_table(stream)
            return table_documents(name, table, options)
        return text_documents(name, lines_of(stream), suffix in DELIMITED_SUFFIXES, options)

    def _options(self, source: Source) -> ReadOptions:
        if self.label:
            return replace(self.options, labels=False)
        return replace(self.options, has_fallback_label=bool(source.place and source.place.label))

    def _labelled(self, source: Source, documents: Iterator[Document]) -> Iterator[Document]:
        by_place = source.place and source.place.label
        for document in documents:
            document.label = self.label or document.label or by_place
            yield document

    def _zip(
        self, source: Source, stream: IO[bytes], expansion: streams.Expansion
    ) -> Iterator[Document]:
        with containers.open_zip(stream, expansion) as archive:
            names = set(archive.namelist())
            if "xl/workbook.xml" in names:
                workbooks.check_extent(archive)
                options = self._options(source)
                table = workbooks.workbook_table(source.name, stream, options)
                yield from self._labelled(source, table_documents(source.name, table, options))
            elif names & {"[Content_Types].xml", "mimetype", "model.json"}:
                raise NotText("It is not a supported format for data. Export it as CSV or xlsx.")
            else:
                members = containers.zip_members(source, archive, expansion, self._needs_labels)
                yield from self._members(source, members)

    def _tar(self, source: Source, stream: IO[bytes]) -> Iterator[Document]:
        if source.is_pipe:  # It can be read only once.
            source = replace(source, open=partial(io.BytesIO, streams.read_whole(stream)))
        return self._members(source, containers.tar_members(source, self._needs_labels))

    @property
    def _needs_labels(self) -> bool:
        return self.options.labels and not self.label

    def _members(self, archive: Source, members: Iterator[Source]) -> Iterator[Document]:
        if archive.expansion:
            raise LimitError(
                "An archive inside an archive is past the limit. Unpack the outer one."
            )
        return chain.from_iterable(map(self._documents, members))

    def _mail(self, source: Source, messages: Iterator[bytes]) -> Iterator[Document]:
        first = list(islice(messages, 2))
        is_lone = len(first) == 1
        is_mbox = not is_lone or _suffix(source.name) == ".mbox"
        from_gmail = False
        for number, raw in enumerate(chain(first, messages), 1):
            name = f"{source.name}:{number}" if is_mbox else source.name
            mail = parse_mail(mailboxes.unescape_mbox(raw) if is_mbox else raw, name)
            if mail.past_limit and is_lone and source.place is None:
                raise LimitError(f"The message is past the limit of {mail.past_limit}.")
            if mail.past_limit:
                notes.warning("%s: read only up to the limit of %s.", name, mail.past_limit)
            # A sender can forge the header, so it counts only in a file that starts with it.
            from_gmail |= number == 1 and is_mbox and mail.gmail_labels is not None
            filed = source.place and source.place.filed
            filed = mailboxes.filed_by_gmail(mail.gmail_labels) if from_gmail else filed
            if filed:
                self.filed[filed] += 1
            if filed is not Filed.ELSEWHERE:
                mail.document.label = self._mail_label(source, filed)
                yield mail.document

    def _mail_label(self, source: Source, filed: Filed | None) -> str | None:
        if filed is Filed.SPAM:
            return "spam"  # Even under --ham.
        by_place = source.place.label if source.place else None
        return self.label or (filed.value if filed else by_place)


def _read_message(head: bytes, stream: IO[bytes]) -> bytes:
    return head if len(head) < streams.HEAD_BYTES else stream.read(limits.MESSAGE_BYTES + 1)


def _suffix(name: str) -> str:
    name = name.lower()
    stem = name.rpartition(".")[0] if name.endswith(COMPRESSION_SUFFIXES) else name
    return stem[stem.rfind(".") :]


def _looks_like_json(start: str, suffix: str) -> bool:
    return suffix not in DELIMITED_SUFFIXES and JSON_START.match(start) is not None


def _is_json_lines(start: str, suffix: str) -> bool:
    first, *rest = re.split("[\r\n]+", start.strip(), maxsplit=1)
    if suffix in JSON_LINES_SUFFIXES and not first.startswith("["):
        return True
    return bool(rest) and records.is_json_line(first)
