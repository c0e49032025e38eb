"""A corpus's users: each one's posts, and their rows gathered into one."""

import re
from collections.abc import Collection
from itertools import chain
from typing import Any

import pandas as pd

from mbtilib.caller import option
from mbtilib.errors import InputError, some
from mbtilib.sources.cells import MISSING, as_text, map_distinct
from mbtilib.sources.columns import ROW, ColumnError, without
from mbtilib.sources.corpus_columns import CorpusColumns, reading_option
from mbtilib.sources.corpus_labels import read_labels
from mbtilib.sources.headings import CORPUS, candidates, headed
from mbtilib.sources.levels import level_key
from mbtilib.sources.tables import refuse_rows, row_ids

POST_SEPARATOR = "|||"
MAX_USERS = 1_000_000
_AUTHORS = ("user", "user id", "author", "author id", "authid", "username")
_HALF_AN_EMOJI = re.compile("[\ud800-\udfff]")  # a DataFrame can carry one, and no file or request can


def by_user(
    table: pd.DataFrame, columns: CorpusColumns, name: str, *, one_row_each: bool = True
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The users' posts and other columns, and their labels. Both tables are indexed by the users' ids.

    `one_row_each` says that a row which holds all of a user's posts must be that user's only row.
    """
    headings = _new_headings(table, columns)
    users = table.rename(columns=headings)
    ids = row_ids(users)
    refuse_rows(name, {"the id is blank. Fill it in": ids == ""})
    if ids.nunique() > MAX_USERS:
        raise InputError(f"{name} has more than the limit of {MAX_USERS:,} users. Split it.")
    labelled = [headings.get(column, column) for column in columns.labels]
    labels = read_labels(users[labelled], name, are_named=columns.labels_are_named)

    texts = table[columns.text]
    posts = []
    for row, *cells in texts.itertuples():
        posts.append([post for cell in cells for post in _posts(cell, f"{name}, row {row}")])
    users["posts"] = pd.Series(posts, table.index, dtype=object)
    users = users.drop(columns=["id", *columns.text[1:]], errors="ignore")
    if not ids.is_unique:
        if one_row_each:
            _check_rows_are_posts(texts, ids, name)
        users = _gathered(users, ids, labelled, name)
        labels = labels.groupby(ids.to_numpy(), sort=False).first()
    index = pd.Index(ids.unique(), name="id", dtype=str)
    return users.set_axis(index), labels.set_axis(index)


def _new_headings(table: pd.DataFrame, columns: CorpusColumns) -> dict[Any, str]:
    """Each known column gets its main name, and a column that has `id` or `posts` without that role gives it up."""
    others = without(table, [columns.id], columns.text)
    headings: dict[Any, str] = {column: f"original {column}" for column in ("id", "posts") if column in others}
    for role in "type", "source", "softlabels", "hardlabels":
        found = candidates(others, role, CORPUS)
        if len(found) == 1:
            headings[found[0]] = role
    if columns.id is not None:
        headings[columns.id] = "id"
    if columns.text:
        headings[columns.text[0]] = "posts"
    return headings


def _posts(cell: Any, where: str) -> list[str]:
    if isinstance(cell, list) and all(isinstance(post, str) for post in cell):
        posts = cell
    elif isinstance(cell, list | dict):
        raise InputError(f"{where}: posts must be a text or a list of texts.")
    else:
        text = as_text(cell)
        if POST_SEPARATOR in text and text[0] == text[-1] == "'":  # Kaggle wraps each user's posts in quotes
            text = text[1:-1]
        posts = text.split(POST_SEPARATOR)
    return [post if post.isascii() else _HALF_AN_EMOJI.sub("\ufffd", post) for post in posts if post.strip()]


def _check_rows_are_posts(texts: pd.DataFrame, ids: pd.Series, name: str) -> None:
    """Where a row already holds all of a user's posts, a second row is a mistake."""
    holds_all = texts.map(lambda cell: isinstance(cell, list) or POST_SEPARATOR in str(cell)).any(axis=1)
    is_mistake = ids.duplicated() & ids.isin(ids[holds_all])
    refuse_rows(name, {f"ids repeat ({some(ids[is_mistake].unique())}). Give each user one row": is_mistake})


def _gathered(table: pd.DataFrame, ids: pd.Series, labelled: Collection[Any], name: str) -> pd.DataFrame:
    """A row for each user. Columns that differ from post to post are dropped, unless they hold labels."""
    others = table.drop(columns="posts")
    for column in list(others):
        is_odd = _differs(others[column], ids)
        if not is_odd.any():
            continue
        if column in labelled:
            raise InputError(
                f"{name}, row {is_odd.idxmax()}: ids repeat ({some(ids[is_odd].unique())}), and their rows differ "
                f"in {column}. Give a user the same label in each row, name the labels with "
                f"{reading_option('traits')}, or keep each row apart with {reading_option('id', ROW)}."
            )
        others = others.drop(columns=column)
    filled = others.astype(object).where(others.apply(_spelt).notna())
    users = filled.groupby(ids.to_numpy(), sort=False).first()
    posts = table["posts"].groupby(ids.to_numpy(), sort=False).agg(lambda rows: list(chain(*rows)))
    users.insert(0, "posts", posts)
    return users


def check_ids_are_users(table: pd.DataFrame, id_column: Any) -> None:
    """Stop if `id` numbers the posts, and another column shows that one author wrote several of them."""
    ids = table[id_column].map(as_text)
    for column in without(headed(table, _AUTHORS), [id_column]):
        if _differs(ids, _spelt(table[column])).any():
            raise ColumnError(
                f"rows with the same {column!r} differ in {id_column!r}, so say which of the two tells the users "
                f"apart with {option('id')}"
            )


def _differs(cells: pd.Series, ids: pd.Series) -> pd.Series:
    """For each row, whether it contradicts the first with its id. A blank contradicts nothing."""
    keys = _spelt(cells)
    firsts = keys.groupby(ids.to_numpy()).transform("first")
    return keys.notna() & firsts.notna() & (keys != firsts)


def _spelt(cells: pd.Series) -> pd.Series:
    """Equal for spellings of one value, and missing for a blank."""
    keys = map_distinct(cells.map(as_text), level_key)
    return keys.where(~keys.isin(MISSING))
