"""Algorithm 1 of Li et al. (2024): EM over two poles, then a rank transform."""

import numpy as np
import pandas as pd
from scipy.special import expit

from mbtilib.labels.fit import Fit, check_settings, warn_if_unconverged, warn_if_weak
from mbtilib.labels.patterns import Patterns, find_patterns, pole_of_level, to_confusion
from mbtilib.labels.vote import warn_if_astray
from mbtilib.sources.columns import Names
from mbtilib.sources.layouts import Columns
from mbtilib.sources.levels import Levels
from mbtilib.sources.ratings import Panel, one_panel
from mbtilib.sources.tables import Source
from mbtilib.traits import MIDPOINT, poles

RELEASE_TOLERANCE = 0.1


def paper_em(
    ratings: Source | Panel,
    *,
    levels: Levels = None,
    item: Names = None,
    rater: Names = None,
    rating: Names = None,
    layout: str | None = None,
    trait: str | None = None,
    max_iter: int = 10_000,
    tol: float = RELEASE_TOLERANCE,
) -> Fit:
    """Fit the paper's method, for any raters and any ordered scale. The defaults give the released labels.

    An item has a hidden pole z, and rater r gives level k with chance theta[r, z, k]. The E step sets
    q = P(first pole | ratings), and the M step counts each rater's levels with weights q and 1 - q. The labels are then
    ranks of q. The lower half of the scale is the first pole and the upper half the second; a neutral midpoint starts
    as half of each. It warns if the labels are out of order with the ratings, or far from the votes.

    Args:
        ratings: A file or table: long (`item, rater, rating`), wide, the release's, or a rating tool's export.
        item: The column that names the item, if its heading does not say so. Several make one id together.
        rater: The same for the rater.
        rating: The columns that hold ratings, or a pattern such as `Q*`.
        layout: `long`, `raters-in-columns` or `raters-in-rows`, if the columns leave that open.
        levels: The scale, lowest first. MBTI levels and numbers need none.
        trait: Which to fit, if there are several.
        max_iter: The most iterations. Each is an E step, followed by an M step unless it is the last.
        tol: Stop once no posterior moves by this much. The release's 0.1 is well short of convergence.

    Returns: A `Fit`, whose soft labels run from 0 (the first pole) to 1.
    Source: Algorithm 1 of Li et al. (2024), as released.

    >>> ratings = pd.DataFrame({"item": list("wxyz"), "ann": [1, 2, 3, 4], "bo": [1, 3, 2, 4], "cy": [2, 1, 4, 4]})
    >>> mbtilib.paper_em(ratings).table["hard_label"].tolist()
    ['low', 'low', 'high', 'high']
    """
    check_settings(max_iter, tol)
    panel = one_panel(ratings, levels, trait, Columns(item, rater, rating, layout))
    panel.need_order("The paper's method")
    patterns = find_patterns(panel)
    warn_if_weak(panel, patterns)
    rows, prior, previous = _start(patterns)
    history = []
    for iteration in range(1, max_iter + 1):
        odds = _log_odds(patterns, rows, prior)
        first = expit(odds)
        prior = float(patterns.mean((odds > 0) + (odds == 0) / 2))  # a count of items, where EM proper takes a mean
        change = float(np.abs(first - previous).max())
        history.append((iteration, change, prior))
        if change < tol or iteration == max_iter:
            break
        rows = to_confusion(patterns.tally(expit(np.column_stack([odds, -odds]))))
        previous = first
    odds = _log_odds(patterns, rows, prior)
    fit = Fit(
        method="paper",
        converged=change < tol,
        priors=pd.Series([prior, 1 - prior], pd.Index(poles(panel.trait), name="class")),
        history=pd.DataFrame(history, columns=["iteration", "change", "prior"]),
        _panel=panel,
        _patterns=patterns,
        _confusion=to_confusion(rows),
        _posteriors=expit(np.column_stack([odds, -odds])),
        _labels=pd.DataFrame({"soft_label": rank_transform(odds, patterns.weights)}),
    )
    if panel is not ratings:  # the study fits its own panels many times over, and reports on this itself
        warn_if_astray(fit)
    return warn_if_unconverged(fit, tol)


def rank_transform(odds: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Soft labels from the log odds of the first pole: each side's items are spread evenly over its half.

    Only the order of the odds survives. Patterns with equal odds share a label, and even odds stay at 0.5.
    """
    labels = np.full(len(odds), MIDPOINT)
    for side, direction in (odds > 0, -1), (odds < 0, 1):
        if side.any():
            _, rank = np.unique(np.abs(odds[side]), return_inverse=True)
            items = np.bincount(rank, weights[side])
            position = items.cumsum() - items / 2
            labels[side] += direction * (position / position[-1])[rank] / 2
    return labels


def _start(patterns: Patterns) -> tuple[np.ndarray, float, np.ndarray]:
    """Steps 1 to 3: the raters' two rows, the prior, and each pattern's starting share of the first pole."""
    below = patterns.votes.cumsum(axis=1)
    half = below[:, -1:] / 2
    one_hot = np.eye(patterns.n_levels)
    # With an even number of ratings the median can lie between two levels; each then gets half of the item.
    median = (one_hot[(below >= half).argmax(axis=1)] + one_hot[(below > half).argmax(axis=1)]) / 2
    counts = patterns.tally(median) + 1
    share = counts.sum(axis=(0, 2)) / counts.sum()
    on_first = (1 - pole_of_level(patterns.n_levels)) / 2
    mix = np.stack([on_first, 1 - on_first]) * share
    # As in the release, these rows are left as counts. Normalising them would change the labels.
    rows = np.einsum("pc,rck->rpk", mix / mix.sum(axis=1, keepdims=True), counts)
    return rows, float(mix[0].sum()), median @ on_first


def _log_odds(patterns: Patterns, rows: np.ndarray, prior: float) -> np.ndarray:
    prior = min(max(prior, 1e-12), 1 - 1e-12)
    first, second = patterns.log_likelihood(rows).T
    return (first - second + np.log(prior / (1 - prior))).round(11)  # rounding error must not break a tie
