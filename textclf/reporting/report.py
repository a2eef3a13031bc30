"""An evaluation as one self-contained HTML page, or as Markdown."""

import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from textclf.errors import TextclfError
from textclf.evaluation.results import Evaluation
from textclf.files import PathLike, replacing
from textclf.labels import label_text
from textclf.reporting import summary
from textclf.reporting.plain import one_line, printable

FORMS = {".html": "html", ".htm": "html", ".md": "md", ".markdown": "md"}
MATRIX_LABELS = 100
MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]|~$!#]|(?<=\w):(?=//)|(?<=www)\.|(?<=\w)@")


def report_form(path: PathLike) -> str:
    if Path(path).suffix.lower() not in FORMS:
        raise TextclfError(f"A report's name must end in .html or .md, which {path} does not.")
    return FORMS[Path(path).suffix.lower()]


def write_report(result: Evaluation, path: PathLike, title: str) -> None:
    text = render(result, report_form(path), title)
    with replacing(path) as file:
        file.write(text.encode())


def render(result: Evaluation, form: str, title: str) -> str:
    environment = Environment(
        loader=PackageLoader("textclf.reporting"),
        autoescape=True,  # Markdown too, since it may hold HTML.
        finalize=_markdown_text if form == "md" else None,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["percent"] = summary.percent
    environment.filters["labels"] = lambda labels: label_text(labels) or "nothing"
    context: dict[str, Any] = {"result": result, "title": title, "summary": summary}
    if form == "html":
        from textclf.reporting import charts

        context |= {"charts": charts, "matrix": _matrix_labels(result)}
    return printable(environment.get_template(f"report.{form}").render(context))


def _markdown_text(value: object) -> object:
    if isinstance(value, Markup) or not isinstance(value, str):
        return value
    return MARKDOWN_SYNTAX.sub(lambda match: "\\" + match[0], one_line(value))


def _matrix_labels(result: Evaluation) -> list[int]:
    """The labels that the confusion matrix shows: all, or those with the most errors."""
    errors = [sum(row) - row[label] for label, row in enumerate(result.confusion)]
    return sorted(sorted(range(len(errors)), key=lambda label: -errors[label])[:MATRIX_LABELS])
