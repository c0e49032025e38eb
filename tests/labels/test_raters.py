"""Each rater against the others, and where the paper's gate applies. All the ratings are invented."""

import numpy as np
import pandas as pd
import pytest
from support import long

import mbtilib

pytestmark = pytest.mark.filterwarnings("ignore::mbtilib.DataWarning")

TRUTH = np.tile([1, 2, 4, 5], 10)


def agreement(ratings, **options):
    return mbtilib.agreement(ratings, resamples=20, **options)


def test_two_raters_have_no_accuracy_and_never_pass():
    found = agreement(long(*["0 0", "1 1"] * 15, *["0 1", "1 0"] * 5))
    assert found.raters["accuracy"].isna().all() and list(found.raters["with_others"]) == [0.75, 0.75]
    assert found.gate["gate"][0] == "does not apply"


@pytest.mark.parametrize("raters", [2, 3, 4, 6])
def test_dice_fail_and_get_no_flattering_accuracy(raters):
    found = agreement(np.random.default_rng(raters).integers(2, size=(400, raters)))
    assert found.gate["gate"][0] == "fail" and not (found.raters["accuracy"] >= 0.8).any()


def test_a_rater_who_hides_at_the_neutral_level_stands_out():
    found = agreement(np.column_stack([*[TRUTH] * 6, np.full(40, 3)]))
    assert found.gate["gate"][0] == "does not apply" and found.raters["accuracy"].isna().all()
    assert list(found.raters["with_others"]) == pytest.approx([5 / 6] * 6 + [0])
    assert list(found.raters["correlation"].isna()) == [False] * 6 + [True]


def test_the_rule_judges_a_panel_that_has_majorities_despite_a_few_gaps():
    grid = np.column_stack([TRUTH] * 3).astype(float)
    grid[:4, 0] = np.nan
    grid[4:8, 1] = 6 - TRUTH[4:8]
    found = agreement(grid)
    assert list(found.raters["accuracy"]) == pytest.approx([1, 32 / 36, 1]) and found.gate["gate"][0] == "pass"


def test_the_measures_by_hand():
    raters = agreement(long("1 1 2", "2 3 4", "4 5 5"), scale=(1, 5)).raters
    assert list(raters["with_others"]) == pytest.approx([1 / 6, 1 / 3, 1 / 6])
    assert list(raters["severity"]) == pytest.approx([-1, 0, 1])


@pytest.mark.parametrize("seed", range(3))
def test_the_measures_equal_pandas_with_missing_ratings(seed):
    rng = np.random.default_rng(seed)
    grid = pd.DataFrame(rng.integers(1, 4, (60, 1)) + rng.integers(3, size=(60, 5))).mask(rng.random((60, 5)) < 0.4)
    found = agreement(grid.to_numpy(), scale=(1, 5)).raters.set_index("rater")
    for rater, own in grid.items():
        others = grid.drop(columns=rater)
        same = (others.eq(own, axis=0).sum(axis=1) / others.count(axis=1))[own.notna()]
        expected = [same.mean(), own.corr(others.mean(axis=1)), (own - others.mean(axis=1)).mean()]
        assert list(found.loc[rater, ["with_others", "correlation", "severity"]]) == pytest.approx(expected)


def test_a_raters_own_repeats_are_not_other_raters():
    once = long("0 1", "1 1", "0 0", "1 0")
    assert list(agreement(pd.concat([once, once]), repeats="all").raters["with_others"]) == [0.5, 0.5]


def test_categories_have_no_correlation_or_severity():
    raters = agreement(long("cat cat dog", "dog dog dog")).raters
    assert list(raters["with_others"]) == [0.75, 0.75, 0.5]
    assert raters[["correlation", "severity"]].isna().all(axis=None)


def test_the_interval_of_an_accuracy_is_that_of_drawing_the_items_again():
    rng = np.random.default_rng(0)
    grid = (rng.integers(2, size=(400, 1)) + (rng.random((400, 3)) < [0.05, 0.2, 0.4])) % 2
    hits = grid == np.median(grid, axis=1, keepdims=True)
    expected = np.quantile(hits[rng.integers(400, size=(2000, 400))].mean(axis=1), [0.025, 0.975], axis=0).T
    np.testing.assert_allclose(mbtilib.agreement(grid).raters[["low", "high"]], expected, atol=0.006)
