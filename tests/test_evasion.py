"""The filter judges what the reader sees, however the mail is built."""

import base64
import re

import pytest
from conftest import MAIL, mail_with, rows, run

import textclf
from textclf import limits, profiles
from textclf.features.tokens import words_in
from textclf.markup import read_page
from textclf.readers.mail.mime import parse_mail

SPAM = "Claim your free prize money now"
HAM = " ".join(d.text for d in textclf.read(MAIL / "ham")[:4])[:2_000]
HTML = "Content-Type: text/html\n"
HIDING = [
    *(
        f'<div style="{style}">X</div>'
        for style in (
            *("display:none", "display:block;display:none", "display:none!important;display:block"),
            *("display:none;display:bogus", r"DISPL\61y : /**/ none", "display&#58;none"),
            *("font-size:0", "font-size:1px", "font-size:.01em", "font:0/0 a", "visibility:hidden"),
            *("color:#fff", "color:rgb(254 255 253)", "color:transparent", "opacity:0"),
            *("color:navy;background:#000080", "height:0;overflow:hidden", "text-indent:-9999px"),
            *("max-height:0;overflow:hidden", "position:absolute;left:-9999px"),
            *("margin:0 0 0 -200em", "transform:scale(0)", "clip-path:inset(50%)"),
        )
    ),
    '<table bgcolor="112233"><td><font color=#112233>X</font></table>',
    '<style>.a{display:none}</style><p class="b a">X</p>',
    "<p id=q>X</p><style>@media screen{#q{color:white}}</style>",
    "<style>div .a b{font-size:0}</style><div><p class=a><b>X</b></p></div>",
    '<div style="opacity:0"><p style="opacity:1">X</p></div>',
    "<div hidden><table><td></div>X</table></div>",
    *("<noframes>X</noframes>", "<template><p>X</template>", "<!-- > X -->", "<b title='>X'></b>"),
]
SHOWING = [
    *(
        f'<div style="{style}">X</div>'
        for style in ("display:none;display:block", "color:#fff;background:#333", "height:0")
    ),
    '<div style="font-size:0"><p style="font-size:14px">X</p></div>',
    '<div style="visibility:hidden"><p style="visibility:visible">X</p></div>',
    '<div hidden style="display:block">X</div>',
    '<div style="color:#fff"><a href="#">X</a></div>',
    '<span style="height:0;overflow:hidden">X</span>',
    '<style>.a{display:none}</style><p class=a style="display:block">X</p>',
    "<style>.a{display:none}p.a{display:block}</style><p class=a>X</p>",
    "<style>@media (max-width:480px){.a{display:none}}.dark p{color:#fff}</style><p class=a>X</p>",
    *("<p hidden>no<p>X", "<ul><li hidden>no<li>X</ul>", "<table><td hidden>no<td>X</table>"),
]


@pytest.fixture(scope="module")
def model():
    return textclf.load("spam")


def html_mail(markup):
    return parse_mail(mail_with(markup, "", HTML)).document


@pytest.mark.parametrize("markup", HIDING)
def test_hidden_text_never_counts_toward_ham(model, markup):
    mail = html_mail(f"<p>{SPAM}</p>" + markup.replace("X", re.sub("[<>'-]", "", HAM)))
    assert mail.text == SPAM
    mail.headers = [header for header in mail.headers if header[0] != "hidden-text"]  # It adds.
    assert model.predict_proba([mail]).tolist() == model.predict_proba([SPAM]).tolist()


@pytest.mark.parametrize("markup", SHOWING)
def test_visible_text_is_kept(markup):
    assert read_page(markup).seen == "X"


@pytest.mark.parametrize("markup", HIDING + SHOWING)
def test_a_real_browser_agrees_on_what_shows(page, markup):
    def picture(text):
        frame = '<!doctype html><body><div style="height:200px">{}</div>'
        page.set_content(frame.format(markup.replace("X", text)))
        return page.screenshot(clip={"x": 0, "y": 0, "width": 300, "height": 60})

    if not re.search("font-size:(1px|.01em)|254|bgcolor", markup):  # These leave a faint trace.
        assert (picture("W") != picture("i")) == (read_page(markup).seen == "X")


def test_spam_that_is_taken_for_hidden_is_still_caught(model):
    spam = textclf.read(MAIL / "spam/001.eml")[0].text
    why = model.explain(html_mail(f"<p>Hello</p><div style='opacity:0'>{spam}</div>"))
    assert why.prediction == "spam" and spam.split()[-1] in why.text


