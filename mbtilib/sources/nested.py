"""JSON in which one cell holds all of an item's ratings with their raters: MbtiBench, LeWiDi and Label Studio."""

from typing import Any

import pandas as pd

from mbtilib.caller import option
from mbtilib.errors import InputError
from mbtilib.sources.cells import as_number, as_text
from mbtilib.sources.columns import NONE, Names, among, listed, says
from mbtilib.sources.headings import RATINGS, candidates, headed
from mbtilib.sources.tables import Sources, name_of

ANNOTATIONS = ("annotation", "annotations")
ANNOTATORS = ("annotators",)


def nested_columns(table: pd.DataFrame, rater: Names, rating: Names) -> list[Any]:
    """The column of nested ratings, and then that of their raters if there is one. Most tables have neither."""
    annotators = headed(table, ANNOTATORS)
    if candidates(table, "rater", RATINGS):
        return []
    if listed(rater) and not says(NONE, rater, table) and among(table, rater) != annotators:
        return []
    named = among(table, rating)
    if not named:  # the option may still name a trait inside the annotations
        annotations = headed(table, ANNOTATIONS)
        return annotations + annotators if len(annotations) == 1 else []
    if len(named) == 1 and table[named[0]].dtype == object and any(map(_names_its_raters, table[named[0]].head(100))):
        return named + annotators
    return []


def _names_its_raters(cell: Any) -> bool:
    if isinstance(cell, list):
        return any(isinstance(part, dict) for part in cell)
    return isinstance(cell, dict)


def unnested(kept: pd.DataFrame, nested: pd.DataFrame, source: Sources) -> pd.DataFrame:
    """A row for each rating or annotation in the `nested` columns, with its item's cells from `kept`."""
    records = []
    rows = []
    for own, (row, annotations, *annotators) in zip(kept.to_dict("records"), nested.itertuples(), strict=True):
        try:
            ratings = _ratings_in(annotations, annotators[0] if annotators else None)
        except (AttributeError, LookupError, TypeError, ValueError):
            raise InputError(
                f"{name_of(source)}, row {row}: `{nested.columns[0]}` must map each rater to a rating, or each trait "
                "to such a map, or list the annotations, or have one rating for each of the `annotators`. For any "
                f"other table, name the columns with {option('rater')} and {option('rating')}."
            ) from None
        records += [rating | own for rating in ratings]
        rows += [row] * len(ratings)
    if not records:
        raise InputError(f"{name_of(source)} has no ratings: `{nested.columns[0]}` is empty in every row.")
    return pd.DataFrame(records, rows, dtype=object)


def _ratings_in(annotations: Any, annotators: Any) -> list[dict[str, Any]]:
    if isinstance(annotations, dict):
        return _from_mapping(annotations)
    if isinstance(annotations, list) and all(isinstance(each, dict) for each in annotations):
        return [_from_label_studio(each) if "result" in each else each for each in annotations]
    if annotators is None:
        raise ValueError("the ratings have no raters")
    pairs = zip(_as_list(annotators), _as_list(annotations), strict=True)  # LeWiDi before 2025
    return [{"rater": as_text(rater), "rating": rating} for rater, rating in pairs]


def _as_list(cell: Any) -> list[Any]:
    return cell if isinstance(cell, list) else as_text(cell).split(",")


def _from_mapping(annotations: dict[str, Any]) -> list[dict[str, Any]]:
    ratings = []
    for key, inner in annotations.items():
        if isinstance(inner, dict):  # MbtiBench has a map of raters under each trait
            ratings += [{"trait": key, "rater": rater, "rating": rating} for rater, rating in inner.items()]
        elif isinstance(inner, str) and as_number(inner) is None:  # in LeWiDi, a comma parts one rater's labels
            ratings.append({"rater": key, "rating": inner.split(",")})
        else:
            ratings.append({"rater": key, "rating": inner})
    return ratings


def _from_label_studio(annotation: dict[str, Any]) -> dict[str, Any]:
    """A row as in the tool's CSV export. Choices, stars and numbers are ratings, and spans and typed text are not."""
    rater = annotation["completed_by"]
    if isinstance(rater, dict):
        rater = rater.get("email") or rater["id"]
    row = {"annotation_id": annotation.get("id"), "annotator": rater}
    for result in annotation["result"]:
        for kind in result.get("value", {}).keys() & {"choices", "rating", "number"}:
            row.setdefault(result["from_name"], []).append(result["value"][kind])
    return row | {"was_cancelled": annotation.get("was_cancelled", False)}
