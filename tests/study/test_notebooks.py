"""The study's section notebooks, executed whole."""

import json
import re
import subprocess
import sys

import nbformat
import numpy as np
import pandas as pd
import papermill
import pytest
from command import cli
from reading import check_counts, check_pages
from support import big_five, predictions

import mbtilib
from mbtilib.runner.plan import find_notebooks
from mbtilib.sources.bundled import NOTEBOOKS

SECTIONS = find_notebooks(NOTEBOOKS)


def said(path):
    """The sentences that a run computed, up to the verdict on the paper."""
    outputs = [output for cell in nbformat.read(path, 4).cells for output in cell.get("outputs", ())]
    return "\n".join(output.get("data", {}).get("text/markdown", "") for output in outputs).partition("\n- **")[0]


def on_standard_error(results):
    cells = [cell for path in results.glob("notebooks/*.ipynb") for cell in nbformat.read(path, 4).cells]
    return [output.text for cell in cells for output in cell.get("outputs", ()) if output.get("name") == "stderr"]


@pytest.mark.slow
def test_a_default_run_prints_no_warning_and_no_account_of_a_file(study_results):
    assert not on_standard_error(study_results)
    assert not [path for path in study_results.glob("notebooks/*.ipynb") if "Read mbtibench" in path.read_text("utf-8")]


@pytest.mark.slow
def test_a_still_picture_is_followed_by_its_caption(study_results):
    cells = [cell for path in study_results.glob("notebooks/*.ipynb") for cell in nbformat.read(path, 4).cells]
    explorers = [cell for cell in cells if cell.cell_type == "code" and re.search(r"\bexplore\.\w+\(", cell.source)]
    assert explorers
    for cell in explorers:
        picture, caption = cell.outputs[-2:]
        assert "image/png" in picture.data and "this picture has controls" in caption.data["text/html"]


@pytest.mark.slow
def test_a_mistake_in_a_parameter_shows_one_sentence(tmp_path):
    with pytest.raises(papermill.PapermillExecutionError) as raised:
        papermill.execute_notebook(SECTIONS["soft-labels"], tmp_path / "done.ipynb", {"tolerance": 5}, cwd=tmp_path)
    (line,) = raised.value.traceback
    assert "The parameter tolerance cannot be 5" in line and "\n" not in line


