"""The report's curves, as inline SVG that takes its colours from the page."""

import io
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from markupsafe import Markup
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from textclf.evaluation.results import Evaluation

# Stand-ins, swapped for the page's own colours so that the charts follow its dark mode.
INK, LINE, GRID = "#010101", "#020202", "#030303"
COLOURS = {INK: "var(--soft)", LINE: "var(--accent)", GRID: "var(--rule)"}
STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "textclf",
    "font.size": 9,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": GRID,
    "axes.edgecolor": GRID,
    "axes.labelcolor": INK,
    "xtick.color": INK,
    "ytick.color": INK,
}


class Chart(NamedTuple):
    title: str
    svg: Markup


def quality_charts(result: Evaluation) -> Iterator[Chart]:
    if two := result.two_labels:
        yield _chart("ROC curve", two.roc, "False alarms", "Share found")
        yield _chart("Precision and recall", two.precision_recall, "Recall", "Precision")
    bins = [(one.confidence, one.accuracy) for one in result.calibration]
    yield _chart("Calibration", bins, "Confidence", "Share right", diagonal=True)


def training_charts(result: Evaluation) -> Iterator[Chart]:
    curve = result.model["curve"]
    measure = "Loss" if curve["measure"] == "loss" else "Mistakes"
    yield _chart(measure, list(enumerate(curve["training"], 1)), "Pass", measure)
    accuracies = list(enumerate(curve["accuracy"], 1))
    yield _chart("Progress on one fold", accuracies, "Pass", "Share right")


def _chart(
    title: str, points: Sequence[tuple[float, float]], x: str, y: str, diagonal: bool = False
) -> Chart:
    with rc_context(STYLE):
        figure = Figure(figsize=(3.4, 2.7))
        axes = figure.add_axes((0.22, 0.17, 0.73, 0.8), xlabel=x, ylabel=y)
        xs, ys = zip(*points, strict=True)
        axes.plot(
            xs,
            ys,
            color=LINE,
            marker="o" if diagonal or x == "Pass" else "",
            markersize=3.5,
            clip_on=False,
        )
        if diagonal:
            axes.plot([min(xs), 1], [min(xs), 1], color=INK, linestyle=":", linewidth=1)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=x == "Pass"))
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        if x != "Pass":
            axes.xaxis.set_major_formatter(_percent)
            _within_whole(axes.set_xlim, axes.get_xlim())
        if y not in ("Loss", "Mistakes"):
            axes.yaxis.set_major_formatter(_percent)
            _within_whole(axes.set_ylim, axes.get_ylim())
        figure.savefig(text := io.StringIO(), format="svg", transparent=True)
    return Chart(title, _inline(text.getvalue()))


def _within_whole(set_limits: Any, limits: tuple[float, float]) -> None:
    set_limits(max(limits[0], 0), min(limits[1], 1))


def _percent(share: float, _position: float) -> str:
    return f"{100 * share:g}%"


def _inline(svg: str) -> Markup:
    """Only our own words and numbers are in it, so it needs no escaping."""
    svg = re.sub(
        r"<metadata>.*?</metadata>|<style.*?</style>", "", svg[svg.index("<svg") :], flags=re.S
    )
    svg = re.sub(r' xmlns(?::xlink)?="[^"]*"|<g id="[^"]*"', lambda m: "<g" * (m[0][0] == "<"), svg)
    for stand_in, colour in COLOURS.items():
        svg = svg.replace(stand_in, colour)
    return Markup(re.sub(r"\s+", " ", svg))
