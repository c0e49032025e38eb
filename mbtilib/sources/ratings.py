"""Ratings, checked and turned into integer codes."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mbtilib.caller import option, tell
from mbtilib.core.panel import NO_NAME, Panel
from mbtilib.errors import InputError, some, warn
from mbtilib.sources.cells import MISSING, as_number, as_text, fold, map_cells, values_in
from mbtilib.sources.groups import rows_by_group
from mbtilib.sources.layouts import Options
from mbtilib.sources.levels import (
    MAX_LEVELS,
    Levels,
    RatingScale,
    found_scale,
    level_key,
    listed_scale,
    scale_between,
    split_levels,
)
from mbtilib.sources.rating_checks import check_ids, check_items_are_shared
from mbtilib.sources.rating_table import read_long
from mbtilib.sources.scale_ends import Ends, given_ends, with_doubts
from mbtilib.sources.tables import Sources, name_of, refuse_rows
from mbtilib.traits import trait_name

ONLY_TRAIT = "trait"
MAX_VOTES = 100_000_000  # items times levels, on a fine scale; a table of that size takes 800 MB
_BLANK = -1  # in place of a level's position on the scale
_UNKNOWN = -2
_LIST_OF_NUMBERS = re.compile(r"-?[\d.]+(\s*[,;|]\s*-?[\d.]+)+")


def read_ratings(source: Sources, levels: Levels = None, **named: Any) -> dict[str, Panel]:
    """A panel for each trait. `named` has the other fields of `Options`."""
    options = Options(levels, **named)
    by_trait = _by_trait(read_long(source, options), source)
    ends = given_ends(options.scale, list(by_trait))
    panels = {trait: _panel(trait, rows, ends.get(trait), options, source) for trait, rows in by_trait.items()}
    if not options.layout:
        check_items_are_shared(list(panels.values()), source)
    ends_from_ratings = [panel for trait, panel in panels.items() if panel.numbers and trait not in ends]
    return {panel.trait: panel for panel in [*panels.values(), *with_doubts(ends_from_ratings)]}


def _by_trait(long: pd.DataFrame, source: Sources) -> dict[str, pd.DataFrame]:
    """Each trait's rows, under the first of its spellings."""
    if "trait" not in long:
        return {ONLY_TRAIT: long}
    codes, spellings = _ids(long["trait"], source)
    first_spelling: dict[str, str] = {}
    traits = []
    for spelling in spellings:
        name = trait_name(str(spelling))
        traits.append(first_spelling.setdefault(fold(name), name))
    return {trait: long[(np.array(traits) == trait)[codes]] for trait in first_spelling.values()}


def _panel(trait: str, long: pd.DataFrame, ends: Ends | None, options: Options, source: Sources) -> Panel:
    scale, level = _levels(trait, long, ends, options, source)
    if options.repeats in ("first", "last"):
        is_kept = ~_are_repeats(long, level, keep=options.repeats)
        long, level = long[is_kept], level[is_kept]
    panel = _coded(long, level, scale, source)
    _check_size(panel, source)
    if "group" in long:
        groups = rows_by_group(long["group"], long["item"].where(level != _BLANK), "items")
        parts = {group: _coded(long.iloc[rows], level[rows], scale, source) for group, rows in groups.items()}
        panel = replace(panel, groups=parts)
    if options.repeats != "all" and panel.has_names:
        _check_repeats(panel, source)

    if not isinstance(source, pd.DataFrame):
        order = "" if panel.ordered else f" (in no order; {option('levels')} gives one)"
        tell(f"  {panel.summary}{order}")
        check_ids(panel.items, panel.item, panel.rater, "item", source)
    _warn_of_blanks(panel.trait, long["item"], level == _BLANK)
    check_ids(panel.raters, panel.rater, panel.item, "rater", source)
    return panel


def _levels(
    trait: str, long: pd.DataFrame, ends: Ends | None, options: Options, source: Sources
) -> tuple[RatingScale, np.ndarray]:
    """The trait's scale, and each rating's position on it."""
    column = long["rating"]
    given = options.levels
    if given is None and isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered:
        given = list(column.cat.categories)
    codes, distinct = _factorize(column, source)
    listed = set(map(level_key, split_levels(given)))
    values = []
    for code, cell in enumerate(pd.Index(distinct).tolist()):
        if level_key(cell) in listed:
            values.append(cell)
        elif _holds_several(cell):
            raise InputError(
                f"{name_of(source)}, row {long.index[(codes == code).argmax()]}: a rating of {trait} holds several "
                f"values. If they are different raters', give {option('rater', 'none')}, and each item one row. If "
                f"they are choices, give each a yes/no column; {option('rating')} chooses other columns."
            )
        else:
            values += values_in(cell) or [""]

    if ends:
        scale = scale_between(trait, values, *ends)
    elif given is None:
        scale = found_scale(trait, values, np.bincount(codes if codes.min() >= 0 else codes[codes >= 0]))
    else:
        scale = listed_scale(trait, given, ordered=not options.unordered)
    if options.unordered:
        scale = scale._replace(ordered=False, numbers=())
    positions = {level_key(level): at for at, level in enumerate(scale.levels)}
    found = [positions.get(level_key(value), _BLANK if fold(value) in MISSING else _UNKNOWN) for value in values]
    level = np.array([*found, _BLANK], dtype=np.int16).take(codes)  # the code of NaN is -1, which takes the last
    if (level == _UNKNOWN).any():
        at = int((level == _UNKNOWN).argmax())
        problem = f"row {long.index[at]}: unknown level {str(column.iloc[at])[:40]!r} from {long['rater'].iloc[at]}"
        expected = f"a number from {ends[0]:g} to {ends[1]:g}" if ends else some(scale.levels, 12)
        remedy = f"For another scale, list its points with {option('levels')}, or give its ends with {option('scale')}"
        raise InputError(f"{name_of(source)}, {problem}. Expected {expected}. {remedy}.")
    if (level == _BLANK).all():
        raise InputError(f"{name_of(source)} has no ratings of {trait}: every cell is blank. Check {option('rating')}.")
    return scale, level


