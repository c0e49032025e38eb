"""For the notebook on stress: Figure 9, its tests, and what the logs show of the profiles."""

import numpy as np
import pandas as pd

from mbtilib import stats
from mbtilib.llm.answers import read_stress
from mbtilib.scoring.conditions import NO_ANSWER, StressCounts, round_scores, summary
from mbtilib.sources.bundled import expand
from mbtilib.traits import MIDPOINT

__all__ = ["exact_tests", "gaps", "profile_directions", "profile_signal", "read_stress", "scores"]


def scores(counts: StressCounts, reading: str = "first") -> pd.DataFrame:
    """The table behind Figure 9: each condition's accuracy and macro-F1.

    Args:
        counts: From `Inputs.choose_stress`.
        reading: `first`, as in the release, or `final`.

    Returns: Percentages as `metric, condition, value`. Rows with a `round` are that round's. The others are means,
        with 95% t intervals that reflect rerunning alone.
    Source: Figure 9.

    >>> table = mbtilib.study.dreaddit.scores(Inputs().stress)
    >>> table.query("round.isna() and metric == 'accuracy'")["value"].round(2).tolist()
    [72.13, 73.37, 74.0]
    """
    rounds = round_scores(counts, reading).melt(["condition", "round"], var_name="metric")
    return pd.concat([summary(counts, reading), rounds], ignore_index=True)


def gaps(counts: StressCounts, reading: str = "first") -> pd.DataFrame:
    """Test each pair of conditions twice: by Welch's test over the rounds, and paired by post.

    Args:
        counts: From `Inputs.choose_stress`.
        reading: `first`, as in the release, or `final`.

    Returns: A row for each `comparison` and `test`, in accuracy points. `p_holm` corrects each test for the pairs.
    Source: Section 6.2.1 of the paper has the first test, and Chin and Wright the case for pairing.

    >>> table = mbtilib.study.dreaddit.gaps(Inputs().stress).query("comparison == 'soft - none'")
    >>> table.set_index("test")["p_value"].round(3).to_dict()
    {'welch': 0.013, 'paired by post': 0.458}
    """
    accuracy = round_scores(counts, reading).groupby("condition")["accuracy"].agg(list)
    rows = []
    for (a, b), cells in counts.paired.query("reading == @reading").groupby(["a", "b"], sort=False):
        posts = expand(cells)
        over_rounds = stats.welch(accuracy[a], accuracy[b])
        by_post = stats.paired_t(100 * (posts["lead"] / posts["rounds"]), name="paired by post")
        rows += [{"comparison": f"{a} - {b}", "reading": reading, **result} for result in (over_rounds, by_post)]
    table = pd.DataFrame(rows)
    return table.assign(p_holm=table.groupby("test")["p_value"].transform(stats.adjusted))


def exact_tests(counts: StressCounts, reading: str = "first") -> pd.DataFrame:
    """The exact binomial test of each pair of conditions, within each round.

    Args:
        counts: From `Inputs.choose_stress`.
        reading: `first`, as in the release, or `final`.

    Returns: A row for each `comparison` and `round`, in accuracy points, with its discordant posts.
    Source: Section 3 of Chin and Wright.

    >>> table = mbtilib.study.dreaddit.exact_tests(Inputs().stress)
    >>> len(table), int((table["p_value"] < 0.05).sum())
    (30, 0)
    """
    rows = counts.discordant.query("reading == @reading").reset_index(drop=True)
    tests = pd.DataFrame([stats.binomial(row.only_a, row.only_b, row.posts) for row in rows.itertuples()])
    tests[["estimate", "low", "high"]] *= 100
    names = (rows["a"] + " - " + rows["b"]).rename("comparison")
    return pd.concat([names, rows[["round", "only_a", "only_b"]], tests], axis=1)


def reading_conflicts(counts: StressCounts) -> dict[str, int]:
    """Replies in all, those whose first yes or no is not their final answer, and those with no final answer."""
    table = counts.readings
    unanswered = table["final"] == NO_ANSWER
    differing = ~unanswered & (table["first"] != table["final"])
    return {
        "replies": int(table["count"].sum()),
        "differing": int(table["count"][differing].sum()),
        "unanswered": int(table["count"][unanswered].sum()),
    }


def profile_directions(lines: pd.DataFrame) -> pd.DataFrame:
    """Count profile lines by whether the stress prompt showed the rating as given, or reversed.

    Args:
        lines: `condition, rated, shown, count`, as in `Inputs.profile_lines`. Both are degrees of the second letter.

    Returns: For each condition, the lines that are `even` (50/50), `as rated`, `reversed` and `unrelated`.
    Source: The prompts in the release's logs of Section 6.2.1.

    >>> mbtilib.study.dreaddit.profile_directions(Inputs().profile_lines)["reversed"].tolist()
    [0, 11390]
    """
    same = np.isclose(lines["shown"], lines["rated"])
    mirrored = np.isclose(lines["shown"], 1 - lines["rated"])
    direction = np.select([same & mirrored, same, mirrored], ["even", "as rated", "reversed"], "unrelated")
    table = lines.assign(direction=direction).pivot_table("count", "condition", "direction", aggfunc="sum")
    table = table.reindex(columns=["even", "as rated", "reversed", "unrelated"])
    return table.fillna(0).astype(int).rename_axis(columns=None).reset_index()


def profile_signal(profiles: pd.DataFrame, truth: pd.Series, *, seed: int = 0) -> pd.DataFrame:
    """How well each system's ratings alone predict stress, with no language model to read them.

    Args:
        profiles: `system, item, trait, prediction`, as in `Inputs.profiles`.
        truth: Yes or no, by item.
        seed: Of the folds.

    Returns: The `accuracy` in percent of a logistic regression, in ten repeats of five-fold validation.
    Source: This study's check on Section 6.2.1.

    >>> truth = pd.Series(["no", "yes"] * 10)
    >>> profiles = pd.DataFrame({"system": "a", "item": truth.index, "trait": "E/I", "prediction": [0.2, 0.7] * 10})
    >>> mbtilib.study.dreaddit.profile_signal(profiles, truth)["accuracy"].tolist()
    [100.0]
    """
    from sklearn.linear_model import LogisticRegression  # slow to import, and the other sections do without
    from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    rows = []
    for system, part in profiles.groupby("system", sort=False):
        ratings = part.pivot(index="item", columns="trait", values="prediction").reindex(truth.index).fillna(MIDPOINT)
        folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=10, random_state=seed)
        model = make_pipeline(StandardScaler(), LogisticRegression())
        rows.append((system, 100 * cross_val_score(model, ratings.to_numpy(), truth.to_numpy(), cv=folds).mean()))
    return pd.DataFrame(rows, columns=["system", "accuracy"])
