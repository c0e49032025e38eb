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
    """Plot each rater's accuracy at each rating level, against the threshold of 0.8.

    Parameters
    ----------
    table : DataFrame
        A row for each trait, level and rater, or a table such as `agreement(...).raters`. The columns are:

        - `trait`: The trait that was rated, such as E/I.
        - `level` (optional): The rating level, such as E+. The default is `overall`.
        - `rater`: The rater's name.
        - `accuracy`: The rater's accuracy, from 0 to 1.
        - `low`, `high` (optional): The ends of an interval around the accuracy.
    ax : array-like of Axes, optional
        The axes to draw on, one for each trait. The default is a new figure.

    Returns
    -------
    ndarray of Axes
        The axes that were drawn on, one for each trait.

    Raises
    ------
    InputError
        If the table lacks a column that is needed, or if `ax` holds too few axes.

    Notes
    -----
    The figure shows Table 2 of the paper.

    Examples
    --------
    >>> table = mbtilib.datasets.reported("table-2").eval("accuracy = accuracy / 100")
    >>> [ax.get_title() for ax in mbtilib.plots.rater_accuracy(table)]
    ['E/I', 'S/N', 'T/F', 'J/P']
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
    """Plot Fleiss' kappa on the poles and on the levels, against the threshold of 0.45.

    Kappa measures how far raters agree beyond chance: 0 is chance, and 1 is full agreement.

    Parameters
    ----------
    table : DataFrame
        A table such as `agreement(...).coefficients`. If that was made with `by=`, each trait has a row for each group.
        The columns are:

        - `trait`: The trait that was rated, such as E/I.
        - `on`: What the raters must agree on: `poles`, such as E or I, or the finer `levels`, such as E+ or E-.
        - `estimate`: The value of kappa.
        - `low`, `high` (optional): The ends of an interval around kappa.
        - `statistic` (optional): The name of the coefficient. Rows for Krippendorff's alpha are left out.
    ax : Axes, optional
        The axes to draw on. The default is a new figure.

    Returns
    -------
    Axes
        The axes that were drawn on.

    Raises
    ------
    InputError
        If the table lacks a column that is needed, or has no rows for kappa.

    Notes
    -----
    Section 3.3.2 of the paper reports these values.

    Examples
    --------
    >>> table = pd.DataFrame({"trait": "E/I", "on": ["poles", "levels"], "estimate": [0.5, 0.3]})
    >>> mbtilib.plots.kappa(table).lines[-1].get_xdata().tolist()
    [0.3]
    """
    table = apart(table[table["statistic"].str.contains("kappa")] if "statistic" in table else table, "trait", "on")
    if table.empty:
        raise InputError("The table has no rows for kappa, and this plot draws no other statistic.")
    ax = one_panel(ax, 0.5 + 0.22 * table["trait"].nunique())
    ax.axvline(GATE_KAPPA, label=f"Gate ({GATE_KAPPA})", **GUIDE)
    return dots(table.assign(on="On " + table["on"]), "trait", "estimate", "on", ax, xlabel="Fleiss' kappa")


@plot_of("source trait", numbers="first")
def label_shifts(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot how many users were rated on each first pole, against the 48 who were sampled for reporting it.

    Parameters
    ----------
    table : DataFrame
        A row for each source and dimension, as from `study.quality.label_shifts`. The columns are:

        - `source`: The site or data set that the users come from.
        - `trait`: The MBTI dimension, such as E/I.
        - `first`: The number of users whom the raters put on its first pole: E, S, T or J.
        - `low`, `high` (optional): The ends of an interval around that number.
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
    The figure shows Table 4 of the paper.

    Examples
    --------
    >>> table = pd.DataFrame({"source": ["a", "b"], "trait": "E/I", "first": [55, 44]})
    >>> [int(bar.get_height()) for bar in mbtilib.plots.label_shifts(table).patches]
    [55, 44]
    """
    ax = one_panel(ax)
    ax.axhline(USERS_PER_POLE, label="As sampled", **GUIDE)
    return bars(table, "trait", "first", "source", ax, xlabel="Dimension", ylabel="Users rated E, S, T or J")


