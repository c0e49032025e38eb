"""For the notebook on the protocol: scores under each binning, and simulations that check the protocol itself."""

import warnings
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import scipy.stats
from sklearn.feature_selection import SelectKBest, r_regression
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mbtilib import metrics, stats
from mbtilib.baselines import learners, train
from mbtilib.baselines.learners import View
from mbtilib.core.stats import LEVEL, averaged_t, binomial, paired_t, welch
from mbtilib.errors import DataWarning
from mbtilib.scoring import compare
from mbtilib.scoring.matching import CONSTANT, MEAN
from mbtilib.scoring.measure import bin_errors
from mbtilib.scoring.score import Scores, score
from mbtilib.sources import partitions
from mbtilib.sources.corpus import Corpus, read_corpus
from mbtilib.sources.tables import Source

FIXED = "fixed systems"
NO_SIGNAL = "retrained, no signal"
EQUAL_SIGNAL = "retrained, equal signal"
NULLS = (FIXED, NO_SIGNAL, EQUAL_SIGNAL)
MOST_USERS = 500  # of a corpus, in the simulation of false alarms
BATCH = 100  # simulated pairs of systems that are held at once
SELECTED_TERMS = 300  # in the control that selects words before splitting
FEATURES = 20  # of a simulated system that is retrained
RIDGE_PENALTY = 3000  # of such a system


def by_binning(entries: pd.DataFrame) -> pd.DataFrame:
    """S-RMSE under each binning, with the paired test of squared errors in bins against the system `constant`.

    `entries` is from `mbtilib.score`. Only systems with partitions take part, so that all are scored alike.
    """
    entries = entries[entries["split"] > 0]
    rows = []
    for bins in metrics.BINNINGS:
        errors = bin_errors(entries["unit_truth"].to_numpy(), entries["unit_prediction"].to_numpy(), bins)
        squared = entries.assign(squared=errors**2).pivot_table("squared", "item", ["system", "trait", "split"])
        for system, traits in entries.groupby("system", sort=False)["trait"].unique().items():
            values = {trait: np.sqrt(squared[system, trait].mean()).mean() for trait in traits}
            leads = {trait: squared[system, trait] - squared[CONSTANT, trait] for trait in traits}
            values = {MEAN: np.mean(list(values.values())), **values}
            leads[MEAN] = pd.concat(leads).groupby("item").mean()
            for trait, value in values.items():
                test = compare.squared_error(leads[trait].to_numpy(), trained=True)
                rows.append((bins, trait, system, value, test.p_value))
    return pd.DataFrame(rows, columns=["bins", "trait", "system", "s_rmse", "p_value"])


def reruns(
    rounds: Sequence[int] = (2, 3, 5, 10, 20, 50), *, posts: int = 300, draws: int = 400, seed: int = 0
) -> pd.DataFrame:
    """Simulate how often each test calls two equally good systems different, when they are rerun on one set of posts.

    This is the design of the paper's Section 6.2.1. Each system is right on 73% of all posts. It finds its own posts
    hard, and mostly repeats itself when rerun. `draws` test sets are simulated for each number of `rounds`.
    """
    rng = np.random.default_rng(seed)
    bar = scipy.stats.norm.ppf(0.73)
    rows = []
    for n in rounds:
        for_both = 0.9 * rng.normal(size=(draws, 1, 1, posts))
        for_each = 0.4 * rng.normal(size=(draws, 2, 1, posts))
        right = [each + np.sqrt(0.03) * rng.normal(size=(2, n, posts)) < bar for each in for_both + for_each]
        a, b = np.swapaxes(right, 0, 1)  # each is draws by rounds by posts
        outcomes = {
            "t-test over reruns": welch(a.mean(axis=2), b.mean(axis=2)),
            "paired by post": paired_t(a.mean(axis=1) - b.mean(axis=1)),
            "binomial, one round": binomial((a > b)[:, 0].sum(axis=1), (a < b)[:, 0].sum(axis=1), posts),
        }
        rows += [(name, n, outcome.p_value) for name, outcome in outcomes.items()]
    return _rejections(pd.DataFrame(rows, columns=["test", "rounds", "p_value"]))


def false_alarms(splits: pd.DataFrame, *, draws: int = 1000, seed: int = 0) -> pd.DataFrame:
    """Simulate how often each test of `mbtilib.compare`, and two tempting shortcuts, rejects a true null.

    The first 500 users of `splits` are used. The two systems are equally good by symmetry. Retrained ones are ridge
    regressions on separate features, under a strong penalty, which is the hard case for a test over users.
    """
    parts = splits.pivot(index="item", columns="split", values="part").loc[splits["item"].unique()]
    tested = (parts == "test").to_numpy()[:MOST_USERS]
    rng = np.random.default_rng(seed)
    rows = []
    for null in NULLS:
        for start in range(0, draws, BATCH):
            truth, a, b = _simulated_pairs(null, min(BATCH, draws - start), tested, rng)
            right = np.where(tested, (a * truth > 0).astype(float) - (b * truth > 0), np.nan)
            error = np.where(tested, (a - truth) ** 2 - (b - truth) ** 2, np.nan)
            first = right[:, tested[:, 0], 0]
            outcomes = {
                "binomial": binomial((first == 1).sum(axis=1), (first == -1).sum(axis=1), first.shape[1]),
                "averaged t": averaged_t(right),
                compare.SQUARED: compare.squared_error(error, trained=null != FIXED),
                "shortcut: partitions as independent": paired_t(np.nanmean(error, axis=1)),
                "shortcut: all entries pooled": paired_t(error[:, tested]),
            }
            rows += [(null, name, outcome.p_value) for name, outcome in outcomes.items()]
    return _rejections(pd.DataFrame(rows, columns=["null", "test", "p_value"]))


