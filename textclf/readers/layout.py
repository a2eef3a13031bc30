"""Which files of a folder or archive are documents, and the label that each one's place gives."""

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from textclf.document import notes
from textclf.errors import TextclfError
from textclf.labels import USUAL_LABELS
from textclf.readers.mail import roles

Parts = tuple[str, ...]

STRAY_FILE = re.compile(
    r"\..*|.*~|.*:zone\.identifier|~\$.*|thumbs\.db|desktop\.ini|icon\r|(?:readme|licen[cs]e|copying)(?:\.\w+)?"
    r"|dovecot[.-].*|courier(?:imap|pop).*|maildir(?:folder|size)|(?-i:subscriptions)|cmds|nstmp(?:-\d+)?"
    r"|.*\.(?:msf|readme)|(?:msgfilterrules|popstate)\.dat|(?:filterlog|junklog|archive_browser)\.html"
    r"|table_of_contents|_success|_(?:common_)?metadata|_(?:committed|started)_.*",
    re.I | re.S,
)
STRAY_FOLDER = re.compile(
    r"\..*|__macosx|__pycache__|@eadir|user settings|courierimap.*|.*\.mozmsgs|_delta_log", re.I
)
CODE_OR_NOTES = re.compile(r".*\.(?:py|sh|r|pl|js|ipynb|sql|bat|ya?ml|toml|md|rst)|makefile", re.I)
_PART = r"(?:.*[ _-])?(?:{})(?:[ _-]?(?:set|data))?(?:\..*)?"
TRAINING_PART = re.compile(_PART.format("train|training"), re.I)
OTHER_PART = re.compile(_PART.format("test|testing|dev|val|valid|validation"), re.I)
UNLABELLED = re.compile(r"unsup(?:ervised)?|unlabell?ed", re.I)
TRASHED = re.compile(r":2,[A-S]*T")
MAIL_FILE = re.compile(r".*\.(?:emlx?|mbox)|mbox", re.I)


class Place(NamedTuple):
    label: str | None = None
    filed: tuple[str, str] | None = None  # In a person's mailbox: its folder's role and name.
    is_message: bool = False  # In a Maildir, whatever it looks like.


def places(name: str, paths: list[Parts], need_labels: bool) -> dict[Parts, Place]:
    """The documents among the `paths` inside `name`, in the order given."""
    maildirs = _maildirs(paths)
    paths = _without(name, paths, {p for p in paths if _is_stray(p, maildirs)}, "not documents")
    depth = _wrapper_depth(paths, maildirs)
    if need_labels:
        _refuse_split_corpus(name, paths, depth)
    if not (filed := _filed_by_owner(paths, maildirs, depth)):
        paths = _without(name, paths, _beside_labels(paths, depth), "beside the label folders")
    if need_labels and (unlabelled := {p[depth] for p in paths if UNLABELLED.fullmatch(p[depth])}):
        notes.info("%s: %s is not a label; its documents have none.", name, min(unlabelled))
    level = depth + _labels_are_a_level_down(paths, depth)
    has_junk = any(role == roles.JUNK for role, _ in filed.values())

    def place(path: Parts) -> Place:
        label = "ham" if has_junk and path in filed else _label(path, maildirs, level)
        return Place(label, filed.get(path), path[:-2] in maildirs and len(path) > 1)

    return {path: place(path) for path in paths}


def _without(name: str, paths: list[Parts], unwanted: Collection[Parts], why: str) -> list[Parts]:
    if unwanted:
        shown = sorted(map("/".join, unwanted), key=lambda path: (path.count("/"), path))
        more = f" and {len(shown) - 3:,} more" * (len(shown) > 3)
        notes.info("%s: left out, as %s: %s%s.", name, why, ", ".join(shown[:3]), more)
    return [path for path in paths if path not in unwanted]


def _maildirs(paths: list[Parts]) -> set[Parts]:
    """Folders with a `cur` or a `new` that is more than a label of that name."""
    inner = [path for path in paths if len(path) > 1]
    ordinary = {p[:-2] for p in inner if p[-2] not in ("cur", "new", "tmp") or p[-1][-4:] == ".txt"}
    candidates = (path for path in inner if path[-2] in ("cur", "new"))
    return {p[:-2] for p in candidates if p[:-2] not in ordinary or re.match(r"\d{9,}[._]", p[-1])}


