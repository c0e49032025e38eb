"""The lessons, as a student gets them from `init` and works through them."""

import re

import nbformat
import pytest
from lessons.course import EXERCISES, PATHS, RIGHT, graded_code, grading
from nbclient import NotebookClient

import mbtilib
from mbtilib.sources.bundled import LESSONS, NOTEBOOKS

every_lesson = pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)


def test_the_student_copy_gives_no_answer_away_and_its_checks_cannot_be_changed(tmp_path):
    mbtilib.init(tmp_path, student=True)
    assert (tmp_path / "notebooks/lessons/glossary.md").is_file()
    students = {path: nbformat.read(tmp_path / "notebooks/lessons" / path.name, 4) for path in PATHS}
    for exercise in EXERCISES:
        cells = graded_code(students[exercise.lesson])
        answer, test = cells[exercise.id], cells[f"{exercise.id}-test"]
        body = answer.source.rpartition('"""')[2]
        assert body == "\n    # YOUR CODE HERE\n    raise NotImplementedError()"
        assert answer.metadata.editable and not test.metadata.editable
        assert not answer.metadata.deletable and not test.metadata.deletable
    for student in students.values():
        assert not any(cell.get("outputs") or re.search("### (BEGIN|END)", cell.source) for cell in student.cells)


@pytest.mark.parametrize("path", [*PATHS, *sorted(NOTEBOOKS.glob("*.ipynb"))], ids=lambda path: path.stem)
def test_links_lead_to_notebooks_and_glossary_terms_that_exist(path):
    """No link leaves its notebook's folder, since nbgrader hands the lessons out alone."""
    terms = re.findall(r'<a id="(.*?)">', (LESSONS / "glossary.md").read_text(encoding="utf-8"))
    text = "\n".join(cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "markdown")
    for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", text):
        linked = (path.parent / target).resolve()
        assert linked.is_relative_to(path.parent) and linked.exists(), target
        assert not (target.endswith("glossary.md") and anchor) or anchor in terms, anchor


def run_twice(path, answers):
    """Run a lesson as it is, and again in the same kernel with these answers. Gives each run's outputs."""
    notebook = nbformat.read(path, 4)
    first = [cell for cell in notebook.cells if cell.cell_type == "code"]
    second = [nbformat.v4.new_code_cell(answers.get(grading(cell).get("grade_id"), cell.source)) for cell in first]
    notebook.cells = first + second
    NotebookClient(notebook, resources={"metadata": {"path": str(path.parent)}}).execute()
    drawing = [cell for cell in notebook.cells if re.search(r"(?m)^(ax = |diagrams\.draw|plots\.)", cell.source)]
    assert all(any("image/png" in output.get("data", ()) for output in cell.outputs) for cell in drawing)
    assert not [output.text for cell in notebook.cells for output in cell.outputs if output.get("name") == "stderr"]
    return words_of(notebook.cells[: len(first)]), words_of(notebook.cells[len(first) :])


def words_of(cells):
    """What the cells print, say and show in tables."""
    shown = []
    for output in [output for cell in cells for output in cell.outputs]:
        data = output.get("data", {})
        shown.append(output.get("text") or data.get("text/markdown") or data.get("text/html", ""))
    return re.sub("[0-9a-f]{32}", "", "".join(shown))  # each explorer has a random id


@pytest.mark.slow
@every_lesson
def test_the_solutions_and_plainer_answers_give_the_same_lesson_on_the_release(path, with_release, tmp_path):
    mbtilib.init(tmp_path)
    plain = {each.id: RIGHT["plain"][each.name] for each in EXERCISES if each.lesson == path}
    first, second = run_twice(tmp_path / "notebooks/lessons" / path.name, plain)
    assert first.count("Right") == len(plain) and not re.search("Not yet|This cell needs|not match|They differ", first)
    assert second == first


@pytest.mark.slow
@every_lesson
def test_the_student_copy_runs_to_its_end_blank_and_with_wrong_answers_with_no_release(path, tmp_path):
    before = mbtilib.init(tmp_path, student=True)
    wrong = {each.id: each.mistakes[-1] for each in EXERCISES if each.lesson == path}
    first, second = run_twice(tmp_path / "notebooks/lessons" / path.name, wrong)
    assert first.count("Not answered yet") == second.count("Not yet") == len(wrong) and "Right" not in first + second
    assert {each for each in tmp_path.rglob("*") if each.is_file()} == set(before)
