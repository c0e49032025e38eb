"""A corpus's users: gathering each one's rows into one, and telling which column names them."""

from collections.abc import Collection
from itertools import chain
from typing import Any

import pandas as pd

from mbtilib.caller import in_python, option
from mbtilib.errors import InputError, some
from mbtilib.sources.cells import ROW
from mbtilib.sources.levels import level_key
from mbtilib.sources.tables import MISSING, as_text, map_distinct


def reading_option(name: str, value: Any = None) -> str:
    """`option`, for a corpus's columns. Each command has these flags, but in Python only one function takes them."""
    setting = option(name, value)
    return f"{setting} in `mbtilib.read_corpus`" if setting == in_python(name, value) else setting


def id_option(column: Any) -> str:
    return reading_option("id", str(column))


def gathered(table: pd.DataFrame, ids: pd.Series, labelled: Collection[str], name: str) -> pd.DataFrame:
    """A row for each user, under the number of their first. Other columns that differ from post to post are dropped."""
    others = table.drop(columns="posts")
    for column in others:
        if (is_odd := differs(table[column], ids)).any():
            if column in labelled:
                raise InputError(
                    f"{name}, row {is_odd.idxmax()}: ids repeat ({some(ids[is_odd].unique())}), and their rows differ "
                    f"in {column}. Give a user the same label in each row, name the labels with "
                    f"{reading_option('traits')}, or keep each row apart with {id_option(ROW)}."
                )
            others = others.drop(columns=column)
    users = others.astype(object).where(others.apply(spelt).notna()).groupby(ids.to_numpy(), sort=False).first()
    users.insert(0, "posts", table["posts"].groupby(ids.to_numpy(), sort=False).agg(lambda rows: list(chain(*rows))))
    return users


def differs(cells: pd.Series, ids: pd.Series) -> pd.Series:
    """For each row, whether it contradicts its user's first. A blank contradicts nothing."""
    keys = spelt(cells)
    return keys.notna() & (keys != keys.groupby(ids.to_numpy()).transform("first"))


def spelt(cells: pd.Series) -> pd.Series:
    """Equal for spellings of one value, and missing for a blank."""
    return map_distinct(cells.map(as_text), level_key).where(lambda keys: ~keys.isin(MISSING))


def holding(users: pd.DataFrame, items: Collection[str]) -> str | None:
    """Another column that holds all these ids, each once, and not in the rows that have them as their id."""
    for column in users.columns.drop("posts"):
        cells = pd.Index(users[column].map(as_text))
        if cells.is_unique and cells.isin(items).sum() == len(items) and not cells.equals(users.index):
            return column
    return None
