"""How far raters agree: Fleiss' kappa, Krippendorff's alpha, accuracy against the majority, and the paper's gate."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from mbtilib import stats
from mbtilib.errors import InputError
from mbtilib.labels.patterns import Patterns, find_patterns, majority_pole, pole_of_level
from mbtilib.sources.columns import Names
from mbtilib.sources.layouts import Columns
from mbtilib.sources.levels import Levels
from mbtilib.sources.ratings import Panel, read_ratings
from mbtilib.sources.tables import Source, as_number

# Section 3.3.2: a trial round is repeated if accuracy is below the first or kappa does not exceed the second.
GATE_ACCURACY = 0.8
GATE_KAPPA = 0.45

Statistic = Callable[[np.ndarray], np.ndarray]  # from a weight for each pattern to estimates


@dataclass(frozen=True)
class Agreement:
    """`coefficients` and `raters` have 95% bootstrap intervals over items. `recheck` lists the most disputed items."""

    gate: pd.DataFrame
    coefficients: pd.DataFrame = field(repr=False)
    raters: pd.DataFrame = field(repr=False)
    recheck: pd.DataFrame = field(repr=False)


class _Votes(NamedTuple):
    """Distinct rows of votes, with the items that have each. Who gave a vote does not matter to a coefficient."""

    rows: np.ndarray
    weights: np.ndarray


def agreement(
    ratings: Source | dict[str, Panel],
    *,
    levels: Levels = None,
    item: Names = None,
    rater: Names = None,
    rating: Names = None,
    layout: str | None = None,
    min_accuracy: float = GATE_ACCURACY,
    min_kappa: float = GATE_KAPPA,
    resamples: int = 1000,
    recheck: int = 10,
    seed: int = 0,
) -> Agreement:
    """How far raters agree on each trait, and whether they pass the paper's gate.

    Args:
        ratings: A file or table: long (`item, rater, rating`), wide, the release's, or a rating tool's export.
        item: The column that names the item, if its heading does not say so. Several make one id together.
        rater: The same for the rater.
        rating: The columns that hold ratings, or a pattern such as `Q*`.
        layout: `long`, `raters-in-columns` or `raters-in-rows`, if the columns leave that open.
        levels: The scale, lowest first. MBTI levels and numbers need none.
        min_accuracy: The gate's mark for each rater's share of ratings on the majority's pole.
        min_kappa: Its mark for Fleiss' kappa: on the poles, as in the paper, or on levels that have no order.
        resamples: Of the items, for the 95% intervals.
        recheck: How many disputed items to list.
        seed: Of the resamples.

    Returns: `.gate`, `.coefficients`, `.raters` and `.recheck`. Kappa and alpha are 0 at chance and 1 at best.
    Source: Section 3.3.2 of the paper, Fleiss (1971) and Krippendorff's alpha.

    >>> ratings = pd.DataFrame({"item": list("wxyz"), "ann": [1, 2, 3, 4], "bo": [1, 3, 2, 4], "cy": [2, 1, 4, 4]})
    >>> mbtilib.agreement(ratings).gate["kappa"].round(3).tolist()
    [0.333]
    """
    if resamples < 1 or recheck < 0:
        raise InputError("resamples must be at least 1, and recheck at least 0.")
    parts: list[list[pd.DataFrame]] = []
    columns = Columns(item, rater, rating, layout)
    for panel in (ratings if isinstance(ratings, dict) else read_ratings(ratings, levels, columns)).values():
        patterns = find_patterns(panel)
        rng = np.random.default_rng(seed)
        coefficients = _coefficients(panel, patterns, resamples, rng)
        raters = _raters(panel, patterns, resamples, rng)
        gate = _gate(coefficients.iloc[0], raters, min_accuracy, min_kappa)
        parts.append([gate, coefficients, raters, _disputed(panel, patterns, recheck)])
        for table in parts[-1]:
            table.insert(0, "trait", panel.trait)
    return Agreement(*(pd.concat(tables, ignore_index=True) for tables in zip(*parts, strict=True)))


def fleiss_kappa(votes: np.ndarray, weights: np.ndarray) -> float:
    """Fleiss (1971), from `votes[item, category]` for items with two or more ratings.

    Where items have unequal numbers of ratings, each item counts once: its agreement is the share of its own pairs
    that match, and chance agreement comes from the mean of the items' category shares.
    """
    n = votes.sum(axis=1)
    observed = weights @ ((votes * (votes - 1)).sum(axis=1) / (n * (n - 1))) / weights.sum()
    chance = (((weights / n) @ votes / weights.sum()) ** 2).sum()
    return float((observed - chance) / (1 - chance)) if chance < 1 - 1e-12 else np.nan


def krippendorff_alpha(votes: np.ndarray, weights: np.ndarray, metric: str, values: np.ndarray) -> float:
    """Krippendorff's alpha from the same table. It takes weights, so that a bootstrap need not copy the data."""
    coincidences = (votes * (weights / (votes.sum(axis=1) - 1))[:, None]).T @ votes  # its diagonal is never used
    totals = weights @ votes
    at = totals.cumsum() - totals / 2 if metric == "ordinal" else values
    distance = np.subtract.outer(at, at) ** 2
    if metric == "nominal":
        distance = 1 - np.eye(len(totals))
    expected = totals @ distance @ totals / (totals.sum() - 1)
    return float(1 - (coincidences * distance).sum() / expected) if expected else np.nan


