import io
import json
import pickle
import random
import shutil
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from conftest import DATA, MAIL, mail_with, run
from sklearn.feature_extraction.text import TfidfTransformer

import textclf
from textclf import TextclfError, parallel
from textclf.core import kernel
from textclf.core.calibration import calibrate
from textclf.core.network import softmax
from textclf.estimators.matrices import as_matrix
from textclf.features import batches
from textclf.readers.mail.mime import parse_mail
from textclf.training.corpus import Corpus

RECIPES = [
    {},
    {"textbook": True},
    {"weighting": "tfidf", "balanced": True},
    {"weighting": "binary", "average": False},
    {"model": "mlp", "epochs": 10},
    {"model": "mlp", "hidden": (8, 6), "activation": "tanh", "epochs": 10},
]


@pytest.fixture(scope="module", params=RECIPES, ids=str)
def options(request):
    return request.param


@pytest.fixture(scope="module", params=[2, 3])
def model(request, options, reviews):
    labels = [d.label if n % 5 or request.param == 2 else "other" for n, d in enumerate(reviews)]
    return textclf.train(reviews, labels, **options)


def test_a_saved_model_predicts_as_it_did(model, reviews, tmp_path):
    model.save(tmp_path / "m")
    loaded = textclf.load(tmp_path / "m")
    np.testing.assert_array_equal(loaded.predict_proba(reviews), model.predict_proba(reviews))
    assert loaded.describe() == model.describe()


def test_contributions_and_bias_add_up_to_the_score(model, reviews):
    for document in reviews[:15]:
        why = model.explain(document)
        assert why.prediction == model.predict([document])[0]
        total = sum(share.value for share in why.contributions)
        assert total + why.bias == pytest.approx(why.score, abs=1e-6)
        assert sum(push for _, _, push in why.pushes) == pytest.approx(total, abs=1e-6)
        assert "".join(piece for piece, _ in why.pieces()) == document.text


@pytest.mark.parametrize("labels", [2, 3])
@pytest.mark.parametrize("options", [{}, {"model": "mlp", "epochs": 2}], ids=str, indirect=False)
def test_the_bytes_do_not_depend_on_numba_cores_or_chance(reviews, labels, options, monkeypatch):
    def trained():
        return textclf.train(reviews[:24], [n % labels for n in range(24)], **options).as_bytes()

    monkeypatch.setattr(batches, "BATCH_DOCUMENTS", 7)
    compiled = trained()
    monkeypatch.setattr(kernel, "INTERPRETED_STEPS", float("inf"))
    monkeypatch.setattr(parallel, "MOST_THREADS", 1)
    assert trained() == compiled


def test_tfidf_is_scikit_learns(reviews):
    terms = textclf.train(reviews, weighting="tfidf").blocks[0].terms
    counts = batches.count_all(terms.vocabulary, reviews)
    expected = TfidfTransformer(sublinear_tf=True).fit_transform(as_matrix(counts).copy())
    assert abs(as_matrix(terms.weighting.apply(counts)) - expected).max() < 1e-3


def test_textbook_weights_are_whole_numbers_without_averaging(reviews):
    model = textclf.train(reviews, textbook=True, average=False, epochs=100)
    assert all(term.weight == round(term.weight) for term in model.top_words("positive"))
    assert model.predict(reviews) == [d.label for d in reviews]


def test_an_unknown_text_gets_the_prior():
    model = textclf.train(["good"] * 2 + ["nice", "fine", "bad"], ["+"] * 4 + ["-"])
    (row,) = model.predictions(["北京"])
    assert (row.label, row.known) == ("unsure", False)
    assert row.probabilities == pytest.approx({"+": 0.8, "-": 0.2})
    assert model.explain("北京").contributions == []


def test_calibration_recovers_a_known_slope():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(20_000, 3))
    targets = (softmax(2 * scores).cumsum(axis=1) < rng.random((20_000, 1))).sum(axis=1)
    assert calibrate(scores[None], targets, np.ones(20_000)).weights == pytest.approx([2], rel=0.05)


def test_copies_never_straddle_a_fold(reviews):
    corpus = Corpus.of(reviews * 3)
    folds = [{corpus.documents[n].text for n in fold} for fold in corpus.folds(5, 0)]
    assert sum(map(len, folds)) == len(set().union(*folds)) == len(reviews)


@pytest.mark.parametrize("kind", ["perceptron", "mlp"])
@pytest.mark.parametrize("count", [2, 3, 10, 200])
def test_awkward_data_trains(reviews, count, kind):
    few = sorted(reviews[:count], key=lambda d: d.label)
    labels = [d.label for d in few[:-1]] + ["lonely"]
    model = textclf.train(few, labels, model=kind)
    assert "lonely" in model.labels
    assert np.mean(np.array(model.predict(few)) == labels) >= 0.9


def test_max_terms_keeps_the_strong_ones(reviews):
    model = textclf.train(reviews, max_terms=1_000)
    assert 900 < model.term_count <= 1_000
    assert textclf.evaluate(model, reviews).accuracy > 0.9


def test_tuning_reports_its_choice_and_leaves_given_options_alone(reviews):
    info = textclf.train(reviews, tune=True, ngrams=1).info
    assert info["settings"]["ngrams"] == 1 and info["tuning"]["tried"] > 5
    assert info["tuning"]["chosen"].items() <= info["settings"].items()
    assert info["tuning"]["accuracy_after"] >= info["tuning"]["accuracy_before"]


