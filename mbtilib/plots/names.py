"""The names that a plot prints for a table's rows."""

import pandas as pd

from mbtilib.display import display_name, own_words


def display_names(table: pd.DataFrame, column: str) -> pd.Series:
    """A column of names as text, in which mbtilib's own codes are spelt out."""
    return table[column].map(lambda name: display_name(name, column)).astype(str)


def in_own_words(table: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """The table with capitals in these columns, which hold the project's own words and never a user's names."""
    return table.assign(**{column: table[column].map(own_words) for column in columns})


def apart(table: pd.DataFrame, name: str, *keys: str) -> pd.DataFrame:
    """The table, with the column `name` extended by whatever tells apart the rows that share it and the `keys`.

    That is usually the first column, which holds the group in a table that was made with `by=`.
    """
    names = display_names(table, name)
    used = [name, *keys]
    candidates = [table.columns[0], *table.select_dtypes(exclude="float").columns]
    for column in candidates:
        repeats = table.duplicated(used).sum()
        repeats_with_column = table.duplicated([*used, column]).sum()
        if repeats_with_column < repeats:
            used.append(column)
            with_comma = names.where(names == "", names + ", ")
            names = with_comma + display_names(table, column)
    return table.assign(**{name: names})
