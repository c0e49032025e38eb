"""From a table of ratings in any layout to a long one, with a row for each rating."""

import re
from os.path import commonprefix
from typing import Any

import numpy as np
import pandas as pd

from mbtilib.caller import option
from mbtilib.core.panel import NO_NAME
from mbtilib.errors import InputError
from mbtilib.sources.cells import MISSING, as_number, as_text, fold, map_cells, repeated_rows, values_in
from mbtilib.sources.headings import headed
from mbtilib.sources.layouts import BY_LEVEL, FILE, IN_COLUMNS, IN_ROWS, LONG, Roles
from mbtilib.sources.levels import Levels, level_key, split_levels
from mbtilib.sources.tables import Sources, name_of, refuse_rows

MAX_RATINGS = 20_000_000
_NO_TRAITS = ("rating", "label", "score", "level", "value", "response", "answer")  # headings that name no trait
_NO_MARKS = (*MISSING, "false", "no")
_BETWEEN_VALUES = re.compile(r"[,;|]")


def check_size(ratings: float, source: Sources) -> None:
    if ratings > MAX_RATINGS:
        raise InputError(
            f"{name_of(source)} has more than the limit of {MAX_RATINGS:,} ratings, counting blank ones. Split it by "
            "trait. If most cells are blank, save a row for each rating."
        )


def stacked(table: pd.DataFrame, roles: Roles, levels: Levels, source: Sources) -> pd.DataFrame:
    """The columns `item, rater, rating`, and `trait` and `group` if there are any. Ratings keep their rows' numbers."""
    keys = row_keys(table, roles, source)
    values = table[roles.rating]
    if roles.layout == BY_LEVEL:
        return _from_levels(keys, values, roles.unnamed_raters, source)
    if roles.layout == IN_COLUMNS:
        long = _melted(keys, values, "rater")
    elif roles.layout == IN_ROWS:
        long = _melted(keys, values, "item")
    else:
        long = _from_long(keys, values, roles, levels, source)
    return long.assign(rater=NO_NAME) if roles.unnamed_raters else long


def row_keys(table: pd.DataFrame, roles: Roles, source: Sources) -> pd.DataFrame:
    """What each row is about: its `item`, `rater`, `trait` and `group`, as far as the layout has them down the side."""
    keys = {}
    for role in "item", "rater", "trait", "group":
        if columns := getattr(roles, role):
            keys[role] = joined(table, columns)
    if roles.numbered_items and roles.rater == [FILE]:  # each rater's file lists the same items
        keys["item"] = table.groupby(FILE, sort=False).cumcount() + 1
    elif roles.numbered_items:
        keys["item"] = row_numbers(table, source)
    if roles.layout == IN_ROWS and not roles.rater:
        keys["rater"] = row_numbers(table, source)
    return pd.DataFrame(keys, table.index, copy=False)


def joined(table: pd.DataFrame, columns: list[Any]) -> pd.Series:
    """One id from one column or several, such as a document and a sentence in it."""
    if len(columns) == 1:
        return table[columns[0]]
    parts = [table[column].map(as_text).tolist() for column in columns]
    return pd.Series([" / ".join(row) for row in zip(*parts, strict=True)], table.index, dtype=object)


def row_numbers(table: pd.DataFrame, source: Sources) -> pd.Series:
    """A file's rows of data, counted from 1, or a DataFrame's own index."""
    keeps_index = isinstance(source, pd.DataFrame) and table.index.is_unique and table.index.nlevels == 1
    return pd.Series(table.index if keeps_index else range(1, len(table) + 1), table.index)


def _melted(keys: pd.DataFrame, values: pd.DataFrame, across: str) -> pd.DataFrame:
    """One column of `values` under another. Their headings go into a column named `across`."""
    numbered = values.set_axis(range(len(values.columns)), axis=1)
    ratings = numbered.melt(value_name="rating")["rating"]
    rows = np.tile(np.arange(len(keys)), len(values.columns))
    headings = values.columns.repeat(len(keys))
    return keys.take(rows).assign(**{across: headings.array, "rating": ratings.array})


