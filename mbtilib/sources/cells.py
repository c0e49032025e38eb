"""What a column's cells are like, and how they go with those of other columns."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import pandas as pd

from mbtilib.sources.levels import level_key
from mbtilib.sources.tables import MISSING, as_number, as_text, fold

ROW = "row"  # in place of a column of ids, it stands for the rows' numbers


def tally(cells: pd.Series) -> Counter:
    """How often a column holds each of its commonest values, without blanks. Numbers are floats."""
    found: Counter = Counter()
    for cell, count in (cells.explode() if cells.dtype == object else cells).value_counts().head(200).items():
        if count and fold(text := as_text(cell)[:100]) not in MISSING:
            found[level_key(text)] += count
    return found


def share(counts: Counter, values: Iterable[object]) -> float:
    return sum(counts[value] for value in values) / max(counts.total(), 1)


def counts_rows(cells: pd.Series) -> bool:
    """Whether these are consecutive numbers, as a saved index is."""
    return all(one is not None and one + 1 == other for one, other in pairwise(map(as_number, cells)))


def is_regular(cells: pd.Series) -> bool:
    """Whether these are numbers that rise, go round or count the rows, more neatly than chance would have them."""
    own = pd.to_numeric(cells, errors="coerce").astype(float)
    period = own.nunique()
    goes_round = 0 < period <= len(own) / 2 and own.diff(period).iloc[period:].eq(0).all()
    is_chance = len(own) <= 5 or own.map(own.value_counts(normalize=True)).head(100).prod() >= 0.005
    return not is_chance and (goes_round or own.is_monotonic_increasing or counts_rows(own.sort_values()))


def rises(cells: pd.Series) -> bool:
    """Whether these are numbers that only go up, as a batch's do, and not by chance."""
    return is_regular(cells) and pd.to_numeric(cells, errors="coerce").is_monotonic_increasing


def repeated(table: pd.DataFrame, columns: Sequence[Any]) -> float:
    """The share of rows that repeat an earlier one in these columns. The rows' numbers never repeat."""
    if ROW in columns and ROW not in table:
        return 0.0
    present = [name for name in columns if name in table]
    return table.duplicated(present).mean() if present else (len(table) - 1) / len(table)


def follows(table: pd.DataFrame, name: Any, others: Sequence[Any]) -> bool:
    """Whether this column is the same in all the rows that agree in the others. With no others, it never varies."""
    return repeated(table, others) == repeated(table, [*others, name])
