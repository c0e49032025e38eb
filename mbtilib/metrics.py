"""The paper's six metrics, its bins and its constant baseline.

Each metric takes `(truth, prediction)` and returns a float, as in scikit-learn. Either may be a list, an array, a
Series or a table of one column. The two are matched by position, and a single prediction stands for everyone.
Two Series that have the same index in different orders are refused.

A soft label is a number from 0, a dimension's first letter, to 1, its second. A hard label is the letter itself.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mbtilib.arrays import as_column, floats, in_order
from mbtilib.core import decoding
from mbtilib.core.metrics import BINNINGS, Bins, bin_numbers, mean, mean_absolute, mean_f1, root_mean_square
from mbtilib.errors import InputError, check_known, some

__all__ = [
    "accuracy",
    "confusion_matrices",
    "constant",
    "macro_f1",
    "mae",
    "majority",
    "rmse",
    "s_mae",
    "s_rmse",
    "to_bins",
]

MOST_DECODED = 20_000  # users
MOST_TRIED = 2_000_000_000  # matrices with unreadable answers


def to_bins(values: ArrayLike, bins: Bins = "release") -> np.ndarray:
    """Replace each soft label by the number of its bin.

    Parameters
    ----------
    values : array-like of shape (n_users,)
        Soft labels or predictions, from 0 to 1.
    bins : {"release", "nine", "ten"}, default "release"
        How to cut the scale. `nine` and `ten` are that many bins of equal width. `release` is the rule behind the
        paper's numbers: nine bins of equal width, and a tenth that holds only the value 1.

    Returns
    -------
    ndarray of shape (n_users,)
        The number of each value's bin, counted from 0.

    Raises
    ------
    InputError
        If a value is missing or lies outside 0 to 1, or if `bins` is unknown.

    Notes
    -----
    Section 5.2 of the paper speaks of ten bins and Appendix F.1 of nine. Only `release` gives Table 5's baseline.

    Examples
    --------
    >>> mbtilib.metrics.to_bins([0, 0.5, 0.99, 1]).tolist()
    [0, 4, 8, 9]
    """
    check_known("binning", bins, BINNINGS)
    numbers = _numbers(as_column(values))
    outside = numbers[(numbers < 0) | (numbers > 1)]
    if len(outside):
        raise InputError(
            f"Bins cover 0 to 1, and not {some(outside)}. Clip the values; a score from 1 to 9 is (score - 1) / 8."
        )
    return bin_numbers(numbers, bins)


def rmse(truth: ArrayLike, prediction: ArrayLike) -> float:
    """Compute the root mean squared error, which the paper reports in Table 9.

    Parameters
    ----------
    truth : array-like of shape (n_users,)
        The true soft labels.
    prediction : array-like of shape (n_users,) or float
        The predicted labels, or one prediction for every user.

    Returns
    -------
    float
        The error in the labels' own units. Lower is better.

    Raises
    ------
    InputError
        If a value is missing or is no number, or if the lengths differ.

    See Also
    --------
    s_rmse : The same error, counted in bins.

    Examples
    --------
    >>> round(mbtilib.metrics.rmse([0.2, 0.9], [0.3, 0.2]), 3)
    0.5
    """
    return float(root_mean_square(_errors(truth, prediction)))


def mae(truth: ArrayLike, prediction: ArrayLike) -> float:
    """Compute the mean absolute error, which the paper reports in Table 9.

    Parameters
    ----------
    truth : array-like of shape (n_users,)
        The true soft labels.
    prediction : array-like of shape (n_users,) or float
        The predicted labels, or one prediction for every user.

    Returns
    -------
    float
        The error in the labels' own units. Lower is better.

    Raises
    ------
    InputError
        If a value is missing or is no number, or if the lengths differ.

    See Also
    --------
    s_mae : The same error, counted in bins.

    Examples
    --------
    >>> round(mbtilib.metrics.mae([0.2, 0.9], [0.3, 0.2]), 3)
    0.4
    """
    return float(mean_absolute(_errors(truth, prediction)))


def s_rmse(truth: ArrayLike, prediction: ArrayLike, *, bins: Bins = "release") -> float:
    """Compute the segmented RMSE, the paper's main metric (Section 5.2 and Table 5).

    Each label and each prediction is replaced by the number of its bin, and the RMSE is taken of those numbers.

    Parameters
    ----------
    truth : array-like of shape (n_users,)
        The true soft labels, from 0 to 1.
    prediction : array-like of shape (n_users,) or float
        The predicted labels from 0 to 1, or one prediction for every user.
    bins : {"release", "nine", "ten"}, default "release"
        How to cut the scale, as in `to_bins`.

    Returns
    -------
    float
        The error in bins, from 0 to 9. Lower is better.

    Raises
    ------
    InputError
        If a value is missing or lies outside 0 to 1, or if the lengths differ.

    See Also
    --------
    constant : The prediction that a model has to beat.

    Examples
    --------
    >>> round(mbtilib.metrics.s_rmse([0, 0.5, 1], 0.5), 3)  # out by 4, 0 and 5 bins
    3.697
    """
    truth, prediction = in_order(truth, prediction)
    return rmse(to_bins(truth, bins), to_bins(prediction, bins))


def s_mae(truth: ArrayLike, prediction: ArrayLike, *, bins: Bins = "release") -> float:
    """Compute the segmented MAE: by how many bins a prediction is out, on average (Section 5.2 and Table 5).

    Parameters
    ----------
    truth : array-like of shape (n_users,)
        The true soft labels, from 0 to 1.
    prediction : array-like of shape (n_users,) or float
        The predicted labels from 0 to 1, or one prediction for every user.
    bins : {"release", "nine", "ten"}, default "release"
        How to cut the scale, as in `to_bins`.

    Returns
    -------
    float
        The error in bins, from 0 to 9. Lower is better.

    Raises
    ------
    InputError
        If a value is missing or lies outside 0 to 1, or if the lengths differ.

    Examples
    --------
    >>> mbtilib.metrics.s_mae([0, 0.5, 1], 0.5)
    3.0
    """
    truth, prediction = in_order(truth, prediction)
    return mae(to_bins(truth, bins), to_bins(prediction, bins))


def accuracy(truth: ArrayLike, prediction: ArrayLike) -> float:
    """Compute the share of hard labels that are predicted correctly, as in Table 10 and Figure 9 of the paper.

    Parameters
    ----------
    truth : array-like of shape (n_users,)
        The true classes, such as letters, or 0 and 1.
    prediction : array-like of shape (n_users,) or a single class
        The predicted classes, or one class for every user. A missing prediction counts as wrong.

    Returns
    -------
    float
        A share from 0 to 1. The paper prints it as a percentage.

    Raises
    ------
    InputError
        If a true class is missing, if the lengths differ, or if the classes are fractions or are written in two ways,
        such as "E" and "e". Also if no prediction is one of the true classes, as when "Extravert" is set against
        "E" and "I".

    Examples
    --------
    >>> mbtilib.metrics.accuracy(["E", "E", "I", "I"], ["E", "I", "I", "I"])
    0.75
    """
    true, said = _classes(truth, prediction)
    return float(mean(true == said))


def macro_f1(truth: ArrayLike, prediction: ArrayLike) -> float:
    """Compute the mean F1 score of the classes that occur in either argument, as in Table 10 and Figure 9.

    Unlike accuracy, it is low for a system that always gives the same answer.

    Parameters
    ----------
    truth : array-like of shape (n_users,)
        The true classes, such as letters, or 0 and 1.
    prediction : array-like of shape (n_users,) or a single class
        The predicted classes, or one class for every user. As in the paper, missing predictions form a class of their
        own with an F1 of 0. With two real classes, a single one therefore costs a third of the score.

    Returns
    -------
    float
        A score from 0 to 1. The paper prints it as a percentage.

    Raises
    ------
    InputError
        In the same cases as `accuracy`.

    Examples
    --------
    >>> round(mbtilib.metrics.macro_f1(["E", "E", "I", "I"], ["E", "I", "I", "I"]), 3)  # the mean of 2/3 and 4/5
    0.733
    """
    return float(mean_f1(*_classes(truth, prediction)))


def constant(labels: ArrayLike) -> float:
    """Give the prediction of Table 5's baseline, which reads no text and predicts the mean label for everyone.

    Parameters
    ----------
    labels : array-like of shape (n_users,)
        The soft labels that the baseline may know. The paper gives it all of them; with a split, give it the training
        part.

    Returns
    -------
    float
        One prediction, on the labels' scale.

    Raises
    ------
    InputError
        If there are no labels, or if one is missing or is no number.

    See Also
    --------
    majority : The same for hard labels.

    Examples
    --------
    >>> mbtilib.metrics.constant([0, 0.25, 0.5, 1])
    0.4375
    """
    return float(_numbers(as_column(labels)).mean())


def majority(labels: ArrayLike) -> Any:
    """Give the commonest class, which is this study's baseline for hard labels. The paper's Table 10 has none.

    Parameters
    ----------
    labels : array-like of shape (n_users,)
        The hard labels that the baseline may know.

    Returns
    -------
    object
        The commonest label, or on a tie the one that sorts first.

    Raises
    ------
    InputError
        If there are no labels.

    Examples
    --------
    >>> mbtilib.metrics.majority(["E", "I", "I"])
    'I'
    """
    column = as_column(labels)
    values = column if isinstance(column, np.ndarray) else np.asarray(column, dtype=object)
    commonest = pd.Series(values.ravel()).mode().tolist()
    if not commonest:
        raise InputError("There are no labels to take the majority of.")
    return commonest[0]


def confusion_matrices(
    accuracy: float, macro_f1: float, sizes: tuple[int, int], *, decimals: int = 4, unreadable: bool = True
) -> pd.DataFrame:
    """List every confusion matrix that could lie behind a printed accuracy and macro-F1.

    Papers seldom publish their predictions. But if a task has two classes of known sizes, only a few sets of whole
    numbers round to both scores, and those show how far the system leaned to one class. The scores must come from a
    single run, and not be means over several.

    Parameters
    ----------
    accuracy, macro_f1 : float
        The printed scores, as shares from 0 to 1. For 64.69%, give 0.6469.
    sizes : (int, int)
        How many entries of the test set truly belong to the first class and to the second.
    decimals : int, default 4
        The decimals to which those shares were rounded. A percentage with two decimals has four.
    unreadable : bool, default True
        Whether to list also the matrices in which some answers were neither class. Those are taken to count as a third
        class inside macro-F1, as they do in `macro_f1` and by default in scikit-learn.

    Returns
    -------
    DataFrame
        A row for each matrix, with the fewest unreadable answers first; it is empty if none fits. For the entries of
        each class, `first_right`, `first_wrong` and `first_unreadable`, and likewise `second_`, count the answers.
        `unreadable` is their total, and `share_second` is the share of the readable answers that chose the second
        class. `corrected_f1` is the mean F1 of the two real classes, for which an unreadable answer is only a miss.

    Raises
    ------
    InputError
        If a score lies outside 0 to 1, if the sizes are not two counts of up to 20,000 in all, or if there are more
        than two billion matrices with unreadable answers to try, as happens from about 3,000 entries.

    Examples
    --------
    >>> found = mbtilib.metrics.confusion_matrices(0.75, 0.7333, (2, 2))
    >>> found[["first_right", "second_right", "unreadable", "share_second"]]
       first_right  second_right  unreadable  share_second
    0            1             2           0          0.75
    1            2             1           0          0.25
    """
    if not (0 <= accuracy <= 1 and 0 <= macro_f1 <= 1):
        raise InputError(f"Give the scores as shares from 0 to 1, such as 0.6469; they are {accuracy} and {macro_f1}.")
    if len(sizes) != 2 or any(size < 1 or size % 1 for size in sizes) or sum(sizes) > MOST_DECODED:
        raise InputError(
            f"Give the sizes of two classes, with up to {MOST_DECODED:,} entries in all, and not {some(sizes)}."
        )
    n1, n2 = int(sizes[0]), int(sizes[1])
    sizes = n1, n2
    rounding = 0.5 * 10.0**-decimals + 1e-12
    right = decoding.right_answers(sizes, (accuracy - rounding, accuracy + rounding))
    f1_range = macro_f1 - rounding, macro_f1 + rounding
    found = [decoding.with_two_classes(sizes, right, f1_range)]
    if unreadable and f1_range[0] <= 2 / 3:  # a third class with an F1 of 0 allows no more than that
        if (sizes - right + 1).prod(axis=1).sum() > MOST_TRIED:
            raise InputError("There are too many matrices with unreadable answers to try. Give unreadable=False.")
        found.append(decoding.with_a_third_class(sizes, right, f1_range))
    a1, a2, w1, w2 = np.vstack(found).T
    readable = pd.Series(a1 + a2 + w1 + w2)
    table = pd.DataFrame(
        {
            "first_right": a1,
            "first_wrong": w1,
            "first_unreadable": n1 - a1 - w1,
            "second_right": a2,
            "second_wrong": w2,
            "second_unreadable": n2 - a2 - w2,
            "unreadable": n1 + n2 - readable,
            "share_second": (a2 + w1) / readable,
            "corrected_f1": a1 / (n1 + a1 + w2) + a2 / (n2 + a2 + w1),
        }
    )
    return table.sort_values("unreadable", kind="stable", ignore_index=True)


def _numbers(values: ArrayLike) -> np.ndarray:
    numbers = floats(values, "Soft labels must be numbers. Letters are scored by accuracy and macro_f1.")
    if not numbers.size:
        raise InputError("There is nothing to score. If two tables were joined, check that their ids match.")
    if not np.isfinite(numbers).all():
        raise InputError("Some values are missing or infinite. `mbtilib.score` can score predictions that have gaps.")
    return numbers


def _check_shapes(truth: np.ndarray, prediction: np.ndarray) -> None:
    if truth.ndim != 1 or not len(truth) or prediction.shape not in (truth.shape, ()):
        raise InputError(
            f"Give one label and one prediction for each user; their shapes are {truth.shape} and {prediction.shape}."
        )


def _errors(truth: ArrayLike, prediction: ArrayLike) -> np.ndarray:
    true, said = map(_numbers, in_order(truth, prediction))
    _check_shapes(true, said)
    return said - true


def _classes(truth: ArrayLike, prediction: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Both as whole numbers, with -1 for a missing prediction."""
    truth, prediction = in_order(truth, prediction)
    true = np.asarray(truth, dtype=object)
    said = np.asarray(prediction, dtype=object)
    _check_shapes(true, said)
    if pd.isna(true).any():
        raise InputError("Some true labels are missing. Drop those users.")
    codes, classes = pd.factorize(np.concatenate([true, np.broadcast_to(said, true.shape)]))
    if len({isinstance(each, str) for each in classes}) > 1:
        raise InputError(f"The classes mix text and numbers ({some(classes)}). Give both arguments in one form.")
    if len({str(each).strip().casefold() for each in classes}) < len(classes):
        raise InputError(
            f"Some classes differ only in letter case or spaces ({some(map(repr, classes))}). Spell each one way."
        )
    if any(isinstance(each, float | np.floating) and each % 1 for each in classes):
        raise InputError("Accuracy and macro-F1 need classes. Cut soft labels first, as in `labels > 0.5`.")
    true, said = np.split(codes, 2)
    if true.any() and (said >= 0).any() and not np.isin(said, true).any():
        raise InputError(f"No prediction is one of the true classes ({some(classes)}). Give both in one form.")
    return true, said
