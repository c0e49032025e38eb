"""The statistics of the notebook on soft labels, on simulated ratings where their claims are false and where they hold.

The histogram and the count of inverted patterns have theirs in `test_controls.py`.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support import defined_in

import mbtilib
from mbtilib.core.vote import vote
from mbtilib.labels.simulate import as_panel, graded_ratings, two_types
from mbtilib.study import self_report, soft_labels

pytestmark = pytest.mark.filterwarnings("ignore::mbtilib.errors.DataWarning")
CUTS = np.tile([-1.2, 0, 1.2], (3, 1))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def notebook():
    return defined_in("02-soft-labels.ipynb")


def continuum(rng, slopes=(2.2, 2.2, 2.2), items=286):
    traits = rng.normal(size=items)
    return traits, as_panel(graded_ratings(traits, np.array(slopes), CUTS, rng), 4)


def types(rng):
    return as_panel(two_types(286, 3, 4, 0.87, 0.75, rng), 4)


def dice(rng):
    return as_panel(rng.integers(4, size=(286, 3)), 4)


def as_table(panel):
    """The ratings as the notebook has them."""
    return replace(panel, levels=("E+", "E-", "I-", "I+")).to_frame().astype({"rating": str})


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
        assert soft_labels.inversions(fit).eval("higher_rating > lower_rating").all()


def test_no_pair_of_items_is_inverted_where_labels_follow_the_ratings(notebook, rng):
    pairs = soft_labels.inversions(mbtilib.graded_response(continuum(rng)[1]))
    assert not notebook["inverted_share"](pairs, rng).any()


def test_no_label_moves_if_em_had_converged(notebook, rng):
    moved = notebook["moves"](mbtilib.paper_em(continuum(rng)[1], tol=1e-8), 1e-8)
    assert moved["largest_move"] == moved["users_who_change_bin"] == 0


@pytest.mark.slow
def test_no_method_predicts_the_hidden_ratings_of_dice(notebook, rng):
    panel = dice(rng)
    assert (soft_labels.on_held_out(panel)["low"] < 0).all()
    assert (notebook["with_held_out_rater"](as_table(panel), 0.1, rng).quantile(0.025) < 0).all()


def test_the_graded_model_does_not_lead_where_the_papers_model_is_true(rng):
    graded = soft_labels.on_held_out(types(rng)).set_index("method").loc["graded"]
    assert graded["over_paper"] < graded["over_paper_margin"]


@pytest.mark.slow
@pytest.mark.parametrize(("slopes", "leads"), [([2.2] * 6, False), ([4, 4, 4, 0.1, 0.1, 0.1], True)])
def test_a_model_leads_the_mean_on_a_hidden_rater_only_if_raters_differ(notebook, rng, slopes, leads):
    codes = graded_ratings(rng.normal(size=600), np.array(slopes), np.tile(CUTS, (2, 1)), rng)
    table = notebook["over_mean"](notebook["with_held_out_rater"](as_table(as_panel(codes, 4)), 0.1, rng), "r")
    assert (table.loc["graded", "low"] > 0) == leads


@pytest.mark.parametrize(("slopes", "leads"), [((2.2, 2.2, 2.2), False), ((4, 4, 0.1), True)])
def test_em_leads_the_mean_on_the_true_pole_only_if_raters_differ(notebook, rng, slopes, leads):
    traits, panel = continuum(rng, slopes)
    draws = notebook["auc_draws"](
        panel, pd.DataFrame({"trait": (traits > 0) * 1}), 0.1, soft_labels.resample_weights(286, rng)
    )
    assert (notebook["over_mean"](draws, "auc").loc["paper", "low"] > 0) == leads


def test_fitting_self_report_to_the_hard_labels_gives_em_no_lead(notebook, real, rng):
    traits = list(real.user_panels)
    reported = self_report.orders(real.corpus, shuffle=0).groupby("item")[traits].mean()
    weights = soft_labels.resample_weights(len(reported), rng)
    draws = pd.concat(notebook["auc_draws"](panel, reported, 0.1, weights) for panel in real.user_panels.values())
    lead = notebook["over_mean"](draws.groupby(level=0).mean(), "auc").loc["paper"]
    assert lead["low"] < 0 < lead["high"]
