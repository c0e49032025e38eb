"""Figures about raters and soft labels."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from mbtilib.core.raters import GATE_ACCURACY, GATE_KAPPA
from mbtilib.display import own_words
from mbtilib.errors import InputError
from mbtilib.plots import results
from mbtilib.plots.drawing import AS_GIVEN, GREY, GUIDE, bars, bubbles, colour, dots, heatmap, look, rows, soft_axis
from mbtilib.plots.names import apart, in_own_words
from mbtilib.plots.panels import AxesArray, new_axes, one_panel, panels, plot_of, with_columns
from mbtilib.sources.cells import as_number
from mbtilib.traits import DIMENSIONS, USERS_PER_POLE

# Past these, a figure has no room to show each rating.
_MOST_PATTERNS = 72
_MOST_RATERS = 6
_MOST_LEVELS = 7


@plot_of("trait rater", numbers="accuracy", prepare=results.for_rater_accuracy)
def rater_accuracy(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Plot each rater's accuracy against the paper's threshold of 0.8, as in its Table 2.

    Parameters
    ----------
    table : DataFrame or the result of `agreement`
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


@plot_of("trait on", numbers="estimate", prepare=results.for_kappa)
def kappa(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot Fleiss' kappa on the poles and on the levels, against the paper's threshold of 0.45.

    Kappa measures how far raters agree beyond chance: 0 is chance, and 1 is full agreement.

    Parameters
    ----------
    table : DataFrame or the result of `agreement`
        This is a table such as `agreement(...).coefficients`, with or without groups. It has the `estimate` of kappa
        for each `trait`, and `on` says whether that is for the `poles`, such as E or I, or for the finer `levels`, such
        as E+ or E-. The optional `low` and `high` give an interval. If there is a column `statistic`, only its rows for
        kappa are drawn.
    ax : Axes, optional
        The axes to draw on.
    """
    if "statistic" in table:
        table = table[table["statistic"].str.contains("kappa")]
    if table.empty:
        raise InputError("The table has no rows for kappa, and this plot draws no other statistic.")
    table = apart(table, "trait", "on")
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


@plot_of("panel trait pattern group", numbers="items soft_label of low high", prepare=results.for_mapping)
def mapping(table: pd.DataFrame, ax: AxesArray | None = None, *, unit: str = "item") -> AxesArray:
    """Plot the soft label of each rating pattern, and the items in each fifth of the scale, as in the paper's Figure 6.

    A rating pattern is the ratings that one item got, such as `E+ E- E-`. A soft label places the item between the two
    poles of a trait, on a scale from 0 to 1.

    Parameters
    ----------
    table : Fit or DataFrame
        The rows are all of one `trait`, and `items` counts the items in each. A row whose `panel` is `a` has a
        `pattern` and its `soft_label`. A row whose `panel` is `b` names a fifth in `group`, gives the number of all
        items in `of`, and has an interval for the fifth's share of them in `low` and `high`.

        The result of `paper_em`, `dawid_skene` or `graded_response` can be given in place of that table.
    ax : array-like of Axes, optional
        The axes to draw on, one for each of the two panels.
    unit : str, default "item"
        What the figure calls an item, such as "user". Its plural is made by adding an s.
    """
    axes = new_axes(ax, count=2, height=2.5, columns=2)
    patterns = table[table["panel"] == "a"].reset_index(drop=True)
    trait = patterns["trait"].iloc[0]
    _draw_patterns(patterns, trait, unit, axes[0])
    _draw_fifths(table[table["panel"] == "b"], trait, unit, axes[1])
    return axes


