"""The graded response model (Samejima 1969): each item has a continuous trait, which raters cut into levels.

Rater `r` gives a level above `k` with probability `expit(discrimination[r] * (trait - threshold[r, k]))`.
"""

from typing import Literal

import numpy as np
import pandas as pd
from scipy.optimize import OptimizeResult, minimize
from scipy.special import expit, logit

from mbtilib.errors import InputError, unknown
from mbtilib.labels.fit import Fit, check_settings, check_size, warn_if_unconverged, warn_if_weak
from mbtilib.labels.patterns import Patterns, find_patterns, normalise
from mbtilib.sources.columns import Names
from mbtilib.sources.layouts import Columns
from mbtilib.sources.levels import Levels
from mbtilib.sources.ratings import Panel, one_panel
from mbtilib.sources.tables import Source

Population = Literal["normal", "uniform", "bimodal", "two types"]
POPULATIONS: tuple[Population, ...] = ("normal", "uniform", "bimodal", "two types")
NODES = np.linspace(-4, 4, 65)  # the trait is integrated over this grid
# Weak normal priors keep a rater with few ratings, or an unused level, finite. They centre on the pooled ratings.
TYPICAL_SLOPE = 1.7
PRIOR_SD = 1.5


def graded_response(
    ratings: Source | Panel,
    *,
    levels: Levels = None,
    item: Names = None,
    rater: Names = None,
    rating: Names = None,
    layout: str | None = None,
    trait: str | None = None,
    max_iter: int = 2000,
    tol: float = 1e-10,
    population: Population = "normal",
) -> Fit:
    """Fit the graded response model by maximising its penalised marginal likelihood.

    Args:
        ratings: A file or table: long (`item, rater, rating`), wide, the release's, or a rating tool's export.
        item: The column that names the item, if its heading does not say so. Several make one id together.
        rater: The same for the rater.
        rating: The columns that hold ratings, or a pattern such as `Q*`.
        layout: `long`, `raters-in-columns` or `raters-in-rows`, if the columns leave that open.
        levels: The scale, lowest first. MBTI levels and numbers need none.
        trait: Which to fit, if there are several.
        max_iter: The most iterations.
        tol: Stop once the likelihood changes by less than this share.
        population: The assumed shape of the trait: `normal`, `uniform`, `bimodal` or `two types`.

    Returns: A `Fit`. Its `score` is the trait's posterior mean, in SDs. Its soft label is the rating expected from the
        average rater, from 0 for the lowest level to 1 for the highest. Both have 95% posterior intervals, which take
        the raters' fitted parameters as known. They hold on average, and too seldom for the most extreme items.
    Source: Samejima (1969).

    >>> ratings = pd.DataFrame({"item": list("wxyz"), "ann": [1, 2, 3, 4], "bo": [1, 3, 2, 4], "cy": [2, 1, 4, 4]})
    >>> mbtilib.graded_response(ratings).table["soft_label"].is_monotonic_increasing
    True
    """
    check_settings(max_iter, tol)
    priors = density(population)
    panel = one_panel(ratings, levels, trait, Columns(item, rater, rating, layout))
    panel.need_order("The graded model")
    if len(panel.levels) < 2:
        raise InputError(f"Every rating is {panel.levels[0]}. Give the whole scale, lowest first, with --levels.")
    patterns = find_patterns(panel)
    check_size(patterns, len(NODES))
    warn_if_weak(panel, patterns)
    start = _start(patterns)
    losses = []

    def record(intermediate_result: OptimizeResult) -> None:
        losses.append(intermediate_result.fun)

    options = {"maxiter": max_iter, "ftol": tol, "gtol": 0}
    bounds = [(value - 8, value + 8) for value in start.ravel()]
    arguments = start, patterns, priors
    found = minimize(_loss, start.ravel(), arguments, "L-BFGS-B", True, bounds=bounds, callback=record, options=options)
    slopes, cuts = _unpack(found.x.reshape(start.shape))
    confusion = _level_chances(above(NODES, slopes, cuts))
    posteriors, _ = normalise(patterns.log_likelihood(confusion), np.log(priors))
    values = expected_rating(NODES, slopes, cuts)
    low, high = _quantiles(posteriors)
    labels = {"soft_label": posteriors @ values, "low": np.interp(low, NODES, values)}
    labels |= {
        "high": np.interp(high, NODES, values),
        "score": posteriors @ NODES,
        "score_low": low,
        "score_high": high,
    }
    raters = pd.DataFrame(cuts, panel.raters.rename("rater"), [f"above {level}" for level in panel.levels[:-1]])
    raters.insert(0, "discrimination", slopes)
    history = pd.DataFrame({"iteration": np.arange(len(losses)) + 1, "change": np.abs(np.diff([np.inf, *losses]))})
    fit = Fit(
        method="graded",
        converged=bool(tol) and found.status != 1,  # status 2 is a line search with nothing left to gain
        priors=pd.Series(priors, pd.Index(NODES, name="class")),
        history=history.assign(penalised_loss=losses),
        _panel=panel,
        _patterns=patterns,
        _confusion=confusion,
        _posteriors=posteriors,
        _labels=pd.DataFrame(labels),
        _values=values,
        raters=raters,
    )
    return warn_if_unconverged(fit, tol)


