"""The statistics of the notebook on the dataset, on simulated data in which the claims that they support are false.

The controls of the classifier are in `test_controls.py`, and that of the search for an order in `test_self_report.py`.
"""

import re

import numpy as np
import pandas as pd
import pytest
from support import defined_in

import mbtilib
from mbtilib.sources.corpus import read_corpus
from mbtilib.study import quality, self_report
from mbtilib.traits import DIMENSIONS

TRAITS = list(DIMENSIONS)
RATERS = ["A1", "A2", "A3"]
LEVELS = np.array(["E+", "E-", "I-", "I+"])


def from_notebook(name):
    return defined_in("01-quality.ipynb", seed=0)[name]


def ratings(on_pole, on_strength, users, rng):
    """Three raters' levels, from 0 to 3. Each gets a user's pole and strength right with the given chances."""
    second, strong = (
        (rng.random((users, 1)) < 0.5) ^ (rng.random((users, 3)) > right) for right in (on_pole, on_strength)
    )
    return np.where(second, 2 + strong, 1 - strong)


def panel_of(on_pole, on_strength, users):
    table = pd.DataFrame(LEVELS[ratings(on_pole, on_strength, users, np.random.default_rng(0))], columns=RATERS)
    return table.assign(trait="E/I", item=range(users)).melt(["item", "trait"], var_name="rater", value_name="rating")


def test_raters_who_toss_coins_score_75_percent_and_fail_the_gate():
    found = mbtilib.agreement(panel_of(0.5, 0.5, 2000))
    assert list(found.raters["accuracy"]) == pytest.approx([0.75] * 3, abs=0.03)
    assert found.gate["gate"][0] == "fail" and found.coefficients["low"][0] < 0 < found.coefficients["high"][0]


@pytest.mark.slow
def test_equal_agreement_on_pole_and_strength_lowers_kappa_on_the_levels_but_leaves_no_gap():
    panel = panel_of(0.85, 0.85, 2000)
    kappas = mbtilib.agreement(panel).coefficients.query("statistic == 'fleiss kappa'").set_index("on")
    assert kappas.loc["levels", "high"] < kappas.loc["poles", "low"]
    found = from_notebook("strength_and_gap")(panel)
    assert found.loc["gap", "low"] < 0 < found.loc["gap", "high"] and found.loc["strength", "low"] > 0


@pytest.mark.slow
def test_a_random_strength_shows_no_agreement_and_leaves_a_gap():
    found = from_notebook("strength_and_gap")(panel_of(0.85, 0.5, 286))
    assert found.loc["strength", "low"] < 0 < found.loc["strength", "high"] and found.loc["gap", "low"] > 0


@pytest.mark.slow
@pytest.mark.parametrize(("on_pole", "falls_short"), [(0.85, False), (0.7, True)])
def test_small_sources_miss_the_mark_by_chance_and_only_the_interval_tells(on_pole, falls_short):
    """The true kappa is 0.49 in the first case, and 0.16 in the second."""
    rng = np.random.default_rng(0)
    sources = [pd.DataFrame(LEVELS[ratings(on_pole, 0.7, 95, rng)], columns=RATERS) for _ in range(12)]
    wide = pd.concat([source.assign(source=n) for n, source in enumerate(sources)], ignore_index=True)
    within = from_notebook("gate_by_source")(wide.assign(trait="E/I", item=wide.index), 0.8, 0.45)
    assert (within["kappa"] <= 0.45).sum() >= 2 and (within["high"] < 0.45).any() == falls_short


@pytest.mark.parametrize("copied", [True, False])
def test_agreement_with_self_report_cannot_tell_raters_who_copy_it_from_raters_who_never_saw_it(copied):
    rng = np.random.default_rng(0)
    trait = rng.normal(size=(4000, 4))
    claimed = trait + rng.normal(0, 0.2, trait.shape) > 0
    rated = claimed ^ (rng.random(trait.shape) < 0.09) if copied else trait + rng.normal(0, 0.2, trait.shape) > 0
    kept, changed = (rated == claimed).mean(), (rated != claimed).any(axis=1).mean()
    assert kept == pytest.approx(0.91, abs=0.01) and kept == pytest.approx((1 - changed) ** (1 / 4), abs=0.005)
    assert 1 - changed <= kept <= 1 - changed / 4


def test_labels_that_ignore_self_report_are_nearly_all_counted_as_new_and_share_little_variance_with_it():
    soft = pd.DataFrame(np.random.default_rng(0).random((96, 4)), columns=TRAITS)
    corpus = read_corpus(soft.round().assign(source="a", text="x"), id="row")
    inferred = self_report.orders(corpus)
    assert self_report.relabelled(corpus, inferred)["fewest"][0] > 0.6 * 96
    types = inferred.query("order == 1")[TRAITS]
    assert 0 < (types.corrwith(soft) ** 2).mean() < 0.2  # not 0, because the types were chosen to fit the labels


def test_the_searches_find_nothing_in_innocent_text():
    texts = ["I am an introspective intern with extra verve.", "My sister is an ESTJ."]
    corpus = read_corpus(pd.DataFrame({"type": "INFP", "posts": texts}))
    assert list(quality.users_matching(corpus.texts, quality.SEARCHES)) == [1, 0, 0, 0]


@pytest.mark.parametrize(
    ("text", "matches"),
    [
        ("I'm a pretty big introvert", True),
        ("As an extravert, I talk", True),
        ("My brother is an introvert", False),
        ("I am tired. Extroverts never are", False),
        ("Being introverted, I stayed in", False),  # the rule's two kinds of error
        ("He comes across as an introvert", True),
    ],
)
def test_the_rule_for_describing_oneself(text, matches):
    assert bool(re.search(quality.SEARCHES["a phrase like I am an introvert"], text)) == matches
