"""What the cells of a table of ratings can do: stop a reading that cannot be right. They never choose another."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from mbtilib.caller import option
from mbtilib.core.panel import Panel
from mbtilib.errors import InputError, some, warn
from mbtilib.sources.cells import MISSING, as_number, as_text, fold, map_cells, repeated_rows
from mbtilib.sources.columns import ColumnError, either, listed, spellings
from mbtilib.sources.header import UNNAMED_COLUMN
from mbtilib.sources.headings import LEVEL_WORDS, headed
from mbtilib.sources.layouts import BY_LEVEL, IN_COLUMNS, IN_ROWS, LONG, Options, Roles
from mbtilib.sources.levels import level_key, split_levels
from mbtilib.sources.stacking import joined
from mbtilib.sources.tables import Sources, heading_key, heading_of, name_of

_SAMPLE = 1000  # rows that are enough to show what a column's cells are like
_FEWEST_ROWS = 4  # in fewer, ratings add up to the same total by chance
_SPREADSHEET_ERRORS = ("n/a", "#n/a", "#ref!", "#value!", "#name?", "#div/0!")
_LOST_OR_A_WORD = ("nan", "null")


def has_only_numbers_as_headings(table: pd.DataFrame) -> bool:
    headings = map(heading_of, table)
    return all(heading == UNNAMED_COLUMN or as_number(heading) is not None for heading in headings)


def no_header_advice() -> ColumnError:
    return ColumnError(f"its first row looks like data. If it has no header, give {option('no_header', True)}")


def check_has_header(table: pd.DataFrame, roles: Roles, options: Options) -> None:
    """Stop if the headings of a file are really its first row of data."""
    ids = roles.item + roles.rater
    if ids:
        is_data = all(as_number(column) is not None for column in ids)
    elif set(spellings(options.rating)) <= {"*"}:  # the user has typed no heading at all
        ratings = set(map_cells(table[roles.rating].head(_SAMPLE), heading_key).to_numpy().flat)
        is_data = set(map(heading_key, roles.rating)) <= ratings | {UNNAMED_COLUMN}
    else:
        is_data = False
    if is_data:
        raise no_header_advice()


def check_wide(table: pd.DataFrame, keys: pd.DataFrame, roles: Roles, options: Options) -> None:
    """Stop at ids that repeat down the side of a wide table, and at columns that count votes."""
    side = "rater" if roles.layout == IN_ROWS else "item"
    repeated = keys[side][repeated_rows(keys).to_numpy()].astype(object).map(as_text)
    repeated = repeated[repeated != ""]  # a blank id is another mistake, which is named later
    if len(repeated) and not options.repeats:
        raise ColumnError(
            f"in row {repeated.index[0]} the {side} {repeated.iloc[0][:40]!r} comes again, though in this layout each "
            f"has one row. If {some(getattr(roles, side))} does not name the {side}s, give {option(side)}. If it "
            f"does, say which rows count with {option('repeats')}: all, first or last"
        )
    if roles.layout == IN_COLUMNS and _are_counts(table[roles.rating], options):
        raise ColumnError(
            f"{some(roles.rating)} hold counts of votes for each level, and not ratings. "
            f"Give {option('layout', BY_LEVEL)}"
        )


def _are_counts(values: pd.DataFrame, options: Options) -> bool:
    """Whether the headings are levels and the cells are not, or every row adds up to one number of votes."""
    sample = map_cells(values.head(_SAMPLE), as_text)
    counts = map_cells(sample, lambda text: as_number(text or "0")).astype(float)
    if len(counts.columns) < 2 or not (counts >= 0).all(axis=None):
        return False
    if headed(values, LEVEL_WORDS) == list(values):
        return True
    levels = set(map(level_key, split_levels(options.levels)))
    if levels.issuperset(map(level_key, values)) and not levels.issuperset(counts.to_numpy().flat):
        return True
    totals = counts.sum(axis=1)
    has_one_total = len(totals) >= _FEWEST_ROWS and totals.nunique() == 1 and totals.iloc[0] > 1
    return has_one_total and (counts == 0).any(axis=None) and len(counts.drop_duplicates()) > 1


def are_marks(values: pd.DataFrame) -> bool:
    """Whether each row has at most one cell filled in, and each column only one value, as with ticks on a form."""
    if len(values.columns) < 2:
        return False
    for cells in values.head(_SAMPLE), values:  # the sample spares most tables the full search
        texts = map_cells(cells, _folded)
        marks = texts.where(~texts.isin(MISSING))
        if marks.nunique().max() > 1 or marks.count(axis=1).max() > 1:
            return False
    return True


def _folded(cell: object) -> str:
    return fold(as_text(cell))


def check_not_one_hot(table: pd.DataFrame, roles: Roles) -> None:
    """Columns of 0 and 1, with one 1 in each row, may be the levels of one trait or the yes and no of several."""
    if len(roles.rating) < 2:
        return
    sample = map_cells(table[roles.rating].head(_SAMPLE), _folded)
    is_one = sample.isin(["1", "1.0", "true"])
    is_zero = sample.isin(["0", "0.0", "false", ""])
    if (is_one | is_zero).all(axis=None) and is_one.sum(axis=1).max() == 1 and is_one.any().sum() > 1:
        raise ColumnError(
            f"no row marks more than one of {some(roles.rating)}. If they are the levels of one trait, give "
            f"{option('layout', BY_LEVEL)}. If each is a trait, give {option('layout', LONG)}"
        )


def check_answers_of_a_tool(table: pd.DataFrame, roles: Roles) -> None:
    """Label Studio heads an item's own data as it heads the answers. Such data are the same for all its raters."""
    if len(roles.rating) < 2 or not roles.item:
        return
    values = map_cells(table[roles.rating], as_text)
    distinct = values.groupby(joined(table, roles.item).map(as_text).to_numpy()).nunique()
    if fixed := [column for column in roles.rating if distinct[column].max() == 1]:
        raise ColumnError(
            f"{either(fixed)} is the same for all the raters of an item, so it may hold no ratings. "
            f"List the columns that do with {option('rating')}"
        )


