"""Which columns of a corpus's table could hold its ids, its text and its labels."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from mbtilib.caller import for_caller
from mbtilib.errors import warn
from mbtilib.sources.cells import ROW, counts_rows
from mbtilib.sources.columns import HEADINGS, Choices, headed, only_reading
from mbtilib.sources.corpus_labels import holds_labels, holds_types
from mbtilib.sources.tables import Source, as_text, find_columns, name_of
from mbtilib.sources.users import differs, id_option, spelt

COLUMNS = HEADINGS["usual"]["corpus"]
PROSE = 5  # words in a cell, on average
FEW = 8  # in fewer rows, labels may count up by chance


def choose(table: pd.DataFrame, named: Mapping[str, list[Any]], source: Source) -> dict[str, list[Any]]:
    """The columns for `id`, `text` and `traits`: those that the user has `named`, or else the only ones that fit."""
    free = table.drop(columns=[name for names in named.values() for name in names], errors="ignore")
    found = find_columns(free, COLUMNS)
    rest = free.drop(columns=[found.get("id"), found.get("posts")], errors="ignore")
    traits = [named["traits"]] if named["traits"] else _traits(rest, table.columns[0])
    unlabelled = free.drop(columns=[found.get("id"), *traits[-1]], errors="ignore")
    text = [named["text"]] if named["text"] else _text(unlabelled, found.get("posts"))
    ids = [named["id"]] if named["id"] else _ids(table, found.get("id", ROW), traits[0], source)
    how = for_caller(shell="To settle this", python="To settle this, in `mbtilib.read_corpus`")
    return only_reading(table, source, {"id": ids, "text": text, "traits": traits}, how)


def _traits(table: pd.DataFrame, first: Any) -> Choices:
    """Every column of labels, unless one looks like a fact about the row, a copy or a saved index."""
    columns = [name for name in table if holds_labels(table[name])]
    if len(types := [name for name in columns if holds_types(table[name])]) > 1:
        return [[name] for name in types]
    index = first if first in columns and len(table) >= FEW and counts_rows(table[first]) else None
    return [[name for name in columns if name != index and not headed(name, "fact", "aside")] or columns, columns]


def _text(table: pd.DataFrame, usual: Any) -> Choices:
    """The `usual` column, and any other of prose that is headed as text or is much longer."""
    words = table.head(100).map(lambda cell: 0 if isinstance(cell, dict) else len(str(cell).split())).mean()
    longest = words.sort_values(ascending=False, kind="stable").index
    prose = [name for name in longest if words[name] >= PROSE and name != usual]
    rivals = [[name] for name in prose if words[name] > 3 * words.get(usual, 0) or headed(name, "text")]
    return [*rivals, [usual]] if usual is not None else rivals or [[name] for name in longest[:3]]


def _ids(table: pd.DataFrame, usual: Any, traits: list[Any], source: Source) -> Choices:
    """The `usual` column, and any other that gathers rows with the same labels or has its ids in another order."""
    ids = table[usual].map(as_text) if usual in table else pd.Series(range(len(table)), table.index)
    rivals = []
    for name in [name for name in table if name != usual and headed(name, "id") and not headed(name, "index")]:
        cells = table[name].map(as_text)
        gathers = headed(name, "person") and cells.nunique() > 1 and differs(ids, spelt(cells)).any()
        has_labels = gathers and traits and not any(differs(table[trait], cells).any() for trait in traits)
        if has_labels or (cells.is_unique and cells.isin(ids).mean() > 0.5 and not cells.equals(ids)):
            rivals.append([name])
        elif gathers or (cells.is_unique and usual not in table):
            warn(f"{name_of(source)}: if the column {name!r} tells the users apart, give {id_option(name)}.")
    return [*rivals, [usual]]
