"""Training the baselines on each partition, and writing their test predictions."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.preprocessing import StandardScaler

from mbtilib import metrics
from mbtilib.baselines import learners
from mbtilib.baselines.learners import View
from mbtilib.caller import option, progress, tell
from mbtilib.errors import InputError, warn
from mbtilib.scoring.splits import choose
from mbtilib.sources import partitions
from mbtilib.sources.corpus import Corpus, path_of, read_corpus, read_like
from mbtilib.sources.output import check_folder, to_csv, write_csv, write_text
from mbtilib.sources.ownership import check_outputs, first_bytes
from mbtilib.sources.predictions import FILE_NAME, OK, SETTINGS
from mbtilib.sources.tables import Source
from mbtilib.text import counting, pretrained
from mbtilib.text.clean import clean

MIN_TRAINING = 5
SHARED_RUN = 12  # words in a row that mark a weak corpus's user as possibly one of the corpus's own
Extras = Mapping[str, Mapping[str, View]]  # by the name that each adds to the stack's


def baseline(
    corpus: Source | Corpus | None = None,
    *,
    out: str | Path | None = None,
    seed: int = 0,
    splits: Source | None = None,
    embeddings: bool = False,
    embedding_model: str | None = None,
    weak: Source | None = None,
    predict: Source | Corpus | None = None,
) -> pd.DataFrame:
    """Train the constant, TF-IDF, style and stacked baselines on each partition, and predict its test part.

    The constant predicts the mean label. The others are ridge regressions, each on one kind of features, and the
    stack is a weighted blend of those. Four-letter types in the text, such as INFP, are masked first.

    Parameters
    ----------
    corpus : path, DataFrame or Corpus, optional
        This is the labelled corpus to learn from. The default is MbtiBench.
    out : str or Path, optional
        The predictions and the partitions are written to this folder.
    seed : int, default 0
        It seeds the partitions and the order of training.
    splits : path or DataFrame, optional
        These partitions into training and test users replace the standard ones.
    embeddings : bool, default False
        If true, sentence embeddings from MiniLM are added. That needs the `ml` extra.
    embedding_model : str, optional
        The embeddings are taken from this model or folder instead.
    weak : path or DataFrame, optional
        This is a raw corpus with self-reported labels. It is cleaned, and models trained on it give further features.
    predict : path, DataFrame or Corpus, optional
        This is another corpus, which needs no labels. The baselines are then trained on all of `corpus`, and predict
        this one's users, with no partitions.

    Returns
    -------
    DataFrame
        This is a predictions table on the labels' scale: `system`, `item`, `trait`, `prediction`, `status` and `split`.
        With `predict`, the column `trained` takes the place of `split`.

    Raises
    ------
    InputError
        The corpus has no labels or too few users, both `predict` and `splits` are given, or writing to `out` would
        replace an input or another program's file.

    Warns
    -----
    DataWarning
        Users are left out because their text is also in the other corpus.

    See Also
    --------
    score : Score the predictions.

    References
    ----------
    The systems are this study's, and the protocol is Chin and Wright's.

    Examples
    --------
    >>> labels = mbtilib.datasets.labels(simulated=True).pivot(index="item", columns="trait", values="soft_label")
    >>> corpus = mbtilib.datasets.users(simulated=True).join(labels, on="item")
    >>> mbtilib.baseline(corpus, splits=mbtilib.split(corpus).query("split == 1"))["system"].unique().tolist()
    ['constant', 'tfidf-words', 'tfidf-chars', 'style', 'guide', 'stack', 'stack+traits']
    """
    folder = None if out is None else Path(out)
    users = read_corpus(corpus).need_text()
    users.need_labels()
    counting.check_size(users)
    if predict is not None and splits is not None:
        raise InputError(
            f"Give either {option('predict')} or {option('splits')}. With {option('predict')}, all of "
            f"{option('corpus')} is for training."
        )
    if predict is None:
        target = None
        everyone = users
        tests = choose(users, splits, seed=seed)
    else:
        target = read_like(predict, users)
        everyone, tests = _joined(users, target)
    if folder:
        inputs = [path_of(users), path_of(weak), path_of(predict)]
        _check_out(folder, tests if target is None else None, inputs)
    extras = {}
    raw = None if weak is None else read_like(weak, users)
    model = embedding_model or (pretrained.EMBEDDING_MODEL if embeddings else None)
    if model:
        extras["embeddings"] = learners.embedding_views(everyone, model)
    tell(f"Counting words, n-grams and style for {len(everyone.users):,} users")
    views = learners.text_views(everyone)
    if raw:
        extras["weak"] = {"weak": _weak_view(raw, everyone, views, seed)}
    tell(f"Training on {len(tests.columns)} {'partitions' if len(tests.columns) > 1 else 'partition'}")
    table = train_and_test(everyone.soft, tests, views, extras, seed=seed)
    if target is not None:
        ids = pd.Series(target.users.index, tests.index[tests[1]])
        table = table.assign(item=table["item"].map(ids)).drop(columns="split").assign(trained=True)
    if folder:
        settings = {
            "corpus": users.name,
            "corpus_sha256": hashlib.sha256(users.to_jsonl().encode()).hexdigest(),
            "seed": str(seed),
            "embedding_model": model or "",
            "weak": raw.name if raw else "",
            "mbtilib": version("mbtilib"),
            "scikit-learn": version("scikit-learn"),
        }
        settings |= (target or users).recorded_id
        if target is None:
            write_csv(folder / partitions.FILE_NAME, partitions.to_table(tests))
        else:
            settings["predict"] = target.name
        write_csv(folder / FILE_NAME, table)
        write_text(folder / SETTINGS, json.dumps(settings, indent=1))
    return table


def train_and_test(
    labels: pd.DataFrame, tests: pd.DataFrame, views: Mapping[str, View], extras: Extras | None = None, *, seed: int = 0
) -> pd.DataFrame:
    """The predictions table. Traits that are labelled for the same users are learnt together."""
    together = _labelled_alike(labels)
    order = _shuffled_rows(labels.index, seed)
    tables = []
    for split, test in progress(list(tests.items()), "  Partitions"):
        for traits in together:
            labelled = labels[traits[0]].notna()
            is_training = (labelled & ~test).to_numpy()
            train = order[is_training[order]]
            new = np.flatnonzero(labelled & test)
            if len(train) < MIN_TRAINING:
                raise InputError(
                    f"Split {split} has {len(train)} training users with a label on {traits[0]}; it needs "
                    f"{MIN_TRAINING}."
                )
            if not len(new):
                continue
            known = labels[traits].to_numpy()[train]
            scaler = StandardScaler().fit(known)
            found = dict(_systems(views, extras or {}, train, scaler.transform(known), new))
            values = scaler.inverse_transform(np.vstack(list(found.values())))
            values = values.clip(known.min(axis=0), known.max(axis=0)).round(10)
            rows = pd.MultiIndex.from_product([found, traits, labels.index[new]], names=["system", "trait", "item"])
            in_order = values.reshape(len(found), len(new), len(traits)).transpose(0, 2, 1).ravel()
            tables.append(rows.to_frame(index=False).assign(prediction=in_order, status=OK, split=split))
    table = pd.concat(tables, ignore_index=True)[["system", "item", "trait", "prediction", "status", "split"]]
    system_numbers, _ = pd.factorize(table["system"])
    return table.iloc[system_numbers.argsort(kind="stable")].reset_index(drop=True)


def _labelled_alike(labels: pd.DataFrame) -> list[list[str]]:
    """The traits that have any labels, in groups that are labelled for the same users."""
    by_users: dict[bytes, list[str]] = {}
    for trait, values in labels.dropna(axis=1, how="all").items():
        by_users.setdefault(values.notna().to_numpy().tobytes(), []).append(trait)
    return list(by_users.values())


def _shuffled_rows(ids: pd.Index, seed: int) -> np.ndarray:
    """The users' positions in a random order, which depends on their ids and not on their order in the file."""
    return ids.argsort()[np.random.default_rng(seed).permutation(len(ids))]


