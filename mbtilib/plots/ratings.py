"""Figures about raters and soft labels."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from mbtilib.core.agreement import GATE_ACCURACY, GATE_KAPPA
from mbtilib.errors import InputError
from mbtilib.plots.drawing import (
    AS_GIVEN,
    GREY,
    GUIDE,
    AxesArray,
    apart,
    bars,
    bubbles,
    colour,
    dots,
    heatmap,
    in_own_words,
    look,
    new_axes,
    one_panel,
    panels,
    plot_of,
    rows,
    soft_axis,
    with_columns,
)
from mbtilib.sources.tables import as_number
from mbtilib.traits import DIMENSIONS, USERS_PER_POLE


@plot_of("trait rater", numbers="accuracy")
def rater_accuracy(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Plot each rater's accuracy against the paper's threshold of 0.8, as in its Table 2.

    Parameters
    ----------
    table : DataFrame
        There is a row for each `trait` and `rater`, as in `agreement(...).raters`, with an `accuracy` from 0 to 1. An
        optional `level`, such as E+, splits the accuracy by the rating that was given. The optional `low` and `high`
        give an interval.
    ax : array-like of Axes, optional
        The axes to draw on, one for each trait.
    """

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        dots(part, "level", "accuracy", "rater", ax, xlabel="Accuracy")
        ax.axvline(GATE_ACCURACY, label=f"Gate ({GATE_ACCURACY})", **GUIDE)

    levels = table["level"].replace("overall", "Overall") if "level" in table else "Overall"
    table = apart(table.assign(level=levels), "level", "trait", "rater")
    height = 0.5 + 0.3 * table.groupby("trait")["level"].nunique().max()
    return panels(table, "trait", draw, ax, height=height, sharex=True, sharey=False)


