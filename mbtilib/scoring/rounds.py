"""Entries as arrays, and which of their rows belong to each system, trait, partition and round."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mbtilib.scoring.measure import as_arrays

Splits = dict[int, list[np.ndarray]]  # for each split, the rows of each round. Split 0 stands for all the users


class Arranged(NamedTuple):
    """`columns` has the entries' numbers, and `user`, which is each entry's row in the partitions."""

    columns: dict[str, np.ndarray]
    rows: dict[str, dict[str, Splits]]  # by system and trait, in the order of the entries


def arranged(entries: pd.DataFrame, tests: pd.DataFrame) -> Arranged:
    """If a system has no partitions of its own, each of its entries also counts in those that test its user."""
    users = tests.index.get_indexer(entries["item"])
    is_tested = {int(split): tests[split].to_numpy(bool) for split in sorted(tests)}
    rounds = entries.groupby(["system", "trait", "split", "repeat"]).indices
    pairs = entries[["system", "trait"]].iloc[sorted(rows[0] for rows in rounds.values())]
    found: dict[str, dict[str, Splits]] = {}
    for system, trait in pairs.itertuples(index=False):
        found.setdefault(system, {})[trait] = {}
    for (system, trait, split, _), rows in sorted(rounds.items()):
        found[system][trait].setdefault(int(split), []).append(rows)
    for traits in found.values():
        for splits in traits.values():
            if 0 in splits:
                splits |= _in_partitions(splits[0], users, is_tested)
    return Arranged(as_arrays(entries) | {"user": users}, found)


def _in_partitions(rounds: list[np.ndarray], users: np.ndarray, is_tested: dict[int, np.ndarray]) -> Splits:
    splits: Splits = {}
    for split, is_in in is_tested.items():
        for rows in rounds:
            if len(tested := rows[is_in[users[rows]]]):
                splits.setdefault(split, []).append(tested)
    return splits


class Places(NamedTuple):
    """A place is one user in one split. The places are in order of split, and the users are numbered from 0."""

    split: np.ndarray
    user: np.ndarray

    def by_user(self, values: np.ndarray) -> np.ndarray:
        """Each user's mean over the splits, for the users who have a value."""
        is_given = ~np.isnan(values)
        users = self.user[is_given]
        counts = np.bincount(users)
        return np.bincount(users, values[is_given])[counts > 0] / counts[counts > 0]

    def by_split(self, values: np.ndarray) -> dict[int, np.ndarray]:
        """The places of each split that have a value. A split with none is left out."""
        given = np.flatnonzero(~np.isnan(values))
        splits = self.split[given]
        starts = np.flatnonzero(splits[1:] != splits[:-1]) + 1
        return {int(self.split[own[0]]): own for own in np.split(given, starts)}
