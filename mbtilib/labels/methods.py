"""The soft-label methods behind one call."""

from collections.abc import Callable

import pandas as pd

from mbtilib.errors import unknown, warn
from mbtilib.labels.dawid_skene import dawid_skene
from mbtilib.labels.fit import Fit
from mbtilib.labels.graded import graded_response
from mbtilib.labels.paper import paper_em
from mbtilib.labels.vote import by_class, vote, warn_if_astray
from mbtilib.sources.columns import Names
from mbtilib.sources.layouts import Columns
from mbtilib.sources.levels import Levels
from mbtilib.sources.ratings import Panel, read_ratings
from mbtilib.sources.tables import Source

VOTE = "vote"  # it fits nothing, unlike these
METHODS: dict[str, Callable[..., Fit]] = {"paper": paper_em, "dawid-skene": dawid_skene, "graded": graded_response}


def softlabels(
    ratings: Source,
    *,
    method: str = "paper",
    levels: Levels = None,
    item: Names = None,
    rater: Names = None,
    rating: Names = None,
    layout: str | None = None,
    max_iter: int | None = None,
    tol: float | None = None,
) -> pd.DataFrame:
    """Turn ratings into a soft and a hard label for each item and trait.

    Args:
        ratings: A file or table: long (`item, rater, rating`), wide, the release's, or a rating tool's export.
        item: The column that names the item, if its heading does not say so. Several make one id together.
        rater: The same for the rater.
        rating: The columns that hold ratings, or a pattern such as `Q*`.
        layout: `long`, `raters-in-columns` or `raters-in-rows`, if the columns leave that open.
        levels: The scale, lowest first. MBTI levels and numbers need none.
        method: `paper`, `vote`, `dawid-skene` or `graded`. The first warns if its labels stray from the ratings.
        max_iter: The most iterations, if not the method's own.
        tol: The stopping tolerance, if not the method's own.

    Returns: `item, trait, soft_label, hard_label`, from 0 for the lowest level to 1 for the highest, with an interval
        where the method gives one. For levels with no order, `vote` and `dawid-skene` give a column `prob_LEVEL` for
        each in place of the soft label. `attrs["report"]` says what was fitted and how it ended.
    Source: See `paper_em`, `dawid_skene` and `graded_response`.

    >>> ratings = pd.DataFrame({"item": list("wxyz"), "ann": [1, 2, 3, 4], "bo": [1, 3, 2, 4], "cy": [2, 1, 4, 4]})
    >>> mbtilib.softlabels(ratings)["hard_label"].tolist()
    ['low', 'low', 'high', 'high']
    """
    if method not in (*METHODS, VOTE):
        raise unknown("method", method, [*METHODS, VOTE])
    settings = {name: value for name, value in {"max_iter": max_iter, "tol": tol}.items() if value is not None}
    panels = read_ratings(ratings, levels, Columns(item, rater, rating, layout))
    tables, reports = zip(*(_labelled(panel, method, settings) for panel in panels.values()), strict=True)
    table = pd.concat(tables, ignore_index=True)
    table.attrs["report"] = "\n".join(reports)
    return table


def _labelled(panel: Panel, method: str, settings: dict[str, float]) -> tuple[pd.DataFrame, str]:
    """One trait's labels, and a line on how they were made."""
    if not panel.ordered and method in (VOTE, "dawid-skene"):
        warn(f"{panel.trait}: the levels have no order, so each gets a probability. For one soft label, give --levels.")
    if method == VOTE:
        return vote(panel), f"{panel.summary}; votes counted"
    fit = METHODS[method](panel, **settings)
    if method == "paper":
        warn_if_astray(fit)
    return fit.table if panel.ordered else by_class(panel, fit.posteriors.to_numpy()), fit.report
