"""The commands that need labels: train, evaluate, compare and audit."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from textclf.cli.common import (
    COUNT,
    Inputs,
    format_option,
    json_option,
    model_argument,
    note,
    refuse_built_in_name,
    seed_option,
    show,
    takes_inputs,
)
from textclf.reporting import terminal
from textclf.reporting.plain import json_text

if TYPE_CHECKING:
    from textclf.evaluation import Evaluation

report_option = click.option("--report", metavar="FILE", help="Write an .html or .md report.")
no_text_option = click.option(
    "--no-text", is_flag=True, help="Keep documents' text out of reports."
)


def _layer_sizes(context: object, parameter: object, text: str | None) -> tuple[int, ...] | None:
    if text is None:
        return None
    if not all(size.strip().isdecimal() for size in text.split(",")):
        raise click.BadParameter("Give layer sizes, such as 16 or 64,32.")
    return tuple(map(int, text.split(",")))


@click.command()
@takes_inputs(labels=True)
@click.option("-o", "--output", metavar="FILE", help="Save the model here.")
@click.option("--test", metavar="INPUT", multiple=True, help="Also evaluate on this. Repeatable.")
@report_option
@no_text_option
@click.option("--tune", is_flag=True, help="Search for better settings on validation folds.")
@click.option("--balanced", is_flag=True, help="Give each label the same total weight.")
@click.option(
    "--model", type=click.Choice(["perceptron", "mlp"]), default="perceptron", help="Its kind."
)
@click.option(
    "--weighting",
    type=click.Choice(["evidence", "tfidf", "count", "binary"]),
    help="How to scale terms. The default is evidence.",
)
@click.option("--ngrams", type=int, metavar="N", help="The longest phrase, in words.")
@click.option("--max-terms", type=int, metavar="N", help="The most terms that the model keeps.")
@click.option("--epochs", type=COUNT, metavar="N", help="Passes over the data.")
@click.option("--margin", type=float, help="Perceptron: update on answers this close.")
@click.option("--no-average", is_flag=True, help="Perceptron: keep the last weights.")
@click.option("--textbook", is_flag=True, help="Perceptron: word counts and the classic rule.")
@click.option("--hidden", callback=_layer_sizes, metavar="N,N", help="MLP: hidden layer sizes.")
@click.option("--activation", type=click.Choice(["relu", "tanh"]), help="MLP: hidden units' kind.")
@click.option("--dropout", type=float, help="MLP: the share of terms hidden at each step.")
@seed_option
def train(
    inputs: Inputs,
    output: str | None,
    test: tuple[str, ...],
    report: str | None,
    no_text: bool,
    no_average: bool,
    **settings: Any,
) -> None:
    """Train a model on labelled INPUT, and show how good it is."""
    from textclf.labels import labelled

    inputs = _check_outputs(inputs, output, report, *test)
    tests = list(labelled(_test_inputs(inputs, test).documents())) if test else []
    documents = list(labelled(inputs.documents()))

    from textclf.evaluation import evaluate
    from textclf.training.api import train_corpus
    from textclf.training.corpus import Corpus
    from textclf.training.recipe import Options

    options, corpus = Options(**settings, average=not no_average), Corpus.of(documents)
    note(f"Training on {len(corpus):,} documents with {len(corpus.labels)} labels.")
    trained = train_corpus(corpus, options)
    if output:
        trained.model.save(output)
    note(f"Saved {output}" if output else "The model was not saved. To keep it, add -o FILE.")
    if options.tune:
        show([*terminal.tuning_lines(trained.model.info["tuning"]), ""])
    result = trained.evaluation(keep_text=bool(report) and not no_text)
    show([*terminal.evaluation_lines(result), "", *terminal.top_word_lines(result.top_words)])
    if test:
        result = evaluate(trained.model, tests, keep_text=bool(report) and not no_text)
        show(["", "On the test input", *terminal.evaluation_lines(result)])
    _write_report(result, report, output or "A model", test or inputs.names)


def _test_inputs(inputs: Inputs, test: tuple[str, ...]) -> Inputs:
    return replace(inputs, paths=test, spam=(), ham=())


def _check_outputs(inputs: Inputs, model: str | None, report: str | None, *others: str) -> Inputs:
    from textclf.outputs import MODEL, REPORT

    if model:
        refuse_built_in_name(model)
        inputs = inputs.check_output(model, MODEL, "model", *others)
    if report:
        from textclf.reporting.report import report_form

        if model and Path(model).resolve() == Path(report).resolve():
            raise click.UsageError("Give -o and --report different names.")
        inputs = inputs.check_output(report, REPORT, report_form(report), *others)
    return inputs


def _write_report(result: "Evaluation", path: str | None, model: str, names: Any) -> None:
    if path:
        from textclf.reporting.report import write_report

        data = ", ".join(Path(name).name or name for name in names[:3])
        write_report(result, path, f"{Path(model).name} on {data}")
        note(f"Wrote {path}")


@click.command()
@model_argument
@takes_inputs(labels=True)
@report_option
@no_text_option
@json_option
def evaluate(
    model_name: str, inputs: Inputs, report: str | None, no_text: bool, as_json: bool
) -> None:
    """Measure a model on labelled INPUT."""
    from textclf import evaluation
    from textclf.loading import load

    inputs = _check_outputs(inputs, None, report, model_name)
    documents, keep_text = inputs.documents(), bool(report or as_json) and not no_text
    result = evaluation.evaluate(load(model_name), documents, keep_text=keep_text)
    show([json_text(result.as_dict(), 2)] if as_json else terminal.evaluation_lines(result))
    _write_report(result, report, model_name, inputs.names)


@click.command()
@takes_inputs(labels=True)
@json_option
@seed_option
def compare(inputs: Inputs, as_json: bool, seed: int) -> None:
    """Cross-validate our models beside scikit-learn's."""
    documents = inputs.documents()

    from textclf.training import comparison
    from textclf.training.corpus import Corpus

    result = comparison.compare(Corpus.of(documents), seed)
    show([json_text(asdict(result), 2)] if as_json else terminal.comparison_lines(result))


@click.command()
@takes_inputs(labels=True)
@click.option("--test", metavar="INPUT", multiple=True, help="Look for leaks into this.")
@click.option("--top", type=COUNT, metavar="N", help="Findings of each kind in the table.")
@format_option
@seed_option
def audit(inputs: Inputs, test: tuple[str, ...], top: int | None, form: str, seed: int) -> None:
    """Find likely wrong labels, duplicates, and leaks into test data."""
    documents = inputs.documents()
    tests = _test_inputs(inputs, test).documents() if test else ()

    from textclf.training.audit import audit as find_faults
    from textclf.training.corpus import Corpus

    findings = find_faults(Corpus.of(documents), tests, seed)
    if form == "table":
        return show(terminal.finding_lines(findings, top))
    show(json_text({k: v for k, v in vars(one).items() if v is not None}) for one in findings)


COMMANDS = [train, evaluate, compare, audit]
