import bz2
import csv
import gzip
import io
import json
import lzma
import unicodedata

import pandas as pd
import pyarrow.parquet
import pytest
from conftest import DATA
from hypothesis import given, settings
from hypothesis import strategies as st

import textclf
from textclf import TextclfError
from textclf.readers.decoding import Lines

CASES = json.loads((DATA / "inputs" / "cases.json").read_text("utf-8"))
TEXTS = ["Very good, it’s a bargain", "It broke at once", 'A "fine" café', "Too loud; too slow"] * 2
LABELS = ["good", "bad"] * 4
FRAME = pd.DataFrame({"text": TEXTS, "label": LABELS})
CSV = FRAME.to_csv(index=False)


def pairs(path, **options):
    return [(d.text, d.label) for d in textclf.read(path, **options)]


def plain(text):
    return " ".join(unicodedata.normalize("NFC", text).split())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["about"])
def test_files_as_people_bring_them(case):
    flags = case.get("options", [])
    options = {k[2:].replace("-", "_"): v for k, v in zip(flags[::2], flags[1::2], strict=True)}
    if "refused" in case:
        with pytest.raises(TextclfError, match="(?i): .*(" + "|".join(case["refused"]) + ")"):
            textclf.read(DATA / "inputs" / case["input"], **options)
        return
    documents = textclf.read(DATA / "inputs" / case["input"], **options)
    assert [d.label for d in documents] == case.get("labels", [d.label for d in documents])
    assert len(documents) == case["documents"]
    for document, pieces in zip(documents, case.get("contains", []), strict=False):
        assert all(plain(piece) in plain(document.text) for piece in pieces)
        assert not any(piece in document.text for piece in case.get("lacks", []))


def workbook(**sheets):
    with pd.ExcelWriter(file := io.BytesIO()) as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=name, index=False)
    return file.getvalue()


