"""Inferring the users' self-reported types, which the release does not hold, from the order of its file.

The paper sampled six users of each type from each source, and the file appears to keep them in that order. Orders are
chosen by their fit to the hard labels alone. Every result here is an inference, and no user's type is ever saved.
"""

from collections.abc import Iterator
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from mbtilib import stats
from mbtilib.sources.corpus import Corpus
from mbtilib.traits import DIMENSIONS

PER_TYPE = 6
TYPES = np.array(list(product([0, 1], repeat=4)))  # a row for each type: 1 is a dimension's second letter
ONE_RUN_FITS = 0.8  # of the letters. Where it fits less, a source is taken as two sorted runs, one after the other

Sizes = tuple[tuple[int, int], ...]  # for each type in order, its users in the first run and in the second


def orders(corpus: Corpus, *, shuffle: int | None = None) -> pd.DataFrame:
    """Every assignment of self-reported types that fits the hard labels best: a row for each `order` and user.

    The 16 types' order comes from the last source, whose blocks of six are each matched to one type. In every source
    the types then follow in that order, in one run or two, with six users each or as near as its size allows.
    `shuffle` is a seed with which to shuffle each source first. That is the control: it leaves no order to find.
    """
    sources = dict(list(corpus.hard[list(DIMENSIONS)].groupby(corpus.sources, sort=False)))
    types = _order_of_types(list(sources.values())[-1])
    is_one_run = {name: _best_sizes(hard, types, 1)[0] >= ONE_RUN_FITS * hard.size for name, hard in sources.items()}
    if shuffle is not None:
        sources = {name: hard.sample(frac=1, random_state=shuffle) for name, hard in sources.items()}
        types = _order_of_types(list(sources.values())[-1])
    tables = []
    for source, hard in sources.items():
        _, best = _best_sizes(hard, types, runs=1 if is_one_run[source] else 2)
        for number, places in enumerate(sorted({_places(sizes) for sizes in best}), start=1):
            table = pd.DataFrame(types[list(places)], columns=list(DIMENSIONS))
            tables.append(table.assign(source=source, order=number, item=hard.index))
    return pd.concat(tables, ignore_index=True)[["source", "order", "item", *DIMENSIONS]]


def relabelled(corpus: Corpus, inferred: pd.DataFrame) -> pd.DataFrame:
    """Count each source's users whose rated type is not their inferred self-reported one (Table 3).

    `fewest` and `most` range over the equally good orders. `low` and `high` span the 95% intervals of both, as shares.
    """
    traits = list(DIMENSIONS)
    changed = (inferred[traits] != corpus.hard.loc[inferred["item"], traits].to_numpy()).any(axis=1)
    by_order = changed.groupby([inferred["source"], inferred["order"]], sort=False).agg(["sum", "size"])
    table = by_order.groupby("source", sort=False).agg(
        users=("size", "first"), orders=("size", "size"), fewest=("sum", "min"), most=("sum", "max")
    )
    low = stats.with_share(table, "fewest", "users")["low"]
    high = stats.with_share(table, "most", "users")["high"]
    return table.assign(low=low, high=high).reset_index()


def _order_of_types(hard: pd.DataFrame) -> np.ndarray:
    blocks = hard.to_numpy().reshape(len(TYPES), PER_TYPE, 1, -1)
    _, chosen = linear_sum_assignment((blocks == TYPES).sum(axis=(1, 3)), maximize=True)
    return TYPES[chosen]


def _best_sizes(hard: pd.DataFrame, types: np.ndarray, runs: int) -> tuple[int, list[Sizes]]:
    """The most letters that can match, and every way to reach that, by dynamic programming over the types.

    A state is the place of the next type, the next user of each run, and the user at which the first run ends.
    """
    matches = (hard.to_numpy()[:, None] == types).sum(axis=2)  # letters, as users by types
    before = np.vstack([np.zeros(len(types), int), matches.cumsum(axis=0)]).T.tolist()  # by type and place
    users = len(hard)

    def choices(place: int, first: int, second: int, end: int) -> Iterator[tuple[tuple[int, int], int, tuple]]:
        """The sizes that this type can have, each with the letters that it matches and the state after it."""
        matched = before[place]
        left_in_first = end - first
        left_in_second = users - second
        later_types = len(types) - place - 1
        smallest = left_in_first + left_in_second - PER_TYPE * later_types  # those types must hold the rest
        for size in range(smallest, PER_TYPE + 1):
            for a in range(max(size - left_in_second, 0), min(size, left_in_first) + 1):
                b = size - a
                letters = matched[first + a] - matched[first] + matched[second + b] - matched[second]
                yield (a, b), letters, (place + 1, first + a, second + b, end)

    @cache
    def most(state: tuple) -> int:
        return 0 if state[0] == len(types) else max(letters + most(after) for _, letters, after in choices(*state))

    def ways(state: tuple) -> list[Sizes]:
        if state[0] == len(types):
            return [()]
        best = [(sizes, after) for sizes, letters, after in choices(*state) if letters + most(after) == most(state)]
        return [(sizes, *later) for sizes, after in best for later in ways(after)]

    ends = [users] if runs == 1 else list(range(1, users))
    starts = [(0, 0, end, end) for end in ends]
    top = max(map(most, starts))
    found = []
    for start in starts:
        if most(start) == top:
            found.extend(ways(start))
    return top, found


def _places(sizes: Sizes) -> tuple[int, ...]:
    """Each user's place in the order of the types."""
    places = []
    for run in zip(*sizes, strict=True):
        for place, size in enumerate(run):
            places.extend([place] * size)
    return tuple(places)
