"""Recognising mail, splitting an mbox, and what a mailbox records about its messages."""

import re
from collections.abc import Iterator
from enum import Enum
from typing import IO

from textclf import limits
from textclf.readers.mail.transfer import decode_header

CHUNK_BYTES = 1 << 20
LONGEST_SEPARATOR = 1_000
# "From " also starts sentences. A separator has a time or only an address, and a header next.
SEPARATOR = rb"From (?:[^\n]{0,400}?\d:\d\d[^\n]{0,60}|\S{0,300} *\r?)\n(?=[!-9;-~]{1,80}:)"
FIRST_SEPARATOR = re.compile(rb"(?:\xef\xbb\xbf)?\s*" + SEPARATOR)
NEXT_SEPARATOR = re.compile(rb"\n" + SEPARATOR)
ESCAPED_FROM = re.compile(rb"\n>(>*+From )")
FIRST_FIELD = re.compile(rb"(?:\xef\xbb\xbf)?[A-Za-z][\w.-]*+[ \t]*+:")
MAIL_FIELD = re.compile(
    rb"(?:^|[\r\n])(?:\xef\xbb\xbf)?(from|to|subject|date|received|message-id|return-path"
    rb"|delivered-to|mime-version|content-type):",
    re.I,
)
BLANK_LINE = re.compile(rb"\n\r?\n|\r\r[^\n]")

JUNK = re.compile(
    r"(?:spam|junk|junk e-?mail|junk mail|bulk(?: mail)?|spamverdacht|courrier indésirable)", re.I
)
NOT_RECEIVED = re.compile(
    r"(?:sent|deleted)(?: (?:items|messages|mail))?|drafts?|trash|bin|outbox|templates|chats?"
    r"|unsent messages|gesendet|entwürfe|papierkorb|(?:messages |éléments )?envoyés|brouillons"
    r"|corbeille|enviados|borradores|papelera",
    re.I,
)


class Filed(Enum):
    """Where its owner's mail program put a message."""

    SPAM = "spam"
    HAM = "ham"
    ELSEWHERE = "sent mail, drafts and trash"


def filed_under(folders: list[str]) -> Filed:
    if any(map(JUNK.fullmatch, folders)):
        return Filed.SPAM
    return Filed.ELSEWHERE if any(map(NOT_RECEIVED.fullmatch, folders)) else Filed.HAM


def filed_by_gmail(labels: str | None) -> Filed:
    return filed_under([label.strip(' "') for label in decode_header(labels or "").split(",")])


def is_mbox(head: bytes) -> bool:
    return FIRST_SEPARATOR.match(head) is not None


def is_message(head: bytes) -> bool:
    """Mail starts with a header and has two of the usual ones, or a subject above a blank line."""
    if not FIRST_FIELD.match(head):
        return False
    blank = BLANK_LINE.search(head)
    names: set[bytes] = set()
    for match in MAIL_FIELD.finditer(head, 0, blank.start() if blank else len(head)):
        names.add(match[1].lower())
        if len(names) == 2:
            return True
    return bool(blank and names - {b"date", b"to"})


def split_mbox(stream: IO[bytes]) -> Iterator[bytes]:
    """Each message, from its separator line. One past the size limit is cut short just past it."""
    message = bytearray(stream.read(CHUNK_BYTES).removeprefix(b"\xef\xbb\xbf").lstrip())
    searched = 0
    while True:
        while match := NEXT_SEPARATOR.search(message, searched):
            yield bytes(message[: match.start() + 1])
            del message[: match.start() + 1]
            searched = 0
        del message[limits.MESSAGE_BYTES + 1 : -LONGEST_SEPARATOR]
        searched = max(0, len(message) - LONGEST_SEPARATOR)
        if not (chunk := stream.read(CHUNK_BYTES)):
            yield bytes(message)
            return
        message += chunk


def from_apple_mail(data: bytes) -> bytes:
    """An .emlx file is the message's length, the message, and then Apple's notes on it."""
    length, _, rest = data.partition(b"\n")
    return rest[: int(length)] if length.strip().isdigit() else data


def unescape_mbox(raw: bytes) -> bytes:
    return ESCAPED_FROM.sub(rb"\n\1", raw) if b">From " in raw else raw
