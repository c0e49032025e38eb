"""A row of the ledger, and the ways to reach its status."""

import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from mbtilib.study.exhibits.wording import template

REPRODUCED = "reproduced"
CONSISTENT = "consistent"
DIFFERS = "differs"
INCONCLUSIVE = "inconclusive"
NOT_RUN = "not run"
NOT_RECOMPUTABLE = "not recomputable"
ENTRIES = tomllib.loads(Path(__file__).with_name("claims.toml").read_text(encoding="utf-8"))
STATUSES = ENTRIES.pop("statuses")  # what each means
WEIGHTS = ENTRIES.pop("weights")  # likewise
NOTES = {name: " ".join(text.split()) for name, text in ENTRIES.pop("notes").items()}


@dataclass(frozen=True)
class Claim:
    """Something that the paper says. `claim` puts it in this study's words, and `paper` gives it as reported.

    `kind` is `cell` for a number in a table or figure, or else `sentence`. Only a row that differs has a `weight`.
    """

    id: str
    source: str
    paper: str
    recomputed: str
    status: str
    note: str
    claim: str
    headline: bool = False
    kind: str = "sentence"
    weight: str = ""

    def unsettled(self, status: str, note: str = "") -> "Claim":
        """The same row, for a number that seems to differ although the evidence cannot tell."""
        return replace(self, status=status, note=note or self.note, weight="")


@dataclass
class Evidence:
    """The table from which some `claims` were worked out. `exhibit` names what shows it in the section's notebook.

    A notebook's exhibits follow its parameters, whereas this table always has the paper's settings, as the claims do.
    """

    name: str
    table: pd.DataFrame
    exhibit: str = ""
    claims: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.table = self.table.reset_index(drop=not any(self.table.index.names))

    def as_exhibit(self, section: str) -> dict:
        """Its entry in the section's record, by which the report links each claim to the file."""
        about = {"kind": "evidence", "title": self.name, "paper": "", "files": [f"evidence/{section}-{self.name}.csv"]}
        return about | {"claims": self.claims, "shown_in": self.exhibit}


Checks = Iterator[Evidence | Claim]


def sentence(name: str, holds: bool | str | None, **values: object) -> Claim:
    """The row of an entry in `claims.toml`. `holds` is true, false, None if it was not run, or a status."""
    entry = ENTRIES[name]

    def filled(key: str) -> str:
        return " ".join(template(entry.get(key, "")).render(values, notes=NOTES).split())

    if isinstance(holds, str):
        status = holds
    elif holds is None:
        status = NOT_RUN
    elif holds:
        status = CONSISTENT if entry.get("from_paper") else REPRODUCED
    else:
        status = DIFFERS
    was_run = holds is not None
    says = filled("says")
    return Claim(
        id=filled("id") or name,
        source=filled("source"),
        paper=says,
        recomputed=filled("found") if was_run else "",
        status=status,
        note=filled("note") if was_run else filled("needs"),
        claim=says,
        headline=entry.get("headline", False),
        weight=entry.get("weight", "moderate") if status == DIFFERS else "",
    )


def number(name: str, printed: str, value: float | None, **values: object) -> Claim:
    """The row of a printed number, which holds if `value` rounds to it. A value of None means that it was not run."""
    decimals = len(printed.partition(".")[2])
    gap = None if value is None else abs(value - float(printed)) * 10**decimals
    holds = None if gap is None else gap <= 0.5 + 1e-6  # the gap is in units of the last printed digit
    row = sentence(name, holds, **values)
    kind = "cell" if row.source.startswith(("Table", "Figure")) else "sentence"
    row = replace(row, paper=printed, kind=kind)
    if gap is None:
        return row
    if row.status == DIFFERS and gap < 1:
        row = replace(row, note=f"Off by one in the last digit. {row.note}".strip(), weight="minor")
    return replace(row, recomputed=f"{value:.{decimals + 1}f}" if decimals else f"{value:g}")


def above(low: float, high: float, *, holds_over: float = 0, fails_under: float = 0) -> str:
    """The status of a claim that something is large, from its interval."""
    if low > holds_over:
        return REPRODUCED
    return DIFFERS if high < fails_under else INCONCLUSIVE


def counted(claims: Sequence[Claim]) -> str:
    """Sentences and cells are counted apart, since a table has hundreds of cells and may carry one conclusion."""
    parts = []
    for kind, called in {"sentence": "sentences", "cell": "numbers in tables and figures"}.items():
        counts = Counter(claim.status for claim in claims if claim.kind == kind)
        listed = ", ".join(f"{status}: {counts[status]}" for status in STATUSES if counts[status])
        if counts:
            parts.append(f"{counts.total()} {called} ({listed})")
    return " and ".join(parts) or "no claims"
