"""For the notebook on soft labels: the tables that its claims need too, and its simulations."""

import warnings
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
import pandas as pd

from mbtilib import metrics, stats
from mbtilib.core import graded
from mbtilib.core import paper_em as paper_model
from mbtilib.core.bootstrap import interval
from mbtilib.core.fit import Fit
from mbtilib.core.panel import Panel
from mbtilib.core.paper_em import RELEASE_TOLERANCE
from mbtilib.core.stats import mean_margin
from mbtilib.errors import DataWarning
from mbtilib.labels.methods import METHODS, graded_response, paper_em
from mbtilib.labels.panels import one_panel
from mbtilib.labels.simulate import as_panel, graded_ratings, two_types
from mbtilib.sources.corpus import Corpus
from mbtilib.sources.tables import Source
from mbtilib.traits import DIMENSIONS

FIGURES = {"E/I": 6, "S/N": 10, "T/F": 11, "J/P": 12}  # the paper's figure of each dimension's labels
NON_EXTREME = (0.2, 0.8)  # the middle three fifths; a label at the upper end is extreme
EXACT = 1e-12  # the largest gap between two labels that count as equal
FLOOR = 1e-3  # the least chance that a method is charged for, since the paper's can be exactly 0
SETS = 60  # of simulated ratings in a control
MOST_ITEMS = 2000  # a larger panel is sampled for the checks that refit it many times

Range = tuple[float, float]


def against_release(corpus: Corpus, panels: dict[str, Panel]) -> pd.DataFrame:
    """For each dimension, how many of the labels made from `panels` equal those that the corpus holds."""
    rows = []
    for trait, panel in panels.items():
        ours = paper_em(panel).table.set_index("item")
        gap = (ours["soft_label"] - corpus.soft[trait]).abs()
        hard = (ours["hard_label"] == DIMENSIONS[trait].second) == corpus.hard[trait]
        rows.append((trait, len(gap), (gap <= EXACT).sum(), hard.sum()))
    return pd.DataFrame(rows, columns=["trait", "labels", "soft_within_1e-12", "hard_equal"])


def rating_weights(fit: Fit) -> pd.DataFrame:
    """Raters by levels: the factor by which a rating multiplies the odds of the second pole, by the paper's EM."""
    if_first, if_second = (fit.confusion.xs(pole, level="class") for pole in fit.panel.poles)
    return if_second / if_first


def controls(fit: Fit, *, non_extreme: Range = NON_EXTREME, seed: int = 0) -> pd.DataFrame:
    """The share of non-extreme labels, beside what the paper's method makes of ratings with no moderate people.

    Those are simulated, 60 times each, and fitted with the tolerance of `fit`: dice, and raters of two distinct types.
    The `unsure` raters are as accurate on the pole as the real ones, and give as many weak ratings; the `sure` ones
    give none. `low` and `high` are a 95% interval for the real ratings, and the middle 95% of the simulations for the
    others.
    """
    panel = fit.panel
    inner = fit.table["soft_label"].between(*non_extreme, inclusive="left")
    counts = pd.DataFrame({"inner": [inner.sum()], "of": len(inner)})
    real = stats.with_share(counts, "inner", "of").assign(ratings="real")
    accuracy, weak = _accuracy_and_weakness(panel)
    worlds = {
        "dice": None,
        "two types, unsure": (accuracy, weak),
        "two types, sure": (accuracy, 0.0),
        "two types, sure and 95% right": (0.95, 0.0),
        "two types, sure and always right": (1.0, 0.0),
    }
    draws = pd.DataFrame()
    for name, world in worlds.items():
        sets = _simulated_fits(*_shape(panel), world, _tolerance(fit), seed)
        draws[name] = [_share_within(each, non_extreme) for each in sets]
    simulated = interval(draws).assign(share=draws.mean()).reset_index(names="ratings")
    table = pd.concat([real, simulated], ignore_index=True).assign(trait=panel.trait)
    return table[["trait", "ratings", "share", "low", "high"]]


