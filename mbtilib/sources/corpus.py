"""Corpora: each user's posts, with labels where there are any."""

import json
import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mbtilib.errors import InputError, some
from mbtilib.sources import bundled, release
from mbtilib.sources.tables import (
    MISSING,
    Source,
    as_number,
    as_text,
    column_key,
    fold,
    name_of,
    read_table,
    require,
    row_ids,
)
from mbtilib.traits import DIMENSIONS, MIDPOINT, poles, trait_name

COLUMNS = {
    "id": ("user id", "user", "item", "author", "author id", "authid", "username"),
    "posts": ("text", "post", "essay", "status"),
    "type": ("mbti", "mbti type"),
    "source": (),
    "softlabels": (),
    "hardlabels": (),
}
# Columns that describe a user and are never traits, even where they hold numbers.
DESCRIPTIVE = {"source", "annotation", "unnamed", "age", "gender", "sex", "year", "education", "country", "location"}
DESCRIPTIVE |= {"region", "language", "date", "timestamp", "words", "note", "notes", "comment", "comments"}
POST_SEPARATOR = "|||"
MAX_USERS = 1_000_000
_TWO_WAY = {"n": 0.0, "y": 1.0, "no": 0.0, "yes": 1.0, "false": 0.0, "true": 1.0, "low": 0.0, "high": 1.0}


@dataclass(frozen=True)
class Corpus:
    """`users` has `posts` (lists of text) and the file's other columns; `soft` a number for each trait. Both by id."""

    name: str
    users: pd.DataFrame
    soft: pd.DataFrame
    standard_splits: Path | None = None  # the published partitions of just these users, if there are any

    @property
    def texts(self) -> pd.Series:
        return self.users["posts"].map("\n".join)

    @property
    def sources(self) -> pd.Series:
        return self.users["source"].map(as_text) if "source" in self.users else pd.Series("all", self.users.index)

    @cached_property
    def hard(self) -> pd.DataFrame:
        """1 for the second pole and 0 for the first: the file's hard labels, or else the soft label's side."""
        sides = (self.soft > MIDPOINT).astype(float).where(self.soft.notna())
        return _nested(self.users, "hardlabels", self.name).combine_first(sides).reindex_like(self.soft)

    @property
    def label_columns(self) -> list[str]:
        """The file's columns that hold labels or ratings."""
        return [
            name
            for name in self.users
            if name in ("softlabels", "hardlabels", "annotation") or trait_name(str(name)) in self.soft
        ]

    def need_labels(self) -> None:
        if not self.soft.notna().any(axis=None):
            raise InputError(f"{self.name} has no labels. Add a column for each trait, or a `type` column.")

    def subset(self, ids: pd.Index) -> "Corpus":
        return Corpus(self.name, self.users.loc[ids], self.soft.loc[ids])

    def with_posts(self, posts: list[list[str]]) -> "Corpus":
        return Corpus(self.name, self.users.assign(posts=pd.Series(posts, self.users.index, dtype=object)), self.soft)

    def with_labels(self, soft: pd.DataFrame) -> "Corpus":
        return Corpus(self.name, self.users.drop(columns=self.label_columns), soft)

    def to_jsonl(self) -> str:
        """One user to a line, with every column that was read."""
        records = self.users.astype(object).where(self.users.notna(), None).reset_index().to_dict("records")
        return "".join(json.dumps(record, ensure_ascii=False, default=str) + "\n" for record in records)


def read_corpus(source: Source | Corpus | None = None) -> Corpus:
    """A corpus in the release's shape, Kaggle's `type,posts`, or `id, text` with a column per trait.

    With no source it is MbtiBench, fetched if the cache does not have it.
    """
    if isinstance(source, Corpus):
        return source
    if source is None:
        return read_mbtibench(release.fetch())
    name = name_of(source)
    table = read_table(source, COLUMNS)
    require(table, source, "posts")
    if len(table) > MAX_USERS:
        raise InputError(f"{name} has more than the limit of {MAX_USERS:,} users. Split it.")
    ids = row_ids(table)
    if (ids == "").any():
        raise InputError(f"{name}, row {(ids == '').idxmax()}: the id is blank. Fill it in.")
    if ids.duplicated().any():
        twice = ids[ids.duplicated()]
        raise InputError(f"{name}, row {twice.index[0]}: ids repeat ({some(twice.unique())}). Give each user one row.")
    users = table.drop(columns="id", errors="ignore")
    users["posts"] = [_posts(cell, f"{name}, row {row}") for row, cell in users["posts"].items()]
    index = pd.Index(ids, name="id", dtype=str)
    return Corpus(name, users.set_axis(index), _labels(users, name).set_axis(index))


