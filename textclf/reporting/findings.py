"""A Summary in sentences and tables, for the terminal and for a workbook."""

from collections.abc import Iterator, Sequence
from typing import Any

from textclf.labels import label_text, meaning
from textclf.reporting.plain import one_line, table
from textclf.reporting.wording import FEW_LABELS, percent
from textclf.summaries.results import Group, Shares, Summary, Theme


def headline(summary: Summary) -> list[str]:
    """Three or four sentences that a manager could repeat."""
    focus, share = summary.focus, summary.shares[summary.focus]
    if not summary.answered:
        return [f"The model could judge none of the {summary.documents:,} documents."]
    sentences = [
        f"{share:.0%} of the {summary.answered:,} documents that could be judged are '{focus}'."
    ]
    if themes := summary.themes[focus][:3]:
        sentences.append(
            f"Those are most often about {_joined([f'{t.name} ({t.share:.0%})' for t in themes])}."
        )
    sentences += [_about_column(summary, column) for column in list(summary.groups)[:2]]
    if (agreement := summary.agreement) and len(sentences) < 4:
        sentences.append(
            f"The model agrees with '{agreement.column}' {agreement.share:.0%} of the time."
        )
    return sentences


def _about_column(summary: Summary, column: str) -> str:
    focus, groups = summary.focus, summary.groups[column]
    unit = (
        f"{summary.periods[column]} of '{column}'" if column in summary.periods else f"'{column}'"
    )
    worse = [name for name, group in groups.items() if group.direction > 0 and not group.uncertain]
    if not worse:
        better = [
            f"{name} ({g.shares[focus]:.0%})" for name, g in groups.items() if g.direction < 0
        ]
        less = f", but {_joined(better[-3:])} clearly less" * bool(better)
        return f"By {unit}, none has clearly more '{focus}' than the rest{less}."
    name = max(worse, key=lambda one: groups[one].shares[focus])
    worst = groups[name]
    rest = (summary.counts[focus] - worst.counts[focus]) / (summary.answered - worst.answered)
    own = [theme.name for theme in worst.themes[focus][:2]]
    shares = f"{worst.shares[focus]:.0%}, against {rest:.0%} for the rest"
    apart = f", and it stands out for {_joined(own)}" * bool(own)
    small = [n for n, g in groups.items() if g.direction > 0 and g.uncertain][:2]
    aside = f" ({_joined(small)} may be higher still, on few documents)" * bool(small)
    return f"By {unit}, the share is highest in {name}{aside}: {shares}{apart}."


