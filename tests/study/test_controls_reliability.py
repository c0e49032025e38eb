"""The statistics of the notebook on reliability, on simulated data where their claims are false and where they hold."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from simulated_raters import CUTS, as_table, continuum, dice, types
from support import defined_in

import mbtilib
from mbtilib.labels.simulate import as_panel, graded_ratings
from mbtilib.study import reliability, self_report, soft_labels

pytestmark = pytest.mark.filterwarnings("ignore::mbtilib.errors.DataWarning")
book = SimpleNamespace(**defined_in("06-reliability.ipynb", methods=["vote", "paper", "dawid-skene", "graded"]))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def crowd(truth, rng, raters=40, slope=2.5):
    codes = graded_ratings(truth, np.full(raters, slope), np.tile([-1.1, 0, 1.1], (raters, 1)), rng)
    return pd.DataFrame(codes).rename_axis("item")


def trials(grid, methods, rng):
    return pd.concat(book.trial(grid, 4, methods, rng).assign(trial=number) for number in range(8))


def entries(system, predictions, trained=False):
    table = pd.DataFrame({"item": range(len(predictions)), "unit_prediction": predictions})
    return table.assign(system=system, trait="trait", split=0, trained=trained)


@pytest.mark.parametrize(("spread", "overstates"), [(0.4, True), (3, False)])
def test_the_algorithm_overstates_the_extremes_only_where_they_are_few(rng, spread, overstates):
    found = trials(crowd(rng.normal(0, spread, 80), rng), ["paper"], rng)
    paper, truth = (book.judged(found, method, (0.2, 0.8), 0)["share extreme"] for method in ("paper", "crowd"))
    assert ((paper - truth).quantile(0.025) > 0) == overstates


def test_a_trial_keeps_its_three_raters_out_of_the_crowd(rng):
    found = trials(pd.DataFrame(rng.integers(4, size=(200, 6))).rename_axis("item"), ["vote"], rng)
    low, high = book.judged(found, "vote", (0.2, 0.8), 0)["correlation"].quantile([0.025, 0.975])
    assert low < 0 < high


def test_a_neutral_rating_goes_to_either_side(rng):
    recut = book.in_four_levels(pd.DataFrame({"low": [0] * 400, "neutral": 2, "high": 4}), 5, rng)
    assert set(recut["low"]) == {0} and set(recut["high"]) == {3} and set(recut["neutral"]) == {1, 2}
    assert recut["neutral"].mean() == pytest.approx(1.5, abs=0.1)


@pytest.mark.parametrize(("shared_error", "holds"), [(0, True), (1.5, False)])
def test_the_forecast_holds_unless_the_first_three_raters_err_together(rng, shared_error, holds):
    truth = rng.normal(size=(400, 1))
    three = truth + shared_error * rng.normal(size=(400, 1)) + 2 * rng.normal(size=(400, 3))
    grid = pd.DataFrame(np.hstack([three, truth + 2 * rng.normal(size=(400, 20))]).round())
    found = book.forecast_and_found(grid, 10, SimpleNamespace(permutation=lambda values, axis: values))
    assert (abs(found["forecast"] - found["found"]) < 0.08) == holds


def test_graded_intervals_hold_a_crowd_that_follows_the_model(rng):
    found = trials(crowd(rng.normal(size=300), rng, raters=200), ["graded"], rng)
    assert book.holds_the_crowd(found, np.ones((1, len(found))), False)[0] > 0.88


@pytest.mark.parametrize(("noise", "sign"), [(0, 1), (1, 0), (4, -1)])
def test_a_system_as_noisy_as_a_rater_is_as_good_as_one(rng, noise, sign):
    truth = rng.normal(size=600)
    places = reliability.places_of((50 + 10 * (truth[:, None] + rng.normal(size=(600, 3)))).round(), scale=(-50, 150))
    weights = reliability.bootstrap_weights(places["item"], rng)
    found = reliability.against_one_more_rater(places, entries("a", truth + noise * rng.normal(size=600)), weights)
    assert int(found["low"] > 0) - int(found["high"] < 0) == sign


def test_a_hidden_rater_equals_pandas_and_training_doubles_the_interval(rng):
    grid = pd.DataFrame(rng.integers(3, size=(80, 1)) + rng.integers(3, size=(80, 4))).mask(rng.random((80, 4)) < 0.2)
    places = reliability.places_of(grid.to_numpy(), scale=(0, 4))
    weights = reliability.bootstrap_weights(places["item"], rng)
    guess = pd.Series(rng.random(80))
    plain, trained = (
        reliability.against_one_more_rater(places, entries("a", guess, t), weights, 0) for t in (False, True)
    )
    others = grid.drop(columns=0).mean(axis=1)[grid[0].notna()]
    assert list(plain[["rater", "system"]]) == pytest.approx([others.corr(grid[0]), others.corr(guess)])
    assert trained["high"] - trained["low"] == pytest.approx(2 * (plain["high"] - plain["low"]))


def test_a_lead_that_rests_on_one_raters_quirk_does_not_survive_without_them(rng):
    truth, quirk = rng.random((2, 400))
    labels = {"with": (truth + 2 * quirk) / 3, "without": truth}
    both = pd.concat([entries("quirky", quirk), entries("true", truth), entries("dice", rng.random(400))])
    weights = reliability.bootstrap_weights(both["item"], rng)
    scores = {}
    for name, soft in labels.items():
        table = pd.DataFrame({"item": range(400), "trait": "trait", "soft_label": soft})
        scores[name] = reliability.rescored(both, table, weights, "pearson_r")
    is_clear = reliability.differences(scores, both, lower_is_better=False)["low"].sort_index() > 0
    assert list(is_clear["quirky", "true"]) == [True, False] and is_clear["true", "dice"].all()


@pytest.mark.slow
def test_the_first_labels_give_the_leaderboards_scores(study_results):
    again = pd.read_csv(study_results / "tables/ranking-by-labels.csv", index_col=["metric", "labels"])
    board = pd.read_csv(study_results / "tables/leaderboard.csv", index_col="system")["value"]
    assert list(again.loc["s_rmse", "paper"]) == pytest.approx(list(board[again.columns]))


def test_each_methods_labels_stand_with_their_own_items(counted):
    ratings = counted.ratings.query("trait == 'E/I'")
    found = book.labels_by_method(ratings)
    positions = ratings["rating"].map({"E+": 0, "E-": 1 / 3, "I-": 2 / 3, "I+": 1})
    assert found["vote"].to_dict() == pytest.approx(positions.groupby(ratings["item"]).mean().to_dict())
    assert found["paper"].to_dict() == counted.fits["E/I"].table.set_index("item")["soft_label"].to_dict()


def test_the_users_ratings_are_the_counted_ones_with_their_ids(real, counted):
    pd.testing.assert_frame_equal(real.user_ratings.drop(columns="item"), counted.ratings.drop(columns="item"))
    labels = mbtilib.softlabels(real.user_ratings, method="paper").pivot(index="item", columns="trait")["soft_label"]
    np.testing.assert_allclose(labels.reindex_like(real.corpus.soft), real.corpus.soft, atol=1e-12)


@pytest.mark.slow
def test_no_method_predicts_the_hidden_ratings_of_dice(rng):
    panel = dice(rng)
    assert (soft_labels.on_held_out(panel)["low"] < 0).all()
    assert (book.with_held_out_rater(as_table(panel), rng).quantile(0.025) < 0).all()


def test_the_graded_model_does_not_lead_where_the_papers_model_is_true(rng):
    graded = soft_labels.on_held_out(types(rng)).set_index("method").loc["graded"]
    assert graded["over_paper"] < graded["over_paper_margin"]


@pytest.mark.slow
@pytest.mark.parametrize(("slopes", "leads"), [([2.2] * 6, False), ([4, 4, 4, 0.1, 0.1, 0.1], True)])
def test_a_model_leads_the_mean_on_a_hidden_rater_only_if_raters_differ(rng, slopes, leads):
    codes = graded_ratings(rng.normal(size=600), np.array(slopes), np.tile(CUTS, (2, 1)), rng)
    table = book.over_mean(book.with_held_out_rater(as_table(as_panel(codes, 4)), rng), "r")
    assert (table.loc["graded", "low"] > 0) == leads


@pytest.mark.parametrize(("slopes", "leads"), [((2.2, 2.2, 2.2), False), ((4, 4, 0.1), True)])
def test_em_leads_the_mean_on_the_true_pole_only_if_raters_differ(rng, slopes, leads):
    traits, panel = continuum(rng, slopes)
    draws = book.auc_draws(panel, pd.Series((traits > 0) * 1), reliability.bootstrap_weights(panel.items, rng))
    assert (book.over_mean(draws, "auc").loc["paper", "low"] > 0) == leads


def test_fitting_self_report_to_the_hard_labels_gives_em_no_lead(real, rng):
    traits = list(real.user_panels)
    reported = self_report.orders(real.corpus, shuffle=0).groupby("item")[traits].mean()
    weights = reliability.bootstrap_weights(reported.index, rng)
    draws = pd.concat(book.auc_draws(panel, reported[trait], weights) for trait, panel in real.user_panels.items())
    lead = book.over_mean(draws.groupby(level=0).mean(), "auc").loc["paper"]
    assert lead["low"] < 0 < lead["high"]