def _holds_several(cell: Any) -> bool:
    if not isinstance(cell, str):
        return False
    is_bare_list = as_number(cell) is None and bool(_LIST_OF_NUMBERS.fullmatch(cell))
    return is_bare_list or len(values_in(cell)) > 1


def _coded(long: pd.DataFrame, level: np.ndarray, scale: RatingScale, source: Sources) -> Panel:
    """The panel of these rows, without those whose rating is blank."""
    is_rated = level != _BLANK
    item, items = _ids(long["item"], source, is_rated)
    rater, raters = _ids(long["rater"], source, is_rated)
    given = level if is_rated.all() else level[is_rated]
    return Panel(items=items, raters=raters, item=item, rater=rater, level=given, **scale._asdict())


def _ids(column: pd.Series, source: Sources, is_rated: Any = True) -> tuple[np.ndarray, pd.Index]:
    """Codes and distinct ids of the rows that are rated. Ids keep the whole table's order, and a DataFrame's type."""
    codes, ids = _factorize(column, source)
    ids = pd.Index(np.asarray(ids), dtype=None if isinstance(source, pd.DataFrame) else object)
    if (ids == "").any() or codes.min() < 0:
        is_blank = np.append(ids == "", True)[codes]  # the code of NaN is -1, which takes the last
        problem = f"the {column.name} is blank. Fill it in"
        refuse_rows(name_of(source), {problem: pd.Series(is_blank & is_rated, column.index)})
    if np.all(is_rated):
        return codes, ids
    is_used = np.bincount(codes[is_rated], minlength=len(ids)) > 0
    new_codes = is_used.cumsum() - 1
    return new_codes[codes[is_rated]], ids[is_used]


def _factorize(column: pd.Series, source: Sources) -> tuple[np.ndarray, Any]:
    """`pd.factorize`, with a file's cells and any mixed ones as text. Serial numbers are looked up, which is faster."""
    kind = pd.api.types.infer_dtype(column)
    if kind.startswith("mixed") or (kind != "string" and not isinstance(source, pd.DataFrame)):
        return pd.factorize(column.map(as_text))
    if column.dtype != np.int64 or column.min() < 0:
        return pd.factorize(column)
    highest = column.max()
    if highest > 2 * len(column):
        return pd.factorize(column)
    values = column.to_numpy()
    first_row = np.full(highest + 1, len(values), dtype=np.int32)
    np.minimum.at(first_row, values, np.arange(len(values), dtype=np.int32))
    is_first = np.zeros(len(values) + 1, dtype=bool)
    is_first[first_row] = True
    distinct = values[is_first[:-1]]
    code = np.empty(highest + 1, dtype=np.intp)
    code[distinct] = np.arange(len(distinct))
    return code.take(values), distinct


def _are_repeats(long: pd.DataFrame, level: np.ndarray, keep: str) -> np.ndarray:
    """For each row, whether its rater rated its item again, in the row that is kept. A blank is no rating."""
    counts = (level != _BLANK) & (long["rater"] != NO_NAME).to_numpy()
    keys = long.loc[counts, long.columns.intersection(["item", "rater", "group"])]
    is_repeat = np.zeros(len(long), dtype=bool)
    is_repeat[counts] = map_cells(keys, as_text).duplicated(keep=keep)
    return is_repeat


def _check_repeats(panel: Panel, source: Sources) -> None:
    """A rater may rate an item once in each group."""
    for part in panel.groups.values() or [panel]:
        pairs = np.sort(part.item * len(part.raters) + part.rater, kind="stable")
        repeats = pairs[1:][pairs[1:] == pairs[:-1]]
        if len(repeats):
            item, rater = divmod(repeats[0], len(part.raters))
            raise InputError(
                f"{name_of(source)}: {len(repeats):,} ratings repeat a rater and an item (first: {part.raters[rater]} "
                f"on {part.items[item]}). If a column tells them apart, name it with {option('trait_column')} or add "
                f"it to {option('item')}. Otherwise say which count with {option('repeats')}: all, first or last."
            )


def _check_size(panel: Panel, source: Sources) -> None:
    if len(panel.levels) > MAX_LEVELS and len(panel.items) * len(panel.levels) > MAX_VOTES:
        raise InputError(
            f"{name_of(source)}: {len(panel.items):,} items times {len(panel.levels):,} different ratings pass the "
            f"limit of {MAX_VOTES:,}. Round the ratings."
        )


def _warn_of_blanks(trait: str, items: pd.Series, is_blank: np.ndarray) -> None:
    if not is_blank.any():
        return
    message = f"{trait}: {is_blank.sum():,} of {len(is_blank):,} ratings are missing."
    if unrated := set(items[is_blank]) - set(items[~is_blank]):
        message += f" Items with no rating are left out: {some(sorted(map(str, unrated)))}."
    warn(message)