def on_simulated(*, items: int = 286, draws: int = 10, tol: float = RELEASE_TOLERANCE, seed: int = 0) -> pd.DataFrame:
    """How well each method recovers known traits from three simulated raters, as means over the draws.

    The raters follow the graded model, which favours that method, so the traits are also drawn from a bimodal
    population that it does not assume. `coverage` is how often a 95% interval holds the truth, and `outer_coverage`
    the same for the most extreme tenth of the items. A `_margin` is half the width of that mean's 95% interval.
    """
    rng = np.random.default_rng(seed)
    slopes = np.array([2.8, 2.2, 1.6])
    cuts = np.array([[-1.3, 0, 1.4], [-0.9, 0.2, 1.1], [-1.8, -0.2, 1.9]])
    shapes: list[graded.Population] = ["normal", "bimodal"]
    rows = []
    for population in shapes:
        for _ in range(draws):
            traits = rng.choice(graded.NODES, items, p=graded.density(population)) + rng.uniform(-1, 1, items) / 16
            panel = as_panel(graded_ratings(traits, slopes, cuts, rng), 4)
            truth = pd.Series(graded.expected_rating(traits, slopes, cuts))
            outer = ~truth.between(*truth.quantile([0.05, 0.95]))
            for name, fit in every_method(panel, tol).items():
                found = fit.table
                error = metrics.rmse(truth, found["soft_label"])
                covered = truth.between(found["low"], found["high"]) if "low" in found else truth * np.nan
                rank_correlation = truth.corr(found["soft_label"], "spearman")
                rows.append((population, name, error, rank_correlation, covered.mean(), covered[outer].mean()))
    columns = ["population", "method", "rmse", "rank_correlation", "coverage", "outer_coverage"]
    by_method = pd.DataFrame(rows, columns=columns).groupby(["population", "method"], sort=False)
    margins = by_method[["rmse", "coverage", "outer_coverage"]].agg(mean_margin)
    return by_method.mean().join(margins.add_suffix("_margin")).reset_index()


def on_held_out(
    ratings: Source | Panel, *, folds: int = 5, tol: float = RELEASE_TOLERANCE, seed: int = 0
) -> pd.DataFrame:
    """How well each method predicts one hidden rating of each item, beside guessing from the rater's habits alone.

    The `gain` over that guess is in log-likelihood per rating. `over_paper` is the paired lead over the paper's method.
    """
    rng = np.random.default_rng(seed)
    panel = _sample_of_items(one_panel(ratings), rng)
    shuffled = rng.permutation(len(panel.item))
    _, first_of_item = np.unique(panel.item[shuffled], return_index=True)
    hidden = shuffled[first_of_item][np.bincount(panel.item) > 1]
    rows = []
    for test in filter(len, np.array_split(rng.permutation(hidden), folds)):
        train = panel.select(~np.isin(np.arange(len(panel.item)), test))
        habits = np.ones((len(panel.raters), len(panel.levels)))
        np.add.at(habits, (train.rater, train.level), 1)
        given = panel.level[test]
        guess = (habits / habits.sum(axis=1, keepdims=True))[panel.rater[test], given]
        with warnings.catch_warnings(action="ignore", category=DataWarning):  # the full fit has given them
            fits = every_method(train, tol)
        for name, fit in fits.items():
            chances = fit.predict(panel.item[test], panel.rater[test])
            gain = np.log(np.maximum(chances[np.arange(len(test)), given], FLOOR) / guess)
            rows += [(name, *pair) for pair in zip(gain, chances.argmax(axis=1) == given, strict=True)]
    scores = pd.DataFrame(rows, columns=["method", "gain", "right"])
    of_paper = scores["gain"][scores["method"] == "paper"].to_numpy()
    scores["over_paper"] = scores["gain"] - of_paper[scores.groupby("method").cumcount()]
    table = scores.groupby("method", sort=False, as_index=False).agg(
        gain=("gain", "mean"),
        margin=("gain", partial(mean_margin, large_sample=True)),
        accuracy=("right", "mean"),
        hidden=("gain", "size"),
        over_paper=("over_paper", "mean"),
        over_paper_margin=("over_paper", partial(mean_margin, large_sample=True)),
    )
    margin = table.pop("margin")
    return table.assign(low=table["gain"] - margin, high=table["gain"] + margin, trait=panel.trait)


def populations(ratings: Source | Panel, *, seed: int = 0) -> pd.DataFrame:
    """The log-likelihood of each continuous population minus that of two distinct types, under the graded model.

    An `estimate` above zero speaks against two types. As a control, the same is done on simulated ratings of two types,
    by raters who are as accurate and as unsure as the real ones.
    """
    panel = one_panel(ratings)
    rows = []
    for name, each in {"real": panel, "two types (simulated)": as_two_types(panel, seed)}.items():
        with warnings.catch_warnings(action="ignore", category=DataWarning):  # the labels' own fit has given them
            fits = {shape: graded_response(each, population=shape) for shape in graded.POPULATIONS}
        of_types = fits.pop("two types").item_log_likelihoods
        for population, fit in fits.items():
            in_all = len(of_types) * stats.paired_t(fit.item_log_likelihoods, of_types)[["estimate", "low", "high"]]
            rows.append({"trait": panel.trait, "ratings": name, "population": population, **in_all})
    return pd.DataFrame(rows)


