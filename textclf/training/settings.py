"""Every setting of training, declared once. The command's options, `train`'s keywords and
`TextClassifier`'s parameters are all made from this. It imports nothing heavy.
"""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from textclf import limits
from textclf.errors import TextclfError

EVERY_LABEL = ""
NO_START = "none"


class Kind(NamedTuple):
    """`parse` takes a value, or its text from the command line, and fails if it is not `wanted`."""

    parse: Callable[[Any], Any]
    wanted: str
    metavar: str
    typed: type | tuple[str, ...] = str  # As what, or among which words, the command takes it.


def _within(kind: type, low: float, high: float, wanted: str) -> Kind:
    def parse(value: Any) -> Any:
        number = kind(value)
        if not (low <= number <= high and number == float(value)):
            raise ValueError
        return number

    return Kind(parse, wanted, "N" if kind is int else "X", kind)


def _whole(low: int, high: int = 10**9) -> Kind:
    return _within(int, low, high, f"a whole number from {low} to {high:,}")


def _one_of(*choices: str) -> Kind:
    return Kind(
        lambda v: choices[choices.index(v)],
        f"one of: {', '.join(choices)}",
        "|".join(choices),
        choices,
    )


def _layer_sizes(value: Any) -> list[int]:
    sizes = value.split(",") if isinstance(value, str) else value
    sizes = [*sizes] if hasattr(sizes, "__iter__") else [sizes]
    return [_whole(1, limits.LAYER_UNITS).parse(size) for size in sizes or [0]]


def _precisions(value: Any) -> dict[str, float] | None:
    """From 0.95, {"spam": 0.99}, or texts such as "spam=0.99"."""
    if not isinstance(value, Mapping):
        texts = value if isinstance(value, list | tuple) else [value]
        value = dict(str(text).rpartition("=")[::2] for text in texts)
    share = _within(float, 1e-6, 1 - 1e-6, "").parse
    return {str(label): share(wanted) for label, wanted in value.items()} or None


SWITCH = Kind(lambda value: bool((False, True).index(value)), "true or false", "")
MODEL = Kind(
    lambda v: v if hasattr(v, "blocks") else os.fspath(v), "a model, or none", "MODEL|none"
)
ENCODER = Kind(os.fspath, "a name or a folder", "NAME_OR_FOLDER")
ADDRESS = Kind(os.fspath, "an address, such as tcp://host:8786", "ADDRESS")
SIZES = Kind(_layer_sizes, f"layer sizes from 1 to {limits.LAYER_UNITS}, such as 64,32", "N,N")
PRECISIONS = Kind(_precisions, "between 0 and 1, as in 0.95 or spam=0.99", "[LABEL=]P")


class Option(NamedTuple):
    """A setting that a user may give. A default of None leaves it to the rules."""

    default: Any
    kind: Kind
    help: str
    only_for: str | None = None


def _option(default: Any, kind: Kind, help: str, only_for: str | None = None, **rule: Any) -> Any:
    """`usual=` is what the rules start from."""
    option = Option(default, kind, help, only_for)
    return field(default=rule.get("usual", default), metadata={"option": option})


