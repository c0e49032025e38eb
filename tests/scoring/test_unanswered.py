"""Not answering never wins, and every view of the scores ranks the systems alike."""

import numpy as np
import pandas as pd
import pytest
from command import cli
from support import predictions

import mbtilib
from mbtilib import InputError, plots

pytestmark = [pytest.mark.usefixtures("split_once"), pytest.mark.filterwarnings("ignore::mbtilib.errors.DataWarning")]
RNG = np.random.default_rng(0)
TRUTH = RNG.uniform(size=60)
CORPUS = pd.DataFrame({"id": [f"u{n:02}" for n in range(60)], "text": [f"post {n}" for n in range(60)], "E/I": TRUTH})
FULL = predictions(CORPUS, "E/I", (TRUTH + RNG.normal(0, 0.3, 60)).clip(0, 1), "full", trained="no")
WORST_FIRST = (FULL["prediction"] - TRUTH).abs().rank(ascending=False)


def without_its_worst(count, way):
    own = FULL.assign(system="shy")
    is_left_out = WORST_FIRST.le(count)
    if way == "absent":
        return own[~is_left_out]
    if way == "blank":
        return own.assign(prediction=own["prediction"].mask(is_left_out))
    return own.assign(status=np.where(is_left_out, way, "ok"))


@pytest.mark.parametrize("way", ["blank", "absent", "timeout", "unreadable"])
def test_leaving_out_the_worst_three_gains_nothing_on_any_metric_or_test(way):
    tables = [without_its_worst(3, way), FULL]
    scores = mbtilib.score(tables, CORPUS)
    values = scores.summary.pivot(index=["view", "metric"], columns="system", values="value")
    gain = values["shy"] - values["full"]
    is_error = gain.index.get_level_values("metric").str.endswith(("rmse", "mae"))
    is_of_one_class = gain.index.get_level_values("metric").str.startswith("precision")
    assert (gain[is_error] > 0).all() and (gain[~is_error & ~is_of_one_class] <= 0).all()
    assert scores.leaderboard()[["system", "rank", "read"]].to_numpy().tolist() == [["full", 1, 1], ["shy", 2, 0.95]]
    leads = mbtilib.compare(tables, CORPUS).set_index("test")["estimate"]
    assert leads["binomial"] <= 0 < leads["paired squared error"]


def test_an_unanswered_entry_by_hand():
    corpus = pd.DataFrame({"id": list("abcd"), "text": "x", "E/I": [0.0, 0.4, 0.7, 1.0]})
    table = predictions(corpus, "E/I", [0.1, None, None, 0.9])
    for rule, errors in ("worst", [0.1, 0.6, -0.7, -0.1]), ("release", [0.1, 0.1, -0.2, -0.1]):
        entries = mbtilib.score(table, corpus, unanswered=rule).entries
        assert list(entries["error"]) == pytest.approx(errors)
        assert entries.filter(like="correct").T.to_numpy().tolist() == [[1, 0, 0, 1]] * 3


def test_under_95_percent_comes_last_with_no_rank_in_python_the_shell_and_the_plot(tmp_path):
    poor = FULL.assign(system="poor", prediction=RNG.uniform(size=60).round())
    table = pd.concat([without_its_worst(4, "blank"), poor, FULL.assign(system="mute", status="empty"), FULL])
    board = mbtilib.score(table, CORPUS).leaderboard().set_index("system")
    assert list(board.index) == ["full", "poor", "shy", "mute"] and board["value"]["shy"] < board["value"]["poor"]
    assert board["rank"].fillna(0).tolist() == [1, 2, 0, 0]
    labels = [label.get_text() for label in plots.leaderboard(board.reset_index()).get_yticklabels()]
    assert ["†" in label for label in labels] == [False, False, True, True]
    table.to_csv(tmp_path / "p.csv", index=False)
    CORPUS.to_csv(tmp_path / "c.csv", index=False)
    rows = [line.split() for line in cli("score", "p.csv", "--corpus", "c.csv", cwd=tmp_path).stdout.splitlines()]
    shown = [row[:2] for row in rows if "E/I" in row]
    assert shown == [["1", "full"], ["2", "poor"], ["-", "shy"], ["-", "mute"]]


def test_a_yes_or_no_trait_has_one_accuracy_and_is_ranked_by_it():
    corpus = CORPUS.drop(columns="E/I").assign(sad=["y"] + ["n"] * 47 + ["y"] * 12)
    scores = mbtilib.score(predictions(corpus, "sad", "y", status=["ok"] + ["unreadable"] * 59), corpus)
    for metric in None, "accuracy", "pole_accuracy", "three_class.accuracy":
        assert list(scores.leaderboard(metric)["value"]) == pytest.approx([1 / 60])


def test_a_system_that_lacks_many_rows_is_not_tested_against_one_that_has_them():
    shy = without_its_worst(28, "absent")
    with pytest.raises(InputError, match="Keep the same users"):
        mbtilib.compare([shy, FULL], CORPUS)
    found = mbtilib.compare([shy, shy.assign(system="twin"), FULL], CORPUS)
    assert set(zip(found["a"], found["b"], found["n"], strict=True)) == {("shy", "twin", 32)}


def test_a_system_that_lacks_a_partition_has_no_rank():
    parted = mbtilib.split(CORPUS).query("part == 'test'").merge(FULL).drop(columns=["part", "trained"])
    board = mbtilib.score([parted.query("split != 9").assign(system="shy"), parted], CORPUS).leaderboard()
    assert list(board["read"]) == [1, 0.9] and list(board["rank"].isna()) == [False, True]