def density(population: Population) -> np.ndarray:
    """The share of the population at each node. Every shape has a mean of 0 and an SD of about 1."""
    if population not in POPULATIONS:
        raise unknown("population", population, POPULATIONS)
    mode = {"bimodal": 0.85, "two types": 0.98}.get(population, 0.0)
    weights = np.exp(-((NODES - [[-mode], [mode]]) ** 2) / (2 * (1 - mode**2))).sum(axis=0)
    weights = (np.abs(NODES) < 1.7 if population == "uniform" else weights) + 1e-12
    return weights / np.sum(weights)


def above(traits: np.ndarray, slopes: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """The chance of a rating above each threshold, as `[rater, trait, threshold]`."""
    return expit(slopes[:, None, None] * (traits[:, None] - cuts[:, None, :]))


def expected_rating(traits: np.ndarray, slopes: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    return above(traits, slopes, cuts).mean(axis=(0, 2))


def _level_chances(higher: np.ndarray) -> np.ndarray:
    return np.maximum(-np.diff(higher, axis=2, prepend=1, append=0), 1e-15)


def _unpack(parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A rater's row is the log discrimination, the first threshold, and the log of each gap to the next."""
    return np.exp(parameters[:, 0]), np.column_stack([parameters[:, 1], np.exp(parameters[:, 2:])]).cumsum(axis=1)


def _start(patterns: Patterns) -> np.ndarray:
    used = patterns.weights @ patterns.votes + 0.5
    cuts = logit(used.cumsum()[:-1] / used.sum()) * np.hypot(1 / TYPICAL_SLOPE, 1 / 1.7)
    return np.tile([np.log(TYPICAL_SLOPE), cuts[0], *np.log(np.diff(cuts))], (patterns.n_raters, 1))


def _loss(flat: np.ndarray, start: np.ndarray, patterns: Patterns, priors: np.ndarray) -> tuple[float, np.ndarray]:
    """The negative log posterior per item, and its gradient, which is that of EM's expected counts."""
    parameters = flat.reshape(start.shape)
    slopes, cuts = _unpack(parameters)
    higher = above(NODES, slopes, cuts)
    chances = _level_chances(higher)
    posteriors, likelihoods = normalise(patterns.log_likelihood(chances), np.log(priors))
    pull = np.diff(patterns.tally(posteriors) / chances, axis=2) * higher * (1 - higher) * slopes[:, None, None]
    by_slope = (pull * (NODES[:, None] - cuts[:, None, :])).sum(axis=(1, 2))
    by_cut = -pull.sum(axis=1)[:, ::-1].cumsum(axis=1)[:, ::-1]  # moving a threshold moves all those above it
    gradient = np.column_stack([by_slope, by_cut[:, 0], by_cut[:, 1:] * np.diff(cuts, axis=1)])
    distance = (parameters - start) / PRIOR_SD
    items = len(patterns.of_item)
    loss = (distance**2).sum() / 2 - patterns.weights @ likelihoods
    return loss / items, (distance / PRIOR_SD - gradient).ravel() / items


def _quantiles(posteriors: np.ndarray) -> list[np.ndarray]:
    """The 2.5% and 97.5% points, with each node's share spread evenly around it."""
    below = posteriors.cumsum(axis=1)
    rows = np.arange(len(posteriors))
    limits = []
    for share in 0.025, 0.975:
        node = (below >= share).argmax(axis=1)
        limits.append(
            NODES[node] + (0.5 - (below[rows, node] - share) / posteriors[rows, node]) * (NODES[1] - NODES[0])
        )
    return limits
