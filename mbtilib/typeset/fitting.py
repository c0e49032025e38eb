"""Fitting a table of cells to a venue's page: its type size, how its text wraps, and where it is cut into parts.

A float must say whether it is `table` or `table*` before TeX has set it, so its size is worked out here. Lengths are in
TeX's points, unless their names say otherwise.
"""

import re
import textwrap
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from mbtilib.typeset import layout
from mbtilib.typeset.cells import Cell
from mbtilib.typeset.text import ems, settable
from mbtilib.venues import Venue

INCH = 72.27
HEIGHT = 8.8 * INCH  # of a float. The shortest of the venues' pages holds 9 inches of text.
TITLE_LINE = 40  # characters on a line of a group's title

_TYPE_SIZES = (9, 8, 7)
_CAPTION_SIZE = 11  # the largest that a venue uses
_EM = {9: 9.35, 8: 8.6, 7: 8.05}  # Computer Modern is drawn wider in its smaller sizes
_BOLDER = 0.17  # the share by which bold type is wider
_LEAST_PADDING = {9: 5, 8: 3, 7: 2}  # on each side of a cell, by type size
_MOST_PADDING = 6  # LaTeX's usual
_RULE = 0.6  # the height of a rule between two groups of rows, in lines

# The lengths of line that are tried, in characters.
_HEADING_LINES = (40, 8)
_CELL_LINES = (90, 60, 36, 24)
_SHORT_LINE = 12  # cells are wrapped this tightly only to fit the page, and never to fit a column


class Setting(NamedTuple):
    """How tightly a table is set: the characters on a cell's line, the type size, and those on a heading's line."""

    cell: int
    points: int
    heading: int


class Fitted(NamedTuple):
    """A table in as many `parts` as it needs floats, which are all set alike."""

    parts: list[pd.DataFrame]
    setting: Setting
    padding: int
    is_wide: bool


class _Attempt(NamedTuple):
    """One form of the table, a width to fit it in, and a setting."""

    shown: pd.DataFrame
    inches: float
    setting: Setting


def fit(shown: pd.DataFrame, caption: str, venue: Venue) -> Fitted:
    """Cells in the roomiest setting that fits a column, or else the page. What fits neither is cut into parts."""
    shown, inches, setting = _first_that_fits(_attempts(shown, venue))
    height = HEIGHT - _prose_height(shown, caption, inches, setting)
    parts = []
    for block in _split_columns(shown, inches, setting):
        parts.extend(_split_rows(block, setting, height))
    return Fitted(parts, setting, _padding(shown, inches, setting), is_wide=inches > venue.column)


@lru_cache(2**14)
def wrapped(text: str, most: int) -> list[str]:
    """Lines of about `most` characters. Only a very long word is broken, and on short lines an SD has its own."""
    text = settable(text)
    if most <= _SHORT_LINE and re.fullmatch(r"[−\d.]+±[\d.]+", text):
        value, sd = text.split("±")
        return [value, f"±{sd}"]
    has_very_long_word = any(len(word) > 16 for word in text.split())
    return textwrap.wrap(text, most, break_long_words=has_very_long_word) or [""]


def _settings(cell_lines: tuple[int, ...]) -> list[Setting]:
    """Every setting with these lengths of a cell's line, the roomiest first."""
    return [
        Setting(cell, points, heading) for cell, points, heading in product(cell_lines, _TYPE_SIZES, _HEADING_LINES)
    ]


def _attempts(shown: pd.DataFrame, venue: Venue) -> list[_Attempt]:
    """The ways to set a table, the best first. Only a table that takes the page may have titles or short lines."""
    roomy = _settings(_CELL_LINES)
    tight = _settings((_SHORT_LINE,))
    titled = layout.under_titles(shown)

    attempts = [_Attempt(shown, venue.column, setting) for setting in roomy]
    attempts += [_Attempt(shown, venue.page, setting) for setting in roomy]
    attempts += [_Attempt(titled, venue.page, setting) for setting in roomy]
    attempts += [_Attempt(shown, venue.page, setting) for setting in tight]
    attempts += [_Attempt(titled, venue.page, setting) for setting in tight]
    return attempts


def _first_that_fits(attempts: list[_Attempt]) -> _Attempt:
    """If none fits, this is the last, which is the tightest."""
    for attempt in attempts:
        if _spare(attempt.shown, attempt.inches, attempt.setting) >= 0:
            return attempt
    return attempts[-1]


def _spare(shown: pd.DataFrame, inches: float, setting: Setting) -> float:
    """The room that the table leaves free in this width. It is negative if the table is too wide."""
    return inches * INCH - _widths(shown, setting).sum()


