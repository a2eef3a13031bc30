"""A Summary in sentences and tables, for the terminal and the reports."""

from collections.abc import Iterator, Sequence
from typing import Any

from textclf.labels import meaning
from textclf.reporting.plain import one_line, table
from textclf.reporting.wording import FEW_LABELS, percent
from textclf.summaries.results import Agreement, Group, Shares, Summary, Theme


def headline(summary: Summary) -> list[str]:
    """Three or four sentences that a manager could repeat."""
    focus, share = summary.focus, summary.shares[summary.focus]
    if not summary.answered:
        return [f"The model could judge none of the {summary.documents:,} documents."]
    judged = f"{summary.answered:,} documents that could be judged"
    sentences = [f"{_whole(share)} of the {judged} are '{focus}'."]
    if themes := summary.themes[focus][:3]:
        named = _joined([f"{theme.name} ({_whole(theme.share)})" for theme in themes])
        merged = ", counting related words" * any(theme.terms[1:] for theme in themes)
        sentences.append(f"Those are most often about {named}{merged}.")
    sentences += [_about_column(summary, column) for column in list(summary.groups)[:2]]
    if (agreement := summary.agreement) and len(sentences) < 4:
        sentences.append(
            f"The model agrees with '{agreement.column}' {_whole(agreement.share)} of the time."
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
            f"{name} ({_whole(g.shares[focus])})" for name, g in groups.items() if g.direction < 0
        ]
        less = f", but {_joined(better[-3:])} clearly less" * bool(better)
        return f"By {unit}, none has clearly more '{focus}' than the rest{less}."
    name = max(worse, key=lambda one: groups[one].shares[focus])
    worst = groups[name]
    rest = (summary.counts[focus] - worst.counts[focus]) / (summary.answered - worst.answered)
    own = [theme.name for theme in worst.themes[focus][:2]]
    shares = f"{_whole(worst.shares[focus])}, against {_whole(rest)} for the rest"
    apart = f", and it stands out for {_joined(own)}" * bool(own)
    higher = (n for n, g in groups.items() if g.shares[focus] > worst.shares[focus])
    small = [n for n in higher if groups[n].direction > 0][:2]
    aside = f" ({_joined(small)} may be higher still, on few documents)" * bool(small)
    return f"By {unit}, the share is highest in {name}{aside}: {shares}{apart}."


def _whole(share: float) -> str:
    """Never rounded to all, or to none."""
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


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


def bar_scale(summary: Summary, column: str) -> float:
    """The share that fills a bar. The groups too small to trust do not set it."""
    sure = [g.shares[summary.focus] for g in summary.groups[column].values() if not g.uncertain]
    return min(1.5 * max(*sure, 0.01), 1) if sure else 1


def columns_with_themes(summary: Summary) -> dict[str, dict[str, Group]]:
    found = summary.groups.items()
    return {c: some for c, some in found if any(g.themes[summary.focus] for g in some.values())}


def summary_lines(summary: Summary) -> Iterator[str]:
    yield from (*map(one_line, headline(summary)), "")
    labels = shown_labels(summary)
    rows = [
        [x, f"{summary.counts[x]:,}", percent(summary.shares[x]), interval(summary, x)]
        for x in labels
    ]
    yield from (*table(["label", "documents", "share", "95% interval"], rows), set_apart(summary))
    for column in summary.groups:
        yield from ("", *_group_lines(summary, column), *filter(None, [left_out(summary, column)]))
    for label in filter(summary.themes.get, labels[:FEW_LABELS]):
        yield from ("", *_theme_lines(label, summary.themes[label]))
    if len(labels) > FEW_LABELS:
        yield "\nThe other labels' themes are in --report and --json."
    if summary.agreement:
        yield from ("", *_agreement_lines(summary.agreement, labels[:FEW_LABELS]))


def _group_lines(summary: Summary, column: str) -> Iterator[str]:
    focus = summary.focus
    rows = [
        [
            *(name, f"{g.documents:,}", percent(g.shares[focus]) * bool(g.answered)),
            *(
                interval(g, focus),
                remark(summary, g),
                "; ".join(map(own_theme, g.themes[focus][:2])),
            ),
        ]
        for name, g in summary.groups[column].items()
    ]
    return table([column, "documents", focus, "95% interval", "", "its own themes"], rows)


def _theme_lines(label: Any, themes: list[Theme]) -> Iterator[str]:
    rows = [
        [
            *(
                ", ".join(t.terms[:3]) + ", …" * bool(t.terms[3:]),
                f"{t.documents:,}",
                percent(t.share),
            ),
            *(short_id(t.quotes[0].id), one_line(t.quotes[0].text, 200)),
        ]
        for t in themes
    ]
    return table([f"{label}: theme", "documents", "share", "id", "quote"], rows)


def _agreement_lines(agreement: Agreement, labels: list[Any]) -> Iterator[str]:
    figures = f"{percent(agreement.share)} of {agreement.documents:,} documents"
    yield one_line(f"The model agrees with '{agreement.column}' on {figures}.")
    rows = [
        [value, agreement.meanings[value], *(f"{counts[x]:,}" for x in labels)]
        for value, counts in agreement.counts.items()
    ]
    yield from table([agreement.column, "taken as", *labels], rows)
