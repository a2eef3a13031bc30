"""The commands that a mail server runs: filter, learn and serve."""

import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import click

from textclf import limits
from textclf.cli.common import PORT, Inputs, note, refuse_built_in_name, show, takes_inputs
from textclf.document import Document, Label
from textclf.errors import TextclfError

optional_model = click.argument("model_name", metavar="[MODEL]", default="spam")


@click.command("filter")
@optional_model
@click.option("--check", is_flag=True, help="Print only score/5.0; exit 1 for spam, 0 for ham.")
def filter_(model_name: str, check: bool) -> int:
    """Mark one mail with X-Spam-* headers, from standard input to standard output.

    On any failure it exits 75, so that the mail server keeps the message and tries again.
    """
    from textclf.loading import load
    from textclf.mail.marking import REQUIRED_POINTS, marked
    from textclf.mail.scoring import score_mail
    from textclf.readers.mail.mime import parse_mail

    message = sys.stdin.buffer.read(limits.MESSAGE_BYTES + 1)
    score = score_mail(load(model_name), parse_mail(message).document)
    if check:
        while sys.stdin.buffer.read(limits.MIB):  # Some callers fail if any is left unread.
            pass
        show([f"{score.points}/{REQUIRED_POINTS}"])
        return int(score.is_spam)
    sys.stdout.buffer.write(marked(message, score))
    shutil.copyfileobj(sys.stdin.buffer, sys.stdout.buffer)
    return 0


@click.command()
@click.argument("path", metavar="PROFILE")
@takes_inputs(labels=True, text=True)
@click.option(
    "--label",
    "labels",
    metavar="NAME",
    multiple=True,
    help="The right label; repeat it for several. Without it, INPUT's own are used.",
)
@click.option("--forget", is_flag=True, help="Undo these documents' lessons.")
@click.option(
    "--base", metavar="MODEL", help="What a new profile starts from. The default is spam."
)
def learn(
    path: str, inputs: Inputs, labels: tuple[str, ...], forget: bool, base: str | None
) -> None:
    """Teach PROFILE the right label for INPUT, by default standard input."""
    from textclf import profiles
    from textclf.loading import load

    if forget and labels:
        raise click.UsageError("Give --label or --forget, not both.")
    refuse_built_in_name(path)
    inputs = inputs if inputs.names or inputs.text else replace(inputs, paths=["-"])
    if is_new := not os.path.exists(path):
        model = load(base or "spam")
    else:
        with profiles.Profile(path) as own:
            model = own.base
    lessons = _lessons(inputs.for_model(model), labels, forget)
    if is_new and forget:
        return note(f"There is no profile {path}, so nothing to forget.")
    if is_new:
        for lesson in lessons:
            profiles.lesson_labels(lesson, model)
        profiles.create(path, model, base or "spam")
    with profiles.Profile(path) as own:
        changed = own.forget(lessons) if forget else own.learn(lessons)
    show([f"{'Forgot' if forget else 'Learned'} {changed:,} of {len(lessons):,}."])


def _lessons(inputs: Inputs, labels: tuple[str, ...], forget: bool) -> list["Document"]:
    from textclf.labels import labelled, with_text
    from textclf.readers.label_cells import LabelCells

    label: Label | None = labels if len(labels) > 1 else labels[0] if labels else None
    if labels and inputs.multi_label:
        label = LabelCells(True, ";")(";".join(labels))
    documents = list(with_text(inputs.documents(not forget, label)))
    if not documents:
        raise TextclfError("The input has no text. Check what was passed.")
    if not forget and all(document.label is None for document in documents):
        raise click.UsageError("Say what the input is with --label NAME, or use --forget.")
    return documents if forget else list(labelled(documents))


@click.command()
@optional_model
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=PORT, default=8080, show_default=True, metavar="N", help="For HTTP.")
@click.option("--spamd-port", type=PORT, metavar="N", help="Also speak spamd's protocol, here.")
@click.option("--profiles", metavar="DIR", help="A folder of profiles, one for each spamd user.")
@click.option("--allow-tell", is_flag=True, help="Let spamd clients teach those profiles.")
@click.option("--allow-host", metavar="NAME", multiple=True, help="A host name that HTTP may use.")
def serve(
    model_name: str,
    host: str,
    port: int,
    spamd_port: int | None,
    profiles: str | None,
    allow_tell: bool,
    allow_host: tuple[str, ...],
) -> None:
    """Serve predictions over HTTP, with a page for people, and over the spamd protocol."""
    from textclf.mail.scoring import require_spam_label
    from textclf.server import running
    from textclf.server.users import Users
    from textclf.server.watched import WatchedModel

    if allow_tell and not profiles:
        raise click.UsageError("--allow-tell needs --profiles DIR, to keep the lessons in.")
    if profiles and spamd_port is None:
        note("Only spamd clients use --profiles. Add --spamd-port N.")
    model = WatchedModel(model_name, bool if spamd_port is None else require_spam_label)
    if folder := Path(profiles) if profiles else None:
        if folder.is_file():
            raise TextclfError(f"{folder} is a file. Give --profiles a folder.")
        folder.mkdir(0o700, parents=True, exist_ok=True)
    running.serve(Users(model, folder, allow_tell), host, port, spamd_port, allow_host)


COMMANDS = [filter_, learn, serve]
