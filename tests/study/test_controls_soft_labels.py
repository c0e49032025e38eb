"""The statistics of the notebook on soft labels, on simulated ratings where their claims are false and where they hold.

The histogram and the count of inverted patterns have theirs in `test_controls.py`.
"""

import numpy as np
import pytest
from simulated_raters import as_table, continuum, types
from support import defined_in

import mbtilib
from mbtilib.core.vote import vote
from mbtilib.labels import tables as label_tables
from mbtilib.labels.simulate import as_panel, two_types
from mbtilib.study import soft_labels

pytestmark = pytest.mark.filterwarnings("ignore::mbtilib.errors.DataWarning")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def notebook():
    return defined_in("02-soft-labels.ipynb")


def types_with_weak(chance, rng):
    """Two types, where `chance` gives the chance of a weak rating from the pole that the rater chose."""
    upper = two_types(1000, 3, 2, 0.87, 0, rng)
    weak = rng.random(upper.shape) < chance(upper)
    return as_panel(np.where(upper, 3 - weak, weak), 4)


def test_raters_agree_on_strength_along_a_continuum_and_not_on_two_types(notebook, rng):
    def agreement(panel, rng):
        return notebook["strength_agreement"](as_table(panel), rng)

    assert np.mean([agreement(types(rng), rng)["low"] > 0 for _ in range(20)]) <= 0.1
    one_pole_is_weaker = agreement(types_with_weak(lambda upper: 0.3 + 0.6 * upper, rng), rng)
    assert one_pole_is_weaker["low"] < 0 < agreement(continuum(rng)[1], rng)["low"]


def test_two_types_pass_for_a_continuum_if_some_items_are_hard_for_every_rater(notebook, rng):
    hard = rng.random((1000, 1)) < 0.7
    upper = rng.integers(2, size=(1000, 1)) ^ (rng.random((1000, 3)) < np.where(hard, 0.2, 0.02))
    weak = rng.random((1000, 3)) < np.where(hard, 0.9, 0.4)
    panel = as_panel(np.where(upper, 3 - weak, weak), 4)
    assert notebook["strength_agreement"](as_table(panel), rng)["low"] > 0
    assert soft_labels.populations(panel).query("ratings == 'real' and population == 'normal'")["low"].item() > 0


@pytest.mark.parametrize("seed", range(3))
def test_the_likelihood_picks_out_simulated_types_and_a_simulated_continuum(seed):
    def lead(panel):
        return soft_labels.populations(panel).query("ratings == 'real' and population == 'normal'").iloc[0]

    _, along_a_line = continuum(np.random.default_rng(seed), items=1000)
    assert lead(types(np.random.default_rng(seed)))["high"] < 0 < lead(along_a_line)["low"]


def test_the_fitted_bell_curve_covers_the_share_of_a_simulated_one(rng):
    _, panel = continuum(rng)
    row = soft_labels.bell_curve(mbtilib.paper_em(panel)).iloc[0]
    assert row["low"] < mbtilib.paper_em(panel).share_between(0.2, 0.8) < row["high"]


def test_the_mean_rating_makes_two_types_look_moderate_too(rng):
    assert vote(types(rng))["soft_label"].between(0.2, 0.8).mean() > 0.7


def test_no_pair_is_inverted_by_the_mean_rating(counted):
    for fit in counted.fits.values():
        assert label_tables.inversions(fit).eval("higher_rating > lower_rating").all()


def test_no_pair_of_items_is_inverted_where_labels_follow_the_ratings(notebook, rng):
    pairs = label_tables.inversions(mbtilib.graded_response(continuum(rng)[1]))
    assert not notebook["inverted_share"](pairs, rng).any()


def test_no_label_moves_if_em_had_converged(notebook, rng):
    moved = notebook["moves"](mbtilib.paper_em(continuum(rng)[1], tol=1e-8), 1e-8)
    assert moved["largest_move"] == moved["users_who_change_bin"] == 0
