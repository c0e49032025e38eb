"""The study's explorers. Each fits what it needs beforehand, so that a change of a control only redraws."""

from collections.abc import Iterable, Sequence
from math import ceil

import numpy as np
import pandas as pd
from ipywidgets import BoundedIntText, Dropdown, FloatRangeSlider, FloatSlider, IntSlider
from matplotlib.axes import Axes

from mbtilib import metrics
from mbtilib.core.fit import CONVERGED_TOLERANCE
from mbtilib.core.metrics import BINNINGS, Bins
from mbtilib.core.panel import Panel
from mbtilib.core.paper_em import RELEASE_TOLERANCE
from mbtilib.core.stats import LEVEL
from mbtilib.display import SIMULATED
from mbtilib.labels.methods import paper_em
from mbtilib.labels.panels import Ratings, panels_of
from mbtilib.plots.drawing import CEILING, GUIDE, LINES, colour, dots, heatmap, soft_axis
from mbtilib.sources.corpus import Corpus
from mbtilib.stats import p_text
from mbtilib.study import soft_labels
from mbtilib.study.exhibits.widgets import Explorer, Scene

__all__ = ["answer_rule", "binnings", "em_steps", "one_guess", "three_ratings", "users"]

RATERS = 8  # shown at once
PAGE = 6  # users that are listed at once
_NARROW = {"layout": {"width": "10.5rem"}, "style": {"description_width": "3.5rem"}}


def em_steps(ratings: Ratings, *, tolerance: float = RELEASE_TOLERANCE) -> Explorer:
    """Step through the paper's EM, and watch the raters' confusion matrices.

    Parameters
    ----------
    ratings : pandas.DataFrame
        The ratings, in the columns `item`, `trait`, `rater` and `rating`.
    tolerance : float, default 0.1
        The slider starts at the iteration where EM stops with this tolerance. The iterations at which the authors'
        release stops, and at which EM has converged, are marked too.

    Returns
    -------
    Explorer
        The explorer shows itself when it is the last line of a notebook's cell. The cells of its picture are
        probabilities.

    Notes
    -----
    The method is Algorithm 1 of the paper.

    Examples
    --------
    >>> mbtilib.study.explore.em_steps(Inputs().ratings).controls["iteration"].value
    4
    """
    panels = panels_of(ratings)
    stops = {"the release's rule stops": RELEASE_TOLERANCE, "EM has converged": CONVERGED_TOLERANCE}
    if tolerance not in stops.values():
        stops[f"a tolerance of {tolerance:g} stops"] = tolerance
    reached = {}  # for each trait, the fit at each tolerance
    for trait, panel in panels.items():
        reached[trait] = {tol: paper_em(panel, tol=tol) for tol in stops.values()}
    chosen = _menu(panels)
    slider = IntSlider(value=1, min=1, max=1, continuous_update=False)

    def go_to_the_stop(_: object = None) -> None:
        slider.max = max(len(fit.history) for fit in reached[chosen.value].values())
        slider.value = len(reached[chosen.value][tolerance].history)

    def view(ax: Axes, trait: str, iteration: int) -> Scene:
        fit = paper_em(panels[trait], max_iter=iteration, tol=0)
        ends = {name: len(reached[trait][tol].history) for name, tol in stops.items() if reached[trait][tol].converged}
        here = [name for name, end in ends.items() if end == iteration]
        matrix = fit.confusion.head(2 * RATERS)
        heatmap(matrix.set_axis([f"{rater}, if {pole}" for rater, pole in matrix.index]), ax)
        ax.set_xlabel(": ".join([f"Level given, at iteration {iteration}", *here]))
        last = fit.history.iloc[-1]
        marks = "; ".join(f"{name} at iteration {ends[name]}" for name in sorted(ends, key=ends.__getitem__))
        return Scene(
            f"At iteration {iteration} on {trait}, the posteriors moved by up to {last['change']:.2g}, and "
            f"{last['prior']:.1%} of the users lean to {fit.priors.index[0]}. For comparison, "
            f"{marks or 'EM does not settle'}.{_hidden_raters(panels[trait])}"
        )

    go_to_the_stop()
    chosen.observe(go_to_the_stop, "value")
    height = 1 + 0.55 * min(max(len(panel.raters) for panel in panels.values()), RATERS)
    return Explorer(view, {"trait": chosen, "iteration": slider}, height=height, left=0.14)