def _is_stray(path: Parts, maildirs: set[Parts]) -> bool:
    if STRAY_FILE.fullmatch(path[-1]) or path[:-1] in maildirs:
        return True
    if path[:-2] in maildirs and len(path) > 1:
        return path[-2] not in ("cur", "new") or "__MACOSX" in path
    return any(map(STRAY_FOLDER.fullmatch, path[:-1]))


def _wrapper_depth(paths: list[Parts], maildirs: set[Parts]) -> int:
    """How many folders merely wrap the rest, as the top folder of most archives does."""
    depth = 0
    while len({path[depth] for path in paths}) == 1 and paths[0][:depth] not in maildirs:
        if all(len(path) <= depth + 2 for path in paths) or paths[0][depth].startswith("."):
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
    candidates = tops if len(tops) < 20 else sorted({p[depth] for p in paths if p[depth + 1 :]})
    training = next(filter(TRAINING_PART.fullmatch, candidates), None)
    if training and (other := next(filter(OTHER_PART.fullmatch, candidates), None)):
        base = "/".join([name.rstrip("/"), *paths[0][:depth]])
        raise TextclfError(
            f"It holds {training} and {other}, which are parts of a corpus and not labels. "
            f"Name one of them, such as {base}/{training} (and --test {base}/{other})."
        )


def _filed_by_owner(
    paths: list[Parts], maildirs: set[Parts], depth: int
) -> dict[Parts, tuple[str, str]]:
    """Each mail file's role and folder, if this is a person's mailbox and not label folders."""
    folders = {p: names for p in paths if (names := _mail_folders(p, maildirs, depth))}
    known = {names: roles.role_of(map(roles.readable, names)) for names in set(folders.values())}
    found = {role for role, _ in known.values()}
    is_dotted = any(path[-3:-2] and path[-3].startswith(".") for path in folders)
    if len(known) < 2 or not (is_dotted or found - {roles.JUNK, roles.KEPT}):
        return {}
    filed = {path: known[names] for path, names in folders.items()}
    deleted = (p for p in filed if filed[p][0] != roles.JUNK and TRASHED.search(p[-1]))
    return filed | dict.fromkeys(deleted, ("trash", "messages marked as deleted"))


def _mail_folders(path: Parts, maildirs: set[Parts], depth: int) -> Parts:
    """The mail folders above a message, or an mbox and those above it. Empty if it is neither."""
    if len(path) > 1 and path[:-2] in maildirs:
        return tuple(filter(None, ".".join(path[depth:-2]).split("."))) or ("INBOX",)
    is_mbox = "." not in path[-1] and all(part.endswith(".sbd") for part in path[depth + 1 : -1])
    is_mbox = is_mbox and (
        len(path) == depth + 1 or not path[-1][:1].isdigit() or ".sbd" in path[-2]
    )
    if not is_mbox and not MAIL_FILE.fullmatch(path[-1]):
        return ()
    names = path[depth:-1] if ".eml" in path[-1].lower() else path[depth:]
    return tuple(name.removesuffix(".sbd").removesuffix(".mbox") for name in names)


def _label(path: Parts, maildirs: set[Parts], level: int) -> str | None:
    if len(path) <= level + 1 or path[:level] in maildirs or path[level].startswith("."):
        return None
    return None if UNLABELLED.fullmatch(path[level]) else path[level]


def _beside_labels(paths: list[Parts], depth: int) -> set[Parts]:
    """A few loose files, and folders of nothing but code or notes, are about the corpus."""
    inner = [path for path in paths if len(path) > depth + 1]
    labels = Counter(path[depth] for path in inner if not CODE_OR_NOTES.fullmatch(path[-1]))
    loose = {p for p in paths if len(p) == depth + 1 and not MAIL_FILE.fullmatch(p[-1])}
    about = {path for path in inner if path[depth] not in labels} if len(labels) > 1 else set()
    is_corpus = len({path[depth] for path in inner}) > 1 and len(loose) <= len(inner)
    return about | loose if is_corpus else about
