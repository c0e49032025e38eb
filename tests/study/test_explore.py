import itertools

import numpy as np
import pandas as pd
import pytest
from support import long, numbers

import mbtilib
from mbtilib.labels import tables as label_tables
from mbtilib.labels.methods import METHODS
from mbtilib.labels.simulate import ratings_table
from mbtilib.labels.tables import pattern_labels
from mbtilib.sources.ratings import read_ratings
from mbtilib.study import explore, protocol

pytestmark = pytest.mark.usefixtures("split_once")


def points(explorer):
    return list(explorer.ax.lines[-1].get_xdata())


@pytest.mark.parametrize("name", METHODS)
def test_seen_ratings_get_their_own_label_and_unseen_ones_follow_bayes_rule(counted, name):
    panel = counted.panels["E/I"]
    fit = METHODS[name](panel)
    seen = pattern_labels(fit).set_index("pattern")

    def posterior(levels):
        joint = fit.priors.copy()
        for rater, level in zip(panel.raters, levels, strict=True):
            joint *= fit.confusion.loc[rater][level]
        return (joint / joint.sum()).to_numpy()

    known = pd.Series({pattern: posterior(pattern.split())[-1] for pattern in seen.index})
    expected_level = fit.confusion.groupby("class", sort=False).mean() @ np.linspace(0, 1, 4)
    unseen = 0
    for levels in itertools.product(panel.levels, repeat=3):
        found = fit.label_of(dict(zip(panel.raters, levels, strict=True)))
        if (pattern := " ".join(levels)) in seen.index:
            assert [found["soft_label"], found["items"]] == list(seen.loc[pattern, ["soft_label", "items"]])
            continue
        unseen += found["items"] == 0
        if name == "paper":  # it lies between the seen patterns on either side of it
            below = known <= posterior(levels)[-1]
            assert max([0, *seen["soft_label"][below]]) <= found["soft_label"] <= min([1, *seen["soft_label"][~below]])
        else:
            values = expected_level if name == "graded" else np.linspace(0, 1, 4)
            assert found["soft_label"] == pytest.approx(posterior(levels) @ values)
    assert unseen == 64 - len(seen) > 0


@pytest.mark.parametrize(("tolerance", "stop"), [(0.1, 4), (1e-8, 71)])
def test_em_steps_start_where_the_tolerance_stops_and_mark_the_release_and_convergence(counted, tolerance, stop):
    explorer = explore.em_steps(counted.panels, tolerance=tolerance)
    fitted = mbtilib.paper_em(counted.panels["E/I"], tol=tolerance).confusion.to_numpy().ravel()
    assert list(explorer.ax.collections[0].get_array().ravel()) == pytest.approx(fitted)
    assert explorer.controls["iteration"].value == stop and numbers(explorer.scene.caption)[-2:] == [4, 71]
    assert ("converged" in explorer.ax.get_xlabel()) == (stop == 71) != ("release" in explorer.ax.get_xlabel())
    explorer.controls["trait"].value = "S/N"
    assert explorer.controls["iteration"].max == 245


@pytest.mark.parametrize("tolerance", [0.1, 1e-8])
def test_three_ratings_give_the_figures_label(counted, tolerance):
    explorer = explore.three_ratings({"J/P": counted.panels["J/P"]}, tolerance=tolerance)
    for rater in "rater_1", "rater_2", "rater_3":
        explorer.controls[rater].value = 2
    drawn = label_tables.mapping(mbtilib.paper_em(counted.panels["J/P"], tol=tolerance)).set_index("pattern")
    assert points(explorer)[0] == drawn.loc["P- P- P-", "soft_label"]


