"""A corpus in the shape that `softlabels` writes, with a row for each item and trait."""

from typing import Any, NamedTuple

import pandas as pd

from mbtilib.caller import option
from mbtilib.errors import InputError, some, warn
from mbtilib.sources.cells import as_text, fold, map_distinct
from mbtilib.sources.columns import NONE, ROW, ColumnError, Names, by_heading, pick, says, spellings, without
from mbtilib.sources.corpus_columns import CorpusColumns, reading_option, text_columns
from mbtilib.sources.corpus_labels import read_labels
from mbtilib.sources.headings import CORPUS, LABELS, headed
from mbtilib.sources.tables import refuse_rows
from mbtilib.sources.users import by_user
from mbtilib.traits import trait_name

# What the methods write beside a label. These columns describe the label, and not the user.
_ABOUT_A_LABEL = ("ratings", "low", "high", "score", "score_low", "score_high")


class LongCorpus(NamedTuple):
    users: pd.DataFrame
    labels: pd.DataFrame
    columns: CorpusColumns
    are_soft: bool  # false if the table has only hard labels
    unordered: list[str]  # the traits that have a probability for each level, and no label on a scale


def is_long(table: pd.DataFrame, traits: Names) -> bool:
    """Whether the headings give this shape. A column of labels that the user names as a trait is read as one."""
    labels = _label_columns(table)
    has_trait = headed(table, ["trait", *LABELS["trait"]])
    return bool(has_trait and headed(table, ["soft_label", "hard_label"])) and not headed(labels, spellings(traits))


def read_long(table: pd.DataFrame, id: Names, text: Names, name: str) -> LongCorpus:
    """Raises `ColumnError` if the options and headings leave a role open."""
    table = table if table.index.is_unique else table.reset_index(drop=True)  # as after `pandas.concat`
    if says(ROW, id, table):
        raise ColumnError(f"it has a row for each user and trait, so {option('id')} must name a column")
    ids = pick(table, id, "id") or by_heading(table, "item", {"item": ["id", *CORPUS["id"]]}, "id")
    if len(ids) != 1:
        raise ColumnError(f"one column must tell the users apart, so give {option('id')}")
    (trait,) = by_heading(table, "trait", LABELS)
    soft = by_heading(table, "soft_label", LABELS)
    (label,) = soft or by_heading(table, "hard_label", LABELS)
    about_users = without(table, [trait], _label_columns(table), without(headed(table, _ABOUT_A_LABEL), ids))
    texts = []
    if not says(NONE, text, table):
        texts = pick(table, text, "text", skip=ids) or text_columns(without(about_users, ids))

    items = table[ids[0]].map(as_text)
    traits = map_distinct(table[trait].map(as_text), trait_name)
    traits = traits.groupby(map_distinct(traits, fold).to_numpy()).transform("first")  # one spelling for each trait
    is_twice = pd.DataFrame({"item": items, "trait": traits}).duplicated()
    problems = {
        "the id is blank. Fill it in": items == "",
        "the trait is blank. Fill it in": traits == "",
        "this id has a second label on the same trait. Keep one set of labels, such as one method's": is_twice,
    }
    refuse_rows(name, problems)

    # Each of a user's rows repeats their text, so only the first is read.
    rows = table[about_users].copy()
    for column in texts:
        rows[column] = table[column].astype(object).mask(items.duplicated(), "")
    users, _ = by_user(rows, CorpusColumns(ids[0], texts, [], False, False), name, one_row_each=False)

    cells = table[label] if soft else table[label].mask(table[label].map(as_text).map(fold) == "tie", "")
    unordered = _unordered(table, traits, soft, name)
    by_trait = {}
    for each in without(traits.unique(), unordered):
        own = cells[traits == each].set_axis(pd.Index(items[traits == each], name="id"))
        by_trait[each] = _labels_of(own.rename(each), name, are_soft=bool(soft))
    labels = pd.DataFrame(by_trait).reindex(users.index)
    return LongCorpus(users, labels, CorpusColumns(ids[0], texts, [trait, label], False, False), bool(soft), unordered)


def _label_columns(table: pd.DataFrame) -> list[Any]:
    return headed(table, ["soft_label", "hard_label"]) + _probabilities(table)


def _probabilities(table: pd.DataFrame) -> list[Any]:
    return [column for column in table if str(column).startswith("prob_")]


def _unordered(table: pd.DataFrame, traits: pd.Series, soft: list[Any], name: str) -> list[str]:
    """The traits whose levels have no order. The reading stops if there are no others."""

    def fill(columns: list[Any]) -> pd.Series:
        return table[columns].map(as_text).ne("").any(axis=1).groupby(traits.to_numpy(), sort=False).any()

    probabilities = _probabilities(table)
    is_unordered = fill(probabilities) & ~fill(soft)
    unordered = list(is_unordered.index[is_unordered])
    if not unordered:
        return []
    problem = f"{name}: the levels of {some(unordered)} have no order, and a score needs labels on a scale."
    remedy = (
        f"If they have an order, make the labels again with {option('levels')}. To score the probability of one "
        f"level, keep only that trait's rows and give {reading_option('traits', probabilities[0])} or the like."
    )
    if is_unordered.all():
        raise InputError(f"{problem} {remedy}")
    warn(f"{problem} Those labels are left out. {remedy}")
    return unordered


def _labels_of(cells: pd.Series, name: str, *, are_soft: bool) -> pd.Series:
    labels = read_labels(cells.to_frame(), name, are_named=True).iloc[:, 0]
    outside = labels[(labels < 0) | (labels > 1)]
    if are_soft and len(outside):
        raise InputError(
            f"{name}, id {outside.index[0]}: the soft label of {cells.name} is {outside.iloc[0]:g}, and must be from "
            "0 to 1. Labels on another scale need a table with a column for each trait."
        )
    return labels
