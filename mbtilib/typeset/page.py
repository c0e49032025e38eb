"""A table on a web page or in a notebook. A wide one scrolls sideways, and the names of its rows stay in view."""

import pandas as pd
from jinja2 import Environment, PackageLoader

from mbtilib.typeset import layout
from mbtilib.typeset.text import ems

MOST_ROWS = 100
_MOST_COLUMNS_WITHOUT_TITLES = 10
_NAMES_SHARE = 48  # the percentage of the screen's width that the columns of names may take together
_MOST_PINNED = 19  # ems; wider columns of names would leave a phone no room for the rest of the table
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
    """The CSS width of each column of names that stays in view. It must be known, since the next sticks beside it.

    A column is as wide as its longest word at least. Only as many columns stay in view as a phone has room for.
    """
    count = layout.naming_columns(shown)
    columns = layout.columns_of(shown)
    widths = []
    pinned = 0.0
    for at in range(count):
        heading = shown.columns[at][-1]
        names = [cell.text + cell.mark for cell in columns[at]]
        least = min(_width(heading.split(), " ".join(names).split()), _MOST_PINNED)
        pinned += least
        if pinned > _MOST_PINNED:
            break
        widths.append(f"clamp({least:.1f}em, {_NAMES_SHARE // count}vw, {_width([heading], names):.1f}em)")
    return widths


def _width(headings: list[str], names: list[str]) -> float:
    """The ems that a cell needs to hold any one of these on a line."""
    bold = 1.2 * max(map(ems, headings), default=0)
    plain = max(map(ems, names), default=0)
    return 1.25 * max(bold, plain) + 1.4  # a browser's font is wider than LaTeX's, and cells are padded
