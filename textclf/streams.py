"""Looking at the start of a stream, and unpacking it within the limit on expansion."""

import io
import re
import sys
from collections.abc import Callable
from importlib import import_module
from typing import IO, TYPE_CHECKING, Any, cast

from textclf import limits
from textclf.errors import LimitError, TextclfError

if TYPE_CHECKING:
    from zipfile import ZipFile

HEAD_BYTES = 1 << 16
ODD_RATIO = 20
LOOK_AHEAD_BYTES = 1 << 30
COMPRESSED = re.compile(
    rb"(?P<gzip>\x1f\x8b)|(?P<bz2>BZh\d1AY)|(?P<lzma>\xfd7zXZ\0)|(?P<zstd>\(\xb5/\xfd)"
)


class Expansion:
    """What one file, with everything packed inside it, has unpacked to so far."""

    def __init__(self, packed: int = 0) -> None:
        self.packed = packed
        self.unpacked = 0

    def add_packed(self, size: int) -> None:
        self.packed += size

    def add_unpacked(self, size: int) -> None:
        self.unpacked += size
        if self.unpacked > limits.expansion_allowed(self.packed):
            raise LimitError(
                f"It expands past the limit of {limits.EXPANSION_RATIO} times its size. "
                "If you trust it, unpack it first."
            )


class _Relay(io.RawIOBase):
    """Gives `head`, then the rest of `stream`, showing `count` what passes of that."""

    def __init__(self, stream: IO[bytes], head: bytes, count: Callable[[bytes], object]) -> None:
        self._stream, self._head, self._count = stream, io.BytesIO(head), count

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if size := self._head.readinto(buffer):
            return size
        data = self._stream.read(min(len(buffer), limits.MIB))
        self._count(data)
        buffer[: len(data)] = data
        return len(data)


def _relayed(stream: IO[bytes], head: bytes, count: Callable[[bytes], object]) -> IO[bytes]:
    return io.BufferedReader(_Relay(stream, head, count))


def peek(stream: IO[bytes]) -> tuple[bytes, IO[bytes]]:
    """The first bytes, and a stream that still has them."""
    head = stream.read(HEAD_BYTES)
    if len(head) < HEAD_BYTES:
        return head, io.BytesIO(head)
    if isinstance(getattr(stream, "raw", None), io.FileIO) and stream.seekable():
        stream.seek(-len(head), io.SEEK_CUR)
        return head, stream
    return head, _relayed(stream, head, len)


def unpacked(stream: IO[bytes], outer: Expansion | None) -> tuple[bytes, IO[bytes], Expansion]:
    """`peek`, after undoing any compression. `outer` is the account of an enclosing archive."""
    head, stream = peek(stream)
    expansion = outer or Expansion()
    if match := COMPRESSED.match(head):
        codec = str(match.lastgroup)
        stream = _looked_ahead(codec, stream)
        head, stream = peek(_metered(codec, stream, expansion, earns=outer is None))
    return head, stream, expansion


def _metered(codec: str, stream: IO[bytes], expansion: Expansion, earns: bool) -> IO[bytes]:
    packed = _relayed(stream, b"", lambda data: expansion.add_packed(len(data) * earns))
    return _relayed(
        _decompressor(codec, packed), b"", lambda data: expansion.add_unpacked(len(data))
    )


def _looked_ahead(codec: str, stream: IO[bytes]) -> IO[bytes]:
    """Unpack while it expands oddly far. Parsing its way to the limit could take minutes."""
    taken, trial = bytearray(), Expansion()
    plain = _metered(codec, _relayed(stream, b"", taken.extend), trial, earns=True)
    while plain.read(limits.MIB) and trial.unpacked > ODD_RATIO * trial.packed < LOOK_AHEAD_BYTES:
        pass
    return _relayed(stream, bytes(taken), len)


def _decompressor(codec: str, stream: IO[bytes]) -> IO[bytes]:
    if codec != "zstd":
        return cast(IO[bytes], import_module(codec).open(stream))
    zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    widest = {zstd.DecompressionParameter.window_log_max: 31}  # What `zstd --long=31` writes.
    return cast(IO[bytes], zstd.open(stream, options=widest))


def read_whole(stream: IO[bytes]) -> bytes:
    whole = io.BytesIO()
    while chunk := stream.read(limits.MIB):
        if whole.tell() + whole.write(chunk) > limits.WHOLE_FILE_BYTES:
            raise LimitError(
                f"It is past the limit of {limits.WHOLE_FILE_BYTES // limits.MIB} MiB for input "
                "that must be read whole. Use CSV or JSON Lines, which have no limit."
            )
    return whole.getvalue()


def seekable(stream: IO[bytes], expansion: Expansion) -> IO[bytes]:
    """The stream at its start, held in memory if need be. Its size earns room to expand."""
    if not stream.seekable():
        stream = io.BytesIO(read_whole(stream))
    expansion.packed = expansion.packed or stream.seek(0, io.SEEK_END)
    stream.seek(0)
    return stream


def check_member_count(count: int) -> None:
    if count > (most := limits.ARCHIVE_MEMBERS):
        raise LimitError(f"It is past the limit of {most:,} files in an archive. Split it.")


def open_zip(stream: IO[bytes], expansion: Expansion) -> "ZipFile":
    """Open a zip file whose members are all safe to read."""
    import zipfile

    archive = zipfile.ZipFile(stream)
    check_member_count(len(archive.infolist()))
    for member in archive.infolist():
        expansion.add_unpacked(member.file_size)
        if member.flag_bits & 1:
            raise TextclfError("It is protected by a password. Unpack it first.")
        # Python stops only these two at the size that the archive declares.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise TextclfError("It uses an unusual zip compression. Unpack it first.")
    return archive
