"""Figures about the evaluation protocol: splits, the leaderboard, the tests' error rates, and features."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from mbtilib.core.stats import LEVEL, POWER
from mbtilib.display import display_name, own_words
from mbtilib.errors import InputError
from mbtilib.plots import results
from mbtilib.plots.drawing import GREY, GUIDE, LINES, benchmarks, colour, dots, look, points, rows
from mbtilib.plots.names import apart, display_names, in_own_words
from mbtilib.plots.panels import AxesArray, one_panel, panels, plot_of, with_columns
from mbtilib.scoring.ranking import has_rank


@plot_of("kind", numbers="given_mean random_mean")
def balance(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot how much each variable differs between test and training users, against the same in random splits.

    A point below the diagonal is a variable that the given splits balance better than chance does.

    Parameters
    ----------
    table : DataFrame
        There is a row for each variable, as from `mbtilib.balance`. `given_mean` is the mean gap between the two parts
        of the given splits, in standard deviations, and `random_mean` is that gap in random splits. Each `kind` of
        variable gets its own marker.
    ax : Axes, optional
        The axes to draw on.
    """
    ax = one_panel(ax, 2.2)
    top = 1.08 * table[["random_mean", "given_mean"]].max(axis=None)
    ax.plot([0, top], [0, top], label="As random", **GUIDE)
    for n, (kind, part) in enumerate(table.groupby("kind", sort=False)):
        points(part["random_mean"], part["given_mean"], n, own_words(kind), ax, hollow=True)
    ax.set(xlabel="Mean gap in random splits (SDs)", ylabel="In balanced splits (SDs)", xlim=(0, top), ylim=(0, top))
    return ax


@plot_of("system trained", numbers="users value constant", prepare=results.for_leaderboard)
def leaderboard(
    table: pd.DataFrame, ax: Axes | None = None, *, metric: str = "", reported: tuple[str, float] | None = None
) -> Axes:
    """Plot each system's score against that of the constant, a baseline that gives every user the same prediction.

    A dagger marks a system that has no rank, because it answered for under 95% of the users. If the scores are by
    group, as from `score(..., by="source")`, each group gets a row with its own constant, and each system a marker.

    Parameters
    ----------
    table : DataFrame or the result of `score`
        There is a row for each `system`, as from `score(...).leaderboard()`. It says whether the system was `trained`
        on the labels, on how many `users` it was scored, its score (`value`), and the `constant`'s score. The optional
        `low` and `high` give an interval, and `read` the share of those users for whom it answered. An optional
        `ceiling` is the best score that the raters' errors allow, and an optional `control` is true for a system that
        reads no text. An optional `reported` is true for one of the paper's systems.
    ax : Axes, optional
        The axes to draw on.
    metric : str, optional
        The metric that names the horizontal axis. The default is the one given to `.leaderboard()`, or else S-RMSE.
    reported : tuple of (str, float), optional
        The name and score of one of the paper's systems, to mark with a line.
    """
    if "metric" in table and table["metric"].nunique() > 1:
        raise InputError("The table holds several metrics, which cannot share an axis. Plot `scores.leaderboard()`.")
    metric = metric or table.attrs.get("metric", "s_rmse")
    scored = with_columns(table.dropna(subset="value"))
    # `row` gets the name of each row's group. It stays blank if the scores are not by group.
    board = apart(scored.assign(row=""), "row", "system").reset_index(drop=True)
    is_reported = board.get("reported", pd.Series(False, index=board.index)).eq(True)
    by_group = board["users"].mask(is_reported, 0).groupby(board["row"], sort=False)  # those rows have no constant
    groups = by_group.ngroups

    is_ranked = pd.concat([has_rank(part) for _, part in board.groupby("row")])
    read = board.get("read", pd.Series(1.0, index=board.index))
    notes = board["users"].map("n = {}".format) + read.map(", {:.0%} read".format).where(read < 1, "")
    daggers = (" (" + notes + ") †").mask(is_ranked, "")
    names = display_names(board, "system") + daggers
    is_control = board.get("control", pd.Series(False, index=board.index)).eq(True)

    ax = one_panel(ax, 0.9 + 0.12 * len(board) + 0.1 * groups)
    # A group's constant is that of its system with the most users. The axes' height is counted from the last group.
    for at, fullest in enumerate(by_group.idxmax()[::-1]):
        benchmarks(board.loc[[fullest]], ax, bottom=at / groups, top=(at + 1) / groups)
    if groups > 1:
        board = board.assign(look=names.mask(is_control, names + " (control)"))
    else:
        kinds = board["trained"].map({True: "Trained on labels", False: "Not trained on labels"})
        kinds = kinds.fillna("Training not stated").mask(is_reported, "As reported; not trained")
        board = board.assign(row=names, look=kinds.mask(is_control, "Control: reads no text"))
    if reported:
        system, score = reported
        label = f"{display_name(system, 'system')},\nas reported; saw no labels"
        ax.axvline(score, color=colour(3), linestyle="-.", linewidth=0.8, label=label)
    return dots(board, "row", "value", "look", ax, xlabel=f"Mean {display_name(metric, 'metric')}")


