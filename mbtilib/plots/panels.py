"""What every plot does around its drawing: checking its table, making its panels, and fitting its text."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from pandas.api.types import infer_dtype

from mbtilib.display import display_name
from mbtilib.errors import InputError, some
from mbtilib.plots.drawing import AS_GIVEN
from mbtilib.plots.fitting import Sheet, add_legend, fit, label_once
from mbtilib.plots.style import COLUMN, HOUSE, PAGE, house_settings

_INTERVALS = (("low", "high"), ("constant_low", "constant_high"))

AxesArray = np.ndarray
Draw = Callable[[pd.DataFrame, Axes], object]
Prepare = Callable[[Any, dict[str, Any]], Any]
Plot = TypeVar("Plot", bound=Callable[..., Any])


def plot_of(names: str = "", *, numbers: str = "", prepare: Prepare | None = None) -> Callable[[Plot], Plot]:
    """What every plot does around its drawing: it checks the table for these columns, adds a legend, and fits the text.

    `names` lists the columns that say what a row is, and `numbers` those that are drawn, with spaces between them.
    `prepare` makes that table of a result such as a fit, and is also given the plot's options.
    A new figure gets the house look. Given axes keep their owner's.
    """

    def decorate(plot: Plot) -> Plot:
        @wraps(plot)
        def draw(table: Any, ax: Any = None, **options: Any) -> Any:
            plt.draw_if_interactive()  # starts Jupyter's backend, whose own settings would be undone along with ours
            is_new_figure = ax is None
            if prepare:
                table = prepare(table, options)
            table = with_columns(table, *names.split(), numbers=numbers)
            with mpl.rc_context(house_settings() if is_new_figure else {}):
                drawn = plot(table, ax, **options)
                axes = np.ravel(drawn)
                label_once(axes)
                add_legend(axes)
                fit(axes, may_grow=is_new_figure)
            return drawn

        return cast(Plot, draw)

    return decorate


def with_columns(table: pd.DataFrame, *names: str | None, numbers: str = "") -> pd.DataFrame:
    """The table, if it has these columns and both ends of any interval. A name may also be a level of its index."""
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"A plot takes a DataFrame, and this is a {type(table).__name__}. Give one of its tables.")
    needed = [name for name in names if name is not None] + numbers.split()
    for low, high in _INTERVALS:
        if low in table and high not in needed:
            needed.append(high)

    in_index = [name for name in table.index.names if name in needed and name not in table]
    if in_index:
        table = table.reset_index(in_index)
    missing = [name for name in needed if name not in table]
    if missing:
        raise InputError(
            f"The table lacks columns that this plot needs: {', '.join(missing)}. It has: {some(table.columns, 12)}."
        )
    if table.empty:
        raise InputError("The table has no rows to draw.")
    with_text = [name for name in numbers.split() if infer_dtype(table[name]) == "string"]
    if with_text:
        raise InputError(f"This plot needs numbers, and the table has text in: {', '.join(with_text)}.")

    categorical = table.select_dtypes("category").columns
    return table.astype(dict.fromkeys(categorical, object))


def new_axes(ax: Any, count: int, height: float, columns: int, width: float = COLUMN, **sharing: Any) -> AxesArray:
    """`count` axes: the given ones, or those of a new figure in which each is this many inches high.

    A new figure has the `figure.figsize` of the user's style, if that sets one. Otherwise it takes the page if its
    panels stand side by side, and has this `width` if they do not.
    """
    if ax is not None:
        given = np.ravel(ax)
        if len(given) < count:
            raise InputError(f"This figure has {count} panels, so `ax` must hold that many axes; it has {len(given)}.")
        return given[:count]

    sheet = cast(Sheet, plt.figure(FigureClass=Sheet, layout="constrained"))
    sheet.panels = np.ravel(sheet.subplots(1, count, **sharing))
    sheet.columns = min(columns, count)
    sheet.panel_height = height
    style_width, style_height = sheet.get_size_inches()
    if [style_width, style_height] != HOUSE["figure.figsize"]:
        sheet.arrange(style_width, style_height)
    elif sheet.columns > 1:
        sheet.arrange(PAGE)
    else:
        sheet.arrange(width)
    return sheet.panels.copy()


def one_panel(ax: Axes | None, height: float = 1.9) -> Axes:
    return new_axes(ax, count=1, height=height, columns=1)[0]


def panels(
    table: pd.DataFrame,
    by: str,
    draw: Draw,
    ax: Any,
    *,
    height: float = 1.7,
    columns: int = 4,
    sharex: bool = False,
    sharey: bool = True,
) -> AxesArray:
    """A panel of this height for each value of `by`, which is its title unless `draw` sets another."""
    parts = list(with_columns(table).groupby(by, sort=False, dropna=False))
    axes = new_axes(ax, len(parts), height, columns, sharex=sharex, sharey=sharey)
    for panel, (name, part) in zip(axes, parts, strict=True):
        draw(part, panel)
        title = panel.get_title() or display_name(name, by)
        panel.set_title(title, y=1, **AS_GIVEN)  # `y` spares a search for a place
    return axes
