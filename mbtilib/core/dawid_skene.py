"""The model of Dawid and Skene (1979), fitted by expectation-maximisation (EM).

Each item has one true level z, which is hidden. A share pi[z] of the items has each level, and rater r gives level k to
such an item with the probability theta[r, z, k]. The table theta[r] is that rater's confusion matrix. EM starts from
each item's shares of the votes, and then repeats two steps, neither of which can lower the likelihood:

    E step:  q[i, z]        is in proportion to  pi[z] * the product over i's ratings (r, k) of theta[r, z, k]
    M step:  pi[z]          is in proportion to  the sum over all items of q[i, z]
             theta[r, z, k] is in proportion to  the sum of q[i, z] over the items to which r gave k

The soft label is the expected true level, with the levels spread evenly from 0 to 1.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from mbtilib.core.fit import Fit
from mbtilib.core.panel import Panel
from mbtilib.core.patterns import Patterns, to_confusion


def fit(panel: Panel, *, max_iter: int, tol: float, smoothing: float, after_each: Callable[[], None]) -> Fit:
    """Iterate until the log-likelihood of an item changes by less than `tol`. `smoothing` is added to every count."""
    patterns = panel.patterns
    posteriors = patterns.votes / patterns.counts.sum(axis=1)[:, None]
    history = []
    previous = -np.inf
    for iteration in range(1, max_iter + 1):
        priors, confusion = m_step(patterns, posteriors, smoothing)
        posteriors, likelihood = e_step(patterns, priors, confusion)
        change = abs(likelihood - previous)
        previous = likelihood
        history.append((iteration, change, likelihood))
        after_each()
        if change < tol:
            break

    values = patterns.positions
    below = posteriors.cumsum(axis=1)
    low = values[(below >= 0.025).argmax(axis=1)]
    high = values[(below >= 0.975).argmax(axis=1)]
    soft = (posteriors @ values).clip(0, 1)
    return Fit(
        method="dawid-skene",
        converged=change < tol,
        priors=pd.Series(priors, pd.Index(panel.levels, name="class")),
        history=pd.DataFrame(history, columns=["iteration", "change", "log_likelihood"]),
        panel=panel,
        _confusion=confusion,
        _posteriors=posteriors,
        _labels=pd.DataFrame({"soft_label": soft, "low": np.minimum(low, soft), "high": np.maximum(high, soft)}),
        _values=values,
    )


def e_step(patterns: Patterns, priors: np.ndarray, confusion: np.ndarray) -> tuple[np.ndarray, float]:
    """Bayes' rule in log space: each pattern's posteriors, and the mean log-likelihood of an item."""
    posteriors, likelihoods = patterns.posteriors(confusion, priors)
    return posteriors, float(patterns.mean(likelihoods))


def m_step(patterns: Patterns, posteriors: np.ndarray, smoothing: float) -> tuple[np.ndarray, np.ndarray]:
    """Counting, with each item shared out among the classes: the priors and `confusion[rater, class, level]`."""
    classes = patterns.weights @ posteriors + smoothing
    return classes / classes.sum(), to_confusion(patterns.tally(posteriors) + smoothing)
