"""A raw mail to its subject, visible body and headers, however broken it is.

The standard `email` package is several times slower, recurses without limit, and drops the text
of some damaged messages. The tests hold this parser to its answers on sound ones.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from textclf import limits
from textclf.document import Document
from textclf.readers import markup
from textclf.readers.decoding import to_text
from textclf.readers.mail import transfer

# Only these leave the parser. Filters record their verdicts under too many names to list, and a
# model that saw one would learn to copy it.
KEPT_HEADERS = frozenset(
    {
        *("from", "to", "cc", "reply-to", "sender", "return-path", "errors-to", "subject"),
        *("received", "message-id", "in-reply-to", "references", "date", "organization"),
        *("mime-version", "content-type", "content-transfer-encoding", "content-disposition"),
        *("x-mailer", "user-agent", "x-mimeole", "x-priority", "x-msmail-priority", "importance"),
        *("list-id", "list-unsubscribe", "precedence", "auto-submitted", "received-spf"),
    }
)
KEPT_HEADER_LENGTH = 400
FIELD_OR_STRAY_LINE = re.compile(r"([!-9;-~]++)[ \t]*+:(.*+(?:\n[ \t].*+)*+)\n?|(.++)")
VERDICT_IN_SUBJECT = re.compile(
    r"(?:^|(?<=: ))(?:[\[{(*]++ ?(?:spam|junk)[?\d. ]*+[\]})*]++:? ?)++", re.I
)
PARAMETER = re.compile(r"""(?<![\w-])([\w-]++)[*\d]*+\s*+=\s*+(?:"([^"]*+)"?|([^\s;]*+))""")
BLANK_LINES_BEFORE_HEADERS = re.compile(
    rb"[\r\n]++(?=(?:From|To|Date|Subject|Received|Return-Path):)"
)
MEDIA_TYPE = re.compile(r"\s*+([\w.+-]++/[\w.+-]++)")
ENCLOSED_MAIL = ("message/rfc822", "message/global", "message/news")
BOUNDARY_LOOKALIKES = 50 * limits.MIME_PARTS


@dataclass
class Mail:
    document: Document
    gmail_labels: str | None
    past_limit: str | None  # If set, the document holds what could be read within the limit.


def parse_mail(raw: bytes, name: str = "-") -> Mail:
    walk = _Walk(_with_plain_line_ends(raw[: limits.MESSAGE_BYTES]))
    if len(raw) > limits.MESSAGE_BYTES:
        walk.past_limit = f"{limits.MESSAGE_BYTES // limits.MIB} MiB for one message"
    top = walk.unwrapped(walk.part(0, len(walk.raw), envelope=True))
    body = walk.text(top, 0) or walk.attached_text()
    subject = VERDICT_IN_SUBJECT.sub("", transfer.decode_header(top.first.get("subject", "")))
    text = f"{subject}\n{body}".strip()
    if len(text) > limits.DOCUMENT_BYTES:
        walk.note_long_text()
    headers = [
        (key, subject[:KEPT_HEADER_LENGTH] if key == "subject" else _kept_part(key, value))
        for key, value in top.fields
        if key in KEPT_HEADERS
    ]
    document = Document(name, text[: limits.DOCUMENT_BYTES], None, headers + walk.facts)
    return Mail(document, top.first.get("x-gmail-labels"), walk.past_limit)


def _kept_part(key: str, value: str) -> str:
    """A Received header ends with the time of arrival, which says nothing about later mail."""
    return (value.partition(";")[0] if key == "received" else value)[:KEPT_HEADER_LENGTH]


def _with_plain_line_ends(raw: bytes) -> bytes:
    raw = raw.removeprefix(b"\xef\xbb\xbf")
    if blank := BLANK_LINES_BEFORE_HEADERS.match(raw):
        raw = raw[blank.end() :]
    if b"\r" not in raw:
        return raw
    if b"\n" not in raw:
        return raw.replace(b"\r", b"\n")
    return raw.replace(b"\r\n", b"\n").replace(b"\r\n", b"\n")


@dataclass(slots=True)
class _Part:
    fields: list[tuple[str, str]]
    first: dict[str, str]
    stray: str  # Lines among the headers that are not headers.
    start: int
    stop: int

    def media_type(self, default: str = "text/plain") -> str:
        match = MEDIA_TYPE.match(self.first.get("content-type", ""))
        return match[1].lower() if match else default

    def parameter(self, name: str, header: str = "content-type") -> str:
        found = PARAMETER.findall(self.first.get(header, "").replace("\n", ""))
        pieces = (quoted or bare for key, quoted, bare in found if key.lower() == name)
        return "".join(dict.fromkeys(pieces))

    def body(self, raw: bytes) -> bytes:
        encoding = self.first.get("content-transfer-encoding", "").lower()
        stop = min(self.stop, self.start + 2 * limits.DOCUMENT_BYTES)
        return transfer.decode_body(raw[self.start : stop], encoding)


