"""The EM of lesson 4, in which each of the paper's departures from the textbook is a setting.

It is here and not in the lesson because its steps are the answers to the exercises of lesson 3. Throughout, `x` is an
array of users by raters with levels from 0 to 3, and `q` holds each user's posterior of the second pole.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import expit, logit

Start = tuple[float, np.ndarray, np.ndarray]  # the first prior, confusion matrices and posteriors

_LEVELS = 4
_MOST_ITERATIONS = 10_000


def vote_start(x: np.ndarray) -> Start:
    """The textbook's start, from the share of each user's raters who chose the second pole."""
    q = (x >= _LEVELS / 2).mean(axis=1)
    return q.mean(), _m_step(x, q), q


def em(
    x: np.ndarray,
    start: Callable[[np.ndarray], Start] = vote_start,
    prior_rule: Callable[[np.ndarray], float] = np.mean,
    tol: float = 1e-8,
) -> np.ndarray:
    """The posteriors at which EM stops. As in the release, the last iteration updates the prior and not the raters."""
    prior, theta, previous = start(x)
    for _ in range(_MOST_ITERATIONS):
        q = _e_step(x, prior, theta)
        prior = prior_rule(q)
        if np.abs(q - previous).max() < tol:
            break
        theta, previous = _m_step(x, q), q
    return _e_step(x, prior, theta)


def _e_step(x: np.ndarray, prior: float, theta: np.ndarray) -> np.ndarray:
    logs = np.log(np.maximum(theta, 1e-300))  # the logarithm of 0 does not exist
    evidence = logs[:, 1] - logs[:, 0]  # raters by levels
    raters = np.arange(x.shape[1])
    return expit(logit(prior) + evidence[raters, x].sum(axis=1))


def _m_step(x: np.ndarray, q: np.ndarray) -> np.ndarray:
    """The confusion matrices, as raters by poles by levels."""
    weights = np.column_stack([1 - q, q])
    gave = np.eye(_LEVELS)[x.T]  # raters by users by levels
    return (weights / weights.sum(axis=0)).T @ gave
