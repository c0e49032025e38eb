"""The claims of Sections 3.5, 4.2 and 4.4."""

from collections.abc import Iterable

import pandas as pd

from mbtilib.core.fit import Fit
from mbtilib.core.paper_em import RELEASE_TOLERANCE
from mbtilib.labels import tables as label_tables
from mbtilib.stats import in_words
from mbtilib.study import soft_labels
from mbtilib.study.claims.row import INCONCLUSIVE, NEEDS_RELEASE, Checks, Evidence, Statement, above
from mbtilib.study.inputs import Inputs

UNSURE_TYPES = "two types, unsure"
WOULD_HOLD = (
    "The claim would count as reproduced if the interval for the real share lay above all that simulated ratings with "
    "no moderate people give."
)


def check(inputs: Inputs) -> Checks:
    yield from _released_labels(inputs)
    yield from _direction(inputs.labels)
    yield from _histograms(inputs.fits)
    yield from _order(inputs.fits["E/I"])
    yield from _weight(inputs.fits["J/P"])
    yield from _stopping(inputs.fits)


def beyond_the_controls(table: pd.DataFrame) -> str:
    """From `soft_labels.controls`. The share counts as evidence if worlds with no moderates do not reach it."""
    rows = table.set_index("ratings")
    real = rows.loc["real"]
    highest_control = rows["high"].drop("real").max()
    return above(real["low"], real["high"], holds_over=highest_control, fails_under=0.5)


def _released_labels(inputs: Inputs) -> Checks:
    soft = Statement("algorithm-1", "Algorithm 1", "Algorithm 1 gives the released soft labels.", headline=True)
    hard = Statement("hard-labels", "Section 3.3.2", "A hard label is the majority's pole.")
    if not inputs.release:
        yield soft.not_run(NEEDS_RELEASE)
        yield hard.not_run(NEEDS_RELEASE)
        return

    compared = soft_labels.against_release(inputs.corpus, inputs.user_panels).set_index("trait")
    compared.loc["all"] = compared.sum()
    labels, same_soft, same_hard = compared.loc["all", ["labels", "soft_within_1e-12", "hard_equal"]]
    yield Evidence("against-the-release", compared, "algorithm-1")
    yield soft.verdict(
        same_soft == labels,
        f"{same_soft:,} of the {labels:,} recomputed labels equal the released ones, to within {soft_labels.EXACT:g}.",
    )
    yield hard.verdict(
        same_hard == labels,
        f"{same_hard:,} of the {labels:,} released hard labels are the pole that most raters chose.",
    )


def _direction(labels: pd.DataFrame) -> Checks:
    means = labels.groupby("hard_label")["soft_label"].mean()
    yield Evidence("direction", means.to_frame("mean_soft_label"), "figure-06")
    yield Statement("direction", "Section 2.2", "A soft label is the degree of E, S, T or J.").verdict(
        means["E"] > means["I"],
        f"The mean soft label is {means['E']:.2f} for users rated E, and {means['I']:.2f} for users rated I.",
        "The released labels are the degree of I, N, F and P.",
    )


def _histograms(fits: dict[str, Fit]) -> Checks:
    tables = {trait: soft_labels.controls(fit) for trait, fit in fits.items()}
    every = pd.concat(tables.values())
    yield Evidence("non-extreme-shares", every, "random-ratings")
    for trait, figure in soft_labels.FIGURES.items():
        rows = tables[trait].set_index("ratings")
        real, dice, types = rows.loc["real"], rows.loc["dice"], rows.loc[UNSURE_TYPES]
        found = (
            f"The share of labels in the middle three fifths of the scale is {in_words(real, '.0%', value='share')}. "
            f"Random ratings give {dice['share']:.0%}, and unsure raters of two distinct types {types['share']:.0%}."
        )
        if real["share"] > max(dice["high"], types["high"]):
            found += " Few of those simulations reach the real share."
        says = f"On {trait}, non-extreme users outnumber extreme ones, as in the population."
        yield Statement(f"figure-{figure}", f"Figure {figure}", says).verdict(
            beyond_the_controls(tables[trait]),
            found,
            f"The paper gives no cut points, so the fifths are this study's choice. {WOULD_HOLD}",
        )

    statuses = set(map(beyond_the_controls, tables.values()))
    shares = every.set_index("ratings")["share"].map("{:.0%}".format)
    says = "The histogram of soft labels confirms that most people are moderate."
    yield Statement("finding-5", "Section 4.2", says, headline=True, weight="major").verdict(
        statuses.pop() if len(statuses) == 1 else INCONCLUSIVE,
        f"On {_listed(tables)}, the share of labels that are non-extreme is {_listed(shares['real'])}. A simulated "
        f"world of exactly two types, with raters as unsure as the real ones, gives {_listed(shares[UNSURE_TYPES])}.",
        WOULD_HOLD,
    )


def _order(fit: Fit) -> Checks:
    pairs = label_tables.inversions(fit)
    inverted = pairs["inverted"].sum()
    yield Evidence("inversions", pairs, "inversions")
    says = "Soft labels follow the ratings from extraversion to introversion."
    yield Statement("figure-7", "Figure 7", says).verdict(
        inverted == 0,
        f"On E/I, {inverted} of {len(pairs)} ordered pairs of rating patterns are inverted.",
        "A pair is ordered if no rater put the second pattern lower, and inverted if its label is lower all the same. "
        "The paper's sentence is about E/I. The other three dimensions do have inverted pairs.",
    )


def _weight(fit: Fit) -> Checks:
    chances = fit.confusion["P+"].unstack().add_prefix("chance_if_")
    factors = soft_labels.rating_weights(fit)["P+"]
    yield Evidence("weight-of-p-plus", chances.assign(factor=factors), "confusion")
    each = _listed(f"{factor:.1f} for rater {rater}" for rater, factor in factors.items())
    yield Statement("appendix-b/weight", "Appendix B.2", "EM gives less weight to A3's P+ ratings.").verdict(
        factors.idxmin() == "A3",
        "The weight of a P+ rating is the factor by which it multiplies the odds that the user is P. "
        f"That factor is {each}.",
    )


def _stopping(fits: dict[str, Fit]) -> Checks:
    steps = pd.Series({trait: len(fit.history) for trait, fit in fits.items()}).rename_axis("trait")
    yield Evidence("iterations", steps.to_frame("iterations").assign(tolerance=RELEASE_TOLERANCE))
    each = _listed(f"{count} iterations on {trait}" for trait, count in steps.items())
    says = "EM is repeated until the posteriors change by less than a set tolerance."
    yield Statement("finding-6", "Section 3.5.1", says).verdict(
        all(fit.converged for fit in fits.values()),
        f"EM meets a tolerance of {RELEASE_TOLERANCE} after {each}.",
        "The paper does not give its tolerance. This value yields the released labels, and stops EM before the labels "
        "have stopped changing.",
    )


def _listed(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}"
