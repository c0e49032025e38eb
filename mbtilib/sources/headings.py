"""The headings that the readers know. `docs/own-data.md` lists them all, and a user can rely on that list.

Each role has a main name, and perhaps a few others. Letter case, spaces and punctuation do not matter.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from mbtilib.sources.cells import column_key
from mbtilib.sources.tables import heading_key
from mbtilib.traits import DIMENSIONS

Headings: TypeAlias = Mapping[str, Sequence[str]]  # each role's main name, and its other headings

RATINGS: Headings = {
    "item": (
        *("item id", "id", "unit", "task", "subject", "sample", "document"),
        *("text id", "post id", "user", "user id", "hit id"),
    ),
    "rater": ("rater id", "annotator", "annotator id", "worker", "worker id", "coder", "judge", "observer"),
    "rating": ("label", "score", "value"),
    "trait": ("dimension",),
}
CORPUS: Headings = {
    "id": ("user id", "user", "item", "author", "author id", "authid", "username"),
    "text": ("posts", "post", "essay"),
    "type": ("mbti", "mbti type"),
    "source": (),
    "softlabels": (),
    "hardlabels": (),
}
LABELS: Headings = {"trait": ("dimension",), "soft_label": (), "hard_label": ()}  # a corpus with a row for each label
PREDICTIONS: Headings = {
    "system": ("model",),
    "item": ("id", "item id", "user", "user id"),
    "trait": ("dimension",),
    "prediction": ("pred", "predicted", "y pred"),
    "status": (),
    "split": ("partition", "fold"),
    "repeat": ("round",),
    "labels": (),
    "trained": (),
}

BIG_FIVE = (
    *("openness", "openness to experience", "conscientiousness", "extraversion", "extroversion"),
    *("agreeableness", "neuroticism", "emotional stability"),
    # The classes and the scores, as the Essays and myPersonality corpora head them.
    *("cOPN", "cCON", "cEXT", "cAGR", "cNEU"),
    *("sOPN", "sCON", "sEXT", "sAGR", "sNEU"),
)
_REVERSED = {column_key(name[::-1]): name for name in DIMENSIONS}
_TRAIT_KEYS = frozenset(map(column_key, [*DIMENSIONS, *_REVERSED, *BIG_FIVE]))

# A word before a number that makes a heading a rater's. `Q1, Q2` is no such series, since those are usually items.
RATER_WORDS = (
    *("r", "a", "ann", "rater", "annotator", "coder", "judge", "worker"),
    *("observer", "expert", "reviewer", "grader"),
)
# Headings that only ever stop a reading: of columns that count votes, and of columns that a layout alone must not take.
LEVEL_WORDS = (
    *("low", "mid", "medium", "high", "yes", "no"),
    *("positive", "neutral", "negative", "pos", "neu", "neg"),
)
BESIDE_RATINGS = ("timestamp", "source", "comment", "comments", "note", "notes", "total", "mean", "gold")


def every_heading(headings: Headings) -> list[str]:
    names = list(headings)
    for others in headings.values():
        names += others
    return names


def headed(columns: Iterable[Any], names: Iterable[str]) -> list[Any]:
    """The columns that have one of these headings."""
    keys = set(map(column_key, names))
    return [column for column in columns if heading_key(column) in keys]


def candidates(columns: Iterable[Any], role: str, headings: Headings) -> list[Any]:
    """The columns that have the role's main name, or else those that have one of its other headings."""
    columns = list(columns)
    return headed(columns, [role]) or headed(columns, headings[role])


def trait_columns(columns: Iterable[Any]) -> list[Any]:
    """The columns that are named for an MBTI dimension or for one of the Big Five."""
    return [column for column in columns if heading_key(column) in _TRAIT_KEYS]


def reversed_dimension(column: Any) -> str:
    """`E/I` for the heading `I/E`, and so on. Blank for any other heading."""
    return _REVERSED.get(heading_key(column), "")


def rater_series(columns: Iterable[Any]) -> list[Any]:
    """The columns of a numbered series of raters, such as `r1, r2, r3`. There are none unless there is one series."""
    series: dict[str, list[Any]] = {}
    for column in columns:
        found = re.fullmatch(r"([a-z]+)\d+", column_key(column))
        if found and found[1] in RATER_WORDS:
            series.setdefault(found[1], []).append(column)
    if len(series) != 1:
        return []
    (members,) = series.values()
    return members
