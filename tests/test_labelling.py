import subprocess
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from conftest import REVIEWS, TEXTCLF, rows, run
from test_server import call

import textclf
from textclf.labelling.answers import AnswerFile
from textclf.labelling.job import Job
from textclf.labelling.pool import Pool


@contextmanager
def labelling(output):
    command = [
        TEXTCLF,
        "label",
        REVIEWS,
        "-o",
        output,
        "--labels",
        "negative,positive",
        "--port",
        "0",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = next(line for line in process.stderr if "://127.0.0.1:" in line)
            yield SimpleNamespace(http=int(line.rpartition(":")[2]))
        finally:
            process.kill()


def test_label_in_a_browser_kill_resume_and_train(page, reviews, tmp_path):
    from playwright.sync_api import expect

    truths, output = {d.text: d.label for d in reviews}, tmp_path / "labels.csv"

    def press(key, saved):
        page.keyboard.press(key)
        expect(page.locator("#progress")).to_have_text(f"{saved} saved")

    def open_page(server, saved):
        page.goto(f"http://127.0.0.1:{server.http}/")
        expect(page.locator("#progress")).to_have_text(f"{saved} saved")

    with labelling(output) as server:
        open_page(server, 0)
        for saved in range(1, 31):
            press("12"[truths[page.inner_text("#text")] == "positive"], saved)
        assert "drawn at random, ★ was right" in page.inner_text("#accuracy")
        shown = page.inner_text("#text")
        page.keyboard.type("mixed"), press("Enter", 31), press("ArrowLeft", 30)
        assert page.inner_text("#text") == shown
        page.keyboard.type("mixed"), press("Enter", 31)
        assert call(server, "/undo", {}, Origin="http://other.example")[0] == 403
        assert call(server, "/state", {}, Host="other.example")[0] == 403
    with labelling(output) as server:
        open_page(server, 31)
        page.keyboard.type("mix"), press("Enter", 32)
    answers = textclf.read(output)
    assert [d.label for d in answers] == [truths[d.text] for d in answers[:30]] + ["mixed"] * 2
    assert len({d.text for d in answers}) == 32 and page.problems == []
    assert "32 documents with 3 labels" in run("train", output).err


@pytest.mark.parametrize("several", [False, True])
def test_skip_rename_merge_and_resume(tmp_path, several):
    texts = "=1+1 is two", "red apple", "green pear", "blue sky"
    pool, path = Pool.of([textclf.Document("@id", t) for t in texts], None), str(tmp_path / "a.csv")
    job = Job(pool, AnswerFile(path, [], several), [])
    job.skip(skipped := job.state()["row"])
    for labels in ["a", "c"][: 1 + several], ["b"], ["B"]:
        assert job.state()["row"] != skipped
        job.answer(job.state()["row"], labels)
    job.rename("b", "-b"), job.rename("a", "-b")
    again = Job(pool, AnswerFile(path, [], False), []).state()
    assert (again["row"], again["several"], again["counts"][0]) == (skipped, several, ["-b", 3])
    assert textclf.read(path)[0].label == (("-b", "c") if several else "-b")
    assert ",=" not in (tmp_path / "a.csv").read_text()


def test_another_file_is_never_replaced(write):
    path = write("mine.csv", "text,label\na b,c\n")
    for more in [], ["--pick", "1"]:
        assert "exists" in run("label", path, "-o", path, *more, status=1).err


def test_pick(tmp_path):
    picked = rows("label", REVIEWS, "--pick", "20")
    assert len({row["text"] for row in picked}) == 20 and picked[0].keys() == {"id", "text"}
    run("label", REVIEWS, "--pick", "20", "-o", tmp_path / "a.xlsx")
    assert [d.text for d in textclf.read(tmp_path / "a.xlsx")] == [row["text"] for row in picked]


def test_undo_takes_back_a_skip_and_nothing_follows_the_last_document(reviews, tmp_path):
    file = AnswerFile(str(tmp_path / "labels.csv"), [], False)
    job = Job(Pool.of(reviews[:2], None), file, [])
    job.answer(job.state()["row"], ["＝1+1"])
    job.skip(skipped := job.state()["row"])
    with pytest.raises(textclf.TextclfError, match="No document is left"):
        job.skip(job.state()["row"])
    job.undo()
    assert (job.state()["row"], len(file.answers)) == (skipped, 1)
    assert ", ＝1+1," in (tmp_path / "labels.csv").read_text("utf-8")


def test_a_damaged_list_of_labels_is_named(write):
    path = write("labels.csv", 'id,text,label,guess_was_right\n1,a,"[""x",\n')
    with pytest.raises(textclf.TextclfError, match="is not a list"):
        AnswerFile(str(path), [], False)
