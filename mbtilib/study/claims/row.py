"""A row of the ledger, and the ways to reach its status."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

REPRODUCED = "reproduced"
CONSISTENT = "consistent"
DIFFERS = "differs"
INCONCLUSIVE = "inconclusive"
NOT_RUN = "not run"
NOT_RECOMPUTABLE = "not recomputable"
STATUSES = {
    REPRODUCED: "Recomputed from the released files, the value rounds to the printed one, or the sentence holds.",
    CONSISTENT: "The claim agrees with the paper's own tables, which were not recomputed.",
    DIFFERS: "The released files, or the paper's own tables, give another number or do not bear the sentence out.",
    INCONCLUSIVE: "The claim was checked, and the evidence settles it neither way.",
    NOT_RUN: "This run left the claim's section out, or lacked the files that the check needs.",
    NOT_RECOMPUTABLE: "Checking the claim needs data that the authors did not release.",
}
WEIGHTS = {
    "major": "The difference bears on one of the paper's conclusions.",
    "moderate": "The difference would mislead someone who uses the data or quotes the result.",
    "minor": "A slip that changes nothing else.",
}
NEEDS_RELEASE = "Needs the release: mbtilib fetch."
NEEDS_LOGS = "Needs the authors' logs of the models' replies: mbtilib fetch --logs."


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

    def printed_as(self, printed: str) -> "Claim":
        """The same row, for a number that the paper prints."""
        kind = "cell" if self.source.startswith(("Table", "Figure")) else "sentence"
        return replace(self, paper=printed, kind=kind)

    def unsettled(self, status: str, note: str = "") -> "Claim":
        """The same row, for a number that seems to differ although the evidence cannot tell."""
        return replace(self, status=status, note=note or self.note, weight="")


@dataclass(frozen=True)
class Statement:
    """Something that the paper says, before it is checked. Each method gives the row for one outcome.

    `source` is where the paper says it, and `says` puts it in this study's words. Ids never change. A run prints the
    `headline` rows. `weight` is how much it would matter if the claim differed. `from_paper` means that the check
    rests on the paper's own tables, and not on the release.
    """

    id: str
    source: str
    says: str
    headline: bool = False
    weight: str = "moderate"
    from_paper: bool = False

    def verdict(self, holds: bool | str, found: str, note: str = "") -> Claim:
        """`holds` is true, false or a status. `note` is what else a reader needs in order to judge it."""
        if isinstance(holds, str):
            status = holds
        elif holds:
            status = CONSISTENT if self.from_paper else REPRODUCED
        else:
            status = DIFFERS
        weight = self.weight if status == DIFFERS else ""
        return Claim(self.id, self.source, self.says, found, status, note, self.says, self.headline, weight=weight)

    def not_run(self, needs: str) -> Claim:
        return self.verdict(NOT_RUN, "", needs)

    def not_recomputable(self, why: str) -> Claim:
        return self.verdict(NOT_RECOMPUTABLE, "", why)

    def number(self, printed: str, value: float, note: str = "") -> Claim:
        """The row of a printed number, which holds if `value` rounds to it."""
        decimals = len(printed.partition(".")[2])
        gap = abs(value - float(printed)) * 10**decimals  # in units of the last printed digit
        found = f"{value:.{decimals + 1}f}" if decimals else f"{value:g}"
        row = self.verdict(gap <= 0.5 + 1e-6, found, note).printed_as(printed)
        if row.status == DIFFERS and gap < 1:
            return replace(row, note=f"Off by one in the last digit. {note}".strip(), weight="minor")
        return row


@dataclass
class Evidence:
    """The table from which some `claims` were worked out. `exhibit` names the figure or table that shows it.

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