def _padding(shown: pd.DataFrame, inches: float, setting: Setting) -> int:
    """The space on each side of a cell. Spare room raises it from the least, in whole points."""
    spare_per_side = _spare(shown, inches, setting) / (2 * shown.shape[1])
    extra = max(int(spare_per_side), 0)
    return min(_LEAST_PADDING[setting.points] + extra, _MOST_PADDING)


def _widths(shown: pd.DataFrame, setting: Setting) -> np.ndarray:
    """The width of each column, with the gap before it."""
    in_ems = np.array(layout.margins(shown), dtype=float)
    for at, column in enumerate(layout.columns_of(shown)):
        in_ems[at] += max((_cell_ems(cell, setting) for cell in column), default=0.0)

    # TeX widens the last column under a heading that is wider than its columns. The lowest headings count first.
    headings = [layout.Heading(label[-1], 1, end) for end, label in enumerate(shown.columns, start=1)]
    for row in reversed(layout.group_headings(shown)):
        headings.extend(row)
    for name, span, end in headings:
        needed = max(ems(line) for line in wrapped(name, setting.heading * span))
        available = in_ems[end - span : end].sum()
        in_ems[end - 1] += max(needed - available, 0)

    widths = _EM[setting.points] * in_ems
    widths[1:] += 2 * _LEAST_PADDING[setting.points]
    return widths


def _cell_ems(cell: Cell, setting: Setting) -> float:
    """The width of a cell's longest line, without its mark. A bold value is wider, but its SD is not."""
    widths = []
    for line in wrapped(cell.text, setting.cell):
        width = ems(line)
        if cell.emphasis == "bold":
            value, _, _ = line.partition("±")
            width += _BOLDER * ems(value)
        widths.append(width)
    return max(widths)


def _prose_height(shown: pd.DataFrame, caption: str, inches: float, setting: Setting) -> float:
    """The height that the caption and the footnotes take from a float."""
    height = _paragraph_height(caption, _CAPTION_SIZE, inches)
    for footnote in layout.footnotes(shown):
        height += _paragraph_height(footnote, setting.points, inches)
    return height


def _paragraph_height(text: str, points: int, inches: float) -> float:
    """A generous estimate: an em is taken as one point more than the type size, and a line as three more."""
    length = (points + 1) * ems(text)
    lines = 1 + length // (inches * INCH)
    return (points + 3) * lines


def _split_columns(shown: pd.DataFrame, inches: float, setting: Setting) -> list[pd.DataFrame]:
    """The columns in as many parts as it takes. Each repeats those that name the rows, as far as they leave room."""
    widths = _widths(shown, setting)
    room = inches * INCH
    if widths.sum() <= room:
        return [shown]

    repeated = []
    for at in range(layout.naming_columns(shown)):
        with_widest_column = widths[: at + 1].sum() + widths.max()
        if with_widest_column < 0.8 * room:
            repeated.append(at)

    parts = []
    chosen: list[int] = []
    for at in range(shown.shape[1]):
        has_own_column = len(chosen) > len(repeated)
        if has_own_column and _spare(shown.iloc[:, [*chosen, at]], inches, setting) < 0:
            parts.append(shown.iloc[:, chosen])
            chosen = list(repeated)
        chosen.append(at)
    parts.append(shown.iloc[:, chosen])
    return parts


def _split_rows(shown: pd.DataFrame, setting: Setting, height: float) -> list[pd.DataFrame]:
    """The rows in as many parts as it takes for each to stay within this height."""
    if len(shown) == 0:
        return [shown]
    heading_lines = 0
    for level in shown.columns.levels:
        tallest = max(len(wrapped(name, setting.heading)) for name in level)
        heading_lines += tallest + 1  # with the rule below it

    lines = np.array([_row_lines(row, setting) for row in layout.grouped_rows(shown)])
    in_first_part = height / (setting.points + 2) - heading_lines
    # A later part may begin with the row that crossed the limit, and repeats its group's name.
    in_later_part = max(in_first_part - 2 * lines.max(), 1)
    beyond_first_part = np.maximum(lines.cumsum() - in_first_part, 0)
    part_numbers = np.ceil(beyond_first_part / in_later_part)
    return [shown[part_numbers == number] for number in np.unique(part_numbers)]


def _row_lines(row: layout.Row, setting: Setting) -> float:
    """The height of a row in lines, with any rule and title above it."""
    above = _RULE if row.begins_group else 0.0
    if row.title:
        above += len(wrapped(row.title, TITLE_LINE))
    return above + max(len(wrapped(cell.text, setting.cell)) for cell in row.cells)
