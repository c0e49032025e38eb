"""LaTeX floats that fit a venue. A table needs only the package `booktabs`, and a figure only `graphicx`."""

from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment

from mbtilib.typeset import fitting, layout
from mbtilib.typeset.text import escape, paragraph
from mbtilib.venues import Venue


def table_floats(shown: pd.DataFrame, caption: str, label: str, venue: Venue) -> str:
    """A table of cells as one float, or as several if it is too wide or too long for a page."""
    fitted = fitting.fit(shown, caption, venue)
    return str(_macros().table(fitted, caption, label))


def figure_float(file: str, inches: float, caption: str, label: str, venue: Venue) -> str:
    """A picture of this width in one column, or else across the page. It is never enlarged."""
    is_wide = inches > venue.column + 0.01
    line_width = venue.page if is_wide else venue.column
    share = round(inches / line_width, 3)
    return str(_macros().figure(file, share, is_wide, caption, label))


@cache
def _macros() -> Any:
    """The macros of `floats.tex`, whose delimiters are ones that TeX does not use."""
    environment = Environment(
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<#",
        comment_end_string="#>",
        trim_blocks=True,
    )
    environment.filters.update(escape=escape, paragraph=paragraph, wrapped=fitting.wrapped)
    environment.globals.update(layout=layout, TITLE_LINE=fitting.TITLE_LINE)
    source = Path(__file__).with_name("floats.tex").read_text(encoding="utf-8")
    return environment.from_string(source).module
