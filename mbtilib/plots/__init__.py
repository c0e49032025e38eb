"""The study's figures. Each plot's docstring names the columns that it reads, and all of them work alike.

A plot takes a table and an optional `ax`. It draws on the given axes, or else on a new figure, and returns the axes. A
plot with several panels takes and returns an array of axes. Every plot fits its text to the room that it has, and warns
with `DataWarning` if it cannot.

Where a plot shows one of mbtilib's results, it takes that result in place of a table: `histograms` takes the result of
`softlabels`, `kappa` that of `agreement`, `leaderboard` that of `score`, and `mapping` a fit, for example.

A plot raises `InputError` if the table is empty, lacks a column that is needed or has text in place of numbers, or if
`ax` holds too few axes. A run saves each figure's table beside it as CSV, and that table redraws it. `save` writes any
figure at the width of a paper's column or page, or for a slide.
"""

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

__all__ = [
    "against_chance",
    "against_constant",
    "audit",
    "balance",
    "baseline",
    "cases",
    "cleaning",
    "confusion",
    "consistency",
    "convergence",
    "differences",
    "distribution",
    "false_alarms",
    "features",
    "held_out",
    "histograms",
    "inversions",
    "kappa",
    "label_shifts",
    "leaderboard",
    "mapping",
    "overall",
    "pole_bias",
    "power",
    "profiles",
    "rater_accuracy",
    "reruns",
    "save",
    "selection",
    "stress",
]