@dataclass(frozen=True)
class Recipe:
    """The settings of one run."""

    model: str = _option("perceptron", _one_of("perceptron", "mlp"), "The kind of model.")
    weighting: str = _option(
        None,
        _one_of("evidence", "tfidf", "count", "binary"),
        "How to scale terms.",
        usual="evidence",
    )
    ngrams: int = _option(None, _whole(1, limits.NGRAM_LENGTH), "The longest phrase.", usual=3)
    max_terms: int | None = _option(None, _whole(1), "The most terms that the model keeps.")
    epochs: int | None = _option(None, _whole(1), "Passes over the data.")
    margin: float = _option(
        None,
        _within(float, 0, math.nextafter(math.inf, 0), "zero or more"),
        "Update on answers this close.",
        "perceptron",
        usual=2.0,
    )
    average: bool = _option(
        True, SWITCH, "Keep the last weights, and not their mean.", "perceptron"
    )
    textbook: bool = _option(False, SWITCH, "Word counts and the classic rule.", "perceptron")
    hidden: Sequence[int] = _option(None, SIZES, "Hidden layer sizes.", "mlp", usual=(16,))
    activation: str = _option(None, _one_of("relu", "tanh"), "Its units.", "mlp", usual="relu")
    dropout: float = _option(
        None,
        _within(float, 0, 0.999, "at least 0 and less than 1"),
        "The share of terms hidden at each step.",
        "mlp",
        usual=0.5,
    )
    balanced: bool = _option(False, SWITCH, "Make rare labels count as much as common ones.")
    precision: Mapping[str, float] | None = _option(
        None, PRECISIONS, "Give LABEL, or any answer, only where this share is right. Repeatable."
    )
    start_from: str | None = _option(
        None, MODEL, "Build on this model. By default, on a built-in if that helps."
    )
    encoder: str | None = _option(
        None, ENCODER, "Add this sentence encoder, from Hugging Face or a folder."
    )
    tune: bool = _option(False, SWITCH, "Try other settings, and keep those that clearly help.")
    scheduler: str | None = _option(
        None, ADDRESS, "Count and train on this Dask cluster.", "perceptron"
    )
    seed: int = _option(0, _whole(0, 2**32 - 1), "The random seed.")

    # Only the rules and --tune set these.
    fragments: bool = False  # Character 3-5-grams within words.
    headers: bool = False
    scopes: bool = False  # Of `not` and `but`.
    min_df: int = 1
    term_limit: int = 600_000  # While training, for each kind and length of term.
    phrase_emphasis: float = 1.0  # Each further word in a phrase multiplies its scale by this.
    fragment_emphasis: float = 0.55
    header_emphasis: float = 1.0
    padding: float = 0.05
    bayes: float = 0.35  # The spread of the naive Bayes block's scores, against the first's.
    intercept_rate: float = 0.01
    with_mlp: bool = False  # An MLP as one more block beside the perceptron.

    @property
    def has_bayes(self) -> bool:
        return self.weighting == "evidence" and self.bayes > 0

    def described(self) -> dict[str, Any]:
        """The settings that apply to this kind of model."""
        kinds = None, self.model, "mlp" * self.with_mlp
        unused = {name for name, option in OPTIONS.items() if option.only_for not in kinds}
        unused |= {"precision", "scheduler", "start_from", "term_limit", "tune"} | {
            n for n in ("encoder", "with_mlp") if not getattr(self, n)
        }
        if self.model == "mlp":
            unused |= {"intercept_rate"}
        if self.weighting != "evidence":
            unused |= {"bayes", "padding", *(name for name in vars(self) if "emphasis" in name)}
        settings = vars(self) | {"hidden": list(self.hidden)}
        return {name: value for name, value in settings.items() if name not in unused}


OPTIONS: dict[str, Option] = {f.name: f.metadata["option"] for f in fields(Recipe) if f.metadata}


def given_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that differ from their defaults, checked, and as plain values."""
    if unknown := sorted(options.keys() - OPTIONS.keys()):
        raise TypeError(f"There is no option '{unknown[0]}'. There are: {', '.join(OPTIONS)}.")
    given = {name: _parsed(name, value) for name, value in options.items() if value is not None}
    given = {name: value for name, value in given.items() if value != OPTIONS[name].default}
    for name in given:
        if (model := OPTIONS[name].only_for) not in (None, given.get("model", Recipe.model)):
            raise TextclfError(f"The option {name} needs --model {model}.")
    if "scheduler" in given and "tune" in given:
        raise TextclfError("--tune runs on one machine. Drop it, or --scheduler.")
    if "textbook" in given and "tune" in given:
        raise TextclfError("--textbook leaves nothing for --tune. Drop one.")
    return given


def _parsed(name: str, value: object) -> Any:
    try:
        return OPTIONS[name].kind.parse(value)
    except (TypeError, ValueError, OverflowError):
        raise TextclfError(f"{name} must be {OPTIONS[name].kind.wanted}.") from None
