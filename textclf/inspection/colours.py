"""A colour for each label, the same wherever and whichever way it is shown."""

from collections.abc import Collection, Sequence
from colorsys import hls_to_rgb
from typing import Any

from textclf.labels import meaning

BLUE, ORANGE, GREY = "60,140,255", "255,130,20", "140,140,150"
BY_MEANING = {
    "positive": BLUE,
    "ham": BLUE,
    "negative": ORANGE,
    "spam": ORANGE,
    "neutral": "60,170,110",
}


def colours_of(names: Sequence[str]) -> list[str]:
    """Red, green and blue, as CSS takes them. Grey is left for a label's not applying."""
    usual = [BY_MEANING.get(meaning(name) or "") for name in names]
    if len(names) == 2:
        is_reversed = usual[1] == ORANGE or usual[0] == BLUE
        return [BLUE, ORANGE] if is_reversed else [ORANGE, BLUE]
    if len(set(usual) - {None}) == len(names):
        return [*map(str, usual)]
    shades = (hls_to_rgb((0.08 + 0.382 * number) % 1, 0.55, 0.8) for number in range(len(names)))
    return [",".join(str(round(255 * part)) for part in shade) for shade in shades]


def colours_by_label(labels: Collection[Any]) -> dict[Any, str]:
    return dict(zip(labels, colours_of([*map(str, labels)]), strict=True))
