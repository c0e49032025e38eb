"""Figures about systems: their scores, their answers and the differences between them."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from mbtilib.plots.marks import COLOURS, GUIDE, MARKERS, METRIC_NAMES, AxesArray, axes, bars, ceiling, dots, panels
from mbtilib.traits import poles


def baseline(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """The constant's error under each binning.

    Args:
        table: `bins, trait, metric, value` in bins, and optionally `low, high`.
        ax: Axes for each metric. The default is a new figure.

    Returns: The axes, as an array.
    Source: The baseline of Table 5.

    >>> table = mbtilib.datasets.reported("table-5-baseline").assign(bins="release")
    >>> [ax.get_title() for ax in mbtilib.plots.baseline(table)]
    ['S-RMSE', 'S-MAE']
    """

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        dots(part.assign(bins=part["bins"] + " bins"), "trait", "value", "bins", ax)
        ax.set(xlabel="Error in bins, with 95% bootstrap interval", ylabel="Dimension")

    return panels(table, "metric", draw, ax)


def against_constant(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """One metric of each model and method, against the constant.

    Args:
        table: `model, method, trait, metric, value, sd, origin, constant`, on the metric's scale. With `constant_low`
            and `constant_high`, the constant's interval is shaded. A `ceiling` is drawn too.
        ax: Axes for each trait. The default is a new figure.

    Returns: The axes, as an array.
    Source: Tables 5, 9 and 10.

    >>> table = mbtilib.datasets.reported("table-5").query("metric == 's_rmse' and trait == 'E/I'")
    >>> mbtilib.plots.against_constant(table.assign(origin="as reported", constant=2.66))[0].get_title()
    'E/I'
    """
    metric = table["metric"].iloc[0]
    own = table["origin"] != "as reported"
    rows = table.assign(
        model=table["model"].mask(own, table["model"] + "\n(" + table["origin"] + ")"),
        low=table["value"] - table["sd"],
        high=table["value"] + table["sd"],
    )
    models = list(rows["model"].unique())
    methods = list(rows["method"].unique())

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        mark = part.iloc[0]
        ax.axvline(mark["constant"], label="constant (recomputed)", **GUIDE)
        ceiling(part, ax)
        if "constant_low" in mark:
            ax.axvspan(
                mark["constant_low"],
                mark["constant_high"],
                color="#444444",
                alpha=0.12,
                linewidth=0,
                label="its 95% interval",
            )
        every_method = pd.DataFrame({"model": models[0], "method": methods})  # keeps colours alike across panels
        dots(pd.concat([every_method, part]), "model", "value", "method", ax, models)
        ax.set(xlabel=METRIC_NAMES[metric], ylabel="Model")

    return panels(rows, "trait", draw, ax, height=1.1 + 0.5 * len(models), sharex=True)


def overall(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Each model and method's mean S-RMSE, against the constant's.

    Args:
        table: `model, method, s_rmse, constant` and optionally `ceiling`, in bins.
        ax: Where to draw. The default is a new figure.

    Returns: The axes.
    Source: The means of Table 5.

    >>> table = pd.DataFrame({"model": ["a", "b"], "method": "zero-shot", "s_rmse": [2.7, 3.1], "constant": 2.8})
    >>> mbtilib.plots.overall(table).lines[-1].get_xdata().tolist()
    [2.7, 3.1]
    """
    ax = axes(ax, 7.5)
    ax.axvline(table["constant"].iloc[0], label="constant (recomputed)", **GUIDE)
    ceiling(table, ax)
    dots(table, "model", "s_rmse", "method", ax).set(xlabel="Mean S-RMSE; lower is better", ylabel="Model")
    return ax


