"""Each figure of the study: a table and an optional `ax` in, axes out.

A run saves each figure's table beside it as CSV, and that table redraws it. Every plot fits its text to the axes
that it is given, and `save` writes any figure at the width of a paper's column or page.
"""

# ruff: noqa: F401 (every function that is imported here is public)
from mbtilib.plots.corpus import audit, cleaning
from mbtilib.plots.evaluation import balance, false_alarms, features, leaderboard, power, reruns, selection
from mbtilib.plots.ratings import (
    against_chance,
    cases,
    confusion,
    convergence,
    held_out,
    histograms,
    inversions,
    kappa,
    label_shifts,
    mapping,
    rater_accuracy,
)
from mbtilib.plots.saving import save
from mbtilib.plots.systems import (
    against_constant,
    baseline,
    consistency,
    differences,
    distribution,
    overall,
    pole_bias,
    profiles,
    stress,
)

__all__ = sorted(name for name, each in globals().items() if callable(each))
