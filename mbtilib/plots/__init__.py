"""Each figure of the study: a table and an optional `ax` in, axes out.

A run saves each figure's table beside it as CSV, and that table redraws it.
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
from mbtilib.plots.systems import (
    accuracy_gap,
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
    "accuracy_gap",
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
    "selection",
    "stress",
]
