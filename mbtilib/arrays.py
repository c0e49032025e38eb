"""Turning what a Python caller hands to `metrics` or `stats` into arrays, whichever container it came in."""

from collections.abc import Iterator, Mapping, Set, ValuesView
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from mbtilib.errors import InputError


def in_order(*arguments: Any) -> list[Any]:
    """Each argument through `as_column`. They are matched by position."""
    columns = [as_column(argument) for argument in arguments]
    indexes = [column.index for column in columns if isinstance(column, pd.Series | pd.DataFrame)]
    if any(_is_reordered(first, second) for first, second in combinations(indexes, 2)):
        raise InputError(
            "Two Series have the same index in different orders. To pair them by the index, pass "
            "`second.reindex(first.index)` in place of the second. To pair them by position, pass `second.to_numpy()`."
        )
    return columns


def floats(values: Any, problem: str = "A test needs a list of numbers, and this holds something else.") -> np.ndarray:
    """A copy as numbers."""
    try:
        return np.array(values, dtype=float)
    except (TypeError, ValueError):
        raise InputError(problem) from None


def as_column(values: Any) -> Any:
    """Something that NumPy reads as a column, or as one value."""
    if isinstance(values, Mapping | Set):
        raise InputError(f"A {type(values).__name__} has no positions. Give a list, an array or a Series.")
    if isinstance(values, Iterator | ValuesView):
        return list(values)
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        return values.iloc[:, 0]
    if isinstance(values, np.ndarray) and values.shape[1:] == (1,):
        return values[:, 0]
    return values


def _is_reordered(first: pd.Index, second: pd.Index) -> bool:
    return len(first) == len(second) and not first.equals(second) and set(first) == set(second)
