"""The standard `email` parser, held to a budget so that its cost is linear in a mail's size."""

import binascii
import re
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from email import errors, header, utils
from email.feedparser import BytesFeedParser
from email.message import Message
from functools import cached_property, lru_cache, partial

from textclf import limits
from textclf.readers.decoding import codec_named

ENCLOSED = ("message/rfc822", "message/global", "message/news")
FREE_STEPS = 1_500_000  # A step is one line tested against one boundary: about 0.2 microseconds.
USUAL_HEAD_BYTES = 300
ENCODED_WORDS = re.compile(r"(?:=\?[^?\s]*+\?[bBqQ]\?[^?]*+\?=(?:\s*+(?==\?))?){1,200}+")
FULL_LINE = re.compile(rb"^[A-Za-z0-9+/]{40,}+=*+$", re.M)
FOOTER = re.compile(rb"^[ \t]*+(?:[-_*]{2}|.{0,80}?\b[a-z]{2,}+ [a-z]{2,}+\b)|(?<==) ", re.M)
LONG_TYPE = re.compile(rb"^(content-type:.{100}).*+(?:\n[ \t].*+)*+", re.I | re.M)
TYPED_HEADERS = re.compile(rb"^content-(?:type: *+text/|transfer-encoding:)", re.I | re.M)


class Tangled(Exception):
    """The mail is past a limit on its structure. The message names the limit."""


class Budget:
    def __init__(self, size: int) -> None:
        self.steps, self.parts = FREE_STEPS + size // 8, limits.MIME_PARTS + 1
        self.depth = 0  # Of the part that is being parsed.

    def enter(self, depth: int) -> None:
        self.depth, self.parts = depth, self.parts - 1
        if depth > limits.MIME_DEPTH or self.parts < 0:
            raise Tangled(f"{limits.MIME_DEPTH} levels of nesting and {limits.MIME_PARTS:,} parts")

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise Tangled("work for a message of its size")


