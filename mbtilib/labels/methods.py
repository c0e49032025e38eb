"""The three soft-label methods behind one call."""

from collections.abc import Callable

import pandas as pd

from mbtilib.errors import unknown
from mbtilib.labels.dawid_skene import dawid_skene
from mbtilib.labels.fit import Fit
from mbtilib.labels.graded import graded_response
from mbtilib.labels.paper import paper_em
from mbtilib.sources.levels import Levels
from mbtilib.sources.ratings import read_ratings
from mbtilib.sources.tables import Source

METHODS: dict[str, Callable[..., Fit]] = {"paper": paper_em, "dawid-skene": dawid_skene, "graded": graded_response}


def softlabels(
    ratings: Source,
    *,
    method: str = "paper",
    levels: Levels = None,
    max_iter: int | None = None,
    tol: float | None = None,
) -> pd.DataFrame:
    """Turn ratings into a soft and a hard label for each item and trait.

    Args:
        ratings: A file or table: long (`item, rater, rating`), wide (a column for each rater), or the release's.
        levels: The scale, lowest first. MBTI levels and numbers need none.
        method: `paper`, `dawid-skene` or `graded`.
        max_iter: The most iterations, if not the method's own.
        tol: The stopping tolerance, if not the method's own.

    Returns: `item, trait, soft_label, hard_label`, from 0 for the lowest level to 1 for the highest, with an interval
        where the method gives one. `attrs["report"]` says what was fitted and how it ended.
    Source: See `paper_em`, `dawid_skene` and `graded_response`.

    >>> ratings = pd.DataFrame({"item": list("wxyz"), "ann": [1, 2, 3, 4], "bo": [1, 3, 2, 4], "cy": [2, 1, 4, 4]})
    >>> mbtilib.softlabels(ratings)["hard_label"].tolist()
    ['low', 'low', 'high', 'high']
    """
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    settings = {name: value for name, value in {"max_iter": max_iter, "tol": tol}.items() if value is not None}
    fits = [METHODS[method](panel, **settings) for panel in read_ratings(ratings, levels).values()]
    table = pd.concat([fit.table for fit in fits], ignore_index=True)
    table.attrs["report"] = "\n".join(fit.report for fit in fits)
    return table
