"""Scoring the stress experiment's conditions. Answers become count tables, and every score comes from those."""

from itertools import combinations
from typing import Literal, NamedTuple

import pandas as pd

from mbtilib.core.metrics import HARD_METRICS, mean, mean_f1
from mbtilib.core.stats import mean_margin

Reading = Literal["first", "final"]
READINGS: tuple[Reading, ...] = ("first", "final")
CONDITIONS = ("none", "hard", "soft", "reversed", "other")
NO_ANSWER = "none"


class StressCounts(NamedTuple):
    confusion: pd.DataFrame  # reading, condition, round, truth, answer, count
    discordant: pd.DataFrame  # reading, a, b, round, only_a, only_b, posts
    paired: pd.DataFrame  # reading, a, b, lead, rounds, count: posts by how many more rounds a got right than b
    readings: pd.DataFrame  # first, final, count
    posts: pd.DataFrame  # reading, truth, a column for each condition, count: posts by their share of yes in each


def count(answers: pd.DataFrame, *, unanswered_is_yes: bool = False) -> StressCounts:
    """Count tables from `item, condition, round, truth, first, final`.

    A missing answer counts as the wrong one, so that no score or test can gain from it. `unanswered_is_yes` asks for
    the release's rule in its place.
    """
    long = answers.melt(["item", "condition", "round", "truth"], list(READINGS), "reading", "answer")
    wrong = long["truth"].map({"yes": "no", "no": "yes"})
    long["answer"] = long["answer"].where(long["answer"] != NO_ANSWER, "yes" if unanswered_is_yes else wrong)
    long["right"] = (long["answer"] == long["truth"]).astype(int)
    confusion = long.groupby(["reading", "condition", "round", "truth", "answer"]).size().reset_index(name="count")
    discordant = []
    paired = []
    present = [name for name in CONDITIONS if name in set(answers["condition"])]
    for reading in READINGS:
        right = long[long["reading"] == reading].pivot(index=["item", "round"], columns="condition", values="right")
        for b, a in combinations(present, 2):
            lead = (right[a] - right[b]).dropna().astype(int)
            for at, part in lead.groupby("round"):
                discordant.append((reading, a, b, at, (part == 1).sum(), (part == -1).sum(), len(part)))
            posts = lead.groupby("item").agg(["sum", "size"]).value_counts().sort_index()
            paired += [(reading, a, b, total, rounds, n) for (total, rounds), n in posts.items()]
    said_yes = long.assign(yes=long["answer"] == "yes")
    yes = said_yes.pivot_table("yes", ["reading", "item", "truth"], "condition").round(6)
    return StressCounts(
        confusion,
        pd.DataFrame(discordant, columns=["reading", "a", "b", "round", "only_a", "only_b", "posts"]),
        pd.DataFrame(paired, columns=["reading", "a", "b", "lead", "rounds", "count"]),
        answers.groupby(list(READINGS)).size().reset_index(name="count"),
        yes.reset_index().groupby(["reading", "truth", *present], dropna=False).size().reset_index(name="count"),
    )


def round_scores(counts: StressCounts, reading: str) -> pd.DataFrame:
    """Accuracy and macro-F1 of each round, in percent."""
    rows = []
    for (condition, at), cells in counts.confusion.query("reading == @reading").groupby(["condition", "round"]):
        true = cells["truth"].to_numpy()
        said = cells["answer"].to_numpy()
        posts = cells["count"].to_numpy()
        rows.append((condition, at, 100 * mean(true == said, posts), 100 * mean_f1(true, said, posts)))
    rows.sort(key=lambda row: CONDITIONS.index(row[0]))
    return pd.DataFrame(rows, columns=["condition", "round", *HARD_METRICS])


def summary(counts: StressCounts, reading: str) -> pd.DataFrame:
    """Figure 9: means over the rounds, with t intervals that reflect rerunning alone."""
    long = round_scores(counts, reading).melt(["condition", "round"], var_name="metric")
    by_condition = long.groupby(["metric", "condition"], sort=False)["value"]
    table = by_condition.agg(value="mean", rounds="size")
    margin = by_condition.agg(mean_margin)
    return table.assign(low=table["value"] - margin, high=table["value"] + margin).reset_index()