class Part(Message):
    def __init__(self, budget: Budget, depth: int, **options: None) -> None:
        super().__init__()
        self.budget, self.depth = budget, depth
        self._parameters: dict[tuple[str, str], str] = {}

    def set_raw(self, name: str, value: str) -> None:
        name, value = name.lower(), value.replace("\n", "").strip()
        if name == "content-transfer-encoding":  # The library knows only the exact spellings.
            value = "base64" if "base64" in (value := value.lower()) else value
            value = "quoted-printable" if "quoted" in value else value
        elif name.startswith("content-"):  # Its parameters take quadratic time.
            self.budget.spend(len(value) * (4 + value.count(";") // 20) + 30 * value.count(";"))
        super().set_raw(name, value)

    def attach(self, part: "Message | str") -> None:
        assert isinstance(part, Part)
        part.depth = self.depth + 1
        self.budget.enter(part.depth)
        super().attach(part)

    @cached_property
    def fields(self) -> dict[str, str]:
        """The first of each name, with a surrogate for each byte that is not ASCII."""
        return dict(reversed(list(self.raw_items())))

    @cached_property
    def kind(self) -> str:
        return super().get_content_type()

    def get_content_type(self) -> str:
        """What the parser goes by. It would take an encoded message's code for the message."""
        is_encoded = self.fields.get("content-transfer-encoding") in ("base64", "quoted-printable")
        is_opaque = self.kind.startswith("message/") and (is_encoded or self.kind not in ENCLOSED)
        return "application/octet-stream" if is_opaque else self.kind

    def get_boundary(self, failobj: None = None) -> str | None:  # type: ignore[override]
        return self.parameter("boundary").strip() or None

    def parameter(self, name: str, field: str = "content-type") -> str:
        if (name, field) not in self._parameters:
            is_there = name in self.fields.get(field, "").lower()
            self._parameters[name, field] = self._parsed(name, field) if is_there else ""
        return self._parameters[name, field]

    def _parsed(self, name: str, field: str) -> str:
        with suppress(TypeError, ValueError):  # As when it is given both whole and in pieces.
            value = self.get_param(name, "", field)
            return utils.unquote(value[2] if isinstance(value, tuple) else value)
        raise Tangled("sense in a MIME parameter")

    def body(self) -> bytes:
        known, encoding = len(self.defects), self.fields.get("content-transfer-encoding")
        coded = vars(self)["_payload"]  # `get_payload` would decode its bytes, or replace them.
        if encoding == "quoted-printable":  # Servers may pad lines, which the library keeps.
            self.set_payload(re.sub(r"=[ \t]++\n", "=\n", coded))
        data = self.get_payload(decode=True)
        if encoding == "base64" and self.defects[known:]:
            return _mended_base64(as_bytes(coded))
        return data if isinstance(data, bytes) else b""


def parse(raw: bytes, budget: Budget, depth: int = 0) -> Part:
    """Every line is tested against each boundary above it, so deep lines cost more."""
    budget.enter(depth)
    parser = BytesFeedParser(partial(Part, budget, depth))
    for start in range(0, len(raw), 1 << 14):
        parser.feed(chunk := raw[start : start + (1 << 14)])
        budget.spend(chunk.count(b"\n") * budget.depth + len(chunk) * bool(depth) // 10)
    return parser.close()


def with_body(head: bytes, body: bytes, budget: Budget) -> Part:
    """Most mail has one part, whose lines the parser need not look at."""
    if re.search(rb"multipart|message", head, re.I):
        return parse(head + b"\n" + body, budget)
    part = copy(_usual_head(head)) if len(head) < USUAL_HEAD_BYTES else parse(head, budget)
    part.defects = []
    part.set_payload(body.decode("ascii", "surrogateescape"))
    return part


@lru_cache(maxsize=256)
def _usual_head(head: bytes) -> Part:
    return parse(head, Budget(0))


def loose_parts(body: bytes) -> Iterator[Part | bytes]:
    """For a tangled mail: what lies between any boundaries, whatever it is nested in."""
    budget = Budget(len(body))
    for piece in dict.fromkeys(re.split(rb"\n--.*+", b"\n" + body)):
        part = None
        if typed := TYPED_HEADERS.search(piece):
            start = piece.rfind(b"\n\n", 0, typed.start()) + 1
            with suppress(Tangled):
                part = parse(LONG_TYPE.sub(rb"\1", piece[start:].lstrip(b"\n")), budget)
        yield piece if part is None else part


def as_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def decode_header(value: str) -> str:
    return ENCODED_WORDS.sub(_decode_words, " ".join(value.split()))


def _decode_words(run: re.Match[str]) -> str:
    with suppress(errors.HeaderParseError):
        pieces = ((data, name or "") for data, name in header.decode_header(run[0]))
        return "".join(data.decode(_or_utf8(name), "replace") for data, name in pieces)
    return run[0]


def _or_utf8(charset: str) -> str:
    """A few bytes are too few to detect anything from."""
    return codec_named(charset.partition("*")[0]) or "utf-8"


def _mended_base64(data: bytes) -> bytes:
    """Stray characters are skipped, and a footer that a mailing list added stays as it is."""
    footer = FOOTER.search(data, max((line.end() for line in FULL_LINE.finditer(data)), default=0))
    end = footer.start() if footer else len(data)
    runs = re.sub(rb"[^A-Za-z0-9+/=]", b"", data[:end]).split(b"=")
    decoded = (binascii.a2b_base64(r[: len(r) - (len(r) % 4 == 1)] + b"==") for r in runs if r)
    return b"".join([*decoded, b"\n", data[end:]])


def signed_content(der: bytes) -> bytes:
    """The message inside S/MIME signed data: the octet strings after the identifier of "data"."""
    rest, content, at = der.partition(b"\x2a\x86\x48\x86\xf7\x0d\x01\x07\x01")[2], bytearray(), 0
    while at + 1 < len(rest) and (tag := rest[at]) in (0xA0, 0x24, 0x04):
        size, at = rest[at + 1], at + 2
        if size > 127:  # The number of bytes that give the length.
            size, at = int.from_bytes(rest[at : at + size - 128]), at + size - 128
        if tag == 0x04:
            content += rest[at : (at := at + size)]
    return bytes(content)
