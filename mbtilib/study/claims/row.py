"""A row of the ledger, and the ways to reach its status."""

from dataclasses import dataclass

REPRODUCED = "reproduced"
DIFFERS = "differs"
NOT_RUN = "not run"
NOT_RECOMPUTABLE = "not recomputable"
STATUSES = (REPRODUCED, DIFFERS, NOT_RUN, NOT_RECOMPUTABLE)
NEEDS_RELEASE = "Needs the release: mbtilib fetch."
NEEDS_LOGS = "Needs the benchmark logs: mbtilib fetch --logs."
NEEDS_CORPORA = "Needs the original corpora, which the release does not hold."


@dataclass(frozen=True)
class Claim:
    """`claim` says what is checked, in this study's words, and `paper` gives the value or statement as reported."""

    id: str
    source: str
    paper: str
    recomputed: str
    status: str
    note: str
    claim: str
    headline: bool = False


def number(id: str, source: str, claim: str, printed: str, value: float | None, note: str = "") -> Claim:
    """A printed number is reproduced if the recomputed one rounds to it. None means that it was not run."""
    if value is None:
        return Claim(id, source, printed, "", NOT_RUN, note, claim)
    decimals = len(printed.partition(".")[2])
    gap = abs(value - float(printed)) * 10**decimals
    if 0.5 + 1e-6 < gap < 1:
        note = f"Off by one in the last digit. {note}".strip()
    shown = f"{value:.{decimals + 1}f}" if decimals else f"{value:g}"
    return Claim(id, source, printed, shown, REPRODUCED if gap <= 0.5 + 1e-6 else DIFFERS, note, claim)


def sentence(
    id: str, source: str, claim: str, holds: bool | None, found: str = "", note: str = "", *, headline: bool = False
) -> Claim:
    status = NOT_RUN if holds is None else REPRODUCED if holds else DIFFERS
    return Claim(id, source, claim, found, status, note, claim, headline)


def beyond(id: str, source: str, claim: str, printed: str, why: str) -> Claim:
    """A claim that nothing released can check."""
    return Claim(id, source, printed or claim, "", NOT_RECOMPUTABLE, why, claim)
