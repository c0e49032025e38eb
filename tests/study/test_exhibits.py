"""The paper's exhibits as the notebooks hand them in: their layouts, their captions and what they are listed as."""

import json

import pandas as pd
import pytest

from mbtilib import datasets
from mbtilib.study import models

SEGMENTED = ["s_rmse", "s_mae"]


def saved(results, name):
    return pd.read_csv(results / "tables" / f"{name}.csv", keep_default_na=False, dtype=str)


@pytest.mark.slow
def test_tables_1_2_and_4_are_set_out_as_the_paper_prints_them(study_results):
    first = saved(study_results, "table-01")
    assert first.shape == (12, 5) and list(first.iloc[3]) == ["kaggle", "P/J", "3096/2109", "1063/672", "1082/653"]
    second = saved(study_results, "table-02")
    lowest = {rater: list(second["level"][second[f"{rater}: mark"] == "↓"]) for rater in ("A1", "A2", "A3")}
    assert lowest == {"A1": ["E-", "S+", "F+", "J-"], "A2": ["I-", "N-", "T-", "J-"], "A3": ["I-", "S-", "F-", "P+"]}
    fourth = saved(study_results, "table-04").set_index("poles")
    assert list(fourth.loc["P/J", ["twitter", "pandora"]]) == ["P 53 ↑ / J 43 ↓ / Δ = 5", "P 46 – / J 48 – / Δ = 0"]
    assert fourth.loc["E/I", "pandora"] == "E 49 ↑ / I 45 ↓ / Δ = 1"
    (footnote,) = filter(None, fourth.filter(like="footnote").to_numpy().flat)
    assert footnote == fourth.loc["E/I", "pandora: footnote"] and "Δ = 3" in footnote


@pytest.mark.slow
def test_the_leaderboard_names_its_metric_and_marks_the_control(study_results):
    board = saved(study_results, "leaderboard").set_index("system")
    latex = (study_results / "tables/leaderboard.tex").read_text(encoding="utf-8")
    assert "& S-RMSE &" in latex and "Value" not in latex
    assert list(board.index[board["system: footnote"].str.startswith("A control")]) == ["id-neighbours"]


@pytest.mark.slow
def test_a_picture_of_the_dreaddit_posts_says_so_and_is_not_listed_as_the_papers(study_results):
    exhibits = json.loads((study_results / "records/models.json").read_text(encoding="utf-8"))["exhibits"]
    pictures = [each for each in exhibits if each["kind"] == "figure" and "Dreaddit" in each["title"]]
    assert len(pictures) == 1 and not any(each["paper"] for each in pictures)
    assert all("This is not the paper's Figure" in each["note"] for each in pictures)


def test_table_5_has_the_baseline_the_sds_and_the_printed_ranks(counted):
    cells = models.table_cells(counted.scores(), SEGMENTED, counted.constant.query("bins == 'release'"))
    table = models.side_by_side(cells).set_index([("", "model"), ("", "method")])
    assert table["E/I", "s_rmse"].iloc[0] == pytest.approx(2.663, abs=5e-4) and table.index[0] == ("Baseline", "")
    assert table["E/I", "s_rmse: SD"]["qwen2-7b", "step-by-step"] == 0.08
    printed = datasets.reported("table-5").query("metric == 'rank'")["value"]
    assert list(table["", "rank"][1:].astype(float)) == list(printed)
    differing = cells.dropna(subset="recomputed")[["printed", "recomputed"]]
    assert differing.to_numpy().tolist() == [["2.88", 2.625], ["1.75", 1.625], ["1.75", 1.625]]


def test_a_baseline_in_other_bins_is_marked_where_it_leaves_the_printed_one(counted):
    cells = models.table_cells(counted.scores(), SEGMENTED, counted.constant.query("bins == 'nine'"))
    baseline = cells.query("model == 'Baseline' and metric == 's_rmse'")
    assert list(baseline["recomputed"].notna()) == [False, True, True, True]  # on E/I both round to 2.66


def test_a_users_system_keeps_its_name_and_gets_no_method(counted):
    scores, constant = counted.scores(), counted.constant.query("bins == 'release'")
    mine = scores.query("model == 'gpt-4o' and method == 'psycot'").assign(model="LSA+SVR", method="other", value=1.0)
    both = pd.concat([scores, mine.assign(origin="your run")], ignore_index=True)
    table = models.side_by_side(models.table_cells(both, SEGMENTED, constant))
    assert list(table.iloc[-1, :4]) == ["LSA+SVR", "", "your run", 1]
    assert set(models.beat_constant(both, constant)["best_system"]) == {"LSA+SVR"}


@pytest.mark.slow
def test_the_decoded_table_has_a_row_for_each_cell_of_table_10(study_results):
    table = pd.read_csv(study_results / "tables/table-10-decoded.csv", index_col=["model", "method", "trait"])
    assert len(table) == 96 and (table["matrices"] == 0).sum() == (table["fewest_unreadable"] > 0).sum() == 33
    assert (table["share_min"] <= table["share_max"]).all()
