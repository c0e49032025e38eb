"""Turning any system's raw scores into predictions on the labels' scale, without letting it see the answers."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from mbtilib.caller import progress_counter
from mbtilib.errors import InputError, check_known, warn
from mbtilib.scoring.matching import partitions_for, read_for
from mbtilib.scoring.measure import Target
from mbtilib.sources.columns import Names
from mbtilib.sources.corpus import Corpus, read_for_scoring
from mbtilib.sources.predictions import OK, SAMPLED, as_list
from mbtilib.sources.tables import Source

METHODS = ("linear", "isotonic")
FOLDS = 10
MIN_KNOWN = 3


def calibrate(
    predictions: Source | Iterable[Source],
    corpus: Source | Corpus | None = None,
    *,
    item: Names = None,
    prediction: Names = None,
    trait_column: str | None = None,
    no_header: bool = False,
    method: str = "linear",
    splits: Source | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Map raw scores on any scale to the labels' scale. No user's label has a say in that user's prediction.

    A system that scored every user is calibrated on each partition's training part. One that was trained has scores
    for test parts only, so each tenth of a test part is calibrated on the other nine.

    Parameters
    ----------
    predictions : path, DataFrame or list of them
        These are files, run folders or tables of raw scores, laid out as for `score`.
    corpus : path, DataFrame or Corpus, optional
        The scores are mapped to this corpus's labels. It needs no text, so the result of `softlabels` will do. The
        default is MbtiBench.
    item : str, optional
        This column of the predictions names the users, if the headings leave that open.
    prediction : str or list of str, optional
        These columns hold the predictions, as in `"y_pred"` or `"*_pred"`. Several for one trait are each a system.
    trait_column : str, optional
        This column of the predictions says which trait a row is about, if it is not headed `trait`.
    no_header : bool, default False
        If true, the first row of the predictions holds data, and their columns are named 1, 2, and so on.
    method : {"linear", "isotonic"}, default "linear"
        The map is a least-squares line, or scikit-learn's isotonic regression, which only keeps the scores' order.
    splits : path or DataFrame, optional
        These partitions into training and test users replace the run folder's or the standard ones.
    seed : int, default 0
        It seeds the division into tenths, and the partitions if they are made here.

    Returns
    -------
    DataFrame
        This is a predictions table for the test part of every partition. Each system's name gains `+calibrated`.

    Raises
    ------
    InputError
        The method is unknown, the predictions do not fit the corpus, or there are too few users or scores.

    Warns
    -----
    DataWarning
        A system has too few scores and is left out, or its scores fall as the labels rise.

    References
    ----------
    The partitions are those of Chin and Wright.

    Examples
    --------
    >>> labels = mbtilib.datasets.labels(simulated=True).pivot(index="item", columns="trait", values="soft_label")
    >>> corpus = mbtilib.datasets.users(simulated=True).join(labels, on="item")
    >>> raw = pd.DataFrame({"item": corpus["item"], "E/I": 1 + 8 * corpus["E/I"]})
    >>> bool(mbtilib.calibrate(raw, corpus)["prediction"].between(0, 1).all())
    True
    """
    check_known("method", method, METHODS)
    sources = as_list(predictions)
    as_read = read_for_scoring(corpus)
    columns = {"item": item, "prediction": prediction, "trait_column": trait_column}
    table, users = read_for(sources, as_read, raw=True, no_header=no_header, **columns)
    tests = partitions_for(table, sources, as_read, splits, seed)
    if tests.empty:
        raise InputError(f"{users.name} has too few users to split, so nothing can be calibrated.")
    targets = {trait: Target(users.soft[trait]) for trait in table["trait"].unique()}
    parts = []
    notes = []
    rounds = table.groupby(["system", "trait", "split", "repeat"], sort=False)
    count_one = progress_counter(rounds.ngroups, "Calibrating")
    for (system, trait, split, _), part in rounds:
        part = part.assign(truth=users.soft[trait].reindex(part["item"]).to_numpy()).sort_values("item")
        scores = part["prediction"].to_numpy(float)
        truth = part["truth"].to_numpy(float)
        mapped = []  # for each held-out set: its rows, its partition's number for each, and their calibrated values
        for number, test in _held_out(part["item"], split, tests, seed):
            known = ~test & ~np.isnan(scores) & ~np.isnan(truth)
            if known.sum() < MIN_KNOWN:
                notes.append(
                    f"{system} on {trait} has under {MIN_KNOWN} scores to calibrate on, and is left out there."
                )
            elif test.any():
                values = _mapped(scores[known], truth[known], np.nan_to_num(scores[test]), method)
                mapped.append((np.flatnonzero(test), np.full(len(values), number), values))
        if mapped:
            rows, numbers, values = zip(*mapped, strict=True)
            new = part.iloc[np.concatenate(rows)]
            on_the_scale = np.concatenate(values).clip(targets[trait].low, targets[trait].high)
            calibrated = new.assign(
                system=f"{system}+calibrated",
                split=np.concatenate(numbers),
                prediction=np.where(new["status"] == OK, on_the_scale, np.nan),
                labels="soft",
                trained=True,
            )
            parts.append(calibrated)
        if not split and part[["prediction", "truth"]].cov().iloc[0, 1] < -1e-12:
            notes.append(f"{system} on {trait}: scores fall as the labels rise, and calibration turns them round.")
        count_one()
    if not parts:
        raise InputError(f"No system has {MIN_KNOWN} scores to calibrate on. Rate more users.")
    for note in dict.fromkeys(notes):
        warn(note)
    return pd.concat(parts, ignore_index=True).drop(columns=["truth", SAMPLED])


def _held_out(items: pd.Series, split: int, tests: pd.DataFrame, seed: int) -> list[tuple[int, np.ndarray]]:
    """The sets of items to calibrate in turn, each as a partition's number and a mask. Split 0 has all the users."""
    if split == 0:
        return list(zip(tests, tests.to_numpy(bool)[tests.index.get_indexer(items)].T, strict=True))
    fold = np.random.default_rng(seed).permutation(len(items)) % FOLDS
    return [(split, fold == at) for at in range(FOLDS)]


def _mapped(scores: np.ndarray, truth: np.ndarray, new: np.ndarray, method: str) -> np.ndarray:
    """The `new` scores on the labels' scale, by a regression of `truth` on `scores`."""
    centred = scores - scores.mean()
    slope = centred @ (truth - truth.mean()) / (centred @ centred) if np.ptp(scores) else 0.0
    if method == "linear":
        return truth.mean() + slope * (new - scores.mean())

    from sklearn.isotonic import IsotonicRegression  # slow to import

    return IsotonicRegression(increasing=bool(slope >= 0), out_of_bounds="clip").fit(scores, truth).predict(new)
