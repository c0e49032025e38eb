"""The claims of Sections 3.5, 4.2 and 4.4."""

from collections.abc import Iterable, Iterator

import pandas as pd

from mbtilib.labels.paper import paper_em
from mbtilib.study import soft_labels
from mbtilib.study.claims.row import NEEDS_RELEASE, Claim, sentence
from mbtilib.study.inputs import Inputs
from mbtilib.traits import DIMENSIONS

EXACT = 1e-12
FIGURES = dict(zip(DIMENSIONS, (6, 10, 11, 12), strict=True))


def against_release(inputs: Inputs) -> pd.DataFrame:
    """For each dimension, how far the recomputed labels are from the released ones."""
    rows = []
    for trait, panel in inputs.user_panels.items():
        ours = paper_em(panel).table.set_index("item")
        gap = (ours["soft_label"] - inputs.corpus.soft[trait]).abs()
        hard = (ours["hard_label"] == DIMENSIONS[trait].second) == inputs.corpus.hard[trait]
        rows.append((trait, len(gap), (gap <= EXACT).sum(), hard.sum()))
    return pd.DataFrame(rows, columns=["trait", "labels", "soft_within_1e-12", "hard_equal"])


def check(inputs: Inputs) -> Iterator[Claim]:
    exact = "Algorithm 1 gives the released soft labels."
    hard = "A hard label is the majority's pole."
    if inputs.release:
        labels, same, same_hard = against_release(inputs).drop(columns="trait").sum()
        found = f"{same:,} of {labels:,} labels are equal within {EXACT:g}."
        yield sentence("algorithm-1", "Algorithm 1", exact, same == labels, found, headline=True)
        yield sentence(
            "hard-labels", "Section 3.3.2", hard, same_hard == labels, f"{same_hard:,} of {labels:,} are equal."
        )
    else:
        yield sentence("algorithm-1", "Algorithm 1", exact, None, note=NEEDS_RELEASE, headline=True)
        yield sentence("hard-labels", "Section 3.3.2", hard, None, note=NEEDS_RELEASE)

    means = inputs.labels.groupby("hard_label")["soft_label"].mean()
    yield sentence(
        "direction",
        "Section 2.2",
        "A soft label is the degree of E, S, T or J.",
        means["E"] > means["I"],
        f"Users rated E average {means['E']:.2f} and users rated I {means['I']:.2f}.",
        "The released labels are the degree of I, N, F and P.",
    )
    for trait, figure in FIGURES.items():
        share = soft_labels.non_extreme_share(inputs.fits[trait].table["soft_label"])
        yield sentence(
            f"figure-{figure}",
            f"Figure {figure}",
            f"On {trait}, non-extreme users outnumber extreme ones.",
            share > 0.5,
            f"{share:.0%} lie in the middle three fifths.",
            "The fifths are this study's cut points.",
        )
    order = soft_labels.cases(inputs.fits["E/I"])
    leaning = order["pattern"].str.count("I")
    yield sentence(
        "figure-7",
        "Figure 7",
        "Soft labels follow the ratings from extraversion to introversion.",
        leaning.is_monotonic_increasing and leaning.nunique() > 1,
        "; ".join(f"{row.pattern} gives {row.soft_label:.2f}" for row in order.itertuples()) + ".",
        "Checked on three cases of this study's choosing.",
    )
    matrix = inputs.fits["J/P"].confusion["P+"].unstack()
    ratios = matrix["P"] / matrix["J"]
    yield sentence(
        "appendix-b/weight",
        "Appendix B.2",
        "EM gives less weight to A3's P+ ratings.",
        ratios.idxmin() == "A3",
        "A P+ multiplies the odds of P by " + ", ".join(f"{v:.1f} ({rater})" for rater, v in ratios.items()) + ".",
    )
    yield _flat_histogram(inputs)
    yield _early_stop(inputs)


def _flat_histogram(inputs: Inputs) -> Claim:
    groups = soft_labels.against_chance(inputs.fits["E/I"]).query("ratings != 'given'")
    chance = groups.query("group != 'extreme'")["share"].sum()
    real = soft_labels.non_extreme_share(inputs.labels["soft_label"])
    weak = pd.DataFrame(map(soft_labels.weak_ratings, inputs.panels.values()))["share"].mean()
    found = (
        f"{real:.0%} of labels are non-extreme, but the rank transform gives {chance:.0%} for simulated random ratings "
        f"too. The fair evidence is that {weak:.0%} of ratings are weak ones."
    )
    claim = "The histogram of soft labels confirms that most people are moderate."
    note = "Counts as support if the share is 5 points above that of random ratings, a control on the method."
    return sentence("finding-5", "Section 4.2", claim, real > chance + 0.05, found, note, headline=True)


def _early_stop(inputs: Inputs) -> Claim:
    moves = soft_labels.bin_changes(pd.concat(map(soft_labels.convergence, inputs.fits.values())))
    iterations = [len(fit.history) for fit in inputs.fits.values()]
    found = (
        f"EM stops after {_each(iterations)} iterations. Run to convergence, labels move by up to "
        f"{_each(moves['largest_move'].map('{:.2f}'.format))}, and {_each(moves['change_bin'])} users change bin."
    )
    note = "In the order E/I, S/N, T/F, J/P. The release's tolerance is 0.1; converged means 1e-8."
    claim = "EM is repeated until the posteriors settle."
    return sentence("finding-6", "Section 3.5.1", claim, not moves["change_bin"].any(), found, note, headline=True)


def _each(values: Iterable[object]) -> str:
    return ", ".join(map(str, values))
