"""The plans that a table of ratings may have, for the advice of a refusal. None is used unless the user gives it."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import pandas as pd

from mbtilib.sources.cells import ROW, repeated
from mbtilib.sources.columns import HEADINGS, Choices, headed
from mbtilib.sources.plans import IN_COLUMNS, IN_ROWS, LONG, UNNAMED, Plan
from mbtilib.sources.rating_columns import choices_of_ratings, off_scale
from mbtilib.sources.signs import fits, listing, rivals, rows_seem_raters

_AGAINST = HEADINGS["against"]


def readings(table: pd.DataFrame, guess: Plan, choices: Choices) -> Iterator[Plan]:
    """The likeliest plans that the cells bear out, and then the guess with each of its `choices` of ratings."""
    limit = _AGAINST["limit"]
    candidates = [(rank, plan, False) for rank, plan in _candidates(table, guess)]
    candidates += [(rank + _AGAINST["further_column"] * bool(plan.rater), plan, True) for rank, plan, _ in candidates]
    for rank, plan, needs_more in sorted(candidates, key=lambda each: each[0]):
        if rank <= limit and plan.item != plan.rater and (plan.layout == guess.layout or "layout" not in guess.named):
            for each in _completed(table, _extended(table, plan) if needs_more else [plan]):
                limit = min(limit, rank + _AGAINST["margin"])
                yield each
    if (guess.item and guess.rater) if guess.layout == LONG else repeated(table, guess.keys) < 0.4:
        yield from (guess._replace(rating=names) for names in choices if len(names) > (guess.layout != LONG))


def _candidates(table: pd.DataFrame, guess: Plan) -> Iterator[tuple[float, Plan]]:
    """Each layout with each choice of item and rater, and how far the headings speak against it."""
    blank = guess._replace(layout=LONG, item=[], rater=[], rating=guess.rating if "rating" in guess.named else [])
    free = blank.varying(table)
    alike = choices_of_ratings(table[free], blank._replace(layout=IN_ROWS, rating=[]))[0]

    def ranked(role: str, word: str) -> list[tuple[float, list[Any]]]:
        own = [(_AGAINST["no_column"], [word])]
        for name in free:
            by_heading = (rank for kind, rank in _AGAINST[role].items() if headed(name, kind))
            by_cells = _AGAINST["like_ratings"][role] if name in alike else _AGAINST["unknown_heading"]
            own.append((next(by_heading, by_cells), [name]))
        return [(0, getattr(guess, role))] if role in guess.named else own

    items, raters = ranked("item", ROW), ranked("rater", UNNAMED)
    repeats = {tuple(names): repeated(table, names) for _, names in items + raters}
    for (a, item), (b, rater) in product(items, raters):
        is_outnumbered = repeats[tuple(item)] > min(repeats[tuple(rater)], 1 - len(table) ** -0.5)
        yield a + b + _AGAINST["outnumbered"] * is_outnumbered, blank._replace(item=item, rater=rater)
    lead = _AGAINST["raters_in_columns"]
    yield from ((rank + lead, blank._replace(layout=IN_COLUMNS, item=item)) for rank, item in items)
    lead = _AGAINST["raters_in_rows"]["suggested" if rows_seem_raters(table, guess) else "otherwise"]
    yield from ((rank + lead, blank._replace(layout=IN_ROWS, rater=rater)) for rank, rater in ranked("rater", ROW))


def _extended(table: pd.DataFrame, plan: Plan) -> list[Plan]:
    """The plan with a further column that makes it fit, as the trait or in the id. Traits are fewer than items."""
    extras = [own for own in rivals(table, plan, "trait") if repeated(table, own) >= repeated(table, plan.item)]
    return [plan._replace(trait=extras[0]), plan._replace(item=plan.item + extras[0])] if extras else []


def _completed(table: pd.DataFrame, plans: list[Plan]) -> Iterator[Plan]:
    """Those of the plans that fit, with each choice of ratings."""
    for each in filter(partial(fits, table), plans):
        usual = [name for name in each.free(table) if headed(name, "rating") and each.layout == LONG][:1]
        choices = choices_of_ratings(table, each._replace(rating=each.rating or listing(table, each) or usual))
        if each.layout == LONG and choices[0] and off_scale(table[choices[0]], each.levels):
            choices[1:1] = [[name] for name in choices[0][:4]]  # on different scales, only one may be a rating
        if each.layout == LONG or len(choices[0]) > 1:  # a wide table needs two columns that are alike
            yield from (each._replace(rating=names) for names in choices if names)
