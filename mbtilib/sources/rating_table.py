"""Reading a table of ratings: load it, give its columns their roles, check the cells, stack it, and say how."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from mbtilib.caller import option, tell
from mbtilib.errors import warn
from mbtilib.sources import exports, nested, rating_checks, stacking
from mbtilib.sources.cells import fold
from mbtilib.sources.columns import (
    NONE,
    ROW,
    ColumnError,
    account,
    among,
    by_heading,
    listed,
    pick,
    refusal,
    says,
    spellings,
)
from mbtilib.sources.groups import group_column
from mbtilib.sources.headings import RATINGS, every_heading
from mbtilib.sources.layouts import BY_LEVEL, EXAMPLES, FILE, IN_COLUMNS, IN_ROWS, LONG, Options, Roles, choose_roles
from mbtilib.sources.tables import Source, Sources, as_source, load, name_of

_KNOWN = [*every_heading(RATINGS), *exports.KNOWN_HEADINGS, *nested.ANNOTATIONS, *nested.ANNOTATORS, "text"]
# What the columns of ratings stand for in each layout.
_RATING_ROLES = {LONG: "ratings", IN_COLUMNS: "raters and ratings", IN_ROWS: "items and ratings", BY_LEVEL: "levels"}


def read_long(source: Sources, options: Options) -> pd.DataFrame:
    """A row for each rating, under the number of its row in the file. See `stacking.stacked`."""
    whole = table = _load_all(source, options) if isinstance(source, list) else _load(source, options)
    group = [] if options.by is None else [group_column(whole, options.by)]
    origins: dict[str, list[Any]] = {}
    try:
        if holders := nested.nested_columns(whole, options.rater, options.rating):
            item = _item_of_nested(whole, options)
            origins = {"items": item or [ROW], "raters and ratings": holders}
            table, options = _unnested(whole, holders, item, group, options, source)
        export = exports.recognise(table)
        table, unfinished = exports.finished_work(table, export, source)
        roles = choose_roles(table, options, export, group)
        stacking.check_size(len(table) * len(roles.rating), source)
        if roles.layout == LONG and listed(options.rating) and rating_checks.are_marks(table[roles.rating]):
            roles.layout = BY_LEVEL  # the named columns hold the ratings either way, and a mark is no rating alone
        if export is exports.LABEL_STUDIO and not holders and not listed(options.rating):
            rating_checks.check_answers_of_a_tool(table, roles)
        _check_cells(table, roles, options, source)
    except ColumnError as cause:
        if _expects_header(source, options) and rating_checks.has_only_numbers_as_headings(table):
            raise refusal(table, source, rating_checks.no_header_advice(), EXAMPLES) from None
        raise refusal(table, source, cause, EXAMPLES) from None

    how = f"{roles.layout} layout; {account(whole, (origins or _origins(roles)) | {'groups': group}, unfinished)}"
    if export.name:
        how = f"{export.name} export, {how}"
    if not isinstance(source, pd.DataFrame):
        tell(f"Read {name_of(source)}: {how}")
    elif unfinished:
        warn(f"The table is read as follows: {how}")
    return stacking.stacked(table, roles, options.levels, source)


def _load(source: Source, options: Options) -> pd.DataFrame:
    named = spellings(options.item, options.rater, options.rating, options.trait_column)
    return load(as_source(source), _KNOWN, named, no_header=options.no_header)


def _load_all(sources: list[Source], options: Options) -> pd.DataFrame:
    """The tables one under another, with a column for their names. Headings are spelt as in the first that has them."""
    paths = [Path(f"table {at}" if isinstance(each, pd.DataFrame) else each) for at, each in enumerate(sources, 1)]
    stems_differ = len({path.stem for path in paths}) == len(paths)
    spelt: dict[str, Any] = {}
    parts = []
    for path, source in zip(paths, sources, strict=True):
        part = _load(source, options)
        part = part.rename(columns={column: spelt.get(fold(column), column) for column in part})
        spelt |= {fold(column): column for column in part}
        part[FILE] = path.stem if stems_differ else str(path)
        parts.append(part.add_suffix(f" of {path}", axis=0))
    return pd.concat(parts)


def _item_of_nested(table: pd.DataFrame, options: Options) -> list[Any]:
    """The columns that name the items, or none for the rows' numbers."""
    if says(ROW, options.item, table):
        return []
    item = pick(table, options.item, "item") or by_heading(table, "item", RATINGS, "item")
    if not item:
        raise ColumnError(f"no heading says which column holds the items, so give {option('item')}")
    return item


def _unnested(
    table: pd.DataFrame, holders: list[Any], item: list[Any], group: list[Any], options: Options, source: Sources
) -> tuple[pd.DataFrame, Options]:
    """The long table that the nested columns hold, and the options as they apply to it."""
    items = stacking.joined(table, item) if item else stacking.row_numbers(table, source)
    long = nested.unnested(table[group].assign(item=items), table[holders], source)
    rater = NONE if says(NONE, options.rater, table) else None
    rating = None if among(table, options.rating) else options.rating
    return long, replace(options, item="item", rater=rater, rating=rating, layout=LONG)


def _expects_header(source: Sources, options: Options) -> bool:
    """Whether a row of a file was taken for its header. A DataFrame's headings were never a row."""
    return not options.no_header and not isinstance(source, pd.DataFrame)


def _check_cells(table: pd.DataFrame, roles: Roles, options: Options, source: Sources) -> None:
    if _expects_header(source, options):
        rating_checks.check_has_header(table, roles, options)
    if roles.layout in (IN_COLUMNS, IN_ROWS):
        rating_checks.check_wide(table, stacking.row_keys(table, roles, source), roles, options)
    if roles.layout == LONG and listed(options.rating) and not options.layout:
        rating_checks.check_not_one_hot(table, roles)
    if roles.rater == [FILE]:
        rating_checks.check_files_share_ids(table, roles, options)


def _origins(roles: Roles) -> dict[str, list[Any]]:
    """The columns that each part of a rating came from, for the account."""
    numbered_raters = roles.layout == IN_ROWS and not roles.rater and not roles.unnamed_raters
    return {
        "items": [ROW] if roles.numbered_items else roles.item,
        "raters": [ROW] if numbered_raters else roles.rater,
        "traits": roles.trait,
        _RATING_ROLES[roles.layout]: roles.rating,
    }
