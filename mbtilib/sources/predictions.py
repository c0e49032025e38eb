"""Predictions tables, whoever wrote them."""

import json
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from functools import cache
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mbtilib.caller import tell
from mbtilib.errors import InputError, some, warn
from mbtilib.sources.cells import ROW
from mbtilib.sources.columns import (
    HEADINGS,
    Choices,
    Names,
    account,
    among,
    only_reading,
    pick,
    refusal,
    spellings,
)
from mbtilib.sources.corpus import Corpus
from mbtilib.sources.corpus_labels import as_side, holds_labels
from mbtilib.sources.exports import single_values
from mbtilib.sources.numbers import check_numbers
from mbtilib.sources.prediction_columns import (
    EQUAL,
    choices_of_item,
    choices_of_predictions,
    signs,
    split_heading,
    traits_of,
)
from mbtilib.sources.tables import (
    MISSING,
    Source,
    as_number,
    as_text,
    as_whole,
    column_key,
    find_columns,
    fold,
    map_distinct,
    name_of,
    read_as_it_is,
    refuse_rows,
)
from mbtilib.sources.users import reading_option
from mbtilib.traits import DIMENSIONS, trait_name

COLUMNS = HEADINGS["usual"]["predictions"]
FILE_NAME = "predictions.csv"
SETTINGS = "settings.json"  # beside it, from `baseline`
STORE = "replies.sqlite"  # from `evaluate`
CONSTRAINED = "constrained"  # a column that marks the tables of a run whose answers were kept to a JSON schema
OK = "ok"
UNREADABLE = "unreadable"
TRUNCATED = "truncated"
# The model replied, but with no answer. Any other status is a failure of the request, and is never scored.
NO_ANSWER = (UNREADABLE, "empty", TRUNCATED)
REPLIED = (OK, *NO_ANSWER)
KEY = ["system", "trait", "split", "repeat", "item"]


def read_predictions(
    source: Source, corpus: Corpus | None = None, *, raw: bool = False, shared: bool = False, **said: Names
) -> pd.DataFrame:
    """A checked table with every column of `COLUMNS`, from a file, a run folder or a DataFrame.

    `split` is 0 where there are no partitions. A pole's letter, a type, or yes or no becomes 0 or 1, with `labels` set
    to `hard`. `raw` scores may be on any scale. `said` has the options `item` and `prediction`; if they are `shared`
    with other tables, this one may lack the columns that they name.
    """
    system = "system"
    if not isinstance(source, pd.DataFrame):
        source = Path(source) / FILE_NAME if Path(source).is_dir() else Path(source)
        system = source.resolve().parent.name if source.name == FILE_NAME else source.stem
    traits = list(DIMENSIONS if corpus is None else corpus.soft)
    table = read_as_it_is(source, COLUMNS, [*traits, *spellings(*said.values())])
    if said.get("item") == ROW and ROW not in table:
        table = table.assign(row=range(1, len(table) + 1))
    named = {role: among(table, names) if shared else pick(table, names, role, source) for role, names in said.items()}
    item, values = named.get("item", []), named.get("prediction", [])
    found = _by_heading(table.drop(columns=item + values), traits)
    if "status" in found and "prediction" in table and not values:  # as `evaluate` and `baseline` write it
        values = ["prediction"]

    items = [item] if item else choices_of_item(table.drop(columns=values), found.get("item"), corpus)
    free = table.drop(columns=[*found.values(), *chain(*items), *values])
    likely, others = ([values], []) if values else choices_of_predictions(free, [] if "trait" in found else traits)
    # A column headed `model` may hold predictions, and not a system's name.
    spare = others + [[name] for name in table if name == found.get("system") and holds_labels(table[name])]
    choices = likely or (spare if "trait" in found else [])
    if not choices and ("trait" in found or len(traits) == 1):  # any of these is in doubt, even if it is the only one
        choices = [*(spare or ([name] for name in free if holds_labels(free[name]))), []]
    chosen = only_reading(table, source, {"item": items, "prediction": choices}, "To settle this")
    found["item"], columns = chosen["item"][0], chosen["prediction"]
    out = _checked(_stacked(table, found, columns, traits, source), system, name_of(source), raw=raw)
    for sign in [] if values or corpus is None else signs(out, corpus, columns, raw=raw):
        _heed(sign, table, columns, spare, source)

    if "trait" not in found and (lost := [name for (name,) in others if [name] != columns]):
        warn(f"{some(lost)} is not read as a trait of the corpus, so it is left out of the predictions.")
    if not isinstance(source, pd.DataFrame):
        how = account(table, {role: [name] for role, name in found.items()} | {"predictions": columns})
        tell(f"Read {name_of(source)}: {len(out):,} predictions for {out['item'].nunique():,} users; {how}")
        tell(f"  Systems: {some(out['system'].unique(), 8)}. Traits: {some(out['trait'].unique(), 8)}.")
    return out


