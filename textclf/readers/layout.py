"""Which files of a folder or archive are documents, and the label that each one's place gives."""

import re
from collections import Counter
from typing import NamedTuple

from textclf import limits
from textclf.document import notes
from textclf.errors import LimitError, TextclfError
from textclf.labels import USUAL_LABELS
from textclf.readers.mail.mailboxes import Filed, filed_under

Parts = tuple[str, ...]

STRAY_FILE = re.compile(
    r"\..*|.*~|.*:zone\.identifier|~\$.*|thumbs\.db|desktop\.ini|icon\r|(?:readme|licen[cs]e|copying)(?:\.\w+)?"
    r"|dovecot[.-].*|courier(?:imap|pop).*|maildir(?:folder|size)|subscriptions|cmds"
    r"|.*\.(?:msf|readme)|(?:msgfilterrules|popstate)\.dat|filterlog\.html|table_of_contents",
    re.I | re.S,
)
STRAY_FOLDER = re.compile(r"\..*|__macosx|__pycache__|@eadir|user settings|courierimap.*", re.I)
MAILDIR_FILE = re.compile(r"\d{9,}[._]")
TRAINING_PART = re.compile(r"(?:.*[ _-])?train(?:ing)?(?:[ _-]?(?:set|data))?(?:\..*)?", re.I)
OTHER_PART = re.compile(
    r"(?:.*[ _-])?(?:test(?:ing)?|dev|val|valid|validation)(?:[ _-]?(?:set|data))?(?:\..*)?", re.I
)
UNLABELLED = re.compile(r"unsup(?:ervised)?|unlabell?ed", re.I)
TRASHED = re.compile(r":2,[A-S]*T")
MAIL_FILE = re.compile(r".*\.(?:emlx?|mbox)", re.I)


class Place(NamedTuple):
    label: str | None = None
    filed: Filed | None = None  # Set when a mailbox's own folders say what is spam.
    is_message: bool = False  # In a Maildir, whatever it looks like.


def places(name: str, paths: list[Parts], need_labels: bool) -> dict[Parts, Place]:
    """The documents among the `paths` inside `name`, in the order given."""
    maildirs = _maildirs(paths)
    paths = [path for path in paths if not _is_stray(path, maildirs)]
    depth = _wrapper_depth(paths, maildirs)
    if need_labels:
        _refuse_split_corpus(name, paths, depth)
    filed = _filed_by_owner(paths, maildirs, depth)
    level = depth + _labels_are_a_level_down(paths, depth)
    found = {
        path: Place(
            _label(path, maildirs, min(level, len(path) - 1)),
            filed.get(path),
            path[:-2] in maildirs,
        )
        for path in paths
    }
    if filed:
        return found
    if need_labels and (unlabelled := {p[depth] for p in paths if UNLABELLED.fullmatch(p[depth])}):
        notes.info("%s: %s is not a label; its documents have none.", name, min(unlabelled))
    return _without_loose_files(name, found, depth)


def check_member_count(count: int) -> None:
    if count > limits.ARCHIVE_MEMBERS:
        most = limits.ARCHIVE_MEMBERS
        raise LimitError(f"It is past the limit of {most:,} files in an archive. Split it.")


def _maildirs(paths: list[Parts]) -> set[Parts]:
    """Folders with a `cur`, or with a `new` that is more than a label called "new"."""
    inner = [path for path in paths if len(path) > 1]
    ordinary = {path[:-2] for path in inner if path[-2] not in ("cur", "new", "tmp")}
    return {
        path[:-2]
        for path in inner
        if path[-2] == "cur"
        or (path[-2] == "new" and (path[:-2] not in ordinary or MAILDIR_FILE.match(path[-1])))
    }


def _is_stray(path: Parts, maildirs: set[Parts]) -> bool:
    if STRAY_FILE.fullmatch(path[-1]):
        return True
    if path[:-2] in maildirs and len(path) > 1:
        return path[-2] not in ("cur", "new") or "__MACOSX" in path
    return path[:-1] in maildirs or any(map(STRAY_FOLDER.fullmatch, path[:-1]))


