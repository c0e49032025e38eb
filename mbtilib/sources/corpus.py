"""Corpora: each user's posts, with labels where there are any."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, starmap
from pathlib import Path
from typing import Any

import pandas as pd

from mbtilib.caller import for_caller, option, tell
from mbtilib.errors import InputError, some
from mbtilib.sources import bundled, release
from mbtilib.sources.cells import ROW
from mbtilib.sources.columns import Names, account, among, listed, pick, spellings
from mbtilib.sources.corpus_columns import COLUMNS, choose
from mbtilib.sources.corpus_labels import NESTED, holds_types, nested_labels, read_labels
from mbtilib.sources.tables import Source, as_text, find_columns, name_of, read_as_it_is, refuse_rows, row_ids
from mbtilib.sources.users import gathered, reading_option
from mbtilib.traits import DIMENSIONS, MIDPOINT, trait_name

POST_SEPARATOR = "|||"
MAX_USERS = 1_000_000


@dataclass(frozen=True)
class Reading:
    """How a corpus came from its table."""

    path: Path | None = None
    chosen: Mapping[str, list] = field(default_factory=dict)  # the columns that a user named, but for the usual `id`
    numbered: bool = False  # the ids are the rows' numbers, though nobody asked for that
    passed_over: tuple[str, ...] = ()  # columns and labels that could be taken for traits, and are not


@dataclass(frozen=True)
class Corpus:
    """Users and their posts, with labels where there are any. `read_corpus` makes one.

    Attributes
    ----------
    name : str
        The file's name, for messages.
    users : pandas.DataFrame
        A row for each user, indexed by id. `posts` holds a list of texts, and the file's other columns follow.
    soft : pandas.DataFrame
        A row for each user and a column for each trait, on the file's scale. A missing label is NaN.
    hard : pandas.DataFrame
        The same shape, with 1 for a trait's second pole and 0 for its first.
    texts : pandas.Series
        Each user's posts as one text, with a line break between them.
    sources : pandas.Series
        Where each user comes from: the file's `source` column, or else `all`.
    standard_splits : pathlib.Path or None
        The file of published partitions of just these users, if there is one.
    reading : Reading
        How the table was read: its path, and the columns that were chosen or passed over.
    """

    name: str
    users: pd.DataFrame
    soft: pd.DataFrame
    standard_splits: Path | None = None
    reading: Reading = field(default_factory=Reading, repr=False)

    @property
    def texts(self) -> pd.Series:
        return self.users["posts"].map("\n".join)

    @property
    def sources(self) -> pd.Series:
        return self.users["source"].map(as_text) if "source" in self.users else pd.Series("all", self.users.index)

    @cached_property
    def hard(self) -> pd.DataFrame:
        """1 for the second pole and 0 for the first: the file's hard labels, or else the soft label's side."""
        sides = (self.soft > MIDPOINT).astype(float).where(self.soft.notna())
        return nested_labels(self.users, "hardlabels", self.name).combine_first(sides).reindex_like(self.soft)

    @property
    def label_columns(self) -> list[str]:
        """The file's columns that hold labels or ratings."""
        return [name for name in self.users if name in (*NESTED, "annotation") or trait_name(str(name)) in self.soft]

    @property
    def recorded_id(self) -> dict[str, str]:
        """For a run's settings, so that its predictions are later joined by the same column."""
        return {"id": str(self.reading.chosen["id"][0])} if "id" in self.reading.chosen else {}

    def need_labels(self) -> None:
        if not self.soft.notna().any(axis=None):
            raise InputError(f"{self.name} has no labels. Add a column for each trait, or a `type` column.")

    def subset(self, ids: pd.Index) -> "Corpus":
        return Corpus(self.name, self.users.loc[ids], self.soft.loc[ids])

    def with_posts(self, posts: list[list[str]]) -> "Corpus":
        return Corpus(self.name, self.users.assign(posts=pd.Series(posts, self.users.index, dtype=object)), self.soft)

    def with_labels(self, soft: pd.DataFrame) -> "Corpus":
        return Corpus(self.name, self.users.drop(columns=self.label_columns), soft)

    def to_jsonl(self) -> str:
        """One user to a line, with every column that was read."""
        records = self.users.astype(object).where(self.users.notna(), None).reset_index().to_dict("records")
        return "".join(json.dumps(record, ensure_ascii=False, default=str) + "\n" for record in records)


