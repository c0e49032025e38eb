"""Predictions set against a corpus's labels, entry by entry. Whatever is wrong with them is named here."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy

from mbtilib import metrics
from mbtilib.caller import for_caller, option, tell
from mbtilib.core.metrics import Bins
from mbtilib.errors import InputError, check_known, some, unknown, warn
from mbtilib.scoring import splits as splitting
from mbtilib.scoring.measure import UNANSWERED, ScaleEnds, Target, Unanswered, read_scale
from mbtilib.scoring.ranking import lead_metric
from mbtilib.scoring.unanswered import check_answered, name_unanswered, with_absent_rows
from mbtilib.sources import partitions
from mbtilib.sources.cells import column_key
from mbtilib.sources.columns import ROW
from mbtilib.sources.corpus import Corpus, read_for_scoring
from mbtilib.sources.corpus_columns import reading_option
from mbtilib.sources.groups import group_column, rows_by_group
from mbtilib.sources.numbers import check_numbers
from mbtilib.sources.predictions import (
    FILE_NAME,
    KEY,
    SAMPLED,
    as_list,
    read_many,
    read_predictions,
    run_settings,
)
from mbtilib.sources.tables import Source, name_of

ALL = "all"  # stands for all the users, in place of a partition
MEAN = "mean"  # stands for all the traits, or all the partitions
CONSTANT = "constant"
MAX_ENTRIES = 20_000_000
MOST_OUTSIDE = 0.1  # of a system's predictions may overshoot the labels' own range


@dataclass(frozen=True)
class Judged:
    """The scored predictions, with a row for each, and what they were judged by."""

    groups: dict[Any, pd.DataFrame]  # the entries of each group of users; with no groups, the one key is None
    tests: pd.DataFrame  # the partitions, empty if the corpus is too small
    targets: dict[str, Target]
    corpus: Corpus

    @cached_property
    def metric(self) -> str:
        """The metric that ranks the systems. Traits of different kinds have only the error in SDs in common."""
        leads = {lead_metric(target.labels) for target in self.targets.values()}
        return leads.pop() if len(leads) == 1 else "z_rmse"


def judged(
    predictions: Source | Iterable[Source],
    corpus: Source | Corpus | None,
    splits: Source | None,
    seed: int,
    scale: ScaleEnds,
    bins: Bins = "release",
    *,
    by: str | None,
    unanswered: Unanswered,
    constant: bool = False,
    **columns: Any,
) -> Judged:
    """`constant` adds the paper's baseline, each trait's mean label, unless a system already has that name."""
    check_known("rule for unanswered entries", unanswered, UNANSWERED)
    sources = as_list(predictions)
    as_read = read_for_scoring(corpus)
    if scale is None:
        scale = _recorded_scale(sources)
    labelled = as_read.on_scale(*read_scale(scale)) if scale is not None and as_read.scalable_traits else as_read
    table, users = read_for(sources, labelled, scale_is_given=scale is not None, **columns)
    check_answered(table)
    _check_scale_of_soft_labels(table, users, scale)
    if constant and not (table["system"] == CONSTANT).any():
        table = pd.concat([table, _constant(table, users)], ignore_index=True)
    # `split` never sees the predictions, so the traits that only they name have no say in the partitions.
    tests = partitions_for(table, sources, as_read, splits, seed)
    targets = {trait: Target(users.soft[trait], scale) for trait in table["trait"].unique()}
    due = {}  # the users whom any system predicts. Leaving the others out of every system is a choice, not a gap
    for trait, items in table.groupby("trait")["item"]:
        labels = targets[trait].labels
        if scale is None:
            _check_labels(labels, users)
        due[trait] = tests.loc[labels.index.intersection(items.unique()).sort_values()]
    parts = []
    for (system, trait), part in table.groupby(["system", "trait"], sort=False):
        name = f"{system} on {trait}"
        part = _labelled(part, targets[trait].labels, name)
        if part.empty:
            continue
        part = with_absent_rows(part, due[trait])
        name_unanswered(part, name, unanswered)
        is_strict = scale is not None or (part["labels"] == "hard").any()
        _check_range(part, targets[trait], name, strict=is_strict)
        verdicts = targets[trait].judge(part["item"], part["prediction"].to_numpy(), bins, unanswered)
        parts.append(pd.concat([part.reset_index(drop=True), verdicts], axis=1))
        _check_direction(part, verdicts["truth"].to_numpy(), name)
    if not parts:
        raise InputError(f"No prediction can be scored: every one is for a user who has no label in {users.name}.")
    entries = pd.concat(parts, ignore_index=True).drop(columns=SAMPLED)
    scored = entries["item"].nunique()
    if scored < len(users.users):
        tell(f"Scoring {scored:,} of the {len(users.users):,} users of {users.name}.")
    return Judged({None: entries} if by is None else _by_group(entries, users, by), tests, targets, users)


def _recorded_scale(sources: list[Source]) -> ScaleEnds:
    """The scale that a model was asked on, which its run records."""
    for source in sources:
        settings = run_settings(source) or {}
        if settings.get("scale"):
            return settings["scale"]
    return None


def _check_scale_of_soft_labels(table: pd.DataFrame, corpus: Corpus, scale: ScaleEnds) -> None:
    """Predictions of soft labels are from 0 to 1, or else on the raters' scale, whose ends only `scale` can give."""
    scalable = table[table["trait"].isin(corpus.scalable_traits)].dropna(subset="prediction")
    for (system, trait), predicted in scalable.groupby(["system", "trait"], sort=False)["prediction"]:
        span = f"{system} on {trait}: the predictions run from {predicted.min():.3g} to {predicted.max():.3g}"
        are_soft = predicted.between(0, 1).all()
        if scale is None and not are_soft:
            calibrate = for_caller(shell="mbtilib calibrate", python="mbtilib.calibrate")
            raise InputError(
                f"{span}, and the soft labels of {corpus.name} from 0 to 1. If the predictions are on the raters' "
                f"scale, give its ends, as in {option('scale', (1, 5))}. `{calibrate}` converts any other scores."
            )
        if are_soft and predicted.nunique() > 2 and not 0 <= corpus.soft[trait].mean() <= 1:
            raise InputError(
                f"{span}, as soft labels do. Leave out {option('scale')}, which is for predictions on the raters' "
                "scale. All the systems must use the same one of the two."
            )


