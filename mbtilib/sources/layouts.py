"""The layout of a table of ratings, and the role of each column. Nothing here looks at a cell."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import pandas as pd

from mbtilib.caller import option
from mbtilib.errors import InputError, check_known, some
from mbtilib.sources import exports
from mbtilib.sources.columns import (
    NONE,
    ROW,
    ColumnError,
    Examples,
    Names,
    by_heading,
    either,
    pick,
    says,
    spellings,
    without,
)
from mbtilib.sources.exports import Export
from mbtilib.sources.header import UNNAMED_COLUMN
from mbtilib.sources.headings import (
    BESIDE_RATINGS,
    RATINGS,
    candidates,
    every_heading,
    headed,
    rater_series,
    trait_columns,
)
from mbtilib.sources.levels import Levels
from mbtilib.sources.scale_ends import Scale
from mbtilib.sources.tables import heading_of

LONG = "long"
IN_COLUMNS = "raters-in-columns"
IN_ROWS = "raters-in-rows"
BY_LEVEL = "levels-in-columns"
LAYOUTS = (LONG, IN_COLUMNS, IN_ROWS, BY_LEVEL)
REPEATS = ("all", "first", "last")
FILE = "(file)"  # when several files are read as one table, the column that says which file a row is from

EXAMPLES: Examples = {
    "A row for each rating": {"layout": LONG, "item": "ESSAY", "rater": "WHO", "rating": "WARMTH"},
    "A row for each item, and a column for each rater": {"layout": IN_COLUMNS, "item": "ESSAY", "rating": "ANN,BO"},
    "A row for each rater, and a column for each item": {"layout": IN_ROWS, "rater": "WHO", "rating": "Q1,Q2"},
    "A column for each level, with counts of votes": {"layout": BY_LEVEL, "item": "ESSAY", "rating": "LOW,HIGH"},
    "No header and no ids": {"no_header": True, "layout": IN_COLUMNS, "item": ROW},
}
_ITEMS_OR_RATERS = ("id", "subject", "user", "user id")  # in a survey, these headings name the people who answered
_NEVER_RATINGS = (*every_heading(RATINGS), *BESIDE_RATINGS, UNNAMED_COLUMN, "Unnamed: 0")


@dataclass(frozen=True)
class Options:
    """What a user has said about a table of ratings. The public functions describe each option."""

    levels: Levels = None
    item: Names = None
    rater: Names = None
    rating: Names = None
    layout: str | None = None
    trait_column: Names = None
    no_header: bool = False
    repeats: str | None = None
    by: str | None = None
    scale: Scale = None
    unordered: bool = False

    def __post_init__(self) -> None:
        if self.unordered and self.scale is not None:
            raise InputError(
                f"Levels with no order have no ends. Leave out {option('scale')} or {option('unordered')}."
            )
        if self.layout:
            check_known("layout", self.layout, LAYOUTS)
        if self.repeats:
            check_known("rule for repeats", self.repeats, REPEATS)


@dataclass
class Roles:
    """The columns in each role. A role that runs along the header, such as the raters of a wide table, has none."""

    item: list[Any]
    rater: list[Any]
    rating: list[Any]
    trait: list[Any]
    group: list[Any]
    free: list[Any]  # the columns that have no role yet, and could be given one
    layout: str = ""
    numbered_items: bool = False  # the items are the rows' numbers
    unnamed_raters: bool = False

    def give(self, role: str, columns: list[Any]) -> None:
        setattr(self, role, columns)
        self.free = without(self.free, columns)


def choose_roles(table: pd.DataFrame, options: Options, export: Export, group: list[Any]) -> Roles:
    """The roles that the options name, and then those that the headings give. Raises `ColumnError` for any other.

    A layout that the user has stated also says that the columns with no other role hold ratings.
    """
    roles = _named(table, options, export, group)
    _fill(roles, "trait", "trait_column")
    _move_to_the_header(roles, options.layout)
    roles.layout = roles.layout or options.layout or _layout(roles, export, table)
    if roles.layout == IN_COLUMNS:
        _complete_raters_in_columns(roles, is_stated=bool(options.layout))
    elif roles.layout == IN_ROWS:
        _complete_raters_in_rows(roles, export)
    else:
        _complete_long(roles, export, table, is_stated=bool(options.layout))
    _check_one_row_of_headings(without(roles.rating, spellings(options.rating)), roles.rating)
    return roles


def _check_one_row_of_headings(unnamed: list[Any], ratings: list[Any]) -> None:
    """Headings that come round again, as in `r1, r2, r1, r2`, belong to groups that a row above them names."""
    repeated = [column for column in unnamed if heading_of(column) != str(column)]
    if repeated and len(set(map(heading_of, ratings))) > 1:
        raise ColumnError(
            f"the heading {heading_of(repeated[0])!r} stands twice among the ratings, which may be of several traits. "
            f"Give each column a heading of its own, or list one trait's columns in full with {option('rating')}"
        )


def _named(table: pd.DataFrame, options: Options, export: Export, group: list[Any]) -> Roles:
    numbered_items = says(ROW, options.item, table)
    unnamed_raters = says(NONE, options.rater, table)
    numbered_raters = options.layout == IN_ROWS and says(ROW, options.rater, table)
    item = [] if numbered_items else pick(table, options.item, "item")
    rater = [] if unnamed_raters or numbered_raters else pick(table, options.rater, "rater")
    trait = pick(table, options.trait_column, "trait_column")
    # A pattern such as `*` passes over whatever has another role, by an option or by the role's main name.
    own = [*export.own_columns(table), FILE]
    skip = {*item, *rater, *trait, *group, *own, *headed(table, ["item", "rater", "trait", export.rater or "rater"])}
    rating = pick(table, options.rating, "rating", skip)
    named = [*item, *rater, *trait, *rating, *group]
    for column, uses in Counter(named).items():
        if uses > 1:
            raise InputError(f"The column {column!r} is named by two of the options. Choose one.")
    free = without(table, named, own)
    return Roles(item, rater, rating, trait, group, free, "", numbered_items, unnamed_raters)


def _move_to_the_header(roles: Roles, layout: str | None) -> None:
    """In a wide table, the option for what runs along the header may stand for `rating`, as in `rater="ann,bo"`."""
    if roles.rating:
        return
    has_rating_column = bool(candidates(roles.free, "rating", RATINGS) or trait_columns(roles.free))
    names_a_wide_table = not layout and len(roles.rater) > 1 and not has_rating_column
    if layout == IN_COLUMNS or names_a_wide_table:
        roles.layout = IN_COLUMNS
        roles.rating = roles.rater
        roles.rater = []
    elif layout == IN_ROWS:
        roles.rating = roles.item
        roles.item = []


def _fill(roles: Roles, role: str, setting: str) -> None:
    """Give a role that no option has named to the column with its heading, if there is one."""
    if not getattr(roles, role):
        roles.give(role, by_heading(roles.free, role, RATINGS, setting))


def _layout(roles: Roles, export: Export, table: pd.DataFrame) -> str:
    """The layout, where the user has not given one."""
    has_item = bool(roles.item) or roles.numbered_items
    if export is exports.QUALTRICS and not has_item:
        return IN_ROWS
    if roles.rater or export.rater or candidates(roles.free, "rater", RATINGS):
        return LONG
    if not roles.rating:
        return IN_COLUMNS if rater_series(roles.free) else LONG
    if rater_series(roles.rating) == roles.rating:
        return IN_COLUMNS
    if len(roles.rating) == 1 or roles.unnamed_raters or FILE in table:
        return LONG
    unclear = headed(candidates(roles.free, "item", RATINGS), _ITEMS_OR_RATERS)
    if unclear and not has_item:
        raise ColumnError(f"{either(unclear)} could name items or raters, so give {option('layout')}")
    return IN_COLUMNS


def _complete_long(roles: Roles, export: Export, table: pd.DataFrame, *, is_stated: bool) -> None:
    """For the two layouts in which a column names the item, and another the rater if the raters have names."""
    if export.item and not roles.item and not roles.numbered_items:
        roles.give("item", headed(table, [export.item]))
    if not roles.numbered_items:
        _fill(roles, "item", "item")
    if export.rater and not roles.rater and not roles.unnamed_raters:
        roles.give("rater", headed(table, [export.rater]))
    if not roles.unnamed_raters:
        _fill(roles, "rater", "rater")
    if not roles.rater and not roles.unnamed_raters:
        if FILE in table:
            roles.rater = [FILE]
        elif roles.layout == BY_LEVEL:
            roles.unnamed_raters = True
    if not roles.rating and roles.layout == LONG:
        roles.give("rating", _long_ratings(roles.free, export))

    unfilled = []
    if not roles.item and not roles.numbered_items:
        unfilled.append("items")
    if not roles.rater and not roles.unnamed_raters:
        unfilled.append("raters")
    if not roles.rating and not unfilled:
        rest = without(roles.free, headed(roles.free, ["text"]))
        if is_stated or (roles.unnamed_raters and len(rest) == 1):
            _rest_are_ratings(roles, rest)
    if not roles.rating:
        unfilled.append("ratings")
    if unfilled:
        raise _unfilled(*unfilled)
    if roles.layout == LONG and roles.trait and len(roles.rating) > 1:
        raise ColumnError(f"{either(roles.trait)} names each row's trait, so {option('rating')} must name one column")


def _long_ratings(free: list[Any], export: Export) -> list[Any]:
    """A tool's answers; or the column `rating`; or either its other heading or the columns of well-known traits."""
    if export.rest_are_traits:
        return without(free, headed(free, [export.rater]))
    rating = by_heading(free, "rating", RATINGS, "rating")
    if headed(rating, ["rating"]):
        return rating
    traits = trait_columns(free)
    if rating and traits:
        raise ColumnError(f"{either(rating + traits)} could hold the ratings, so choose with {option('rating')}")
    return rating or traits


