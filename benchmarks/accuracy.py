"""Accuracy with default settings, beside the peers. `--alone` leaves the peers out."""

import sys
import warnings

import data
import numpy as np
from measure import OUTPUT, print_header, print_row, print_targets, timed
from peers import Task, listing, one_vs_rest_micro_f1, train_bogofilter
from sklearn.metrics import roc_auc_score

import textclf
from textclf import profiles

WITH_PEERS = "--alone" not in sys.argv


def tables() -> list[tuple[str, float, str, float]]:
    peer_names = ["TF-IDF + SVM", "NBSVM", "fastText", "Vowpal Wabbit"] * WITH_PEERS
    print_header("Corpus", "textclf", "MLP", *peer_names, "Calibration error (MLP)", "Model, MB")
    names = sorted(path.name for path in (data.corpora() / "tables").iterdir())
    leads, errors, mlp_gaps, targets = [], [], [], []
    for name in [*names, "imdb"]:
        paths = data.table(name, "train"), data.table(name, "test")
        train, test = map(textclf.read, paths)
        models = [
            textclf.train(train, model=kind, start_from="none") for kind in ("perceptron", "mlp")
        ]
        ours, mlp = (textclf.evaluate(model, test, keep_text=False) for model in models)
        size, theirs = len(models[0].as_bytes()) / 1e6, peers(Task(*paths))
        figures = (f"{figure:.2f}" for figure in (100 * ours.accuracy, 100 * mlp.accuracy, *theirs))
        print_row(
            name,
            *figures,
            f"{ours.calibration_error:.3f} ({mlp.calibration_error:.3f})",
            f"{size:.1f}",
        )
        if name in ("imdb", "20news", "banking77"):
            targets.append((f"{name}: calibration error", ours.calibration_error, "<=", 0.03))
            targets.append((f"{name}: the MLP's", mlp.calibration_error, "<=", 0.03))
        if name == "imdb":
            targets.append(("IMDB accuracy, %", 100 * ours.accuracy, ">=", 92.2))
            targets.append(("IMDB accuracy of the MLP, %", 100 * mlp.accuracy, ">=", 91.5))
            targets.append(("IMDB model, MB", size, "<=", 5))
            tuned = textclf.evaluate(textclf.train(train, tune=True), test, keep_text=False)
            targets.append(("IMDB accuracy with --tune, %", 100 * tuned.accuracy, ">=", 92.8))
            continue
        mlp_gaps.append(100 * (ours.accuracy - mlp.accuracy))
        if theirs:
            leads.append(100 * ours.accuracy - max(theirs))
            errors.append((max(theirs) * (100 - max(theirs)) / len(test)) ** 0.5)
    if leads:
        targets.append(("Mean lead over each table's best peer", np.mean(leads), ">=", 0.5))
        targets.append(("Worst lead, in standard errors", min(np.divide(leads, errors)), ">=", -2))
    return [*targets, ("The perceptron's mean lead over the MLP", np.mean(mlp_gaps), "<=", 0.5)]


def several_labels() -> list[tuple[str, float, str, float]]:
    print_header("Micro F1, %", "textclf", "MLP", "One-vs-rest TF-IDF + balanced SVM")
    targets = []
    for folder in sorted((data.corpora() / "multi-label").iterdir()):
        train, test = (textclf.read(folder / f"{part}.csv.xz") for part in ("train", "test"))
        models = (
            textclf.train(train, model=kind, start_from="none") for kind in ("perceptron", "mlp")
        )
        ours, mlp = (100 * textclf.evaluate(model, test).micro_f1 for model in models)
        theirs = one_vs_rest_micro_f1(train, test)
        print_row(folder.name, *(f"{figure:.1f}" for figure in (ours, mlp, theirs)))
        targets.append((f"{folder.name}: lead in micro F1", ours - theirs, ">=", 1))
    return targets


def peers(task: Task) -> list[float]:
    if not WITH_PEERS:
        return []
    task.prepare()
    with warnings.catch_warnings(action="ignore"):
        in_python = [task.svm_accuracy(), task.nbsvm_accuracy()]
    return [*in_python, task.fasttext().accuracy, task.vowpal_wabbit().accuracy]


def read_mail(mails):
    documents = textclf.read(*(path for path, _, _ in mails))
    for document, (_, label, _) in zip(documents, mails, strict=True):
        document.label = label
    return documents


def by_textclf(train, test):
    return textclf.train(read_mail(train), start_from="none").predict_proba(read_mail(test))[:, 1]


def by_profile(train, test):
    """The base is the small sample's model, which never saw this corpus."""
    (path := data.WORK / "accuracy.profile").unlink(missing_ok=True)
    profiles.create(
        path,
        textclf.train(textclf.read(data.ROOT / "corpora" / "mail"), start_from="none"),
        "sample",
    )
    with profiles.Profile(path) as own:
        own.learn(read_mail(train))
        return own.model().predict_proba(read_mail(test))[:, 1]


def by_bogofilter(train, test):
    timed(*train_bogofilter(train), stdin=listing(path for path, _, _ in test))
    scores = dict(line.rsplit(" ", 1) for line in OUTPUT.read_text().splitlines())
    return np.array([float(scores[str(path)]) for path, _, _ in test])


def mail() -> list[tuple[str, float, str, float]]:
    mails = data.mails()
    protocols = {
        "five folds": [
            ([m for m in mails if m[2] != k], [m for m in mails if m[2] == k]) for k in range(5)
        ],
        "later half": [(mails[: len(mails) // 2], mails[len(mails) // 2 :])],
    }
    filters = {
        "textclf": (by_textclf, 0.97),
        "profile": (by_profile, 0.97),
        "bogofilter": (by_bogofilter, 0.99),
    }
    print_header("SpamAssassin corpus", "Filter", "1 - ROC area, %", "Ham lost", "Spam missed")
    found = {}
    for protocol, splits in protocols.items():
        is_spam = np.array([label == "spam" for _, test in splits for _, label, _ in test])
        for name, (score, cutoff) in filters.items():
            scores = np.concatenate([score(*split) for split in splits])
            loss, called = 100 * (1 - roc_auc_score(is_spam, scores)), scores >= cutoff
            found[protocol, name] = loss, (called & ~is_spam).sum(), (~called & is_spam).sum()
            print_row(protocol, name, f"{loss:.4f}", *found[protocol, name][1:])
    (_, lost, missed), theirs = found["five folds", "textclf"], found["five folds", "bogofilter"]
    halved = [("five folds", "textclf"), ("later half", "textclf"), ("later half", "profile")]
    return [
        *(
            (f"{p}, {n}: 1 - ROC area, %", found[p, n][0], "<=", found[p, "bogofilter"][0] / 2)
            for p, n in halved
        ),
        ("five folds: ham lost", lost, "<=", 4),
        ("five folds: spam missed", missed, "<=", theirs[2] / 2),
    ]


if __name__ == "__main__":
    print_targets([*tables(), *several_labels(), *mail()])
