"""Every public function and command, on a small and a large simulated input, beside its plain equivalent.

    python benchmarks/speed.py [NAME...]

It prints a table of milliseconds in Markdown, and takes three minutes. Names choose some of the rows. A time in Python
is the best of up to three calls, after one that loads the modules. A time in the shell is one process, from a CSV file.
An equivalent is what one would write without mbtilib. Most do less: they check nothing, and give no intervals.
"""

import re
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import chdir
from itertools import combinations
from tempfile import TemporaryDirectory
from typing import NamedTuple

import krippendorff
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import scipy.stats
import sklearn.metrics
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import ShuffleSplit, cross_val_predict
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

import mbtilib
from mbtilib import datasets, metrics, plots, stats

TRAITS = ["E/I", "S/N", "T/F", "J/P"]
LONG_ENOUGH = 1  # seconds; a call that takes longer is not repeated


class Size(NamedTuple):
    items: int  # with five ratings each
    raters: int
    users: int  # with four traits each
    systems: int
    writers: int  # with 300 words each
    values: int  # for the metrics and tests


SIZES = {"small": Size(200, 10, 286, 2, 100, 300), "large": Size(200_000, 1000, 3000, 30, 2000, 100_000)}


class Case(NamedTuple):
    name: str
    ours: Callable[[], object] | None
    command: str = ""
    equivalent: str = ""
    theirs: Callable[[], object] | None = None


