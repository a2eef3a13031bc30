"""Regenerate the reports in this folder. Those on the public corpora hold no document's text."""

import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
KINDS = {"easy_ham": "ham", "easy_ham_2": "ham", "hard_ham": "ham", "spam_2": "spam"}
INPUTS = {
    "spamassassin": ["spamassassin.tar.xz", *(f"--relabel={a}={b}" for a, b in KINDS.items())],
    "imdb": ["aclImdb.tar.xz/aclImdb/train", "--test", "aclImdb.tar.xz/aclImdb/test"],
    "banking77": ["tables/banking77/train.csv.gz", "--test", "tables/banking77/test.csv.gz"],
}

(models := HERE.parent / "build").mkdir(exist_ok=True)
for name, inputs in INPUTS.items():
    for suffix in "html", "md":
        outputs = ["-o", models / f"{name}.model", "--report", HERE / f"{name}.{suffix}"]
        command = [sys.executable, "-m", "textclf", "train", *inputs, *outputs, "--no-text"]
        subprocess.run(command, cwd=os.environ["TEXTCLF_CORPORA"], check=True)

sample = [
    "summary",
    "sentiment",
    "reviews.csv",
    "--by",
    "product",
    "--report",
    HERE / "summary.html",
]
subprocess.run([sys.executable, "-m", "textclf", *sample], cwd=HERE.parent / "corpora", check=True)
