"""The tables of the notebook on soft labels, on the real ratings."""

import numpy as np
import pandas as pd
import pytest
from support import defined_in, long

import mbtilib
from mbtilib import plots
from mbtilib.labels import tables as label_tables
from mbtilib.labels.simulate import as_panel, graded_ratings
from mbtilib.study import claims, soft_labels


@pytest.fixture(scope="module")
def notebook():
    return defined_in("02-soft-labels.ipynb")


def test_both_panels_of_figure_6_hold_every_user(counted):
    assert label_tables.mapping(counted.fits["E/I"]).groupby("panel")["items"].sum().tolist() == [286, 286]


def test_the_cases_span_the_scale(counted):
    assert label_tables.cases(counted.fits["E/I"])["soft_label"].round(1).tolist() == [0.1, 0.5, 0.9]


def test_the_middle_case_comes_from_the_labels():
    fit = mbtilib.paper_em(long("1 1 2", "2 2 1", "2 3 2", "3 3 3", "4 3 4", "4 4 5", "5 5 4"))
    assert list(label_tables.cases(fit).loc[1, ["pattern", "soft_label"]]) == ["3 3 3", 0.5]


@pytest.mark.filterwarnings("ignore:.*The paper's method gives ranks")
def test_each_methods_labels_stand_with_their_own_items(notebook, counted):
    ratings = counted.ratings.query("trait == 'E/I'")
    found = notebook["labels_by_method"](ratings, 0.1)
    positions = ratings["rating"].map({"E+": 0, "E-": 1 / 3, "I-": 2 / 3, "I+": 1})
    assert found["mean"].to_dict() == pytest.approx(positions.groupby(ratings["item"]).mean().to_dict())
    assert found["paper"].to_dict() == counted.fits["E/I"].table.set_index("item")["soft_label"].to_dict()


def test_convergence_moves_the_labels(notebook, counted):
    moved = pd.DataFrame(notebook["moves"](fit, 1e-8) for fit in counted.fits.values())
    assert [len(fit.history) for fit in counted.fits.values()] == [4, 3, 4, 4]
    assert moved["users_who_change_bin"].tolist() == [21, 82, 3, 111]
    assert moved["largest_move"].round(2).tolist() == [0.14, 0.18, 0.04, 0.13]


def test_weak_ratings_by_hand(notebook):
    ratings = pd.DataFrame({"item": [1, 1, 2, 2], "rating": ["E+", "E-", "I+", "I+"]})
    share = notebook["weak_share"](ratings)
    assert share["share"] == 0.25 and share["high"] == pytest.approx(0.25 + 1.96 * 0.25, abs=1e-4)


def test_the_weight_of_a_rating_is_the_ratio_of_its_two_chances(counted):
    chances = counted.fits["J/P"].confusion.loc["A3", "P+"]
    assert soft_labels.rating_weights(counted.fits["J/P"]).loc["A3", "P+"] == chances["P"] / chances["J"]


def test_the_simulations_follow_the_range_and_the_tolerance_of_the_fit(counted):
    panel = counted.panels["E/I"]
    dice = np.random.default_rng(0).integers(4, size=(soft_labels.SETS, 286, 3))
    labels = pd.concat(mbtilib.paper_em(as_panel(codes, 4), tol=0.01).table["soft_label"] for codes in dice)
    fit = mbtilib.paper_em(panel, tol=0.01)
    shares = soft_labels.controls(fit, non_extreme=(0.4, 0.6)).set_index("ratings")["share"]
    assert shares["dice"] == pytest.approx(labels.between(0.4, 0.6, inclusive="left").mean())
    assert soft_labels.bell_curve(fit, non_extreme=(0.4, 0.6))["high"].item() < 0.4


def test_figure_6_calls_the_items_what_it_is_told_to(counted):
    left, right = plots.mapping(label_tables.mapping(counted.fits["E/I"]), unit="user")
    assert right.get_ylabel() == "Users" and "1 user" in left.get_legend_handles_labels()[1]


@pytest.mark.parametrize("name", ["real", "given"])
def test_a_line_marks_the_share_of_the_real_ratings(name):
    (ax,) = plots.against_chance(pd.DataFrame({"trait": "E/I", "ratings": ["dice", name], "share": [0.6, 0.3]}))
    assert list(ax.lines[0].get_xdata()) == [0.3, 0.3]


def test_dice_look_as_moderate_as_the_real_raters(counted):
    shares = soft_labels.controls(counted.fits["E/I"]).set_index("ratings")["share"]
    assert shares[["real", "dice", "two types, sure and always right"]].round(1).tolist() == [0.6, 0.6, 0.0]


def test_inverted_pairs_of_each_dimension(counted):
    assert [label_tables.inversions(fit)["inverted"].sum() for fit in counted.fits.values()] == [0, 9, 10, 24]


def test_the_graded_model_best_recovers_its_own_simulation():
    table = soft_labels.on_simulated(draws=1)
    assert table.loc[table["rmse"].idxmin(), "method"] == "graded"


def test_every_method_predicts_hidden_ratings_better_than_habit(counted):
    assert (soft_labels.on_held_out(counted.panels["T/F"])["low"] > 0).all()


def test_the_likelihood_prefers_a_continuum_only_for_the_real_ratings(counted):
    table = soft_labels.populations(counted.panels["T/F"]).query("population == 'normal'")
    assert (table["estimate"] > 0).tolist() == [True, False]


def test_the_verdict_reuses_the_notebooks_simulations(counted):
    for panel in counted.panels.values():
        soft_labels.controls(mbtilib.paper_em(panel, tol=0.1), seed=0)
    simulated = soft_labels._simulated_fits.cache_info().misses
    claims.check("soft-labels", counted)
    assert soft_labels._simulated_fits.cache_info().misses == simulated


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::mbtilib.errors.DataWarning")
def test_a_simulated_continuum_leans_the_right_way_only_with_enough_items():
    def leans_to_types(items, seed):
        rng = np.random.default_rng(seed)
        codes = graded_ratings(rng.normal(size=items), np.full(3, 2.2), np.tile([-1.2, 0, 1.2], (3, 1)), rng)
        bell, types = (mbtilib.graded_response(as_panel(codes, 4), population=each) for each in ("normal", "two types"))
        return types.log_likelihood > bell.log_likelihood

    assert np.mean([leans_to_types(8, seed) for seed in range(20)]) > 0.3
    assert np.mean([leans_to_types(100, seed) for seed in range(20)]) <= 0.1
