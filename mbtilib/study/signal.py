"""Whether there is signal in the text: a lead over the constant, a permutation test, and simulated raters."""

import numpy as np
import pandas as pd
import scipy.stats

from mbtilib import stats
from mbtilib.baselines import learners
from mbtilib.core.bootstrap import estimated, interval
from mbtilib.scoring.averaging import average, measure_groups
from mbtilib.scoring.compare import RETRAINING
from mbtilib.scoring.matching import CONSTANT
from mbtilib.scoring.measure import METRICS, as_arrays
from mbtilib.sources import partitions
from mbtilib.sources.corpus import Corpus, read_corpus
from mbtilib.sources.tables import Source

PENALTY = 1.0  # of the ridge in the permutation test. It is fixed, so that no label has a say in it
STYLE_SHARES = {"irrelevant style": 1.0, "half style, half noise": 0.5, "noise": 0.0}  # of a simulated error's variance


def leads(entries: pd.DataFrame, system: str, *, seed: int = 0) -> pd.DataFrame:
    """A trained system's scores minus those of the system `constant`, from the `.entries` of `mbtilib.score`.

    The index names the metric. Each lead is averaged over the traits and partitions. Its 95% interval resamples the
    users in pairs, and is then doubled to allow for the luck of training, as in `mbtilib.compare`.
    """
    entries = entries[entries["system"].isin([system, CONSTANT])]
    places, users = pd.factorize(entries["item"], sort=True)
    arrays = as_arrays(entries) | {"user": places}
    groups = entries.groupby(["system", "trait", "split"]).indices

    def mean_scores(name: str, weights: np.ndarray) -> np.ndarray:
        return average(measure_groups(arrays, [rows for key, rows in groups.items() if key[0] == name], weights))

    def difference(weights: np.ndarray) -> pd.DataFrame:
        weights = np.asfortranarray(weights)  # so that a user's column is quick to pick out
        lead = pd.DataFrame(mean_scores(system, weights) - mean_scores(CONSTANT, weights), columns=METRICS)
        return lead["regression"][["z_rmse"]].join(lead["paper"])

    table = estimated(difference, len(users), seed=seed)
    widened = (table.sub(table["estimate"], axis=0) * np.sqrt(RETRAINING)).add(table["estimate"], axis=0)
    return widened.rename_axis("metric")


def any_signal(corpus: Source | Corpus, splits: Source, *, permutations: int = 999, seed: int = 0) -> pd.DataFrame:
    """Test whether the text says anything of the labels, by training again on shuffled labels.

    The model is a ridge regression on TF-IDF of characters, with a fixed penalty, on the first four partitions and at
    most 1,000 training users. Labels are shuffled within each source, so knowing the source is no signal. `r` is the
    mean test correlation, and `null_low` to `null_high` holds 95% of those under shuffling. No p-value can be below
    1 / (permutations + 1).
    """
    corpus = read_corpus(corpus)
    tests = partitions.read_partitions(splits, corpus).iloc[:, :4]
    view = learners.text_views(corpus)["tfidf-chars"]
    rng = np.random.default_rng(seed)
    smoothers: dict[tuple[bytes, int], tuple[np.ndarray, np.ndarray, np.ndarray]] = {}
    rows = []
    for trait, labels in corpus.soft.dropna(axis=1, how="all").items():
        labelled = labels.notna().to_numpy()
        shuffles = np.tile(labels.to_numpy()[:, None], permutations + 1)  # the first column stays as it is
        for source in corpus.sources.unique():
            members = np.flatnonzero(labelled & (corpus.sources == source))
            shuffles[members, 1:] = rng.permuted(shuffles[members, 1:], axis=0)
        correlations = []
        for split, test in tests.items():
            key = labelled.tobytes(), split  # traits that are labelled for the same users share their smoothers
            if key not in smoothers:
                known = rng.permutation(np.flatnonzero(labelled & ~test))[: learners.TUNING_USERS]
                new = np.flatnonzero(labelled & test)
                smoothers[key] = known, new, _smoother(view, known, new)
            known, new, weights = smoothers[key]
            predicted = weights @ (shuffles[known] - shuffles[known].mean(axis=0))
            correlations.append(pd.Series(scipy.stats.pearsonr(predicted, shuffles[new]).statistic))
        r = pd.DataFrame(correlations).fillna(0).mean()
        null = interval(r[1:].to_frame()).iloc[0]
        rows.append((trait, r[0], null["low"], null["high"], (r >= r[0]).mean()))
    table = pd.DataFrame(rows, columns=["trait", "r", "null_low", "null_high", "p_value"])
    return table.assign(p_holm=stats.adjusted(table["p_value"]))


