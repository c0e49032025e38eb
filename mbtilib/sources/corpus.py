"""Corpora: each user's posts, with labels where there are any."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from mbtilib.caller import for_caller, option, tell
from mbtilib.errors import InputError, some
from mbtilib.sources import bundled, release
from mbtilib.sources.cells import as_text, column_key
from mbtilib.sources.columns import (
    NONE,
    ROW,
    ColumnError,
    Names,
    account,
    among,
    listed,
    pick,
    says,
    spellings,
    without,
)
from mbtilib.sources.corpus_columns import (
    NESTED,
    CorpusColumns,
    choose_columns,
    corpus_refusal,
    no_text,
    reading_option,
    usual_id,
)
from mbtilib.sources.corpus_labels import nested_labels, read_labels
from mbtilib.sources.corpus_long import is_long, read_long
from mbtilib.sources.headings import CORPUS, every_heading, headed
from mbtilib.sources.tables import Source, as_source, load, name_of
from mbtilib.sources.users import by_user, check_ids_are_users
from mbtilib.traits import DIMENSIONS, MIDPOINT, trait_name


@dataclass(frozen=True)
class Reading:
    """How a corpus came from its table."""

    path: Path | None = None
    no_header: bool = False
    named: Mapping[str, list] = field(default_factory=dict)  # the columns that the user gave for each option
    id_heading: str = ""  # blank if the ids are the rows' numbers
    other_id: str = ""  # what the user gave for `id`, unless that is the usual column
    traits_are_named: bool = False
    passed_over: tuple[str, ...] = ()  # the columns and labels that are not read as traits
    soft_traits: tuple[str, ...] = ()  # those from a column `soft_label`, which runs from 0 to 1 on any rating scale
    lacks_text: str = ""  # if the table has no text, the message with which a command that needs some stops
    may_hold_text: bool = False  # no column was read as text, but one that has no role could be it


@dataclass(frozen=True)
class Corpus:
    """Users and their posts, with labels where there are any. `read_corpus` makes one.

    Attributes
    ----------
    name : str
        The file's name, for messages.
    users : pandas.DataFrame
        A row for each user, indexed by id. `posts` holds a list of texts, and the file's other columns follow. The
        lists are empty if the table has only labels.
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
        return {"id": self.reading.other_id} if self.reading.other_id else {}

    @property
    def other_columns(self) -> list[Any]:
        """The file's columns that hold neither posts nor labels."""
        return without(self.users, ["posts"], self.label_columns)

    def need_labels(self) -> None:
        if not self.soft.notna().any(axis=None):
            others = f" Its other columns are: {some(self.other_columns, 12)}." if self.other_columns else ""
            raise InputError(
                f"{self.name} has no labels. Name their columns with {reading_option('traits')}, unless they are "
                f"headed `type` or as an MBTI or Big Five trait.{others}"
            )

    def need_text(self) -> "Corpus":
        """The corpus itself, unless it is a table of labels alone."""
        if self.reading.lacks_text:
            raise InputError(self.reading.lacks_text)
        return self

    @property
    def scalable_traits(self) -> list[str]:
        """The traits whose soft labels stand for places on a rating scale that the table does not name."""
        return [trait for trait in self.soft if trait in self.reading.soft_traits and trait not in DIMENSIONS]

    def on_scale(self, low: float, high: float) -> "Corpus":
        """With those soft labels put back on the raters' scale, which has these ends."""
        soft = self.soft.copy()
        soft[self.scalable_traits] = (low + (high - low) * soft[self.scalable_traits]).clip(low, high)
        return replace(self, soft=soft)

    def with_traits(self, names: Iterable[str]) -> "Corpus":
        """Also with the labels in the columns that predictions or poles name, unless the user has named the traits."""
        wanted = set(names).difference(self.soft)
        exact = [column for column in self.other_columns if str(column) in wanted]
        keys = set(map(column_key, wanted)) - set(map(column_key, [*self.soft, *exact]))
        columns = [column for column in self.other_columns if column in exact or column_key(column) in keys]
        if self.reading.traits_are_named or not columns:
            return self
        labels = read_labels(self.users[columns], self.name, are_named=False)
        return replace(self, soft=self.soft.join(labels[without(labels, self.soft)]))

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
    source: Source | Corpus | None = None,
    *,
    id: Names = None,
    text: Names = None,
    traits: Names = None,
    no_header: bool = False,
) -> Corpus:
    """Read a corpus, naming the columns that hold its ids, text and labels.

    Every function that takes a corpus takes the result. Those functions also read a file or table themselves, so call
    this one when the headings alone do not give the columns their roles.

    Parameters
    ----------
    source : str, path, pandas.DataFrame or Corpus, optional
        A file or table in one of three shapes: that of the MbtiBench release, Kaggle's `type,posts`, or `id, text`
        with a column for each trait. Rows with the same id are one user's posts. A table of labels with no text is
        enough for `score`, `compare` and `calibrate`: either the result of `softlabels`, or an id and a column for
        each trait. The default is MbtiBench, which is downloaded if the cache lacks it.
    id : str, optional
        The column that tells users apart, or `row` to use the rows' numbers.
    text : str or list of str, optional
        The column of text. If there are several, each cell is one post. `none` says that the table has no text.
    traits : str or list of str, optional
        The columns of labels, or a pattern such as `c*`. `none` reads no labels. The default is the column `type`
        and the columns that are named for MBTI or Big Five traits. In the result of `softlabels`, these are values of
        its column `trait`, and the default is all of them.
    no_header : bool, default False
        If true, the first row holds data, and the columns are named 1, 2, and so on.

    Returns
    -------
    Corpus
        Its `users` table has each user's `posts` and the file's other columns. Its `soft` table has their labels, on
        the file's scale.

    Raises
    ------
    InputError
        If the file cannot be read, an id is blank, or a label is not valid. Also if neither an argument nor a heading
        says which column holds the ids, or whether a column with no role holds the text.
        The message then shows the columns.

    Examples
    --------
    >>> posts = pd.DataFrame({"who": list("aab"), "said": ["Hi.", "Bye.", "Hm."], "open": list("yyn"), "likes": 3})
    >>> mbtilib.read_corpus(posts, id="who", text="said", traits="open").soft["open"].to_dict()
    {'a': 1.0, 'b': 0.0}
    """
    corpus = read_for_scoring(source, id=id, text=text, traits=traits, no_header=no_header)
    is_new = not isinstance(source, Corpus)
    return corpus.need_text() if is_new and corpus.reading.may_hold_text else corpus


