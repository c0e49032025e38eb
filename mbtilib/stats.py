"""Significance tests, intervals and power.

Every test is two-sided and returns one labelled row, a `pandas.Series`: `test`, the `estimate` of A minus B with its
95% interval from `low` to `high`, `p_value`, `statistic`, an `effect_size` named by `effect`, and `n`. Several rows
make a table with `pd.DataFrame([row, row])`.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy.special
import scipy.stats
from numpy.typing import ArrayLike
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from mbtilib import metrics
from mbtilib.errors import InputError, unknown

__all__ = [
    "adjusted",
    "binomial",
    "bootstrap",
    "in_words",
    "p_text",
    "paired_t",
    "permutation",
    "power",
    "welch",
    "with_share",
]

LEVEL = 0.05
POWER = 0.8  # the usual aim
RESAMPLES = 1000
NO_SPREAD = 1e-14
_BLOCK = 10_000_000  # weights that are held at once


class _Row(NamedTuple):
    test: str
    estimate: float
    low: float
    high: float
    p_value: float
    statistic: float
    effect_size: float
    effect: str
    n: int

    def labelled(self) -> pd.Series:
        plain = [float(value) if isinstance(value, float) else value for value in self]
        return pd.Series(np.array(plain, dtype=object), _FIELDS, _OBJECT, copy=False)


_FIELDS = pd.Index(_Row._fields)
_OBJECT = np.dtype(object)


def welch(a: ArrayLike, b: ArrayLike) -> pd.Series:
    """Welch's t-test of two means. It takes the samples to be independent, which reruns on one test set are not.

    Args:
        a: One sample.
        b: Another, of any size.

    Returns: A row in the samples' units, with Cohen's d. If neither sample varies, p is undefined or 1.
    Source: The test of the paper's Figure 9; the arithmetic is statsmodels'.

    >>> round(mbtilib.stats.welch([1, 4, 9, 16], [2, 7, 10, 19])["p_value"], 3)
    0.694
    """
    first, second = _sample(a), _sample(b)
    estimate = first.mean() - second.mean()
    n = len(first) + len(second)
    if min(len(first), len(second)) < 2:
        return _untestable("welch", estimate, n=1)
    spread = np.sqrt((first.var(ddof=1) + second.var(ddof=1)) / 2)
    if spread < NO_SPREAD:
        return _untestable("welch", estimate, n)
    sizes = np.array([len(first), len(second)])
    variances = np.array([first.var(ddof=1), second.var(ddof=1)]) / sizes  # of the two means
    error = np.sqrt(variances.sum())
    t = estimate / error
    low, high, p_value = _student(estimate, error, t, variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum())
    return _Row("welch", estimate, low, high, p_value, t, estimate / spread, "Cohen's d", n).labelled()


def paired_t(a: ArrayLike, b: ArrayLike = 0, *, inflation: float = 1, name: str = "paired t") -> pd.Series:
    """The t-test of a mean difference, for two systems that were scored on the same entries.

    Args:
        a: One system's score on each entry, or the differences themselves.
        b: The other's, in the same order.
        inflation: A factor on the variance, for differences that are not quite independent.
        name: What the row calls the test.

    Returns: A row in the scores' units, with Cohen's d. If the differences do not vary, p is undefined or 1.
    Source: Chin and Wright, Section 3; the arithmetic is statsmodels'.

    >>> round(mbtilib.stats.paired_t([1, 4, 9, 16], [2, 7, 10, 19])["p_value"], 3)
    0.041
    """
    differences = _differences(a, b)
    estimate = differences.mean()
    n = len(differences)
    spread = differences.std(ddof=1) if n > 1 else 0
    if spread < NO_SPREAD:
        return _untestable(name, estimate, n)
    error = spread * np.sqrt(inflation / n)
    t = estimate / error
    low, high, p_value = _student(estimate, error, t, n - 1)
    return _Row(name, estimate, low, high, p_value, t, estimate / spread, "Cohen's d", n).labelled()


def averaged_t(differences: np.ndarray) -> pd.Series:
    """The mean of the partitions' paired t-values, judged as one of them would be (after Bradford and Brodley 2001).

    `differences` is entries by partitions, NaN where an entry is not tested. The mean varies no more than a single
    t-value does, however the partitions overlap, so the test errs on the safe side. The interval uses the mean
    standard error.
    """
    tested = ~np.isnan(differences)
    n = int(tested.any(axis=1).sum())
    means = np.nanmean(differences, axis=0)
    spreads = np.nanstd(differences, axis=0, ddof=1)
    errors = spreads / np.sqrt(tested.sum(axis=0))
    estimate = means.mean()
    varied = spreads >= NO_SPREAD  # a partition in which the differences do not vary has no t-value to add
    if not varied.any():
        return _untestable("averaged t", estimate, n)
    t = (means[varied] / errors[varied]).sum() / len(means)
    low, high, p_value = _student(estimate, errors.mean(), t, tested.sum(axis=0).mean() - 1)
    return _Row("averaged t", estimate, low, high, p_value, t, estimate / spreads.mean(), "Cohen's d", n).labelled()


def binomial(only_a: int, only_b: int, n: int) -> pd.Series:
    """The exact test of two accuracies on one test set, which is also known as McNemar's exact test.

    Args:
        only_a: Entries that A alone gets right.
        only_b: Entries that B alone gets right.
        n: Entries in all.

    Returns: A row whose estimate is the difference in accuracy, from -1 to 1. Its interval is Bonett and Price's
        (2012), which stays wide when few entries are discordant. Cohen's g is A's share of those, less one half.
    Source: Salzberg (1997), as recommended by Chin and Wright; the distribution is SciPy's.

    >>> round(mbtilib.stats.binomial(only_a=5, only_b=1, n=20)["p_value"] * 64)
    14
    """
    discordant = only_a + only_b
    if min(only_a, only_b) < 0 or n < max(discordant, 1) or any(count % 1 for count in (only_a, only_b, n)):
        raise InputError(f"Give counts, with only_a + only_b at most n; they are {only_a}, {only_b} and {n}.")
    p_value = min(2 * scipy.stats.binom.cdf(min(only_a, only_b), discordant, 0.5), 1.0)
    share_a, share_b = (only_a + 1) / (n + 2), (only_b + 1) / (n + 2)
    centre = share_a - share_b
    margin = scipy.special.ndtri(1 - LEVEL / 2) * np.sqrt((share_a + share_b - centre**2) / (n + 2))
    low, high = max(centre - margin, -1.0), min(centre + margin, 1.0)
    g = only_a / discordant - 0.5 if discordant else 0.0
    return _Row("binomial", (only_a - only_b) / n, low, high, p_value, float(only_a), g, "Cohen's g", n).labelled()


def permutation(a: ArrayLike, b: ArrayLike = 0, *, resamples: int = 9999, seed: int = 0) -> pd.Series:
    """The paired permutation test. If two systems are alike, their scores on an entry may as well be swapped.

    Args:
        a: One system's score on each entry, or the differences themselves.
        b: The other's, in the same order.
        resamples: How many random swaps to try. If there are fewer possible ones, all are tried, and p is exact.
        seed: Of the swaps and of the interval.

    Returns: A row in the scores' units, with a bootstrap interval and Cohen's d.
    Source: Fisher's randomisation test; the arithmetic is SciPy's.

    >>> mbtilib.stats.permutation([1, 4, 9, 16], [2, 7, 10, 19])["p_value"]  # 2 of the 16 swaps are as extreme
    0.125
    """
    differences = _differences(a, b)
    estimate = differences.mean()
    n = len(differences)
    if n < 2:
        return _untestable("permutation", estimate, n)
    batch = max(_BLOCK // 10 // n, 1)
    found = scipy.stats.permutation_test(
        (differences,), np.mean, permutation_type="samples", n_resamples=resamples, batch=batch, rng=seed
    )
    limits = interval(resampled(lambda weights: metrics.mean(differences, weights), n, seed=seed)).loc[0]
    spread = differences.std(ddof=1)
    d = estimate / spread if spread >= NO_SPREAD else np.nan
    return _Row("permutation", estimate, limits.low, limits.high, found.pvalue, estimate, d, "Cohen's d", n).labelled()


def power(n: int, discordant: float, lead: float) -> float:
    """The chance that the exact binomial test finds a true lead, at the 5% level.

    Args:
        n: Entries in the test set.
        discordant: The share of entries that just one of the two systems gets right.
        lead: The true difference in accuracy, as a share. It cannot exceed `discordant`.

    Returns: A probability.
    Source: An exact sum over the number of discordant entries, with SciPy's binomial distribution.

    >>> round(mbtilib.stats.power(300, discordant=0.3, lead=0.02), 2)
    0.08
    """
    if n < 1 or not 0 < discordant <= 1 or not abs(lead) <= discordant:
        raise InputError("Give n of 1 or more, and shares with lead <= discordant <= 1. Two points is a lead of 0.02.")
    binom = scipy.stats.binom
    sizes = np.arange(n + 1)
    most = _largest_minorities(n)
    share = (discordant + lead) / (2 * discordant)
    rejects = binom.cdf(most, sizes, share) + binom.cdf(most, sizes, 1 - share)
    return float(binom.pmf(sizes, n, discordant) @ rejects)


def adjusted(p_values: ArrayLike, method: str = "holm") -> np.ndarray:
    """Correct p-values for being several.

    Args:
        p_values: One family of tests. An undefined one stays so, and does not count.
        method: `holm` bounds the chance of any false alarm, and `fdr_bh` their expected share among the alarms.

    Returns: The corrected values, from 0 to 1, in the same order.
    Source: Holm (1979), and Benjamini and Hochberg (1995).

    >>> mbtilib.stats.adjusted([0.01, 0.04, 0.03]).tolist()
    [0.03, 0.06, 0.06]
    """
    if method not in ("holm", "fdr_bh"):
        raise unknown("correction", method, ("holm", "fdr_bh"))
    values = np.array(p_values, dtype=float)
    known = ~np.isnan(values)
    if method == "holm":  # statsmodels collects garbage on every call of this one, which takes far longer
        order = np.argsort(values)[: known.sum()]
        values[order] = np.maximum.accumulate(values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    elif known.any():
        values[known] = multipletests(values[known], method=method)[1]
    return values


def p_text(p_value: float) -> str:
    """A p-value for a sentence.

    Args:
        p_value: From 0 to 1, or NaN.

    Returns: Text with three decimals, which never rounds to 0.
    Source: This study's style.

    >>> mbtilib.stats.p_text(0.0002)
    'p < 0.001'
    """
    if np.isnan(p_value):
        return "p is undefined"
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def in_words(row: pd.Series, form: str = ".2f", *, value: str = "estimate") -> str:
    """An estimate and its interval, for a sentence.

    Args:
        row: With `low` and `high`, as from any test here.
        form: How to write the numbers, on the row's own scale.
        value: The name of the estimate.

    Returns: Text.
    Source: This study's style.

    >>> mbtilib.stats.in_words(mbtilib.stats.paired_t([1, 3, 1, 3]), ".1f")
    '2.0 (95% interval 0.2 to 3.8)'
    """
    return f"{row[value]:{form}} (95% interval {row['low']:{form}} to {row['high']:{form}})"


def with_share(table: pd.DataFrame, count: str, total: str) -> pd.DataFrame:
    """Add a share and its 95% interval to a table of counts.

    Args:
        table: Any table.
        count: Its column of successes.
        total: Its column of trials.

    Returns: The table with `share`, `low` and `high`, from 0 to 1.
    Source: Wilson (1927); the arithmetic is statsmodels'.

    >>> mbtilib.stats.with_share(pd.DataFrame({"hits": [8], "of": [10]}), "hits", "of").round(2)
       hits  of  share   low  high
    0     8  10    0.8  0.49  0.94
    """
    low, high = proportion_confint(table[count], table[total].clip(lower=1), method="wilson")
    return table.assign(share=table[count] / table[total], low=low, high=high)


def bootstrap(
    metric: Callable[..., float], *columns: ArrayLike, resamples: int = RESAMPLES, seed: int = 0
) -> pd.Series:
    """Any metric with its 95% interval, from resampling the users.

    Args:
        metric: A function of the columns, such as `metrics.s_rmse`.
        columns: Its arguments, such as the truth and the prediction, with a value for each user or one for all.
        resamples: How many times to draw the users, with replacement.
        seed: Of the draws.

    Returns: A row of `estimate`, `low` and `high`, on the metric's scale.
    Source: Efron's percentile bootstrap.

    >>> mbtilib.stats.bootstrap(mbtilib.metrics.mae, np.linspace(0, 1, 101), 0.5).round(2).to_dict()
    {'estimate': 0.25, 'low': 0.22, 'high': 0.28}
    """
    estimate = metric(*columns)
    arrays = np.broadcast_arrays(*(np.asarray(column) for column in columns))
    users = np.arange(len(arrays[0]))

    def statistic(weights: np.ndarray) -> list[float]:
        draws = (users.repeat(times.astype(int)) for times in weights)
        return [metric(*(array[drawn] for array in arrays)) for drawn in draws]

    limits = interval(resampled(statistic, len(users), resamples=resamples, seed=seed)).loc[0]
    return pd.Series({"estimate": estimate, **limits})


def resampled(
    statistic: Callable[[np.ndarray], ArrayLike | pd.DataFrame],
    items: int | np.ndarray,
    *,
    resamples: int = RESAMPLES,
    seed: int | np.random.Generator = 0,
) -> pd.DataFrame:
    """The one bootstrap: a row for each resample, and a column for each output of `statistic`.

    `statistic` gets weights, resamples by items, which say how often each item was drawn. `items` is their number,
    or the size of each group of identical items, which then has one weight.
    """
    if resamples < 1:
        raise InputError("resamples must be at least 1.")
    rng = np.random.default_rng(seed)

    def draw(times: int) -> np.ndarray:
        if isinstance(items, np.ndarray):
            return rng.multinomial(round(items.sum()), items / items.sum(), size=times)
        drawn = (
            rng.integers(items, size=(times, items)) + items * np.arange(times)[:, None]
        )  # each row has its own bins
        return np.bincount(drawn.ravel(), minlength=times * items).reshape(times, items)

    step = max(_BLOCK // (len(items) if isinstance(items, np.ndarray) else items), 1)
    blocks = []
    for start in range(0, resamples, step):
        weights = draw(min(step, resamples - start)).astype(float)
        blocks.append(pd.DataFrame(statistic(weights)))
    return pd.concat(blocks, ignore_index=True)


def interval(draws: pd.DataFrame) -> pd.DataFrame:
    """`low` and `high` for each column of resamples: the ends of their middle 95%."""
    ordered = np.sort(draws.to_numpy(float), axis=0)  # NaNs go last. pandas would take such columns one by one
    places = np.outer([LEVEL / 2, 1 - LEVEL / 2], (~np.isnan(ordered)).sum(axis=0).clip(min=1) - 1)
    below, above = (np.take_along_axis(ordered, end(places).astype(int), axis=0) for end in (np.floor, np.ceil))
    return pd.DataFrame((below + (above - below) * (places % 1)).T, draws.columns, ["low", "high"])


def _student(estimate: float, error: float, t: float, freedom: float) -> tuple[float, float, float]:
    """The interval's ends and the p-value. Simulations call this so often that `scipy.stats.t` would be slow."""
    margin = scipy.special.stdtrit(freedom, 1 - LEVEL / 2) * error
    return estimate - margin, estimate + margin, 2 * scipy.special.stdtr(freedom, -abs(t))


