"""Figures 13 to 16, as far as Table 10 determines them."""

import pandas as pd
from matplotlib.axes import Axes

from mbtilib.plots.drawing import GUIDE, colour, points, rows, share_axis
from mbtilib.plots.names import display_names
from mbtilib.plots.panels import AxesArray, panels, plot_of


@plot_of("model trait", numbers="matrices two_class_min two_class_max three_class_min three_class_max")
def possible_shares(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Plot the shares on the second pole that fit each model's scores, from one method's rows of `decoded.table_10`."""

    def ranges(part: pd.DataFrame, label: str, width: float, ax: Axes) -> None:
        part = part.dropna(subset="three_class_min")
        ax.hlines(part.index, part["three_class_min"], part["three_class_max"], colour(1), lw=width, label=label)

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        part = part.reset_index(drop=True)
        ax.axvline(0.5, **GUIDE)
        one = part[part["matrices"] == 1]
        either = part.loc[part["matrices"] > 1, ["two_class_min", "two_class_max"]]
        points(one["two_class_min"], one.index, 0, "All readable: this share", ax)
        points(either.to_numpy().ravel(), either.index.repeat(2), 0, "All readable: either share", ax, hollow=True)
        ranges(part[part["matrices"] > 0], "If some were unreadable", 0.8, ax)
        ranges(part[part["matrices"] == 0], "Some must be unreadable", 4, ax)
        rows(list(display_names(part, "model")), ax, **share_axis(part["trait"].iloc[0]))

    return panels(table, "trait", draw, ax, height=0.5 + 0.16 * table["model"].nunique())
