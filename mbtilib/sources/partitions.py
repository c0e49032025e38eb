"""Training and test parts: in files `split, item, part`, and in memory users by splits, True for a test user."""

import pandas as pd

from mbtilib.caller import option
from mbtilib.errors import InputError, some
from mbtilib.sources.cells import as_text, as_whole, fold, map_distinct
from mbtilib.sources.columns import read_table
from mbtilib.sources.corpus import Corpus
from mbtilib.sources.tables import Source, name_of

FILE_NAME = "splits.csv"
MAX_PARTITIONS = 100
COLUMNS = {"split": ("partition", "fold"), "item": ("id", "item id", "user", "user id"), "part": ("set",)}


def read_partitions(source: Source, corpus: Corpus) -> pd.DataFrame:
    """With no `part` column, the rows are the test parts. Splits that count from 0 are renumbered from 1."""
    name = name_of(source)
    table = read_table(source, COLUMNS, optional=["part"])
    items = map_distinct(table["item"], as_text).astype(str)
    numbers = as_whole(table["split"].map(as_text))
    parts = table["part"] if "part" in table else pd.Series("test", table.index)
    parts = map_distinct(parts, fold).replace("training", "train")
    problems = {
        "the split must be a whole number.": numbers.isna(),
        "the part must be train or test.": ~parts.isin(["train", "test"]),
        f"{corpus.name} has no such id. Check {option('corpus')}.": ~items.isin(corpus.users.index),
        "the id is in this split twice. Keep one.": pd.concat([numbers, items], axis=1).duplicated(),
    }
    for problem, bad in problems.items():
        if bad.any():
            raise InputError(f"{name}, row {bad.idxmax()} (id {items[bad].iloc[0]!r}): {problem}")
    splits = numbers.astype(int)
    if splits.min() == 0:
        splits += 1
    sizes = splits.value_counts()
    if (parts == "train").any() and sizes.min() < len(corpus.users):
        short = sizes.idxmin()
        lacking = corpus.users.index.difference(items[splits == short])
        raise InputError(f"{name}: split {short} lacks the ids {some(lacking)}. Give each user a part in each split.")
    tests = from_test_rows(splits[parts == "test"], items[parts == "test"], corpus)
    if len(tests.columns) < splits.nunique() or tests.all().any():
        raise InputError(f"{name}: every split needs users in both its training part and its test part.")
    return tests


def from_test_rows(splits: pd.Series, items: pd.Series, corpus: Corpus) -> pd.DataFrame:
    if splits.nunique() > MAX_PARTITIONS:
        raise InputError(f"{splits.nunique():,} partitions pass the limit of {MAX_PARTITIONS}. Use fewer.")
    columns = {split: corpus.users.index.isin(part) for split, part in items.groupby(splits)}
    return pd.DataFrame(columns, corpus.users.index)


def to_table(tests: pd.DataFrame) -> pd.DataFrame:
    table = tests.rename_axis(index="item", columns="split").T.stack().reset_index(name="part")
    return table.assign(part=table["part"].map({True: "test", False: "train"}))
