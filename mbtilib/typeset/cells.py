"""A table as it is printed: text in every cell, under one or more rows of headings.

A column `X` may have companions, which are folded into its cells. `X: SD` follows the value after a ±, and then comes
`X: mark`, such as an arrow. `X: emphasis` says "bold" or "underline", and `X: footnote` holds a sentence for below.
"""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, groupby, pairwise

import numpy as np
import pandas as pd

from mbtilib.display import display_name, format_number, heading, is_p_value
from mbtilib.typeset.text import ems

COMPANIONS = (": SD", ": mark", ": emphasis", ": footnote")
_NUMBER = re.compile(r"[<−+-]?\.?\d|$")


@dataclass(frozen=True)
class Cell:
    """The `mark` follows a number, and hangs beside the column so that the digits stay in line.

    After any other value it is part of the `text`. `footnote` goes under the table, and its letter ends the mark.
    """

    text: str
    mark: str = ""
    emphasis: str = ""
    footnote: str = ""


def as_cells(
    table: pd.DataFrame, digits: int, ours: Collection[str] | None = None, as_given: Collection[str] = ()
) -> pd.DataFrame:
    """A `Cell` for each value. Every column's label is a tuple: its groups, outermost first, and then its heading.

    The headings in `ours` are put into words, and by default all that are in lower case. So are mbtilib's own names in
    those columns. All else is printed as given. The index is blank, until `under_titles` fills it.
    """
    labels = [tuple(map(str, label)) if table.columns.nlevels > 1 else ("", str(label)) for label in table.columns]
    companions = {(*groups, name + ending) for *groups, name in labels for ending in COMPANIONS}
    columns = list(zip(labels, (column for _, column in table.items()), strict=True))
    named, blank = dict(columns), pd.Series(None, table.index, object)
    letters: dict[str, str] = {}
    ours = {name for label in labels for name in label if name.islower()} if ours is None else ours

    def cell(text: str, sd: str, mark: str, emphasis: str, footnote: str) -> Cell:
        times, place = divmod(len(letters), 26)  # after z come aa and bb
        letter = footnote and letters.setdefault(footnote, f"({chr(ord('a') + place) * (times + 1)})")
        text, mark = f"{text}±{sd}" if sd else text, "".join(f" {each}" for each in (mark, letter) if each)
        parts = (text, mark) if _NUMBER.match(text) and len(mark) < 10 else (text + mark, "")
        return Cell(*parts, emphasis, footnote and f"{letter} {footnote}")

    shown, headings = [], []
    for (*groups, name), column in (each for each in columns if each[0] not in companions):
        sd, *marks = (named.get((*groups, name + ending), blank) for ending in COMPANIONS)
        places = digits if is_p_value(name) else _decimals([*column, *sd], digits)
        values = _texts(
            column, places, name, partial(display_name, column=name) if name in ours and name not in as_given else str
        )
        shown.append(list(map(cell, values, *(_texts(each, places) for each in (sd, *marks)))))
        *outer, inner = (heading(group)[1] if group in ours else group for group in groups)
        called = table.attrs.get("metric", name) if name == "value" else name  # a leaderboard says what it holds
        group, words = heading(called, ours) if name in ours else ("", name)
        headings.append((*outer, inner or group, f"{group}: {words}" if inner and group else words))
    return pd.DataFrame(np.array(shown, object).T, [Cell("")] * len(table), pd.MultiIndex.from_tuples(headings))


def group_headings(shown: pd.DataFrame) -> list[list[tuple[str, int, int]]]:
    """The rows of headings above the last. Each group has its name, how many columns it spans, and its last column."""
    rows = []
    for depth in range(1, shown.columns.nlevels):
        runs = groupby(label[:depth] for label in shown.columns)
        groups, spans = zip(*((key[-1], len([*run])) for key, run in runs), strict=True)
        if any(groups):
            rows.append(list(zip(groups, spans, accumulate(spans), strict=True)))
    return rows


def grouped_rows(shown: pd.DataFrame) -> list[tuple[bool, str, list[Cell]]]:
    """For each row: whether it begins a group, any title to print above it, and its cells. A group is named once."""
    rows = shown.to_numpy().tolist()
    if any(title.text for title in shown.index):
        titled = zip(_changes(shown.index), shown.index, rows, strict=True)
        return [(begins, title.text + title.mark if begins else "", row) for begins, title, row in titled]
    if not _has_groups(shown):
        return [(False, "", row) for row in rows]
    starts = zip(_changes(shown.iloc[:, 0]), rows, strict=True)
    return [(begins, "", row if begins else [Cell(""), *row[1:]]) for begins, row in starts]


def under_titles(shown: pd.DataFrame) -> pd.DataFrame:
    """Save the width of a first column that names groups. It moves to the index, and gives each group a title."""
    return shown.iloc[:, 1:].set_axis(shown.iloc[:, 0].to_list()) if _has_groups(shown) else shown


def sides(shown: pd.DataFrame) -> list[str]:
    """Where each column is aligned: "r" for the right if all its cells begin with numbers, or else "l"."""
    return ["r" if all(_NUMBER.match(cell.text) for cell in column) else "l" for column in shown.to_numpy().T]


def margins(shown: pd.DataFrame) -> list[float]:
    """For each column, the room that its marks need, in ems."""
    return [round(max((ems(cell.mark) for cell in column), default=0), 2) for column in shown.to_numpy().T]


def naming_columns(shown: pd.DataFrame) -> int:
    """How many columns of text it takes, from the left, to tell a group's rows apart. It is from one to three."""
    rows, most = list(shown.itertuples(name=None)), min([*sides(shown)[1:], "r"].index("r") + 1, 3)
    return next((n for n in range(1, most) if len({row[: n + 1] for row in rows}) == len(rows)), most)


def footnotes(shown: pd.DataFrame) -> list[str]:
    """The lines that go under the table, in the order of their letters."""
    cells = [*shown.index, *shown.to_numpy().T.flat]
    return list(dict.fromkeys(cell.footnote for cell in cells if cell.footnote))


def _has_groups(shown: pd.DataFrame) -> bool:
    """Whether the first column holds names that come in runs, of two rows or more on average."""
    return shown.shape[1] > 1 and sides(shown)[0] == "l" and 2 * sum(_changes(shown.iloc[:, 0])) <= len(shown)


def _changes(names: Iterable[object]) -> list[bool]:
    return [before != name for before, name in pairwise([None, *names])]


def _decimals(values: list, most: int) -> int:
    """The fewest decimals that lose nothing of these numbers, up to `most`."""
    known = np.array([value for value in values if pd.api.types.is_float(value) and np.isfinite(value)], float)
    return next((n for n in range(most) if np.allclose(known, known.round(n), 0, 1e-9)), most)


def _texts(column: pd.Series, digits: int, name: str = "", spell: Callable[[object], str] = str) -> list[str]:
    def text(value: float) -> str:
        if pd.api.types.is_bool(value):
            return "yes" if value else "no"
        if pd.api.types.is_float(value):
            return format_number(value, digits, name).replace("-", "−")
        return str(value).replace("-", "−") if pd.api.types.is_integer(value) else spell(value)

    return ["" if missing else text(value) for value, missing in zip(column, column.isna(), strict=True)]
