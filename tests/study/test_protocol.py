"""The analyses of the notebook on the protocol, on small cases and on the simulated corpus."""

import pandas as pd
import pytest

import mbtilib
from mbtilib.study import protocol, signal
from mbtilib.study.exhibits import wording

pytestmark = pytest.mark.usefixtures("split_once")


@pytest.fixture(scope="module")
def corpus(counted):
    """Simulated users, with phrases that follow the traits."""
    return counted.corpus


@pytest.fixture(scope="module")
def splits(corpus, split_once):
    return mbtilib.split(corpus)


def test_the_ranking_has_each_systems_test_against_the_constant():
    corpus = pd.DataFrame({"item": list("abcdef"), "text": "x", "E/I": [0, 0.2, 0.4, 0.6, 0.8, 1]})
    guess = pd.DataFrame({"item": list("abcdef"), "E/I": [0.1, 0.1, 0.4, 0.6, 0.9, 0.9]})
    tests = mbtilib.compare(guess, corpus, against="constant", untrained="system")
    assert protocol.ranking(mbtilib.score(guess, corpus), tests)["p_value"].round(2).tolist() == [0.05]


def test_every_binning_is_scored(corpus, splits):
    guess = splits.query("part == 'test'").assign(system="constant", trait="E/I", prediction=0.5)
    table = protocol.by_binning(mbtilib.score(guess, corpus).entries)
    assert table["bins"].unique().tolist() == ["release", "nine", "ten"]


def test_the_detectable_fall_in_error():
    assert round(protocol.detectable_error(pd.Series({"estimate": -0.01, "statistic": -4.0}), 0.3), 2) == 0.04


@pytest.mark.slow
def test_selecting_words_before_splitting_predicts_noise(corpus, splits):
    _, table = protocol.controls(corpus, splits.query("split <= 2"))
    assert table.groupby("selected")["r"].mean().idxmax() == "before splitting"


def test_id_neighbours_by_hand():
    corpus = pd.DataFrame({"item": range(6), "text": list("abcdef"), "E/I": [0, 0.2, 0.9, 0.4, 0.6, 1]})
    table = signal.id_neighbours(corpus, pd.DataFrame({"split": [1], "item": 2}))
    assert table["prediction"].round(2).tolist() == [0.3]


@pytest.mark.filterwarnings("ignore::mbtilib.DataWarning")
def test_leads_begin_with_the_two_main_errors(corpus, splits):
    control = signal.id_neighbours(corpus, splits)
    entries = mbtilib.score([control, control.assign(system="constant", prediction=0.5)], corpus).entries
    assert signal.leads(entries, "id-neighbours")["metric"].tolist()[:2] == ["z_rmse", "s_rmse"]


def test_each_source_is_left_out_in_turn(corpus):
    sources = signal.across_sources(corpus).entries["source"]
    assert sources.unique().tolist() == ["simulated-a", "simulated-b", "simulated-c"]


def test_the_simulated_phrases_are_a_signal_on_every_trait(corpus, splits):
    assert signal.any_signal(corpus, splits, permutations=99)["p_value"].tolist() == [0.01] * 4


def test_the_t_test_over_reruns_and_a_shortcut_raise_the_most_false_alarms(splits):
    reruns, alarms = protocol.reruns([10], draws=100), protocol.false_alarms(splits, draws=40)
    assert reruns.loc[reruns["share"].idxmax(), "test"] == "t-test over reruns"
    assert alarms.loc[alarms["share"].idxmax(), "test"].startswith("shortcut")


def concluded(name, **values):
    return wording.entry("protocol", "conclusion", name).fill({"parameters": {"corpus": ""}} | values)


@pytest.mark.parametrize(
    ("p_value", "p_holm", "ending"),
    [
        (0.001, 0.03, "even after the correction."),
        (0.01, 0.3, "but not after the correction."),
        (0.2, 1, "does not show a difference between the two."),
    ],
)
def test_the_verdict_follows_the_p_values(p_value, p_holm, ending):
    row = pd.Series({"value": 2.6, "low": 2.5, "high": 2.7, "constant": 2.8, "p_value": p_value, "p_holm": p_holm})
    assert concluded("baseline", system="stack", metric="s_rmse", row=row, tests=30, best_llm=None).endswith(ending)


@pytest.mark.parametrize("low", [-0.1, 0.1])
def test_the_signal_is_said_to_travel_only_if_every_source_is_ordered(low):
    table = pd.DataFrame({"source": ["a", "b"], "r": 0.3, "low": [0.2, low], "high": 0.5, "largest_shift": 0.1})
    lead = pd.Series({"estimate": 0, "low": -0.1, "high": 0.1})
    text = concluded("sources-ranking", table=table, shifted=lead, unshifted=lead - 0.1 - low)
    assert ("signal travels" in text) == ("hides the stack's lead" in text) == (low > 0)


@pytest.mark.parametrize("high", [-0.1, 0.1])
def test_a_leak_is_named_only_if_the_whole_interval_favours_the_control(high):
    control = pd.Series({"value": 2.3, "low": 2.2, "high": 2.4})
    leak = pd.Series({"estimate": -0.3, "low": -0.6, "high": high})
    text = concluded("id-neighbours", metric="s_rmse", control=control, leak=leak, beaten=pd.Series([True, False]))
    assert ("order leaks the labels" in text) == (high < 0) and "ahead of 1 of the 2" in text