def check_files_share_ids(table: pd.DataFrame, roles: Roles, options: Options) -> None:
    """A tool may number the same texts differently in each rater's file."""
    if listed(options.item) or not roles.item:
        return
    for column in headed(roles.free, ["text"]):
        texts = table[column].map(as_text).replace("", None)
        counts = texts.groupby(joined(table, roles.item).map(as_text).to_numpy()).nunique()
        if counts.max() > 1:
            raise ColumnError(
                f"the item {counts.idxmax()!r} has different texts, so the files may not share their ids. "
                f"Give {option('item', column)}, or {option('item', roles.item[0])} if they do"
            )


def check_items_are_shared(panels: Collection[Panel], source: Sources) -> None:
    """With several raters and no item rated twice, the supposed items are more likely to be the ids of the rows."""
    has_several_raters = any(len(panel.raters) > 1 or not panel.has_names for panel in panels)
    if has_several_raters and all(len(panel.item) == len(panel.items) for panel in panels):
        raise InputError(
            f"{name_of(source)}: no item has two ratings, so the columns may have the wrong roles. Name the items "
            f"with {option('item')}, and confirm the layout with {option('layout')}."
        )


def check_ids(ids: pd.Index, codes: np.ndarray, partners: np.ndarray, role: str, source: Sources) -> None:
    """Ids are compared as they are written, so one in two spellings would be split, and `#N/A` would gather strangers.

    `codes` has each rating's position in `ids`. `partners` has its rater if the ids are items', and else its item.
    """
    if ids.dtype.kind in "iu":  # whole numbers have one spelling each
        return
    # Folding the ids as one text is far quicker than folding each.
    folded = fold("\0".join(map(str, ids.tolist()))).split("\0")
    plain = pd.Index([each.strip().removesuffix(".0") for each in folded], dtype=object)
    if (is_lost := plain.isin(_SPREADSHEET_ERRORS)).any():
        raise InputError(f"{name_of(source)}: the {role} {ids[is_lost][0]!r} stands for lost ids. Fill them in.")
    if (is_lost := plain.isin(_LOST_OR_A_WORD)).any():
        warn(f"{ids[is_lost][0]!r} counts as one {role}. If it stands for lost ids, fill them in.")
    if not plain.has_duplicates:
        return
    # Two spellings are two items if one rater rated both, and two raters if both rated one item.
    is_alike = plain.duplicated(keep=False)[codes]
    pairs = pd.DataFrame({"id": codes[is_alike], "partner": partners[is_alike]}).drop_duplicates()
    pairs["plain"] = plain[pairs["id"]]
    split = pairs[~pairs["plain"].isin(pairs["plain"][pairs.duplicated(["plain", "partner"])])]
    if len(split):
        alike = ids[plain == split["plain"].iloc[0]]
        raise InputError(
            f"{name_of(source)}: the {role}s {some(map(repr, alike))} differ only in spelling. Spell them alike if "
            f"they are one {role}, and otherwise rename one of them."
        )
