"""Each control and statistic, on simulated data in which the claim that it supports is false, and in which it holds."""

import numpy as np
import pandas as pd
import pytest
from support import long

import mbtilib
from mbtilib import metrics
from mbtilib.core import graded
from mbtilib.labels import tables as label_tables
from mbtilib.labels.simulate import as_panel, graded_ratings, two_types
from mbtilib.labels.tables import pattern_labels
from mbtilib.study import quality, signal, soft_labels
from mbtilib.study.baseline_and_ceiling import noise_ceiling
from mbtilib.study.claims.soft_labels import beyond_the_controls

pytestmark = [pytest.mark.filterwarnings("ignore::mbtilib.errors.DataWarning"), pytest.mark.usefixtures("split_once")]
CUTS = np.tile([-1.2, 0, 1.2], (3, 1))


def continuum(slope, items=286, seed=0):
    rng = np.random.default_rng(seed)
    traits = rng.normal(size=items)
    return traits, as_panel(graded_ratings(traits, np.full(3, slope), CUTS, rng), 4, "E/I")


def types(weak, seed=1):
    return as_panel(two_types(286, 3, 4, 0.87, weak, np.random.default_rng(seed)), 4)


def test_the_histogram_is_not_flat_for_all_ratings_and_cannot_pick_out_unsure_types(counted):
    shares = soft_labels.controls(counted.fits["E/I"]).set_index("ratings")["share"]
    assert list(shares) == pytest.approx([0.55, 0.59, 0.56, 0.37, 0.14, 0], abs=0.02)


def test_the_check_of_figure_6_is_not_passed_by_dice_or_types_and_can_go_either_way():
    def status(panel):
        return beyond_the_controls(soft_labels.controls(mbtilib.paper_em(panel)))

    dice = as_panel(np.random.default_rng(5).integers(4, size=(286, 3)), 4)
    assert [status(each) for each in (dice, types(0.75), types(0))] == ["inconclusive", "inconclusive", "differs"]
    middling = mbtilib.graded_response(continuum(2.2)[1])  # labels that are not ranks can pass
    assert beyond_the_controls(soft_labels.controls(middling)) == "reproduced"


def test_inversions_by_hand_and_none_where_labels_follow_the_ratings(counted):
    pairs = label_tables.inversions(mbtilib.paper_em(long("1 1", "1 2", "2 1", "2 2", "2 _", "1 _")))
    assert len(pairs) == 6 and ("1 2", "2 1") not in set(zip(pairs["lower"], pairs["higher"], strict=True))
    for trait, expected in ("E/I", 0), ("S/N", 9), ("T/F", 10), ("J/P", 24):
        labels = pattern_labels(counted.fits[trait])
        codes = np.array([[counted.panels[trait].levels.index(x) for x in each.split()] for each in labels["pattern"]])
        soft = labels["soft_label"].to_numpy()
        plainly = ((codes[:, None] <= codes).all(axis=2) & (soft[:, None] > soft)).sum()
        assert label_tables.inversions(counted.fits[trait])["inverted"].sum() == plainly == expected
        assert not label_tables.inversions(mbtilib.graded_response(counted.panels[trait]))["inverted"].any()


def test_the_graded_intervals_cover_the_extremes_less_often():
    row = soft_labels.on_simulated().set_index(["population", "method"]).loc["normal", "graded"]
    assert row["outer_coverage"] + row["outer_coverage_margin"] < 0.95 and row["coverage"] > 0.9


@pytest.mark.parametrize("slope", [1.5, 8])
def test_the_ceiling_is_what_knowing_the_simulated_trait_scores(slope):
    traits, panel = continuum(slope, 4000)
    fit = mbtilib.paper_em(panel)
    labels = fit.table["soft_label"]
    expected = labels.groupby(np.digitize(traits, graded.NODES)).transform("mean")
    found = noise_ceiling(fit).set_index("metric")["value"]
    assert found["rmse"] == pytest.approx(metrics.rmse(labels, expected), rel=0.06)
    assert found["s_rmse"] == pytest.approx(metrics.s_rmse(labels, expected), rel=0.06)


def corpus_of(labels, cue, sources=2, seed=0):
    """Simulated users in the order given. `cue` is how often each writes the word that may carry a signal."""
    rng = np.random.default_rng(seed)
    filler = [f"w{n}" for n in range(60)]
    texts = [" ".join(rng.permutation([*rng.choice(filler, 40), *["zebra"] * int(n)])) for n in cue]
    source = np.arange(len(labels)) * sources // len(labels)
    return pd.DataFrame({"id": range(len(labels)), "text": texts, "E/I": labels, "source": source.astype(str)})


def test_the_permutation_test_keeps_its_level_even_if_the_source_shows_and_finds_a_signal():
    rng = np.random.default_rng(0)
    of_source = np.repeat([0, 5], 40)
    noise = {f"t{n}": rng.random(80) + of_source for n in range(100)}
    corpus = corpus_of(rng.random(80), of_source).drop(columns="E/I").assign(**noise)
    splits = mbtilib.split(corpus[["id", "text", "source"]])
    found = signal.any_signal(mbtilib.read_corpus(corpus, traits=list(noise)), splits, permutations=99)
    assert found["r"].min() > 0.5 and (found["p_value"] <= 0.05).mean() <= 0.1
    labels = rng.random(80)
    corpus = corpus_of(labels, 10 * labels)
    assert signal.any_signal(corpus, mbtilib.split(corpus), permutations=99)["p_value"][0] == 0.01


def test_cleaning_costs_only_what_was_leaked():
    rng = np.random.default_rng(0)
    poles = rng.integers(2, size=120)
    for leaks in True, False:
        corpus = corpus_of(poles, 4 * poles * (not leaks))
        corpus["text"] += [f". I am an {'EI'[pole * leaks]}NFP." for pole in poles]
        cleaned = mbtilib.clean(corpus, min_words=5).corpus
        raw = cleaned.with_posts([[text] for text in corpus["text"]])
        row = quality.before_and_after(raw, cleaned).set_index("stage").loc["cleaned"]
        assert (row["fall_low"] > 0) == leaks
        alone = quality.as_it_is(cleaned).set_index("trait").loc["E/I"]
        assert (alone["low"] > 50) != leaks  # only the second corpus has a cue that cleaning leaves
