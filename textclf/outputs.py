"""What an output may replace: never what is being read, a profile, or a file of another kind."""

import os
import re
import sqlite3
import zipfile
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

from textclf.errors import TextclfError
from textclf.files import PathLike, check_writable

MODEL, PREDICTIONS, REPORT, WORDS = "a model", "predictions", "a report", "a list of words"
# How each kind of file that we write begins.
OURS = {
    MODEL: rb"PK\x03\x04.{26}model\.json",
    PREDICTIONS: rb"[^\n]*,prediction(?:_\d+)?,probability(?:_\d+)?,known(?:_\d+)?\r\n"
    rb'|\{"id": "[^\n]*", "prediction": [^\n]*"known": \w+\}\n'
    rb"| *id +prediction +probability +text\n"
    rb"|(?:\n*__label__\S+\n)+(?:\n*\S*)\Z",
    WORDS: rb'(?:\xef\xbb\xbf)?label,term,weight,|\{"label": [^\n]*?, "term": "[^\n]*", "weight": ',
    REPORT: rb'.{0,400}(?:<meta name="generator" content="textclf|<!-- textclf -->)',
}
SUFFIXES = {"csv": ".csv", "jsonl": ".jsonl", "xlsx": ".xlsx", "table": ".txt", "fasttext": ".txt"}
SUFFIXES |= {"model": ".model", "html": ".html .htm", "md": ".md .markdown"}
SUFFIXES |= {form: f".{form}" for form in ("svg", "png", "pdf")}
KINDS_BY_SUFFIX = dict.fromkeys([".csv", ".jsonl"], (PREDICTIONS, WORDS)) | {".txt": (PREDICTIONS,)}
KINDS_BY_SUFFIX |= dict.fromkeys(f"{SUFFIXES['html']} {SUFFIXES['md']}".split(), (REPORT,))


def form_of(path: PathLike, *forms: str) -> str:
    """The one of `forms` that the name's suffix stands for."""
    for form in forms:
        if Path(path).suffix.lower() in SUFFIXES[form].split():
            return form
    *others, last = (SUFFIXES[form].split()[0] for form in forms)
    raise TextclfError(f"The name {path} must end in {', '.join(others)} or {last}.")


def is_database(path: PathLike) -> bool:
    """Only SQLite may open a profile: closing it any other way drops this process's locks."""
    if not os.path.isfile(path) or not os.path.getsize(path) or not os.access(path, os.R_OK):
        return False
    address = f"{Path(path).resolve().as_uri()}?mode=ro"
    with closing(sqlite3.connect(address, timeout=0, uri=True)) as file:
        try:
            file.execute("PRAGMA schema_version")
        except sqlite3.DatabaseError as error:
            return error.sqlite_errorcode != sqlite3.SQLITE_NOTADB
    return True


def check_output(
    path: PathLike, kind: str, form: str = "model", inputs: Iterable[str] = ()
) -> None:
    """Fail before any work. An earlier output inside an input folder may be replaced."""
    check_writable(path)
    if not os.path.isfile(path):
        return
    if is_database(path):
        raise TextclfError(f"{path} is a profile or a database. Choose another name.")
    is_ours = not os.path.getsize(path) or _is_ours(path, kind)
    if any(_reads(name, path, in_folders=not is_ours) for name in inputs):
        raise TextclfError(f"{path} is also an input. Choose another name to write to.")
    is_named_so = Path(path).suffix.lower() in SUFFIXES.get(form, "").split()
    if not is_ours and (not is_named_so or _is_ours(path, MODEL)):
        raise TextclfError(
            f"{path} exists, and is not {kind}. Choose another name, or delete it first."
        )


def _is_ours(path: PathLike, kind: str) -> bool:
    with open(path, "rb") as file:
        head = file.read(1 << 20)
    if kind != MODEL and head.startswith(b"PK"):
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as book:
            return kind_of_workbook(book) == kind
    return re.match(OURS[kind], head, re.S) is not None


def is_an_output(head: bytes, suffix: str) -> bool:
    """Whether a text file is named and starts as one of ours does."""
    return any(re.match(OURS[kind], head, re.S) for kind in KINDS_BY_SUFFIX.get(suffix, ()))


def kind_of_workbook(book: zipfile.ZipFile) -> str | None:
    """What we wrote it to hold, if we wrote it."""
    with suppress(KeyError):
        about = book.open("docProps/core.xml").read(4096).decode("utf-8", "replace")
        if ours := re.search("<dc:subject>([^<]*)</dc:subject><dc:creator>textclf<", about):
            return ours[1]
    return None


def _reads(name: str, path: PathLike, in_folders: bool) -> bool:
    """Whether the INPUT `name` is the file, leads into it, or is a folder that holds it."""
    target = os.stat(path)
    if name == "-":
        return os.path.samestat(os.fstat(0), target)
    if os.path.isdir(name):
        walk = os.walk(name) if in_folders else ()
        inside = (os.path.join(folder, one) for folder, _, files in walk for one in files)
        return any(os.path.exists(f) and os.path.samestat(os.stat(f), target) for f in inside)
    found = next((one for one in (Path(name), *Path(name).parents) if one.is_file()), None)
    return found is not None and os.path.samestat(found.stat(), target)
