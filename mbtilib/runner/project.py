"""A folder of one's own: editable notebooks, prompt templates and the simulated example."""

import re
from pathlib import Path

import nbformat

from mbtilib.errors import InputError, some
from mbtilib.llm.prompts import TEMPLATES
from mbtilib.runner import grading
from mbtilib.sources import bundled
from mbtilib.sources.output import write_text

# The lines with which nbgrader marks the parts of a cell that a student must not see.
_SOLUTION = re.compile(r"^( *)### BEGIN SOLUTION$.*?### END SOLUTION$", re.MULTILINE | re.DOTALL)
_HIDDEN_TESTS = re.compile(r"^ *### BEGIN HIDDEN TESTS$.*?### END HIDDEN TESTS$\n?", re.MULTILINE | re.DOTALL)


# What `init` copies: the folder that it makes, the folder that it copies from, and a pattern for the files.
_COPIED = (
    ("notebooks", bundled.NOTEBOOKS, "*.ipynb"),
    ("notebooks/lessons", bundled.LESSONS, "*.ipynb"),
    ("notebooks/lessons", bundled.LESSONS, "*.md"),
    ("templates", TEMPLATES, "*.toml"),
    ("data/example", bundled.DATA / "example", "*.*"),
)


def init(folder: str | Path, *, student: bool = False) -> list[Path]:
    """Copy the study's notebooks, prompt templates and example data into a folder, to edit them there.

    `run` uses these notebooks when it is called from that folder. A file that has been edited is never overwritten.

    Parameters
    ----------
    folder : str or pathlib.Path
        The folder, which is made if need be. It gets `notebooks/`, `templates/` and `data/example/`.
    student : bool, default False
        If true, the lessons come without the solutions to their exercises. Otherwise the folder also gets
        `nbgrader_config.py`, the settings for grading them.

    Returns
    -------
    list of pathlib.Path
        The files that were written.

    Raises
    ------
    InputError
        If `folder` is a file, or already holds another version of one of the files. Nothing is written then.

    See Also
    --------
    run : Run the notebooks.

    Examples
    --------
    >>> mbtilib.init("course", student=True)[0].name
    '00-start.ipynb'
    """
    folder = Path(folder)
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give a folder.")
    files = {}
    for name, source, pattern in _COPIED:
        for path in sorted(source.glob(pattern)):
            text = path.read_text(encoding="utf-8")
            if student and path.suffix == ".ipynb":
                text = without_solutions(text)
            files[folder / name / path.name] = text
    if not student:
        files[folder / "nbgrader_config.py"] = grading.CONFIG
    edited = [path.name for path, text in files.items() if path.exists() and path.read_bytes() != text.encode()]
    if edited:
        raise InputError(f"{folder} has other versions of {some(edited)}, so nothing was written. Choose a new folder.")
    for path, text in files.items():
        write_text(path, text)
    return list(files)


def without_solutions(text: str) -> str:
    """A notebook as nbgrader would hand it out: each solution is a blank to fill in, and the hidden tests are gone.

    JupyterLab will not let the student delete an exercise, or change its check.
    """
    notebook = nbformat.reads(text, as_version=4)
    for cell in notebook.cells:
        is_code = cell.cell_type == "code"
        blank = r"\1# YOUR CODE HERE\n\1raise NotImplementedError()" if is_code else "YOUR ANSWER HERE"
        cell.source = _HIDDEN_TESTS.sub("", _SOLUTION.sub(blank, cell.source)).rstrip()
        if role := cell.metadata.get("nbgrader"):
            cell.metadata["deletable"] = False
            cell.metadata["editable"] = not role.get("locked")
    return nbformat.writes(notebook) + "\n"
