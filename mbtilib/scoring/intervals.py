"""The 95% intervals of the scores.

They come from a bootstrap, which cannot draw an outcome that the sample lacks. A system that made no mistake on 40
users would seem certain to be perfect, and one whose error comes from three blunders would seem unable to make a worse
one. So where a score rests on few outcomes, its interval is widened to take in an interval that is made for counts.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import scipy

from mbtilib.core.bootstrap import TOO_FEW, interval_for
from mbtilib.core.stats import LEVEL
from mbtilib.scoring.measure import CLASSES, HIGH, METRICS

FEW_HITS = 10  # or misses, in a share
FEW_ERRORS = 20  # as `_equal_losses` counts them
_METRICS = METRICS.tolist()  # a list is quicker to go through
_NAMES = METRICS.get_level_values(1)
_IS_RMSE = _NAMES.str.endswith("rmse")
_IS_MAE = _NAMES.str.endswith("mae")
_IS_R = _NAMES == "pearson_r"
_IS_SHARE = ~(_IS_RMSE | _IS_MAE | _IS_R)


def trials(entries: Mapping[str, np.ndarray]) -> np.ndarray:
    """For each of `METRICS`, how many outcomes it rests on: the users of a share, or the errors that carry the rest.

    A user who has several entries, in rounds or partitions, counts once in all.
    """
    weights = 1 / np.bincount(entries["user"])[entries["user"]]
    users = weights.sum()
    counts = {("paper", "pole_accuracy"): users}
    for view, classes in CLASSES.items():
        counts[view, "accuracy"] = users
        for name, value in classes.items():
            counts[view, f"precision_{name}"] = weights @ (entries[f"{view}_predicted"] == value)
            counts[view, f"recall_{name}"] = weights @ (entries[f"{view}_truth"] == value)
    # These two give both poles the same weight, so they are only as sure as the rarer pole allows.
    high = weights @ (entries["poles_truth"] == HIGH)
    counts["paper", "macro_f1"] = counts["ranking", "auc"] = 2 * min(high, users - high)
    for view, prefix, column in ("regression", "z_", "z_error"), ("paper", "s_", "bin_error"), ("paper", "", "error"):
        counts[view, f"{prefix}rmse"] = _equal_losses(entries[column] ** 2, weights)
        counts[view, f"{prefix}mae"] = _equal_losses(np.abs(entries[column]), weights)
    counts["ranking", "pearson_r"] = _equal_losses(_residuals(entries["truth"], entries["error"]) ** 2, weights)
    return np.array([counts[metric] for metric in _METRICS])


def trials_of_a_mean(counts: np.ndarray) -> np.ndarray:
    """How many outcomes one score would need to be as sure as the mean of several. Each has a row of `counts`."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return (counts > 0).sum(axis=0) ** 2 / np.where(counts > 0, 1 / counts, 0).sum(axis=0)


def limits(values: np.ndarray, draws: np.ndarray, counts: np.ndarray, users: float) -> np.ndarray:
    """The low and the high end for each metric, from its bootstrap `draws` and its `trials`. NaN means no interval.

    The last axis holds the metrics, and the first of `draws` the resamples. Any other holds scores on as many `users`.
    """
    side_by_side = pd.DataFrame(draws.reshape(len(draws), -1), copy=False)
    low, high = interval_for(side_by_side, users).to_numpy().T.reshape(2, *values.shape)
    is_sparse = np.where(_IS_SHARE, np.minimum(values, 1 - values) * counts < FEW_HITS, counts < FEW_ERRORS)
    ends = _for_counts(values, np.where(is_sparse & (counts > 0) & (users >= TOO_FEW), counts, np.nan))
    return np.array([np.fmin(low, ends.min(axis=0)), np.fmax(high, ends.max(axis=0))])


def _for_counts(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Both ends: Wilson's for a share, and for a total loss those of a Poisson count of equal losses."""
    from statsmodels.stats.proportion import proportion_confint  # slow to import

    quantile = scipy.special.gammaincinv  # of the gamma distribution
    factors = np.array([quantile(counts, LEVEL / 2), quantile(counts + 1, 1 - LEVEL / 2)]) / counts
    with np.errstate(invalid="ignore"):  # each formula is worked out for the other kinds of metric too
        of_r = values / np.sqrt(values**2 + factors * (1 - values**2))  # the unexplained variance is the loss
        of_shares = np.round(proportion_confint(values * counts, counts, method="wilson"), 12)
    return np.select([_IS_RMSE, _IS_MAE, _IS_R], [values * np.sqrt(factors), values * factors, of_r], of_shares)


def _equal_losses(losses: np.ndarray, weights: np.ndarray) -> float:
    """How many losses of equal size would give as uncertain a total: few, if a few large ones make up most of it."""
    squares = weights @ losses**2
    return (weights @ losses) ** 2 / squares if squares > 0 else 0.0


def _residuals(truth: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """What is left of the errors beside their least-squares line on the labels."""
    x, y = truth - truth.mean(), errors - errors.mean()
    return y - x * (x @ y) / (x @ x) if x.any() else y
