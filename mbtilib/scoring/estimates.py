"""The table of scores: every metric of every system, trait and partition, with its interval and its baseline.

A bootstrap resample is a weight for each user, so the same resamples serve every partition, round, trait and system.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from mbtilib.caller import progress_counter
from mbtilib.core.bootstrap import RESAMPLES, resampled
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

_MOST_HELD = 5000  # scores whose resamples are held together, unless one system has more

_Bootstrap = Callable[[list[list[np.ndarray]]], Iterator[tuple[np.ndarray, np.ndarray]]]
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
    # Systems that are scored together share the work of drawing. Their scores take no more room than the weights do.
    scores_of_each = len(found.targets) * (len(tests.columns) + 1) * len(METRICS)
    step = max(min(len(tests), _MOST_HELD) // scores_of_each, 1)
    batches = [systems[start : start + step] for start in range(0, len(systems), step)]
    count_one = progress_counter(len(batches) * RESAMPLES, "Scoring resamples")
    bootstrap = partial(_bootstrap, table.columns, users=len(tests), seed=seed, count_one=count_one)

    def of_systems(some: list[str]) -> Iterator[pd.DataFrame]:
        for system, traits in _estimates(table, some, constant, bootstrap):
            if len(traits) == len(found.targets) > 1:
                traits[MEAN] = _over_traits(list(traits.values()))
            read = shares[system].to_dict() | {MEAN: shares[system].mean()}
            for trait, by_split in traits.items():
                yield pd.DataFrame(_columns(by_split) | {"system": system, "trait": trait, "read": read[trait]})

    tables = [part for batch in batches for part in of_systems(batch)]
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
    table: Arranged, systems: list[str], constant: _Constant, bootstrap: _Bootstrap
) -> Iterator[tuple[str, _ByTrait]]:
    """Each system on each trait: on all users if it has no partitions, on each test part, and on their mean."""
    entries = table.columns
    rounds: dict[tuple[int, str, str], list[np.ndarray]] = {}
    for system in systems:
        for trait, splits in table.rows[system].items():
            rounds |= {(split, trait, system): groups for split, groups in splits.items()}
    keys = sorted(rounds)  # so that groups with the same users are neighbours
    scores = dict(zip(keys, bootstrap([rounds[key] for key in keys]), strict=True))
    for system in systems:
        traits: _ByTrait = {}
        for trait, splits in table.rows[system].items():
            own = traits[trait] = {}
            for split, groups in splits.items():
                value, draws = scores[split, trait, system]
                beside = average(constant(trait, split, entries["user"][rows]) for rows in groups)
                tested, trials = _sizes(entries, groups)
                own[split_name(split)] = _Estimate(tested, value, beside, draws, trials)
            if numbered := [split for split in splits if split]:
                tested, trials = _sizes(entries, [rows for split in numbered for rows in splits[split]])
                mean = _average([own[split_name(split)] for split in numbered])
                own[MEAN] = mean._replace(users=tested, trials=trials)
        yield system, traits


def _bootstrap(
    entries: Mapping[str, np.ndarray],
    sets: list[list[np.ndarray]],
    *,
    users: int,
    seed: int,
    count_one: Callable[[], None],
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each set of rounds, its average metrics on the sample, and the same with a column for each resample."""
    on_the_sample = np.empty((len(sets), len(METRICS)))

    def on_resamples(weights: np.ndarray) -> np.ndarray:
        both = np.ones((1 + len(weights), users), order="F")  # so that a user's column is quick to pick out
        both[1:] = weights  # the first row is the sample itself, which is scored in the same pass
        measured = measure_groups(entries, chain(*sets), both)
        draws = np.empty((len(sets), len(METRICS), len(weights)))
        for at, rounds in enumerate(sets):
            scores = average(islice(measured, len(rounds)))
            on_the_sample[at], draws[at] = scores[0], scores[1:].T
        for _ in weights:
            count_one()
        return draws.reshape(-1, len(weights)).T

    side_by_side = resampled(on_resamples, users, seed=seed).to_numpy()
    return zip(on_the_sample, np.split(side_by_side.T, len(sets)), strict=True)


def _sizes(entries: Mapping[str, np.ndarray], groups: list[np.ndarray]) -> tuple[int, np.ndarray]:
    """How many users these groups of rows hold, and each metric's `trials`."""
    own = taken(entries, np.concatenate(groups))
    return int(np.count_nonzero(np.bincount(own["user"]))), intervals.trials(own)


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


def _columns(by_split: Mapping[str, _Estimate]) -> dict[str, np.ndarray]:
    """The columns of `Scores.table` for one system and trait, with a row for each split and metric."""
    splits = sorted(by_split, key=str.isdigit)  # `all` and `mean` come before the numbered ones
    estimates = [by_split[split] for split in splits]
    users = np.array([each.users for each in estimates])
    values = np.array([each.value for each in estimates])
    trials = np.array([each.trials for each in estimates])
    low, high, sd = np.full((3, *values.shape), np.nan)
    for size in set(users):
        at = users == size
        draws = np.array([each.draws for each in estimates if each.users == size])
        low[at], high[at] = intervals.limits(values[at], np.moveaxis(draws, -1, 0), trials[at], size)
    if MEAN in splits:
        sd[splits.index(MEAN)] = pd.DataFrame(values[[split.isdigit() for split in splits]]).std()
    return {
        "split": np.repeat(splits, len(METRICS)),
        "view": np.tile(METRICS.get_level_values(0), len(splits)),
        "metric": np.tile(METRICS.get_level_values(1), len(splits)),
        "value": values.ravel(),
        "sd": sd.ravel(),
        "low": low.ravel(),
        "high": high.ravel(),
        "constant": np.ravel([each.constant for each in estimates]),
        "users": np.repeat(users.round().astype(int), len(METRICS)),
    }
