"""The study's one style, and the three marks that most figures are made of."""

from collections.abc import Callable, Iterator
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from mbtilib.errors import InputError
from mbtilib.traits import poles

# Okabe and Ito's palette, which stays distinct under the common forms of colour blindness.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999"]
MARKERS = "osD^vPX*"
GUIDE: dict[str, Any] = {"color": "#444444", "linestyle": "--", "linewidth": 1, "zorder": 1.5}
CEILING: dict[str, Any] = GUIDE | {"linestyle": ":"}
WIDTH = 9  # inches
METRIC_NAMES = {"s_rmse": "S-RMSE", "s_mae": "S-MAE", "rmse": "RMSE", "mae": "MAE"}
METRIC_NAMES |= {"z_rmse": "RMSE in SDs", "accuracy": "Accuracy (%)", "macro_f1": "Macro-F1 (%)"}

AxesArray = np.ndarray


def use_style() -> None:
    settings = {"axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False, "grid.color": "#e8e8e8"}
    files = {"pdf.fonttype": 42, "svg.hashsalt": "mbtilib", "savefig.dpi": 150, "figure.constrained_layout.use": True}
    text = {"text.parse_math": False, "font.family": "DejaVu Sans", "figure.titlesize": 11}  # a user's `$` stays text
    sns.set_theme("paper", "whitegrid", COLOURS, rc=settings | files | text)


def soft_axis(trait: str) -> str:
    return "Soft label (0 = {}, 1 = {})".format(*poles(trait))


def axes(ax: Axes | None, width: float = 6.5, height: float = 3.2) -> Axes:
    return ax or plt.subplots(figsize=(width, height), layout="constrained")[1]


def enough(ax: Any, count: int) -> AxesArray:
    given = np.ravel(ax)
    if len(given) < count:
        raise InputError(f"This figure has {count} panels, so `ax` must hold that many axes; it has {len(given)}.")
    return given


def panels(
    table: pd.DataFrame,
    by: str,
    draw: Callable[[pd.DataFrame, Axes], object],
    ax: AxesArray | None = None,
    *,
    height: float = 2.8,
    columns: int = 4,
    sharex: bool = False,
    sharey: bool = True,
) -> AxesArray:
    """One panel for each value of a column, with one legend for them all."""
    parts = list(table.groupby(by, sort=False))
    if not parts:
        raise InputError("The table has no rows to draw.")
    columns = min(columns, len(parts))
    own_figure = ax is None
    if ax is None:
        rows = -(-len(parts) // columns)
        size = WIDTH if columns > 1 else 6, height * rows + 0.4
        _, ax = plt.subplots(rows, columns, figsize=size, sharex=sharex, sharey=sharey, layout="constrained")
    ax = enough(ax, len(parts))
    legend: dict[str, Any] = {}
    for at, (each, (name, part)) in enumerate(zip(ax, parts, strict=False)):
        draw(part, each)
        each.set_title(METRIC_NAMES.get(name, name))
        each.tick_params(labelbottom=True)
        if sharey and at % columns:
            each.set_ylabel("")
        handles, labels = each.get_legend_handles_labels()
        legend |= dict(zip(labels, handles, strict=True))
        if each.get_legend():
            each.get_legend().remove()
    for spare in ax[len(parts) :] if own_figure else ():
        spare.set_visible(False)
    if legend and not own_figure:
        ax[len(parts) - 1].legend(legend.values(), legend.keys(), loc="upper left", bbox_to_anchor=(1, 1))
    elif legend:
        ax[0].figure.legend(legend.values(), legend.keys(), loc="outside lower center", ncols=min(len(legend), 5))
    return ax


def bars(table: pd.DataFrame, x: str, y: str, hue: str | None, ax: Axes) -> Axes:
    """Bars from zero, with whiskers from `low` to `high` where the table has them."""
    for part, at, width, style in _groups(table, x, hue):
        ax.bar(at, part[y], width * 0.92, color=style["color"], label=style["label"])
        if "low" in part:
            ax.vlines(at, part["low"], part["high"], color="black", linewidth=0.8)
    names = table[x].unique()
    ax.set_xticks(range(len(names)), [str(name) for name in names])
    ax.grid(axis="x", visible=False)
    return _with_legend(ax, hue)


def dots(table: pd.DataFrame, y: str, x: str, hue: str | None, ax: Axes, order: list | None = None) -> Axes:
    """A row for each value of `y`, top down: a point at `x`, and a line from `low` to `high` where there is one."""
    names = list(table[y].unique()) if order is None else order
    for part, at, _, style in _groups(table, y, hue, names, spread=0.6):
        ax.plot(part[x], at, linestyle="", markersize=4.5, **style)
        if "low" in part:
            ax.hlines(at, part["low"], part["high"], color=style["color"], linewidth=1.2)
    ax.set_yticks(range(len(names)), [str(name) for name in names])
    ax.set_ylim(len(names) - 0.5, -0.5)
    return _with_legend(ax, hue)


def ceiling(table: pd.DataFrame, ax: Axes) -> None:
    """The noise ceiling as a line, if the table has one."""
    if "ceiling" in table and table["ceiling"].notna().any():
        ax.axvline(table["ceiling"].dropna().iloc[0], label="Noise ceiling", **CEILING)


def heatmap(matrix: pd.DataFrame, ax: Axes) -> Axes:
    """Probabilities as shades, each with its value."""
    ax.pcolormesh(matrix.to_numpy(), vmin=0, vmax=1, cmap="Blues", edgecolors="white", linewidth=1)
    for (row, column), value in np.ndenumerate(matrix.to_numpy()):
        colour = "white" if value > 0.55 else "black"
        ax.text(column + 0.5, row + 0.5, f"{value:.2f}", ha="center", va="center", color=colour, in_layout=False)
    ax.set_xticks(np.arange(matrix.shape[1]) + 0.5, [str(name) for name in matrix.columns])
    ax.set_yticks(np.arange(len(matrix)) + 0.5, [str(name) for name in matrix.index])
    ax.set_ylim(len(matrix), 0)
    return ax


def _groups(
    table: pd.DataFrame, along: str, hue: str | None, names: list | None = None, spread: float = 0.8
) -> Iterator[tuple[pd.DataFrame, np.ndarray, float, dict]]:
    """Each hue's rows, their dodged positions, the width of one, and how to draw them."""
    place = {name: at for at, name in enumerate(names or table[along].unique())}
    groups = list(table.groupby(hue, sort=False)) if hue else [(None, table)]
    width = spread / len(groups)
    for n, (label, part) in enumerate(groups):
        at = part[along].map(place).to_numpy(dtype=float) + (n - (len(groups) - 1) / 2) * width
        yield part, at, width, {"color": COLOURS[n % len(COLOURS)], "marker": MARKERS[n % len(MARKERS)], "label": label}


def _with_legend(ax: Axes, hue: str | None) -> Axes:
    if hue:
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return ax
