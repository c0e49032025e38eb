"""What rating tools export: the tools in `headings.toml`, their unfinished work, and ratings nested in one cell."""

import ast
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import pandas as pd
from pandas.api.types import infer_dtype, is_list_like

from mbtilib.errors import InputError
from mbtilib.sources.columns import HEADINGS
from mbtilib.sources.tables import Aliases, Sources, as_number, as_text, column_key, find_columns, fold, name_of

Tool = Mapping[str, Any]
KNOWN_COLUMNS = {name for tool in HEADINGS["tools"] for name in tool["known_by"]} | set(HEADINGS["usual"]["nested"])


def recognise(table: pd.DataFrame) -> Tool:
    return next(tool for tool in HEADINGS["tools"] if set(map(column_key, table)).issuperset(tool["known_by"]))


def usual_headings(tool: Tool, *, has_files: bool) -> Aliases:
    """In a tool's export each column of answers is a trait, even beside one that is headed `rating`."""
    usual = HEADINGS["usual"]["ratings"] | tool.get("usual", {})
    usual["rater"] = [*usual["rater"], "file"] if has_files else usual["rater"]
    return {role: names for role, names in usual.items() if role != "rating" or not tool["name"]}


def finished_work(table: pd.DataFrame, tool: Tool, source: Sources) -> tuple[pd.DataFrame, list[str]]:
    """The rows that count, and the number of each kind that was left out."""
    columns = {column_key(name): name for name in table}
    if "headers" in tool:
        is_header = table[columns[tool["known_by"][0]]].map(column_key).str.match(tool["headers"])
        table = table[~is_header].map(lambda cell: "" if as_text(cell) == tool["blank"] else cell)
    left_out = []
    for key, pattern, kind in [rule for rule in tool["unfinished"] if rule[0] in columns]:
        is_out = table[columns[key]].map(as_text).map(fold).astype(object).str.fullmatch(pattern).astype(bool)
        left_out += [f"{is_out.sum():,} of {len(table):,} rows ({kind})"] if is_out.any() else []
        table = table[~is_out]
    if table.empty:
        raise InputError(f"{name_of(source)} has no ratings. Left out: {'; '.join(left_out) or 'nothing'}.")
    return table, left_out


def single_values(table: pd.DataFrame) -> pd.DataFrame:
    """Without lists in the cells: `["calm"]` and `[{"rating": 4}]` are their one value, and longer ones tuples."""
    table = table.copy(deep=False)
    for name, cells in table.select_dtypes(exclude="number").items():
        if infer_dtype(cells).startswith("mixed") or any(str(cell).startswith(("[", "{")) for cell in cells.head(200)):
            table[name] = cells.map(_single)
    if len(lists := list_columns(table)) > 1:
        with suppress(ValueError):  # lists that are as long as each other in every row belong together
            table = table.explode(lists)
    return table


def list_columns(table: pd.DataFrame) -> list[Any]:
    """The columns that `single_values` leaves with several values in a cell, going by the first row."""
    return [name for name in table if isinstance(table[name].iloc[0], tuple)]


def _single(cell: Any) -> Any:
    if isinstance(cell, str) and re.fullmatch(r"[\[{].{0,200}", cell):  # as a CSV file holds a list
        with suppress(SyntaxError, ValueError, TypeError):
            cell = ast.literal_eval(cell)
    if not is_list_like(cell):
        return cell
    values = list(cell.values() if isinstance(cell, dict) else cell)
    return tuple(map(as_text, values)) if len(values) > 1 else _single(values[0]) if values else ""


def nesting(table: pd.DataFrame) -> list[Any]:
    """If each row holds all of an item's ratings, their column, and then that of their raters if there is one."""
    found = list(find_columns(table, HEADINGS["usual"]["nested"]).values())
    first = next((cell for name in found for cell in table[name] if isinstance(cell, dict | list) and cell), [None])
    return found if len(found) == 2 or isinstance(first, dict) or isinstance(first[0], dict) else []


def unnested(kept: pd.DataFrame, nested: pd.DataFrame, source: Sources) -> pd.DataFrame:
    """A row for each rating or annotation in the `nested` columns, with its cells of `kept`."""
    rows = []
    for own, (number, *cells) in zip(kept.to_dict("records"), nested.itertuples(), strict=True):
        try:
            rows += [(number, each | own) for each in _ratings_in(*cells)]
        except (AttributeError, LookupError, TypeError, ValueError):
            raise InputError(
                f"{name_of(source)}, row {number}: `{nested.columns[0]}` must map each rater to a rating, or each "
                "trait to such a map, or list the annotations, or have one rating for each of the `annotators`."
            ) from None
    return pd.DataFrame([row for _, row in rows], [number for number, _ in rows], dtype=object)


def _ratings_in(cell: Any, raters: Any = None) -> Iterator[dict[str, Any]]:
    if isinstance(cell, dict):
        for key, inner in cell.items():
            if isinstance(inner, dict):  # the release
                yield from ({"trait": key, "rater": rater, "rating": rating} for rater, rating in inner.items())
            else:  # LeWiDi since 2025, where a comma stands between one rater's several labels
                is_list = isinstance(inner, str) and as_number(inner) is None
                yield {"rater": key, "rating": inner.split(",") if is_list else inner}
    elif isinstance(cell, list) and all(isinstance(each, dict) for each in cell):
        yield from (_label_studio(each) if "result" in each else each for each in cell)
    else:  # two lists side by side, or two texts with commas
        names, ratings = (each if isinstance(each, list) else as_text(each).split(",") for each in (raters, cell))
        yield from ({"rater": as_text(name), "rating": rating} for name, rating in zip(names, ratings, strict=True))


def _label_studio(annotation: dict[str, Any]) -> dict[str, Any]:
    """Choices, stars and numbers are ratings. Spans and typed text are not."""
    who = annotation["completed_by"]
    row = {"rater": who.get("email") or who["id"] if isinstance(who, dict) else who}
    for result in annotation["result"]:
        for kind in result.get("value", {}).keys() & {"choices", "rating", "number"}:
            row.setdefault(result["from_name"], []).append(result["value"][kind])
    return row | {"was_cancelled": annotation.get("was_cancelled", False)}
