"""Ordered 75/25 partitions whose test parts resemble the whole corpus, as Chin and Wright ask.

Users are shuffled into four quarters, and swapped until the quarters' means agree. Each quarter is the test part of one
partition, and the shuffle is repeated. So the first four partitions test everyone once, and balancing cannot hide an
unusual user in the training parts.
"""

import math
from itertools import combinations, cycle, islice

import numpy as np
import pandas as pd

from mbtilib.caller import option, tell
from mbtilib.errors import InputError, some, warn
from mbtilib.sources import partitions
from mbtilib.sources.cells import as_number, as_text
from mbtilib.sources.corpus import Corpus, read_corpus
from mbtilib.sources.tables import Source
from mbtilib.text import counting

PARTITIONS = 10
QUARTERS = 4
MIN_TEXTS = 8
CANDIDATES = 64
MOST_CATEGORIES = 30
WEIGHTS = {"trait": 4.0, "source": 4.0, "demographic": 2.0, "text": 1.0}


def split(corpus: Source | Corpus | None = None, *, seed: int = 0) -> pd.DataFrame:
    """Make ten ordered 75/25 partitions whose test parts resemble the whole corpus.

    A partition divides the users into a training part and a test part. Each test part matches the corpus in its
    labels, sources, demographics and style of writing. Users with the same text stay together.

    Parameters
    ----------
    corpus : path, DataFrame or Corpus, optional
        These are the users to divide. The default is MbtiBench.
    seed : int, default 0
        It seeds the shuffling of the users. For MbtiBench, 0 gives the standard partitions.

    Returns
    -------
    DataFrame
        There is a row for each `split`, from 1 to 10, and `item`. Its `part` is `train` or `test`.

    Raises
    ------
    InputError
        The seed is out of range, or fewer than eight users have different texts.

    Warns
    -----
    DataWarning
        So many users have the same text that the test parts differ in size.

    See Also
    --------
    balance : How well the parts match.

    References
    ----------
    Section 2.2 of Chin and Wright.

    Examples
    --------
    >>> corpus = mbtilib.datasets.users(simulated=True)
    >>> mbtilib.split(corpus).query("split == 1")["part"].value_counts().to_dict()
    {'train': 90, 'test': 30}
    """
    return partitions.to_table(choose(corpus, seed=seed))


def balance(splits: Source, corpus: Source | Corpus | None = None, *, seed: int = 0) -> pd.DataFrame:
    """Measure how far each variable's test mean lies from its training mean, beside as many plain random splits.

    Parameters
    ----------
    splits : path or DataFrame
        These are partitions into training and test users, as `split` makes them.
    corpus : path, DataFrame or Corpus, optional
        This is the corpus that they divide. The default is MbtiBench.
    seed : int, default 0
        It seeds the random splits.

    Returns
    -------
    DataFrame
        There is a row for each `variable`, with its `kind`. `given_mean` and `given_worst` are its mean and its largest
        gap over the given partitions, in SDs. `random_mean` and `random_worst` are the same for the random ones.

    Raises
    ------
    InputError
        The partitions do not fit the corpus.

    References
    ----------
    Section 2.2 of Chin and Wright.

    Examples
    --------
    >>> corpus = mbtilib.datasets.users(simulated=True)
    >>> gaps = mbtilib.balance(mbtilib.split(corpus), corpus)
    >>> bool(gaps["given_mean"].mean() < gaps["random_mean"].mean())
    True
    """
    corpus = read_corpus(corpus)
    tests = partitions.read_partitions(splits, corpus).to_numpy()
    values = _variables(corpus)
    given = _gaps(values, tests)
    random = _gaps(values, np.random.default_rng(seed).permuted(tests, axis=0))
    table = {
        "given_mean": given.mean(axis=1),
        "given_worst": given.max(axis=1),
        "random_mean": random.mean(axis=1),
        "random_worst": random.max(axis=1),
    }
    return pd.DataFrame(table).reset_index()


def _gaps(values: pd.DataFrame, tests: np.ndarray) -> pd.DataFrame:
    """The distance between the test mean and the training mean, as variables by partitions."""
    test_weights = tests / tests.sum(axis=0)
    training_weights = ~tests / (~tests).sum(axis=0)
    return np.abs(values.T @ (test_weights - training_weights))


def balance_by_kind(report: pd.DataFrame) -> pd.DataFrame:
    rules = {column: "mean" if column.endswith("mean") else "max" for column in report.columns[2:]}
    by_kind = report.groupby("kind", sort=False).agg({"variable": "size", **rules})
    return by_kind.rename(columns={"variable": "variables"}).reset_index()


def choose(corpus: Source | Corpus | None, splits: Source | None = None, *, seed: int = 0) -> pd.DataFrame:
    """The partitions to use, as users by splits: a file's, the corpus's standard ones, or new ones."""
    check_seed(seed)
    users = read_corpus(corpus)
    if splits is None and seed == 0 and users.standard_splits:
        return partitions.read_partitions(users.standard_splits, users)
    if splits is None:
        return _balanced(users, seed)
    tests = partitions.read_partitions(splits, users)
    straddling = (tests.groupby(twins(users)).transform("nunique") > 1).any(axis=1)
    if straddling.any():
        warn(f"Duplicate texts straddle a split, which flatters trained systems: {some(tests.index[straddling])}.")
    return tests


def twins(corpus: Corpus) -> pd.Series:
    """Equal for users who must stay together, because they have the same text. With no text, each stands alone."""
    return corpus.users.index.to_series() if corpus.reading.lacks_text else counting.text_keys(corpus)


