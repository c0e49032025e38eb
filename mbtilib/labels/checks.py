"""What a soft-label method refuses before it starts, and what it warns of when the ratings cannot carry its result."""

import numpy as np
import pandas as pd

from mbtilib.caller import for_caller, option
from mbtilib.core.fit import Fit
from mbtilib.core.panel import Panel
from mbtilib.core.patterns import Patterns, majority_pole, ordered_pairs
from mbtilib.core.vote import mean_position
from mbtilib.errors import InputError, some, warn

MAX_CELLS = 130_000_000  # about 1 GB for each array of that size
FAR = 0.25  # from the votes, on the scale from 0 to 1


def check_order(panel: Panel, method: str) -> None:
    if not panel.ordered:
        raise InputError(
            f"{method} needs the order of the levels ({some(panel.levels, 8)}). Give them lowest first, as in "
            f"{option('levels', ['A', 'B', 'C'])}."
        )


def check_settings(max_iter: int, tol: float) -> None:
    if max_iter < 1 or not tol >= 0:
        raise InputError(
            f"{option('max_iter')} must be at least 1 and {option('tol')} at least 0; they are {max_iter} and {tol}."
        )


def check_size(patterns: Patterns, classes: int) -> None:
    if max(len(patterns.weights), patterns.n_raters * patterns.n_levels) * classes > MAX_CELLS:
        raise InputError(
            f"{len(patterns.weights):,} rating patterns from {patterns.n_raters:,} raters, in {classes} classes, pass "
            f"the limit of {MAX_CELLS:,} cells. Merge levels, or split the items."
        )


def check_support(panel: Panel) -> None:
    """Say when the ratings cannot support what a model will go on to claim."""
    if not panel.has_names:
        raise InputError(f"This method models each rater, so it needs named raters. For unnamed ones, use {_voting()}.")
    patterns = panel.patterns
    votes = patterns.votes
    sides = set(pd.unique(majority_pole(patterns))) - {0}
    if len(panel.raters) == 1 or patterns.counts.sum(axis=1).max() == 1:
        reason = "no item has two raters, so nobody's reliability can be estimated and the labels restate the ratings"
    elif np.count_nonzero(patterns.weights @ votes) == 1:
        reason = "every rating is the same, so nothing tells the items apart and the labels carry no information"
    elif np.count_nonzero(votes) == len(votes):
        reason = "the raters never disagree, so their errors cannot be estimated and certainty is overstated"
    elif panel.ordered and len(sides) == 1 and patterns.sides.any():
        reason = "every item falls on one pole, so the other is not observed and distances along the scale are unsure"
    else:
        return
    warn(f"{panel.trait}: {reason}.")


def warn_if_unconverged(fit: Fit, tol: float) -> None:
    if tol and not fit.converged:
        warn(f"{fit.report}. Raise {option('max_iter')}.")


def warn_if_astray(fit: Fit) -> None:
    """The paper's labels are ranks within one data set, which can put them out of order or far from the votes."""
    patterns = fit.panel.patterns
    soft = fit._labels["soft_label"].to_numpy()
    lower, higher = ordered_pairs(patterns)
    inverted = np.unique(higher[soft[higher] < soft[lower] - 1e-9])
    far = np.abs(soft - mean_position(patterns)) > FAR + 1e-9
    found = []
    if out_of_order := patterns.weights[inverted].sum():
        found.append(f"{out_of_order:,.0f} get a lower label than an item that no rater put higher")
    if far_off := patterns.weights[far].sum():
        found.append(f"{far_off:,.0f} lie more than {FAR} from their mean rating")
    if found:
        warn(
            f"{fit.panel.trait}: of {len(patterns.of_item):,} items, {' and '.join(found)}. The paper's method gives "
            f"ranks. Unless you must match MbtiBench, use {_voting()}, or graded if raters differ in severity."
        )


def _voting() -> str:
    return for_caller(shell=option("method", "vote"), python="softlabels with method='vote'")
