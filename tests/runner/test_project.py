"""`init`, `sweep` and the gallery."""

import json

import nbformat
import pandas as pd
import pytest
from command import cli, in_this_process
from support import snapshot, write_notebook

import mbtilib
from mbtilib.llm.prompts import Prompts
from mbtilib.sources.bundled import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::mbtilib.errors.DataWarning")


@pytest.mark.slow
def test_edited_notebooks_are_run_and_never_overwritten(tmp_path):
    assert cli("init", tmp_path).returncode == 0 and cli("init", tmp_path).returncode == 0
    assert Prompts(tmp_path / "templates").texts == Prompts().texts
    path = tmp_path / "notebooks/00-start.ipynb"
    book = nbformat.read(path, 4)
    draw = "import pandas as pd\nt = pd.DataFrame({'y': [1, 0]})\nstudy.figure('mine', t.plot(), t, 'F')"
    book.cells.append(nbformat.v4.new_code_cell(draw))
    nbformat.write(book, path)
    before = snapshot(tmp_path)
    assert "other versions of 00-start.ipynb" in cli("init", tmp_path).stderr and snapshot(tmp_path) == before
    done = cli("run", "start", "--offline", "-p", "formats", "svg", cwd=tmp_path)
    assert "from notebooks" in done.stderr and (tmp_path / "results/figures/mine.svg").exists()


@pytest.mark.slow
def test_a_copy_of_a_notebook_is_a_section_of_its_own_and_finds_files_from_anywhere(tmp_path):
    project = tmp_path / "project"
    draw = "t = pd.DataFrame({'y': [size, 0]})\nstudy.figure('first', t.plot(), t, 'F')\nstudy.finish()"
    write_notebook(original := project / "notebooks/01-one.ipynb", draw, parameters='size = 1\nratings = "r.csv"')
    (project / "r.csv").write_text("item,a\n1,2\n")
    (project / "notebooks/06-mine.ipynb").write_text(original.read_text().replace("'first'", "'second'"))
    for section, size in ("one", 2), ("mine", 3):
        done = cli("run", section, "-p", "size", size, "--offline", "--notebooks", "project", cwd=tmp_path)
        assert done.returncode == 0, done.stderr
    assert sorted(path.name for path in tmp_path.glob("results/figures/*.png")) == ["first.png", "second.png"]
    record = json.loads((tmp_path / "results/records/mine.json").read_text())
    assert record["parameters"]["size"] == 3 and record["parameters"]["ratings"] in record["inputs"]

    (project / "notebooks/06-mine.ipynb").write_text(original.read_text())
    before = snapshot(tmp_path / "results")
    done = cli("run", "mine", "--offline", "--notebooks", "project", cwd=tmp_path)
    assert "Two sections save figures/first.png" in done.stderr and snapshot(tmp_path / "results") == before


@pytest.mark.slow
def test_sweep_stacks_what_differs(tmp_path):
    draw = "t = pd.DataFrame({'y': [size, 0]})\nstudy.figure('f', t.plot(), t, 'F')\nstudy.table('same', t[1:], 'T')"
    write_notebook(tmp_path / "notebooks/01-one.ipynb", draw, "study.finish()", parameters="size = 1")
    assert "size cannot be 'x'" in in_this_process("sweep", "one", "size", "1", "x", cwd=tmp_path).stderr
    assert not (tmp_path / "results").exists()
    done = cli("sweep", "one", "size", "-2", "3", "--offline", cwd=tmp_path)
    assert "1 tables differ" in done.stdout, done.stderr
    out = tmp_path / "results/sweep"
    assert pd.read_csv(out / "figures/f.csv").to_numpy().tolist() == [[-2, -2], [-2, 0], [3, 3], [3, 0]]
    assert (out / "index.html").read_text(encoding="utf-8").count('/figures/f.png" alt') == 2


def test_gallery_accounts_for_every_exhibit():
    rows = [line.split(" | ") for line in (ROOT / "docs/gallery.md").read_text(encoding="utf-8").splitlines()]
    rows = {row[0][2:]: row for row in rows if len(row) == 6}
    for name in [*(f"Figure {n}" for n in range(1, 21)), *(f"Table {n}" for n in range(1, 11))]:
        assert rows[name][2] != "none" or len(rows[name][5]) > 20, name
    assert rows["Table 5"][2].startswith("`tables/table-05.tex`") and rows["Figure 5"][2].startswith("[kaggle/")


def test_a_sweep_needs_two_values_and_a_parameter_that_is_not_fixed(tmp_path):
    for values, fixed in (["E/I"], {}), (["E/I", "T/F"], {"dimensions": "J/P"}):
        with pytest.raises(mbtilib.InputError):
            mbtilib.sweep("start", "dimensions", values, fixed, out=tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_a_second_sweep_writes_under_the_new_working_folder(tmp_path, monkeypatch):
    """The first notebook to start ends first, so the two overlap without one lying inside the other."""
    write_notebook(tmp_path / "01-one.ipynb", "import time; time.sleep(size)", "study.finish()", parameters="size = 1")
    for name in "first", "second":
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        mbtilib.sweep("one", "size", [2, 0], notebooks=tmp_path, offline=True, jobs=2)
        assert (tmp_path / name / "results/sweep/index.html").is_file()
