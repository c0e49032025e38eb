"""The model of Dawid and Skene (1979): each item has one true level, and each rater a confusion matrix."""

import numpy as np
import pandas as pd

from mbtilib.errors import InputError
from mbtilib.labels.fit import Fit, check_settings, check_size, warn_if_unconverged, warn_if_weak
from mbtilib.labels.patterns import Patterns, find_patterns, normalise, to_confusion
from mbtilib.sources.columns import Names
from mbtilib.sources.layouts import Columns
from mbtilib.sources.levels import Levels
from mbtilib.sources.ratings import Panel, one_panel
from mbtilib.sources.tables import Source


def dawid_skene(
    ratings: Source | Panel,
    *,
    levels: Levels = None,
    item: Names = None,
    rater: Names = None,
    rating: Names = None,
    layout: str | None = None,
    trait: str | None = None,
    max_iter: int = 2000,
    tol: float = 1e-6,
    smoothing: float = 1e-6,
) -> Fit:
    """Fit the model by EM, starting from each item's vote shares. The levels need no order.

    An item has a true level z with prior pi[z], and rater r gives level k with chance theta[r, z, k]. The E step sets
    P(z | ratings) in proportion to pi[z] times the product of those chances, and the M step counts with these weights.

    Args:
        ratings: A file or table: long (`item, rater, rating`), wide, the release's, or a rating tool's export.
        item: The column that names the item, if its heading does not say so. Several make one id together.
        rater: The same for the rater.
        rating: The columns that hold ratings, or a pattern such as `Q*`.
        layout: `long`, `raters-in-columns` or `raters-in-rows`, if the columns leave that open.
        levels: The scale, lowest first. MBTI levels and numbers need none.
        trait: Which to fit, if there are several.
        max_iter: The most iterations.
        tol: Stop once the log-likelihood *per item* changes by less, so the rule does not tighten with size.
        smoothing: Added to every count. The default only keeps zeros out; 1 suits raters with few ratings each.

    Returns: A `Fit`, whose soft label is the expected true level, from 0 for the lowest to 1 for the highest.
    Source: Dawid and Skene (1979).

    >>> ratings = pd.DataFrame({"item": list("wxyz"), "ann": [1, 2, 3, 4], "bo": [1, 3, 2, 4], "cy": [2, 1, 4, 4]})
    >>> mbtilib.dawid_skene(ratings).posteriors.shape
    (4, 4)
    """
    check_settings(max_iter, tol)
    if not 0 <= smoothing < np.inf:
        raise InputError(f"smoothing must be 0 or more; it is {smoothing}.")
    panel = one_panel(ratings, levels, trait, Columns(item, rater, rating, layout))
    patterns = find_patterns(panel)
    check_size(patterns, patterns.n_levels)
    warn_if_weak(panel, patterns)
    posteriors = patterns.votes / patterns.counts.sum(axis=1)[:, None]
    history = []
    previous = -np.inf
    for iteration in range(1, max_iter + 1):
        priors, confusion = m_step(patterns, posteriors, smoothing)
        posteriors, likelihood = e_step(patterns, priors, confusion)
        change = abs(likelihood - previous)
        previous = likelihood
        history.append((iteration, change, likelihood))
        if change < tol:
            break
    values = np.linspace(0, 1, patterns.n_levels)
    below = posteriors.cumsum(axis=1)
    if len(values) == 1:
        values += 0.5  # a scale with one level has no direction
    low, high = (values[(below >= share).argmax(axis=1)] for share in (0.025, 0.975))
    soft = (posteriors @ values).clip(0, 1)
    fit = Fit(
        method="dawid-skene",
        converged=change < tol,
        priors=pd.Series(priors, pd.Index(panel.levels, name="class")),
        history=pd.DataFrame(history, columns=["iteration", "change", "log_likelihood"]),
        _panel=panel,
        _patterns=patterns,
        _confusion=confusion,
        _posteriors=posteriors,
        _labels=pd.DataFrame({"soft_label": soft, "low": np.minimum(low, soft), "high": np.maximum(high, soft)}),
        _values=values,
    )
    return warn_if_unconverged(fit, tol)


def e_step(patterns: Patterns, priors: np.ndarray, confusion: np.ndarray) -> tuple[np.ndarray, float]:
    """Bayes' rule in log space: each pattern's posteriors, and the mean log-likelihood of an item."""
    log_priors = np.log(np.maximum(priors, np.finfo(float).tiny))
    posteriors, likelihoods = normalise(patterns.log_likelihood(confusion), log_priors)
    return posteriors, float(patterns.mean(likelihoods))


def m_step(patterns: Patterns, posteriors: np.ndarray, smoothing: float) -> tuple[np.ndarray, np.ndarray]:
    """Counting, with each item shared out among the classes: the priors and `confusion[rater, class, level]`."""
    classes = patterns.weights @ posteriors + smoothing
    return classes / classes.sum(), to_confusion(patterns.tally(posteriors) + smoothing)