@pytest.mark.slow
def test_a_students_copy_runs_twice_in_one_kernel_with_no_release_and_no_network(page, tmp_path):
    mbtilib.init(tmp_path, student=True)
    for path in find_notebooks(tmp_path).values():
        notebook = nbformat.read(path, 4)
        again = [nbformat.v4.new_code_cell(cell.source) for cell in notebook.cells if cell.cell_type == "code"]
        again[0].source = f"kept = out, offline, formats\n{again[0].source}\nout, offline, formats = kept"
        notebook.cells += again
        nbformat.write(notebook, path)
    done = cli("run", "-p", "formats", "png", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "no connection" in done.stderr and "Going on without the release" in done.stderr
    ledger = pd.read_csv(tmp_path / "results/claims.csv", index_col="id")
    assert list(ledger.loc[["table-2", "figure-9", "algorithm-1"], "status"]) == ["reproduced", "reproduced", "not run"]
    exhibits = json.loads((tmp_path / "results/records/quality.json").read_text(encoding="utf-8"))["exhibits"]
    simulated = {each["files"][0] for each in exhibits if each.get("title", "").startswith("SIMULATED")}
    assert {"figures/audit.png", "figures/figure-05.png"} <= simulated and "tables/table-02.csv" not in simulated
    assert not on_standard_error(tmp_path / "results") and "Read " not in done.stderr

    check_pages(page, tmp_path / "results")
    check_counts(page, tmp_path / "results")
    gallery = pd.read_csv(tmp_path / "results/gallery.csv", index_col="exhibit")["note"]
    assert "is recomputed" not in gallery["Table 3"] and gallery["Figure 5"].startswith("SIMULATED")
    assert "simulated" in set(pd.read_csv(tmp_path / "results/figures/power.csv")["data"])
    assert not {"self-report", "id-neighbours"} & set(pd.read_csv(tmp_path / "results/observations.csv")["id"])


@pytest.mark.slow
def test_notebooks_take_a_users_own_files(tmp_path):
    corpus = big_five(40)
    corpus["text"] += [f". As an INFP I agree. {'Plain words here. ' * 30}"] * 40
    corpus.rename(columns={"text": "said"}).to_csv(tmp_path / "own corpus.csv", index=False)
    predictions(corpus, "openness", corpus["openness"].round().clip(2, 4), "<b>$mine").to_csv(
        tmp_path / "mine.csv", index=False
    )
    noise = np.random.default_rng(0).normal(0, 0.7, (40, 4))
    ratings = pd.DataFrame((corpus[["openness"]].to_numpy() + noise).round().clip(1, 5), corpus["id"], list("wxyz"))
    ratings.mask(noise > 1).T.assign(age=30).rename_axis("who").to_excel(tmp_path / "ratings.xlsx")
    files = ["-p", "corpus", "own corpus.csv", "-p", "ratings", "ratings.xlsx", "-p", "runs", "mine.csv"]
    files += ["-p", "layout", "raters-in-rows", "-p", "rater", "who", "-p", "rating", "0*", "-p", "text_column", "said"]
    refused = cli("run", "quality", "soft-labels", *files, cwd=tmp_path)
    assert refused.returncode and "your-corpus" in refused.stderr
    done = cli("run", "your-ratings", "your-corpus", *files, "-p", "formats", "png", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "Left out: the column age" in done.stderr and "text from said" in done.stderr
    out = tmp_path / "results"
    assert "INFP" not in (out / "own/cleaned.jsonl").read_text(encoding="utf-8")
    assert set(pd.read_csv(out / "figures/cleaning.csv")["stage"]) == {"raw", "type codes masked", "cleaned"}
    assert pd.read_csv(out / "own/softlabels-graded.csv")["soft_label"].corr(corpus["openness"]) > 0.8
    board = pd.read_csv(out / "tables/own-leaderboard.csv", index_col="system")
    assert board["openness"].idxmin() == "<b>$mine" and "data" not in board
    assert "results/own/softlabels-paper.csv" in (out / "notebooks/your-ratings.html").read_text(encoding="utf-8")
    assert "<b>" not in (out / "notebooks/your-corpus.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_plain_papermill_with_parameters_as_text(tmp_path):
    words = ["-p", "show_text", "false", "-p", "dimensions", "T/F,J/P", "-p", "formats", "svg", "-p", "offline", "true"]
    words += ["-p", "tolerance", "1e-8"]
    subprocess.run(
        [sys.executable, "-m", "papermill", SECTIONS["soft-labels"], "done.ipynb", *words], cwd=tmp_path, check=True
    )
    assert sorted(path.stem for path in tmp_path.glob("results/scratch/figures/figure-*.svg")) == [
        "figure-07",
        "figure-11",
        "figure-12",
    ]
    assert "move by up to 0.00" in said(tmp_path / "done.ipynb") and "E/I" not in said(tmp_path / "done.ipynb")
    assert "<th>posts</th>" not in (tmp_path / "done.ipynb").read_text(encoding="utf-8")


@pytest.mark.parametrize("path", SECTIONS.values(), ids=SECTIONS)
def test_committed_executed_notebook_is_current(path):
    source, executed = (nbformat.read(each, 4).cells for each in (path, NOTEBOOKS / "executed" / path.name))
    moved_down = {cell.id: cell.source.replace("](lessons/", "](../lessons/") for cell in source}
    ran = {cell.id: cell.source for cell in executed if cell.id != "injected-parameters"}
    in_a_part = False
    for name, text in moved_down.items():
        in_a_part = in_a_part and ".end_part(" not in text
        assert ran.pop(name, text if in_a_part else None) == text  # the cells of a skipped part are left out
        in_a_part = in_a_part or ".begin_part(" in text
    assert not ran
    assert not any(cell.get("outputs") for cell in source), "clear the outputs; `make figures` keeps the executed copy"
