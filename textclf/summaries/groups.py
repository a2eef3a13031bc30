"""Sorting documents into groups by a column, and telling which groups really differ."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from textclf.core.rows import Ints
from textclf.labels import label_key
from textclf.summaries.periods import DATE, MOST_PERIODS, periods

MOST_GROUPS = 30
BLANK = "(blank)"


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
            period, names = periods(column, [cell for cell in counts if cell])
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


def chance_of_share(hits: int, size: int, all_hits: int, total: int) -> float:
    """Fisher's exact test, both ways, of a group's share against that of the rest."""
    possible = np.arange(max(0, size + all_hits - total), min(size, all_hits) + 1)
    cells = possible, all_hits - possible, size - possible, total - all_hits - size + possible
    logs = -np.sum(gammaln(np.array(cells) + 1), axis=0)
    weights = np.exp(logs - logs.max())
    tail = min(weights[possible <= hits].sum(), weights[possible >= hits].sum())
    return float(2 * tail / weights.sum())
