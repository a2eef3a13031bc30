"""What a summary found, as plain data. The terminal, the page, the workbook and JSON show this."""

from dataclasses import asdict, dataclass, field
from typing import Any

from textclf.inspection.frames import Tabular, as_json_values


@dataclass(frozen=True)
class Quote:
    id: str
    text: str


@dataclass(frozen=True)
class Theme:
    name: str
    terms: list[str]
    documents: int
    share: float  # Of the documents with the label, or of those in the group.
    quotes: list[Quote] = field(repr=False)
    share_elsewhere: float | None = None  # For a group's own theme.


@dataclass(frozen=True)
class Shares:
    documents: int
    counts: dict[Any, int]
    unsure: int
    empty: int
    shares: dict[Any, float]  # Of the documents that got an answer.
    intervals: dict[Any, tuple[float, float]]

    @property
    def answered(self) -> int:
        return self.documents - self.unsure - self.empty


@dataclass(frozen=True)
class Group(Shares):
    differs: bool  # From the rest, beyond chance: in a label's share, or in a theme.
    direction: int  # 1 if it has clearly more of the summary's `focus`, -1 if less, else 0.
    uncertain: bool  # Too small to say much about.
    themes: dict[Any, list[Theme]] = field(repr=False)


@dataclass(frozen=True)
class Disagreement:
    id: str
    given: str
    prediction: Any
    text: str


@dataclass(frozen=True)
class Agreement:
    column: str
    documents: int  # Those that have both an answer and a value that stands for a label.
    share: float
    meanings: dict[str, str]  # The label that each value is taken for, or "" for none.
    counts: dict[str, dict[Any, int]]  # For each value, the model's answers.
    disagreements: list[Disagreement] = field(repr=False)


@dataclass(frozen=True)
class Summary(Shares, Tabular):
    focus: Any  # The label that groups are ranked by: the bad one, or else the commonest.
    themes: dict[Any, list[Theme]] = field(repr=False)
    groups: dict[str, dict[str, Group]] = field(repr=False)  # Worst first, or in order of time.
    periods: dict[str, str]  # For each date column: "week", "month" or "year".
    groups_left_out: dict[str, int]  # For each column with too many values to show.
    agreement: Agreement | None = field(repr=False)

    def as_dict(self) -> dict[str, Any]:
        return dict(as_json_values(asdict(self)))

    def _records(self) -> list[dict[str, Any]]:
        return [
            {"label": label, "theme": one.name, "documents": one.documents, "share": one.share}
            | {"terms": ", ".join(one.terms), "quote": one.quotes[0].text}
            for label, themes in self.themes.items()
            for one in themes
        ]

    def _caption(self) -> str:
        shares = ", ".join(f"{label} {share:.1%}" for label, share in self.shares.items())
        return f"{self.documents:,} documents: {shares}."
