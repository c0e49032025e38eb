"""Figures about systems: their scores, their answers and the differences between them."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from mbtilib.display import display_name, own_words
from mbtilib.plots.drawing import (
    AS_GIVEN,
    GREY,
    GUIDE,
    bars,
    benchmarks,
    bubbles,
    colour,
    dots,
    points,
    rows,
    share_axis,
)
from mbtilib.plots.names import apart, display_names, in_own_words
from mbtilib.plots.panels import AxesArray, one_panel, panels, plot_of, with_columns
from mbtilib.traits import poles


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

    The constant is a baseline that gives every user the same prediction. Every system gets the same mark, since scores
    alone do not show which gaps are more than chance.

    Parameters
    ----------
    table : DataFrame
        There is a row for each `model`, `method` and `trait`, all of one `metric`, with the score (`value`) and the
        `constant`'s score. An `origin` other than `as reported` becomes a numbered note in the legend. The optional
        `constant_low` and `constant_high` give a shaded interval. An optional `own_constant` is the constant's score on
        that row's users, at which the row's line then starts, and an optional `ceiling` is the best score that the
        raters' errors allow.
    ax : array-like of Axes, optional
        The axes to draw on, one for each trait.
    """
    metric = table["metric"].iloc[0]
    is_error = metric.endswith(("rmse", "mae"))
    xlabel = display_name(metric, "metric")
    if not is_error:
        xlabel += " (%)"

    systems = table[["model", "method", "origin"]].drop_duplicates(ignore_index=True)
    origins = [origin for origin in systems["origin"].unique() if origin != "as reported"]
    notes = {origin: f"[{number}]" for number, origin in enumerate(origins, start=1)}
    labels, first_rows = _system_labels(systems, notes)
    placed = table.merge(systems.reset_index(names="row"))

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        for row in first_rows[1:]:
            ax.axhline(row - 0.5, color=GREY, linewidth=0.3)
        benchmarks(part, ax)
        if "constant_low" in part:
            low, high = part[["constant_low", "constant_high"]].iloc[0]
            ax.axvspan(low, high, color=GREY, alpha=0.15, linewidth=0, label="The constant's 95% interval")
        constant = part["own_constant"].fillna(part["constant"]) if "own_constant" in part else part["constant"]
        ax.hlines(part["row"], constant, part["value"], color=GREY, linewidth=0.6)
        points(part["value"], part["row"], 0, "A system", ax)
        for origin, note in notes.items():
            ax.plot([], " ", label=f"{note} {origin}")  # a line of the legend, with no mark
        rows(labels, ax, xlabel=xlabel)

    return panels(placed, "trait", draw, ax, height=0.6 + 0.135 * len(systems), sharex=True)


def _system_labels(systems: pd.DataFrame, notes: dict[str, str]) -> tuple[list[str], list[int]]:
    """The label of each row of `against_constant`, and the row at which each model begins. Only that one names it."""
    labels = []
    first_rows = []
    previous = None
    for row, system in enumerate(systems.itertuples()):
        model = display_name(system.model, "model")
        if system.origin in notes:
            model += f" {notes[system.origin]}"
        method = display_name(system.method, "method")
        is_first = model != previous
        previous = model

        if is_first:
            first_rows.append(row)
        if system.method in ("other", ""):
            labels.append(model)
        elif is_first:
            labels.append(f"{model}:  {method}")
        else:
            labels.append(method)
    return labels, first_rows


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
            slope, intercept = np.polyfit(part["mae"], part["rmse"], deg=1)
            ax.plot(ends, slope * ends + intercept, **GUIDE)
            r = part["rmse"].corr(part["mae"])
            ax.set_title(f"{part['trait'].iloc[0]} (r = {r:.2f})")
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
        scores = part["score"].map("{:.3g}".format)
        bars(part.assign(score=scores), "score", "share", None, ax)
        trait = part["trait"].iloc[0]
        if "scale" in part and part["scale"].iloc[0] == "own":
            ax.set_xlabel(trait, **AS_GIVEN)
        else:
            first, second = poles(trait)
            ax.set_xlabel(f"Score (1 = {first}, 9 = {second})", **AS_GIVEN)
        ax.set_ylabel("Share of answers")

    has_own_scale = "scale" in table and (table["scale"] == "own").any()
    return panels(table, "system", draw, ax, height=1.4, columns=1 if has_own_scale else 3)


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
        dots(part, "system", "share", None, ax, whole=table, **share_axis(part["trait"].iloc[0]))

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
        places = {condition: at for at, condition in enumerate(means["condition"])}

        # The rounds stand in order, to the left of their condition's mean.
        offsets = np.interp(rounds["round"], [0, rounds["round"].max() + 1], [-0.35, -0.05])
        x = rounds["condition"].map(places).astype(float) + offsets
        ax.scatter(x, rounds["value"], s=5, c=GREY, marker="x", linewidths=0.5, label="One round")

        points(range(len(means)), means["value"], 0, "Mean, with 95% interval over rounds", ax)
        low = 2 * means["value"] - means["high"]  # the interval is symmetric
        ax.vlines(range(len(means)), low, means["high"], colour(0))
        for at, value in enumerate(means["value"]):
            ax.annotate(f"{value:.2f}", (at, value), xytext=(4, -2.5), textcoords="offset points")
        ax.set_xticks(list(places.values()), [own_words(condition) for condition in places], **AS_GIVEN)
        ax.set(xlabel="Profile in the prompt", ylabel="Score (%)", xlim=(-0.5, len(places) - 0.3))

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
    looks = display_names(table, hue) if hue else ""
    table = apart(table.assign(look=looks), "look", rows, by)
    all_in_one_row = table[rows].nunique() == 1 and table["look"].nunique() > 1
    if all_in_one_row and not hue:
        table[rows] = table["look"]
        table["look"] = ""
    ylabel = "Round" if rows == "round" else ""

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        ax.axvline(0, **GUIDE)
        dots(part, rows, "estimate", "look", ax, whole=table, xlabel=unit, ylabel=ylabel)

    row_height = 0.07 + 0.09 * table["look"].nunique()
    height = 0.6 + row_height * table[rows].nunique()
    count = table[by].nunique()
    columns = count if count <= 5 else 4
    return panels(table, by, draw, ax, height=height, columns=columns, sharex=True)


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
