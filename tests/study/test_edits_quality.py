"""What the notebook on the dataset says after a reader has edited it."""

import pandas as pd
import pytest
from editing import run_edited, said
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from mbtilib.sources import bundled

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:Going on without the release")]
NOTEBOOK = "01-quality.ipynb"
ONE_SOURCE = '# ratings = ratings.query("source', 'ratings = ratings.query("source'
TWO_RATERS = '# ratings = ratings.query("rater', 'ratings = ratings.query("rater'


def kappa(letters):
    return fleiss_kappa(aggregate_raters(letters.to_numpy(str))[0])


def test_with_two_raters_and_another_mark_the_sentences_follow_and_the_verdicts_do_not(tmp_path, counted):
    changes = TWO_RATERS, ("= 0.8, 0.45", "= 0.8, 0.5")
    text = said(*run_edited(tmp_path, NOTEBOOK, *changes).cells)
    rated = bundled.expand(counted.rating_patterns).set_index(["trait", "source"])[["A1", "A2"]]
    poles, strengths = rated.map(lambda level: level[0]), rated.map(lambda level: level[1])
    within = poles.groupby(["trait", "source"]).apply(kappa)
    assert f"is {within.min():.2f} to {within.max():.2f}" in text
    assert f"at most 0.5 in {(within <= 0.5).sum()} of the 12" in text and "exceed 0.45" not in text
    assert f"{kappa(poles.loc['T/F']):.2f} and {kappa(strengths.loc['T/F']):.2f} on T/F" in text
    assert "by A1 and A2" in text and "A3" not in text

    results = tmp_path / "results"
    assert list(pd.read_csv(results / "tables/gate.csv")["gate"]) == ["fail"] + ["does not apply"] * 3
    assert not list(results.glob("tables/table-0[24].*"))  # two raters have no majority
    assert text.count("Skipped") == 2  # those tables, and all that needs the release
    assert pd.read_csv(results / "claims.csv", index_col="id").loc["table-2", "status"] == "reproduced"


def test_one_source_and_one_dimension_are_all_that_the_results_speak_of(tmp_path, counted):
    changes = [ONE_SOURCE, ("# searches[", "searches[")]
    text = said(*run_edited(tmp_path, NOTEBOOK, *changes, parameters={"dimensions": "T/F"}).cells)
    rated = bundled.expand(counted.rating_patterns.query("source == 'twitter' and trait == 'T/F'"))
    is_t = rated[["A1", "A2", "A3"]].map(lambda level: level[0] == "T")
    majority = is_t.sum(axis=1) >= 2
    overall = is_t.eq(majority, axis=0).mean()
    assert f"from {overall.min():.0%} to {overall.max():.0%}" in text and "of the 1 cases" in text
    assert f"T {majority.sum()} ↓ / F {(~majority).sum()} ↑" in text and "E/I" not in text

    assert "of users from Twitter" in text and "from Kaggle" not in text
    assert f"the Enneagram: {sum('enneagram' in each.lower() for each in counted.corpus.texts)}." in text
    for name in "audit", "figure-05":
        assert set(pd.read_csv(tmp_path / f"results/figures/{name}.csv")["data"]) == {"simulated"}


def test_the_text_follows_the_source_while_the_inferred_and_linked_types_keep_all_users(with_release, real, tmp_path):
    """The types are made up: those inferred for the first user of each source, with one letter of the last changed."""
    first = real.self_reported.query("order == 1").groupby("source").head(1).set_index("item")
    letters = first[["E/I", "S/N", "T/F", "J/P"]].copy()
    letters.iloc[-1, 0] = 1 - letters.iloc[-1, 0]
    types = letters.apply(lambda column: column.map(dict(enumerate(column.name.split("/"))))).agg("".join, axis=1)
    pd.DataFrame({"type": types, "text": "x"}).rename_axis("id").to_csv(tmp_path / "linked.csv")
    parameters = {"linked": str(tmp_path / "linked.csv")}
    text = said(*run_edited(tmp_path, NOTEBOOK, ONE_SOURCE, TWO_RATERS, parameters=parameters).cells)
    assert "of 3 MbtiBench users" in text and "infer 2 to 2 of them" in text and "28 of PANDORA's 94" in text
    assert "96 users from Twitter" in text and "286" not in text and "word like introvert: 0." in text
