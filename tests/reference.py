"""Slow, plain versions of the algorithms, to hold the real ones to."""

import re
import unicodedata

import numpy as np

from textclf.features import characters


def binary_perceptron(X, y, weights, epochs, margin, rate, average):
    w, b = np.zeros(X.shape[1]), 0.0
    seen = [np.append(w, b)]
    for _ in range(epochs):
        clean = True
        for x, label, weight in zip(X, y, weights, strict=True):
            sign = 1 if label else -1
            if sign * (w @ x + b) <= margin:
                w, b, clean = w + weight * sign * x, b + weight * sign * rate, False
            seen.append(np.append(w, b))
        if clean:
            break
    return (np.mean(seen, axis=0) if average else seen[-1])[None]


def multiclass_perceptron(X, y, weights, epochs, margin, rate, average):
    w = np.zeros((max(y) + 1, X.shape[1] + 1))
    seen = [w.copy()]
    for _ in range(epochs):
        clean = True
        for x, label, weight in zip(X, y, weights, strict=True):
            scores = w[:, :-1] @ x + w[:, -1] + margin * (np.arange(len(w)) != label)
            if (winner := scores.argmax()) != label:
                w[label] += weight * np.append(x, rate)
                w[winner] -= weight * np.append(x, rate)
                clean = False
            seen.append(w.copy())
        if clean:
            break
    return np.mean(seen, axis=0) if average else w


def multilabel_perceptron(X, flags, boosts, epochs, margin, rate):
    """One binary perceptron for each label, none of them stopping early."""
    return np.vstack(
        [
            binary_perceptron(X, y, np.where(y, boost, 1), epochs, margin, rate, True)
            for y, boost in zip(flags.T, boosts, strict=True)
        ]
    )


def tokens(text):
    """The grammar of a token as a regular expression, over a letter for each character's kind."""
    kinds = "".join("?lmiaps "[characters._kind(c)] for c in text)
    found, at = [], 0
    while match := re.compile("l(?:[lmi]|a(?=l))*|[as]m*|p").search(kinds, at):
        start, at = match.span()
        if match[0] == "p":
            while at < len(text) and (text[at] == text[start] or kinds[at] == "m"):
                at += 1
        pairs = zip(text[start:at], kinds[start:at], strict=True)
        word = "".join("'" if kind == "a" else c for c, kind in pairs if kind != "i")
        word = word[: 3 if match[0] == "p" else 48].lower()
        found.append(unicodedata.normalize("NFKC", word).replace(" ", "").lower())
    return found


def terms(text, ngram_range, char_range=None):
    words, (low, high) = tokens(text), ngram_range
    found = [
        " ".join(words[i : i + n]) for n in range(low, high + 1) for i in range(len(words) - n + 1)
    ]
    for word in (f" {word} " for word in words if char_range):
        sizes = range(char_range[0], char_range[1] + 1)
        found += [f"chars:{word[i : i + n]}" for n in sizes for i in range(len(word) - n + 1)]
    return found
