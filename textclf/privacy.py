"""Who may not read some input, and so may not read what is made from it."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

GROUP, OTHERS = 0o070, 0o007


def withheld(sources: Iterable[str], output: Path) -> int:
    """The permission bits that an output made from these inputs must not have."""
    bits = 0
    for source in sources:
        for status in _guards(source, output):
            needed = 0o011 if stat.S_ISDIR(status.st_mode) else 0o044
            bits |= sum(who for who in (GROUP, OTHERS) if not status.st_mode & needed & who)
            if bits == GROUP | OTHERS:
                return bits
    return bits


def _guards(source: str, output: Path) -> Iterator[os.stat_result]:
    """The input, all that is in it, and the folders above it that do not guard the output too."""
    if source == "-":
        yield from [status] if stat.S_ISREG((status := os.fstat(0)).st_mode) else []
        return
    path, around = Path(source).resolve(), output.resolve().parents
    inside = (
        Path(folder, name) for folder, folders, files in os.walk(path) for name in folders + files
    )
    for one in chain([path], path.parents, inside):
        with suppress(OSError):  # As where the path leads into an archive.
            if one not in around and stat.S_IFMT((status := one.stat()).st_mode) in (
                stat.S_IFREG,
                stat.S_IFDIR,
            ):
                yield status
