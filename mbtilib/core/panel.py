"""The ratings of one trait, as integer codes."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from mbtilib.core.patterns import Patterns, find_patterns
from mbtilib.errors import InputError

NO_NAME = "(unnamed)"  # the one rater of ratings that do not say who gave them
_MOST_LISTED = 12  # numeric levels, in a summary


@dataclass(frozen=True)
class Panel:
    """Rating number `n` is `levels[level[n]]`, given by `raters[rater[n]]` to `items[item[n]]`.

    A level is one point of the rating scale. If the levels are `ordered`, the lower half of the scale is the first of
    the trait's two `poles`, and the upper half is the second. Levels are evenly spaced, unless `numbers` places them.
    If the first and last levels may not be the scale's ends, `unknown_ends` tells the user why, and what to give.
    """

    trait: str
    items: pd.Index
    raters: pd.Index
    levels: tuple[object, ...]
    ordered: bool
    item: np.ndarray
    rater: np.ndarray
    level: np.ndarray
    poles: tuple[str, str] = ("low", "high")
    numbers: tuple[float, ...] = ()
    unknown_ends: str = ""
    groups: dict[object, "Panel"] = field(default_factory=dict)  # if asked for: each group's ratings, on this scale

    @cached_property
    def patterns(self) -> Patterns:
        places = np.array(self.numbers or range(len(self.levels)), dtype=float)
        positions = (places - places[0]) / np.ptp(places) if len(places) > 1 else np.array([0.5])
        return find_patterns(self.item, self.rater, self.level, len(self.items), len(self.raters), positions)

    @property
    def has_names(self) -> bool:
        return self.raters[0] != NO_NAME

    @property
    def summary(self) -> str:
        levels = (" < " if self.ordered else ", ").join(map(str, self.levels))
        if len(self.numbers) > _MOST_LISTED:
            levels = f"from {self.levels[0]} to {self.levels[-1]}"
        raters = f"{len(self.raters):,}" if self.has_names else "unnamed"
        return f"{self.trait}: {len(self.items):,} items, {raters} raters, levels {levels}"

    def check_ends(self) -> None:
        """Stop if a place on the scale is wanted, and the scale's ends are not known."""
        if self.unknown_ends:
            raise InputError(self.unknown_ends)

    def select(self, keep: np.ndarray) -> "Panel":
        """Some of the ratings. Items and raters keep their positions."""
        return replace(self, item=self.item[keep], rater=self.rater[keep], level=self.level[keep])

    def to_frame(self) -> pd.DataFrame:
        """A table with a row for each rating: `item, rater, rating`."""
        rating = pd.Categorical.from_codes(self.level, self.levels, ordered=self.ordered)
        return pd.DataFrame({"item": self.items[self.item], "rater": self.raters[self.rater], "rating": rating})
