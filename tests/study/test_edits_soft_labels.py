"""What the notebook on soft labels says, and what it saves, after a reader has edited it."""

import pandas as pd
import pytest
from editing import run_edited, said

import mbtilib

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore:Going on without the release"),
    pytest.mark.filterwarnings("ignore::mbtilib.errors.DataWarning"),
]
NOTEBOOK = "02-soft-labels.ipynb"
ON_E_I = {"dimensions": "E/I"}
POSITIONS = {"E+": 0, "E-": 1 / 3, "I-": 2 / 3, "I+": 1}


def saved_labels(folder):
    """The label of each user, from the table of Figure 6."""
    patterns = pd.read_csv(folder / "results/figures/figure-06.csv").query("panel == 'a'")
    return patterns.loc[patterns.index.repeat(patterns["items"])]


def test_the_sentences_follow_the_range_and_the_tolerance_and_the_verdicts_do_not(tmp_path, counted):
    changes = ("non_extreme = (0.2, 0.8)", "non_extreme = (0.4, 0.6)"), ("tol=tolerance", "tol=0.001")
    text = said(*run_edited(tmp_path, NOTEBOOK, *changes, parameters=ON_E_I).cells)
    ratings = counted.ratings.query("trait == 'E/I'")
    fit = mbtilib.paper_em(ratings, tol=0.001)
    soft = fit.table["soft_label"]

    assert "tolerance of 0.001." in text and "in place of 0.001," in text and "tolerance of 0.1" not in text
    assert f"E/I {len(fit.history)} " in " ".join(text.split())
    assert saved_labels(tmp_path)["soft_label"].tolist() == pytest.approx(sorted(soft))

    means = ratings["rating"].map(POSITIONS).groupby(ratings["item"]).mean()
    assert f"labels from 0.4 to 0.6 is {means.between(0.4, 0.6).mean():.0%} on E/I" in text
    assert f"the real share is {soft.between(0.4, 0.6).mean():.0%}" in text and "from 0.2 to 0.8" not in text
    assert "Dice give 20%" in text  # ranks are spread evenly

    claims = pd.read_csv(tmp_path / "results/claims.csv", index_col="id")["recomputed"]
    assert "55%" in claims["figure-6"] and "0.1 after 4 iterations on E/I" in claims["finding-6"]
    assert text.count("Skipped") == 1  # there is no release


def test_a_dropped_rater_and_the_other_sources_are_in_no_sentence_and_no_saved_result(tmp_path, counted):
    changes = [(f"# ratings = ratings.query({start}", f"ratings = ratings.query({start}") for start in ('"s', '"r')]
    text = said(*run_edited(tmp_path, NOTEBOOK, *changes, parameters=ON_E_I).cells)
    ratings = counted.ratings.query("trait == 'E/I' and source == 'twitter' and rater != 'A3'")

    assert "96 MbtiBench users, by the raters A1, A2." in text and "A3" not in text and "286 MbtiBench" not in text
    saved = saved_labels(tmp_path)
    assert sorted(saved["pattern"]) == sorted(ratings.groupby("item")["rating"].agg(" ".join))
    assert saved["soft_label"].tolist() == pytest.approx(sorted(mbtilib.paper_em(ratings).table["soft_label"]))
    assert set(pd.read_csv(tmp_path / "results/figures/confusion.csv")["rater"]) == {"A1", "A2"}
