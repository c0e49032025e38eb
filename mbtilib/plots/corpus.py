"""Figures about what a corpus's text holds."""

import pandas as pd
from matplotlib.axes import Axes

from mbtilib.plots.drawing import (
    GUIDE,
    bars,
    dots,
    in_own_words,
    one_panel,
    plot_of,
)


@plot_of("kind source", numbers="share")
def audit(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot the share of each source's users whose posts hold each kind of leakage and noise.

    Leakage is text that gives the label away, such as the name of a personality type.

    Parameters
    ----------
    table : DataFrame
        A row for each kind and source. The columns are:

        - `kind`: The kind of leakage or noise.
        - `source`: The site or data set that the users come from.
        - `share`: The share of those users who show it, from 0 to 1.
        - `low`, `high` (optional): The ends of an interval around the share.
    ax : Axes, optional
        The axes to draw on. The default is a new figure.

    Returns
    -------
    Axes
        The axes that were drawn on.

    Raises
    ------
    InputError
        If the table lacks a column that is needed.

    Notes
    -----
    The kinds are those of Section 3.1.1 of the paper.

    Examples
    --------
    >>> table = pd.DataFrame({"kind": ["direct", "link"], "source": "forum", "share": [0.3, 0.1]})
    >>> mbtilib.plots.audit(table).lines[-1].get_xdata().tolist()
    [0.3, 0.1]
    """
    ax = one_panel(ax, 0.5 + 0.3 * table["kind"].nunique())
    return dots(table, "kind", "share", "source", ax, xlabel="Share of users")


@plot_of("trait stage", numbers="macro_f1")
def cleaning(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot one classifier's score at each stage of cleaning the posts.

    Parameters
    ----------
    table : DataFrame
        A row for each trait and stage, as from `study.quality.before_and_after`. The columns are:

        - `trait`: The trait that was rated, such as E/I.
        - `stage`: How far the posts were cleaned, such as `raw`.
        - `macro_f1`: The mean of the F1 scores of the two classes, in percent.
        - `low`, `high` (optional): The ends of an interval around the score.
    ax : Axes, optional
        The axes to draw on. The default is a new figure.

    Returns
    -------
    Axes
        The axes that were drawn on.

    Raises
    ------
    InputError
        If the table lacks a column that is needed.

    Notes
    -----
    This is the analogue of Figure 5 of the paper.

    Examples
    --------
    >>> table = pd.DataFrame({"trait": "E/I", "stage": ["raw", "cleaned"], "macro_f1": [80, 70]})
    >>> [float(bar.get_height()) for bar in mbtilib.plots.cleaning(table).patches]
    [80.0, 70.0]
    """
    ax = one_panel(ax)
    ax.axhline(50, label="Chance", **GUIDE)
    return bars(
        in_own_words(table, "stage"),
        "trait",
        "macro_f1",
        "stage",
        ax,
        xlabel="Trait",
        ylabel="Macro-F1 (%)",
        ylim=(0, 100),
    )
