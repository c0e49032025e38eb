"""How far raters agree: Fleiss' kappa, Krippendorff's alpha, reliability, and the items that they dispute.

Both coefficients set what was observed against what chance would give, so they are 0 at chance and 1 at best:

    kappa = (observed agreement - agreement by chance) / (1 - agreement by chance)
    alpha = 1 - observed disagreement / disagreement by chance

Kappa asks only whether two ratings of an item match. Alpha can also count how far apart they are. Each function takes a
weight for each row of votes, so that a bootstrap need not copy the data. Weights as resamples by rows give an estimate
for each resample.

A bootstrap interval is too narrow for a few items, such as a trial round's 16. It is then widened to take in the
jackknife's. No interval is given where even that would hold the truth far less often than it claims.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import scipy

from mbtilib.core import reliability
from mbtilib.core.bootstrap import FEW, estimated
from mbtilib.core.panel import Panel

# An interval needs this many items, and this many items' worth of ratings outside the commonest level or pole.
FEWEST_ITEMS = 10
FEWEST_UNCOMMON = 5


def fleiss_kappa(votes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Fleiss (1971), from `votes[item, category]` for items with two or more ratings.

    Where items have unequal numbers of ratings, each item counts once: its agreement is the share of its own pairs
    that match, and chance agreement comes from the mean of the items' category shares.
    """
    n = votes.sum(axis=1)
    shares = weights / weights.sum(axis=-1, keepdims=True)
    disagreement = shares @ (1 - (votes * (votes - 1)).sum(axis=1) / (n * (n - 1)))
    chance = (((shares / n) @ votes) ** 2).sum(axis=-1)
    return 1 - disagreement / np.where(chance < 1 - 1e-12, 1 - chance, np.nan)


def krippendorff_alpha(votes: np.ndarray, weights: np.ndarray, metric: str, values: np.ndarray) -> np.ndarray:
    """Krippendorff's alpha from the same table. `metric` is nominal, ordinal or interval; the last uses `values`.

    Disagreement is summed over pairs of ratings: `within` each item, and `across` all of them. Of n ratings,
    (n ** 2 - sum(votes ** 2)) / 2 pairs differ, and their squared distances add up to n * sum(x ** 2) - sum(x) ** 2.
    """
    totals = weights @ votes
    n = votes.sum(axis=1)
    total = totals.sum(axis=-1)
    if metric == "nominal":
        within = (n**2 - (votes**2).sum(axis=1)) / 2
        across = (total**2 - (totals**2).sum(axis=-1)) / 2
    else:
        x = totals.cumsum(axis=-1) - totals / 2 if metric == "ordinal" else values - values.mean()
        within = n * (x**2 @ votes.T) - (x @ votes.T) ** 2
        across = total * (x**2 * totals).sum(axis=-1) - (x * totals).sum(axis=-1) ** 2
    # Where all ratings are alike these sums hold only rounding error.
    within = np.where(np.count_nonzero(votes, axis=1) > 1, within, 0)
    across = np.where(np.count_nonzero(totals, axis=-1) > 1, across, np.nan)
    return 1 - (weights * within / (n - 1)).sum(axis=-1) / (across / (total - 1))


def _jackknife_margin(statistic: Callable[[np.ndarray], np.ndarray], items: np.ndarray) -> np.ndarray:
    """Student's t times the standard error, which comes from leaving out each item in turn (Tukey 1958)."""
    n = items.sum()
    without_one = statistic(items - np.eye(len(items))).repeat(items.astype(int), axis=0)
    return scipy.special.stdtrit(n - 1, 0.975) * np.sqrt((n - 1) * without_one.var(axis=0))


