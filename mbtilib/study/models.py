"""For the notebook on models: the scores of Tables 5, 9 and 10, and their layouts.

Scores have one long form: `model, method, trait, metric, value, sd, origin`.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from mbtilib.core.metrics import HARD_METRICS, Bins
from mbtilib.errors import InputError, some
from mbtilib.scoring.averaging import over_rounds
from mbtilib.scoring.measure import Unanswered
from mbtilib.scoring.ranking import is_enough
from mbtilib.sources.bundled import reported
from mbtilib.sources.corpus import Corpus
from mbtilib.study.answer_distribution import with_model_and_method
from mbtilib.traits import DIMENSIONS

OVERALL = "overall"
AS_REPORTED = "as reported"
OTHER_USERS = "†"  # ends the origin of a system that was trained, or did not answer for the paper's users
SYSTEM = ["model", "method"]
ROW = [*SYSTEM, "origin"]
BASELINE = {"model": "Baseline", "method": "", "origin": "recomputed"}
TABLES = {5: ("s_rmse", "s_mae"), 9: ("rmse", "mae"), 10: HARD_METRICS}


def as_reported(table: int) -> pd.DataFrame:
    """The paper's Table 5, 9 or 10 in the long form, as printed."""
    return reported(f"table-{table}").assign(origin=AS_REPORTED)


def paper_scores(
    predictions: pd.DataFrame, corpus: Corpus, bins: Bins = "release", *, unanswered: Unanswered = "worst"
) -> pd.DataFrame:
    """A predictions table in the long form. `own_constant` is the constant's score on the same users."""
    _check_in_corpus("ids", predictions["item"], corpus.soft.index, corpus)
    _check_in_corpus("traits", predictions["trait"], corpus.soft.columns, corpus)
    names = with_model_and_method(predictions).drop_duplicates("system").reindex(columns=["system", *SYSTEM, "trained"])
    scores = names.merge(over_rounds(predictions, corpus, bins, unanswered=unanswered), on="system")
    return scores.drop(columns="system").rename(columns={"constant": "own_constant"})


def _check_in_corpus(kind: str, named: pd.Series, known: pd.Index, corpus: Corpus) -> None:
    strangers = named[~named.isin(known)].unique()
    if len(strangers):
        raise InputError(f"Predictions name {kind} that {corpus.name} does not have: {some(strangers)}.")


def with_origin(scores: pd.DataFrame, origin: str, users: int, *, with_read: bool = False) -> pd.DataFrame:
    """Name where the scores come from. A system that was trained, or scored on fewer than these users, says so.

    `with_read` adds the share of its entries that have an answer, rounded down, and marks a system that has too few.
    """
    trained = scores.reindex(columns=["trained"])["trained"].astype("boolean").fillna(False)
    by_system = scores.groupby(SYSTEM)
    fewest = by_system["users"].transform("min")
    marks = trained.map({True: ", trained", False: ""})
    is_apart = trained | (fewest < users)
    if with_read:
        read = by_system["read"].transform("mean")
        marks += read.map(lambda share: f", {int(100 * share + 1e-9)}% read")
        is_apart |= ~is_enough(read)
    marks += (", n = " + fewest.astype(str) + " " + OTHER_USERS).where(is_apart, "")
    return scores.drop(columns="trained", errors="ignore").assign(origin=origin + marks)


