"""Significance tests, intervals and power.

Every test is two-sided, and returns one row as a `pandas.Series`. Several make a table with `pd.DataFrame([row, row])`.

=====================  ======================================================
`test`                 The test's name
`estimate`             System or sample A minus B
`low`, `high`          The 95% interval of the estimate
`p_value`              The chance of a gap this large, if A and B were alike
`statistic`            The test statistic, such as t
`effect_size`          The size of the gap, in the measure that `effect` names
`n`                    The number of entries
=====================  ======================================================

A sample may be a list, an array, a Series or a table of one column. Paired samples are matched by position, so two
Series that have the same index in different orders are refused.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike

from mbtilib.arrays import as_column, floats, in_order
from mbtilib.caller import progress_counter
from mbtilib.core import resolution as simulation
from mbtilib.core import stats as core
from mbtilib.core.bootstrap import RESAMPLES, TOO_FEW, interval_for, resampled
from mbtilib.errors import InputError, check_known, some, unknown, warn

__all__ = [
    "adjusted",
    "binomial",
    "bootstrap",
    "in_words",
    "p_text",
    "paired_t",
    "permutation",
    "power",
    "resolution",
    "welch",
    "with_share",
]

COHENS_D = "Cohen's d"
COHENS_G = "Cohen's g"


def welch(a: ArrayLike, b: ArrayLike) -> pd.Series:
    """Test whether two independent samples have the same mean, by Welch's t-test.

    This is the test behind the paper's Figure 9. Reruns of two systems on one test set are not independent samples, so
    use `paired_t` for those.

    Parameters
    ----------
    a : array-like of shape (n_a,)
        The first sample.
    b : array-like of shape (n_b,)
        The second sample, which may have another size.

    Returns
    -------
    Series
        The row that this module describes, in the samples' units and with Cohen's d. If neither sample varies, the
        p-value is 1 when they are equal and NaN when they are not.

    Raises
    ------
    InputError
        If a sample is empty, or holds anything but finite numbers.

    Notes
    -----
    The test is `scipy.stats.ttest_ind`.

    Examples
    --------
    >>> round(mbtilib.stats.welch([1, 4, 9, 16], [2, 7, 10, 19])["p_value"], 3)
    0.694
    """
    return as_row("welch", core.welch(_sample(as_column(a)), _sample(as_column(b))))


def paired_t(a: ArrayLike, b: ArrayLike = 0, *, inflation: float = 1, name: str = "paired t") -> pd.Series:
    """Test whether two systems that were scored on the same entries have the same mean score.

    Parameters
    ----------
    a : array-like of shape (n_entries,)
        The first system's score on each entry, or else the differences themselves.
    b : array-like of shape (n_entries,) or float, default 0
        The second system's scores, in the same order.
    inflation : float, default 1
        The variance is multiplied by this, to allow for differences that are not quite independent.
    name : str, default "paired t"
        What the result calls the test.

    Returns
    -------
    Series
        The row that this module describes, in the scores' units and with Cohen's d. If the differences do not vary,
        the p-value is 1 when they are zero and NaN when they are not.

    Raises
    ------
    InputError
        If the lengths differ, if a score is missing, or if `inflation` is not above 0.

    See Also
    --------
    permutation : A paired test that assumes no distribution.
    binomial : The exact test for answers that are right or wrong.

    Notes
    -----
    Chin and Wright recommend pairing in their Section 3. The test is `scipy.stats.ttest_1samp` on the differences.

    Examples
    --------
    >>> round(mbtilib.stats.paired_t([1, 4, 9, 16], [2, 7, 10, 19])["p_value"], 3)
    0.041
    """
    if not 0 < inflation < np.inf:
        raise InputError(f"`inflation` must be above 0; it is {inflation}.")
    differences, size = _differences(a, b)
    return as_row(name, core.paired_t(differences, inflation=inflation, size=size))


def binomial(only_a: int, only_b: int, n: int) -> pd.Series:
    """Test whether two systems have the same accuracy on one test set. This is also known as McNemar's exact test.

    Only the discordant entries count: those that one system gets right and the other gets wrong.

    Parameters
    ----------
    only_a : int
        The number of entries that only system A gets right.
    only_b : int
        The number of entries that only system B gets right.
    n : int
        The number of entries in the test set.

    Returns
    -------
    Series
        The row that this module describes. The estimate is the difference in accuracy, from -1 to 1. The effect size
        is Cohen's g, which is A's share of the discordant entries minus one half.

    Raises
    ------
    InputError
        If the arguments are not counts, or if `only_a + only_b` exceeds `n`.

    Notes
    -----
    Chin and Wright recommend this test, after Salzberg (1997). The interval is that of Bonett and Price (2012), which
    stays wide when few entries are discordant.

    Examples
    --------
    >>> round(mbtilib.stats.binomial(only_a=5, only_b=1, n=20)["p_value"] * 64)
    14
    """
    are_counts = min(only_a, only_b) >= 0 and all(count % 1 == 0 for count in (only_a, only_b, n))
    if not are_counts or n < max(only_a + only_b, 1):
        raise InputError(f"Give counts, with only_a + only_b at most n; they are {only_a}, {only_b} and {n}.")
    return as_row("binomial", core.binomial(int(only_a), int(only_b), int(n)), effect=COHENS_G)


def permutation(a: ArrayLike, b: ArrayLike = 0, *, resamples: int = 9999, seed: int = 0) -> pd.Series:
    """Test whether two systems differ, by swapping their scores on each entry at random (Fisher's randomisation test).

    Parameters
    ----------
    a : array-like of shape (n_entries,)
        The first system's score on each entry, or else the differences themselves.
    b : array-like of shape (n_entries,) or float, default 0
        The second system's scores, in the same order.
    resamples : int, default 9999
        How many random sets of swaps to try. If fewer are possible, all are tried and the p-value is exact.
    seed : int, default 0
        Seed for the swaps.

    Returns
    -------
    Series
        The row that this module describes, in the scores' units. The interval and Cohen's d are those of `paired_t`.
        With few entries the interval may therefore leave out 0 although p is above 0.05: five entries cannot give a p
        below 0.0625. If all the differences are equal and not 0, the interval is undefined.

    Raises
    ------
    InputError
        If the lengths differ, if a score is missing, or if `resamples` is below 1.

    Examples
    --------
    >>> mbtilib.stats.permutation([1, 4, 9, 16], [2, 7, 10, 19])["p_value"]  # 2 of the 16 swaps are as extreme
    0.125
    """
    _check_resamples(resamples)
    differences, size = _differences(a, b)
    count_one = progress_counter(resamples, "Swapping")
    outcome = core.permutation(differences, size=size, resamples=resamples, seed=seed, count_one=count_one)
    return as_row("permutation", outcome)


def power(n: int, discordant: float, lead: float) -> float:
    """Compute the chance that the `binomial` test finds a true lead in accuracy, at the 5% level.

    Parameters
    ----------
    n : int
        The number of entries in the test set.
    discordant : float
        The share of entries that just one of the two systems gets right.
    lead : float
        The true difference in accuracy, as a share. It cannot exceed `discordant`.

    Returns
    -------
    float
        The power, from 0 to 1. It is an exact sum, and no simulation.

    Raises
    ------
    InputError
        If `n` is below 1, or if the shares are impossible.

    Examples
    --------
    >>> round(mbtilib.stats.power(300, discordant=0.3, lead=0.02), 2)
    0.08
    """
    if n < 1 or n % 1 or not 0 < discordant <= 1 or not abs(lead) <= discordant:
        raise InputError("Give a count for n, and shares with lead <= discordant <= 1. Two points is a lead of 0.02.")
    return core.power(n, discordant, lead)


def resolution(
    labels: ArrayLike,
    *,
    users: int | None = None,
    gap: float | None = None,
    score: float | None = None,
    spread: float = 1,
    across_traits: float = 0,
    between_systems: float | None = None,
    seed: int = 0,
) -> pd.Series:
    """Estimate what gap in mean S-RMSE a benchmark can detect, or how many users it needs to detect a given gap.

    A table of scores does not show how precise a gap is, since that depends on which users each system gets wrong. So
    this function simulates systems on real labels. The answer rests on the assumptions that you give, so try several.

    Parameters
    ----------
    labels : array-like of shape (n_users,) or (n_users, n_traits)
        Soft labels from 0 to 1, like those that the benchmark has or will have. A pilot sample will do.
    users : int, optional
        The size of the test set. The default is the number of users in `labels`.
    gap : float, optional
        A gap in mean S-RMSE that you want to be able to detect.
    score : float, optional
        The mean S-RMSE of the simulated system. The default is that of the constant baseline.
    spread : float, default 1
        The SD of a system's predictions, as a multiple of the labels' SD. A cautious system has less than 1, and one
        that favours the ends of the scale has more.
    across_traits : float, default 0
        The correlation, from 0 to 1, between the noise in one user's predictions on different traits.
    between_systems : float, optional
        By default the system is compared with the constant. Give a correlation from 0 to 1 to compare it with a second
        such system, whose noise is that strongly related to its own.
    seed : int, default 0
        Seed for the simulation.

    Returns
    -------
    Series
        `margin` is half the width of the gap's 95% interval with this many `users`, so a larger gap is significant in a
        paired test. `detectable` is the true gap that such a test finds four times in five. `users_needed` is the size
        at which it finds `gap` that often, or NaN if no gap was given.

    Raises
    ------
    InputError
        If a label is missing or lies outside 0 to 1, if a setting is out of range, or if no system with this `spread`
        can have this `score`.

    See Also
    --------
    power : The same question for a gap in accuracy.

    Notes
    -----
    The equations are in `mbtilib.core.resolution`. They use the paper's bins, and a normal approximation that suits
    test sets of about 50 users or more.

    Examples
    --------
    >>> found = mbtilib.stats.resolution(np.linspace(0, 1, 200), gap=0.1)
    >>> float(found["detectable"].round(1)), int(found["users_needed"].round(-3))
    (0.4, 3000)
    """
    values = floats(as_column(labels))
    if values.ndim not in (1, 2) or not values.size or not ((values >= 0) & (values <= 1)).all():
        raise InputError("Give soft labels from 0 to 1, with a row for each user and none missing.")
    size = len(values) if users is None else users
    are_correlations = 0 <= across_traits <= 1 and 0 <= (between_systems or 0) < 1
    if size < 1 or gap == 0 or not spread > 0 or not are_correlations:
        raise InputError(
            "`users` and `spread` must be above 0, `gap` cannot be 0, and a correlation is from 0 to under 1."
        )
    copies = math.ceil(simulation.POPULATION / len(values))
    truth = np.tile(values.reshape(len(values), -1), (copies, 1))
    constant = simulation.squared_errors(truth, truth.mean(axis=0))
    if not constant.any(axis=0).all():
        raise InputError("The labels of a trait all lie in one bin, so the constant makes no error to improve on.")
    target = simulation.mean_s_rmse(constant) if score is None else score

    def system(noise: np.ndarray) -> np.ndarray:
        errors = simulation.simulated_errors(truth, noise, spread, target)
        if errors is None:
            raise InputError(f"No system with a `spread` of {spread} scores {target:.2f} on these labels. Try another.")
        return errors

    rng = np.random.default_rng(seed)
    own = simulation.noise(truth.shape, across_traits, rng)
    if between_systems is None:
        rival = constant
    else:
        other = simulation.noise(truth.shape, across_traits, rng)
        rival = system(between_systems * own + np.sqrt(1 - between_systems**2) * other)
    sd = simulation.gap_sd(system(own), rival)
    significant, often_enough = scipy.stats.norm.ppf([1 - core.LEVEL / 2, core.POWER])
    for_one_user = (significant + often_enough) * sd
    margin = significant * sd / np.sqrt(size)
    detectable = for_one_user / np.sqrt(size)
    needed = np.nan if gap is None else np.ceil((for_one_user / gap) ** 2)
    return pd.Series({"users": size, "margin": margin, "detectable": detectable, "users_needed": needed})


def adjusted(p_values: ArrayLike, method: str = "holm") -> np.ndarray:
    """Correct p-values for the number of tests, since each further test is one more chance of a false alarm.

    Parameters
    ----------
    p_values : array-like
        The p-values of one family of tests, in any shape. A NaN stays NaN, and does not count as a test.
    method : {"holm", "fdr_bh"}, default "holm"
        Holm's (1979) correction bounds the chance of any false alarm. Benjamini and Hochberg's (1995) bounds the
        expected share of false alarms among the significant results.

    Returns
    -------
    ndarray
        The corrected p-values, in the same order and shape.

    Raises
    ------
    InputError
        If a value lies outside 0 to 1, or if `method` is unknown.

    Notes
    -----
    The results equal those of `statsmodels.stats.multitest.multipletests`.

    Examples
    --------
    >>> mbtilib.stats.adjusted([0.01, 0.04, 0.03]).tolist()
    [0.03, 0.06, 0.06]
    """
    check_known("correction", method, ("holm", "fdr_bh"))
    values = floats(as_column(p_values))
    outside = values[(values < 0) | (values > 1)]
    if len(outside):
        raise InputError(f"A p-value lies from 0 to 1, and {some(outside)} does not.")
    known = ~np.isnan(values)
    correct = core.holm if method == "holm" else scipy.stats.false_discovery_control
    values[known] = correct(values[known])
    return values


def p_text(p_value: float) -> str:
    """Write a p-value for a sentence.

    Parameters
    ----------
    p_value : float
        A p-value from 0 to 1, or NaN.

    Returns
    -------
    str
        The value with three decimals. A smaller one is written as a bound, and never as 0.

    Examples
    --------
    >>> mbtilib.stats.p_text(0.0002)
    'p < 0.001'
    """
    if np.isnan(p_value):
        return "p is undefined"
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def in_words(row: pd.Series, form: str = ".2f", *, value: str = "estimate") -> str:
    """Write an estimate and its interval for a sentence.

    Parameters
    ----------
    row : Series
        An estimate with its `low` and `high`, such as the result of any test in this module.
    form : str, default ".2f"
        The format of the three numbers, as in an f-string.
    value : str, default "estimate"
        The name of the estimate in `row`.

    Returns
    -------
    str
        The estimate, with its interval in brackets. If it has none, as with too few users, the brackets say so.

    Examples
    --------
    >>> mbtilib.stats.in_words(mbtilib.stats.paired_t([1, 3, 1, 3]), ".1f")
    '2.0 (95% interval 0.2 to 3.8)'
    """
    if pd.isna(row["low"]) or pd.isna(row["high"]):
        return f"{row[value]:{form}} (no interval)"
    return f"{row[value]:{form}} (95% interval {row['low']:{form}} to {row['high']:{form}})"


def with_share(table: pd.DataFrame, count: str, total: str) -> pd.DataFrame:
    """Add a share and its 95% interval to a table of counts.

    Parameters
    ----------
    table : DataFrame
        Any table with two columns of counts.
    count : str
        The column that counts the successes.
    total : str
        The column that counts the trials.

    Returns
    -------
    DataFrame
        A copy of the table with the columns `share`, `low` and `high`, each from 0 to 1.

    Raises
    ------
    InputError
        If the table has no such column.

    Notes
    -----
    The interval is Wilson's (1927), from statsmodels. It takes the trials to be independent, so count each user
    once.

    Examples
    --------
    >>> mbtilib.stats.with_share(pd.DataFrame({"hits": [8], "of": [10]}), "hits", "of").round(2)
       hits  of  share   low  high
    0     8  10    0.8  0.49  0.94
    """
    from statsmodels.stats.proportion import proportion_confint  # slow to import

    if missing := [name for name in (count, total) if name not in table]:
        raise unknown("column", missing[0], map(str, table))
    low, high = proportion_confint(table[count], table[total].mask(table[total] == 0, 1), method="wilson")
    return table.assign(share=table[count] / table[total], low=low, high=high)


def bootstrap(
    metric: Callable[..., float], *columns: ArrayLike, resamples: int = RESAMPLES, seed: int = 0
) -> pd.Series:
    """Give any metric a 95% interval, by drawing the users again with replacement (Efron's percentile bootstrap).

    Parameters
    ----------
    metric : callable
        A function of the columns that returns a number, such as `metrics.s_rmse`.
    *columns : array-like of shape (n_users,) or scalar
        The metric's arguments, such as the truth and the prediction. A single value stands for every user.
    resamples : int, default 1000
        How many times to draw the users.
    seed : int, default 0
        Seed for the draws.

    Returns
    -------
    Series
        The `estimate`, and its interval from `low` to `high`, on the metric's scale. Both ends are NaN if there are
        fewer than 30 users or the resamples do not vary, since no bootstrap interval can then be trusted.

    Raises
    ------
    InputError
        If the columns differ in length, or if `resamples` is below 1.

    Warns
    -----
    DataWarning
        If there are too few users for an interval. For the mean of a small sample, use the interval of `paired_t`, and
        for a share that of `with_share`.

    Notes
    -----
    With 30 to 69 users, the interval keeps more than the middle 95% of the resamples, which would be too narrow.

    Examples
    --------
    >>> mbtilib.stats.bootstrap(mbtilib.metrics.mae, np.linspace(0, 1, 101), 0.5).round(2).to_dict()
    {'estimate': 0.25, 'low': 0.22, 'high': 0.28}
    """
    _check_resamples(resamples)
    # Through pandas, since NumPy would turn a missing value among letters into the text "nan".
    arrays = [np.asarray(pd.Series(each) if np.ndim(each) == 1 else each) for each in in_order(*columns)]
    lengths = {len(array) for array in arrays if array.ndim}
    if len(lengths) != 1 or 0 in lengths:
        shapes = some(array.shape for array in arrays)
        raise InputError(f"Give each column a value for each user, or one for all; their shapes are {shapes}.")
    users = np.arange(lengths.pop())
    # Only now can we see that a nested list holds one column, which must not be broadcast against the others.
    arrays = [array if array.ndim else np.full(len(users), array) for array in in_order(*arrays)]
    if len(users) < TOO_FEW:
        warn(f"With fewer than {TOO_FEW} users (here {len(users)}), a bootstrap gives no interval.")

    count_one = progress_counter(resamples, "Resampling")

    def statistic(weights: np.ndarray) -> list[float]:
        found = []
        for times in weights:
            drawn = users.repeat(times.astype(int))
            resample = [array[drawn] for array in arrays]
            found.append(metric(*resample))
            count_one()
        return found

    draws = resampled(statistic, len(users), resamples=resamples, seed=seed)
    low, high = interval_for(draws, len(users)).iloc[0]
    return pd.Series({"estimate": metric(*arrays), "low": low, "high": high}, dtype=float)


def as_row(test: str, outcome: core.Outcome, *, effect: str = COHENS_D) -> pd.Series:
    return pd.Series(as_record(test, outcome, effect=effect))


def as_record(test: str, outcome: core.Outcome, *, effect: str = COHENS_D) -> dict[str, Any]:
    """One test's outcome, under the names that this module's rows have."""
    numbers = {name: float(value) for name, value in outcome._asdict().items() if name != "n"}
    return {"test": test, **numbers, "effect": effect, "n": int(outcome.n)}


def _check_resamples(resamples: int) -> None:
    if resamples < 1:
        raise InputError(f"`resamples` must be at least 1; it is {resamples}.")


def _sample(values: ArrayLike) -> np.ndarray:
    sample = floats(values)
    if sample.ndim != 1 or not len(sample) or not np.isfinite(sample).all():
        raise InputError("A test needs a list of numbers, with none missing. Drop the missing ones first.")
    return sample


def _differences(a: ArrayLike, b: ArrayLike) -> tuple[np.ndarray, float]:
    """A minus B, and the size of the largest score."""
    first, second = map(floats, in_order(a, b))
    if second.shape not in (first.shape, ()):
        raise InputError(f"A paired test needs both scores of each entry; there are {first.size} and {second.size}.")
    return _sample(first - second), max(np.abs(first).max(), np.abs(second).max())
