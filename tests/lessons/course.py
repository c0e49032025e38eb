"""The lessons' exercises, and the answers that the tests try on them."""

import ast
import runpy
from dataclasses import dataclass
from pathlib import Path

import nbformat

from mbtilib.runner.project import without_solutions
from mbtilib.sources.bundled import LESSONS

HERE = Path(__file__).parent
PATHS = sorted(LESSONS.glob("*.ipynb"))


@dataclass(frozen=True)
class Exercise:
    lesson: Path
    id: str
    solution: str
    blank: str
    visible: str  # the test cell as the student has it
    graded: str  # the test cell with its hidden cases

    @property
    def name(self):
        return ast.parse(self.solution).body[0].name

    @property
    def mistakes(self):
        """Some answers that are plausible and wrong."""
        return runpy.run_path(str(HERE / "mistakes" / f"{self.lesson.name[0]}.py"))["MISTAKES"][self.id]


def grading(cell):
    return cell.metadata.get("nbgrader", {})


def graded_code(notebook):
    """The solution cells and the test cells, by their ids."""
    return {grading(cell)["grade_id"]: cell for cell in notebook.cells if cell.cell_type == "code" and grading(cell)}


def exercises_of(path):
    text = path.read_text(encoding="utf-8")
    full, student = (graded_code(nbformat.reads(each, 4)) for each in (text, without_solutions(text)))
    return [
        Exercise(path, key, cell.source, student[key].source, student[f"{key}-test"].source, full[f"{key}-test"].source)
        for key, cell in full.items()
        if grading(cell)["solution"]
    ]


def definitions(path):
    """A lesson's imports and functions, solutions included. A test cell must need nothing else."""
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    nodes = [node for cell in cells for node in ast.parse(cell.source).body]
    return "\n".join(
        ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef)
    )


def functions_in(path):
    nodes = ast.parse(path.read_text(encoding="utf-8")).body
    return {node.name: ast.unparse(node) for node in nodes if isinstance(node, ast.FunctionDef)}


EXERCISES = [exercise for path in PATHS for exercise in exercises_of(path)]
RIGHT = {path.stem: functions_in(path) for path in sorted((HERE / "answers").glob("*.py"))}  # by style, then by name
