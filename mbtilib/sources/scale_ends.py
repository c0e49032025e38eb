"""The ends of a numeric scale: those that a user gives, or those that the ratings leave in no doubt.

A rating of 3 is the middle of a scale from 1 to 5, and the bottom of one from 3 to 5. The values that raters happened
to use seldom settle which it is.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from mbtilib.caller import option
from mbtilib.core.panel import Panel
from mbtilib.errors import InputError, unknown
from mbtilib.sources.cells import as_ends, fold
from mbtilib.traits import trait_name

Scale: TypeAlias = str | Sequence[Any] | Mapping[str, Any] | None
Ends: TypeAlias = tuple[float, float]
_EVERY_TRAIT = ""


def given_ends(scale: Scale, traits: list[str]) -> dict[str, Ends]:
    """The ends of each trait that has been given some."""
    named = {fold(trait_name(str(name))): _ends(ends) for name, ends in _by_name(scale).items()}
    for name in named.keys() - {_EVERY_TRAIT, *map(fold, traits)}:
        raise unknown("trait", name, traits)
    found = {trait: named.get(fold(trait), named.get(_EVERY_TRAIT)) for trait in traits}
    return {trait: ends for trait, ends in found.items() if ends}


def _by_name(scale: Scale) -> Mapping[str, Any]:
    """From a pair of numbers, a dict of pairs, or texts such as `1,5` and `wit=1,7`."""
    if isinstance(scale, Mapping):
        return scale
    if scale is None or (isinstance(scale, str | list | tuple) and not scale):
        return {}
    parts = [scale] if isinstance(scale, str) or not np.iterable(scale) else list(scale)
    if not all(isinstance(part, str) and "," in part for part in parts):
        return {_EVERY_TRAIT: scale}
    return {name: ends for name, _, ends in (part.rpartition("=") for part in parts)}


def _ends(given: Any) -> Ends:
    if ends := as_ends(given):
        return ends
    raise InputError(
        f"Give the lowest and the highest rating that raters could choose, as in {option('scale', (1, 5))}."
    )


def with_doubts(panels: list[Panel]) -> list[Panel]:
    """The panels whose ends were taken from their ratings, each with the reason to doubt those ends if there is one."""
    doubt = _doubt(panels) if panels else ""
    if not doubt:
        return panels
    numbers = [number for panel in panels for number in panel.numbers]
    example = (0, 100) if max(numbers) > 10 else (1, 5)
    message = (
        f"The ratings do not show where the scale ends: {doubt}. Give its lowest and highest points, as in "
        f"{option('scale', example)}, or list all its points with {option('levels')}."
    )
    if len({_used_ends(panel) for panel in panels}) > 1:
        message += f" A trait with a scale of its own takes {option('scale', f'{panels[-1].trait}=1,7')}."
    doubted = []
    for panel in panels:
        groups = {group: replace(part, unknown_ends=message) for group, part in panel.groups.items()}
        doubted.append(replace(panel, unknown_ends=message, groups=groups))
    return doubted


def _doubt(panels: list[Panel]) -> str:
    first = panels[0]
    low, high = _used_ends(first)
    for panel in panels:
        if _used_ends(panel) != (low, high):
            other_low, other_high = _used_ends(panel)
            return (
                f"{first.trait} runs from {low:g} to {high:g}, and {panel.trait} from {other_low:g} to {other_high:g}"
            )
    if low == high:
        return f"every rating is {low:g}"
    if low not in (0, 1, -high):
        return f"they run from {low:g} to {high:g}, and few scales start at {low:g}"
    for end in low, high:
        if _raters_who_gave(end, panels) < 2:
            return f"they run from {low:g} to {high:g}, but only one rater gave {end:g}"
    return ""


def _used_ends(panel: Panel) -> Ends:
    return panel.numbers[0], panel.numbers[-1]


def _raters_who_gave(number: float, panels: list[Panel]) -> int:
    """Where raters have no names, each rating is taken for another rater's."""
    names: set[object] = set()
    unnamed = 0
    for panel in panels:
        raters = panel.rater[panel.level == panel.numbers.index(number)]
        if panel.has_names:
            names.update(panel.raters[np.bincount(raters, minlength=len(panel.raters)) > 0])
        else:
            unnamed += len(raters)
    return len(names) + unnamed