def _from_long(keys: pd.DataFrame, values: pd.DataFrame, roles: Roles, levels: Levels, source: Sources) -> pd.DataFrame:
    first = values.columns[0]
    names_no_trait = bool(roles.trait or headed([first], _NO_TRAITS)) or str(first).isdigit()
    if len(values.columns) == 1 and names_no_trait:
        long = keys.assign(rating=values[first])
    else:
        traits = [re.sub(r"(?i)^answer\.", "", str(column)) for column in values]  # as MTurk heads them
        long = _melted(keys, values.set_axis(traits, axis=1), "trait")
    if _lists_each_item(keys, values, roles.unnamed_raters):
        return _unlisted(long, levels, source)
    return long


def _lists_each_item(keys: pd.DataFrame, values: pd.DataFrame, unnamed_raters: bool) -> bool:
    """Whether each item has one row, whose cells may list all its ratings, and their raters too if those have names."""
    if all(map(pd.api.types.is_numeric_dtype, values.dtypes)):
        return False
    if not unnamed_raters and not any(len(_parts(cell)) > 1 for cell in keys["rater"].head(1000)):
        return False
    return not repeated_rows(keys.drop(columns="rater", errors="ignore")).any()


def _unlisted(long: pd.DataFrame, levels: Levels, source: Sources) -> pd.DataFrame:
    """A row for each of the ratings that a cell lists. A cell that is one of the given levels is no list."""
    whole = set(map(level_key, split_levels(levels)))
    ratings = long["rating"].map(lambda cell: [cell] if level_key(cell) in whole else _parts(cell)).astype(object)
    check_size(ratings.map(len).sum(), source)
    if "rater" not in long:
        return long.assign(rating=ratings).explode("rating")
    raters = long["rater"].map(_parts).astype(object)
    problem = "the list of raters and the list of ratings differ in length"
    refuse_rows(name_of(source), {problem: raters.map(len) != ratings.map(len)})
    return long.assign(rater=raters, rating=ratings).explode(["rater", "rating"])


def _parts(cell: Any) -> list[Any]:
    """The values in `[2, 3, 1]` or `2, 3, 1`."""
    values = values_in(cell)
    if isinstance(cell, str) and values == [cell]:
        return [part.strip() for part in _BETWEEN_VALUES.split(cell.strip("[]"))]
    return values


def _from_levels(keys: pd.DataFrame, values: pd.DataFrame, are_counts: bool, source: Sources) -> pd.DataFrame:
    """Each column is a level. With named raters a row has one mark, and otherwise a cell counts the level's votes."""
    votes = map_cells(values, _votes).astype(float)
    if are_counts:
        is_odd = (votes.isna() | (votes < 0) | (votes % 1 != 0)).any(axis=1)
        refuse_rows(name_of(source), {"a count of votes must be a whole number, from 0 up": is_odd})
    else:
        votes = votes != 0
        problem = f"several levels are marked. If the columns are traits, give {option('layout', LONG)}"
        refuse_rows(name_of(source), {problem: votes.sum(axis=1) > 1})
    check_size(votes.to_numpy().sum(), source)

    trait, levels = _trait_and_levels(list(values.columns))
    rows, columns = np.nonzero(votes.to_numpy())
    times = votes.to_numpy()[rows, columns].astype(int)
    if not len(rows):
        raise InputError(f"{name_of(source)} has no ratings: no level has a mark or a vote.")
    ratings = np.array(levels, dtype=object)[columns.repeat(times)]
    numbers = {level: number for level in levels if (number := as_number(level)) is not None}
    if len(numbers) == len(levels):  # the headings give the whole scale, even if a level has no vote
        ratings = pd.Categorical(ratings, sorted(numbers, key=numbers.__getitem__), ordered=True)
    long = keys.take(rows.repeat(times)).assign(rating=ratings)
    if trait and "trait" not in long:
        long["trait"] = trait
    return long.assign(rater=NO_NAME) if are_counts else long


def _votes(cell: Any) -> float:
    """A number as it is, 0 for a blank or a no, and 1 for any other mark."""
    number = as_number(cell)
    if number is not None:
        return number
    return 0 if fold(as_text(cell)) in _NO_MARKS else 1


def _trait_and_levels(columns: list[Any]) -> tuple[str, list[str]]:
    """`tone` and `1, 0, -1` for the headings `tone.1, tone.0, tone.-1`. Headings with no shared word are the levels."""
    headings = [str(column) for column in columns]
    shared = commonprefix(headings)  # noqa: RUF071 (these are no paths)
    start = re.sub(r"[^\W_]+$", "", shared)  # without the start of a word, such as the `n` of `negative, neutral`
    return start.strip(" :._-"), [heading.removeprefix(start) for heading in headings]