def _by_heading(table: pd.DataFrame, traits: list[str]) -> dict[str, Any]:
    """The column for each role but the predictions. That of the traits may also be known by its values."""
    found = {role: name for role, name in find_columns(table, COLUMNS).items() if role != "prediction"}
    for name in table:
        if "trait" not in found and set(map(column_key, table[name].head(200))) <= set(map(column_key, traits)):
            found["trait"] = name
        if name == found.get("split") and table[name].nunique() == 1 and as_number(table[name].iloc[0]) is None:
            del found["split"]  # it names the one part that was predicted, such as `test`
    return found


def _heed(sign: str, table: pd.DataFrame, columns: list[Any], others: Choices, source: Source) -> None:
    """Stop. But predictions may truly be perfect, if the table is no corpus and has no `others` that could be them."""
    rivals = [own for own in others if EQUAL in sign and table[own[0]].nunique() > 1 and own != columns]
    if EQUAL not in sign or (columns != ["prediction"] and (rivals or among(table, "text,posts"))):
        advice = [("To score a column as it is", {"prediction": own}) for own in (*rivals, columns)]
        raise refusal(table, source, sign, advice)
    warn(f"{name_of(source)}: {sign}.")


def _stacked(
    table: pd.DataFrame, found: dict[str, Any], columns: list, traits: list[str], source: Source
) -> pd.DataFrame:
    """A row for each prediction. If several columns predict one trait, each is a system."""
    own, cells = table[list(found.values())].set_axis(list(found), axis=1), single_values(table[columns])
    predicted = {name: [""] if "trait" in found else traits_of(cells[name], traits) for name in columns}
    pairs = [(name, trait) for name in columns for trait in predicted[name]]
    if lost := [name for name in columns if not predicted[name]]:
        remedy = f"Put that in its heading or in a column `trait`, or keep one trait with {reading_option('traits')}"
        raise refusal(table, source, f"it does not say which trait {lost[0]!r} predicts. {remedy}")
    parts = []
    for name, trait in pairs:
        parts.append(own.assign(prediction=cells[name], trait=trait or own["trait"]))
        if len({trait for _, trait in pairs}) < len(pairs):
            parts[-1]["system"] = split_heading(name, traits)[1] or str(name)
    return pd.concat(parts)


