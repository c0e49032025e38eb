"""Which words, n-grams and style categories go with each trait (Chin and Wright, Section 2.1)."""

from collections import Counter
from collections.abc import Container, Sequence
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse, stats
from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction.text import CountVectorizer

from mbtilib.caller import option
from mbtilib.errors import InputError
from mbtilib.sources.corpus import Corpus, read_corpus
from mbtilib.sources.dictionary import read_dictionary
from mbtilib.sources.tables import Source
from mbtilib.stats import adjusted
from mbtilib.text import counting

COMBINED = "combined"
MIN_USERS = 5
MIN_USERS_IN_A_CORPUS = 3
COLLINEAR = 0.8
MOST = 5000
MAX_CORPORA = 50
STRONGEST = 8  # features of each trait


def features(
    corpora: Source | Corpus | list[Source | Corpus] | None = None,
    *,
    dictionary: str | Path | None = None,
    most: int = 1000,
) -> pd.DataFrame:
    """Correlate words, n-grams and style categories with each trait, in each corpus and combined.

    A feature is a word, an n-gram (a run of two or three words) or a category such as hedges. Its frequency in each
    user's posts is correlated with the users' labels.

    Parameters
    ----------
    corpora : str, path, pandas.DataFrame or Corpus, or a list of these, optional
        The labelled corpora. If there is only one, each of its sources counts as a corpus. The default is MbtiBench.
    dictionary : str or path, optional
        A file of further categories, in LIWC's .dic format.
    most : int, default 1000
        How many words to test, and how many n-grams, from 0 to 5,000. Those that most users use are taken.

    Returns
    -------
    pandas.DataFrame
        A row for each `trait`, `corpus` and `feature`. It has the feature's `kind`, how many `users` use it out of
        `n`, its `mean_frequency` per 100 words, Pearson's `r` with its 95% interval from `low` to `high`, the
        `p_value`, and `p_fdr`, which is adjusted for the false discovery rate. Features that correlate with each other
        at 0.8 or more share a `group`.

        With several corpora, rows whose corpus is `combined` pool Fisher's z over the corpora that use the feature.
        `absent_from` and `rare_in` name the others, and `p_differs` tests whether the corpora disagree.

    Raises
    ------
    InputError
        If a corpus or the dictionary cannot be read, a corpus has no labels, there are fewer than 5 users or more than
        50 corpora, or `most` is out of range.

    Notes
    -----
    The method is that of Section 2.1 of Chin and Wright.

    Examples
    --------
    >>> labels = mbtilib.datasets.labels(simulated=True).pivot(index="item", columns="trait", values="soft_label")
    >>> corpus = mbtilib.datasets.users(simulated=True).join(labels, on="item")
    >>> mbtilib.features(corpus, most=10)["corpus"].unique().tolist()
    ['combined', 'simulated-a', 'simulated-b', 'simulated-c']
    """
    if not 0 <= most <= MOST:
        raise InputError(f"{option('most')} must be from 0 to {MOST:,}.")
    entries = read_dictionary(dictionary) if dictionary else {}
    given = list(corpora) if isinstance(corpora, list | tuple) else [corpora]
    corpus, origin = _pooled([read_corpus(each).need_text() for each in given or [None]])
    rates, names = _rates(corpus, entries, most)
    names["group"] = _groups(rates, names["feature"])
    tables = []
    for trait, labels in corpus.soft.items():
        parts = {}
        for name in origin[labels.notna()].unique():
            rows = np.flatnonzero(labels.notna() & (origin == name))
            parts[name] = _correlations(rates[rows], labels.to_numpy()[rows])
        if len(parts) > 1:
            parts = {COMBINED: _combined(parts), **parts}
        for name, part in parts.items():
            table = names.assign(trait=trait, corpus=name).join(part).assign(p_fdr=adjusted(part["p_value"], "fdr_bh"))
            tables.append(table.sort_values("p_value", kind="stable", key=_rounded_log))
    first = ["trait", "corpus", "feature", "kind", "users", "mean_frequency", "r", "low", "high", "p_value", "p_fdr"]
    table = pd.concat(tables, ignore_index=True)
    return table[first + [column for column in table if column not in first]]


def _rounded_log(p_values: pd.Series) -> pd.Series:
    """To sort by, so that p-values which differ only by rounding error keep their order."""
    return np.log(p_values.clip(1e-300)).round(6)


