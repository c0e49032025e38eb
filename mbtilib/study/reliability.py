"""Setting systems against raters, and scoring them again under other labels. Two notebooks use these.

Each score is worked out for all the rows of a table of weights at once. Row 0 counts each item once, and every other
row is one draw of the bootstrap. Scores that share the weights can be subtracted, which gives a paired interval.
"""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from mbtilib import metrics
from mbtilib.core.bootstrap import interval, resampled
from mbtilib.core.metrics import correlation, root_mean_square
from mbtilib.labels.panels import Ratings, panels_of
from mbtilib.scoring.compare import RETRAINING


def bootstrap_weights(items: pd.Series, seed: int | np.random.Generator) -> pd.DataFrame:
    """A column for each distinct item."""
    distinct = pd.Index(items.unique()).sort_values()
    draws = resampled(lambda weights: weights, len(distinct), seed=seed)
    return pd.DataFrame(np.vstack([np.ones(len(distinct)), draws]), columns=distinct)


def with_intervals(scores: pd.DataFrame) -> pd.DataFrame:
    """`estimate, low, high` for each column of scores."""
    return scores.iloc[0].to_frame("estimate").join(interval(scores.iloc[1:]))


def lead(differences: pd.Series, trained: bool) -> pd.Series:
    """A difference with its interval. Other training users would give another system, so that widens the interval."""
    found = with_intervals(differences.to_frame()).iloc[0]
    factor = RETRAINING**0.5 if trained else 1
    return found["estimate"] + factor * (found - found["estimate"])


def places_of(ratings: Ratings, **reading: Any) -> pd.DataFrame:
    """`item, trait, rater` and each rating's `place` on its scale, from 0 to 1. `reading` is as for `softlabels`."""
    tables = []
    for trait, panel in panels_of(ratings, **reading).items():
        tables.append(panel.to_frame().assign(trait=trait, place=panel.patterns.positions[panel.level]))
    return pd.concat(tables, ignore_index=True)[["item", "trait", "rater", "place"]]


def against_one_more_rater(
    places: pd.DataFrame, entries: pd.DataFrame, weights: pd.DataFrame, hidden: object = None
) -> pd.Series:
    """How well a hidden rater and one system each correlate with the mean of the other raters, on the same ratings.

    `places` are from `places_of`, and `entries` are the system's, from `score`. The ratings of the rater `hidden`, or
    else all, are hidden in turn. The result is the mean over the traits.
    """
    of_an_item = places.groupby(["trait", "item"])["place"]
    others = (of_an_item.transform("sum") - places["place"]) / (of_an_item.transform("size") - 1)
    predicted = entries.groupby(["trait", "item"], as_index=False)["unit_prediction"].mean()
    table = places.assign(others=others).dropna(subset="others").merge(predicted)
    if hidden is not None:
        table = table[table["rater"] == hidden]

    by_trait: dict[str, list[np.ndarray]] = {"rater": [], "system": []}
    for _, own in table.groupby("trait"):
        drawn = weights[own["item"]].to_numpy()
        for who, column in ("rater", "place"), ("system", "unit_prediction"):
            by_trait[who].append(correlation(own["others"].to_numpy(), own[column].to_numpy(), drawn))
    rater, system = (np.nan_to_num(found).mean(axis=0) for found in by_trait.values())
    gap = lead(pd.Series(system - rater), _may_be_trained(entries))
    return pd.concat([pd.Series({"rater": rater[0], "system": system[0]}), gap])


def rescored(entries: pd.DataFrame, labels: pd.DataFrame, weights: pd.DataFrame, metric: str) -> pd.DataFrame:
    """A column of scores for each system: its mean `s_rmse` or `pearson_r` over the traits and partitions."""
    table = entries[["system", "trait", "split", "item", "unit_prediction"]].merge(
        labels[["trait", "item", "soft_label"]]
    )
    by_item = np.ascontiguousarray(weights.to_numpy().T)
    table["row"] = weights.columns.get_indexer(table["item"])
    scores: dict[str, list[np.ndarray]] = {}
    for (system, _, _), own in table.groupby(["system", "trait", "split"], sort=False, dropna=False):
        truth, predicted = own["soft_label"].to_numpy(), own["unit_prediction"].to_numpy()
        drawn = by_item[own["row"].to_numpy()].T
        if metric == "s_rmse":
            score = root_mean_square(metrics.to_bins(predicted) - metrics.to_bins(truth), drawn)
        else:
            score = np.nan_to_num(correlation(truth, predicted, drawn))  # a constant has no correlation, and gets 0
        scores.setdefault(system, []).append(score)
    return pd.DataFrame({system: np.mean(each, axis=0) for system, each in scores.items()})


def differences(scores: dict[str, pd.DataFrame], entries: pd.DataFrame, *, lower_is_better: bool) -> pd.DataFrame:
    """For each pair of systems and set of labels, the lead of the system that is `ahead` on the first set."""
    sign = -1 if lower_is_better else 1
    first = next(iter(scores.values()))
    best_first = (sign * first.iloc[0]).sort_values(ascending=False, kind="stable").index
    rows = {}
    for ahead, behind in combinations(best_first, 2):
        trained = _may_be_trained(entries[entries["system"].isin([ahead, behind])])
        for labels, own in scores.items():
            rows[ahead, behind, labels] = lead(sign * (own[ahead] - own[behind]), trained)
    return pd.DataFrame(rows).T.rename_axis(["ahead", "behind", "labels"])


def firmness(leads: pd.DataFrame) -> pd.DataFrame:
    """From `differences`: each pair's range of leads, and on how many sets of labels it holds, and holds clearly."""
    leads = leads.assign(is_ahead=leads["estimate"] > 0, is_clear=leads["low"] > 0)
    return leads.groupby(["ahead", "behind"], sort=False).agg(
        smallest_lead=("estimate", "min"),
        largest_lead=("estimate", "max"),
        sets_ahead=("is_ahead", "sum"),
        sets_clearly_ahead=("is_clear", "sum"),
    )


def _may_be_trained(entries: pd.DataFrame) -> bool:
    return bool(entries["trained"].fillna(True).any())
