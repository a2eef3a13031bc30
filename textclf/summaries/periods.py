"""Dates as people write them, sorted into weeks, months or years."""

import re
from functools import partial

from textclf.errors import TextclfError

MOST_PERIODS = 60
MOST_WEEKS = 26
# With dots, only in full: 1.2.10 is a version.
NUMERIC_DATE = re.compile(
    r"(?=\d+[/-]|\d+\.\d+\.\d{4}|\d\d\.\d\d\.)(\d\d?)([/.-])(\d\d?)\2(?:\d{4}|\d\d(?![\d.]))"
)
MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
NAMED_DATE = rf".{{0,16}}\b{MONTH}\w*[ .,-]+(?:\d\d?\w*,? )?\d{{4}}|\d\d?[- ]{MONTH}[- ]\d\d\b"
YEAR_FIRST = r"(?:19|20)\d\d[/-](?:1[0-2]|0?[1-9])(?:[/-]\d\d?|$)"
DATE = re.compile(f"{YEAR_FIRST}|{NUMERIC_DATE.pattern}|{NAMED_DATE}")


def periods(column: str, cells: list[str]) -> tuple[str, dict[str, str]]:
    """The kind of period that suits the dates, and each cell's."""
    import pandas

    local = [
        re.sub(r"(?<=\d:\d\d)(?:\.\d+)?\s*(?:Z|[-+]\d\d:?\d\d|[A-Z]{3}).*", "", cell)
        for cell in cells
    ]
    read = partial(pandas.to_datetime, format="mixed", errors="coerce", utc=True)
    dates = read(local)
    if _is_day_first(column, cells):  # But after a year comes the month, whatever other dates do.
        is_year_first = [bool(re.match(YEAR_FIRST, cell)) for cell in local]
        dates = dates.where(is_year_first, read(local, dayfirst=True))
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
