"""The lessons in nbgrader, with the commands of docs/teaching.md."""

import copy
import html
import os
import subprocess
import sys
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from lessons.course import EXERCISES, PATHS, RIGHT, definitions, graded_code, grading

import mbtilib

pytestmark = pytest.mark.slow


@pytest.fixture
def nbgrader(tmp_path, monkeypatch):
    """Runs a command in an instructor's folder, and gives what it prints."""
    pytest.importorskip("nbgrader", reason="nbgrader is not installed: run `make teach`")
    # As if the environment were activated, since nbgrader calls `alembic` by name.
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    mbtilib.init(tmp_path)

    def run(*words):
        command = [sys.executable, "-m", "nbgrader", *words]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def submit(folder, assignment, name, answers):
    notebook = nbformat.read(folder / "release" / assignment / name, 4)
    assert not any("### BEGIN" in cell.source for cell in notebook.cells)
    for key, source in answers.items():
        graded_code(notebook)[key].source = source
    (submitted := folder / "submitted/student" / assignment).mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, submitted / name)


def copy_one_cell_and_delete_another(path):
    notebook = nbformat.read(path, 4)
    answer, test, *_ = graded_code(notebook).values()
    notebook.cells[notebook.cells.index(test)] = nbformat.v4.new_code_cell(answer.source, metadata=answer.metadata)
    nbformat.write(notebook, path)


def test_a_blank_copy_fails_validation_and_unusual_right_answers_earn_full_marks(nbgrader, tmp_path):
    nbgrader("generate_assignment", "lessons")
    report = nbgrader("validate", f"release/lessons/{PATHS[2].name}")
    assert "VALIDATION FAILED" in report
    assert report.count("Not answered yet") == sum(each.lesson == PATHS[2] for each in EXERCISES)

    for path in PATHS:
        answers = {each.id: RIGHT["unusual"][each.name] for each in EXERCISES if each.lesson == path}
        submit(tmp_path, "lessons", path.name, answers)
    copy_one_cell_and_delete_another(tmp_path / "submitted/student/lessons" / PATHS[0].name)
    nbgrader("autograde", "lessons")
    nbgrader("export")
    grades = pd.read_csv(tmp_path / "grades.csv").iloc[0]
    assert grades["score"] == grades["max_score"] >= len(EXERCISES)
    for path in PATHS:
        cells = nbformat.read(tmp_path / "autograded/student/lessons" / path.name, 4).cells
        outputs = [output for cell in cells for output in cell.get("outputs", ())]
        assert not [each for each in outputs if each.output_type == "error" or "cell needs" in each.get("text", "")]


def attempts(exercise):
    """Answers to grade, each with whether it is right. The last leaves the exercise solved for those after it."""
    yield exercise.blank, False
    yield from ((source, False) for source in exercise.mistakes)
    yield fitted_to(exercise, "cases[: len(seen)]"), False
    yield fitted_to(exercise, "cases[len(seen) :]"), False
    yield RIGHT["plain"][exercise.name], True


def fitted_to(exercise, some_cases):
    """An answer that looks its result up among only the visible cases, or only the hidden ones."""
    return (
        f"{exercise.visible.rpartition('grade(')[0]}seen = cases\n"
        f"def {exercise.name}(*given):\n"
        f"    return next((result for arguments, result in {some_cases} if repr(arguments) == repr(list(given))), -9)"
    )


def test_only_right_answers_earn_points_and_the_feedback_says_what_is_wrong(nbgrader, tmp_path):
    """Every attempt gets a copy of its exercise's two cells, all in one notebook, so one kernel grades them all."""
    cells, answers, earns = [], {}, {}
    for path in PATHS:
        cells.append(nbformat.v4.new_code_cell(definitions(path)))
        source = graded_code(nbformat.read(path, 4))
        for exercise in [each for each in EXERCISES if each.lesson == path]:
            for number, (answer, right) in enumerate(attempts(exercise)):
                key = f"{exercise.id}-{number}"
                cells += [renamed(source[exercise.id], key), renamed(source[f"{exercise.id}-test"], f"{key}-test")]
                answers[key] = answer
                earns[f"{key}-test"] = grading(cells[-1])["points"] if right else 0
    (tmp_path / "notebooks/all").mkdir()
    notebook = nbformat.v4.new_notebook(cells=cells, metadata=nbformat.read(PATHS[0], 4).metadata)
    nbformat.write(notebook, tmp_path / "notebooks/all/all.ipynb")

    nbgrader("generate_assignment", "all")
    submit(tmp_path, "all", "all.ipynb", answers)
    nbgrader("autograde", "all")
    nbgrader("generate_feedback", "all")

    from nbgrader.api import Gradebook

    with Gradebook(f"sqlite:///{tmp_path / 'gradebook.db'}") as book:
        assert {
            each.name: each.score for each in book.find_submission_notebook("all", "all", "student").grades
        } == earns
    feedback = html.unescape((tmp_path / "feedback/student/all/all.html").read_text(encoding="utf-8"))
    feedback = " ".join(feedback.split())
    assert feedback.count("Right, in all") == feedback.count("Not answered yet") == len(EXERCISES)
    assert feedback.count("Not yet. Case") == feedback.count("should give") == len(earns) - 2 * len(EXERCISES)


def renamed(cell, key):
    cell = copy.deepcopy(cell)
    cell.id = grading(cell)["grade_id"] = key
    return cell
