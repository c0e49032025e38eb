"""Predictions set against a corpus's labels, entry by entry. Whatever is wrong with them is named here."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from mbtilib import metrics
from mbtilib.caller import for_caller, option, tell
from mbtilib.errors import InputError, some, unknown, warn
from mbtilib.metrics import Bins
from mbtilib.scoring import splits as splitting
from mbtilib.scoring.measure import ScaleEnds, Target
from mbtilib.sources import partitions
from mbtilib.sources.cells import ROW
from mbtilib.sources.columns import Names
from mbtilib.sources.corpus import Corpus, read_corpus
from mbtilib.sources.groups import group_column, rows_by_group
from mbtilib.sources.predictions import (
    FILE_NAME,
    KEY,
    NO_ANSWER,
    OK,
    REPLIED,
    as_list,
    read_many,
    read_predictions,
    run_settings,
)
from mbtilib.sources.tables import Source, column_key, name_of
from mbtilib.sources.users import holding, id_option
from mbtilib.text.counting import text_keys

ALL = "all"  # stands for all the users, in place of a partition
MEAN = "mean"  # stands for all the traits, or all the partitions
CONSTANT = "constant"
MAX_ENTRIES = 20_000_000


@dataclass(frozen=True)
class Judged:
    """The scored predictions, with a row for each, and what they were judged by."""

    groups: dict[Any, pd.DataFrame]  # the entries of each group of users; with no groups, the one key is None
    tests: pd.DataFrame  # the partitions, empty if the corpus is too small
    targets: dict[str, Target]


def judged(
    predictions: Source | Iterable[Source],
    corpus: Source | Corpus | None,
    splits: Source | None,
    seed: int,
    scale: ScaleEnds,
    bins: Bins = "release",
    *,
    by: str | None,
    constant: bool = False,
    **columns: Names,
) -> Judged:
    """`constant` adds the paper's baseline, each trait's mean label, unless a system already has that name."""
    sources = as_list(predictions)
    users = read_corpus(corpus)
    table = with_answers(read_for(sources, users, raw=False, **columns))
    if scale is None:  # a model was asked on the scale that its run records
        scale = next(filter(None, ((run_settings(source) or {}).get("scale") for source in sources)), None)
    if constant and not (table["system"] == CONSTANT).any():
        labelled = users.soft[table["trait"].unique()].rename_axis(index="item", columns="trait").stack().dropna()
        means = labelled.groupby("trait").transform(metrics.constant).reset_index(name="prediction")
        means = means.merge(table[["item", "trait"]].drop_duplicates())
        table = pd.concat([table, read_predictions(means.assign(system=CONSTANT))], ignore_index=True)
    tests = partitions_for(table, sources, users, splits, seed)
    targets = {trait: Target(users.soft[trait], scale) for trait in table["trait"].unique()}
    chosen = {trait: _chosen(part, tests) for trait, part in table.groupby("trait")}
    parts = []
    for (system, trait), part in table.groupby(["system", "trait"], sort=False):
        name = f"{system} on {trait}"
        part = _scorable(part, targets[trait].labels, chosen[trait], name)
        if part.empty:
            continue
        _check_range(part, targets[trait], name, strict=scale is not None or (part["labels"] == "hard").any())
        verdicts = targets[trait].judge(part["item"], part["prediction"].to_numpy(), bins)
        parts.append(pd.concat([part.reset_index(drop=True), verdicts], axis=1))
        _check_direction(parts[-1], name)
    if not parts:
        raise InputError("No prediction can be scored: every one failed, or is for a user with no label.")
    entries = pd.concat(parts, ignore_index=True)
    if (scored := entries["item"].nunique()) < len(users.users):
        tell(f"Scoring {scored:,} of the {len(users.users):,} users of {users.name}.")
    return Judged({None: entries} if by is None else _by_group(entries, users, by), tests, targets)


def _by_group(entries: pd.DataFrame, corpus: Corpus, by: str) -> dict[Any, pd.DataFrame]:
    plain = [name for name, cell in corpus.users.iloc[0].items() if not pd.api.types.is_list_like(cell)]
    column = group_column(corpus.users[plain], by, f"{corpus.name} that has one value for each user")
    cells = corpus.users.loc[entries["item"].unique(), column]
    groups = rows_by_group(cells, cells.index.to_series(), "users")
    return {group: entries[entries["item"].isin(cells.index[rows])] for group, rows in groups.items()}


def in_partitions(entries: pd.DataFrame, tests: pd.DataFrame) -> pd.DataFrame:
    """One system's entries. If it has no partitions of its own, each is repeated in those that test its user."""
    if entries["split"].any():
        return entries
    splits, rows = np.nonzero(tests.loc[entries["item"]].to_numpy(bool).T)
    return pd.concat([entries, entries.iloc[rows].assign(split=tests.columns[splits].astype(int))])


def split_name(split: int) -> str:
    return str(split) if split else ALL


