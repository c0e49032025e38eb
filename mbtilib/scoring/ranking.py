"""The one ranking of systems, which the shell, `Scores.leaderboard`, the plots and the notebooks all use."""

import pandas as pd

from mbtilib.traits import DIMENSIONS

ENOUGH = 0.95  # a system that answered for a smaller share of the users has no rank


def lead_metric(labels: pd.Series) -> str:
    """The metric that suits a trait: accuracy for two values, the paper's for MBTI, and otherwise an error in SDs."""
    if labels.nunique() == 2:
        return "pole_accuracy"
    return "s_rmse" if labels.name in DIMENSIONS else "z_rmse"


def lower_is_better(metric: str) -> bool:
    return metric.endswith(("rmse", "mae"))


def is_enough(share: pd.Series) -> pd.Series:
    return share.round(9) >= ENOUGH


def has_rank(board: pd.DataFrame) -> pd.Series:
    """Whether each system has a `value`, and answered for enough of the users of the system that has the most."""
    read = board["read"].fillna(1) if "read" in board else 1
    return board["value"].notna() & is_enough(read * board["users"] / board["users"].max())


def ranked(board: pd.DataFrame, metric: str) -> pd.DataFrame:
    """The systems from best to worst, with a `rank` that ties share. Those that have no rank come last."""
    ascending = lower_is_better(metric)
    board = board.drop(columns="rank", errors="ignore").sort_values("value", ascending=ascending, kind="stable")
    ranks = board["value"].where(has_rank(board)).round(12).rank(method="min", ascending=ascending)
    board.insert(1, "rank", ranks.astype("Int64"))
    return board.sort_values("rank", key=pd.isna, kind="stable", ignore_index=True)


def board_of(rows: pd.DataFrame, overall: pd.DataFrame, metric: str) -> pd.DataFrame:
    """The leaderboard, from one metric's `rows` of a score table for the traits, and those for their average."""
    by_system = rows.groupby("system", sort=False)
    board = by_system.agg({"trained": "first", "users": "min"})
    board = board.join(overall.set_index("system").reindex(columns=["value", "sd", "low", "high", "constant"]))
    if (rows["read"] < 1).any():
        board["read"] = by_system["read"].mean()
    by_trait = rows.pivot_table("value", "system", "trait", sort=False)
    apart = {name: f"trait {name}" for name in ["system", "rank", "read", *board]}  # a trait may have such a name
    return ranked(board.join(by_trait.rename(columns=apart)).reset_index(), metric)
