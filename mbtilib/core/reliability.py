"""Reliability: the share of the variance in ratings that is due to the items, and not to the raters' noise.

This is the one-way intraclass correlation (ICC) of Shrout and Fleiss (1979). It does not ask who gave a rating, so it
suits missing ratings, and other raters for each item. Raters who differ in severity count as noise.

    one rater:        r = item variance / (item variance + noise variance)
    the mean of k:    k * r / (1 + (k - 1) * r)        (Spearman and Brown)

The two variances come from an analysis of variance. With n ratings of each item, the mean square within items
estimates the noise variance, and the one between items estimates that plus n times the item variance.
"""

import numpy as np
import scipy


def of_one_rater(votes: np.ndarray, weights: np.ndarray, values: np.ndarray) -> np.ndarray:
    """ICC(1,1), from `votes[item, level]` and a number for each level. `weights` are as in `agreement.py`."""
    ratio, n = _variance_ratio(votes, weights, values)
    return _from_ratio(ratio, n)


def normal_interval(votes: np.ndarray, weights: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Shrout and Fleiss's 95% interval for one rater, which takes the ratings to follow a bell curve."""
    ratio, n = _variance_ratio(votes, weights, values)
    items = weights.sum()
    critical = scipy.special.fdtri(items - 1, weights @ votes.sum(axis=1) - items, [0.975, 0.025])
    return _from_ratio(ratio / critical, n)


def of_the_mean(one_rater: np.ndarray, raters: np.ndarray | float) -> np.ndarray:
    """The reliability of the mean of so many raters. Raters who agree far less than by chance get -1."""
    lowest = -1 / (2 * raters - 1)
    one_rater = np.maximum(one_rater, lowest)
    return raters * one_rater / (1 + (raters - 1) * one_rater)


def raters_needed(one_rater: np.ndarray, target: float) -> np.ndarray:
    """How many raters' mean has the reliability `target`, before rounding up. None do if one rater's is not above 0."""
    one_rater = np.where(one_rater > 0, one_rater, np.nan)
    return target * (1 - one_rater) / (one_rater * (1 - target))


def _variance_ratio(votes: np.ndarray, weights: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean square between items over the one within, and the number of ratings of a typical item."""
    x = values - values.mean()
    n = votes.sum(axis=1)
    means = votes @ x / n
    items, ratings = weights.sum(axis=-1), weights @ n
    grand_mean = weights @ (n * means) / ratings
    with np.errstate(divide="ignore", invalid="ignore"):  # one item has no variance, and unanimous raters no noise
        between = (weights @ (n * means**2) - ratings * grand_mean**2).clip(0) / (items - 1)
        squares = np.where(np.count_nonzero(votes, axis=1) > 1, votes @ x**2 - n * means**2, 0)
        within = weights @ squares / (ratings - items)
        typical = (ratings - weights @ n**2 / ratings) / (items - 1)
        varies = (np.count_nonzero(weights @ votes, axis=-1) > 1) & (items > 1)
        return np.where(varies, between / within, np.nan), typical


def _from_ratio(ratio: np.ndarray, n: np.ndarray) -> np.ndarray:
    return 1 - n / (ratio + n - 1)
