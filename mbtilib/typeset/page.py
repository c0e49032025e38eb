"""A table on a web page or in a notebook. A wide one scrolls sideways, and the names of its rows stay in view."""

import pandas as pd
from jinja2 import Environment, PackageLoader

from mbtilib.typeset import cells
from mbtilib.typeset.text import ems

MOST_ROWS = 100
_TEMPLATES = Environment(loader=PackageLoader(__package__, "."), autoescape=True, trim_blocks=True, lstrip_blocks=True)


def to_html(shown: pd.DataFrame) -> str:
    """The first rows of a table of cells. The styles are inline, so that they also hold in JupyterLab."""
    shown = cells.under_titles(shown) if shown.shape[1] > 10 else shown
    # A column of names needs a known width, since the next sticks beside it. Together they take under half a screen.
    names = [[cell.text + cell.mark for cell in shown.iloc[:, at]] for at in range(cells.naming_columns(shown))]
    needs = [1.25 * max([1.2 * ems(shown.columns[at][-1]), *map(ems, column)]) + 1.4 for at, column in enumerate(names)]
    widths = [f"min({each:.1f}em, {48 // len(needs)}vw)" for each in needs]
    return _TEMPLATES.get_template("table.html").render(shown=shown, most=MOST_ROWS, name_widths=widths, cells=cells)
