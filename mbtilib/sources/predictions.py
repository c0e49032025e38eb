"""Predictions tables, whoever wrote them."""

import json
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mbtilib.caller import option, tell
from mbtilib.errors import InputError, some, warn
from mbtilib.sources.cells import MISSING, as_number, as_text, as_whole, fold, map_distinct
from mbtilib.sources.columns import ROW, ColumnError, account, refusal, spellings
from mbtilib.sources.corpus import Corpus
from mbtilib.sources.corpus_labels import as_side
from mbtilib.sources.headings import PREDICTIONS, every_heading
from mbtilib.sources.numbers import as_numbers, check_thousands, far_value
from mbtilib.sources.prediction_checks import check_against_labels
from mbtilib.sources.prediction_columns import (
    EXAMPLES,
    Options,
    choose_columns,
)
from mbtilib.sources.prediction_rows import stacked
from mbtilib.sources.tables import Source, as_source, load, name_of, refuse_rows
from mbtilib.traits import DIMENSIONS, trait_name

COLUMNS = list(PREDICTIONS)
FILE_NAME = "predictions.csv"
SETTINGS = "settings.json"  # beside it, from `baseline`
STORE = "replies.sqlite"  # from `evaluate`
CONSTRAINED = "constrained"  # a column that marks the tables of a run whose answers were kept to a JSON schema
RUN_COLUMNS = ["system", "item", "trait", "prediction", "status", "repeat", "labels"]  # as `evaluate` writes them
SAMPLED = "sampled"  # a column that marks a run in its own folder, whose users `evaluate` chose and the model did not
OK = "ok"
UNREADABLE = "unreadable"
TRUNCATED = "truncated"
# The model replied, but with no answer. Any other status is a failure of the request.
NO_ANSWER = (UNREADABLE, "empty", TRUNCATED)
REPLIED = (OK, *NO_ANSWER)
KEY = ["system", "trait", "split", "repeat", "item"]


def read_predictions(
    source: Source,
    corpus: Corpus | None = None,
    *,
    raw: bool = False,
    scale_is_given: bool = False,
    shared: bool = False,
    **named: Any,
) -> pd.DataFrame:
    """A checked table with every column of `COLUMNS` and `SAMPLED`, from a file, a run folder or a DataFrame.

    `split` is 0 where there are no partitions. A pole's letter, a type, or yes or no becomes 0 or 1, with `labels` set
    to `hard`. `raw` scores may be on any scale. `named` has the fields of `Options`; if they are `shared` with other
    tables, this one may lack the columns that they name. `trained` is NA for a system of which that is not known.
    """
    options = Options(**named)
    system = "system"
    if not isinstance(source, pd.DataFrame):
        source = Path(source) / FILE_NAME if Path(source).is_dir() else Path(source)
        system = source.resolve().parent.name if source.name == FILE_NAME else source.stem
    settings = run_settings(source)
    if settings is not None:  # a run's own table always has its header
        options = options._replace(no_header=False)
    name = name_of(source)
    given = spellings(options.item, options.prediction, options.trait_column)
    table = load(source, every_heading(PREDICTIONS), given, no_header=options.no_header)
    try:
        columns = choose_columns(table, options, corpus, shared=shared)
        out = _checked(stacked(table, columns, corpus), system, name, raw=raw)
        is_ours = "status" in columns.roles and columns.predictions == ["prediction"]  # from `evaluate` or `baseline`
        if corpus is not None and not is_ours:
            check_against_labels(out, columns, corpus, name, any_scale=raw or scale_is_given)
    except ColumnError as cause:
        raise refusal(table, source, cause, EXAMPLES) from None

    is_from_baseline = settings is not None and "corpus_sha256" in settings
    out[SAMPLED] = settings is not None and not is_from_baseline
    if is_from_baseline:
        out["trained"] = out["trained"].fillna(True)
    elif settings is not None or list(table) == RUN_COLUMNS:
        out["trained"] = out["trained"].fillna(False)

    if not isinstance(source, pd.DataFrame):
        roles = {"item": [ROW]} | {role: [column] for role, column in columns.roles.items()}
        how = account(table, roles | {"predictions": columns.predictions})
        tell(f"Read {name}: {len(out):,} predictions for {out['item'].nunique():,} users; {how}")
        tell(f"  Systems: {some(out['system'].unique(), 8)}. Traits: {some(out['trait'].unique(), 8)}.")
    return out


