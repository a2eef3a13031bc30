"""Folders and archives as a series of files. Nothing is unpacked to disk."""

import io
import os
import posixpath
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property, partial
from typing import IO, TYPE_CHECKING, cast

from textclf.document import notes
from textclf.errors import TextclfError
from textclf.readers import layout
from textclf.readers.decoding import encoding_of
from textclf.readers.layout import Parts, Place
from textclf.streams import Expansion, check_member_count, read_whole, unpacked

if TYPE_CHECKING:
    from tarfile import TarFile, TarInfo
    from zipfile import ZipFile

Opener = Callable[[], AbstractContextManager[IO[bytes]]]


@dataclass
class Source:
    """One file to read."""

    name: str
    open: Opener
    place: Place | None = None  # None for a file that the user named.
    inside: Parts = ()  # For an archive: the part of it that the user named.
    expansion: Expansion | None = None  # Set for a member of an archive.
    is_pipe: bool = False

    @cached_property
    def size(self) -> int:
        return os.path.getsize(self.name)


def sources_at(name: str, need_labels: bool, outputs: Iterable[str] = ()) -> Iterator[Source]:
    """The files that one INPUT stands for. A path may lead on into an archive."""
    if name == "-":
        yield Source(name, lambda: nullcontext(sys.stdin.buffer), is_pipe=True)
    elif os.path.isdir(name):
        prefix = os.path.join(name, "")
        ours = {
            tuple(os.path.relpath(path, os.path.realpath(name)).split(os.sep)) for path in outputs
        }
        listed = [parts for parts in _walk(name, (), ()) if parts not in ours]
        for parts, place in layout.places(name, listed, need_labels).items():
            path = prefix + os.sep.join(parts)
            yield Source(path, partial(open_file, path), place)
    else:
        path, inside = split_at_file(name)
        yield Source(
            path, partial(open_file, path), inside=inside, is_pipe=not os.path.isfile(path)
        )


def split_at_file(name: str) -> tuple[str, Parts]:
    path, inside = name.rstrip(os.sep) or name, cast(Parts, ())
    while path and not os.path.exists(path) and os.path.basename(path):
        path, last = os.path.split(path)
        inside = (last, *inside)
    if (inside and not os.path.isfile(path)) or not name:
        raise TextclfError("No such file or folder. Check the path.")
    return path, inside


def open_file(path: str) -> IO[bytes]:
    return open(path, "rb", buffering=io.DEFAULT_BUFFER_SIZE)  # A size saves a system call.


def _walk(folder: str, parts: Parts, above: tuple[str, ...]) -> list[Parts]:
    real = os.path.realpath(folder)
    if real in above:  # A link that leads back up.
        return []
    with os.scandir(folder) as entries:
        listed = sorted(entries, key=lambda entry: entry.name)
    found = []
    for entry in listed:
        if entry.is_file():
            found.append((*parts, entry.name))
        elif entry.is_dir() and entry.name != ".git":
            found += _walk(entry.path, (*parts, entry.name), (*above, real))
    return found


def zip_members(
    source: Source, archive: "ZipFile", expansion: Expansion, need_labels: bool
) -> Iterator[Source]:
    files = [member for member in archive.infolist() if not member.is_dir()]
    # Without the UTF-8 flag, names are in their computer's encoding, and perhaps in a field too.
    raw = {m: m.orig_filename.encode("cp437") for m in files if not m.flag_bits & 0x800}
    encoding = encoding_of(b"\n".join(raw.values()))
    names = {
        m: _unicode_path(m.extra) or name.decode(encoding, "replace") for m, name in raw.items()
    }
    members = {_parts(names.get(member, member.filename)): member for member in files}
    for parts, place in _places(source, sorted(members), need_labels).items():
        yield _member(source, parts, partial(archive.open, members[parts]), place, expansion)


def _unicode_path(extra: bytes) -> str:
    """Info-ZIP's field: "up", its size, a version and a checksum, and the name in UTF-8."""
    while extra and not extra.startswith(b"up"):
        extra = extra[4 + int.from_bytes(extra[2:4], "little") :]
    return extra[9 : 4 + int.from_bytes(extra[2:4], "little")].decode("utf-8", "replace")


def tar_members(source: Source, need_labels: bool) -> Iterator[Source]:
    """Two passes, since labels depend on the whole listing and a tar has no index."""
    targets: dict[Parts, Parts] = {}  # What each name leads to: itself, unless it is a link.
    for _, member, _ in _tar_files(source):
        folder = posixpath.dirname(member.name) * member.issym()
        target = posixpath.normpath(posixpath.join(folder, member.linkname or member.name))
        targets[_parts(member.name)] = _parts(target)
        check_member_count(len(targets))
    found = _places(source, list(targets), need_labels)
    linked, held = {targets[n] for n in found if targets[n] != n}, dict[Parts, bytes]()
    for archive, member, expansion in _tar_files(source):
        name, opener = _parts(member.name), cast(Opener, partial(archive.extractfile, member))
        if name in linked and member.isfile():
            held[name] = read_whole(cast(IO[bytes], opener()))
        if name in found and targets[name] in held:
            expansion.add_unpacked(len(held[targets[name]]))
            opener = partial(io.BytesIO, held[targets[name]])
        elif name in found and member.linkname:
            notes.info("%s: left out %s, a link to no earlier file.", source.name, member.name)
            continue
        if name in found:
            yield _member(source, name, opener, found[name], expansion)


def _tar_files(source: Source) -> Iterator[tuple["TarFile", "TarInfo", Expansion]]:
    import tarfile

    with source.open() as raw:
        _, stream, expansion = unpacked(raw, None)
        is_plain = not expansion.packed
        with tarfile.open(fileobj=stream, mode="r|") as archive:
            while member := archive.next():
                vars(archive)["members"].clear()  # Else it remembers every one.
                if (member.isfile() and not member.issparse()) or member.linkname:
                    expansion.add_packed(member.size * is_plain)
                    yield archive, member, expansion
        while stream.read(1 << 20):  # To the checksum, which tells of damage.
            pass


def _parts(member_name: str) -> Parts:
    return tuple(part for part in member_name.replace("\\", "/").split("/") if part.strip("."))


def _places(source: Source, names: list[Parts], need_labels: bool) -> dict[Parts, Place | None]:
    inside = source.inside
    if inside and inside in names:
        return {inside: None}
    below = [n[len(inside) :] for n in names if n[: len(inside)] == inside and n != inside]
    if inside and not below:
        tops = ", ".join(sorted({name[0] for name in names if name})[:5])
        raise TextclfError(f"It has no {'/'.join(inside)}. Its top level holds: {tops}.")
    found = layout.places("/".join([source.name, *inside]), below, need_labels)
    if list(found.values()) == [Place()] and source.place is None:
        return {inside + parts: None for parts in found}  # One zipped file is that file.
    outer = source.place
    return {inside + p: outer if outer and outer.label else place for p, place in found.items()}


def _member(
    archive: Source, parts: Parts, opener: Opener, place: Place | None, expansion: Expansion
) -> Source:
    return Source("/".join([archive.name, *parts]), opener, place, expansion=expansion)
