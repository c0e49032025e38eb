"""How far raters agree, as tables for each trait."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from mbtilib import stats
from mbtilib.caller import option
from mbtilib.core import agreement as core
from mbtilib.core import raters as each_rater
from mbtilib.core import reliability
from mbtilib.core.panel import Panel
from mbtilib.core.raters import GATE_ACCURACY, GATE_KAPPA
from mbtilib.errors import InputError, warn
from mbtilib.labels.panels import Levels, Names, Ratings, Scale, panels_of


@dataclass(frozen=True)
class Agreement:
    """The tables that `agreement` returns. Each has a column `trait`, after that of the groups if any.

    Attributes
    ----------
    summary : DataFrame
        A row for each trait: its `items` and the `raters` of each, `alpha`, the reliability of `one_rater` and of their
        `mean`, and how many raters' mean would have a reliability of 0.8 and of 0.9. Alpha is ordinal if the levels
        have an order. Levels with no order have no mean, and so no reliability.
    gate : DataFrame
        Whether the ratings `pass` or `fail` the paper's two marks, or the paper's rule `does not apply`, and why.
    coefficients : DataFrame
        Fleiss' kappa, Krippendorff's alpha and the reliability, each with a 95% interval. The reliability is the
        statistic `icc`, on `one rater` and on the `mean` of an item's ratings. It is the share of their variance that
        is due to the items, and not to the raters' noise.
    raters : DataFrame
        Each rater against the others who rated the same items. `with_others` is how often the rater's level equals
        another rater's. `correlation` is with the mean of the others. `severity` is the rater's mean gap from them, in
        the scale's units, and is negative for a rater who rates lower. `accuracy`, from `low` to `high`, is the share
        of the rater's ratings that side with the majority. It is missing where the paper's rule does not apply.
    recheck : DataFrame
        The items on which the raters disagree most.
    """

    summary: pd.DataFrame
    gate: pd.DataFrame = field(repr=False)
    coefficients: pd.DataFrame = field(repr=False)
    raters: pd.DataFrame = field(repr=False)
    recheck: pd.DataFrame = field(repr=False)


def agreement(
    ratings: Ratings,
    *,
    levels: Levels = None,
    scale: Scale = None,
    unordered: bool = False,
    item: Names = None,
    rater: Names = None,
    rating: Names = None,
    layout: str | None = None,
    trait_column: str | None = None,
    no_header: bool = False,
    repeats: str | None = None,
    by: str | None = None,
    min_accuracy: float = GATE_ACCURACY,
    min_kappa: float = GATE_KAPPA,
    resamples: int = 1000,
    recheck: int = 10,
    seed: int = 0,
) -> Agreement:
    """Measure how far raters agree on each trait, how reliable their mean is, and whether they pass the paper's gate.

    The gate is the check that the paper's raters had to pass in trial rounds: each must side with the majority often
    enough, and together they must reach a mark for kappa. Kappa and alpha are 0 at chance and 1 at full agreement.

    The gate needs a majority, so it does not apply to two raters, or where many items have a tie or a neutral rating.
    The coefficients and the other measures of each rater suit any panel.

    Parameters
    ----------
    ratings : path, list of paths, DataFrame or array-like of shape (n_items, n_raters)
        The ratings. An array has a row for each item and a column for each rater, with NaN for a missing rating. A
        file or DataFrame may be long (`item, rater, rating`), wide, the MbtiBench release, or a rating tool's export.
        A list of files is read as one table, with a file for each rater unless a column names the raters.
    levels : list or str, optional
        The points of the rating scale, lowest first. MBTI ratings such as `E+` need none.
    scale : (low, high), or a dict of those by trait, optional
        The ends of a numeric scale, such as `(1, 5)`. They are needed unless the ratings leave no doubt about them.
    unordered : bool, default False
        If true, the levels are categories with no order, even if they are numbers or you have listed them.
    item, rater : str or list of str, optional
        The columns that name the item and the rater, if their headings do not say so. Several make one id together.
        `item="row"` numbers the rows, and `rater="none"` says that the raters have no names.
    rating : str or list of str, optional
        The columns that hold ratings, or a pattern such as `Q*`.
    layout : {"long", "raters-in-columns", "raters-in-rows", "levels-in-columns"}, optional
        How the table is laid out, if its headings and the other arguments leave that open.
    trait_column : str, optional
        The column that says which trait a row is about, if it is not headed `trait`.
    no_header : bool, default False
        If true, the first row holds data, and the columns are named 1, 2, and so on.
    repeats : {"all", "first", "last"}, optional
        Which ratings count if a rater has rated an item more than once. By default, that stops the reading.
    by : str, optional
        A column of the ratings that puts them into groups, such as a source or a round. Each group is measured alone,
        on the scale of all the ratings, and every table gains a column of this name. An item may be in several
        groups, as when it is rated in two rounds. Ratings whose group is blank are left out, with a warning.
    min_accuracy : float, default 0.8
        The least share of a rater's ratings that must lie on the same half of the scale as the majority.
    min_kappa : float, default 0.45
        The mark that Fleiss' kappa must exceed. As in the paper, it is taken on the two halves of the scale, unless the
        levels have no order.
    resamples : int, default 1000
        How many times to resample the items for the 95% intervals.
    recheck : int, default 10
        How many of the most disputed items to list.
    seed : int, default 0
        Seed for the resampling.

    Returns
    -------
    Agreement
        The tables `summary`, `gate`, `coefficients`, `raters` and `recheck`. An undefined value has its reason in a
        column `note`.

    Raises
    ------
    InputError
        If the ratings cannot be read or a column needs naming, or if a setting is out of range.

    References
    ----------
    Section 3.3.2 of Li et al. (2024), Fleiss (1971), Krippendorff's alpha, and Shrout and Fleiss (1979).

    Examples
    --------
    >>> ratings = pd.DataFrame({"item": list("wxyz"), "r1": [1, 2, 3, 4], "r2": [1, 3, 2, 4], "r3": [2, 1, 4, 4]})
    >>> mbtilib.agreement(ratings).gate["kappa"].round(3).tolist()
    [0.333]
    """
    from mbtilib.sources.groups import insert_group  # as in `panels`, the readers are loaded on first use

    if resamples < 1 or recheck < 0:
        raise InputError(f"`resamples` must be at least 1, and {option('recheck')} at least 0.")
    parts: list[list[pd.DataFrame]] = []
    columns: dict[str, Any] = {"item": item, "rater": rater, "rating": rating, "trait_column": trait_column}
    columns |= {"layout": layout, "no_header": no_header, "repeats": repeats}
    panels = panels_of(ratings, levels, by=by, scale=scale, unordered=unordered, **columns)
    for doubt in {panel.unknown_ends for panel in panels.values()} - {""}:
        warn(f"{doubt} Until then, kappa on the poles and the paper's gate are left out.")
    for group, panel in _by_group(panels):
        rng = np.random.default_rng(seed)
        coefficients = core.coefficients(panel, _level_values(panel), resamples, rng)
        raters = each_rater.accuracy(panel, resamples, rng)
        raters = raters if panel.has_names else raters.head(0)
        gate = each_rater.gate(coefficients.iloc[0], raters, min_accuracy, min_kappa)
        raters = _with_others(raters, panel)
        parts.append([_summary(coefficients, panel), gate, coefficients, raters, core.disputed(panel, recheck)])
        for table in parts[-1]:
            table.insert(0, "trait", panel.trait)
            insert_group(table, by, group)
    return Agreement(*(pd.concat(tables, ignore_index=True) for tables in zip(*parts, strict=True)))


def _summary(coefficients: pd.DataFrame, panel: Panel) -> pd.DataFrame:
    row = {"items": len(panel.items), "raters": core.raters_of_an_item(panel)}
    rows = {"alpha": "ordinal" if panel.ordered else "nominal", "one_rater": "one rater", "mean": "mean"}
    for name, on in rows.items():
        found = coefficients.set_index("on")[["estimate", "low", "high"]].reindex([on]).iloc[0]
        row |= {name: found["estimate"], f"{name}_low": found["low"], f"{name}_high": found["high"]}
    for target in 0.8, 0.9:
        needed = reliability.raters_needed(np.array(row["one_rater"]), target)
        row[f"raters_for_{target}"] = np.ceil(needed.round(9)).clip(1)
    return pd.DataFrame([row]).astype({"raters_for_0.8": "Int64", "raters_for_0.9": "Int64"})


def _with_others(accuracy: pd.DataFrame, panel: Panel) -> pd.DataFrame:
    """The table of raters, with the measures that suit any panel."""
    table = accuracy.drop(columns="note").join(each_rater.against_others(panel, _level_values(panel)))
    why_no_accuracy = ("no accuracy: " + accuracy["note"]).where(accuracy["note"] != "", "")
    levels_used = pd.Series(panel.level).groupby(panel.rater).nunique()
    is_constant = (levels_used.reindex(table.index) == 1) & (table["ratings"] > 1)
    return table.assign(note=why_no_accuracy.mask(is_constant, "gives every item the same level"))


def _by_group(panels: dict[str, Panel]) -> list[tuple[object, Panel]]:
    """Each trait's panel for each group. Where there are no groups, the group is None."""
    parts: list[tuple[object, Panel]] = []
    for panel in panels.values():
        parts += panel.groups.items() or [(None, panel)]
    return parts


def accuracy_by_level(panel: Panel) -> pd.DataFrame:
    """Table 2: the share of each rater's ratings, overall and for each level given, that side with the majority."""
    hits, judged = (panel.patterns.weights @ cells for cells in each_rater.majority_hits(panel))
    cells = pd.MultiIndex.from_product([panel.raters, panel.levels], names=["rater", "level"]).to_frame(index=False)
    by_level = cells.assign(hits=hits, ratings=judged)
    overall = by_level.groupby("rater", as_index=False)[["hits", "ratings"]].sum().assign(level="overall")
    table = pd.concat([overall, by_level], ignore_index=True).astype({"hits": int, "ratings": int})
    table = stats.with_share(table.assign(trait=panel.trait), "hits", "ratings").rename(columns={"share": "accuracy"})
    return table[["trait", "level", "rater", "hits", "ratings", "accuracy", "low", "high"]]


def _level_values(panel: Panel) -> np.ndarray:
    """The numbers that the levels stand for, or else their positions."""
    from mbtilib.sources.cells import as_number  # as in `panels`, the readers are loaded on first use

    numbers = [as_number(level) for level in panel.levels]
    if None in numbers:
        return np.arange(len(numbers), dtype=float)
    return np.array(numbers, dtype=float)