def _checked(table: pd.DataFrame, system: str, name: str, *, raw: bool) -> pd.DataFrame:
    def text(column: str, default: str = "", spell: Callable[[str], str] = str) -> pd.Series:
        cells = table[column] if column in table else pd.Series(default, table.index)
        return map_distinct(cells, lambda cell: spell(as_text(cell))).astype(str)

    out = pd.DataFrame({"system": text("system", system), "item": text("item"), "trait": text("trait", "", trait_name)})
    refuse_rows(name, {f"the {column} is blank. Fill it in": out[column] == "" for column in out})
    for column, default in ("split", "0"), ("repeat", "1"):
        cells = as_whole(text(column, default).replace("", default))
        refuse_rows(name, {f"the {column} must be a whole number": cells.isna()})
        out[column] = cells.astype(int)
    parted = (out["split"] > 0).groupby(out["system"]).transform("any")
    refuse_rows(name, {"the split is blank, though this system has splits. Fill it in": parted & (text("split") == "")})
    out["split"] += parted & (out["split"] == 0).groupby(out["system"]).transform("any")  # these count from 0

    cells = text("prediction", spell=fold)
    pole = pd.Series(map(cache(as_side), cells.tolist(), out["trait"].tolist()), table.index, dtype=float)
    check_numbers(cells.unique(), name)
    value = pole.where(pole.notna(), map_distinct(cells, as_number).astype(float))
    status = text("status", spell=fold).str.rstrip(".")
    status = status.mask(status == "", np.where(cells.isin(MISSING), "missing", OK))
    bad = (status == OK) & value.isna()
    problem = f"the prediction {some(cells[bad].map(repr), 1)} is neither a number nor a pole of its trait"
    is_out = (status == OK) & out["trait"].isin(() if raw else DIMENSIONS) & ~value.between(0, 1)
    remedy = "Use 0 to 1: a score from 1 to 9 is (score - 1) / 8"
    refuse_rows(name, {problem: bad, f"predictions out of range ({some(cells[is_out])}). {remedy}": is_out})
    family = out["trait"].mask(out["trait"].isin(DIMENSIONS), "MBTI")  # yes/no and numeric traits may share a file
    hard = (pole.notna() | (text("labels", spell=fold) == "hard")).groupby([out["system"], family]).transform("any")
    out = out.assign(prediction=value.where(status == OK), status=status, labels=np.where(hard, "hard", "soft"))
    twice = out.duplicated(KEY)
    remedy = "Keep one, or add a column `repeat`, or `split` for partitions"
    refuse_rows(name, {f"duplicate predictions for {some(out['item'][twice].unique())}. {remedy}": twice})
    return out[list(COLUMNS)].reset_index(drop=True)


def run_settings(source: Source) -> dict | None:
    """What `baseline` or `evaluate` recorded, if these predictions lie in the folder that it filled."""
    if isinstance(source, pd.DataFrame):
        return None
    folder = Path(source).parent if Path(source).name == FILE_NAME else Path(source)
    with suppress(OSError, ValueError, TypeError, sqlite3.Error):
        if (folder / STORE).is_file():
            with closing(sqlite3.connect(f"{(folder / STORE).resolve().as_uri()}?mode=ro", uri=True)) as db:
                return json.loads(db.execute("SELECT settings FROM runs ORDER BY rowid DESC").fetchone()[0])
        if "corpus_sha256" in (settings := json.loads((folder / SETTINGS).read_text(encoding="utf-8"))):
            return settings
    return None


def as_list(sources: Source | Iterable[Source]) -> list[Source]:
    return [sources] if isinstance(sources, str | PathLike | pd.DataFrame) else list(sources)


def read_many(
    sources: Source | Iterable[Source],
    corpus: Corpus | None = None,
    *,
    raw: bool = False,
    check: Callable[[Source, pd.DataFrame], None] | None = None,
    **said: Names,
) -> pd.DataFrame:
    """One table from several. A system whose name an earlier file has used gets its file's number before it."""
    if not (sources := as_list(sources)):
        raise InputError("Give at least one predictions file.")
    tables: list[pd.DataFrame] = []
    for at, source in enumerate(sources, start=1):
        table = read_predictions(source, corpus, raw=raw, shared=len(sources) > 1, **said)
        if check:
            check(source, table)
        taken = {name for earlier in tables for name in earlier["system"].unique()}
        if renamed := {name: f"{at}:{name}" for name in table["system"].unique() if name in taken}:
            warn(f"File {at} repeats a system's name, so its own is shown as {some(renamed.values())}.")
        tables.append(table.replace({"system": renamed}))
    return pd.concat(tables, ignore_index=True)
