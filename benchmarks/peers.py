"""Running textclf and its peers on one table, each as a whole process."""

import random
import re
import shutil
import sys
import time
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from data import WORK
from measure import OUTPUT, TEXTCLF, Cost, timed
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

SET_APART = re.compile(r"([^\w\s']|[\u4e00-\u9fff])")
WORDS = {"ngram_range": (1, 2), "token_pattern": r"\S+"}


class Outcome(NamedTuple):
    train: Cost
    predict: Cost
    accuracy: float


class Task:
    """A training and a test table. `prepare` makes the forms that the peers need."""

    def __init__(self, train: Path, test: Path) -> None:
        self.paths = train, test
        self.truths = self._read(test)["label"].tolist()

    @staticmethod
    def _read(path: Path) -> pd.DataFrame:
        return pd.read_csv(path, dtype=str, keep_default_na=False)

    def prepare(self) -> float:
        """Lower case, with punctuation and Han characters set apart. Returns the seconds taken."""
        start = time.perf_counter()
        train, test = map(self._read, self.paths)
        order = random.Random(0).sample(range(len(train)), len(train))
        self.labels, self.targets = np.unique(train["label"].iloc[order], return_inverse=True)
        self.texts = [
            [" ".join(SET_APART.sub(r" \1 ", text.lower()).split()) for text in column]
            for column in (train["text"].iloc[order], test["text"])
        ]
        for part, texts, targets in (
            ("train", self.texts[0], self.targets),
            ("test", self.texts[1], [0] * len(test)),
        ):
            with (WORK / f"{part}.ft").open("w") as fasttext, (WORK / f"{part}.vw").open("w") as vw:
                for text, target in zip(texts, targets, strict=True):
                    fasttext.write(f"__label__{target} {text}\n")
                    vw.write(f"{target + 1} | {text.replace(':', 'COLON').replace('|', 'BAR')}\n")
        return time.perf_counter() - start

    def _accuracy(self, predictions: list[str]) -> float:
        return 100 * float(np.mean([a == b for a, b in zip(predictions, self.truths, strict=True)]))

    def _outcome(self, train: list[object], predict: list[object], decode=str) -> Outcome:
        costs = [timed(*command) for command in (train, predict)]
        lines = OUTPUT.read_text().splitlines()
        return Outcome(*costs, self._accuracy([decode(n.removeprefix("__label__")) for n in lines]))

    def textclf(self) -> Outcome:
        model = WORK / "ours.model"
        predict = [TEXTCLF, "predict", model, self.paths[1], "--format", "fasttext"]
        return self._outcome(
            [TEXTCLF, "train", self.paths[0], "-o", model, "--start-from=none"], predict
        )

    def sklearn_script(self) -> Outcome:
        script, model = [sys.executable, Path(__file__).with_name("sklearn_script.py")], WORK / "sk"
        return self._outcome(
            [*script, "train", self.paths[0], model], [*script, "predict", self.paths[1], model]
        )

    def fasttext(self) -> Outcome:
        size = "-dim 50 -epoch 25" if len(self.labels) > 5 else "-dim 10 -epoch 10"
        settings = f"-wordNgrams 2 -lr 1.0 -thread 2 -verbose 0 {size}".split()
        train = [
            "fasttext",
            "supervised",
            "-input",
            WORK / "train.ft",
            "-output",
            WORK / "ft",
            *settings,
        ]
        predict = ["fasttext", "predict", WORK / "ft.bin", WORK / "test.ft"]
        return self._outcome(train, predict, lambda number: self.labels[int(number)])

    def vowpal_wabbit(self) -> Outcome:
        vw = [sys.executable, "-m", "vowpalwabbit", "--quiet"]
        settings = (
            f"--oaa {len(self.labels)} --ngram 2 -b 24 --passes 5 -c -k --holdout_off".split()
        )
        train = [
            *vw,
            "-d",
            WORK / "train.vw",
            "-f",
            WORK / "vw",
            *settings,
            "--loss_function",
            "logistic",
        ]
        predict = [*vw, "-t", "-d", WORK / "test.vw", "-i", WORK / "vw", "-p", "/dev/stdout"]
        return self._outcome(train, predict, lambda number: self.labels[int(number) - 1])

    def svm_accuracy(self) -> float:
        pipeline = make_pipeline(
            TfidfVectorizer(sublinear_tf=True, **WORDS), LinearSVC(random_state=0)
        )
        return self._accuracy(
            self.labels[pipeline.fit(self.texts[0], self.targets).predict(self.texts[1])]
        )

    def nbsvm_accuracy(self) -> float:
        """Wang and Manning 2012, with alpha 1, C 1 and beta 0.25, one label against the rest."""
        vectorizer = CountVectorizer(binary=True, **WORDS)
        train, test = vectorizer.fit_transform(self.texts[0]), vectorizer.transform(self.texts[1])
        scores = np.zeros((test.shape[0], len(self.labels)))
        for label in range(len(self.labels) == 2, len(self.labels)):
            is_label = self.targets == label
            inside, outside = (
                1 + np.asarray(train[rows].sum(axis=0))[0] for rows in (is_label, ~is_label)
            )
            ratios = np.log(inside / inside.sum() / (outside / outside.sum()))
            svm = LinearSVC(random_state=0).fit(train.multiply(ratios).tocsr(), is_label)
            weights = 0.75 * np.abs(svm.coef_[0]).mean() + 0.25 * svm.coef_[0]
            scores[:, label] = test @ (weights * ratios) + 0.25 * svm.intercept_[0]
        return self._accuracy(self.labels[scores.argmax(axis=1)])


def one_vs_rest_micro_f1(train, test) -> float:
    flags = MultiLabelBinarizer().fit(d.label for d in train + test).transform
    texts = [[SET_APART.sub(r" \1 ", d.text.lower()) for d in part] for part in (train, test)]
    svm = OneVsRestClassifier(LinearSVC(class_weight="balanced", random_state=0))
    pipeline = make_pipeline(TfidfVectorizer(sublinear_tf=True, **WORDS), svm)
    with warnings.catch_warnings(action="ignore"):
        answers = pipeline.fit(texts[0], flags([d.label for d in train])).predict(texts[1])
    return 100 * f1_score(flags([d.label for d in test]), answers, average="micro")


def train_bogofilter(mails: list[tuple[Path, str, int]]) -> list[object]:
    """The command that then scores the files named on its standard input."""
    shutil.rmtree(folder := WORK / "bogofilter", ignore_errors=True)
    folder.mkdir()
    for label, flag in ("spam", "-s"), ("ham", "-n"):
        timed(
            "bogofilter",
            "-d",
            folder,
            flag,
            "-b",
            stdin=listing(p for p, x, _ in mails if x == label),
        )
    return ["bogofilter", "-d", folder, "-e", "-b", "-TT"]


def listing(paths) -> Path:
    (WORK / "files.txt").write_text("".join(f"{path}\n" for path in paths))
    return WORK / "files.txt"
