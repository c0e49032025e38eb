"""One cell or heading of a user's table, as text, as a number, or as a list of values."""

import ast
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", ".", "?"}
_LONGEST_LIST = 10_000  # characters; a longer cell is never parsed as a Python literal
_DASHES = str.maketrans(dict.fromkeys("−–—‐‑", "-"))
_SPACE_IN_THOUSANDS = re.compile(r"(?<=\d) (?=\d{3}\b)")
_PLAIN = re.compile(r"-?[0-9]{1,20}\.[0-9]+")
_NUMBER = re.compile(
    r"""
    [+-]?
    (\d{1,200}(\.\d*)? | \.\d+)
    (e[+-]?\d{1,2} | e-\d+)?     # the limits on digits keep the number finite
    """,
    re.VERBOSE,
)
_PARTS_OF_A_KEY = re.compile(
    r"""
    [^\W_]+                 # letters and digits
    | (?<![^\W_])-(?=\d)    # a minus sign, as in `tone.-1`, but not a hyphen, as in `rater-1`
    | (?<=\w)[+-]$          # the sign that ends `E+`
    """,
    re.VERBOSE,
)


def fold(value: object) -> str:
    """A value as it is compared: without case, padding or typographic forms."""
    return unicodedata.normalize("NFKC", str(value)).translate(_DASHES).strip().casefold()


def column_key(name: object) -> str:
    """Equal for the spellings of one heading, such as `Item ID`, `item_id` and `itemId`."""
    return "".join(_PARTS_OF_A_KEY.findall(fold(name)))


def as_text(value: object) -> str:
    """An id or a level as text. Spreadsheets and JSON hand 7 over as 7.0."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, np.ndarray):
        return str(value.tolist())
    if pd.isna(value) is True:  # for a list, `isna` gives an array
        return ""
    return unicodedata.normalize("NFC", str(value)).strip()


def as_number(value: object) -> float | None:
    """A finite number, with a decimal point or a decimal comma, and perhaps spaces between its thousands."""
    if isinstance(value, str) and _PLAIN.fullmatch(value):  # as nearly every cell is, which spares it the cleaning
        return float(value)
    text = _SPACE_IN_THOUSANDS.sub("", fold(value)).replace(",", ".")
    return float(text) if _NUMBER.fullmatch(text) else None


def as_ends(given: Any) -> tuple[float, float] | None:
    """The two ends of a scale, lowest first, from a pair of numbers or a text such as `1,5`."""
    if not np.iterable(given):
        return None
    parts = given.split(",") if isinstance(given, str) else given
    match [as_number(part) for part in parts]:
        case [float(low), float(high)] if low < high:
            return low, high
    return None


def as_whole(cells: pd.Series) -> pd.Series:
    """Whole numbers from 0 up, however a spreadsheet spelt them, and NaN for anything else."""
    numbers = map_distinct(cells, as_number).astype(float)
    return numbers.where((numbers % 1 == 0) & numbers.between(0, 1e9))


def map_distinct(cells: pd.Series, change: Callable[[Any], Any]) -> pd.Series:
    """`cells.map(change)`, with one call for each distinct cell. Most columns hold few."""
    try:
        codes, values = pd.factorize(cells, use_na_sentinel=False)
    except TypeError:  # JSON can put a list in a cell, and lists cannot be hashed
        codes, values = np.arange(len(cells)), cells
    changed = np.fromiter(map(change, values.tolist()), dtype=object)
    return pd.Series(changed[codes], cells.index, dtype=object)


def map_cells(table: pd.DataFrame, change: Callable[[Any], Any]) -> pd.DataFrame:
    """`map_distinct` for a whole table at once, which may have thousands of columns."""
    cells = pd.Series(table.to_numpy(dtype=object).ravel(), dtype=object)
    changed = map_distinct(cells, change).to_numpy().reshape(table.shape)
    return pd.DataFrame(changed, table.index, table.columns, dtype=object)


def repeated_rows(keys: pd.DataFrame) -> pd.Series:
    """For each row, whether an earlier one has the same keys."""
    try:
        return keys.duplicated()
    except TypeError:  # a key is a list
        return map_cells(keys, as_text).duplicated()


def values_in(cell: Any) -> list[Any]:
    """The values of a cell that holds a list, such as `["calm"]` or `[{"rating": 4}]`. Any other cell is one value."""
    if isinstance(cell, str) and cell.startswith(("[", "{")) and len(cell) <= _LONGEST_LIST:
        with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            cell = ast.literal_eval(cell)  # a CSV file holds a list as text
    if not pd.api.types.is_list_like(cell):
        return [cell]
    values = []
    for part in cell.values() if isinstance(cell, dict) else cell:
        values += values_in(part)
    return values
