"""The one scorer. A `Target` judges predictions entry by entry, and `measure` makes every metric of those entries."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Literal

import numpy as np
import pandas as pd

from mbtilib import metrics
from mbtilib.caller import option
from mbtilib.core.metrics import HARD_METRICS, Bins, auc, correlation_from, mean, mean_f1, pooled, products
from mbtilib.errors import InputError
from mbtilib.sources.cells import as_ends
from mbtilib.traits import DIMENSIONS, MIDPOINT

ScaleEnds = str | Sequence[float] | None
Unanswered = Literal["worst", "release"]  # how an entry with no answer is scored
UNANSWERED: tuple[Unanswered, ...] = ("worst", "release")
LOW, MEDIUM, HIGH = -1, 0, 1
VIEWS = ("poles", "two_class", "three_class")
CLASSES = {"two_class": {"low": LOW, "high": HIGH}, "three_class": {"low": LOW, "medium": MEDIUM, "high": HIGH}}
_IN_ONE_PRODUCT = 12  # tables; a larger matrix product is hardly quicker for each, and needs more memory
# Every metric as `(view, metric)`, in the order in which `measure` gives them.
METRICS = pd.MultiIndex.from_tuples(
    [
        ("two_class", "accuracy"),
        ("two_class", "precision_low"),
        ("two_class", "recall_low"),
        ("two_class", "precision_high"),
        ("two_class", "recall_high"),
        ("three_class", "accuracy"),
        ("three_class", "precision_low"),
        ("three_class", "recall_low"),
        ("three_class", "precision_medium"),
        ("three_class", "recall_medium"),
        ("three_class", "precision_high"),
        ("three_class", "recall_high"),
        ("regression", "z_rmse"),
        ("regression", "z_mae"),
        ("paper", "s_rmse"),
        ("paper", "s_mae"),
        ("paper", "rmse"),
        ("paper", "mae"),
        ("paper", "pole_accuracy"),
        ("paper", "macro_f1"),
        ("ranking", "pearson_r"),
        ("ranking", "auc"),
    ]
)


class Target:
    """One trait's labels by user, with their mean and SD, the ends of their scale, and where the poles meet.

    With no `scale`, it is 0 to 1 if the labels fit that, and otherwise their own range. `hard` gives the poles of an
    MBTI dimension as 0 and 1, where a corpus states them.
    """

    def __init__(self, labels: pd.Series, scale: ScaleEnds = None, hard: pd.Series | None = None) -> None:
        self.labels = labels.dropna()
        self.mean = metrics.constant(self.labels)
        self.sd = self.labels.std(ddof=0) or 1.0
        # A trait with two values has its classes already. Its mean would move the cut towards the commoner one.
        halves = (self.labels.min() + self.labels.max()) / 2 if self.labels.nunique() == 2 else self.mean
        self.middle = MIDPOINT if labels.name in DIMENSIONS else halves
        self._centres = {"poles": self.middle, "two_class": halves, "three_class": self.mean}
        self.low, self.high = _ends(self.labels, scale)
        self._true_classes = {view: self._classes(self.labels.to_numpy(), view) for view in VIEWS}
        if hard is not None and labels.name in DIMENSIONS:
            self._true_classes["poles"] = np.where(hard[self.labels.index] == 1, HIGH, LOW)

    def judge(
        self, items: pd.Series | pd.Index, predicted: np.ndarray, bins: Bins, unanswered: Unanswered = "worst"
    ) -> pd.DataFrame:
        """Errors and classes. A missing answer is never in the right class.

        By the rule `worst`, it counts as the end of the scale that is further from the label, so that any answer is at
        least as good. By the rule `release`, it counts as the scale's midpoint, and its pole is a class of its own.
        """
        places = self.labels.index.get_indexer(items)
        missing = np.isnan(predicted)
        midpoint = (self.low + self.high) / 2
        far_side = np.where(self.labels.to_numpy()[places] > midpoint, LOW, HIGH)
        stand_in = midpoint if unanswered == "release" else np.where(far_side == LOW, self.low, self.high)
        filled = np.where(missing, stand_in, predicted)
        classes = {}
        for view in VIEWS:
            true = self._true_classes[view][places]
            wrong = np.where(true == MEDIUM, far_side, -true)
            classes[view] = np.where(missing, wrong, self._classes(filled, view))
        if unanswered == "release":
            classes["poles"][missing] = MEDIUM
        return self._entries(places, filled, classes, bins, ~missing)

    def judge_constant(self, items: pd.Series | pd.Index, training: pd.Index, bins: Bins) -> pd.DataFrame:
        """The same for the baseline that knows the `training` users' labels: their mean, and their commonest class."""
        known = training.get_indexer(self.labels.index) >= 0
        if not known.any():
            known[:] = True
        guess = metrics.constant(self.labels.to_numpy()[known])
        classes = {
            view: np.full(len(items), metrics.majority(true[known])) for view, true in self._true_classes.items()
        }
        places = self.labels.index.get_indexer(items)
        return self._entries(places, np.full(len(items), guess), classes, bins, np.ones(len(items), bool))

    def _entries(
        self,
        places: np.ndarray,
        predicted: np.ndarray,
        classes: dict[str, np.ndarray],
        bins: Bins,
        answered: np.ndarray,
    ) -> pd.DataFrame:
        truth = self.labels.to_numpy()[places]
        unit_truth = (truth - self.low) / (self.high - self.low)
        unit_prediction = (predicted - self.low) / (self.high - self.low)
        # A mean of ratings often lies on the edge of a bin, and converting its scale must not move it into the bin
        # below. MBTI labels are never converted, and are binned exactly as in the release.
        nudge = 0 if self.labels.name in DIMENSIONS else 1e-12
        columns = {
            "truth": truth,
            "error": predicted - truth,
            "z_error": (predicted - truth) / self.sd,
            "unit_truth": unit_truth,
            "unit_prediction": unit_prediction,
            "unit_error": unit_prediction - unit_truth,
            "bin_error": bin_errors((unit_truth + nudge).clip(0, 1), unit_prediction + nudge, bins),
        }
        for view, said in classes.items():
            true = self._true_classes[view][places]
            columns |= {f"{view}_truth": true, f"{view}_predicted": said, f"{view}_correct": (true == said).astype(int)}
        return pd.DataFrame(columns | {"answered": answered.astype(int)}, copy=False)

    def _classes(self, values: np.ndarray, view: str) -> np.ndarray:
        """A value exactly on a cut is low when there are two classes, and medium when there are three."""
        z = ((values - self._centres[view]) / self.sd).round(12)
        if view == "three_class":
            return np.select([z > 1, z < -1], [HIGH, LOW], MEDIUM)
        return np.where(z > 0, HIGH, LOW)