def strongest(table: pd.DataFrame) -> pd.DataFrame:
    """Each trait's features with the lowest p, from the combined rows if there are any."""
    main = table["corpus"] == table.groupby("trait")["corpus"].transform("first")
    return table[main].dropna(subset="r").groupby("trait", sort=False).head(STRONGEST).reset_index(drop=True)


def groups(table: pd.DataFrame) -> pd.DataFrame:
    """List the groups of features that correlate strongly with each other, largest first.

    Parameters
    ----------
    table : pandas.DataFrame
        A result of `mbtilib.features`.

    Returns
    -------
    pandas.DataFrame
        A row for each `group`, with its `size` and its `members`.

    Notes
    -----
    Grouping collinear features follows Section 2.1 of Chin and Wright.

    Examples
    --------
    >>> table = pd.DataFrame({"feature": ["san", "francisco"], "kind": "word", "group": "san"})
    >>> mbtilib.text.features.groups(table)["members"].tolist()
    ['francisco, san']
    """
    members = table[table["group"] != ""].drop_duplicates(["feature", "kind"]).sort_values(["feature", "kind"])
    suffixes = members["kind"].map({"style": " (style)", "dictionary": " (dictionary)"}).fillna("")
    named = (members["feature"] + suffixes).groupby(members["group"])
    listed = pd.DataFrame({"size": named.size(), "members": named.agg(", ".join)})
    return listed.sort_values("size", ascending=False, kind="stable").reset_index()


def _pooled(corpora: list[Corpus]) -> tuple[Corpus, pd.Series]:
    """All the users as one corpus, and the corpus or source that each comes from."""
    for each in corpora:
        each.need_labels()
    names = [each.name for each in corpora]
    names = [name if names.count(name) == 1 else f"{at}:{name}" for at, name in enumerate(names, start=1)]
    origins = np.repeat(names, [len(each.users) for each in corpora]).tolist()
    if len(corpora) == 1:
        origins = corpora[0].sources.replace({"": "no source", COMBINED: f"source {COMBINED}"}).tolist()
    users = pd.concat([each.users[["posts"]] for each in corpora], ignore_index=True)
    pooled = Corpus(names[0], users, pd.concat([each.soft for each in corpora], ignore_index=True))
    counting.check_size(pooled)
    if len(users) < MIN_USERS or len(set(origins)) > MAX_CORPORA:
        raise InputError(f"Features need at least {MIN_USERS} users, from at most {MAX_CORPORA} corpora or sources.")
    return pooled, pd.Series(origins)


def _rates(corpus: Corpus, dictionary: dict[str, list[str]], most: int) -> tuple[sparse.csr_array, pd.DataFrame]:
    tables = {"style": counting.style(corpus)}
    if dictionary:
        tables["dictionary"] = counting.categories(corpus, dictionary)
    blocks = [sparse.csr_array(table.to_numpy()) for table in tables.values()]
    names = []
    for kind, table in tables.items():
        names += [(feature, kind) for feature in table]
    if chosen := _common(corpus.users["posts"].tolist(), most):
        counter = CountVectorizer(analyzer=partial(counting.ngrams, sizes=(1, 2, 3)), vocabulary=chosen)
        counts = counter.transform(corpus.users["posts"])
        blocks.append(sparse.diags_array(100 / counting.lengths(corpus).to_numpy()) @ counts)
        names += [(gram, "n-gram" if " " in gram else "word") for gram in chosen]
    return sparse.csr_array(sparse.hstack(blocks)), pd.DataFrame(names, columns=["feature", "kind"])


def _common(users: Sequence[Sequence[str]], most: int) -> list[str]:
    """The words, then the n-grams, that most users use. An n-gram is counted only if its start is common enough."""
    words = _users_by_gram(users, 1, starts=())
    pairs = _users_by_gram(users, 2, starts=words)
    triples = _users_by_gram(users, 3, starts=set(_most_used(pairs, most)))
    return _most_used(words, most) + _most_used(pairs | triples, most)


