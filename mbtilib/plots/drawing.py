"""The marks that most figures are made of, and their colours."""

from collections.abc import Sequence
from math import ceil
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from mbtilib.display import display_name
from mbtilib.errors import warn
from mbtilib.traits import poles

MARKERS = "osD^vPX*"
HATCHES = ["", "////", "....", "xxxx", "\\\\\\\\", "++++"]
LINES = ["-", "-.", ":", "--"]
GREY = "#777777"
GUIDE: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 0.8, "zorder": 1.5}
CEILING: dict[str, Any] = GUIDE | {"linestyle": ":", "linewidth": 1}
AS_GIVEN: dict[str, Any] = {"parse_math": False}  # a `$` in a name starts no formula
_MOST_LABELLED_COLUMNS = 9  # of a heatmap
_CENTRED: dict[str, Any] = {"ha": "center", "va": "center", "in_layout": False}


class _Group(NamedTuple):
    """The rows of one hue. `places` says where each is drawn, and `width` how much room it has there."""

    label: str
    rows: pd.DataFrame
    places: np.ndarray
    width: float


def colour(n: int) -> Any:
    """The nth colour of the style that is in force."""
    cycle = mpl.rcParams["axes.prop_cycle"].by_key().get("color", ["black"])
    return cycle[n % len(cycle)]


def look(n: int) -> dict[str, Any]:
    """The colour and marker of a group. No two groups differ by colour alone."""
    return {"color": colour(n), "marker": MARKERS[n % len(MARKERS)]}


def share_axis(trait: str) -> dict[str, Any]:
    _, second = poles(trait)
    return {"xlabel": f"Share on {second}", "xlim": (-0.05, 1.05), "xticks": [0, 0.5, 1]}


def soft_axis(trait: str) -> str:
    first, second = poles(trait)
    return f"Soft label (0 = {first}, 1 = {second})"


def bars(table: pd.DataFrame, x: str, y: str, hue: str | None, ax: Axes, **axis: Any) -> Axes:
    """Bars from zero, with whiskers from `low` to `high` where the table has them. `axis` goes to `ax.set`."""
    for n, (label, part, places, width) in enumerate(_groups(table, x, hue, table, spread=0.8)):
        hatch = HATCHES[n % len(HATCHES)]
        ax.bar(places, part[y], width, color=colour(n), hatch=hatch, edgecolor="white", linewidth=0.4, label=label)
        if "low" in part:
            ax.vlines(places, part["low"], part["high"], color=mpl.rcParams["text.color"], linewidth=0.7)
    labels = [display_name(name, x) for name in table[x].unique()]
    ax.set_xticks(range(table[x].nunique()), labels, **AS_GIVEN)
    ax.set(**axis)
    return ax


def points(x: Any, y: Any, n: int, label: str | None, ax: Axes, *, hollow: bool = False) -> None:
    """Marks in the nth look, with no line between them."""
    ax.plot(x, y, linestyle="", fillstyle="none" if hollow else None, label=label, **look(n))


def dots(table: pd.DataFrame, y: str, x: str, hue: str | None, ax: Axes, whole: Any = None, **axis: Any) -> Axes:
    """A row for each value of `y`, top down: a point at `x`, and a line from `low` to `high` where there is one.

    A panel that shows part of a `whole` table has the rows and the looks of the whole. `axis` goes to `ax.set`.
    """
    if whole is None:
        whole = table
    for n, (label, part, places, _) in enumerate(_groups(table, y, hue, whole, spread=0.7)):
        points(part[x], places, n, label, ax)
        if "low" in part:
            ax.hlines(places, part["low"], part["high"], color=colour(n), linewidth=0.9)
    labels = [display_name(name, y) for name in whole[y].unique()]
    return rows(labels, ax, **axis)


def rows(labels: Sequence[str], ax: Axes, **axis: Any) -> Axes:
    """Name the rows, top down. `axis` goes to `ax.set`."""
    ax.set_yticks(range(len(labels)), labels, linespacing=1, **AS_GIVEN)
    ax.tick_params(axis="y", length=0)
    ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], min_n_ticks=3))
    ax.set(ylim=(len(labels) - 0.5, -0.5), **axis)
    return ax


def bubbles(x: Any, y: Any, counts: pd.Series, most: float, unit: str, ax: Axes) -> None:
    """Marks whose area follows a count, up to the `most` in the figure, with a key of round counts."""

    def area(count: Any) -> Any:
        return 3 + 70 * count / most

    style: dict[str, Any] = {"color": colour(0), "alpha": 0.7, "linewidths": 0, "zorder": 2}
    ax.scatter(x, y, s=area(counts), **style)
    round_counts = MaxNLocator(3, integer=True).tick_values(0, most)[1:-1]
    for count in sorted({1, *round_counts}):
        units = f"{unit}s" if count > 1 else unit
        ax.scatter([], [], s=area(count), label=f"{count:,.0f} {units}", **style)


def benchmarks(table: pd.DataFrame, ax: Axes, bottom: float = 0, top: float = 1) -> None:
    """The table's constant and noise ceiling, where it has them, as lines over this part of the axes' height."""

    def line(column: str, label: str, style: dict[str, Any]) -> None:
        if column in table and table[column].notna().any():
            ax.axvline(table[column].dropna().iloc[0], bottom, top, label=label, **style)

    line("constant", "The constant", GUIDE)
    line("ceiling", "Noise ceiling", CEILING)


def heatmap(matrix: pd.DataFrame, ax: Axes) -> Axes:
    """Probabilities as shades, each with its value where there is room."""
    height, width = matrix.shape
    ax.pcolormesh(matrix.to_numpy(), vmin=0, vmax=1, cmap="Blues", edgecolors="white", linewidth=1)
    if width <= _MOST_LABELLED_COLUMNS:
        for (row, column), value in np.ndenumerate(matrix.to_numpy()):
            text = f"{value:.2f}".removeprefix("0")
            ink = "white" if value > 0.55 else "black"
            ax.text(column + 0.5, row + 0.5, text, color=ink, size=mpl.rcParams["xtick.labelsize"], **_CENTRED)
    step = ceil(width / _MOST_LABELLED_COLUMNS)
    ax.set_xticks(np.arange(0, width, step) + 0.5, matrix.columns[::step].astype(str), **AS_GIVEN)
    ax.set_yticks(np.arange(height) + 0.5, matrix.index.astype(str), **AS_GIVEN)
    ax.set_ylim(height, 0)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return ax


def _groups(table: pd.DataFrame, along: str, hue: str | None, whole: pd.DataFrame, spread: float) -> list[_Group]:
    """The rows of each hue. Hues that share a value of `along` stand side by side, in this share of its room."""
    if table.duplicated([along, hue or along]).any():
        warn(f"Several rows have the same {along} and are drawn over each other. Plot one group of them at a time.")
    order = pd.Index(whole[along].unique())
    hues = whole[hue].unique() if hue else [""]
    is_shared = whole[along].duplicated().any()  # marks that are alone in their rows stay centred
    width = spread / len(hues) if is_shared else spread

    groups = []
    for n, name in enumerate(hues):
        part = table[table[hue] == name] if hue else table
        label = display_name(name, hue) if hue else ""
        offset = (n - (len(hues) - 1) / 2) * width if is_shared else 0.0
        groups.append(_Group(label, part, order.get_indexer(part[along]) + offset, width))
    return groups
