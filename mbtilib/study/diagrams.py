"""Our own counterparts of the paper's Figures 2 to 4. Their words are in `diagrams.toml`."""

import tomllib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from mbtilib.plots.drawing import GREY, colour
from mbtilib.plots.fitting import PROSE
from mbtilib.plots.panels import AxesArray, new_axes, plot_of
from mbtilib.plots.style import PAGE
from mbtilib.traits import DIMENSIONS

_WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def draw(name: str) -> tuple[Axes | AxesArray, pd.DataFrame]:
    """The diagram `dimensions`, `workflow` or `leakage`, and the table of what it says."""
    table = pd.DataFrame(_WORDS[name]).fillna("")
    if name == "dimensions":
        return _scales(table), table
    return _cards(table, arrows=name == "workflow"), table


@plot_of()
def _scales(table: pd.DataFrame, ax: Any = None) -> Axes:
    """Each dimension as a scale from 0 to 1, with a pole at each end."""
    (ax,) = new_axes(ax, count=1, height=2, columns=1, width=PAGE)
    shades = LinearSegmentedColormap.from_list("poles", [colour(0), "#EEEEEE", colour(1)])
    for at, row in enumerate(table.to_dict("records")):
        ax.imshow([np.arange(256)], shades, extent=(0, 1, at - 0.1, at + 0.1), aspect="auto")
        ax.text(0.5, at - 0.17, row["question"], ha="center", va="bottom", style="italic")
        dimension = DIMENSIONS[row["trait"]]
        _pole(0, at, dimension.first, dimension.first_word, row["first"], ax)
        _pole(1, at, dimension.second, dimension.second_word, row["second"], ax)
    ax.set(xlim=(0, 1), ylim=(len(table) - 0.45, -0.5), xticks=[0, 0.5, 1], yticks=[])
    ax.set_xlabel("Soft label: a place between the two poles")
    ax.spines["left"].set_visible(False)
    return ax


def _pole(end: int, row: int, letter: str, word: str, meaning: str, ax: Axes) -> None:
    """A pole's letter at the end 0 or 1 of a scale, and outside it the pole's name and meaning."""
    side = "right" if end == 0 else "left"
    shift = -15 if end == 0 else 15
    ax.plot(end, row, "o", color=colour(end), markersize=20, clip_on=False)
    ax.text(end, row, letter, color="white", size=11, weight="bold", ha="center", va="center_baseline")
    ax.annotate(word, (end, row), (shift, 2), textcoords="offset points", ha=side, weight="bold", size=8)
    ax.annotate(meaning, (end, row), (shift, -8), textcoords="offset points", ha=side)


@plot_of()
def _cards(table: pd.DataFrame, ax: Any = None, *, arrows: bool) -> AxesArray:
    """A card for each row, in the colour of its group."""
    cards = new_axes(ax, count=len(table), height=1.15 if arrows else 0.95, columns=3)
    groups = list(table["group"].unique())
    for at, (ax, row) in enumerate(zip(cards, table.to_dict("records"), strict=True)):
        shade = colour(groups.index(row["group"]))
        ax.set(xlim=(0, 1), ylim=(0, 1), xticks=[], yticks=[], frame_on=False)
        # Two bars make the card's pale body and the band for its title.
        ax.barh([0, 0.8], 1.1, [0.8, 0.2], -0.05, align="edge", color=[(shade, 0.08), shade], clip_on=False)
        ax.text(0, 0.9, row["title"], color="white", weight="bold", va="center_baseline")
        ax.text(0, 0.74, row["text"], va="top", gid=PROSE)
        ax.text(0, 0.22, row["lead"], style="italic", color="#555555", size=7)
        last = ax.text(0, 0.05, "", va="bottom")
        for part in "before", "marked", "after":  # each begins where the last one ends
            opacity = 0.3 if part == "marked" else 0
            ground = {"facecolor": (shade, opacity), "linewidth": 0, "pad": 1}
            last = ax.annotate(row.get(part, ""), (1, 0), xycoords=last, va="bottom", bbox=ground)
        if arrows and at < len(table) - 1:
            ax.plot(1.1, 0.45, ">", color=GREY, markersize=7, clip_on=False)
    return cards
