"""The signs that a table of ratings has another reading than the proposed plan, and the plans that it may have."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import pandas as pd

from mbtilib.errors import some
from mbtilib.sources.cells import ROW, counts_rows, follows, repeated
from mbtilib.sources.columns import HEADINGS, Choices, doubt, headed
from mbtilib.sources.plans import IN_COLUMNS, IN_ROWS, LONG, UNNAMED, Plan
from mbtilib.sources.rating_columns import are_counts, choices_of_ratings, crossed, off_scale

_AGAINST = HEADINGS["against"]


def signs(table: pd.DataFrame, plan: Plan, choices: Choices) -> Iterator[str]:
    """Each reason to doubt the plan and its `choices` of ratings, among empty texts. What was named is not doubted."""
    yield doubt([plan.rating], "ratings")
    if plan.layout == LONG and not (plan.rater and "item" in plan.named and plan.named & {"rater", "layout"}):
        for role in "item", "rater", "trait":
            yield doubt([getattr(plan, role), *_rivals(table, plan, role)], role)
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
    shown = [name for name in _possible_keys(table, plan) if is_open and not headed(name, "person")]
    for own, allowed in (plan.item, 0), *(([name], 0.4) for name in shown):
        if repeated(table, own + plan.trait + plan.group) > allowed:
            yield f"the values of {own[0]!r} repeat, so a row may be one rating and not an item"
    if _may_be_rater(table, plan):
        yield f"{item!r} could name the item, or be one more rater"
    if not is_vouched and are_counts(table[plan.rating], plan.levels):
        yield f"{some(plan.rating)} seem to hold counts of votes for each level. If they do, save a row for each vote"
    if is_open and _rows_seem_raters(table, plan):
        yield "its rows may be raters and not items"


def _may_be_rater(table: pd.DataFrame, plan: Plan) -> bool:
    if "item" in plan.named or (item := plan.item[0]) not in table or headed(item, "id", "thing"):
        return False
    is_on_scale = item not in off_scale(table[[item, *plan.rating]], plan.levels)
    return is_on_scale and not counts_rows(table[item]) and table[item].isin(table[plan.rating].stack()).any()


def _rows_seem_raters(table: pd.DataFrame, plan: Plan) -> bool:
    if plan.layout == IN_ROWS or any(_most(table[name].head(100), "rater") for name in plan.item if name in table):
        return True
    asks = _most(plan.rating, "question") or all("?" in str(name) for name in plan.rating)
    is_form = asks or headed(table.columns[0], "timestamp") or len(plan.rating) > max(2 * len(table), 5)
    return is_form and not any(headed(name, "thing", "prose") for name in plan.item)


def _most(names: Any, kind: str) -> bool:
    return sum(headed(name, kind) for name in names) > len(names) / 2


def _rivals(table: pd.DataFrame, plan: Plan, role: str) -> Choices:
    """The other columns that would fit a role. If the plan fits as it is, they need a heading for that role too."""
    own, names = getattr(plan, role), _possible_keys(table, plan._replace(rating=[]))
    if names and _fits(table, plan):
        names = [each for each in names if own != [role] and headed(each, f"other_{role}")]
        names = [each for each in names if not follows(table, each, own)]
    return [[name] for name in names if role not in plan.named and _fits(table, plan.having({role: [name]}))]


def _possible_keys(table: pd.DataFrame, plan: Plan) -> list[Any]:
    return [name for name in plan.free(table)[:30] if not (headed(name, "no_key") or follows(table, name, []))]


def _fits(table: pd.DataFrame, plan: Plan) -> bool:
    """Whether the plan tells the rows apart. In a long table, items and raters must also come up again."""
    if plan.layout != LONG:
        return not repeated(table, plan.keys)
    is_apart = plan.rater == [UNNAMED] or repeated(table, plan.keys) < 0.1
    has_lists = plan.rater == [UNNAMED] and any(isinstance(cell, tuple) for cell in table.iloc[0])
    return (
        is_apart and (has_lists or repeated(table, plan.item + plan.trait) > 0.1) and repeated(table, plan.rater) > 0.3
    )


def readings(table: pd.DataFrame, guess: Plan, choices: Choices) -> Iterator[Plan]:
    """The likeliest plans that the cells bear out, and then the guess with each of its `choices` of ratings."""
    limit = _AGAINST["limit"]
    for rank, plan in sorted(_candidates(table, guess), key=lambda each: each[0]):
        if rank <= limit and plan.item != plan.rater and (plan.layout == guess.layout or "layout" not in guess.named):
            for each in _completed(table, plan):
                limit = min(limit, rank + _AGAINST["margin"])
                yield each
    if guess.layout != LONG or (guess.item and guess.rater):
        yield from (guess._replace(rating=names) for names in choices if len(names) > (guess.layout != LONG))


def _candidates(table: pd.DataFrame, guess: Plan) -> Iterator[tuple[float, Plan]]:
    """Each layout with each choice of item and rater, and how far the headings speak against it."""
    blank = guess._replace(layout=LONG, item=[], rater=[], rating=guess.rating if "rating" in guess.named else [])
    free = [name for name in blank.free(table)[:30] if not follows(table, name, [])]
    free.sort(key=lambda name: repeated(table, [name]))  # items outnumber raters
    alike = choices_of_ratings(table[free], blank._replace(layout=IN_ROWS, rating=[]))[0]

    def ranked(role: str, word: str) -> list[tuple[float, list[Any]]]:
        own = [(2.5, [word])]
        for name in free:
            by_heading = (rank for kind, rank in _AGAINST[role].items() if headed(name, kind))
            own.append((next(by_heading, _AGAINST["like_ratings"][role] if name in alike else 2), [name]))
        return [(0, getattr(guess, role))] if role in guess.named else own

    items, raters = ranked("item", ROW), ranked("rater", UNNAMED)
    yield from ((a + b, blank._replace(item=item, rater=rater)) for (a, item), (b, rater) in product(items, raters))
    yield from ((rank + 2.1, blank._replace(layout=IN_COLUMNS, item=item)) for rank, item in items)
    lead = -2 if _rows_seem_raters(table, guess) else 4
    yield from ((rank + lead, blank._replace(layout=IN_ROWS, rater=rater)) for rank, rater in ranked("rater", ROW))


def _completed(table: pd.DataFrame, plan: Plan) -> Iterator[Plan]:
    """The plan with each choice of ratings, if it fits. A further column may make it fit, as the trait or in the id."""
    variants = [plan]
    for extra in _rivals(table, plan, "trait")[:1] if plan.item else ():
        variants += [plan._replace(trait=extra), plan._replace(item=plan.item + extra)]
    for each in filter(partial(_fits, table), variants):
        usual = [name for name in each.free(table) if headed(name, "rating") and each.layout == LONG][:1]
        choices = choices_of_ratings(table, each._replace(rating=each.rating or usual))
        if each.layout == LONG or len(choices[0]) > 1:  # a wide table needs two columns that are alike
            yield from (each._replace(rating=names) for names in choices if names)
