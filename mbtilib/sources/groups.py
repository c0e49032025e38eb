"""The groups that `by` asks for: the values of one column of the ratings or of a corpus."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from mbtilib.caller import option
from mbtilib.errors import InputError, some, warn
from mbtilib.sources.cells import as_number, as_text, column_key

MAX_GROUPS = 50


def group_column(table: pd.DataFrame, by: str, owner: str = "the ratings") -> Any:
    """The column that `by` names, in any letter case."""
    if not isinstance(by, str) or column_key(by) in ("item", "rater", "rating", "trait", "system"):
        raise InputError(f"{option('by')} must name one column of groups, such as a source. {by!r} cannot be one.")
    found = [name for name in table if name == by] or [name for name in table if column_key(name) == column_key(by)]
    if not found:
        raise InputError(
            f"{option('by', by)} names no column of {owner}. Merge it in first, or choose from: {some(table, 30)}."
        )
    return found[0]


def rows_by_group(cells: pd.Series, ids: pd.Series, unit: str) -> dict[Any, np.ndarray]:
    """The positions of each group's rows. `ids` has each row's user or item, or is missing where a row does not count.

    Groups come in the order of their numbers, their categories or the alphabet. Only an empty cell is blank, since
    `none` and `NA` are good names for groups.
    """
    if cells.dtype == object and cells.map(pd.api.types.is_list_like).any():
        raise InputError(f"The column for {option('by')} has several values in a cell. Give each row one group.")
    texts = cells.astype(object).map(as_text).to_numpy()
    sizes = ids.groupby(texts).nunique()
    blank = sizes.get("", 0)
    sizes = sizes[(sizes > 0) & (sizes.index != "")]
    if len(sizes) > MAX_GROUPS or not (sizes > 1).any():
        raise InputError(
            f"The column for {option('by')} has {len(sizes):,} values for {ids.nunique():,} {unit}. Choose one with "
            f"at most {MAX_GROUPS} values, each shared by several {unit}. Numbers can be cut into ranges first."
        )
    if blank:
        warn(f"{blank:,} {unit} are blank in the column for {option('by')}, and are left out.")
    in_order = sorted(sizes.index, key=lambda text: as_number(text) or 0)
    rows = [np.flatnonzero(texts == text) for text in in_order]
    if isinstance(cells.dtype, pd.CategoricalDtype):
        rows.sort(key=lambda own: cells.cat.codes.iloc[own[0]])
    return {cells.iloc[own[0]]: own for own in rows}


def insert_group(table: pd.DataFrame, by: str | None, group: Any) -> pd.DataFrame:
    """Put the group's name into a new first column of its results, if there are groups."""
    if by in table:
        raise InputError(f"The result has its own column {by!r}. Rename yours before you give it as {option('by')}.")
    if by is not None:
        table.insert(0, by, [group] * len(table))
    return table


def join_groups(tables: Mapping[Any, pd.DataFrame], by: str | None) -> pd.DataFrame:
    return pd.concat(
        [insert_group(table.copy(deep=False), by, group) for group, table in tables.items()], ignore_index=True
    )
