"""The arithmetic of the paper's six metrics, and of two that judge only the order of the predictions.

With an error e = prediction - truth for each user:

    RMSE = sqrt(mean(e ** 2))        MAE = mean(|e|)

S-RMSE and S-MAE are the same, after the truth and the prediction have each been replaced by the number of their bin.
Accuracy is the mean of `true == said`, and macro-F1 is the mean over the classes of

    F1 = 2 * hits / (users who have the class + users who are said to have it)

Each function may take `weights`, as resamples by users, and then scores a whole bootstrap in one call.
"""

from typing import Literal

import numpy as np
import scipy

Bins = Literal["release", "nine", "ten"]
BINNINGS: tuple[Bins, ...] = ("release", "nine", "ten")
SOFT_METRICS = ("s_rmse", "s_mae", "rmse", "mae")
HARD_METRICS = ("accuracy", "macro_f1")


def bin_numbers(values: np.ndarray, bins: Bins) -> np.ndarray:
    """Cut 0 to 1 into equal half-open bins. Exactly 1 joins the last, except that the release gives it a tenth."""
    count = 10 if bins == "ten" else 9
    index = np.digitize(values, np.arange(1, count + 1) / count)
    return index if bins == "release" else np.minimum(index, count - 1)


def mean(values: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    return values.mean() if weights is None else weights @ values / (weights @ np.ones(len(values)))


def root_mean_square(errors: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    return np.sqrt(mean(errors**2, weights))


def mean_absolute(errors: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    return mean(np.abs(errors), weights)


def mean_f1(true: np.ndarray, said: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    weights = np.ones(len(true)) if weights is None else weights
    total = np.zeros(weights.shape[:-1])
    present = np.zeros(weights.shape[:-1])
    for each in np.union1d(true, said):
        hits = weights @ ((true == each) & (said == each))
        size = weights @ (true == each) + weights @ (said == each)
        total = total + 2 * hits / np.where(size > 0, size, 1)
        present = present + (size > 0)
    return total / present


def correlation(truth: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Pearson's r. It is undefined where either does not vary."""
    return correlation_from(np.array(products(truth, predicted)) @ weights.T / weights.sum(axis=1))


def products(truth: np.ndarray, predicted: np.ndarray) -> list[np.ndarray]:
    """Five terms for each user, whose means are the moments that a correlation is made of."""
    x, y = truth - truth.mean(), predicted - predicted.mean()
    return [x, y, x * x, y * y, x * y]


def correlation_from(moments: np.ndarray) -> np.ndarray:
    """Pearson's r, from a row of means for each of the `products`."""
    variances = moments[2:4] - moments[:2] ** 2
    covariance = moments[4] - moments[0] * moments[1]
    return covariance / np.sqrt(np.where(variances > 1e-15, variances, np.nan).prod(axis=0))


def auc(high: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The chance that a user on the second pole gets a higher prediction than one on the first. A tie counts half."""
    steps, is_tie = _steps(high, predicted)
    count = len(is_tie)
    totals = pooled(weights, steps + count * high, 2 * count).T
    lows, highs = totals[:count], totals[count:]  # each is steps by resamples
    ties = np.einsum("sr,sr->r", highs[is_tie], lows[is_tie], dtype=float)
    passed = lows[0]
    for step in lows[1:]:  # a running total, which `cumsum` is slow to take in this direction
        step += passed
        passed = step
    wins = np.einsum("sr,sr->r", highs, lows, dtype=float) - ties / 2
    return wins / (highs.sum(axis=0, dtype=highs.dtype) * passed.astype(float))


def pooled(weights: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """The total weight of each of `count` groups, as resamples by groups. `groups` has a number for each user.

    The totals have the weights' own type, which must be able to hold them.
    """
    users = len(groups)
    ones = np.ones(users, weights.dtype)
    members = scipy.sparse.csc_array((ones, groups, np.arange(users + 1)), shape=(count, users))
    return (members @ weights.T).T


def _steps(high: np.ndarray, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Cut the rising predictions into steps. This gives each user's step, and whether each step is a tie.

    A step is either a tie between the poles, or a run of users on the first pole and then a run on the second.
    """
    values, ranks = np.unique(predicted, return_inverse=True)
    has_high = np.bincount(ranks[high], minlength=len(values)) > 0
    has_low = np.bincount(ranks[~high], minlength=len(values)) > 0
    is_tie = has_high & has_low
    starts = np.append(True, (has_high[:-1] & has_low[1:]) | is_tie[:-1] | is_tie[1:])
    return starts.cumsum()[ranks] - 1, is_tie[starts]