def _checked(table: pd.DataFrame, system: str, name: str, *, raw: bool) -> pd.DataFrame:
    out = pd.DataFrame({"system": _texts(table, "system", system), "item": _texts(table, "item")})
    out["trait"] = _changed(_texts(table, "trait"), trait_name)
    refuse_rows(name, {f"the {column} is blank. Fill it in": out[column] == "" for column in out})
    out["split"] = _splits(_texts(table, "split", "0"), out["system"], name)
    out["repeat"] = _whole_numbers(_changed(_texts(table, "repeat"), lambda text: text or "1"), "repeat", name)
    out["trained"] = _trained(_folded(table, "trained"), out, name)

    cells = table["prediction"]
    numbers = _numbers(cells, name, raw=raw)
    is_word = numbers.isna().to_numpy()
    words = _folded(table[is_word], "prediction")
    pole = np.full(len(table), np.nan)
    pole[is_word] = list(map(cache(as_side), words.tolist(), out["trait"][is_word].tolist()))
    value = numbers.mask(is_word, pole)
    is_missing = np.zeros(len(table), bool)
    is_missing[is_word] = words.isin(MISSING)
    status = _changed(_folded(table, "status"), lambda text: text.rstrip("."))
    status = status.cat.set_categories(status.cat.categories.union([OK, "missing"]))
    status = status.mask((status == "") & is_missing, "missing").mask(lambda left: left == "", OK)
    is_ok = status == OK
    is_odd = is_ok & value.isna()
    if is_odd.any():
        odd = f"the prediction {_as_read(cells[is_odd].iloc[0])[:40]!r} of {out['trait'][is_odd].iloc[0]}"
        remedy = f"To score other columns, name them with {option('prediction')}"
        refuse_rows(name, {f"{odd} is neither a number nor a pole of its trait. {remedy}": is_odd})
    is_mbti = out["trait"].isin(DIMENSIONS)
    if not raw:
        is_out = is_ok & is_mbti & ~value.between(0, 1)
        remedy = "Use 0 to 1: a score from 1 to 9 is (score - 1) / 8"
        refuse_rows(name, {f"predictions out of range ({some(map(_as_read, cells[is_out]))}). {remedy}": is_out})

    # One letter makes all of a system's MBTI predictions hard. Other traits go singly, since their kinds may differ.
    family = out["trait"].cat.codes.mask(is_mbti, -1)
    is_hard = (_folded(table, "labels") == "hard") | ~np.isnan(pole)
    is_hard = is_hard.groupby([out["system"], family]).transform("any")
    labels = pd.Categorical.from_codes(is_hard.astype(int), ["soft", "hard"])
    out = out.assign(prediction=value.where(is_ok), status=status, labels=labels)
    is_twice = out.duplicated(KEY)
    remedy = "Keep one, or add a column `repeat`, or `split` for partitions"
    refuse_rows(name, {f"duplicate predictions for {some(out['item'][is_twice].unique())}. {remedy}": is_twice})
    for column, texts in out.select_dtypes("category").items():
        out[column] = texts.cat.categories.take(texts.cat.codes).array
    return out[COLUMNS].reset_index(drop=True)


def _numbers(cells: pd.Series, name: str, *, raw: bool) -> pd.Series:
    """The predictions that are numbers, and NaN for the others."""
    numbers = as_numbers(cells)
    check_thousands(map(_as_read, cells[numbers.notna()].unique()), name)
    if raw and (far := far_value(numbers, name)):  # any other predictions are checked against the labels' scale
        if not far.is_often_real:
            raise InputError(f"{far.problem} If it is real, divide all the scores by 10, which changes no result.")
        warn(far.problem)
    return numbers


def _as_read(cell: object) -> str:
    return fold(as_text(cell))


def _texts(table: pd.DataFrame, column: str, default: str = "") -> pd.Series:
    """A column as categories, so that each distinct text is looked at once however many rows hold it."""
    if column not in table:
        return pd.Series(pd.Categorical.from_codes(np.zeros(len(table), int), [default]), table.index)
    return _changed(table[column], as_text)


