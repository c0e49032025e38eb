"""The columns of a table of predictions, and which trait each predicts. Nothing here looks at a cell."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import pandas as pd

from mbtilib.caller import option
from mbtilib.sources.cells import column_key, fold
from mbtilib.sources.columns import ROW, ColumnError, Examples, Names, among, by_heading, either, pick, says, without
from mbtilib.sources.corpus import Corpus
from mbtilib.sources.headings import CORPUS, PREDICTIONS, headed
from mbtilib.traits import DIMENSIONS

EXAMPLES: Examples = {
    "A row for each user and trait": {"item": "WHO", "trait_column": "SCALE", "prediction": "GUESS"},
    "A row for each user, with the traits in the headings": {"item": "WHO", "prediction": "CALM_PRED,WIT_PRED"},
    "No header": {"no_header": True, "item": "1", "trait_column": "2", "prediction": "3"},
}
_OPTIONAL = ("system", "status", "split", "repeat", "labels", "trained")
_WORDS_FOR_A_DEGREE = {"p", "prob", "proba", "probability", "is", "score", "logit", "pred", "predicted"}
_BETWEEN_WORDS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d_])(?=\d)")


class Options(NamedTuple):
    """What a user has said about tables of predictions."""

    item: Names = None
    prediction: Names = None
    trait_column: Names = None
    no_header: bool = False


class PredictionColumns(NamedTuple):
    roles: dict[str, Any]  # the column of each role in `PREDICTIONS` that the table has, but for the predictions
    predictions: list[Any]
    are_named: bool


def choose_columns(table: pd.DataFrame, options: Options, corpus: Corpus | None, *, shared: bool) -> PredictionColumns:
    """The columns that the options name, and then those that the headings give. Raises `ColumnError` for any other.

    If the options are `shared` with other tables, this one may lack the columns that they name.
    """

    def named(setting: str, skip: Sequence[Any] = ()) -> list[Any]:
        names = getattr(options, setting)
        return without(among(table, names), skip) if shared else pick(table, names, setting, skip)

    is_numbered = says(ROW, options.item, table)
    item = [] if is_numbered else named("item")
    trait = named("trait_column")
    if len(item) > 1 or len(trait) > 1:
        raise ColumnError(f"{option('item')} and {option('trait_column')} each take one column")
    predictions = named("prediction", skip=[*item, *trait, *headed(table, ["item", "id", "trait"])])
    are_named = bool(predictions)

    free = without(table, item, trait, predictions)
    if not item and not is_numbered:
        item = _item(free, corpus)
    trait = trait or by_heading(free, "trait", PREDICTIONS, "trait_column")
    roles = {role: columns[0] for role, columns in (("item", item), ("trait", trait)) if columns}
    for role in _OPTIONAL:
        if found := by_heading(without(free, roles.values()), role, PREDICTIONS):
            roles[role] = found[0]
    free = without(free, roles.values())
    predictions = predictions or by_heading(free, "prediction", PREDICTIONS, "prediction")
    if not predictions and not trait:
        predictions = _headed_as_in_the_corpus(free, corpus)
    if not predictions:
        raise ColumnError(f"no heading says which column holds the predictions, so give {option('prediction')}")
    return PredictionColumns(roles, predictions, are_named)


def _item(free: list[Any], corpus: Corpus | None) -> list[Any]:
    others = list(PREDICTIONS["item"])
    if corpus and corpus.reading.id_heading:
        others.append(corpus.reading.id_heading)
    item = by_heading(free, "item", {"item": others}, "item")
    if not item:
        raise ColumnError(
            f"no heading says which column names the users, so give {option('item')}, or {option('item', ROW)} if "
            "both the table and the corpus go by their rows' numbers"
        )
    return item


def _headed_as_in_the_corpus(free: list[Any], corpus: Corpus | None) -> list[Any]:
    """With no column `prediction`, every column that is left must be one trait's, or hold four-letter types."""
    traits = [*DIMENSIONS] if corpus is None else [*corpus.soft, *corpus.other_columns, *corpus.reading.passed_over]
    strangers = without(free, headed(free, map(str, traits)), headed(free, ["type", *CORPUS["type"]]))
    if strangers:
        raise ColumnError(
            f"{either(strangers)} is not headed as a trait of the corpus, so name the columns to score with "
            f"{option('prediction')}"
        )
    return free


def split_heading(heading: object, traits: Sequence[str]) -> tuple[str, str]:
    """The trait that a heading starts or ends with, if any, and its other words: `E/I` and `pred` for `pred_EI`."""
    if heading in traits:
        return str(heading), ""
    spelt = {"".join(_words_of(trait)): trait for trait in traits}
    for trait in DIMENSIONS.keys() & traits:
        spelt[column_key(trait)[::-1]] = trait
    words = _words_of(heading)
    for size in range(len(words), 0, -1):
        start, end = "".join(words[:size]), "".join(words[-size:])
        if start in spelt:
            return spelt[start], " ".join(words[size:])
        if end in spelt:
            return spelt[end], " ".join(words[:-size])
    return "", ""


def names_first_pole(heading: object, trait: str) -> bool:
    """Whether a heading says that 1 stands for a dimension's first letter, as `prob_E`, `extravert` and `IE` do."""
    dimension = DIMENSIONS[trait]
    first, second = map(fold, dimension.poles)
    text = re.sub(rf"\b{first} ?{second}\b", "", " ".join(_words_of(heading)))  # without the dimension's own name
    words = text.split()
    if re.search(rf"\b{second} ?{first}\b", text):
        return True
    if any(word.startswith(fold(dimension.first_word)[:4]) for word in words):
        return True
    return first in words and not _WORDS_FOR_A_DEGREE.isdisjoint(words)


def _words_of(heading: object) -> list[str]:
    """A heading's words in lower case: `calmPred` has two, and so has `run1`."""
    return re.findall(r"[^\W_]+", fold(_BETWEEN_WORDS.sub(" ", str(heading))))
