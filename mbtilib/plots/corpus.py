"""Figures about what a corpus's text holds."""

import pandas as pd
from matplotlib.axes import Axes

from mbtilib.plots.marks import axes, bars, dots


def audit(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """The share of each source's users with each kind of leakage and noise.

    Args:
        table: `kind, source, share` from 0 to 1, and optionally `low, high`.
        ax: Where to draw. The default is a new figure.

    Returns: The axes.
    Source: The kinds of Section 3.1.1.

    >>> table = pd.DataFrame({"kind": ["direct", "link"], "source": "forum", "share": [0.3, 0.1]})
    >>> [float(bar.get_height()) for bar in mbtilib.plots.audit(table).patches]
    [0.3, 0.1]
    """
    ax = axes(ax, 7.5)
    bars(table.assign(kind=table["kind"].str.replace("_", "-")), "kind", "share", "source", ax)
    ax.set(xlabel="Leakage (left three) and noise (right three)", ylabel="Share of users, with 95% interval")
    return ax


def cleaning(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """One classifier's score at each stage of cleaning.

    Args:
        table: `trait, stage, macro_f1` in percent, as from `study.quality.before_and_after`.
        ax: Where to draw. The default is a new figure.

    Returns: The axes.
    Source: The analogue of Figure 5.

    >>> table = pd.DataFrame({"trait": "E/I", "stage": ["raw", "cleaned"], "macro_f1": [80, 70]})
    >>> [text.get_text() for text in mbtilib.plots.cleaning(table).get_legend().texts]
    ['raw', 'cleaned']
    """
    ax = axes(ax, 7)
    dots(table, "trait", "macro_f1", "stage", ax).set(xlabel="Macro-F1 (%), with 95% interval", ylabel="Trait")
    return ax
