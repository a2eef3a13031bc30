"""The text that a reader sees in an HTML mail, and the sites that it links to."""

import re
from html import unescape

BLOCK_TAG = re.compile(
    r"<(?=/?(?:p|div|br|t[rdh]|li|d[td]|h[1-6r]|table|blockquote|pre|center|option|section|article"
    r"|header|footer|address|[uo]l|form|button|(?:fig)?caption)[\s/>])",
    re.I | re.A,
)
NEVER_SHOWN = ["script", "style", "title", "template"]
# Not font-size:0, which layouts put around text that sets its own size again.
HIDDEN = re.compile(r"(?:^|;)\s*display\s*:\s*none", re.I)
LINK_HOST = re.compile(r"""=["']?https?://([\w.-]{1,100})""", re.A)
TAG = re.compile(r"<[^<>]*+>")
ENDLESS_TAG = re.compile(r"""<[a-zA-Z](?:(?:"[^"]*+"|'[^']*+'|[^\s/>])++[\s/]++){1000}""")
TITLE, TITLE_END = re.compile("<title>", re.I), re.compile("</title", re.I)
LARGE = 100_000
MOST_TAGS = 30_000


def visible_text(html: str) -> str:
    text = unescape(TAG.sub(" ", html)) if _is_tangled(html) else _rendered(html)
    return "\n".join(" ".join(words) for words in map(str.split, text.split("\n")) if words)


def link_hosts(html: str) -> list[str]:
    return list(dict.fromkeys(LINK_HOST.findall(html)))


def _is_tangled(html: str) -> bool:
    """An HTML parser's time grows with the square of the nesting, and of a tag's attributes."""
    return len(html) > LARGE and (html.count("<") > MOST_TAGS or bool(ENDLESS_TAG.search(html)))


def _rendered(html: str) -> str:
    from selectolax.lexbor import LexborHTMLParser

    if not TITLE_END.search(html):  # An unclosed title would swallow the whole body.
        html = TITLE.sub("", html)
    page = LexborHTMLParser(BLOCK_TAG.sub("\n<", html.replace("\n", " ")))
    page.strip_tags(NEVER_SHOWN)
    for node in reversed(page.css('body [hidden],body [style*="none" i]')):
        if "hidden" in node.attributes or HIDDEN.search(node.attributes.get("style") or ""):
            node.decompose()
    return page.body.text() if page.body else ""
