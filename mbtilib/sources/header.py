"""From a grid of text, as a spreadsheet shows it, to a table: finding its header, and the rows that hold data."""

import re
from collections.abc import Sequence
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

import numpy as np
import pandas as pd

from mbtilib.caller import tell
from mbtilib.errors import InputError
from mbtilib.sources.cells import as_number, column_key, fold, map_cells
from mbtilib.sources.output import FORMULA

HEADER_WITHIN = 30  # rows
UNNAMED_COLUMN = "unnamed"
_LONGEST_HEADING = 200  # characters; a longer cell is not compared with the headings that are sought
_SUMMARIES = ("total", "totals", "grand total", "sum", "mean", "average", "overall", "median", "sd")

Rows = Sequence[Sequence[str]]


class Sought(NamedTuple):
    """What a reader looks for in a header: the keys of the headings that it knows, and of those that a user named."""

    known: frozenset[str]
    named: frozenset[str]

    def count_in(self, row: Sequence[str]) -> int:
        keys = {column_key(cell) for cell in row if len(cell) <= _LONGEST_HEADING}
        return len(keys & (self.known | self.named))


def header_position(rows: Rows, sought: Sought) -> int:
    """The first row with the most headings that are sought. If no row has two, the first that is as wide as most."""
    counts = [sought.count_in(row) for row in rows]
    if max(counts) >= 2:
        return counts.index(max(counts))
    filled = {at: [place for place, cell in enumerate(row) if cell.strip()] for at, row in enumerate(rows)}
    last_filled = {at: places[-1] for at, places in filled.items() if places}
    if not last_filled:
        return 0
    usual = median_low(last_filled.values())
    wide = [at for at, last in last_filled.items() if last >= usual and len(filled[at]) > 1]
    return wide[0] if wide else min(last_filled)


def under_header(grid: pd.DataFrame, sought: Sought, path: Path) -> pd.DataFrame:
    """The rows below the header, by their numbers in the file. Empty rows, and empty columns with no heading, go."""
    cells, is_filled = _tidied(grid)
    position = header_position(cells[:HEADER_WITHIN].tolist(), sought)
    header, body = cells[position], cells[position + 1 :]
    if is_filled[:position].any():
        tell(f"{path.name}: the header is row {position + 1}, and the rows above it are left out.")
    is_filled = is_filled[position + 1 :]
    is_data = np.asarray(is_filled.any(axis=1))
    if sought.known.intersection(map(column_key, header)):  # files that were joined repeat their header
        alike = np.flatnonzero(body[:, 0] == header[0])
        is_data[alike] &= (body[alike] != header).any(axis=1)
    is_used = (header != "") | is_filled.any(axis=0)
    headings = [heading or UNNAMED_COLUMN for heading in header]
    table = pd.DataFrame(body, range(position + 2, len(cells) + 1), headings, dtype=object, copy=False)
    if not (is_data.all() and is_used.all()):
        table = table.loc[is_data, is_used]
    _check_last_row(table, path)
    return table


def without_header(grid: pd.DataFrame) -> pd.DataFrame:
    """Every row that is not empty, by its number in the file, under the headings 1, 2, and so on."""
    cells, is_filled = _tidied(grid)
    headings = [str(number) for number in range(1, cells.shape[1] + 1)]
    table = pd.DataFrame(cells, range(1, len(cells) + 1), headings, dtype=object, copy=False)
    return table.loc[is_filled.any(axis=1), is_filled.any(axis=0)]


def _tidied(grid: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The cells without padding or the `'` that `to_csv` puts before a formula, and which of them are filled."""
    cells = grid.to_numpy(dtype=object, copy=True)
    is_filled = np.empty(cells.shape, dtype=bool, order="F")
    for at, column in enumerate(cells.T):
        codes, texts = pd.factorize(column)
        tidy = np.array([_unquoted(text) if text[:1] == "'" else text for text in map(str.strip, texts)], dtype=object)
        if (tidy != texts).any():
            column[:] = tidy[codes]
        is_filled[:, at] = (tidy != "")[codes]
    return cells, is_filled


def _unquoted(text: str) -> str:
    return text[1:] if re.match(FORMULA, text[1:]) else text


def _check_last_row(table: pd.DataFrame, path: Path) -> None:
    """Stop at a row of totals or means. An item may be called `mean` too, so the row's numbers must bear that out."""
    if len(table) < 2:
        return
    name, *others = [cell for cell in table.iloc[-1] if cell]
    if fold(name).rstrip(":") not in _SUMMARIES:
        return
    numbers = map_cells(table, as_number).astype(float)
    last = numbers.iloc[-1].dropna()
    above = numbers.iloc[:-1]
    are_new = not set(last) <= set(above.to_numpy().flat)
    means = above.mean()[numbers.iloc[-1].notna().to_numpy()]
    are_rounded_means = len(last) > 1 and np.allclose(last, means, rtol=0, atol=0.5)
    if not others or are_new or are_rounded_means:
        raise InputError(
            f"{path.name}, row {table.index[-1]}: the last row, {name!r}, looks like a summary of the others. "
            "Delete it, or move it up if it holds data."
        )
