"""A raw mail to its subject, visible body and headers, however broken it is."""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple, cast

from textclf import limits
from textclf.document import TANGLED, Document
from textclf.markup import link_hosts, read_page
from textclf.markup.page import Page
from textclf.readers.decoding import codec_named, encoding_of, is_utf8
from textclf.readers.mail import parts
from textclf.readers.mail.parts import Budget, Part, Tangled
from textclf.readers.mail.signs import signs

# Only these are parsed. Filters record their verdicts under too many names to list, and a model
# that saw one would learn to copy it.
KEPT_HEADERS = (
    "from|to|cc|reply-to|sender|return-path|errors-to|subject|received|message-id|in-reply-to"
    "|references|date|organization|mime-version|content-type|content-transfer-encoding"
    "|content-disposition|x-mailer|user-agent|x-mimeole|x-priority|x-msmail-priority|importance"
    "|list-id|list-unsubscribe|precedence|auto-submitted|received-spf"
)
KEPT_FIELD = re.compile(rf"\n({KEPT_HEADERS})[ \t]*+:(.*+(?:\n[ \t].*+)*+)".encode(), re.I)
KEPT_LENGTH, KEPT_OF_EACH = 400, 100
STRAY_LINE = re.compile(rb"\n(?![!-9;-~]++[ \t]*+:|[ \t]).++")
ENVELOPE = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:>?From (?! *+:).*+\n|\n++(?=[A-Z][\w-]*+: .*\n\S++:))?"
)
VERDICT_IN_SUBJECT = re.compile(
    r"(?:^|(?<=: ))(?:[\[{(*]++ ?(?:spam|junk)[?\d. ]*+[\]})*]++:? ?)++", re.I
)
MOST_DETECTIONS = 20  # Each takes milliseconds. Further parts with no charset are read as UTF-8.


class Mail(NamedTuple):
    document: Document
    past_limit: str | None  # If set, the document holds what could be read all the same.


