"""From one of mbtilib's results to the table that a plot draws. Anything else is passed on as it is."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import pandas as pd

from mbtilib.core.fit import Fit
from mbtilib.errors import InputError
from mbtilib.labels import tables
from mbtilib.labels.agreement import Agreement
from mbtilib.plots.panels import with_columns
from mbtilib.scoring.score import Scores
from mbtilib.text.audit import Audit
from mbtilib.text.features import strongest

Options: TypeAlias = Mapping[str, Any]  # the plot's keyword arguments
_MOST_FEATURES = 40  # of one trait, in a panel


def for_kappa(given: Any, _: Options) -> Any:
    return given.coefficients if isinstance(given, Agreement) else given


def for_rater_accuracy(given: Any, _: Options) -> Any:
    if not isinstance(given, Agreement):
        return given
    judged = given.raters.dropna(subset="accuracy")
    if judged.empty:
        raise InputError(
            "These raters have no accuracy, because that needs named raters and a majority on most items. The table "
            "`.gate` says why, and `.raters` has other measures of each rater."
        )
    return judged


def for_leaderboard(given: Any, options: Options) -> Any:
    if options.get("reported") is True:
        raise InputError("To draw all of the paper's systems, plot `scores.leaderboard(reported=True)`.")
    return given.leaderboard(options.get("metric")) if isinstance(given, Scores) else given


def for_audit(given: Any, _: Options) -> Any:
    return given.totals.assign(source="") if isinstance(given, Audit) else given


def for_features(given: Any, _: Options) -> Any:
    """The whole result of `features` has thousands of rows, of which the strongest are drawn."""
    is_whole = isinstance(given, pd.DataFrame) and {"corpus", "trait", "r"} <= set(given)
    return strongest(given) if is_whole and given["trait"].value_counts().max() > _MOST_FEATURES else given


def for_mapping(given: Any, _: Options) -> Any:
    return _of_one_fit(given, tables.mapping)


def for_cases(given: Any, _: Options) -> Any:
    return _of_one_fit(given, tables.cases)


def for_inversions(given: Any, _: Options) -> Any:
    return _of_each_fit(given, tables.inversions)


def for_confusion(given: Any, _: Options) -> Any:
    if any(fit.method == "graded" for fit in _fits(given)):
        raise InputError(
            "The graded model has a continuous trait, and no classes to draw. Its table `.raters` describes each "
            "rater. This plot takes a fit of `paper_em` or `dawid_skene`."
        )
    return _of_each_fit(given, tables.confusion)


def for_convergence(given: Any, _: Options) -> Any:
    if any(fit.method != "paper" for fit in _fits(given)):
        raise InputError("Only `paper_em` stops before it has converged, so this plot takes a fit of that method.")
    return _of_each_fit(given, tables.convergence)


def for_histograms(given: Any, _: Options) -> Any:
    """Labels or fits, alone or several. The keys of a dict name the methods, unless they are the traits."""
    if isinstance(given, Mapping):
        named = list(given.items())
    else:
        named = [("", each) for each in (given if isinstance(given, list | tuple) else [given])]
    if not named or not all(isinstance(each, Fit) or _are_labels(each) for _, each in named):
        return given
    labels = pd.concat([_with_method(each, str(name)) for name, each in named], ignore_index=True)
    if "item" in labels and labels.duplicated(["item", "trait", "method"]).any():
        raise InputError(
            'An item has several labels on one trait. Name each set of labels, as in `{"vote": one, "graded": other}`.'
        )
    return tables.histograms(labels)


def _are_labels(given: Any) -> bool:
    return isinstance(given, pd.DataFrame) and ("soft_label" in given or "hard_label" in given)


def _with_method(given: Fit | pd.DataFrame, name: str) -> pd.DataFrame:
    labels = given.table.assign(method=given.method) if isinstance(given, Fit) else given
    if "soft_label" not in labels or labels["soft_label"].isna().all():
        raise InputError("These labels have no soft label to draw. If their levels have an order, give it as `levels`.")
    labels = with_columns(labels.dropna(subset="soft_label"), "trait", numbers="soft_label")
    if not labels["soft_label"].round(12).between(0, 1).all():
        raise InputError("A soft label must be from 0 to 1, and this table has others.")
    if name and not (labels["trait"] == name).all():
        return labels.assign(method=name)
    return labels if "method" in labels else labels.assign(method="")


def _fits(given: Any) -> list[Fit]:
    """The fit, or those in a list or dict. There are none if anything else is given."""
    several = list(given.values()) if isinstance(given, Mapping) else given
    parts = list(several) if isinstance(several, list | tuple) else [given]
    return parts if all(isinstance(part, Fit) for part in parts) else []


def _of_one_fit(given: Any, make: Callable[[Fit], pd.DataFrame]) -> Any:
    if len(_fits(given)) > 1:
        raise InputError("This plot shows one trait, so give it one fit at a time.")
    return _of_each_fit(given, make)


def _of_each_fit(given: Any, make: Callable[[Fit], pd.DataFrame]) -> Any:
    if _are_labels(given) and "item" in given and "pattern" not in given:
        raise InputError(
            "This plot needs the ratings too, and a table of labels lacks them. Give it a fit, such as "
            "`mbtilib.paper_em(ratings)`."
        )
    fits = _fits(given)
    if len({fit.panel.trait for fit in fits}) < len(fits):
        raise InputError("This plot has a panel for each trait, and two of these fits share one. Plot them apart.")
    return pd.concat(map(make, fits), ignore_index=True) if fits else given
