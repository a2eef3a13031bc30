"""Bytes to text, and text to lines."""

import codecs
import io
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import IO

import webencodings

from textclf import limits
from textclf.errors import TextclfError

CHUNK_BYTES = 1 << 18
# Where Python's codec is narrower than WHATWG's, or WHATWG leaves out one that mail uses.
CODECS = {"gbk": "gb18030", "iso-2022-jp": "iso2022_jp_ext", "us-ascii": None, "replacement": None}
CODECS |= {name: name for name in ("utf-7", "iso-2022-kr", "hz-gb-2312")}
CR_ENDS_FIRST_LINE = re.compile(r"[^\r\n]*+\r++[^\n]")


def to_text(data: bytes, declared: str = "") -> str:
    """Decode a whole document. `declared` is the charset that a mail claims."""
    return data.decode(codec_named(declared) or encoding_of(data), "replace")


@lru_cache(maxsize=256)
def codec_named(label: str) -> str | None:
    if label in CODECS or not (known := webencodings.lookup(label)):
        return CODECS.get(label)
    return CODECS.get(known.name, known.codec_info.name)


def encoding_of(data: bytes) -> str:
    if _is_utf8(data):
        return "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
    import chardet

    found = chardet.detect(data, max_bytes=CHUNK_BYTES * 2, prefer_superset=True)
    return found["encoding"] or "cp1252"


def _is_utf8(data: bytes) -> bool:
    """True also when a few bytes are damaged, as where an export cut a character in two."""
    if b"\0" in data[:2] or b"\x1b$B" in data:  # UTF-16 and ISO-2022-JP can pass for it.
        return False
    text = data.decode("utf-8", "replace")
    damaged = text.count("\ufffd") - data.count(b"\xef\xbf\xbd") if "\ufffd" in text else 0
    return 4 * damaged <= len(data) - len(text)  # Which counts the later bytes of sound characters.


def lines_of(stream: IO[bytes]) -> Iterator[str]:
    """Lines with their ends. A lone CR ends a line only in a file whose first line ends so."""
    rest, newline = "", None
    for chunk in _decoded_chunks(stream):
        if newline is None:
            newline = "" if CR_ENDS_FIRST_LINE.match(chunk) else "\n"
        *lines, rest = io.StringIO(rest + chunk, newline).readlines() or [""]
        yield from lines
        limits.check_size(len(rest), "A line")
    if rest := rest.removesuffix("\x1a"):  # DOS's end of file.
        yield rest


def _decoded_chunks(stream: IO[bytes]) -> Iterator[str]:
    encoding = "utf-8"
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    while chunk := stream.read(CHUNK_BYTES) + stream.readline(CHUNK_BYTES):
        # The first byte that tells encodings apart may come late in the file.
        if encoding == "utf-8" and (encoding := encoding_of(chunk)) != "utf-8":
            lines = [] if encoding.lower().startswith("utf") else chunk.splitlines()
            are_utf8 = [_is_utf8(line) for line in lines if not line.isascii()]
            if 2 * sum(are_utf8) >= len(are_utf8) > 0:  # Any one encoding would garble some lines.
                raise TextclfError("It mixes UTF-8 with another encoding. Save all of it as UTF-8.")
            decoder = codecs.getincrementaldecoder(encoding)("replace")
        yield decoder.decode(chunk)
    yield decoder.decode(b"", True)
