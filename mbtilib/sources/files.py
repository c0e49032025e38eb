"""Opening a user's file: text, and the formats whose fields carry their own names, which are JSON and Parquet."""

import io
import json
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd

from mbtilib.errors import InputError
from mbtilib.sources.cells import column_key

MAX_BYTES = 1 << 30
MAX_CELLS = 200_000_000  # a Parquet file can be tiny, and still hold more than memory does

# JSON can carry half an emoji, as when a post was cut, and no text column can.
_JSON_ESCAPE = re.compile(
    r"""
    (?P<whole> \\\\ | \\ud[89ab]..\\ud[c-f].. )   # an escaped backslash, or both halves of a pair
    | \\ud[89a-f]..                               # one half alone
    """,
    re.VERBOSE | re.IGNORECASE,
)


def read_text(path: Path) -> str:
    """A text file in UTF-8, in UTF-16 with a byte-order mark, or in Windows-1252."""
    from bs4 import UnicodeDammit  # slow to import, and a DataFrame does not need it

    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError(f"{path.name} holds NUL bytes, so it is not plain text. Save it as UTF-8.")
    return text


def read_parquet(path: Path) -> pd.DataFrame:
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


def read_json(text: str, expected: Collection[str], path: Path) -> pd.DataFrame:
    """Records in an array or one to a line, or else one object of objects.

    That object has a column under each name, as pandas writes it, if one of its names is among the `expected` keys of
    headings. Otherwise it has a record under each id, as in LeWiDi.
    """
    text = _JSON_ESCAPE.sub(lambda escape: escape["whole"] or "\ufffd", text)
    whole = _object_of_objects(text)
    if not whole:
        return _records(text, path)
    if any(column_key(name) in expected for name in whole):
        table = pd.DataFrame(whole, dtype=object)
    else:
        table = pd.DataFrame([{"id": key, **record} for key, record in whole.items()], dtype=object)
    return table.set_axis(range(1, len(table) + 1))


def _object_of_objects(text: str) -> dict[str, dict]:
    """The text's one object, if all its values are objects too. Otherwise an empty one."""
    if not text.lstrip().startswith("{"):
        return {}
    try:
        whole = json.loads(text)
    except (ValueError, RecursionError):  # JSON Lines, or a fault that `_parsed` will name
        return {}
    return whole if all(isinstance(value, dict) for value in whole.values()) else {}


def _records(text: str, path: Path) -> pd.DataFrame:
    if text.lstrip().startswith("["):
        records = dict(enumerate(_parsed(text, 1, path), start=1))
    else:
        lines = enumerate(io.StringIO(text, newline=None), start=1)
        records = {number: _parsed(line.rstrip(), number, path) for number, line in lines if line.strip()}
    for number, record in records.items():
        if not isinstance(record, dict):
            raise InputError(f"{path.name}, line {number}: expected a JSON object with named fields.")
    return pd.DataFrame(list(records.values()), index=list(records), dtype=object)


def _parsed(text: str, first_line: int, path: Path) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(f"{path.name}, line {line}: not JSON ({error.msg}). Put one object on each line.") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path.name}, line {first_line}: a number is too long, or it is nested too deeply.") from None