def _joined(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def set_apart(summary: Summary) -> str:
    counts = f"{summary.empty:,} are empty, and the model is unsure of {summary.unsure:,}"
    return f"Of {summary.documents:,} documents, {counts}."


def shown_labels(summary: Summary) -> list[Any]:
    """The focus, then the others from the largest."""
    return sorted(
        summary.counts, key=lambda label: (label != summary.focus, -summary.counts[label])
    )


def interval(shares: Shares, label: Any) -> str:
    return " to ".join(map(percent, shares.intervals[label]))


def remark(summary: Summary, group: Group) -> str:
    is_bad = meaning(str(summary.focus)) in ("negative", "spam")
    word = (("lower", "higher"), ("better", "worse"))[is_bad][group.direction > 0]
    if not group.answered:
        return "no answers"
    if group.uncertain:
        return f"uncertain; seems {word}" if group.direction else "uncertain"
    return f"{word} than the rest" if group.direction else "differs in other ways" * group.differs


def own_theme(theme: Theme) -> str:
    shares = f"{theme.share:.1%}; elsewhere {theme.share_elsewhere or 0:.1%}"
    return f"{', '.join(theme.terms[:3])} ({shares})"


def short_id(name: str) -> str:
    """Without the folders above a file, but for the one that may be its label."""
    parts = name.split("/")
    return name if len(parts) < 3 else "/".join(parts[-1 if ":" in parts[-1] else -2 :])


def left_out(summary: Summary, column: str) -> str:
    if not (count := summary.groups_left_out.get(column)):
        return ""
    which = "latest" if column in summary.periods else "largest"
    return (
        f"These are the {len(summary.groups[column])} {which} groups; {count:,} more are not shown."
    )


def summary_lines(summary: Summary) -> Iterator[str]:
    yield from (*map(one_line, headline(summary)), "")
    labels, focus = shown_labels(summary), summary.focus
    rows = [
        [x, f"{summary.counts[x]:,}", percent(summary.shares[x]), interval(summary, x)]
        for x in labels
    ]
    yield from (*table(["label", "documents", "share", "95% interval"], rows), set_apart(summary))
    for column, groups in summary.groups.items():
        rows = [
            [
                name,
                f"{g.documents:,}",
                percent(g.shares[focus]) * bool(g.answered),
                interval(g, focus),
                remark(summary, g),
                "; ".join(map(own_theme, g.themes[focus][:2])),
            ]
            for name, g in groups.items()
        ]
        yield from (
            "",
            *table([column, "documents", focus, "95% interval", "", "its own themes"], rows),
        )
        yield from filter(None, [left_out(summary, column)])
    for label in filter(summary.themes.get, labels[:FEW_LABELS]):
        rows = [
            [
                t.name,
                f"{t.documents:,}",
                percent(t.share),
                short_id(t.quotes[0].id),
                one_line(t.quotes[0].text, 200),
            ]
            for t in summary.themes[label]
        ]
        yield from ("", *table([f"{label}: theme", "documents", "share", "id", "quote"], rows))
    if len(labels) > FEW_LABELS:
        yield "\nThe other labels' themes are in --report and --json."
    if agreement := summary.agreement:
        figures = f"{percent(agreement.share)} of {agreement.documents:,} documents"
        yield from ("", one_line(f"The model agrees with '{agreement.column}' on {figures}."))
        rows = [
            [value, agreement.meanings[value], *(f"{counts[x]:,}" for x in labels[:FEW_LABELS])]
            for value, counts in agreement.counts.items()
        ]
        yield from table([agreement.column, "taken as", *labels[:FEW_LABELS]], rows)


def summary_sheets(summary: Summary) -> dict[str, list[list[Any]]]:
    labels = shown_labels(summary)
    groups = [
        (column, name, g) for column, some in summary.groups.items() for name, g in some.items()
    ]
    owners = [("", "", summary.themes), *((column, name, g.themes) for column, name, g in groups)]
    themes = [(c, name, x, theme) for c, name, own in owners for x in labels for theme in own[x]]
    notes = [
        *headline(summary),
        set_apart(summary),
        *(left_out(summary, c) for c in summary.groups),
    ]
    sheets: dict[str, list[list[Any]]] = {
        "Findings": [["Findings"], *([note] for note in notes if note)],
        "Shares": [["label", "documents", "share", "low", "high"]]
        + [[x, summary.counts[x], summary.shares[x], *summary.intervals[x]] for x in labels],
        "Groups": [
            [
                "column",
                "group",
                "documents",
                *labels,
                "unsure",
                "empty",
                f"share {summary.focus}",
                "low",
                "high",
                "remark",
            ]
        ]
        + [
            [
                c,
                name,
                g.documents,
                *map(g.counts.get, labels),
                g.unsure,
                g.empty,
                g.shares[summary.focus] if g.answered else None,
                *g.intervals[summary.focus],
                remark(summary, g),
            ]
            for c, name, g in groups
        ],
        "Themes": [
            ["label", "theme", "terms", "documents", "share", "column", "group", "share elsewhere"]
        ]
        + [
            [x, t.name, ", ".join(t.terms), t.documents, t.share, c, name, t.share_elsewhere]
            for c, name, x, t in themes
        ],
        "Quotes": [["label", "theme", "id", "quote", "group"]]
        + [
            [x, t.name, quote.id, quote.text, name]
            for _, name, x, t in themes
            for quote in t.quotes
        ],
    }
    if agreement := summary.agreement:
        sheets["Agreement"] = [[agreement.column, "taken as", *labels]] + [
            [value, agreement.meanings[value], *map(counts.get, labels)]
            for value, counts in agreement.counts.items()
        ]
        sheets["Disagreements"] = [["id", agreement.column, "prediction", "text"]] + [
            [one.id, one.given, label_text(one.prediction), one.text]
            for one in agreement.disagreements
        ]
    return {name: rows for name, rows in sheets.items() if len(rows) > 1}
