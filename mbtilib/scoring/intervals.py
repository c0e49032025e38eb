"""The 95% intervals of the scores.

They come from a bootstrap, which cannot draw an outcome that the sample lacks: a system that made no mistake on 40
users would seem certain to be perfect. So where a share rests on few hits or few misses, its interval is widened to
take in Wilson's.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from mbtilib.core.bootstrap import TOO_FEW, interval_for
from mbtilib.core.stats import wilson
from mbtilib.scoring.measure import CLASSES, HIGH, METRICS

FEW_OUTCOMES = 10  # hits, or misses


def trials(entries: Mapping[str, np.ndarray]) -> np.ndarray:
    """For each of `METRICS` that is a share, the number of users that it is a share of. The others have NaN.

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
    return np.array([counts.get(metric, np.nan) for metric in METRICS])


def trials_of_a_mean(counts: np.ndarray) -> np.ndarray:
    """How many trials a single share would need to be as sure as the mean of several. Each has a row of `counts`."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return (counts > 0).sum(axis=0) ** 2 / np.where(counts > 0, 1 / counts, 0).sum(axis=0)


def limits(values: np.ndarray, draws: np.ndarray, counts: np.ndarray, users: float) -> np.ndarray:
    """The low and the high end for each metric, from its bootstrap `draws` and its `trials`. NaN means no interval."""
    low, high = interval_for(pd.DataFrame(draws), users).to_numpy().T
    is_sparse = (np.minimum(values, 1 - values) * counts < FEW_OUTCOMES) & (counts > 0) & (users >= TOO_FEW)
    wilson_low, wilson_high = wilson(np.where(is_sparse, values, np.nan), np.where(is_sparse, counts, np.nan))
    return np.array([np.fmin(low, wilson_low), np.fmax(high, wilson_high)])
