"""The analyses of the notebook on the protocol, on small cases and on the simulated corpus."""

import numpy as np
import pandas as pd
import pytest
from support import defined_in, predictions

import mbtilib
from mbtilib.study import protocol, signal
from mbtilib.text.features import groups

pytestmark = pytest.mark.usefixtures("split_once")
NOTEBOOK = defined_in("05-protocol.ipynb")


@pytest.fixture(scope="module")
def corpus(counted):
    """Simulated users, with phrases that follow the traits."""
    return counted.corpus


@pytest.fixture(scope="module")
def splits(corpus, split_once):
    return mbtilib.split(corpus)


def test_every_binning_is_scored(corpus, splits):
    guess = splits.query("part == 'test'").assign(system="constant", trait="E/I", prediction=0.5)
    table = protocol.by_binning(mbtilib.score(guess, corpus).entries)
    assert table["bins"].unique().tolist() == ["release", "nine", "ten"]


def test_the_detectable_fall_in_error():
    truth = np.linspace(0, 1, 30)
    corpus = pd.DataFrame({"id": range(30), "text": "x", "E/I": truth, "T/F": truth})
    table = pd.concat([predictions(corpus, "E/I", 0.1 + 0.8 * truth), predictions(corpus, "T/F", 0.4)])
    row = mbtilib.compare(table, corpus, against="constant").query("trait == 'mean'").iloc[0]
    gap = (1.96 + 0.8416) * (row["high"] - row["low"]) / 2 / 2.0452
    assert NOTEBOOK["detectable_fall"](row, 0.3, 0.05, 0.8) == pytest.approx(1 - (0.09 - gap) ** 0.5 / 0.3, rel=1e-3)


def test_groups_are_listed_largest_first():
    table = pd.DataFrame({"feature": list("abcdef"), "kind": "word", "group": [*"aaccc", ""]})
    assert list(groups(table)["size"]) == [3, 2]


@pytest.mark.slow
def test_selecting_words_before_splitting_predicts_noise(corpus, splits):
    _, table = protocol.controls(corpus, splits.query("split <= 2"))
    assert table.groupby("selected")["r"].mean().idxmax() == "before splitting"


def test_id_neighbours_by_hand():
    labels = pd.DataFrame({"E/I": [0, 0.2, 0.9, 0.4, 0.6, 1]})
    parts = pd.DataFrame({"split": [1], "item": 2, "part": "test"})
    for nearest, mean in (4, 0.3), (1, 0.2), (5, 0.44):
        assert NOTEBOOK["id_neighbours"](labels, parts, nearest)["prediction"].tolist() == [pytest.approx(mean)]


@pytest.mark.filterwarnings("ignore::mbtilib.DataWarning")
def test_leads_begin_with_the_two_main_errors(corpus, splits):
    control = NOTEBOOK["id_neighbours"](corpus.soft, splits, 4)
    entries = mbtilib.score([control, control.assign(system="constant", prediction=0.5)], corpus).entries
    assert signal.leads(entries, "id-neighbours").index.tolist()[:2] == ["z_rmse", "s_rmse"]


def test_each_source_is_left_out_in_turn(corpus):
    tested = NOTEBOOK["one_source_out"](corpus).set_index("item")["split"]
    assert tested.equals(corpus.sources.map({"simulated-a": 1, "simulated-b": 2, "simulated-c": 3}))


def test_the_simulated_phrases_are_a_signal_on_every_trait(corpus, splits):
    assert signal.any_signal(corpus, splits, permutations=99)["p_value"].tolist() == [0.01] * 4


def test_the_t_test_over_reruns_and_a_shortcut_raise_the_most_false_alarms(splits):
    reruns, alarms = protocol.reruns([10], draws=100), protocol.false_alarms(splits, draws=40)
    assert reruns.loc[reruns["share"].idxmax(), "test"] == "t-test over reruns"
    assert alarms.loc[alarms["share"].idxmax(), "test"].startswith("shortcut")


def test_an_estimate_from_too_few_users_is_put_in_words_without_an_interval():
    assert mbtilib.stats.in_words(pd.Series({"estimate": 0.72, "low": np.nan, "high": np.nan})) == "0.72 (no interval)"
