"""Chin and Wright's report on a system: three views of standardised scores, and the paper's own metrics."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from mbtilib.caller import option, progress
from mbtilib.core.metrics import Bins
from mbtilib.errors import InputError, some, unknown
from mbtilib.scoring.estimates import score_table
from mbtilib.scoring.matching import ALL, MEAN, judged
from mbtilib.scoring.measure import METRICS, ScaleEnds, Unanswered
from mbtilib.scoring.ranking import board_of
from mbtilib.scoring.reported import Basis, reported_rows
from mbtilib.sources.columns import Names
from mbtilib.sources.corpus import Corpus
from mbtilib.sources.groups import join_groups
from mbtilib.sources.tables import Source


@dataclass(frozen=True, repr=False)
class Scores:
    """What `score` returns: every metric of every system, and the entries that they were computed from.

    Attributes
    ----------
    table : DataFrame
        There is a row for each `system`, `trait`, `split`, `view` and `metric`. `split` is a partition's number,
        `mean` (with `sd` over the partitions), or `all` for a system that predicts every user without partitions. The
        trait `mean` averages the traits. `value` is the score, `low` and `high` are its 95% interval (NaN with
        fewer than 30 users), and `constant` is the baseline's score. `users` counts the users. `trained` says whether
        the system learnt from labels, and is NA if that is not known. `read` is the share of the system's entries on
        that trait that have an answer; a blank, absent, failed or unreadable one has none. A partition that only
        other systems have counts against it too.
    entries : DataFrame
        It has each prediction's error and correctness, and is itself a predictions table.
    summary : DataFrame
        These are the rows of `table` to quote: the mean over the partitions for a system that has them, and all users
        for any other.
    by : str or None
        If `score` was asked for groups, this is the name of their column, which comes first in every table.
    metric : str
        `leaderboard` ranks the systems by this metric unless it is given another.
    """

    table: pd.DataFrame
    entries: pd.DataFrame
    by: str | None = None
    metric: str = "s_rmse"
    _basis: Basis = field(default_factory=Basis)

    def __repr__(self) -> str:
        return f"Scores of {some(self.table['system'].unique())}. See .leaderboard(), .summary, .table and .entries."

    @property
    def summary(self) -> pd.DataFrame:
        """The rows to quote: the mean over partitions for a system that has them, and all users for any other."""
        is_whole = (self.table["split"] == ALL).groupby(self.table["system"]).transform("any")
        return self.table[self.table["split"] == np.where(is_whole, ALL, MEAN)].reset_index(drop=True)

    def leaderboard(self, metric: str | None = None, *, reported: bool = False) -> pd.DataFrame:
        """Rank the systems by one metric, averaged over the traits.

        Parameters
        ----------
        metric : str, optional
            This is a name from the column `metric` of `table`. Accuracy, precision and recall exist in two views, and
            a name that both have means the view `two_class`. To choose a view, put it first, as in
            `"three_class.accuracy"`. The default is the one that the shell leads with: `s_rmse` for MBTI's soft labels,
            `pole_accuracy` for traits with two values, and `z_rmse` for any other traits or a mixture.
        reported : bool, default False
            If true, the paper's 24 systems are ranked too, by the scores that it prints for all of MbtiBench's users.
            They were not trained, and have no interval. The column `reported` marks them.

        Returns
        -------
        DataFrame
            There is a row for each `system`, best first, with its `rank`, with `trained`, `users`, `value`, `sd`,
            `low`, `high` and `constant` as in `table`, and with a column for each trait. `users` is the fewest on any
            trait. If any entry has no answer, `read` has each system's share of those that do. A system that answered
            for under 95% of the users, or that lacks a trait, comes last and has no rank. With groups, each has its
            own ranking, one below the other.

        Raises
        ------
        InputError
            The metric is unknown. With `reported`, also if the paper's scores would not be comparable: these are on
            another corpus, by group or in other bins, or the paper does not print the metric.
        """
        metric = metric or self.metric
        named = [(view, name) for view, name in METRICS if metric in (name, f"{view}.{name}")]
        if not named:
            raise unknown("metric", metric, [*METRICS.unique(1), "three_class.accuracy"])
        view, name = named[0]
        if reported:
            board = self._with_reported(view, name)
        else:
            boards = {group: leaderboard_of(own.summary, view, name) for group, own in split_by_group(self).items()}
            board = join_groups(boards, self.by)
        board.attrs["metric"] = name  # for the heading of `value`
        return board

    def _with_reported(self, view: str, metric: str) -> pd.DataFrame:
        if self.by is not None:
            raise InputError(
                f"The paper has no scores by {self.by}. Score without {option('by')}, or leave out "
                f"{option('reported', True)}."
            )
        own = self.summary
        theirs = reported_rows(metric, own["trait"][own["trait"] != MEAN].unique(), self._basis)
        is_taken = theirs["system"].isin(own["system"])  # a user's own run of the same model and method
        theirs["system"] = theirs["system"].mask(is_taken, theirs["system"] + " (reported)")
        means = theirs.groupby("system", as_index=False, sort=False)["value"].mean().assign(trait=MEAN)
        rows = pd.concat([theirs, means]).assign(view=view, metric=metric)
        board = leaderboard_of(pd.concat([own, rows], ignore_index=True), view, metric)
        board.insert(2, "reported", board["system"].isin(theirs["system"]))
        if "read" in board:  # the paper does not say how many of its answers could be read
            board["read"] = board["read"].mask(board["reported"])
        return board.astype({"users": int, "trained": "boolean"})


def split_by_group(scores: Scores) -> dict[Any, Scores]:
    """Each group's scores, as if it had been scored alone. With no groups, the one key is None."""
    if scores.by is None:
        return {None: scores}
    table = scores.table.set_index(scores.by)
    entries = scores.entries.set_index(scores.by)
    by_group = {}
    for group in table.index.unique():
        own_table = table[table.index == group].reset_index(drop=True)
        own_entries = entries[entries.index == group].reset_index(drop=True)
        by_group[group] = Scores(own_table, own_entries, metric=scores.metric)
    return by_group