def _systems(
    views: Mapping[str, View], extras: Extras, train: np.ndarray, labels: np.ndarray, new: np.ndarray
) -> Iterator[tuple[str, np.ndarray]]:
    """Each system's standardised predictions for the rows `new`, whose labels are not passed in."""
    yield "constant", np.tile([metrics.constant(trait) for trait in labels.T], (len(new), 1))
    fits = []
    name = "stack"
    for suffix, added in {"traits": views, **extras}.items():
        for system, view in added.items():
            fits.append(learners.ridge(view, train, labels, new))
            yield system, fits[-1].new
        blend = learners.stack(fits, labels)
        if name == "stack":
            yield name, blend.new
        name += f"+{suffix}"
        yield name, learners.across_traits(blend, labels).new


def _joined(training: Corpus, target: Corpus) -> tuple[Corpus, pd.DataFrame]:
    """Both as one corpus with one partition. The target's labels are not passed on; a blank stands in for them."""
    counting.check_size(target)
    seen = counting.text_keys(training).isin(counting.text_keys(target))
    if seen.any():
        warn(f"{seen.sum():,} users of {training.name} have the same text as one in {target.name}, and are left out.")
    parts = [training.users.loc[~seen, ["posts"]], target.users[["posts"]]]
    blank = pd.DataFrame(0.0, target.users.index, training.soft.dropna(axis=1, how="all").columns)
    users = pd.concat(parts, ignore_index=True)
    soft = pd.concat([training.soft[~seen], blank], ignore_index=True)
    return Corpus(training.name, users, soft), pd.DataFrame({1: users.index >= (~seen).sum()})


