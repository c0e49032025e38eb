"""The intervals of `agreement` for a few items, such as a trial round's 16."""

import numpy as np
import pytest
import scipy.stats
from statsmodels.stats.inter_rater import fleiss_kappa
from statsmodels.stats.proportion import proportion_confint

import mbtilib
from mbtilib.core.bootstrap import FEW
from mbtilib.labels.simulate import graded_ratings


def ratings(items, seed):
    rng = np.random.default_rng(seed)
    return graded_ratings(rng.normal(size=items), np.full(3, 2.7), np.tile([-1.1, 0, 1.1], (3, 1)), rng)


@pytest.mark.parametrize("seed", range(3))
def test_kappas_interval_takes_in_the_jackknifes(seed):
    given = ratings(16, seed)
    votes = (given[:, :, None] == np.arange(4)).sum(axis=1)
    kappa = fleiss_kappa(votes)
    pseudovalues = [16 * kappa - 15 * fleiss_kappa(np.delete(votes, item, axis=0)) for item in range(16)]
    margin = scipy.stats.t.isf(0.025, 15) * scipy.stats.sem(pseudovalues)
    found = mbtilib.agreement(given, levels=[0, 1, 2, 3]).coefficients.set_index("on").loc["levels"]
    assert (found["low"], found["high"]) == pytest.approx((kappa - margin, kappa + margin))


def test_a_rater_who_never_erred_in_16_items_is_not_certain_to_be_perfect():
    given = ratings(16, 0)
    given[:, 0] = given[:, 1]
    found = mbtilib.agreement(given, levels=[0, 1, 2, 3]).raters.iloc[0]
    assert (found["low"], found["high"]) == pytest.approx((proportion_confint(16, 16, method="jeffreys")[0], 1))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("items", [1, 2, 3, 9, 20, FEW])
def test_intervals_stay_on_the_scale_and_too_few_items_get_none(items):
    table = mbtilib.agreement(ratings(items, 1), levels=[0, 1, 2, 3]).coefficients.query("statistic != 'icc'")
    ends = table[["low", "high"]]
    assert (ends.abs() <= 1).all(axis=None) if items > 9 else ends.isna().all(axis=None)
    assert ((table["note"] == "") == ends["low"].notna()).all()


def test_a_rare_pole_or_full_agreement_gets_no_interval():
    rare = np.array([[0, 0, 1]] * 30 + [[1, 1, 0]] * 30 + [[3, 3, 1]] * 3)
    table = mbtilib.agreement(rare, levels=[0, 1, 2, 3]).coefficients.set_index("on")
    assert np.isnan(table.loc["poles", "low"]) and table.loc["levels", "low"] < table.loc["levels", "estimate"]
    assert mbtilib.agreement(np.array([[0, 0], [1, 1]] * 30)).coefficients["low"].isna().all()
