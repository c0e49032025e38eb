"""The result of every soft-label method."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from mbtilib.errors import InputError, warn
from mbtilib.labels.patterns import Patterns, majority_pole, normalise, pole_of_level
from mbtilib.sources.ratings import Panel
from mbtilib.traits import MIDPOINT, poles

CONVERGED_TOLERANCE = 1e-8  # the paper's EM has converged once no posterior moves by this much
MAX_CELLS = 130_000_000  # about 1 GB for each array of that size


@dataclass(frozen=True)
class Fit:
    """One trait's fitted model: hidden classes, how each rater reports them, and a soft label for each item.

    The classes are the two poles (`paper`), the levels (`dawid-skene`) or points of the latent trait (`graded`).
    `history` has a row for each iteration. `converged` says that the tolerance was met before `max_iter`; with a loose
    one, such as the release's, EM would still move. `raters` has each rater's parameters, where the method has any.
    """

    method: str
    converged: bool
    priors: pd.Series = field(repr=False)
    history: pd.DataFrame = field(repr=False)
    _panel: Panel = field(repr=False)
    _patterns: Patterns = field(repr=False)
    _confusion: np.ndarray = field(repr=False)
    _posteriors: np.ndarray = field(repr=False)
    _labels: pd.DataFrame = field(repr=False)  # by pattern: soft_label, and whatever else the method gives
    _values: np.ndarray | None = field(default=None, repr=False)  # the soft label that each class stands for
    raters: pd.DataFrame | None = field(default=None, repr=False)

    @cached_property
    def posteriors(self) -> pd.DataFrame:
        """P(class | ratings), items by classes."""
        rows = np.ascontiguousarray(self._posteriors).take(self._patterns.of_item, axis=0)
        return pd.DataFrame(rows, self._panel.items.rename("item"), self.priors.index, copy=False)

    @cached_property
    def confusion(self) -> pd.DataFrame:
        """P(level given | rater, class). `confusion.loc[rater]` is one rater's matrix."""
        rows = pd.MultiIndex.from_product([self._panel.raters, self.priors.index], names=["rater", "class"])
        return pd.DataFrame(self._confusion.reshape(len(rows), -1), rows, pd.Index(self._panel.levels, name="level"))

    @cached_property
    def table(self) -> pd.DataFrame:
        """`item, trait, soft_label, hard_label`. The hard label is the majority's pole; the soft label breaks a tie."""
        self._panel.need_order("A soft label")
        return label_table(self._panel, self._patterns, self._labels)

    @property
    def panel(self) -> Panel:
        """The ratings that were fitted."""
        return self._panel

    @property
    def report(self) -> str:
        """One line on what was fitted and how it ended."""
        outcome = "converged" if self.converged else "stopped without converging"
        if self.converged and self.method == "paper" and self.history["change"].iloc[-1] >= CONVERGED_TOLERANCE:
            outcome = "met its tolerance, short of convergence,"
        return f"{self._panel.summary}; {self.method} {outcome} after {len(self.history)} iterations"

    @property
    def log_likelihood(self) -> float:
        """Of all the ratings, under the fitted model."""
        return float(self._patterns.weights @ self._pattern_log_likelihoods)

    @property
    def _pattern_log_likelihoods(self) -> np.ndarray:
        log_priors = np.log(self.priors.to_numpy().clip(1e-300))
        return normalise(self._patterns.log_likelihood(self._confusion), log_priors)[1]

    @property
    def item_log_likelihoods(self) -> np.ndarray:
        """Of each item's ratings, in the order of `table`."""
        return self._pattern_log_likelihoods[self._patterns.of_item]

    def share_between(self, low: float, high: float) -> float:
        """The share of items whose *true* value lies in a closed range. A histogram of labels overstates the middle."""
        if self._values is None:
            soft = self._labels["soft_label"].to_numpy()
            return float(self._patterns.mean((low <= soft) & (soft <= high)))
        shares = self._patterns.mean(self._posteriors)
        if self.method != "graded":  # the classes are all that there is
            return float(shares[(low - 1e-9 <= self._values) & (self._values <= high + 1e-9)].sum())
        below = np.interp([low, high], self._values, shares.cumsum() - shares / 2, left=0, right=1)
        return float(below[1] - below[0])

    def label_of(self, ratings: Mapping[object, object]) -> dict[str, float]:
        """The label of an item with these levels by rater, and how many `items` had just those ratings.

        If none had, the fitted model is applied to them; the paper's method then interpolates between ranks.
        """
        panel = self._panel
        patterns = self._patterns
        given = np.zeros((patterns.n_raters, patterns.n_levels))
        for rater, level in ratings.items():
            given[panel.raters.get_loc(rater), panel.levels.index(level)] = 1
        same = (patterns.counts @ given.ravel() == len(ratings)) & (patterns.votes.sum(axis=1) == len(ratings))
        if same.any():
            known = self._labels.filter(["soft_label", "low", "high"]).iloc[same.argmax()]
            return {**known, "items": patterns.weights[same.argmax()]}
        logs = replace(patterns, counts=sparse.csr_array(given.reshape(1, -1))).log_likelihood(self._confusion)
        if self._values is None:
            odds = np.diff(patterns.log_likelihood(self._confusion))[:, 0]
            ranked = self._labels["soft_label"].to_numpy()[odds.argsort()]
            return {"soft_label": np.interp(np.diff(logs)[0, 0], np.sort(odds), ranked), "items": 0}
        (posterior,), _ = normalise(logs, np.log(self.priors.to_numpy().clip(1e-300)))
        soft = posterior @ self._values
        (low, high) = self._values[np.searchsorted(posterior.cumsum(), [0.025, 0.975])]
        return {"soft_label": soft, "low": min(low, soft), "high": max(high, soft), "items": 0}

    def predict(self, item: np.ndarray, rater: np.ndarray) -> np.ndarray:
        """The probability of each level for pairs of item and rater, given as positions."""
        posteriors = self._posteriors[self._patterns.of_item[item]]
        levels = np.einsum("nc,nck->nk", posteriors, self._confusion[rater])
        return levels / levels.sum(axis=1, keepdims=True)