def check_seed(seed: int) -> None:
    if not 0 <= seed < 2**31:
        raise InputError(f"{option('seed')} must be from 0 to {2**31 - 1}.")


def _balanced(corpus: Corpus, seed: int) -> pd.DataFrame:
    counting.check_size(corpus)
    tell(f"Balancing {PARTITIONS} partitions of {len(corpus.users):,} users")
    ordered = corpus.subset(corpus.users.index.sort_values())  # the file's order must not matter
    group, _ = pd.factorize(twins(corpus)[ordered.users.index])
    sizes = np.bincount(group)
    if len(sizes) < MIN_TEXTS:
        users = "users" if corpus.reading.lacks_text else "users with different texts"
        raise InputError(f"Splitting needs {MIN_TEXTS} {users}; {corpus.name} has {len(sizes)}.")
    if sizes.max() > len(group) / QUARTERS + 1:
        warn(f"{sizes.max():,} users have the same text and stay together, so the test parts differ in size.")
    values = _variables(ordered)
    weights = values.columns.get_level_values("kind").map(WEIGHTS)
    sums = (values * weights).groupby(group).sum().to_numpy()
    rng = np.random.default_rng(seed)
    quarters = [_quarters(sums, sizes, rng)[group] for _ in range(math.ceil(PARTITIONS / QUARTERS))]
    tests = {at + 1: quarters[at // QUARTERS] == at % QUARTERS for at in range(PARTITIONS)}
    return pd.DataFrame(tests, ordered.users.index).loc[corpus.users.index]


def _quarters(sums: np.ndarray, sizes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The quarter of each group of duplicates. Variables are centred, so a balanced quarter sums to zero."""
    quarter = np.empty(len(sizes), dtype=int)
    filled = [0] * QUARTERS
    largest_first = np.lexsort([rng.random(len(sizes)), -sizes])  # and at random among those of one size
    for at in largest_first:
        quarter[at] = filled.index(min(filled))
        filled[quarter[at]] += sizes[at]
    members = [np.flatnonzero(quarter == each) for each in range(QUARTERS)]
    totals = np.array([sums[each].sum(axis=0) for each in members])
    squares = (sums**2).sum(axis=1)
    # Each step takes two quarters, draws some candidates from each, and makes the best swap among those.
    steps = 120 + 12 * int(np.sqrt(len(sizes)))
    pairs = list(islice(cycle(combinations(range(QUARTERS), 2)), steps))
    candidates = rng.integers(np.bincount(quarter)[pairs, None], size=(steps, 2, CANDIDATES))
    for (a, b), (from_a, from_b) in zip(pairs, candidates, strict=True):
        out, into = members[a][from_a], members[b][from_b]
        # A swap moves m = y - x from b to a, and changes the squared totals by twice m (totals[a] - totals[b]) + m m.
        x, y = sums[out], sums[into]
        gap = totals[a] - totals[b]
        change = (squares[out] - x @ gap)[:, None] + (squares[into] + y @ gap) - 2 * x @ y.T
        change = change.round(6)  # so that machines agree
        if sizes.max() > 1:  # only groups of one size may be swapped
            change[sizes[out][:, None] != sizes[into]] = 0
        i, j = np.unravel_index(change.argmin(), change.shape)
        if change[i, j] < 0:
            members[a][from_a[i]] = into[j]
            members[b][from_b[j]] = out[i]
            quarter[into[j]] = a
            quarter[out[i]] = b
            totals[a] += y[j] - x[i]
            totals[b] += x[i] - y[j]
    return quarter


def _variables(corpus: Corpus) -> pd.DataFrame:
    """What is balanced, standardised, under the columns `kind, variable`."""
    z = (corpus.soft - corpus.soft.mean()) / corpus.soft.std(ddof=0)
    traits = [z, (z**2).add_suffix(" spread"), corpus.soft.notna().add_suffix(" labelled")]
    others = corpus.users.drop(columns=["posts", "source", *corpus.label_columns], errors="ignore")
    described = [_described(others[column]) for column in others]
    counts = {"words": counting.lengths(corpus), "posts": corpus.users["posts"].map(len)}
    text = counting.style(corpus).assign(**counts).rank()  # ranks, so that one outlier does not steer the swaps
    source = _described(corpus.sources.rename("source"), numbers=False)
    kinds = {"trait": traits, "source": [source], "demographic": described, "text": [text]}
    tables = {kind: pd.concat(parts, axis=1).astype(float) for kind, parts in kinds.items() if parts}
    values = pd.concat(tables, axis=1, names=["kind", "variable"])
    values = values.loc[:, values.std() > 1e-9]
    return ((values - values.mean()) / values.std(ddof=0)).fillna(0)


def _described(column: pd.Series, *, numbers: bool = True) -> pd.DataFrame:
    """A column of numbers as its ranks, and any other as its commonest categories. Free text gives nothing."""
    cells = column.map(lambda cell: "" if isinstance(cell, dict | list) else as_text(cell).casefold())
    values = cells.map(as_number).astype(float)
    is_mostly_numbers = values.notna().sum() > (cells != "").sum() / 2
    if numbers and is_mostly_numbers and values.nunique() > QUARTERS:
        return values.rank().to_frame(str(column.name))
    counts = cells.value_counts().sort_index().sort_values(ascending=False, kind="stable").head(MOST_CATEGORIES)
    return pd.DataFrame({f"{column.name} = {name}": cells == name for name in counts.index[counts > 1]}, cells.index)