def _paired(votes: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows of two or more votes, with their weights. Who gave a vote does not matter to a coefficient."""
    keep = votes.sum(axis=1) > 1
    order = np.lexsort(votes[keep].T[::-1])  # `np.unique` of rows gives the same, ten times more slowly
    rows = votes[keep][order]
    is_new = np.diff(rows, axis=0, prepend=-1).any(axis=1)
    return rows[is_new], np.bincount(is_new.cumsum() - 1, weights[keep][order])


def coefficients(panel: Panel, values: np.ndarray, resamples: int, rng: np.random.Generator) -> pd.DataFrame:
    """Each kappa, alpha and ICC that suits the scale, with a 95% interval. `values` has a number for each level."""
    votes, weights = _paired(panel.patterns.votes, panel.patterns.weights)
    by_pole = votes @ (panel.patterns.sides[:, None] == np.arange(-1, 2))
    statistics = {}
    if panel.ordered:
        statistics["fleiss kappa", "poles"] = partial(fleiss_kappa, by_pole)
    statistics["fleiss kappa", "levels"] = partial(fleiss_kappa, votes)
    metrics = ["nominal", "ordinal", "interval"] if panel.ordered else ["nominal"]
    for metric in metrics:
        statistics["krippendorff alpha", metric] = partial(krippendorff_alpha, votes, metric=metric, values=values)
    if panel.ordered:
        statistics["icc", "one rater"] = partial(reliability.of_one_rater, votes, values=values)

    table = pd.DataFrame(list(statistics), columns=["statistic", "on"])
    items = int(weights.sum())
    if not items:
        note = "undefined: no item has two ratings"
        return _with_mean(table.assign(estimate=np.nan, low=np.nan, high=np.nan, items=0, note=note), panel)

    def estimates(weights: np.ndarray) -> np.ndarray:
        return np.array([each(weights) for each in statistics.values()]).T

    table = table.join(estimated(estimates, weights, resamples=resamples, seed=rng)).assign(items=items)
    if FEWEST_ITEMS <= items < FEW:
        margin = _jackknife_margin(estimates, weights)
        table["low"] = np.fmin(table["low"], (table["estimate"] - margin).clip(-1, 1))
        table["high"] = np.fmax(table["high"], (table["estimate"] + margin).clip(-1, 1))

    on_poles = (table["on"] == "poles").to_numpy()
    uncommon = np.where(on_poles, _uncommon(by_pole, weights), _uncommon(votes, weights))
    alike = np.where(on_poles, "on one pole", "the same")
    lacks_ends = on_poles & bool(panel.unknown_ends)
    table.loc[lacks_ends, "estimate"] = np.nan
    reasons = [
        (lacks_ends, "undefined: the ends of the scale are not known, so neither are its two halves"),
        (table["estimate"].isna(), [f"undefined: every rating is {how}, so chance explains it all" for how in alike]),
        (table["estimate"] == 1, "no interval: no disagreement was seen"),
        (np.full(len(table), items < FEWEST_ITEMS), f"no interval: fewer than {FEWEST_ITEMS} items"),
        (uncommon < FEWEST_UNCOMMON, [f"no interval: too few ratings are not {how}" for how in alike]),
    ]
    table["note"] = np.select([where for where, _ in reasons], [note for _, note in reasons], default="")
    table.loc[table["note"] != "", ["low", "high"]] = np.nan

    is_icc = table["statistic"] == "icc"
    if items < FEWEST_ITEMS and (table.loc[is_icc, "estimate"] < 1).any():
        table.loc[is_icc, ["low", "high"]] = reliability.normal_interval(votes, weights, values)
        table.loc[is_icc, "note"] = "few items: the interval takes the ratings to follow a bell curve"
    return _with_mean(table, panel)


def raters_of_an_item(panel: Panel) -> float:
    """The harmonic mean of the items' numbers of ratings, since the noise in a mean falls as one over that number."""
    patterns = panel.patterns
    return float(1 / patterns.mean(1 / patterns.votes.sum(axis=1)))


def _with_mean(table: pd.DataFrame, panel: Panel) -> pd.DataFrame:
    """The reliability of the items' mean ratings follows from that of one rater, and so does its interval."""
    mean = table[table["statistic"] == "icc"].assign(on="mean")
    numbers = ["estimate", "low", "high"]
    mean[numbers] = reliability.of_the_mean(mean[numbers].to_numpy(), raters_of_an_item(panel))
    return pd.concat([table, mean], ignore_index=True)


def _uncommon(votes: np.ndarray, weights: np.ndarray) -> float:
    """How many items' worth of ratings lie outside the commonest category."""
    totals = (weights / votes.sum(axis=1)) @ votes
    return totals.sum() - totals.max()


def disputed(panel: Panel, most: int) -> pd.DataFrame:
    """Items by the mean distance between two of their ratings, as a share of the scale."""
    patterns = panel.patterns
    votes = patterns.votes
    places = patterns.positions
    distance = np.abs(np.subtract.outer(places, places)) if panel.ordered else 1 - np.eye(len(places))
    n = votes.sum(axis=1)
    pairs = np.maximum(n * (n - 1), 1)
    by_pattern = ((votes @ distance) * votes).sum(axis=1) / pairs
    spread = by_pattern[patterns.of_item]
    count = min(most, int((spread > 0).sum()))
    worst = np.argsort(-spread.round(12), kind="stable")[:count]
    given = panel.select(np.isin(panel.item, worst)).to_frame().astype(str)
    listed = (given["rater"] + ": " + given["rating"]).groupby(given["item"]).agg(", ".join)
    items = panel.items[worst]
    return pd.DataFrame({"item": items, "disagreement": spread[worst], "ratings": listed[items.astype(str)].to_numpy()})
