"""Bytes to text, and text to lines."""

import codecs
from collections.abc import Iterator
from typing import IO

import webencodings

from textclf import limits
from textclf.errors import LimitError, TextclfError

CHUNK_BYTES = 1 << 18
# Mail uses these. The web's list, which is otherwise the more forgiving, leaves them out.
MAIL_ONLY_CHARSETS = {"utf-7", "iso-2022-kr", "hz-gb-2312"}


def to_text(data: bytes, declared: str = "") -> str:
    """Decode a whole document. `declared` is the charset that a mail claims."""
    return data.decode(_declared_encoding(data, declared) or encoding_of(data), "replace")


def encoding_of(data: bytes) -> str:
    # Asking chardet takes 0.3 ms even for ASCII, which would be most of the time on a folder.
    if _is_utf8(data):
        return "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(data, max_bytes=CHUNK_BYTES * 2, prefer_superset=True, encoding_era=era)
    return found["encoding"] or "cp1252"


def _is_utf8(data: bytes) -> bool:
    """True also when a few bytes are damaged, as where an export cut a character in two."""
    if b"\0" in data[:2]:
        return False
    if data.isascii():
        return b"\x1b$B" not in data  # Which starts Japanese in ISO-2022-JP.
    text = data.decode("utf-8", "replace")
    damaged = text.count("\ufffd") - data.count(b"\xef\xbf\xbd") if "\ufffd" in text else 0
    return 4 * damaged <= len(data) - len(text)  # Which counts the later bytes of sound characters.


def _declared_encoding(data: bytes, declared: str) -> str | None:
    if declared in MAIL_ONLY_CHARSETS:
        return declared
    if declared in ("us-ascii", "iso-8859-1") and data.isascii():
        return "ascii"  # The commonest case, and much the quickest codec.
    known = webencodings.lookup(declared) if declared else None
    if known is None or known.name in ("utf-8", "replacement", "x-user-defined"):
        return None
    if declared == "utf-16" or (not data.isascii() and _is_utf8(data)):
        return None  # The bytes themselves say more than the claim does.
    return str(known.codec_info.name)


def lines_of(stream: IO[bytes]) -> Iterator[str]:
    """Lines without their ends. A lone CR ends a line only in a file that has no LF."""
    rest, end = "", ""
    for chunk in _decoded_chunks(stream):
        text = rest + chunk
        end = end or ("\n" if "\n" in text else "\r" if "\r" in text[:-1] else "")
        if "\r" in text:
            text = text.replace("\r\r\n", "\n").replace("\r\n", "\n")
        *lines, rest = text.split(end or "\n")
        yield from lines
        check_size(len(rest), "A line")
    if rest := rest.removesuffix("\x1a"):  # DOS's end of file.
        yield rest.removesuffix("\r")


def _decoded_chunks(stream: IO[bytes]) -> Iterator[str]:
    encoding = "utf-8"
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    while chunk := stream.read(CHUNK_BYTES) + stream.readline(CHUNK_BYTES):
        # The first byte that tells encodings apart may come late in the file.
        if encoding == "utf-8" and (encoding := encoding_of(chunk)) != "utf-8":
            _refuse_mixed_encodings(chunk, encoding)
            decoder = codecs.getincrementaldecoder(encoding)("replace")
        yield decoder.decode(chunk)
    yield decoder.decode(b"", True)


def _refuse_mixed_encodings(chunk: bytes, encoding: str) -> None:
    """Files joined from two sources: any one encoding would garble some of the lines."""
    lines = [] if encoding.lower().startswith("utf") else chunk.splitlines()
    are_utf8 = [_is_utf8(line) for line in lines if not line.isascii()]
    if 2 * sum(are_utf8) >= len(are_utf8) > 0:
        raise TextclfError("It mixes UTF-8 with another encoding. Save all of it as UTF-8.")


def check_size(size: int, what: str) -> None:
    if size > limits.DOCUMENT_BYTES:
        most = limits.DOCUMENT_BYTES // limits.MIB
        raise LimitError(f"{what} is past the limit of {most} MiB for one document. Split it.")
