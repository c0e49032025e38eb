"""Dawid-Skene beside crowd-kit: 20 iterations on simulated ratings, from a DataFrame to the posteriors.

    python benchmarks/labels.py [CROWD_FOLDER]

It needs `pip install crowd-kit`. Each measurement is the first call in a process of its own. The two libraries
take turns, and the medians are printed.
With a folder of NAME_crowd.txt and NAME_truth.txt files, it also compares accuracy.
"""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

LIBRARIES = ("mbtilib", "crowd-kit")
RUNS = 5
UNTIDY = "1,000,000 items, 3 raters, text ids, shuffled rows"  # crowd-kit takes minutes on it, and is left out
CASES = {
    "1,000,000 items, 3 raters": (1_000_000, 3, 3),
    "100,000 items, 1,000 raters, 5 each": (100_000, 1000, 5),
    UNTIDY: (1_000_000, 3, 3, True),
}


def simulate(items: int, raters: int, each: int, untidy: bool = False) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    item = np.repeat(np.arange(items), each)
    first = rng.integers(raters, size=(items, 1))
    step = rng.integers(1, raters // each + 1, (items, 1))
    rater = (first + np.arange(each) * step) % raters  # so that no one rates an item twice
    right = rng.random(len(item)) < rng.uniform(0.4, 0.85, raters)[rater.ravel()]
    rating = np.where(right, rng.integers(4, size=items)[item], rng.integers(4, size=len(item)))
    table = pd.DataFrame({"item": item, "rater": rater.ravel(), "rating": rating})
    if untidy:
        table = table.astype({"item": str, "rater": str}).sample(frac=1, random_state=0, ignore_index=True)
    return table


def fitter(library: str, iterations: int | None) -> Callable[[pd.DataFrame], pd.DataFrame]:
    """With no number of iterations, each library stops by its own defaults."""
    if library == "mbtilib":
        from mbtilib import dawid_skene

        options = {"max_iter": iterations, "tol": 0} if iterations else {}
        return lambda table: dawid_skene(table, **options).posteriors
    from crowdkit.aggregation import DawidSkene

    model = DawidSkene(n_iter=iterations, tol=-np.inf) if iterations else DawidSkene()
    return lambda table: model.fit_predict_proba(table.set_axis(["task", "worker", "label"], axis=1))


def measure(library: str, case: str) -> tuple[float, int]:
    fit = fitter(library, 20)
    table = simulate(*CASES[case])
    start = time.perf_counter()
    fit(table)
    return time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10


def time_both(case: str) -> None:
    libraries = LIBRARIES[:1] if case == UNTIDY else LIBRARIES
    runs: dict[str, list] = {name: [] for name in libraries}
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for _ in range(RUNS):
            for name in libraries:
                runs[name].append(pool.apply(measure, (name, case)))
    print(case)
    medians = {}
    for name, measured in runs.items():
        seconds, memory = zip(*measured, strict=True)
        medians[name] = np.median(seconds)
        print(f"  {name}: {medians[name]:.2f} s ({min(seconds):.2f} to {max(seconds):.2f}), {max(memory):.0f} MB")
    if "crowd-kit" in medians:
        print(f"  {medians['crowd-kit'] / medians['mbtilib']:.0f} times as fast", flush=True)


def compare_methods(ratings: pd.DataFrame, truth: pd.Series) -> None:
    """Each method's RMSE against the true level, from 0 to 1, and its gap from the votes' with a 95% interval."""
    from mbtilib import metrics, softlabels, stats

    true = (truth - truth.min()) / (truth.max() - truth.min())
    soft = {
        method: softlabels(ratings, method=method).set_index("item")["soft_label"][truth.index]
        for method in ("vote", "paper", "dawid-skene", "graded")
    }
    for method, labels in soft.items():
        gap = stats.bootstrap(lambda t, a, b: metrics.rmse(t, a) - metrics.rmse(t, b), true, labels, soft["vote"])
        print(f"  {method}: RMSE {metrics.rmse(true, labels):.3f}; minus the votes' {stats.in_words(gap, '+.3f')}")


if __name__ == "__main__":
    for case in CASES:
        time_both(case)
    paths = sorted(Path(sys.argv[1]).glob("*_crowd.txt")) if len(sys.argv) > 1 else []
    for path in paths:
        ratings = pd.read_csv(path, sep="\t", names=["item", "rater", "rating"])
        truth = pd.read_csv(str(path).replace("_crowd", "_truth"), sep="\t", header=None, index_col=0)[1]
        scores = {}
        for name in LIBRARIES:
            likeliest = fitter(name, None)(ratings).idxmax(axis=1)
            scores[name] = (likeliest[truth.index] == truth).mean()
        print(path.stem, ", ".join(f"{name} {score:.2%}" for name, score in scores.items()))
        compare_methods(ratings, truth)
