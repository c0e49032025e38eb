"""Two systems' outcomes, side by side.

A place is one user in one split, where split 0 stands for all the users. Every system's outcomes are held by place, so
pairing two systems is a subtraction.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from mbtilib.scoring import gaps
from mbtilib.scoring.ranking import ENOUGH
from mbtilib.scoring.rounds import Places, Splits, arranged
from mbtilib.scoring.unanswered import ABSENT


class Outcomes(NamedTuple):
    """One system on one trait, or its lead over another. Each array has a value for each place, or NaN if untested."""

    right: np.ndarray  # averaged over the rounds, as the next two are
    squared: np.ndarray
    absent: np.ndarray
    right_once: np.ndarray  # in the first round


class Placed(NamedTuple):
    """Each system's outcomes and losses on each trait, in these places."""

    places: Places
    outcomes: dict[str, dict[str, Outcomes]]
    losses: dict[str, dict[str, gaps.Losses]]


def placed(entries: pd.DataFrame, tests: pd.DataFrame, view: str, metric: str) -> Placed:
    """The places of the users in these entries, and each system's outcomes in them."""
    tests = tests.loc[sorted(entries["item"].unique()), sorted(tests)]
    splits = [0, *map(int, tests)]
    is_place = np.vstack([np.ones(len(tests), bool), tests.to_numpy(bool).T])
    row, user = np.nonzero(is_place)
    places = Places(np.array(splits)[row], user)
    numbers = dict(zip(splits, is_place.cumsum().reshape(is_place.shape) - 1, strict=True))  # each user's place

    columns, systems = arranged(entries, tests)
    values = [columns[f"{view}_correct"], columns["unit_error"] ** 2, entries["status"].isin([ABSENT]).to_numpy()]
    losses = gaps.losses(columns, metric)

    def of_trait(own: Splits) -> tuple[Outcomes, gaps.Losses]:
        rounds = [(split, rows) for split, groups in own.items() for rows in groups]
        rows = np.concatenate([rows for _, rows in rounds])
        place = np.concatenate([numbers[split][columns["user"][rows]] for split, rows in rounds])
        round_of = np.repeat(np.arange(len(rounds)), [len(rows) for _, rows in rounds])
        counts = np.bincount(place, minlength=len(user))
        with np.errstate(invalid="ignore"):
            right, squared, absent = (np.bincount(place, each[rows], len(user)) / counts for each in values)
        right_once = np.full(len(user), np.nan)
        tested, first = np.unique(place, return_index=True)
        right_once[tested] = values[0][rows[first]]
        in_rounds = gaps.Losses(losses[rows], place, round_of, np.array([split for split, _ in rounds]))
        return Outcomes(right, squared, absent, right_once), in_rounds

    found = Placed(places, {system: {} for system in systems}, {system: {} for system in systems})
    for system, traits in systems.items():
        for trait, own in traits.items():
            found.outcomes[system][trait], found.losses[system][trait] = of_trait(own)
    return found


def leads(
    a: Mapping[str, Outcomes], b: Mapping[str, Outcomes], traits: Iterable[str], places: Places
) -> dict[str, Outcomes]:
    """The first system's lead on each trait, in the places in which both were tested.

    A few absent rows count as unanswered. If one system lacks many, they may have been left out for being hard or
    never have been asked for. No test is fair in both cases, so there are then no leads.
    """
    found = {}
    for trait in traits:
        if trait not in a or trait not in b:
            continue
        lead = Outcomes(*map(np.subtract, a[trait], b[trait]))
        in_neither = places.user[a[trait].absent + b[trait].absent == 2]
        if len(in_neither):
            lead = Outcomes(*np.where(np.isin(places.user, in_neither), np.nan, lead))
        if np.isnan(lead.right).all():
            continue
        in_one = np.abs(lead.absent)
        if (in_one > 0).any() and round(1 - places.by_user(in_one).mean(), 9) < ENOUGH:
            return {}
        found[trait] = lead
    return found
