"""What most figures are made of: panels, one legend outside them, and a few kinds of mark."""

from collections.abc import Callable, Iterator, Sequence
from functools import wraps
from math import ceil
from typing import Any, TypeVar, cast

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from pandas.api.types import infer_dtype

from mbtilib.display import display_name, own_words
from mbtilib.errors import InputError, some, warn
from mbtilib.plots.fitting import Sheet, add_legend, fit, label_once
from mbtilib.plots.style import COLUMN, HOUSE, PAGE, house_settings
from mbtilib.traits import poles

MARKERS = "osD^vPX*"
HATCHES = ["", "////", "....", "xxxx", "\\\\\\\\", "++++"]
LINES = ["-", "-.", ":", "--"]
GREY = "#777777"
GUIDE: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 0.8, "zorder": 1.5}
CEILING: dict[str, Any] = GUIDE | {"linestyle": ":", "linewidth": 1}
AS_GIVEN: dict[str, Any] = {"parse_math": False}  # a `$` in a name starts no formula
_CENTRED: dict[str, Any] = {"ha": "center", "va": "center", "in_layout": False}
_INTERVALS = (("low", "high"), ("constant_low", "constant_high"))

AxesArray = np.ndarray
Draw = Callable[[pd.DataFrame, Axes], object]
Plot = TypeVar("Plot", bound=Callable[..., Any])


def colour(n: int) -> Any:
    """The nth colour of the style that is in force."""
    cycle = mpl.rcParams["axes.prop_cycle"].by_key().get("color", ["black"])
    return cycle[n % len(cycle)]


def look(n: int) -> dict[str, Any]:
    """The colour and marker of a group. No two groups differ by colour alone."""
    return {"color": colour(n), "marker": MARKERS[n % len(MARKERS)]}


def share_axis(trait: str) -> dict[str, Any]:
    return {"xlabel": f"Share on {poles(trait)[1]}", "xlim": (-0.05, 1.05), "xticks": [0, 0.5, 1]}


def soft_axis(trait: str) -> str:
    return "Soft label (0 = {}, 1 = {})".format(*poles(trait))


def plot_of(names: str = "", *, numbers: str = "") -> Callable[[Plot], Plot]:
    """What every plot does around its drawing: it checks the table for these columns, adds a legend, and fits the text.

    `names` lists the columns that say what a row is, and `numbers` those that are drawn, with spaces between them.
    A new figure gets the house look. Given axes keep their owner's.
    """

    def decorate(plot: Plot) -> Plot:
        @wraps(plot)
        def draw(table: pd.DataFrame, ax: Any = None, **options: Any) -> Any:
            plt.draw_if_interactive()  # starts Jupyter's backend, whose own settings would be undone along with ours
            with mpl.rc_context(house_settings() if ax is None else {}):
                drawn = plot(with_columns(table, *names.split(), numbers=numbers), ax, **options)
                axes = np.ravel(drawn)
                label_once(axes)
                add_legend(axes)
                fit(axes, may_grow=ax is None)
            return drawn

        return cast(Plot, draw)

    return decorate


def with_columns(table: pd.DataFrame, *names: str | None, numbers: str = "") -> pd.DataFrame:
    """The table, if it has these columns and both ends of any interval. A name may also be a level of its index."""
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"A plot takes a DataFrame, and this is a {type(table).__name__}. Give one of its tables.")
    needed = [name for name in [*names, *numbers.split()] if name is not None]
    needed += [high for low, high in _INTERVALS if low in table and high not in needed]
    if in_index := [name for name in table.index.names if name in needed and name not in table]:
        table = table.reset_index(in_index)
    if missing := [name for name in needed if name not in table]:
        raise InputError(
            f"The table lacks columns that this plot needs: {', '.join(missing)}. It has: {some(table.columns, 12)}."
        )
    if table.empty:
        raise InputError("The table has no rows to draw.")
    if texts := [name for name in numbers.split() if infer_dtype(table[name]) == "string"]:
        raise InputError(f"This plot needs numbers, and the table has text in: {', '.join(texts)}.")
    return table.astype(dict.fromkeys(table.select_dtypes("category"), object))