def read_corpus(
    source: Source | Corpus | None = None, *, id: Names = None, text: Names = None, traits: Names = None
) -> Corpus:
    """Read a corpus, naming the columns that hold its ids, text and labels.

    Every function that takes a corpus takes the result. Those functions also read a file or table themselves, so call
    this one when they do not find the right columns.

    Parameters
    ----------
    source : str, path, pandas.DataFrame or Corpus, optional
        A file or table in one of three shapes: that of the MbtiBench release, Kaggle's `type,posts`, or `id, text`
        with a column for each trait. Rows with the same id are one user's posts. The default is MbtiBench, which is
        downloaded if the cache lacks it.
    id : str, optional
        The column that tells users apart, or `row` to use the rows' numbers.
    text : str or list of str, optional
        The column of text. If there are several, each cell is one post.
    traits : str or list of str, optional
        The columns of labels, or a pattern such as `c*`. The default is every column of numbers or of yes and no.

    Returns
    -------
    Corpus
        Its `users` table has each user's `posts` and the file's other columns. Its `soft` table has their labels, on
        the file's scale.

    Raises
    ------
    InputError
        If the file cannot be read, a column is missing, an id is blank, a label is not valid, or the columns can be
        read in two ways. The message then shows the columns, and the arguments for each reading.

    Warns
    -----
    DataWarning
        If a column that is not used as the id seems to name the users.

    Examples
    --------
    >>> posts = pd.DataFrame({"who": list("aab"), "said": ["Hi.", "Bye.", "Hm."], "open": list("yyn"), "likes": 3})
    >>> mbtilib.read_corpus(posts, id="who", text="said", traits="open").soft["open"].to_dict()
    {'a': 1.0, 'b': 0.0}
    """
    if isinstance(source, Corpus) or source is None:
        if listed(id) or listed(text):
            own = for_caller(shell=option("corpus"), python="`source`")
            raise InputError(f"{option('id')} and {option('text')} name columns of your own file. Give it with {own}.")
        corpus = read_mbtibench(release.fetch()) if source is None else source
        return _only(corpus, traits) if listed(traits) else corpus
    table = read_as_it_is(source, COLUMNS, spellings(id, text, traits))
    ids = pick(table, id, "id", source, word=ROW)
    texts = pick(table, text, "text", source, skip=ids)
    if len(ids) > 1 or set(ids) & set(texts):
        raise InputError(f"{option('id')} must name one column, and not that of the text.")
    return _from_table(table, source, ids, texts, traits)


def read_like(source: Source | Corpus, other: Corpus, traits: Names = None) -> Corpus:
    """A second corpus, with the columns that were named for the first wherever it has them."""
    if isinstance(source, Corpus):
        return source
    table = read_as_it_is(source, COLUMNS, spellings(*other.reading.chosen.values()))
    ids, texts, labels = (other.reading.chosen.get(role) for role in ("id", "text", "traits"))
    ids = [ROW] if ids == [ROW] else among(table, ids)
    return _from_table(table, source, ids, among(table, texts), traits or among(table, labels))


def path_of(source: object) -> object:
    """The file that a corpus was read from, which no output may replace. Anything else stands for itself."""
    return source.reading.path if isinstance(source, Corpus) else source


def _from_table(table: pd.DataFrame, source: Source, ids: list[Any], texts: list[Any], traits: Names) -> Corpus:
    name, usual = name_of(source), find_columns(table, COLUMNS)
    # The traits may be no columns themselves, and lie within one, such as that of the types.
    holders = [usual[column] for column in NESTED if column in usual]
    if any(trait_name(trait) in DIMENSIONS and not among(table, trait) for trait in spellings(traits)):
        holders = holders or [column for column in table if holds_types(table[column])][:1]
    columns = holders or pick(table, traits, "traits", source, skip=[*ids, *texts, usual.get("id"), usual.get("posts")])
    named = {"id": ids, "text": texts, "traits": columns}
    roles = choose(table, named, source)

    path = None if isinstance(source, pd.DataFrame) else Path(source)
    remedy = f"name the labels with {reading_option('traits')}" if path and not columns else ""
    users, labels = _by_user(table, roles, remedy, name)
    chosen = {role: own for role, own in named.items() if own not in ([], [usual.get(role)], holders)}
    parts = {"ids": roles["id"], "text": roles["text"], "labels": roles["traits"], "sources": among(table, "source")}
    others = tuple(trait_name(str(column)) for column in table if column not in chain(*parts.values()))
    corpus = Corpus(name, users, labels, reading=Reading(path, chosen, roles["id"] == [ROW] and not ids, others))
    corpus = _only(corpus, traits) if holders and listed(traits) else corpus
    if path:
        rows = f", gathered from {len(table):,} rows" * (len(table) > len(users))
        tell(f"Read {name}: {len(users):,} users{rows}; {account(table, parts)}")
        tell(f"  Traits: {some(starmap(_describe_trait, corpus.soft.items()), 12) or 'none'}.")
    return corpus


