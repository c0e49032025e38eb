"""Editing a notebook as a reader would, running it, and reading what it then says."""

import html
import re

import nbformat

import mbtilib
from mbtilib.sources.bundled import NOTEBOOKS

INTERPRETATION = "**At the paper's settings"
_NOT_RESULTS = re.compile(
    r"""
    \]\([^)]*\) | `[^`]*`                                           # a link's target, and code
    | (Tables?|Figures?|Sections?|Algorithm|[Ll]esson)\ [\d.]+[ab]?((,|\ and|\ to)\ \d+\b)*
    | (Llama|Qwen)\ [\d.]+ | 95%\ intervals?
    """,
    re.VERBOSE,
)
_NUMBER = re.compile(r"(?<![\w.-])[-+]?\d+(?:,\d{3})*(?:\.\d+)?(?!\w|\.\d)")


def run_edited(folder, name, *changes, parameters=None):
    """The executed copy of the notebook `name`, after each change of a text that it holds once into another."""
    notebook = nbformat.read(NOTEBOOKS / name, 4)
    for old, new in changes:
        (cell,) = (cell for cell in notebook.cells if cell.cell_type == "code" and old in cell.source)
        assert cell.source.count(old) == 1
        cell.source = cell.source.replace(old, new)
    (folder / "books").mkdir()
    nbformat.write(notebook, folder / "books" / name)
    section = name.removesuffix(".ipynb").lstrip("0123456789-")
    settings = {"formats": "png", **(parameters or {})}
    mbtilib.run([section], settings, out=folder / "results", notebooks=folder / "books", offline=True)
    return nbformat.read(folder / "results/notebooks" / name, 4)


def said(*cells):
    """The sentences, captions and tables under these cells, as plain text. The verdicts on the paper are left out."""
    texts = []
    for output in (output for cell in cells for output in cell.get("outputs", ())):
        if output.get("metadata", {}).get("anchor") != "verdict":
            data = output.get("data", {})
            text = (
                data.get("text/markdown") or data.get("text/html") or data.get("text/plain") or output.get("text", "")
            )
            texts.append(html.unescape(re.sub(r"(?s)<style.*?</style>|<[^>]*>", " ", text)))
    return "\n".join(texts).replace("−", "-")


def unsupported_numbers(notebook, results):
    """The numbers of each interpretation that its section of the executed notebook neither shows nor plots.

    A section runs from one heading of the second level to the next. A number may be rounded, or a share in percent.
    """
    lacking = []
    shown = []
    for cell in notebook.cells:
        if cell.cell_type == "code":
            shown += _numbers(said(cell))
            for output in cell.outputs:
                kind, _, name = output.get("metadata", {}).get("anchor", "").partition("-")
                plotted = results / f"figures/{name}.csv"
                if kind == "figure" and plotted.exists():
                    shown += _numbers(plotted.read_text(encoding="utf-8").replace(",", " "))
        elif cell.source.startswith(INTERPRETATION):
            for text in _NUMBER.findall(_NOT_RESULTS.sub("", cell.source.replace("−", "-"))):
                if not any(_rounds_to(number, text) or _rounds_to(100 * number, text) for number in shown):
                    lacking.append((text, cell.source[:80]))
        elif re.search(r"(?m)^## ", cell.source):
            shown = []
    return lacking


def _numbers(text):
    return [float(each.replace(",", "")) for each in _NUMBER.findall(text)]


def _rounds_to(number, text):
    """A number with no sign may be the size of a negative one."""
    number = number if text[0] in "+-" else abs(number)
    return abs(number - float(text.replace(",", ""))) <= 0.5001 * 10 ** -len(text.partition(".")[2])