def _changed(cells: pd.Series, change: Callable[[Any], str]) -> pd.Series:
    """`map_distinct`, with the result as categories."""
    try:
        codes, values = pd.factorize(cells, use_na_sentinel=False)
    except TypeError:  # JSON can put a list in a cell
        return map_distinct(cells, change).astype("category")
    return pd.Series(pd.Categorical(pd.array(list(map(change, values.tolist())), str))[codes], cells.index)


def _folded(table: pd.DataFrame, column: str) -> pd.Series:
    return _changed(_texts(table, column), fold)


def _whole_numbers(texts: pd.Series, what: str, name: str) -> pd.Series:
    numbers = as_whole(texts)
    refuse_rows(
        name, {f"the {what} must be a whole number. If that column holds something else, rename it": numbers.isna()}
    )
    return numbers.astype(int)


def _splits(texts: pd.Series, systems: pd.Series, name: str) -> pd.Series:
    """Partitions counted from 1, and 0 for a system that has none. The word `test` names no partition."""
    blanks = [text for text in texts.cat.categories if fold(text) in ("", "test")]
    splits = _whole_numbers(_changed(texts, lambda text: "0" if text in blanks else text), "split", name)
    has_splits = (splits > 0).groupby(systems).transform("any")
    is_lacking = has_splits & texts.isin(blanks)
    refuse_rows(name, {"the split is blank, though this system has splits. Fill it in": is_lacking})
    counts_from_0 = has_splits & (splits == 0).groupby(systems).transform("any")
    return splits + counts_from_0


def _trained(texts: pd.Series, rows: pd.DataFrame, name: str) -> pd.Series:
    """Whether each row's system learnt from labels. One that has partitions did, unless the table says otherwise."""
    said = texts.map(lambda text: as_side(text, "trained")).astype(float).fillna(texts.map(as_number).astype(float))
    is_odd = ~said.isin([0, 1]) & ~texts.isin(MISSING)
    refuse_rows(name, {"`trained` must be yes or no. If that column holds something else, rename it": is_odd})
    of_system = said.groupby(rows["system"].array).transform("max").astype("boolean")
    return of_system.mask(of_system.isna() & (rows["split"] > 0), True)


def run_settings(source: Source) -> dict | None:
    """What `baseline` or `evaluate` recorded, if these predictions lie in the folder that it filled."""
    if isinstance(source, pd.DataFrame):
        return None
    folder = Path(source).parent if Path(source).name == FILE_NAME else Path(source)
    with suppress(OSError, ValueError, TypeError, sqlite3.Error):
        if (folder / STORE).is_file():
            with closing(sqlite3.connect(f"{(folder / STORE).resolve().as_uri()}?mode=ro", uri=True)) as db:
                return json.loads(db.execute("SELECT settings FROM runs ORDER BY rowid DESC").fetchone()[0])
        settings = json.loads((folder / SETTINGS).read_text(encoding="utf-8"))
        if "corpus_sha256" in settings:
            return settings
    return None


def as_list(sources: Source | Iterable[Source]) -> list[Source]:
    if isinstance(sources, str | pd.DataFrame | pd.Series | dict) or not isinstance(sources, Iterable):
        return [as_source(sources)]
    return [as_source(source) for source in sources]


def read_many(
    sources: Source | Iterable[Source],
    corpus: Corpus | None = None,
    *,
    check: Callable[[Source], None] | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """One table from several. A system whose name an earlier file has used gets its file's number before it.

    `settings` go to `read_predictions`.
    """
    sources = as_list(sources)
    if not sources:
        raise InputError("Give at least one predictions file.")
    tables: list[pd.DataFrame] = []
    for at, source in enumerate(sources, start=1):
        table = read_predictions(source, corpus, shared=len(sources) > 1, **settings)
        if check:
            check(source)
        taken = {name for earlier in tables for name in earlier["system"].unique()}
        renamed = {name: f"{at}:{name}" for name in table["system"].unique() if name in taken}
        if renamed:
            warn(f"File {at} repeats a system's name, so its own is shown as {some(renamed.values())}.")
            table = table.replace({"system": renamed})
        tables.append(table)
    return pd.concat(tables, ignore_index=True)