def _by_user(table: pd.DataFrame, roles: dict[str, list], remedy: str, name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The users' posts and other columns, and their labels."""
    users = table.drop(columns=roles["text"])
    headings = {column: usual for usual, column in find_columns(users, COLUMNS).items() if usual not in ("id", "posts")}
    users = users.rename(columns={"id": "original id", "posts": "original posts"} | headings | {roles["id"][0]: "id"})
    ids = row_ids(users)
    refuse_rows(name, {"the id is blank. Fill it in": ids == ""})
    if ids.nunique() > MAX_USERS:
        raise InputError(f"{name} has more than the limit of {MAX_USERS:,} users. Split it.")
    labelled = [headings.get(column, column) for column in roles["traits"]]
    labels = read_labels(users[labelled], name, remedy)
    cells = table[roles["text"]]
    posts = [[post for cell in own for post in _posts(cell, f"{name}, row {row}")] for row, *own in cells.itertuples()]
    users = users.drop(columns="id", errors="ignore")
    place = table.columns.drop(roles["id"] + roles["text"][1:], errors="ignore").get_loc(roles["text"][0])
    users.insert(place, "posts", pd.Series(posts, table.index, dtype=object))
    if not ids.is_unique:
        # Where a row already holds all of a user's posts, a second one is a mistake.
        is_whole = cells.map(lambda cell: isinstance(cell, list) or POST_SEPARATOR in str(cell)).any(axis=1)
        problem = f"ids repeat ({some(ids[ids.duplicated()].unique())}). Give each user one row"
        refuse_rows(name, {problem: ids.duplicated() & ids.isin(ids[is_whole])})
        users = gathered(users, ids, [*labelled, "source"], name)
        labels = labels.groupby(ids.to_numpy(), sort=False).first()
    index = pd.Index(ids.unique(), name="id", dtype=str)
    return users.set_axis(index), labels.set_axis(index)


def _only(corpus: Corpus, traits: Names) -> Corpus:
    kept = pick(corpus.soft, traits, "traits", corpus.name)
    passed_over = (*corpus.reading.passed_over, *corpus.soft.columns.drop(kept))
    return replace(corpus, soft=corpus.soft[kept], reading=replace(corpus.reading, passed_over=passed_over))


def _describe_trait(trait: str, values: pd.Series) -> str:
    if values.isna().all():
        return f"{trait} (blank)"
    blank = f", {values.isna().sum():,} blank" if values.hasnans else ""
    return f"{trait} ({values.min():.3g} {'or' if values.nunique() == 2 else 'to'} {values.max():.3g}{blank})"


def read_mbtibench(folder: Path) -> Corpus:
    return replace(read_corpus(folder / release.DATASET), standard_splits=bundled.STANDARD_SPLITS)


def _posts(cell: Any, where: str) -> list[str]:
    if isinstance(cell, dict) or (isinstance(cell, list) and not all(isinstance(post, str) for post in cell)):
        raise InputError(f"{where}: posts must be a text or a list of texts.")
    if not isinstance(cell, list):
        text = as_text(cell)
        if POST_SEPARATOR in text and text[0] == text[-1] == "'":  # Kaggle wraps each user's posts in quotes
            text = text[1:-1]
        cell = text.split(POST_SEPARATOR)
    # A DataFrame can carry half an emoji, which no file or request can hold.
    return [post if post.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", post) for post in cell if post.strip()]