def test_controls_follow_the_traits_scale_and_raters():
    wide = long("1 2 2 1 1", "4 5 5 5 4", "3 3 1 2 3", "5 4 4 4 5").assign(trait="wide")
    panels = read_ratings(pd.concat([wide, long("0 1", "1 1", "0 0").assign(trait="narrow")]), scale="wide=1,5")
    explorer = explore.three_ratings(panels)
    for at, place in enumerate([4, 3, 3, 3, 4], start=1):
        explorer.controls[f"rater_{at}"].value = place
    assert numbers(explorer.scene.caption)[:6] == [5, 4, 4, 4, 5, 1]
    explorer.controls["trait"].value = "narrow"
    assert numbers(explorer.scene.caption)[:3] == [1, 1, 1] and explorer.controls["rater_3"].layout.display == "none"
    assert len(explore.em_steps(panels).ax.get_yticks()) == 2 * 5


@pytest.mark.parametrize("make", [explore.em_steps, explore.three_ratings])
def test_raters_that_do_not_fit_are_counted(make):
    dice = ratings_table(np.random.default_rng(0).integers(3, size=(30, 11)), range(3))
    assert numbers(make(read_ratings(dice)).scene.caption)[-2:] == [8, 11]


def test_answer_rule_counts_the_chosen_readings_p_values_below_the_level():
    tests = pd.DataFrame({"reading": ["first", "first", "final", "final"], "comparison": ["a - b", "a - c"] * 2})
    tests = tests.assign(test="welch", estimate=1, low=0, high=2, p_value=[0.01, 0.08, 0.2, 0.3])
    explorer = explore.answer_rule(tests, level=0.1)
    assert numbers(explorer.scene.caption) == [2, 2, 0.1]
    explorer.controls["reading"].value = "final"
    assert numbers(explorer.scene.caption) == [0, 2, 0.1]


def test_one_guess_scores_the_guess_in_the_chosen_bins(counted):
    explorer = explore.one_guess(counted.labels.query("trait == 'J/P'"), bins="nine")
    explorer.controls["guess"].value = 0
    in_bins = np.minimum(9 * counted.fits["J/P"].table["soft_label"] // 1, 8)
    _, s_rmse, s_mae, _, of_the_mean, _ = numbers(explorer.scene.caption)
    assert [s_rmse, s_mae, of_the_mean] == pytest.approx([(in_bins**2).mean() ** 0.5, in_bins.mean(), 2.788], abs=5e-4)


def test_posts_appear_only_when_asked_for_and_as_text(counted):
    corpus = counted.corpus.with_posts([["<img src=x> secret"]] * len(counted.corpus.users))
    assert "secret" not in explore.users(corpus, show_text=False, simulated=True).words.value
    explorer = explore.users(corpus, show_text=True, simulated=True, dimensions=["T/F"])
    assert "&lt;img src=x&gt; secret" in explorer.words.value and "SIMULATED" in explorer.scene.caption
    explorer.controls["labels"].value, explorer.controls["source"].value = (0, 1), "simulated-a"
    assert numbers(explorer.scene.caption)[:2] == [40, 40] and explorer.controls["trait"].options == ("T/F",)


def test_binnings_agree_with_score(counted):
    table = mbtilib.baseline(counted.corpus).query("system in ['constant', 'style']")
    scores = mbtilib.score(table, counted.corpus, bins="ten")
    explorer = explore.binnings(protocol.by_binning(scores.entries), simulated=True)
    explorer.controls["bins"].value = "ten"
    assert [line.get_xdata()[0] for line in explorer.ax.lines[::-1]] == pytest.approx(scores.leaderboard()["value"])


def test_the_page_number_follows_the_filter(counted):
    explorer = explore.users(counted.corpus, show_text=False, simulated=True)
    explorer.controls["labels"].value = (0, 1)
    explorer.controls["page"].value = 99
    assert explorer.controls["page"].value == 20 and explorer.scene.caption.endswith("Page 20 of 20.")
    explorer.controls["source"].value = "simulated-a"
    assert explorer.controls["page"].value == 1 and explorer.scene.caption.endswith("Page 1 of 7.")