@lru_cache(maxsize=1)
def _largest_minorities(n: int) -> np.ndarray:
    """For each number of discordant entries up to `n`, the largest minority that is still significant."""
    return scipy.stats.binom.ppf(LEVEL / 2, np.arange(n + 1), 0.5) - 1


def _untestable(test: str, estimate: float, n: int) -> pd.Series:
    """With no spread there is no evidence about chance, unless there is no difference either."""
    if n > 1 and abs(estimate) < NO_SPREAD:
        return _Row(test, estimate, estimate, estimate, 1.0, 0.0, 0.0, "Cohen's d", n).labelled()
    return _Row(test, estimate, np.nan, np.nan, np.nan, np.nan, np.nan, "Cohen's d", n).labelled()


def _sample(values: ArrayLike) -> np.ndarray:
    sample = np.asarray(values, dtype=float)
    if sample.ndim != 1 or not len(sample) or not np.isfinite(sample).all():
        raise InputError("A test needs a list of numbers, with none missing. Drop the missing ones first.")
    return sample


def _differences(a: ArrayLike, b: ArrayLike) -> np.ndarray:
    if np.shape(b) not in (np.shape(a), ()):
        raise InputError(f"A paired test needs both scores of each entry; there are {np.size(a)} and {np.size(b)}.")
    return _sample(np.asarray(a, dtype=float) - np.asarray(b, dtype=float))