def every_method(panel: Panel, tol: float) -> dict[str, Fit]:
    """`tol` is for the paper's method. The others keep their own."""
    return {name: paper_em(panel, tol=tol) if name == "paper" else method(panel) for name, method in METHODS.items()}


def as_two_types(panel: Panel, seed: int) -> Panel:
    """Simulated ratings of two types, by raters who are as accurate and as unsure as the real ones."""
    items, raters, levels = _shape(panel)
    accuracy, weak = _accuracy_and_weakness(panel)
    codes = two_types(items, raters, levels, accuracy, weak, np.random.default_rng(seed))
    return replace(as_panel(codes, levels), levels=panel.levels)


def bell_curve(fit: Fit, *, non_extreme: Range = NON_EXTREME, seed: int = 0) -> pd.DataFrame:
    """A row as in `controls`, for items on a bell curve and raters as the graded model finds the real ones."""
    rng = np.random.default_rng(seed)
    items, raters, levels = _shape(fit.panel)
    habits = np.resize(np.asarray(graded_response(fit.panel).raters), (raters, levels))  # a slope, and then the cuts
    shares = []
    for _ in range(SETS):
        codes = graded_ratings(rng.normal(size=items), habits[:, 0], habits[:, 1:], rng)
        shares.append(_share_within(paper_model.fit(as_panel(codes, levels), tol=_tolerance(fit)), non_extreme))
    draws = pd.DataFrame({"bell curve": shares})
    return interval(draws).assign(share=draws.mean(), trait=fit.panel.trait).reset_index(names="ratings")


def _shape(panel: Panel) -> tuple[int, int, int]:
    """The items, raters and levels of simulated ratings that are like these."""
    raters = int(np.clip(round(len(panel.item) / len(panel.items)), 2, 10))
    return min(len(panel.items), MOST_ITEMS), raters, len(panel.levels)


def _accuracy_and_weakness(panel: Panel) -> tuple[float, float]:
    """Of raters of two types who would agree on the pole as often as these do, and give as many weak ratings."""
    patterns = panel.patterns
    side = patterns.sides
    lower, upper = patterns.votes @ (side < 0), patterns.votes @ (side > 0)
    pairs = patterns.weights @ ((lower + upper) * (lower + upper - 1))
    differing = 2 * patterns.weights @ (lower * upper) / pairs if pairs else 0
    accuracy = (1 + np.sqrt(max(1 - 2 * differing, 0))) / 2  # two such raters differ with the chance 2a(1 - a)
    return float(accuracy), float(np.mean((panel.level > 0) & (panel.level < patterns.n_levels - 1)))


@lru_cache(maxsize=32)
def _simulated_fits(
    items: int, raters: int, levels: int, types: tuple[float, float] | None, tol: float, seed: int
) -> list[Fit]:
    """The paper's method on each set: of two types with this accuracy and weakness, or else of dice."""
    rng = np.random.default_rng(seed)
    fits = []
    for _ in range(SETS):
        if types is None:
            codes = rng.integers(levels, size=(items, raters))
        else:
            accuracy, weak = types
            codes = two_types(items, raters, levels, accuracy, weak, rng)
        fits.append(paper_model.fit(as_panel(codes, levels), tol=tol))
    return fits


def _share_within(fit: Fit, non_extreme: Range) -> float:
    low, high = non_extreme
    return fit.share_between(low, high - EXACT)


def _tolerance(fit: Fit) -> float:
    """For simulations that stand beside this fit. A fit by another method is set beside the release's."""
    return RELEASE_TOLERANCE if fit.tolerance is None else fit.tolerance


def _sample_of_items(panel: Panel, rng: np.random.Generator) -> Panel:
    """The panel itself, or a random 2,000 of its items, for the checks that refit it many times."""
    if len(panel.items) <= MOST_ITEMS:
        return panel
    chosen = np.sort(rng.choice(len(panel.items), MOST_ITEMS, replace=False))
    part = panel.select(np.isin(panel.item, chosen))
    return replace(part, items=panel.items[chosen], item=np.searchsorted(chosen, part.item))