def _constant(table: pd.DataFrame, corpus: Corpus) -> pd.DataFrame:
    """Each trait's mean label, as a prediction for every user whom some system predicts."""
    labels = corpus.soft[table["trait"].unique()].rename_axis(index="item", columns="trait").stack().dropna()
    means = labels.groupby("trait").transform(metrics.constant).reset_index(name="prediction")
    means = means.merge(table[["item", "trait"]].drop_duplicates())
    return read_predictions(means.assign(system=CONSTANT, trained=False))


def _by_group(entries: pd.DataFrame, corpus: Corpus, by: str) -> dict[Any, pd.DataFrame]:
    plain = [name for name, cell in corpus.users.iloc[0].items() if not pd.api.types.is_list_like(cell)]
    column = group_column(corpus.users[plain], by, f"{corpus.name} that has one value for each user")
    cells = corpus.users.loc[entries["item"].unique(), column]
    groups = rows_by_group(cells, cells.index.to_series(), "users")
    return {group: entries[entries["item"].isin(cells.index[rows])] for group, rows in groups.items()}


def split_name(split: int) -> str:
    return str(split) if split else ALL


def read_for(sources: list[Source], corpus: Corpus, **settings: Any) -> tuple[pd.DataFrame, Corpus]:
    """The predictions, and the corpus with the labels of every trait that they name. See `read_predictions`."""
    table = read_many(sources, corpus, check=partial(_check_join, corpus=corpus), **settings)
    corpus = corpus.with_traits(table["trait"].unique())
    return matched(table, corpus), corpus


def _check_join(source: Source, corpus: Corpus) -> None:
    """Rows' numbers and a column of ids can be the same numbers in another order, so a wrong join would not show."""
    settings = run_settings(source)
    if settings is None:
        return
    # A run records its column of ids only if that was not the usual one.
    then = settings.get("id") or ROW
    now = corpus.reading.other_id or ROW
    if then != ROW and not corpus.reading.id_heading:
        raise InputError(f"{name_of(source)} was made with {reading_option('id', then)}. Give that here too.")
    if then == ROW and now != ROW:
        raise InputError(
            f"{name_of(source)} was made without {reading_option('id', now)}, and has other ids. Leave that out, or "
            f"give {reading_option('id', ROW)} if the run numbered the users by their rows."
        )


