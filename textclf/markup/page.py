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
ADDRESS = re.compile(r"""\A\s*+href="[^"]*+"(?=\s|\Z)(?!\s*+=)""", re.I)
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
LINE_ENDS = BLOCKS | {"br"}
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
    start, end = elements.start, elements.end
    for raw_tag, raw, tag, attributes, text in zip(*[iter(pieces[1:])] * 5, strict=True):
        if tag:
            was_gone = elements.is_gone
            if (tag := tag.lower())[0] == "/":
                end(tag := tag[1:])
            elif tag != "br":
                start(tag, attributes)
            if tag in LINE_ENDS and not (was_gone and elements.is_gone):
                seen.append("\n")
            elif tag == "a":
                marks.append((attributes, len(seen)))
        elif raw_tag and raw_tag.lower() in ("textarea", "xmp"):
            text = raw + text
        if text:
            if elements.is_seen or (text.isspace() and not elements.is_gone):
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
    return "\n".join(map(" ".join, filter(None, map(str.split, text.split("\n")))))


def _unescaped(text: str) -> str:
    return html.unescape(LONG_NUMBER.sub(r"&#0\1", text) if "&#" in text else text)


# Its tag and its names for selectors; its look, and whether that is seen or gone; and where on the
# stack the innermost block is, and the innermost table. A plain tuple is made much sooner.
_Element = tuple[str, frozenset[str], Look, bool, bool, int, int]


class _Elements:
    """The open elements. Each is pushed and popped once, and never searched for."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._stack: list[_Element] = [("", frozenset(), Look(), True, False, 0, 0)]
        self._places: dict[str, list[int]] = defaultdict(list)
        self._described: dict[tuple[str, str], Described] = {}
        self._names: Counter[str] = Counter()
        self.is_seen, self.is_gone = True, False

    def start(self, tag: str, attributes: str) -> None:
        places, stack = self._places, self._stack
        for other in ENDS.get(tag, ()):
            if places[other]:
                self.end(other, is_implied=True)
        if (is_block := tag in BLOCKS) and places["p"]:
            self.end("p")
        if tag in EMPTY:
            return
        (_, _, look, _, _, block, table), place = stack[-1], len(stack)
        names, given, inline = self._described.get((tag, attributes)) or self._describe(
            tag, attributes
        )
        if self._sheet.has_rules:
            for rule in self._sheet.matching(names, self._names):
                given += rule.declarations
            if self._sheet.has_ancestors:
                self._names.update(names)
        if inline or len(given) > 1 or given[0][2] == "none":  # The first is its `display`.
            look, self.is_seen, self.is_gone = _styled(look, given + inline)
        block, table = place if is_block else block, place if tag == "table" else table
        stack.append((tag, names, look, self.is_seen, self.is_gone, block, table))
        places[tag].append(place)

    def _describe(self, tag: str, attributes: str) -> "Described":
        own = attributes if len(self._described) < MOST_STYLES else ""
        own = ADDRESS.sub("href", own) if tag == "a" else own  # Else no two links would be alike.
        described = (_remembered if len(own) < 1_000 else _describe)(tag, own)
        return self._described.setdefault((tag, attributes), described)

    def end(self, tag: str, is_implied: bool = False) -> None:
        """As in a browser, no end tag reaches out of a table, nor a span's out of a block."""
        if not (places := self._places.get(tag)) or tag in ("body", "html"):
            return
        stack, place = self._stack, places[-1]
        crosses = tag in TABLE_PARTS if is_implied else tag in BLOCKS or tag in FORMATTING
        if place < (stack[-1][6] if crosses else stack[-1][5]):
            return
        while len(stack) > place:
            element = stack.pop()
            self._places[element[0]].pop()
            if self._sheet.has_ancestors:
                self._names.subtract(element[1])
        self.is_seen, self.is_gone = stack[-1][3:5]


@lru_cache(maxsize=1024)
def _styled(parent: Look, cascade: tuple[Declaration, ...]) -> tuple[Look, bool, bool]:
    look = parent.styled({name: value for _, name, value in sorted(cascade, key=itemgetter(0))})
    return look, look.is_seen, look.is_gone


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


_remembered = lru_cache(maxsize=8_192)(_describe)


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
