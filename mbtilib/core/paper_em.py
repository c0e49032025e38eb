"""Algorithm 1 of Li et al. (2024), as released: EM over two poles, and then a rank transform.

Each item has a hidden pole, such as E or I. A share pi of the items has the first pole, and rater r gives level k to an
item of pole z with the probability theta[r, z, k]. With q[i] for the probability that item i has the first pole:

    E step:  log(q / (1 - q)) = log(pi / (1 - pi)) + the sum over the item's ratings (r, k) of
                                log(theta[r, first, k] / theta[r, second, k])
    M step:  pi                  is the share of items with q above one half
             theta[r, first, k]  is in proportion to the sum of q over the items to which r gave k
             theta[r, second, k] is the same with 1 - q

It departs from textbook EM in four ways. It starts from unnormalised counts, pi counts items where EM would average q,
it stops as soon as no q moves by 0.1, and the labels are the ranks of q and not q itself.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

from mbtilib.core.fit import Fit
from mbtilib.core.panel import Panel
from mbtilib.core.patterns import Patterns, to_confusion

RELEASE_TOLERANCE = 0.1


def fit(panel: Panel, *, max_iter: int = 10_000, tol: float = RELEASE_TOLERANCE) -> Fit:
    """Iterate until no item's q moves by `tol`. The last iteration updates the prior, but not the raters."""
    patterns = panel.patterns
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
    return Fit(
        method="paper",
        converged=change < tol,
        priors=pd.Series([prior, 1 - prior], pd.Index(panel.poles, name="class")),
        history=pd.DataFrame(history, columns=["iteration", "change", "prior"]),
        panel=panel,
        _confusion=to_confusion(rows),
        _posteriors=expit(np.column_stack([odds, -odds])),
        _labels=pd.DataFrame({"soft_label": rank_transform(odds, patterns.weights)}),
        tolerance=tol,
    )


def rank_transform(odds: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Soft labels from the log odds of the first pole: each side's items are spread evenly over its half.

    Only the order of the odds survives. Patterns with equal odds share a label, and even odds stay at 0.5.
    """
    labels = np.full(len(odds), 0.5)
    for side, direction in (odds > 0, -1), (odds < 0, 1):
        if side.any():
            _, rank = np.unique(np.abs(odds[side]), return_inverse=True)
            items = np.bincount(rank, weights[side])
            position = items.cumsum() - items / 2
            labels[side] += direction * (position / position[-1])[rank] / 2
    return labels


def _start(patterns: Patterns) -> tuple[np.ndarray, float, np.ndarray]:
    """Start from each item's median rating: the raters' two rows, the prior, and each pattern's first q."""
    below = patterns.votes.cumsum(axis=1)
    half = below[:, -1:] / 2
    one_hot = np.eye(patterns.n_levels)
    # With an even number of ratings the median can lie between two levels; each then gets half of the item.
    median = (one_hot[(below >= half).argmax(axis=1)] + one_hot[(below > half).argmax(axis=1)]) / 2
    counts = patterns.tally(median) + 1
    share = counts.sum(axis=(0, 2)) / counts.sum()
    on_first = (1 - patterns.sides) / 2
    mix = np.stack([on_first, 1 - on_first]) * share
    # As in the release, these rows are left as counts. Normalising them would change the labels.
    rows = np.einsum("pc,rck->rpk", mix / mix.sum(axis=1, keepdims=True), counts)
    return rows, float(mix[0].sum()), median @ on_first


def _log_odds(patterns: Patterns, rows: np.ndarray, prior: float) -> np.ndarray:
    prior = min(max(prior, 1e-12), 1 - 1e-12)
    first, second = patterns.log_likelihood(rows).T
    return (first - second + np.log(prior / (1 - prior))).round(11)  # rounding error must not break a tie