def accuracy_by_level(panel: Panel) -> pd.DataFrame:
    """The share of each rater's ratings, overall and for each level given, that lie on the majority's pole.

    Args:
        panel: One trait's ratings, as in `Inputs.panels`.

    Returns: `trait, level, rater, hits, ratings`, and the `accuracy` from 0 to 1 with a 95% interval.
    Source: Table 2.

    >>> mbtilib.study.quality.accuracy_by_level(Inputs().panels["E/I"])["accuracy"].head(2).round(4).tolist()
    [0.8741, 0.8776]
    """
    patterns = find_patterns(panel)
    hits, judged = (patterns.weights @ cells for cells in _hits(panel, patterns))
    cells = pd.MultiIndex.from_product([panel.raters, panel.levels], names=["rater", "level"]).to_frame(index=False)
    by_level = cells.assign(hits=hits, ratings=judged)
    overall = by_level.groupby("rater", as_index=False)[["hits", "ratings"]].sum().assign(level="overall")
    table = pd.concat([overall, by_level], ignore_index=True).astype({"hits": int, "ratings": int})
    table = stats.with_share(table.assign(trait=panel.trait), "hits", "ratings").rename(columns={"share": "accuracy"})
    return table[["trait", "level", "rater", "hits", "ratings", "accuracy", "low", "high"]]


