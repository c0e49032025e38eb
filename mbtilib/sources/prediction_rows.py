"""From a table of predictions in any shape to a row for each prediction, with its trait."""

from typing import Any

import pandas as pd

from mbtilib.caller import option
from mbtilib.sources.cells import as_number, as_text
from mbtilib.sources.columns import ColumnError
from mbtilib.sources.corpus import Corpus
from mbtilib.sources.corpus_columns import reading_option
from mbtilib.sources.corpus_labels import holds_types
from mbtilib.sources.headings import BIG_FIVE, CORPUS, PREDICTIONS, headed, reversed_dimension
from mbtilib.sources.prediction_columns import PredictionColumns, names_first_pole, split_heading
from mbtilib.traits import DIMENSIONS, trait_name

_PREDICTION = ("prediction", *PREDICTIONS["prediction"])
_TYPE = ("type", *CORPUS["type"])


def stacked(table: pd.DataFrame, columns: PredictionColumns, corpus: Corpus | None) -> pd.DataFrame:
    """The cells under the main names of their roles. If several columns predict one trait, each is a system."""
    keys = table[list(columns.roles.values())].set_axis(list(columns.roles), axis=1)
    if "item" not in keys:
        keys["item"] = range(1, len(table) + 1)
    if "trait" in keys:
        pairs = [(column, "") for column in columns.predictions]
    else:
        pairs = []
        for column in columns.predictions:
            pairs += [(column, trait) for trait in _traits_of(table[column], corpus, columns.are_named)]
    are_systems = len({trait for _, trait in pairs}) < len(pairs)
    if are_systems and not columns.are_named:
        raise ColumnError(f"two of its columns predict the same trait, so choose with {option('prediction')}")

    parts = []
    for column, trait in pairs:
        part = keys.assign(prediction=table[column])
        if trait:
            part["trait"] = trait
        if are_systems:
            part["system"] = split_heading(column, [trait] if trait else [])[1] or str(column)
        _check_direction(column, part)
        parts.append(part)
    return pd.concat(parts)


def _traits_of(cells: pd.Series, corpus: Corpus | None, is_named: bool) -> list[str]:
    """What a column predicts, in a table that has no column for the trait."""
    heading = cells.name
    traits = list(DIMENSIONS if corpus is None else corpus.soft)
    if not is_named and not headed([heading], [*_PREDICTION, *_TYPE]):
        return [reversed_dimension(heading) or trait_name(str(heading))]
    if trait := split_heading(heading, traits)[0]:
        return [trait]
    dimensions = [trait for trait in traits if trait in DIMENSIONS]
    if dimensions and holds_types(cells):
        return dimensions
    names_no_trait = bool(headed([heading], _PREDICTION)) or str(heading).isdigit()
    if corpus is not None and not corpus.reading.traits_are_named and not names_no_trait:
        trait, _ = split_heading(heading, list(map(str, corpus.other_columns)))
        if trait:
            return [trait]
    stranger, _ = split_heading(heading, [*DIMENSIONS, *BIG_FIVE])
    if stranger:
        raise ColumnError(f"{heading!r} is headed as {stranger}, and the corpus has no labels under that heading")
    if not traits:
        raise ColumnError(f"name the column of the corpus that {heading!r} predicts with {reading_option('traits')}")
    if len(traits) > 1 or headed([heading], _TYPE):
        raise ColumnError(
            f"nothing says which trait {heading!r} predicts. Put that in its heading, give "
            f"{option('trait_column')}, or name one trait with {reading_option('traits')}"
        )
    return traits


def _check_direction(column: Any, part: pd.DataFrame) -> None:
    """A number is the degree of a dimension's second letter, so a heading that names the first is a mistake."""
    for trait in DIMENSIONS:
        if not names_first_pole(column, trait):
            continue
        own = part["prediction"][part["trait"].map(as_text).map(trait_name) == trait]
        if own.map(as_number).notna().any():
            first, second = DIMENSIONS[trait].poles
            raise ColumnError(
                f"the heading {column!r} suggests that 1 stands for {first}, but on {trait} it must stand for "
                f"{second}. Subtract the predictions from 1 if need be, and rename their column"
            )
