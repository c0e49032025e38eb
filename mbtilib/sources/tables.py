"""The one reader of users' tables: CSV, TSV, Excel, JSON and Parquet, as people really save them."""

import csv
import io
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from mbtilib.errors import InputError, some, warn
from mbtilib.sources.output import FORMULA

Source: TypeAlias = str | PathLike[str] | pd.DataFrame
Sources: TypeAlias = Source | list[Source]
Aliases = Mapping[str, Sequence[str]]

MAX_BYTES = 1 << 30
MAX_CELLS = 200_000_000  # in a Parquet file, which can be tiny and still hold more than memory does
HEADER_WITHIN = 30  # rows
SEPARATORS = ",\t;|"
MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", ".", "?"}
# JSON can carry half an emoji, as when a post was cut, and no text column can. The group holds the escapes that stay.
_JSON_ESCAPES = re.compile(r"\\(?:(\\|ud[89ab]..\\ud[c-f]..)|ud[89a-f]..)", re.I)
_CELLS_AS_TEXT: dict = {"dtype": object, "na_filter": False, "skip_blank_lines": False, "skipinitialspace": True}
_DECIMAL_COMMA = re.compile(r"-?(0,\d+|\d+,(\d\d?|\d{4,}))")  # these cannot be thousands
_DASHES = str.maketrans(dict.fromkeys("−–—‐‑", "-"))


def fold(value: object) -> str:
    """A value as it is compared: without case, padding or typographic forms."""
    return unicodedata.normalize("NFKC", str(value)).translate(_DASHES).strip().casefold()


def column_key(name: object) -> str:
    return re.sub(r"[\W_]+", "", fold(name))


def as_text(value: object) -> str:
    """An id or a level as text. Spreadsheets and JSON hand 7 over as 7.0."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return unicodedata.normalize("NFC", str(value)).strip() if pd.notna(value) is not False else ""


def as_number(value: object) -> float | None:
    """A finite number, with a decimal point or a decimal comma, and perhaps spaces between its thousands."""
    text = re.sub(r"(?<=\d) (?=\d{3}\b)", "", fold(value)).replace(",", ".")
    return float(text) if re.fullmatch(r"[+-]?(\d{1,200}(\.\d*)?|\.\d+)(e[+-]?\d{1,2}|e-\d+)?", text) else None


def map_distinct(cells: pd.Series, change: Callable[[Any], Any]) -> pd.Series:
    """`cells.map(change)`, with one call for each distinct cell. Most columns hold few."""
    codes, values = pd.factorize(cells, use_na_sentinel=False)
    return pd.Series(np.fromiter(map(change, values.tolist()), object)[codes], cells.index, dtype=object)


def as_whole(cells: pd.Series) -> pd.Series:
    """Whole numbers from 0 up, however a spreadsheet spelt them, and NaN for anything else."""
    numbers = map_distinct(cells, as_number).astype(float)
    return numbers.where((numbers % 1 == 0) & numbers.between(0, 1e9))


def name_of(source: Sources) -> str:
    if isinstance(source, list):
        return some(map(name_of, source), 3)
    return "The table" if isinstance(source, pd.DataFrame) else Path(source).name


def read_text(path: Path) -> str:
    """A text file in UTF-8, in UTF-16 with a byte-order mark, or in Windows-1252."""
    from bs4 import UnicodeDammit  # slow to import, and a DataFrame does not need it

    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError(f"{path.name} holds NUL bytes, so it is not plain text. Save it as UTF-8.")
    return text


def read_table(source: Source, aliases: Aliases, optional: Collection[str] = ()) -> pd.DataFrame:
    """The table with its known columns renamed. `aliases` maps a column's name to its spellings, best first."""
    table = read_as_it_is(source, aliases)
    found = find_columns(table, aliases)
    if missing := [name for name in aliases if name not in found and name not in optional]:
        raise InputError(f"{name_of(source)} needs a column named {missing[0]!r}. It has: {some(table, 12)}.")
    return table.rename(columns={column: name for name, column in found.items()})


