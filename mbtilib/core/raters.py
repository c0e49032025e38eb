"""Each rater against the others, and the paper's gate.

The paper scores a rater by their accuracy: the share of their ratings that lie on the same pole as the majority. That
rule was made for three raters and a scale with no neutral level, where every item has a majority. Elsewhere it would
have to leave out the very ratings on which raters differ, and so flatter them. Two raters would always score 1.

The three measures in `against_others` need no majority, and suit any panel.
"""

import numpy as np
import pandas as pd
import scipy
from scipy import sparse

from mbtilib.core.bootstrap import FEW, interval
from mbtilib.core.panel import Panel
from mbtilib.core.patterns import Patterns, majority_pole

# Section 3.3.2: a trial round is repeated if accuracy is below the first or kappa does not exceed the second.
GATE_ACCURACY = 0.8
GATE_KAPPA = 0.45
NOT_APPLICABLE = "does not apply"
FEWEST_RATERS = 3  # of one item, for a majority that can outvote a rater
LEAST_DECIDED = 0.9  # the share of a rater's items that need a majority, since leaving out the rest raises the accuracy


def is_decided(panel: Panel) -> np.ndarray:
    """For each pattern, whether the paper's rule can judge it: three or more ratings, none neutral, and no tie."""
    patterns = panel.patterns
    votes = patterns.votes
    if panel.ordered:
        has_neutral = votes @ (patterns.sides == 0) > 0
        has_majority = (majority_pole(patterns) != 0) & ~has_neutral
    else:
        has_majority = (votes == votes.max(axis=1, keepdims=True)).sum(axis=1) == 1
    return has_majority & (votes.sum(axis=1) >= FEWEST_RATERS)


