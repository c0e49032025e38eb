"""The answers that a system did not give. Each stays among its entries, so that leaving one out gains nothing."""

import numpy as np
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

    `tests` has the partitions of the users who are due, in the order of their ids. A run of `evaluate` has a row
    for every user whom the model was asked about, so it lacks none.
    """
    if part[SAMPLED].all():
        return part
    splits, repeats = part["split"].to_numpy(), part["repeat"].to_numpy()
    _, firsts, rounds = np.unique(splits * (repeats.max() + 1) + repeats, return_index=True, return_inverse=True)
    is_due = {0: np.ones(len(tests), bool)} | dict(zip(tests, tests.to_numpy(bool).T, strict=True))
    is_lacking = np.array([is_due[split] for split in splits[firsts]])  # rounds by users
    is_lacking[rounds, tests.index.get_indexer(part["item"])] = False
    if not is_lacking.any():
        return part
    lacking, users = np.nonzero(is_lacking)
    absent = part.iloc[firsts[lacking]].assign(item=tests.index[users], prediction=np.nan, status=ABSENT)
    return pd.concat([part, absent], ignore_index=True)


def name_unanswered(part: pd.DataFrame, name: str, rule: Unanswered) -> None:
    if not part["prediction"].hasnans:
        return
    unanswered = part[part["prediction"].isna()]
    statuses = unanswered["status"]
    outcome = "the worst possible answer" if rule == "worst" else "the midpoint, and as the wrong class"
    message = (
        f"{name}: {len(unanswered):,} predictions are {some(statuses.unique())}, and count as {outcome} (ids "
        f"{some(unanswered['item'].unique())})."
    )
    if (statuses == ABSENT).any():
        message += " To score only some users, keep the same ones in every system, partition and round."
    warn(message)


def share_read(entries: pd.DataFrame) -> pd.Series:
    """The share of each system's entries on each trait that have an answer.

    A partition that only other systems have counts as wholly unanswered.
    """
    by_split = entries.groupby(["system", "trait", "split"])["answered"].agg(["sum", "size"]).reset_index()
    numbered = by_split[by_split["split"] > 0]
    partitions = numbered.groupby("trait")["split"].nunique()
    held = numbered.groupby(["system", "trait"]).size().div(partitions, level="trait")
    totals = by_split.groupby(["system", "trait"])[["sum", "size"]].sum()
    return totals["sum"] / totals["size"] * held.reindex(totals.index, fill_value=1)