SAME_TABLE = {
    **{f"{e}.csv": CSV.encode(e) for e in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")},
    **{f"sep{ord(s)}.csv": FRAME.to_csv(index=False, sep=s) for s in "\t;|"},
    **{
        f"{o}.json": FRAME.to_json(orient=o)
        for o in ("records", "columns", "split", "table", "values")
    },
    "cr.csv": CSV.replace("\n", "\r"),
    "crcrlf.csv": CSV.replace("\n", "\r\r\n"),
    "no-suffix": CSV,
    "indexed.csv": FRAME.to_csv(),
    "no-header.csv": FRAME.to_csv(index=False, header=False),
    "odd-names.csv": CSV.replace("text,label", "Kundenmeinung,Urteil"),
    "titles.csv": "Export\nDate:,2024-01-02\n\n" + CSV,
    "fastest.csv.gz": gzip.compress(CSV.encode()),
    "a.csv.bz2": bz2.compress(CSV.encode()),
    "a.csv.zst": pyarrow.compress(CSV.encode(), "zstd", asbytes=True),
    "a.jsonl.xz": lzma.compress(FRAME.to_json(orient="records", lines=True).encode()),
    "lines.json": FRAME.to_json(orient="records", lines=True),
    "a.parquet": FRAME.to_parquet(),
    "a.parquet.gz": gzip.compress(FRAME.to_parquet()),
    "notes-first.xlsx": workbook(Notes=pd.DataFrame({"About": ["From the shop"]}), Data=FRAME),
}


@pytest.mark.parametrize("name", SAME_TABLE)
def test_every_form_gives_the_same_documents(name, write):
    assert pairs(write(name, SAME_TABLE[name])) == list(zip(TEXTS, LABELS, strict=True))


def test_two_likely_sheets_are_refused(write):
    path = write("a.xlsx", workbook(May=FRAME, June=FRAME[:6]))
    with pytest.raises(TextclfError, match=r"May, June.*--sheet"):
        textclf.read(path)
    assert len(textclf.read(path, sheet="june")) == 6


def test_two_likely_labels_are_refused_only_when_labels_matter(write):
    path = write("a.csv", "text,mood,shop\n" + "it is fine,up,a\nit is bad,down,b\n" * 3)
    with pytest.raises(TextclfError, match="mood, shop"):
        textclf.read(path)
    assert len(textclf.read(path, labels=False)) == 6


def test_columns_are_joined_and_can_be_numbered(write):
    path = write("a.csv", "id,title,body,stars\n007,Nice,It works,5.0\n8,Poor,It fails,1\n")
    first, _ = textclf.read(path, text_column=["Title", "3"], relabel={"5": "positive"})
    assert (first.id, first.text, first.label) == ("007", "Nice\nIt works", "positive")


def test_a_late_legacy_byte_is_decoded(write):
    data = (
        b"text,label\n"
        + b"plain old words,a\n" * 40_000
        + "très bon café à côté,b\n".encode("cp1252")
    )
    assert pairs(write("a.csv", data))[-1] == ("très bon café à côté", "b")


def test_one_damaged_byte_does_not_garble_utf8(write):
    path = write("a.csv", (CSV * 1).encode() + "é à ü ö ".encode() + b"\xc3,bad\n")
    assert pairs(path)[0][0] == TEXTS[0]


def test_a_long_file_sorted_by_label(write):
    rows = [f"some words number {n},{'ab'[n // 1500]}" for n in range(3_000)]
    assert pairs(write("a.csv", "\n".join(["what,which", *rows])))[-1][1] == "b"


def test_cells_with_more_lines_than_the_sample(write):
    frame = pd.DataFrame({"text": ["line of text\n" * 900 + "end"] * 6, "label": ["a", "b"] * 3})
    assert pairs(write("a.csv", frame.to_csv(index=False))) == list(map(tuple, frame.values))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Good, cheap\nBad, slow\n\nFine, I think\n"),
        ("a.csv", "review\nGood, cheap\nBad, slow\nFine, I think\n"),
        ("a.csv", 'review\n"Good, cheap"\n"Bad, slow"\n"Fine, I think"\n'),
        ("a.json", '["Good, cheap", "Bad, slow", "Fine, I think"]'),
    ],
)
def test_prose_is_not_split_at_its_commas(write, name, content):
    assert [t for t, _ in pairs(write(name, content))] == [
        "Good, cheap",
        "Bad, slow",
        "Fine, I think",
    ]


@pytest.mark.parametrize(
    ("row", "text"),
    [
        ('a,"never closed', '"never closed'),
        ('a,"Hi" she said', '"Hi" she said'),
        (r'a,"say \"no\", twice"', 'say "no", twice'),
        ("a,one, two, three", "one, two, three"),
    ],
)
def test_loose_quoting_keeps_every_row(write, row, text):
    path = write("a.csv", f'label,text\nb,first row\n{row}\nb,next row\na,"last, row"\n')
    assert [t for t, _ in pairs(path)] == ["first row", text, "next row", "last, row"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "text,label\nit is ok,a\none, two,b\nso so,a\n", "Row 2.*double quotes"),
        ("a.jsonl", '{"text": "a b"}\n{"text": \n', "Line 2"),
        ("a.txt", "__label__x __label__y a b\n__label__x c\n", "more than one.*--multi-label"),
        ("a.json", "[" * 100_000, "nesting"),
        ("a.csv.gz", gzip.compress(CSV.encode())[:-20], "cut short"),
        ("a.xlsx", SAME_TABLE["notes-first.xlsx"][:900], "damaged"),
        ("a.csv", "text,label\n", "no documents"),
        ("a.csv", "a,b\n1,2\n3,4\n", "--text-column"),
    ],
    ids=range(8),
)
def test_refusals_name_the_cause(write, name, content, message):
    with pytest.raises(TextclfError, match=message):
        textclf.read(write(name, content))


cells = st.text(st.sampled_from('ab é",;|\t\n\r\\\u2028\0([1'), max_size=12) | st.text(max_size=5)


