"""Numbers in a user's column that may not mean what they say."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from mbtilib.errors import InputError
from mbtilib.sources.cells import as_number, map_distinct

_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
_CODE_FOR_MISSING = re.compile(r"-1|-?(9+|9+8|77+|88+)")
_OFTEN_REAL = (-1, 9)


class FarValue(NamedTuple):
    """A number that looks like a code for a missing value."""

    problem: str
    is_often_real: bool


def as_numbers(cells: pd.Series) -> pd.Series:
    """Each cell's finite number, or NaN."""
    if cells.dtype.kind in "iuf":
        numbers = cells.astype(float)
        return numbers.where(np.isfinite(numbers))
    return map_distinct(cells, as_number).astype(float)


def check_numbers(cells: Iterable[object], where: str) -> FarValue | None:
    """Stop at a `1,200` that may be either 1200 or 1.2. A far-off value, such as -99, is the caller's to judge."""
    given = pd.Series(list(cells), dtype=object)
    check_thousands((str(cell).strip() for cell in given), where)
    return far_value(as_numbers(given), where)


def far_value(numbers: pd.Series, where: str) -> FarValue | None:
    """The lowest or highest number, if it looks like a code for a missing value."""
    rising = np.unique(numbers.dropna()).tolist()
    if len(rising) < 3:
        return None
    for end, *rest in rising, rising[::-1]:
        if _CODE_FOR_MISSING.fullmatch(f"{end:g}") and _lies_apart(end, rest):
            problem = f"{where}: {end:g} lies far from the other values. If it means missing, leave its cells blank."
            return FarValue(problem, is_often_real=end in _OFTEN_REAL)
    return None


def check_thousands(texts: Iterable[str], where: str) -> None:
    """Stop if every number that has a point or a comma may be in thousands. The first that cannot be ends the check."""
    marked = []
    has_hundreds = False
    for text in texts:
        number = as_number(text)
        if number is None:
            continue
        if "." not in text and "," not in text:
            has_hundreds |= abs(number) >= 100
        elif _THOUSANDS.fullmatch(text):
            marked.append(text)
        else:
            return
    # A point is a decimal point, unless the numbers without one are in the hundreds.
    if marked and ("," in marked[0] or has_hundreds):
        cure = "Save it with no thousands separator, and with a point before any decimals"
        raise InputError(f"{where}: {marked[0]} may be thousands or a decimal. {cure}.")


def _lies_apart(end: float, rest: list[float]) -> bool:
    """Whether the lowest or highest value is far from the `rest`, which come nearest first."""
    gap = abs(end - rest[0])
    span = abs(rest[0] - rest[-1])
    if gap > 2 * span and end not in _OFTEN_REAL:
        return True
    is_lone_negative = end < 0 < rest[0]
    return len(rest) > 3 and (gap >= span or is_lone_negative)
