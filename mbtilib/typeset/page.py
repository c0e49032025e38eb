"""A table on a web page or in a notebook. A wide one scrolls sideways, and the names of its rows stay in view."""

import pandas as pd
from jinja2 import Environment, PackageLoader

from mbtilib.typeset import layout
from mbtilib.typeset.text import ems

MOST_ROWS = 100
_MOST_COLUMNS_WITHOUT_TITLES = 10
_NAMES_SHARE = 48  # the percentage of the screen's width that the columns of names may take together
_TEMPLATES = Environment(loader=PackageLoader(__package__, "."), autoescape=True, trim_blocks=True, lstrip_blocks=True)


def to_html(shown: pd.DataFrame) -> str:
    """The first rows of a table of cells. The styles are inline, so that they also hold in JupyterLab."""
    if shown.shape[1] > _MOST_COLUMNS_WITHOUT_TITLES:
        shown = layout.under_titles(shown)
    return _TEMPLATES.get_template("table.html").render(
        group_headings=layout.group_headings(shown),
        headings=shown.columns.get_level_values(-1),
        rows=layout.grouped_rows(shown)[:MOST_ROWS],
        rows_left_out=max(len(shown) - MOST_ROWS, 0),
        footnotes=layout.footnotes(shown),
        sides=layout.sides(shown),
        margins=layout.margins(shown),
        name_widths=_name_widths(shown),
    )


def _name_widths(shown: pd.DataFrame) -> list[str]:
    """The CSS width of each column that names the rows. It must be known, since the next column sticks beside it."""
    count = layout.naming_columns(shown)
    columns = layout.columns_of(shown)
    widths = []
    for at in range(count):
        heading = 1.2 * ems(shown.columns[at][-1])  # it is bold
        longest_name = max((ems(cell.text + cell.mark) for cell in columns[at]), default=0)
        needed = 1.25 * max(heading, longest_name) + 1.4  # a browser's font is wider than LaTeX's, and cells are padded
        widths.append(f"min({needed:.1f}em, {_NAMES_SHARE // count}vw)")
    return widths
