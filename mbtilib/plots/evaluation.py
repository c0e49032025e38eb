"""Figures about the evaluation protocol: splits, the leaderboard, the tests' error rates, and features."""

import pandas as pd
from matplotlib.axes import Axes

from mbtilib.plots.marks import COLOURS, GUIDE, MARKERS, METRIC_NAMES, AxesArray, axes, ceiling, dots, panels
from mbtilib.stats import LEVEL, POWER


def balance(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Each variable's gap between test and training parts, against its gap in random splits.

    Args:
        table: `kind, given_mean, random_mean` in SDs, as from `mbtilib.balance`.
        ax: Where to draw. The default is a new figure.

    Returns: The axes.
    Source: Section 2.2 of Chin and Wright.

    >>> table = pd.DataFrame({"kind": ["trait"], "given_mean": 0.02, "random_mean": 0.1})
    >>> mbtilib.plots.balance(table).collections[0].get_offsets().tolist()
    [[0.1, 0.02]]
    """
    ax = axes(ax, 6.5, 3.4)
    ax.axline((0, 0), slope=1, label="no better than random", **GUIDE)
    for colour, marker, (kind, part) in zip(COLOURS, MARKERS, table.groupby("kind", sort=False), strict=False):
        ax.scatter(part["random_mean"], part["given_mean"], 18, colour, marker=marker, alpha=0.8, label=kind)
    top = 1.08 * table[["random_mean", "given_mean"]].max(axis=None)
    ax.set(
        xlabel="Mean gap in random splits (SDs)",
        ylabel="Mean gap in balanced splits (SDs)",
        xlim=(0, top),
        ylim=(0, top),
    )
    ax.legend(loc="upper left")
    return ax


def leaderboard(
    table: pd.DataFrame, ax: Axes | None = None, *, metric: str = "s_rmse", reported: tuple[str, float] | None = None
) -> Axes:
    """Each system's score with its interval, against the constant's.

    Args:
        table: `system, trained, users, value, low, high, constant`, as from `score(...).leaderboard()`.
            A `ceiling` is drawn, and rows that are a `control` are marked.
        ax: Where to draw. The default is a new figure.
        metric: What the values are, and so their scale.
        reported: The name and score of one of the paper's systems, to mark as reported.

    Returns: The axes.
    Source: Section 3 of Chin and Wright.

    >>> table = pd.DataFrame({"system": ["mine"], "trained": True, "users": 286, "value": 2.6, "constant": 2.8})
    >>> [label.get_text() for label in mbtilib.plots.leaderboard(table).get_yticklabels()]
    ['mine']
    """
    board = table.dropna(subset="value")
    ax = axes(ax, 8.5, 1.4 + 0.27 * len(board))
    ax.axvline(board["constant"][board["users"].idxmax()], label="the constant", **GUIDE)
    ceiling(board, ax)
    if reported:
        ax.axvline(reported[1], color=COLOURS[3], linestyle=":", label=f"{reported[0]},\nas reported; saw no labels")
    saw = board["trained"].map({True: "trained on labels", False: "not trained on them"})
    if "control" in board:
        saw = saw.mask(board["control"].eq(True), "control: reads no text")
    dots(board.assign(saw=saw), "system", "value", "saw", ax)
    ax.set(xlabel=f"Mean {METRIC_NAMES.get(metric, metric)}, with 95% interval over users", ylabel="System")
    return ax


def reruns(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Each test's false alarms, as two equally good systems are rerun more often.

    Args:
        table: `test, rounds, share, low, high` from 0 to 1, as from `study.protocol.reruns`.
        ax: Where to draw. The default is a new figure.

    Returns: The axes.
    Source: This study's simulation of the design of Section 6.2.1.

    >>> table = mbtilib.study.protocol.reruns([2, 10], draws=10)
    >>> mbtilib.plots.reruns(table).get_xticks().tolist()
    [2, 10]
    """
    ax = axes(ax, 7.5)
    ax.axhline(LEVEL, label="the promised level", **GUIDE)
    for colour, marker, (test, part) in zip(COLOURS, MARKERS, table.groupby("test", sort=False), strict=False):
        ax.plot(part["rounds"], part["share"], color=colour, marker=marker, label=test)
        ax.fill_between(part["rounds"], part["low"], part["high"], color=colour, alpha=0.15, linewidth=0)
    ax.set(xscale="log", xlabel="Reruns on the same posts", ylabel="False alarms, with 95% interval", ylim=(0, 1))
    ax.set_xticks(table["rounds"].unique(), table["rounds"].unique().astype(str))
    ax.minorticks_off()
    ax.legend(loc="upper left")
    return ax


def false_alarms(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Each test's false alarms under each null, against the promised 5%.

    Args:
        table: `null, test, share, low, high` from 0 to 1, as from `study.protocol.false_alarms`.
        ax: Axes for each null. The default is a new figure.

    Returns: The axes, as an array.
    Source: This study's simulation.

    >>> table = pd.DataFrame({"null": "fixed systems", "test": ["binomial", "shortcut"], "share": [0.03, 0.3]})
    >>> mbtilib.plots.false_alarms(table)[0].lines[-1].get_xdata().tolist()
    [0.03, 0.3]
    """

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        ax.axvline(LEVEL, label="the promised level", **GUIDE)
        dots(part, "test", "share", None, ax).set(xlabel="False alarms, with 95% interval", ylabel="Test")

    return panels(table, "null", draw, ax, height=2.3, sharex=True)


def power(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """The chance of finding a lead, for each size of test set.

    Args:
        table: `entries`, `lead` in accuracy points, and `power` from 0 to 1.
        ax: Where to draw. The default is a new figure.

    Returns: The axes.
    Source: `mbtilib.stats.power`.

    >>> table = pd.DataFrame({"entries": 300, "lead": [0, 5, 10]})
    >>> table["power"] = [mbtilib.stats.power(300, 0.3, lead / 100) for lead in table["lead"]]
    >>> mbtilib.plots.power(table).lines[-1].get_label()
    '300 entries'
    """
    ax = axes(ax)
    ax.axhline(POWER, **GUIDE)
    for colour, line, (n, part) in zip(COLOURS, ["-", "-.", ":", "--"], table.groupby("entries"), strict=False):
        ax.plot(part["lead"], part["power"], line, color=colour, label=f"{n} entries")
    ax.set(xlabel="True lead, in accuracy points", ylabel="Chance of p < 0.05")
    ax.legend(loc="lower right")
    return ax


def selection(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """What selecting words before splitting does to a test correlation with shuffled labels.

    Args:
        table: `trait, selected, r, low, high`, as from `study.protocol.controls`.
        ax: Where to draw. The default is a new figure.

    Returns: The axes.
    Source: The warning in Section 2.2 of Chin and Wright.

    >>> table = pd.DataFrame({"trait": ["E/I"], "selected": "before splitting", "r": 0.7})
    >>> mbtilib.plots.selection(table).lines[-1].get_label()
    'selected before splitting'
    """
    ax = axes(ax, 7.5, 1.2 + 0.4 * table["trait"].nunique())
    ax.axvline(0, **GUIDE)
    dots(table.assign(selected="selected " + table["selected"]), "trait", "r", "selected", ax)
    ax.set(xlabel="Test correlation with shuffled labels: mean and range over partitions", ylabel="Trait")
    return ax


def features(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Some features' correlations with each trait.

    Args:
        table: `trait, feature, kind, r, low, high, p_fdr`: a few rows from `mbtilib.features`.
        ax: Axes for each trait. The default is a new figure.

    Returns: The axes, as an array.
    Source: Section 2.1 of Chin and Wright.

    >>> table = pd.DataFrame({"trait": ["T/F"], "feature": "love", "kind": "word", "r": 0.3, "p_fdr": 0.01})
    >>> mbtilib.plots.features(table)[0].get_yticklabels()[0].get_text()
    'love (word)'
    """

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        ax.axvline(0, **GUIDE)
        named = part.assign(name=part["feature"] + " (" + part["kind"] + ")").sort_values("r")
        dots(named, "name", "r", None, ax).set(xlabel="Pearson's r, with 95% interval", ylabel="Feature")

    return panels(table, "trait", draw, ax, height=2.4, columns=2, sharex=True, sharey=False)
