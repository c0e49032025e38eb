"""How the models' answers are spread over the scale and between the poles, whatever the truth.

Each user counts once. One who has several answers, in rounds or partitions, gives an equal part to each of them.
"""

import numpy as np
import pandas as pd

from mbtilib import stats
from mbtilib.errors import some, warn
from mbtilib.llm.results import model_and_method
from mbtilib.sources.predictions import OK
from mbtilib.traits import DIMENSIONS, HIGHEST_SCORE, LOWEST_SCORE, MIDPOINT, soft_to_score

MOST_VALUES = 12  # of a trait with its own scale that are counted one by one
# The paper's figure for each trait's scores and each method's bias.
FIGURES = {"T/F": "Figure 8", "E/I": "Figure 18", "S/N": "Figure 19", "J/P": "Figure 20"}
FIGURES |= {"zero-shot": "Figure 13", "step-by-step": "Figure 14", "few-shot": "Figure 15", "psycot": "Figure 16"}


def score_distribution(predictions: pd.DataFrame) -> pd.DataFrame:
    """Count each system's readable soft answers at each score, with their share (Figures 8 and 18 to 20).

    Answers from 0 to 1 are shown on the models' scale, 1 to 9. A trait with other answers keeps its own units, in nine
    steps if it has many values.
    """
    soft = predictions[(predictions["labels"] == "soft") & (predictions["status"] == OK)]
    soft = soft.assign(weight=_weights(soft))
    own_steps = {trait: _steps(soft["prediction"][soft["trait"] == trait]) for trait in _on_their_own_scale(soft)}
    rows = []
    for (system, trait), part in soft.groupby(["system", "trait"], sort=False):
        answers = part["prediction"]
        scale, values = ("own", answers) if trait in own_steps else ("1 to 9", soft_to_score(answers))
        scores = own_steps.get(trait, np.arange(LOWEST_SCORE, HIGHEST_SCORE + 1))
        counts = np.bincount(np.digitize(values, (scores[1:] + scores[:-1]) / 2), part["weight"], minlength=len(scores))
        rows += [(system, trait, score, n, counts.sum(), scale) for score, n in zip(scores, counts, strict=True)]
    table = pd.DataFrame(rows, columns=["system", "trait", "score", "answers", "of", "scale"])
    return stats.with_share(table.astype({"answers": float, "of": float}).round({"of": 9}), "answers", "of")


def pole_bias(predictions: pd.DataFrame) -> pd.DataFrame:
    """How often each system leans to the second pole, among its answers that take a side (Figures 13 to 16).

    A trait with answers outside 0 to 1 has no known midpoint, and is left out with a warning.
    """
    if own_scale := _on_their_own_scale(predictions):
        warn(f"The answers on {some(own_scale)} have a scale of their own, so their lean to a pole is not shown.")
    rows = with_model_and_method(predictions[~predictions["trait"].isin(own_scale)])
    sided = (rows["status"] == OK) & (rows["prediction"] != MIDPOINT)
    table = rows.assign(second=sided & (rows["prediction"] > MIDPOINT), sided=sided, neither=~sided)
    parts = table[["second", "sided", "neither"]].mul(_weights(table), axis=0)
    counts = parts.groupby([table["system"], table["method"], table["trait"]], sort=False).sum().round(9)
    return stats.with_share(counts.reset_index(), "second", "sided")


def with_model_and_method(predictions: pd.DataFrame) -> pd.DataFrame:
    """Add `model` and `method` from each system's name, unless the table has them, as the authors' logs do."""
    return predictions if "method" in predictions else predictions.assign(**model_and_method(predictions["system"]))


def _weights(predictions: pd.DataFrame) -> np.ndarray:
    """One over the number of rows that each row's user has. A table without ids has one row for each user."""
    if "item" not in predictions:
        return np.ones(len(predictions))
    return 1 / predictions.groupby(["system", "trait", "item"])["item"].transform("size").to_numpy(float)


def _on_their_own_scale(predictions: pd.DataFrame) -> list[str]:
    outside = (predictions["prediction"] < 0) | (predictions["prediction"] > 1)
    return [trait for trait in predictions["trait"][outside].unique() if trait not in DIMENSIONS]


def _steps(values: pd.Series) -> np.ndarray:
    distinct = np.unique(values)
    return distinct if len(distinct) <= MOST_VALUES else np.linspace(distinct[0], distinct[-1], 9)
