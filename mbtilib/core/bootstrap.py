"""The percentile bootstrap: draw the items again with replacement, and see how far a statistic moves.

A resample is held as a weight for each item, which says how often it was drawn. A statistic that takes weights can then
work out a thousand resamples in one matrix product.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import scipy

RESAMPLES = 1000
FEW = 50  # with fewer items than this, the interval is somewhat too narrow
TOO_FEW = 30  # and with fewer than this, it can miss the truth more than twice as often as it should
PLENTY = 70  # from this many items, `interval_for` no longer widens it
_BLOCK = 10_000_000  # weights that are held at once

Statistic = Callable[[np.ndarray], np.ndarray | pd.DataFrame | list]  # from weights, as resamples by items


def resampled(
    statistic: Statistic, items: int | np.ndarray, *, resamples: int = RESAMPLES, seed: int | np.random.Generator = 0
) -> pd.DataFrame:
    """A row for each resample, and a column for each output of `statistic`.

    `statistic` gets the weights, as resamples by items. `items` is the number of items, or else the size of each group
    of identical items, and such a group has one weight.
    """
    rng = np.random.default_rng(seed)

    def draw(times: int) -> np.ndarray:
        if isinstance(items, np.ndarray):
            return rng.multinomial(round(items.sum()), items / items.sum(), size=times)
        drawn = rng.integers(items, size=(times, items))
        drawn += items * np.arange(times)[:, None]  # so that each resample is counted in bins of its own
        return np.bincount(drawn.ravel(), minlength=times * items).reshape(times, items)

    width = len(items) if isinstance(items, np.ndarray) else items
    step = max(_BLOCK // width, 1)
    blocks = []
    for start in range(0, resamples, step):
        weights = draw(min(step, resamples - start)).astype(float)
        blocks.append(pd.DataFrame(statistic(weights)))
    return pd.concat(blocks, ignore_index=True)


def estimated(statistic: Statistic, items: int | np.ndarray, **options: Any) -> pd.DataFrame:
    """`estimate, low, high` for each output of `statistic`. The arguments are those of `resampled`."""
    once = items[None] if isinstance(items, np.ndarray) else np.ones((1, items))
    estimate = pd.DataFrame(statistic(once)).iloc[0].to_frame("estimate")
    return estimate.join(interval(resampled(statistic, items, **options)))


def interval_for(draws: pd.DataFrame, items: float) -> pd.DataFrame:
    """An `interval` that holds the truth about 95% of the time with this many items, or else NaN.

    A small sample understates its own spread, by a share that falls as 1 / items, so its interval reaches further into
    the tails. `benchmarks/intervals.py` measures the result. Resamples that never vary say nothing about chance.
    """
    tail = 0.025 if items >= PLENTY else scipy.stats.norm.sf(1.96 * (1 + 6 / items))
    ends = interval(draws, tail).to_numpy()
    is_given = (ends[:, 1:] > ends[:, :1]) & (items >= TOO_FEW)
    return pd.DataFrame(np.where(is_given, ends, np.nan), draws.columns, ["low", "high"])


def interval(draws: pd.DataFrame, tail: float = 0.025) -> pd.DataFrame:
    """`low` and `high` for each column of resamples, which cut a `tail` off each end of those that are defined."""
    ordered = np.sort(draws.to_numpy(float).T)  # which puts the undefined ones last
    defined = (~np.isnan(ordered)).sum(axis=1)
    places = np.outer(np.maximum(defined - 1, 0), [tail, 1 - tail])  # `nanquantile` would sort each column again
    below, above = (np.take_along_axis(ordered, whole(places).astype(int), axis=1) for whole in (np.floor, np.ceil))
    ends = below + (above - below) * (places % 1)
    return pd.DataFrame(ends, draws.columns, ["low", "high"])