@dataclass
class _Walk:
    """One pass over a message. Parts are spans of `raw`, so that nesting copies nothing."""

    raw: bytes
    facts: list[tuple[str, str]] = field(default_factory=list)  # Shown to models as headers.
    attached: list[tuple[_Part, bytes]] = field(default_factory=list)
    parts: int = 0
    lookalikes: int = 0
    decoded: int = 0
    past_limit: str | None = None

    def note_long_text(self) -> None:
        self.past_limit = f"{limits.DOCUMENT_BYTES // limits.MIB} MiB of text in one document"

    def part(self, start: int, stop: int, envelope: bool = False) -> _Part:
        raw = self.raw
        if envelope and raw.startswith((b"From ", b">From "), start):
            start = raw.find(b"\n", start, stop) + 1 or start
        if raw.startswith(b"\n", start, stop):
            return _Part([], {}, "", start + 1, stop)
        end = raw.find(b"\n\n", start, stop)
        end = stop if end < 0 else end
        if end - start > limits.HEADER_BYTES:
            self.past_limit = f"{limits.HEADER_BYTES // limits.MIB} MiB of headers"
            end = start + limits.HEADER_BYTES
        lines = FIELD_OR_STRAY_LINE.findall(to_text(raw[start:end]))
        fields = [(name.lower(), value) for name, value, _ in lines if name]
        stray = "\n".join(line for _, _, line in lines if line) if len(fields) < len(lines) else ""
        return _Part(fields, dict(reversed(fields)), stray, min(end + 2, stop), stop)

    def unwrapped(self, top: _Part) -> _Part:
        """The original, if SpamAssassin has wrapped it in a report."""
        if "x-spam-flag" in top.first and top.media_type() == "multipart/mixed":
            for child in _Walk(self.raw)._children(top):
                if child.parameter("x-spam-type") == "original":
                    return self.part(child.start, child.stop, envelope=True)
        return top

    def text(self, part: _Part, depth: int, default: str = "text/plain") -> str:
        kind = part.media_type(default)
        if depth > limits.MIME_DEPTH:
            self.past_limit = f"{limits.MIME_DEPTH} levels of MIME nesting"
            return self._leaf(part, "text/plain", self.raw)
        if depth:
            self.facts.append(("part", kind))
        if kind.startswith("multipart/"):
            text = self._multipart(part, kind, depth)
        elif kind in ENCLOSED_MAIL:
            text = self._enclosed(part, depth)
        elif part.first.get("content-disposition", "").strip().lower().startswith("attachment"):
            text = self._attachment(part, kind)
        else:
            text = self._leaf(part, kind, self.raw)
        return f"{part.stray}\n{text}" if part.stray else text

    def attached_text(self) -> str:
        """Attached text files, for a mail that has nothing else to read."""
        return "\n".join(self._leaf(part, part.media_type(), raw) for part, raw in self.attached)

    def _attachment(self, part: _Part, kind: str) -> str:
        name = part.parameter("filename", "content-disposition")
        self.facts.append(("attachment", name.rpartition(".")[2][:10]))
        if kind.startswith("text/"):
            self.attached.append((part, self.raw))
        return ""

    def _leaf(self, part: _Part, kind: str, raw: bytes) -> str:
        if not kind.startswith("text/") or self.decoded > 2 * limits.DOCUMENT_BYTES:
            return ""
        self.decoded += part.stop - part.start
        if self.decoded > 2 * limits.DOCUMENT_BYTES:
            self.note_long_text()
        text = to_text(part.body(raw), part.parameter("charset").strip("' ").lower())
        if kind != "text/html":
            return text.replace("\r\n", "\n").strip()
        if hosts := markup.link_hosts(text):
            self.facts.append(("link", " ".join(hosts)[:KEPT_HEADER_LENGTH]))
        return markup.visible_text(text)

    def _enclosed(self, part: _Part, depth: int) -> str:
        outer, start, stop = self.raw, part.start, part.stop
        if re.search("base64|quoted", part.first.get("content-transfer-encoding", ""), re.I):
            self.decoded += (stop - start) // 4  # Each level of these is a copy.
            if self.decoded > 2 * limits.DOCUMENT_BYTES:
                self.note_long_text()
                return ""
            self.raw = _with_plain_line_ends(part.body(outer))
            start, stop = 0, len(self.raw)
        inner = self.part(start, stop, envelope=True)
        body = self.text(inner, depth + 1)
        self.raw = outer
        return f"{transfer.decode_header(inner.first.get('subject', ''))}\n{body}".strip()

    def _multipart(self, part: _Part, kind: str, depth: int) -> str:
        children = list(self._children(part))
        if not children:
            return self._leaf(part, "text/plain", self.raw)
        default = "message/rfc822" if kind == "multipart/digest" else "text/plain"
        if kind != "multipart/alternative":
            return "\n".join(filter(None, (self.text(c, depth + 1, default) for c in children)))
        # A mail program shows the last alternative that it understands.
        children.sort(key=lambda c: c.media_type().endswith(("/plain", "/html", "/related")))
        return next(filter(None, (self.text(c, depth + 1) for c in reversed(children))), "")

    def _children(self, part: _Part) -> Iterator[_Part]:
        start = None
        for line_start, line_stop, closes in self._boundaries(part):
            if start is not None:
                yield self.part(start, max(start, line_start - 1))
            if closes:
                return
            start = min(line_stop + 1, part.stop)
        if start is not None:  # Never closed, or past the limit: the rest is one part.
            yield self.part(start, part.stop)

    def _boundaries(self, part: _Part) -> Iterator[tuple[int, int, bool]]:
        raw, boundary = self.raw, part.parameter("boundary").strip()
        mark, at = b"--" + boundary.encode("utf-8", "replace"), part.start
        while boundary and (found := raw.find(mark, at, part.stop)) >= 0:
            line_start = raw.rfind(b"\n", at, found) + 1 or at
            line_stop = raw.find(b"\n", found, part.stop)
            at = line_stop = part.stop if line_stop < 0 else line_stop
            line = raw[line_start:line_stop].strip()
            self.parts += line == mark
            self.lookalikes += 1
            if self.parts > limits.MIME_PARTS or self.lookalikes > BOUNDARY_LOOKALIKES:
                self.past_limit = f"{limits.MIME_PARTS:,} MIME parts"
                return
            if line in (mark, mark + b"--"):
                yield line_start, line_stop, line != mark
