"""The one reader of users' tables: CSV, TSV, Excel, JSON and Parquet, as people really save them."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TypeAlias
from zipfile import BadZipFile

import pandas as pd

from mbtilib.errors import InputError, some
from mbtilib.sources import delimited, files
from mbtilib.sources.cells import as_number, as_text, column_key
from mbtilib.sources.header import HEADER_WITHIN, Sought, header_position, under_header, without_header

Source: TypeAlias = str | PathLike[str] | pd.DataFrame
Sources: TypeAlias = Source | list[Source]

_CODE_FENCE = re.compile(r"\A```\w*(\r?\n.*)```\s*\Z", re.DOTALL)  # around a table that was pasted from a chat
_PLACE = re.compile(r" \(column \d+\)$")


def as_source(given: object) -> Source:
    """What a caller gave for a table, if it is one. A Series is a table of one column."""
    if isinstance(given, pd.Series):
        return given.to_frame()
    if isinstance(given, str | PathLike | pd.DataFrame):
        return given
    raise InputError(f"A table must be a path or a DataFrame, and this is a {type(given).__name__}.")


def load(source: Source, known: Iterable[str], named: Iterable[str] = (), *, no_header: bool = False) -> pd.DataFrame:
    """The table as it is, indexed by each row's number in the file. A DataFrame's named index becomes a column.

    The `known` headings, and those that a user has `named`, tell the header from a title above it. A heading that
    stands twice gets its place added, as in `source (column 2)`. With `no_header`, the columns are named 1, 2, ….
    """
    if isinstance(source, pd.DataFrame):
        table = _flat(source)
    else:
        words = [name for name in named if as_number(name) is None]  # a number is as likely to be a rating
        sought = Sought(frozenset(map(column_key, known)), frozenset(map(column_key, words)) - {""})
        table = _read_file(Path(source), sought, no_header)
    if table.empty:
        raise InputError(f"{name_of(source)} has no rows of data.")
    if no_header and isinstance(source, pd.DataFrame):
        return table.set_axis([str(number) for number in range(1, len(table.columns) + 1)], axis=1)
    return _with_distinct_headings(table)


def heading_of(column: object) -> str:
    """A column's heading in the file, without any place that `load` added."""
    return _PLACE.sub("", str(column))


def heading_key(column: object) -> str:
    return column_key(heading_of(column))


def name_of(source: Sources) -> str:
    if isinstance(source, list):
        return some(map(name_of, source), 3)
    return "The table" if isinstance(source, pd.DataFrame) else Path(source).name


def refuse_rows(source: Source, problems: Mapping[str, pd.Series]) -> None:
    """Name the first row that has the first of these problems. Each comes with a mask of the rows that have it."""
    for problem, is_bad in problems.items():
        if is_bad.any():
            raise InputError(f"{name_of(source)}, row {is_bad.idxmax()}: {problem}.")


def row_ids(table: pd.DataFrame) -> pd.Series:
    """The `id` column as text, or else the rows counted from 1."""
    if "id" in table:
        return table["id"].map(as_text)
    return pd.Series(range(1, len(table) + 1), table.index).astype(str)


def _flat(table: pd.DataFrame) -> pd.DataFrame:
    """With one row of headings, and with each named level of the index as a column."""
    if table.columns.nlevels > 1:  # as from `pivot`. A level that is the same for every column says nothing.
        levels = table.columns.to_frame(index=False).astype(str)
        varying = levels.loc[:, levels.nunique() > 1]
        table = table.set_axis(varying.agg("_".join, axis=1), axis=1)
    in_index = [name for name in table.index.names if name is not None and name not in table]
    return table.reset_index(in_index) if in_index else table


def _with_distinct_headings(table: pd.DataFrame) -> pd.DataFrame:
    if table.columns.is_unique:
        return table
    uses = Counter(table.columns)
    headings = []
    for place, heading in enumerate(table.columns, start=1):
        headings.append(f"{heading} (column {place})" if uses[heading] > 1 else heading)
    return table.set_axis(headings, axis=1)


def _read_file(path: Path, sought: Sought, no_header: bool) -> pd.DataFrame:
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check the path.")
    if path.stat().st_size > files.MAX_BYTES:
        raise InputError(f"{path.name} is larger than the limit of {files.MAX_BYTES >> 20} MiB. Split it.")
    suffix = path.suffix.lower()
    if suffix in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path.name} is in a format that is not read. Save it as .xlsx or CSV.")
    if suffix in (".parquet", ".pq"):
        return files.read_parquet(path)
    if suffix in (".jsonl", ".ndjson", ".json"):
        return files.read_json(_text_of(path), sought.known | sought.named, path)
    if suffix in (".xlsx", ".xlsm"):
        grid = _sheet(path, sought)
    else:
        grid = delimited.read_grid(_text_of(path), None if no_header else sought, path)
    return without_header(grid) if no_header else under_header(grid, sought, path)


def _text_of(path: Path) -> str:
    text = _CODE_FENCE.sub(r"\1", files.read_text(path))
    if not text.strip():
        raise InputError(f"{path.name} is empty.")
    return text


def _sheet(path: Path, sought: Sought) -> pd.DataFrame:
    """The sheet that holds the table: the one whose header has the most of the headings that are sought."""
    try:
        book = pd.read_excel(path, sheet_name=None, header=None, dtype=object, na_filter=False, engine="openpyxl")
    except (BadZipFile, KeyError, ValueError):
        raise InputError(f"{path.name} is not a readable Excel workbook. Save it again as .xlsx.") from None
    grids = {name: sheet.map(as_text) for name, sheet in book.items() if not sheet.empty}
    if not grids:
        raise InputError(f"{path.name} is empty.")
    # A sheet of one column, such as a cover with notes, counts only if there is no other.
    grids = {name: grid for name, grid in grids.items() if len(grid.columns) > 1} or grids
    counts = {}
    for name, grid in grids.items():
        rows = grid.head(HEADER_WITHIN).to_numpy().tolist()
        counts[name] = sought.count_in(rows[header_position(rows, sought)])
    best, *rivals = [name for name in counts if counts[name] == max(counts.values())]
    if rivals:
        raise InputError(f"{path.name} has tables on the sheets {best!r} and {rivals[0]!r}. Keep one, or join them.")
    return grids[best]
