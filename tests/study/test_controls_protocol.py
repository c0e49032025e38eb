"""The statistics of the notebook on the protocol, on simulated data in which what they would support is false."""

import numpy as np
import pandas as pd
import pytest
from support import defined_in, mostly_slow

import mbtilib
from mbtilib import stats
from mbtilib.core.stats import binomial, paired_t
from mbtilib.study import signal

pytestmark = [pytest.mark.filterwarnings("ignore::mbtilib.errors.DataWarning"), pytest.mark.usefixtures("split_once")]
NOTEBOOK = defined_in("05-protocol.ipynb")


def corpus_of(labels, cue):
    """Simulated users of two sources. `cue` is how often each writes the word that may carry a signal."""
    rng = np.random.default_rng(0)
    filler = ["the", "you", "we", "not", "never", *(f"w{n}" for n in range(30))]
    texts = [" ".join(rng.permutation([*rng.choice(filler, 40), *["zebra"] * int(n)])) for n in cue]
    source = np.repeat(["a", "b"], len(cue) // 2)
    return mbtilib.read_corpus(pd.DataFrame({"id": range(len(cue)), "text": texts, "source": source, **labels}))


def across_sources(corpus):
    held_out = NOTEBOOK["one_source_out"](corpus)
    trained = mbtilib.baseline(corpus, splits=held_out).query("system in ['constant', 'stack+traits']")
    return mbtilib.score(trained, corpus, splits=held_out)


def test_only_the_control_gains_from_the_order_of_rows_and_only_where_it_leaks():
    corpus = corpus_of({"E/I": np.linspace(0, 1, 120), "source": "a"}, np.zeros(120))
    splits = mbtilib.split(corpus).query("split <= 4")
    trained = mbtilib.baseline(corpus, splits=splits)
    control = NOTEBOOK["id_neighbours"](corpus.soft, splits, 4)
    board = mbtilib.score([trained, control], corpus, splits=splits).leaderboard("rmse")
    gains = 1 - board.set_index("system").eval("value / constant")
    assert gains.pop("id-neighbours") > 0.9 and gains.max() < 0.03

    rows = corpus.users.sample(frac=1, random_state=0)
    names = dict(zip(rows.index, map(str, range(120)), strict=True))
    mixed = mbtilib.read_corpus(rows.rename(names).reset_index())
    splits = splits.assign(item=splits["item"].map(names))
    again = trained.assign(item=trained["item"].map(names)).merge(
        mbtilib.baseline(mixed, splits=splits), on=["system", "item", "split"]
    )
    assert len(again) == len(trained) and np.allclose(again["prediction_x"], again["prediction_y"], atol=1e-6)
    control = NOTEBOOK["id_neighbours"](mixed.soft, splits, 4)
    assert mbtilib.score(control, mixed, splits=splits).leaderboard("rmse").eval("value > constant").item()


def test_the_control_on_the_release(real):
    control = NOTEBOOK["id_neighbours"](real.corpus.soft, mbtilib.split(real.corpus), 4)
    assert round(mbtilib.score(control, real.corpus).leaderboard()["value"][0], 2) == 2.27


def test_leads_are_paired_and_doubled():
    truth, guess = np.random.default_rng(0).random((2, 400))
    corpus = pd.DataFrame({"id": range(400), "text": [f"post {n}" for n in range(400)], "E/I": truth})
    table = pd.DataFrame({"item": range(400), "trait": "E/I", "prediction": guess, "system": "a"})
    entries = mbtilib.score([table, table.assign(system="constant", prediction=0.5)], corpus).entries
    expected = stats.paired_t(abs(guess - truth), abs(0.5 - truth), inflation=4)[["estimate", "low", "high"]]
    assert list(signal.leads(entries, "a").loc["mae"]) == pytest.approx(list(expected), abs=0.006)


@pytest.mark.parametrize("travels", [True, False])
def test_a_cue_that_means_the_opposite_in_another_source_does_not_travel(travels):
    labels = np.random.default_rng(0).random(120)
    corpus = corpus_of({"E/I": labels}, 10 * np.where(travels or np.arange(120) < 60, labels, 1 - labels))
    entries = across_sources(corpus).entries
    lead = signal.leads(entries, "stack+traits").loc["rmse"]
    assert (lead["high"] < 0) == travels and (lead["low"] > 0) != travels
    assert entries.groupby("split")["item"].nunique().tolist() == [60, 60]


@pytest.mark.parametrize("cause", mostly_slow(["style", "noise"]))
def test_a_model_sides_with_raters_who_are_always_wrong_if_they_follow_style(counted, cause):
    rng = np.random.default_rng(0)
    corpus = counted.corpus
    own = pd.DataFrame(rng.integers(2, size=corpus.soft.shape), corpus.soft.index, corpus.soft.columns)
    sway = corpus.soft.rank(pct=True) if cause == "style" else rng.random(own.shape)  # these labels show in the text
    rated = corpus.with_labels(0.2 * own + 0.8 * sway)
    sides = signal.siding_with_raters(rated, mbtilib.split(corpus).query("split <= 4"), own, draws=99).set_index(
        "labels"
    )
    assert (sides.loc["real", "low"] > 0.5) == (sides.loc["noise", "p_value"] < 0.05) == (cause == "style")
    assert sides.loc["irrelevant style", "estimate"] > sides.loc["noise", "estimate"]
    assert sides.loc["noise", "low"] < 0.5 < sides.loc["noise", "high"]


@pytest.mark.slow
@pytest.mark.parametrize("travels", [True, False])
def test_a_shift_hides_only_a_lead_that_the_order_of_the_users_has_earned(travels):
    rng = np.random.default_rng(0)
    labels, other = rng.random((2, 160))
    corpus = corpus_of({"E/I": labels}, 10 * (labels if travels else other) + np.repeat([0, 8], 80))
    across = across_sources(corpus)
    ordered = across.table.query("system == 'stack+traits' and metric == 'pearson_r' and split != 'mean'")
    assert (ordered["low"] > 0).tolist() == [travels] * 2
    entries = across.entries
    moved = NOTEBOOK["without_shifts"](entries, corpus.soft).drop(columns="shift")
    level = mbtilib.score(moved, corpus, splits=moved[["split", "item"]].drop_duplicates())
    shifted, unshifted = (signal.leads(each, "stack+traits") for each in (entries, level.entries))
    assert shifted.loc["s_rmse", "high"] >= 0 and (unshifted.loc["s_rmse", "high"] < 0) == travels


@pytest.fixture(scope="module")
def unrelated():
    """The stack's scores and tests where the text says nothing of the labels."""
    rng = np.random.default_rng(0)
    corpus = corpus_of(dict(zip(["E/I", "S/N", "T/F", "J/P"], rng.random((4, 160)), strict=True)), 10 * rng.random(160))
    splits = mbtilib.split(corpus)
    trained = mbtilib.baseline(corpus, splits=splits).query("system in ['constant', 'stack+traits']")
    tests = mbtilib.compare(trained, corpus, splits=splits, against="constant")
    return mbtilib.score(trained, corpus, splits=splits), tests


@pytest.mark.slow
def test_without_a_signal_the_stack_leads_on_no_error_and_orders_nobody(unrelated):
    scores, tests = unrelated
    lead = signal.leads(scores.entries, "stack+traits")
    assert (lead.loc[["s_rmse", "s_mae", "rmse", "mae"], "high"] > 0).all() and lead.loc["pole_accuracy", "low"] < 0
    means = scores.summary.query("system == 'stack+traits' and trait == 'mean'").set_index("metric")
    assert means.loc["pearson_r", "low"] < 0 and means.loc["auc", "low"] < 0.5
    assert tests.query("trait == 'mean'")["p_value"].item() > 0.05


@pytest.mark.slow
def test_a_lead_in_macro_f1_over_the_constant_needs_no_signal():
    truth, guess = np.random.default_rng(0).random((2, 286))
    table = pd.DataFrame({"item": range(286), "trait": "E/I", "prediction": guess, "system": "guess"})
    corpus = corpus_of({"E/I": truth}, np.zeros(286))
    entries = mbtilib.score([table, table.assign(system="constant", prediction=0.4)], corpus).entries
    assert signal.leads(entries, "guess").loc["macro_f1", "low"] > 0


@pytest.mark.parametrize("lead", [0, 0.09])
def test_the_power_is_how_often_the_exact_test_of_one_round_rejects(lead):
    from_each = np.random.default_rng(0).multinomial(300, [(0.29 + lead) / 2, (0.29 - lead) / 2, 0.71], size=4000)
    rejected = binomial(from_each[:, 0], from_each[:, 1], 300).p_value < 0.05
    assert rejected.mean() == pytest.approx(stats.power(300, 0.29, lead), abs=0.02)
    assert (rejected.mean() < 0.05) == (lead == 0)


def test_the_detectable_fall_in_error_is_found_four_times_in_five_and_no_fall_seldom():
    noise = np.random.default_rng(0).normal(0, 0.05, (2000, 286))
    fall = NOTEBOOK["detectable_fall"](pd.Series({"estimate": 0.05, "statistic": np.sqrt(286)}), 0.3, 0.05, 0.8)
    for gap, share in (0, 0.05), (0.3**2 * (1 - (1 - fall) ** 2), 0.8):
        assert (paired_t(noise - gap).p_value < 0.05).mean() == pytest.approx(share, abs=0.03)
