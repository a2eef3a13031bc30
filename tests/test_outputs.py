"""An output never destroys data, and a command that worked once works again."""

import csv
import datetime
import io
import json
import os
import resource
import shutil
import subprocess

import openpyxl
import pandas as pd
import pytest
from conftest import MAIL, REVIEWS, TEXTCLF, run
from hypothesis import given
from hypothesis import strategies as st

import textclf
from textclf.reporting.rows import csv_lines


@pytest.fixture
def folder(tmp_path, review_file):
    (tmp_path / "d").mkdir()
    for name in "r.csv", "b.csv", "d/a.csv", "d/c.csv":
        shutil.copy(REVIEWS, tmp_path / name)
    shutil.copy(review_file, tmp_path / "r.model")
    shutil.copy(MAIL / "ham/001.eml", tmp_path / "kept.eml")
    shutil.make_archive(tmp_path / "c", "zip", MAIL.parent, "mail")
    os.link(tmp_path / "d/c.csv", tmp_path / "same.csv")
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "predict sentiment r.csv -o my.profile --format csv",
        "predict sentiment r.csv -o r.model --format jsonl",
        "predict sentiment r.csv -o kept.eml --format table",
        "predict sentiment r.csv -o b.csv --format jsonl",
        "predict sentiment d -o d/a.csv",
        "predict sentiment d -o same.csv",
        "predict sentiment - -o r.csv < r.csv",
        "train c.zip/mail -o c.zip",
        "train - -o r.csv < r.csv",
        "train -o b.csv r.csv",
        "train r.csv --test b.csv -o b.csv",
    ],
)
def test_nothing_is_overwritten(folder, command):
    if "profile" in command:
        run("learn", folder / "my.profile", "--label", "spam", "--text", "a lesson")
    before = contents(folder)
    done = subprocess.run(f"{TEXTCLF} {command}", shell=True, cwd=folder, capture_output=True)
    assert done.returncode == 1 and b"Choose another name" in done.stderr
    assert contents(folder) == before


@pytest.mark.parametrize(
    "command",
    [
        *(f"predict sentiment d -o d/out.{suffix}" for suffix in ("csv", "jsonl", "xlsx", "txt")),
        *(f"predict sentiment d -o d/out --format {form}" for form in ("csv", "fasttext")),
        "train d -o d/m --report d/r.html",
        "evaluate r.model d --report d/r.md",
        "summary sentiment d --report d/s.xlsx",
        "words sentiment d -o d/w.xlsx",
    ],
)
def test_a_command_that_worked_works_again(folder, command):
    first, written = run(*command.split(), cwd=folder), contents(folder)
    again = run(*command.split(), cwd=folder)
    assert (again.out, again.err) == (first.out, first.err)
    assert "xlsx" in command or contents(folder) == written


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "xlsx", "txt"])
def test_earlier_predictions_in_a_folder_are_read_only_if_named(folder, suffix):
    run("predict", "sentiment", "d", "-o", f"d/out.{suffix}", cwd=folder)
    again = run("predict", "sentiment", "d", cwd=folder).err
    assert "Documents: 400." in again and "left out earlier outputs" in again
    assert (
        suffix in ("jsonl", "txt")
        or len(textclf.read(folder / f"d/out.{suffix}", labels=False)) == 400
    )


def test_a_users_records_are_not_taken_for_an_output(write):
    path = write("d/a.jsonl", '{"label": "good", "text": "A fine course", "term": "Fall"}\n' * 9)
    assert len(textclf.read(path.parent)) == 9


def to_workbook(path, **options):
    return run("predict", "sentiment", path, "-o", path.with_name("out.xlsx"), **options)


def test_what_excel_cannot_hold_is_refused(write):
    long = write("a.csv", "text\ngood " + "😀" * 20_000)
    wide = write("b.csv", "text" + ",n" * 16_383 + "\nvery good" + ",1" * 16_383)
    assert all(".csv instead" in to_workbook(path, status=1).err for path in (long, wide))


def test_old_dates_and_huge_numbers_become_text(write, tmp_path):
    dates = [datetime.date(1850, 1, 2), datetime.date(2020, 1, 2)]
    pd.DataFrame({"text": ["so good", "so bad"], "day": dates}).to_parquet(tmp_path / "a.parquet")
    to_workbook(tmp_path / "a.parquet")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert (sheet["B2"].value, sheet["B3"].value.date()) == ("1850-01-02", dates[1])
    to_workbook(write("a.json", json.dumps([{"text": "so good", "n": 10**400}])))
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["B2"].value == str(10**400)


@pytest.mark.parametrize("room", [2_000, 30_000])
def test_a_failed_write_leaves_the_old_file(folder, room):
    to_workbook(folder / "r.csv")
    before = contents(folder)

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    assert "too large" in to_workbook(folder / "r.csv", status=1, preexec_fn=limit).err
    assert contents(folder) == before


def test_a_number_stored_as_text_stays_text_unless_it_came_from_a_text_file(write, tmp_path):
    pd.DataFrame({"text": ["so good"], "code": ["7"]}).to_excel(tmp_path / "a.xlsx", index=False)
    for path, expected in (tmp_path / "a.xlsx", "7"), (write("a.csv", "text,code\nso good,7\n"), 7):
        to_workbook(path)
        assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["B2"].value == expected


@given(st.lists(st.lists(st.text('a ,"\r\n;é'), min_size=2, max_size=4), max_size=4))
def test_csv_is_what_the_csv_module_writes(rows):
    inert = [["'" * cell.startswith("\r") + cell for cell in row] for row in rows]
    csv.writer(expected := io.StringIO()).writerows(inert)
    assert "".join(f"{line}\r\n" for line in csv_lines(rows)) == expected.getvalue()
