"""Choosing the best of many without sorting them."""

import numpy as np

from textclf.core.rows import Bools, Numbers


def largest(values: Numbers, count: int) -> Bools:
    """Which are the `count` largest. Of those that tie, the first win."""
    if count >= len(values):
        return np.ones(len(values), np.bool_)
    least = np.partition(values, -count)[-count]
    kept: Bools = values > least
    kept[np.flatnonzero(values == least)[: count - np.count_nonzero(kept)]] = True
    return kept
