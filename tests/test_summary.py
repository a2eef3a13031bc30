import json
import random
import shutil
import subprocess
from collections import Counter

import openpyxl
import pandas as pd
import pytest
from conftest import MAIL, rows, run
from test_reports import MARKUP
from test_several_labels import tickets

import textclf
from textclf.reporting.findings import headline

PRAISE = "The {} is lovely.", "I love the {}!", "Great {}, really excellent.", "The {} was perfect."
BLAME = (
    "The {} is terrible.",
    "I hate the {}.",
    "It&#39;s a shame that the {} is so poor.",
    "My {} was awful.",
)
PLANTED = [
    "It reeked of mildew.",
    "Horrible smell of mildew when I opened it.",
    "It stinks, a terrible mildew smell.",
    "The smell was disgusting.",
]


@pytest.fixture(scope="module")
def model():
    return textclf.load("sentiment")


@pytest.fixture(scope="module")
def frame():
    """The North complains more, and alone about its lids. All complaints praise the colour."""
    rng, found = random.Random(0), []
    for n in range(900):
        shop = "Kiosk" if n < 4 else ("North", "South", "East")[n % 3]
        if is_bad := shop == "Kiosk" or rng.random() < (0.5 if shop == "North" else 0.2):
            topics = ["handle", "delivery", "battery", *["lid", "lids"] * (shop == "North")]
            text = " ".join(rng.choice(BLAME).format(rng.choice(topics)) for _ in range(2))
        else:
            text = rng.choice(PRAISE).format(rng.choice(["price", "design"]))
        day = pd.Timestamp("2026-01-05") + pd.Timedelta(days=n // 15)
        found.append(
            (f"r{n}", f"{text} The colour is nice.", shop, 1 if is_bad else 5, f"{day:%d/%m/%Y}")
        )
    found += [("blank", "", "East", 3, ""), ("odd", "xqzt vbnm", "East", 3, "")]
    return pd.DataFrame(found, columns=["id", "review", "shop", "rating", "day"])


@pytest.fixture(scope="module")
def table(frame, tmp_path_factory):
    frame.to_csv(path := tmp_path_factory.mktemp("summary") / "shops.csv", index=False)
    return path


def summary(*arguments):
    return json.loads(run("summary", *arguments, "--json").out)


@pytest.fixture(scope="module")
def found(table):
    return summary("sentiment", table, "--by", "shop", "--by", "day")


def test_the_counts_equal_predicts(table, found):
    counts = Counter(row["prediction"] for row in rows("predict", "sentiment", table))
    assert found["counts"] | {"unsure": found["unsure"], None: found["empty"]} == counts
    assert (
        found["documents"] == 902 == sum(g["documents"] for g in found["groups"]["shop"].values())
    )


def test_groups_are_worst_first_and_a_small_one_does_not_win(found):
    shops = found["groups"]["shop"]
    assert [next(iter(shops)), list(shops)[-1]] == ["North", "Kiosk"]
    assert (
        shops["North"]["differs"]
        and shops["North"]["direction"] == 1
        and shops["Kiosk"]["uncertain"]
    )
    assert [theme["name"][:3] for theme in shops["North"]["themes"]["negative"]] == ["lid"]


def test_dates_give_a_trend(found, model):
    assert found["periods"] == {"day": "week"} and list(found["groups"]["day"])[:2] == [
        "2026-01-05",
        "2026-01-12",
    ]
    dated = pd.DataFrame(
        {"text": "so good", "at": ["2025-01-31T23:00:00-05:00", "2025-12-01 10:00"]}
    )
    assert list(textclf.summarize(model, dated, by="at").groups["at"]) == ["2025-01", "2025-12"]
    with pytest.raises(textclf.TextclfError, match="day or the month"):
        textclf.summarize(model, dated.assign(at=["01/02/2025", "03/04/2025"]), by="at")


def test_themes_are_topics_of_the_sentences_that_carry_the_label(found, frame, model):
    themes = found["themes"]["negative"]
    assert {theme["name"].rstrip("s") for theme in themes} == {
        "handle",
        "delivery",
        "battery",
        "lid",
    }
    texts = frame.set_index("id").review.str.replace("&#39;", "'")
    texts = texts[[answer == "negative" for answer in model.predict(frame.review)]]
    for theme in themes:
        assert theme["documents"] == texts.str.contains(theme["name"].rstrip("s")).sum()
        assert len({quote["text"] for quote in theme["quotes"]}) == len(theme["quotes"]) > 0
        assert all(q["text"] in texts[q["id"]] and q["text"][-1] in ".!" for q in theme["quotes"])


def test_it_says_how_well_the_ratings_agree(found):
    agreement = found["agreement"]
    assert agreement["meanings"] == {"1": "negative", "3": "", "5": "positive"}
    assert agreement["documents"] == 900 and agreement["share"] > 0.95


def test_where_and_python_agree(table, frame, model):
    narrow = summary(
        "sentiment", table, "--where", "shop=north", "--where", "shop=East", "--top", "2"
    )
    result = textclf.summarize(
        model, frame, text_column="review", where={"shop": ["North", "East"]}, top=2
    )
    assert (
        narrow["counts"] == result.counts
        and result.documents == frame.shop.isin(["North", "East"]).sum()
    )
    assert result.to_frame().label.value_counts()["negative"] == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--by nope", "Its columns are: id, review"),
        ("--where shop=Mars", "Kiosk, "),
        ("--label-column shop", "No value in"),
        ("--report a.pdf", ".html"),
    ],
)
def test_bad_input_names_the_fix(table, options, message):
    assert message in run("summary", "sentiment", table, *options.split(), status=1).err


def test_a_column_of_many_values_shows_the_largest(table):
    assert "30 largest groups; 872 more" in run("summary", "sentiment", table, "--by", "id").out


