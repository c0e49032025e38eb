"""The two scores that a system is read against: the constant baseline's, and the noise ceiling of the raters."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from itertools import product

import numpy as np
import pandas as pd

from mbtilib import metrics, stats
from mbtilib.core.bootstrap import estimated
from mbtilib.core.fit import Fit
from mbtilib.core.metrics import BINNINGS, HARD_METRICS, SOFT_METRICS, Bins
from mbtilib.errors import InputError
from mbtilib.labels.methods import graded_response
from mbtilib.scoring.measure import Target, as_in_the_paper, measure

MOST_PATTERNS = 1024
CEILING_RESAMPLES = 200
COLUMNS = ["trait", "metric", "value", "low", "high"]


def constant_baseline(labels: pd.DataFrame) -> pd.DataFrame:
    """The errors of predicting each trait's mean label for everyone, under each binning, with intervals over users."""
    return _constant_scores(labels["soft_label"], labels["trait"], BINNINGS, SOFT_METRICS)[["bins", *COLUMNS]]


def majority_scores(labels: pd.DataFrame) -> pd.DataFrame:
    """Accuracy and macro-F1 of always answering the commoner pole, in percent, with 95% intervals over users."""
    on_majority = labels["hard_label"] == labels.groupby("trait")["hard_label"].transform(metrics.majority)
    return _constant_scores(on_majority.astype(float), labels["trait"], ["release"], HARD_METRICS)[COLUMNS]


def noise_ceiling(fit: Fit, bins: Bins = "release", resamples: int = CEILING_RESAMPLES) -> pd.DataFrame:
    """What a system would score that knew each user's trait exactly, but not how these few raters would happen to err.

    The graded model (Samejima 1969) gives the chance of every rating pattern at each value of the trait, and the system
    predicts the label to be expected there. This assumes that raters err independently: whatever they get wrong
    together counts as the trait. `low` and `high` hold 95% of samples of this many users.
    """
    return noise_ceilings(fit, [bins], resamples)[COLUMNS]


def noise_ceilings(fit: Fit, binnings: Sequence[Bins], resamples: int = CEILING_RESAMPLES) -> pd.DataFrame:
    """`noise_ceiling` under several binnings, which share one fit of the graded model and one set of resamples."""
    panel = fit.panel
    if len(panel.levels) ** len(panel.raters) > MOST_PATTERNS:
        raise InputError(f"The noise ceiling goes through every rating pattern, and takes at most {MOST_PATTERNS:,}.")
    model = graded_response(panel)
    patterns = [dict(zip(panel.raters, each, strict=True)) for each in product(panel.levels, repeat=len(panel.raters))]
    labels = np.array([fit.label_of(pattern)["soft_label"] for pattern in patterns])
    matrices = [model.confusion.loc[rater].to_numpy() for rater in panel.raters]
    chances = np.array([reduce(np.kron, rows) for rows in zip(*matrices, strict=True)])  # trait's values by patterns
    truth = pd.Series(np.tile(labels, len(chances)), name=panel.trait)
    target = Target(truth)
    predicted = (chances @ labels).repeat(len(labels))
    entries = {bins: target.judge(truth.index, predicted, bins) for bins in binnings}
    users = len(panel.items) * (model.priors.to_numpy()[:, None] * chances).ravel()
    return _bootstrapped(entries, users, resamples).assign(trait=panel.trait)[[*COLUMNS, "bins"]]


def by_binning(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """The traits' tables as one, with each binning's rows together."""
    table = pd.concat(tables)
    return table.sort_values("bins", key=lambda names: names.map(BINNINGS.index), kind="stable", ignore_index=True)


def _constant_scores(labels: pd.Series, traits: pd.Series, binnings: Sequence[Bins], names: Sequence) -> pd.DataFrame:
    tables = []
    for trait, own in labels.groupby(traits, sort=False):
        own = own.sort_values(ignore_index=True)  # so that the interval does not depend on the users' order
        entries = {bins: Target(own.rename(trait)).judge_constant(own.index, own.index, bins) for bins in binnings}
        tables.append(_bootstrapped(entries, len(own), stats.RESAMPLES).assign(trait=trait))
    return by_binning(table[table["metric"].isin(names)] for table in tables)


def _bootstrapped(entries: Mapping[Bins, pd.DataFrame], users: int | np.ndarray, resamples: int) -> pd.DataFrame:
    """The paper's metrics with 95% intervals. `users` counts the entries, or gives the users that each stands for."""

    def scores(weights: np.ndarray) -> pd.DataFrame:
        found = {bins: as_in_the_paper(measure(each, weights)) for bins, each in entries.items()}
        return pd.concat(found, axis=1, names=["bins", "metric"])

    return estimated(scores, users, resamples=resamples).rename(columns={"estimate": "value"}).reset_index()