def consistency(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """RMSE against MAE, for each system and trait.

    Args:
        table: `model, method, trait, origin, rmse, mae`, on the scale from 0 to 1.
        ax: Where to draw. The default is a new figure.

    Returns: The axes.
    Source: Figure 17.

    >>> cells = mbtilib.datasets.reported("table-9").query("trait == 'E/I'").assign(origin="as reported")
    >>> table = cells.pivot_table("value", ["model", "method", "trait", "origin"], "metric").reset_index()
    >>> sum(len(points.get_offsets()) for points in mbtilib.plots.consistency(table).collections)
    24
    """
    ax = axes(ax, 5.5, 4)
    for n, ((trait, origin), part) in enumerate(table.groupby(["trait", "origin"], sort=False)):
        ax.scatter(
            part["mae"], part["rmse"], 16, COLOURS[n % 8], marker=MARKERS[n % 8], alpha=0.75, label=f"{trait}, {origin}"
        )
    ax.set(xlabel="MAE", ylabel="RMSE")
    ax.legend()
    return ax


def distribution(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """How each system's answers on one trait are spread.

    Args:
        table: `system, trait, score, share` from 0 to 1, as from `study.models.score_distribution`.
        ax: Axes for each system. The default is a new figure.

    Returns: The axes, as an array.
    Source: Figures 8 and 18 to 20.

    >>> table = pd.DataFrame({"system": "mine", "trait": "E/I", "score": range(1, 10), "share": 1 / 9})
    >>> mbtilib.plots.distribution(table)[0].get_xlabel()
    'Score (1 = E, 9 = I)'
    """

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        trait = part["trait"].iloc[0]
        scale = (
            trait
            if "scale" in part and part["scale"].iloc[0] == "own"
            else "Score (1 = {}, 9 = {})".format(*poles(trait))
        )
        bars(part.assign(score=part["score"].map("{:.3g}".format)), "score", "share", None, ax).set(
            xlabel=scale, ylabel="Share of answers"
        )

    return panels(table, "system", draw, ax, height=2.1, columns=3 if table["system"].nunique() < 10 else 4)


def pole_bias(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """The share of each system's answers on the second pole.

    Args:
        table: `system, trait, share` from 0 to 1, as from `study.models.pole_bias`.
        ax: Axes for each trait. The default is a new figure.

    Returns: The axes, as an array.
    Source: Figures 13 to 16.

    >>> table = pd.DataFrame({"system": "mine", "trait": ["E/I", "J/P"], "share": [0.6, 0.9]})
    >>> [ax.get_title() for ax in mbtilib.plots.pole_bias(table)]
    ['E/I', 'J/P']
    """
    systems = list(table["system"].unique())

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        ax.axvline(0.5, **GUIDE)
        dots(part, "system", "share", None, ax, systems)
        ax.set(xlabel=f"Share answering {poles(part['trait'].iloc[0])[1]}", ylabel="System", xlim=(-0.03, 1.03))
        ax.set_xticks([0, 0.5, 1])

    return panels(table, "trait", draw, ax, height=1 + 0.27 * len(systems))


def stress(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Each condition's mean score, with each round's behind it.

    Args:
        table: `metric, condition, value, round, high` in percent, as from `study.dreaddit.scores`.
        ax: Axes for each metric. The default is a new figure.

    Returns: The axes, as an array.
    Source: Figure 9.

    >>> table = mbtilib.datasets.reported("figure-9").assign(round=np.nan, high=np.nan)
    >>> [text.get_text() for text in mbtilib.plots.stress(table)[0].texts]
    ['72.13', '73.36', '74.00']
    """

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        rounds = part[part["round"].notna()]
        part = part[part["round"].isna()]
        place = {name: at for at, name in enumerate(part["condition"])}
        spread = np.interp(rounds["round"], [0, rounds["round"].max() + 1], [-0.35, -0.05])
        ax.scatter(rounds["condition"].map(place) + spread, rounds["value"], 9, COLOURS[-1], label="one round")
        margin = (part["high"] - part["value"]).fillna(0)
        ax.errorbar(list(place.values()), part["value"], margin, fmt="o", label="mean, with 95% interval over rounds")
        for at, value in enumerate(part["value"]):
            ax.annotate(f"{value:.2f}", (at, value), xytext=(6, -3), textcoords="offset points")
        ax.set_xticks(list(place.values()), list(place))
        ax.set(xlabel="Profile in the prompt", ylabel="Score (%)", xlim=(-0.6, len(place) - 0.4))

    return panels(table, "metric", draw, ax, height=3)


def differences(
    table: pd.DataFrame,
    ax: AxesArray | None = None,
    *,
    rows: str = "test",
    by: str = "trait",
    hue: str | None = None,
    unit: str = "Difference, with 95% interval",
) -> AxesArray:
    """Estimated differences with their intervals, against a line at zero.

    Args:
        table: `estimate, low, high`, as from `mbtilib.compare` or the tests of `mbtilib.stats`.
        ax: Axes for each panel. The default is a new figure.
        rows: The column that names each line.
        by: The column that names each panel.
        hue: A column that sets lines apart within a row.
        unit: The label of the horizontal axis.

    Returns: The axes, as an array.
    Source: Section 3 of Chin and Wright.

    >>> table = pd.DataFrame([mbtilib.stats.binomial(5, 1, 20)]).assign(trait="E/I")
    >>> mbtilib.plots.differences(table)[0].lines[-1].get_xdata().tolist()
    [0.2]
    """

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        ax.axvline(0, **GUIDE)
        dots(part, rows, "estimate", hue, ax).set(xlabel=unit, ylabel=rows.capitalize())

    height = 1.3 + (0.42 if hue else 0.22) * table[rows].nunique()
    return panels(table, by, draw, ax, height=height, columns=5 if table[by].nunique() <= 5 else 4, sharex=True)


def profiles(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """What the rating model said, against what the stress prompt showed.

    Args:
        table: `condition, rated, shown, count`, with degrees of the second letter from 0 to 1.
        ax: Axes for each condition. The default is a new figure.

    Returns: The axes, as an array.
    Source: The prompts in the release's logs of Section 6.2.1.

    >>> table = pd.DataFrame({"condition": ["soft"], "rated": 0.75, "shown": 0.25, "count": 10})
    >>> mbtilib.plots.profiles(table)[0].collections[0].get_offsets().tolist()
    [[0.75, 0.25]]
    """

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        ax.plot([0, 1], [0, 1], label="shown as rated", **GUIDE)
        points = part.groupby(["rated", "shown"], as_index=False)["count"].sum()
        ax.scatter(points["rated"], points["shown"], 10 + 200 * points["count"] / points["count"].max(), zorder=2)
        ax.set(
            xlabel="Degree of I, N, F or P, as rated",
            ylabel="The same degree, as shown",
            xlim=(-0.1, 1.1),
            ylim=(-0.1, 1.1),
        )

    return panels(table.assign(condition=table["condition"] + " profiles"), "condition", draw, ax, height=3.2)
