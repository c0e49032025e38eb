"""Scores of entries that come in groups, such as rounds or partitions: each group apart, and their average."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

import numpy as np
import pandas as pd

from mbtilib.core.metrics import HARD_METRICS, SOFT_METRICS, Bins
from mbtilib.scoring.measure import (
    METRICS,
    ScaleEnds,
    Target,
    Unanswered,
    as_arrays,
    as_in_the_paper,
    measure_arrays,
    measure_each,
    taken,
)
from mbtilib.sources.corpus import Corpus
from mbtilib.sources.predictions import OK

COLUMNS = ["system", "trait", "metric", "value", "sd", "constant", "users", "read"]


def measure_groups(
    entries: Mapping[str, np.ndarray], groups: Iterable[np.ndarray], weights: np.ndarray | None = None
) -> Iterator[np.ndarray]:
    """Every metric of each group of rows in turn, as resamples by `METRICS`.

    `weights` is resamples by users, and `entries["user"]` says which of its columns each entry belongs to. Without
    it there is one resample, in which every entry counts once.
    """
    if weights is None:
        yield from (measure_arrays(taken(entries, rows)) for rows in groups)
        return
    in_order = (rows[entries["user"][rows].argsort()] for rows in groups)
    # Neighbouring groups often have the same users, whose weights are then picked out once.
    for users, neighbours in groupby(in_order, key=lambda rows: entries["user"][rows].tobytes()):
        own = weights[:, np.frombuffer(users, entries["user"].dtype)]
        yield from measure_each((taken(entries, rows) for rows in neighbours), own)


def average(scores: Iterable[np.ndarray]) -> np.ndarray:
    """The mean of several arrays. An undefined value, such as the precision of a class never predicted, is left out."""
    first, *others = scores
    if not others:
        return first
    total = np.zeros_like(first, float)
    count = np.zeros_like(first, np.int32)
    for each in first, *others:
        is_defined = np.isfinite(each)
        np.add(total, each, out=total, where=is_defined)
        count += is_defined
    with np.errstate(invalid="ignore"):
        return total / count


def over_rounds(
    predictions: pd.DataFrame,
    corpus: Corpus,
    bins: Bins = "release",
    scale: ScaleEnds = None,
    *,
    unanswered: Unanswered = "worst",
) -> pd.DataFrame:
    """The paper's form of scores: a mean and a population SD over the rounds. A partition counts as a round.

    `constant` is the baseline's score on the same users. Soft answers get the four errors, and hard ones accuracy
    and macro-F1 in percent. Users with no label are left out, and `users` counts the others once each,
    in the round that has the fewest. `read` is the share of the rows that have an answer, and the rest are scored by
    the rule `unanswered`.
    """
    rows = []
    for (system, kind, trait), part in predictions.groupby(["system", "labels", "trait"], sort=False):
        if trait not in corpus.soft:
            continue
        labelled = part[part["item"].isin(corpus.soft[trait].dropna().index)]
        if labelled.empty:
            continue
        target = Target(corpus.soft[trait], scale, hard=corpus.hard[trait])
        rounds = list(labelled.groupby(["split", "repeat"]).indices.values())
        predicted = labelled["prediction"].where(labelled["status"] == OK).to_numpy(float)
        own = _by_round(target.judge(labelled["item"], predicted, bins, unanswered), rounds)
        constant = _by_round(target.judge_constant(labelled["item"], corpus.soft.index, bins), rounds)
        users = labelled.groupby("repeat")["item"].nunique().min()
        read = (labelled["status"] == OK).mean()
        for name in SOFT_METRICS if kind == "soft" else HARD_METRICS:
            scores = own[name].mean(), own[name].std(ddof=0), constant[name].mean()
            rows.append((system, trait, name, *scores, users, read))
    return pd.DataFrame(rows, columns=COLUMNS)


def _by_round(entries: pd.DataFrame, rounds: Iterable[np.ndarray]) -> pd.DataFrame:
    """The paper's metrics, with a row for each round."""
    measured = np.vstack(list(measure_groups(as_arrays(entries), rounds)))
    return as_in_the_paper(pd.DataFrame(measured, columns=METRICS))