def read_as_it_is(source: Source, aliases: Aliases, expected: Iterable[str] = ()) -> pd.DataFrame:
    """The table, indexed by each row's number in the file.

    The aliases and the other `expected` names tell the header from a title above it. Cells of CSV and Excel files are
    text, so `007` is not 7. A DataFrame's named index is a column.
    """
    known = set(map(column_key, chain(aliases, *aliases.values(), expected)))
    table = source if isinstance(source, pd.DataFrame) else _read_file(Path(source), known)
    if table.columns.nlevels > 1:  # as from `pivot`. A level that is the same for every column says nothing.
        parts = table.columns.to_frame(index=False).astype(str)
        table = table.set_axis(parts.loc[:, parts.nunique() > 1].agg("_".join, axis=1), axis=1)
    if levels := [name for name in table.index.names if name is not None and name not in table]:
        table = table.reset_index(levels)
    if table.empty:
        raise InputError(f"{name_of(source)} has no rows of data.")
    # Q1_1 is not Q11, and E+ is not E-.
    keys = pd.Series([(column_key(name) or str(name), *re.findall(r"^-|\d+|[+-]$", fold(name))) for name in table])
    if len(twice := table.columns[keys.duplicated()]):
        raise InputError(f"{name_of(source)} has the column {twice[-1]!r} twice. Rename one, or add a header.")
    return table


def find_columns(columns: Iterable[Any], aliases: Aliases) -> dict[str, Any]:
    """For each name that one of the columns goes by, that column."""
    spelled = {column_key(column): column for column in columns}
    found = {}
    for name, others in aliases.items():
        if keys := [key for key in map(column_key, (name, *others)) if key in spelled]:
            found[name] = spelled.pop(keys[0])
    return found


def refuse_rows(source: Source, problems: Mapping[str, pd.Series]) -> None:
    """Name the first row that has the first of these problems. Each comes with a mask of the rows that have it."""
    for problem, bad in problems.items():
        if bad.any():
            raise InputError(f"{name_of(source)}, row {bad.idxmax()}: {problem}.")


def row_ids(table: pd.DataFrame) -> pd.Series:
    """The `id` column as text, or else the rows counted from 1."""
    return table["id"].map(as_text) if "id" in table else pd.Series(range(1, len(table) + 1), table.index).astype(str)


def _read_file(path: Path, known: Collection[str]) -> pd.DataFrame:
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check the path.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path.name} is larger than the limit of {MAX_BYTES >> 20} MiB. Split it.")
    suffix = path.suffix.lower()
    if suffix in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path.name} is in a format that is not read. Save it as .xlsx or CSV.")
    if suffix in (".xlsx", ".xlsm"):
        return _under_header(_sheet(path, known), known, path)
    if suffix in (".parquet", ".pq"):
        return _parquet(path)
    text = re.sub(r"(?s)\A```\w*(\r?\n.*)```\s*\Z", r"\1", read_text(path))  # as pasted from a chat
    if not text.strip():
        raise InputError(f"{path.name} is empty.")
    if suffix in (".jsonl", ".ndjson", ".json"):
        return _json(_JSON_ESCAPES.sub(lambda found: found[0] if found[1] else "\ufffd", text), known, path)
    return _csv(text, known, path)


def _parquet(path: Path) -> pd.DataFrame:
    """With cells of the kinds that JSON has. An index that pandas saved is a column."""
    from pyarrow import ArrowException, parquet

    try:
        with parquet.ParquetFile(path) as file:
            about = file.metadata
            size = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
            if size > MAX_BYTES or about.num_rows * about.num_columns > MAX_CELLS:
                raise InputError(f"{path.name} unpacks past {MAX_BYTES >> 20} MiB or {MAX_CELLS:,} cells. Split it.")
            columns = file.read().to_pydict()
    except (ArrowException, OSError):
        raise InputError(f"{path.name} is not a readable Parquet file. Save it again.") from None
    table = pd.DataFrame(columns, range(1, about.num_rows + 1), dtype=object)
    return table.rename(columns={"__index_level_0__": "unnamed"})


