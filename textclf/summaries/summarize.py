"""From documents to a Summary."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from textclf.core.rows import Bools
from textclf.document import Document
from textclf.errors import TextclfError
from textclf.evaluation.metrics import wilson_interval
from textclf.labels import meaning
from textclf.model.model import Model, Texts, check_model
from textclf.readers import options_from
from textclf.readers.label_cells import items_of
from textclf.readers.memory import examples
from textclf.summaries.agreement import agreement
from textclf.summaries.columns import Column, narrowed
from textclf.summaries.groups import Grouping, chance_of_share
from textclf.summaries.judged import Judged
from textclf.summaries.results import Group, Shares, Summary, Theme
from textclf.summaries.themes import Themes
from textclf.summaries.topics import Topics

if TYPE_CHECKING:
    from pandas import DataFrame

# The chance of marking any group at all when none differs: by its shares, and by its themes.
FALSE_ALARMS = 0.03, 0.01
FEW_DOCUMENTS, WIDE_INTERVAL = 30, 0.12
SLIVER = 0.03  # Of all the documents. With a wide interval, such a group is not ranked first.
GROUP_THEMES = 3


def summarize(
    model: Model,
    texts: "Texts | DataFrame",
    *,
    text_column: str | Sequence[str] = (),
    label_column: str | None = None,
    by: str | Sequence[str] = (),
    where: Mapping[str, Any] | None = None,
    top: int = 10,
) -> Summary:
    """Shares of each label, themes with quotes, and how the groups of the `by` columns differ.

    `where` maps a column to the value, or the list of values, of the rows to keep.
    """
    check_model(model)
    if not isinstance(where or {}, Mapping):
        raise TypeError('`where` takes a dict, such as {"product": "hotel"}.')
    if hasattr(by, "iloc"):
        raise TypeError("`by` takes names of columns. Pass the whole frame, and the column's name.")
    options = replace(options_from(text_column, None, None), labels=False)
    wanted = {str(name): items_of(values) for name, values in (where or {}).items()}
    columns = [Column(str(name)) for name in items_of(by)]
    cells: list[list[str]] = []

    def noted(documents: Iterable[Document]) -> Iterable[Document]:
        for document in documents:  # So that a wrong name is found at the first row.
            cells.append([column(document) for column in columns])
            yield document

    judged = Judged.of(model, noted(narrowed(examples(texts, None, options)[0], wanted)))
    if not judged.documents:
        raise TextclfError("There are no documents to summarize.")
    groupings = [
        Grouping.of(c.name, own) for c, own in zip(columns, zip(*cells, strict=True), strict=True)
    ]
    topics, whole = Topics.of(judged), _shares(model, judged, np.ones(len(cells), np.bool_))
    miners = [Themes(judged, topics, n, groupings, top) for n in range(len(model.labels))]
    focus, comparisons = _focus(model, whole), sum(len(one.values) for one in groupings)
    return Summary(
        **vars(whole),
        focus=focus,
        themes={label: miner.overall() for label, miner in zip(model.labels, miners, strict=True)},
        groups={
            one.column: _groups(model, judged, one, miners, whole, focus, comparisons)
            for one in groupings
        },
        periods={one.column: one.period for one in groupings if one.period},
        groups_left_out={one.column: one.left_out for one in groupings if one.left_out},
        agreement=agreement(model, judged, label_column),
    )


def _focus(model: Model, whole: Shares) -> Any:
    pairs = zip(model.labels, model.names, strict=True)
    bad = (label for label, name in pairs if meaning(name) in ("negative", "spam"))
    return next(bad, max(whole.counts, key=whole.counts.__getitem__))


def _shares(model: Model, judged: Judged, members: Bools) -> Shares:
    counts = dict(zip(model.labels, judged.flags[members].sum(axis=0).tolist(), strict=True))
    documents, unsure, empty = (
        int((members & some).sum()) for some in (True, judged.unsure, judged.empty)
    )
    answered = documents - unsure - empty
    shares = {label: count / max(answered, 1) for label, count in counts.items()}
    intervals = {
        label: wilson_interval(n, answered) if answered else (0.0, 1.0)
        for label, n in counts.items()
    }
    return Shares(documents, counts, unsure, empty, shares, intervals)


def _groups(
    model: Model,
    judged: Judged,
    grouping: Grouping,
    miners: list[Themes],
    whole: Shares,
    focus: Any,
    comparisons: int,
) -> dict[str, Group]:
    themes: list[dict[Any, list[Theme]]] = [
        {label: [] for label in model.labels} for _ in grouping.values
    ]
    has_own_theme = set()
    for label, miner in zip(model.labels, miners, strict=True):
        for standout in miner.standouts(grouping, GROUP_THEMES):
            themes[standout.group][label].append(standout.theme)
            if label == focus and standout.chance * comparisons < FALSE_ALARMS[1]:
                has_own_theme.add(standout.group)
    is_pair = len(model.labels) == 2 and not model.decision.several  # Then one test is both.
    bar, groups = FALSE_ALARMS[0] / comparisons / (1 if is_pair else len(model.labels)), {}
    for number, value in enumerate(grouping.values):
        own = _shares(model, judged, grouping.members == number)
        apart = {label for label in model.labels if _chance(own, whole, label) < bar}
        is_sliver = own.answered < SLIVER * whole.answered
        low, high = own.intervals[focus]
        groups[value] = Group(
            **vars(own),
            differs=bool(apart) or number in has_own_theme,
            direction=int(np.sign(own.shares[focus] - whole.shares[focus])) * (focus in apart),
            uncertain=own.answered < FEW_DOCUMENTS
            or (high - low > WIDE_INTERVAL and (is_sliver or not apart)),
            themes=themes[number],
        )
    if grouping.period:
        return groups
    return dict(
        sorted(groups.items(), key=lambda pair: (pair[1].uncertain, -pair[1].shares[focus]))
    )


def _chance(own: Shares, whole: Shares, label: Any) -> float:
    return chance_of_share(own.counts[label], own.answered, whole.counts[label], whole.answered)
