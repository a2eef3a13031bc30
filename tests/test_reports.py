import json

import pytest
from conftest import REVIEWS, run
from sklearn import metrics

import textclf
from textclf import Document
from textclf.evaluation.results import wilson_interval
from textclf.reporting.report import render

MARKUP = "<img src=//x.example onerror=alert(1)><script>alert(2)</script>"


def test_figures_equal_scikit_learns(reviews):
    model, unseen = textclf.train(reviews[:120]), reviews[120:]
    result, truths = textclf.evaluate(model, unseen), [d.label for d in unseen]
    predictions = model.predict(unseen)
    assert result.accuracy == metrics.accuracy_score(truths, predictions)
    assert result.macro_f1 == metrics.f1_score(truths, predictions, average="macro")
    assert result.confusion == metrics.confusion_matrix(truths, predictions).tolist()
    area = metrics.roc_auc_score(truths, model.predict_proba(unseen)[:, 1])
    assert result.two_labels.roc_auc == pytest.approx(area)
    confidences = [mistake.probability for mistake in result.mistakes]
    assert confidences and confidences == sorted(confidences, reverse=True)


def test_wilson_interval():
    assert wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)  # Newcombe 1998.


def test_unseen_labels_are_errors_and_are_named(review_file, write):
    path = write("a.csv", "text,label\nwonderful,POSITIVE\nwonderful,mixed\n")
    result = json.loads(run("evaluate", review_file, path, "--json").out)
    assert (result["documents"], result["accuracy"], result["unseen_labels"]) == (2, 0.5, ["mixed"])
    assert "never saw these labels: mixed" in run("evaluate", review_file, path).out


@pytest.mark.parametrize("suffix", ["html", "md"])
def test_no_text_leaves_documents_out(review_file, write, tmp_path, suffix):
    path = write("a.csv", REVIEWS.read_text() + "x,x,wonderful perfect Zanzibar,negative\n")
    report = tmp_path / f"report.{suffix}"
    assert "Zanzibar" in run("evaluate", review_file, path, "--report", report, "--json").out
    assert "Zanzibar" in report.read_text()
    shared = run("evaluate", review_file, path, "--report", report, "--json", "--no-text").out
    assert "Zanzibar" not in report.read_text() + shared and "Training curve" in report.read_text()


@pytest.fixture(scope="module", params=[2, 77])
def hostile(request):
    labels = [f"{MARKUP}$x^{{{n}$|" for n in range(request.param)] * 6
    header = [(MARKUP.replace(" ", ""), "word")]
    documents = [
        Document(MARKUP, f"{MARKUP} w{labels.index(x)}q {n}", x, header)
        for n, x in enumerate(labels)
    ]
    model = textclf.train(documents)
    return model, textclf.evaluate(model, documents, labels[1:] + labels[:1])


@pytest.mark.parametrize("width", [1200, 360])
def test_the_report_in_a_browser(page, hostile, write, width):
    path = write("report.html", render(hostile[1], "html", MARKUP))
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(path.as_uri())
    assert (page.problems, page.requests) == ([], [path.as_uri()])
    assert page.locator("img, script").count() == 0 and page.locator("svg").count() >= 3
    assert page.inner_text("h1") == MARKUP and MARKUP in page.locator(".text").first.inner_text()
    assert page.locator("mark").count() > 0
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_markup_stays_text_in_markdown_and_notebooks(page, hostile):
    model, result = hostile
    markdown = render(result, "md", "[link](http://x.example)")
    assert "<img" not in markdown and "\\[link\\](http\\://" in markdown and "$\\|" in markdown
    page.set_content(model.explain(MARKUP + " w1q")._repr_html_())
    assert page.locator("img, script").count() == 0 and MARKUP in page.inner_text("body")
