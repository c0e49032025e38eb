from functools import partial
from itertools import product

import numpy as np
import pandas as pd
import pytest
import scipy.stats
from statsmodels.stats.contingency_tables import mcnemar
from support import corrected_by_statsmodels, mostly_slow

from mbtilib import DataWarning, InputError, metrics, stats
from mbtilib.core import resolution
from mbtilib.core import stats as core
from mbtilib.core.bootstrap import FEW, interval, resampled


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
    grouped = interval(resampled(lambda weights: weights @ np.arange(5) / 2000, np.bincount(errors)))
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
        (stats.power, (300.5, 0.3, 0.1)),
        (stats.with_share, (pd.DataFrame({"hits": [1], "of": [2]}), "hit", "of")),
        (stats.adjusted, ([0.1], "bonferoni")),
        (stats.adjusted, ([0.1, 5],)),
        (stats.adjusted, ([-0.1, 0.5],)),
        (stats.welch, (["a", "b"], [1, 2])),
        (stats.paired_t, ({0: 1.0, 1: 2.0},)),
        (stats.bootstrap, (np.dot, [1, 2, 3], [1, 2])),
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
    np.testing.assert_allclose(interval(draws), draws.quantile([0.025, 0.975]).T)


def test_t_tests_by_hand():
    paired = stats.paired_t([1, 3, 1, 3])  # a mean of 2, with a standard error of 1 / sqrt(3)
    assert (paired["statistic"], paired["high"]) == pytest.approx((2 * 3**0.5, 2 + 3.182446 / 3**0.5))
    welch = stats.welch([0, 2], [4, 6])  # t = -4 / sqrt(2), and with two degrees of freedom p = 1 - |t| / sqrt(2 + t²)
    assert (welch["statistic"], welch["p_value"]) == pytest.approx((-(8**0.5), 1 - 0.8**0.5))


@pytest.mark.parametrize("test", [stats.welch, stats.paired_t, stats.permutation])
@pytest.mark.parametrize("kind", ["varied", "tied", "equal constants", "other constants", "constant lead"])
@pytest.mark.parametrize("seed", mostly_slow(range(3)))
def test_a_p_value_depends_on_neither_the_units_nor_an_offset(test, kind, seed):
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=(2, 9))
    a, b = {
        "varied": noise,
        "tied": (noise.round() + np.arange(9)) / 10,
        "equal constants": np.full((2, 9), 0.731),
        "other constants": np.full((2, 9), [[0.731], [0.7]]),
        "constant lead": (noise[0] + 0.1, noise[0]),
    }[kind]
    expected = test(a, b)["p_value"]
    for unit, offset in (100, 0), (1e-20, 0), (1e15, 0), (1, 731.1), (-3.7, 1e6):
        found = test(unit * a + offset, unit * b + offset)["p_value"]
        assert found == pytest.approx(expected, rel=1e-5, nan_ok=True), (unit, offset)


def test_rounding_error_is_no_evidence():
    assert stats.welch([73.1] * 10, [73.1] * 30)["p_value"] == 1
    scores = np.random.default_rng(0).uniform(100, 900, 20)
    assert np.isnan(stats.paired_t(scores + 0.1, scores)["p_value"])
    assert np.isnan(stats.paired_t(scores + 0.1 - scores)["p_value"])


@pytest.mark.parametrize("seed", range(10))
def test_permutation_counts_ties_as_whole_numbers_do(seed):
    rng = np.random.default_rng(seed)
    b = rng.integers(700, 900, 8)  # thousandths
    differences = rng.integers(-2, 4, 8)
    sums = np.array(list(product([-1, 1], repeat=8))) @ differences
    exact = np.mean(np.abs(sums) >= abs(differences.sum()))
    assert stats.permutation((b + differences) / 1000, b / 1000)["p_value"] == exact


CONTAINERS = [
    pd.Series,
    pd.DataFrame,
    iter,
    lambda values: dict(enumerate(values)).values(),
    lambda values: np.c_[values],
]


@pytest.mark.filterwarnings("ignore:With fewer than")
@pytest.mark.parametrize("container", CONTAINERS)
def test_every_container_gives_the_answer_of_a_list(container):
    a, b = np.random.default_rng(0).random((2, 8)).tolist()
    for test in stats.welch, stats.paired_t, stats.permutation, partial(stats.bootstrap, metrics.rmse, resamples=20):
        pd.testing.assert_series_equal(test(container(a), container(b)), test(a, b))
        pd.testing.assert_series_equal(test(container(a), b), test(a, b))
    assert stats.adjusted(container(a)).tolist() == stats.adjusted(a).tolist()
    for metric in metrics.rmse, metrics.mae, metrics.s_rmse, metrics.s_mae:
        assert metric(container(a), container(b)) == metric(a, container(b)) == metric(a, b)
    truth, said = list("EEIIE"), list("EIIEE")
    for metric in metrics.accuracy, metrics.macro_f1:
        assert metric(container(truth), container(said)) == metric(truth, container(said)) == metric(truth, said)
    assert (metrics.constant(container(a)), metrics.majority(container(said))) == (metrics.constant(a), "E")


