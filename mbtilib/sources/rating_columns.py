"""Which columns of a table could hold its ratings: by their headings, their values, and the columns beside them."""

import re
from collections import Counter
from collections.abc import Callable
from statistics import median_high, median_low, mode
from typing import Any

import numpy as np
import pandas as pd

from mbtilib.sources.cells import counts_rows, follows, is_regular, repeated, rises, share, tally
from mbtilib.sources.columns import Choices, headed, words_of
from mbtilib.sources.levels import Levels, level_key, split_levels
from mbtilib.sources.plans import IN_COLUMNS, LONG, Plan, names_rows

SAMPLE = 1000  # rows
LONGEST_LEVEL = 30  # characters, without spaces; ten different values that are longer make a column prose


def choices_of_ratings(table: pd.DataFrame, plan: Plan) -> Choices:
    """The sets of columns that could be the ratings, likeliest first. They differ only if some column is in doubt."""
    is_named = plan.rating and (plan.layout != LONG or "rating" in plan.named)
    free = [] if is_named else [name for name in plan.free(table) if not names_rows(name, plan.layout)]
    if not (columns := _filled_in(table[free])):
        return [plan.rating, plan.rating or [name for name in free if _size(tally(table[name]))]]
    odd = off_scale(table[plan.rating + columns], plan.levels)
    if plan.layout == LONG:
        return _choices_of_traits(table, plan, columns, odd)
    columns = [name for name in columns if not (name in odd and headed(name, "person"))]  # it holds people's ids
    aside = [name for name in columns if headed(name, "aside")]
    plain = [name for name in columns if not headed(name, "no_rater") and (name not in aside or aside == columns)]
    alike = [name for name in plain if name not in odd]
    likeliest = _raters_among(table[alike]) if plan.layout == IN_COLUMNS and alike else alike
    by_trait = [] if "layout" in plan.named else crossed(alike)
    return [*(by_trait or [likeliest]), alike, plain, columns]


def crossed(names: list[Any]) -> Choices:
    """If the headings cross two things, as `ann_wit, ann_tact, bo_wit, bo_tact` do, the first set along each."""
    halves = [re.split(r"[\W_]+(?=[^\W_]+\W*$)", f" {name}") for name in names]
    sides = [pd.Index(names)[np.equal(side, side[0])].tolist() for side in zip(*halves, strict=False)]
    is_crossed = len(sides) == 2 and 1 < len(sides[0]) < len(sides[0]) * len(sides[1]) == len(names)
    return sorted(sides, key=len, reverse=True) if is_crossed else []


def _filled_in(cells: pd.DataFrame) -> list[Any]:
    """All but blank columns, prose, and those that are headed as notes or times and have values of their own."""
    tallies = {name: tally(cells[name]) for name in cells}
    short = [name for name in cells if sum(len(str(value)) > LONGEST_LEVEL for value in tallies[name]) < 10]
    used = {value for name in short if not headed(name, "note") for value in tallies[name]}
    return [name for name in short if share(tallies[name], used) > 0.5]


def off_scale(cells: pd.DataFrame, levels: Levels) -> list[Any]:
    """The columns whose values the others lack: words among numbers, numbers of another size, or just other values."""
    tallies = {name: tally(cells[name]) for name in cells}
    if given := set(map(level_key, split_levels(levels))):
        return [name for name in cells if share(tallies[name], given) < 0.5]
    users = Counter(value for own in tallies.values() for value in own)
    alone = {name: share(own, (value for value in own if users[value] == 1)) for name, own in tallies.items()}
    sizes = {name: _size(own) for name, own in tallies.items()}
    usual = median_low([size for size in sizes.values() if size]) if median_high(sizes.values()) else 0

    def is_off(name: Any) -> bool:
        if not usual / 5 <= sizes[name] <= usual * 3:
            return alone[name] > 0.3
        # Raters need not share their whole numbers, and on a fine slider they do not share their fractions either.
        is_whole = all(str(value).endswith(".0") for value in tallies[name]) and not headed(name, "person")
        allowed = 0.25 + median_low(alone.values()) if usual else 0.5
        return not is_whole and alone[name] > max(allowed, 3 / (tallies[name].total() or 1))

    return list(filter(is_off, cells)) if len(tallies) > 1 else []


def _size(values: Counter) -> float:
    """0 for words. For numbers the second largest, as the largest may be a code for a missing one, but at least 2."""
    numbers = sorted(abs(value) for value in values if isinstance(value, float))
    return max(numbers[-2 if len(numbers) > 2 else -1], 2) if len(numbers) > len(values) / 2 else 0


