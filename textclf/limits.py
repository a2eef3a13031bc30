"""Limits on input, set above what people really bring. docs/input.md lists them."""

from textclf.errors import LimitError

MIB = 1 << 20

DOCUMENT_BYTES = 10 * MIB  # The text of one file, line, row or mail.
MESSAGE_BYTES = 64 * MIB  # Attachments included. Large mail services accept 25 to 50 MB.
HEADER_BYTES = 1 * MIB
MIME_DEPTH = 50
MIME_PARTS = 2_000
WHOLE_FILE_BYTES = 512 * MIB  # JSON arrays and workbooks, which cannot be streamed.
COLUMNS = 16_384  # Excel's own limit.
SHEET_CELLS = 20_000_000
ARCHIVE_MEMBERS = 1_000_000
FREE_EXPANSION_BYTES = 32 * MIB
EXPANSION_RATIO = 200  # Text compresses 3 to 10 times.
MODEL_BYTES = 768 * MIB
LABELS = 1_000
NGRAM_LENGTH = 8
LAYER_UNITS = 4_096


def expansion_allowed(packed_bytes: int) -> int:
    """The most that this many compressed bytes may unpack to."""
    return FREE_EXPANSION_BYTES + EXPANSION_RATIO * packed_bytes


def check_size(size: int, what: str) -> None:
    if size > DOCUMENT_BYTES:
        most = DOCUMENT_BYTES // MIB
        raise LimitError(f"{what} is past the limit of {most} MiB for one document. Split it.")
