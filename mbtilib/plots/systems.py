"""Figures about systems: their scores, their answers and the differences between them."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from mbtilib.display import display_name, own_words
from mbtilib.plots.drawing import (
    AS_GIVEN,
    GREY,
    GUIDE,
    AxesArray,
    apart,
    bars,
    benchmarks,
    bubbles,
    colour,
    display_names,
    dots,
    in_own_words,
    one_panel,
    panels,
    plot_of,
    points,
    rows,
    share_axis,
    with_columns,
)
from mbtilib.traits import poles

# `differences` draws any column, so it cannot take a column to hold our own words. These are the labels that the
# study's notebooks give it, by column.
_STUDY_LABELS = {
    "comparison": ("hard - none", "soft - none", "soft - hard"),
    "condition": ("hard", "soft"),
    "measure": ("yes rate", "criterion"),
    "population": ("normal", "uniform", "bimodal"),
    "ratings": ("given", "two types (simulated)"),
    "reading": ("first answer", "final answer"),
    "source": ("all",),
    "test": ("paired by post",),
    "trained": ("on the other sources", "on all sources"),
}


@plot_of("bins trait metric", numbers="value")
def baseline(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Plot the constant's error under each way of putting labels into bins.

    The constant is a baseline that gives every user the same prediction.

    Parameters
    ----------
    table : DataFrame
        A row for each binning, trait and metric. The columns are:

        - `bins`: The name of the binning, such as `release`.
        - `trait`: The trait that was rated, such as E/I.
        - `metric`: The measure of error, such as `s_rmse`.
        - `value`: The error, in bins.
        - `low`, `high` (optional): The ends of an interval around the error.
    ax : array-like of Axes, optional
        The axes to draw on, one for each metric. The default is a new figure.

    Returns
    -------
    ndarray of Axes
        The axes that were drawn on, one for each metric.

    Raises
    ------
    InputError
        If the table lacks a column that is needed, or if `ax` holds too few axes.

    Notes
    -----
    The constant is the baseline of Table 5 in the paper.

    Examples
    --------
    >>> table = mbtilib.datasets.reported("table-5-baseline").assign(bins="release")
    >>> [ax.get_title() for ax in mbtilib.plots.baseline(table)]
    ['S-RMSE', 'S-MAE']
    """

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        named = in_own_words(part.assign(bins=part["bins"] + " bins"), "bins")
        dots(named, "trait", "value", "bins", ax, xlabel="Error in bins")

    return panels(table, "metric", draw, ax, height=0.5 + 0.3 * table["trait"].nunique())


