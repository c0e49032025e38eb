"""The stress notebook's statistics, on simulated data in which the claim is false, and in which it holds."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from support import defined_in

from mbtilib import stats
from mbtilib.llm.answers import read_stress
from mbtilib.scoring import conditions
from mbtilib.study import dreaddit

POSTS = 300
book = SimpleNamespace(**defined_in("04-dreaddit.ipynb"))


def experiments(gap, times, rounds=10):
    """Whether each answer is right, by experiment, condition, round and post. Each condition suits other posts."""
    rng = np.random.default_rng(0)
    easy = rng.random((times, 2, 1, POSTS)) < 0.7 + np.array([0, gap / 0.8])[:, None, None]
    return rng.random((times, 2, rounds, POSTS)) < np.where(easy, 0.9, 0.1)


def counts_of(right):
    index = pd.MultiIndex.from_product([["none", "soft"], *map(range, right.shape[1:])])
    answers = index.to_frame(index=False, name=["condition", "round", "item"])
    said = np.where(right.ravel(), "yes", "no")
    return conditions.count(answers.assign(truth="yes", first=said, final=said))


def paired_tests(right):
    return pd.DataFrame([stats.paired_t(soft, none) for none, soft in 100 * right.mean(axis=2)])


@pytest.mark.slow
def test_where_profiles_do_not_help_the_test_over_posts_keeps_its_level_and_the_one_over_rounds_does_not():
    right = experiments(0, 200)
    over_rounds = np.array([stats.welch(soft, none)["p_value"] for none, soft in right.mean(axis=3)])
    over_posts = paired_tests(right)["p_value"]
    assert (over_posts < 0.05).mean() < 0.09 and (over_rounds < 0.05).mean() > 0.5
    in_the_notebook = [test(counts_of(right[0]), "first")["p_value"][0] for test in (book.over_rounds, book.over_posts)]
    assert in_the_notebook == pytest.approx([over_rounds[0], over_posts[0]])


@pytest.mark.slow
def test_the_test_over_rounds_keeps_its_level_where_only_rerunning_differs():
    accuracy = np.random.default_rng(0).binomial(POSTS, 0.7, (200, 2, 10))
    assert np.mean([stats.welch(a, b)["p_value"] < 0.05 for a, b in accuracy]) < 0.09


@pytest.mark.slow
def test_the_detectable_gap_is_found_four_times_in_five_and_half_of_it_usually_is_not():
    gap = book.detectable(paired_tests(experiments(0.08, 20)), 0.8, 0.05).mean() / 100
    assert (paired_tests(experiments(gap, 400))["p_value"] < 0.05).mean() == pytest.approx(0.8, abs=0.05)
    assert (paired_tests(experiments(gap / 2, 100))["p_value"] < 0.05).mean() < 0.4


@pytest.mark.slow
@pytest.mark.parametrize(("gap", "least", "most"), [(0, 0, 0.08), (0.15, 0.9, 1)])
def test_the_exact_test_is_seldom_significant_without_a_gap_and_finds_a_large_one(gap, least, most):
    new_posts_in_each_round = experiments(gap, 100, rounds=1)[:, :, 0].swapaxes(0, 1)
    assert least <= (book.exact_tests(counts_of(new_posts_in_each_round), "first")["p_value"] < 0.05).mean() <= most


@pytest.mark.parametrize(("reasoning", "differing"), [("The writer sounds tense.", 0), ("There is no doubt.", 1)])
def test_the_readings_differ_only_where_the_reasoning_holds_the_other_answer(reasoning, differing):
    replies = [f"{reasoning} [[{answer}]]" for answer in ("yes", "no")]
    assert sum(read_stress(each, "first") != read_stress(each, "final") for each in replies) == differing


def test_profiles_that_are_passed_on_as_rated_are_not_called_reversed():
    rated = np.linspace(0, 1, 9)
    shown = {"faithful": rated, "mirrored": 1 - rated, "shifted": rated + 0.01}
    lines = pd.concat(pd.DataFrame({"condition": k, "rated": rated, "shown": v, "count": 1}) for k, v in shown.items())
    found = dreaddit.profile_directions(lines).set_index("condition")
    assert found.to_numpy().tolist() == [[1, 8, 0, 0], [1, 0, 8, 0], [0, 0, 0, 9]]


@pytest.mark.slow
@pytest.mark.parametrize("degrees_matter", [False, True])
def test_soft_scores_beat_badly_cut_labels_either_way_and_the_median_cut_only_if_degrees_matter(degrees_matter):
    rng = np.random.default_rng(0)
    soft = pd.DataFrame(rng.random((POSTS, 4)))
    stressed = soft.mean(axis=1) > 0.5 if degrees_matter else soft[0] > 0.5
    truth = stressed ^ (rng.random(POSTS) < 0.1)
    ratings = soft.rename_axis(index="item", columns="trait").stack().reset_index(name="prediction")
    kinds = {"soft": ratings, "hard": ratings.assign(prediction=1.0 * (ratings["prediction"] > 0.95))}
    kinds["median cut"] = book.median_cut(ratings, "average")
    right = {kind: book.percent_right(each, truth.map({True: "yes", False: "no"}), 0) for kind, each in kinds.items()}
    assert stats.paired_t(right["soft"], right["hard"])["low"] > 0
    assert stats.paired_t(right["median cut"], right["hard"])["low"] > 0
    assert (stats.paired_t(right["soft"], right["median cut"])["low"] > 0) == degrees_matter


@pytest.mark.parametrize(("skill", "criterion"), [(0, 0), (0, -0.8), (1, 0)])
def test_detection_tells_a_change_of_threshold_from_one_of_skill(skill, criterion):
    rng = np.random.default_rng(0)
    stressed = rng.random(2000) < 0.5
    tables = []
    for name, d, c in ("none", 1, 0.2), ("soft", 1 + skill, 0.2 + criterion):
        said = np.where(rng.normal(size=2000) + d * (stressed - 0.5) > c, "yes", "no")
        columns = {"item": range(2000), "truth": np.where(stressed, "yes", "no"), "first": said, "final": said}
        tables.append(pd.DataFrame(columns).assign(condition=name, round=1))
    found = book.detection(conditions.count(pd.concat(tables)), "first", 0).loc["change"]
    for measure, change in ("d′", skill), ("criterion", criterion):
        low, high = found.loc[(measure, "soft"), ["low", "high"]]
        assert low < change < high and high - low < 0.5


def test_soft_profiles_gain_nothing_where_the_hard_label_is_all_there_is_to_know():
    rng = np.random.default_rng(0)
    soft = pd.DataFrame({"item": range(POSTS), "trait": "E/I", "prediction": rng.random(POSTS)})
    truth = pd.Series(np.where((soft["prediction"] > 0.5) ^ (rng.random(POSTS) < 0.2), "yes", "no"))
    right = {"soft": book.percent_right(soft, truth, 0), "hard": book.percent_right(soft.round(), truth, 0)}
    assert book.gains({"m": right}, "soft", "hard")["low"][0] <= 0
