"""Significance tests and their power. Every test is two-sided, and gives a 95% interval.

The t-tests and the binomial test work along the last axis, so that a simulation can run thousands in one call.
"""

import warnings
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy

LEVEL = 0.05
POWER = 0.8  # the usual aim
ROUNDING = 1e-14  # numbers that differ by less than this share of their size differ only by rounding error


class Outcome(NamedTuple):
    """The result of a test: numbers for one test, or arrays for many."""

    estimate: Any
    low: Any
    high: Any
    p_value: Any
    statistic: Any
    effect_size: Any
    n: Any


def welch(a: np.ndarray, b: np.ndarray) -> Outcome:
    """Two independent samples: t = (mean(a) - mean(b)) / sqrt(var(a) / n_a + var(b) / n_b)."""
    n_a, n_b = a.shape[-1], b.shape[-1]
    estimate = a.mean(axis=-1) - b.mean(axis=-1)
    size = np.maximum(np.abs(a).max(axis=-1), np.abs(b).max(axis=-1))
    with _quietly():
        var_a, var_b = a.var(axis=-1, ddof=1), b.var(axis=-1, ddof=1)
        variance = var_a / n_a + var_b / n_b
        share = var_a / n_a / variance
        freedom = 1 / (share**2 / (n_a - 1) + (1 - share) ** 2 / (n_b - 1))  # Welch and Satterthwaite's
        spread = np.sqrt((var_a + var_b) / 2)
        error = np.sqrt(variance)
        outcome = _student(estimate, error, estimate / error, freedom, spread, n_a + n_b)
    return _unless_flat(outcome, spread, ROUNDING * size)


def paired_t(differences: np.ndarray, *, inflation: float = 1, size: float = 1) -> Outcome:
    """Two systems on the same entries: t = mean(d) / sqrt(inflation * var(d) / n), for their differences d.

    `size` is about the largest of the scores that were subtracted, which sets how much of d may be rounding error.
    """
    n = differences.shape[-1]
    estimate = differences.mean(axis=-1)
    with _quietly():
        spread = differences.std(axis=-1, ddof=1)
        error = spread * np.sqrt(inflation / n)
        outcome = _student(estimate, error, estimate / error, n - 1, spread, n)
    return _unless_flat(outcome, spread, _rounding_error(differences, size))


def averaged_t(differences: np.ndarray) -> Outcome:
    """The mean of several partitions' paired t-values, judged as one of them would be (Bradford and Brodley 2001).

    The last two axes are entries and partitions, with NaN where an entry is not tested. The mean varies no more than a
    single t-value does, however the partitions overlap, so the test errs on the safe side.
    """
    tested = ~np.isnan(differences)
    sizes = tested.sum(axis=-2)
    filled = np.where(tested, differences, 0)
    with _quietly():
        means = filled.sum(axis=-2) / sizes
        deviations = (filled - means[..., None, :]) * tested
        spreads = np.sqrt((deviations**2).sum(axis=-2) / (sizes - 1))
        errors = spreads / np.sqrt(sizes)
        t = np.where(spreads > ROUNDING, means / errors, 0).mean(axis=-1)  # with no spread there is no t-value to add
        n = tested.any(axis=-1).sum(axis=-1)
        freedom = sizes.mean(axis=-1) - 1
        outcome = _student(means.mean(axis=-1), errors.mean(axis=-1), t, freedom, spreads.mean(axis=-1), n)
    return _unless_flat(outcome, spreads.max(axis=-1), ROUNDING)


def binomial(only_a: Any, only_b: Any, n: Any) -> Outcome:
    """Two accuracies on n entries. If the systems are alike, each entry that just one gets right is a coin toss.

    The interval is Bonett and Price's (2012), and the effect size is Cohen's g.
    """
    discordant = only_a + only_b
    fewer = np.minimum(only_a, only_b)
    tail = scipy.special.betainc(discordant - fewer, fewer + 1, 0.5)  # the binomial's, without `binom.cdf`'s overhead
    p_value = np.where(only_a == only_b, 1, np.minimum(2 * tail, 1))[()]
    share_a, share_b = (only_a + 1) / (n + 2), (only_b + 1) / (n + 2)
    centre = share_a - share_b
    margin = scipy.special.ndtri(1 - LEVEL / 2) * np.sqrt((share_a + share_b - centre**2) / (n + 2))
    low, high = np.clip([centre - margin, centre + margin], -1, 1)
    g = (only_a - only_b) / np.maximum(2 * discordant, 1)
    return Outcome((only_a - only_b) / n, low, high, p_value, only_a, g, n)