def _json(text: str, known: Collection[str], path: Path) -> pd.DataFrame:
    """Records, or one object of objects: a record under each id, as in LeWiDi, or a column under each name."""
    whole: dict = {}
    with suppress(ValueError, RecursionError):  # JSON Lines, or a fault that `_records` names
        whole = json.loads(text) if text.lstrip().startswith("{") else {}
    if not whole or not all(isinstance(each, dict) for each in whole.values()):
        return _records(text, path)
    if any(column_key(name) in known for name in whole):
        table = pd.DataFrame(whole, dtype=object)
    else:
        table = pd.DataFrame([{"id": key, **record} for key, record in whole.items()], dtype=object)
    return table.set_axis(range(1, len(table) + 1))


def _records(text: str, path: Path) -> pd.DataFrame:
    is_array = text.lstrip().startswith("[")
    records: dict[int, Any] = {}
    for number, line in enumerate([text] if is_array else io.StringIO(text, newline=None), start=1):
        try:
            if line.strip():
                records |= dict(enumerate(json.loads(line), start=1)) if is_array else {number: json.loads(line)}
        except json.JSONDecodeError as error:
            at = error.lineno if is_array else number
            raise InputError(f"{path.name}, line {at}: not JSON ({error.msg}). Put one object on each line.") from None
        except (RecursionError, ValueError):
            raise InputError(f"{path.name}, line {number}: a number is too long, or it is nested too deeply.") from None
    if odd := [number for number, record in records.items() if not isinstance(record, dict)]:
        raise InputError(f"{path.name}, line {odd[0]}: expected a JSON object with named fields.")
    return pd.DataFrame(list(records.values()), index=list(records), dtype=object)


