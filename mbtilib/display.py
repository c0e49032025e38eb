"""How names and numbers are written for a reader: in figures, in tables and in the terminal.

A name is printed as given, unless the whole of it is one of the codes in `vocabulary.toml`. Code that knows a label to
be the project's own wording, and never a user's name, says so by calling `own_words`.
"""

import tomllib
from collections import ChainMap
from collections.abc import Collection
from pathlib import Path

import pandas as pd

SIMULATED = "SIMULATED DATA, not a finding"
_VOCABULARY = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8"))
RESULT_COLUMNS = set(_VOCABULARY["result_columns"])
_HEADINGS = _VOCABULARY["p_values"] | _VOCABULARY["headings"]


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _with_calibrated(spellings: dict[str, str]) -> dict[str, str]:
    """These codes, and also the codes that `calibrate` makes of them."""
    calibrated = {f"{code}+calibrated": f"{spelling} + calibrated" for code, spelling in spellings.items()}
    return spellings | calibrated


def _spellings_by_column() -> dict[str, dict[str, str]]:
    """For each column that holds codes, the spelling of every code in it."""
    columns = dict(_VOCABULARY["codes"])
    models = _VOCABULARY["language_models"]
    prompting = _VOCABULARY["prompting_methods"]

    systems = columns["system"] | models
    for model, model_spelling in models.items():
        for method, method_spelling in prompting.items():
            systems[f"{model} {method}"] = f"{model_spelling} {method_spelling}"
            systems[f"{model} {method} (hard)"] = f"{model_spelling} {method_spelling} (hard)"
    columns["system"] = _with_calibrated(systems)

    methods = {method: _capitalised(spelling) for method, spelling in prompting.items()}
    columns["method"] = columns["method"] | _with_calibrated(methods)

    for column, other in _VOCABULARY["same_codes_as"].items():
        columns[column] = columns[other] | columns.get(column, {})
    return columns


_SPELLINGS_BY_COLUMN = _spellings_by_column()
_SPELLINGS = dict(ChainMap(*_SPELLINGS_BY_COLUMN.values()))  # the codes of all the columns together


def display_name(name: object, column: str | None = None) -> str:
    """The spelling of one of mbtilib's codes, such as `S-RMSE` for `s_rmse`. Any other name stays as it was given.

    With the `column` that the name comes from, only that column's codes count. So `style` is spelt `Style` as a system,
    where it is one of the baselines, and stays `style` as a trait, a rater or a group.
    """
    spellings = _SPELLINGS if column is None else _SPELLINGS_BY_COLUMN.get(column, {})
    return spellings.get(str(name), str(name))


def own_words(label: object) -> str:
    """A label that the project wrote itself: a code's spelling, or else the words with a capital and true minuses."""
    text = str(label)
    if text in _SPELLINGS:
        return _SPELLINGS[text]
    return _capitalised(text.replace(" - ", " − "))


def heading(name: str, names: Collection[str] = ()) -> tuple[str, str]:
    """The group, which may be blank, and the heading in words of one of our columns, among a table's `names`.

    The two ends of an interval, such as `low` and `high` or `lead_low` and `lead_high`, share a group.
    """
    stem, _, end = name.rpartition("_")
    prefix = name.removesuffix(end)
    if end in ("low", "high") and f"{prefix}low" in names and f"{prefix}high" in names:
        group = f"{_heading_in_words(stem)}, 95%" if stem else "95% interval"
        return group, end.capitalize()
    return "", _heading_in_words(name)


def _heading_in_words(name: str) -> str:
    if name in _HEADINGS:
        return _HEADINGS[name]
    if name in _SPELLINGS:
        return _SPELLINGS[name]
    return _capitalised(name.replace("_", " ").replace("rmse", "RMSE"))


def format_number(value: float, digits: int, column: object) -> str:
    """The number with this many decimals. A p-value is never rounded to 0, and a zero has no sign."""
    smallest = 10.0**-digits
    if is_p_value(column) and value < smallest:
        return f"<{smallest:.{digits}f}"
    return f"{value:z.{digits}f}"


def is_p_value(column: object) -> bool:
    """Whether this is one of the columns in which mbtilib gives p-values. A user's `p_factor` is not."""
    return column in _VOCABULARY["p_values"]


def rounded(table: pd.DataFrame, digits: int = 3, blank: str = "") -> pd.DataFrame:
    """The table with its decimals as text, and `blank` in its empty cells."""
    shown = table.astype(object).rename_axis(columns=None)
    for at, (name, column) in enumerate(table.items()):
        if pd.api.types.is_float_dtype(column):
            shown.isetitem(at, [format_number(value, digits, name) for value in column.astype(float)])
    return shown.mask(table.isna().to_numpy(), blank)
