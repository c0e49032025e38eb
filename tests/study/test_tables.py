"""The tables that the notebooks get from the library, on cases that can be worked by hand."""

import numpy as np
import pandas as pd
import pytest
from support import predictions

import mbtilib
from mbtilib.sources.corpus import read_corpus
from mbtilib.study import protocol, quality


def test_own_types_are_found_in_any_case():
    corpus = read_corpus(pd.DataFrame({"type": ["INFP", "ESTJ"], "posts": ["us infps", "not an INFP"]}))
    assert quality.naming_own_type(corpus) == 0.5


def test_ranking_takes_the_test_over_all_traits():
    truth = np.linspace(0, 1, 30)
    corpus = pd.DataFrame({"id": range(30), "text": "x", "E/I": truth, "T/F": truth})
    table = pd.concat([predictions(corpus, "E/I", 0.1 + 0.8 * truth), predictions(corpus, "T/F", 0.4)])
    tests = mbtilib.compare(table, corpus, against="constant")
    row = tests.query("trait == 'mean'").iloc[0]
    assert list(protocol.ranking(mbtilib.score(table, corpus), tests)["p_value"]) == [row["p_value"]]
    gap = (1.96 + 0.8416) * (row["high"] - row["low"]) / 2 / 2.0452
    assert protocol.detectable_error(row, 0.3) == pytest.approx(1 - (0.09 - gap) ** 0.5 / 0.3, rel=1e-3)


def test_groups_are_listed_largest_first():
    table = pd.DataFrame({"feature": list("abcdef"), "kind": "word", "group": [*"aaccc", ""]})
    assert list(protocol.groups(table)["size"]) == [3, 2]
