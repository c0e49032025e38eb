"""What the cells can show about predictions: that they are the labels themselves, or on another scale."""

import numpy as np
import pandas as pd

from mbtilib.caller import for_caller, option
from mbtilib.errors import InputError, warn
from mbtilib.sources.cells import column_key
from mbtilib.sources.columns import ColumnError
from mbtilib.sources.corpus import Corpus
from mbtilib.sources.corpus_columns import reading_option
from mbtilib.sources.headings import headed
from mbtilib.sources.prediction_columns import PredictionColumns
from mbtilib.traits import DIMENSIONS

_ROUNDING = 1 / 50  # of the labels' range: a copy of the labels may have been rounded by this much


def check_against_labels(
    table: pd.DataFrame, columns: PredictionColumns, corpus: Corpus, name: str, *, any_scale: bool
) -> None:
    """`any_scale` says that the predictions' scale is not in doubt."""
    labelled = corpus.with_traits(table["trait"].unique())
    spelt = {column_key(trait): trait for trait in labelled.soft}
    for heading, own in table[["item", "trait", "prediction"]].dropna(subset="prediction").groupby("trait", sort=False):
        trait = spelt.get(column_key(heading))
        if trait is None or own["prediction"].min() == own["prediction"].max():
            continue
        if not any_scale:
            _check_scale(own["prediction"], labelled.soft[trait], name)
        if _are_equal(own, labelled.soft[trait]):
            # One file may serve as both. The column of predictions is then in the corpus too, under its own heading.
            if trait not in corpus.soft and headed(columns.predictions, [trait]):
                raise ColumnError(
                    f"its predictions equal the corpus's column {trait!r}. Name the true labels with "
                    f"{reading_option('traits')}, and the predictions with {option('prediction')}"
                )
            if not columns.are_named:
                raise ColumnError(
                    f"its predictions of {trait} equal the labels. To score another column, or this one as it is, "
                    f"name it with {option('prediction')}"
                )
        elif trait in DIMENSIONS and not columns.are_named and _are_equal(own, labelled.hard[trait]):
            warn(f"{name}: every prediction of {trait} has the right letter. Check that they are not the labels.")


def _are_equal(predictions: pd.DataFrame, labels: pd.Series) -> bool:
    rounding = _ROUNDING * (labels.max() - labels.min())
    known = labels.dropna().to_dict()
    equal = 0
    for item, predicted in zip(np.asarray(predictions["item"]), predictions["prediction"], strict=True):
        if item in known:
            if not abs(predicted - known[item]) < rounding:
                return False  # which nearly always happens in the first few rows
            equal += 1
    return equal > 1


def _check_scale(predictions: pd.Series, labels: pd.Series, name: str) -> None:
    """Predictions from 0 to 1 lie within labels from 0 to 100, so no check of the range would notice them."""
    is_below_most = labels.min() <= predictions.min() and predictions.max() < labels.median()
    is_much_smaller = 3 * max(predictions.abs().max(), 1) <= labels.max()
    if is_below_most and is_much_smaller:
        calibrate = for_caller(shell="mbtilib calibrate", python="mbtilib.calibrate")
        raise InputError(
            f"{name}: the scales of {labels.name}'s predictions and labels seem to differ. `{calibrate}` converts "
            f"them. If they are on one scale, give its ends with {option('scale')}."
        )