def read_for_scoring(
    source: Source | Corpus | None,
    *,
    id: Names = None,
    text: Names = None,
    traits: Names = None,
    no_header: bool = False,
) -> Corpus:
    """The same as `read_corpus`, except that it does not matter whether a column with no role holds text."""
    if isinstance(source, Corpus) or source is None:
        if listed(id) or listed(text) or no_header:
            own = for_caller(shell=option("corpus"), python="`source`")
            settings = f"{option('id')}, {option('text')} and {option('no_header')}"
            raise InputError(f"{settings} describe a file of your own. Give it with {own}.")
        corpus = read_mbtibench(release.fetch()) if source is None else source
        if not listed(traits):
            return corpus
        return _only(corpus.with_traits(map(str, among(corpus.users, traits))), traits)
    source = as_source(source)
    table = load(source, every_heading(CORPUS), spellings(id, text, traits), no_header=no_header)
    return _from_table(table, source, id, text, traits, no_header)


def read_like(source: Source | Corpus, other: Corpus, traits: Names = None) -> Corpus:
    """A second corpus of texts, with the columns that were named for the first wherever it has them."""
    if isinstance(source, Corpus):
        return source.need_text()
    named = other.reading.named
    table = load(source, every_heading(CORPUS), spellings(*named.values()), no_header=other.reading.no_header)
    id = ROW if other.reading.other_id == ROW else among(table, named.get("id"))
    text = among(table, named.get("text"))
    traits = traits or among(table, named.get("traits"))
    return _from_table(table, source, id, text, traits, other.reading.no_header).need_text()


def read_mbtibench(folder: Path) -> Corpus:
    return replace(read_corpus(folder / release.DATASET), standard_splits=bundled.STANDARD_SPLITS)


def path_of(source: object) -> object:
    """The file that a corpus was read from, which no output may replace. Anything else stands for itself."""
    return source.reading.path if isinstance(source, Corpus) else source


