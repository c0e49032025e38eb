"""The answers that a system did not give. Each stays among its entries, so that leaving one out gains nothing."""

import pandas as pd

from mbtilib.caller import option
from mbtilib.errors import InputError, some, warn
from mbtilib.scoring.measure import Unanswered
from mbtilib.sources.predictions import NO_ANSWER, OK, SAMPLED

ABSENT = "absent"  # the status of a row that a system lacks


def check_answered(table: pd.DataFrame) -> None:
    """Stop if no system gave a single answer."""
    if (table["status"] == OK).any():
        return
    if table["status"].isin(NO_ANSWER).any():
        raise InputError(
            f"No answer of {some(table['system'].unique())} could be read, so it has no score. Run it again with "
            f"{option('constrain', True)} or a larger {option('max_tokens')}."
        )
    raise InputError(f"No prediction can be scored: every one is blank, or has a `status` other than {OK!r}.")


def with_absent_rows(part: pd.DataFrame, tests: pd.DataFrame) -> pd.DataFrame:
    """One system's rows on one trait, and a row with no answer for each user whom it lacks in a partition or round.

    `tests` has the partitions of the users who are due. A run of `evaluate` has a row for every user whom the model
    was asked about, so it lacks none.
    """
    if part[SAMPLED].all():
        return part
    parts = [part]
    for (split, _), given in part.groupby(["split", "repeat"]):
        due = tests.index[tests[split]] if split else tests.index
        lacking = due.difference(given["item"])
        if len(lacking):
            copies = given.iloc[[0] * len(lacking)]
            parts.append(copies.assign(item=lacking, prediction=float("nan"), status=ABSENT))
    return pd.concat(parts, ignore_index=True)


def name_unanswered(part: pd.DataFrame, name: str, rule: Unanswered) -> None:
    unanswered = part[part["status"] != OK]
    if unanswered.empty:
        return
    statuses = unanswered["status"]
    outcome = "the worst possible answer" if rule == "worst" else "the midpoint, and as the wrong class"
    message = (
        f"{name}: {len(unanswered):,} predictions are {some(statuses.unique())}, and count as {outcome} (ids "
        f"{some(unanswered['item'].unique())})."
    )
    if (statuses == ABSENT).any():
        message += " To score only some users, keep the same ones in every system, partition and round."
    warn(message)


def share_read(own: pd.DataFrame, partitions: int) -> float:
    """The share of a system's `own` entries that have an answer.

    The systems have this many `partitions` between them. One that this system lacks counts as wholly unanswered.
    """
    answered = (own["status"] == OK).mean()
    return answered * own["split"].nunique() / partitions if own["split"].any() else answered
