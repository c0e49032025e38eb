import warnings

import numpy as np
import pandas as pd
import pytest
from support import long

import mbtilib
from mbtilib import DataWarning, InputError

pytestmark = pytest.mark.filterwarnings("ignore::mbtilib.errors.DataWarning")


def test_votes_by_hand():
    table = mbtilib.softlabels(long("1 1 2", "4 _ 3", "1 4 _", "3 3 1"))
    assert list(table["soft_label"]) == pytest.approx([1 / 9, 5 / 6, 0.5, 4 / 9])
    assert list(table["hard_label"]) == ["low", "high", "tie", "high"] and list(table["ratings"]) == [3, 2, 2, 3]


@pytest.mark.parametrize("seed", range(3))
def test_votes_are_the_mean_rating_and_have_the_other_methods_columns(seed):
    rng = np.random.default_rng(seed)
    ratings = pd.DataFrame(
        {"item": rng.integers(30, size=200), "rater": range(200), "rating": rng.integers(5, size=200)}
    )
    table = mbtilib.softlabels(ratings, method="vote")
    assert list(table["soft_label"]) == pytest.approx(list(ratings.groupby("item", sort=False)["rating"].mean() / 4))
    assert list(table) == list(mbtilib.softlabels(ratings, method="paper"))


def test_categories_with_no_order_get_a_probability_each():
    ratings = long("joy joy joy", "fear fear joy", "joy fear anger", "anger anger anger", "fear fear fear")
    votes, fitted = (mbtilib.softlabels(ratings, method=name) for name in ("vote", "dawid-skene"))
    assert votes.loc[1, ["prob_anger", "prob_fear", "prob_joy"]].tolist() == pytest.approx([0, 2 / 3, 1 / 3])
    assert list(votes["hard_label"]) == ["joy", "fear", "tie", "anger", "fear"]
    np.testing.assert_allclose(fitted.filter(like="prob_"), mbtilib.dawid_skene(ratings).posteriors)
    with pytest.raises(InputError, match="needs the order"):
        mbtilib.softlabels(ratings, method="paper")


def test_the_papers_method_warns_with_a_count_when_it_strays_and_only_then():
    rare = long(*["no no no no no no"] * 10, *["yes no no no no no"] * 2, *["yes yes yes yes yes yes"] * 2)
    labels = mbtilib.paper_em(rare).table["soft_label"]
    far = sum(abs(labels - mbtilib.softlabels(rare, method="vote")["soft_label"]) > 0.25)
    with pytest.warns(DataWarning, match=f"of 14 items, {far} lie more than 0.25.*method='vote'"):
        mbtilib.softlabels(rare, method="paper")
    with warnings.catch_warnings(action="error"):
        mbtilib.softlabels(long("1 1 1", "1 2 2", "2 2 3", "2 3 3", "3 3 4", "4 4 4"), method="paper")


def test_inverted_items_of_the_release_are_counted(counted):
    ratings = counted.panels["T/F"].to_frame()
    levels = ratings.assign(rating=ratings["rating"].cat.codes).pivot(index="item", columns="rater", values="rating")
    soft = mbtilib.paper_em(ratings).table.set_index("item")["soft_label"][levels.index].to_numpy()
    no_lower = (levels.to_numpy()[:, None] >= levels.to_numpy()).all(axis=2)
    count = (no_lower & (soft[:, None] < soft - 1e-9)).any(axis=1).sum()
    with pytest.warns(DataWarning, match=f"of 286 items, {count} get a lower label"):
        mbtilib.softlabels(ratings, method="paper")