def siding_with_raters(
    corpus: Corpus, splits: Source, own: pd.DataFrame, *, draws: int = 500, seed: int = 0
) -> pd.DataFrame:
    """How often a ridge sides with labels that overrule the letters `own`: real labels, and wrong simulated ones."""
    tests = partitions.read_partitions(splits, corpus)
    views = learners.text_views(corpus)
    weights = _summed_predictions(views["tfidf-chars"], tests)
    # Labels and letters are centred, so that a sign says which pole is meant. Both are users by traits.
    real = corpus.soft.to_numpy() - 0.5
    signs = 2 * own.loc[corpus.soft.index, corpus.soft.columns].to_numpy() - 1
    overruled = (real > 0) != (signs > 0)
    predicted = weights @ real
    sided = overruled & ((predicted > 0) == (real > 0))
    found = stats.bootstrap(lambda hits, of: hits.sum() / of.sum(), sided.sum(axis=1), overruled.sum(axis=1), seed=seed)
    rows = [{"labels": "real", **found}]

    style = np.nan_to_num(scipy.stats.zscore(views["style"].values))
    rng = np.random.default_rng(seed)
    for name, style_share in STYLE_SHARES.items():
        hits = np.zeros(draws)
        for trait in range(real.shape[1]):
            sign = signs[:, [trait]]
            error = _raters_errors(style, sign, style_share, draws, rng)
            # Each draw is shifted until as many letters are overruled as really were.
            judged = error - sign * np.quantile(sign * error, overruled[:, trait].mean(), axis=0)
            # The simulated labels lie as far from the middle as the real ones, in the order of the judgements.
            ranks = abs(judged).argsort(axis=0).argsort(axis=0)
            simulated = np.sign(judged) * np.sort(abs(real[:, trait]))[ranks]
            is_overruled = judged * sign < 0
            sides_with_raters = (weights @ simulated) * judged > 0
            hits += (is_overruled & sides_with_raters).sum(axis=0)
        shares = hits / overruled.sum()
        p_value = (1 + (hits >= sided.sum()).sum()) / (1 + draws)
        limits = interval(pd.DataFrame(shares)).iloc[0]
        rows.append({"labels": name, "estimate": shares.mean(), **limits, "p_value": p_value})
    return pd.DataFrame(rows)


def _summed_predictions(view: learners.View, tests: pd.DataFrame) -> np.ndarray:
    """The weights that turn any labels into each user's test predictions, summed over the partitions."""
    weights = np.zeros((len(tests), len(tests)))
    for test in tests.to_numpy().T:
        known = np.flatnonzero(~test)
        new = np.flatnonzero(test)
        smoother = _smoother(view, known, new)
        intercept = (1 - smoother.sum(axis=1, keepdims=True)) / len(known)
        weights[np.ix_(new, known)] += smoother + intercept
    return weights


def _raters_errors(
    style: np.ndarray, sign: np.ndarray, style_share: float, draws: int, rng: np.random.Generator
) -> np.ndarray:
    """Simulated errors, as users by draws. A random mix of the style features gives this share of their variance."""
    mix = pd.DataFrame(style @ rng.normal(size=(style.shape[1], draws)))
    mix -= mix.groupby(sign[:, 0]).transform("mean")  # so that it is unrelated to the user's own letter
    from_style = scipy.stats.zscore(mix.to_numpy())
    noise = rng.normal(size=mix.shape)
    return style_share**0.5 * from_style + (1 - style_share) ** 0.5 * noise


def _smoother(view: learners.View, known: np.ndarray, new: np.ndarray) -> np.ndarray:
    """The weights with which ridge turns any training labels into test predictions."""
    kernel, crossed = learners.inner_products(view, known, new)
    return np.linalg.solve(kernel + PENALTY * np.eye(len(known)), crossed.T).T