@settings(max_examples=600)
@given(
    st.lists(st.tuples(cells, cells, cells), min_size=1),
    st.permutations(["text", "label", "note"]),
    st.integers(1, 3),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_table_reads_back_cell_for_cell(
    tmp_path_factory, table, names, width, separator, quoting
):
    names = names[:width] if "text" in names[:width] else [*names[: width - 1], "text"]
    table = [list(row[:width]) for row in table] + [["last one"] * width]
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator, quoting=quoting).writerows([names, *table])
    found = [list(document.row.cells) for document in textclf.read(path, labels=False)]
    assert found == [row for row in table if "".join(row).strip()]  # A blank row is no document.


@given(st.lists(st.text(st.sampled_from('ab ",'), min_size=1, max_size=9), min_size=1))
def test_quotes_never_join_the_rows_of_a_tsv_that_is_not_valid(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "loose.tsv"
    path.write_text("".join(f"x\t{text}\n" for text in [*texts, "plain", '"Hi" she said']))
    options = {"text_column": "2", "labels": False}
    assert len(textclf.read(path, **options)) == len(texts) + 2


@given(st.lists(st.text("aé好", max_size=5), min_size=2), st.sampled_from(["\n", "\r\n", "\r"]))
def test_lines_do_not_depend_on_the_line_end(lines, end):
    lines = [f"{line}.{end}" for line in lines]
    assert list(Lines(io.BytesIO("".join(lines).encode()))) == lines


NEW_LABELS = [("Love it", "c"), ("It broke at once", "d"), ("Far too slow", "d"), ("So so", "d")]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (
            "a.csv",
            'text,label\n"red,green\nblue,pink\ngrey",x\n',
            [("red,green\nblue,pink\ngrey", "x")],
        ),
        (
            "a.tsv",
            'text\tlabel\n"red\tgreen\nblue\tpink\ngrey"\tx\n',
            [("red\tgreen\nblue\tpink\ngrey", "x")],
        ),
        *(
            (
                "a.csv",
                f"{header}\nGood,a\nBad,b\n\n" + "\n".join(map(",".join, NEW_LABELS)),
                [("Good", "a"), ("Bad", "b"), *NEW_LABELS],
            )
            for header in ("text,label", "Meinung,Urteil")
        ),
        ("a.csv", "\n".join(map(",".join, NEW_LABELS)), NEW_LABELS),
        (
            "a.csv",
            "Great,c\n" + "It is fine,d\nIt is bad,e\n" * 2,
            [("Great", "c"), *[("It is fine", "d"), ("It is bad", "e")] * 2],
        ),
        (
            "a.csv",
            "text,label\n[deleted],[deleted]\nSo so,a\n",
            [("[deleted]", "[deleted]"), ("So so", "a")],
        ),
        (
            "a.csv",
            "text,stars\n(words),(1-5)\nSo so,3\nNot bad,3\nTotal,6\n",
            [("So so", "3"), ("Not bad", "3")],
        ),
        ("a.json", '{"data": [{"text": "a b", "label": 1}], "text": "export"}', [("a b", "1")]),
        ("a.json", '{"text": "a b", "label": 1, "spans": [{"start": 0}]}', [("a b", "1")]),
    ],
    ids=range(10),
)
def test_a_valid_file_is_never_second_guessed(write, name, content, expected):
    assert pairs(write(name, content)) == expected


@pytest.mark.parametrize("kind", [pyarrow.time64("ns"), pyarrow.duration("s"), pyarrow.date64()])
def test_times_that_python_cannot_hold(tmp_path, kind):
    odd = pyarrow.array([1 if pyarrow.types.is_time(kind) else 86_400_000 * 10**8] * 8, kind)
    table = pyarrow.table({"text": TEXTS, "label": LABELS, "when": odd})
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet")
    assert pairs(tmp_path / "a.parquet") == list(zip(TEXTS, LABELS, strict=True))