def controls(corpus: Source | Corpus, splits: Source, *, seed: int = 0) -> tuple[Scores, pd.DataFrame]:
    """Shuffle the labels among the users, so that no text can predict them, and try all the same.

    Returns the baselines' scores, and the test correlation when 300 words are selected before or after splitting.
    """
    corpus = read_corpus(corpus)
    tests = partitions.read_partitions(splits, corpus)
    views = learners.text_views(corpus)
    scores = shuffled_control(corpus, tests, views, seed=seed)
    return scores, early_selection(views["tfidf-words"], corpus.soft, tests, seed=seed)


def shuffled_control(corpus: Corpus, tests: pd.DataFrame, views: Mapping[str, View], *, seed: int = 0) -> Scores:
    """The baselines' scores on shuffled labels."""
    noise = corpus.with_labels(_shuffled(corpus.soft, seed))
    with warnings.catch_warnings(action="ignore", category=DataWarning):  # by chance, some will look reversed
        return score(
            train.train_and_test(noise.soft, tests, views, seed=seed), noise, splits=partitions.to_table(tests)
        )


def early_selection(view: View, labels: pd.DataFrame, tests: pd.DataFrame, *, seed: int = 0) -> pd.DataFrame:
    """The test correlation with shuffled labels, when terms are selected on all users or on the training part."""
    values = (learners.Shared().fit_transform(view.values) > 0).astype(float)

    def selected(y: np.ndarray, seen: np.ndarray) -> np.ndarray:
        with np.errstate(invalid="ignore"):  # a term that every user has does not vary
            selector = SelectKBest(_r_squared, k=min(SELECTED_TERMS, values.shape[1])).fit(values[seen], y[seen])
        return selector.transform(values).toarray()

    rows = []
    for trait, column in _shuffled(labels, seed).items():
        known = column.notna().to_numpy()
        y = column.to_numpy()
        early = selected(y, known)
        for _, test in tests.items():
            training = known & ~test.to_numpy()
            new = known & test.to_numpy()
            selections = {"before splitting": early, "on the training part": selected(y, training)}
            for when, chosen in selections.items():
                model = make_pipeline(StandardScaler(), Ridge(100)).fit(chosen[training], y[training])
                rows.append((trait, when, np.corrcoef(model.predict(chosen[new]), y[new])[0, 1]))
    table = pd.DataFrame(rows, columns=["trait", "selected", "r"])
    return table.groupby(["trait", "selected"], sort=False)["r"].agg(r="mean", low="min", high="max").reset_index()


def _r_squared(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return r_regression(values, labels) ** 2


def _shuffled(labels: pd.DataFrame, seed: int) -> pd.DataFrame:
    return labels.sample(frac=1, random_state=seed + 1).set_axis(labels.index)


def _rejections(tests: pd.DataFrame) -> pd.DataFrame:
    """The share of p-values below the level, by every other column. A cell of `p_value` holds an array of them."""
    tests = tests.explode("p_value", ignore_index=True).astype({"p_value": float})
    keys = [tests[name] for name in tests.columns.drop("p_value")]
    counts = (tests["p_value"] < LEVEL).groupby(keys, sort=False).agg(rejected="sum", draws="size")
    return stats.with_share(counts.reset_index(), "rejected", "draws")


def _simulated_pairs(
    null: str, draws: int, tested: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The labels and two systems' predictions, which broadcast to draws by users by partitions."""
    users = len(tested)
    features = 1 if null == FIXED else FEATURES
    noise = rng.normal(size=(draws, users * (1 + 2 * features)))  # a row has the labels, then each system's features
    start_of_b = users * (1 + features)
    truth = noise[:, :users].reshape(draws, users, 1)
    a = noise[:, users:start_of_b].reshape(draws, users, features)
    b = noise[:, start_of_b:].reshape(draws, users, features)
    if null == FIXED:
        return truth, 0.3 * truth + 0.45 * a, 0.3 * truth + 0.45 * b
    signal = 0.1 * truth if null == EQUAL_SIGNAL else 0
    return truth, _retrained(a + signal, truth, tested), _retrained(b + signal, truth, tested)


def _retrained(x: np.ndarray, truth: np.ndarray, tested: np.ndarray) -> np.ndarray:
    """Ridge regression on each partition. A training part's sums are those of all users less those of the test part."""
    test_parts = (x[:, test] for test in tested.T)
    squares_of_tests = np.stack([part.mT @ part for part in test_parts], axis=1)
    squares_of_all = x.mT @ x + RIDGE_PENALTY * np.eye(FEATURES)
    squares = squares_of_all[:, None] - squares_of_tests  # draws by partitions by features by features
    products = (truth * ~tested).mT @ x  # draws by partitions by features
    coefficients = np.linalg.solve(squares, products[..., None])[..., 0]
    return x @ coefficients.mT
