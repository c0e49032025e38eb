"""Simulated ratings, for testing the methods where the truth is known. They are never evidence about people."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mbtilib.core.panel import Panel
from mbtilib.traits import poles


def ratings_table(codes: np.ndarray, levels: Sequence[object]) -> pd.DataFrame:
    """The long table of `codes[item, rater]`."""
    item, rater = np.indices(codes.shape).reshape(2, -1)
    rating = pd.Categorical.from_codes(codes.ravel(), levels, ordered=True)
    return pd.DataFrame({"item": item, "rater": [f"R{at + 1}" for at in rater], "rating": rating})


def graded_ratings(latent: np.ndarray, slopes: np.ndarray, cuts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """`codes[item, rater]` from raters who see the trait through logistic noise and cut it at `cuts[rater]`."""
    seen = latent[:, None] + rng.logistic(size=(len(latent), len(slopes))) / slopes
    return (seen[:, :, None] > cuts).sum(axis=2)


def two_types(
    items: int, raters: int, levels: int, accuracy: float, weak: float, rng: np.random.Generator
) -> np.ndarray:
    """`codes[item, rater]` for a world with no moderate items: each is wholly of one type, and half are of each.

    A rater picks the right pole with the chance `accuracy`. With the chance `weak`, whatever the item, they are unsure,
    and give one of that pole's levels short of the scale's end.
    """
    is_second_type = rng.integers(2, size=(items, 1))
    is_wrong = rng.random((items, raters)) >= accuracy
    upper = is_second_type ^ is_wrong
    is_unsure = rng.random((items, raters)) < weak
    levels_in_a_pole = max((levels + 1) // 2, 2)
    steps = rng.integers(1, levels_in_a_pole, (items, raters))
    inward = np.where(is_unsure, steps, 0)  # levels from the scale's end
    return np.where(upper, levels - 1 - inward, inward) if levels > 2 else upper


def as_panel(codes: np.ndarray, levels: int, trait: str = "trait") -> Panel:
    item, rater = np.indices(codes.shape).reshape(2, -1)
    items, raters = map(pd.RangeIndex, codes.shape)
    return Panel(trait, items, raters, tuple(range(levels)), True, item, rater, codes.ravel(), poles(trait))
