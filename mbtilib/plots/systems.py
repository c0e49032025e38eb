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
        There is a row for each `trait`, `metric` and way of binning, which is named in `bins`. `value` is the error, in
        bins. The optional `low` and `high` give an interval.
    ax : array-like of Axes, optional
        The axes to draw on, one for each metric.
    """

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        named = in_own_words(part.assign(bins=part["bins"] + " bins"), "bins")
        dots(named, "trait", "value", "bins", ax, xlabel="Error in bins")

    return panels(table, "metric", draw, ax, height=0.5 + 0.3 * table["trait"].nunique())


@plot_of("model method trait metric origin", numbers="value constant")
def against_constant(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Plot one metric for each model and prompting method against the constant, as in the paper's Tables 5, 9 and 10.

    The constant is a baseline that gives every user the same prediction.

    Parameters
    ----------
    table : DataFrame
        There is a row for each `model`, `method` and `trait`, all of one `metric`, with the score (`value`) and the
        `constant`'s score. An `origin` other than `as reported` becomes a numbered note in the legend. The optional
        `constant_low` and `constant_high` give a shaded interval. An optional `own_constant` is the constant's score on
        that row's users, which the row must then beat, and an optional `ceiling` is the best score that the raters'
        errors allow.
    ax : array-like of Axes, optional
        The axes to draw on, one for each trait.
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
        There is a row for each `model` and `method`, with its mean `s_rmse` over the traits and the `constant`'s. An
        optional `ceiling` is the best score that the raters' errors allow.
    ax : Axes, optional
        The axes to draw on.
    """
    ax = one_panel(ax, 0.5 + 0.3 * table["model"].nunique())
    benchmarks(table, ax)
    return dots(table, "model", "s_rmse", "method", ax, xlabel="Mean S-RMSE; lower is better")


@plot_of("method trait origin", numbers="rmse mae")
def consistency(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Plot each system's RMSE against its MAE, with their correlation and least-squares line (the paper's Figure 17).

    Parameters
    ----------
    table : DataFrame
        There is a row for each system and `trait`, with its `rmse` and `mae` on the scale from 0 to 1. A row whose
        `origin` is `as reported` gets the marker of its prompting `method`, and any other that of its origin.
    ax : array-like of Axes, optional
        The axes to draw on, one for each trait.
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
    """Plot how each system's answers on one trait are spread over the scores, as in the paper's Figure 8.

    Parameters
    ----------
    table : DataFrame
        There is a row for each `system` and `score`, all of one `trait`, with the `share` of the system's answers that
        gave that score. The optional `low` and `high` give an interval. The scores run from 1 to 9, unless an optional
        `scale` says `own` for the trait's own scale.
    ax : array-like of Axes, optional
        The axes to draw on, one for each system.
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
    """Plot the share of each system's answers that choose a trait's second pole, as in the paper's Figures 13 to 16.

    Parameters
    ----------
    table : DataFrame
        There is a row for each `system` and `trait`. `share` is the share of answers on the second pole, such as I on
        E/I, from 0 to 1. The optional `low` and `high` give an interval.
    ax : array-like of Axes, optional
        The axes to draw on, one for each trait.
    """
    table = apart(table, "system", "trait")

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        ax.axvline(0.5, **GUIDE)
        dots(part, "system", "share", None, ax, table, **share_axis(part["trait"].iloc[0]))

    return panels(table, "trait", draw, ax, height=0.4 + 0.16 * table["system"].nunique())


@plot_of("metric condition", numbers="value round high")
def stress(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Plot the mean score at detecting stress under each condition, beside each round's (the paper's Figure 9).

    Parameters
    ----------
    table : DataFrame
        A row has a `metric`, its `value` in percent, and the `condition`, which is the kind of personality profile that
        the prompt showed. There is a row for each `round`, and one for the mean, whose `round` is NaN. `high` is the
        upper end of the mean's 95% interval, or NaN if it has none.
    ax : array-like of Axes, optional
        The axes to draw on, one for each metric.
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
        There is a row for each difference, as from `mbtilib.compare` or the tests of `mbtilib.stats`. It has the
        `estimate`, and the columns that `rows`, `by` and `hue` name. The optional `low` and `high` give an interval.
    ax : array-like of Axes, optional
        The axes to draw on, one for each value of `by`.
    rows : str, default "test"
        The column that names each row of a panel.
    by : str, default "trait"
        The column that names each panel.
    hue : str, optional
        A column whose values get their own markers within a row. Without it, differences that would share a place,
        such as those of groups, still get their own markers, or their own rows if `rows` has only one value.
    unit : str, default "Difference"
        The label of the horizontal axis. All the rows share that axis, so plot one test of `compare` at a time.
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
        There is a row for each `condition`, hard or soft, and each pair of degrees. `rated` is the degree of the second
        letter (I, N, F or P) that the model gave, from 0 to 1, and `shown` is its degree in the prompt. The `count` of
        profile lines with that pair sets the mark's area.
    ax : array-like of Axes, optional
        The axes to draw on, one for each condition.
    """
    cells = table.groupby(["condition", "rated", "shown"], as_index=False)["count"].sum()

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        ax.plot([0, 1], [0, 1], label="Shown as rated", **GUIDE)
        bubbles(part["rated"], part["shown"], part["count"], cells["count"].max(), "line", ax)
        ax.set(xlabel="Degree of I, N, F or P, as rated", ylabel="As shown", xlim=(-0.1, 1.1), ylim=(-0.1, 1.1))

    titled = in_own_words(cells.assign(condition=cells["condition"] + " profiles"), "condition")
    return panels(titled, "condition", draw, ax, height=2)