def _complete_raters_in_columns(roles: Roles, *, is_stated: bool) -> None:
    if roles.rater:
        raise ColumnError(f"in this layout the raters are columns, so name them with {option('rating')}")
    ratings_are_named = bool(roles.rating)
    if not ratings_are_named:
        roles.give("rating", rater_series(roles.free))
    is_series = bool(roles.rating) and rater_series(roles.rating) == roles.rating
    texts = headed(roles.free, ["text"])
    if not roles.numbered_items:
        _fill(roles, "item", "item")
    if not roles.item and not roles.numbered_items:
        # Beside a series of raters, the one column that is left holds the ids, whatever its heading.
        left = without(roles.free, texts) or texts
        if len(left) != 1 or not (is_series or left == texts):
            raise _unfilled("items")
        roles.give("item", left)

    others = without(roles.free, texts)
    if is_series and others and not ratings_are_named:
        raise ColumnError(
            f"beside the raters {some(roles.rating)}, nothing says what {either(others)} holds. "
            f"List all the raters with {option('rating')}"
        )
    if not roles.rating and is_stated:
        _rest_are_ratings(roles, others)


def _complete_raters_in_rows(roles: Roles, export: Export) -> None:
    """The rows' numbers name the raters, if no column does."""
    if roles.item or roles.numbered_items:
        raise ColumnError(f"in this layout the items are columns, so name them with {option('rating')}")
    if export.rater and not roles.rater and not roles.unnamed_raters:
        roles.give("rater", headed(roles.free, [export.rater]))
    if not roles.unnamed_raters:
        _fill(roles, "rater", "rater")
    if not roles.rating:
        if export is exports.QUALTRICS:
            raise _unfilled("ratings")
        if not roles.rater:
            raise _unfilled("raters", "ratings")
        _rest_are_ratings(roles, roles.free)


def _rest_are_ratings(roles: Roles, rest: list[Any]) -> None:
    if not rest:
        raise _unfilled("ratings")
    if doubtful := headed(rest, _NEVER_RATINGS):
        raise ColumnError(f"{either(doubtful)} may hold no ratings, so list those that do with {option('rating')}")
    roles.give("rating", rest)


def _unfilled(*roles: str) -> ColumnError:
    remedies = {
        "items": (
            f"give {option('item')}. If each row is a rater, give {option('layout', IN_ROWS)} instead, and if the "
            f"items have no column, {option('item', ROW)}"
        ),
        "raters": f"give {option('rater')}, or {option('rater', NONE)} if they have no names",
        "ratings": f"give {option('rating')}",
    }
    if len(roles) == 1:
        return ColumnError(f"no heading says which column holds the {roles[0]}, so {remedies[roles[0]]}")
    return ColumnError(f"no heading says which columns hold the {', '.join(roles[:-1])} and {roles[-1]}")