def read_mbtibench(folder: Path) -> Corpus:
    return replace(read_corpus(folder / release.DATASET), standard_splits=bundled.STANDARD_SPLITS)


def _posts(cell: Any, where: str) -> list[str]:
    if isinstance(cell, dict) or (isinstance(cell, list) and not all(isinstance(post, str) for post in cell)):
        raise InputError(f"{where}: posts must be a text or a list of texts.")
    if not isinstance(cell, list):
        text = as_text(cell)
        if POST_SEPARATOR in text and text[0] == text[-1] == "'":  # Kaggle wraps each user's posts in quotes
            text = text[1:-1]
        cell = text.split(POST_SEPARATOR)
    # JSON can carry half an emoji, which no file or request can hold.
    return [re.sub("[\ud800-\udfff]", "\ufffd", post) for post in cell if post.strip()]


def _labels(users: pd.DataFrame, name: str) -> pd.DataFrame:
    if "softlabels" in users or "hardlabels" in users:
        return _nested(users, "softlabels" if "softlabels" in users else "hardlabels", name)
    labels = _from_types(users["type"], name) if "type" in users else {}
    for column in users.columns.drop(["posts", "type"], errors="ignore"):
        trait = trait_name(str(column))
        values = users[column].map(lambda cell, trait=trait: _label(cell, trait))
        given = users[column].map(lambda cell: fold(as_text(cell)) not in MISSING)
        if column_key(column) not in DESCRIPTIVE and (trait in DIMENSIONS or values.notna().sum() > given.sum() / 2):
            labels[trait] = _checked(users[column], trait, name)
    return pd.DataFrame(labels, index=users.index, dtype=float)


def _from_types(types: pd.Series, name: str) -> dict[str, pd.Series]:
    codes = types.map(lambda cell: fold(as_text(cell)))
    valid = codes.str.fullmatch(r"[ei][sn][tf][jp](-?[at])?")
    if not valid.any():
        return {}  # a `type` of another kind
    if (bad := ~valid & ~codes.isin(MISSING)).any():
        raise InputError(f"{name}, row {bad.idxmax()}: {types[bad].iloc[0]!r} is not an MBTI type such as INFP.")
    return {
        trait: codes.where(valid).str[at].map({each.first.lower(): 0.0, each.second.lower(): 1.0})
        for at, (trait, each) in enumerate(DIMENSIONS.items())
    }


def _nested(users: pd.DataFrame, column: str, name: str) -> pd.DataFrame:
    cells = users.get(column, pd.Series(None, users.index, dtype=object))
    for row, cell in cells.items():
        if not isinstance(cell, dict) and fold(as_text(cell)) not in MISSING:
            raise InputError(f"{name}, row {row}: `{column}` must map each trait to a label. Use JSON Lines for it.")
    rows = [{trait_name(key): v for key, v in cell.items()} if isinstance(cell, dict) else {} for cell in cells]
    table = pd.DataFrame(rows, index=users.index, dtype=object)
    return pd.DataFrame({trait: _checked(table[trait], trait, name) for trait in table}, index=users.index)


def _label(cell: object, trait: str) -> float:
    number = as_number(cell)
    letters = {fold(pole): float(at) for at, pole in enumerate(poles(trait))}
    return (letters if trait in DIMENSIONS else _TWO_WAY).get(fold(cell), np.nan) if number is None else number


def _checked(cells: pd.Series, trait: str, name: str) -> pd.Series:
    values = cells.map(lambda cell: _label(cell, trait)).astype(float)
    bad = values.isna() & cells.map(lambda cell: fold(as_text(cell)) not in MISSING)
    if trait in DIMENSIONS:
        bad |= (values < 0) | (values > 1)
    if bad.any():
        expected = f"a number from 0 to 1, {' or '.join(poles(trait))}" if trait in DIMENSIONS else "a number"
        raise InputError(
            f"{name}, row {bad.idxmax()}: {trait} is {str(cells[bad].iloc[0])[:40]!r}. Expected {expected}."
        )
    return values
