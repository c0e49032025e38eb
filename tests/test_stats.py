from itertools import product

import numpy as np
import pandas as pd
import pytest
import scipy.stats
from statsmodels.stats.contingency_tables import mcnemar

from mbtilib import InputError, metrics, stats


@pytest.mark.parametrize("seed", range(5))
def test_t_tests_equal_scipy(seed):
    a, b = np.random.default_rng(seed).normal([[0], [0.5]], [[1], [3]], (2, 12))
    for ours, theirs in [
        (stats.welch(a, b[:7]), scipy.stats.ttest_ind(a, b[:7], equal_var=False)),
        (stats.paired_t(a, b), scipy.stats.ttest_rel(a, b)),
    ]:
        expected = [theirs.statistic, theirs.pvalue, *theirs.confidence_interval()]
        assert [ours[name] for name in ("statistic", "p_value", "low", "high")] == pytest.approx(expected)


def test_binomial_by_hand():
    result = stats.binomial(5, 1, 20)
    assert (result["estimate"], result["p_value"], result["effect_size"]) == pytest.approx((0.2, 14 / 64, 1 / 3))


@pytest.mark.parametrize(("a", "b"), [(0, 1), (3, 3), (12, 30), (150, 110)])
def test_binomial_equals_scipy_and_statsmodels(a, b):
    p = stats.binomial(a, b, 400)["p_value"]
    assert p == pytest.approx(scipy.stats.binomtest(a, a + b).pvalue) == pytest.approx(mcnemar([[5, a], [b, 5]]).pvalue)


def test_no_difference_and_no_spread():
    assert stats.binomial(0, 0, 10)["p_value"] == stats.paired_t([0, 0, 0])["p_value"] == 1
    assert np.isnan(stats.welch([1, 1], [2, 2])["p_value"])  # a rerun that never varies is no evidence
    assert np.isnan(stats.welch([1], [2])["p_value"])


def test_every_test_returns_the_same_labelled_row():
    a, b = [1, 4, 9, 16], [2, 7, 10, 19]
    table = pd.DataFrame([stats.welch(a, b), stats.paired_t(a, b), stats.permutation(a, b), stats.binomial(5, 1, 20)])
    assert list(table["test"]) == ["welch", "paired t", "permutation", "binomial"] and table.notna().all(axis=None)
    assert list(table["estimate"]) == [-2, -2, -2, 0.2] and (table["low"] < table["high"]).all()


@pytest.mark.parametrize("seed", range(3))
def test_permutation_equals_trying_every_swap(seed):
    differences = np.random.default_rng(seed).normal(0.5, 1, 9)
    means = np.array(list(product([-1, 1], repeat=9))) @ differences / 9
    assert stats.permutation(differences)["p_value"] == np.mean(np.abs(means) >= abs(differences.mean()) - 1e-12)


def test_inflation_multiplies_the_variance_only():
    plain, wide = (stats.paired_t([1, 3, 1, 3], inflation=factor) for factor in (1, 4))
    assert (wide["statistic"], wide["effect_size"]) == pytest.approx((3**0.5, plain["effect_size"]))


def test_bootstrap_matches_theory_and_groups_of_identical_items():
    errors = np.random.default_rng(0).integers(5, size=2000)
    found = stats.bootstrap(metrics.mae, errors, 0)
    assert found["high"] - found["low"] == pytest.approx(2 * 1.96 * errors.std() / 2000**0.5, rel=0.1)
    grouped = stats.interval(stats.resampled(lambda weights: weights @ np.arange(5) / 2000, np.bincount(errors)))
    assert list(grouped.iloc[0]) == pytest.approx(list(found[["low", "high"]]), abs=0.01)


def test_shares_corrections_and_their_text():
    row = stats.with_share(pd.DataFrame({"k": [8], "n": [10]}), "k", "n").iloc[0]
    assert (row["low"], row["high"]) == pytest.approx(scipy.stats.binomtest(8, 10).proportion_ci(method="wilson"))
    assert list(stats.adjusted([0.01, np.nan, 0.04])) == pytest.approx([0.02, np.nan, 0.04], nan_ok=True)
    assert [stats.p_text(p) for p in (0.0456, 1e-9, np.nan)] == ["p = 0.046", "p < 0.001", "p is undefined"]


@pytest.mark.parametrize(
    ("test", "arguments"),
    [
        (stats.welch, ([1, np.nan], [1, 2])),
        (stats.paired_t, ([1, 2, 3], [1, 2])),
        (stats.permutation, ([],)),
        (stats.binomial, (5, 6, 10)),
        (stats.binomial, (0.5, 0.1, 1)),
        (stats.power, (300, 0.3, 2)),
        (stats.adjusted, ([0.1], "bonferoni")),
    ],
)
def test_bad_input_is_refused(test, arguments):
    with pytest.raises(InputError):
        test(*arguments)


def test_an_estimate_in_words():
    row = pd.Series({"estimate": 0.25, "low": -0.1, "high": 0.5})
    assert stats.in_words(row, "+.0%") == "+25% (95% interval -10% to +50%)"


def test_percentile_limits_agree_with_pandas_where_draws_are_missing():
    rng = np.random.default_rng(0)
    draws = pd.DataFrame(rng.normal(size=(200, 6))).mask(rng.random((200, 6)) < [0, 0.1, 0.5, 0.9, 0.995, 1])
    np.testing.assert_allclose(stats.interval(draws), draws.quantile([0.025, 0.975]).T)
