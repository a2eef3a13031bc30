import gzip
import io
import tarfile
import zipfile

import openpyxl
import pytest
from conftest import mail_with, run

import textclf
from textclf import TextclfError, limits

MANY = b"a" * (limits.DOCUMENT_BYTES + 100)
PART = "Content-Type: multipart/mixed; boundary={0}\n\n--{0}\n"
DEEP = "Subject: deep\nTo: a\n" + "".join(PART.format(f"b{n}x") for n in range(5_000)) + "\nhidden"
WIDE = "Subject: wide\nTo: a\n" + PART.format("b") + "\nx\n--b\n" * 50_000 + "\nhidden"


def zipped(name, data):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
    return file.getvalue()


def tarred(count, data):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as archive:
        for number in range(count):
            member = tarfile.TarInfo(f"a/{number}")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return file.getvalue()


def far_cell():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "text"
    book.save(file := io.BytesIO())
    return file.getvalue()


PAST_A_LIMIT = {
    "line.txt": lambda: MANY,
    "cell.csv": lambda: b'label,text\na,b c\nb,"' + b"word word\n" * 1_100_000 + b'"\n',
    "bomb.txt.gz": lambda: gzip.compress((b"a" * 9_999 + b"\n") * 8_000),
    "rows.csv.gz": lambda: gzip.compress(b"text,label\n" + b"a b,x\n" * 15_000_000, 6),
    "bomb.zip": lambda: zipped("a.txt", MANY * 8),
    "bomb.tar.gz": lambda: tarred(80, b"a" * limits.MIB),
    "nested.zip": lambda: zipped("a.zip", zipped("a.txt", "text")),
    "far.xlsx": far_cell,
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused(write, name):
    with pytest.raises(TextclfError, match="limit"):
        textclf.read(write(name, PAST_A_LIMIT[name]()))


def test_a_bomb_on_a_pipe_is_refused_before_any_row_is_read():
    done = run("predict", "sentiment", "-", stdin=PAST_A_LIMIT["rows.csv.gz"](), status=1)
    assert "limit" in done.err and "text from" not in done.err


def test_a_model_that_expands_too_far_is_refused(write):
    with pytest.raises(TextclfError, match="limit"):
        textclf.load(write("a.model", zipped("model.json", MANY * 8)))


def test_one_such_message_does_not_stop_a_corpus_or_lose_its_text(write, tmp_path):
    write("a/1.eml", DEEP), write("a/2.eml", WIDE), write("a/3.eml", mail_with("hidden"))
    assert [d.text.endswith("hidden") for d in textclf.read(tmp_path / "a")] == [True] * 3


@pytest.mark.parametrize("count", [200, 5_000])
def test_a_text_column_taken_for_the_label_is_refused(count):
    texts = [f"text number {n}" for n in range(count)]
    with pytest.raises(TextclfError, match="--label-column"):
        textclf.train(texts, texts)
