"""Putting SpamAssassin's headers on a message, and leaving every other byte alone."""

import re
from dataclasses import dataclass

from textclf import __version__

REQUIRED_POINTS = 5.0
MOST_STARS = 50
END_OF_HEADERS = re.compile(rb"(?:\A|\n)\r?\n")
OLD_MARK = re.compile(rb"^x-spam-[^\n:]*+:.*+(?:\n[ \t].*+)*+\n?", re.I | re.M)
# An mbox separator and a leading Return-Path stay first. So do lines that would fold into ours.
STAYS_FIRST = re.compile(rb"(?:From .*+\n)?(?:(?i:return-path):.*+\n)?(?:[ \t].*+\n)*+")


@dataclass(frozen=True)
class Score:
    is_spam: bool
    points: float  # To one decimal, and at least REQUIRED_POINTS exactly when `is_spam`.
    probability: float
    unsure: str = ""  # Why the model gave no verdict, if it gave none.

    def header_lines(self) -> list[str]:
        status = (
            f"{'Yes' if self.is_spam else 'No'}, score={self.points} required={REQUIRED_POINTS}"
        )
        return [
            f"X-Spam-Checker-Version: textclf {__version__}",
            *["X-Spam-Flag: YES"] * self.is_spam,  # Some clients take any value for a yes.
            "X-Spam-Level: " + "*" * min(int(self.points), MOST_STARS),
            f"X-Spam-Status: {status} probability={self.probability:.4f}"
            + f' unsure="{self.unsure}"' * bool(self.unsure),
        ]


def header_length(message: bytes) -> int:
    """How far the headers reach, with the empty line after them."""
    end = END_OF_HEADERS.search(message)
    return end.end() if end else len(message)


def unmarked(message: bytes) -> bytes:
    """The message without any X-Spam-* header, which its sender may have forged."""
    length = header_length(message)
    headers, found = OLD_MARK.subn(b"", message[:length])
    return headers + message[length:] if found else message


def marked(message: bytes, score: Score) -> bytes:
    original, message = message, unmarked(message)
    start = match.end() if (match := STAYS_FIRST.match(message)) else 0
    line_end = b"\r\n" if _uses_crlf(original) else b"\n"
    ours = b"".join(line.encode() + line_end for line in score.header_lines())
    return b"".join([message[:start], ours, memoryview(message)[start:]])


def _uses_crlf(message: bytes) -> bool:
    """Going by the first header, since a delivery agent adds a separator with its own line end."""
    start = message.find(b"\n") + 1 if message.startswith(b"From ") else 0
    end = message.find(b"\n", start)
    return end > 0 and message[end - 1 : end] == b"\r"
