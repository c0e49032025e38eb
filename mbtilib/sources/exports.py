"""What the documented rating tools export. Each tool is known by its columns."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from mbtilib.errors import InputError
from mbtilib.sources.cells import as_text, column_key, fold, map_distinct
from mbtilib.sources.headings import headed
from mbtilib.sources.tables import Sources, heading_key, name_of


class Unfinished(NamedTuple):
    """Rows that hold no finished work: those whose cell in this `column`, in lower case, fits the `pattern`."""

    column: str
    pattern: str
    kind: str


@dataclass(frozen=True)
class Export:
    """One tool's table."""

    name: str
    known_by: tuple[str, ...]  # the columns that all its files have
    item: str = ""  # its headings for these two roles, where it has its own
    rater: str = ""
    bookkeeping: tuple[str, ...] = ()  # patterns for the keys of the columns that never hold ratings
    rest_are_traits: bool = False  # whether every other column holds the ratings of one trait
    unfinished: tuple[Unfinished, ...] = ()

    def own_columns(self, columns: Iterable[Any]) -> list[Any]:
        pattern = re.compile("|".join(self.bookkeeping))
        return [column for column in columns if self.bookkeeping and pattern.fullmatch(heading_key(column))]


_CANCELLED = Unfinished("was_cancelled", "true|1", "cancelled")
_REJECTED = Unfinished("AssignmentStatus", "rejected", "rejected")
_COMMENTS = "comments?|feedback|notes?"

QUALTRICS = Export(
    "Qualtrics",
    known_by=("ResponseId", "StartDate"),
    rater="ResponseId",
    bookkeeping=(
        "(start|end|recorded)date|status|ipaddress|progress|durationinseconds|finished",
        "recipient.*|externalreference|location.*|distributionchannel|userlanguage",
        "q(recaptcha|relevantid|datapolicy|ballotbox).*",
        r"q\d+(text|firstclick|lastclick|pagesubmit|clickcount)",
    ),
    unfinished=(
        Unfinished("Status", ".*(preview|test|spam).*|1|2|8|9|12|17", "previews, tests or spam"),
        Unfinished("Finished", "false|0", "unfinished"),
    ),
)
LABEL_STUDIO = Export(
    "Label Studio",
    known_by=("annotation_id", "annotator"),
    item="id",
    rater="annotator",
    bookkeeping=(
        "annotationid|createdat|updatedat|leadtime|agreement|groundtruth|wascancelled",
        "id|text|image|audio|video|html|url",  # what the raters were shown
        _COMMENTS,
    ),
    rest_are_traits=True,
    unfinished=(_CANCELLED,),
)
MTURK = Export(
    "MTurk",
    known_by=("HITId", "WorkerId", "AssignmentId"),
    item="HITId",
    rater="WorkerId",
    bookkeeping=("(?!answer).*", f"answer({_COMMENTS})"),
    rest_are_traits=True,
    unfinished=(_REJECTED, Unfinished("Reject", ".+", "rejected")),
)
GOEMOTIONS = Export(
    "GoEmotions",
    known_by=("rater_id", "example_very_unclear"),
    item="id",
    rater="rater_id",
    bookkeeping=("id|text|author|subreddit|linkid|parentid|createdutc|exampleveryunclear",),
    rest_are_traits=True,
    unfinished=(Unfinished("example_very_unclear", "true|1", "marked very unclear"),),
)
TIDY = Export(  # the table that `datasets.tidy` returns
    "mbtilib",
    known_by=("item", "trait", "soft_label", "hard_label", "disagreement"),
    bookkeeping=("source|softlabel|hardlabel|disagreement",),
)
# Any other table. It may be a part of an export, and then rejected work must still not count.
NO_EXPORT = Export("", known_by=(), unfinished=(_CANCELLED, _REJECTED))
EXPORTS = (QUALTRICS, LABEL_STUDIO, MTURK, GOEMOTIONS, TIDY)
KNOWN_HEADINGS = [heading for export in EXPORTS for heading in export.known_by]


def recognise(table: pd.DataFrame) -> Export:
    keys = set(map(heading_key, table))
    for export in EXPORTS:
        if keys.issuperset(map(column_key, export.known_by)):
            return export
    return NO_EXPORT


def finished_work(table: pd.DataFrame, export: Export, source: Sources) -> tuple[pd.DataFrame, list[str]]:
    """The rows that count, and in words how many of each kind were left out."""
    if export is QUALTRICS:
        table = _qualtrics_responses(table)
    left_out = []
    for rule in export.unfinished:
        for column in headed(table, [rule.column]):
            texts = map_distinct(table[column].map(as_text), fold)
            is_out = texts.str.fullmatch(rule.pattern).astype(bool)
            if is_out.any():
                left_out.append(f"{is_out.sum():,} of {len(table):,} rows ({rule.kind})")
                table = table[~is_out]
    if table.empty:
        raise InputError(f"{name_of(source)} has no ratings. Left out: {'; '.join(left_out) or 'nothing'}.")
    return table, left_out


def _qualtrics_responses(table: pd.DataFrame) -> pd.DataFrame:
    """Without the two further rows of headings, and with a blank for -99, which marks a skipped question."""
    ids = table[headed(table, [QUALTRICS.rater])[0]]
    is_heading = ids.map(column_key).str.match("responseid|importid")
    return table[~is_heading].map(lambda cell: "" if as_text(cell) == "-99" else cell)
