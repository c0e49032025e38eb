"""A plan for reading a table of ratings gives its columns their roles. Here one is proposed from the headings."""

from collections.abc import Set
from typing import Any, NamedTuple

import pandas as pd

from mbtilib.sources.cells import ROW, follows, repeated, tally
from mbtilib.sources.columns import headed
from mbtilib.sources.levels import Levels
from mbtilib.sources.tables import Aliases, find_columns

LONG, IN_COLUMNS, IN_ROWS = "long", "raters-in-columns", "raters-in-rows"
ACROSS = {LONG: "trait", IN_COLUMNS: "rater", IN_ROWS: "item"}  # in each layout, what a column of ratings is headed by
UNNAMED = "none"  # in place of a column of raters, it says that they have no names


class Plan(NamedTuple):
    """The columns that hold the ratings, and those that say whose rating of what a cell is."""

    layout: str
    item: list[Any]
    rater: list[Any]
    rating: list[Any]
    trait: list[Any]
    group: list[Any]
    levels: Levels
    named: Set[str]  # the options that the user gave. The rest of the plan is guessed.

    @property
    def keys(self) -> list[Any]:
        """The columns that together should tell one row from another."""
        return self.item + self.rater + self.trait + self.group

    def free(self, table: pd.DataFrame) -> list[Any]:
        """The columns that have no role yet."""
        return list(table.columns.drop(self.keys + self.rating, errors="ignore"))

    def varying(self, table: pd.DataFrame) -> list[Any]:
        """Among the first free columns, those that could tell rows apart."""
        return [name for name in self.free(table)[:30] if not follows(table, name, [])]

    def having(self, roles: dict[str, Any]) -> "Plan":
        return self._replace(**roles)


def propose(table: pd.DataFrame, plan: Plan, usual: Aliases) -> Plan:
    """The user's plan, with its gaps filled by guesses. A role that no heading suggests stays empty."""
    found = find_columns(plan.free(table), usual)
    guess = plan.having({role: getattr(plan, role) or [name] for role, name in found.items()})
    if (layout := plan.layout or _layout(table, guess)) == LONG:
        return guess._replace(layout=LONG)
    # In a wide table, the option for what runs along the header may stand for `rating`.
    across, down = ACROSS[layout], "item" if layout == IN_COLUMNS else "rater"
    moved = [name for name in getattr(plan, across) if name in table]
    guess = guess.having(
        {"layout": layout, "rating": plan.rating + moved, across: [] if moved else getattr(plan, across)}
    )
    return guess.having({down: getattr(guess, down) or _row_names(table, guess)})


def _layout(table: pd.DataFrame, plan: Plan) -> str:
    if len(plan.rating) == 1 or (plan.rater == [UNNAMED] and plan.item and repeated(table, plan.keys)):
        return LONG
    if plan.rater in ([], [UNNAMED]) or (len(plan.rater) > 1 and not plan.rating):
        return IN_COLUMNS
    are_rows_raters = len(plan.item) > 2 and not plan.rating if plan.item else repeated(table, plan.keys) < 0.4
    return IN_ROWS if are_rows_raters else LONG


def _row_names(table: pd.DataFrame, plan: Plan) -> list[Any]:
    """The column that names a wide table's rows: by its heading, or else the first if it cannot be a rater."""
    if by_heading := [name for name in plan.free(table) if names_rows(name, plan.layout) and not headed(name, "rater")]:
        return [min(by_heading, key=lambda name: headed(name, "index"))]
    first, *rest = table
    if first not in plan.free(table) or headed(first, "timestamp") or repeated(table, [first, *plan.keys]):
        return [ROW]
    is_id = headed(first, "thing", "prose") or set(tally(table[first])).difference(*(tally(table[n]) for n in rest))
    return [first] if is_id else [ROW]


def names_rows(heading: Any, layout: str) -> bool:
    return headed(heading, "sure_id") or (layout == IN_ROWS and headed(heading, "respondent"))
