"""For the notebook on soft labels: the tables behind Figures 6 and 7, and checks on what the labels can show."""

import warnings
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pandas as pd

from mbtilib import metrics, stats
from mbtilib.errors import DataWarning
from mbtilib.labels import graded
from mbtilib.labels.fit import CONVERGED_TOLERANCE, Fit
from mbtilib.labels.methods import METHODS
from mbtilib.labels.paper import RELEASE_TOLERANCE, paper_em
from mbtilib.labels.patterns import find_patterns
from mbtilib.labels.simulate import graded_ratings, random_ratings, ratings_table
from mbtilib.sources.ratings import Panel, one_panel
from mbtilib.sources.tables import Source
from mbtilib.traits import poles

__all__ = [
    "against_chance",
    "cases",
    "convergence",
    "histograms",
    "mapping",
    "moderates",
    "on_held_out",
    "on_simulated",
    "weak_ratings",
]

FIFTHS = np.arange(6) / 5  # their edges
FLOOR = 1e-3  # the least chance that a method is charged for, since the paper's can be exactly 0
MOST_ITEMS = 2000  # a larger panel is sampled for the checks that refit it many times


def mapping(fit: Fit) -> pd.DataFrame:
    """The table behind Figure 6: the label of each rating pattern, and the items in each fifth of the scale.

    Args:
        fit: From `paper_em`, or from another method.

    Returns: Rows with `panel` a (`pattern, soft_label, hard_label, items`) and b (`group, items, share, low, high`).
    Source: Figures 6 and 10 to 12. The paper gives no cut points for its five groups; fifths are this study's choice.

    >>> table = mbtilib.study.soft_labels.mapping(Inputs().fits["E/I"])
    >>> table.groupby("panel")["items"].sum().tolist()
    [286, 286]
    """
    parts = [pattern_labels(fit).assign(panel="a"), five_groups(fit.table).assign(panel="b")]
    return pd.concat(parts, ignore_index=True)


def pattern_labels(fit: Fit) -> pd.DataFrame:
    counted = _with_patterns(fit).groupby(["trait", "pattern", "soft_label", "hard_label"]).size()
    return counted.reset_index(name="items").sort_values(["soft_label", "pattern"], ignore_index=True)


