"""What the notebook on models says after a reader has edited it."""

import numpy as np
import pandas as pd
import pytest
from editing import run_edited, said

import mbtilib

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:Going on without the release")]

KEEP_TWITTER = "# ratings = ratings.query(\"source == 'twitter'\")", "ratings = ratings.query(\"source == 'twitter'\")"
DROP_A_RATER = "# ratings = ratings.query(\"rater != 'A3'\")", "ratings = ratings.query(\"rater != 'A3'\")"


@pytest.mark.filterwarnings("ignore:.*method gives ranks")
def test_the_yardsticks_follow_the_ratings_that_are_kept_and_the_papers_scores_do_not(tmp_path, counted):
    changes = KEEP_TWITTER, DROP_A_RATER, ("wide = 15", "wide = 20")
    text = said(*run_edited(tmp_path, "03-models.ipynb", *changes).cells)
    tables = tmp_path / "results/tables"

    kept = counted.ratings.query("source == 'twitter' and rater != 'A3' and trait == 'T/F'")
    soft = mbtilib.softlabels(kept, method="paper")["soft_label"]
    baseline = pd.read_csv(tables / "baseline.csv", index_col=["metric", "bins"])["T/F"]
    assert baseline["rmse", "release"] == pytest.approx(soft.std(ddof=0))
    assert baseline["s_mae", "release"] == pytest.approx((np.floor(9 * soft) - np.floor(9 * soft.mean())).abs().mean())
    assert f"{len(soft)} users and 2 raters" in text and "286 users" not in text and "3 raters" not in text

    printed = mbtilib.datasets.reported("table-10").query("trait != 'overall'")
    cells = printed.pivot_table("value", ["model", "method", "trait"], "metric")
    assert "96 cells, 33 can only" in text
    assert f"of the {(cells['accuracy'] - cells['macro_f1'] > 20).sum()} gaps of over 20 points" in text
    assert pd.read_csv(tables / "table-05.csv")["T/F s_rmse"][0] == pytest.approx(2.82, abs=0.005)
    assert list(pd.read_csv(tables / "beat-constant-all.csv")["better"]) == [1, 4, 0, 3, 19, 23]
    assert "18 to 20 are significantly worse" in text


def test_one_dimension_another_measure_and_predictions_of_ones_own(tmp_path):
    mine = pd.DataFrame({"item": range(4), "system": "mine", "trait": "T/F", "prediction": [0, 0.5, 1, 1]})
    mine.to_csv(tmp_path / "mine.csv", index=False)
    changes = ('measure = "s_rmse"', 'measure = "accuracy"'), ('focus = "J/P"', 'focus = "E/I"')
    parameters = {"dimensions": "T/F", "predictions": tmp_path / "mine.csv"}
    text = said(*run_edited(tmp_path, "03-models.ipynb", *changes, parameters=parameters).cells)
    figures = tmp_path / "results/figures"

    printed = mbtilib.datasets.reported("table-5").query("trait == 'T/F' and metric == 's_rmse'")["value"]
    assert f"On S-RMSE, {(printed < 2.82).sum()} of 24 are better than the constant's 2.82" in text
    assert set(pd.read_csv(figures / "table-10-accuracy.csv")["metric"]) == {"accuracy"}
    assert "favour I on E/I" in text and "favour P" not in text
    assert list(pd.read_csv(figures / "scores-tf.csv")["answers"]) == [1, 0, 0, 0, 1, 0, 0, 0, 2]
