"""The labels in a corpus's table, each as a number."""

import re
from typing import Any

import numpy as np
import pandas as pd

from mbtilib.errors import InputError, warn
from mbtilib.sources.cells import MISSING, as_number, as_text, fold, map_distinct
from mbtilib.sources.corpus_columns import NESTED, reading_option
from mbtilib.sources.headings import reversed_dimension
from mbtilib.sources.numbers import check_numbers
from mbtilib.traits import DIMENSIONS, poles, trait_name

_TWO_WAY = {"n": 0.0, "y": 1.0, "no": 0.0, "yes": 1.0, "false": 0.0, "true": 1.0, "low": 0.0, "high": 1.0}
_TYPE = re.compile(r"[ei][sn][tf][jp](-?[at])?")


def as_side(text: str, trait: str) -> float:
    """0 or 1 for a dimension's letter, also within a type such as `infp`, or for another trait's no or yes; or NaN."""
    if trait not in DIMENSIONS:
        return _TWO_WAY.get(text, np.nan)
    letter = text[list(DIMENSIONS).index(trait)] if _TYPE.fullmatch(text) else text
    first, second = map(fold, poles(trait))
    return {first: 0.0, second: 1.0}.get(letter, np.nan)


def holds_types(cells: pd.Series) -> bool:
    """Whether a column of labels or predictions is written as four-letter types, and so gives all four dimensions."""
    return any(_TYPE.fullmatch(fold(text)) for text in cells.map(as_text).unique())


def read_labels(table: pd.DataFrame, name: str, *, are_named: bool) -> pd.DataFrame:
    """A column for each trait. A column of types gives four, but for the dimensions that have a column of their own.

    `are_named` says that the user chose these columns.
    """
    from_types: dict[str, pd.Series] = {}
    labels: dict[str, pd.Series] = {}
    for column, cells in table.items():
        trait = reversed_dimension(column) or trait_name(str(column))
        if reversed_dimension(column) and cells.map(as_number).notna().any():
            raise InputError(
                f"{name}: the numbers under {column!r} could run either way. Head them {trait} if 1 stands for "
                f"{poles(trait)[1]}, and otherwise subtract them from 1 first."
            )
        if column in NESTED:
            labels |= dict(nested_labels(table, column, name).items())
        elif (column == "type" and not are_named) or (trait not in DIMENSIONS and holds_types(cells)):
            if from_types:
                raise InputError(f"{name} has two columns of types. Name one with {reading_option('traits')}.")
            from_types = {dimension: _checked(cells, dimension, name, are_named) for dimension in DIMENSIONS}
        elif trait in labels:
            raise InputError(f"{name} has two columns for {trait}. Name one with {reading_option('traits')}.")
        else:
            labels[trait] = _checked(cells, trait, name, are_named)
    return pd.DataFrame(from_types | labels, table.index, dtype=float)


def nested_labels(users: pd.DataFrame, column: Any, name: str) -> pd.DataFrame:
    """The labels in one of the `NESTED` columns. The table has no traits if `users` lacks that column."""
    if column not in users:
        return pd.DataFrame(index=users.index)
    rows = []
    for row, cell in users[column].items():
        if isinstance(cell, dict):
            rows.append({trait_name(trait): label for trait, label in cell.items()})
        elif fold(as_text(cell)) in MISSING:
            rows.append({})
        else:
            raise InputError(f"{name}, row {row}: `{column}` must map each trait to a label. Use JSON Lines for it.")
    cells = pd.DataFrame(rows, index=users.index, dtype=object)
    labels = {trait: _checked(cells[trait], trait, name, is_named=True) for trait in cells}
    return pd.DataFrame(labels, users.index, dtype=float)


def _checked(cells: pd.Series, trait: str, name: str, is_named: bool) -> pd.Series:
    texts = map_distinct(cells.map(as_text), fold)
    if far := check_numbers(texts.unique(), f"{name}, column {cells.name}"):
        if not far.is_often_real:
            raise InputError(far.problem)
        if not is_named:
            raise InputError(f"{far.problem} If it is real, name the labels with {reading_option('traits')}.")
        warn(far.problem)

    values = map_distinct(texts, lambda text: _as_label(text, trait)).astype(float)
    if trait in DIMENSIONS:
        is_valid = values.between(0, 1)
        expected = f"a number from 0 to 1, {', '.join(poles(trait))} or a type such as INFP"
    else:
        is_valid = values.notna()
        expected = "a number, or yes or no"
    is_bad = ~is_valid & ~texts.isin(MISSING)
    if is_bad.any():
        place = f"{'id' if cells.index.name == 'id' else 'row'} {is_bad.idxmax()}"
        found = f"{cells.name} is {str(cells[is_bad].iloc[0])[:40]!r}"
        remedy = "" if is_named else f" To choose other columns, or none, give {reading_option('traits')}."
        raise InputError(f"{name}, {place}: {found}. Expected {expected}.{remedy}")
    return values


def _as_label(text: str, trait: str) -> float:
    number = as_number(text)
    return as_side(text, trait) if number is None else number
