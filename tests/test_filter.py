import os
import re
import shutil
import subprocess
import sys

import pytest
from conftest import MAIL, ROOT, TEXTCLF, mail_with, rows, run
from hypothesis import given
from hypothesis import strategies as st
from test_limits import DEEP

from textclf import limits
from textclf.mail.marking import Score, marked

SPAM = (MAIL / "spam" / "001.eml").read_bytes()
HAM = (MAIL / "ham" / "001.eml").read_bytes()


def without_marks(message):
    """A plain reading of the rule, one line at a time."""
    kept, in_headers, dropping = [], True, False
    for line in re.findall(rb"[^\n]*\n|[^\n]+", message):
        in_headers = in_headers and line not in (b"\n", b"\r\n")
        if line[:1] not in b" \t":
            dropping = in_headers and line.lower().startswith(b"x-spam-") and b":" in line
        kept += [] if dropping else [line]
    return b"".join(kept)


lines = st.sampled_from(
    [
        *(b"From a@example.com\n", b"Return-Path: <a>\r\n", b"X-SPAM-Flag: NO\n", b" folded\n"),
        *(
            b"\n",
            b"\r\n",
            b"To: b\r\n",
            b"\xff\0 text",
            b"x-spam-status : Yes\r\n",
            b"X-Spammy: 1\n",
        ),
    ]
)


@given(st.lists(lines, max_size=10).map(b"".join), st.booleans())
def test_marking_changes_nothing_but_the_marks(message, is_spam):
    result = marked(message, Score(is_spam, 7.3 if is_spam else -1.0, 0.5))
    assert without_marks(result) == without_marks(message)
    headers = re.split(rb"\n\r?\n", result)[0]
    assert headers.count(b"X-Spam-Status:") == 1 and (b"X-Spam-Flag: YES" in headers) == is_spam


def test_where_the_marks_go():
    message = b"From a@example.com\nReturn-Path: <a>\r\nTo: b\r\n\r\nX-Spam-Flag: body\r\n"
    assert marked(message, Score(True, 7.3, 0.99)).split(b"\r\n")[2:] == [
        *(b"X-Spam-Flag: YES", b"X-Spam-Level: *******"),
        b"X-Spam-Status: Yes, score=7.3 required=5.0 probability=0.9900",
        *(b"To: b", b"", b"X-Spam-Flag: body", b""),
    ]


def test_filter_check_and_predict_agree(mail_file):
    for message, label in (SPAM, "spam"), (HAM, "ham"):
        output = run("filter", mail_file, stdin=b"X-Spam-Flag: YES\n" + message).stdout
        assert without_marks(output) == message
        assert (b"X-Spam-Flag" in output) == (label == "spam")
        points = run("filter", mail_file, "--check", stdin=message, status=int(label == "spam")).out
        assert f"score={points.split('/')[0]} ".encode() in output
        assert rows("predict", mail_file, "-", stdin=message)[0]["prediction"] == label


@pytest.mark.parametrize(
    "arguments",
    ["filter missing", "filter --bad", "filter a b", "filter sentiment", "--bad filter"],
)
def test_every_failure_exits_75(arguments):
    assert run(*arguments.split(), stdin=HAM, status=75).stdout == b""


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_exits_75():
    with open("/dev/full", "wb") as full:
        assert subprocess.run([TEXTCLF, "filter"], input=HAM, stdout=full).returncode == 75


@pytest.mark.parametrize("kind", ["deep", "large"])
def test_a_message_past_the_limits_passes_whole(kind):
    message = DEEP.encode() if kind == "deep" else mail_with("x" * (limits.MESSAGE_BYTES + 99))
    _, rest = re.split(rb" probability=.*\n", run("filter", stdin=message).stdout, maxsplit=1)
    assert rest == message


def test_no_home_no_path_and_nowhere_to_cache(tmp_path):
    shutil.copytree(ROOT / "textclf", tmp_path / "textclf", ignore=lambda *_: ["__pycache__"])
    for folder in list(tmp_path.glob("textclf/**/")):
        (folder / "__pycache__").touch()  # Unlike permissions, this stops even root.
    message = mail_with("Minutes of the meeting follow. " * 20_000)  # Enough to start Numba.
    command, environment = (
        [sys.executable, "-m", "textclf", "filter"],
        {"XDG_CACHE_HOME": "/dev/null"},
    )
    done = subprocess.run(
        command, input=message, env=environment, cwd=tmp_path, capture_output=True
    )
    assert (done.returncode, done.stderr, without_marks(done.stdout)) == (0, b"", message)


@pytest.mark.skipif(not shutil.which("procmail"), reason="procmail is not installed")
def test_the_procmail_recipe(write, tmp_path, mail_file):
    recipe = re.search(r"```procmail\n(.*?)```", (ROOT / "docs/mail-recipes.md").read_text(), re.S)[
        1
    ]
    recipe = recipe.replace("/opt/textclf/bin/textclf filter", f"{TEXTCLF} filter $MODEL")
    rules = write("rules", f"MAILDIR={tmp_path}\nDEFAULT={tmp_path}/inbox/\n{recipe}")
    for model, message in (mail_file, SPAM), (mail_file, HAM), ("missing", SPAM):
        subprocess.run(["procmail", "-m", f"MODEL={model}", rules], input=message, check=True)
    (junk,), inbox = (
        tmp_path.glob(".Junk/new/*"),
        [p.read_bytes() for p in tmp_path.glob("inbox/new/*")],
    )
    assert b"X-Spam-Flag: YES" in junk.read_bytes()
    assert sorted(without_marks(m).strip() for m in inbox) == sorted([HAM.strip(), SPAM.strip()])


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on address space")
def test_a_long_message_under_dovecots_memory_limit():
    message = mail_with("Minutes of the meeting follow. " * 12_000)
    command = f"ulimit -v {256 * 1024}; {TEXTCLF} filter"
    done = subprocess.run(command, shell=True, input=message, capture_output=True)
    assert (done.returncode, without_marks(done.stdout)) == (0, message)
