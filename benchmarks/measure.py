"""Timing whole processes, and printing results as Markdown tables."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from data import WORK

TEXTCLF = str(Path(sys.executable).with_name("textclf"))
OUTPUT = WORK / "output.txt"
ENVIRONMENT = dict(os.environ)  # Dask changes this process's, in a way that slows malloc.


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def timed(
    *command: object, stdin: Path | None = None, runs: int = 1, env: dict = ENVIRONMENT
) -> Cost:
    """The median time and the peak memory. Standard output is left in OUTPUT."""
    WORK.mkdir(parents=True, exist_ok=True)
    seconds, kilobytes = [], []
    for _ in range(runs):
        with tempfile.NamedTemporaryFile("r") as usage, OUTPUT.open("wb") as output:
            # GNU time, since a child of this process would inherit its peak memory.
            wrapped = ["/usr/bin/time", "-qf%M", "-o", usage.name, *map(str, command)]
            with open(stdin or "/dev/null", "rb") as source:
                start = time.perf_counter()
                done = subprocess.run(
                    wrapped, stdin=source, stdout=output, stderr=subprocess.PIPE, env=env
                )
            seconds.append(time.perf_counter() - start)
            if done.returncode:
                sys.exit(f"{command} failed: {done.stderr.decode()[-2000:]}")
            kilobytes.append(int(usage.read()))
    return Cost(statistics.median(seconds), max(kilobytes) * 1024 / 1e6)


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*names: str) -> None:
    print()
    print_row(*names)
    print_row(*["---"] * len(names))


def print_targets(targets: Iterable[tuple[str, float, str, float]]) -> None:
    """Each target is a name, the figure, ">=" or "<=", and the bound."""
    print_header("Target", "Wanted", "Measured", "Met")
    for name, figure, side, bound in targets:
        is_met = figure >= bound if side == ">=" else figure <= bound
        print_row(name, f"{side} {bound:.4g}", f"{figure:.4g}", "yes" if is_met else "**no**")
