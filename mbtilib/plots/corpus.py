"""Figures about what a corpus's text holds."""

import pandas as pd
from matplotlib.axes import Axes

from mbtilib.plots import results
from mbtilib.plots.drawing import GUIDE, bars, dots
from mbtilib.plots.names import in_own_words
from mbtilib.plots.panels import one_panel, plot_of


@plot_of("kind source", numbers="share", prepare=results.for_audit)
def audit(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot the share of each source's users whose posts hold each kind of leakage and noise.

    Leakage is text that gives the label away, such as the name of a personality type.

    Parameters
    ----------
    table : DataFrame or the result of `audit`
        There is a row for each `kind` of leakage or noise and each `source` of users. `share` is the share of those
        users who show it, from 0 to 1. The optional `low` and `high` give an interval.

        Given the result of `mbtilib.audit`, the plot shows all the users together.
    ax : Axes, optional
        The axes to draw on.
    """
    ax = one_panel(ax, 0.5 + 0.3 * table["kind"].nunique())
    return dots(table, "kind", "share", "source", ax, xlabel="Share of users")


@plot_of("trait stage", numbers="macro_f1")
def cleaning(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot one classifier's score at each stage of cleaning the posts, as in the paper's Figure 5.

    Parameters
    ----------
    table : DataFrame
        There is a row for each `trait` and `stage` of cleaning, such as `raw`. `macro_f1` is the mean of the two
        classes' F1 scores, in percent. The optional `low` and `high` give an interval.
    ax : Axes, optional
        The axes to draw on.
    """
    ax = one_panel(ax)
    ax.axhline(50, label="Chance", **GUIDE)
    stages = in_own_words(table, "stage")
    return bars(stages, "trait", "macro_f1", "stage", ax, xlabel="Trait", ylabel="Macro-F1 (%)", ylim=(0, 100))
