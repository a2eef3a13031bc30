"""What a spreadsheet would run, if it opened a CSV file that held it."""

import re

FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
NUMBER = re.compile(r"[-+]?\d[\d.,]*(?:[eE][-+]?\d+)?%?")


def is_formula(cell: str) -> bool:
    return FORMULA.match(cell) is not None and not NUMBER.fullmatch(cell)
