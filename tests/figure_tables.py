"""A real table for each plot to draw."""

from pathlib import Path

import pandas as pd

from mbtilib import plots
from mbtilib.sources.bundled import ROOT

# Each plot, a committed figure's table, and the column that it must show.
FIGURES = [
    (plots.against_chance, "random-ratings", "share"),
    (plots.against_constant, "table-05-s-rmse", "value"),
    (plots.audit, "audit", "share"),
    (plots.balance, "balance", "given_mean"),
    (plots.baseline, "baseline", "value"),
    (plots.cases, "figure-07", "soft_label"),
    (plots.cleaning, "kaggle/cleaning", "macro_f1"),
    (plots.confusion, "confusion", "probability"),
    (plots.consistency, "figure-17", "rmse"),
    (plots.convergence, "convergence", "converged"),
    (plots.differences, "against-constant", "estimate"),
    (plots.distribution, "scores-tf", "share"),
    (plots.false_alarms, "false-alarms", "share"),
    (plots.features, "features", "r"),
    (plots.held_out, "held-out", "gain"),
    (plots.histograms, "methods", "share"),
    (plots.inversions, "inversions", "lower_label"),
    (plots.kappa, "kappa", "estimate"),
    (plots.label_shifts, "label-shifts", "first"),
    (plots.leaderboard, "leaderboard", "value"),
    (plots.mapping, "figure-06", "soft_label"),
    (plots.overall, "first-result", "s_rmse"),
    (plots.pole_bias, "pole-bias-zero-shot", "share"),
    (plots.power, "power", "power"),
    (plots.profiles, "profiles", "shown"),
    (plots.rater_accuracy, "rater-accuracy", "accuracy"),
    (plots.reruns, "reruns", "share"),
    (plots.selection, "selection", "r"),
    (plots.stress, "figure-09", "value"),
]


def table_of(name):
    """The study saves no figure with some of the plots, so their tables are kept beside the tests."""
    kept = Path(__file__).with_name("plots") / f"tables/{name}.csv"
    return pd.read_csv(kept if kept.exists() else ROOT / f"figures/{name}.csv")