@plot_of("model method trait metric origin", numbers="value constant")
def against_constant(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Plot one metric for each model and prompting method, against the constant's score.

    The constant is a baseline that gives every user the same prediction.

    Parameters
    ----------
    table : DataFrame
        A row for each model, method and trait, all of one metric. The columns are:

        - `model`: The language model.
        - `method`: The prompting method.
        - `trait`: The trait that was rated, such as E/I.
        - `metric`: The name of the metric, such as `s_rmse`.
        - `value`: The score, on the metric's scale.
        - `origin`: Where the score comes from. It is `as reported` for a score that the paper prints. Any other
          origin becomes a numbered note in the legend.
        - `constant`: The constant's score.
        - `constant_low`, `constant_high` (optional): The ends of an interval around the constant's score, which is
          shaded.
        - `own_constant` (optional): The constant's score on the users of this row, which the row must then beat.
        - `ceiling` (optional): The noise ceiling, an estimate of the best score that the raters' errors allow.
    ax : array-like of Axes, optional
        The axes to draw on, one for each trait. The default is a new figure.

    Returns
    -------
    ndarray of Axes
        The axes that were drawn on, one for each trait.

    Raises
    ------
    InputError
        If the table lacks a column that is needed, or if `ax` holds too few axes.

    Notes
    -----
    The figure shows Tables 5, 9 and 10 of the paper.

    Examples
    --------
    >>> table = mbtilib.datasets.reported("table-5").query("metric == 's_rmse' and trait == 'E/I'")
    >>> mbtilib.plots.against_constant(table.assign(origin="as reported", constant=2.66))[0].get_title()
    'E/I'
    """
    metric = table["metric"].iloc[0]
    is_error = metric.endswith(("rmse", "mae"))
    systems = table[["model", "method", "origin"]].drop_duplicates(ignore_index=True)
    origins = [origin for origin in systems["origin"].unique() if origin != "as reported"]
    notes = {origin: f" [{number}]" for number, origin in enumerate(origins, start=1)}
    models = display_names(systems, "model") + systems["origin"].map(lambda origin: notes.get(origin, ""))
    starts = models != models.shift()
    labels = (models + ":  ").where(starts, "") + display_names(systems, "method")
    labels = labels.mask(systems["method"].isin(["other", ""]), models)
    placed = table.merge(systems.reset_index(names="row"))

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        mark = part.iloc[0]
        for row in systems.index[starts][1:]:
            ax.axhline(row - 0.5, color=GREY, linewidth=0.3)
        benchmarks(part, ax)
        if "constant_low" in mark:
            ends = mark["constant_low"], mark["constant_high"]
            ax.axvspan(*ends, color=GREY, alpha=0.15, linewidth=0, label="The constant's 95% interval")
        ax.hlines(part["row"], mark["constant"], part["value"], color=GREY, linewidth=0.6)
        own = part.reindex(columns=["own_constant"])["own_constant"].fillna(round(mark["constant"], 2))
        lead = own - part["value"] if is_error else part["value"] - own
        better = lead > 1e-9
        points(part["value"][better], part["row"][better], 0, "Beats the constant", ax)
        points(part["value"][~better], part["row"][~better], 1, "Does not", ax, hollow=True)
        for origin, note in notes.items():
            ax.plot([], " ", label=f"{note.strip()} {origin}")
        rows(list(labels), ax, xlabel=display_name(metric) + ("" if is_error else " (%)"))

    return panels(placed, "trait", draw, ax, height=0.6 + 0.135 * len(systems), sharex=True)


@plot_of("model method", numbers="s_rmse constant")
def overall(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot the mean S-RMSE of each model and prompting method, against the constant's.

    S-RMSE is the root mean squared error after `metrics.to_bins` has put the labels and predictions into bins. The
    constant is a baseline that gives every user the same prediction.

    Parameters
    ----------
    table : DataFrame
        A row for each model and method. The columns are:

        - `model`: The language model.
        - `method`: The prompting method.
        - `s_rmse`: The mean error over the traits, in bins.
        - `constant`: The constant's mean error.
        - `ceiling` (optional): The noise ceiling, an estimate of the best score that the raters' errors allow.
    ax : Axes, optional
        The axes to draw on. The default is a new figure.

    Returns
    -------
    Axes
        The axes that were drawn on.

    Raises
    ------
    InputError
        If the table lacks a column that is needed.

    Notes
    -----
    The figure shows the means of Table 5 in the paper.

    Examples
    --------
    >>> table = pd.DataFrame({"model": ["a", "b"], "method": "zero-shot", "s_rmse": [2.7, 3.1], "constant": 2.8})
    >>> mbtilib.plots.overall(table).lines[-1].get_xdata().tolist()
    [2.7, 3.1]
    """
    ax = one_panel(ax, 0.5 + 0.3 * table["model"].nunique())
    benchmarks(table, ax)
    return dots(table, "model", "s_rmse", "method", ax, xlabel="Mean S-RMSE; lower is better")


@plot_of("method trait origin", numbers="rmse mae")
def consistency(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Plot each system's RMSE against its MAE, with their correlation and least-squares line on each trait.

    Parameters
    ----------
    table : DataFrame
        A row for each model, method and trait. The columns are:

        - `method`: The prompting method.
        - `trait`: The trait that was rated, such as E/I.
        - `origin`: Where the score comes from. It is `as reported` for a score that the paper prints.
        - `rmse`: The root mean squared error, on the scale from 0 to 1.
        - `mae`: The mean absolute error, on the same scale.
    ax : array-like of Axes, optional
        The axes to draw on, one for each trait. The default is a new figure.

    Returns
    -------
    ndarray of Axes
        The axes that were drawn on, one for each trait.

    Raises
    ------
    InputError
        If the table lacks a column that is needed, or if `ax` holds too few axes.

    Notes
    -----
    This is Figure 17 of the paper.

    Examples
    --------
    >>> cells = mbtilib.datasets.reported("table-9").query("trait == 'E/I'").assign(origin="as reported")
    >>> table = cells.pivot_table("value", ["model", "method", "trait", "origin"], "metric").reset_index()
    >>> sum(len(line.get_xdata()) for line in mbtilib.plots.consistency(table)[0].lines[1:])
    24
    """
    methods = display_names(table, "method")
    named = table.assign(group=methods.where(table["origin"] == "as reported", table["origin"]))
    groups = list(named["group"].unique())

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        if part["mae"].nunique() > 2:
            ends = part["mae"].agg(["min", "max"])
            ax.plot(ends, np.polyval(np.polyfit(part["mae"], part["rmse"], 1), ends), **GUIDE)
            ax.set_title(f"{part['trait'].iloc[0]} (r = {part['rmse'].corr(part['mae']):.2f})")
        for name, own in part.groupby("group", sort=False):
            points(own["mae"], own["rmse"], groups.index(name), name, ax, hollow=True)
        ax.set(xlabel="MAE", ylabel="RMSE")

    return panels(named, "trait", draw, ax, sharex=True)


@plot_of("system trait", numbers="score share")
def distribution(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Plot how each system's answers on one trait are spread over the scores.

    Parameters
    ----------
    table : DataFrame
        A row for each system and score, as from `study.models.score_distribution`. The columns are:

        - `system`: The name of a model or other predictor.
        - `trait`: The trait that was rated, such as E/I.
        - `score`: The answer, from 1 to 9.
        - `share`: The share of the system's answers with that score, from 0 to 1.
        - `low`, `high` (optional): The ends of an interval around the share.
        - `scale` (optional): The value is `own` where the scores are on the trait's own scale, and not from 1 to 9.
    ax : array-like of Axes, optional
        The axes to draw on, one for each system. The default is a new figure.

    Returns
    -------
    ndarray of Axes
        The axes that were drawn on, one for each system.

    Raises
    ------
    InputError
        If the table lacks a column that is needed, or if `ax` holds too few axes.

    Notes
    -----
    The figure has the form of Figures 8 and 18 to 20 of the paper.

    Examples
    --------
    >>> table = pd.DataFrame({"system": "mine", "trait": "E/I", "score": range(1, 10), "share": 1 / 9})
    >>> mbtilib.plots.distribution(table)[0].get_xlabel()
    'Score (1 = E, 9 = I)'
    """

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        trait = part["trait"].iloc[0]
        own_scale = "scale" in part and part["scale"].iloc[0] == "own"
        bars(part.assign(score=part["score"].map("{:.3g}".format)), "score", "share", None, ax)
        ax.set_xlabel(trait if own_scale else "Score (1 = {}, 9 = {})".format(*poles(trait)), **AS_GIVEN)
        ax.set_ylabel("Share of answers")

    columns = 1 if "scale" in table and (table["scale"] == "own").any() else 3
    return panels(table, "system", draw, ax, height=1.4, columns=columns)


@plot_of("system trait", numbers="share")
def pole_bias(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Plot the share of each system's answers that choose a trait's second pole, such as I on E/I.

    Parameters
    ----------
    table : DataFrame
        A row for each system and trait, as from `study.models.pole_bias`. The columns are:

        - `system`: The name of a model or other predictor.
        - `trait`: The trait that was rated, such as E/I.
        - `share`: The share of answers on the second pole, from 0 to 1.
        - `low`, `high` (optional): The ends of an interval around the share.
    ax : array-like of Axes, optional
        The axes to draw on, one for each trait. The default is a new figure.

    Returns
    -------
    ndarray of Axes
        The axes that were drawn on, one for each trait.

    Raises
    ------
    InputError
        If the table lacks a column that is needed, or if `ax` holds too few axes.

    Notes
    -----
    The figure has the form of Figures 13 to 16 of the paper.

    Examples
    --------
    >>> table = pd.DataFrame({"system": "mine", "trait": ["E/I", "J/P"], "share": [0.6, 0.9]})
    >>> [ax.get_title() for ax in mbtilib.plots.pole_bias(table)]
    ['E/I', 'J/P']
    """
    table = apart(table, "system", "trait")

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        ax.axvline(0.5, **GUIDE)
        dots(part, "system", "share", None, ax, table, **share_axis(part["trait"].iloc[0]))

    return panels(table, "trait", draw, ax, height=0.4 + 0.16 * table["system"].nunique())


@plot_of("metric condition", numbers="value round high")
def stress(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Plot the mean score at detecting stress under each condition, with the score of each round beside it.

    Parameters
    ----------
    table : DataFrame
        For each metric and condition, a row for the mean and a row for each round, as from `study.dreaddit.scores`. The
        columns are:

        - `metric`: The name of the metric, such as `accuracy`.
        - `condition`: The personality profile that the prompt showed, such as `none` or `soft`.
        - `value`: The score, in percent.
        - `round`: The number of the round, or NaN in the row for the mean.
        - `high`: The upper end of the mean's 95% interval, or NaN if it has none.
    ax : array-like of Axes, optional
        The axes to draw on, one for each metric. The default is a new figure.

    Returns
    -------
    ndarray of Axes
        The axes that were drawn on, one for each metric.

    Raises
    ------
    InputError
        If the table lacks a column that is needed, or if `ax` holds too few axes.

    Notes
    -----
    This is Figure 9 of the paper.

    Examples
    --------
    >>> table = mbtilib.datasets.reported("figure-9").assign(round=np.nan, high=np.nan)
    >>> [text.get_text() for text in mbtilib.plots.stress(table)[0].texts]
    ['72.13', '73.36', '74.00']
    """

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        rounds = part[part["round"].notna()]
        means = part[part["round"].isna()]
        place = {name: at for at, name in enumerate(means["condition"])}
        spread = np.interp(rounds["round"], [0, rounds["round"].max() + 1], [-0.35, -0.05])
        x = rounds["condition"].map(place).astype(float) + spread
        ax.scatter(x, rounds["value"], 5, GREY, marker="x", linewidths=0.5, label="One round")
        points(range(len(means)), means["value"], 0, "Mean, with 95% interval over rounds", ax)
        ax.vlines(range(len(means)), 2 * means["value"] - means["high"], means["high"], colour(0))
        for at, value in enumerate(means["value"]):
            ax.annotate(f"{value:.2f}", (at, value), xytext=(4, -2.5), textcoords="offset points")
        ax.set_xticks(list(place.values()), list(map(own_words, place)), **AS_GIVEN)
        ax.set(xlabel="Profile in the prompt", ylabel="Score (%)", xlim=(-0.5, len(place) - 0.3))

    return panels(table, "metric", draw, ax, height=1.9)


@plot_of()
def differences(
    table: pd.DataFrame,
    ax: AxesArray | None = None,
    *,
    rows: str = "test",
    by: str = "trait",
    hue: str | None = None,
    unit: str = "Difference",
) -> AxesArray:
    """Plot estimated differences with their intervals, against a line at zero.

    Parameters
    ----------
    table : DataFrame
        A row for each difference, as from `mbtilib.compare` or the tests of `mbtilib.stats`. It also needs the columns
        that `rows`, `by` and `hue` name. The columns are:

        - `estimate`: The estimated difference.
        - `low`, `high` (optional): The ends of an interval around the estimate.
    ax : array-like of Axes, optional
        The axes to draw on, one for each value of `by`. The default is a new figure.
    rows : str, default "test"
        The column that names each row of a panel.
    by : str, default "trait"
        The column that names each panel.
    hue : str, optional
        A column whose values get markers of their own within a row. Differences that would share a place, such as
        those of the groups from `compare(..., by="source")`, get their own markers without it, or their own rows if
        `rows` has only one value.
    unit : str, default "Difference"
        The label of the horizontal axis. All the rows share that axis, so plot one test of `compare` at a time.

    Returns
    -------
    ndarray of Axes
        The axes that were drawn on, one for each value of `by`.

    Raises
    ------
    InputError
        If the table lacks a column that is needed, or if `ax` holds too few axes.

    Notes
    -----
    The comparison follows Section 3 of Chin and Wright.

    Examples
    --------
    >>> table = pd.DataFrame([mbtilib.stats.binomial(5, 1, 20)]).assign(trait="E/I")
    >>> mbtilib.plots.differences(table)[0].lines[-1].get_xdata().tolist()
    [0.2]
    """
    table = with_columns(table, rows, by, hue, numbers="estimate")
    for column in (rows, by, hue):
        if column in _STUDY_LABELS:
            spellings = {label: own_words(label) for label in _STUDY_LABELS[column]}
            table = table.replace({column: spellings})
    looks = display_names(table, hue) if hue else ""
    table = apart(table.assign(look=looks), "look", rows, by)
    if not hue and table[rows].nunique() == 1 < table["look"].nunique():  # one row would hold all the marks
        table = table.assign(**{rows: table["look"], "look": ""})
    count = table[by].nunique()

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        ax.axvline(0, **GUIDE)
        dots(part, rows, "estimate", "look", ax, table, xlabel=unit, ylabel="Round" if rows == "round" else "")

    height = 0.6 + (0.07 + 0.09 * table["look"].nunique()) * table[rows].nunique()
    return panels(table, by, draw, ax, height=height, columns=count if count <= 5 else 4, sharex=True)


@plot_of("condition", numbers="rated shown count")
def profiles(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Plot the degree that a model gave a writer on a dimension, against the degree that the stress prompt showed.

    Parameters
    ----------
    table : DataFrame
        A row for each condition and pair of degrees. The columns are:

        - `condition`: The kind of profile, `hard` or `soft`.
        - `rated`: The degree of the second letter (I, N, F or P) that the model gave, from 0 to 1.
        - `shown`: The degree of that letter in the prompt.
        - `count`: The number of profile lines with these degrees, which sets the area of the mark.
    ax : array-like of Axes, optional
        The axes to draw on, one for each condition. The default is a new figure.

    Returns
    -------
    ndarray of Axes
        The axes that were drawn on, one for each condition.

    Raises
    ------
    InputError
        If the table lacks a column that is needed, or if `ax` holds too few axes.

    Notes
    -----
    The prompts are those in the logs that the authors released for Section 6.2.1 of the paper.

    Examples
    --------
    >>> table = pd.DataFrame({"condition": ["soft"], "rated": 0.75, "shown": 0.25, "count": 10})
    >>> mbtilib.plots.profiles(table)[0].collections[0].get_offsets().tolist()
    [[0.75, 0.25]]
    """
    cells = table.groupby(["condition", "rated", "shown"], as_index=False)["count"].sum()

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        ax.plot([0, 1], [0, 1], label="Shown as rated", **GUIDE)
        bubbles(part["rated"], part["shown"], part["count"], cells["count"].max(), "line", ax)
        ax.set(xlabel="Degree of I, N, F or P, as rated", ylabel="As shown", xlim=(-0.1, 1.1), ylim=(-0.1, 1.1))

    titled = in_own_words(cells.assign(condition=cells["condition"] + " profiles"), "condition")
    return panels(titled, "condition", draw, ax, height=2)
