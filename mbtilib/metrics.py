"""The paper's six metrics, its bins and its constant baseline.

Each metric takes `(truth, prediction)` and returns a float, as in scikit-learn. The two are matched by position, and a
single prediction stands for everyone. Soft labels run from 0, a dimension's first letter, to 1, its second.
"""

from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mbtilib.errors import InputError, some, unknown

__all__ = ["accuracy", "constant", "macro_f1", "mae", "majority", "rmse", "s_mae", "s_rmse", "to_bins"]

Bins = Literal["release", "nine", "ten"]
BINNINGS: tuple[Bins, ...] = ("release", "nine", "ten")
SOFT_METRICS = ("s_rmse", "s_mae", "rmse", "mae")
HARD_METRICS = ("accuracy", "macro_f1")


def to_bins(values: ArrayLike, bins: Bins = "release") -> np.ndarray:
    """Replace each soft label by the number of its bin.

    Args:
        values: Numbers from 0 to 1.
        bins: `release` has nine half-open bins, and a tenth for exactly 1. `nine` and `ten` close the last bin.

    Returns: Whole numbers from 0 up.
    Source: Section 5.2 of the paper says ten bins and Appendix F.1 nine. Only `release` gives Table 5's baseline.

    >>> mbtilib.metrics.to_bins([0, 0.5, 0.99, 1]).tolist()
    [0, 4, 8, 9]
    """
    if bins not in BINNINGS:
        raise unknown("binning", bins, BINNINGS)
    numbers = _numbers(values)
    outside = numbers[(numbers < 0) | (numbers > 1)]
    if len(outside):
        raise InputError(
            f"Bins cover 0 to 1, and not {some(outside)}. Clip the values; a score from 1 to 9 is (score - 1) / 8."
        )
    count = 10 if bins == "ten" else 9
    index = np.digitize(numbers, np.arange(1, count + 1) / count)
    return index if bins == "release" else np.minimum(index, count - 1)


def rmse(truth: ArrayLike, prediction: ArrayLike) -> float:
    """The root mean squared error.

    Args:
        truth: A number for each user.
        prediction: A number for each user, or one for all.

    Returns: An error in the labels' own units; lower is better.
    Source: Table 9 of the paper.

    >>> round(mbtilib.metrics.rmse([0.2, 0.9], [0.3, 0.2]), 3)
    0.5
    """
    return float(root_mean_square(_errors(truth, prediction)))


def mae(truth: ArrayLike, prediction: ArrayLike) -> float:
    """The mean absolute error.

    Args:
        truth: A number for each user.
        prediction: A number for each user, or one for all.

    Returns: An error in the labels' own units; lower is better.
    Source: Table 9 of the paper.

    >>> round(mbtilib.metrics.mae([0.2, 0.9], [0.3, 0.2]), 3)
    0.4
    """
    return float(mean_absolute(_errors(truth, prediction)))


def s_rmse(truth: ArrayLike, prediction: ArrayLike, *, bins: Bins = "release") -> float:
    """The segmented RMSE: the RMSE of the bins' numbers.

    Args:
        truth: A soft label from 0 to 1 for each user.
        prediction: The same, or one for all.
        bins: As in `to_bins`.

    Returns: An error in bins, from 0 to 9; lower is better.
    Source: Section 5.2 and Table 5 of the paper.

    >>> round(mbtilib.metrics.s_rmse([0, 0.5, 1], 0.5), 3)  # out by 4, 0 and 5 bins
    3.697
    """
    return rmse(to_bins(truth, bins), to_bins(prediction, bins))


def s_mae(truth: ArrayLike, prediction: ArrayLike, *, bins: Bins = "release") -> float:
    """The segmented MAE: the MAE of the bins' numbers.

    Args:
        truth: A soft label from 0 to 1 for each user.
        prediction: The same, or one for all.
        bins: As in `to_bins`.

    Returns: An error in bins, from 0 to 9; lower is better.
    Source: Section 5.2 and Table 5 of the paper.

    >>> mbtilib.metrics.s_mae([0, 0.5, 1], 0.5)
    3.0
    """
    return mae(to_bins(truth, bins), to_bins(prediction, bins))


def accuracy(truth: ArrayLike, prediction: ArrayLike) -> float:
    """The share of hard labels that are right.

    Args:
        truth: A class for each user, such as a letter, or 0 or 1.
        prediction: The same, or one for all. A missing one is wrong.

    Returns: A share from 0 to 1. The paper prints 100 times that.
    Source: Table 10 and Figure 9 of the paper.

    >>> mbtilib.metrics.accuracy(["E", "E", "I", "I"], ["E", "I", "I", "I"])
    0.75
    """
    true, said = _classes(truth, prediction)
    return float(mean(true == said))