def majority_hits(panel: Panel) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Like `patterns.counts`: the ratings that side with the majority, and those that can be judged at all."""
    patterns = panel.patterns
    entries = patterns.counts.tocoo()
    level = entries.col % patterns.n_levels
    if panel.ordered:
        hit = patterns.sides[level] == majority_pole(patterns)[entries.row]
    else:
        hit = level == patterns.votes.argmax(axis=1)[entries.row]
    judged = is_decided(panel)[entries.row]

    def only(keep: np.ndarray) -> sparse.csr_array:
        return sparse.csr_array((entries.data * keep, entries.coords), entries.shape)

    return only(hit & judged), only(judged)


def accuracy(panel: Panel, resamples: int, rng: np.random.Generator) -> pd.DataFrame:
    """Each rater's accuracy with a 95% interval, or else a note on why the paper's rule cannot judge them.

    A bootstrap interval is too narrow for a few ratings, so it is then widened to take in Jeffreys' interval.
    """
    patterns = panel.patterns
    hits, judged = (_by_rater(cells, patterns) for cells in majority_hits(panel))

    table = _bootstrapped(hits, judged, patterns.weights, resamples, rng)
    right, total = patterns.weights @ hits, patterns.weights @ judged
    low, high = scipy.special.betaincinv(right + 0.5, total - right + 0.5, [[0.025], [0.975]])
    needs_widening = (total < FEW) | (right == total)
    table.loc[needs_widening, "low"] = np.minimum(table["low"], low)
    table.loc[needs_widening, "high"] = np.maximum(table["high"], high)

    given = _by_rater(patterns.counts, patterns)
    ratings = patterns.weights @ given
    among_three = (patterns.weights * (patterns.votes.sum(axis=1) >= FEWEST_RATERS)) @ given
    reasons = {
        "the ends of the scale are not known": np.full(len(ratings), bool(panel.unknown_ends)),
        "most items have fewer than three ratings": among_three < ratings / 2,
        "too many items have a tie or a neutral rating": total < LEAST_DECIDED * among_three - 1e-9,
    }
    note = np.select(list(reasons.values()), list(reasons), default="")
    table.loc[note != ""] = np.nan
    table.insert(0, "rater", panel.raters)
    return table.rename(columns={"estimate": "accuracy"}).assign(ratings=ratings.astype(int), note=note)


def _bootstrapped(
    hits: sparse.csr_array, judged: sparse.csr_array, items: np.ndarray, resamples: int, rng: np.random.Generator
) -> pd.DataFrame:
    """`estimate, low, high` of each rater's accuracy, from patterns by raters, and the `items` with each pattern.

    To one rater, the items are of only a few kinds: a hit, a miss, or not judged. So drawing the items again is the
    same as drawing how many there are of each kind, which is far less work.
    """
    pattern, rater = judged.nonzero()
    if not len(pattern):
        return pd.DataFrame(np.nan, range(judged.shape[1]), ["estimate", "low", "high"])
    cells = pd.DataFrame({"rater": rater, "hits": hits[pattern, rater], "judged": judged[pattern, rater]})
    of_each_kind = cells.assign(items=items[pattern]).pivot_table("items", "rater", ["hits", "judged"], "sum", 0)
    kinds = of_each_kind.columns.to_frame(index=False)
    counts = of_each_kind.reindex(range(judged.shape[1]), fill_value=0).to_numpy(float)
    counts = np.column_stack([counts, items.sum() - counts.sum(axis=1)])  # the last kind is not judged

    def share(counts: np.ndarray) -> np.ndarray:
        total = counts[..., :-1] @ kinds["judged"].to_numpy(float)
        return counts[..., :-1] @ kinds["hits"].to_numpy(float) / np.where(total, total, np.nan)

    drawn = [share(rng.multinomial(round(items.sum()), counts / items.sum())) for _ in range(resamples)]
    return pd.DataFrame({"estimate": share(counts)}).join(interval(pd.DataFrame(np.array(drawn))))


def _by_rater(cells: sparse.csr_array, patterns: Patterns) -> sparse.csr_array:
    """From patterns by raters and levels, to patterns by raters."""
    return cells @ sparse.kron(sparse.eye_array(patterns.n_raters), np.ones((patterns.n_levels, 1)), format="csr")


def against_others(panel: Panel, values: np.ndarray) -> pd.DataFrame:
    """Each rater's `with_others`, `correlation` and `severity`. `values` has a number for each level.

    Each rating is set beside the other raters' ratings of its item. `with_others` is the mean share of those that are
    the same level. `correlation` is Pearson's, with their mean. `severity` is the mean of the rating minus their mean.
    """
    patterns = panel.patterns
    entries = patterns.counts.tocoo()
    pattern = entries.row
    rater, level = np.divmod(entries.col, patterns.n_levels)
    values = values - values.mean()  # so that sums of squares keep their precision
    own = pd.DataFrame({"count": entries.data, "sum": entries.data * values[level]})
    own = own.groupby([pattern, rater]).transform("sum")  # a rater may have rated an item more than once
    others = patterns.votes.sum(axis=1)[pattern] - own["count"].to_numpy()
    weight = patterns.weights[pattern] * entries.data * (others > 0)
    others = np.maximum(others, 1)
    total = np.bincount(rater, weight, patterns.n_raters)

    def mean(of: np.ndarray) -> np.ndarray:
        return np.bincount(rater, weight * of, patterns.n_raters) / np.where(total, total, np.nan)

    with_others = mean((patterns.votes[pattern, level] - entries.data) / others)
    if not panel.ordered:
        return pd.DataFrame({"with_others": with_others, "correlation": np.nan, "severity": np.nan})
    x = values[level]
    y = ((patterns.votes @ values)[pattern] - own["sum"].to_numpy()) / others
    variances = np.array([mean(x**2) - mean(x) ** 2, mean(y**2) - mean(y) ** 2])
    variances[variances <= 1e-12 * np.ptp(values) ** 2] = np.nan  # what does not vary has no correlation
    correlation = (mean(x * y) - mean(x) * mean(y)) / np.sqrt(variances.prod(axis=0))
    return pd.DataFrame({"with_others": with_others, "correlation": correlation.clip(-1, 1), "severity": mean(x - y)})


def gate(kappa: pd.Series, raters: pd.DataFrame, min_accuracy: float, min_kappa: float) -> pd.DataFrame:
    """Whether a round of rating passes, from a row of `agreement.coefficients` and the table of `accuracy`.

    A round must meet both marks. So one mark that is missed is a fail, even if the other cannot be judged.
    """
    failures = []
    if kappa["estimate"] <= min_kappa:
        failures.append(f"kappa does not exceed {min_kappa}")
    if below := (raters["accuracy"] < min_accuracy).sum():
        failures.append(f"{below} of {len(raters)} raters are below {min_accuracy}")

    unjudged = raters[raters["accuracy"].isna()]
    if np.isnan(kappa["estimate"]):
        obstacles = [f"kappa is {kappa['note']}"]
    elif raters.empty:
        obstacles = ["accuracy does not apply: the raters have no names"]
    elif len(unjudged):
        whom = "" if len(unjudged) == len(raters) else f" to {len(unjudged)} of {len(raters)} raters"
        obstacles = [f"accuracy does not apply{whom}: {unjudged['note'].iloc[0]}"]
    else:
        obstacles = []

    if failures or obstacles:
        verdict = "fail" if failures else NOT_APPLICABLE
        note = "; ".join(failures + obstacles)
    else:
        verdict = "pass"
        note = "kappa's interval reaches below the mark" if kappa["low"] <= min_kappa else kappa["note"]
    lowest = raters["accuracy"].min(skipna=False)
    return pd.DataFrame([{"kappa": kappa["estimate"], "lowest_accuracy": lowest, "gate": verdict, "note": note}])