def three_ratings(ratings: Ratings, *, tolerance: float = RELEASE_TOLERANCE) -> Explorer:
    """Choose each rater's rating, and see the soft label that each method gives.

    Parameters
    ----------
    ratings : pandas.DataFrame
        The ratings, in the columns `item`, `trait`, `rater` and `rating`. Up to eight raters get a control.
    tolerance : float, default 0.1
        The paper's method stops once its posteriors change by less than this.

    Returns
    -------
    Explorer
        The explorer shows itself when it is the last line of a notebook's cell. Labels run from 0 to 1.

    Notes
    -----
    The methods are Algorithm 1 of the paper, Dawid and Skene (1979), and Samejima (1969).

    Examples
    --------
    >>> list(mbtilib.study.explore.three_ratings(Inputs().ratings).controls)
    ['trait', 'rater_1', 'rater_2', 'rater_3']
    """
    panels = panels_of(ratings)
    fits = {trait: soft_labels.every_method(panel, tolerance) for trait, panel in panels.items()}
    shown = min(RATERS, max(len(panel.raters) for panel in panels.values()))
    raters = {f"rater_{at + 1}": _menu([]) for at in range(shown)}
    chosen = _menu(panels)

    def relabel() -> None:
        panel = panels[chosen.value]
        levels = [(str(level), place) for place, level in enumerate(panel.levels)]
        for at, control in enumerate(raters.values()):
            place = at if control.value is None else control.value
            control.options = levels
            control.value = min(place, len(levels) - 1)
            control.layout.display = None if at < len(panel.raters) else "none"
            if at < len(panel.raters):
                control.description = str(panel.raters[at])

    def view(ax: Axes, trait: str, **places: int) -> Scene:
        panel = panels[trait]
        given = {rater: panel.levels[place] for rater, place in zip(panel.raters, places.values(), strict=False)}
        table = pd.DataFrame([{"method": name, **fit.label_of(given)} for name, fit in fits[trait].items()])
        pattern = " ".join(map(str, given.values()))
        ax.axvline(0.5, **GUIDE)
        dots(table, "method", "soft_label", None, ax)
        ax.set(xlim=(-0.02, 1.02), xlabel=f"{soft_axis(trait)} of {pattern}, with 95% interval")
        return Scene(
            f"Users who were rated {pattern}: {table['items'].max():.0f}. Their soft label by each method: "
            f"{_each(table.set_index('method')['soft_label'])}.{_hidden_raters(panel)}"
        )

    return Explorer(view, {"trait": chosen, **raters}, height=1.8, left=0.14, prepare=relabel)


def one_guess(labels: pd.DataFrame, *, bins: Bins = "release", ceiling: pd.Series | None = None) -> Explorer:
    """Choose one prediction for everyone, and see what it scores.

    Parameters
    ----------
    labels : pandas.DataFrame
        The true labels, in the columns `trait` and `soft_label`, as in `Inputs.labels`.
    bins : {"release", "nine", "ten"}, default "release"
        The explorer starts with this way of cutting the labels into bins.
    ceiling : pandas.Series, optional
        The noise ceiling of S-RMSE, indexed by binning and trait. It is the error that the raters' own noise leaves
        to a perfect system, and is drawn as a line.

    Returns
    -------
    Explorer
        The explorer shows itself when it is the last line of a notebook's cell. Errors are in bins.

    Notes
    -----
    Guessing the mean label is the baseline of the paper's Table 5.

    Examples
    --------
    >>> mbtilib.study.explore.one_guess(Inputs().labels).scene.caption.partition(". ")[0]
    'Guessing 0.50 on E/I, in release bins, has S-RMSE 2.663 and S-MAE 2.287'
    """
    soft = dict(list(labels.groupby("trait", sort=False)["soft_label"]))
    guesses = np.linspace(0, 1, 101)

    def view(ax: Axes, trait: str, bins: Bins, guess: float) -> Scene:
        truth = soft[trait].to_numpy()
        mean = metrics.constant(truth)
        ax.axvline(mean, label="the mean label", **GUIDE)
        found = {}
        if ceiling is not None:
            ax.axhline(ceiling[bins, trait], label="noise ceiling (S-RMSE)", **CEILING)
        for n, (name, metric) in enumerate({"S-RMSE": metrics.s_rmse, "S-MAE": metrics.s_mae}.items()):
            found[name] = {at: metric(truth, at, bins=bins) for at in [*guesses, guess, mean]}
            ax.step(guesses, [found[name][at] for at in guesses], LINES[n], where="mid", color=colour(n), label=name)
            ax.plot(guess, found[name][guess], "o", color=colour(n))
        ax.set(xlabel=f"{soft_axis(trait)} that is guessed for everyone", ylabel="Error in bins")
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 0.97), ncols=4)
        rmse, mae = found["S-RMSE"], found["S-MAE"]
        return Scene(
            f"Guessing {guess:.2f} on {trait}, in {bins} bins, has S-RMSE {rmse[guess]:.3f} and S-MAE "
            f"{mae[guess]:.3f}. The mean label, {mean:.2f}, has {rmse[mean]:.3f} and {mae[mean]:.3f}."
        )

    slider = FloatSlider(0.5, min=0, max=1, step=0.01, continuous_update=False)
    return Explorer(view, {"trait": _menu(soft), "bins": _menu(BINNINGS, bins), "guess": slider}, left=0.08)


