"""The gap between two systems in the leaderboard's own metric, with its interval, and in words.

A leaderboard's value is a mean over traits, partitions and rounds, and each of those scores is a function of a mean
loss over users. By the delta method, the gap is then close to a sum with one term for each user. Those terms get a
paired t-test, so a user counts once, however many traits, partitions and rounds hold them.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from mbtilib import stats
from mbtilib.core.bootstrap import TOO_FEW
from mbtilib.core.stats import LEVEL, paired_t
from mbtilib.display import display_name
from mbtilib.scoring.ranking import lower_is_better
from mbtilib.scoring.rounds import Places

ACCURACY = "pole_accuracy"
_ERRORS = {"s_rmse": "bin_error", "z_rmse": "z_error"}
_IN_A_SENTENCE = {ACCURACY: "accuracy"}


class Losses(NamedTuple):
    """One system's entries on one trait. Each has its loss, its number among the `Places`, and its round."""

    value: np.ndarray
    place: np.ndarray
    round: np.ndarray  # counted through all the splits
    splits: np.ndarray  # the split of each round


def losses(entries: Mapping[str, np.ndarray], metric: str) -> np.ndarray:
    """Each entry's squared error, or 1 where the pole is right."""
    return (entries["poles_correct"] if metric == ACCURACY else entries[_ERRORS[metric]] ** 2).astype(float)


def gap(
    a: Mapping[str, Losses],
    b: Mapping[str, Losses],
    shared: Mapping[str, np.ndarray],
    places: Places,
    metric: str,
    *,
    inflation: float,
) -> dict[str, Any]:
    """The score of `a` minus that of `b`, from their losses on each trait. The variance is multiplied by `inflation`.

    For each trait, `shared` is true in the `places` where both systems were tested. As on a leaderboard, the scores
    are on all the users if the systems have no partitions, and otherwise the mean over the partitions.
    """
    estimate = 0.0
    terms = np.zeros(len(places.user))
    is_used = np.zeros(len(places.user), bool)
    for trait, is_shared in shared.items():
        is_whole = is_shared & (places.split == 0)
        compared = is_whole if is_whole.any() else is_shared
        score_a, terms_a = _score(a[trait], compared, metric)
        score_b, terms_b = _score(b[trait], compared, metric)
        estimate += (score_a - score_b) / len(shared)
        terms += (terms_a - terms_b) / len(shared)
        is_used |= compared
    by_user = np.bincount(places.user, terms)[np.bincount(places.user, is_used) > 0]
    users = len(by_user)
    found = {"metric": metric, "traits": len(shared), "users": users, "estimate": estimate}
    if users < TOO_FEW:
        return found | {"low": np.nan, "high": np.nan, "p_value": np.nan}

    deviations = users * by_user
    if metric != "z_rmse":
        # Poles and bins are coarse, so two systems may differ on a few users or on none, and the gap would then look
        # certain. As in Bonett and Price's interval, each system gets one more entry on which it leads by one step.
        deviations = np.append(deviations, np.array([1, -1]) / len(shared))
        inflation *= (users + 2) * (users + 1) / (users * (users - 1))  # they add to the spread, but not to the sample
    test = paired_t(estimate + deviations, inflation=inflation)
    return found | {"low": float(test.low), "high": float(test.high), "p_value": float(test.p_value)}


def _score(own: Losses, compared: np.ndarray, metric: str) -> tuple[float, np.ndarray]:
    """One system's score on one trait, and how far each place moves it."""
    kept = np.flatnonzero(compared[own.place])
    values, rounds = own.value[kept], own.round[kept]
    sizes = np.bincount(rounds, minlength=len(own.splits))
    is_used = sizes > 0
    _, split_of, counts = np.unique(own.splits[is_used], return_inverse=True, return_counts=True)
    weights = np.zeros(len(sizes))
    weights[is_used] = 1 / (len(counts) * counts[split_of])

    means = np.bincount(rounds, values, len(sizes)) / sizes.clip(1)
    scores = means
    slopes = weights / sizes.clip(1)
    if metric != ACCURACY:
        scores = np.sqrt(means)
        slopes /= np.where(scores > 0, 2 * scores, 1)  # the slope of the square root
    moves = (values - means[rounds]) * slopes[rounds]
    return float(scores @ weights), np.bincount(own.place[kept], moves, len(compared))


def report(gaps: Sequence[Mapping[str, Any]], by: str | None) -> str:
    """A line for each gap. Each also has the systems `a` and `b`, its `group`, `trained` and `p_holm`."""
    tested = sum(not np.isnan(each["p_value"]) for each in gaps)
    lines = []
    for each in gaps:
        heading = "" if by is None else f"[{by}: {each['group']}] "
        lines.append(heading + _in_words(each, tested))
    return "\n".join(lines)


def _in_words(found: Mapping[str, Any], tested: int) -> str:
    metric = _IN_A_SENTENCE.get(found["metric"]) or display_name(found["metric"], "metric")
    if found["traits"] > 1:
        metric = f"mean {metric}"
    size = f"{found['a']} minus {found['b']} is {found['estimate']:+z.3f} in {metric} on {found['users']:,} users"
    if found["users"] < TOO_FEW:
        return f"Too few users to tell: {size}, and an interval needs {TOO_FEW}."
    if np.isnan(found["p_value"]):
        return f"No test is possible: {size}, and the gap does not vary between them."

    evidence = f"95% interval {found['low']:+z.3f} to {found['high']:+z.3f}"
    if found["trained"]:
        evidence += ", allowing for training"
    evidence += f"; {stats.p_text(found['p_holm'])}"
    if tested > 1:
        evidence += f", corrected for {tested} comparisons"
    if found["p_holm"] >= LEVEL:
        return f"No clear difference: {size} ({evidence})."
    a_is_better = (found["estimate"] < 0) == lower_is_better(found["metric"])
    return f"{found['a'] if a_is_better else found['b']} is better: {size} ({evidence})."
