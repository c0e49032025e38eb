"""How often the 95% intervals hold the truth in small samples, by seeded simulation. It takes ten minutes.

python benchmarks/intervals.py
"""

import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from mbtilib import DataWarning, stats
from mbtilib.core import agreement, raters
from mbtilib.core.bootstrap import resampled
from mbtilib.labels.simulate import as_panel, graded_ratings
from mbtilib.scoring import compare, intervals
from mbtilib.scoring.measure import METRICS, Target, as_arrays, measure_arrays

TRIALS = 1000
SIZES = (5, 10, 16, 30, 50)
SCORE_SIZES = (30, 50, 71, 150)  # `score` gives no interval for fewer users
RATING_SIZES = (10, 16, 30, 50)  # nor does `agreement` for fewer items
POPULATION = 1_000_000  # items, whose coefficients stand for the true ones
CUTS = np.tile([-1.1, 0, 1.1], (3, 1))  # three raters and four levels
SLOPES = np.full(3, 2.7)  # which gives about the release's kappa on the poles
ONLY_A, ONLY_B = 0.2, 0.1  # the shares of entries that just one of two systems gets right
SHARE = 0.8


def holds(found: pd.DataFrame | pd.Series, truth: pd.Series | float) -> pd.Series | bool:
    """An interval that is undefined counts as a miss."""
    return (found["low"] <= truth) & (truth <= found["high"])


def of_scores(n: int, rng: np.random.Generator) -> dict[str, bool]:
    normal, skewed = rng.normal(size=n), rng.exponential(size=n) - 1
    only_a, only_b, _ = rng.multinomial(n, [ONLY_A, ONLY_B, 1 - ONLY_A - ONLY_B])
    share = stats.with_share(pd.DataFrame({"count": [rng.binomial(n, SHARE)], "of": n}), "count", "of").iloc[0]
    return {
        "permutation and paired_t, normal": holds(stats.permutation(normal, resamples=1), 0),
        "permutation and paired_t, skewed": holds(stats.permutation(skewed, resamples=1), 0),
        "welch, unequal spreads": holds(stats.welch(normal, rng.normal(scale=3, size=n)), 0),
        "binomial": holds(stats.binomial(only_a, only_b, n), ONLY_A - ONLY_B),
        "with_share": holds(share, SHARE),
    }


def of_any_metric(n: int, rng: np.random.Generator) -> dict[str, bool]:
    normal, skewed = rng.normal(size=n), rng.exponential(size=n) - 1
    return {
        "bootstrap of a mean": holds(stats.bootstrap(np.mean, normal), 0),
        "bootstrap of a mean, skewed": holds(stats.bootstrap(np.mean, skewed), 0),
        "bootstrap of an RMSE": holds(stats.bootstrap(lambda errors: np.sqrt(errors @ errors / n), normal), 1),
    }


def systems(rng: np.random.Generator, size: int = 100_000) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """The labels of a simulated population and a system's predictions, in several shapes."""
    even, skewed, two_humps = rng.random(size), rng.beta(2, 5, size), rng.beta(0.6, 0.6, size)
    rare = (rng.random(size) < 0.15).astype(float)
    noise = rng.normal(size=size)
    return {
        "weak": (even, 0.4 + 0.2 * even + 0.1 * noise),
        "strong": (two_humps, two_humps + 0.08 * noise),
        "nine steps": (skewed, np.round(8 * (skewed + 0.25 * noise)) / 8),
        "rare yes": (rare, 0.3 + 0.3 * rare + 0.2 * noise),
        "some blunders": (even, np.where(rng.random(size) < 0.1, rng.random(size), even + 0.1 * noise)),
        "heavy tails": (two_humps, 0.1 + 0.8 * two_humps + 0.12 * rng.standard_t(4, size)),
        "uneven noise": (skewed, skewed + 0.5 * skewed * rng.laplace(size=size)),
        "letters": (two_humps, (two_humps + 0.3 * noise > 0.5).astype(float)),
    }


def of_a_system(labels: np.ndarray, predicted: np.ndarray) -> Callable[[int, np.random.Generator], pd.Series]:
    """A trial of the intervals of `score`, and of `compare` against the constant. It has NaN where none is given."""
    target = Target(pd.Series(labels, name="E/I"))
    everyone = as_arrays(target.judge(target.labels.index, predicted.clip(0, 1), "release"))
    truth = measure_arrays(everyone)[0]
    leads = everyone["unit_error"] ** 2 - (labels - labels.mean()) ** 2

    def trial(n: int, rng: np.random.Generator) -> pd.Series:
        drawn = rng.integers(len(labels), size=n)
        entries = {name: column[drawn] for name, column in everyone.items()} | {"user": np.arange(n)}
        draws = resampled(partial(measure_arrays, entries), n, seed=rng).to_numpy()
        low, high = intervals.limits(measure_arrays(entries)[0], draws, intervals.trials(entries), n)
        found = pd.Series((low <= truth) & (truth <= high), METRICS.map(".".join), float).mask(np.isnan(low))
        test = compare.squared_error(leads[drawn, None], trained=False)
        found["compare, squared error"] = float(test.low <= leads.mean() <= test.high)
        return found

    return trial


def rated(items: int, shift: float, rng: np.random.Generator, resamples: int = 1000) -> pd.DataFrame:
    """The coefficients and the first rater's accuracy. `shift` moves the items towards the second pole, in SDs."""
    panel = as_panel(graded_ratings(rng.normal(shift, size=items), SLOPES, CUTS, rng), 4)
    table = agreement.coefficients(panel, np.arange(4.0), resamples, rng)
    table.index = table["statistic"] + ", " + table["on"]
    first = raters.accuracy(panel, resamples, rng).head(1).set_axis(["a rater's accuracy"])
    return pd.concat([table, first.rename(columns={"accuracy": "estimate"})])


def of_ratings(n: int, rng: np.random.Generator, shift: float, truth: pd.Series) -> pd.Series:
    """NaN where no interval is given."""
    found = rated(n, shift, rng)
    return holds(found, truth).astype(float).mask(found["low"].isna())


def show(title: str, trial: Callable[[int, np.random.Generator], dict | pd.Series], sizes: tuple = SIZES) -> None:
    rng = np.random.default_rng(0)
    shares = {}
    for n in sizes:
        shares[n] = pd.DataFrame([trial(n, rng) for _ in range(TRIALS)]).mean()
    print(title, (100 * pd.DataFrame(shares)).round().astype("Int64"), "", sep="\n", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore", DataWarning)  # it says that the samples are small
    show("Scores", of_scores)
    show("Any metric", of_any_metric, SCORE_SIZES)
    for name, system in systems(np.random.default_rng(2)).items():
        show(f"A system: {name}", of_a_system(*system), SCORE_SIZES)
    for title, shift in ("Even poles", 0), ("A fifth of the ratings on one pole", 1):
        truth = rated(POPULATION, shift, np.random.default_rng(1), resamples=1)["estimate"]
        show(f"{title}; kappa is {truth.iloc[0]:.2f}", partial(of_ratings, shift=shift, truth=truth), RATING_SIZES)
