"""The `sh` and `python` examples in the docs run, and the docs keep up with the commands."""

import os
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest
from conftest import ROOT, TEXTCLF

from textclf.cli import cli

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RUNNERS = {"sh": ["bash", "-euc"], "python": [sys.executable, "-c"]}
EXAMPLES = {
    (page.name, language): "\n".join(blocks)
    for page in PAGES
    for language in RUNNERS
    if (blocks := re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S))
}


@pytest.mark.parametrize(("name", "language"), EXAMPLES)
def test_examples_run(name, language, tmp_path):
    (tmp_path / "corpora").symlink_to(ROOT / "corpora")
    environment = os.environ | {"PATH": f"{Path(TEXTCLF).parent}:{os.environ['PATH']}"}
    command = [*RUNNERS[language], EXAMPLES[name, language]]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("name", cli.commands)
def test_every_command_and_option_is_documented(name):
    command, manual = cli.commands[name], "".join(page.read_text() for page in PAGES)
    assert command.help and f"textclf {name} " in manual
    for option in (p for p in command.params if isinstance(p, click.Option)):
        assert option.help and option.opts[-1] in manual


@pytest.mark.parametrize("path", [*PAGES, ROOT / "corpora/README.md"], ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for target in re.findall(r"\]\((?!http|#)([^)#]+)", path.read_text()):
        assert (path.parent / target).exists(), target