def _choices_of_traits(table: pd.DataFrame, plan: Plan, columns: list[Any], odd: list[Any]) -> Choices:
    """In a long table each column is a trait, and may have its own scale. But ratings vary with rater and item."""
    fixed = [name for name in plan.rating + columns if follows(table, name, plan.item + plan.trait)]
    unfit = [name for name in columns if headed(name, "fact", "aside")]
    lone = fixed + [name for name in columns if not repeated(table, [name])]
    unfit += [name for name in lone if name in odd or rises(table.drop_duplicates([*plan.item, name])[name])]
    if repeated(table, plan.rater) > 0.6:
        unfit += [name for name in columns if follows(table, name, plan.rater) and not follows(table, name, [])]
    kept = [name for name in columns if name not in unfit]
    if not plan.rating:
        return [[name] for name in kept or columns] if plan.trait else [kept or columns, columns]
    (usual,) = plan.rating
    is_sure = usual == "rating" and usual not in fixed
    plausible = [name for name in kept if not is_sure and (name not in odd or table[name].nunique() < 12)]
    rivals = [name for name in kept if name in plausible or headed(name, "rating")]
    rivals = [name for name in rivals if name not in fixed and not table[name].equals(table[usual])]
    return [*([name] for name in sorted([usual, *rivals], key=fixed.__contains__)), rivals or [usual], [usual, *rivals]]


def _raters_among(cells: pd.DataFrame) -> list[Any]:
    """A column that is headed unlike the rest, or alone runs like a batch, must agree as a rater would.

    Where several columns run alike through the same values, the table is only sorted or made up for teaching.
    """
    series = _headed_alike(cells, lambda name: re.sub(r"\b(\d+|[a-z])\b", "#", " ".join(words_of(name))))
    peers = series or _headed_alike(cells, lambda name: (str(name).islower(), str(name).isupper())) or list(cells)
    regular = {name: set(tally(cells[name])) for name in cells if (counts_rows if series else is_regular)(cells[name])}
    batches = [name for name in regular if list(regular.values()).count(regular[name]) == 1]
    usual = set(peers).difference(batches)
    suspects = [name for name in cells if (name not in usual or headed(name, "person")) and not headed(name, "rater")]
    possible = [name for name in suspects if not series or headed(name, "one_word")]
    doubted = set(suspects).difference(_agreeing(cells, possible, peers) if possible else ())
    return [name for name in cells if name not in doubted]


def _agreeing(cells: pd.DataFrame, names: list[Any], peers: list[Any]) -> list[Any]:
    """Those that agree with the peers beyond chance, nearly as the peers do with each other, and do not sum them up."""
    sample = cells.iloc[:: len(cells) // SAMPLE + 1].astype(object).reset_index(drop=True)
    codes = _numbers(sample).fillna(sample.stack().map(str).rank().unstack())  # words go by the alphabet

    def agreement(name: Any) -> float:
        return codes[[each for each in peers[:5] if each != name]].corrwith(codes[name]).fillna(0).mean()

    least = max(1.5 / len(codes) ** 0.5, 0.7 * np.mean(list(map(agreement, peers[:5]))))
    agreeing = [name for name in names if agreement(name) > least]
    return [name for name in agreeing if name in peers or not _sums_up(codes[name], codes[peers])]


def _headed_alike(cells: pd.DataFrame, style: Callable[[Any], object]) -> list[Any]:
    """The columns whose headings have the commonest style, if they are several and at least half."""
    usual = mode(map(style, cells))
    peers = [name for name in cells if style(name) == usual]
    return peers if len(peers) >= max(len(cells.columns) / 2, 2) else []


def _sums_up(own: pd.Series, others: pd.DataFrame) -> bool:
    """Whether a column is always the others' lowest, highest, middle, mean or total, though they often differ."""
    summaries = others.agg(["min", "max", "median", "mean", "sum"], axis=1).assign(rounded=others.mean(axis=1).round())
    return (others.nunique(axis=1) > 1).sum() > 3 and not (summaries.sub(own, axis=0).abs() > 0.06).any().all()


def are_counts(cells: pd.DataFrame, levels: Levels) -> bool:
    """Headings that are levels; or numbers whose rows add up to much the same, as raters' ratings never do."""
    numbers = _numbers(cells.head(SAMPLE).astype(object).replace("", "0"))
    if len(cells.columns) < 2 or not (numbers >= 0).all(axis=None):
        return False
    given, headings = set(map(level_key, split_levels(levels))), set(map(level_key, cells))
    are_levels = all(headed(name, "level") or re.fullmatch("[EISNTFJP][+-]", str(name)) for name in cells)
    if are_levels or (headings <= given and not set(numbers.stack()) <= given):
        return True
    allowed = numbers.var().sum() * (0.3 if len(numbers) >= 10 and len(cells.columns) > 2 else 0.001)
    return len(numbers) > 3 and (numbers == 0).any(axis=None) and numbers.sum(axis=1).var() < allowed


def _numbers(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.apply(pd.to_numeric, errors="coerce").astype(float)