def label_table(panel: Panel, patterns: Patterns, by_pattern: pd.DataFrame) -> pd.DataFrame:
    """From each pattern's `soft_label`, a row for each item with its hard label and number of ratings."""
    side = majority_pole(patterns)
    side = np.where(side == 0, np.sign((by_pattern["soft_label"] - MIDPOINT).round(9)), side)
    first, second = poles(panel.trait)
    labels = by_pattern.copy()
    labels.insert(1, "hard_label", np.array([first, "tie", second])[side.astype(int) + 1])
    labels["ratings"] = patterns.votes.sum(axis=1).astype(int)
    table = labels.take(patterns.of_item).reset_index(drop=True)
    table.insert(0, "item", panel.items)
    table.insert(1, "trait", panel.trait)
    return table


def check_settings(max_iter: int, tol: float) -> None:
    if max_iter < 1 or not tol >= 0:
        raise InputError(f"max_iter must be at least 1 and tol at least 0; they are {max_iter} and {tol}.")


def check_size(patterns: Patterns, classes: int) -> None:
    if max(len(patterns.weights), patterns.n_raters * patterns.n_levels) * classes > MAX_CELLS:
        raise InputError(
            f"{len(patterns.weights):,} rating patterns from {patterns.n_raters:,} raters, in {classes} classes, pass "
            f"the limit of {MAX_CELLS:,} cells. Merge levels, or split the items."
        )


def warn_if_weak(panel: Panel, patterns: Patterns) -> None:
    """Say when the ratings cannot support what a model will go on to claim."""
    votes = patterns.votes
    sides = set(pd.unique(majority_pole(patterns))) - {0}
    if len(panel.raters) == 1 or patterns.counts.sum(axis=1).max() == 1:
        reason = "no item has two raters, so nobody's reliability can be estimated and the labels restate the ratings"
    elif np.count_nonzero(patterns.weights @ votes) == 1:
        reason = "every rating is the same, so nothing tells the items apart and the labels carry no information"
    elif np.count_nonzero(votes) == len(votes):
        reason = "the raters never disagree, so their errors cannot be estimated and certainty is overstated"
    elif panel.ordered and len(sides) == 1 and pole_of_level(len(panel.levels)).any():
        reason = "every item falls on one pole, so the other is not observed and distances along the scale are unsure"
    else:
        return
    warn(f"{panel.trait}: {reason}.")


def warn_if_unconverged(fit: Fit, tol: float) -> Fit:
    if tol and not fit.converged:
        warn(f"{fit.report}. Raise max_iter.")
    return fit