def cells(scores: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """The per-trait cells of some metrics."""
    return scores[scores["metric"].isin(list(names)) & (scores["trait"] != OVERALL)]


def mean_rank(scores: pd.DataFrame, names: Iterable[str], ties: str = "min") -> pd.Series:
    """Each method's rank among its model's methods, averaged over the cells. Cells equal to two decimals tie."""
    table = cells(scores, names)
    ranks = table["value"].round(2).groupby([table["model"], table["trait"], table["metric"]]).rank(method=ties)
    return ranks.groupby([table["model"], table["method"]], sort=False).mean().rename("rank")


def overall(scores: pd.DataFrame, metric: str) -> pd.Series:
    """Each system's mean over the traits. Systems that lack a trait are left out."""
    by_trait = cells(scores, [metric]).pivot_table("value", SYSTEM, "trait", sort=False)
    return by_trait.dropna().mean(axis=1).rename(metric)


def by_method(scores: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Each system's mean over the traits, with a row for each model and a column for each prompting method."""
    return overall(scores, metric).reset_index().pivot_table(metric, "model", "method", sort=False)


def table_cells(scores: pd.DataFrame, names: Sequence[str], constant: pd.DataFrame) -> pd.DataFrame:
    """A row for each cell of Table 5, 9 or 10: the `constant` baseline's, the systems', and those of the last columns.

    Among a model's methods, the `emphasis` of the best is bold and that of the second underline, unless they were
    scored on other users. The trait `overall` has each method's mean rank, or for hard labels its mean scores.
    A row that is as reported keeps the `printed` text there. `recomputed` has our value wherever the paper's differs.
    """
    is_error = not set(names) & set(HARD_METRICS)
    baseline = cells(constant[constant["trait"].isin(scores["trait"])], names).assign(**BASELINE)
    table = pd.concat([baseline, cells(scores, names)], ignore_index=True)
    rivals = table.assign(value=table["value"].round(2)).groupby(["model", "origin", "trait", "metric"])["value"]
    ranked = rivals.transform("size").gt(1) & ~table["origin"].str.endswith(OTHER_USERS)
    table["emphasis"] = rivals.rank("dense", ascending=is_error)[ranked].map({1: "bold", 2: "underline"})
    table["sd"] = table["sd"].where(table["sd"].gt(0) | table["origin"].eq(AS_REPORTED))
    averaged = table.assign(metric="rank", value=rivals.rank("min")[ranked]) if is_error else table
    means = averaged.groupby([*ROW, "metric"], sort=False, as_index=False)["value"].mean()
    table = pd.concat([table, means.assign(trait=OVERALL)], ignore_index=True)

    printed = reported("table-5-baseline", as_printed=True).assign(**BASELINE)
    if len(baseline) == 2 * len(DIMENSIONS):  # the printed last columns are for both metrics and all traits
        number = next(number for number, own in TABLES.items() if names[0] in own)
        last = reported(f"table-{number}", as_printed=True).query("trait == @OVERALL")
        printed = pd.concat([printed, last.assign(origin=AS_REPORTED)])
    keys = [*ROW, "trait", "metric"]
    table = table.join(printed.set_index(keys)["value"].rename("printed"), on=keys)
    is_reported = table["origin"] == AS_REPORTED
    rounding = np.where(is_reported, 0.0101, 0.0051)  # a mean of printed cells has been rounded twice
    table["recomputed"] = table["value"].where((table["printed"].astype(float) - table["value"]).abs() > rounding)
    return table.assign(value=table["printed"].astype(object).where(is_reported).fillna(table["value"]))


def side_by_side(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of `table_cells` in the paper's layout, with the companion columns that `Section.table` takes."""
    rows = table.set_index(ROW).rename(index={"other": ""}, level="method")
    endings = {"value": "", "sd": ": SD", "emphasis": ": emphasis", "footnote": ": footnote"}
    columns = {}
    for field, ending in endings.items():
        for (trait, metric), part in rows.groupby(["trait", "metric"], sort=False):
            if field in part and part[field].notna().any():
                group = "" if metric == "rank" else trait
                columns[group, metric + ending] = part[field].infer_objects()
    return pd.DataFrame(columns, index=rows.index.unique()).reset_index(col_level=1)


def rmse_and_mae(scores: pd.DataFrame) -> pd.DataFrame:
    """Figure 17: the two errors side by side, for each system and trait."""
    table = cells(scores, ["rmse", "mae"]).pivot_table("value", [*ROW, "trait"], "metric", sort=False)
    return table.rename_axis(columns=None).reset_index()


def beat_constant(scores: pd.DataFrame, constant: pd.DataFrame, metric: str = "s_rmse") -> pd.DataFrame:
    """Count the systems that do `better` than the constant, on each trait and on their mean (Section 6.1, RQ1).

    Both sides are taken to the same digits: two in a reported cell, and all for a computed one. A computed score is
    set against the constant's on the same users. One that was scored on other users is never the `best`.
    """
    marks = constant[constant["metric"] == metric].set_index("trait")["value"]
    rows = cells(scores, [metric])
    own_marks = rows.reindex(columns=["own_constant"])["own_constant"]
    mark = own_marks.fillna(rows["trait"].map(marks))
    rows = rows.assign(mark=mark.mask(rows["origin"] == AS_REPORTED, mark.round(2)))

    def by_trait(column: str) -> pd.DataFrame:
        table = rows.pivot_table(column, ROW, "trait", sort=False)
        return table.assign(mean=table.mean(axis=1, skipna=False))

    sign = -1 if metric in HARD_METRICS else 1
    errors = sign * by_trait("value")  # so that lower is better on every metric
    to_beat = sign * by_trait("mark")
    better = errors < to_beat - 1e-9
    on_other_users = errors.index.get_level_values("origin").str.endswith(OTHER_USERS)
    rivals = errors[~on_other_users].droplevel("origin")
    winners = rivals.dropna(axis=1, how="all").idxmin()  # each is a model and a method

    constants = {**marks, "mean": marks.mean()}
    table = pd.DataFrame({"constant": constants}, index=errors.columns)
    table["best"] = sign * rivals.min()
    table["best_system"] = winners.map(" ".join).replace(" other$", "", regex=True)
    return table.assign(better=better.sum(), systems=errors.count()).reset_index(names="trait")
