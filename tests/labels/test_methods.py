import json

import numpy as np
import pandas as pd
import pytest
from command import cli
from scipy.optimize import approx_fprime
from support import long

import mbtilib
from mbtilib import DataWarning, InputError, caller, dawid_skene, graded_response, softlabels
from mbtilib.core import graded
from mbtilib.labels import checks
from mbtilib.labels.methods import METHODS
from mbtilib.labels.panels import one_panel
from mbtilib.labels.simulate import graded_ratings, ratings_table
from mbtilib.study import soft_labels

pytestmark = pytest.mark.filterwarnings("ignore::mbtilib.errors.DataWarning")
SLOPES, CUTS = np.array([2.5, 1.2, 1.8, 2.0]), np.array([[-1, 0, 1], [-1.5, 0.3, 1.2], [-0.5, 0, 2], [-2, -1, 0.5]])
every_method = pytest.mark.parametrize("method", METHODS)


def simulated(items, seed=0):
    rng = np.random.default_rng(seed)
    traits = rng.normal(size=items)
    return traits, ratings_table(graded_ratings(traits, SLOPES, CUTS, rng), range(4)).astype({"rating": int})


def test_one_round_of_dawid_skene_by_hand():
    # Vote shares of level 0 are 1, 1/2 and 0. So r0 says 0 to class 0 always and to class 1 a third of the time,
    # and r1 says 1 to class 1 always and to class 0 a third of the time.
    found = dawid_skene(long("0 0", "0 1", "1 1"), max_iter=1, tol=0, smoothing=0)
    np.testing.assert_allclose(found.confusion, [[1, 0], [1 / 3, 2 / 3], [2 / 3, 1 / 3], [0, 1]])
    np.testing.assert_allclose(found.posteriors, [[1, 0], [0.5, 0.5], [0, 1]], atol=1e-12)
    assert found.log_likelihood == pytest.approx(3 * np.log(1 / 3))


@pytest.mark.parametrize("seed", range(3))
def test_dawid_skene_equals_plain_loops_and_never_loses_likelihood(seed):
    table = simulated(40, seed)[1].sample(frac=0.8, random_state=seed)
    found = dawid_skene(table, max_iter=8, tol=0, smoothing=0.5)
    belief = {item: np.bincount(part, minlength=4) / len(part) for item, part in table.groupby("item")["rating"]}
    for _ in range(8):
        counts = {rater: np.full((4, 4), 0.5) for rater in table["rater"]}
        for item, rater, rating in table.itertuples(index=False):
            counts[rater][:, rating] += belief[item]
        belief = dict.fromkeys(belief, sum(belief.values()) + 0.5)
        for item, rater, rating in table.itertuples(index=False):
            belief[item] = belief[item] * counts[rater][:, rating] / counts[rater].sum(axis=1)
        belief = {item: each / each.sum() for item, each in belief.items()}
    np.testing.assert_allclose(found.posteriors, [belief[item] for item in found.posteriors.index])
    history = dawid_skene(table, max_iter=300, tol=0, smoothing=0).history
    assert len(history) == 300 and history["log_likelihood"].diff().min() > -1e-12


def test_the_1979_example(other_data):
    expected = json.loads((other_data / "agreement/expected.json").read_text())["dawid_skene_1979"]
    found = dawid_skene(other_data / "agreement/dawid_skene_1979.csv", repeats="all")  # one observer rated three times
    np.testing.assert_allclose(found.priors, expected["marginals"], atol=0.006)
    np.testing.assert_allclose(found.confusion.loc["1"], expected["observer1_true_by_observed"], atol=0.015)
    assert list(found.posteriors.idxmax(axis=1)[:6]) == expected["class_patients_1_to_6"]