def new_axes(ax: Any, count: int, height: float, columns: int, width: float = COLUMN, **sharing: Any) -> AxesArray:
    """`count` axes: the given ones, or those of a new figure in which each is this many inches high.

    The figure has the `figure.figsize` of the user's style, if that sets one.
    """
    if ax is None:
        sheet: Any = plt.figure(FigureClass=Sheet, layout="constrained")
        ax = sheet.panels = np.ravel(sheet.subplots(1, count, **sharing))
        sheet.shape = min(columns, count), height
        size = sheet.get_size_inches()
        sheet.arrange(*size if list(size) != HOUSE["figure.figsize"] else [PAGE if sheet.shape[0] > 1 else width])
    given = np.ravel(ax)
    if len(given) < count:
        raise InputError(f"This figure has {count} panels, so `ax` must hold that many axes; it has {len(given)}.")
    return given[:count]


def one_panel(ax: Axes | None, height: float = 1.9) -> Axes:
    return new_axes(ax, 1, height, 1)[0]


def panels(
    table: pd.DataFrame, by: str, draw: Draw, ax: Any, *, height: float = 1.7, columns: int = 4, **sharing: bool
) -> AxesArray:
    """A panel of this height for each value of `by`. They share their vertical axis, unless `sharey` is false."""
    parts = list(with_columns(table).groupby(by, sort=False, dropna=False))
    made = new_axes(ax, len(parts), height, columns, **{"sharey": True} | sharing)
    for each, (name, part) in zip(made, parts, strict=True):
        draw(part, each)
        each.set_title(each.get_title() or display_name(name, by), y=1, **AS_GIVEN)  # `y` spares a search for a place
    return made


def display_names(table: pd.DataFrame, column: str) -> pd.Series:
    """A column of names as text, in which mbtilib's own codes are spelt out."""
    return table[column].map(lambda name: display_name(name, column)).astype(str)


def in_own_words(table: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """The table with capitals in these columns, which hold the project's own words and never a user's names."""
    return table.assign(**{column: table[column].map(own_words) for column in columns})


def apart(table: pd.DataFrame, name: str, *keys: str) -> pd.DataFrame:
    """The table, with the column `name` extended by whatever tells apart the rows that share it and the `keys`.

    That is usually the first column, which holds the group in a table that was made with `by=`.
    """
    names, known = display_names(table, name), [name, *keys]
    for column in [table.columns[0], *table.select_dtypes(exclude="float")]:
        if table.duplicated([*known, column]).sum() < table.duplicated(known).sum():
            known.append(column)
            names = (names + ", ").where(names != "", "") + display_names(table, column)
    return table.assign(**{name: names})


def bars(table: pd.DataFrame, x: str, y: str, hue: str | None, ax: Axes, **axis: Any) -> Axes:
    """Bars from zero, with whiskers from `low` to `high` where the table has them. `axis` goes to `ax.set`."""
    for n, label, part, at, width in _groups(table, x, hue, table, spread=0.8):
        hatch = HATCHES[n % len(HATCHES)]
        ax.bar(at, part[y], width, color=colour(n), hatch=hatch, edgecolor="white", linewidth=0.4, label=label)
        if "low" in part:
            ax.vlines(at, part["low"], part["high"], color=mpl.rcParams["text.color"], linewidth=0.7)
    ax.set_xticks(range(table[x].nunique()), [display_name(name, x) for name in table[x].unique()], **AS_GIVEN)
    ax.set(**axis)
    return ax


def points(x: Any, y: Any, n: int, label: str | None, ax: Axes, *, hollow: bool = False) -> None:
    """Marks in the nth look, with no line between them."""
    ax.plot(x, y, linestyle="", fillstyle="none" if hollow else None, label=label, **look(n))


def dots(table: pd.DataFrame, y: str, x: str, hue: str | None, ax: Axes, whole: Any = None, **axis: Any) -> Axes:
    """A row for each value of `y`, top down: a point at `x`, and a line from `low` to `high` where there is one.

    A panel that shows part of a `whole` table has the rows and the looks of the whole. `axis` goes to `ax.set`.
    """
    whole = table if whole is None else whole
    for n, label, part, at, _ in _groups(table, y, hue, whole, spread=0.7):
        points(part[x], at, n, label, ax)
        if "low" in part:
            ax.hlines(at, part["low"], part["high"], color=colour(n), linewidth=0.9)
    return rows([display_name(name, y) for name in whole[y].unique()], ax, **axis)


def rows(labels: Sequence[str], ax: Axes, **axis: Any) -> Axes:
    """Name the rows, top down. `axis` goes to `ax.set`."""
    ax.set_yticks(range(len(labels)), labels, linespacing=1, **AS_GIVEN)
    ax.tick_params(axis="y", length=0)
    ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], min_n_ticks=3))
    ax.set(ylim=(len(labels) - 0.5, -0.5), **axis)
    return ax


