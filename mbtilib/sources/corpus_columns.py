"""The columns that hold a corpus's ids, text and labels. Nothing here looks at a cell."""

from typing import Any, NamedTuple

import pandas as pd

from mbtilib.caller import in_python, option
from mbtilib.errors import InputError
from mbtilib.sources.columns import (
    NONE,
    ROW,
    ColumnError,
    Examples,
    Names,
    among,
    by_heading,
    either,
    listed,
    pick,
    refusal,
    says,
    without,
)
from mbtilib.sources.headings import CORPUS, headed, trait_columns
from mbtilib.sources.tables import Source, heading_key

NESTED = ("softlabels", "hardlabels")  # the columns in which MbtiBench maps each trait to a label
_EXAMPLES: Examples = {
    "A column says whose text each row holds": {"id": "WHO", "text": "BODY", "traits": "CALM,WIT"},
    "Each row is another user": {"id": ROW, "text": "BODY", "traits": "CALM,WIT"},
    "No header": {"no_header": True, "id": "1", "text": "2", "traits": "3"},
}
_MAIN_TEXTS = ("text", "posts")


class CorpusColumns(NamedTuple):
    id: Any  # None for the rows' numbers
    text: list[Any]  # empty in a table of labels alone
    labels: list[Any]
    labels_are_named: bool
    # The traits were named, and some are no columns themselves but lie within one, such as that of the types.
    has_inner_traits: bool


def choose_columns(table: pd.DataFrame, id: Names, text: Names, traits: Names) -> CorpusColumns:
    """The columns that the options name, and then those that the headings give. Raises `ColumnError` for any other."""
    is_numbered = says(ROW, id, table)
    ids = [] if is_numbered else pick(table, id, "id")
    has_no_text = says(NONE, text, table)
    texts = [] if has_no_text else pick(table, text, "text", skip=ids)
    if len(ids) > 1 or set(ids) & set(texts):
        raise InputError(f"{option('id')} must name one column, and not that of the text.")
    free = without(table, ids, texts)
    if not texts and not has_no_text:
        texts = text_columns(free)
    if not ids and not is_numbered:
        ids = by_heading(without(free, texts), "id", CORPUS, "id")
    if not texts and not ids and not is_numbered:
        no_id = f"no heading says which column tells the users apart, so give {option('id')}"
        raise ColumnError(no_id if has_no_text else f"{no_text()} if there is any. Also, {no_id}")
    labels, has_inner_traits = _labels(table, traits, taken=ids + texts)
    # Kaggle's file has only text and labels, and a user in each row. Any further column might name the users.
    if not ids and not is_numbered and without(table, texts, labels):
        raise ColumnError(
            f"no heading says which column tells the users apart, so give {option('id')}, or {option('id', ROW)} if "
            "each row is another user"
        )
    return CorpusColumns(ids[0] if ids else None, texts, labels, bool(listed(traits)), has_inner_traits)


def no_text() -> str:
    return f"no heading says which column holds the text, so give {option('text')}"


def text_columns(free: list[Any]) -> list[Any]:
    """The one column whose heading says that it holds the text, or no column."""
    found = headed(free, _MAIN_TEXTS) or headed(free, CORPUS["text"])
    if len(found) > 1:
        raise ColumnError(f"{either(found)} could hold the text, so choose with {option('text')}")
    return found


def _labels(table: pd.DataFrame, traits: Names, taken: list[Any]) -> tuple[list[Any], bool]:
    free = without(table, taken)
    if says(NONE, traits, table):
        return [], False
    nested = (headed(free, NESTED[:1]) or headed(free, NESTED[1:]))[:1]
    if not listed(traits):
        return nested or by_heading(free, "type", CORPUS, "traits") + _distinct(trait_columns(free)), False
    try:
        named = pick(table, traits, "traits", skip=[*taken, *headed(free, NESTED)])
    except ColumnError:
        holders = nested or by_heading(free, "type", CORPUS, "traits")
        if not holders:
            raise
        return holders + without(among(table, traits), taken, holders), True
    if set(named) & set(taken):
        raise InputError(f"{option('traits')} names the column of the ids or of the text. Leave that one out.")
    return named, False


def _distinct(columns: list[Any]) -> list[Any]:
    for column in columns:
        twins = headed(columns, [heading_key(column)])
        if len(twins) > 1:
            raise ColumnError(f"{either(twins)} could hold the same trait, so choose with {option('traits')}")
    return columns


def usual_id(table: pd.DataFrame) -> Any:
    """The first column with a heading for ids, in the order of their list. A run records any other that it uses."""
    for heading in "id", *CORPUS["id"]:
        if found := headed(table, [heading]):
            return found[0]
    return None


def corpus_refusal(table: pd.DataFrame, source: Source, cause: ColumnError) -> InputError:
    is_python = option("id") == in_python("id", None)
    return refusal(table, source, cause, _EXAMPLES, " in `mbtilib.read_corpus`" if is_python else "")


def reading_option(name: str, value: Any = None) -> str:
    """`option`, for a corpus's columns. Each command has these flags, but in Python only one function takes them."""
    setting = option(name, value)
    return f"{setting} in `mbtilib.read_corpus`" if setting == in_python(name, value) else setting
