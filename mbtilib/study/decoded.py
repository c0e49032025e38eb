"""What Table 10's printed scores tell of the answers behind them."""

from functools import cache

import pandas as pd

from mbtilib import metrics
from mbtilib.sources.bundled import reported
from mbtilib.traits import poles


def table_10(labels: pd.DataFrame) -> pd.DataFrame:
    """Each cell of Table 10, with what `cell` finds. The table holds only for the `labels` of the full release."""
    sizes = labels.groupby(["trait", "hard_label"]).size()
    cells = reported("table-10").query("trait != 'overall'")
    scores = cells.pivot_table("value", ["model", "method", "trait"], "metric", sort=False)
    scores = scores.rename_axis(columns=None).reset_index()
    found = []
    for row in scores.itertuples():
        first, second = poles(row.trait)
        found.append(cell(row.accuracy, row.macro_f1, (int(sizes[row.trait, first]), int(sizes[row.trait, second]))))
    return scores.join(pd.DataFrame(found))


@cache  # the notebook and the claims ask for the same cells
def cell(accuracy: float, macro_f1: float, sizes: tuple[int, int]) -> dict[str, float]:
    """Sum up the confusion matrices that fit two percentages.

    `matrices` counts those with two classes. The share of readable answers on the second pole has a range over all the
    matrices (`share`), and over those with `two_class`es and with `three_class`es, in which some answers are
    unreadable. `three_class_unreadable` is the fewest unreadable answers among the last. `two_class_lean` is the
    smallest share that a matrix with two classes gives to the pole that it favours.
    """
    every = metrics.confusion_matrices(accuracy / 100, macro_f1 / 100, sizes)
    two = every[every["unreadable"] == 0]
    three = every[every["unreadable"] > 0]
    ranges = {
        "share": every["share_second"],
        "two_class": two["share_second"],
        "three_class": three["share_second"],
        "corrected_f1": 100 * every["corrected_f1"],
    }
    found = {"matrices": len(two), "fewest_unreadable": every["unreadable"].min()}
    for name, values in ranges.items():
        found[f"{name}_min"] = values.min()
        found[f"{name}_max"] = values.max()
    found["three_class_unreadable"] = three["unreadable"].min()
    found["two_class_lean"] = 0.5 + (two["share_second"] - 0.5).abs().min()
    return found
