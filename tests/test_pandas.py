import json

import numpy as np
import pandas as pd
import pytest
from conftest import REVIEWS, rows

import textclf


@pytest.fixture
def frame():
    return (
        pd.read_csv(REVIEWS)
        .rename(index=lambda n: f"r{n}")
        .set_axis(["id", "product", "review", "label"], axis=1)
    )


@pytest.mark.parametrize("pair", [(9, 10), (False, True), (0.5, 2.0), ("no", "yes")], ids=str)
@pytest.mark.parametrize("dtype", [None, "category", object])
def test_labels_keep_their_type(frame, pair, dtype, tmp_path):
    y = frame.label.map({"negative": pair[0], "positive": pair[1]}).astype(dtype or type(pair[0]))
    textclf.train(frame.review, y).save(tmp_path / "m")
    model = textclf.load(tmp_path / "m")
    assert [(type(one), one) for one in model.labels] == [(type(one), one) for one in pair]
    assert (model.predict(frame.review) == y).mean() > 0.95
    assert textclf.evaluate(model, frame.review, y.to_numpy()).per_label[1].label == pair[1]
    assert model.top_words(pair[1])[0].label == model.explain("wonderful").prediction == pair[1]


def test_the_command_line_gives_labels_as_text(frame, tmp_path):
    textclf.train(frame.review, (frame.label == "positive").astype(int)).save(tmp_path / "m")
    assert rows("predict", tmp_path / "m", "--text", "wonderful")[0]["prediction"] == "1"


@pytest.mark.parametrize(
    "missing", [None, np.nan, np.float32("nan"), pd.NA, pd.NaT, np.datetime64("NaT", "s")], ids=repr
)
def test_missing_values_are_neither_texts_nor_labels(review_model, missing):
    assert review_model.predict([missing, "", " ", "wonderful"]) == [None, None, None, "positive"]
    assert textclf.train(["good", "bad", "fine"], ["+", "-", missing]).labels == ["+", "-"]


def test_predict_frame(frame, review_model):
    texts = frame.review[::-7].copy()
    texts.iloc[1] = None
    found = review_model.predict_frame(texts)
    assert list(found.columns) == ["prediction", "probability", "known", "negative", "positive"]
    assert found.index.equals(texts.index) and found.prediction.tolist() == review_model.predict(
        texts
    )
    assert found.iloc[1].drop("known").isna().all()
    assert found.positive.iloc[0] == review_model.predict_proba(texts)[0, 1]
    assert review_model.predict_frame([]).shape == (0, 5)


def test_read_train_and_evaluate_take_a_frame(frame, reviews, review_model):
    assert [(d.text, d.label) for d in textclf.read(frame)] == [(d.text, d.label) for d in reviews]
    assert textclf.train(frame, start_from="none").as_bytes() == review_model.as_bytes()
    frame["stars"] = np.where(frame.label == "positive", 5, 1)
    model = textclf.train(frame, text_column=["product", "review"], label_column="stars")
    assert model.labels == [1, 5]
    assert textclf.evaluate(model, frame, label_column="stars").accuracy > 0.9
    with pytest.raises(textclf.TextclfError, match="Its columns are"):
        textclf.train(frame, label_column="nope")


def test_results_are_frames_and_show_in_a_notebook(frame):
    model = textclf.train(frame.review, frame.label.replace("positive", "<b>"))
    results = {
        "precision": textclf.evaluate(model, frame.review, frame.label.replace("positive", "<b>")),
        "weight": model.top_words("<b>"),
        "value": model.explain("wonderful"),
    }
    for column, result in results.items():
        assert {"label", column} <= set(result.to_frame().columns)
        assert "&lt;b&gt;" in result._repr_html_()


@pytest.mark.parametrize("form", [list, pd.Series, lambda y: pd.Series(y, dtype="string")])
def test_the_classifier_leaves_out_missing_labels(frame, form):
    y = form([np.nan, *frame.label[1:]])
    assert textclf.TextClassifier().fit(frame.review, y).classes_.tolist() == [
        "negative",
        "positive",
    ]


def test_flags_match_booleans_and_a_matrix_is_not_taken_for_lists(frame):
    happy = frame.label == "positive"
    model = textclf.train(frame.review, happy)
    assert textclf.evaluate(model, frame.review, 1 * happy).accuracy > 0.9
    assert "value" in model.explain("zzzz").to_frame().columns
    with pytest.raises(textclf.TextclfError, match="rows of 0 and 1"):
        textclf.train(frame.review, np.c_[happy, ~happy].astype(int).tolist())


def test_results_with_dates_for_labels_are_json(reviews):
    texts = [d.text for d in reviews]
    days = [pd.Timestamp(2026, 1, 1 + (d.label == "positive")) for d in reviews]
    model = textclf.train(texts[:150], days[:150], start_from="none")
    for result in textclf.evaluate(model, texts, days), textclf.summarize(model, texts):
        assert "2026-01-02" in json.dumps(result.as_dict())