@plot_of("trait rater class level", numbers="probability", prepare=results.for_confusion)
def confusion(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Plot each rater's chance of giving each level to an item of each true class.

    These are the confusion matrices of the paper's Algorithm 1. EM infers the true class, and nobody observes it.

    Parameters
    ----------
    table : Fit, list or dict of Fit, or DataFrame
        There is a row for each `trait`, `rater`, true `class` and `level`, which is a rating such as E+. `probability`
        is the chance of that rating, from 0 to 1.

        The result of `paper_em` or `dawid_skene` can be given in place of that table, or one for each trait.
    ax : array-like of Axes, optional
        The axes to draw on, one for each trait.
    """

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        names = part["rater"].astype(str) + ", if " + part["class"].astype(str)
        matrix = part.pivot_table(values="probability", index=names, columns="level", sort=False)
        heatmap(with_columns(matrix), ax)
        ax.set(xlabel="Level given")

    most_rows = table.drop_duplicates(["trait", "rater", "class"]).groupby("trait").size().max()
    most_levels = table.groupby("trait")["level"].nunique().max()
    columns = 4 if most_levels <= 4 else 2
    return panels(table, "trait", draw, ax, height=0.3 + 0.19 * most_rows, columns=columns, sharey=False)


@plot_of("trait pattern", numbers="soft_label", prepare=results.for_cases)
def cases(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Plot a few items, each with its ratings above the soft label that they become, as in the paper's Figure 7.

    Parameters
    ----------
    table : Fit or DataFrame
        There is a row for each item, with its `trait`, its `soft_label` from 0 to 1, and its `pattern`. The pattern is
        the item's ratings with spaces between them, such as `E+ E- E-`.

        Given a fit, the plot shows the three items whose labels lie nearest to 0.1, 0.5 and 0.9.
    ax : array-like of Axes, optional
        The axes to draw on, one for each item.
    """
    table = table.reset_index(drop=True)
    given = _ratings_of(table)
    levels = _levels(given, table)
    raters = len(given.columns)
    label_row = raters  # the soft label has the row under the raters'
    box = {"boxstyle": "round,pad=0.25", "facecolor": "white", "edgecolor": GREY, "linewidth": 0.6}

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        number = part.index[0]
        case = part.iloc[0]
        names = [f"Rater {n + 1}" for n in range(raters)]
        rows([*names, "Soft label"], ax)
        ax.hlines(range(raters + 1), 0, 1, color=GREY, linewidth=0.5, zorder=1)
        for row, level in enumerate(given.loc[number]):
            place = (levels.index(level) + 0.5) / len(levels)
            ax.text(place, row, level, ha="center", va="center", color="black", bbox=box, **AS_GIVEN)

        soft = case["soft_label"]
        ax.barh(label_row, soft, height=0.25, color=colour(0), alpha=0.4)
        ax.plot(soft, label_row, marker="D", markersize=6, color=colour(0))
        ax.annotate(f"{soft:.2f}", (soft, label_row), (0, 5), textcoords="offset points", ha="center", weight="bold")
        ax.set(xlim=(-0.04, 1.04), xlabel=soft_axis(case["trait"]), xticks=[0, 0.5, 1])
        ax.spines["left"].set_visible(False)
        if raters:
            ax.set_title(f"Case {number + 1}")
        else:  # the ratings have no rows of their own, so the title gives them
            ax.set_title(textwrap.shorten(str(case["pattern"]), 30, placeholder="…"))

    return panels(table.assign(case=table.index), "case", draw, ax, height=0.6 + 0.26 * raters)


@plot_of("trait", numbers="soft_label converged items", prepare=results.for_convergence)
def convergence(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Plot each soft label at the point where EM was stopped, against the label that EM converges to.

    Parameters
    ----------
    table : Fit, list or dict of Fit, or DataFrame
        There is a row for each `trait` and pair of labels. `soft_label` is the label at the stop, and `converged` is
        the label after EM has run until nothing changes. The number of `items` with that pair sets the mark's area.

        The result of `paper_em` can be given in place of that table, or one for each trait.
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
    """Plot the share of labels that are not extreme, for real ratings and for simulated ones.

    Parameters
    ----------
    table : DataFrame
        There is a row for each `trait` and kind of `ratings`, with the `share` of labels that are not extreme, from 0
        to 1. A line marks the share of the ratings that are called `real` or `given`. The optional `low` and `high`
        give an interval.
    ax : array-like of Axes, optional
        The axes to draw on, one for each trait.
    """

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        real = part["share"][part["ratings"].isin(["real", "given"])]
        if len(real):
            ax.axvline(real.iloc[0], **GUIDE)
        dots(in_own_words(part, "ratings"), "ratings", "share", None, ax)
        ax.set(xlabel="Non-extreme share", xlim=(-0.04, 1), xticks=[0, 0.5, 1])

    return panels(table, "trait", draw, ax, height=1.4)


@plot_of("trait method fifth", numbers="share", prepare=results.for_histograms)
def histograms(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Plot how each method's soft labels are spread over the fifths of the scale, as in the paper's Figure 6b.

    Parameters
    ----------
    table : DataFrame, Fit, or a list or dict of those
        There is a row for each `trait`, labelling `method` and `fifth`, which is given by its middle, from 0.1 to 0.9.
        `share` is the share of the items whose label lies in that fifth.

        The result of `softlabels`, or a fit, can be given in place of that table. To set methods side by side, name
        them in a dict, as in `{"vote": labels, "paper": fit}`.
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


@plot_of(
    "trait inverted", numbers="lower_rating higher_rating lower_label higher_label", prepare=results.for_inversions
)
def inversions(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Plot each rating pattern's label against its mean rating, and join the pairs that are the wrong way round.

    Suppose that no rater puts item B lower than item A. Then B's label should be at least as high as A's. If it is
    lower, the pair is inverted.

    Parameters
    ----------
    table : Fit, list or dict of Fit, or DataFrame
        There is a row for each `trait` and each such pair of patterns. `lower_rating` and `higher_rating` are their
        mean ratings, and `lower_label` and `higher_label` their soft labels, all from 0 to 1. `inverted` is true for an
        inverted pair.

        A fit can be given in place of that table, or one for each trait.
    ax : array-like of Axes, optional
        The axes to draw on, one for each trait.
    """

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        lower = part[["lower_rating", "lower_label"]].to_numpy()
        higher = part[["higher_rating", "higher_label"]].to_numpy()
        ratings, labels = np.unique(np.vstack([lower, higher]), axis=0).T
        ax.plot(ratings, labels, linestyle="", markersize=2, label="A rating pattern", **look(0))
        pairs = np.stack([lower, higher], axis=1)
        inverted = pairs[part["inverted"].to_numpy(bool)]
        ax.add_collection(LineCollection(list(inverted), color=colour(1), linewidth=0.7, label="An inverted pair"))
        ax.set(xlabel="Mean rating", ylabel="Soft label")

    return panels(table, "trait", draw, ax)


def _draw_patterns(patterns: pd.DataFrame, trait: str, unit: str, ax: Axes) -> None:
    """Panel a of `mapping`: each pattern's label, and under it a mark for each rating if there is room for them."""
    bubbles(patterns.index, patterns["soft_label"], patterns["items"], patterns["items"].max(), unit, ax)
    ax.axhline(0.5, **GUIDE)
    ax.set(title="(a) From ratings to soft labels", ylabel=soft_axis(trait), xlabel="Rating patterns, by their label")
    ax.set_xticks([])

    ticks = {at: f"{at:g}" for at in (0, 0.25, 0.5, 0.75, 1)}
    given = _ratings_of(patterns)
    raters = len(given.columns)
    if raters and len(patterns) <= _MOST_PATTERNS:
        heights = -0.14 - 0.085 * np.arange(raters)
        for number, height in enumerate(heights, start=1):
            ticks[height] = f"Rater {number}"
        levels = _levels(given, patterns)
        for at, level in enumerate(levels):
            pattern, rater = np.nonzero(given.to_numpy() == level)
            ax.plot(pattern, heights[rater], linestyle="", label=level, **_glyph(at, len(levels)))
    ax.set_yticks(list(ticks), list(ticks.values()))
    ax.set_ylim(min(ticks) - 0.06, 1.06)
    ax.spines["left"].set_bounds(0, 1)


def _draw_fifths(fifths: pd.DataFrame, trait: str, unit: str, ax: Axes) -> None:
    """Panel b of `mapping`: the items in each fifth of the scale."""
    names = []
    for name in fifths["group"]:
        if trait == "E/I" and name == "middle":
            name = "ambivert"
        names.append(own_words(name).replace(" ", "\n"))
    counted = fifths.assign(group=names, low=fifths["low"] * fifths["of"], high=fifths["high"] * fifths["of"])
    bars(counted, "group", "items", None, ax, title="(b) Fifths of the scale", ylabel=own_words(f"{unit}s"))
    ax.margins(x=0.01)


def _ratings_of(patterns: pd.DataFrame) -> pd.DataFrame:
    """Patterns by raters. It has no columns unless every pattern has one rating from each of a few raters."""
    given = patterns["pattern"].str.split(" ", expand=True)
    is_complete = given.notna().all(axis=None)
    if is_complete and len(given.columns) <= _MOST_RATERS and given.stack().nunique() <= _MOST_LEVELS:
        return given
    return pd.DataFrame(index=given.index)


def _levels(given: pd.DataFrame, patterns: pd.DataFrame) -> list[str]:
    """Lowest first: as MBTI has them, as numbers, or else by the mean label of the patterns that hold each."""
    used = set(given.to_numpy().ravel())
    for dimension in DIMENSIONS.values():
        if used and used <= set(dimension.levels):
            return list(dimension.levels)
    if all(as_number(level) is not None for level in used):
        return sorted(used, key=lambda level: as_number(level) or 0)

    def mean_label(level: str) -> float:
        holds_level = (given == level).any(axis=1)
        return patterns["soft_label"][holds_level].mean()

    return sorted(used, key=lambda level: (mean_label(level), level))


def _glyph(at: int, levels: int) -> dict:
    """A level's mark points down on the first pole and up on the second, and is solid at the ends of the scale."""
    from_the_middle = at - (levels - 1) / 2
    if from_the_middle < 0:
        side = {"color": colour(1), "marker": "v"}
    elif from_the_middle > 0:
        side = {"color": colour(2), "marker": "^"}
    else:
        side = {"color": GREY, "marker": "o"}

    if at in (0, levels - 1):
        fill = "full"
    elif abs(from_the_middle) > 1:
        fill = "left"
    else:
        fill = "none"
    return side | {"fillstyle": fill, "markersize": 3.2, "markeredgewidth": 0.6}