def five_groups(labels: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for trait, soft in labels.groupby("trait", sort=False)["soft_label"]:
        first, second = poles(trait)
        names = [f"extreme {first}", f"relative {first}", "middle", f"relative {second}", f"extreme {second}"]
        counts, _ = np.histogram(soft, FIFTHS)
        rows += [(trait, name, n, len(soft)) for name, n in zip(names, counts, strict=True)]
    return stats.with_share(pd.DataFrame(rows, columns=["trait", "group", "items", "of"]), "items", "of")


def non_extreme_share(soft: pd.Series) -> float:
    """The share of labels in the middle three fifths."""
    return float(soft.between(0.2, 0.8, inclusive="left").mean())


def cases(fit: Fit) -> pd.DataFrame:
    """The three items whose labels lie nearest to 0.1, 0.5 and 0.9.

    Args:
        fit: From `paper_em`, or from another method.

    Returns: Their rows of `fit.table`, with each one's ratings as `pattern`.
    Source: The form of Figure 7. The choice of cases is this study's.

    >>> mbtilib.study.soft_labels.cases(Inputs().fits["E/I"])["soft_label"].round(1).tolist()
    [0.1, 0.5, 0.9]
    """
    table = _with_patterns(fit)
    return table.loc[[(table["soft_label"] - mark).abs().idxmin() for mark in (0.1, 0.5, 0.9)]].reset_index(drop=True)


# Only the released notebooks call this; today's do it in their own cells.
def confusion_table(trait: str, fit: Fit, most: int = 8) -> pd.DataFrame:
    """The first raters' confusion matrices as one long table."""
    raters = fit.confusion.index.unique("rater")[:most]
    return fit.confusion.loc[raters].stack().reset_index(name="probability").assign(trait=trait)


def convergence(fit: Fit) -> pd.DataFrame:
    """Each label beside the one that the same ratings get when the paper's EM is left to converge.

    Args:
        fit: From `paper_em`.

    Returns: `trait, soft_label, converged, items`, with labels from 0 to 1. Converged means a tolerance of 1e-8.
    Source: Section 3.5.1 of the paper.

    >>> table = mbtilib.study.soft_labels.convergence(Inputs().fits["E/I"])
    >>> round(float((table["converged"] - table["soft_label"]).abs().max()), 2)
    0.14
    """
    table = fit.table.assign(converged=paper_em(fit.panel, tol=CONVERGED_TOLERANCE).table["soft_label"])
    return table.groupby(["trait", "soft_label", "converged"]).size().reset_index(name="items")


def bin_changes(labels: pd.DataFrame) -> pd.DataFrame:
    """From `convergence`: each trait's largest move, and the items that change bin."""
    moved = metrics.to_bins(labels["soft_label"]) != metrics.to_bins(labels["converged"])
    table = labels.assign(
        largest_move=(labels["soft_label"] - labels["converged"]).abs(), change_bin=labels["items"] * moved
    )
    return table.groupby("trait", sort=False, as_index=False).agg({"largest_move": "max", "change_bin": "sum"})


def weak_ratings(ratings: Source | Panel) -> dict[str, object]:
    """The share of ratings short of the scale's two ends.

    Args:
        ratings: Of one trait, on an ordered scale.

    Returns: `trait`, and a `share` from 0 to 1 with `low` and `high`: a 95% interval that treats an item as one draw.
    Source: Section 3.3.1 of the paper, where a weak rating may mean a moderate person or an unsure rater.

    >>> ratings = pd.DataFrame({"item": [1, 2], "A1": ["E+", "I+"], "A2": ["E-", "I+"]})
    >>> float(mbtilib.study.soft_labels.weak_ratings(ratings)["share"])
    0.25
    """
    panel = one_panel(ratings)
    weak = pd.Series((panel.level > 0) & (panel.level < len(panel.levels) - 1)).groupby(panel.item).mean()
    share = weak.mean()
    margin = 1.96 * weak.sem()
    return {"trait": panel.trait, "share": share, "low": max(share - margin, 0), "high": min(share + margin, 1)}


def against_chance(fit: Fit, *, tol: float = RELEASE_TOLERANCE, seed: int = 0) -> pd.DataFrame:
    """Labels by distance from the middle, beside those that the paper's method makes of simulated random ratings.

    Args:
        fit: From `paper_em`.
        tol: The tolerance to use on the random ratings.
        seed: Of the 100 sets of random ratings, which have as many items, raters and levels as the given ones.

    Returns: For the `given` ratings and the random ones, the `share` of labels in the middle fifth, in the two beside
        it and in the two outer ones. The sides are pooled, since chance decides how many items each gets.
    Source: This study's control on Section 4.2 of the paper.

    >>> table = mbtilib.study.soft_labels.against_chance(Inputs().fits["E/I"])
    >>> table.query("ratings != 'given'")["share"].round(1).tolist()
    [0.2, 0.4, 0.4]
    """
    panel = fit.panel
    counts = _by_distance(fit).rename_axis("group").reset_index(name="items").assign(of=len(panel.items))
    given = stats.with_share(counts, "items", "of")[["group", "share", "low", "high"]]
    raters = int(np.clip(round(len(panel.item) / len(panel.items)), 2, 10))
    draws = _chance_shares(min(len(panel.items), MOST_ITEMS), raters, len(panel.levels), tol, seed)
    chance = stats.interval(draws).assign(share=draws.mean()).reset_index(names="group")
    both = pd.concat([given.assign(ratings="given"), chance.assign(ratings="random (simulated)")], ignore_index=True)
    return both.assign(trait=panel.trait)


def histograms(ratings: Source | Panel, *, tol: float = RELEASE_TOLERANCE) -> pd.DataFrame:
    """The share of each method's labels in each fifth of the scale.

    Args:
        ratings: Of one trait, on an ordered scale.
        tol: The tolerance of the paper's method.

    Returns: `method`, the centre of the `fifth`, its `share` from 0 to 1, and `trait`.
    Source: The form of Figure 6b, for the three methods.

    >>> table = mbtilib.study.soft_labels.histograms(Inputs().panels["E/I"])
    >>> table.groupby("method", sort=False)["share"].sum().round(6).to_dict()
    {'paper': 1.0, 'dawid-skene': 1.0, 'graded': 1.0}
    """
    panel = one_panel(ratings)
    parts = []
    for name, fit in every_method(panel, tol).items():
        items, _ = np.histogram(fit.table["soft_label"], FIFTHS)
        parts.append(pd.DataFrame({"method": name, "fifth": (FIFTHS[1:] - 0.1).round(1), "share": items / items.sum()}))
    return pd.concat(parts, ignore_index=True).assign(trait=panel.trait)


def on_simulated(*, items: int = 286, draws: int = 10, tol: float = RELEASE_TOLERANCE, seed: int = 0) -> pd.DataFrame:
    """How well each method recovers known traits from three simulated raters.

    The raters follow the graded model, which favours that method, so the traits are also drawn from a bimodal
    population that it does not assume.

    Args:
        items: In each simulated set.
        draws: Sets from each population.
        tol: The tolerance of the paper's method.
        seed: Of the simulation.

    Returns: Means over the draws of the `rmse` against an item's expected rating (from 0 to 1), the
        `rank_correlation` with it, and the `coverage` of 95% intervals.
    Source: This study's simulation.

    >>> table = mbtilib.study.soft_labels.on_simulated(draws=1)
    >>> table.loc[table["rmse"].idxmin(), "method"]
    'graded'
    """
    rng = np.random.default_rng(seed)
    slopes = np.array([2.8, 2.2, 1.6])
    cuts = np.array([[-1.3, 0, 1.4], [-0.9, 0.2, 1.1], [-1.8, -0.2, 1.9]])
    populations: list[graded.Population] = ["normal", "bimodal"]
    rows = []
    for population in populations:
        for _ in range(draws):
            traits = rng.choice(graded.NODES, items, p=graded.density(population)) + rng.uniform(-1, 1, items) / 16
            panel = one_panel(ratings_table(graded_ratings(traits, slopes, cuts, rng), range(4)))
            truth = pd.Series(graded.expected_rating(traits, slopes, cuts))
            for name, fit in every_method(panel, tol).items():
                found = fit.table
                error = metrics.rmse(truth, found["soft_label"])
                covered = truth.between(found["low"], found["high"]).mean() if "low" in found else np.nan
                rows.append((population, name, error, truth.corr(found["soft_label"], "spearman"), covered))
    table = pd.DataFrame(rows, columns=["population", "method", "rmse", "rank_correlation", "coverage"])
    return table.groupby(["population", "method"], sort=False, as_index=False).mean()


def on_held_out(
    ratings: Source | Panel, *, folds: int = 5, tol: float = RELEASE_TOLERANCE, seed: int = 0
) -> pd.DataFrame:
    """How well each method predicts a rating that it did not see, beside guessing from the rater's habits alone.

    Args:
        ratings: Of one trait, on an ordered scale. One rating of each item that has several is hidden.
        folds: They are hidden in this many turns.
        tol: The tolerance of the paper's method.
        seed: Of the choice.

    Returns: For each method, the `gain` in log-likelihood over that guess, in nats per rating, with a 95% interval
        over items; and the share of hidden ratings that it predicts exactly.
    Source: This study's check.

    >>> bool((mbtilib.study.soft_labels.on_held_out(Inputs().panels["T/F"])["low"] > 0).all())
    True
    """
    rng = np.random.default_rng(seed)
    panel = _sample(one_panel(ratings), rng)
    shuffled = rng.permutation(len(panel.item))
    _, first_of_item = np.unique(panel.item[shuffled], return_index=True)
    hidden = shuffled[first_of_item][np.bincount(panel.item) > 1]
    rows = []
    for test in filter(len, np.array_split(rng.permutation(hidden), folds)):
        train = panel.select(~np.isin(np.arange(len(panel.item)), test))
        habits = np.ones((len(panel.raters), len(panel.levels)))
        np.add.at(habits, (train.rater, train.level), 1)
        given = panel.level[test]
        guess = (habits / habits.sum(axis=1, keepdims=True))[panel.rater[test], given]
        with warnings.catch_warnings(action="ignore", category=DataWarning):  # the full fit has given them
            fits = every_method(train, tol)
        for name, fit in fits.items():
            chances = fit.predict(panel.item[test], panel.rater[test])
            gain = np.log(np.maximum(chances[np.arange(len(test)), given], FLOOR) / guess)
            rows += [(name, *pair) for pair in zip(gain, chances.argmax(axis=1) == given, strict=True)]
    scores = pd.DataFrame(rows, columns=["method", "gain", "right"]).groupby("method", sort=False, as_index=False)
    table = scores.agg(
        gain=("gain", "mean"), error=("gain", "sem"), accuracy=("right", "mean"), hidden=("gain", "size")
    )
    margin = 1.96 * table.pop("error")
    return table.assign(low=table["gain"] - margin, high=table["gain"] + margin, trait=panel.trait)


def moderates(ratings: Source | Panel) -> pd.DataFrame:
    """The graded model under four assumed populations, from a bell curve to two distinct types.

    Args:
        ratings: Of one trait, on an ordered scale.

    Returns: For each `population`, its `fit`: the log-likelihood, less that of the best of them. Also the shares of
        items whose expected rating is `non_extreme` (0.2 to 0.8) or in the `middle` (0.4 to 0.6).
    Source: This study's check on Section 4.2 of the paper, with the model of Samejima (1969).

    >>> table = mbtilib.study.soft_labels.moderates(Inputs().panels["T/F"])
    >>> table.loc[table["fit"].idxmin(), "population"]
    'two types'
    """
    panel = one_panel(ratings)
    rows = []
    for population in graded.POPULATIONS:
        fit = graded.graded_response(panel, population=population)
        non_extreme = fit.share_between(0.2, 0.8)
        middle = fit.share_between(0.4, 0.6)
        rows.append((panel.trait, population, non_extreme, middle, fit.log_likelihood))
    table = pd.DataFrame(rows, columns=["trait", "population", "non_extreme", "middle", "fit"])
    return table.assign(fit=table["fit"] - table["fit"].max())


def every_method(panel: Panel, tol: float) -> dict[str, Fit]:
    """`tol` is for the paper's method. The others keep their own."""
    return {name: paper_em(panel, tol=tol) if name == "paper" else method(panel) for name, method in METHODS.items()}


def _with_patterns(fit: Fit) -> pd.DataFrame:
    """The labels, with each item's ratings as one text in the order of the raters."""
    patterns = find_patterns(fit.panel)
    names = np.array([str(level) for level in fit.panel.levels])
    counts = patterns.counts.sorted_indices()
    texts = [
        " ".join(names[counts.indices[start:end] % len(names)].repeat(counts.data[start:end].astype(int)))
        for start, end in pairwise(counts.indptr)
    ]
    return fit.table.assign(pattern=pd.Series(texts).take(patterns.of_item).to_numpy())


def _by_distance(fit: Fit) -> pd.Series:
    fifths, _ = np.histogram(fit.table["soft_label"], FIFTHS)
    return pd.Series(fifths).groupby(["extreme", "relative", "middle", "relative", "extreme"], sort=False).sum()[::-1]


@cache
def _chance_shares(items: int, raters: int, levels: int, tol: float, seed: int) -> pd.DataFrame:
    tables = (random_ratings(items, raters, range(levels), seed + draw) for draw in range(100))
    with warnings.catch_warnings(action="ignore", category=DataWarning):  # they would be about dice
        return pd.DataFrame([_by_distance(paper_em(table, tol=tol)) / items for table in tables])


def _sample(panel: Panel, rng: np.random.Generator) -> Panel:
    if len(panel.items) <= MOST_ITEMS:
        return panel
    chosen = np.sort(rng.choice(len(panel.items), MOST_ITEMS, replace=False))
    part = panel.select(np.isin(panel.item, chosen))
    return replace(part, items=panel.items[chosen], item=np.searchsorted(chosen, part.item))
