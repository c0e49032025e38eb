"""A table as it is printed: text in every cell, under one or more rows of headings.

A column `X` may have companions, which are folded into its cells. `X: SD` follows the value after a ±, and then comes
`X: mark`, such as an arrow. `X: emphasis` says "bold" or "underline", and `X: footnote` holds a sentence for below.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_bool, is_float, is_integer

from mbtilib.display import display_name, format_number, heading, is_p_value

COMPANIONS = (": SD", ": mark", ": emphasis", ": footnote")
_LONGEST_HANGING_MARK = 9  # characters, with their spaces
_START_OF_NUMBER = re.compile(r"[<−+-]?\.?\d")

Label = tuple[str, ...]  # a column's groups, outermost first, and then its heading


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
    """A `Cell` for each value, in columns that each have a `Label`. The index is blank, until `under_titles` fills it.

    The headings in `ours` are put into words, and by default all that are in lower case. So are mbtilib's codes in
    those columns, unless the column is in `as_given`. All else is printed as given.
    """
    labels = _labels(table)
    columns = [column for _, column in table.items()]
    by_label = dict(zip(labels, columns, strict=True))
    if ours is None:
        ours = {name for label in labels for name in label if name.islower()}

    companion_labels = set()
    for label in labels:
        companion_labels.update(_companions_of(label))

    blank = pd.Series(None, index=table.index, dtype=object)
    letters: dict[str, str] = {}
    printed_columns = []
    printed_labels = []
    for label, values in zip(labels, columns, strict=True):
        if label in companion_labels:
            continue
        name = label[-1]
        companions = [by_label.get(companion, blank) for companion in _companions_of(label)]
        has_codes = name in ours and name not in as_given
        printed_columns.append(_column_of_cells(name, values, companions, digits, has_codes, letters))
        printed_labels.append(_label_in_words(label, ours, table.attrs.get("metric", "value")))

    return pd.DataFrame(
        np.array(printed_columns, dtype=object).T,
        index=[Cell("")] * len(table),
        columns=pd.MultiIndex.from_tuples(printed_labels),
    )


def is_number_or_blank(text: str) -> bool:
    """Whether the text is empty or begins with a number, as `<0.001` and `2.5±0.1` do."""
    return not text or bool(_START_OF_NUMBER.match(text))


def _labels(table: pd.DataFrame) -> list[Label]:
    """Each column's label as text. In a table without groups, every column gets a blank group."""
    if table.columns.nlevels == 1:
        return [("", str(name)) for name in table.columns]
    return [tuple(map(str, label)) for label in table.columns]


def _companions_of(label: Label) -> list[Label]:
    """The labels that a column's companions would have, in the order of `COMPANIONS`."""
    *groups, name = label
    return [(*groups, name + ending) for ending in COMPANIONS]


def _label_in_words(label: Label, ours: Collection[str], metric: str) -> Label:
    """The label as it is printed. Our column `value` is headed by the `metric` that it holds, as in a leaderboard."""
    groups = []
    for group in label[:-1]:
        if group in ours:
            _, group = heading(group)
        groups.append(group)

    name = label[-1]
    if name not in ours:
        return (*groups, name)
    interval, words = heading(metric if name == "value" else name, ours)
    if interval and groups[-1]:  # the row above the heading is taken, so the interval is named in the heading itself
        words = f"{interval}: {words}"
    elif interval:
        groups[-1] = interval
    return (*groups, words)


def _column_of_cells(
    name: str, values: pd.Series, companions: list[pd.Series], digits: int, has_codes: bool, letters: dict[str, str]
) -> list[Cell]:
    """One column with its companions folded in. `letters` has each footnote's letter so far, and gains the new ones."""
    sds, marks, emphases, footnotes = companions
    if not is_p_value(name):
        digits = _fewest_decimals([*values, *sds], digits)

    texts = _texts(values, digits, name)
    if has_codes:
        texts = [display_name(text, name) for text in texts]
    rows = zip(
        texts,
        _texts(sds, digits),
        _texts(marks, digits),
        _texts(emphases, digits),
        _texts(footnotes, digits),
        strict=True,
    )

    cells = []
    for text, sd, mark, emphasis, footnote in rows:
        if sd:
            text = f"{text}±{sd}"
        if mark:
            mark = f" {mark}"
        if footnote:
            letter = letters.setdefault(footnote, _footnote_letter(len(letters)))
            mark = f"{mark} {letter}"
            footnote = f"{letter} {footnote}"
        if is_number_or_blank(text) and len(mark) <= _LONGEST_HANGING_MARK:
            cells.append(Cell(text, mark, emphasis, footnote))
        else:
            cells.append(Cell(text + mark, "", emphasis, footnote))
    return cells


def _footnote_letter(number: int) -> str:
    """`(a)` for the number 0. After `(z)` come `(aa)` and `(bb)`."""
    alphabets_used, place = divmod(number, len(ascii_lowercase))
    letters = ascii_lowercase[place] * (alphabets_used + 1)
    return f"({letters})"


def _fewest_decimals(values: list, most: int) -> int:
    """The fewest decimals that lose nothing of these numbers, up to `most`."""
    numbers = np.array([value for value in values if is_float(value) and np.isfinite(value)], dtype=float)
    for decimals in range(most):
        if np.allclose(numbers, numbers.round(decimals), rtol=0, atol=1e-9):
            return decimals
    return most


def _texts(column: pd.Series, digits: int, name: str = "") -> list[str]:
    """Each value as text, and a missing one as a blank. The column's `name` tells whether it holds p-values."""
    texts = []
    for value, is_missing in zip(column, column.isna(), strict=True):
        texts.append("" if is_missing else _text(value, digits, name))
    return texts


def _text(value: Any, digits: int, name: str) -> str:
    if is_bool(value):
        return "yes" if value else "no"
    if is_float(value):
        return format_number(value, digits, name).replace("-", "−")
    if is_integer(value):
        return str(value).replace("-", "−")
    return str(value)
