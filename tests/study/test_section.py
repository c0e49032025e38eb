"""Parameters in a live kernel."""

import json
import sys

import matplotlib.pyplot as plt
import pandas as pd
import pytest
import seaborn as sns
from IPython.core.interactiveshell import InteractiveShell

from mbtilib import InputError, plots
from mbtilib.study.section import Section, say, show
from mbtilib.typeset.cells import as_cells

COMMON = 'formats = ["png"]\nout = "scratch"\noffline = True\n'


@pytest.fixture
def kernel(tmp_path, monkeypatch):
    """Runs cells in IPython, as JupyterLab does: in the notebooks' folder, and with a history."""
    (tmp_path / "notebooks").mkdir()
    monkeypatch.chdir(tmp_path / "notebooks")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython replaces it
    shell = InteractiveShell(user_ns={"Section": Section})
    monkeypatch.setattr("mbtilib.study.exhibits.parts.get_ipython", lambda: shell)

    def run(*cells):
        for cell in cells:
            shell.run_cell(cell, store_history=True).raise_error()
        return shell.user_ns

    return run


def test_only_the_parameters_cell_is_checked_and_all_of_it_is_recorded(kernel, tmp_path, monkeypatch):
    monkeypatch.setenv("A_KEY", "sk-secret")
    start = 'study = Section("mine", globals())'
    kernel(f"{COMMON}size = 1", start, "weak = object()\nreading = 7\nseed = -1\nother = 2")
    added = 'size = 3\nbins = 20\nlevels = [1, 2]\ndimensions = "tf"\nkey = os.environ["A_KEY"]'
    kernel("import os", COMMON + added, start, "study.finish()")
    record = json.loads((tmp_path / "notebooks/scratch/records/mine.json").read_text())
    assert record["parameters"] == {"formats": ["png"], "size": 3, "bins": 20, "levels": [1, 2], "dimensions": ["T/F"]}
    with pytest.raises(InputError, match="bins cannot be 20"):
        kernel('Section("models", globals())')


@pytest.mark.parametrize(("names", "missing"), [({}, "`out` or `offline`"), ({"out": "scratch"}, "`offline`")])
def test_a_parameters_cell_is_told_what_it_lacks(names, missing):
    with pytest.raises(InputError, match=f"parameters cell does not set {missing}. It needs"):
        Section("x", names)


def test_a_figure_is_drawn_once_for_each_format(tmp_path):
    study = Section("mine", {"formats": "pdf,svg", "out": tmp_path, "offline": True})
    table, draws = pd.DataFrame({"y": [1, 2]}), []
    ax = table.plot()
    ax.figure.canvas.mpl_connect("draw_event", draws.append)
    study.figure("line", ax, table, "A line")
    assert len(draws) == 3
    assert {path.suffix for path in tmp_path.glob("figures/line.*")} == {".png", ".pdf", ".svg", ".csv", ".tex"}


def test_a_plain_namespace_can_run_twice(tmp_path):
    names = {"tolerance": "0.01", "size": 2, "formats": "png", "out": tmp_path, "offline": True}
    for _ in range(2):
        names["study"] = Section("soft-labels", names)
        names["weak"] = 0.75
        assert names["study"].parameters == {"tolerance": 0.01, "size": 2, "formats": ["png"]}


@pytest.mark.parametrize(
    ("given", "where"),
    [("r.csv", "r.csv"), ("../r.csv", "r.csv"), ("r.csv", "notebooks/r.csv"), ("data/r.csv", "data/r.csv")],
)
def test_a_file_is_found_in_the_init_folder_and_a_saved_one_is_named_in_full(
    kernel, tmp_path, monkeypatch, given, where
):
    (tmp_path / where).parent.mkdir(exist_ok=True)
    (tmp_path / where).write_text("item,a,b\n1,1,2\n2,3,3\n")
    shown = []
    monkeypatch.setattr("mbtilib.study.section.display", lambda each: shown.append(each.data))
    names = kernel(
        f"{COMMON}ratings = {given!r}", 'study = Section("soft-labels", globals())', 'study.file("x", "", "X")'
    )
    assert (tmp_path / where).samefile(names["ratings"]) and str(tmp_path / "notebooks/scratch/own/x") in shown[-1]


def test_a_users_text_stays_text(monkeypatch):
    shown = []
    monkeypatch.setattr("mbtilib.study.section.display", lambda each: shown.append(each.data))
    say("<b>$x$</b>")
    show(pd.DataFrame({"name": ["<b>"], "p_value": [1e-9]}))
    assert "<b>" not in "".join(shown) and "$" not in shown[0] and "&lt;0.001" in shown[1]