def read_for(sources: list[Source], corpus: Corpus, *, raw: bool = False, **columns: Names) -> pd.DataFrame:
    table = read_many(sources, corpus, raw=raw, check=partial(_check_join, corpus=corpus), **columns)
    return matched(table, corpus)


def with_answers(table: pd.DataFrame) -> pd.DataFrame:
    """Without the systems that replied but never readably. Their score would be the midpoint's, and none of theirs."""
    is_mute = ~(table["status"] == OK).groupby(table["system"]).transform("any")
    is_mute &= table["status"].isin(NO_ANSWER).groupby(table["system"]).transform("any")
    if is_mute.any():
        problem = f"No answer of {some(table['system'][is_mute].unique())} could be read, so it has no score"
        if is_mute.all():
            raise InputError(
                f"{problem}. Run it again with {option('constrain', True)} or a larger {option('max_tokens')}."
            )
        warn(f"{problem}.")
    return table[~is_mute]


def _check_join(source: Source, table: pd.DataFrame, corpus: Corpus) -> None:
    """Rows' numbers and a column of ids can be the same numbers in another order, so a wrong join would not show."""
    name = name_of(source)
    settings = run_settings(source)
    (now,) = corpus.reading.chosen.get("id", [ROW])
    if settings is not None:
        then = settings.get("id") or ROW
        if then != ROW and corpus.reading.numbered:
            raise InputError(f"{name} was made with {id_option(then)}. Give that here too.")
        if then == ROW and now != ROW:
            raise InputError(f"{name} was made without {id_option(now)}, and has other ids. Leave that out.")
        return
    items = table["item"].unique()
    is_known = pd.Index(items).isin(corpus.users.index).all()
    if (corpus.reading.numbered or not is_known) and (column := holding(corpus.users, items)):
        other = f", or {id_option(ROW)} if they count the rows from 1" if is_known else ""
        raise InputError(
            f"The ids in {name} are all in the column {column!r} of {corpus.name}. Give {id_option(column)} if that is "
            f"what they are{other}."
        )


def matched(table: pd.DataFrame, corpus: Corpus) -> pd.DataFrame:
    """The predictions with their traits spelt as the corpus spells them. Unknown ids and traits are refused."""
    corpus.need_labels()
    if len(table) > MAX_ENTRIES:
        raise InputError(f"{len(table):,} predictions pass the limit of {MAX_ENTRIES:,}. Score fewer at a time.")
    passed_over = set(map(column_key, corpus.reading.passed_over)) - set(map(column_key, corpus.soft))
    unused = [trait for trait in table["trait"].unique() if column_key(trait) in passed_over]
    if unused and len(unused) < table["trait"].nunique():
        warn(f"{some(unused)} is not read as a trait of {corpus.name}, so those predictions are left out.")
        table = table[~table["trait"].isin(unused)]
    spelt = {column_key(trait): trait for trait in corpus.soft}
    names = {
        trait: trait if trait in corpus.soft else spelt.get(column_key(trait)) for trait in table["trait"].unique()
    }
    for trait, name in names.items():
        if name is None:
            raise unknown(f"trait for {corpus.name}", trait, corpus.soft)
    table = table.assign(trait=table["trait"].map(names))
    if MEAN in names.values():
        raise InputError(f"The trait {MEAN!r} would be taken for the average of the traits. Rename it.")
    if flat := [trait for trait in dict.fromkeys(names.values()) if not corpus.soft[trait].std() > 1e-12]:
        if len(flat) == len(set(names.values())):
            raise InputError(
                f"The labels of {some(flat)} do not vary, so nothing can be scored. Check {option('corpus')}."
            )
        warn(f"The labels of {some(flat)} do not vary, so those predictions are left out.")
        table = table[~table["trait"].isin(flat)]
    if len(strangers := table["item"][~table["item"].isin(corpus.users.index)].unique()):
        if pd.Index(strangers).str.removesuffix(".0").isin(corpus.users.index).all():
            raise InputError(
                f"The ids {some(strangers)} end in .0, unlike those of {corpus.name}. A spreadsheet or pandas saved "
                "them as decimals. Save that column as text."
            )
        raise InputError(
            f"{len(strangers):,} unknown ids are not in {corpus.name}: {some(strangers)}. Check {option('corpus')}."
        )
    if len(set(names.values())) < len(names) and (twice := table.duplicated(KEY)).any():
        raise InputError(f"There are duplicate predictions for {some(table['item'][twice].unique())}. Keep one.")
    return table