def users(corpus: Corpus, *, show_text: bool, simulated: bool, dimensions: Sequence[str] = ()) -> Explorer:
    """Browse users by source and soft label.

    The picture holds only counts. The list of users under it is never saved with the notebook.

    Parameters
    ----------
    corpus : Corpus
        The users, in the shape of the authors' release, as in `Inputs.corpus`.
    show_text : bool
        If true, the list shows the start of each user's posts.
    simulated : bool
        If true, the picture and its caption say that the users are simulated.
    dimensions : sequence of str, optional
        The menu offers these traits. By default it offers all of them.

    Returns
    -------
    Explorer
        The explorer shows itself when it is the last line of a notebook's cell. Labels run from 0 to 1.

    Notes
    -----
    The real users are those of the authors' release.

    Examples
    --------
    >>> explorer = mbtilib.study.explore.users(Inputs().corpus, show_text=False, simulated=True, dimensions=["T/F"])
    >>> explorer.controls["trait"].options
    ('T/F',)
    """
    sources = corpus.sources
    edges = np.linspace(0, 1, 21)
    texts = corpus.texts

    def view(ax: Axes, trait: str, source: str, labels: tuple[float, float], page: int) -> Scene:
        soft = corpus.soft[trait][(sources == source) | (source == "all")].sort_values(kind="stable")
        inside = soft[soft.between(*labels)]
        ax.stairs(np.histogram(soft, edges)[0], edges, fill=True, color="#cccccc")
        ax.stairs(np.histogram(inside, edges)[0], edges, fill=True, color=colour(0))
        ax.set(xlabel=soft_axis(trait), ylabel="Users")
        controls["page"].max = max(ceil(len(inside) / PAGE), 1)
        ids = inside.index[(page - 1) * PAGE :][:PAGE]
        rows = pd.DataFrame({"source": sources[ids], "soft label": inside[ids]})
        rows["ratings"] = corpus.users["annotation"][ids].map(lambda given: " ".join(given[trait].values()))
        if show_text:
            rows["posts"] = texts[ids].map(lambda text: " ".join(text[:300].split()))
        caption = (
            f"{len(inside)} of {len(soft)} users ({source}) have a label from {labels[0]:.2f} to {labels[1]:.2f} on "
            f"{trait}. Page {controls['page'].value} of {controls['page'].max}."
        )
        return Scene(caption, rows.reset_index())

    controls = {"trait": _menu(dimensions or corpus.soft), "source": _menu(["all", *sources.unique()])}
    controls["labels"] = FloatRangeSlider(value=(0.4, 0.6), min=0, max=1, step=0.05, continuous_update=False)
    controls["page"] = BoundedIntText(1, min=1, **_NARROW)
    for name in "trait", "source", "labels":  # another filter gives another list, which starts at its first page
        controls[name].observe(lambda _: controls["page"].set_trait("value", 1), "value")
    explorer = Explorer(view, controls, height=2.2, left=0.08)
    return explorer.marked(SIMULATED) if simulated else explorer


