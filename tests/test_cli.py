import csv
import io
import json
import os
import random
import shutil
import signal
import subprocess
import time
from functools import partial
from pathlib import Path

import openpyxl
import pytest
from conftest import MAIL, REVIEWS, TEXTCLF, rows, run

import textclf

ODD = (
    "id,text,note,Prediction\n007,=cmd|' /C calc'!A0,-5,x\n2,,@x,y\n"
    '3,"wonderful \x1b[2J\x9b\nnew",1.50,z\n'
)


def test_train_shows_accuracy_baseline_and_words(tmp_path):
    done = run("train", "--spam", MAIL / "spam", "--ham", MAIL / "ham", "-o", tmp_path / "m")
    assert "Validation accuracy: 9" in done.out and "Majority baseline: 50.0%" in done.out
    assert "97% (in use)" in done.out and "  spam: " in done.out
    info = json.loads(run("info", tmp_path / "m", "--json").out)
    assert (info["labels"], info["documents"]) == (["ham", "spam"], 200)
    assert "header feature" in run("words", tmp_path / "m").out


def test_train_options_reach_the_model(tmp_path):
    options = (
        "--model mlp --hidden 8,4 --activation tanh --dropout 0.1 --epochs 2 --ngrams 2 --seed 3"
    )
    done = run("train", REVIEWS, "-o", tmp_path / "m", "--test", REVIEWS, *options.split())
    settings = textclf.load(tmp_path / "m").info["settings"]
    assert (settings["hidden"], settings["epochs"], settings["seed"]) == ([8, 4], 2, 3)
    assert "On the test input" in done.out


def test_unlabelled_rows_and_relabelling_are_counted_aloud(write):
    table = "text,stars\n" + "so good,5\nso bad,1\nso so,3\nno idea,\nvery good,4\n" * 3
    renames = ["--relabel=5=up", "--relabel=4=up", "--relabel=1=down", "--relabel=3="]
    done = run("train", write("a.csv", table), *renames)
    assert "no label: 3 of 12" in done.err and "--relabel: 3" in done.err
    assert "Training on 9 documents with 2 labels" in done.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train missing.csv -o m", "No such file"),
        ("train one.csv -o m", "two or more"),
        ("train blank.csv -o m", "--text-column"),
        ("train lines.txt -o m", "--label-column"),
        ("train good.csv -o nowhere/m", "Cannot write"),
        ("train good.csv -o good.csv", "also an input"),
        ("train good.csv -o m --report r.pdf", ".html"),
        ("train good.csv -o m --test missing.csv", "No such file"),
        ("train good.csv -o m --hidden 4", "--model mlp"),
        ("train good.csv -o m --margin nan", "margin"),
        ("train good.csv -o m --model mlp --dropout 1", "dropout"),
        ("predict missing good.csv", "no model file"),
        ("predict good.csv good.csv", "not a textclf model"),
        ("predict sentiment good.csv -o out.doc", "--format"),
        ("words sentiment --label happy", "negative, positive"),
    ],
)
def test_errors_are_short_and_come_first(write, tmp_path, review_file, arguments, message):
    write("one.csv", "text,label\na b,x\nc d,x\n"), write("blank.csv", "text,label\n,x\n,y\n")
    (
        write("lines.txt", "just a line\n"),
        shutil.copy(review_file, tmp_path / "m"),
        shutil.copy(REVIEWS, tmp_path / "good.csv"),
    )
    done = run(*arguments.split(), cwd=tmp_path, status=1)
    assert message in done.err.splitlines()[-1] and "Training on" not in done.err
    assert (tmp_path / "m").read_bytes() == review_file.read_bytes()
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_model_survives_an_interrupted_run(write, review_file, number):
    path = write("m", review_file.read_bytes())
    command = [TEXTCLF, "train", REVIEWS, "-o", path, "--model", "mlp", "--epochs", "100000"]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # A background job ignores it.
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as process:
        next(line for line in process.stderr if "Training on" in line)
        time.sleep(1.5)
        process.send_signal(number)
        try:
            assert "Traceback" not in process.communicate(timeout=30)[1]
        finally:
            process.kill()
    assert process.returncode and path.read_bytes() == review_file.read_bytes()


def test_predict_agrees_with_python(review_file, review_model, reviews):
    found = rows("predict", review_file, "-", "--text", "北京", stdin=REVIEWS.read_bytes())
    assert [row["id"] for row in found] == [d.id for d in reviews] + ["text:1"]
    assert [row["prediction"] for row in found[:-1]] == review_model.predict(reviews)
    assert [
        list(row["probabilities"].values()) for row in found[:-1]
    ] == review_model.predict_proba(reviews).tolist()
    assert found[0]["known"] and not found[-1]["known"]


def test_threshold_unsure_and_fasttext(review_file):
    def answer(*options):
        return run("predict", review_file, "--text", "good", "--format", "fasttext", *options).out

    assert answer() == "__label__positive\n"
    assert answer("--threshold", "0.9999") == "__label__negative\n"
    assert answer("--unsure-below", "0.9999") == "__label__unsure\n"


def test_csv_output_keeps_rows_and_defuses_formulas(review_file, write, tmp_path):
    run("predict", review_file, write("a.csv", ODD), "-o", tmp_path / "out.csv")
    text = (tmp_path / "out.csv").read_bytes().decode()
    header, first, blank, last = csv.reader(io.StringIO(text, newline=""))
    assert header == [
        "\ufeffid",
        "text",
        "note",
        "Prediction",
        "prediction_2",
        "probability",
        "known",
    ]
    assert first[:3] == ["007", "'=cmd|' /C calc'!A0", "-5"]
    assert blank == ["2", "", "'@x", "y", "", "", ""]
    assert last[1:5] == ["wonderful \x1b[2J\x9b\nnew", "1.50", "z", "positive"]


