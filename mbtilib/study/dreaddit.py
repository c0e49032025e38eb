"""For the notebook on stress: Figure 9, its tests, and what the logs show of the profiles."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from mbtilib import stats
from mbtilib.core.bootstrap import estimated
from mbtilib.core.metrics import mean
from mbtilib.llm.answers import read_stress  # noqa: F401 (the notebook calls it from here)
from mbtilib.scoring.conditions import StressCounts, round_scores, summary
from mbtilib.sources.bundled import expand
from mbtilib.sources.dreaddit import read_answers
from mbtilib.sources.predictions import CONSTRAINED, OK
from mbtilib.traits import MIDPOINT

REPEATS = 10  # of the cross-validation in `held_out`


def origin(stress_run: str) -> str:
    """Whose replies are analysed, for a title: the authors', or those in the folder of a user's stress run."""
    if not stress_run:
        return "the authors' recorded replies"
    answers = read_answers(stress_run)
    read = 100 * (answers["status"] == OK).sum() // len(answers)
    run = "constrained run" if CONSTRAINED in answers else "run"
    return f"your {run}, {read}% read"


def scores(counts: StressCounts, reading: str = "first") -> pd.DataFrame:
    """Figure 9: each condition's accuracy and macro-F1 in percent, in each `round` and as a mean with no round.

    The means have 95% t intervals, which reflect rerunning alone.
    """
    rounds = round_scores(counts, reading).melt(["condition", "round"], var_name="metric")
    return pd.concat([summary(counts, reading), rounds], ignore_index=True)


def gaps(counts: StressCounts, reading: str = "first") -> pd.DataFrame:
    """Test each pair of conditions, in accuracy points: by the paper's Welch test over the rounds, and paired by post.

    `p_holm` corrects each of the two tests for the number of pairs.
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
    """The exact binomial test of each pair of conditions in each round, in accuracy points (Chin and Wright)."""
    rows = counts.discordant.query("reading == @reading").reset_index(drop=True)
    tests = pd.DataFrame([stats.binomial(row.only_a, row.only_b, row.posts) for row in rows.itertuples()])
    tests[["estimate", "low", "high"]] *= 100
    names = (rows["a"] + " - " + rows["b"]).rename("comparison")
    return pd.concat([names, rows[["round", "only_a", "only_b"]], tests], axis=1)


def detection(counts: StressCounts, reading: str = "first", *, seed: int = 0) -> pd.DataFrame:
    """Split each condition's answers into a threshold and a skill, with 95% intervals over posts.

    With H and F the shares of yes on stressed and on other posts, and z the normal quantile, signal detection theory
    takes d' = z(H) - z(F) as the skill, and -(z(H) + z(F)) / 2 as the criterion: lower means readier to say yes. H and
    F are kept half a post from 0 and 1. `change` is the difference from having no profile.
    """
    posts = counts.posts.query("reading == @reading").drop(columns="reading").dropna()
    stressed = (posts["truth"] == "yes").to_numpy()
    sizes = posts["count"].to_numpy(float)

    def z(yes: np.ndarray, weights: np.ndarray, among: np.ndarray) -> np.ndarray:
        edge = 0.5 / max(sizes[among].sum(), 1)
        with np.errstate(invalid="ignore"):  # a resample of very few posts may lack one kind
            return ndtri(mean(yes[among], weights[:, among]).clip(edge, 1 - edge))

    def measures(weights: np.ndarray) -> pd.DataFrame:
        found = {}
        for condition, column in posts.drop(columns=["truth", "count"]).items():
            yes = column.to_numpy(float)
            hits, false_alarms = z(yes, weights, stressed), z(yes, weights, ~stressed)
            found[condition, "yes rate"] = mean(yes, weights)
            found[condition, "d′"] = hits - false_alarms
            found[condition, "criterion"] = -(hits + false_alarms) / 2
        table = pd.DataFrame(found).rename_axis(columns=["condition", "measure"])
        return pd.concat({"value": table, "change": table.sub(table["none"], level="measure")}, axis=1)

    both = estimated(measures, sizes, seed=seed)
    change = both.loc["change"].set_axis(["change", "change_low", "change_high"], axis=1)
    return both.loc["value"].rename(columns={"estimate": "value"}).join(change).reset_index()


def profile_directions(lines: pd.DataFrame) -> pd.DataFrame:
    """Count the profile lines that the stress prompt showed `as rated`, `reversed`, `even` (50/50) or `unrelated`."""
    same = np.isclose(lines["shown"], lines["rated"])
    mirrored = np.isclose(lines["shown"], 1 - lines["rated"])
    direction = np.select([same & mirrored, same, mirrored], ["even", "as rated", "reversed"], "unrelated")
    table = lines.assign(direction=direction).pivot_table("count", "condition", "direction", aggfunc="sum")
    table = table.reindex(columns=["even", "as rated", "reversed", "unrelated"])
    return table.fillna(0).astype(int).rename_axis(columns=None).reset_index()


def held_out(profiles: pd.DataFrame, truth: pd.Series, *, seed: int = 0) -> pd.DataFrame:
    """How often, in percent, each post (row) is predicted correctly from each model, kind of labels and system."""
    from sklearn.model_selection import RepeatedStratifiedKFold  # slow to import, and other sections do without

    y, _ = pd.factorize(truth, sort=True)
    folds = list(RepeatedStratifiedKFold(n_splits=5, n_repeats=REPEATS, random_state=seed).split(y, y))
    right = {}
    for key, part in profiles.groupby(["model", "labels", "system"], sort=False):
        ratings = part.pivot(index="item", columns="trait", values="prediction").reindex(truth.index)
        right[key] = _percent_right(ratings.fillna(MIDPOINT).to_numpy(), y, folds)
    return pd.DataFrame(right)


def signal_table(right: pd.DataFrame) -> pd.DataFrame:
    """How well each system's ratings alone predict stress, from the result of `held_out`.

    `accuracy` is a logistic regression's, in percent, over ten repeats of five-fold validation. A soft system also has
    its `gain` over the same model's hard one, paired by post.
    """
    rows, by_labels = [], right.droplevel(2, axis=1)
    for (model, labels, system), own in right.items():
        rows.append({"system": system, "accuracy": own.mean()})
        if labels == "soft" and (model, "hard") in by_labels:
            test = stats.paired_t(own, by_labels[model, "hard"])
            rows[-1] |= {"gain": test["estimate"], **test[["low", "high", "p_value"]]}
    return pd.DataFrame(rows)


def _percent_right(x: np.ndarray, y: np.ndarray, folds: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """How often a logistic regression on the standardised ratings gets each post right, when it is held out."""
    from sklearn import config_context
    from sklearn.linear_model import LogisticRegression

    right = np.zeros(len(y))
    with config_context(assume_finite=True, skip_parameter_validation=True):  # the checks outlast such small fits
        for train, test in folds:
            spread = x[train].std(axis=0)
            scaled = (x - x[train].mean(axis=0)) / np.where(spread > 0, spread, 1)
            said = LogisticRegression().fit(scaled[train], y[train]).predict(scaled[test])
            right[test] += 100 * (said == y[test]) / REPEATS
    return right