def partitions_for(
    table: pd.DataFrame, sources: list[Source], users: Corpus, splits: Source | None, seed: int
) -> pd.DataFrame:
    """The given partitions, or those saved in a run folder, or the standard ones, or else the predictions' own."""
    splitting.check_seed(seed)
    trained = table[table["split"] > 0]
    paths = [Path(source) for source in sources if not isinstance(source, pd.DataFrame)]
    folders = [path.parent if path.name == FILE_NAME else path for path in paths]
    saved = [folder / partitions.FILE_NAME for folder in folders if (folder / partitions.FILE_NAME).is_file()]
    chosen = splits if splits is not None else next(iter(saved), None)
    small = chosen is None and text_keys(users).nunique() < splitting.MIN_TEXTS
    tests = users.soft[[]] if small else splitting.choose(users, chosen, seed=seed)
    padded = tests.reindex(columns=trained["split"].unique()[: partitions.MAX_PARTITIONS + 1], fill_value=False)
    rows = padded.index.get_indexer(trained["item"])
    columns = padded.columns.get_indexer(trained["split"])
    inside = padded.to_numpy(bool)[rows, columns]
    if inside.all():
        return tests
    stray = trained[~inside].iloc[0]
    where = f"{stray['system']} predicts id {stray['item']} in split {stray['split']}, whose test part does not hold it"
    own = partitions.from_test_rows(trained["split"], trained["item"], users)
    covered = trained.groupby(["system", "split"])["item"].nunique().div(own.sum().rename_axis("split"), level="split")
    if chosen is not None or own.all().any() or covered.min() < 0.9:
        raise InputError(
            f"{where}. Systems must share their partitions and predict test users only; see {option('splits')}."
        )
    warn(
        f"{where}. So the partitions are taken from the predictions, and are not the standard ones; "
        f"see {option('splits')}."
    )
    return own


def _chosen(predictions: pd.DataFrame, tests: pd.DataFrame) -> pd.DataFrame:
    """The users and partitions that any system predicts on one trait. Leaving out the others is a choice, not a gap."""
    return tests.loc[tests.index.isin(predictions["item"].unique()), tests.columns.isin(predictions["split"])]


def _scorable(part: pd.DataFrame, labels: pd.Series, chosen: pd.DataFrame, name: str) -> pd.DataFrame:
    """The rows that can be scored, after naming the rest and what is missing of the `chosen` users and partitions."""
    places = labels.index.get_indexer(part["item"])
    labelled = places >= 0
    due = chosen.sum(axis=1) if part["split"].any() else pd.Series(1, chosen.index)
    expected = due.reindex(labels.index, fill_value=0).to_numpy() * part["repeat"].nunique()
    lacking = expected - np.bincount(places[labelled], minlength=len(labels))
    if (lacking > 0).any():
        warn(f"{name}: {lacking.sum():,} predictions are missing, for the ids {some(labels.index[lacking > 0])}.")
    answered, unread = (part["status"].isin(statuses).to_numpy() for statuses in (REPLIED, NO_ANSWER))
    for rows, outcome in (
        (~labelled, "are for users with no label, and are left out"),
        (labelled & ~answered, f"are marked {some(part['status'][~answered].unique())}, and are left out"),
        (labelled & unread, "have no readable answer, and count as the midpoint"),
    ):
        if rows.any():
            warn(f"{name}: {rows.sum():,} predictions {outcome} (ids {some(part['item'][rows].unique())}).")
    return part[answered & labelled]


def _check_range(part: pd.DataFrame, target: Target, name: str, *, strict: bool) -> None:
    """A scale that is only the labels' own range may be overshot now and then; any other may not."""
    predicted = part["prediction"].to_numpy()
    outside = part["item"][(predicted < target.low) | (predicted > target.high)]
    if len(outside):
        problem = (
            f"{name}: {len(outside):,} predictions are out of range, {target.low:g} to {target.high:g} (ids "
            f"{some(outside.unique())})."
        )
        if strict or (target.low, target.high) == (0, 1) or len(outside) > part["prediction"].count() / 2:
            calibrate = for_caller(shell="mbtilib calibrate", python="mbtilib.calibrate")
            raise InputError(f"{problem} Give them in the labels' units; `{calibrate}` converts raw scores.")
        warn(f"{problem} They are scored as given; {option('scale')} sets the scale's true ends.")


def _check_direction(entries: pd.DataFrame, name: str) -> None:
    # Centred within each partition: a training mean is high exactly when its test part's mean is low.
    given = ~np.isnan(entries["prediction"].to_numpy())
    predicted, truth, splits = (entries[column].to_numpy()[given] for column in ("prediction", "truth", "split"))
    splits, users = pd.factorize(splits)[0], pd.factorize(entries["item"][given])[0]
    centred = predicted - _means(predicted, splits)[splits]
    said, true = _means(centred, users), _means(truth, users)
    if len(said) > 2 and min(said.std(ddof=1), true.std(ddof=1)) > 1e-9:
        found = stats.pearsonr(said, true, alternative="less")
        if found.pvalue < 0.005:
            warn(
                f"{name} looks reversed (r = {found.statistic:.2f} with the labels). A high value must mean the second "
                "letter, or more of the trait."
            )


def _means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return np.bincount(groups, values) / np.bincount(groups)