def parse_mail(raw: bytes, name: str = "-") -> Mail:
    head, body = _split(raw[: limits.MESSAGE_BYTES])
    fields, past_limit = _kept_fields(head), None
    typed = b"".join(b"%s:%s\n" % pair for pair in fields if pair[0].startswith(b"content-"))
    walk = _Walk(Budget(len(raw)))
    try:
        if len(head) > limits.HEADER_BYTES:
            walk.tangled = f"{limits.HEADER_BYTES // limits.MIB} MiB of headers"
        text = walk.text(parts.with_body(typed, body, walk.budget)) or walk.attached_text()
    except Tangled as limit:
        walk = _Walk(Budget(len(raw)), str(limit))
        text = walk.loose_text(typed + b"\n" + body)
    subject, headers = _subject_and_headers(fields, walk.codec)
    stray = _header_text(b"".join(STRAY_LINE.findall(head)), walk.codec)
    text = f"{subject}{stray}\n{text}".strip()
    if len(text) > (most := limits.DOCUMENT_BYTES) or len(raw) > limits.MESSAGE_BYTES:
        past_limit = f"{limits.MESSAGE_BYTES >> 20} MiB for a message and {most >> 20} for its text"
        text = text if len(text) <= most else text[: most // 2] + text[-most // 2 :]
    headers += walk.facts
    headers += signs(text, headers, walk.pages) + [TANGLED] * bool(walk.tangled)
    hidden = "\n".join(filter(None, walk.hidden))[:most]
    return Mail(Document(name, text, None, headers, hidden=hidden), walk.tangled or past_limit)


def _split(raw: bytes) -> tuple[bytes, bytes]:
    """The headers, each after a newline, and the body."""
    raw = _with_plain_line_ends(raw)
    start = match.end() if (match := ENVELOPE.match(raw)) else 0
    head, _, body = (b"\n" + raw[start:]).partition(b"\n\n")
    return head, body


def _with_plain_line_ends(raw: bytes) -> bytes:
    if b"\r" not in raw:
        return raw
    return raw.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _kept_fields(head: bytes) -> list[tuple[bytes, bytes]]:
    found = [(name.lower(), value) for name, value in KEPT_FIELD.findall(head)]
    if len(found) <= KEPT_OF_EACH:
        return found
    counters: dict[bytes, Iterator[int]] = defaultdict(count)
    return [field for field in found if next(counters[field[0]]) < KEPT_OF_EACH]


def _header_text(data: bytes, body_codec: str) -> str:
    """Raw bytes in headers are in the body's charset, unless programs claim that one by default."""
    if not body_codec.startswith(("utf", "cp1252")) and not is_utf8(data):
        with suppress(UnicodeError):
            return data.decode(body_codec)
    return data.decode(encoding_of(data, is_mail=True), "replace")


def _subject_and_headers(
    fields: list[tuple[bytes, bytes]], codec: str
) -> tuple[str, list[tuple[str, str]]]:
    unfolded = b"\n".join([value.replace(b"\n", b"") for _, value in fields])
    values = _header_text(unfolded, codec).split("\n")
    subjects, headers = [], []
    for (name, _), value in zip(fields, values, strict=False):
        if name == b"subject":
            subjects.append(value := VERDICT_IN_SUBJECT.sub("", parts.decode_header(value)))
        elif name == b"received":  # It ends with the time, which says nothing about later mail.
            value = value.partition(";")[0]
        headers.append((name.decode(), value[:KEPT_LENGTH]))
    return "\n".join(dict.fromkeys(subjects)), headers


@dataclass
class _Walk:
    """One pass over a message's parts."""

    budget: Budget
    tangled: str | None = None
    facts: list[tuple[str, str]] = field(default_factory=list)  # Shown to models as headers.
    hidden: list[str] = field(default_factory=list)
    pages: list[Page] = field(default_factory=list)
    attached: list[Part] = field(default_factory=list)
    detections: int = 0
    codec: str = "utf-8"  # Of the latest text.

    def text(self, part: Part) -> str:
        if part.depth:
            self.facts.append(("part", part.kind))
        children = cast(list[Part], part.get_payload()) if part.is_multipart() else []
        if part.kind in parts.ENCLOSED or part.kind.endswith("pkcs7-mime"):
            inner = children[0] if children else self._unwrapped(part)
            subject = self._decoded(parts.as_bytes(inner.fields.get("subject", "")))
            return f"{parts.decode_header(subject)}\n{self.text(inner)}".strip()
        if part.kind == "multipart/alternative" and children:
            return self._shown_alternative(children)
        if children:
            return "\n".join(filter(None, map(self.text, children)))
        if part.get_content_disposition() != "attachment":
            return self._leaf(part)
        name = part.parameter("filename", "content-disposition")
        self.facts.append(("attachment", name.rpartition(".")[2][:10]))
        self.attached.append(part)
        return ""

    def attached_text(self) -> str:
        """Attached text files, for a mail that has nothing else to read."""
        return "\n".join(map(self._leaf, self.attached))

    def loose_text(self, raw: bytes) -> str:
        texts = []
        for part in parts.loose_parts(raw):
            try:
                texts.append(self._leaf(part) if isinstance(part, Part) else self._decoded(part))
            except Tangled:
                texts.append(self._decoded(cast(Part, part).body()))
        return "\n".join(filter(None, map(str.strip, texts)))

    def _unwrapped(self, part: Part) -> Part:
        data = part.body() if part.kind in parts.ENCLOSED else parts.signed_content(part.body())
        return parts.parse(_with_plain_line_ends(data), self.budget, part.depth + 1)

    def _shown_alternative(self, children: list[Part]) -> str:
        """Mail programs show the HTML, or else the last that they understand."""
        known = [c for c in children if c.kind in ("text/plain", "text/html") or c.is_multipart()]
        order = sorted(known or children, key=lambda child: child.kind != "text/plain")
        while order:
            if text := self.text(order.pop()):
                self.hidden += [self.text(known[-1])] if known and known[-1] in order else []
                return text
        return ""

    def _leaf(self, part: Part) -> str:
        if not part.kind.startswith(("text/", "multipart/")):
            return ""
        text = self._decoded(part.body(), part.parameter("charset").strip("' ").lower())
        text = text.replace("\r\n", "\n")
        if part.kind != "text/html":
            return (
                text.replace(" \n", "") if part.parameter("delsp").lower() == "yes" else text
            ).strip()
        if hosts := link_hosts(text):
            self.facts.append(("link", " ".join(hosts)[:KEPT_LENGTH]))
        page = read_page(text[: 2 * limits.DOCUMENT_BYTES])
        self.hidden.append(page.hidden)
        self.pages.append(page)
        return page.seen

    def _decoded(self, data: bytes, charset: str = "") -> str:
        if not (codec := codec_named(charset)):
            self.detections += not data.isascii() or b"\x1b" in data
            is_spent = self.detections > MOST_DETECTIONS
            codec = "utf-8" if is_spent else codecs.lookup(encoding_of(data, is_mail=True)).name
        self.codec = codec
        return data.decode(codec, "replace")