def test_mail_several_labels_and_next_to_nothing(model):
    mail = summary("spam", MAIL, "--by", "label", "--by", "date")
    assert mail["focus"] == "spam" == next(iter(mail["groups"]["label"])) and mail["themes"]["spam"]
    texts, labels = zip(*tickets(300), strict=True)
    several = textclf.summarize(textclf.train(texts, labels), texts)
    assert several.counts == Counter(label for some in labels for label in some)
    for few in [""], ["good"], ["xqzt", "The lid is bad"]:
        assert textclf.summarize(model, few, by="label").documents == len(few)


def test_random_groups_are_seldom_marked(frame, model):
    def is_any_marked(seed):
        dealt = frame.assign(lot=random.Random(seed).choices("abcdefgh", k=len(frame)))
        return any(
            g.differs for g in textclf.summarize(model, dealt, by="lot").groups["lot"].values()
        )

    assert sum(map(is_any_marked, range(60))) < 6


@pytest.mark.parametrize("group", ["Tops", "Bottoms", "Intimate"])
def test_a_planted_complaint_is_found(corpora, model, group):
    clothes, rng = pd.read_csv(corpora / "as-published/clothing-reviews.csv.gz"), random.Random(0)
    chosen = clothes[clothes["Department Name"] == group].sample(frac=0.02, random_state=0).index
    clothes.loc[chosen, "Review Text"] = rng.choices(PLANTED, k=len(chosen))
    result = textclf.summarize(model, clothes, by="Department Name")
    own = result.groups["Department Name"][group]
    assert own.differs and "mildew" in own.themes["negative"][0].terms
    assert {"fabric", "size", "mildew"} <= {
        term for t in result.themes["negative"] for term in t.terms
    }


@pytest.fixture(scope="module")
def hostile(frame, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hostile")
    marked = frame.assign(
        shop="=" + frame.shop + MARKUP,
        review=frame.review.str.replace("The ", f"=1+1 {MARKUP} The "),
    )
    marked.to_csv(folder / "a.csv", index=False)
    for name in "s.html", "s.xlsx":
        run("summary", "sentiment", "a.csv", "--by=shop", "--by=day", "--report", name, cwd=folder)
    return folder


def test_the_workbook_keeps_text_as_text(hostile):
    book = openpyxl.load_workbook(hostile / "s.xlsx")
    assert {"Findings", "Shares", "Groups", "Themes", "Quotes"} <= set(book.sheetnames)
    assert book["Groups"]["B2"].value == f"=North{MARKUP}" and book["Groups"]["B2"].data_type == "s"


@pytest.mark.parametrize("width", [1200, 360])
def test_the_page_in_a_browser(page, hostile, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(address := (hostile / "s.html").as_uri())
    assert (page.problems, page.requests) == ([], [address]) and not page.locator(
        "img, script"
    ).count()
    sentences = page.locator(".findings p").all_inner_texts()
    assert len(sentences) == 4 and f"highest in =North{MARKUP}" in sentences[2]
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    if shutil.which("pdftotext"):
        page.pdf(path=hostile / "s.pdf")
        printed = "".join(
            subprocess.check_output(
                ["pdftotext", "-raw", hostile / "s.pdf", "-"], text=True
            ).split()
        )
        assert all("".join(h.split()) in printed for h in page.locator("h2, h3").all_inner_texts())


@pytest.mark.parametrize(
    ("cells", "groups"),
    [
        (["1.2.10", "2.1.12"], ["1.2.10", "2.1.12"]),
        (["Feb 2026", "Jan 2026"], ["2026-01", "2026-02"]),
        (["2026-02", "2026-01"], ["2026-01", "2026-02"]),
        (["14-Jan-26", "06-Jan-26"], ["2026-01-05", "2026-01-12"]),
        (["03.04.2025", "03.12.2025"], ["2025-04", "2025-12"]),
    ],
)
def test_what_is_a_date(model, cells, groups):
    table = pd.DataFrame({"text": "so good", "at": cells})
    assert list(textclf.summarize(model, table, by="at").groups["at"]) == groups


def test_with_several_labels_an_empty_cell_is_compared_too():
    texts, labels = zip(*tickets(300), strict=True)
    model = textclf.train(texts, labels)
    table = pd.DataFrame(
        {"text": texts, "labels": [";".join(x) * (n < 30) for n, x in enumerate(labels)]}
    )
    assert (
        textclf.summarize(model, table).agreement.share == textclf.evaluate(model, table).accuracy
    )


def test_one_day_first_date_does_not_turn_the_others(model):
    table = pd.DataFrame(
        {"text": ["So good"] * 3, "day": ["2023-01-05", "2023-01-06", "25/01/2023"]}
    )
    assert [*textclf.summarize(model, table, by="day").groups["day"]] == [
        "2023-01-02",
        "2023-01-23",
    ]


def test_a_page_for_labels_that_are_numbers(frame, tmp_path):
    table, path = frame.set_axis([*"abcde"], axis=1), tmp_path / "stars.model"
    textclf.train(table["b"], table["d"], start_from="none").save(path)
    table.to_csv(data := tmp_path / "a.csv", index=False)
    run("summary", path, data, "--by", "c", "--report", tmp_path / "a.html")
    assert "North" in (tmp_path / "a.html").read_text()


def test_the_headline_never_rounds_to_all_and_a_chinese_disagreement_is_shown(model):
    table = pd.DataFrame({"text": ["So good"] * 300 + ["太难吃了" * 150], "label": "positive"})
    summary = textclf.summarize(model, table)
    assert "agrees with 'label' 99% of" in headline(summary)[-1]
    assert summary.agreement.disagreements[0].text.startswith("太难吃了" * 90)