def permutation(
    differences: np.ndarray, *, size: float, resamples: int, seed: int, count_one: Callable[[], None]
) -> Outcome:
    """If two systems are alike, each difference may have either sign. Count the signs that give as extreme a mean.

    The interval is the paired t-test's. A bootstrap's is too narrow for the small samples that this test is chosen for.
    `count_one` is called for each set of signs that has been tried.
    """
    outcome = paired_t(differences, size=size)
    n = len(differences)
    if n < 2:
        return outcome

    def counted_means(batch: np.ndarray, axis: int) -> np.ndarray:
        for _ in range(batch.size // n):
            count_one()
        return batch.mean(axis=axis)

    test = scipy.stats.permutation_test(
        (differences,),
        counted_means,
        permutation_type="samples",
        n_resamples=resamples,
        batch=max(1_000_000 // n, 1),
        rng=seed,
    )
    means = test.null_distribution
    # SciPy's own p-value misses ties that the subtraction has spoilt, since it cannot know the size of the scores.
    noise = _rounding_error(differences, size)
    as_extreme = min((means >= outcome.estimate - noise).sum(), (means <= outcome.estimate + noise).sum())
    observed = 0 if len(means) == 2**n else 1  # among random swaps, the one that was observed counts too
    p_value = min(2 * (as_extreme + observed) / (len(means) + observed), 1)
    return outcome._replace(p_value=p_value, statistic=outcome.estimate)


def holm(p_values: np.ndarray) -> np.ndarray:
    """Multiply the smallest of m p-values by m, the next by m - 1, and so on. None may fall below the one before it."""
    order = p_values.argsort()
    multiplied = p_values[order] * np.arange(len(order), 0, -1)
    corrected = np.maximum.accumulate(multiplied).clip(max=1)
    return corrected[order.argsort()]


def power(n: int, discordant: float, lead: float) -> float:
    """The chance that the binomial test rejects, summed over every possible number of discordant entries."""
    binom = scipy.stats.binom
    sizes = np.arange(n + 1)
    most = _largest_minorities(n)
    share = (discordant + lead) / (2 * discordant)
    rejects = binom.cdf(most, sizes, share) + binom.cdf(most, sizes, 1 - share)
    return float(binom.pmf(sizes, n, discordant) @ rejects)


def mean_margin(sample: pd.Series, *, large_sample: bool = False) -> float:
    """Half the width of a mean's 95% interval: the standard error times Student's t, or 1.96 for a large sample."""
    return sample.sem(skipna=False) * (1.96 if large_sample else scipy.stats.t.isf(LEVEL / 2, len(sample) - 1))


def _rounding_error(differences: np.ndarray, size: float) -> np.ndarray:
    """The most that subtraction may have left. A difference may itself come from numbers a hundred times its size."""
    return ROUNDING * np.maximum(size, 100 * np.abs(differences).max(axis=-1))


def _student(estimate: Any, error: Any, t: Any, freedom: Any, spread: Any, n: Any) -> Outcome:
    """Judge `t` by Student's distribution. Cohen's d is the estimate in units of the `spread`.

    SciPy's own t-tests take longer to check their arguments than to test, and `compare` runs thousands.
    """
    margin = scipy.special.stdtrit(freedom, 1 - LEVEL / 2) * error
    p_value = 2 * scipy.special.stdtr(freedom, -np.abs(t))
    return Outcome(estimate, estimate - margin, estimate + margin, p_value, t, estimate / spread, n)


def _unless_flat(outcome: Outcome, spread: np.ndarray, noise: np.ndarray | float) -> Outcome:
    """Data that do not vary say nothing about chance, so their test is undefined; but with no difference, p is 1."""
    varies = spread > noise
    same = (spread <= noise) & (np.abs(outcome.estimate) <= noise)

    def either(value: Any, if_same: Any) -> Any:
        return np.where(varies, value, np.where(same, if_same, np.nan))[()]

    return outcome._replace(
        low=either(outcome.low, outcome.estimate),
        high=either(outcome.high, outcome.estimate),
        p_value=either(outcome.p_value, 1),
        statistic=either(outcome.statistic, 0),
        effect_size=either(outcome.effect_size, 0),
    )


def _quietly() -> warnings.catch_warnings:
    """NumPy and SciPy warn of samples with one value or no spread, whose results are marked as undefined here."""
    return warnings.catch_warnings(action="ignore", category=RuntimeWarning)


@lru_cache(maxsize=1)
def _largest_minorities(n: int) -> np.ndarray:
    """For each number of discordant entries up to `n`, the largest minority that is still significant."""
    return scipy.stats.binom.ppf(LEVEL / 2, np.arange(n + 1), 0.5) - 1
