"""The command that goes from a raw export to a finding."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from textclf.cli.common import (
    COUNT,
    Inputs,
    json_option,
    load_model,
    model_argument,
    note,
    show,
    takes_inputs,
)
from textclf.errors import TextclfError
from textclf.reporting.plain import json_text

if TYPE_CHECKING:
    from textclf.summaries.results import Summary

FORMS = {".html": "html", ".htm": "html", ".xlsx": "xlsx"}


@click.command()
@model_argument
@takes_inputs()
@click.option(
    "--by",
    metavar="COLUMN",
    multiple=True,
    help="Compare this column's groups, or its weeks or months. Repeatable.",
)
@click.option("--where", metavar="COLUMN=VALUE", multiple=True, help="Only these rows. Repeatable.")
@click.option("--top", type=COUNT, default=10, metavar="N", help="Themes to list for each label.")
@click.option("--report", metavar="FILE", help="Write an .html page or an .xlsx workbook.")
@json_option
def summary(
    model_name: str,
    inputs: Inputs,
    by: tuple[str, ...],
    where: tuple[str, ...],
    top: int,
    report: str | None,
    as_json: bool,
) -> None:
    """Sum up INPUT: each label's share, how groups differ, and what the texts are about."""
    from textclf.outputs import REPORT
    from textclf.reporting.findings import summary_lines
    from textclf.summaries.summarize import summarize

    wanted = _conditions(where)
    if report:
        inputs = inputs.check_output(report, REPORT, _form_of(report), model_name)
    documents, model = inputs.documents(labels=False), load_model(model_name)
    result = summarize(
        model, documents, label_column=inputs.label_column, by=by, where=wanted, top=top
    )
    show([json_text(result.as_dict(), 2)] if as_json else summary_lines(result))
    if report:
        data = ", ".join(Path(name).name or name for name in inputs.names[:3])
        title = f"Summary of {data}" + f", where {' and '.join(where)}" * bool(where)
        _write(result, report, title, [*inputs.names, *model.sources])


def _conditions(where: tuple[str, ...]) -> dict[str, list[str]]:
    wanted = defaultdict(list)
    for condition in where:
        column, sign, value = condition.partition("=")
        if not sign:
            raise click.UsageError("--where takes COLUMN=VALUE, such as Department=Tops.")
        wanted[column].append(value)
    return wanted


def _form_of(report: str) -> str:
    if (form := FORMS.get(Path(report).suffix.lower())) is None:
        raise TextclfError(f"A summary's name must end in .html or .xlsx, which {report} does not.")
    return form


def _write(result: "Summary", path: str, title: str, sources: list[str]) -> None:
    from textclf.files import replacing
    from textclf.inspection.colours import colours_of
    from textclf.reporting import findings
    from textclf.reporting.report import render_template
    from textclf.reporting.workbook import write_workbook

    with replacing(path, sources) as file:
        if _form_of(path) == "xlsx":
            write_workbook(dict(findings.summary_sheets(result)), file)
        else:
            colours = dict(zip(result.counts, colours_of(list(result.counts)), strict=True))
            context = {"summary": result, "title": title, "findings": findings, "colours": colours}
            file.write(render_template("summary.html", context).encode())
    note(f"Wrote {path}")


COMMANDS = [summary]