def _users_by_gram(users: Sequence[Sequence[str]], size: int, starts: Container[str]) -> dict[str, int]:
    """How many users use each run of `size` words, if enough do. Without its last word, a run must be in `starts`."""
    counts = Counter[str]()
    for posts in users:
        grams = set(counting.ngrams(posts, [size]))
        if size > 1:
            grams = {gram for gram in grams if gram.rpartition(" ")[0] in starts}
        counts.update(grams)
    return {gram: count for gram, count in counts.items() if count >= MIN_USERS}


def _most_used(users_by_gram: dict[str, int], most: int) -> list[str]:
    return sorted(users_by_gram, key=lambda gram: (-users_by_gram[gram], gram))[:most]


def _correlations(rates: sparse.csr_array, labels: np.ndarray) -> pd.DataFrame:
    n = len(labels)
    means = rates.mean(axis=0)
    users = (rates > 0).sum(axis=0)
    spread = np.sqrt(np.maximum((rates**2).mean(axis=0) - means**2, 0))
    usable = (users >= MIN_USERS_IN_A_CORPUS) & (spread > 1e-6 * means) & (n > 3) & (np.ptp(labels) > 0)
    covariance = rates.T @ (labels - labels.mean()) / n
    r = (covariance / np.where(usable, spread * labels.std(), np.nan)).clip(-1 + 1e-15, 1 - 1e-15)
    p = 2 * stats.t.sf(np.abs(r) * np.sqrt(max(n - 2, 0) / (1 - r**2)), n - 2)
    table = pd.DataFrame({"users": users, "mean_frequency": means, "r": r, "p_value": p, "n": n})
    return table.assign(**_interval(np.arctanh(r), max(n - 3, 1)))


def _combined(parts: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Absence says nothing about a correlation, so such a corpus gets no weight, and is not counted as r = 0."""

    def by_corpus(column: str) -> pd.DataFrame:
        return pd.DataFrame({name: part[column] for name, part in parts.items()})

    r = by_corpus("r")
    users = by_corpus("users")
    n = by_corpus("n")
    means = by_corpus("mean_frequency")
    z = np.arctanh(r)
    weights = (n - 3).where(r.notna())
    total = weights.sum(axis=1, min_count=1)
    pooled = (z * weights).sum(axis=1) / total
    disagreement = (z.sub(pooled, axis=0) ** 2 * weights).sum(axis=1)  # Cochran's Q
    table = {
        "users": users.sum(axis=1),
        "mean_frequency": (means * n).sum(axis=1) / n.sum(axis=1),
        "r": np.tanh(pooled),
        "p_value": 2 * stats.norm.sf(np.abs(pooled) * np.sqrt(total)),
        "n": n.sum(axis=1),
        **_interval(pooled, total),
        "p_differs": stats.chi2.sf(disagreement, r.count(axis=1) - 1),
        "absent_from": _named_columns(users == 0),
        "rare_in": _named_columns((users > 0) & r.isna()),
    }
    return pd.DataFrame(table)


def _named_columns(where: pd.DataFrame) -> list[str]:
    """For each row, the names of the columns that are true in it."""
    names = list(where)
    return [", ".join(compress(names, row)) for row in where.to_numpy()]


def _interval(z: np.ndarray, weight: np.ndarray | int) -> dict[str, np.ndarray]:
    margin = stats.norm.ppf(0.975) / np.sqrt(weight)
    return {"low": np.tanh(z - margin), "high": np.tanh(z + margin)}


def _groups(rates: sparse.csr_array, names: pd.Series) -> list[str]:
    """Features joined by chains of strong correlation, each group named after the member that most users use."""
    n = rates.shape[0]
    means = rates.mean(axis=0)
    products = -np.outer(means.astype(np.float32), means.astype(np.float32) * n)
    for start in range(0, n, 1000):
        block = rates[start : start + 1000].toarray().astype(np.float32)
        products += block.T @ block
    squares = products.diagonal()
    varies = squares > 1e-4 * n * means**2
    norms = np.sqrt(np.where(varies, squares, np.inf))  # so a feature that does not vary correlates with none
    is_collinear = np.abs(products) / norms / norms[:, None] >= COLLINEAR
    _, group = connected_components(sparse.csr_array(is_collinear))
    users = pd.Series((rates > 0).sum(axis=0)).groupby(group)
    leaders = names[users.transform("idxmax")]
    has_company = users.transform("size").to_numpy() > 1
    return list(leaders.where(has_company, ""))