def leaderboard_of(summary: pd.DataFrame, view: str, metric: str) -> pd.DataFrame:
    """The ranking of one group's systems on the traits in `summary`."""
    rows = summary[(summary["view"] == view) & (summary["metric"] == metric)]
    by_trait = rows[rows["trait"] != MEAN]
    traits = by_trait["trait"].nunique()
    overall = rows[rows["trait"] == MEAN] if traits > 1 else by_trait
    if overall.empty:  # these are only some of the traits that were scored, so their average has no interval
        by_system = by_trait.groupby("system", as_index=False)
        overall = by_system[["value", "constant"]].mean()[by_system.size()["size"] == traits]
    return board_of(by_trait, overall, metric)


def score(
    predictions: Source | Iterable[Source],
    corpus: Source | Corpus | None = None,
    *,
    item: Names = None,
    prediction: Names = None,
    trait_column: str | None = None,
    no_header: bool = False,
    by: str | None = None,
    splits: Source | None = None,
    seed: int = 0,
    scale: ScaleEnds = None,
    bins: Bins = "release",
    unanswered: Unanswered = "worst",
) -> Scores:
    """Score predictions by the paper's six metrics and in three standardised views, with 95% intervals over users.

    Parameters
    ----------
    predictions : path, DataFrame or list of them
        These are files, run folders or tables with the columns `item`, `trait` and `prediction`. Rounds (reruns on the
        same users) are scored apart and averaged.
    corpus : path, DataFrame or Corpus, optional
        The predictions are scored against this corpus's labels. It needs no text, so the result of `softlabels` will
        do. The default is MbtiBench.
    item : str, optional
        This column of the predictions names the users, if the headings leave that open.
    prediction : str or list of str, optional
        These columns hold the predictions, as in `"y_pred"` or `"*_pred"`. Several for one trait are each a system.
    trait_column : str, optional
        This column of the predictions says which trait a row is about, if it is not headed `trait`.
    no_header : bool, default False
        If true, the first row of the predictions holds data, and their columns are named 1, 2, and so on.
    by : str, optional
        This column of the corpus, such as `"source"`, puts the users into groups. Each is scored as if only its
        predictions had been given, and every table gains a column of this name.
    splits : path or DataFrame, optional
        These partitions into training and test users replace the run folder's or the standard ones.
    seed : int, default 0
        It seeds the bootstrap, and the partitions if they are made here.
    scale : str or pair of float, optional
        These are the two ends of a scale that is not MBTI's, such as `(1, 5)`. With the result of `softlabels`, give
        them if the predictions are on the raters' scale and not from 0 to 1.
    bins : {"release", "nine", "ten"}, default "release"
        This is how S-RMSE and S-MAE cut the scale into bins. See `metrics.to_bins`.
    unanswered : {"worst", "release"}, default "worst"
        This is the error of a blank, absent, failed or unreadable prediction. `worst` takes the end of the scale that
        is further from the label, so that not answering never gains. `release` takes the midpoint, as the paper does.
        By either rule such a prediction is in the wrong class.

    Returns
    -------
    Scores
        It has `.table`, `.summary`, `.entries` and `.leaderboard()`. The view `paper` has `s_rmse` and `s_mae` in bins,
        and `rmse`, `mae`, `pole_accuracy` and `macro_f1` from 0 to 1. The view `ranking` has `pearson_r` and `auc`.
        The view `regression` has `z_rmse` and `z_mae` in SDs of the labels, and `two_class` and `three_class` have
        accuracy, precision and recall. Beside each value, `constant` is the score on the same entries of always
        predicting the training part's mean or commonest class.

    Raises
    ------
    InputError
        The predictions have unknown ids or traits, are duplicated or out of range, or do not fit the partitions; or
        `by` is not a column that puts the users into at most 50 groups.

    Warns
    -----
    DataWarning
        Some predictions are blank, failed or unreadable, a system lacks users that another has, a system looks
        reversed, or a group is blank. It is no fault if all the systems predict only some users, or one partition.

    See Also
    --------
    compare : Test whether two systems differ.
    calibrate : Convert raw scores to the labels' scale first.

    Notes
    -----
    The intervals come from a bootstrap, which is widened for fewer than 70 users and for a share that rests on few
    hits or misses. A row with fewer than 30 `users` has none.

    References
    ----------
    Section 5.2 of the paper, and Section 3 of Chin and Wright.

    Examples
    --------
    >>> corpus = pd.DataFrame({"item": list("abcd"), "text": "x", "E/I": [0, 0.4, 0.6, 1]})
    >>> guess = pd.DataFrame({"item": list("abcd"), "E/I": [0.1, 0.6, 0.6, 0.7]})
    >>> mbtilib.score(guess, corpus).summary.query("view == 'paper'").set_index("metric")["value"].round(2).to_dict()
    {'s_rmse': 1.8, 's_mae': 1.25, 'rmse': 0.19, 'mae': 0.15, 'pole_accuracy': 0.75, 'macro_f1': 0.73}
    """
    columns: dict[str, Any] = {"item": item, "prediction": prediction, "trait_column": trait_column}
    found = judged(
        predictions, corpus, splits, seed, scale, bins, by=by, unanswered=unanswered, no_header=no_header, **columns
    )
    groups = progress(list(found.groups.items()), "Scoring groups")
    tables = {group: score_table(entries, found, seed, bins) for group, entries in groups}
    basis = Basis(found.corpus.standard_splits is not None, len(found.corpus.users), bins)
    return Scores(join_groups(tables, by), join_groups(found.groups, by), by, found.metric, basis)