@plot_of("trait on", numbers="estimate")
def kappa(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot Fleiss' kappa on the poles and on the levels, against the paper's threshold of 0.45.

    Kappa measures how far raters agree beyond chance: 0 is chance, and 1 is full agreement.

    Parameters
    ----------
    table : DataFrame
        This is a table such as `agreement(...).coefficients`, with or without groups. It has the `estimate` of kappa
        for each `trait`, and `on` says whether that is for the `poles`, such as E or I, or for the finer `levels`, such
        as E+ or E-. The optional `low` and `high` give an interval. If there is a column `statistic`, only its rows for
        kappa are drawn.
    ax : Axes, optional
        The axes to draw on.
    """
    table = apart(table[table["statistic"].str.contains("kappa")] if "statistic" in table else table, "trait", "on")
    if table.empty:
        raise InputError("The table has no rows for kappa, and this plot draws no other statistic.")
    ax = one_panel(ax, 0.5 + 0.22 * table["trait"].nunique())
    ax.axvline(GATE_KAPPA, label=f"Gate ({GATE_KAPPA})", **GUIDE)
    return dots(table.assign(on="On " + table["on"]), "trait", "estimate", "on", ax, xlabel="Fleiss' kappa")


@plot_of("source trait", numbers="first")
def label_shifts(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot how many users were rated on each first pole, against the 48 who were sampled for it (the paper's Table 4).

    Parameters
    ----------
    table : DataFrame
        There is a row for each `source` of users and each `trait`, which is an MBTI dimension. `first` counts the users
        whom the raters put on its first pole: E, S, T or J. The optional `low` and `high` give an interval.
    ax : Axes, optional
        The axes to draw on.
    """
    ax = one_panel(ax)
    ax.axhline(USERS_PER_POLE, label="As sampled", **GUIDE)
    return bars(table, "trait", "first", "source", ax, xlabel="Dimension", ylabel="Users rated E, S, T or J")


@plot_of("panel trait pattern group", numbers="items soft_label of low high")
def mapping(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Plot the soft label of each rating pattern, and the items in each fifth of the scale, as in the paper's Figure 6.

    A rating pattern is the ratings that one item got, such as `E+ E- E-`. A soft label places the item between the two
    poles of a trait, on a scale from 0 to 1.

    Parameters
    ----------
    table : DataFrame
        The rows are all of one `trait`, and `items` counts the items in each. A row whose `panel` is `a` has a
        `pattern` and its `soft_label`. A row whose `panel` is `b` names a fifth in `group`, gives the number of all
        items in `of`, and has an interval for the fifth's share of them in `low` and `high`.
    ax : array-like of Axes, optional
        The axes to draw on, one for each of the two panels.
    """
    left, right = made = new_axes(ax, 2, 2.5, 2)
    patterns = table[table["panel"] == "a"].reset_index(drop=True)
    trait = patterns["trait"].iloc[0]
    bubbles(patterns.index, patterns["soft_label"], patterns["items"], patterns["items"].max(), "item", left)
    left.axhline(0.5, **GUIDE)
    left.set(title="(a) From ratings to soft labels", ylabel=soft_axis(trait), xlabel="Rating patterns, by their label")
    left.set_xticks([])
    ticks = {at: f"{at:g}" for at in (0, 0.25, 0.5, 0.75, 1)}
    given = _ratings_of(patterns)
    if len(patterns) <= 72 and len(given.columns):
        heights = -0.14 - 0.085 * np.arange(len(given.columns))
        ticks |= {height: f"Rater {n}" for n, height in enumerate(heights, start=1)}
        levels = _levels(given, patterns)
        for at, level in enumerate(levels):
            x, rater = np.nonzero(given.to_numpy() == level)
            left.plot(x, heights[rater], linestyle="", label=level, **_glyph(at, len(levels)))
    left.set_yticks(list(ticks), list(ticks.values()))
    left.set_ylim(min(ticks) - 0.06, 1.06)
    left.spines["left"].set_bounds(0, 1)

    groups = table[table["panel"] == "b"]
    names = [name.replace("middle", "ambivert" if trait == "E/I" else "middle") for name in groups["group"]]
    names = [(name[0].upper() + name[1:]).replace(" ", "\n") for name in names]
    counted = groups.assign(group=names, low=groups["low"] * groups["of"], high=groups["high"] * groups["of"])
    bars(counted, "group", "items", None, right).set(title="(b) Fifths of the scale", ylabel="Items")
    right.margins(x=0.01)
    return made


@plot_of("trait rater class level", numbers="probability")
def confusion(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Plot each rater's chance of giving each level to an item of each true class.

    These are the confusion matrices of the paper's Algorithm 1. EM infers the true class, and nobody observes it.

    Parameters
    ----------
    table : DataFrame
        There is a row for each `trait`, `rater`, true `class` and `level`, which is a rating such as E+. `probability`
        is the chance of that rating, from 0 to 1.
    ax : array-like of Axes, optional
        The axes to draw on, one for each trait.
    """

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        names = part["rater"].astype(str) + ", if " + part["class"].astype(str)
        heatmap(with_columns(part.pivot_table("probability", names, "level", sort=False)), ax).set(xlabel="Level given")

    lines = table.groupby("trait")[["rater", "class"]].apply(lambda part: len(part.drop_duplicates())).max()
    columns = 4 if table.groupby("trait")["level"].nunique().max() <= 4 else 2
    return panels(table, "trait", draw, ax, height=0.3 + 0.19 * lines, columns=columns, sharey=False)


@plot_of("trait pattern", numbers="soft_label")
def cases(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Plot a few items, each with its ratings above the soft label that they become, as in the paper's Figure 7.

    Parameters
    ----------
    table : DataFrame
        There is a row for each item, with its `trait`, its `soft_label` from 0 to 1, and its `pattern`. The pattern is
        the item's ratings with spaces between them, such as `E+ E- E-`.
    ax : array-like of Axes, optional
        The axes to draw on, one for each item.
    """
    table = table.reset_index(drop=True)
    given = _ratings_of(table)
    levels = _levels(given, table)

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        case = part.iloc[0]
        ratings = given.loc[case.name]
        rows([*(f"Rater {n + 1}" for n in ratings.index), "Soft label"], ax)
        ax.hlines(range(len(ratings) + 1), 0, 1, color=GREY, linewidth=0.5, zorder=1)
        for n, level in ratings.items():
            place = (levels.index(level) + 0.5) / len(levels)
            box = {"boxstyle": "round,pad=0.25", "facecolor": "white", "edgecolor": GREY, "linewidth": 0.6}
            ax.text(place, n, level, ha="center", va="center", color="black", bbox=box, **AS_GIVEN)
        soft = case["soft_label"]
        ax.barh(len(ratings), soft, 0.25, color=colour(0), alpha=0.4)
        ax.plot(soft, len(ratings), markersize=6, **look(2) | {"color": colour(0)})
        ax.annotate(f"{soft:.2f}", (soft, len(ratings)), (0, 5), textcoords="offset points", ha="center", weight="bold")
        ax.set(xlim=(-0.04, 1.04), xlabel=soft_axis(case["trait"]), xticks=[0, 0.5, 1])
        pattern = textwrap.shorten(str(case["pattern"]), 30, placeholder="…")
        ax.set_title(f"Case {case.name + 1}" if len(ratings) else pattern)
        ax.spines["left"].set_visible(False)

    return panels(table.assign(case=table.index), "case", draw, ax, height=0.6 + 0.26 * len(given.columns))


@plot_of("trait", numbers="soft_label converged items")
def convergence(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Plot each soft label at the point where EM was stopped, against the label that EM converges to.

    Parameters
    ----------
    table : DataFrame
        There is a row for each `trait` and pair of labels. `soft_label` is the label at the stop, and `converged` is
        the label after EM has run until nothing changes. The number of `items` with that pair sets the mark's area.
    ax : array-like of Axes, optional
        The axes to draw on, one for each trait.
    """

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        ax.plot([0, 1], [0, 1], label="No change", **GUIDE)
        bubbles(part["soft_label"], part["converged"], part["items"], table["items"].max(), "item", ax)
        ax.set(xlabel="Label at the stop", ylabel="Label at convergence")

    return panels(table, "trait", draw, ax)


@plot_of("trait ratings", numbers="share")
def against_chance(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Plot the share of labels that are not extreme, for the given ratings and for simulated ones.

    Parameters
    ----------
    table : DataFrame
        There is a row for each `trait` and kind of `ratings`, with the `share` of labels that are not extreme, from 0
        to 1. A line marks the share of the ratings that are called `given`. The optional `low` and `high` give an
        interval.
    ax : array-like of Axes, optional
        The axes to draw on, one for each trait.
    """

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        given = part["share"][part["ratings"] == "given"]
        if len(given):
            ax.axvline(given.iloc[0], **GUIDE)
        dots(in_own_words(part, "ratings"), "ratings", "share", None, ax)
        ax.set(xlabel="Non-extreme share", xlim=(-0.04, 1), xticks=[0, 0.5, 1])

    return panels(table, "trait", draw, ax, height=1.4)


@plot_of("trait method fifth", numbers="share")
def histograms(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Plot how each method's soft labels are spread over the fifths of the scale, as in the paper's Figure 6b.

    Parameters
    ----------
    table : DataFrame
        There is a row for each `trait`, labelling `method` and `fifth`, which is given by its middle, from 0.1 to 0.9.
        `share` is the share of the items whose label lies in that fifth.
    ax : array-like of Axes, optional
        The axes to draw on, one for each trait.
    """

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        bars(part, "fifth", "share", "method", ax, xlabel="Soft label, in fifths", ylabel="Share of items")

    return panels(table, "trait", draw, ax, height=1.6)


@plot_of("trait method", numbers="gain")
def held_out(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot how well each labelling method predicts ratings that were hidden from it.

    Parameters
    ----------
    table : DataFrame
        There is a row for each `trait` and `method`. `gain` is the method's log-likelihood of a hidden rating, minus
        that of a guess from the rater's habits alone, in nats. The optional `low` and `high` give an interval.
    ax : Axes, optional
        The axes to draw on.
    """
    ax = one_panel(ax, 0.5 + 0.33 * table["trait"].nunique())
    ax.axvline(0, label="The rater's habits alone", **GUIDE)
    return dots(table, "trait", "gain", "method", ax, xlabel="Gain in log-likelihood per hidden rating")


@plot_of("trait inverted", numbers="lower_rating higher_rating lower_label higher_label")
def inversions(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Plot each rating pattern's label against its mean rating, and join the pairs that are the wrong way round.

    Suppose that no rater puts item B lower than item A. Then B's label should be at least as high as A's. If it is
    lower, the pair is inverted.

    Parameters
    ----------
    table : DataFrame
        There is a row for each `trait` and each such pair of patterns. `lower_rating` and `higher_rating` are their
        mean ratings, and `lower_label` and `higher_label` their soft labels, all from 0 to 1. `inverted` is true for an
        inverted pair.
    ax : array-like of Axes, optional
        The axes to draw on, one for each trait.
    """

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        ends = [part[[f"{side}_rating", f"{side}_label"]].to_numpy() for side in ("lower", "higher")]
        ax.plot(*np.unique(np.vstack(ends), axis=0).T, linestyle="", markersize=2, label="A rating pattern", **look(0))
        lines = np.stack(ends, axis=1)[part["inverted"].to_numpy(bool)]
        ax.add_collection(LineCollection(list(lines), color=colour(1), linewidth=0.7, label="An inverted pair"))
        ax.set(xlabel="Mean rating", ylabel="Soft label")

    return panels(table, "trait", draw, ax)


def _ratings_of(patterns: pd.DataFrame) -> pd.DataFrame:
    """Patterns by raters. It has no columns unless every pattern has one rating from each of a few raters."""
    given = patterns["pattern"].str.split(" ", expand=True)
    fits = given.notna().all(axis=None) and len(given.columns) <= 6 and given.stack().nunique() <= 7
    return given if fits else given[[]]


def _levels(given: pd.DataFrame, patterns: pd.DataFrame) -> list[str]:
    """Lowest first: as MBTI has them, as numbers, or else by the mean label of the patterns that hold each."""
    used = set(given.to_numpy().ravel())
    for each in DIMENSIONS.values():
        if used and used <= set(each.levels):
            return list(each.levels)
    if all(as_number(level) is not None for level in used):
        return sorted(used, key=lambda level: as_number(level) or 0)
    return sorted(used, key=lambda level: (patterns["soft_label"][(given == level).any(axis=1)].mean(), level))


def _glyph(at: int, levels: int) -> dict:
    """A level's mark points down on the first pole and up on the second, and is solid at the ends of the scale."""
    from_the_middle = at - (levels - 1) / 2
    inner_fill = "left" if abs(from_the_middle) > 1 else "none"
    fill = "full" if at in (0, levels - 1) else inner_fill
    side = {-1: (colour(1), "v"), 0: (GREY, "o"), 1: (colour(2), "^")}
    shade, marker = side[np.sign(from_the_middle)]
    return {"color": shade, "marker": marker, "fillstyle": fill, "markersize": 3.2, "markeredgewidth": 0.6}
