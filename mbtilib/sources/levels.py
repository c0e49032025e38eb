"""Working out which scale a set of ratings is on."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mbtilib.caller import option
from mbtilib.errors import InputError, warn
from mbtilib.sources.cells import MISSING, as_number, as_text, fold
from mbtilib.sources.numbers import check_numbers
from mbtilib.traits import DIMENSIONS, poles

Levels = str | Sequence[object] | None
MAX_LEVELS = 101
MAX_NUMBERS = 1001  # different values on a numeric scale, such as a slider
_LONGEST_OF_POINTS = 10  # steps, as from 0 to 10
_ALSO_YES_AND_NO = {"T/F": "true and false", "S/N": "yes and no"}  # as in Spanish and Portuguese
_USUAL = [("false", "true"), ("no", "yes"), ("n", "y"), ("-", "+"), ("-", "0", "+"), ("--", "-", "0", "+", "++")]


class RatingScale(NamedTuple):
    """As in `Panel`."""

    trait: str
    levels: tuple[object, ...]
    poles: tuple[str, str]
    ordered: bool = True
    numbers: tuple[float, ...] = ()


def level_key(value: object) -> object:
    """Equal for spellings of one level: `e+` and ` E + `, `low` and `Low.`, or `2` and `2.0`."""
    number = as_number(value)
    if number is not None:
        return number
    without_full_stop = re.sub(r"(?<=[\w+-])\.$", "", fold(value))
    return re.sub(r"\s+", "", without_full_stop)


def split_levels(given: Levels) -> tuple[object, ...]:
    if given is None:
        return ()
    if isinstance(given, str):
        return tuple(level.strip() for level in given.split(","))
    return tuple(given)


def listed_scale(trait: str, given: Levels, *, ordered: bool = True) -> RatingScale:
    """The levels that a user has listed. They are evenly spaced, even if they are numbers."""
    levels = split_levels(given)
    different = {level_key(level) for level in levels} - {""}
    if len(different) < len(levels) or not 2 <= len(levels) <= MAX_LEVELS:
        example = option("levels", ["low", "mid", "high"])
        raise InputError(f"Give 2 to {MAX_LEVELS} different levels, lowest first, as in {example}.")
    if not ordered:
        return RatingScale(trait, levels, poles(trait), ordered=False)
    first, second = poles(trait)
    is_reversed = fold(levels[0]).startswith(fold(second)) and fold(levels[-1]).startswith(fold(first))
    if trait in DIMENSIONS and is_reversed:
        warn(f"{trait}: with the levels in this order, 0 stands for {second}. Elsewhere it stands for {first}.")
        first, second = second, first
    return RatingScale(trait, levels, (first, second))


def found_scale(trait: str, values: list[object], counts: np.ndarray) -> RatingScale:
    """The scale that most of the ratings are on, so that a typo stands out. `counts` has the uses of each value."""
    _check_none(trait, values)
    blanks = MISSING - {"-"} if "+" in map(fold, values) else MISSING
    uses: Counter = Counter()
    spellings: dict[object, str] = {}  # the first spelling of each level
    for value, count in zip(values, counts, strict=True):
        if fold(value) not in blanks:
            uses[level_key(value)] += count
            spellings.setdefault(level_key(value), as_text(value))

    if scale := _mbti_scale(trait, uses):
        return scale
    if spellings and all(isinstance(value, bool | np.bool_) or fold(value) in blanks for value in values):
        return RatingScale(trait, (False, True), poles(trait))
    numbers = {key for key in spellings if isinstance(key, float)}
    for levels in _USUAL:
        if _share(levels, uses) == 1 and _share(list(numbers), uses) < 1:
            return RatingScale(trait, levels, poles(trait))
    if _share(list(numbers), uses) > 0.5:
        scale = _numeric_scale(trait, numbers)
        if far := check_numbers(values, trait):
            raise InputError(f"{far.problem} If it is real, give {option('scale')} or {option('levels')}.")
        return scale
    if len(spellings) > MAX_LEVELS:
        raise InputError(f"{trait} has {len(spellings):,} different ratings; the limit is {MAX_LEVELS}. Is it an id?")
    return RatingScale(trait, tuple(sorted(spellings.values(), key=fold)), poles(trait), ordered=False)


def scale_between(trait: str, values: list[object], low: float, high: float) -> RatingScale:
    """The numeric scale with these ends. A short one has every whole number as a level, and a slider those used."""
    _check_none(trait, values)
    numbers = {number for number in map(as_number, values) if number is not None and low <= number <= high}
    numbers |= {low, high}
    if high - low <= _LONGEST_OF_POINTS and all(number.is_integer() for number in numbers):
        numbers = set(map(float, range(int(low), int(high) + 1)))
    scale = _numeric_scale(trait, numbers)
    check_numbers(values, trait)  # for thousands; a code for a missing rating is off the scale
    return scale


def _check_none(trait: str, values: list[object]) -> None:
    for value in values:
        if fold(value) == "none":
            raise InputError(
                f"{trait}: {value!r} could be a level or a missing rating. List the levels with {option('levels')}, "
                f"lowest first, and include {value!r} only if it is one. If the levels have no order, add "
                f"{option('unordered', True)}."
            )


def _share(levels: Sequence[object], uses: Counter) -> float:
    """The share of the ratings that are one of these levels."""
    return sum(uses[level_key(level)] for level in levels) / max(uses.total(), 1)


def _mbti_scale(trait: str, uses: Counter) -> RatingScale | None:
    """A dimension's four levels or its two letters, if the ratings are those."""
    # A single letter may as well be a no or a pass, unless the trait is known or no other letter is used.
    if trait in DIMENSIONS:
        dimensions = [DIMENSIONS[trait]]
        least_on_levels, least_on_poles = 0.0, 0.5
    else:
        dimensions = list(DIMENSIONS.values())
        least_on_levels, least_on_poles = 0.5, 0.999
    for dimension in dimensions:
        name = dimension.name if trait == "trait" else trait
        if _share(dimension.levels, uses) > least_on_levels:
            return RatingScale(name, dimension.levels, poles(name))
        if _share(dimension.poles, uses) > least_on_poles:
            if trait not in DIMENSIONS and dimension.name in _ALSO_YES_AND_NO:
                raise InputError(
                    f"{trait}: {dimension.first} and {dimension.second} could be {_ALSO_YES_AND_NO[dimension.name]}, "
                    f"or the MBTI dimension {dimension.name}. Give {option('levels', dimension.poles[::-1])} for the "
                    f"former, or {option('levels', dimension.poles)} for the latter."
                )
            return RatingScale(name, dimension.poles, poles(name))
    if sum(_share(dimension.levels, uses) for dimension in DIMENSIONS.values()) > 0.5:
        raise InputError(f"The ratings mix several MBTI dimensions. Name their column with {option('trait_column')}.")
    return None


def _numeric_scale(trait: str, numbers: set[float]) -> RatingScale:
    if len(numbers) > MAX_NUMBERS:
        raise InputError(
            f"{trait} has {len(numbers):,} different ratings; the limit is {MAX_NUMBERS:,}. Round them, if they are "
            "ratings and not ids."
        )
    rising = tuple(sorted(numbers))
    levels = tuple(int(number) if number.is_integer() else number for number in rising)
    return RatingScale(trait, levels, poles(trait), numbers=rising)
