import io
import os
import shutil
import zipfile

import pytest
from conftest import MAIL, REVIEWS, run

import textclf
from textclf import Document, NgramVectorizer
from textclf.features.tokens import words_in

PERSONAL = (
    "Awful. Write to ottoline.quarrie@vexmoor.example or ring +44 7700 900461, 07700900987. Card "
    "4929 8831 5527 6604, key sk_live_9fQzT71xKpWm and XKQWRTZPLMNBVC. My password is hunter2xyz"
)
SECRETS = [
    "ottoline",
    "quarrie",
    "vexmoor",
    "900461",
    "7700",
    "8831",
    "5527",
    "9fqz",
    "t71x",
    "xkqwr",
    "hunter",
    "2xyz",
]


@pytest.mark.parametrize(
    "options", [[], ["--model=mlp"], ["--textbook"], ["--weighting=tfidf"]], ids=str
)
def test_one_rows_details_are_nowhere_in_what_is_shared(write, tmp_path, options):
    table = write("a.csv", REVIEWS.read_text() + f'201,x,"{PERSONAL}",negative\n')
    model, report = tmp_path / "m", tmp_path / "r.html"
    run("train", table, "-o", model, "--report", report, "--no-text", *options)
    with zipfile.ZipFile(io.BytesIO(model.read_bytes())) as archive:
        stored = archive.read("0/words.npy").decode("latin-1")
    (terms,) = textclf.load(model).vocabularies()
    names = "\n".join(terms.vocabulary.names())
    listed = run("words", model, "--top", "100000", "--sort", "weight").out
    found = [secret for secret in SECRETS if secret in stored + names + listed]
    assert found == [] and "password is" not in names
    assert not [
        secret for secret in SECRETS if not secret.isdigit() and secret in report.read_text()
    ]
    kinds, lengths = terms.vocabulary.kinds_and_lengths
    assert (terms.document_counts[(kinds == 0) & (lengths > 1)] > 1).all()


def test_a_shape_stands_in_unless_many_documents_hold_the_word():
    texts = [f"call 0871234567{n} at 150ppm" for n in range(5)] + [
        "ab12cd ab12cd ab12cd ab12cd ab12cd"
    ]
    vectorizer = NgramVectorizer(shapes=True).fit(texts)
    assert set(vectorizer.vocabulary_) == {"call", "<11-digits>", "at", "150ppm", "<code>"}
    (found,) = vectorizer.inverse_transform(vectorizer.transform(["09999999999 caaall"]))
    assert set(found) == {"<11-digits>", "call"}


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("To A.b-c+d@x-y.co.uk.", ["to", "a.b-c+d@x-y.co.uk", "."]),
        ("@you at 5 @ 3...a@", ["@", "you", "at", "5", "@", "3", "...", "a", "@"]),
    ],
)
def test_an_address_is_one_token(text, tokens):
    assert words_in(text, addresses=True) == tokens


def test_a_rare_correspondent_is_not_among_a_mail_models_headers():
    mail = Document("", "Lunch?", "ham", [("from", "Ottoline <oq@vexmoor.example>")])
    (terms,) = textclf.train([*textclf.read(MAIL), mail]).vocabularies()
    assert not {"ottoline", "oq", "vexmoor"} & set(terms.vocabulary.words)


def test_a_report_without_text_shows_no_names_or_headers(reviews):
    signed = [
        Document(
            "",
            d.text + " Thanks to Ottoline." * (d.label == "positive"),
            d.label,
            [("from", d.label)],
        )
        for d in reviews
    ]
    model = textclf.train(signed)
    full, shared = (
        str(textclf.evaluate(model, signed, keep_text=keep).as_dict()) for keep in (True, False)
    )
    assert "ottoline" in full and "from:" in full
    assert "ottoline" not in shared and "from:" not in shared and "thanks" in shared


@pytest.mark.parametrize(
    ("mode", "folder_mode", "expected"),
    [(0o600, 0o755, 0o600), (0o640, 0o755, 0o640), (0o644, 0o700, 0o600), (0o644, 0o755, 0o644)],
)
def test_outputs_are_as_private_as_their_input(tmp_path, review_file, mode, folder_mode, expected):
    os.umask(0o022)
    (tmp_path / "in").mkdir(folder_mode)
    os.chmod(source := shutil.copy(REVIEWS, tmp_path / "in"), mode)
    (tmp_path / "p.csv").touch(0o644)
    run("train", source, "-o", "m", "--report", "r.html", cwd=tmp_path)
    run("predict", "sentiment", source, "-o", "p.csv", cwd=tmp_path)
    run("words", "m", "-o", "w.csv", cwd=tmp_path)
    textclf.train(textclf.read(source)).save(tmp_path / "python.model")
    modes = {path.stat().st_mode & 0o777 for path in tmp_path.iterdir() if path.is_file()}
    assert modes == {expected}
