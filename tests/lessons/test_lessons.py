"""The lessons, as a student and an instructor get them from `init`."""

import ast
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient

import mbtilib
from mbtilib.sources.bundled import LESSONS, NOTEBOOKS

PATHS = sorted(LESSONS.glob("*.ipynb"))
every_lesson = pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)


def grading(cell):
    return cell.metadata.get("nbgrader", {})


def exercises(notebook):
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    return {grading(cell)["grade_id"]: cell for cell in cells if grading(cell).get("solution")}


def mistakes(path):
    """For each exercise, some solutions that are plausible and wrong."""
    return runpy.run_path(str(Path(__file__).parent / "mistakes" / f"{path.name[0]}.py"))["MISTAKES"]


@every_lesson
def test_each_exercise_has_a_mistake_to_try_and_no_output_gives_its_answer_away(path):
    notebook = nbformat.read(path, 4)
    assert exercises(notebook) and set(mistakes(path)) == set(exercises(notebook))
    assert not any(cell.get("outputs") for cell in notebook.cells)


def test_the_student_copy_has_a_blank_for_each_exercise_and_no_hidden_test(tmp_path):
    mbtilib.init(tmp_path, student=True)
    assert (tmp_path / "notebooks/lessons/glossary.md").is_file()
    for path in PATHS:
        student = nbformat.read(tmp_path / "notebooks/lessons" / path.name, 4)
        assert all("raise NotImplementedError()" in cell.source for cell in exercises(student).values())
        assert not any("return" in cell.source.rpartition('"""')[2] for cell in exercises(student).values())
        assert not any(re.search(r"(?m)### (BEGIN|END)|^ *assert ", cell.source) for cell in student.cells)


@pytest.mark.parametrize("path", [*PATHS, *sorted(NOTEBOOKS.glob("*.ipynb"))], ids=lambda path: path.stem)
def test_links_lead_to_notebooks_and_glossary_terms_that_exist(path):
    terms = re.findall(r'<a id="(.*?)">', (LESSONS / "glossary.md").read_text(encoding="utf-8"))
    text = "\n".join(cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "markdown")
    for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", text):
        assert (path.parent / target).resolve().is_relative_to(NOTEBOOKS) and (path.parent / target).exists(), target
        assert not (target.endswith("glossary.md") and anchor) or anchor in terms, anchor


def run_twice(path):
    notebook = nbformat.read(path, 4)
    notebook.cells += [nbformat.v4.new_code_cell(cell.source) for cell in notebook.cells if cell.cell_type == "code"]
    NotebookClient(notebook, resources={"metadata": {"path": str(path.parent)}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert not [output.text for output in outputs if output.get("name") == "stderr"]
    drawing = [cell for cell in notebook.cells if re.search(r"(?m)^(ax = |diagrams\.draw|plots\.)", cell.source)]
    assert all(any("image/png" in output.get("data", ()) for output in cell.outputs) for cell in drawing)
    return "".join(output.get("text", "") for output in outputs)


@pytest.mark.slow
@every_lesson
def test_the_solved_lesson_runs_twice_in_one_kernel_on_the_release(path, with_release, tmp_path):
    printed = run_twice(Path(shutil.copy(path, tmp_path)))
    assert printed.count("Right") == 2 * len(exercises(nbformat.read(path, 4)))
    assert "Not yet" not in printed and "This cell needs" not in printed


@pytest.mark.slow
@every_lesson
def test_the_student_copy_runs_twice_in_one_kernel_with_no_release(path, tmp_path):
    before = mbtilib.init(tmp_path, student=True)
    printed = run_twice(tmp_path / "notebooks/lessons" / path.name)
    assert printed.count("Not answered yet") == 2 * len(exercises(nbformat.read(path, 4))) and "Right" not in printed
    assert {each for each in tmp_path.rglob("*") if each.is_file()} == set(before)


@every_lesson
def test_the_hidden_tests_reject_every_plausible_mistake(path):
    """Without a kernel. A test cell needs only the lesson's imports, functions and toy data."""
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    tests = {grading(cell).get("grade_id"): cell.source for cell in cells}
    namespace = {}
    for cell in cells:
        for node in ast.parse(cell.source).body:
            if isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef) or is_toy_data(node, namespace):
                exec(ast.unparse(node), namespace)
    for name, solutions in mistakes(path).items():
        exec(tests[f"{name}-test"], namespace)
        for solution in solutions:
            with pytest.raises(AssertionError):
                exec(f"{solution}\n{tests[f'{name}-test']}", dict(namespace))


def is_toy_data(node, namespace):
    """Whether this statement sets a name from nothing but literals, NumPy and earlier toy data."""
    if not isinstance(node, ast.Assign):
        return False
    used = [namespace.get(each.id) for each in ast.walk(node.value) if isinstance(each, ast.Name)]
    return all(value is np or isinstance(value, list | np.ndarray) for value in used)


@pytest.mark.slow
@every_lesson
def test_nbgrader_gives_full_marks_none_and_fewer_for_each_mistake(path, tmp_path, monkeypatch):
    pytest.importorskip("nbgrader", reason="nbgrader is not installed: run `make teach`")
    # As if the environment were activated, since nbgrader calls `alembic` by name.
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)

    def nbgrader(*words):
        command = [sys.executable, "-m", "nbgrader", *words, "--CourseDirectory.source_directory=notebooks"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr

    mbtilib.init(tmp_path)
    nbgrader("generate_assignment", "lessons", "--notebook", path.stem)
    solved = {name: cell.source for name, cell in exercises(nbformat.read(path, 4)).items()}
    wrong = {name: solutions[0] for name, solutions in mistakes(path).items()}
    for student, answers in {"solved": solved, "empty": {}, "wrong": wrong}.items():
        notebook = nbformat.read(tmp_path / "release/lessons" / path.name, 4)
        assert not any("### BEGIN" in cell.source for cell in notebook.cells)
        for name, source in answers.items():
            exercises(notebook)[name].source = source
        (folder := tmp_path / "submitted" / student / "lessons").mkdir(parents=True)
        nbformat.write(notebook, folder / path.name)
    nbgrader("autograde", "lessons")
    nbgrader("export")
    grades = pd.read_csv(tmp_path / "grades.csv", index_col="student_id")
    assert grades["score"].to_dict() == {"solved": grades["max_score"]["solved"], "empty": 0, "wrong": 0}
    assert grades["max_score"]["solved"] >= len(solved)