def _hits(panel: Panel, patterns: Patterns) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Like `patterns.counts`: the ratings that side with the majority, and those that can be judged at all.

    A rating can be judged if its item has another rating and a majority. A neutral rating takes no side.
    """
    votes = patterns.votes
    entries = patterns.counts.tocoo()
    level = entries.col % patterns.n_levels
    if panel.ordered:
        side = pole_of_level(patterns.n_levels)[level]
        majority = majority_pole(patterns)[entries.row]
        judged = (side != 0) & (majority != 0)
        hit = side == majority
    else:
        leads = votes == votes.max(axis=1, keepdims=True)
        judged = (leads.sum(axis=1) == 1)[entries.row]
        hit = leads[entries.row, level]
    judged &= (votes.sum(axis=1) > 1)[entries.row]
    hits, total = (sparse.csr_array((entries.data * x, entries.coords), entries.shape) for x in (hit & judged, judged))
    return hits, total


def _with_interval(statistic: Statistic, items: np.ndarray, resamples: int, rng: np.random.Generator) -> pd.DataFrame:
    """`estimate, low, high` for each output of the statistic. `items` counts the items that have each pattern."""
    draws = stats.resampled(lambda block: np.array(list(map(statistic, block))), items, resamples=resamples, seed=rng)
    return stats.interval(draws).assign(estimate=statistic(items))[["estimate", "low", "high"]]


def _paired(votes: np.ndarray, weights: np.ndarray) -> _Votes:
    keep = votes.sum(axis=1) > 1
    rows, which = np.unique(votes[keep], axis=0, return_inverse=True)
    return _Votes(rows, np.bincount(which, weights[keep]))


def _coefficients(panel: Panel, patterns: Patterns, resamples: int, rng: np.random.Generator) -> pd.DataFrame:
    votes, weights = _paired(patterns.votes, patterns.weights)
    numbers = [as_number(level) for level in panel.levels]
    values = np.array(numbers if None not in numbers else range(len(numbers)), dtype=float)
    by_pole = votes @ (pole_of_level(len(values))[:, None] == np.arange(-1, 2))
    statistics = {}
    if panel.ordered:
        statistics["fleiss kappa", "poles"] = partial(fleiss_kappa, by_pole)
    statistics["fleiss kappa", "levels"] = partial(fleiss_kappa, votes)
    for metric in ("nominal", "ordinal", "interval") if panel.ordered else ("nominal",):
        statistics["krippendorff alpha", metric] = partial(krippendorff_alpha, votes, metric=metric, values=values)

    table = pd.DataFrame(list(statistics), columns=["statistic", "on"])
    if not len(votes):
        return table.assign(
            estimate=np.nan, low=np.nan, high=np.nan, items=0, note="undefined: no item has two ratings"
        )
    found = _with_interval(lambda w: np.array([each(w) for each in statistics.values()]), weights, resamples, rng)
    table = table.join(found).assign(items=int(weights.sum()), note="")
    alike = np.where(table["on"] == "poles", "on one pole", "the same")
    undefined = [f"undefined: every rating is {how}, so chance explains all agreement" for how in alike]
    table["note"] = table["note"].mask(table["estimate"].isna(), undefined)
    table["note"] = table["note"].mask(table["estimate"] == 1, "no disagreement was seen, so the interval says nothing")
    return table


def _raters(panel: Panel, patterns: Patterns, resamples: int, rng: np.random.Generator) -> pd.DataFrame:
    per_rater = sparse.kron(sparse.eye_array(patterns.n_raters), np.ones((patterns.n_levels, 1)), format="csr")
    hits, judged = ((cells @ per_rater).T.tocsr() for cells in _hits(panel, patterns))

    def accuracy(weights: np.ndarray) -> np.ndarray:
        total = judged @ weights
        return hits @ weights / np.where(total, total, np.nan)

    table = _with_interval(accuracy, patterns.weights, resamples, rng).rename(columns={"estimate": "accuracy"})
    table.insert(0, "rater", panel.raters)
    note = np.where(table["accuracy"].isna(), "undefined: none of their ratings can be set against a majority", "")
    return table.assign(ratings=(judged @ patterns.weights).astype(int), note=note)


def _gate(kappa: pd.Series, raters: pd.DataFrame, min_accuracy: float, min_kappa: float) -> pd.DataFrame:
    lowest = raters["accuracy"].min()
    reasons = [kappa["note"]] if np.isnan(kappa["estimate"]) else []
    if kappa["estimate"] <= min_kappa:
        reasons.append(f"kappa does not exceed {min_kappa}")
    if lowest < min_accuracy:
        reasons.append(f"{(raters['accuracy'] < min_accuracy).sum()} of {len(raters)} raters are below {min_accuracy}")
    note = "; ".join(reasons) or ("kappa's interval reaches below the mark" if kappa["low"] <= min_kappa else "")
    verdict = "fail" if reasons else "pass"
    return pd.DataFrame([{"kappa": kappa["estimate"], "lowest_accuracy": lowest, "gate": verdict, "note": note}])


def _disputed(panel: Panel, patterns: Patterns, most: int) -> pd.DataFrame:
    """Items by the mean distance between two of their ratings, as a share of the scale."""
    votes = patterns.votes
    steps = np.arange(patterns.n_levels)
    distance = np.abs(np.subtract.outer(steps, steps)) / max(steps[-1], 1) if panel.ordered else 1 - np.eye(len(steps))
    n = votes.sum(axis=1)
    spread = (((votes @ distance) * votes).sum(axis=1) / np.maximum(n * (n - 1), 1))[patterns.of_item]
    worst = np.argsort(-spread.round(12), kind="stable")[: min(most, int((spread > 0).sum()))]
    given = panel.select(np.isin(panel.item, worst)).to_frame().astype(str)
    listed = (given["rater"] + ": " + given["rating"]).groupby(given["item"]).agg(", ".join)
    items = panel.items[worst]
    return pd.DataFrame({"item": items, "disagreement": spread[worst], "ratings": listed[items.astype(str)].to_numpy()})