def test_xlsx_output_keeps_text_as_text(review_file, write, tmp_path):
    run("predict", review_file, write("a.csv", ODD), "-o", tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [cell.value for cell in sheet[2][:3]] == ["007", "=cmd|' /C calc'!A0", -5]
    assert (sheet["B2"].data_type, sheet["E3"].value, sheet["C4"].value) == ("s", None, "1.50")
    assert len(textclf.read(tmp_path / "out.xlsx", labels=False)) == 3


@pytest.mark.parametrize(
    "command",
    ["read", "read --format jsonl", "predict M", "predict M --format csv", "explain M", "words M"],
)
def test_control_characters_never_reach_the_terminal(review_file, write, command):
    arguments = [review_file if word == "M" else word for word in command.split()]
    done = run(*arguments, write("\x1b[31m.csv", ODD))
    assert done.out and not {"\x1b", "\x9b"} & set(done.out + done.err)


def test_predict_writes_rows_before_its_input_ends(review_file):
    command = [TEXTCLF, "predict", review_file, "-", "--format", "jsonl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        os.set_blocking(process.stdout.fileno(), False)
        os.set_blocking(process.stdin.fileno(), False)
        deadline = time.monotonic() + 120
        while not (output := process.stdout.read(100)) and time.monotonic() < deadline:
            process.stdin.raw.write(b"one more wonderful line\n" * 100) or time.sleep(0.01)
        process.kill()
    assert output.startswith(b'{"id": "-:1", "prediction": "positive"')


def test_a_closed_pipe_is_quiet(review_file, write):
    path = write("a.txt", "good\n" * 50_000)
    done = subprocess.run(
        f"{TEXTCLF} predict {review_file} {path} | head -1", shell=True, capture_output=True
    )
    assert done.stdout.startswith(b"id") and b"Error" not in done.stderr


def test_a_damaged_numba_cache_mends_itself(review_file, write, tmp_path):
    path, environment = (
        write("a.txt", "good stuff\n" * 400_000),
        os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)},
    )
    first = run("predict", review_file, path, env=environment).out
    cached = list(tmp_path.rglob("*.nb?"))
    for file in cached:
        file.write_bytes(file.read_bytes()[:50])
    assert cached and run("predict", review_file, path, env=environment).out == first


def test_words(review_file):
    top = rows("words", review_file, "--label", "NEGATIVE", "--top", "5")
    assert len(top) == 5 and all(row["label"] == "negative" and row["weight"] > 0 for row in top)
    (found, *_) = rows(
        "words", review_file, "--find", top[0]["term"].upper(), "--label", "positive"
    )
    assert (found["term"], found["weight"]) == (top[0]["term"], -top[0]["weight"])


def test_words_that_drove_an_input(review_file, write):
    path = write("a.txt", "The lid is terrible\nA terrible box\nThe lid is wonderful\n")
    first = rows("words", review_file, path, "--label", "negative")[0]
    assert (first["term"], first["count"], first["example"]) == (
        "terrible",
        2,
        "The lid is terrible",
    )


def test_explain(review_file):
    (why,) = rows("explain", review_file, "--text", "A wonderful kettle")
    assert why["contributions"][0]["term"] == "wonderful"
    assert why["bias"] + sum(c["value"] for c in why["contributions"]) == pytest.approx(
        why["score"]
    )
    assert (
        "for positive: wonderful +"
        in run("explain", review_file, "--text", "A wonderful kettle").out
    )


def test_compare():
    result = json.loads(run("compare", MAIL, "--json").out)
    accuracies = [model["accuracy"] for model in result["models"]]
    assert len(accuracies) == 8 and accuracies == sorted(accuracies, reverse=True)
    by_name = {model["name"]: model for model in result["models"]}
    assert by_name["averaged perceptron"]["within_noise"]
    assert not by_name["decision tree"]["within_noise"]


def test_audit(tmp_path):
    shutil.copytree(MAIL, folder := tmp_path / "mail")
    flipped = random.Random(0).sample(sorted(folder.glob("spam/*")), 4)
    for path in flipped:
        path.rename(folder / "ham" / f"was-spam-{path.name}")
    shutil.copy(folder / "ham/001.eml", folder / "spam/copy.eml")
    found = rows("audit", folder, "--test", MAIL / "ham/002.eml")
    assert sum("was-spam" in row["id"] for row in found[:6]) == 4
    copy, leak = found[-2:]
    assert (Path(copy["id"]).name, copy["kind"], copy["conflict"]) == (
        "copy.eml",
        "duplicate",
        True,
    )
    assert (leak["kind"], Path(leak["same_as"]).name) == ("leak", "002.eml")
    assert "Duplicates: 1" in run("audit", folder).out


def test_many_files_in_processes_give_the_same_rows(mail_file, tmp_path):
    for number, path in enumerate(sorted(MAIL.glob("*/*")) * 21):
        shutil.copy(path, tmp_path / f"{number:04}.eml")
    (tmp_path / "photo").write_bytes(b"\x89PNG")
    (tmp_path / "table.csv").write_text("text\nsome words\n")
    done = run("predict", mail_file, tmp_path, "--format", "jsonl")
    expected = textclf.load(mail_file).predictions(textclf.read(tmp_path))
    assert list(map(json.loads, done.out.splitlines())) == [row.as_dict() for row in expected]
    assert "not text or mail: 1" in done.err and done.err.count("table.csv: text from") == 1


def test_a_small_job_compiles_nothing(tmp_path):
    cache = tmp_path / "cache"
    run("train", REVIEWS, "-o", tmp_path / "m", env=os.environ | {"NUMBA_CACHE_DIR": str(cache)})
    assert not cache.exists()
