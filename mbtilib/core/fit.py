"""The result of every soft-label method."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from mbtilib.core.panel import Panel
from mbtilib.core.patterns import bayes_rule, majority_pole
from mbtilib.errors import InputError, some

CONVERGED_TOLERANCE = 1e-8  # the paper's EM has converged once no posterior moves by this much


@dataclass(frozen=True)
class Fit:
    """One trait's fitted model: hidden classes, how each rater reports them, and a soft label for each item.

    `paper_em`, `dawid_skene` and `graded_response` return one. Their hidden classes are, in turn, the two poles, the
    levels of the scale, and points along a continuous trait.

    Attributes
    ----------
    table : DataFrame
        A row for each item, with its `soft_label` from 0 (the first pole) to 1 and its `hard_label`.
    posteriors : DataFrame of shape (n_items, n_classes)
        The probability of each class, given the item's ratings.
    priors : Series of shape (n_classes,)
        The probability of each class before any rating is seen.
    confusion : DataFrame of shape (n_raters * n_classes, n_levels)
        The probability that a rater gives each level to an item of each class.
    history : DataFrame
        A row for each iteration, with the `change` that the stopping rule looked at.
    converged : bool
        Whether the tolerance was met before `max_iter`. With a loose one, such as the paper's, EM would still move.
    raters : DataFrame or None
        Each rater's parameters, for the graded model.
    tolerance : float or None
        The tolerance that EM was given, for the paper's method, whose labels depend on it.
    """

    method: str
    converged: bool
    priors: pd.Series = field(repr=False)
    history: pd.DataFrame = field(repr=False)
    panel: Panel = field(repr=False)
    _confusion: np.ndarray = field(repr=False)
    _posteriors: np.ndarray = field(repr=False)
    _labels: pd.DataFrame = field(repr=False)  # by pattern: soft_label, and whatever else the method gives
    _values: np.ndarray | None = field(default=None, repr=False)  # the soft label that each class stands for
    raters: pd.DataFrame | None = field(default=None, repr=False)
    tolerance: float | None = field(default=None, repr=False)

    @cached_property
    def posteriors(self) -> pd.DataFrame:
        """P(class | ratings), items by classes."""
        rows = np.ascontiguousarray(self._posteriors).take(self.panel.patterns.of_item, axis=0)
        return pd.DataFrame(rows, self.panel.items.rename("item"), self.priors.index, copy=False)

    @cached_property
    def confusion(self) -> pd.DataFrame:
        """P(level given | rater, class). `confusion.loc[rater]` is one rater's matrix."""
        rows = pd.MultiIndex.from_product([self.panel.raters, self.priors.index], names=["rater", "class"])
        return pd.DataFrame(self._confusion.reshape(len(rows), -1), rows, pd.Index(self.panel.levels, name="level"))

    @cached_property
    def table(self) -> pd.DataFrame:
        """`item, trait, soft_label, hard_label`. The hard label is the majority's pole; the soft label breaks a tie."""
        if not self.panel.ordered:
            raise InputError(
                f"A soft label needs the order of the levels ({some(self.panel.levels, 8)}). Fit the model again with "
                "`levels`, lowest first, or use `posteriors`."
            )
        return label_table(self.panel, self._labels)

    @property
    def report(self) -> str:
        """One line on what was fitted and how it ended."""
        outcome = "converged" if self.converged else "stopped without converging"
        if self.converged and self.method == "paper" and self.history["change"].iloc[-1] >= CONVERGED_TOLERANCE:
            outcome = "met its tolerance, short of convergence,"
        return f"{self.panel.summary}; {self.method} {outcome} after {len(self.history)} iterations"

    @property
    def log_likelihood(self) -> float:
        """The log-likelihood of all the ratings under the fitted model."""
        return float(self.panel.patterns.weights @ self._pattern_log_likelihoods)

    @property
    def _pattern_log_likelihoods(self) -> np.ndarray:
        return self.panel.patterns.posteriors(self._confusion, self.priors.to_numpy())[1]

    @property
    def item_log_likelihoods(self) -> np.ndarray:
        """The log-likelihood of each item's ratings, in the order of `table`."""
        return self._pattern_log_likelihoods[self.panel.patterns.of_item]

    def share_between(self, low: float, high: float) -> float:
        """The share of items whose *true* value lies in a closed range. A histogram of labels overstates the middle."""
        self.panel.check_ends()
        if self._values is None:
            soft = self._labels["soft_label"].to_numpy()
            return float(self.panel.patterns.mean((low <= soft) & (soft <= high)))
        shares = self.panel.patterns.mean(self._posteriors)
        if self.method != "graded":  # the classes are all that there is
            return float(shares[(low - 1e-9 <= self._values) & (self._values <= high + 1e-9)].sum())
        below = np.interp([low, high], self._values, shares.cumsum() - shares / 2, left=0, right=1)
        return float(below[1] - below[0])

    def label_of(self, ratings: Mapping[object, object]) -> dict[str, float]:
        """The label of an item with these levels by rater, and how many `items` had just those ratings.

        If none had, the fitted model is applied to them; the paper's method then interpolates between ranks.
        """
        self.panel.check_ends()
        patterns = self.panel.patterns
        given = np.zeros((patterns.n_raters, patterns.n_levels))
        for rater, level in ratings.items():
            given[self.panel.raters.get_loc(rater), self.panel.levels.index(level)] = 1
        same = (patterns.counts @ given.ravel() == len(ratings)) & (patterns.votes.sum(axis=1) == len(ratings))
        if same.any():
            known = self._label_of_each[same.argmax()]
            return {**known, "items": patterns.weights[same.argmax()]}
        logs = replace(patterns, counts=sparse.csr_array(given.reshape(1, -1))).log_likelihood(self._confusion)
        if self._values is None:
            odds = np.diff(patterns.log_likelihood(self._confusion))[:, 0]
            ranked = self._labels["soft_label"].to_numpy()[odds.argsort()]
            return {"soft_label": np.interp(np.diff(logs)[0, 0], np.sort(odds), ranked), "items": 0}
        posteriors, _ = bayes_rule(logs, self.priors.to_numpy())
        posterior = posteriors[0]
        soft = posterior @ self._values
        low, high = self._values[np.searchsorted(posterior.cumsum(), [0.025, 0.975])]
        return {"soft_label": soft, "low": min(low, soft), "high": max(high, soft), "items": 0}

    @cached_property
    def _label_of_each(self) -> list[dict]:
        """Each pattern's soft label, with its interval if it has one."""
        return self._labels.filter(["soft_label", "low", "high"]).to_dict("records")

    def predict(self, item: np.ndarray, rater: np.ndarray) -> np.ndarray:
        """The probability of each level for pairs of item and rater, given as positions."""
        posteriors = self._posteriors[self.panel.patterns.of_item[item]]
        levels = np.einsum("nc,nck->nk", posteriors, self._confusion[rater])
        return levels / levels.sum(axis=1, keepdims=True)


def label_table(panel: Panel, by_pattern: pd.DataFrame) -> pd.DataFrame:
    """From each pattern's `soft_label`, a row for each item with its hard label and number of ratings."""
    panel.check_ends()
    patterns = panel.patterns
    side = majority_pole(patterns)
    side = np.where(side == 0, np.sign((by_pattern["soft_label"] - 0.5).round(9)), side)
    first, second = panel.poles
    labels = by_pattern.copy()
    labels.insert(1, "hard_label", np.array([first, "tie", second])[side.astype(int) + 1])
    labels["ratings"] = patterns.votes.sum(axis=1).astype(int)
    table = labels.take(patterns.of_item).reset_index(drop=True)
    table.insert(0, "item", panel.items)
    table.insert(1, "trait", panel.trait)
    return table
