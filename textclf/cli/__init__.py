"""The `textclf` command. Each command parses, calls and prints, and imports only what it needs."""

import gc
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from textclf import __version__
from textclf.cli import apply, label, labelled, mail, summary, words
from textclf.cli.common import NoteHandler, note
from textclf.errors import TextclfError

INTERRUPTED = 130
TEMPORARY_FAILURE = 75  # The only status that makes a mail server retry, and not bounce.


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="textclf")
def cli() -> None:
    """Classify mail and reviews, and see the words behind each answer.

    \b
    Try:  textclf predict sentiment --text "Well worth the money"
          textclf train reviews.csv -o reviews.model

    INPUT is any mix of files, folders and archives, or - for standard input. MODEL is a model
    file, a profile, or a built-in model: sentiment, sentiment3 (with neutral) or spam.
    """


for command in (
    *apply.COMMANDS,
    *label.COMMANDS,
    *labelled.COMMANDS,
    *mail.COMMANDS,
    *summary.COMMANDS,
    *words.COMMANDS,
):
    cli.add_command(command)


def main() -> NoReturn:
    _prepare_process()
    status = run(sys.argv[1:])
    if status == INTERRUPTED:
        os._exit(status)  # A normal exit would wait for the threads that are still training.
    gc.freeze()  # Else Python spends up to half a second tidying what is about to vanish.
    sys.exit(status)


def run(arguments: Sequence[str]) -> int:
    """Run a command and return its exit status."""
    is_filter = next((a for a in arguments if a in cli.commands), None) == "filter"
    try:
        status = cli.main(arguments, "textclf", standalone_mode=False)
        sys.stdout.flush()
        return status if isinstance(status, int) else 0
    except BaseException as error:
        status = _explain_failure(error, is_filter)
        return TEMPORARY_FAILURE if is_filter else status


def _explain_failure(error: BaseException, expect_anything: bool) -> int:
    if isinstance(error, click.ClickException):
        error.show()
        return error.exit_code
    if isinstance(error, click.Abort | KeyboardInterrupt):
        return INTERRUPTED
    if isinstance(error, SystemExit | BrokenPipeError):  # As after `| head`.
        _abandon_output()
    elif isinstance(error, TextclfError):
        note(f"Error: {error}")
    elif isinstance(error, OSError):
        note(f"Error: {error.strerror or error}" + f": {error.filename}" * bool(error.filename))
        _abandon_output()
    elif isinstance(error, MemoryError):
        note("Error: Out of memory. Use less input, or smaller --ngrams or --hidden.")
    elif expect_anything:
        note(f"Error: {error!r}")
    else:
        raise error
    return 1


def _abandon_output() -> None:
    """Else Python tries to flush it again on exit, and changes the exit status."""
    if sys.__stdout__ is not None and sys.stdout is sys.__stdout__:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.__stdout__.fileno())


def _prepare_process() -> None:
    # Our own threads use the cores. A BLAS pool would only add start-up time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.setswitchinterval(0.0005)  # A thread between two kernels needs the GIL only briefly.
    gc.set_threshold(200_000, 20, 100)  # Documents are many, and hold no cycles.
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that drafts are removed.
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    logger = logging.getLogger("textclf")
    logger.addHandler(NoteHandler())
    logger.setLevel(logging.INFO)
    logger.propagate = False
