"""Sorting documents into groups by a column, and telling which groups really differ."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from textclf.core.rows import Ints
from textclf.errors import TextclfError
from textclf.labels import label_key

MOST_GROUPS, MOST_PERIODS = 30, 60
MOST_WEEKS = 26
BLANK = "(blank)"
# With dots, only in full: 1.2.10 is a version.
NUMERIC_DATE = re.compile(
    r"(?=\d+[/-]|\d+\.\d+\.\d{4}|\d\d\.\d\d\.)(\d\d?)([/.-])(\d\d?)\2(?:\d{4}|\d\d(?![\d.]))"
)
MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
NAMED_DATE = rf".{{0,16}}\b{MONTH}\w*[ .,-]+(?:\d\d?\w*,? )?\d{{4}}|\d\d?[- ]{MONTH}[- ]\d\d\b"
YEAR_FIRST = r"(?:19|20)\d\d[/-](?:1[0-2]|0?[1-9])(?:[/-]\d\d?|$)"
DATE = re.compile(f"{YEAR_FIRST}|{NUMERIC_DATE.pattern}|{NAMED_DATE}")


@dataclass(frozen=True)
class Grouping:
    column: str
    values: list[str]
    members: Ints  # Each document's group. One past the last is for those in none that is shown.
    left_out: int
    period: str | None

    @classmethod
    def of(cls, column: str, cells: Sequence[str]) -> "Grouping":
        counts, period = Counter(cells), None
        dated = sum(n for cell, n in counts.items() if DATE.match(cell))
        if dated > 0.8 * (len(cells) - counts[""]):
            period, names = _periods(column, [cell for cell in counts if cell])
        else:  # Spellings that differ only in case are one group.
            usual: dict[str, str] = {}
            names = {
                cell: usual.setdefault(label_key(cell), cell) for cell, _ in counts.most_common()
            }
        named = [names.get(cell) or BLANK for cell in cells]
        sizes = Counter(named)
        values = (
            sorted(sizes, key=lambda name: (name == BLANK, name))[-MOST_PERIODS:]
            if period
            else [name for name, _ in sizes.most_common(MOST_GROUPS)]
        )
        numbers = {value: number for number, value in enumerate(values)}
        members = np.array([numbers.get(name, len(values)) for name in named], np.int64)
        return cls(column, values, members, len(sizes) - len(values), period)


def _periods(column: str, cells: list[str]) -> tuple[str, dict[str, str]]:
    import pandas

    local = [
        re.sub(r"(?<=\d:\d\d)(?:\.\d+)?\s*(?:Z|[-+]\d\d:?\d\d|[A-Z]{3}).*", "", cell)
        for cell in cells
    ]
    is_day_first = _is_day_first(column, cells)
    dates = pandas.to_datetime(
        local, format="mixed", dayfirst=is_day_first, errors="coerce", utc=True
    )
    dates = dates.tz_localize(None)
    if dates.isna().all():
        raise TextclfError(f"Cannot read the dates in '{column}'. Save them as year-month-day.")
    # A mail's sender may have set any date, so the far ends do not choose the period.
    first, last = pandas.Series(dates).quantile([0.01, 0.99])
    days = (last - first).days
    are_months = bool((dates.dropna().day == 1).all())
    period = (
        "week"
        if days <= 7 * MOST_WEEKS and not are_months
        else "month"
        if days <= 30 * MOST_PERIODS
        else "year"
    )
    if period == "week":
        dates = dates - pandas.to_timedelta(dates.day_of_week, "D")
    names = dates.strftime({"week": "%Y-%m-%d", "month": "%Y-%m", "year": "%Y"}[period])
    return period, {cell: name for cell, name in zip(cells, names, strict=True) if name == name}


def _is_day_first(column: str, cells: list[str]) -> bool:
    parts = [match.groups() for match in map(NUMERIC_DATE.match, cells) if match]
    if any(int(first) > 12 or mark == "." for first, mark, _ in parts):
        return True
    if parts and all(int(second) <= 12 for _, _, second in parts):
        raise TextclfError(
            f"The dates in '{column}', such as {cells[0]}, could have the day or the month first. "
            "Save them as year-month-day."
        )
    return False


def chance_of_share(hits: int, size: int, all_hits: int, total: int) -> float:
    """Fisher's exact test, both ways, of a group's share against that of the rest."""
    possible = np.arange(max(0, size + all_hits - total), min(size, all_hits) + 1)
    cells = possible, all_hits - possible, size - possible, total - all_hits - size + possible
    logs = -np.sum(gammaln(np.array(cells) + 1), axis=0)
    weights = np.exp(logs - logs.max())
    tail = min(weights[possible <= hits].sum(), weights[possible >= hits].sum())
    return float(2 * tail / weights.sum())
