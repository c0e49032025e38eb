"""Numbers in a user's column that may not mean what they say."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from mbtilib.errors import InputError
from mbtilib.sources.cells import as_number

_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
_CODE_FOR_MISSING = re.compile(r"-1|-?(9+|9+8|77+|88+)")
_OFTEN_REAL = (-1, 9)


class FarValue(NamedTuple):
    """A number that looks like a code for a missing value."""

    problem: str
    is_often_real: bool


def check_numbers(cells: Iterable[object], where: str) -> FarValue | None:
    """Stop at a `1,200` that may be either 1200 or 1.2. A far-off value, such as -99, is the caller's to judge."""
    numbers = {}
    for cell in cells:
        number = as_number(cell)
        if number is not None:
            numbers[str(cell).strip()] = number
    _check_thousands(numbers, where)

    rising = sorted(set(numbers.values()))
    if len(rising) < 3:
        return None
    for end, *rest in rising, rising[::-1]:
        if _CODE_FOR_MISSING.fullmatch(f"{end:g}") and _lies_apart(end, rest):
            problem = f"{where}: {end:g} lies far from the other values. If it means missing, leave its cells blank."
            return FarValue(problem, is_often_real=end in _OFTEN_REAL)
    return None


def _check_thousands(numbers: dict[str, float], where: str) -> None:
    marked = [text for text in numbers if "." in text or "," in text]
    if not marked or not all(map(_THOUSANDS.fullmatch, marked)):
        return
    # A point is a decimal point, unless the numbers without one are in the hundreds.
    has_hundreds = any(abs(numbers[text]) >= 100 for text in numbers.keys() - marked)
    if "," in marked[0] or has_hundreds:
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
