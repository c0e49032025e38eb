"""The reliability that `agreement` gives. The ratings are simulated, unless a test names their source."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from command import cli
from statsmodels.stats.anova import anova_lm
from support import long

import mbtilib

pytestmark = pytest.mark.filterwarnings("ignore::mbtilib.DataWarning")


def icc(ratings, **options):
    rows = mbtilib.agreement(ratings, **options).coefficients.query("statistic == 'icc'")
    return rows.set_index("on")[["estimate", "low", "high"]]


def crowd(items, seed, pool=30, fewest=1):
    """Each item has its own few raters. `truth` is what endless raters would give on average."""
    rng = np.random.default_rng(seed)
    rows = []
    for item, truth in enumerate(rng.normal(50, 6, items)):
        for rater in rng.choice(pool, rng.integers(fewest, 6), replace=False):
            rows.append((item, rater, round(truth + rng.normal(0, 6)), truth))
    return pd.DataFrame(rows, columns=["item", "rater", "rating", "truth"])


def test_shrout_and_fleiss_published_example():
    table_2 = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    assert icc(table_2).round(2).to_numpy().tolist() == [[0.17, -0.13, 0.72], [0.44, -0.88, 0.91]]


@pytest.mark.parametrize("seed", range(3))
def test_uneven_panels_equal_statsmodels_analysis_of_variance(seed):
    ratings = crowd(40, seed, fewest=2)
    between, within = anova_lm(smf.ols("rating ~ C(item)", ratings).fit())["mean_sq"]
    n = ratings.groupby("item").size()
    typical = (n.sum() - (n**2).sum() / n.sum()) / 39
    expected = (between - within) / (between + (typical - 1) * within)
    assert icc(ratings).loc["one rater", "estimate"] == pytest.approx(expected)


def test_the_reliability_of_the_mean_is_its_squared_correlation_with_the_truth():
    ratings = crowd(4000, 0)
    means = ratings.groupby("item")[["rating", "truth"]].mean()
    found = icc(ratings, resamples=50)
    assert found.loc["one rater", "low"] < 0.5 < found.loc["one rater", "high"]
    assert found.loc["mean", "estimate"] == pytest.approx(means.corr().iloc[0, 1] ** 2, abs=0.02)


def test_the_release(counted):
    summary = mbtilib.agreement(counted.ratings, resamples=1).summary
    assert list(summary["one_rater"].round(3)) == [0.478, 0.492, 0.533, 0.441]
    assert list(summary["mean"].round(3)) == [0.733, 0.744, 0.774, 0.703]
    assert list(summary["raters_for_0.9"]) == [10, 10, 8, 12]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    ("items", "one_rater", "needed"),
    [
        (["1 1", "5 5"], 1, 1),
        (["1 5", "5 1"], -1, None),
        (["1 1", "1 1"], None, None),
        (["1 5"], None, None),
        (["cat cat", "dog cat"], None, None),
    ],
)
def test_panels_at_the_limits(items, one_rater, needed):
    row = mbtilib.agreement(long(*items)).summary.iloc[0]
    assert [None if pd.isna(each) else each for each in row[["one_rater", "raters_for_0.9"]]] == [one_rater, needed]


def test_five_traits_fit_on_a_screen_and_the_worst_rater_comes_first(tmp_path):
    rng = np.random.default_rng(0)
    index = pd.MultiIndex.from_product([list("vwxyz"), range(60), list("abcdefgh")], names=["trait", "item", "rater"])
    rated = (rng.normal(3, 1, (5, 60, 1)) + rng.normal(0, 0.7, (5, 60, 8))).round().clip(1, 5)
    rated[:, :, 6] = rng.integers(1, 6, (5, 60))
    pd.Series(rated.ravel(), index, name="rating").to_csv(tmp_path / "r.csv")
    lines = cli("agreement", tmp_path / "r.csv", "--out", tmp_path / "out").stdout.splitlines()
    assert len(lines) <= 18 and max(map(len, lines)) <= 120 and lines[10].split()[0] == "g"
    assert len(pd.read_csv(tmp_path / "out/raters.csv")) == 40
    assert "fleiss kappa" in cli("agreement", tmp_path / "r.csv", "--full").stdout
