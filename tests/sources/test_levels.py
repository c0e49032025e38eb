"""The scale that a set of ratings is on."""

import pandas as pd
import pytest
from support import long

import mbtilib
from mbtilib import DataWarning, InputError

pytestmark = pytest.mark.filterwarnings("ignore::mbtilib.DataWarning")


def test_numbers_lie_at_their_values_and_listed_levels_evenly():
    slider = pd.DataFrame({"item": list("wxyz"), "r1": [0, 10, 15, 90], "r2": [5, 12, 20, 100]})
    table = mbtilib.softlabels(slider, scale=(0, 100))
    assert list(table["soft_label"]) == pytest.approx([0.025, 0.11, 0.175, 0.95])
    assert list(table["hard_label"]) == ["low", "low", "low", "high"]
    assert mbtilib.softlabels(slider, method="graded", scale="0,100")["soft_label"][2] < 0.5
    listed = mbtilib.softlabels(slider, method="vote", levels=[0, 5, 10, 12, 15, 20, 90, 100])
    assert listed["soft_label"][2] == pytest.approx(4.5 / 7)


def test_reversed_levels_keep_their_letters():
    table = pd.DataFrame({"item": [1, 2], "trait": "E/I", "r1": ["E+", "I+"], "r2": ["E+", "I-"]})
    with pytest.warns(DataWarning, match="0 stands for I"):
        assert list(mbtilib.softlabels(table, method="vote", levels="I+,I-,E-,E+")["hard_label"]) == ["E", "I"]


@pytest.mark.parametrize(("cells", "levels"), [("NNYN", "n < y"), ("PFPP", "F, P"), ("+-0-", "- < 0 < +")])
def test_letters_and_signs_of_other_scales(cells, levels):
    table = pd.DataFrame({"item": range(4), "r1": list(cells), "r2": list(cells)})
    assert f"levels {levels};" in mbtilib.softlabels(table, method="vote").attrs["report"]


@pytest.mark.parametrize("code", [-99, -1, 9, 999])
def test_a_code_for_a_missing_rating_is_named(code):
    table = pd.DataFrame({"item": range(5), "r1": [code, 2, 3, 4, 5], "r2": [1, 2, 3, 4, code]})
    with pytest.raises(InputError, match=f": {code} lies far"):
        mbtilib.softlabels(table, method="vote")


def test_a_listed_level_may_hold_a_comma():
    table = pd.DataFrame({"item": [1, 2], "votes": ["Yes, very", "No, No"]})
    labels = mbtilib.softlabels(table, method="vote", rater="none", rating="votes", levels=["No", "Yes, very"])
    assert labels["soft_label"].tolist() == [1, 0] and labels["ratings"].tolist() == [1, 2]


@pytest.mark.parametrize("items", [("none mild", "mild mild"), ("1 None", "2 3"), ("yes NONE", "no no"), ("E+ none",)])
def test_none_stops_until_the_levels_are_listed(items):
    with pytest.raises(InputError, match="level or a missing rating"):
        mbtilib.agreement(long(*items))


def test_listed_levels_say_whether_none_is_one():
    counts = long("none none 3", "1 None 2")
    assert list(mbtilib.softlabels(counts, levels="none,1,2,3")["soft_label"]) == pytest.approx([1 / 3, 1 / 3])
    assert list(mbtilib.softlabels(counts, levels="1,2,3")["soft_label"]) == [1, 0.25]
    feelings = long("none joy", "fear fear")
    assert list(mbtilib.softlabels(feelings, levels="joy,fear,none", unordered=True)["prob_none"]) == [0.5, 0]


def test_numbers_may_be_categories():
    assert list(mbtilib.softlabels(long("3 7", "7 7", "9 3"), unordered=True)["prob_7"]) == [0.5, 1, 0]


@pytest.mark.parametrize(("yes", "no"), ["TF", "SN"])
def test_letters_that_also_mean_yes_and_no_need_their_trait_or_their_levels(yes, no):
    table = long(f"{yes} {yes}", f"{no} {no}")
    for unclear in table, table.assign(trait="is_spam"):
        with pytest.raises(InputError, match="MBTI dimension"):
            mbtilib.softlabels(unclear)
    assert list(mbtilib.softlabels(table, levels=[no, yes])["soft_label"]) == [1, 0]
    assert list(mbtilib.softlabels(table.assign(trait=f"{yes}/{no}"))["soft_label"]) == [0, 1]
