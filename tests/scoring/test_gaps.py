"""The line with which `compare` leads."""

import numpy as np
import pandas as pd
import pytest
from command import cli

import mbtilib
from mbtilib import metrics
from mbtilib.scoring import gaps
from mbtilib.scoring.rounds import Places

RNG = np.random.default_rng(0)
ITEMS = [f"u{n:03}" for n in range(120)]
CORPUS = pd.DataFrame({"item": ITEMS, "E/I": RNG.uniform(size=120), "T/F": RNG.uniform(size=120)})
SPLITS = pd.DataFrame({"split": np.repeat([1, 2, 3], 50), "item": ITEMS[:50] + ITEMS[30:80] + ITEMS[70:]})


def system(name, noise, corpus=CORPUS):
    long = corpus.melt("item", var_name="trait", value_name="prediction")
    return long.assign(system=name, prediction=(long["prediction"] + RNG.normal(0, noise, len(long))).clip(0, 1))


GOOD, POOR = system("good", 0.1), system("poor", 0.3)


def gap(tables, corpus=CORPUS, **options):
    return mbtilib.compare(tables, corpus, splits=SPLITS, **options).attrs["gaps"][0]


@pytest.mark.parametrize("kind", ["mbti", "rounds", "partitions", "scale", "two values"])
def test_the_gap_is_that_between_the_leaderboards_values(kind):
    corpus = CORPUS.set_axis(["item", "calm", "wit"], axis=1) if kind == "scale" else CORPUS
    corpus = corpus.round() if kind == "two values" else corpus
    tables = [system("good", 0.3, corpus), system("poor", 0.6, corpus)]
    if kind == "rounds":
        tables[0] = pd.concat([tables[0].assign(repeat=1), system("good", 0.1).assign(repeat=2)])
    if kind == "partitions":
        tables = [table.merge(SPLITS) for table in tables]
    board = mbtilib.score(tables, corpus, splits=SPLITS).leaderboard()
    values = board.set_index("system")["value"]
    found = gap(tables, corpus)
    assert (found["metric"], found["users"]) == (board.attrs["metric"], 120)
    assert found["estimate"] == pytest.approx(values["good"] - values["poor"])


def test_the_interval_is_that_of_a_bootstrap_over_users_and_training_doubles_it():
    errors = [
        metrics.to_bins(table["prediction"]).reshape(2, -1)
        - metrics.to_bins(CORPUS.melt("item")["value"]).reshape(2, -1)
        for table in (GOOD, POOR)
    ]
    drawn = np.random.default_rng(1).integers(120, size=(4000, 120))
    good, poor = (np.sqrt((each[:, drawn] ** 2).mean(axis=-1)).mean(axis=0) for each in errors)
    plain, widened = gap([GOOD, POOR], untrained="good,poor"), gap([GOOD, POOR])
    assert [plain["low"], plain["high"]] == pytest.approx(np.quantile(good - poor, [0.025, 0.975]), abs=0.02)
    assert widened["high"] - widened["low"] == pytest.approx(2 * (plain["high"] - plain["low"]))


def test_the_interval_covers_a_true_gap_on_overlapping_partitions():
    rng = np.random.default_rng(0)
    shared = pd.DataFrame({split: rng.permutation(100) < 25 for split in range(1, 11)})
    rounds, users = np.nonzero(shared.to_numpy().T)
    places = Places(rounds + 1, users)
    everywhere = np.ones(len(users), bool)
    covered = []
    for _ in range(300):
        squared = (rng.normal(0, sd, 100)[users] ** 2 for sd in (2, 2.5))
        a, b = (gaps.Losses(each, np.arange(len(users)), rounds, shared.columns.to_numpy()) for each in squared)
        found = gaps.gap({"t": a}, {"t": b}, {"t": everywhere}, places, "s_rmse", inflation=1)
        covered.append(found["low"] < -0.5 < found["high"])
    assert 0.91 < np.mean(covered) < 0.98


def test_four_disagreements_that_go_one_way_are_no_clear_lead_in_accuracy():
    corpus = CORPUS[["item", "E/I"]].round()
    right = corpus.assign(system="a", **{"E/I": 0.2 + 0.6 * corpus["E/I"]})
    worse = right.assign(system="b", **{"E/I": right["E/I"].mask(right.index < 4, 1 - right["E/I"])})
    found = gap([right, worse], corpus, untrained="a,b")
    assert found["estimate"] == pytest.approx(4 / 120) and found["low"] < 0


def test_two_systems_that_share_every_bin_are_not_certain_to_be_equal():
    found = gap([GOOD.assign(prediction=0.49), POOR.assign(prediction=0.51)])
    assert found["low"] < found["estimate"] == 0 < found["high"]


def test_each_pair_gets_a_line_that_names_a_winner_only_if_there_is_one():
    table = mbtilib.compare([POOR, GOOD, GOOD.assign(system="twin")], CORPUS, splits=SPLITS)
    lines = table.attrs["report"].splitlines()
    assert [line.split(":")[0] for line in lines] == ["good is better", "twin is better", "No clear difference"]
    found = pd.DataFrame(table.attrs["gaps"])
    assert found["p_holm"][0] == pytest.approx(3 * found["p_value"][0])
    few = mbtilib.compare([POOR[:20], GOOD[:20]], CORPUS, splits=SPLITS)
    assert "is better" not in few.attrs["report"] and np.isnan(few.attrs["gaps"][0]["low"])


def test_the_command_prints_one_line_unless_asked_for_all(tmp_path):
    for name, table in ("corpus", CORPUS), ("splits", SPLITS), ("both", pd.concat([GOOD, POOR])):
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    words = "compare", "both.csv", "--corpus", "corpus.csv", "--splits", "splits.csv"
    brief, full = cli(*words, cwd=tmp_path).stdout, cli(*words, "--full", cwd=tmp_path).stdout
    assert brief.count("\n") == 1 and f"{gap([GOOD, POOR])['estimate']:.3f}" in brief
    assert full.startswith(brief) and "binomial" in full
