"""One pass over a page's tags, sorting its text into seen and hidden."""

import html
import re
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from textclf.markup.sheet import Sheet
from textclf.markup.styles import Declaration, Look, declarations

# Whatever starts to match goes on to its end or to the page's, so that nothing is scanned twice.
_ATTRIBUTES = r"""(?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?)?)*+"""
TAG = re.compile(
    rf"""<(?: !--(?:-?>|.*?(?:--!?>|\Z))
        | (script|style|title|iframe|noembed|noframes|textarea|xmp)(?=[\s/>]){_ATTRIBUTES}>?
          (.*?)(?=</\1[\s/>]|\Z)
        | (/?[a-z][^\s/>]*+)({_ATTRIBUTES})>?
        | [!?/][^>]*+>? )""",
    re.I | re.S | re.X | re.A,
)
ATTRIBUTE = re.compile(r"""([^\s/=]++)(?:\s*+=\s*+(?:"([^"]*+)"?|'([^']*+)'?|(\S*+)))?""")
TITLE, TITLE_END = re.compile("<title>", re.I), re.compile("</title", re.I)
LONG_NUMBER = re.compile(r"&#0*+(\d{0,8})\d*+(?<=\d)")  # Python refuses one of 4,300 digits.
MOST_STYLES, LONGEST_CSS = 5_000, 200_000  # Far above real mail. They bound the costliest work.
MOST_LINKS, LONGEST_LINK = 100, 500
LINK_HOST = re.compile(r"""=["']?https?://([\w.-]{1,100})""", re.A)


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


TABLE_PARTS = _names("table tbody thead tfoot tr td th caption")
BLOCKS = TABLE_PARTS | _names(
    "p div li dd dt dl ul ol h1 h2 h3 h4 h5 h6 hr blockquote pre center option section article main"
    " header footer nav aside address form button fieldset figure figcaption details dialog"
)
EMPTY = _names("br hr img meta link input area base col embed param source track wbr head")
NEVER_SHOWN = _names("template datalist rp")
FORMATTING = _names("a b big code em font i s small strike strong tt u")
ENDS = {"li": ("li",), "td": ("td", "th"), "th": ("td", "th"), "tr": ("tr",), "a": ("a",)}
ENDS |= {"dd": ("dd", "dt"), "dt": ("dd", "dt"), "option": ("option",)}


class Page(NamedTuple):
    seen: str
    hidden: str
    links: list[tuple[str, str]]  # The attributes and the shown text of the first links.


def read_page(source: str) -> Page:
    if not TITLE_END.search(source):  # Mail programs show what follows an unclosed title.
        source = TITLE.sub("", source)
    pieces = TAG.split(source.replace("\n", " "))
    raw_texts = zip(pieces[1::5], pieces[2::5], strict=True)
    css = " ".join(text for tag, text in raw_texts if tag and tag.lower() == "style")
    elements, (seen, hidden) = _Elements(Sheet(css[:LONGEST_CSS])), ([pieces[0]], [""])
    marks: list[tuple[str, int]] = []  # Where each link starts and ends, in `seen`.
    for raw_tag, raw, tag, attributes, text in zip(*[iter(pieces[1:])] * 5, strict=True):
        if tag:
            was_shown, tag = not elements.look.is_gone, tag.lower()
            if tag[0] == "/":
                elements.end(tag := tag[1:])
            else:
                elements.start(tag, attributes)
            if tag == "a":
                marks.append((attributes, len(seen)))
            if (tag in BLOCKS or tag == "br") and (was_shown or not elements.look.is_gone):
                seen.append("\n")
        elif raw_tag and raw_tag.lower() in ("textarea", "xmp"):
            text = raw + text
        if text:
            if elements.is_seen or (text.isspace() and not elements.look.is_gone):
                seen.append(text)
            else:
                hidden += text, " "
    links = [
        (attributes[:LONGEST_LINK], "".join(seen[start:stop]).strip()[:LONGEST_LINK])
        for (attributes, start), (_, stop) in pairwise([*marks[: 2 * MOST_LINKS], ("", len(seen))])
        if attributes
    ]
    return Page(_tidied(seen), _tidied(hidden), links)


def link_hosts(source: str) -> list[str]:
    return list(dict.fromkeys(LINK_HOST.findall(source)))


def _tidied(pieces: list[str]) -> str:
    text = "".join([_unescaped(piece) if "&" in piece else piece for piece in pieces])
    return "\n".join(" ".join(words) for words in map(str.split, text.split("\n")) if words)