def matched(table: pd.DataFrame, corpus: Corpus) -> pd.DataFrame:
    """The predictions with their traits spelt as the corpus spells them. Unknown ids and traits are refused."""
    corpus.need_labels()
    if len(table) > MAX_ENTRIES:
        raise InputError(f"{len(table):,} predictions pass the limit of {MAX_ENTRIES:,}. Score fewer at a time.")
    table = _without_unused_traits(table, corpus)
    spelt = {column_key(trait): trait for trait in corpus.soft}
    names = {}
    for trait in table["trait"].unique():
        if trait not in corpus.soft and column_key(trait) not in spelt:
            raise unknown(f"trait for {corpus.name}", trait, corpus.soft)
        names[trait] = trait if trait in corpus.soft else spelt[column_key(trait)]
    if list(names) != list(names.values()):
        table = table.assign(trait=table["trait"].map(names))
    traits = list(dict.fromkeys(names.values()))
    if MEAN in traits:
        raise InputError(f"The trait {MEAN!r} would be taken for the average of the traits. Rename it.")

    flat = [trait for trait in traits if not corpus.soft[trait].std() > 1e-12]
    if flat == traits:
        raise InputError(f"The labels of {some(flat)} do not vary, so nothing can be scored. Check {option('corpus')}.")
    if flat:
        warn(f"The labels of {some(flat)} do not vary, so those predictions are left out.")
        table = table[~table["trait"].isin(flat)]
    _check_ids(table["item"], corpus)
    if len(traits) < len(names):  # two spellings of one trait
        twice = table["item"][table.duplicated(KEY)]
        if len(twice):
            raise InputError(f"There are duplicate predictions for {some(twice.unique())}. Keep one.")
    return table


def _without_unused_traits(table: pd.DataFrame, corpus: Corpus) -> pd.DataFrame:
    """Without the predictions for columns of the corpus that the user has not named as traits, if any others remain."""
    passed_over = set(map(column_key, corpus.reading.passed_over)) - set(map(column_key, corpus.soft))
    traits = table["trait"].unique()
    unused = [trait for trait in traits if column_key(trait) in passed_over]
    if not 0 < len(unused) < len(traits):
        return table
    warn(f"{some(unused)} is not read as a trait of {corpus.name}, so those predictions are left out.")
    return table[~table["trait"].isin(unused)]


def _check_ids(items: pd.Series, corpus: Corpus) -> None:
    strangers = pd.Index(items[~items.isin(corpus.users.index)].unique())
    if strangers.empty:
        return
    if strangers.str.removesuffix(".0").isin(corpus.users.index).all():
        raise InputError(
            f"The ids {some(strangers)} end in .0, unlike those of {corpus.name}. A spreadsheet or pandas saved "
            "them as decimals. Save that column as text."
        )
    raise InputError(
        f"{len(strangers):,} unknown ids are not in {corpus.name}: {some(strangers)}. Check {option('corpus')}, and "
        f"the column that names its users, which is {reading_option('id')}. If those users have no labels, leave "
        "their predictions out."
    )


def partitions_for(
    table: pd.DataFrame, sources: list[Source], users: Corpus, splits: Source | None, seed: int
) -> pd.DataFrame:
    """The given partitions, or those saved in a run folder, or the standard ones, or else the predictions' own."""
    splitting.check_seed(seed)
    trained = table[table["split"] > 0]
    chosen = _saved_partitions(sources) if splits is None else splits
    is_too_small = chosen is None and splitting.twins(users).nunique() < splitting.MIN_TEXTS
    tests = users.soft[[]] if is_too_small else splitting.choose(users, chosen, seed=seed)
    padded = tests.reindex(columns=trained["split"].unique()[: partitions.MAX_PARTITIONS + 1], fill_value=False)
    rows = padded.index.get_indexer(trained["item"])
    columns = padded.columns.get_indexer(trained["split"])
    inside = padded.to_numpy(bool)[rows, columns]
    if inside.all():
        return tests
    stray = trained[~inside].iloc[0]
    where = f"{stray['system']} predicts id {stray['item']} in split {stray['split']}, whose test part does not hold it"
    own = partitions.from_test_rows(trained["split"], trained["item"], users)
    predicted = trained.groupby(["system", "split"])["item"].nunique()
    covered = predicted.div(own.sum().rename_axis("split"), level="split")
    if chosen is not None or own.all().any() or covered.min() < 0.9:
        raise InputError(
            f"{where}. Systems must share their partitions and predict test users only; see {option('splits')}."
        )
    warn(
        f"{where}. So the partitions are taken from the predictions, and are not the standard ones; "
        f"see {option('splits')}."
    )
    return own


