"""The scores that the paper prints for its systems, as rows that can be ranked among a user's own."""

from collections.abc import Collection
from typing import NamedTuple

import pandas as pd

from mbtilib.caller import option
from mbtilib.core.metrics import HARD_METRICS, Bins
from mbtilib.errors import InputError, some
from mbtilib.sources import bundled
from mbtilib.traits import DIMENSIONS

# For each of our metrics that the paper prints, its table and its name there.
PRINTED = {
    "s_rmse": ("table-5", "s_rmse"),
    "s_mae": ("table-5", "s_mae"),
    "rmse": ("table-9", "rmse"),
    "mae": ("table-9", "mae"),
    "pole_accuracy": ("table-10", "accuracy"),
    "macro_f1": ("table-10", "macro_f1"),
}


class Basis(NamedTuple):
    """What some scores were computed on, as far as it decides whether the paper's can stand beside them."""

    is_mbtibench: bool = False
    users: int = 0  # in the whole corpus
    bins: Bins = "release"


def reported_rows(metric: str, traits: Collection[str], basis: Basis) -> pd.DataFrame:
    """A row for each of the paper's systems on each of these traits, with the columns that a ranking needs."""
    _check_comparable(metric, traits, basis)
    table, name = PRINTED[metric]
    rows = bundled.reported(table)
    rows = rows[(rows["metric"] == name) & rows["trait"].isin(traits)]
    systems = rows["model"] + " " + rows["method"]
    values = rows["value"]
    if name in HARD_METRICS:  # these are in percent, and come from other runs, which asked for a letter
        systems += " (hard)"
        values = values / 100
    return rows[["trait"]].assign(system=systems, value=values, trained=False, users=basis.users, read=1.0)


def _check_comparable(metric: str, traits: Collection[str], basis: Basis) -> None:
    otherwise = f"or leave out {option('reported', True)}"
    if not basis.is_mbtibench:
        raise InputError(
            "The paper's scores are on MbtiBench's own labels, and these are on a corpus that you gave. Score without "
            f"{option('corpus')}, {otherwise}."
        )
    if others := [trait for trait in traits if trait not in DIMENSIONS]:
        raise InputError(f"The paper has no scores for {some(others)}. Score only the MBTI dimensions, {otherwise}.")
    if metric not in PRINTED:
        raise InputError(f"The paper does not print {metric}. Choose from {', '.join(PRINTED)}, {otherwise}.")
    if metric in ("s_rmse", "s_mae") and basis.bins != "release":
        raise InputError(
            f"The paper's {metric} is in the release's bins, and these scores have {option('bins', basis.bins)}. "
            f"Score with the default bins, {otherwise}."
        )
