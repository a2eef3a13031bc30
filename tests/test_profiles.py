import json
import random
import sqlite3
import subprocess
import sys
import time

import numpy as np
import pytest
from conftest import MAIL, REVIEWS, TEXTCLF, mail_with, rows, run

import textclf
from textclf import profiles
from textclf.readers.mail.mime import parse_mail

LESSON = (
    "The Quillfeather allotment rota for Thursday: bring the zucchini trellis. Thanks, see you."
)
SIMILAR = "New Quillfeather allotment rota: the zucchini trellis is mended."


def lesson_counts(path):
    return json.loads(run("info", path, "--json").out)["lessons"]


def taught(path, base, documents):
    profiles.create(path, textclf.load(base), "base")
    with profiles.Profile(path) as own:
        own.learn(documents)
        return own.model()


def test_one_lesson_moves_its_like_and_little_else(tmp_path):
    lesson, similar = (parse_mail(mail_with(text)).document for text in (LESSON, SIMILAR))
    lesson.label = "spam"
    before, after = textclf.load("spam"), taught(tmp_path / "p", "spam", [lesson])
    assert (before.predict([lesson]), after.predict([lesson])) == (["ham"], ["spam"])
    others = textclf.read(MAIL / "ham")
    shift = np.diff(
        after.judge([similar, *others]).logits - before.judge([similar, *others]).logits
    )
    assert shift[0] > 4 and np.median(shift[1:]) < 0.6
    assert after.predict(others) == before.predict(others)
    assert "quillfeather" in [c.term for c in after.explain(similar, "spam").contributions[:10]]
    assert after.lexicon.find("quillfeather", 1)[0].label == "spam"


def test_repeat_replace_and_forget(tmp_path):
    path, message = tmp_path / "p", mail_with(LESSON)
    delivered = run("filter", stdin=b"Received: by mx\n" + message).stdout.replace(b"\n", b"\r\n")

    def verdict(model=path):
        return rows("predict", model, "-", stdin=message)[0]

    run("learn", path, "--label", "spam", stdin=message)
    first, stored = verdict(), path.read_bytes()
    assert first["prediction"] == "spam" and path.stat().st_mode & 0o777 == 0o600
    assert "Learned 0" in run("learn", path, "--label", "SPAM", stdin=delivered).out
    assert path.read_bytes() == stored
    run("filter", path, "--check", stdin=message, status=1)
    run("learn", path, "--label", "ham", stdin=delivered)
    assert (verdict()["prediction"], lesson_counts(path)) == ("ham", {"ham": 1, "spam": 0})
    run("learn", path, "--forget", stdin=delivered)
    assert verdict() == verdict("spam") and b"zucchini trellis" not in path.read_bytes()


@pytest.mark.parametrize("kind", ["perceptron", "mlp"])
def test_any_labels_in_any_order(tmp_path, reviews, kind):
    textclf.train(reviews, [n % 3 for n in range(200)], model=kind).save(tmp_path / "base")
    lessons = [textclf.Document("", d.text, str((n + 1) % 3)) for n, d in enumerate(reviews[:30])]
    one = taught(tmp_path / "a", tmp_path / "base", lessons)
    other = taught(tmp_path / "b", tmp_path / "base", lessons[::-1])
    assert one.predict(lessons) == [int(d.label) for d in lessons]
    np.testing.assert_array_equal(one.predict_proba(reviews), other.predict_proba(reviews))
    why = one.explain(lessons[0])
    assert why.bias + sum(c.value for c in why.contributions) == pytest.approx(why.score, abs=1e-6)


def test_mistakes_harm_no_file(tmp_path, review_file):
    path, model = tmp_path / "p", review_file.read_bytes()
    assert "ham, spam" in run("learn", path, "--label", "spma", "--text", "x", status=1).err
    assert not path.exists()
    assert (
        "not a profile"
        in run("learn", review_file, "--label", "positive", "--text", "x", status=1).err
    )
    assert review_file.read_bytes() == model
    run("learn", path, REVIEWS, "--base", review_file)
    assert "is a profile" in run("train", REVIEWS, "-o", path, status=1).err
    assert lesson_counts(path) == {"negative": 100, "positive": 100}
    with sqlite3.connect(path) as database:
        database.execute("PRAGMA user_version = 2")
    assert "Upgrade" in run("info", path, status=1).err


def learner(path, number):
    command = [TEXTCLF, "learn", path, "--label", "spam", "--text", f"lesson word{number}x"]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL)


def test_twenty_learners_at_once(tmp_path):
    processes = [learner(tmp_path / "p", number) for number in range(20)]
    assert [process.wait() for process in processes] == [0] * 20
    assert lesson_counts(tmp_path / "p")["spam"] == 20
    assert (
        textclf.load(tmp_path / "p").predict(f"lesson word{n}x" for n in range(20)) == ["spam"] * 20
    )


def test_kill_9_loses_no_acknowledged_lesson(tmp_path):
    path, rng, acknowledged = tmp_path / "p", random.Random(0), [0]
    started = time.monotonic()
    assert learner(path, 0).wait() == 0
    usual = time.monotonic() - started
    for number in range(1, 25):
        process = learner(path, number)
        time.sleep(rng.uniform(0.3, 1.0) * usual)
        process.kill()
        acknowledged += [number] * (process.wait() == 0)
        texts = [f"lesson word{n}x" for n in acknowledged]
        model = textclf.load(path)
        assert model.info["lessons"]["spam"] >= len(texts)
        assert model.predict(texts) == ["spam"] * len(texts)


def test_a_short_lesson_does_not_condemn_mail_that_shares_a_word(tmp_path):
    lesson = parse_mail(mail_with("Please see the attached.", extra="Message-ID: <3@x>\n")).document
    lesson.label = "spam"
    others = [parse_mail(mail_with("Dinner on Friday?")).document, *textclf.read(MAIL / "ham")]
    assert (
        taught(tmp_path / "p", "spam", [lesson]).predict([lesson, *others])
        == ["spam"] + ["ham"] * 101
    )


def test_loading_keeps_this_processs_lock(tmp_path):
    taught(path := tmp_path / "p", "spam", [])
    grab = f"import sqlite3; sqlite3.connect({str(path)!r}, timeout=0).execute('BEGIN IMMEDIATE')"
    with sqlite3.connect(path) as writer:
        writer.execute("BEGIN IMMEDIATE")
        textclf.load(path)
        assert b"locked" in subprocess.run([sys.executable, "-c", grab], capture_output=True).stderr


def test_a_lesson_is_forgotten_as_an_mbox_holds_it(tmp_path):
    path, message = tmp_path / "my.profile", mail_with("Well.\nFrom what I hear, it is free.")
    run("learn", path, "--label", "spam", stdin=message)
    stored = b"From a@example.com Mon Jan  4 10:00:00 2027\n" + message.replace(
        b"\nFrom ", b"\n>From "
    )
    assert run("learn", path, "--forget", stdin=stored).out == "Forgot 1 of 1.\n"
