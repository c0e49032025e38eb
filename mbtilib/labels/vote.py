"""Soft labels with no model, by counting votes; and whether a model's labels have strayed from those."""

import numpy as np
import pandas as pd

from mbtilib.errors import warn
from mbtilib.labels.fit import Fit, label_table
from mbtilib.labels.order import ordered_pairs
from mbtilib.labels.patterns import find_patterns
from mbtilib.sources.ratings import Panel
from mbtilib.traits import MIDPOINT

FAR = 0.25  # from the votes, on the scale from 0 to 1


def vote(panel: Panel) -> pd.DataFrame:
    """As `Fit.table`, with each item's mean position on the scale. Levels with no order get their shares of votes."""
    patterns = find_patterns(panel)
    if panel.ordered:
        return label_table(panel, patterns, pd.DataFrame({"soft_label": _mean_position(patterns.votes)}))
    votes = patterns.votes[patterns.of_item]
    return by_class(panel, votes / votes.sum(axis=1, keepdims=True))


def by_class(panel: Panel, probabilities: np.ndarray) -> pd.DataFrame:
    """From items by levels: the likeliest level as the hard label, and a column `prob_LEVEL` for each."""
    is_best = np.isclose(probabilities, probabilities.max(axis=1, keepdims=True), rtol=0, atol=1e-12)
    hard = np.where(is_best.sum(axis=1) > 1, "tie", np.array(panel.levels, dtype=object)[is_best.argmax(axis=1)])
    columns = {f"prob_{level}": column for level, column in zip(panel.levels, probabilities.T, strict=True)}
    about = {"item": panel.items, "trait": panel.trait, "hard_label": hard, "ratings": np.bincount(panel.item)}
    return pd.DataFrame(about | columns)


def warn_if_astray(fit: Fit) -> None:
    """The paper's labels are ranks within one data set, which can put them out of order or far from the votes."""
    patterns = fit._patterns
    soft = fit._labels["soft_label"].to_numpy()
    lower, higher = ordered_pairs(patterns)
    inverted = np.unique(higher[soft[higher] < soft[lower] - 1e-9])
    far = np.abs(soft - _mean_position(patterns.votes)) > FAR + 1e-9
    faults = {
        "get a lower label than an item that no rater put higher": patterns.weights[inverted].sum(),
        f"lie more than {FAR} from their mean rating": patterns.weights[far].sum(),
    }
    if found := [f"{count:,.0f} {fault}" for fault, count in faults.items() if count]:
        warn(
            f"{fit.panel.trait}: of {len(patterns.of_item):,} items, {' and '.join(found)}. The paper's method gives "
            "ranks. Unless you must match MbtiBench, use --method vote, or dawid-skene if each item has one true level."
        )


def _mean_position(votes: np.ndarray) -> np.ndarray:
    n_levels = votes.shape[1]
    positions = np.linspace(0, 1, n_levels) if n_levels > 1 else np.array([MIDPOINT])
    return votes @ positions / votes.sum(axis=1)