@pytest.mark.parametrize("layout", ["{ham} {spam}", "{spam} {ham}", "{ham} {spam} {ham}"])
def test_padded_spam_is_judged_by_its_worst_passage(model, layout):
    spam = " ".join(d.text for d in textclf.read(MAIL / "spam")[:2])
    why = model.explain(layout.format(ham=HAM, spam=spam))
    start, stop = why.passage
    assert why.prediction == "spam" == model.predict([why.text[start:stop]])[0]
    assert why.bias + sum(c.value for c in why.contributions) == pytest.approx(why.score)
    assert all(start <= first < last <= stop for first, last, _ in why.pushes)
    assert model.explain(HAM).passage is None


def test_a_mail_with_a_spam_passage_can_be_taught_as_ham(model, tmp_path):
    spam = " ".join(d.text for d in textclf.read(MAIL / "spam")[:2])
    lesson = textclf.Document("", f"{HAM} {HAM} {spam}", "ham")
    profiles.create(tmp_path / "p", model, "spam")
    with profiles.Profile(tmp_path / "p") as own:
        own.learn([lesson])
        assert (model.predict([lesson]), own.model().predict([lesson])) == (["spam"], ["ham"])


@pytest.mark.parametrize(
    "text",
    [
        SPAM.translate(str.maketrans("aeopcC", "аеорсС")),
        SPAM.translate(str.maketrans("oai", "οαι")),
        *("".join(c + mark for c in SPAM) for mark in "\u0332\u0336\u0331"),
    ],
)
def test_look_alike_letters_are_the_letters_they_look_like(text):
    assert words_in(text) == words_in(SPAM)


@pytest.mark.parametrize("text", ["оса сор а вот", "και το όνομα", "được ọ̀rọ̀ ılık", "ёж usbфлешка"])
def test_real_words_of_other_scripts_stay(text):
    assert words_in(text) == text.split()


def encoded(text):
    return "Content-Transfer-Encoding: base64\n\n" + base64.encodebytes(text.encode()).decode()


def mixed(boundary, *parts):
    inner = "".join(f"--{boundary}\n{part}\n" for part in parts)
    return f"Content-Type: multipart/mixed; boundary={boundary}\n\n{inner}--{boundary}--\n"


def nested(depth, part):
    for level in range(depth):
        part = mixed(f"b{level}x", part)
    return part


PAST_A_LIMIT = {
    "enclosed": lambda: "Content-Type: message/rfc822\n\n" * 51 + encoded(SPAM),
    "nested": lambda: nested(300, HTML + encoded(f"<b>{SPAM}</b><p hidden>{HAM}")),
    "parts": lambda: mixed("b", *["\n"] * 2_001, encoded(SPAM)),
    "headers": lambda: "X-Pad: 0123456789\n" * 60_000 + encoded(SPAM),
    "parameters": lambda: mixed("b", encoded(SPAM)).replace(";", ";" * 50_000, 1),
    "conflict": lambda: mixed("b", encoded(SPAM)).replace("=b", "*=b; boundary*0=b", 1),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_limit_does_not_switch_the_filter_off(model, name):
    message = f"From: a@example.com\nTo: b@example.com\n{PAST_A_LIMIT[name]()}".encode()
    output = run("filter", stdin=message).stdout
    assert b"X-Spam-Flag: YES" in output and output.endswith(message)
    assert rows("predict", "spam", "-", stdin=message)[0]["prediction"] == "spam"
    why = model.explain(parse_mail(message).document)
    assert SPAM in why.text and HAM[:30] not in why.text
    assert why.bias + sum(c.value for c in why.contributions) == pytest.approx(why.score)
    assert ("structure:absurd", 4.0, True) in why.contributions


def test_the_end_of_an_endless_text_is_read():
    mail, past_limit = parse_mail(mail_with("a " * limits.DOCUMENT_BYTES + SPAM))
    assert past_limit and mail.text.endswith(SPAM) and len(mail.text) == limits.DOCUMENT_BYTES


def test_a_forged_wrapper_fools_no_command(tmp_path):
    decoy = "Content-Type: message/rfc822; x-spam-type=original\n\nSubject: Hi\n\nLunch"
    spam = textclf.read(MAIL / "spam/001.eml")[0].text
    message = f"X-Spam-Flag: YES\nFrom: a@b\nTo: c@d\n{mixed('b', encoded(spam), decoy)}".encode()
    run("filter", "--check", stdin=message, status=1)
    assert rows("predict", "spam", "-", stdin=message)[0]["prediction"] == "spam"
    run("learn", tmp_path / "p", "--label", "spam", stdin=message)
    assert spam.split("\n")[0].encode() in (tmp_path / "p").read_bytes()