def bin_errors(truth: np.ndarray, predicted: np.ndarray, bins: Bins) -> np.ndarray:
    """From values on the scale from 0 to 1. A prediction that overshoots the scale falls into its outermost bin."""
    return metrics.to_bins(predicted.clip(0, 1), bins) - metrics.to_bins(truth, bins)


def measure(entries: pd.DataFrame, weights: np.ndarray | None = None) -> pd.DataFrame:
    """Every metric, under the columns `METRICS`: one row, or one for each row of `weights` on the entries."""
    return pd.DataFrame(measure_arrays(as_arrays(entries), weights), columns=METRICS)


def as_arrays(entries: pd.DataFrame) -> dict[str, np.ndarray]:
    """The numeric columns. A bootstrap slices them thousands of times, which is slow in a DataFrame."""
    return {name: column.to_numpy() for name, column in entries.items() if column.dtype.kind in "if"}


def taken(entries: Mapping[str, np.ndarray], rows: np.ndarray) -> Mapping[str, np.ndarray]:
    return {name: column.take(rows) for name, column in entries.items()}


def measure_arrays(entries: Mapping[str, np.ndarray], weights: np.ndarray | None = None) -> np.ndarray:
    """The same as `measure`, with arrays in and out."""
    return next(measure_each([entries], np.ones((1, len(entries["truth"]))) if weights is None else weights))


def measure_each(tables: Iterable[Mapping[str, np.ndarray]], weights: np.ndarray) -> Iterator[np.ndarray]:
    """`measure_arrays` for several tables of entries on the same users, such as those of several systems.

    Most of the time goes into passes over the weights, so there are only three: for the errors, the classes and AUC.
    """
    sizes = weights.sum(axis=1)
    whole = weights.astype(np.min_scalar_type(int(sizes.max())))  # small integers are the quickest to add up
    counts = whole if np.array_equal(whole, weights) else weights
    remaining = iter(tables)
    while together := list(islice(remaining, _IN_ONE_PRODUCT)):
        terms = np.array([term for entries in together for term in _terms(entries)])
        with np.errstate(invalid="ignore"):  # a resample may hold none of these users
            means = terms @ weights.T / sizes
        for entries, own in zip(together, np.split(means, len(together)), strict=True):
            yield _metrics(entries, own, counts)