def answer_rule(tests: pd.DataFrame, *, level: float = LEVEL) -> Explorer:
    """Change how the stress replies are read and tested, and watch the gaps and their p-values.

    Parameters
    ----------
    tests : pandas.DataFrame
        For each `reading`, `test` and `comparison`, the gap's `estimate`, `low`, `high` and `p_value`.
    level : float, default 0.05
        The caption counts the p-values below this.

    Returns
    -------
    Explorer
        The explorer shows itself when it is the last line of a notebook's cell. Gaps are in accuracy points.

    Examples
    --------
    >>> gap = {"comparison": ["soft - none"], "estimate": 2, "low": -3, "high": 7, "p_value": 0.4}
    >>> list(mbtilib.study.explore.answer_rule(pd.DataFrame(gap).assign(reading="first", test="paired")).controls)
    ['reading', 'test']
    """
    reach = 1.05 * tests[["estimate", "low", "high"]].abs().max(axis=None) + 0.1

    def view(ax: Axes, reading: str, test: str) -> Scene:
        rows = tests[(tests["reading"] == reading) & (tests["test"] == test)]
        ax.axvline(0, **GUIDE)
        dots(_with_p(rows, "comparison"), "comparison", "estimate", None, ax)
        ax.set(xlim=(-reach, reach), xlabel=f"Accuracy points, with 95% interval ({reading}, {test})")
        below = (rows["p_value"] < level).sum()
        return Scene(f"By the {reading} answer, {below} of the {len(rows)} gaps have p < {level} ({test}).")

    controls = {"reading": _menu(tests["reading"].unique()), "test": Dropdown(options=list(tests["test"].unique()))}
    return Explorer(view, controls, height=1.1 + 0.24 * tests["comparison"].nunique(), left=0.3)


def binnings(table: pd.DataFrame, *, simulated: bool = False, ceiling: pd.Series | None = None) -> Explorer:
    """Change the bins, and watch each system's S-RMSE and its p-value against the constant baseline.

    Parameters
    ----------
    table : pandas.DataFrame
        The scores, in the columns `bins`, `trait`, `system`, `s_rmse` and `p_value`.
    simulated : bool, default False
        If true, the picture and its caption say that the scores are simulated.
    ceiling : pandas.Series, optional
        The noise ceiling of S-RMSE, indexed by binning and trait. It is the error that the raters' own noise leaves
        to a perfect system, and is drawn as a line.

    Returns
    -------
    Explorer
        The explorer shows itself when it is the last line of a notebook's cell. Errors are in bins.

    Notes
    -----
    Section 5.2 and Appendix F.1 of the paper differ on the bins.

    Examples
    --------
    >>> table = pd.DataFrame({"system": ["constant", "mine"], "s_rmse": [2.8, 2.6], "p_value": [1, 0.2]})
    >>> list(mbtilib.study.explore.binnings(table.assign(bins="release", trait="E/I"), simulated=True).controls)
    ['bins', 'trait']
    """
    values = pd.concat([table["s_rmse"], ceiling])
    limits = values.min() - 0.05, values.max() + 0.05

    def view(ax: Axes, bins: str, trait: str) -> Scene:
        rows = table[(table["bins"] == bins) & (table["trait"] == trait)]
        constant = rows["s_rmse"][rows["system"] == "constant"].iloc[0]
        others = rows[rows["system"] != "constant"]
        ax.axvline(constant, **GUIDE)
        if ceiling is not None:
            floor = ceiling[bins].get(trait, ceiling[bins].mean())
            ax.axvline(floor, **CEILING)
            ax.annotate(" noise ceiling", (floor, 0), va="center")
        dots(_with_p(others, "system"), "system", "s_rmse", None, ax)
        ax.set(xlim=limits, xlabel=f"S-RMSE ({trait}) in {bins} bins; the dashed line is the constant")
        best = others.loc[others["s_rmse"].idxmin()]
        return Scene(
            f"In {bins} bins on {trait}, the constant has an S-RMSE of {constant:.3f}. The best of the other systems, "
            f"{best['system']}, has {best['s_rmse']:.3f} ({p_text(best['p_value'])}, uncorrected)."
        )

    controls = {"bins": _menu(BINNINGS), "trait": _menu(table["trait"].unique())}
    left = 0.1 + 0.01 * min(table["system"].str.len().max() + 6, 45)
    explorer = Explorer(view, controls, height=0.9 + 0.22 * table["system"].nunique(), left=left)
    return explorer.marked(SIMULATED) if simulated else explorer


def _menu(options: Iterable[str], value: str | None = None) -> Dropdown:
    menu = Dropdown(options=list(options), **_NARROW)
    menu.value = value or menu.value
    return menu


def _each(numbers: pd.Series) -> str:
    return ", ".join(f"{name} {number:.2f}" for name, number in numbers.items())


def _hidden_raters(panel: Panel) -> str:
    return f" Only the first {RATERS} of {len(panel.raters):,} raters are shown." if len(panel.raters) > RATERS else ""


def _with_p(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    return rows.assign(**{column: rows[column] + " (" + rows["p_value"].map(p_text) + ")"})
