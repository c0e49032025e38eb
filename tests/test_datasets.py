import pandas as pd
import pytest

import mbtilib
from mbtilib import InputError, datasets


def test_the_release_as_tables_that_join_with_splits_and_scores(with_release):
    users, ratings, labels = datasets.users(), datasets.ratings(), datasets.labels()
    assert list(users) == ["item", "source", "posts"] and (len(users), len(ratings), len(labels)) == (286, 3432, 1144)
    assert len(users.merge(mbtilib.split())) == 2860 and isinstance(users["item"][0], str)
    entries = mbtilib.score(labels, prediction="soft_label").entries.merge(labels, on=["item", "trait"])
    assert len(entries) == 1144 and (entries["truth"] == entries["soft_label"]).all()
    both = mbtilib.softlabels(ratings, method="paper").merge(labels, on=["item", "trait", "hard_label"])
    assert len(both) == 1144 and (both["soft_label_x"] - both["soft_label_y"]).abs().max() < 1e-12


@pytest.fixture(scope="module")
def answers(release_copy):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MBTILIB_CACHE", str(release_copy.parent))
        return datasets.stress_answers()


def test_stress_answers_give_figure_9(answers):
    right = (answers["final"].replace("none", "yes") == answers["truth"]).groupby(answers["condition"]).mean()
    assert len(answers) == 9000 and list((100 * right[["none", "hard", "soft"]]).round(2)) == [73.73, 74.37, 74.73]


def test_stress_posts_join_with_their_answers(with_release, answers):
    posts = datasets.stress_posts()
    assert list(posts) == ["item", "text", "truth"] and len(posts) == 300
    assert len(posts.merge(answers)) == 9000 and not posts["text"].str.startswith("Post:").any()


def test_the_tidy_table_holds_the_other_tables_and_the_disagreement_of_the_recheck_list():
    table, ratings, labels = (load(simulated=True) for load in (datasets.tidy, datasets.ratings, datasets.labels))
    raters = ["R1", "R2", "R3"]
    assert list(table) == ["item", "trait", "source", *raters, "soft_label", "hard_label", "disagreement"]
    assert list(ratings) == ["item", "trait", "rater", "rating"] and table[list(labels)].equals(labels)
    assert len(table.merge(datasets.users(simulated=True))) == 480
    both = table.melt(["item", "trait"], raters, "rater").merge(ratings).groupby("rating")["value"].agg(set)
    assert list(both[["E+", "E-", "I-", "I+", "J+", "P+"]]) == [{1}, {2}, {3}, {4}, {1}, {4}]
    listed = mbtilib.agreement(ratings, resamples=1, recheck=120).recheck.merge(table, on=["item", "trait"])
    assert len(listed) == (table["disagreement"] > 0).sum()
    assert list(listed["disagreement_x"]) == pytest.approx(list(listed["disagreement_y"]))


@pytest.mark.parametrize("name", ["users", "ratings", "labels", "tidy", "stress_posts", "stress_answers"])
def test_without_the_release_the_error_names_the_cure(name):
    with pytest.raises(InputError, match=r"mbtilib\.fetch\(folder\)"):
        getattr(datasets, name)()


def test_the_simulated_example_and_the_papers_tables_need_no_release():
    assert len(datasets.users(simulated=True).merge(datasets.labels(simulated=True))) == 480
    pd.testing.assert_frame_equal(datasets.reported("Table 5"), datasets.reported("table-5"))
    assert datasets.reported("figure-9")["value"][0] == 72.13
    for name in "table-6", "exhibits", "../counts/stress-paired":
        with pytest.raises(InputError, match="table-5-baseline"):
            datasets.reported(name)
