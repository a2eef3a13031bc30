import json
import random
import warnings

import numpy as np
import pytest
from conftest import REVIEWS, run
from scipy import sparse
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer

import textclf
from textclf import EvidenceWeighting, Perceptron, SoftmaxMLP, TextClassifier
from textclf.cli import cli
from textclf.training.corpus import Corpus
from textclf.training.settings import OPTIONS

RESPELLINGS = {
    "case": str.upper,
    "spacing": lambda text: "  " + text.replace(" ", " \t "),
    "punctuation": lambda text: "“" + text.replace(".", " !!").replace("'", "").replace(",", " –"),
    "greeting": lambda text: f"Dear {random.Random(text).choice(['Al', 'Bo'])}, {text}",
}


@pytest.mark.parametrize("name", RESPELLINGS)
def test_random_labels_with_copies_validate_at_chance(reviews, name):
    rng = random.Random(0)
    texts = [
        " ".join(rng.sample(d.text.split() * 3, 12) + rng.choice(reviews).text.split()[:3])
        for d in reviews * 3
        if len(d.text.split()) > 3
    ]
    labels = [rng.choice("ab") for _ in texts]
    model = textclf.train([*texts, *map(RESPELLINGS[name], texts)], labels * 2)
    assert model.info["validation"]["accuracy"] < 0.5 + 3 * 0.5 / len(texts) ** 0.5


def test_a_shared_template_makes_no_family(reviews):
    template = " ".join(d.text for d in reviews[:9])
    corpus = Corpus.of([f"{template} {d.text}" for d in reviews], [d.label for d in reviews])
    assert max(map(len, corpus.folds(5, 0))) < 60


def test_evaluating_on_the_training_data_is_called_out(review_file, reviews):
    done = run("evaluate", review_file, REVIEWS)
    assert "trained on about 200" in done.out and "trained on about 200" in done.err
    assert textclf.evaluate(textclf.train(reviews[:100]), reviews[100:]).seen_in_training == 0


@pytest.mark.parametrize("pair", [("pos", "neg"), ("Good", "BAD"), ("好评", "差评")])
def test_obvious_spellings_are_matched(write, pair):
    path = write("a.csv", "text,label\nI love it,{}\nawful stuff,{}\n".format(*pair))
    assert json.loads(run("evaluate", "sentiment", path, "--json").out)["accuracy"] == 1


@pytest.mark.parametrize(
    "labels", [("5", "3", "1"), ("1", "1", "0"), ("4 stars", "3 stars", "2 stars")]
)
def test_other_labels_get_options_that_work(write, labels):
    import shlex

    path = write(
        "a.csv", "text,label\nI love it,{}\nso lovely,{}\nawful stuff,{}\n".format(*labels)
    )
    options = shlex.split(
        run("evaluate", "sentiment", path, status=1).err.partition("example: ")[2]
    )
    assert json.loads(run("evaluate", "sentiment", path, "--json", *options).out)["accuracy"] == 1


def noisy(count, seed):
    """The more of a text's clues agree, the likelier its label is theirs."""
    rng = np.random.default_rng(seed)
    clues = rng.integers(0, 2, (count, 6))
    is_spam = rng.random(count) < 1 / (1 + np.exp((0.5 - clues) @ np.linspace(0.5, 3.5, 6)))
    words = np.array(["lunch", "prize"])[clues]
    return [
        " ".join(
            f"{word}{'abcdef'[n]} {''.join(rng.choice(list('ghijklmn'), 4))}"
            for n, word in enumerate(row)
        )
        for row in words
    ], np.where(is_spam, "spam", "ham")


@pytest.mark.parametrize("precision", [0.9, {"spam": 0.9}], ids=str)
def test_a_chosen_precision_is_reached_on_new_documents(precision, tmp_path):
    textclf.train(*noisy(3_000, 0), precision=precision).save(tmp_path / "m")
    (texts, truths), model = noisy(3_000, 1), textclf.load(tmp_path / "m")
    answers, (record,) = np.array(model.predict(texts)), model.info["precision"]
    given = answers == "spam" if record["label"] else answers != "unsure"
    assert (answers == truths)[given].mean() == pytest.approx(0.91, abs=0.025)
    assert given.mean() == pytest.approx(record["covered"], abs=0.06)
    assert record["interval"][0] < record["reached"] < record["interval"][1]


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        ("positive=0.99", "too few"),
        ("0.98", "Too few"),
        ("nope=0.5", "no label"),
        ("1.5", "between"),
    ],
)
def test_a_precision_that_cannot_be_told_is_refused(wanted, message):
    assert (
        message in run("train", REVIEWS, "--precision", wanted, "--start-from=none", status=1).err
    )


def test_the_command_reports_the_precision_reached():
    out = run("train", REVIEWS, "--precision", "0.8").out
    assert "says 'unsure' below" in out and "Precision in validation" in out and "covers" in out


def test_tuning_keeps_the_defaults_on_noise(reviews):
    labels = random.Random(0).choices("ab", k=200)
    assert textclf.train(reviews, labels, tune=True).info["tuning"]["chosen"] == {}


def test_each_face_has_every_setting():
    assert OPTIONS.keys() <= {parameter.name for parameter in cli.commands["train"].params}
    parameters = clone(TextClassifier(max_terms=9)).get_params()
    assert parameters.keys() ^ OPTIONS.keys() == {"seed", "random_state"}
    assert parameters["max_terms"] == 9


@pytest.fixture(scope="module")
def matrix(reviews):
    y = np.array([d.label for d in reviews])
    return TfidfVectorizer().fit_transform([d.text for d in reviews]), y


def learned(estimator):
    return estimator.scales_ if hasattr(estimator, "scales_") else estimator.network_.weights[0]


@pytest.mark.parametrize("kind", [Perceptron, SoftmaxMLP, EvidenceWeighting])
class TestEstimators:
    def test_weights_that_sum_to_one_change_nothing(self, kind, matrix):
        np.testing.assert_allclose(
            learned(kind().fit(*matrix, np.full(200, 1 / 200))),
            learned(kind().fit(*matrix)),
            rtol=1e-5,
            atol=1e-7,
        )

    def test_repeated_entries_add_up(self, kind, matrix):
        X, y = matrix[0].sorted_indices(), matrix[1]
        halves = sparse.csr_matrix(
            (X.data.repeat(2) / 2, X.indices.repeat(2), 2 * X.indptr), X.shape
        )
        np.testing.assert_array_equal(learned(kind().fit(halves, y)), learned(kind().fit(X, y)))
        assert halves.nnz == 2 * X.nnz

    def test_many_labels_bring_no_warning(self, kind, matrix):
        with warnings.catch_warnings(action="error"):
            kind().fit(matrix[0], np.arange(200) % 150)


def test_balanced_classes_heed_sample_weights(matrix):
    X, y = matrix
    weighted = Perceptron(class_weight="balanced").fit(X, y, np.where(y == "positive", 8, 1))
    np.testing.assert_allclose(weighted.coef_, Perceptron().fit(X, y).coef_)


def test_rows_of_no_weight_change_nothing(reviews):
    texts, y = [d.text for d in reviews], [d.label for d in reviews]
    extra = TextClassifier().fit([*texts, "wonderful"], [*y, "third"], [1] * 200 + [0])
    assert extra.model_.as_bytes() == TextClassifier().fit(texts, y).model_.as_bytes()
