import pytest

import textclf
from textclf.readers.mail import signs
from textclf.readers.mail.mime import parse_mail

FROM = "From: Bank <alerts@mail.bank.example.com>\n"
FILLER = " ".join(a + b + "ing" for a in "bcdfghl" for b in "aeiouyr")


def mail(body="Please review your account.", head=FROM):
    raw = f"{head}Subject: Notice\nContent-Type: text/html; charset=utf-8\n\n<p>Hello</p>{body}"
    return parse_mail(raw.encode()).document


def attaching(name):
    head = f"{FROM}Content-Type: multipart/mixed; boundary=b\n\n--b\n\nPlease review it.\n--b\n"
    return parse_mail(
        f"{head}Content-Disposition: attachment; filename={name}\n\nx\n--b--".encode()
    ).document


SHOWN = {
    signs.OTHER_SITE: mail('<a href="https://login.evil.test/x"><b>www.example.com</b></a>'),
    signs.OTHER_DOMAIN: mail(head='From: "help@example.com" <x@evil.test>\n'),
    signs.OTHER_REPLY: mail(head=FROM + "Reply-To: x@evil.test\n"),
    signs.FREE_REPLY: mail(head=FROM + "Reply-To: nobody-at-all@gmail.com\n"),
    signs.BARE_ADDRESS: mail('<a href="http://203.0.113.9/in">Review</a>'),
    signs.LOOKALIKES: mail("Plеase rеview your аccount."),
    signs.HIDDEN: mail(f"<div hidden>{FILLER}</div>"),
    signs.RISKY: attaching("invoice.pdf.EXE"),
}
HONEST = [
    mail('<a href="https://click.example.com/x">https://www.example.com</a>'),
    mail('<a href="https://shop.test/x"><img src=x></a> www.example.com'),
    mail('<a href="https://eur03.safelinks.protection.outlook.com/?u=x">www.example.com</a>'),
    mail(head='From: "Example.com" <news@mail.example.co.uk>\nReply-To: help@example.com\n'),
    mail(head=FROM + "Reply-To: list@lists.test\nList-Id: <a.lists.test>\n"),
    mail("Open http://192.168.1.1/ on the router."),
    mail("Try http://169.254.1.1/ or http://100.64.1.1/ or http://[::1]/ next."),
    mail("Купите новый iPhone и USB кабель"),
    mail(f"<div hidden>A preview {'&zwnj;&nbsp;' * 200}</div>"),
    mail(f"<div hidden>{FILLER}</div><div>{FILLER}</div>"),
    attaching("invoice.pdf"),
]


def signs_of(document):
    return [name for name, _ in document.headers if name in signs.SIGNS]


@pytest.mark.parametrize("sign", signs.SIGNS)
def test_each_sign_is_found_and_counts_toward_spam_by_name(sign):
    assert signs_of(SHOWN[sign]) == [sign]
    why = textclf.load("spam").explain(SHOWN[sign], "spam")
    assert {term: value for term, value, _ in why.contributions}[f"{sign}:yes"] >= 1
    assert textclf.load("spam").lexicon.find(sign, 1)[0].term == f"{sign}:yes"
    assert why.bias + sum(c.value for c in why.contributions) == pytest.approx(why.score)


@pytest.mark.parametrize("number", range(len(HONEST)))
def test_honest_mail_shows_none(number):
    assert signs_of(HONEST[number]) == []


def test_a_trained_model_learns_them():
    links = (
        '<a href="https://example.com">www.example.com</a>',
        '<a href="https://{}.test">www.example.com</a>',
    )
    mails = [mail(f"Note {'x' * n} " + links[n % 2].format("a" * n)) for n in range(1, 41)]
    model = textclf.train(mails, ["spam", "ham"] * 20)
    assert f"{signs.OTHER_SITE}:yes" in [t.term for t in model.top_words("spam", headers=True)]


@pytest.mark.parametrize(
    "host", ["[2606:2800:220:1::1]", "0x5db8d822", "1572395042", "100.128.0.1"]
)
def test_an_address_is_bare_however_it_is_written(host):
    assert signs_of(mail(f'<a href="http://{host}/">Review</a>')) == [signs.BARE_ADDRESS]


def test_a_sender_may_be_named_after_an_address_in_any_country():
    forged, own = (
        f'From: "service@bank.example.de" <x@{d}>\n' for d in ("evil.test", "example.de")
    )
    assert (signs_of(mail(head=forged)), signs_of(mail(head=own))) == ([signs.OTHER_DOMAIN], [])


def test_a_link_names_a_site_unless_its_text_is_a_mail_address():
    site, address = (
        mail(f'<a href="https://evil.test/">{text}</a>')
        for text in ("www.example.com @ once", "help@example.com")
    )
    assert (signs_of(site), signs_of(address)) == ([signs.OTHER_SITE], [])