def _terms(entries: Mapping[str, np.ndarray]) -> list[np.ndarray]:
    """The numbers whose means over the users give the errors and the correlation."""
    in_bins, in_units = entries["bin_error"], entries["unit_error"]
    losses = [in_bins**2, np.abs(in_bins), in_units**2, np.abs(in_units)]
    return losses + products(entries["unit_truth"], entries["unit_prediction"])


def _metrics(entries: Mapping[str, np.ndarray], means: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Resamples by `METRICS`. `means` has a row for each of the `_terms`."""
    kinds, totals = _kinds(entries, weights)
    s_rmse, s_mae, rmse, mae, moments = np.sqrt(means[0]), means[1], np.sqrt(means[2]), means[3], means[4:]
    scale_in_sds = np.abs(entries["z_error"]).max() / (np.abs(entries["unit_error"]).max() or 1)
    poles = entries["poles_truth"]
    order = np.where(entries["answered"], entries["unit_prediction"], -poles * np.inf)  # no answer loses every pair
    found = []
    with np.errstate(invalid="ignore"):  # a class that is never predicted has no precision
        for view, named in CLASSES.items():
            found += _shares(kinds[f"{view}_truth"], kinds[f"{view}_predicted"], list(named.values()), totals)
        found += [rmse * scale_in_sds, mae * scale_in_sds, s_rmse, s_mae, rmse, mae]
        true, said = kinds["poles_truth"], kinds["poles_predicted"]
        found += [mean(true == said, totals), mean_f1(true, said, totals)]
        found += [correlation_from(moments), auc(poles == HIGH, order, weights)]
    return np.array(found).T


def _kinds(entries: Mapping[str, np.ndarray], weights: np.ndarray) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The few combinations of true and predicted classes that occur, and each one's weight in each resample."""
    names = [f"{view}_{side}" for view in VIEWS for side in ("truth", "predicted")]
    shape = [HIGH - LOW + 1] * len(names)
    codes = np.ravel_multi_index([entries[name] - LOW for name in names], shape)
    present = np.flatnonzero(np.bincount(codes))
    kinds = dict(zip(names, np.array(np.unravel_index(present, shape)) + LOW, strict=True))
    return kinds, pooled(weights, present.searchsorted(codes), len(present)).astype(float)


def _shares(true: np.ndarray, said: np.ndarray, classes: list[int], weights: np.ndarray) -> list[np.ndarray]:
    """Accuracy, and then each class's precision and recall."""
    is_true = true[:, None] == classes
    is_said = said[:, None] == classes
    counts = np.hstack([is_true & is_said, is_said, is_true]).T @ weights.T  # one product is quicker than three
    hits, predicted, present = counts.reshape(3, len(classes), -1)  # each is classes by resamples
    found = [hits.sum(axis=0) / present.sum(axis=0)]
    for precision, recall in zip(hits / predicted, hits / present, strict=True):
        found += [precision, recall]
    return found


def as_in_the_paper(measured: pd.DataFrame) -> pd.DataFrame:
    """The paper's six metrics under its names, with accuracy and macro-F1 in percent."""
    table = measured["paper"].rename(columns={"pole_accuracy": "accuracy"})
    return table.assign(**{name: 100 * table[name] for name in HARD_METRICS})


def _ends(labels: pd.Series, scale: ScaleEnds) -> tuple[float, float]:
    if scale is None or labels.name in DIMENSIONS:
        return (0, 1) if labels.between(0, 1).all() else (labels.min(), labels.max())
    low, high = read_scale(scale)
    if not low <= labels.min() < labels.max() <= high:
        raise InputError(
            f"{option('scale')} must be LOW,HIGH and span {labels.name}'s labels, {labels.min():g} to {labels.max():g}."
        )
    return low, high


def read_scale(scale: str | Sequence[float]) -> tuple[float, float]:
    if ends := as_ends(scale):
        return ends
    raise InputError(f"{option('scale')} must be LOW,HIGH and span the labels, as in {option('scale', (1, 5))}.")
