"""The graded response model (Samejima 1969): each item has a continuous trait, which raters cut into levels.

An item's trait t is drawn from a population with a mean of 0 and an SD of 1. Each rater has a threshold between each
pair of neighbouring levels, and a slope (the discrimination) that says how sharply they tell traits apart:

    P(rater r gives a level above k | t) = expit(slope[r] * (t - threshold[r, k]))

On a grid of values of t, this is Dawid and Skene's model with the grid's points as classes, and with confusion matrices
that follow from the slopes and thresholds. So the E step is the same. The M step has no closed form, and its expected
counts instead give the gradient to an optimiser. The soft label is the rating expected from the average rater.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np
import pandas as pd
import scipy
from scipy.special import expit, logit

from mbtilib.core.fit import Fit
from mbtilib.core.panel import Panel
from mbtilib.core.patterns import Patterns

Population = Literal["normal", "uniform", "bimodal", "two types"]
POPULATIONS: tuple[Population, ...] = ("normal", "uniform", "bimodal", "two types")
NODES = np.linspace(-4, 4, 65)  # the trait is integrated over this grid
# Weak normal priors keep a rater with few ratings, or an unused level, finite. They centre on the pooled ratings.
TYPICAL_SLOPE = 1.7
PRIOR_SD = 1.5


def fit(panel: Panel, *, max_iter: int, tol: float, population: Population, after_each: Callable[[], None]) -> Fit:
    """Maximise the penalised marginal likelihood, until it changes by less than the share `tol`."""
    patterns = panel.patterns
    priors = density(population)
    start = _start(patterns)
    posteriors = np.empty((len(patterns.weights), len(NODES)))
    losses = []

    def record(intermediate_result: scipy.optimize.OptimizeResult) -> None:
        losses.append(intermediate_result.fun)
        after_each()

    found = scipy.optimize.minimize(
        _loss,
        start.ravel(),
        (start, patterns, priors, posteriors),
        method="L-BFGS-B",
        jac=True,
        bounds=[(value - 8, value + 8) for value in start.ravel()],
        callback=record,
        options={"maxiter": max_iter, "ftol": tol, "gtol": 0},
    )
    slopes, cuts = _unpack(found.x.reshape(start.shape))
    confusion = _level_chances(above(NODES, slopes, cuts))
    posteriors, _ = patterns.posteriors(confusion, priors, posteriors)
    values = expected_rating(NODES, slopes, cuts, np.diff(patterns.positions))
    low, high = _quantile(posteriors, 0.025), _quantile(posteriors, 0.975)
    labels = {
        "soft_label": posteriors @ values,
        "low": np.interp(low, NODES, values),
        "high": np.interp(high, NODES, values),
        "score": posteriors @ NODES,
        "score_low": low,
        "score_high": high,
    }
    raters = pd.DataFrame(cuts, panel.raters.rename("rater"), [f"above {level}" for level in panel.levels[:-1]])
    raters.insert(0, "discrimination", slopes)
    history = pd.DataFrame({"iteration": np.arange(len(losses)) + 1, "change": np.abs(np.diff([np.inf, *losses]))})
    return Fit(
        method="graded",
        converged=bool(tol) and found.status != 1,  # status 2 is a line search with nothing left to gain
        priors=pd.Series(priors, pd.Index(NODES, name="class")),
        history=history.assign(penalised_loss=losses),
        panel=panel,
        _confusion=confusion,
        _posteriors=posteriors,
        _labels=pd.DataFrame(labels),
        _values=values,
        raters=raters,
    )


def density(population: Population) -> np.ndarray:
    """The share of the population at each node. Every shape has a mean of 0 and an SD of about 1."""
    if population == "uniform":
        weights = (np.abs(NODES) < 1.7).astype(float)
    else:  # two normal curves, at -mode and +mode
        mode = {"normal": 0.0, "bimodal": 0.85, "two types": 0.98}[population]
        variance = 1 - mode**2
        weights = np.exp(-((NODES + mode) ** 2) / (2 * variance)) + np.exp(-((NODES - mode) ** 2) / (2 * variance))
    weights += 1e-12
    return weights / np.sum(weights)


def above(traits: np.ndarray, slopes: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """The chance of a rating above each threshold, as `[rater, trait, threshold]`."""
    return expit(slopes[:, None, None] * (traits[:, None] - cuts[:, None, :]))


def expected_rating(
    traits: np.ndarray, slopes: np.ndarray, cuts: np.ndarray, gaps: np.ndarray | None = None
) -> np.ndarray:
    """The average rater's, from 0 to 1. The `gaps` between the levels are even by default."""
    return np.average(above(traits, slopes, cuts).mean(axis=0), axis=1, weights=gaps)


def _level_chances(higher: np.ndarray) -> np.ndarray:
    return np.maximum(-np.diff(higher, axis=2, prepend=1, append=0), 1e-15)


def _unpack(parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A rater's row is the log discrimination, the first threshold, and the log of each gap to the next."""
    slopes = np.exp(parameters[:, 0])
    steps = np.column_stack([parameters[:, 1], np.exp(parameters[:, 2:])])
    return slopes, steps.cumsum(axis=1)


def _start(patterns: Patterns) -> np.ndarray:
    used = patterns.weights @ patterns.votes + 0.5
    cuts = logit(used.cumsum()[:-1] / used.sum()) * np.hypot(1 / TYPICAL_SLOPE, 1 / 1.7)
    return np.tile([np.log(TYPICAL_SLOPE), cuts[0], *np.log(np.diff(cuts))], (patterns.n_raters, 1))


def _loss(
    flat: np.ndarray, start: np.ndarray, patterns: Patterns, priors: np.ndarray, out: np.ndarray | None
) -> tuple[float, np.ndarray]:
    """The negative log posterior per item, and its gradient, which is that of EM's expected counts."""
    parameters = flat.reshape(start.shape)
    slopes, cuts = _unpack(parameters)
    higher = above(NODES, slopes, cuts)
    chances = _level_chances(higher)
    posteriors, likelihoods = patterns.posteriors(chances, priors, out)
    pull = np.diff(patterns.tally(posteriors) / chances, axis=2) * higher * (1 - higher) * slopes[:, None, None]
    by_slope = (pull * (NODES[:, None] - cuts[:, None, :])).sum(axis=(1, 2))
    by_cut = -pull.sum(axis=1)[:, ::-1].cumsum(axis=1)[:, ::-1]  # moving a threshold moves all those above it
    gradient = np.column_stack([by_slope, by_cut[:, 0], by_cut[:, 1:] * np.diff(cuts, axis=1)])
    distance = (parameters - start) / PRIOR_SD
    items = len(patterns.of_item)
    loss = (distance**2).sum() / 2 - patterns.weights @ likelihoods
    return loss / items, (distance / PRIOR_SD - gradient).ravel() / items


def _quantile(posteriors: np.ndarray, share: float) -> np.ndarray:
    """The point with this share of each posterior below it, if each node's share is spread evenly around the node."""
    below = posteriors.cumsum(axis=1)
    rows = np.arange(len(posteriors))
    node = (below >= share).argmax(axis=1)
    beyond = (below[rows, node] - share) / posteriors[rows, node]  # the part of that node's share above the point
    return NODES[node] + (0.5 - beyond) * (NODES[1] - NODES[0])
