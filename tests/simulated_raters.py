"""Simulated ratings of a few kinds, for the controls."""

from dataclasses import replace

import numpy as np

from mbtilib.labels.simulate import as_panel, graded_ratings, two_types

CUTS = np.tile([-1.2, 0, 1.2], (3, 1))


def continuum(rng, slopes=(2.2, 2.2, 2.2), items=286):
    traits = rng.normal(size=items)
    return traits, as_panel(graded_ratings(traits, np.array(slopes), CUTS, rng), 4)


def types(rng):
    return as_panel(two_types(286, 3, 4, 0.87, 0.75, rng), 4)


def dice(rng):
    return as_panel(rng.integers(4, size=(286, 3)), 4)


def as_table(panel):
    """The ratings as the notebook has them."""
    return replace(panel, levels=("E+", "E-", "I-", "I+")).to_frame().astype({"rating": str})
