"""From a table of ratings in any layout to the long one: `item, rater, rating`, and `trait` if it has several."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from os.path import commonprefix
from pathlib import Path
from typing import Any

import pandas as pd

from mbtilib.caller import listening, option, tell
from mbtilib.core.panel import NO_NAME
from mbtilib.errors import InputError, check_known, warn
from mbtilib.sources import exports
from mbtilib.sources.cells import ROW, tally
from mbtilib.sources.columns import HEADINGS, account, headed, pick, refusal, spellings
from mbtilib.sources.groups import group_column
from mbtilib.sources.levels import Levels, level_key
from mbtilib.sources.other_readings import readings
from mbtilib.sources.plans import ACROSS, IN_COLUMNS, IN_ROWS, LONG, UNNAMED, Plan, propose
from mbtilib.sources.rating_columns import choices_of_ratings
from mbtilib.sources.signs import signs
from mbtilib.sources.tables import Sources, as_text, column_key, find_columns, fold, name_of, read_as_it_is

COLUMNS = HEADINGS["usual"]["ratings"]
OPTIONS = {"layout": "layout", "item": "item", "rater": "rater", "rating": "rating", "trait": "trait_column"}


def read_long(source: Sources, said: dict, levels: Levels, check: Callable[[pd.DataFrame], object]) -> pd.DataFrame:
    """Load the table, propose a plan, and stop at any sign of another. A rating is indexed by its row in the file.

    `said` has the user's options: `item`, `rater`, `rating`, `trait_column`, `layout` and `by`. `check` raises an
    `InputError` for a long table that would be refused later. Such a reading is never advised.
    """
    table = whole = _load(source, spellings(*map(said.get, ("item", "rater", "rating", "trait_column"))))
    group = [] if said.get("by") is None else [group_column(whole, said["by"])]
    if nested := exports.nesting(whole):
        item = pick(whole, said.get("item"), "item", source, ROW) or [find_columns(whole, COLUMNS).get("item", ROW)]
        table = exports.unnested(whole[group].assign(item=_joined(whole, item)), whole[nested], source)
        said = said | {"item": "item", "rater": None if "rater" in table else said.get("rater"), "layout": LONG}
    tool = exports.recognise(table)
    table, unfinished = exports.finished_work(table, tool, source)
    own = [name for name in table if re.fullmatch(tool["own"], column_key(name))]
    plan = _named(table, said, group, levels, own, source)
    table = exports.single_values(table.drop(columns=[name for name in own if name in plan.free(table)]))

    plan = propose(table, plan, exports.usual_headings(tool, has_files=isinstance(source, list)))
    choices = choices_of_ratings(table, plan)
    plan = plan._replace(rating=choices[-1])
    if sign := next(filter(None, signs(table, plan, choices)), None):
        working = filter(partial(_works, table, source, check), readings(table, plan, choices))
        raise refusal(table, source, sign, map(_advice, working))

    across = "ratings" if plan.layout == LONG else f"{ACROSS[plan.layout]}s and ratings"
    roles = {"items": plan.item, "raters": [name for name in plan.rater if name != UNNAMED], "traits": plan.trait}
    roles = {"items": item, "raters and ratings": nested} if nested else roles | {across: plan.rating}
    how = f"{plan.layout} layout; {account(whole, roles | {'groups': group}, unfinished)}"
    unused = [name for name in plan.free(table) if not headed(name, "result")]
    if not isinstance(source, pd.DataFrame):
        tell(f"Read {name_of(source)}: {tool['name'] and tool['name'] + ' export, '}{how}")
    elif unfinished or (unused and len(plan.rating) > 1 and not plan.named & {"rating", "rater"}):
        warn(f"The table is read in the {how}")
    if plan.item == [ROW] and not (ROW in table or plan.named & {"item", "layout"}):
        warn(f"{name_of(source)} has no item column, so each row is an item.")
    return _stacked(table, plan, source)


def _works(table: pd.DataFrame, source: Sources, check: Callable[[pd.DataFrame], object], plan: Plan) -> bool:
    with suppress(InputError), warnings.catch_warnings(action="ignore"), listening(lambda _: None):
        return bool(check(_stacked(table, plan, source)))
    return False


def _advice(plan: Plan) -> tuple[str, dict[str, Any]]:
    """What a table is like if this plan is right, and the options that give the plan."""
    wide = f"{'an item' if plan.layout == IN_COLUMNS else 'a rater'}, with a column for each {ACROSS[plan.layout]}"
    condition = "If each row is " + ("one rater's judgement of one item" if plan.layout == LONG else wide)
    options = {name: getattr(plan, role) for role, name in OPTIONS.items()}
    return condition + ", and the raters have no names" * (plan.rater == [UNNAMED]), options


def _load(source: Sources, expected: Sequence[str]) -> pd.DataFrame:
    """Several tables are put one under another, with their names in a column `(file)`.

    If each has one column that the others lack, and no ratings otherwise, that column is its rater's ratings.
    """
    if isinstance(source, list):
        paths = [Path(f"table {at}" if isinstance(each, pd.DataFrame) else each) for at, each in enumerate(source, 1)]
        spelt: dict[str, Any] = {}
        parts = []
        for path, each in zip(paths, source, strict=True):
            part = _load(each, expected).rename(columns=lambda column: spelt.setdefault(fold(column), column))
            part["(file)"] = path.stem if len({other.stem for other in paths}) == len(paths) else str(path)
            parts.append(part.add_suffix(f" of {path}", axis=0))
        own = [[name for name in part if sum(name in each for each in parts) == 1] for part in parts]
        if all(len(names) == 1 for names in own) and find_columns(parts[0], COLUMNS).keys() <= {"item", "trait"}:
            parts = [part.rename(columns={name: "rating"}) for part, (name,) in zip(parts, own, strict=True)]
        return pd.concat(parts)
    table = read_as_it_is(source, COLUMNS, [*exports.KNOWN_COLUMNS, *expected])
    has_header = expected or isinstance(source, pd.DataFrame) or any(headed(name, "id", "thing") for name in table)
    if not has_header and level_key(table.columns[-1]) in tally(table.stack().map(as_text)):
        raise InputError(f"{name_of(source)} seems to have no header. Add a first row such as item,rater,rating.")
    return table


def _named(table: pd.DataFrame, said: dict, group: list, levels: Levels, own: list, source: Sources) -> Plan:
    """The part of a plan that the user has given. A pattern passes over the columns that a tool adds on its `own`."""
    check_known("layout", said.get("layout") or LONG, ACROSS)
    item = pick(table, said.get("item"), "item", source, word=ROW)
    rater = pick(table, said.get("rater"), "rater", source, word=ROW if said.get("layout") == IN_ROWS else UNNAMED)
    trait = pick(table, said.get("trait_column"), "trait_column", source)
    rating = pick(table, said.get("rating"), "rating", source, skip=own + item + rater + trait + group)
    if twice := [name for name, count in Counter(item + rater + trait + rating + group).items() if count > 1]:
        raise InputError(f"The column {twice[0]!r} is named by two of the options. Choose one.")
    named = {role for role, name in OPTIONS.items() if spellings(said.get(name))}
    return Plan(said.get("layout") or "", item, rater, rating, trait, group, levels, named)


def _stacked(table: pd.DataFrame, plan: Plan, source: Sources) -> pd.DataFrame:
    roles = {role: getattr(plan, role) for role in ("item", "rater", "trait", "group") if getattr(plan, role)}
    keys = {role: _joined(table, names, by_index=isinstance(source, pd.DataFrame)) for role, names in roles.items()}
    values = _ticked_levels(table[plan.rating]) if plan.layout == LONG else table[plan.rating]
    across, (first, *more) = ACROSS[plan.layout], values
    if across == "trait" and more and plan.trait:
        raise InputError(f"{name_of(source)} has a column for the trait, so {option('rating')} must name one column.")
    if across == "trait" and not more and (plan.trait or headed(first, "rating")):
        long = pd.DataFrame(keys | {"rating": values[first]}, copy=False)
    else:
        names = values.columns  # MTurk puts `Answer.` before a trait's name
        names = names.astype(str).str.replace(r"(?i)^answer\.", "", regex=True) if across == "trait" else names
        wide = values.set_axis(range(len(names)), axis=1).assign(**{role: own.array for role, own in keys.items()})
        long = wide.melt(list(keys), var_name="column", value_name="rating", ignore_index=False)
        headings = names.take(long.pop("column").to_numpy(int)).array
        long = long if across in keys else long.assign(**{across: headings})
    # If the raters are unnamed and each item has one cell, that cell may list all its ratings.
    is_listed = plan.rater == [UNNAMED] and not long.drop(columns="rating").duplicated().any()
    return long.explode("rating") if is_listed else long


def _ticked_levels(values: pd.DataFrame) -> pd.DataFrame:
    """If each level has a column, and a row has a mark in only one, the ratings as one column."""
    if len(values.columns) < 2 or any(len(tally(values[name])) > 1 for name in values):
        return values
    is_ticked = values.map(as_text) != ""
    start = re.sub(r"[^\W_]+$", "", commonprefix(list(map(str, values))))  # noqa: RUF071 (no paths)
    levels = is_ticked.idxmax(axis=1).map(str).str.removeprefix(start).where(is_ticked.any(axis=1), "")
    return values if is_ticked.sum(axis=1).max() > 1 else levels.to_frame(start.strip(" :._-") or "rating")


def _joined(table: pd.DataFrame, columns: Sequence[Any], *, by_index: bool = False) -> pd.Series:
    """One id from several columns, such as a document and a sentence in it, or from a word in place of a column."""
    if columns[0] not in table:
        numbers = table.index if by_index else pd.factorize(table.index)[0] + 1
        return pd.Series(numbers if columns == [ROW] else NO_NAME, table.index)
    return table[columns[0]] if len(columns) == 1 else table[list(columns)].map(as_text).agg(" / ".join, axis=1)