# crowd-kit's accuracies, as measured by benchmarks/labels.py.
@pytest.mark.parametrize(("name", "reference"), [("bluebird", 0.8889), ("rte", 0.9275), ("web", 0.8292)])
def test_accuracy_on_real_crowds(other_data, name, reference):
    ratings = pd.read_csv(other_data / f"crowd/{name}_crowd.txt", sep="\t", names=["item", "rater", "rating"])
    truth = pd.read_csv(other_data / f"crowd/{name}_truth.txt", sep="\t", header=None, index_col=0)[1]
    assert (dawid_skene(ratings).posteriors.idxmax(axis=1)[truth.index] == truth).mean() > reference - 0.005


def test_the_stopping_rule_does_not_tighten_with_size():
    table = simulated(200)[1]
    tenfold = pd.concat(table.assign(item=table["item"] + 200 * n) for n in range(10))
    assert len(dawid_skene(table, smoothing=0).history) == len(dawid_skene(tenfold, smoothing=0).history)
    with pytest.warns(DataWarning, match="stopped without converging after 2"):
        assert not dawid_skene(table, max_iter=2).converged


def test_graded_gradient_matches_finite_differences():
    patterns = one_panel(simulated(60)[1]).patterns
    start = graded._start(patterns)
    at, rest = (
        start.ravel() + np.random.default_rng(0).normal(0, 0.3, start.size),
        (start, patterns, graded.density("bimodal"), None),
    )
    np.testing.assert_allclose(
        graded._loss(at, *rest)[1], approx_fprime(at, lambda x: graded._loss(x, *rest)[0]), atol=1e-5
    )


def test_graded_recovers_raters_and_covers_the_truth():
    traits, table = simulated(6000)
    found = graded_response(table)
    np.testing.assert_allclose(found.raters, np.column_stack([SLOPES, CUTS]), atol=0.17)
    assert pd.Series(traits).between(found.table["score_low"], found.table["score_high"]).mean() == pytest.approx(
        0.95, abs=0.01
    )
    truth = pd.Series(graded.expected_rating(traits, SLOPES, CUTS))
    assert found.share_between(0.4, 0.6) == pytest.approx(truth.between(0.4, 0.6).mean(), abs=0.02)


@every_method
def test_spelling_and_order_of_rows_do_not_matter_and_reversing_mirrors(method):
    table = simulated(80)[1].sample(frac=0.9, random_state=0)

    def labels(names, rows=table, **options):
        renamed = rows.assign(rating=rows["rating"].map(dict(enumerate(names))))
        return softlabels(renamed, method=method, **options).set_index("item")["soft_label"].sort_index()

    expected = labels(range(4))
    for names in [-3, -1, 1, 3], ["e+", " E- ", "I−", "i +"]:
        np.testing.assert_allclose(labels(names, table[::-1]), expected, atol=1e-4)
    np.testing.assert_allclose(labels(["8,5", "9", "9.5", "10"], scale=(8.5, 10)), expected, atol=1e-4)
    np.testing.assert_allclose(
        labels("wxyz", levels="z,y,x,w"), 1 - expected, atol=0.03 if method == "graded" else 1e-9
    )


@every_method
@pytest.mark.parametrize(
    ("items", "warning"),
    [
        (["1", "2", "4"], "no item has two raters"),
        (["1 1", "4 4", "2 2"], "never disagree"),
        (["2 2", "2 2"], "every rating is the same"),
        (["1 2", "2 2", "1 1"], "one pole"),
    ],
)
def test_weak_ratings_give_a_reason_and_finite_labels(method, items, warning):
    with pytest.warns(DataWarning, match=warning):
        assert softlabels(long(*items), method=method, levels="1,2,3,4")["soft_label"].between(0, 1).all()


@every_method
def test_2000_ratings_of_one_item_and_an_unused_level(method):
    table = softlabels(long("5 4 " * 1000, "1 2 1", "2 2 _", "5 _ 4"), method=method, levels="1,2,3,4,5")
    assert np.isfinite(table.select_dtypes("number")).all(axis=None)
    assert list(table["hard_label"]) == ["high", "low", "low", "high"] and table["ratings"][0] == 2000


