from dataclasses import dataclass, replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime

import textclf
from textclf.core.calibration import Calibration, _Problem
from textclf.features import sequences
from textclf.model import Block, Model, Nested


@dataclass
class Shouting(Block, kind="shouting"):
    push: np.ndarray

    def scores(self, batch):
        return np.outer([d.text.count("!") for d in batch.documents], self.push)

    def known(self, batch):
        return np.array(["!" in d.text for d in batch.documents])

    def credit(self, batch, direction, credit):
        credit.terms["shouting", True] += self.scores(batch)[0] @ direction

    def save(self, folder):
        folder.put("push", self.push)

    @classmethod
    def load(cls, folder):
        return cls(folder.array("push", float, folder.labels))


def with_block(model, block, weight):
    weights = np.append(model.calibration.weights, weight)
    calibration = replace(model.calibration, weights=weights)
    return replace(model, blocks=[*model.blocks, block], calibration=calibration)


def adds_up(why):
    return why.bias + sum(c.value for c in why.contributions) == pytest.approx(why.score, abs=1e-6)


def test_a_new_kind_of_block_predicts_explains_saves_and_loads(review_model, tmp_path):
    with_block(review_model, Shouting(np.array([1.0, 0])), 10).save(tmp_path / "m")
    model = textclf.load(tmp_path / "m")
    assert model.predict(["wonderful", "wonderful!!"]) == ["positive", "negative"]
    why = model.explain("wonderful!!")
    assert why.contributions[0] == ("shouting", 20, True) and adds_up(why)
    assert model.top_words("positive") == review_model.top_words("positive")


def test_a_new_kind_of_block_is_shown_a_mails_passages():
    shouting = Model(
        ["ham", "spam"],
        [Shouting(np.array([-1.0, 0]))],
        Calibration(np.ones(1), np.array([1.0, 0])),
        np.full(2, 0.5),
    )
    assert shouting.explain("a " * 300 + "!!").passage is None
    quiet = replace(shouting, blocks=[Shouting(np.array([0.0, 1]))])
    assert quiet.predict([textclf.Document("", "a", hidden="! " * 9)]) == ["spam"]


def test_a_whole_model_is_a_block_with_its_labels_mapped(reviews):
    own = textclf.train(reviews, [n % 3 for n in range(200)])
    nested = Nested(textclf.load("sentiment"), np.array([[1.0, 0, 0], [0, 0, 1]]))
    model = Model.from_bytes(with_block(own, nested, 50).as_bytes(), "")
    assert model.predict(["awful, a waste", "excellent, I love it"]) == [0, 2]
    assert adds_up(model.explain("awful, a waste"))
    assert model.lexicon.find("awful", 1)[0].label == 0


@pytest.mark.parametrize(
    "options", [{}, {"activation": "tanh"}, {"hidden": (4, 4)}, {"hidden": 4095}], ids=str
)
def test_every_mlp_has_naive_bayes_beside_it_on_the_same_terms(reviews, options):
    model = textclf.train(
        reviews[:20], model="mlp", epochs=1, ngrams=1, start_from="none", **options
    )
    mlp, bayes = Model.from_bytes(model.as_bytes(), "").blocks
    assert mlp.terms is bayes.terms and bayes.network.is_linear and bayes.network.weights[0].any()


def test_a_text_is_tokenized_once(monkeypatch, mail_file, reviews):
    calls, tokenize = [], sequences.tokenize
    models = (
        textclf.load(mail_file),
        textclf.train(reviews, model="mlp", epochs=1, start_from="none"),
    )
    monkeypatch.setattr(sequences, "tokenize", lambda *all: calls.append(all) or tokenize(*all))
    for model in models:
        model.explain("Lunch on Friday? " * 100)
    assert len(calls) == len(models)


@pytest.mark.parametrize("several", [False, True])
def test_the_calibrations_gradient(several):
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(3, 50, 4))
    targets = rng.random((50, 4)) < 0.3 if several else rng.integers(0, 4, 50)
    problem = _Problem(scores - scores.mean(axis=2, keepdims=True), targets, rng.random(50))
    point = rng.random(8) + 0.1
    expected = approx_fprime(point, lambda p: problem.loss(p)[0])
    np.testing.assert_allclose(problem.loss(point)[1], expected, atol=1e-4)
