"""A CSV or TSV file as a grid of text, in which the header is a row like any other."""

import csv
import io
import re
from itertools import islice
from pathlib import Path

import pandas as pd

from mbtilib.errors import InputError
from mbtilib.sources import files
from mbtilib.sources.cells import map_distinct
from mbtilib.sources.header import HEADER_WITHIN, Sought, header_position

SEPARATORS = ",\t;|"
_SAMPLE = 1 << 15  # characters from which the separator is found
_SAMPLE_LINES = 300
# Kaggle's mark between posts, and the commas in a list of ratings, are as regular as separators. The sample omits them.
_WITHIN_CELLS = re.compile(r"\|\|\||(?<=\d), ?(?=-?\d)")
_SURE_DECIMAL = re.compile(r"-?(0,\d+|\d+,\d\d?|\d+,\d{4,})")
_DECIMAL_OR_THOUSANDS = re.compile(r"-?\d+,\d{3}")


def read_grid(text: str, sought: Sought | None, path: Path) -> pd.DataFrame:
    """Every cell as text, so `007` is not 7. `sought` finds the header, and is None for a file that has none."""
    separator = _separator(text)
    if text.count(separator) > files.MAX_CELLS:
        raise InputError(f"{path.name} has more than the limit of {files.MAX_CELLS:,} cells. Split it.")
    data = text.encode()
    first_rows = _first_rows(data, separator)
    width = max(len(row) or 1 for row in first_rows)
    _check_quotes(text, separator, width, path)
    try:
        grid = pd.read_csv(
            io.BytesIO(data),
            sep=separator,
            names=range(width),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        cause = str(error).split("error: ")[-1].strip()
        raise InputError(f"{path.name}: {cause}. Check its quotes and separators.") from None
    if sought is not None:
        header = first_rows[header_position(first_rows, sought)]
        _check_overflow(grid, len(header), path)
    if separator == ";" or any(_SURE_DECIMAL.fullmatch(cell) for row in first_rows for cell in row):
        grid = grid.apply(_with_decimal_points)
    return grid


def _separator(text: str) -> str:
    from clevercsv import Detector  # slow to import, and a DataFrame does not need it

    sample = "".join(text[:_SAMPLE].splitlines(keepends=True)[:_SAMPLE_LINES])
    dialect = Detector().detect(_WITHIN_CELLS.sub(" ", sample), delimiters=SEPARATORS)
    return dialect.delimiter if dialect and dialect.delimiter else ","  # one column has no separator to find


def _first_rows(data: bytes, separator: str) -> list[list[str]]:
    csv.field_size_limit(files.MAX_BYTES)
    lines = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")
    return list(islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), HEADER_WITHIN))


def _check_overflow(grid: pd.DataFrame, header_width: int, path: Path) -> None:
    """A separator inside a cell, with no quotes around it, pushes the rest of its row under the wrong headings."""
    overflows = (grid.iloc[:, header_width:] != "").any(axis=1)
    if overflows.any():
        row = overflows.argmax() + 1
        raise InputError(f"{path.name}, row {row}: a cell under no heading. Give it one, or quote the separator.")


def _check_quotes(text: str, separator: str, width: int, path: Path) -> None:
    """A cell that starts with a stray quote swallows the rows up to the next quote, and no parser objects."""
    if '"' not in text:
        return
    quoted_cell = re.compile(
        rf"""
        (?:^|[{separator}]) [ ]*
        "(?P<content> (?:[^"]++ | "")*+ )"
        (?= [ ]* (?P<after> [^{separator}\r\n ]? ))   # anything between the closing quote and the end of the cell
        """,
        re.VERBOSE | re.MULTILINE,
    )
    for cell in quoted_cell.finditer(text):
        lines = cell["content"].split("\n")
        if len(lines) > 1 and (cell["after"] or _are_rows(lines, separator, width)):
            line = text.count("\n", 0, cell.start("content")) + 1
            raise InputError(f"{path.name}, line {line}: a cell's opening quote is not closed. Check its quotes.")


def _are_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether the lines of one quoted cell are really rows of the table.

    Each line break then comes with one row's separators. Unlike the commas of prose, they have no space after them.
    """
    counts = [len(re.findall(rf"[{separator}](?! )", line)) for line in lines]
    if sum(counts) != (len(lines) - 1) * (width - 1) or counts.count(0) > 1:
        return False
    fewest = 1 if separator == "\t" else 2  # prose has a lone comma by chance, and no tab
    return sum(counts) >= fewest


def _with_decimal_points(cells: pd.Series) -> pd.Series:
    """In a file with decimal commas, `1,300` is `1.300`. A column with other commas, such as lists, stays as it is."""
    with_commas = [cell.strip() for cell in cells.unique() if "," in cell and re.search(r"\d,\d", cell)]
    if with_commas and all(map(_DECIMAL_OR_THOUSANDS.fullmatch, with_commas)):
        return map_distinct(cells, _with_a_point)
    return cells


def _with_a_point(cell: str) -> str:
    return cell.replace(",", ".") if _DECIMAL_OR_THOUSANDS.fullmatch(cell.strip()) else cell
