"""The tables that describe a fit or a set of labels, as the plots draw them."""

from itertools import pairwise

import numpy as np
import pandas as pd

from mbtilib import stats
from mbtilib.core import paper_em
from mbtilib.core.fit import CONVERGED_TOLERANCE, Fit
from mbtilib.core.patterns import ordered_pairs
from mbtilib.core.vote import mean_position
from mbtilib.traits import poles

FIFTHS = np.arange(6) / 5  # their edges


def mapping(fit: Fit) -> pd.DataFrame:
    """The table behind Figure 6: each rating pattern's label (`panel` a), and the items in each fifth of the scale (b).

    The paper gives no cut points for its five groups, so fifths are this study's choice.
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
        counts = _in_fifths(soft)
        rows += [(trait, name, n, len(soft)) for name, n in zip(names, counts, strict=True)]
    return stats.with_share(pd.DataFrame(rows, columns=["trait", "group", "items", "of"]), "items", "of")


def cases(fit: Fit) -> pd.DataFrame:
    """Cases in the form of Figure 7: the items whose labels lie nearest to 0.1, 0.5 and 0.9, with their ratings."""
    table = _with_patterns(fit)
    return table.loc[[(table["soft_label"] - mark).abs().idxmin() for mark in (0.1, 0.5, 0.9)]].reset_index(drop=True)


def inversions(fit: Fit) -> pd.DataFrame:
    """Each pair of patterns where no rater put the `higher` one lower, and whether their labels are `inverted`."""
    patterns = fit.panel.patterns
    _, example = np.unique(patterns.of_item, return_index=True)
    table = _with_patterns(fit).iloc[example]
    mean_rating = mean_position(patterns)
    columns = {}
    for side, which in zip(("lower", "higher"), ordered_pairs(patterns), strict=True):
        columns[side] = table["pattern"].to_numpy()[which]
        columns[f"{side}_label"] = table["soft_label"].to_numpy()[which]
        columns[f"{side}_items"] = patterns.weights[which].astype(int)
        columns[f"{side}_rating"] = mean_rating[which]
    pairs = pd.DataFrame(columns)
    return pairs.assign(inverted=pairs["higher_label"] < pairs["lower_label"] - 1e-9, trait=fit.panel.trait)


def histograms(labels: pd.DataFrame) -> pd.DataFrame:
    """The `share` of each `trait` and `method`'s soft labels in each `fifth`, which is given by its middle."""
    middles = (FIFTHS[:-1] + 0.1).round(1)
    parts = []
    for (trait, method), soft in labels.groupby(["trait", "method"], sort=False)["soft_label"]:
        shares = _in_fifths(soft) / len(soft)
        parts.append(pd.DataFrame({"trait": trait, "method": method, "fifth": middles, "share": shares}))
    return pd.concat(parts, ignore_index=True)


def confusion(fit: Fit) -> pd.DataFrame:
    """`Fit.confusion` with a row for each `rater`, `class` and `level`."""
    return fit.confusion.stack().reset_index(name="probability").assign(trait=fit.panel.trait)


def convergence(fit: Fit) -> pd.DataFrame:
    """For the paper's method, how many `items` have each `soft_label` and each label once EM has `converged`."""
    converged = paper_em.fit(fit.panel, tol=CONVERGED_TOLERANCE).table["soft_label"]
    pairs = fit.table.assign(converged=converged).groupby(["trait", "soft_label", "converged"])
    return pairs.size().reset_index(name="items")


def _in_fifths(soft: pd.Series) -> np.ndarray:
    """The number of labels in each fifth. A label on an edge, but for rounding error, belongs to the upper one."""
    counts, _ = np.histogram(soft.round(12), FIFTHS)
    return counts


def _with_patterns(fit: Fit) -> pd.DataFrame:
    """The labels, with each item's ratings as one text in the order of the raters."""
    patterns = fit.panel.patterns
    names = np.array([str(level) for level in fit.panel.levels])
    counts = patterns.counts.sorted_indices()
    texts = []
    for start, end in pairwise(counts.indptr):  # a pattern's row has a column for each rater and level
        levels = counts.indices[start:end] % len(names)
        times = counts.data[start:end].astype(int)
        texts.append(" ".join(names[levels].repeat(times)))
    return fit.table.assign(pattern=pd.Series(texts).take(patterns.of_item).to_numpy())
