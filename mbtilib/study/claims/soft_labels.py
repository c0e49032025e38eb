"""The claims of Sections 3.5, 4.2 and 4.4."""

import pandas as pd

from mbtilib.core.paper_em import RELEASE_TOLERANCE
from mbtilib.labels.methods import paper_em
from mbtilib.study import soft_labels
from mbtilib.study.claims.row import INCONCLUSIVE, Checks, Evidence, above, sentence
from mbtilib.study.inputs import Inputs
from mbtilib.traits import DIMENSIONS

EXACT = 1e-12
UNSURE_TYPES = "two types, unsure"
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


def check(inputs: Inputs) -> Checks:
    if inputs.release:
        compared = against_release(inputs).set_index("trait")
        totals = compared.sum()
        compared.loc["all"] = totals
        labels, same, same_hard = totals[["labels", "soft_within_1e-12", "hard_equal"]]
        yield Evidence("against-the-release", compared, "algorithm-1")
        yield sentence("algorithm-1", same == labels, same=same, labels=labels, within=EXACT)
        yield sentence("hard-labels", same_hard == labels, same=same_hard, labels=labels)
    else:
        yield from (sentence(name, None) for name in ("algorithm-1", "hard-labels"))

    means = inputs.labels.groupby("hard_label")["soft_label"].mean()
    yield Evidence("direction", means.to_frame("mean_soft_label"), "figure-06")
    yield sentence("direction", means["E"] > means["I"], means=means)
    yield from _histograms(inputs)

    pairs = soft_labels.inversions(inputs.fits["E/I"])
    yield Evidence("inversions", pairs, "inversions")
    yield sentence("figure-7", not pairs["inverted"].any(), inverted=pairs["inverted"])

    matrix = inputs.fits["J/P"].confusion["P+"].unstack()
    factors = matrix["P"] / matrix["J"]
    yield Evidence("weight-of-p-plus", matrix.add_prefix("chance_if_").assign(factor=factors), "confusion")
    yield sentence("appendix-b/weight", factors.idxmin() == "A3", factors=factors)

    steps = pd.Series({trait: len(fit.history) for trait, fit in inputs.fits.items()}).rename_axis("trait")
    yield Evidence("iterations", steps.to_frame("iterations").assign(tolerance=RELEASE_TOLERANCE), "convergence")
    converged = all(fit.converged for fit in inputs.fits.values())
    yield sentence("finding-6", converged, tolerance=RELEASE_TOLERANCE, steps=steps)


def beyond_the_controls(table: pd.DataFrame) -> str:
    """From `soft_labels.controls`. The share counts as evidence if worlds with no moderates do not reach it."""
    rows = table.set_index("ratings")
    given = rows.loc["given"]
    highest_control = rows["high"].drop("given").max()
    return above(given["low"], given["high"], holds_over=highest_control, fails_under=0.5)


def _histograms(inputs: Inputs) -> Checks:
    tables = {trait: soft_labels.controls(fit) for trait, fit in inputs.fits.items()}
    every = pd.concat(tables.values())
    yield Evidence("non-extreme-shares", every, "random-ratings")
    for trait, figure in FIGURES.items():
        rows = tables[trait].set_index("ratings")
        given = rows.loc["given"]
        dice = rows.loc["dice"]
        types = rows.loc[UNSURE_TYPES]
        holds = beyond_the_controls(tables[trait])
        yield sentence("histogram", holds, trait=trait, figure=figure, given=given, dice=dice, types=types)
    statuses = set(map(beyond_the_controls, tables.values()))
    status = statuses.pop() if len(statuses) == 1 else INCONCLUSIVE
    given = every.loc[every["ratings"] == "given", "share"]
    types = every.loc[every["ratings"] == UNSURE_TYPES, "share"]
    yield sentence("finding-5", status, given=given, types=types)
