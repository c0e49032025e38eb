"""The table of scores: every metric of every system, trait and partition, with its interval and its baseline.

A bootstrap resample is a weight for each user, so the same resamples serve every partition, round, trait and system.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from mbtilib.caller import progress_counter
from mbtilib.core.bootstrap import resampled
from mbtilib.core.metrics import Bins
from mbtilib.scoring import intervals
from mbtilib.scoring.averaging import average, measure_groups
from mbtilib.scoring.matching import MEAN, Judged, split_name
from mbtilib.scoring.measure import METRICS, as_arrays, measure_arrays, taken
from mbtilib.scoring.rounds import Arranged, arranged
from mbtilib.scoring.unanswered import share_read

COLUMNS = [
    "system",
    "trait",
    "split",
    "view",
    "metric",
    "value",
    "sd",
    "low",
    "high",
    "constant",
    "users",
    "trained",
    "read",
]

_AT_ONCE = 150  # estimates whose resamples are held together, unless one system has more

_Constant = Callable[[str, int, np.ndarray], np.ndarray]


class _Estimate(NamedTuple):
    """Every metric of one system on one set of users, in the order of `METRICS`."""

    users: float
    value: np.ndarray
    constant: np.ndarray
    draws: np.ndarray  # a column for each resample
    trials: np.ndarray  # see `intervals.trials`


_ByTrait = dict[str, dict[str, _Estimate]]  # one system's estimates, by trait and by the name of the split


def score_table(entries: pd.DataFrame, found: Judged, seed: int, bins: Bins) -> pd.DataFrame:
    """`Scores.table` for the entries of one group of users."""
    tests = found.tests.sort_index()  # the order of the corpus's file must not change the resamples
    table = arranged(entries, tests)
    constant = _baseline(found, tests, bins)
    shares = share_read(entries)
    systems = list(table.rows)
    step = max(_AT_ONCE // (len(found.targets) * (len(tests.columns) + 1)), 1)
    count_one = progress_counter(len(systems), "Scoring systems")
    tables = []
    for start in range(0, len(systems), step):
        for system, traits in _estimates(table, systems[start : start + step], constant, len(tests), seed):
            if len(traits) == len(found.targets) > 1:
                traits[MEAN] = _over_traits(list(traits.values()))
            read = shares[system].to_dict() | {MEAN: shares[system].mean()}
            own = _rows(traits)
            tables.append(own.assign(system=system, read=own["trait"].map(read)))
            count_one()
    trained = entries.groupby("system")["trained"].first()
    return pd.concat(tables, ignore_index=True).join(trained, on="system")[COLUMNS]


def _baseline(found: Judged, tests: pd.DataFrame, bins: Bins) -> _Constant:
    """A function that scores the constant on a trait, a split and some users, who are given as rows of `tests`."""
    ids = tests.index

    @cache  # most systems are tested on the same users
    def of_bytes(trait: str, split: int, users: bytes) -> np.ndarray:
        training = ids[~tests[split].to_numpy()] if split else ids
        verdicts = found.targets[trait].judge_constant(ids[np.frombuffer(users, np.intp)], training, bins)
        return measure_arrays(as_arrays(verdicts))[0]

    return lambda trait, split, users: of_bytes(trait, split, np.sort(users).tobytes())


def _estimates(
    table: Arranged, systems: list[str], constant: _Constant, users: int, seed: int
) -> Iterator[tuple[str, _ByTrait]]:
    """Each system on each trait: on all users if it has no partitions, on each test part, and on their mean."""
    entries = table.columns
    rounds = {}
    for system in systems:
        for trait, splits in table.rows[system].items():
            rounds |= {(split, trait, system): rows for split, rows in splits.items()}
    rounds = dict(sorted(rounds.items()))  # so that groups with the same users are neighbours

    def scores(weights: np.ndarray | None) -> np.ndarray:
        measured = measure_groups(entries, chain(*rounds.values()), weights)
        return np.hstack([average(islice(measured, len(own))) for own in rounds.values()])

    # In Fortran's order, a user's column of weights is quick to pick out.
    side_by_side = resampled(lambda weights: scores(np.asfortranarray(weights)), users, seed=seed).to_numpy()
    draws = dict(zip(rounds, np.split(side_by_side.T, len(rounds)), strict=True))
    values = dict(zip(rounds, np.split(scores(None)[0], len(rounds)), strict=True))
    for system in systems:
        traits: _ByTrait = {}
        for trait, splits in table.rows[system].items():
            own = traits[trait] = {}
            for split, groups in splits.items():
                key = split, trait, system
                beside = average(constant(trait, split, entries["user"][rows]) for rows in groups)
                tested, trials = _sizes(entries, groups)
                own[split_name(split)] = _Estimate(tested, values[key], beside, draws[key], trials)
            if numbered := [split for split in splits if split]:
                tested, trials = _sizes(entries, [rows for split in numbered for rows in splits[split]])
                mean = _average([own[split_name(split)] for split in numbered])
                own[MEAN] = mean._replace(users=tested, trials=trials)
        yield system, traits


def _sizes(entries: Mapping[str, np.ndarray], groups: list[np.ndarray]) -> tuple[int, np.ndarray]:
    """How many users these groups of rows hold, and each metric's `trials`."""
    own = taken(entries, np.concatenate(groups))
    return np.count_nonzero(np.bincount(own["user"])), intervals.trials(own)


def _over_traits(traits: Sequence[Mapping[str, _Estimate]]) -> dict[str, _Estimate]:
    """The average over the traits, for each split that all of them have."""
    averaged = {}
    for split in traits[0]:
        if all(split in trait for trait in traits):
            averaged[split] = _average([trait[split] for trait in traits])
    return averaged


def _average(estimates: Sequence[_Estimate]) -> _Estimate:
    users, values, constants, draws, trials = zip(*estimates, strict=True)
    together = intervals.trials_of_a_mean(np.array(trials))
    return _Estimate(float(np.mean(users)), average(values), average(constants), average(draws), together)


def _rows(traits: _ByTrait) -> pd.DataFrame:
    """One system's part of the table, with a row for each trait, split and metric."""
    # `all` and `mean` come before the numbered splits.
    names = [(trait, split) for trait, by_split in traits.items() for split in sorted(by_split, key=str.isdigit)]
    estimates = [traits[trait][split] for trait, split in names]
    users, values, constants, draws, trials = map(np.array, zip(*estimates, strict=True))
    low, high, sd = np.full((3, *values.shape), np.nan)
    for size in set(users):
        at = users == size
        low[at], high[at] = intervals.limits(values[at], np.moveaxis(draws[at], -1, 0), trials[at], size)
    for at, (trait, split) in enumerate(names):
        if split == MEAN:
            sd[at] = pd.DataFrame([each.value for name, each in traits[trait].items() if name.isdigit()]).std()
    rows = pd.DataFrame(names, columns=["trait", "split"]).assign(users=users.round().astype(int))
    rows = rows.merge(METRICS.to_frame(index=False, name=["view", "metric"]), how="cross")
    return rows.assign(
        value=values.ravel(), sd=sd.ravel(), low=low.ravel(), high=high.ravel(), constant=constants.ravel()
    )
