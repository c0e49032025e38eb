"""Tables and figures as they are saved for a paper."""

import matplotlib as mpl
import pandas as pd
import pytest

from mbtilib import plots
from mbtilib.study import models
from mbtilib.study.section import Section
from mbtilib.typeset.cells import as_cells


def test_table_5_has_the_papers_form_and_a_run_on_other_users_never_wins(counted):
    scores, constant = counted.scores(), counted.constant.query("bins == 'release'")
    mine = scores.query("model == 'gpt-4o'").assign(value=lambda table: table["value"] / 10, users=72)
    both = pd.concat([scores, models.with_origin(mine, "your run", 286)], ignore_index=True)
    shown = as_cells(models.side_by_side(models.table_cells(both, ["s_rmse", "s_mae"], constant)), 2)
    texts = shown.map(lambda cell: cell.text)
    assert texts.iloc[0, :5].tolist() == ["Baseline", "", "recomputed", "2.66", "2.29"]
    emphasis = [cell.emphasis for cell in shown["E/I", "S-RMSE"]]
    assert emphasis[1:5] == ["bold", "underline", "", ""] and "3.11±0.00" in texts["E/I", "S-RMSE"].tolist()
    assert texts.iloc[-4, :3].tolist() == ["GPT-4o", "Zero-shot", "your run, n = 72 †"] and not any(emphasis[-4:])
    best = models.beat_constant(both, constant)
    assert best[["best", "best_system"]].equals(models.beat_constant(scores, constant)[["best", "best_system"]])


@pytest.fixture
def saved(tmp_path):
    """Draws one figure in a section with these parameters, and gives its SVG, in which text stays text."""

    def save(simulated=False, **parameters):
        with mpl.rc_context():
            study = Section("mine", {"formats": "svg", "out": tmp_path, "offline": True, **parameters})
            mpl.rcParams["svg.fonttype"] = "none"
            table = pd.DataFrame({"entries": 10, "lead": [0, 5], "power": [0.05, 0.5]})
            study.figure("f", plots.power(table), table, "The caption", simulated=simulated)
        return (tmp_path / "figures/f.svg").read_text(encoding="utf-8")

    return save


def test_the_caption_stays_beside_the_picture_and_the_mark_goes_into_it(saved, tmp_path):
    plain = saved()
    assert "True lead" in plain and "The caption" not in plain and "SIMULATED" not in plain
    assert "\\caption{The caption.}\n\\label{fig:f}" in (tmp_path / "figures/f.tex").read_text()
    assert "SIMULATED" in saved(simulated=True)


def test_a_style_by_name_or_file_overrides_a_matplotlibrc_which_overrides_the_house(saved, tmp_path, monkeypatch):
    assert "#0072b2" in saved() and "#0072b2" not in saved(style="grayscale")
    (tmp_path / "mine.mplstyle").write_text("axes.prop_cycle: cycler(color=['123456'])")
    (tmp_path / "matplotlibrc").write_text("axes.prop_cycle: cycler(color=['654321'])\nfont.size: 10")
    monkeypatch.setenv("MATPLOTLIBRC", str(tmp_path))
    with mpl.rc_context(fname=tmp_path / "matplotlibrc"):  # as matplotlib does when it is imported
        assert "#654321" in saved() and "font-size: 10px" in saved()  # even a value that is matplotlib's default
        assert "#123456" in saved(style=str(tmp_path / "mine.mplstyle"))