@plot_of("test", numbers="rounds share low high")
def reruns(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot each test's share of false alarms as two equally good systems are rerun more often.

    A false alarm is a significant result where there is no true difference.

    Parameters
    ----------
    table : DataFrame
        There is a row for each `test` and number of `rounds` on the same posts. `share` is the share of simulations
        with a false alarm, from 0 to 1, and `low` and `high` give its interval.
    ax : Axes, optional
        The axes to draw on.
    """
    ax = one_panel(ax)
    ax.axhline(LEVEL, label="The promised level", **GUIDE)
    for n, (test, part) in enumerate(table.groupby("test", sort=False)):
        ax.plot(part["rounds"], part["share"], linestyle=LINES[n % len(LINES)], label=own_words(test), **look(n))
        ax.fill_between(part["rounds"], part["low"], part["high"], color=colour(n), alpha=0.15, linewidth=0)
    ax.set(xscale="log", xlabel="Reruns on the same posts", ylabel="Share of false alarms", ylim=(0, 1))
    ax.set_xticks(table["rounds"].unique(), table["rounds"].unique().astype(str))
    ax.minorticks_off()
    return ax


@plot_of("null test", numbers="share")
def false_alarms(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Plot each test's share of false alarms under each null hypothesis, against the promised 5%.

    A false alarm is a significant result where there is no true difference.

    Parameters
    ----------
    table : DataFrame
        There is a row for each `test` and `null`, which names the way in which two equally good systems were simulated.
        `share` is the share of simulations with a false alarm, from 0 to 1. The optional `low` and `high` give an
        interval.
    ax : array-like of Axes, optional
        The axes to draw on, one for each null hypothesis.
    """

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        ax.axvline(LEVEL, label="The promised level", **GUIDE)
        dots(part, "test", "share", None, ax, xlabel="Share of false alarms")

    return panels(in_own_words(table, "null", "test"), "null", draw, ax, height=1.4, sharex=True)


@plot_of(numbers="entries lead power")
def power(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot the chance that a test finds one system's lead over another, for each size of test set.

    Sizes within a tenth of each other have almost the same curve, so they share one band, which spans their curves.

    Parameters
    ----------
    table : DataFrame
        There is a row for each number of `entries` in the test set and each true `lead`, in percentage points of
        accuracy. `power` is the chance of p < 0.05, as `mbtilib.stats.power` computes it.
    ax : Axes, optional
        The axes to draw on.
    """
    ax = one_panel(ax)
    ax.axhline(POWER, label="Four times in five", **GUIDE)
    sizes = np.unique(table["entries"])
    begins_band = sizes[1:] > 1.1 * sizes[:-1]
    bands = np.split(sizes, np.flatnonzero(begins_band) + 1)
    for n, band in enumerate(bands):
        part = table[table["entries"].isin(band)]
        span = part.groupby("lead")["power"].agg(["min", "max"])
        listed = " and ".join(map(str, band))
        ax.plot(span["min"], LINES[n % len(LINES)], color=colour(n), label=f"{listed} entries")
        ax.fill_between(span.index, span["min"], span["max"], color=colour(n), linewidth=0)
    ax.set(xlabel="True lead, in accuracy points", ylabel="Chance of p < 0.05")
    return ax


@plot_of("trait selected", numbers="r")
def selection(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot what selecting words before splitting the users does to a test correlation.

    The labels were shuffled, so an honest procedure finds a correlation near zero.

    Parameters
    ----------
    table : DataFrame
        There is a row for each `trait` and each time at which the words were `selected`, such as `before splitting`.
        `r` is the correlation between the predictions and the test users' shuffled labels. The optional `low` and
        `high` give an interval.
    ax : Axes, optional
        The axes to draw on.
    """
    ax = one_panel(ax, 0.5 + 0.25 * table["trait"].nunique())
    ax.axvline(0, **GUIDE)
    named = table.assign(selected="Selected " + table["selected"])
    return dots(named, "trait", "r", "selected", ax, xlabel="Test correlation with shuffled labels")


@plot_of("trait feature kind", numbers="r p_fdr", prepare=results.for_features)
def features(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Plot the correlations of some features of the text with each trait.

    Parameters
    ----------
    table : DataFrame
        These are a few rows from `mbtilib.features`, one for each `trait` and `feature`. A feature whose `kind` is
        `word` or `n-gram` is shown in quotation marks. `r` is its correlation with the label, and its point is filled
        if `p_fdr`, the p-value corrected for the false discovery rate, is below 0.05. The optional `low` and `high`
        give an interval.

        Of a table with over 40 rows for a trait, such as the whole result, only each trait's strongest are drawn.
    ax : array-like of Axes, optional
        The axes to draw on, one for each trait.
    """

    def correlations(part: pd.DataFrame, label: str, shade: str, fill: str, ax: Axes) -> None:
        ax.plot(part["r"], part.index, "o", fillstyle=fill, label=label, color=shade)
        if "low" in part:
            ax.hlines(part.index, part["low"], part["high"], color=shade, linewidth=0.8)

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        part = part.sort_values("r", ignore_index=True)
        ax.axvline(0, **GUIDE)
        survives = part["p_fdr"] < LEVEL
        correlations(part[survives], "Survives correction (FDR 5%)", colour(0), "full", ax)
        correlations(part[~survives], "Does not", GREY, "none", ax)
        quoted = "“" + part["feature"] + "”"
        categories = part["feature"].str.replace("_", " ") + " (category)"
        labels = quoted.where(part["kind"].isin(["word", "n-gram"]), categories)
        rows(list(labels), ax, xlabel="Pearson's r")

    return panels(table, "trait", draw, ax, height=1.6, columns=2, sharex=True, sharey=False)
