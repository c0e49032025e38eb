"""A 95% interval holds the truth about that often, or is not given."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import predictions

import mbtilib
from mbtilib.core.bootstrap import interval_for, resampled


def scored(users, guess=lambda labels: 0.1 + 0.8 * labels, rounds=1):
    labels = np.linspace(0, 1, users)
    corpus = pd.DataFrame({"id": range(users), "text": "x", "E/I": labels})
    table = pd.concat(predictions(corpus, "E/I", guess(labels), repeat=n + 1) for n in range(rounds))
    return mbtilib.score(table, corpus).summary.set_index(["view", "metric"])[["value", "low", "high"]]


def test_under_30_users_have_scores_and_no_intervals():
    found = scored(29)
    assert found["value"].notna().all() and found[["low", "high"]].isna().all(axis=None)


@pytest.mark.parametrize("rounds", [1, 3])
def test_a_system_with_no_mistake_gets_wilsons_interval_however_often_it_is_rerun(rounds):
    found = scored(40, rounds=rounds)
    for metric, users in ("accuracy", 40), ("recall_low", 20):
        expected = stats.binomtest(users, users).proportion_ci(method="wilson")
        assert list(found.loc["two_class", metric]) == pytest.approx([1, *expected])


def test_an_error_that_comes_from_two_blunders_is_as_unsure_as_a_count_of_two():
    found = scored(100, lambda labels: labels + 0.5 * (np.arange(100) < 2)).loc["paper", "rmse"]
    most = stats.chi2.ppf(0.975, 6) / 2  # the upper limit of a Poisson mean after two events
    assert found["high"] == pytest.approx((most * 0.25 / 100) ** 0.5)


def test_the_bootstrap_of_an_rmse_covers_about_95_percent_at_its_smallest_size():
    rng = np.random.default_rng(0)
    samples = rng.normal(size=(30, 2000))  # a column for each
    found = interval_for(resampled(lambda weights: np.sqrt(weights @ samples**2 / 30), 30, seed=rng), 30)
    assert 0.925 < ((found["low"] <= 1) & (found["high"] >= 1)).mean() < 0.975