def _saved_partitions(sources: list[Source]) -> Path | None:
    """The partitions in the first of the run folders that has any."""
    for path in [Path(source) for source in sources if not isinstance(source, pd.DataFrame)]:
        folder = path.parent if path.name == FILE_NAME else path
        if (folder / partitions.FILE_NAME).is_file():
            return folder / partitions.FILE_NAME
    return None


def _labelled(part: pd.DataFrame, labels: pd.Series, name: str) -> pd.DataFrame:
    has_label = labels.index.get_indexer(part["item"]) >= 0
    if has_label.all():
        return part
    ids = some(part["item"][~has_label].unique())
    warn(f"{name}: {(~has_label).sum():,} predictions are for users with no label, and are left out (ids {ids}).")
    return part[has_label]


def _check_labels(labels: pd.Series, corpus: Corpus) -> None:
    """A corpus may hold a lone -1 or 9, but the scale is not taken from labels that may include a missing code."""
    if far := check_numbers(labels.unique(), f"{corpus.name}, {labels.name}"):
        raise InputError(f"{far.problem} If it is real, give the scale's ends with {option('scale')} when you score.")


def _check_range(part: pd.DataFrame, target: Target, name: str, *, strict: bool) -> None:
    """A scale that is only the labels' own range may be overshot now and then; any other may not."""
    values = part["prediction"].to_numpy()
    is_outside = (values < target.low) | (values > target.high)
    if not is_outside.any():
        return
    predicted = part["prediction"].dropna()
    outside = part["item"][is_outside]
    problem = (
        f"{name}: {len(outside):,} predictions are out of range, {target.low:g} to {target.high:g} (ids "
        f"{some(outside.unique())})."
    )
    calibrate = for_caller(shell="mbtilib calibrate", python="mbtilib.calibrate")
    remedy = f"Give them in the labels' units; `{calibrate}` converts raw scores."
    if strict or (target.low, target.high) == (0, 1):
        raise InputError(f"{problem} {remedy}")
    wider = f"If the scale is wider than the labels' range, give its ends with {option('scale')}."
    if far := check_numbers(predicted.unique(), name):
        raise InputError(f"{far.problem} {wider}")
    if len(outside) > MOST_OUTSIDE * len(predicted):
        raise InputError(f"{problem} {remedy} {wider}")
    warn(f"{problem} They are scored as given. {wider}")


def _check_direction(part: pd.DataFrame, truth: np.ndarray, name: str) -> None:
    is_given = part["prediction"].notna().to_numpy()
    predicted = part["prediction"].to_numpy()[is_given]
    splits, _ = pd.factorize(part["split"].to_numpy()[is_given])
    users, _ = pd.factorize(np.asarray(part["item"])[is_given])
    # Centred within each partition: a training mean is high exactly when its test part's mean is low.
    centred = predicted - _means(predicted, splits)[splits]
    said = _means(centred, users)
    true = _means(truth[is_given], users)
    if len(said) > 2 and min(said.std(ddof=1), true.std(ddof=1)) > 1e-9 and said @ (true - true.mean()) < 0:
        found = scipy.stats.pearsonr(said, true, alternative="less")
        if found.pvalue < 0.005:
            warn(
                f"{name} looks reversed (r = {found.statistic:.2f} with the labels). A high value must mean the second "
                "letter, or more of the trait."
            )


def _means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return np.bincount(groups, values) / np.bincount(groups)
