"""Undoing mail's transfer encodings: base64, quoted-printable and encoded header words."""

import binascii
import re

from textclf.readers.decoding import to_text

BASE64_LINE = re.compile(rb"([A-Za-z0-9+/]*+)(=.*)?")
NOT_BASE64 = re.compile(rb"[^A-Za-z0-9+/]")
PADDED_SOFT_BREAK = re.compile(rb"=[ \t]++\n")
WORD = r"=\?([^?\s]*+)\?([bBqQ])\?([^?]*+)\?="
ENCODED_WORD = re.compile(WORD)
ENCODED_WORDS = re.compile(rf"{WORD}(?:\s*+{WORD})*+")


def decode_body(data: bytes, transfer_encoding: str) -> bytes:
    if "base64" in transfer_encoding:
        return _base64_lines(data)
    if "quoted" in transfer_encoding:
        return binascii.a2b_qp(PADDED_SOFT_BREAK.sub(b"=\n", data))
    return data


def decode_header(value: str) -> str:
    """Unfold a header's value and decode its RFC 2047 words."""
    value = " ".join(value.split())
    return ENCODED_WORDS.sub(_decode_words, value) if "=?" in value else value


def _decode_words(run: re.Match[str]) -> str:
    """Senders split a character between words, so bytes are joined before they are decoded."""
    pieces: list[tuple[str, bytearray]] = []
    for charset, kind, payload in ENCODED_WORD.findall(run[0]):
        charset, data = charset.partition("*")[0].lower(), payload.encode("utf-8", "replace")
        if not pieces or pieces[-1][0] != charset:
            pieces.append((charset, bytearray()))
        pieces[-1][1].extend(_base64(data) if kind in "bB" else binascii.a2b_qp(data, header=True))
    return "".join(to_text(bytes(data), charset) for charset, data in pieces)


def _base64(data: bytes) -> bytes:
    digits = NOT_BASE64.sub(b"", data)
    return binascii.a2b_base64(digits[: len(digits) - (len(digits) % 4 == 1)] + b"==")


def _base64_lines(data: bytes) -> bytes:
    """Lines that are not base64, such as a footer that a mailing list added, stay as they are."""
    decoded, pending = bytearray(), bytearray()
    for line in map(bytes.strip, data.split(b"\n")):
        if match := BASE64_LINE.fullmatch(line):
            pending += match[1]
            if match[2]:
                decoded += _base64(bytes(pending))
                pending.clear()
        elif 30 * len(NOT_BASE64.findall(line)) < len(line):  # Damaged on the way.
            pending += line
        else:
            decoded += _base64(bytes(pending)) + b"\n" + line + b"\n"
            pending.clear()
    return bytes(decoded + _base64(bytes(pending)))