def bubbles(x: Any, y: Any, counts: pd.Series, most: float, unit: str, ax: Axes) -> None:
    """Marks whose area follows a count, up to the `most` in the figure, with a key of round counts."""
    style: dict[str, Any] = {"color": colour(0), "alpha": 0.7, "linewidths": 0, "zorder": 2}
    ax.scatter(x, y, 3 + 70 * counts / most, **style)
    for count in sorted({1, *MaxNLocator(3, integer=True).tick_values(0, most)[1:-1]}):
        ax.scatter([], [], 3 + 70 * count / most, label=f"{count:,.0f} {unit}{'s' if count > 1 else ''}", **style)


def benchmarks(table: pd.DataFrame, ax: Axes, bottom: float = 0, top: float = 1) -> None:
    """The table's constant and noise ceiling, where it has them, as lines over this part of the axes' height."""
    for column, label, style in ("constant", "The constant", GUIDE), ("ceiling", "Noise ceiling", CEILING):
        if column in table and table[column].notna().any():
            ax.axvline(table[column].dropna().iloc[0], bottom, top, label=label, **style)


def heatmap(matrix: pd.DataFrame, ax: Axes) -> Axes:
    """Probabilities as shades, each with its value where there is room."""
    ax.pcolormesh(matrix.to_numpy(), vmin=0, vmax=1, cmap="Blues", edgecolors="white", linewidth=1)
    if matrix.shape[1] <= 9:
        for (row, column), value in np.ndenumerate(matrix.to_numpy()):
            ink = {"color": "white" if value > 0.55 else "black", "size": mpl.rcParams["xtick.labelsize"]}
            ax.text(column + 0.5, row + 0.5, f"{value:.2f}".removeprefix("0"), ink, **_CENTRED)
    step = ceil(matrix.shape[1] / 9)
    ax.set_xticks(np.arange(matrix.shape[1])[::step] + 0.5, matrix.columns[::step].astype(str), **AS_GIVEN)
    ax.set_yticks(np.arange(len(matrix)) + 0.5, matrix.index.astype(str), **AS_GIVEN)
    ax.set_ylim(len(matrix), 0)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return ax


def _groups(table: pd.DataFrame, along: str, hue: str | None, whole: pd.DataFrame, spread: float) -> Iterator[tuple]:
    """Each hue's number, label and rows, their dodged positions, and the width of one."""
    if table.duplicated([along, hue or along]).any():
        warn(f"Several rows have the same {along} and are drawn over each other. Plot one group of them at a time.")
    hues = whole[hue].unique() if hue else [""]
    places = len(hues) if whole[along].duplicated().any() else 1  # marks that are alone in their rows stay centred
    width = spread / places
    for n, name in enumerate(hues):
        part = table[table[hue] == name] if hue else table
        at = pd.Index(whole[along].unique()).get_indexer(part[along]) + (n % places - (places - 1) / 2) * width
        yield n, display_name(name, hue) if hue else "", part, at, width