def test_booleans_read_as_two_levels():
    table = simulated(50)[1]
    found = [
        dawid_skene(table.assign(rating=(table["rating"] > 1).astype(kind))).posteriors for kind in (bool, int, str)
    ]
    assert all(np.allclose(each, found[0]) for each in found)


def test_size_limit(monkeypatch):
    monkeypatch.setattr(checks, "MAX_CELLS", 10)
    with pytest.raises(InputError, match="limit of 10 cells"):
        graded_response(simulated(20)[1])


def test_comparisons(counted):
    scores = soft_labels.on_simulated(draws=2).set_index(["method", "population"])
    assert scores.loc["graded", "coverage"].between(0.88, 0.99).all() and scores.loc["paper", "coverage"].isna().all()
    dice = one_panel(ratings_table(np.random.default_rng(0).integers(4, size=(400, 3)), range(4)))
    assert (soft_labels.on_held_out(dice)["low"] < 0).all()  # a hidden rating must not reach the fit
    assert (soft_labels.on_held_out(counted.panels["T/F"])["low"] > 0).all()
    compared = soft_labels.populations(simulated(3000)[1]).query("ratings == 'real'")
    assert compared.set_index("population")["estimate"].idxmax() == "normal"


def test_commands(tmp_path):
    (path := tmp_path / "r.csv").write_text("item;R1;R2;R3;R4\n007;lo;lo;mid;lo\n7;hi;mid;hi;\n=1+1;mid;hi;lo;mid\n")
    done = cli("softlabels", path, "--levels", "lo,mid,hi", "--method", "graded")
    assert [line.split(",")[0] for line in done.stdout.splitlines()] == ["item", "007", "7", "'=1+1"]
    assert "4 raters" in done.stderr and "1 of 12 ratings are missing" in done.stderr
    assert "also an input" in cli("softlabels", path, "--levels", "lo,mid,hi", "--out", path).stderr
    done = cli("agreement", path, "--levels", "lo,mid,hi", "--out", tmp_path / "gate")
    assert "fail" in done.stdout and pd.read_csv(tmp_path / "gate/recheck.csv")["item"][0] == "'=1+1"


def test_the_release_through_the_public_function(release, real):
    table = mbtilib.softlabels(release / "dataset/mbtibench.jsonl", method="paper").pivot(
        index="item", columns="trait", values="soft_label"
    )
    np.testing.assert_allclose(table.reindex_like(real.corpus.soft), real.corpus.soft, rtol=0, atol=1e-12)


@every_method
def test_shares_of_the_scale_add_up(method):
    found = METHODS[method](simulated(200)[1])
    assert found.share_between(0, 1) == pytest.approx(1) and found.share_between(2, 3) == 0
    assert found.share_between(0, 0.4) + found.share_between(0.4, 1) == pytest.approx(1)


def test_dawid_skenes_share_is_that_of_its_classes():
    found = dawid_skene(simulated(200)[1])
    assert found.share_between(1 / 3, 2 / 3) == pytest.approx(found.posteriors[[1, 2]].sum(axis=1).mean())


@pytest.mark.parametrize("method", ["dawid-skene", "graded"])
def test_a_long_fit_tells_of_its_progress(method, monkeypatch):
    monkeypatch.setattr(caller, "QUIET_FOR", -1)
    lines = []
    with caller.listening(lines.append):
        found = METHODS[method](simulated(200)[1])
    assert len(lines) == len(found.history)


@pytest.mark.parametrize("method", ["dawid-skene", "graded"])
def test_blocks_of_patterns_give_what_one_block_gives(method, monkeypatch):
    whole = METHODS[method](simulated(200)[1]).table
    monkeypatch.setattr("mbtilib.core.patterns._BLOCK", 7)
    pd.testing.assert_frame_equal(METHODS[method](simulated(200)[1]).table, whole)
