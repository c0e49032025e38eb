"""Skipping a run of a notebook's cells as a whole, when the data that they need are not at hand.

A kernel is given one cell at a time, so it skips a part by emptying each cell that comes, up to the one that ends the
part. `mbtilib run` then drops those cells from the executed notebook, with the prose that describes them.
"""

from IPython import get_ipython
from IPython.display import HTML, display

SKIPPED = "skipped"  # the metadata of the output that opens a skipped part
END = ".end_part("  # in the source of the cell that closes it
_RESTART = "Section("


def skip_cells() -> None:
    if shell := get_ipython():
        run_cells()
        shell.input_transformers_post.append(_emptied)


def run_cells() -> None:
    shell = get_ipython()
    if shell and _emptied in shell.input_transformers_post:
        shell.input_transformers_post.remove(_emptied)


def _emptied(lines: list[str]) -> list[str]:
    """A skipped cell leaves a mark, since a reader may have jumped to it from elsewhere in the notebook."""
    if any(END in line or _RESTART in line for line in lines):
        return lines
    display(HTML("<small>Skipped, until the cell that calls <code>end_part</code> has run.</small>"))
    return []
