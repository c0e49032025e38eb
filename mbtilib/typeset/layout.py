"""How a table of cells is arranged, in LaTeX and on a web page alike: its groups, alignment and footnotes.

`shown` is always a table from `cells.as_cells`.
"""

from collections.abc import Iterable
from itertools import groupby, pairwise
from typing import NamedTuple

import pandas as pd

from mbtilib.typeset.cells import Cell, is_number_or_blank
from mbtilib.typeset.text import ems

MOST_NAMING_COLUMNS = 3


class Heading(NamedTuple):
    """A heading over `span` columns, the last of which has the number `end`. Columns are counted from 1."""

    name: str
    span: int
    end: int


class Row(NamedTuple):
    """A row's cells, whether it begins a group of rows, and any title to print above it."""

    begins_group: bool
    title: str
    cells: list[Cell]


def columns_of(shown: pd.DataFrame) -> list[list[Cell]]:
    return shown.to_numpy().T.tolist()


def group_headings(shown: pd.DataFrame) -> list[list[Heading]]:
    """The rows of headings above the last, from the top. A row in which every group is blank is left out."""
    rows = []
    for depth in range(1, shown.columns.nlevels):
        row = []
        end = 0
        for groups, run in groupby(label[:depth] for label in shown.columns):
            span = len(list(run))
            end += span
            row.append(Heading(groups[-1], span, end))
        if any(heading.name for heading in row):
            rows.append(row)
    return rows


def grouped_rows(shown: pd.DataFrame) -> list[Row]:
    """The rows, in which a group is named once: by a title above it, or else in the first cell of its first row."""
    all_cells = shown.to_numpy().tolist()
    rows = []
    if any(title.text for title in shown.index):
        for begins_group, title, cells in zip(_changes(shown.index), shown.index, all_cells, strict=True):
            text = title.text + title.mark if begins_group else ""
            rows.append(Row(begins_group, text, cells))
    elif _has_groups(shown):
        for begins_group, cells in zip(_changes(shown.iloc[:, 0]), all_cells, strict=True):
            if not begins_group:
                cells[0] = Cell("")
            rows.append(Row(begins_group, "", cells))
    else:
        rows = [Row(False, "", cells) for cells in all_cells]
    return rows


def under_titles(shown: pd.DataFrame) -> pd.DataFrame:
    """Save the width of a first column that names groups. It moves to the index, and gives each group a title."""
    if not _has_groups(shown):
        return shown
    titles = shown.iloc[:, 0].to_list()
    return shown.iloc[:, 1:].set_axis(titles)


def sides(shown: pd.DataFrame) -> list[str]:
    """Where each column is aligned: "r" for the right if all its cells begin with numbers, or else "l"."""
    found = []
    for column in columns_of(shown):
        is_numeric = all(is_number_or_blank(cell.text) for cell in column)
        found.append("r" if is_numeric else "l")
    return found


def margins(shown: pd.DataFrame) -> list[float]:
    """For each column, the room that its marks need, in ems."""
    found = []
    for column in columns_of(shown):
        widest = max((ems(cell.mark) for cell in column), default=0)
        found.append(round(widest, 2))
    return found


def naming_columns(shown: pd.DataFrame) -> int:
    """How many columns of text it takes, from the left, to tell a group's rows apart. It is from one to three."""
    most = 1
    for side in sides(shown)[1:MOST_NAMING_COLUMNS]:
        if side == "r":
            break
        most += 1

    rows = list(shown.itertuples(name=None))  # each begins with its group's title
    for count in range(1, most):
        names = {row[: count + 1] for row in rows}
        if len(names) == len(rows):
            return count
    return most


def footnotes(shown: pd.DataFrame) -> list[str]:
    """The lines that go under the table, in the order of their letters."""
    cells = list(shown.index)
    for column in columns_of(shown):
        cells.extend(column)
    lines = [cell.footnote for cell in cells if cell.footnote]
    return list(dict.fromkeys(lines))


def _has_groups(shown: pd.DataFrame) -> bool:
    """Whether the first column holds names that come in runs, of two rows or more on average."""
    if shown.shape[1] < 2 or sides(shown)[0] == "r":
        return False
    runs = sum(_changes(shown.iloc[:, 0]))
    return len(shown) >= 2 * runs


def _changes(names: Iterable[Cell]) -> list[bool]:
    """Whether each name differs from the one before it. The first always does."""
    return [before != name for before, name in pairwise([None, *names])]