@plot_of("panel trait pattern group", numbers="items soft_label of low high")
def mapping(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Plot the soft label of each rating pattern, and the number of items in each fifth of the scale.

    A soft label places an item between the two poles of a trait, such as E and I, on a scale from 0 to 1. A rating
    pattern is the ratings that one item got, such as `E+ E- E-`.

    Parameters
    ----------
    table : DataFrame
        The rows of both panels for one trait, as from `study.soft_labels.mapping`. The columns are:

        - `panel`: Either `a` for a rating pattern, or `b` for a fifth of the scale.
        - `trait`: The trait that was rated, such as E/I.
        - `items`: The number of items with that pattern, or in that fifth.
        - `pattern`, `soft_label`: In panel a, the ratings and their label from 0 to 1.
        - `group`, `of`: In panel b, the name of the fifth and the number of all items.
        - `low`, `high`: In panel b, the ends of an interval around the fifth's share of the items, from 0 to 1.
    ax : array-like of Axes, optional
        The axes to draw on, one for each of the two panels. The default is a new figure.

    Returns
    -------
    ndarray of Axes
        The axes that were drawn on, one for each of the two panels.

    Raises
    ------
    InputError
        If the table lacks a column that is needed, or if `ax` holds too few axes.

    Notes
    -----
    The figure has the form of Figures 6 and 10 to 12 of the paper.

    Examples
    --------
    >>> fit = mbtilib.paper_em(mbtilib.datasets.ratings(simulated=True), trait="E/I")
    >>> table = mbtilib.study.soft_labels.mapping(fit)
    >>> len(mbtilib.plots.mapping(table))
    2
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

    Parameters
    ----------
    table : DataFrame
        A row for each trait, rater, class and level. The columns are:

        - `trait`: The trait that was rated, such as E/I.
        - `rater`: The rater's name.
        - `class`: The item's true class, which EM infers and nobody observes.
        - `level`: The rating that is given, such as E+.
        - `probability`: The chance of that rating, from 0 to 1.
    ax : array-like of Axes, optional
        The axes to draw on, one for each trait. The default is a new figure.

    Returns
    -------
    ndarray of Axes
        The axes that were drawn on, one for each trait.

    Raises
    ------
    InputError
        If the table lacks a column that is needed, or if `ax` holds too few axes.

    Notes
    -----
    These are the confusion matrices of Algorithm 1 in the paper.

    Examples
    --------
    >>> fit = mbtilib.paper_em(mbtilib.datasets.ratings(simulated=True), trait="E/I")
    >>> table = fit.confusion.stack().reset_index(name="probability").assign(trait="E/I")
    >>> len(mbtilib.plots.confusion(table)[0].texts)  # three raters, two poles, four levels
    24
    """

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        names = part["rater"].astype(str) + ", if " + part["class"].astype(str)
        heatmap(with_columns(part.pivot_table("probability", names, "level", sort=False)), ax).set(xlabel="Level given")

    lines = table.groupby("trait")[["rater", "class"]].apply(lambda part: len(part.drop_duplicates())).max()
    columns = 4 if table.groupby("trait")["level"].nunique().max() <= 4 else 2
    return panels(table, "trait", draw, ax, height=0.3 + 0.19 * lines, columns=columns, sharey=False)


@plot_of("trait pattern", numbers="soft_label")
def cases(table: pd.DataFrame, ax: AxesArray | None = None) -> AxesArray:
    """Plot a few items, each with its ratings above the soft label that they become.

    A soft label places an item between the two poles of a trait, such as E and I, on a scale from 0 to 1.

    Parameters
    ----------
    table : DataFrame
        A row for each item, as from `study.soft_labels.cases`. The columns are:

        - `trait`: The trait that was rated, such as E/I.
        - `pattern`: The ratings of the item, with spaces between them, such as `E+ E- E-`.
        - `soft_label`: Its label, from 0 to 1.
    ax : array-like of Axes, optional
        The axes to draw on, one for each item. The default is a new figure.

    Returns
    -------
    ndarray of Axes
        The axes that were drawn on, one for each item.

    Raises
    ------
    InputError
        If the table lacks a column that is needed, or if `ax` holds too few axes.

    Notes
    -----
    This is Figure 7 of the paper, without the posts.

    Examples
    --------
    >>> table = pd.DataFrame({"trait": "E/I", "pattern": ["E+ E+ E-", "I- I+ I+"], "soft_label": [0.1, 0.9]})
    >>> [text.get_text() for text in mbtilib.plots.cases(table)[0].texts]
    ['E+', 'E+', 'E-', '0.10']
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
        A row for each trait and pair of labels, as from `study.soft_labels.convergence`. The columns are:

        - `trait`: The trait that was rated, such as E/I.
        - `soft_label`: The label at the stop, from 0 to 1.
        - `converged`: The label after EM has run until nothing changes.
        - `items`: The number of items with these labels, which sets the area of the mark.
    ax : array-like of Axes, optional
        The axes to draw on, one for each trait. The default is a new figure.

    Returns
    -------
    ndarray of Axes
        The axes that were drawn on, one for each trait.

    Raises
    ------
    InputError
        If the table lacks a column that is needed, or if `ax` holds too few axes.

    Notes
    -----
    The figure is this study's check on Section 3.5.1 of the paper.

    Examples
    --------
    >>> table = pd.DataFrame({"trait": ["E/I"], "soft_label": 0.3, "converged": 0.4, "items": 10})
    >>> mbtilib.plots.convergence(table)[0].collections[0].get_offsets().tolist()
    [[0.3, 0.4]]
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
        A row for each trait and origin of the ratings, as from `study.soft_labels.controls`. The columns are:

        - `trait`: The trait that was rated, such as E/I.
        - `ratings`: Where the ratings come from. A line marks the share of the `given` ones.
        - `share`: The share of labels that are not extreme, from 0 to 1.
        - `low`, `high` (optional): The ends of an interval around the share.
    ax : array-like of Axes, optional
        The axes to draw on, one for each trait. The default is a new figure.

    Returns
    -------
    ndarray of Axes
        The axes that were drawn on, one for each trait.

    Raises
    ------
    InputError
        If the table lacks a column that is needed, or if `ax` holds too few axes.

    Notes
    -----
    The figure is this study's control on Section 4.2 of the paper.

    Examples
    --------
    >>> table = pd.DataFrame({"trait": "E/I", "ratings": ["given", "dice"], "share": [0.7, 0.6]})
    >>> mbtilib.plots.against_chance(table)[0].lines[-1].get_xdata().tolist()
    [0.7, 0.6]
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
    """Plot how each method's soft labels are spread over the fifths of the scale.

    Parameters
    ----------
    table : DataFrame
        A row for each trait, method and fifth, as from `study.soft_labels.histograms`. The columns are:

        - `trait`: The trait that was rated, such as E/I.
        - `method`: The method that made the labels.
        - `fifth`: The middle of a fifth of the scale, from 0.1 to 0.9.
        - `share`: The share of items whose label lies in it, from 0 to 1.
    ax : array-like of Axes, optional
        The axes to draw on, one for each trait. The default is a new figure.

    Returns
    -------
    ndarray of Axes
        The axes that were drawn on, one for each trait.

    Raises
    ------
    InputError
        If the table lacks a column that is needed, or if `ax` holds too few axes.

    Notes
    -----
    The figure has the form of Figure 6b of the paper.

    Examples
    --------
    >>> table = pd.DataFrame({"trait": "E/I", "method": "paper", "fifth": [0.1, 0.3], "share": [0.4, 0.6]})
    >>> [float(bar.get_height()) for bar in mbtilib.plots.histograms(table)[0].patches]
    [0.4, 0.6]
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
        A row for each trait and method, as from `study.soft_labels.on_held_out`. The columns are:

        - `trait`: The trait that was rated, such as E/I.
        - `method`: The method that made the labels.
        - `gain`: The log-likelihood of a hidden rating, less that from the rater's habits alone, in nats.
        - `low`, `high` (optional): The ends of an interval around the gain.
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
    The check is this study's own.

    Examples
    --------
    >>> table = pd.DataFrame({"trait": "E/I", "method": ["paper", "graded"], "gain": [0.1, 0.2]})
    >>> mbtilib.plots.held_out(table).lines[-1].get_xdata().tolist()
    [0.2]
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
        A row for each such pair of patterns, as from `study.soft_labels.inversions`. The columns are:

        - `trait`: The trait that was rated, such as E/I.
        - `lower_rating`, `higher_rating`: The mean ratings of the two patterns, from 0 to 1.
        - `lower_label`, `higher_label`: Their soft labels, from 0 to 1.
        - `inverted`: Whether the pattern that was rated higher has the lower label.
    ax : array-like of Axes, optional
        The axes to draw on, one for each trait. The default is a new figure.

    Returns
    -------
    ndarray of Axes
        The axes that were drawn on, one for each trait.

    Raises
    ------
    InputError
        If the table lacks a column that is needed, or if `ax` holds too few axes.

    Notes
    -----
    The figure is this study's check on Section 4.4 of the paper.

    Examples
    --------
    >>> fit = mbtilib.paper_em(mbtilib.datasets.ratings(simulated=True), trait="E/I")
    >>> len(mbtilib.plots.inversions(mbtilib.study.soft_labels.inversions(fit)))
    1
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
