"""Working back from a printed accuracy and macro-F1 to the confusion matrices that could have given them.

Two classes have n1 and n2 users. Say that a1 and a2 of them are answered rightly, and w1 and w2 are given the other
class. Then

    accuracy = (a1 + a2) / (n1 + n2)      F1 of class 1 = 2 * a1 / (n1 + a1 + w2)      and likewise for class 2.

If every answer is one of the two classes, w = n - a, and macro-F1 is the mean of the two F1s. If some answers cannot be
read and count as a third class, whose F1 is 0, then w may be smaller and macro-F1 is a third of their sum. The counts
are whole numbers, so we can try each one and keep those that round to what was printed.
"""

import numpy as np

Range = tuple[float, float]


def right_answers(sizes: tuple[int, int], accuracy: Range) -> np.ndarray:
    """Every (a1, a2) with such an accuracy, as rows."""
    totals = np.arange(sum(sizes) + 1)
    totals = totals[_within(totals / sum(sizes), accuracy)]
    first, total = np.meshgrid(np.arange(sizes[0] + 1), totals)
    second = total - first
    fits = _within(second, (0, sizes[1]))
    return np.column_stack([first[fits], second[fits]])


def with_two_classes(sizes: tuple[int, int], right: np.ndarray, macro_f1: Range) -> np.ndarray:
    """Every (a1, a2, w1, w2) that fits, if all answers can be read."""
    wrong = sizes - right
    f1 = 2 * right / (sizes + right + wrong[:, ::-1])
    return np.hstack([right, wrong])[_within(f1.mean(axis=1), macro_f1)]


def with_a_third_class(sizes: tuple[int, int], right: np.ndarray, macro_f1: Range) -> np.ndarray:
    """Every (a1, a2, w1, w2) that fits, if at least one answer cannot be read."""
    n1, n2 = sizes
    found = [np.empty((0, 4), dtype=int)]
    for a1, a2 in right:
        first_f1 = 2 * a1 / (n1 + a1 + np.arange(n2 - a2 + 1))  # for each w2
        second_f1 = 2 * a2 / (n2 + a2 + np.arange(n1 - a1 + 1))  # for each w1
        w1, w2 = np.nonzero(_within(np.add.outer(second_f1, first_f1) / 3, macro_f1))
        rows = np.column_stack(np.broadcast_arrays(a1, a2, w1, w2))
        found.append(rows[rows.sum(axis=1) < n1 + n2])
    return np.vstack(found)


def _within(values: np.ndarray, ends: Range) -> np.ndarray:
    return (ends[0] <= values) & (values <= ends[1])
