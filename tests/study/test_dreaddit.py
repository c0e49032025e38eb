from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import defined_in

from mbtilib.scoring import conditions
from mbtilib.scoring.conditions import NO_ANSWER
from mbtilib.study import dreaddit

book = SimpleNamespace(**defined_in("04-dreaddit.ipynb"))


def test_counts_give_what_the_raw_answers_give():
    rng = np.random.default_rng(0)
    truth, right = rng.choice(["yes", "no"], 30), rng.random((2, 4, 30)) < 0.7
    rows = [
        (
            post,
            name,
            at + 1,
            truth[post],
            truth[post] if right[c, at, post] else {"yes": "no", "no": "yes"}[truth[post]],
        )
        for c, name in enumerate(["none", "soft"])
        for at in range(4)
        for post in range(30)
    ]
    answers = pd.DataFrame(rows, columns=["item", "condition", "round", "truth", "first"])
    counts = conditions.count(answers.assign(final=answers["first"]))
    welch, paired = (test(counts, "final")["p_value"][0] for test in (book.over_rounds, book.over_posts))
    assert welch == pytest.approx(stats.ttest_ind(*right.mean(axis=2), equal_var=False).pvalue)
    assert paired == pytest.approx(stats.ttest_rel(*right.mean(axis=1)).pvalue)
    assert list(book.exact_tests(counts, "final")["only_a"]) == list((right[1] & ~right[0]).sum(axis=1))


def test_figure_9_and_its_tests(counted):
    first, final = (list(conditions.summary(counted.stress, each)["value"].round(2)) for each in ("first", "final"))
    assert first == [72.13, 73.37, 74.0, 71.95, 72.4, 73.73] and final[:3] == [73.73, 74.37, 74.73]
    assert list(book.over_rounds(counted.stress, "first")["p_value"].round(3)) == [0.007, 0.013, 0.342]
    paired = book.over_posts(counted.stress, "first").set_index("comparison").loc["soft - none"]
    assert list(paired[["estimate", "low", "high"]]) == pytest.approx([1.9, -3.1, 6.8], abs=0.05)
    assert round(paired["p_value"], 3) == 0.458
    exact = book.exact_tests(counted.stress, "first")
    assert len(exact) == 30 and exact["p_value"].min() > 0.05
    readings = counted.stress.readings
    answered = readings[readings["final"] != NO_ANSWER]
    assert (readings["count"].sum(), answered["count"].sum()) == (9000, 8960)
    assert answered.query("first != final")["count"].sum() == 170


def test_soft_profiles_in_the_logs_are_reversed(counted):
    assert dreaddit.profile_directions(counted.profile_lines).to_numpy().tolist() == [
        ["hard", 0, 12000, 0, 0],
        ["soft", 610, 0, 11390, 0],
    ]


def test_what_soft_scores_gain_over_hard_labels(real):
    right = {}
    for (model, labels), ratings in real.profiles.fillna({"prediction": 0.5}).groupby(["model", "labels"]):
        right.setdefault(model, {})[labels] = book.percent_right(ratings, real.stress_truth, 0)
    found = book.gains(right, "soft", "hard")
    assert list(found["accuracy"]) == pytest.approx([66.1, 71.4, 65.0], abs=0.2)
    assert list(found["p_value"]) == pytest.approx([0.12, 0, 0], abs=0.01)


def test_profiles_move_the_threshold(counted):
    found = book.detection(counted.stress, "first", 0).loc["value", "estimate"].unstack()
    assert list(found.loc["d′", ["none", "hard", "soft"]].round(2)) == [1.28, 1.36, 1.29]
    assert list(found.loc["yes rate", ["none", "hard", "soft"]].round(2)) == [0.4, 0.66, 0.58]


def test_ratings_that_separate_the_posts_predict_every_one():
    truth = pd.Series(["no", "yes"] * 10)
    ratings = pd.DataFrame({"item": truth.index, "trait": "E/I", "prediction": [0.2, 0.7] * 10})
    assert list(book.percent_right(ratings, truth, 0)) == [100] * 20


@pytest.mark.filterwarnings("error")
def test_one_round_of_equal_answers_has_gaps_and_no_tests():
    answers = pd.DataFrame({"item": [1, 2] * 2, "condition": ["none"] * 2 + ["soft"] * 2, "truth": ["yes", "no"] * 2})
    counts = conditions.count(answers.assign(round=1, first="yes", final="yes"))
    for test in book.over_rounds, book.over_posts:
        assert test(counts, "final")["estimate"][0] == 0 and test(counts, "final")["p_value"].isna().all()


def test_with_no_run_the_replies_are_the_authors():
    assert dreaddit.origin("") == "the authors' recorded replies"


def test_the_gaps_that_the_paired_test_can_detect(counted):
    assert list(book.detectable(book.over_posts(counted.stress, "first"), 0.8, 0.05).round(1)) == [8.1, 7.1, 6.4]


@pytest.mark.parametrize(("ties", "beat_the_cut"), [("average", []), ("max", []), ("min", ["gpt-4o"])])
@pytest.mark.slow
def test_what_the_rule_for_scores_at_the_median_changes(real, ties, beat_the_cut):
    soft = real.profiles.query("labels == 'soft'").fillna({"prediction": 0.5})
    right = {}
    for model, ratings in soft.groupby("model"):
        kinds = {"soft": ratings, "cut": book.median_cut(ratings, ties)}
        right[model] = {kind: book.percent_right(each, real.stress_truth, 0) for kind, each in kinds.items()}
    assert list(book.gains(right, "soft", "cut").query("low > 0")["model"]) == beat_the_cut
