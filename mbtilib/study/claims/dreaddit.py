"""The claims of Section 6.2.1, on the stress experiment."""

import pandas as pd
from statsmodels.stats.weightstats import CompareMeans, DescrStatsW

from mbtilib.display import display_name
from mbtilib.scoring.conditions import StressCounts, round_scores, summary
from mbtilib.sources.bundled import reported
from mbtilib.stats import p_text
from mbtilib.study.claims.row import Checks, Evidence, Statement, above
from mbtilib.study.dreaddit import profile_directions
from mbtilib.study.inputs import Inputs

SOURCE = "Section 6.2.1"
READING = "first"  # the authors take a reply's first yes or no


def check(inputs: Inputs) -> Checks:
    yield from _figure_9(inputs.stress)
    yield from _profiles(inputs.profile_lines)
    beats_hard = Statement("finding-2", SOURCE, "Soft profiles outperform hard ones.", headline=True, weight="major")
    yield from _gain(beats_hard, inputs.stress, "hard", "hard profiles")
    helps = Statement("finding-3", SOURCE, "Personality profiles help stress detection.", headline=True, weight="major")
    yield from _gain(helps, inputs.stress, "none", "no profile")


def _figure_9(counts: StressCounts) -> Checks:
    scores = summary(counts, READING).set_index(["metric", "condition"])
    means = scores["value"]
    yield Evidence("scores", scores, "figure-09")
    for condition, metric, printed in reported("figure-9", as_printed=True).to_numpy():
        says = f"{display_name(metric)} with the profile: {condition} (%)"
        yield Statement(f"figure-9/{condition}/{metric}", "Figure 9", says).number(printed, means[metric, condition])
    yield Statement("rounds", SOURCE, "Rounds of the experiment").number("10", scores["rounds"].min())

    says = "In these rounds, stress detection scores best with soft profiles, then hard ones, then none."
    by_metric = means.unstack()
    in_order = (by_metric["soft"] > by_metric["hard"]) & (by_metric["hard"] > by_metric["none"])
    accuracy = means["accuracy"]
    yield Statement("figure-9", "Figure 9", says, headline=True).verdict(
        in_order.all(),
        f"Mean accuracy is {accuracy['soft']:.2f}% with soft profiles, {accuracy['hard']:.2f}% with hard ones and "
        f"{accuracy['none']:.2f}% with none.",
    )


def _profiles(profile_lines: pd.DataFrame) -> Checks:
    lines = profile_directions(profile_lines).set_index("condition")
    soft, hard = lines.loc["soft"], lines.loc["hard"]
    yield Evidence("profile-lines", lines.assign(all=lines.sum(axis=1)), "profiles")

    says = "The soft profile gives the stress model the predicted personality."
    yield Statement("finding-1", SOURCE, says, headline=True, weight="major").verdict(
        soft["reversed"] == 0,
        f"Of the {soft.sum():,} lines of soft profiles in the logged prompts, {soft['reversed']:,} give the reverse of "
        f"the predicted personality, and {soft['even']:,} are 50/50.",
        "The rating prompt says that 9 means more introverted, yet a 7 reaches the stress prompt as 75% Extraversion.",
    )
    says = "The hard profile gives the stress model the predicted personality."
    yield Statement("hard-profiles", SOURCE, says).verdict(
        hard["as rated"] == hard.sum(),
        f"In the logged prompts, {hard['as rated']:,} of the {hard.sum():,} lines of hard profiles are as predicted.",
    )


def _gain(statement: Statement, counts: StressCounts, rival: str, called: str) -> Checks:
    """Whether soft profiles beat the condition `rival`, by the notebook's two tests."""
    rounds = round_scores(counts, READING).set_index("condition")
    over_rounds = {}
    for metric in "accuracy", "macro_f1":
        both = CompareMeans.from_data(rounds.loc["soft", metric], rounds.loc[rival, metric])
        _, over_rounds[metric], _ = both.ttest_ind(usevar="unequal")

    leads = counts.paired.query("reading == @READING and a == 'soft' and b == @rival")
    posts = DescrStatsW(100 * leads["lead"] / leads["rounds"], weights=leads["count"])
    low, high = posts.tconfint_mean()
    _, p_value, _ = posts.ttest_mean()
    paired = {"estimate": posts.mean, "low": low, "high": high, "p_value": p_value, "n": posts.nobs}
    rows = [{"test": "paired by post", "metric": "accuracy", **paired}]
    rows += [{"test": "welch", "metric": metric, "p_value": p} for metric, p in over_rounds.items()]

    yield Evidence(f"soft-against-{rival}", pd.DataFrame(rows), "stress-paired")
    yield statement.verdict(
        above(low, high),
        f"Compared with {called}, soft profiles change accuracy by {posts.mean:+.1f} points (95% interval over posts "
        f"{low:.1f} to {high:.1f}). By the paper's test over the rounds, {p_text(over_rounds['accuracy'])} on accuracy "
        f"and {p_text(over_rounds['macro_f1'])} on macro-F1.",
        f"Every round uses the same {posts.nobs:.0f} posts, so only the interval says what to expect on other posts.",
    )
