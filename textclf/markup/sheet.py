"""A page's style sheets: selectors of tags, classes and ids, and of what lies inside them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from textclf.markup.styles import COMMENT, Declaration, declarations

BLOCK = re.compile(r"([^{}]*+)([{}]|\Z)")
NAME = re.compile(r"[.#]?[\w-]++|\*")
SELECTOR = re.compile(r"(?:[.#]?[\w-]++|[*\s>])++")
WIDTH = re.compile(r"(min|max)-(?:device-)?width\s*+:\s*+(\d{1,5})")
OTHER_MEDIA = re.compile(r"print|speech|dark|not\b")
SCREEN_WIDTH = 800
MOST_STEPS = 300_000  # Elements times rules has no bound of its own. Real pages take under 30,000.


class Rule(NamedTuple):
    rank: tuple[int, ...]  # Its specificity, then its place.
    own: frozenset[str]  # Names such as "p", ".intro" and "#top", that the element must have.
    above: list[str]  # And those that its ancestors must have.
    declarations: tuple[Declaration, ...]


class Sheet:
    def __init__(self, css: str) -> None:
        self._rules: dict[str, list[Rule]] = defaultdict(list)
        self._steps = 0
        self.has_ancestors = False  # Whether any rule asks what an element lies inside.
        for place, (selectors, block) in enumerate(_rules_in(css)):
            found = tuple({one[:2]: one for one in declarations(block)}.values())
            for selector in filter(SELECTOR.fullmatch, selectors.split(",") if found else ()):
                self._add(selector, place, found)
        self.has_rules = bool(self._rules)

    def _add(self, selector: str, place: int, found: tuple[Declaration, ...]) -> None:
        *outer, last = selector.replace(">", " ").split() or ["?"]
        own = NAME.findall(last) or [last]
        above = [
            name for name in NAME.findall(" ".join(outer)) if name not in ("*", "html", "body")
        ]
        rank = selector.count("#"), selector.count("."), len(outer) - (own == ["*"]), place
        self.has_ancestors |= bool(above)
        self._rules[own[-1]].append(Rule(rank, frozenset(own), above, found))

    def matching(self, names: Collection[str], open_names: Mapping[str, int]) -> list[Rule]:
        """The rules for an element with these names, weakest first."""
        if self._steps > MOST_STEPS:
            return []
        rules = [rule for name in names for rule in self._rules.get(name, ())]
        self._steps += sum(len(r.own) + len(r.above) + len(r.declarations) for r in rules)
        found = (r for r in rules if r.own.issubset(names) and all(map(open_names.get, r.above)))
        return sorted(found, key=lambda rule: rule.rank)


def _rules_in(css: str) -> Iterator[tuple[str, str]]:
    """Selectors and their declarations, but for those under a condition that a screen fails."""
    heads: list[tuple[str, bool]] = [("", True)]
    css = COMMENT.sub(" ", css.lower()).replace("<!--", "").replace("-->", "")
    for text, brace in BLOCK.findall(css):
        if brace == "{":
            head = text.rpartition(";")[2].strip()
            heads.append((head, heads[-1][1] and (head[:1] != "@" or _fits_a_screen(head))))
        elif len(heads) > 1:
            head, applies = heads.pop()
            if applies and head[:1] != "@":
                yield head, text


def _fits_a_screen(condition: str) -> bool:
    widths = WIDTH.findall(condition)
    fits = all((int(width) <= SCREEN_WIDTH) == (side == "min") for side, width in widths)
    return (
        condition.startswith(("@media", "@supports")) and fits and not OTHER_MEDIA.search(condition)
    )