def of_ratings(size: Size, rng: np.random.Generator) -> Iterator[Case]:
    steps = rng.integers(1, size.raters // 5, (size.items, 5), endpoint=True).cumsum(axis=1)
    rater = (rng.integers(size.raters, size=(size.items, 1)) + steps) % size.raters
    seen = rng.normal(size=(size.items, 1)) + rng.normal(0, 0.3, size.raters)[rater] + rng.normal(0, 0.8, rater.shape)
    columns = {"item": np.arange(size.items).repeat(5), "rater": rater.ravel(), "rating": (2.5 + seen).ravel()}
    table = pd.DataFrame(columns).round().astype(int)
    table["rating"] = table["rating"].clip(1, 4)
    table.to_csv("ratings.csv", index=False)

    def alpha() -> float:
        votes = table.groupby(["item", "rating"]).size().unstack(fill_value=0)
        return krippendorff.alpha(value_counts=votes.to_numpy(), level_of_measurement="ordinal")

    def mean(table: pd.DataFrame) -> pd.Series:
        return table.groupby("item")["rating"].mean()

    labels = "softlabels ratings.csv --out labels.csv --method"
    yield Case("agreement", lambda: mbtilib.agreement(table), "agreement ratings.csv", "krippendorff", alpha)
    yield Case("softlabels", lambda: mbtilib.softlabels(table, method="vote"), "", "groupby", lambda: mean(table))
    yield Case(
        "softlabels, from a CSV",
        lambda: mbtilib.softlabels("ratings.csv", method="vote"),
        f"{labels} vote",
        "read_csv, groupby",
        lambda: mean(pd.read_csv("ratings.csv")),
    )
    yield Case("paper_em", lambda: mbtilib.paper_em(table).table, f"{labels} paper")
    yield Case("dawid_skene", lambda: mbtilib.dawid_skene(table).table, f"{labels} dawid-skene")
    yield Case("graded_response", lambda: mbtilib.graded_response(table).table, f"{labels} graded")


def of_predictions(size: Size, rng: np.random.Generator) -> Iterator[Case]:
    truth = pd.DataFrame(rng.random((size.users, 4)), pd.RangeIndex(size.users, name="item"), TRAITS)
    corpus = truth.assign(text=[f"user {number}" for number in truth.index]).reset_index()
    guesses = {f"s{at}": (truth + rng.normal(0, 0.3, truth.shape)).clip(0, 1) for at in range(size.systems)}
    table = pd.concat(guesses, names=["system"]).rename_axis(columns="trait").stack().reset_index(name="prediction")
    corpus.to_csv("users.csv", index=False)
    table.to_csv("predictions.csv", index=False)
    errors = {name: (guess - truth) ** 2 for name, guess in guesses.items()}
    splits = mbtilib.split(corpus)

    def scored() -> list:
        return [sklearn.metrics.root_mean_squared_error(truth, guess) for guess in guesses.values()]

    def compared() -> list:
        return [scipy.stats.ttest_rel(a, b) for a, b in combinations(errors.values(), 2)]

    def calibrated() -> list:
        pairs = [(guess[[trait]], truth[trait]) for guess in guesses.values() for trait in TRAITS]
        return [cross_val_predict(LinearRegression(), x, y, cv=10) for x, y in pairs]

    def shuffled() -> list:
        return list(ShuffleSplit(10, test_size=0.25).split(corpus))

    files = "predictions.csv --corpus users.csv"
    yield Case("score", lambda: mbtilib.score(table, corpus), f"score {files}", "scikit-learn's RMSE", scored)
    yield Case("compare", lambda: mbtilib.compare(table, corpus), f"compare {files}", "ttest_rel", compared)
    yield Case("calibrate", lambda: mbtilib.calibrate(table, corpus), f"calibrate {files}", "scikit-learn", calibrated)
    yield Case("split", lambda: mbtilib.split(corpus), "split --corpus users.csv", "ShuffleSplit", shuffled)
    yield Case("balance", lambda: mbtilib.balance(splits, corpus))


def of_texts(size: Size, rng: np.random.Generator) -> Iterator[Case]:
    posts = np.array([post for own in datasets.users(simulated=True)["posts"] for post in own], dtype=object)
    each = round(300 / np.mean([len(post.split()) for post in posts]))
    texts = [" ".join(rng.choice(posts, each)) for _ in range(size.writers)]
    corpus = pd.DataFrame({"id": range(size.writers), "text": texts, "E/I": rng.random(size.writers)})
    corpus.to_csv("texts.csv", index=False)
    code = re.compile(r"\b[ei][sn][tf][jp]s?\b", re.IGNORECASE)

    def correlated() -> pd.Series:
        counts = CountVectorizer(ngram_range=(1, 3), max_features=2000).fit_transform(texts)
        return pd.DataFrame(counts.toarray()).corrwith(corpus["E/I"])

    def trained() -> list:
        words = TfidfVectorizer().fit_transform(texts)
        parts = ShuffleSplit(10, test_size=0.25).split(words)
        return [Ridge().fit(words[train], corpus["E/I"][train]).predict(words[test]) for train, test in parts]

    def read() -> pd.DataFrame:
        return pd.read_csv("texts.csv")

    yield Case("read_corpus", lambda: mbtilib.read_corpus("texts.csv"), "", "read_csv", read)
    yield Case(
        "audit", lambda: mbtilib.audit(corpus), "audit texts.csv", "one pattern", lambda: list(map(code.findall, texts))
    )
    yield Case("clean", lambda: mbtilib.clean(corpus), "audit texts.csv --clean cleaned.jsonl")
    yield Case("features", lambda: mbtilib.features(corpus), "features --corpus texts.csv", "scikit-learn", correlated)
    yield Case(
        "baseline", lambda: mbtilib.baseline(corpus), "baseline --corpus texts.csv --out run", "one ridge", trained
    )
    server = "--model none --base-url http://localhost/v1 --dry-run"  # which sends nothing
    options = {"model": "none", "base_url": "http://localhost/v1", "dry_run": True}
    yield Case(
        "evaluate, dry run", lambda: mbtilib.evaluate(corpus=corpus, **options), f"evaluate --corpus texts.csv {server}"
    )


def of_numbers(size: Size, rng: np.random.Generator) -> Iterator[Case]:
    a, b = rng.random((2, size.values))
    x, y = np.where(a > 0.5, "I", "E"), np.where(b > 0.5, "I", "E")
    few = a[:3000] - b[:3000]
    counts = pd.DataFrame({"count": rng.integers(50, size=size.values), "of": 50})
    skm = sklearn.metrics

    def bins(values: np.ndarray) -> np.ndarray:
        return np.floor(9 * values)

    def permuted() -> object:
        return scipy.stats.permutation_test([few], np.mean, permutation_type="samples", vectorized=True)

    def resampled() -> object:
        return scipy.stats.bootstrap([few], np.std, n_resamples=1000, method="percentile")

    pairs = {
        "metrics.rmse": (lambda: metrics.rmse(a, b), lambda: skm.root_mean_squared_error(a, b)),
        "metrics.mae": (lambda: metrics.mae(a, b), lambda: skm.mean_absolute_error(a, b)),
        "metrics.s_rmse": (lambda: metrics.s_rmse(a, b), lambda: skm.root_mean_squared_error(bins(a), bins(b))),
        "metrics.s_mae": (lambda: metrics.s_mae(a, b), lambda: skm.mean_absolute_error(bins(a), bins(b))),
        "metrics.accuracy": (lambda: metrics.accuracy(x, y), lambda: skm.accuracy_score(x, y)),
        "metrics.macro_f1": (lambda: metrics.macro_f1(x, y), lambda: skm.f1_score(x, y, average="macro")),
        "metrics.to_bins": (lambda: metrics.to_bins(a), lambda: pd.cut(a, 9, labels=False)),
        "metrics.constant": (lambda: metrics.constant(a), lambda: pd.Series(a).mean()),
        "metrics.majority": (lambda: metrics.majority(x), lambda: pd.Series(x).mode()),
        "stats.welch": (lambda: stats.welch(a, b), lambda: scipy.stats.ttest_ind(a, b, equal_var=False)),
        "stats.paired_t": (lambda: stats.paired_t(a, b), lambda: scipy.stats.ttest_rel(a, b)),
        "stats.permutation": (lambda: stats.permutation(few), permuted),
        "stats.bootstrap": (lambda: stats.bootstrap(np.std, few), resampled),
        "stats.binomial": (lambda: stats.binomial(60, 40, size.values), lambda: scipy.stats.binomtest(60, 100)),
        "stats.adjusted": (lambda: stats.adjusted(a), lambda: multipletests(a, method="holm")),
        "stats.with_share": (
            lambda: stats.with_share(counts, "count", "of"),
            lambda: proportion_confint(counts["count"], 50, method="wilson"),
        ),
    }
    for name, (ours, theirs) in pairs.items():
        yield Case(name, ours, "", "the usual library", theirs)
    yield Case("stats.power", lambda: stats.power(len(few), 0.3, 0.05))
    yield Case("stats.resolution", lambda: stats.resolution(a[:3000], users=len(few)))
    yield Case("metrics.confusion_matrices", lambda: metrics.confusion_matrices(0.6, 0.55, [size.writers // 2] * 2))


def of_exhibits(size: Size, rng: np.random.Generator) -> Iterator[Case]:
    table = pd.DataFrame({"system": [f"s{at}" for at in range(size.systems)], "value": 2 + rng.random(size.systems)})
    board = table.assign(trained=True, users=size.users, constant=2.8)

    def ours() -> None:
        plots.save(plots.leaderboard(board), "ours.pdf")
        plt.close()

    def theirs() -> None:
        table.plot.scatter("value", "system").figure.savefig("theirs.pdf", bbox_inches="tight")
        plt.close()

    yield Case("plots.leaderboard, plots.save", ours, "", "DataFrame.plot", theirs)
    yield Case("to_latex", lambda: mbtilib.to_latex(table, caption="A", label="a"), "", "Styler", table.style.to_latex)
    yield Case("datasets.tidy", lambda: datasets.tidy(simulated=True))
    yield Case("init", None, "init project")
    yield Case("--help", None, "--help")


def seconds(call: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < 3 and sum(times) < LONG_ENOUGH:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def in_the_shell(command: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "mbtilib", *command.split()], check=True, capture_output=True)
    return time.perf_counter() - start


def measured(case: Case, *, warm_up: bool) -> dict[str, float]:
    times = {}
    for column, call in {"Python": case.ours, "Equivalent": case.theirs}.items():
        if call:
            if warm_up:
                call()
            times[column] = seconds(call)
    if case.command:
        times["Shell"] = in_the_shell(case.command)
    return times


def in_milliseconds(seconds: float) -> str:
    return f"{float(f'{1000 * seconds:.2g}'):,g}"


def main(chosen: list[str]) -> None:
    rows: dict[str, dict] = {}
    for label, size in SIZES.items():
        for cases in of_ratings, of_predictions, of_texts, of_numbers, of_exhibits:
            with TemporaryDirectory() as folder, chdir(folder):
                for case in cases(size, np.random.default_rng(0)):
                    if not chosen or case.name.partition(",")[0] in chosen:
                        times = measured(case, warm_up=label == "small")
                        print(label, case.name, times, file=sys.stderr)
                        row = rows.setdefault(case.name, {"Work": case.name, "Equivalent": case.equivalent})
                        row |= {f"{column}, {label}": in_milliseconds(took) for column, took in times.items()}
    times = [f"{column}, {label}" for column in ("Python", "Shell", "Equivalent") for label in SIZES]
    table = pd.DataFrame(rows.values(), columns=["Work", *times, "Equivalent"]).fillna("")
    for row in [table.columns, ["---"] * len(table.columns), *table.to_numpy()]:
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    warnings.simplefilter("ignore", mbtilib.DataWarning)
    plt.switch_backend("agg")
    main(sys.argv[1:])
