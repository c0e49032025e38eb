import numpy as np
import pandas as pd
import pytest

from mbtilib.sources.corpus import read_corpus
from mbtilib.study import self_report
from mbtilib.traits import DIMENSIONS

TRAITS = list(DIMENSIONS)


def simulated(flipped):
    """Sources in two runs, two users short, and whole. A share of the letters is changed, as raters might."""
    rng = np.random.default_rng(0)
    types = rng.permutation(self_report.TYPES)
    first_run = rng.integers(2, 5, 16)
    parts = {
        "a": np.vstack([types.repeat(first_run, axis=0), types.repeat(6 - first_run, axis=0)]),
        "b": np.delete(types.repeat(6, axis=0), [20, 50], axis=0),
        "c": types.repeat(6, axis=0),
    }
    own = pd.concat({name: pd.DataFrame(part, columns=TRAITS) for name, part in parts.items()}).reset_index(0)
    rated = (own[TRAITS] + (rng.random((286, 4)) < flipped)) % 2
    return own[TRAITS].to_numpy(), read_corpus(
        rated.assign(source=own["level_0"], text="x").reset_index(drop=True), id="row"
    )


def test_a_simulated_order_is_recovered_and_a_shuffled_one_is_not():
    own, corpus = simulated(0)
    assert (self_report.orders(corpus)[TRAITS].to_numpy() == own).all()
    own, corpus = simulated(0.09)
    inferred = self_report.orders(corpus)
    assert (inferred.query("order == 1")[TRAITS].to_numpy() == own).mean() > 0.98
    truly = (corpus.hard != own).any(axis=1).groupby(corpus.sources).sum()
    counts = self_report.relabelled(corpus, inferred).set_index("source")
    assert ((counts["fewest"] - 3 <= truly) & (truly <= counts["most"] + 3)).all()
    shuffled = self_report.orders(corpus, shuffle=0).query("order == 1").set_index("item")[TRAITS]
    assert (shuffled == corpus.hard.loc[shuffled.index]).mean(axis=None) < 0.7


def test_table_3_is_settled_for_two_sources(real):
    counts = self_report.relabelled(real.corpus, real.self_reported)
    assert list(counts["source"]) == ["kaggle", "pandora", "twitter"]
    assert counts[["users", "orders", "fewest", "most"]].to_numpy().tolist() == [
        [96, 64, 27, 30],
        [94, 1, 28, 28],
        [96, 1, 28, 28],
    ]


def test_the_inference_against_the_linked_users(real, other_data):
    known = read_corpus(other_data / "kaggle/mbtibench_before_cleaning.jsonl").hard
    guessed = real.self_reported[real.self_reported["item"].isin(known.index)]
    hits = (guessed[TRAITS] == known.loc[guessed["item"]].to_numpy()).all(axis=1).groupby(guessed["order"]).sum()
    assert (len(known), hits.min(), hits.max(), (hits == 64).sum()) == (64, 57, 64, 4)
    fitting = real.self_reported[real.self_reported["order"].isin(hits.index[hits == 64])]
    assert list(self_report.relabelled(real.corpus, fitting).loc[0, ["fewest", "most"]]) == [28, 29]
    assert (known == real.corpus.hard.loc[known.index]).mean(axis=None) == pytest.approx(0.91, abs=0.005)