def test_a_nested_list_of_one_column_is_not_broadcast_in_a_bootstrap():
    a, b = np.random.default_rng(0).random((2, FEW))
    mean_distance = partial(stats.bootstrap, lambda x, y: np.abs(x - y).mean(), resamples=20)
    pd.testing.assert_series_equal(mean_distance(np.c_[a].tolist(), b), mean_distance(a, b))


def test_a_bootstrap_of_few_users_or_of_one_value_gives_no_interval():
    with pytest.warns(DataWarning, match="here 16"):
        few = stats.bootstrap(np.mean, range(16), resamples=5)
    assert list(few) == pytest.approx([7.5, np.nan, np.nan], nan_ok=True)
    assert list(stats.bootstrap(np.mean, np.ones(40), resamples=5)) == pytest.approx([1, np.nan, np.nan], nan_ok=True)


@pytest.mark.parametrize("paired", [metrics.s_rmse, stats.paired_t, partial(stats.bootstrap, metrics.mae, resamples=5)])
def test_series_in_different_orders_are_refused(paired):
    values = np.random.default_rng(0).random(FEW)
    labels = pd.Series(values, [f"user {n:02}" for n in range(FEW)][::-1])
    for other in labels.sort_index(), labels.sort_index().to_frame():
        with pytest.raises(InputError, match="reindex"):
            paired(labels, other)
    assert np.all(paired(labels, labels[::-1].reset_index(drop=True)) == paired(values, values[::-1]))


@pytest.mark.parametrize("method", ["holm", "fdr_bh"])
def test_a_table_of_p_values_is_one_family(method):
    p_values = np.array([[0.04, 0.01, np.nan], [0.03, 0.5, 0.002]])
    np.testing.assert_array_equal(
        stats.adjusted(p_values, method), stats.adjusted(p_values.ravel(), method).reshape(2, 3)
    )


def test_a_batch_of_tests_equals_the_tests_one_by_one():
    a, b = np.random.default_rng(0).normal(size=(2, 4, 12, 3))
    a[0] = b[0] = 0  # one of the batch has no spread
    for test, samples in (core.welch, (a[..., 0], b[..., 0])), (core.paired_t, (a[..., 0],)), (core.averaged_t, (a,)):
        singly = [test(*each).p_value for each in zip(*samples, strict=True)]
        assert test(*samples).p_value.tolist() == pytest.approx(singly) and singly[0] == 1


@pytest.mark.parametrize("across_traits", mostly_slow([0, 0.6]))
def test_the_resolution_is_that_of_simulated_benchmarks(across_traits, counted):
    """In test sets of 286 users, equal systems differ by the margin in 5%, and the detectable gap shows in 80%."""
    labels = np.column_stack([soft for _, soft in counted.labels.groupby("trait")["soft_label"]])
    rng = np.random.default_rng(1)
    truth = np.tile(labels, (100, 1))
    noise = resolution.noise(truth.shape, across_traits, rng)
    constant = resolution.squared_errors(truth, truth.mean(axis=0))
    level = resolution.mean_s_rmse(constant)
    found = stats.resolution(labels, across_traits=across_traits)
    drawn = rng.integers(len(truth), size=(1000, 286))
    for lead, expected in (0, 0.05), (found["detectable"], 0.8):
        system = resolution.simulated_errors(truth, noise, 1, level - lead)
        gaps = (np.sqrt(system[drawn].mean(axis=1)) - np.sqrt(constant[drawn].mean(axis=1))).mean(axis=1)
        assert np.mean(np.abs(gaps) > found["margin"]) == pytest.approx(expected, abs=0.04)


def test_the_users_needed_resolve_the_gap_and_related_errors_help():
    labels = np.linspace(0, 1, 50)
    needed = stats.resolution(labels, gap=0.1)["users_needed"]
    assert stats.resolution(labels, users=needed)["detectable"] == pytest.approx(0.1, rel=1e-3)
    unrelated, related = (stats.resolution(labels, between_systems=each)["margin"] for each in (0, 0.9))
    assert related < unrelated / 2


@pytest.mark.parametrize(
    ("labels", "options"),
    [
        ([0.5, 7], {}),
        ([0.5, np.nan], {}),
        ([0.5, 0.5], {}),
        ([0, 1], {"gap": 0}),
        ([0, 1], {"score": 20}),
        ([0, 1], {"spread": 0}),
    ],
)
def test_a_resolution_that_would_mean_nothing_is_refused(labels, options):
    with pytest.raises(InputError):
        stats.resolution(labels, **options)


def test_permutation_interval_by_hand_is_wide_enough_for_five_entries():
    found = stats.permutation([1, 2, 3, 4, 5])  # the standard error is the root of a half, and t is 2.776
    assert (found["low"], found["high"], found["p_value"]) == pytest.approx((1.0368, 4.9632, 2 / 32), abs=1e-4)


@pytest.mark.parametrize("size", [0, 1, 2, 40])
@pytest.mark.parametrize("method", ["holm", "fdr_bh"])
def test_corrections_equal_statsmodels_with_ties_and_gaps(method, size):
    p_values = (np.random.default_rng(size).random(size) ** 4).round(3)
    expected = corrected_by_statsmodels(p_values, method) if size else []
    np.testing.assert_allclose(stats.adjusted([np.nan, *p_values], method), [np.nan, *expected])
