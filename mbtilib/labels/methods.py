"""The soft-label methods: `softlabels` for a table of labels, and a function for each model that returns its fit."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from mbtilib.caller import option, progress_counter
from mbtilib.core import dawid_skene as dawid_skene_model
from mbtilib.core import graded as graded_model
from mbtilib.core import paper_em as paper_model
from mbtilib.core.fit import Fit
from mbtilib.core.graded import POPULATIONS, Population
from mbtilib.core.panel import Panel
from mbtilib.core.paper_em import RELEASE_TOLERANCE
from mbtilib.core.vote import by_class, vote
from mbtilib.errors import InputError, check_known, unknown, warn
from mbtilib.labels import checks
from mbtilib.labels.panels import Levels, Names, Ratings, Scale, one_panel, panels_of


def softlabels(
    ratings: Ratings,
    *,
    method: str = "vote",
    levels: Levels = None,
    scale: Scale = None,
    unordered: bool = False,
    item: Names = None,
    rater: Names = None,
    rating: Names = None,
    layout: str | None = None,
    trait_column: str | None = None,
    no_header: bool = False,
    repeats: str | None = None,
    max_iter: int | None = None,
    tol: float | None = None,
) -> pd.DataFrame:
    """Turn several raters' ratings into a soft and a hard label for each item and trait.

    A soft label says where an item lies on the scale, from 0 for the lowest level to 1 for the highest. A hard label
    says which half of the scale most of its raters chose.

    Parameters
    ----------
    ratings : path, list of paths, DataFrame or array-like of shape (n_items, n_raters)
        The ratings. An array has a row for each item and a column for each rater, with NaN for a missing rating. A
        file or DataFrame may be long (`item, rater, rating`), wide, the MbtiBench release, or a rating tool's export.
        A list of files is read as one table, with a file for each rater unless a column names the raters.
    method : {"vote", "graded", "dawid-skene", "paper"}, default "vote"
        How to combine the ratings. `vote` takes their mean, and the others fit the models under See Also. Choose
        `graded` if some raters are harsher than others, and `paper` to match MbtiBench's labels.
    levels : list or str, optional
        The points of the rating scale, lowest first. MBTI ratings such as `E+` need none.
    scale : (low, high), or a dict of those by trait, optional
        The ends of a numeric scale, such as `(1, 5)`. They are needed unless the ratings leave no doubt about them.
    unordered : bool, default False
        If true, the levels are categories with no order, even if they are numbers or you have listed them.
    item, rater : str or list of str, optional
        The columns that name the item and the rater, if their headings do not say so. Several make one id together.
        `item="row"` numbers the rows, and `rater="none"` says that the raters have no names.
    rating : str or list of str, optional
        The columns that hold ratings, or a pattern such as `Q*`.
    layout : {"long", "raters-in-columns", "raters-in-rows", "levels-in-columns"}, optional
        How the table is laid out, if its headings and the other arguments leave that open.
    trait_column : str, optional
        The column that says which trait a row is about, if it is not headed `trait`.
    no_header : bool, default False
        If true, the first row holds data, and the columns are named 1, 2, and so on.
    repeats : {"all", "first", "last"}, optional
        Which ratings count if a rater has rated an item more than once. By default, that stops the reading.
    max_iter : int, optional
        The most iterations. The default is the method's own.
    tol : float, optional
        The stopping tolerance. The default is the method's own.

    Returns
    -------
    DataFrame
        The columns `item, trait, soft_label, hard_label`, and an interval where the method gives one. For levels with
        no order, `vote` and `dawid-skene` give a column `prob_LEVEL` for each level in place of the soft label.
        `attrs["report"]` says what was fitted and how it ended.

    Raises
    ------
    InputError
        If the ratings cannot be read or a column needs naming, if the ends of a numeric scale are in doubt, or if the
        method needs an order that the levels lack.

    Warns
    -----
    DataWarning
        If the ratings are too few or too alike for the model, or if the paper's method strays from them.

    See Also
    --------
    paper_em, dawid_skene, graded_response : The three models, with their fitted parameters.
    agreement : Whether the raters agree well enough for labels to mean much.

    Examples
    --------
    >>> ratings = pd.DataFrame({"item": list("wxyz"), "r1": [1, 2, 3, 4], "r2": [1, 3, 2, 4], "r3": [2, 1, 4, 4]})
    >>> mbtilib.softlabels(ratings)["hard_label"].tolist()
    ['low', 'low', 'high', 'high']
    """
    check_known("method", method, [VOTE, *METHODS])
    settings = {name: value for name, value in {"max_iter": max_iter, "tol": tol}.items() if value is not None}
    if settings and method == VOTE:
        warn(f"The method vote fits nothing, so {option(next(iter(settings)))} has no effect. See {option('method')}.")
    columns: dict[str, Any] = {"item": item, "rater": rater, "rating": rating, "trait_column": trait_column}
    columns |= {"layout": layout, "no_header": no_header, "repeats": repeats}
    panels = panels_of(ratings, levels, scale=scale, unordered=unordered, **columns)
    tables, reports = zip(*(_labelled(panel, method, settings) for panel in panels.values()), strict=True)
    table = pd.concat(tables, ignore_index=True)
    table.attrs["report"] = "\n".join(reports)
    return table


def paper_em(
    ratings: Ratings,
    *,
    levels: Levels = None,
    scale: Scale = None,
    item: Names = None,
    rater: Names = None,
    rating: Names = None,
    layout: str | None = None,
    trait_column: str | None = None,
    no_header: bool = False,
    repeats: str | None = None,
    trait: str | None = None,
    max_iter: int = 10_000,
    tol: float = RELEASE_TOLERANCE,
) -> Fit:
    """Fit the paper's method, for any raters and any ordered scale. The defaults give the released labels.

    Each item belongs to one of two hidden poles: the lower half of the scale or the upper half. A neutral midpoint
    starts as half of each. Expectation-maximisation (EM) estimates each item's pole along with each rater's habits.
    The items are then ranked by how sure the model is, and their ranks become the soft labels.

    Parameters
    ----------
    ratings : path, list of paths, DataFrame or array-like of shape (n_items, n_raters)
        The ratings. An array has a row for each item and a column for each rater, with NaN for a missing rating. A
        file or DataFrame may be long (`item, rater, rating`), wide, the MbtiBench release, or a rating tool's export.
        A list of files is read as one table, with a file for each rater unless a column names the raters.
    levels : list or str, optional
        The points of the rating scale, lowest first. MBTI ratings such as `E+` need none.
    scale : (low, high), or a dict of those by trait, optional
        The ends of a numeric scale, such as `(1, 5)`. They are needed unless the ratings leave no doubt about them.
    item, rater : str or list of str, optional
        The columns that name the item and the rater, if their headings do not say so. Several make one id together.
        `item="row"` numbers the rows, and `rater="none"` says that the raters have no names.
    rating : str or list of str, optional
        The columns that hold ratings, or a pattern such as `Q*`.
    layout : {"long", "raters-in-columns", "raters-in-rows", "levels-in-columns"}, optional
        How the table is laid out, if its headings and the other arguments leave that open.
    trait_column : str, optional
        The column that says which trait a row is about, if it is not headed `trait`.
    no_header : bool, default False
        If true, the first row holds data, and the columns are named 1, 2, and so on.
    repeats : {"all", "first", "last"}, optional
        Which ratings count if a rater has rated an item more than once. By default, that stops the reading.
    trait : str, optional
        The trait to fit, if the ratings cover several.
    max_iter : int, default 10000
        The most iterations. Each is an E step, followed by an M step unless it is the last.
    tol : float, default 0.1
        EM stops once no item's probability moves by this much. The paper's 0.1 stops well before it has converged.

    Returns
    -------
    Fit
        The fitted model. The soft labels in its `table` run from 0 for the first pole to 1 for the second.

    Raises
    ------
    InputError
        If the ratings cannot be read, if their levels have no order or their scale's ends are in doubt, or if they
        cover several traits and none is named.

    Warns
    -----
    DataWarning
        If the labels are out of order with the ratings or far from their mean, or if the ratings are too few or too
        alike for the model.

    References
    ----------
    Algorithm 1 of Li et al. (2024), arXiv:2412.12510. The equations are in `mbtilib.core.paper_em`.

    Examples
    --------
    >>> ratings = pd.DataFrame({"item": list("wxyz"), "r1": [1, 2, 3, 4], "r2": [1, 3, 2, 4], "r3": [2, 1, 4, 4]})
    >>> mbtilib.paper_em(ratings).table["hard_label"].tolist()
    ['low', 'low', 'high', 'high']
    """
    checks.check_settings(max_iter, tol)
    columns: dict[str, Any] = {"item": item, "rater": rater, "rating": rating, "trait_column": trait_column}
    columns |= {"layout": layout, "no_header": no_header, "repeats": repeats}
    panel = one_panel(ratings, levels, trait, scale=scale, **columns)
    checks.check_order(panel, "The paper's method")
    panel.check_ends()
    checks.check_support(panel)
    fit = paper_model.fit(panel, max_iter=max_iter, tol=tol)
    if panel is not ratings:  # the study fits its own panels many times over, and reports on this itself
        checks.warn_if_astray(fit)
    checks.warn_if_unconverged(fit, tol)
    return fit


def dawid_skene(
    ratings: Ratings,
    *,
    levels: Levels = None,
    scale: Scale = None,
    unordered: bool = False,
    item: Names = None,
    rater: Names = None,
    rating: Names = None,
    layout: str | None = None,
    trait_column: str | None = None,
    no_header: bool = False,
    repeats: str | None = None,
    trait: str | None = None,
    max_iter: int = 2000,
    tol: float = 1e-6,
    smoothing: float = 1e-6,
) -> Fit:
    """Fit Dawid and Skene's model, in which each item has one true level and each rater errs in their own way.

    The model is fitted by expectation-maximisation (EM). The levels need no order.

    Parameters
    ----------
    ratings : path, list of paths, DataFrame or array-like of shape (n_items, n_raters)
        The ratings. An array has a row for each item and a column for each rater, with NaN for a missing rating. A
        file or DataFrame may be long (`item, rater, rating`), wide, the MbtiBench release, or a rating tool's export.
        A list of files is read as one table, with a file for each rater unless a column names the raters.
    levels : list or str, optional
        The points of the rating scale, lowest first. MBTI ratings such as `E+` need none.
    scale : (low, high), or a dict of those by trait, optional
        The ends of a numeric scale, such as `(1, 5)`. They are needed unless the ratings leave no doubt about them.
    unordered : bool, default False
        If true, the levels are categories with no order, even if they are numbers or you have listed them.
    item, rater : str or list of str, optional
        The columns that name the item and the rater, if their headings do not say so. Several make one id together.
        `item="row"` numbers the rows, and `rater="none"` says that the raters have no names.
    rating : str or list of str, optional
        The columns that hold ratings, or a pattern such as `Q*`.
    layout : {"long", "raters-in-columns", "raters-in-rows", "levels-in-columns"}, optional
        How the table is laid out, if its headings and the other arguments leave that open.
    trait_column : str, optional
        The column that says which trait a row is about, if it is not headed `trait`.
    no_header : bool, default False
        If true, the first row holds data, and the columns are named 1, 2, and so on.
    repeats : {"all", "first", "last"}, optional
        Which ratings count if a rater has rated an item more than once. By default, that stops the reading.
    trait : str, optional
        The trait to fit, if the ratings cover several.
    max_iter : int, default 2000
        The most iterations.
    tol : float, default 1e-6
        EM stops once the log-likelihood per item changes by less than this, so the rule is no stricter for large data.
    smoothing : float, default 1e-6
        This is added to every count. The default only keeps zeros out, and 1 suits raters with few ratings each.

    Returns
    -------
    Fit
        The fitted model. Its soft label is the expected true level, from 0 for the lowest level to 1 for the highest.

    Raises
    ------
    InputError
        If the ratings cannot be read, if they cover several traits and none is named, or if a setting is out of range.

    Warns
    -----
    DataWarning
        If the ratings are too few or too alike for the model, or if EM has not converged after `max_iter` iterations.

    References
    ----------
    Dawid and Skene (1979). The equations are in `mbtilib.core.dawid_skene`.

    Examples
    --------
    >>> ratings = pd.DataFrame({"item": list("wxyz"), "r1": [1, 2, 3, 4], "r2": [1, 3, 2, 4], "r3": [2, 1, 4, 4]})
    >>> mbtilib.dawid_skene(ratings).posteriors.shape
    (4, 4)
    >>> mbtilib.dawid_skene(np.array([[0, 0, 1], [1, np.nan, 1], [0, 0, 0]])).table["hard_label"].tolist()
    ['low', 'high', 'low']
    """
    checks.check_settings(max_iter, tol)
    if not 0 <= smoothing < np.inf:
        raise InputError(f"smoothing must be 0 or more; it is {smoothing}.")
    columns: dict[str, Any] = {"item": item, "rater": rater, "rating": rating, "trait_column": trait_column}
    columns |= {"layout": layout, "no_header": no_header, "repeats": repeats}
    panel = one_panel(ratings, levels, trait, scale=scale, unordered=unordered, **columns)
    checks.check_size(panel.patterns, len(panel.levels))
    checks.check_support(panel)
    count_one = progress_counter(None, f"Fitting {panel.trait}")
    fit = dawid_skene_model.fit(panel, max_iter=max_iter, tol=tol, smoothing=smoothing, after_each=count_one)
    checks.warn_if_unconverged(fit, tol)
    return fit


def graded_response(
    ratings: Ratings,
    *,
    levels: Levels = None,
    scale: Scale = None,
    item: Names = None,
    rater: Names = None,
    rating: Names = None,
    layout: str | None = None,
    trait_column: str | None = None,
    no_header: bool = False,
    repeats: str | None = None,
    trait: str | None = None,
    max_iter: int = 2000,
    tol: float = 1e-10,
    population: Population = "normal",
) -> Fit:
    """Fit the graded response model, in which each item has a continuous trait that raters cut into levels.

    Parameters
    ----------
    ratings : path, list of paths, DataFrame or array-like of shape (n_items, n_raters)
        The ratings. An array has a row for each item and a column for each rater, with NaN for a missing rating. A
        file or DataFrame may be long (`item, rater, rating`), wide, the MbtiBench release, or a rating tool's export.
        A list of files is read as one table, with a file for each rater unless a column names the raters.
    levels : list or str, optional
        The points of the rating scale, lowest first. MBTI ratings such as `E+` need none.
    scale : (low, high), or a dict of those by trait, optional
        The ends of a numeric scale, such as `(1, 5)`. They are needed unless the ratings leave no doubt about them.
    item, rater : str or list of str, optional
        The columns that name the item and the rater, if their headings do not say so. Several make one id together.
        `item="row"` numbers the rows, and `rater="none"` says that the raters have no names.
    rating : str or list of str, optional
        The columns that hold ratings, or a pattern such as `Q*`.
    layout : {"long", "raters-in-columns", "raters-in-rows", "levels-in-columns"}, optional
        How the table is laid out, if its headings and the other arguments leave that open.
    trait_column : str, optional
        The column that says which trait a row is about, if it is not headed `trait`.
    no_header : bool, default False
        If true, the first row holds data, and the columns are named 1, 2, and so on.
    repeats : {"all", "first", "last"}, optional
        Which ratings count if a rater has rated an item more than once. By default, that stops the reading.
    trait : str, optional
        The trait to fit, if the ratings cover several.
    max_iter : int, default 2000
        The most iterations.
    tol : float, default 1e-10
        The search stops once the penalised likelihood changes by less than this share of itself.
    population : {"normal", "uniform", "bimodal", "two types"}, default "normal"
        How the trait is assumed to be spread over the items.

    Returns
    -------
    Fit
        The fitted model. In its `table`, `score` is the trait's posterior mean in standard deviations. The soft label
        is the rating expected from the average rater, from 0 for the lowest level to 1 for the highest.

    Raises
    ------
    InputError
        If the ratings cannot be read, if their levels have no order or their scale's ends are in doubt, or if they
        cover several traits and none is named.

    Warns
    -----
    DataWarning
        If the ratings are too few or too alike for the model, or if it has not converged after `max_iter` iterations.

    Notes
    -----
    The score and the soft label have 95% posterior intervals, which take the raters' fitted parameters as known. They
    leave out the luck of which raters were hired, so they show the least uncertainty that a label has. With three
    raters and a few dozen items, they held the mean of a large crowd about three times in four.

    References
    ----------
    Samejima (1969). The equations are in `mbtilib.core.graded`.

    Examples
    --------
    >>> ratings = pd.DataFrame({"item": list("wxyz"), "r1": [1, 2, 3, 4], "r2": [1, 3, 2, 4], "r3": [2, 1, 4, 4]})
    >>> mbtilib.graded_response(ratings).table["soft_label"].is_monotonic_increasing
    True
    """
    checks.check_settings(max_iter, tol)
    if population not in POPULATIONS:
        raise unknown("population", population, POPULATIONS)
    columns: dict[str, Any] = {"item": item, "rater": rater, "rating": rating, "trait_column": trait_column}
    columns |= {"layout": layout, "no_header": no_header, "repeats": repeats}
    panel = one_panel(ratings, levels, trait, scale=scale, **columns)
    checks.check_order(panel, "The graded model")
    panel.check_ends()
    checks.check_size(panel.patterns, len(graded_model.NODES))
    checks.check_support(panel)
    count_one = progress_counter(None, f"Fitting {panel.trait}")
    fit = graded_model.fit(panel, max_iter=max_iter, tol=tol, population=population, after_each=count_one)
    checks.warn_if_unconverged(fit, tol)
    return fit


VOTE = "vote"  # it fits nothing, unlike these
METHODS: dict[str, Callable[..., Fit]] = {"paper": paper_em, "dawid-skene": dawid_skene, "graded": graded_response}


def _labelled(panel: Panel, method: str, settings: dict[str, float]) -> tuple[pd.DataFrame, str]:
    """One trait's labels, and a line on how they were made."""
    panel.check_ends()
    if not panel.ordered and method in (VOTE, "dawid-skene"):
        remedy = f"For one soft label, give {option('levels')}."
        warn(f"{panel.trait}: the levels have no order, so each gets a probability. {remedy}")
    if method == VOTE:
        return vote(panel), f"{panel.summary}; votes counted"
    fit = METHODS[method](panel, **settings)
    if method == "paper":
        checks.warn_if_astray(fit)
    return fit.table if panel.ordered else by_class(panel, fit.posteriors.to_numpy()), fit.report