def test_a_finished_section_saves_the_table_behind_each_recomputed_claim(tmp_path):
    Section("quality", {"out": tmp_path, "offline": True}).finish()
    record = json.loads((tmp_path / "records/quality.json").read_text(encoding="utf-8"))
    listed = [claim for each in record["exhibits"] for claim in each["claims"]]
    assert listed and sorted(listed) == sorted(claim["id"] for claim in record["claims"] if claim["recomputed"])
    assert all(len(pd.read_csv(tmp_path / each["files"][0])) for each in record["exhibits"])


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("own/labels.csv", lambda study, table: study.file("labels.csv", table, "Labels")),
        ("tables/t.csv", lambda study, table: study.table("t", table, "A table")),
        ("figures/f.csv", lambda study, table: study.figure("f", table.plot(), table, "A figure")),
    ],
)
def test_a_notebook_that_is_run_alone_never_replaces_its_input(tmp_path, name, save):
    (tmp_path / name).parent.mkdir()
    (tmp_path / name).write_text("mine")
    study = Section("mine", {"ratings": str(tmp_path / name), "out": tmp_path / "new/..", "offline": True})
    with pytest.raises(InputError, match="is also an input"):
        save(study, pd.DataFrame({"y": [1, 2]}))
    assert [path.read_text() for path in tmp_path.rglob("*.*")] == ["mine"]


def test_only_the_chosen_columns_get_capitals_and_a_named_index_is_kept(tmp_path):
    table = pd.DataFrame({"condition": ["soft"], "site": "paper", "system": "raw text", "metric": "s_rmse"})
    study = Section("mine", {"out": tmp_path, "offline": True, "venue": "neurips"})
    study.table("t", table.set_index(["condition", "site"]), "A table", capitalize=["condition"])
    assert "Soft & paper & raw text & S-RMSE" in (tmp_path / "tables/t.tex").read_text(encoding="utf-8")
    assert pd.read_csv(tmp_path / "tables/t.csv").equals(table)


POINTS = pd.DataFrame({"x": [1, 2, 3, 4], "y": [2, 1, 4, 3], "kind": list("abab"), "trait": "E/I"})


def resized(ax):
    ax.figure.set_size_inches(4, 2.5)
    return ax


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("simulated", [False, True])
@pytest.mark.parametrize(
    "draw",
    [
        lambda: POINTS.plot(figsize=(4, 2.5)),
        lambda: POINTS.plot(figsize=(4, 2.5)).figure,
        lambda: POINTS.plot(subplots=True, figsize=(4, 2.5)),
        lambda: sns.relplot(POINTS, x="x", y="y", col="kind", hue="kind", height=2),
        lambda: sns.jointplot(POINTS, x="x", y="y", height=3),
        lambda: resized(plots.kappa(POINTS.assign(on=POINTS["kind"], estimate=0.5).head(2))),
    ],
)
def test_a_figure_keeps_the_size_that_the_reader_gave_it(tmp_path, draw, simulated):
    study = Section("mine", {"out": tmp_path, "offline": True, "venue": "ieee"})
    drawn = draw()
    inches = plt.gcf().get_size_inches()
    study.figure("mine", drawn, title="A figure", simulated=simulated)
    assert plt.imread(tmp_path / "figures/mine.png").shape[1::-1] == pytest.approx(300 * inches, abs=1)


def test_a_figure_of_no_chosen_size_fills_the_venues_column(tmp_path):
    Section("mine", {"out": tmp_path, "offline": True, "venue": "ieee"}).figure("mine", POINTS.plot(), POINTS, "A line")
    assert plt.imread(tmp_path / "figures/mine.png").shape[1] == 300 * 3.5


@pytest.mark.parametrize("has_data", [False, True])
def test_a_part_runs_or_is_skipped_as_a_whole(kernel, tmp_path, has_data):
    begin = f'study.begin_part("A part", needs="data", run_if={has_data})'
    kernel(COMMON, 'study = Section("mine", globals())', "ran = []", begin, "ran += [1]", "ran += [2]")
    assert kernel("study.end_part()", "ran += [3]", "study.finish()")["ran"] == ([1, 2, 3] if has_data else [3])
    record = json.loads((tmp_path / "notebooks/scratch/records/mine.json").read_text())
    assert [part["title"] for part in record["skipped"]] == ([] if has_data else ["A part"])


def test_starting_the_section_again_ends_a_skipped_part(kernel):
    start = 'study = Section("mine", globals())'
    assert kernel(COMMON, start, 'study.begin_part("A", needs="b", run_if=None)', start, "x = 1")["x"] == 1


@pytest.mark.parametrize(
    "cells", [[f"{COMMON}tolerence = 0.01"], [f"{COMMON}tolerance = 0.1", "# Parameters\ntolerence = 0.01"]]
)
def test_a_misspelt_parameter_is_refused_with_the_near_one(kernel, cells):
    with pytest.raises(InputError, match="`tolerence`; did you mean `tolerance`"):
        kernel(*cells, 'Section("soft-labels", globals())')


def test_a_number_gets_no_digit_that_it_does_not_have_and_limits_are_grouped():
    table = pd.DataFrame({"printed": [63.64, 2.8], "value": [63.63636, -1e-9], "low": [1.0, 2.0], "high": [3.0, None]})
    shown = as_cells(table.assign(p_factor=[0.0001, -2]), 3)
    texts = [[cell.text for cell in row] for row in shown.to_numpy()]
    assert texts == [["63.64", "63.636", "1", "3", "0.000"], ["2.80", "0.000", "2", "", "−2.000"]]
    assert list(shown.columns[2:4]) == [("95% interval", "Low"), ("95% interval", "High")]
