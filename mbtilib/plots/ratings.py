"""Figures about raters and soft labels."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from mbtilib.labels.agreement import GATE_ACCURACY, GATE_KAPPA
from mbtilib.plots.marks import COLOURS, GUIDE, WIDTH, AxesArray, axes, bars, dots, enough, heatmap, panels, soft_axis
from mbtilib.traits import USERS_PER_POLE


def rater_accuracy(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Each rater's accuracy at each level, against the gate of 0.8.

    Args:
        table: `trait, level, rater, accuracy` from 0 to 1, and optionally `low, high`.
        ax: Axes for each trait. The default is a new figure.

    Returns: The axes, as an array.
    Source: Table 2.

    >>> table = mbtilib.datasets.reported("table-2").eval("accuracy = accuracy / 100")
    >>> [ax.get_title() for ax in mbtilib.plots.rater_accuracy(table)]
    ['E/I', 'S/N', 'T/F', 'J/P']
    """

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        dots(part, "level", "accuracy", "rater", ax).set(xlabel="Accuracy", ylabel="Level given")
        ax.axvline(GATE_ACCURACY, label=f"gate ({GATE_ACCURACY})", **GUIDE)

    return panels(table, "trait", draw, ax, height=3, sharex=True, sharey=False)


def kappa(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Fleiss' kappa on the poles and on the levels, against the gate of 0.45.

    Args:
        table: `trait, on, estimate, low, high`: the rows for kappa in `agreement(...).coefficients`.
        ax: Where to draw. The default is a new figure.

    Returns: The axes.
    Source: Section 3.3.2.

    >>> table = pd.DataFrame({"trait": "E/I", "on": ["poles", "levels"], "estimate": [0.5, 0.3]})
    >>> mbtilib.plots.kappa(table).lines[-1].get_xdata().tolist()
    [0.3]
    """
    ax = axes(ax, height=2.8)
    ax.axvline(GATE_KAPPA, label=f"gate ({GATE_KAPPA})", **GUIDE)
    dots(table.assign(on="on " + table["on"]), "trait", "estimate", "on", ax)
    ax.set(xlabel="Fleiss' kappa, with 95% bootstrap interval", ylabel="Dimension")
    return ax


def label_shifts(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Users rated on each first pole, against the 48 that were sampled by self-report.

    Args:
        table: `source, trait, first`, as from `study.quality.label_shifts`.
        ax: Where to draw. The default is a new figure.

    Returns: The axes.
    Source: Table 4.

    >>> table = pd.DataFrame({"source": ["a", "b"], "trait": "E/I", "first": [55, 44]})
    >>> [int(bar.get_height()) for bar in mbtilib.plots.label_shifts(table).patches]
    [55, 44]
    """
    ax = axes(ax)
    ax.axhline(USERS_PER_POLE, label="sampled by self-report", **GUIDE)
    bars(table, "trait", "first", "source", ax).set(xlabel="Dimension", ylabel="Users rated E, S, T or J")
    return ax


def mapping(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """The soft label of each rating pattern, and the items in each fifth of the scale.

    Args:
        table: From `study.soft_labels.mapping`. Labels run from 0 to 1.
        ax: Axes for each of the two panels. The default is a new figure.

    Returns: The axes, as an array.
    Source: Figures 6 and 10 to 12.

    >>> fit = mbtilib.paper_em(mbtilib.datasets.ratings(simulated=True), trait="E/I")
    >>> table = mbtilib.study.soft_labels.mapping(fit)
    >>> len(mbtilib.plots.mapping(table))
    2
    """
    if ax is None:
        _, ax = plt.subplots(1, 2, figsize=(WIDTH + 1, 3.8), width_ratios=[3, 1.1], layout="constrained")
    left, right = enough(ax, 2)[:2]
    patterns = table[table["panel"] == "a"].reset_index(drop=True)
    groups = table[table["panel"] == "b"]
    trait = patterns["trait"].iloc[0]
    named = len(patterns) <= 64 and patterns["pattern"].str.len().max() <= 24
    for colour, marker, (pole, part) in zip(COLOURS, "osD", patterns.groupby("hard_label", sort=False), strict=False):
        area = 12 + 130 * part["items"] / patterns["items"].max()
        left.scatter(part.index, part["soft_label"], area, colour, marker=marker, label=f"hard label {pole}")
    if named:
        left.set_xticks(patterns.index, patterns["pattern"], rotation=90, fontsize=7)
    left.set(title="(a) Rating patterns; a larger mark has more items", ylabel=soft_axis(trait), ylim=(-0.06, 1.06))
    left.set_xlabel("Ratings, in the order of the raters" if named else "Rating pattern, by rank")
    left.legend(loc="upper left")
    bars(
        groups.assign(low=groups["low"] * groups["of"], high=groups["high"] * groups["of"]),
        "group",
        "items",
        None,
        right,
    )
    right.set(title="(b) Fifths of the scale", xlabel="Group", ylabel="Items, with 95% interval")
    right.tick_params(axis="x", rotation=90)
    return ax


def confusion(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Each rater's chance of giving each level, for each hidden class.

    Args:
        table: `trait, rater, class, level, probability`.
        ax: Axes for each trait. The default is a new figure.

    Returns: The axes, as an array.
    Source: The matrices of Algorithm 1.

    >>> fit = mbtilib.paper_em(mbtilib.datasets.ratings(simulated=True), trait="E/I")
    >>> table = fit.confusion.stack().reset_index(name="probability").assign(trait="E/I")
    >>> len(mbtilib.plots.confusion(table)[0].texts)  # three raters, two poles, four levels
    24
    """

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        rows = part["rater"].astype(str) + " | " + part["class"].astype(str)
        matrix = part.pivot_table("probability", rows, "level", sort=False)
        heatmap(matrix, ax)
        ax.set(xlabel="Level given", ylabel="Rater | hidden class")

    rows = table.groupby("trait")[["rater", "class"]].apply(lambda part: len(part.drop_duplicates())).max()
    return panels(table, "trait", draw, ax, height=1 + 0.28 * rows, sharey=False)


def cases(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """A few rating patterns, placed on the scale of soft labels.

    Args:
        table: `trait, pattern, soft_label` from 0 to 1, as from `study.soft_labels.cases`.
        ax: Where to draw. The default is a new figure.

    Returns: The axes.
    Source: Figure 7.

    >>> table = pd.DataFrame({"trait": "E/I", "pattern": ["E+ E+ E-", "I- I+ I+"], "soft_label": [0.1, 0.9]})
    >>> mbtilib.plots.cases(table).get_xlabel()
    'Soft label (0 = E, 1 = I)'
    """
    ax = axes(ax, height=2)
    dots(table, "pattern", "soft_label", None, ax)
    ax.set(xlabel=soft_axis(table["trait"].iloc[0]), ylabel="Ratings", xlim=(0, 1))
    for at, value in enumerate(table["soft_label"]):
        ax.annotate(f"{value:.2f}", (value, at), xytext=(6, 2), textcoords="offset points")
    return ax


def convergence(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Each label where EM was stopped, against the label at convergence.

    Args:
        table: `trait, soft_label, converged, items`, as from `study.soft_labels.convergence`.
        ax: Axes for each trait. The default is a new figure.

    Returns: The axes, as an array.
    Source: This study's check on Section 3.5.1.

    >>> table = pd.DataFrame({"trait": ["E/I"], "soft_label": 0.3, "converged": 0.4, "items": 10})
    >>> mbtilib.plots.convergence(table)[0].collections[0].get_offsets().tolist()
    [[0.3, 0.4]]
    """

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        ax.plot([0, 1], [0, 1], **GUIDE)
        ax.scatter(part["soft_label"], part["converged"], 6 + 80 * part["items"] / part["items"].max(), alpha=0.75)
        ax.set(xlabel="Label at the early stop", ylabel="Label at convergence")

    return panels(table, "trait", draw, ax, height=2.3)


def against_chance(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """The share of non-extreme labels, for the given ratings and for simulated ones.

    Args:
        table: `trait, ratings, share, low, high` from 0 to 1, as from `study.soft_labels.controls`.
        ax: Axes for each trait. The default is a new figure.

    Returns: The axes, as an array.
    Source: This study's control on Section 4.2.

    >>> table = pd.DataFrame({"trait": "E/I", "ratings": ["given", "dice"], "share": [0.7, 0.6]})
    >>> mbtilib.plots.against_chance(table)[0].lines[-1].get_xdata().tolist()
    [0.7, 0.6]
    """

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        dots(part, "ratings", "share", "group" if "group" in part else None, ax).set(xlabel="Share of labels")

    return panels(table, "trait", draw, ax)


def histograms(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Each method's labels, in fifths of the scale.

    Args:
        table: `trait, method, fifth, share` from 0 to 1, as from `study.soft_labels.histograms`.
        ax: Axes for each trait. The default is a new figure.

    Returns: The axes, as an array.
    Source: The form of Figure 6b.

    >>> table = pd.DataFrame({"trait": "E/I", "method": "paper", "fifth": [0.1, 0.3], "share": [0.4, 0.6]})
    >>> [float(bar.get_height()) for bar in mbtilib.plots.histograms(table)[0].patches]
    [0.4, 0.6]
    """

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        bars(part, "fifth", "share", "method", ax).set(xlabel="Soft label, in fifths", ylabel="Share of items")

    return panels(table, "trait", draw, ax, height=2.5)


def held_out(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """How well each method predicts hidden ratings.

    Args:
        table: `trait, method, gain, low, high` in nats, as from `study.soft_labels.on_held_out`.
        ax: Where to draw. The default is a new figure.

    Returns: The axes.
    Source: This study's check.

    >>> table = pd.DataFrame({"trait": "E/I", "method": ["paper", "graded"], "gain": [0.1, 0.2]})
    >>> mbtilib.plots.held_out(table).lines[-1].get_xdata().tolist()
    [0.2]
    """
    ax = axes(ax, 7, 1.4 + 0.45 * table["trait"].nunique())
    ax.axvline(0, label="the rater's habits alone", **GUIDE)
    dots(table, "trait", "gain", "method", ax)
    ax.set(xlabel="Gain in log-likelihood per hidden rating, with 95% interval", ylabel="Trait")
    return ax


def inversions(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Each rating pattern's label against its mean rating, with a line for each pair that is the wrong way round.

    Args:
        table: From `study.soft_labels.inversions`. Labels and mean ratings run from 0 to 1.
        ax: Axes for each trait. The default is a new figure.

    Returns: The axes, as an array.
    Source: This study's check on Section 4.4.

    >>> fit = mbtilib.paper_em(mbtilib.datasets.ratings(simulated=True), trait="E/I")
    >>> len(mbtilib.plots.inversions(mbtilib.study.soft_labels.inversions(fit)))
    1
    """

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        ends = [part[[f"{side}_rating", f"{side}_label"]].to_numpy() for side in ("lower", "higher")]
        ax.plot(*np.unique(np.vstack(ends), axis=0).T, "o", markersize=2.5, color=COLOURS[0], label="A rating pattern")
        lines = np.stack(ends, axis=1)[part["inverted"].to_numpy(bool)]
        ax.add_collection(LineCollection(list(lines), color=COLOURS[1], linewidth=0.7, label="An inverted pair"))
        ax.set(xlabel="Mean rating", ylabel="Soft label")

    return panels(table, "trait", draw, ax, height=2.3)


# Only the released notebooks call this.
def moderates(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    def draw(part: pd.DataFrame, ax: Axes) -> None:
        rows = part.assign(population=part["population"] + part["fit"].map(" ({:.1f})".format))
        dots(rows.melt("population", ["non_extreme", "middle"]), "population", "value", "variable", ax)
        ax.set(xlabel="Share of items", ylabel="Population (fit)", xlim=(-0.03, 1.03))

    return panels(table, "trait", draw, ax, height=1.9, columns=2, sharey=False)