def _wrapper_depth(paths: list[Parts], maildirs: set[Parts]) -> int:
    """How many folders merely wrap the rest, as the top folder of most archives does."""
    depth = 0
    while len({path[depth] for path in paths}) == 1 and paths[0][:depth] not in maildirs:
        if all(len(path) <= depth + 2 for path in paths):
            break
        if paths[0][depth].startswith("."):  # A Maildir with mail in one sub-folder only.
            break
        depth += 1
    return depth


def _labels_are_a_level_down(paths: list[Parts], depth: int) -> bool:
    """As in 2023/spam and 2024/ham, where the top folders are only batches."""
    tops = {path[depth].lower() for path in paths if len(path) > depth + 1}
    seconds = {path[depth + 1].lower() for path in paths if len(path) > depth + 2}
    return len(seconds) > 1 and seconds <= USUAL_LABELS and not tops & USUAL_LABELS


def _refuse_split_corpus(name: str, paths: list[Parts], depth: int) -> None:
    tops = sorted({path[depth] for path in paths})
    folders = {path[depth] for path in paths if len(path) > depth + 1}
    candidates = tops if len(tops) < 20 else sorted(folders)
    training = next(filter(TRAINING_PART.fullmatch, candidates), None)
    other = next(filter(OTHER_PART.fullmatch, candidates), None)
    if training and other:
        base = "/".join([name.rstrip("/"), *paths[0][:depth]])
        raise TextclfError(
            f"It holds {training} and {other}, which are parts of a corpus and not labels. "
            f"Name one of them, such as {base}/{training} (and --test {base}/{other})."
        )


def _filed_by_owner(paths: list[Parts], maildirs: set[Parts], depth: int) -> dict[Parts, Filed]:
    """How each file is filed, where it is part of a person's mailbox that has a junk folder."""
    folders = {path: _mail_folders(path, maildirs, depth) for path in paths}
    has_inbox = any(names[:1] == ["inbox"] for names in folders.values())
    if not has_inbox:  # Then only a Maildir's own dotted folders count, and not label folders.
        folders = {
            path: path[-3].lower().split(".") if _in_dotted_folder(path) else []
            for path in paths
            if path[:-2] in maildirs
        }
    verdicts = {names: filed_under(list(names)) for names in set(map(tuple, folders.values()))}
    if Filed.SPAM not in verdicts.values():
        return {}
    filed = {path: verdicts[tuple(names)] for path, names in folders.items()}
    deleted = (p for p in filed if filed[p] is Filed.HAM and TRASHED.search(p[-1]))
    return filed | dict.fromkeys(deleted, Filed.ELSEWHERE)


def _in_dotted_folder(path: Parts) -> bool:
    return len(path) > 2 and path[-3].startswith(".")


def _mail_folders(path: Parts, maildirs: set[Parts], depth: int) -> list[str]:
    """The mail folders above a Maildir's file, or the name of an mbox, in lower case."""
    if maildirs and path[:-2] in maildirs:
        return [name for part in path[depth:-2] for name in part.lower().split(".") if name]
    if not path[depth].lower().endswith((".sbd", ".mbox")) and len(path) > depth + 1:
        return [path[depth].lower()] if MAIL_FILE.fullmatch(path[-1]) else []
    return [part.lower().removesuffix(".sbd").removesuffix(".mbox") for part in path[depth:]]


def _label(path: Parts, maildirs: set[Parts], depth: int) -> str | None:
    top = path[depth]
    if len(path) == depth + 1 or path[:depth] in maildirs or top.startswith("."):
        return None
    return None if UNLABELLED.fullmatch(top) else top


def _without_loose_files(name: str, found: dict[Parts, Place], depth: int) -> dict[Parts, Place]:
    """A few files beside label folders are indexes and notes about the corpus."""
    labels = Counter(place.label for place in found.values() if place.label)
    loose = [p for p in found if len(p) == depth + 1 and not MAIL_FILE.fullmatch(p[-1])]
    if loose and len(labels) > 1 and len(loose) <= labels.total():
        shown = ", ".join(path[-1] for path in loose[:3]) + (", ..." if len(loose) > 3 else "")
        notes.info("%s: left out %d beside the label folders: %s", name, len(loose), shown)
        for path in loose:
            del found[path]
    return found