def _unescaped(text: str) -> str:
    return html.unescape(LONG_NUMBER.sub(r"&#0\1", text) if "&#" in text else text)


class _Element(NamedTuple):
    tag: str
    names: frozenset[str]
    look: Look
    is_seen: bool
    block: int  # Where on the stack the innermost block is, and the innermost table.
    table: int


class _Elements:
    """The open elements. Each is pushed and popped once, and never searched for."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._stack = [_Element("", frozenset(), Look(), True, 0, 0)]
        self._places: dict[str, list[int]] = defaultdict(list)
        self._described: dict[tuple[str, str], Described] = {}
        self._names: Counter[str] = Counter()
        self.look, self.is_seen = Look(), True

    def start(self, tag: str, attributes: str) -> None:
        for other in ENDS.get(tag, ()):
            if self._places[other]:
                self.end(other, is_implied=True)
        if self._places["p"] and tag in BLOCKS:
            self.end("p")
        if tag in EMPTY:
            return
        parent, place = self._stack[-1], len(self._stack)
        if (key := (tag, attributes)) not in self._described:
            self._described[key] = _describe(tag, attributes * (len(self._described) < MOST_STYLES))
        names, given, inline = self._described[key]
        for rule in self._sheet.matching(names, self._names):
            given += rule.declarations
        cascade = given + inline
        if len(cascade) > 1 or cascade[0][2] == "none":  # The first is its `display`.
            self.look, self.is_seen = _styled(parent.look, cascade)
        block, table = place if tag in BLOCKS else parent.block, parent.table
        table = place if tag == "table" else table
        self._stack.append(_Element._make((tag, names, self.look, self.is_seen, block, table)))
        self._places[tag].append(place)
        for name in names if self._sheet.has_ancestors else ():
            self._names[name] += 1

    def end(self, tag: str, is_implied: bool = False) -> None:
        """As in a browser, no end tag reaches out of a table, nor a span's out of a block."""
        if not (places := self._places.get(tag)) or tag in ("body", "html"):
            return
        top, place = self._stack[-1], places[-1]
        crosses = tag in TABLE_PARTS if is_implied else tag in BLOCKS or tag in FORMATTING
        if place < (top.table if crosses else top.block):
            return
        while len(self._stack) > place:
            element = self._stack.pop()
            self._places[element.tag].pop()
            for name in element.names if self._sheet.has_ancestors else ():
                self._names[name] -= 1
        self.look, self.is_seen = self._stack[-1][2:4]


@lru_cache(maxsize=1024)
def _styled(parent: Look, cascade: tuple[Declaration, ...]) -> tuple[Look, bool]:
    look = parent.styled({name: value for _, name, value in sorted(cascade, key=itemgetter(0))})
    return look, look.is_seen


Described = tuple[frozenset[str], tuple[Declaration, ...], tuple[Declaration, ...]]


def _describe(tag: str, attributes: str) -> Described:
    """Its names for selectors, the style that its tag and attributes give it, and its own."""
    pairs = reversed(ATTRIBUTE.findall(attributes.lower()))  # Of two with one name, the first wins.
    found = {name: _unescaped("".join(values)) for name, *values in pairs}
    classes = (f".{name}" for name in found.get("class", "").split())
    names = frozenset(["*", tag, "#" + found.get("id", ""), *classes])
    is_hidden = "hidden" in found or tag in NEVER_SHOWN or (tag == "dialog" and "open" not in found)
    display = "table" if tag in TABLE_PARTS else "block" if tag in BLOCKS else "inline"
    display = "none" if is_hidden else "block" if tag in ("body", "html") else display
    given = (False, "display", display), *declarations(_as_css(tag, found))
    return names, given, declarations(found.get("style", ""))


def _as_css(tag: str, found: dict[str, str]) -> str:
    """The attributes that came before CSS. A colour there may lack its #."""
    css = "color:blue;" if tag == "a" and "href" in found else ""
    if tag == "font" and found.get("size"):
        css += "font-size:small;"  # Even size=0 can be read.
    if ink := found.get({"font": "color", "body": "text"}.get(tag, "")):
        css += f"color:#{ink};color:{ink};"
    if tag in TABLE_PARTS or tag == "body":
        if paper := found.get("bgcolor"):
            css += f"background-color:#{paper};background-color:{paper};"
        css += "background-image:url()" * bool(found.get("background"))
    return css
