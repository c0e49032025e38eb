"""nbgrader's settings for an instructor's folder."""

from typing import Any

from nbformat import NotebookNode

CONFIG = """\
# nbgrader reads this file when you grade the lessons from this folder.
c = get_config()  # noqa: F821
c.CourseDirectory.source_directory = "notebooks"

# Grade a notebook even if its student has copied an exercise's cell, or deleted its check.
c.Autograde.sanitize_preprocessors.prepend(["mbtilib.runner.grading.unmark_copied_cells"])
c.OverwriteCells.add_missing_cells = True
"""


def unmark_copied_cells(notebook: NotebookNode, resources: dict[str, Any]) -> tuple[NotebookNode, dict[str, Any]]:
    """Where several cells have one grading id, make all but the last into ordinary cells, which still run.

    A pasted cell keeps the id of its original. Left alone, one such cell stops nbgrader from grading the whole class.
    """
    seen = set()
    for cell in reversed(notebook.cells):
        if grade_id := cell.metadata.get("nbgrader", {}).get("grade_id"):
            if grade_id in seen:
                del cell.metadata["nbgrader"]
            seen.add(grade_id)
    return notebook, resources