def _weak_view(raw: Corpus, corpus: Corpus, views: Mapping[str, View], seed: int) -> View:
    """What models that were trained on the other corpus alone say of each user."""
    raw.need_labels()
    counting.check_size(raw)
    runs: set[int] = set()
    for posts in corpus.users["posts"]:
        runs.update(_hashed_runs(posts))
    shared = raw.users["posts"].map(lambda posts: not runs.isdisjoint(_hashed_runs(posts)))
    shared |= counting.text_keys(raw).isin(counting.text_keys(corpus))
    if shared.any():
        warn(f"{shared.sum():,} users of {raw.name} share text with {corpus.name}, and are left out.")
    soft = raw.soft[~shared].dropna(axis=1, how="all").dropna()
    cleaned = clean(raw.subset(soft.index)).corpus if len(soft) else None
    if cleaned is None or len(cleaned.users) < MIN_TRAINING:
        raise InputError(f"{raw.name} needs {MIN_TRAINING} labelled users of its own who are left after cleaning.")
    train = _shuffled_rows(cleaned.users.index, seed)
    labels = StandardScaler().fit_transform(soft.loc[cleaned.users.index].to_numpy()[train])
    taught = learners.text_views(cleaned)
    opinions = [
        learners.ridge(taught[name], train, labels, views[name]).new for name in ("tfidf-words", "tfidf-chars", "style")
    ]
    return View(np.hstack(opinions), [StandardScaler()])


def _hashed_runs(posts: Sequence[str]) -> Iterator[int]:
    return map(hash, counting.ngrams(posts, [SHARED_RUN]))


def _check_out(folder: Path, tests: pd.DataFrame | None, inputs: list) -> None:
    check_folder(folder)
    elsewhere = f"Choose another folder for {option('out')}."
    if any(folder.glob("*.sqlite")):
        raise InputError(f"{folder} holds a model's run, whose predictions would be replaced. {elsewhere}")
    splits = folder / partitions.FILE_NAME
    if tests is None and splits.exists():
        raise InputError(f"{folder} holds partitions, which would not fit these predictions. {elsewhere}")
    settings = first_bytes(folder / SETTINGS)
    has_run = '"corpus_sha256"' in settings

    def is_ours(path: Path) -> bool:
        if path != splits:
            return has_run
        is_same = path.is_file() and path.read_bytes() == to_csv(partitions.to_table(tests)).encode()
        return is_same or (has_run and '"predict"' not in settings)

    check_outputs([folder / FILE_NAME, folder / SETTINGS, splits], inputs, is_ours)
