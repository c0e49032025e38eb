"""What of a score table is worth reading: the metrics that suit each kind of trait, on one screen or in full."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from mbtilib.scoring.matching import CONSTANT, MEAN
from mbtilib.scoring.ranking import ENOUGH, lead_metric
from mbtilib.scoring.score import Scores, leaderboard_of
from mbtilib.sources.corpus import Corpus

MOST_ROWS = 16  # with more, the traits move to a table of their own
Titled = tuple[str, pd.DataFrame]


class Kind(NamedTuple):
    title: str
    baseline: str  # what the constant is called
    shown: dict[tuple[str, str], str]  # a heading for each view and metric; the first one leads


YES_NO = Kind(
    "Accuracy against the majority class",
    "majority",
    {
        ("paper", "pole_accuracy"): "accuracy",
        ("paper", "macro_f1"): "macro_f1",
        ("ranking", "auc"): "auc",
        ("paper", "rmse"): "rmse",
    },
)
MBTI = Kind(
    "S-RMSE (lower is better) against the mean label",
    "constant",
    {
        ("paper", "s_rmse"): "s_rmse",
        ("paper", "rmse"): "rmse",
        ("paper", "pole_accuracy"): "pole_accuracy",
        ("paper", "macro_f1"): "macro_f1",
        ("ranking", "pearson_r"): "r",
    },
)
SCALE = Kind(
    "RMSE in SDs (lower is better) against the mean label",
    "constant",
    {
        ("regression", "z_rmse"): "z_rmse",
        ("two_class", "accuracy"): "two_class",
        ("three_class", "accuracy"): "three_class",
        ("ranking", "pearson_r"): "r",
    },
)


def kind_of(labels: pd.Series) -> Kind:
    return {"pole_accuracy": YES_NO, "s_rmse": MBTI, "z_rmse": SCALE}[lead_metric(labels)]


def brief(scores: Scores, corpus: Corpus) -> Iterator[Titled]:
    """For each kind of trait, the systems from best to worst."""
    for kind, rows in _by_kind(scores, corpus):
        view, metric = next(iter(kind.shown))
        lead = kind.shown[view, metric]
        keys = ["system", "trait"]
        table = rows[(rows["view"] == view) & (rows["metric"] == metric)].set_index(keys)
        table = table[["value", "low", "high", "constant"]].rename(columns={"value": lead, "constant": kind.baseline})
        values = rows.set_index(["view", "metric", *keys])["value"].sort_index()
        table = table.assign(**{heading: values[key] for key, heading in kind.shown.items()})
        table = table.join(_coverage(rows)).reset_index()
        ranks = leaderboard_of(rows, view, metric).set_index("system")["rank"]
        table = table.iloc[ranks.index.get_indexer(table["system"]).argsort(kind="stable")]

        title = f"{kind.title}, with its 95% interval\n{_scope(rows)}"
        if ranks.hasnans:
            table.insert(0, "rank", table["system"].map(ranks))
            title += f"; a system that answered for under {ENOUGH:.0%} of them has no rank"
        if len(table) <= MOST_ROWS or table["trait"].nunique() == 1:
            yield title, table
            continue
        means = table[table["trait"] == MEAN]
        if len(means):
            yield f"{title}; mean over the traits", means.drop(columns="trait")
        yield f"{kind.title}, by trait", _by_trait(table[table["trait"] != MEAN], lead, kind.baseline)


def in_full(scores: Scores, corpus: Corpus) -> Iterator[Titled]:
    """For each system, its metrics by trait, and the interval for the last column."""
    for kind, of_kind in _by_kind(scores, corpus):
        if kind is YES_NO:  # bins, SDs and a middle class mean nothing with two values
            is_shown = pd.MultiIndex.from_frame(of_kind[["view", "metric"]]).isin(list(kind.shown))
            is_precision_or_recall = (of_kind["view"] == "two_class") & (of_kind["metric"] != "accuracy")
            of_kind = of_kind[is_shown | is_precision_or_recall]
            of_kind = of_kind.sort_values("metric", key=lambda names: names != "pole_accuracy", kind="stable")
        for system, rows in of_kind.groupby("system", sort=False):
            values = rows.set_index(["view", "metric"])
            interval = {"sd": "(sd)", "low": "(low)", "high": "(high)", "constant": f"({kind.baseline})"}
            by_trait = values.pivot(columns="trait", values="value").reindex(columns=rows["trait"].unique())
            last = values[values["trait"] == rows["trait"].iloc[-1]]
            beside = last[list(interval)].rename(columns=interval).dropna(axis=1, how="all")
            read = rows["read"][rows["trait"] != MEAN].mean()
            scope = _scope(rows)
            if _may_be_unread(rows):
                scope += f"; {read:.1%} of the answers were read"
            title = f"{system}: {scope}. The 95% interval and the {kind.baseline} are for `{last['trait'].iloc[0]}`."
            yield title, by_trait.loc[last.index].join(beside).reset_index()


def _by_kind(scores: Scores, corpus: Corpus) -> Iterator[tuple[Kind, pd.DataFrame]]:
    """Traits of different kinds have no common mean."""
    summary = scores.summary
    kinds = {trait: kind_of(corpus.soft[trait]) for trait in summary["trait"].unique() if trait != MEAN}
    for kind in YES_NO, MBTI, SCALE:
        traits = [trait for trait in kinds if kinds[trait] is kind]
        if not traits:
            continue
        if len(traits) == len(kinds):
            yield kind, summary
        else:
            yield kind, summary[summary["trait"].isin(traits)]


def _scope(rows: pd.DataFrame) -> str:
    users = f"{rows['users'].max():,} users"
    return f"{users}; mean over the partitions" if (rows["split"] == MEAN).all() else users


def _may_be_unread(rows: pd.DataFrame) -> bool:
    """A trained system answers with numbers, so its share would say nothing."""
    return bool((rows["read"] < 1).any() or not rows["trained"].fillna(False).all())


def _coverage(rows: pd.DataFrame) -> pd.DataFrame:
    """The columns that say when systems were not scored alike: users, training, and the share of answers read."""
    table = rows.groupby(["system", "trait"])[["users", "trained", "read"]].first()
    is_shown = table.nunique(dropna=False) > 1
    is_shown["read"] = _may_be_unread(rows)
    return table.loc[:, is_shown]


def _by_trait(table: pd.DataFrame, lead: str, baseline: str) -> pd.DataFrame:
    wide = table.pivot(index="system", columns="trait", values=lead)
    wide = wide.reindex(index=table["system"].unique(), columns=table["trait"].unique())
    if CONSTANT not in wide.index:
        wide.loc[f"({baseline})"] = table.groupby("trait")[baseline].first()
    if "read" in table:
        wide["(read)"] = table.groupby("system")["read"].mean()
    return wide.reset_index(allow_duplicates=True)
