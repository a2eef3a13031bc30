"""The benchmarks' inputs, made from the public corpora and kept in build/benchmarks."""

import csv
import os
import random
import re
import sys
import tarfile
from collections.abc import Callable, Iterable
from pathlib import Path

import textclf

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "build" / "benchmarks"
SAMPLE = ROOT / "corpora" / "reviews.csv"


def corpora() -> Path:
    if not os.environ.get("TEXTCLF_CORPORA"):
        sys.exit("Set TEXTCLF_CORPORA to a folder laid out as corpora/README.md describes.")
    return Path(os.environ["TEXTCLF_CORPORA"]).resolve()


def made(name: str, make: Callable[[Path], object]) -> Path:
    path = WORK / name
    if not path.exists():
        WORK.mkdir(parents=True, exist_ok=True)
        make(draft := path.with_name(f"draft-{name}"))
        draft.rename(path)
    return path


def write_csv(path: Path, rows: Iterable[tuple[str, str]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["text", "label"])
        writer.writerows(rows)


def unpacked(name: str) -> Path:
    def unpack(path: Path) -> None:
        with tarfile.open(corpora() / f"{name}.tar.xz") as archive:
            archive.extractall(path, filter="data")

    return made(name, unpack) / name


def table(name: str, part: str) -> Path:
    """`name` is "sample", "imdb", "imdb-x10", or one of the twelve tables."""
    if name == "sample":
        rows = [(d.text, d.label) for d in textclf.read(SAMPLE)]
        return made(
            f"sample-{part}.csv",
            lambda p: write_csv(p, rows[:150] if part == "train" else rows[150:]),
        )
    if name == "imdb":
        return made(f"imdb-{part}.csv", lambda path: write_csv(path, _imdb(part)))
    if name == "imdb-x10":
        return made(f"imdb-x10-{part}.csv", lambda path: write_csv(path, _recombined(part)))
    return corpora() / "tables" / name / f"{part}.csv.gz"


def _imdb(part: str) -> list[tuple[str, str]]:
    """Shuffled, since fastText and Vowpal Wabbit learn in the order given."""
    rows = [(d.text, d.label) for d in textclf.read(unpacked("aclImdb") / part) if d.label]
    random.Random(0).shuffle(rows)
    return rows


def _recombined(part: str) -> Iterable[tuple[str, str]]:
    """Ten reviews for each real one, of its length in sentences, drawn from its label's."""
    reviews = [(re.split(r"(?<=[.!?]) +", text), label) for text, label in _imdb(part)]
    pools: dict[str, list[str]] = {}
    for sentences, label in reviews:
        pools.setdefault(label, []).extend(sentences)
    rng = random.Random(0)
    for sentences, label in reviews * 10:
        yield " ".join(rng.choices(pools[label], k=len(sentences))), label


def mails() -> list[tuple[Path, str, int]]:
    """Each SpamAssassin message's file, label and fold, in order of arrival."""
    folder = unpacked("spamassassin")
    with (folder / "index.tsv").open() as file:
        index = csv.DictReader(file, delimiter="\t")
        return [(folder / row["path"], row["label"], int(row["fold"])) for row in index]


def mails_ten_times() -> Path:
    def link(folder: Path) -> None:
        folder.mkdir()
        for number, (path, _, _) in enumerate(mails() * 10):
            os.link(path, folder / f"{number:05}")

    return made("mail-x10", link)
