"""The few CSS properties that can hide text, and what they make of an element."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

Colour = tuple[float, ...]  # Red, green, blue and opacity, each from 0 to 1.
Declaration = tuple[bool, str, Any]  # Whether it is !important, the property, and its value.

SMALLEST_TEXT = 3  # Pixels.
FAINTEST_TEXT = 0.09  # Its greatest difference from the background, in any of red, green and blue.
FAR_LEFT, FAR_RIGHT = -500, 3_000  # Pixels. Moved this far, it is off the screen.
PIXELS = {"px": 1, "": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 38, "mm": 3.8, "rem": 16}
PIXELS |= {"vw": 8, "vh": 8}
FONT_SIZES = {"em": 1, "%": 0.01, "ex": 0.5, "ch": 0.5}  # Units that multiply the parent's size.
LENGTH = re.compile(r"(?:calc\()?([-+]?(?:\d++\.?\d*+|\.\d++)(?:e[-+]?\d++)?)([a-z%]*+)\)?")
DISPLAYS = re.compile(r"none|block|flex|grid|contents|initial|unset|(?:inline|table|list|flow).*")
ERASERS = "transform", "filter", "clip", "clip-path"
ERASING = re.compile(
    r"(?:scale[xy]?|opacity|circle)\((?:0|0?\.0\d*)(?:px|%)?[ ,)]|inset\((?:[5-9]\d|100)%"
    r"|rect\((?:[01](?:px)?[ ,]*){4}\)|translate[xy]?\((?:[^,]*, ?)?-?\d{4}"
)
COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
ESCAPE = re.compile(r"\\(?:0{0,4}([2-7][0-9a-f])\s?|(.))")
PIECE = re.compile(r"[^\s(]++(?:\([^)]*+\)?)?")
LONGEST_VALUE = 100


class Look(NamedTuple):
    """What an element hands down to its text and its children."""

    is_gone: bool = False  # No child can undo this.
    is_invisible: bool = False
    size: float = 16.0
    opacity: float = 1.0
    ink: Colour = (0, 0, 0, 1)
    paper: Colour | None = (1, 1, 1, 1)  # None for a picture.

    @property
    def is_seen(self) -> bool:
        pairs = zip(self.ink[:3], self.paper or (), strict=False)
        contrast = max([abs(ink - paper) for ink, paper in pairs], default=1)
        is_faint = contrast * self.ink[3] * self.opacity < FAINTEST_TEXT
        return not (self.is_gone or self.is_invisible or self.size < SMALLEST_TEXT or is_faint)

    def styled(self, style: Mapping[str, Any]) -> "Look":
        size, share = style.get("font-size", (0, 1))
        paper = style.get("background-color", (0, 0, 0, 0))
        paper = style.get("color", self.ink) if paper == "currentcolor" else paper
        return Look(
            self.is_gone or _is_removed(style),
            style.get("visibility", self.is_invisible),
            size + share * self.size,
            self.opacity * style.get("opacity", 1),
            style.get("color", self.ink),
            None if style.get("background-image") else _laid_over(paper, self.paper),
        )


def _laid_over(top: Colour, bottom: Colour | None) -> Colour | None:
    if top[3] in (0, 1) or bottom is None:
        return top if top[3] == 1 else bottom
    return tuple(top[3] * own + (1 - top[3]) * old for own, old in zip(top, bottom, strict=True))


def _is_removed(style: Mapping[str, Any]) -> bool:
    display, get = style["display"], style.get
    if display == "none" or any(map(get, ERASERS)):
        return True
    sizes = "height", "max-height", "width", "max-width", "line-height"
    is_box = get("position") in ("absolute", "fixed") or not display.startswith(("inline", "table"))
    is_box = is_box or display.startswith("inline-")
    if is_box and get("overflow") and min(get(name, 9) for name in sizes) <= 1:
        return True
    shifts = [get("margin-left", 0), *(get(name, 0) * is_box for name in ("margin-top", "indent"))]
    if get("position", "static") != "static":
        shifts += [get("left", 0), get("top", 0), -get("right", 0), -get("bottom", 0)]
    return not FAR_LEFT < min(shifts) <= max(shifts) < FAR_RIGHT


def declarations(block: str) -> tuple[Declaration, ...]:
    return _remembered(block) if len(block) < 1_000 else tuple(_declarations(block))


@lru_cache(maxsize=4096)
def _remembered(block: str) -> tuple[Declaration, ...]:
    return tuple(_declarations(block))


def _declarations(block: str) -> Iterator[Declaration]:
    """Those that matter here. One with a value that is not valid is skipped, as a browser does."""
    block = COMMENT.sub(" ", block.lower())
    if "\\" in block:
        block = ESCAPE.sub(lambda match: match[2] or chr(int(match[1], 16)).lower(), block)
    for line in block.split(";"):
        name, _, value = line.partition(":")
        if (name := name.strip()) in READERS:
            value, _, flag = value.partition("!")
            for key, parsed in _parsed(name, value.strip()[:LONGEST_VALUE]):
                yield flag.strip() == "important", key, parsed


@lru_cache(maxsize=4096)
def _parsed(name: str, value: str) -> list[tuple[str, Any]]:
    return [pair for pair in READERS[name](value).items() if pair[1] is not None]


def _font_size(value: str) -> tuple[float, float] | None:
    """Pixels, and a share of the parent's size."""
    if match := LENGTH.fullmatch(value):
        number, unit = float(match[1]), match[2]
        size = number * PIXELS.get(unit, 0), number * FONT_SIZES.get(unit, 0)
        return size if number >= 0 and (unit in PIXELS or unit in FONT_SIZES) else None
    return (16, 0) if value.endswith(("small", "medium", "large", "initial")) else None