def test_a_mail_model_needs_high_confidence_and_ignores_old_verdicts():
    def stamped(path):
        verdict = b"Yes" if "spam" in path.parts[-2] else b"No"
        names = b"X-Spam-Status", b"X-Bogosity", b"X-Gmail-Labels", b"X-Some-New-Filter"
        raw = b"".join(name + b": verdict" + verdict + b"\n" for name in names) + path.read_bytes()
        return parse_mail(raw).document

    paths = sorted(MAIL.glob("*/*.eml"))
    model = textclf.train(map(stamped, paths), [path.parts[-2] for path in paths])
    assert model.threshold == 0.97
    assert not {"verdictyes", "verdictno"} & set(model.blocks[0].terms.vocabulary.words)
    assert all(
        term.term.replace(" ", "").replace("'", "").isalnum() for term in model.top_words("spam")
    )
    assert all(":" in term.term for term in model.top_words("spam", headers=True))
    assert parse_mail(mail_with("x", "*****SPAM***** [SPAM] Hi")).document.text == "Hi\nx"


def test_input_types(review_model):
    for wrong in "one text", pd.DataFrame({"text": ["a"]}), [b"bytes"]:
        with pytest.raises(TypeError):
            review_model.predict(wrong)
    assert review_model.predict([]) == []
    assert review_model.predict(pd.Series(["wonderful", None]))[0] == "positive"
    with pytest.raises(TextclfError, match="differ in length"):
        textclf.train(["a", "b", "c"], ["x", "y"])


def test_threads_can_share_a_model(review_model, reviews):
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda d: review_model.predict_proba([d])[0], reviews))
    np.testing.assert_array_equal(results, review_model.predict_proba(reviews))


def test_applying_a_model_imports_nothing_heavy(review_file):
    code = (
        f"import sys, textclf; textclf.load({str(review_file)!r}).explain('good');"
        "print({'sklearn', 'scipy', 'numba', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def rewritten(path, name, change):
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return file.getvalue()


def array_change(change):
    def apply(data):
        np.save(file := io.BytesIO(), change(np.load(io.BytesIO(data))))
        return file.getvalue()

    return apply


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("0/weights0.npy", array_change(lambda a: a[:-1])),
        ("0/weights0.npy", array_change(lambda a: a * np.nan)),
        ("0/weights0.npy", array_change(lambda a: a.astype(object))),
        ("0/parent_steps.npy", array_change(lambda a: a + 9)),
        ("0/symbols.npy", array_change(lambda a: a.astype(np.int32) * 30_000)),
        ("model.json", lambda data: data.replace(b'"layers": 1', b'"layers": 2')),
        ("model.json", lambda data: b"[]"),
    ],
)
def test_an_altered_file_is_refused(review_file, write, name, change):
    with pytest.raises(TextclfError, match="damaged"):
        textclf.load(write("bad", rewritten(review_file, name, change)))


def test_a_newer_file_is_refused(review_file, write):
    newer = rewritten(
        review_file, "model.json", lambda d: json.dumps(json.loads(d) | {"version": 3})
    )
    with pytest.raises(TextclfError, match="Upgrade"):
        textclf.load(write("new", newer))


def test_random_damage_is_refused_or_harmless(review_file, review_model, write):
    good, rng = review_file.read_bytes(), random.Random(0)
    for _ in range(60):
        at = rng.randrange(len(good))
        damaged = good[:at] if rng.random() < 0.3 else good[:at] + b"\xaa" + good[at + 1 :]
        try:
            model = textclf.load(write("bad", damaged))
        except TextclfError:
            continue
        assert (model.predict_proba(["good"]) == review_model.predict_proba(["good"])).all()


STORED = {
    name: (expected["texts"], probabilities)
    for expected in (json.loads(p.read_text()) for p in sorted(DATA.glob("formats/expected*")))
    for name, probabilities in expected.items()
    if name != "texts"
}


@pytest.mark.parametrize("name", STORED)
def test_files_from_each_released_format_open(name):
    texts, expected = STORED[name]
    probabilities = textclf.load(DATA / "formats" / name).predict_proba(texts)
    np.testing.assert_allclose(probabilities, expected, atol=1e-6)


def test_a_released_profile_goes_on_learning(tmp_path):
    path, lesson = shutil.copy(DATA / "formats/version-1.profile", tmp_path), "a gizmo arrived"
    run("learn", path, "--label", "negative", "--text", lesson)
    assert textclf.load(path).predict([lesson, "my trellis wobbles"]) == ["negative"] * 2


def test_slips_in_python_name_their_fix(review_model, tmp_path):
    with pytest.raises(TypeError, match=r"textclf\.load"):
        textclf.evaluate("sentiment", ["good"], ["positive"])
    with pytest.raises(TypeError, match=r"textclf\.read"):
        textclf.train("reviews.csv")
    with pytest.raises(TypeError, match="takes a dict"):
        textclf.summarize(review_model, ["good"], where="label=a")
    with pytest.raises(textclf.TextclfError, match="tune must be true or false"):
        textclf.train(["a", "b"], ["x", "y"], tune="no")


def test_verdicts_keep_their_own_texts(review_model):
    texts = ["Wonderful", ""]
    verdicts = pickle.loads(pickle.dumps(next(review_model.verdicts(texts))))
    kept = next(review_model.verdicts(texts))
    texts.clear()
    for some in verdicts, kept:
        assert [(p.label, p.document.id) for p in some.predictions()] == [
            ("positive", "text:1"),
            (None, "text:2"),
        ]