def macro_f1(truth: ArrayLike, prediction: ArrayLike) -> float:
    """The mean F1 of the classes that occur in either argument.

    Args:
        truth: A class for each user, such as a letter, or 0 or 1.
        prediction: The same, or one for all. As in the release, missing ones are a class of their own with an F1 of
            0, so a single one costs a third of the score.

    Returns: A score from 0 to 1. The paper prints 100 times that.
    Source: Table 10 and Figure 9 of the paper.

    >>> round(mbtilib.metrics.macro_f1(["E", "E", "I", "I"], ["E", "I", "I", "I"]), 3)  # 2/3 and 4/5
    0.733
    """
    return float(mean_f1(*_classes(truth, prediction)))


def constant(labels: ArrayLike) -> float:
    """What the baseline predicts for everyone without reading anything: the mean label.

    Args:
        labels: The soft labels that the baseline may know. The paper uses all of them; a split, its training part.

    Returns: A prediction on the labels' scale.
    Source: The baseline of Table 5.

    >>> mbtilib.metrics.constant([0, 0.25, 0.5, 1])
    0.4375
    """
    return float(_numbers(labels).mean())


def majority(labels: ArrayLike) -> Any:
    """The constant for hard labels: the commonest class, or on a tie the one that sorts first.

    Args:
        labels: The hard labels that the baseline may know.

    Returns: One of the labels.
    Source: This study. Table 10 of the paper has no baseline.

    >>> mbtilib.metrics.majority(["E", "I", "I"])
    'I'
    """
    commonest = pd.Series(np.ravel(np.asarray(labels, dtype=object))).mode().tolist()
    if not commonest:
        raise InputError("There are no labels to take the majority of.")
    return commonest[0]


# The arithmetic. `weights` may be resamples by users, which scores a whole bootstrap in one call.


def mean(values: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    return values.mean() if weights is None else weights @ values / (weights @ np.ones(len(values)))


def root_mean_square(errors: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    return np.sqrt(mean(errors**2, weights))


def mean_absolute(errors: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    return mean(np.abs(errors), weights)


def mean_f1(true: np.ndarray, said: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    weights = np.ones(len(true)) if weights is None else weights
    total = present = np.zeros(weights.shape[:-1])
    for each in np.union1d(true, said):
        hits = weights @ ((true == each) & (said == each))
        size = weights @ (true == each) + weights @ (said == each)
        total = total + 2 * hits / np.where(size > 0, size, 1)
        present = present + (size > 0)
    return total / present


def _numbers(values: ArrayLike) -> np.ndarray:
    try:
        numbers = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        raise InputError("Soft labels must be numbers. Letters are scored by accuracy and macro_f1.") from None
    if not numbers.size:
        raise InputError("There is nothing to score. If two tables were joined, check that their ids match.")
    if not np.isfinite(numbers).all():
        raise InputError("Some values are missing or infinite. Drop those users, or count them as 0.5 as in the paper.")
    return numbers


def _check_shapes(truth: np.ndarray, prediction: np.ndarray) -> None:
    if truth.ndim != 1 or not len(truth) or prediction.shape not in (truth.shape, ()):
        raise InputError(
            f"Give one label and one prediction for each user; their shapes are {truth.shape} and {prediction.shape}."
        )


def _errors(truth: ArrayLike, prediction: ArrayLike) -> np.ndarray:
    true, said = _numbers(truth), _numbers(prediction)
    _check_shapes(true, said)
    return said - true


def _classes(truth: ArrayLike, prediction: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Both as whole numbers, with -1 for a missing prediction."""
    true, said = np.asarray(truth, dtype=object), np.asarray(prediction, dtype=object)
    _check_shapes(true, said)
    if pd.isna(true).any():
        raise InputError("Some true labels are missing. Drop those users.")
    codes, classes = pd.factorize(np.concatenate([true, np.broadcast_to(said, true.shape)]))
    if len({isinstance(each, str) for each in classes}) > 1:
        raise InputError(f"The classes mix text and numbers ({some(classes)}). Give both arguments in one form.")
    if any(isinstance(each, float | np.floating) and each % 1 for each in classes):
        raise InputError("Accuracy and macro-F1 need classes. Cut soft labels first, as in `labels > 0.5`.")
    return codes[: len(true)], codes[len(true) :]