def _pixels(value: str) -> float | None:
    if not (match := LENGTH.fullmatch(value)):
        return None
    return float(match[1]) * PIXELS.get(match[2], 8 if match[2] == "%" else 16)


def _opacity(value: str) -> float | None:
    match = LENGTH.fullmatch(value)
    return min(max(float(match[1]) / (100 if match[2] else 1), 0), 1) if match else None


def _colour(value: str) -> Colour | None:
    from tinycss2.color4 import parse_color

    with suppress(NotImplementedError, AttributeError, ArithmeticError, ValueError):
        return tuple(min(max(part, 0), 1) for part in parse_color(value).to("srgb"))
    return None


def _paper(value: str) -> Colour | str | None:
    return value if value == "currentcolor" else _colour(value)


def _background(value: str) -> dict[str, Any]:
    colours = filter(None, map(_paper, PIECE.findall(value)[:6]))
    return {"background-color": next(colours, None), "background-image": _is_picture(value)}


def _is_picture(value: str) -> bool:
    return "url(" in value or "gradient(" in value


def _font(value: str) -> dict[str, Any]:
    words = (word for word in re.split(r"[\s/]+", value) if not re.fullmatch("[1-9]00", word))
    return {"font-size": next(filter(None, map(_font_size, words)), None)}


def _margin(value: str) -> dict[str, Any]:
    sides = [*map(_pixels, value.split()[:4])] or [None]
    return {"margin-top": sides[0], "margin-left": sides[(0, 1, 1, 3)[len(sides) - 1]]}


def _sets(key: str, parse: Callable[[str], Any]) -> Callable[[str], dict[str, Any]]:
    return lambda value: {key: parse(value)}


_LENGTHS = "height max-height width max-width left top right bottom margin-left margin-top"
_CLIPS = {"visible": False, "hidden": True, "clip": True, "auto": True, "scroll": True}.get
READERS: dict[str, Callable[[str], dict[str, Any]]] = {
    "display": _sets("display", lambda value: value if DISPLAYS.fullmatch(value) else None),
    "visibility": _sets("visibility", {"visible": False, "hidden": True, "collapse": True}.get),
    "opacity": _sets("opacity", _opacity),
    "color": _sets("color", _colour),
    "-webkit-text-fill-color": _sets("color", _colour),
    "background-color": _sets("background-color", _paper),
    "background-image": _sets("background-image", _is_picture),
    "background": _background,
    "font-size": _sets("font-size", _font_size),
    "font": _font,
    "line-height": _sets("line-height", lambda value: 0 if _pixels(value) == 0 else 9),
    "position": _sets("position", str),
    "margin": _margin,
    "text-indent": _sets("indent", _pixels),
    **{name: _sets(name, _pixels) for name in _LENGTHS.split()},
    **{name: _sets("overflow", _CLIPS) for name in ("overflow", "overflow-x", "overflow-y")},
    **{name: _sets(name, lambda value: bool(ERASING.search(value))) for name in ERASERS},
}
