"""The claims of Section 6.2.1."""

from collections.abc import Iterator

from mbtilib.scoring import conditions
from mbtilib.sources.bundled import reported
from mbtilib.stats import LEVEL
from mbtilib.study import dreaddit
from mbtilib.study.claims.row import Claim, number, sentence
from mbtilib.study.inputs import Inputs

SOURCE = "Section 6.2.1"


def check(inputs: Inputs) -> Iterator[Claim]:
    counts = inputs.stress
    scores = conditions.summary(counts, "first").set_index(["metric", "condition"])
    means = scores["value"]
    for condition, metric, printed in reported("figure-9", as_printed=True).to_numpy():
        claim = f"{metric} with the profile: {condition} (%)"
        yield number(f"figure-9/{condition}/{metric}", "Figure 9", claim, printed, means[metric, condition])
    yield number("rounds", SOURCE, "Rounds of the experiment", "10", scores["rounds"].min())
    accuracy = means["accuracy"]
    yield sentence(
        "figure-9",
        "Figure 9",
        "Stress detection scores best with soft profiles, then hard ones, then none.",
        all(means[m, "soft"] > means[m, "hard"] > means[m, "none"] for m in ("accuracy", "macro_f1")),
        f"Mean accuracy is {accuracy['soft']:.2f}, {accuracy['hard']:.2f} and {accuracy['none']:.2f}.",
        headline=True,
    )

    lines = dreaddit.profile_directions(inputs.profile_lines).set_index("condition")
    soft = lines.loc["soft"]
    yield sentence(
        "finding-1",
        SOURCE,
        "The soft profile gives the stress model the predicted personality.",
        not soft["reversed"],
        f"Of {soft.sum():,} soft profile lines in the logs, {soft['reversed']:,} are reversed and {soft['even']:,} "
        "are 50/50.",
        "The rating prompt says that 9 means more I, and a 7 reaches the stress prompt as 75% Extraversion.",
        headline=True,
    )
    hard = lines.loc["hard"]
    yield sentence(
        "hard-profiles",
        SOURCE,
        "The hard profile gives the stress model the predicted personality.",
        hard["as rated"] == hard.sum(),
        f"{hard['as rated']:,} of {hard.sum():,} lines are as rated.",
    )

    tests = dreaddit.gaps(counts, "first").set_index(["test", "comparison"])
    welch = tests.loc["welch", "p_value"]
    yield sentence(
        "finding-2",
        SOURCE,
        "Soft profiles outperform hard ones, by a t-test over the ten rounds.",
        welch["soft - hard"] < LEVEL,
        f"Welch's p is {welch['soft - hard']:.3f}.",
        headline=True,
    )
    for name in "soft", "hard":
        p = welch[f"{name} - none"]
        yield sentence(
            f"welch/{name}",
            SOURCE,
            f"By the same test, {name} profiles beat none.",
            p < LEVEL,
            f"Welch's p is {p:.3f}.",
        )
    paired = tests.loc[("paired by post", "soft - none")]
    exact = dreaddit.exact_tests(counts, "first")
    yield sentence(
        "finding-3",
        SOURCE,
        "Personality profiles help stress detection.",
        paired["p_value"] < LEVEL,
        f"Paired by post, soft minus none is {paired['estimate']:+.1f} points (95% interval {paired['low']:.1f} to "
        f"{paired['high']:.1f}, p = {paired['p_value']:.2f}). The exact test has p < {LEVEL} in "
        f"{(exact['p_value'] < LEVEL).sum()} of {len(exact)} comparisons.",
        f"The rounds share the same {paired['n']} posts. The data leave the question open.",
        headline=True,
    )

    conflicts = dreaddit.reading_conflicts(counts)
    final = conditions.summary(counts, "final").query("metric == 'accuracy'")["value"]
    lowest = dreaddit.gaps(counts, "final").query("test == 'welch'")["p_value"].min()
    yield sentence(
        "finding-4",
        SOURCE,
        "The scores reflect the model's answers.",
        not conflicts["differing"],
        f"In {conflicts['differing']} of {conflicts['replies']:,} replies the first yes or no is not the final answer, "
        f"and {conflicts['unanswered']} have none. By the final answer, accuracy is "
        f"{', '.join(final.map('{:.2f}'.format))} (none, hard, soft) and the lowest Welch p is {lowest:.3f}.",
        headline=True,
    )