def _header(rows: Sequence[Sequence[str]], known: Collection[str]) -> tuple[tuple[int, int], int]:
    """The likeliest header, as ((known names, filled cells), position).

    It is the row with the most known names among the wide ones. One blank is allowed, for an unnamed first column.
    """
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = sorted(count for count in filled if count)[len([count for count in filled if count]) // 2 :] or [0]
    wide = [at for at, count in enumerate(filled) if count >= max(usual[0] - 1, min(usual[0], 2), 1)]
    keys = {at: frozenset(column_key(cell[:60]) for cell in rows[at]) for at in wide}
    uses = Counter(chain(*set(keys.values())))  # a name that comes up in many rows is a value, such as a trait
    named = {at: sum(uses[key] < 3 for key in keys[at].intersection(known)) for at in wide}
    best = max(named, key=lambda at: (named[at], filled[at] + (not rows[at][0].strip()) if named[at] else 0), default=0)
    return (named.get(best, 0), filled[best] if named else 0), best


def _csv(text: str, known: Collection[str], path: Path) -> pd.DataFrame:
    csv.field_size_limit(MAX_BYTES)
    start = text[: 1 << 20]
    readers = {s: csv.reader(io.StringIO(start, newline=""), delimiter=s, skipinitialspace=True) for s in SEPARATORS}
    heads = {sep: list(islice(reader, HEADER_WITHIN)) for sep, reader in readers.items()}
    # With no known name to go by, the right separator is the one that splits the most rows.
    sep = max(heads, key=lambda s: (_header(heads[s], known)[0][0], sum(len(row) > 1 for row in heads[s])))
    width = max(map(len, heads[sep]))
    _check_quotes(text, sep, width, path)
    try:
        grid = pd.read_csv(io.BytesIO(text.encode()), sep=sep, names=range(width), **_CELLS_AS_TEXT)
    except pd.errors.ParserError as error:
        cause = str(error).split("error: ")[-1].strip()
        raise InputError(f"{path.name}: {cause}. Check its quotes and separators.") from None
    has_decimal_commas = sep == ";" or any(_DECIMAL_COMMA.fullmatch(cell) for row in heads[sep] for cell in row)
    return _under_header(grid, known, path, decimal_commas=has_decimal_commas)


def _check_quotes(text: str, sep: str, width: int, path: Path) -> None:
    """A cell that starts with a stray quote swallows the rows up to the next one."""
    for cell in re.finditer(rf'(?m)(?:^|[{sep}]) *"((?:[^"]++|"")*+)"(?= *([^{sep}\r\n ]?))', text):
        # Rows have a fixed number of separators, and no space after each as prose has.
        marks = [len(re.findall(rf"[{sep}](?! )", row)) for row in cell[1].split("\n")]
        are_rows = sum(marks) == (len(marks) - 1) * (width - 1) > (sep != "\t") and marks.count(0) < 2
        if len(marks) > 1 and (cell[2] or are_rows):
            line = text.count("\n", 0, cell.start(1)) + 1
            raise InputError(f"{path.name}, line {line}: a cell's opening quote is not closed. Check its quotes.")


def _sheet(path: Path, known: Collection[str]) -> pd.DataFrame:
    try:
        book = pd.read_excel(path, sheet_name=None, header=None, dtype=object, na_filter=False, engine="openpyxl")
    except (BadZipFile, KeyError, ValueError):
        raise InputError(f"{path.name} is not a readable Excel workbook. Save it again as .xlsx.") from None
    grids = {name: sheet.map(as_text) for name, sheet in book.items() if not sheet.empty}
    if not grids:
        raise InputError(f"{path.name} is empty.")
    fits = {name: _header(grid.head(HEADER_WITHIN).to_numpy().tolist(), known)[0] for name, grid in grids.items()}
    best, *others = sorted(fits, key=fits.__getitem__, reverse=True)
    if rivals := [name for name in others if fits[name][0] == fits[best][0] and fits[name][1] > 1]:
        raise InputError(f"{path.name} has tables on the sheets {best!r} and {rivals[0]!r}. Keep one, or join them.")
    return grids[best]


def _under_header(grid: pd.DataFrame, known: Collection[str], path: Path, decimal_commas: bool = False) -> pd.DataFrame:
    grid = grid.fillna("").set_axis(range(1, len(grid) + 1))
    _, at = _header(grid.head(HEADER_WITHIN).to_numpy().tolist(), known)
    grid = grid.iloc[at:].apply(map_distinct, change=lambda cell: _tidy_cell(cell, decimal_commas))
    header, body = grid.iloc[0], grid.iloc[1:]
    body = body[(body != "").any(axis=1) & (body != header).any(axis=1)]  # blank rows, and the header again
    body = body.loc[:, (header != "") | (body != "").any()]
    for column in body.columns[1:]:
        if not header[column]:
            row = (body[column] != "").idxmax()
            raise InputError(f"{path.name}, row {row}: a cell under no heading. Give it one, or quote the separator.")
    if len(body) and fold(body.iloc[-1, 0]).rstrip(":") in ("total", "totals", "grand total", "sum", "mean", "average"):
        warn(f"{path.name}, row {body.index[-1]}: left out as a summary row.")
        body = body.iloc[:-1]
    return body.set_axis([header[column] or "unnamed" for column in body.columns], axis=1)


def _tidy_cell(cell: str, decimal_commas: bool) -> str:
    """Without padding, or the `'` that `to_csv` puts before a formula. Among decimal commas, `1,300` is `1.300`."""
    text = cell.strip()
    if decimal_commas and text[-4:-3] == "," and re.fullmatch(r"-?\d+,\d+", text):
        return text.replace(",", ".")
    return text[1:] if text[:1] == "'" and re.match(FORMULA, text[1:]) else text