def _from_table(table: pd.DataFrame, source: Source, id: Names, text: Names, traits: Names, no_header: bool) -> Corpus:
    if is_long(table, traits):
        return _from_long_table(table, source, id, text, traits)
    try:
        columns = choose_columns(table, id, text, traits)
        if not listed(id) and columns.id is not None:
            check_ids_are_users(table, columns.id)
    except ColumnError as cause:
        raise corpus_refusal(table, source, cause) from None
    users, labels = by_user(table, columns, name_of(source))

    named = {}
    other_id = ""
    if listed(id):
        named["id"] = [ROW if columns.id is None else columns.id]
        other_id = "" if named["id"] == [usual_id(table)] else str(named["id"][0])
    if listed(text):
        named["text"] = columns.text
    if listed(traits) and not columns.has_inner_traits:
        named["traits"] = columns.labels
    unused = without(table, [columns.id], columns.text, columns.labels)
    has_unknown_columns = bool(without(unused, headed(unused, ["source"]))) and not is_long(table, None)
    reading = Reading(
        path=None if isinstance(source, pd.DataFrame) else Path(source),
        no_header=no_header,
        named=named,
        id_heading="" if columns.id is None else str(columns.id),
        other_id=other_id,
        traits_are_named=columns.labels_are_named,
        passed_over=tuple(trait_name(str(column)) for column in unused),
        lacks_text=_refusal_without_text(table, source, columns),
        may_hold_text=has_unknown_columns and not columns.text and not listed(text),
    )
    corpus = Corpus(name_of(source), users, labels, reading=reading)
    if columns.has_inner_traits:
        corpus = _only(corpus, traits)
    if reading.path:
        _tell_of(corpus, table, columns)
    return corpus


def _from_long_table(table: pd.DataFrame, source: Source, id: Names, text: Names, traits: Names) -> Corpus:
    try:
        found = read_long(table, id, text, name_of(source))
    except ColumnError as cause:
        raise corpus_refusal(table, source, cause) from None
    reading = Reading(
        path=None if isinstance(source, pd.DataFrame) else Path(source),
        id_heading=str(found.columns.id),
        passed_over=tuple(found.unordered),
        soft_traits=tuple(found.labels) if found.are_soft else (),
        lacks_text=_refusal_without_text(table, source, found.columns),
    )
    corpus = Corpus(name_of(source), found.users, found.labels, reading=reading)
    if listed(traits):
        corpus = _only(corpus, traits)
    if reading.path:
        _tell_of(corpus, table, found.columns)
    return corpus


def _refusal_without_text(table: pd.DataFrame, source: Source, columns: CorpusColumns) -> str:
    if columns.text:
        return ""
    cause = ColumnError(
        f"{no_text()}. A table that has none, which {option('text', NONE)} confirms, can only be split, or be used to "
        "score, compare and calibrate predictions"
    )
    return str(corpus_refusal(table, source, cause))


def _only(corpus: Corpus, traits: Names) -> Corpus:
    """The corpus with just these of its traits."""
    try:
        kept = [] if says(NONE, traits, corpus.soft) else pick(corpus.soft, traits, "traits")
    except ColumnError as cause:
        raise InputError(f"{corpus.name}: {cause}. Its traits are: {some(corpus.soft, 12) or 'none'}.") from None
    passed_over = (*corpus.reading.passed_over, *corpus.soft.columns.drop(kept))
    reading = replace(corpus.reading, passed_over=passed_over, traits_are_named=True)
    return replace(corpus, soft=corpus.soft[kept], reading=reading)


def _tell_of(corpus: Corpus, table: pd.DataFrame, columns: CorpusColumns) -> None:
    roles = {"ids": [ROW if columns.id is None else columns.id], "text": columns.text, "labels": columns.labels}
    if "source" in corpus.users:
        roles["sources"] = headed(table, ["source"])
    users = f"{len(corpus.users):,} users"
    if len(table) > len(corpus.users):
        users += f", gathered from {len(table):,} rows"
    tell(f"Read {corpus.name}: {users}; {account(table, roles)}")
    traits = [_describe_trait(trait, labels) for trait, labels in corpus.soft.items()]
    tell(f"  Traits: {some(traits, 12) or 'none'}.")


def _describe_trait(trait: object, labels: pd.Series) -> str:
    if labels.isna().all():
        return f"{trait} (blank)"
    between = "or" if labels.nunique() == 2 else "to"
    blank = f", {labels.isna().sum():,} blank" if labels.hasnans else ""
    return f"{trait} ({labels.min():.3g} {between} {labels.max():.3g}{blank})"
