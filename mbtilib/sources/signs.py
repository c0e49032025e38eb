"""The signs that a table of ratings has another reading than the proposed plan."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from mbtilib.errors import some
from mbtilib.sources.cells import counts_rows, follows, repeated
from mbtilib.sources.columns import Choices, doubt, headed
from mbtilib.sources.exports import list_columns
from mbtilib.sources.plans import IN_COLUMNS, IN_ROWS, LONG, UNNAMED, Plan
from mbtilib.sources.rating_columns import are_counts, crossed, off_scale


def signs(table: pd.DataFrame, plan: Plan, choices: Choices) -> Iterator[str]:
    """Each reason to doubt the plan and its `choices` of ratings, among empty texts. What was named is not doubted."""
    yield doubt([plan.rating], "ratings")
    if plan.layout == LONG and not (plan.rater and "item" in plan.named and plan.named & {"rater", "layout"}):
        for role in "item", "rater", "trait":
            yield doubt([getattr(plan, role), *rivals(table, plan, role)], role)
        if not (headed(plan.rating[0], "rating") or repeated(table, plan.item) or follows(table, plan.rater[0], [])):
            yield f"no two rows have the same {plan.item[0]!r}, so no item would have two raters"
    elif plan.layout == IN_ROWS and not plan.named & {"layout", "rating", "item"}:
        yield "no heading names an item, so its rows may be raters"
    elif plan.layout == IN_COLUMNS and not plan.named & {"layout", "rater"}:
        yield from _signs_of_wide(table, plan)
    if choices[0] in crossed(plan.rating):
        yield "its headings seem to name several traits. If they do, read one trait at a time"
    yield doubt(choices, "ratings")


def _signs_of_wide(table: pd.DataFrame, plan: Plan) -> Iterator[str]:
    item, is_vouched = plan.item[0], "item" in plan.named or _most(plan.rating, "one_rater")
    is_open = not is_vouched and item != "item"
    shown = [name for name in plan.varying(table) if not headed(name, "no_key", "person")] if is_open else []
    for own, allowed in (plan.item, 0), *(([name], 0.4) for name in shown):
        if repeated(table, own + plan.trait + plan.group) > allowed:
            yield f"the values of {own[0]!r} repeat, so a row may be one rating and not an item"
    if is_open and item not in table and len(plan.rating) == 1 and plan.free(table):
        yield f"no column is known to hold the item, and {plan.rating[0]!r} would be the only rater"
    if _may_be_rater(table, plan):
        yield f"{item!r} could name the item, or be one more rater"
    if not is_vouched and are_counts(table[plan.rating], plan.levels):
        yield f"{some(plan.rating)} seem to hold counts of votes for each level. If they do, save a row for each vote"
    if is_open and rows_seem_raters(table, plan):
        yield "its rows may be raters and not items"


def _may_be_rater(table: pd.DataFrame, plan: Plan) -> bool:
    if "item" in plan.named or (item := plan.item[0]) not in table or headed(item, "sure_id", "thing", "prose"):
        return False
    is_on_scale = item not in off_scale(table[[item, *plan.rating]], plan.levels)
    return is_on_scale and not counts_rows(table[item]) and table[item].isin(table[plan.rating].stack()).any()


def rows_seem_raters(table: pd.DataFrame, plan: Plan) -> bool:
    if plan.layout == IN_ROWS or any(_most(table[name].head(100), "rater") for name in plan.item if name in table):
        return True
    asks = _most(plan.rating, "question") or all("?" in str(name) for name in plan.rating)
    most_raters = max(len(table) * (1 if _most(plan.item, "person") else 2), 5)
    is_form = asks or headed(table.columns[0], "timestamp") or len(plan.rating) > most_raters
    return is_form and not any(headed(name, "thing", "prose") for name in plan.item)


def _most(names: Any, kind: str) -> bool:
    return sum(headed(name, kind) for name in names) > len(names) / 2


def rivals(table: pd.DataFrame, plan: Plan, role: str) -> Choices:
    """The other columns that would fit a role. If the plan fits as it is, they need a heading for that role too."""
    if role in plan.named:
        return []
    own = getattr(plan, role)
    names = [name for name in plan._replace(rating=[]).varying(table) if not headed(name, "no_key")]
    if names and fits(table, plan):
        names = [each for each in names if own != [role] and headed(each, f"other_{role}")]
        names = [each for each in names if not follows(table, each, own)]
    return [[name] for name in names if fits(table, plan.having({role: [name]}))]


def fits(table: pd.DataFrame, plan: Plan) -> bool:
    """Whether the plan tells the rows apart. In a long table, items and raters must also come up again."""
    if plan.layout != LONG:
        return not repeated(table, plan.keys)
    is_apart = plan.rater == [UNNAMED] or repeated(table, plan.keys) < 0.1
    is_shared = bool(listing(table, plan)) or repeated(table, plan.item + plan.trait) > 0.1
    return is_apart and is_shared and repeated(table, plan.rater) > 0.3


def listing(table: pd.DataFrame, plan: Plan) -> list[Any]:
    """If the raters have no names, the first column whose cells could list all of an item's ratings."""
    return list_columns(table)[:1] if plan.rater == [UNNAMED] else []