def test_a_repair_is_said(write, caplog):
    caplog.set_level("INFO", "textclf")
    textclf.read(write("a.csv", 'label,text\na,fine row\nb,"Hi" she said\n'))
    assert "line 3 has quotes that are not valid" in caplog.text


pieces = st.sampled_from(
    [*b'a,;\t"\n\r{}[]: \xff\0'.decode("latin-1"), "text", "label", "__label__", "1"]
)


@given(st.lists(pieces, max_size=40), st.sampled_from(["csv", "tsv", "txt", "json", "jsonl"]))
def test_any_bytes_give_documents_or_a_considered_refusal(tmp_path_factory, parts, suffix):
    path = tmp_path_factory.getbasetemp() / f"any.{suffix}"
    path.write_bytes("".join(parts).encode("latin-1"))
    try:
        assert textclf.read(path)
    except TextclfError as error:
        assert "cannot be read" not in str(error)  # The catch-all, which would hide a bug.


AWKWARD = {
    "joined.csv": "\n".join(CSV.splitlines()[:5])
    + '\n\ufeff"text","label"\n'
    + "\n".join(CSV.splitlines()[5:]),
    "survey.csv": CSV.replace(
        "text,label\n", 'Q1,Q2\nWhy?,How was it?\n"{""ImportId"":1}","{""ImportId"":2}"\n'
    ),
    "details.csv": CSV.replace("text,label", "Report,Reviews\nCategory,Phones\n\nOpinion,Mood"),
    "r.tsv": FRAME.set_axis(range(1, 9)).to_csv(sep="\t", index_label=False),
    "dos.csv": CSV + "\x1a",
    "2024/a.csv": CSV,
}


@pytest.mark.parametrize("name", AWKWARD)
def test_rows_that_are_not_data_and_labels_that_are_not_labels(name, write, tmp_path):
    write(name, AWKWARD[name])
    assert pairs(tmp_path) == list(zip(TEXTS, LABELS, strict=True))


def test_loose_lines_rejoin_their_text(write):
    path = write("a.tsv", "pos\tone two\nthree four\nneg\tfive six\n" + "pos\tseven or eight\n" * 6)
    assert pairs(path)[:2] == [("one two\nthree four", "pos"), ("five six", "neg")]


def test_merged_label_cells_label_each_row(tmp_path):
    pd.DataFrame({"label": list("aabb"), "n": range(4), "text": TEXTS[:4]}).set_index(
        ["label", "n"]
    ).to_excel(tmp_path / "a.xlsx")
    assert [label for _, label in pairs(tmp_path / "a.xlsx")] == list("aabb")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CSV.encode() + "déçu à côté,bad\n".encode("cp1252"), "mixes UTF-8"),
        ("text,label,note\nGood, I think,a\nBad one,b\nFine one,a\n", "more cells"),
        ("<html><table><tr><td>text", "HTML"),
    ],
    ids=range(3),
)
def test_what_would_be_misread_is_refused(write, content, message):
    with pytest.raises(TextclfError, match=message):
        textclf.read(write("a.csv", content))


def test_a_quoted_escape_sequence_does_not_make_utf8_japanese(write):
    rows = ["see \x1b$B$3$s\x1b(B here,a", *["plain words,b"] * 30_000, "café crème,a"]
    assert pairs(write("a.csv", "\n".join(["text,label", *rows])))[-1] == ("café crème", "a")


def test_a_header_on_every_page_is_still_the_header(write):
    page = FRAME.set_axis(["review", "stars"], axis=1).to_csv(index=False)
    assert pairs(write("a.csv", page * 3)) == [*zip(TEXTS, LABELS, strict=True)] * 3


def test_a_sheet_can_be_given_as_a_number(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "a.xlsx") as book:
        FRAME[:4].to_excel(book, sheet_name="May", index=False)
        FRAME.to_excel(book, sheet_name="June", index=False)
    assert len(textclf.read(path, sheet=2)) == len(FRAME)
