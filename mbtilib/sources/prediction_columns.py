"""Which columns of a table could hold its users and its predictions, and which trait each prediction is of."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from mbtilib.caller import for_caller
from mbtilib.sources.cells import counts_rows
from mbtilib.sources.columns import Choices, headed, words_of
from mbtilib.sources.corpus import Corpus
from mbtilib.sources.corpus_labels import holds_labels, holds_types
from mbtilib.sources.tables import as_text, column_key
from mbtilib.traits import DIMENSIONS

EQUAL = "equal the labels"


def choices_of_item(table: pd.DataFrame, usual: Any, corpus: Corpus | None) -> Choices:
    """The `usual` column, and any other that holds ids of the corpus in another order."""
    if usual == "item" or (usual is not None and corpus is None):
        return [[usual]]
    ids = {name: table[name].map(as_text) for name in table if headed(name, "id") or (corpus and usual is None)}
    known = {name: len(set(ids[name]).intersection(corpus.users.index if corpus else ids[name])) for name in ids}
    fitting = [name for name in ids if known[name] > max(known.values()) / 2]
    rivals = [name for name in fitting if headed(name, "id") and not headed(name, "index")]
    if usual is None:
        return [[name] for name in rivals or fitting if not (headed(name, "index") and counts_rows(table[name]))]
    return [[name] for name in rivals if not ids[name].equals(table[usual].map(as_text))] + [[usual]]


def choices_of_predictions(table: pd.DataFrame, traits: Sequence[str]) -> tuple[Choices, Choices]:
    """Those that the headings suggest, and the others. Columns headed by `traits` go together: `a_pred, b_pred`."""
    wide: dict[str, list[Any]] = {}
    single = []
    for name in table:
        trait, rest = split_heading(name, traits)
        fits = holds_labels(table[name]) or table[name].head(100).map(as_text).str.fullmatch("(?i)[eisntfjp]").any()
        if trait and (fits or not rest) and not headed(rest, "fact"):
            wide.setdefault(rest, []).append(name)
        elif headed(name, "prediction") or (fits and not headed(name, "fact") and not trait):
            single.append(name)
    ours = "softlabel" if {"softlabel", "hardlabel"} <= set(map(column_key, table)) else None  # from `softlabels`
    plain = [name for name in single if headed(name, "prediction")] or [n for n in single if column_key(n) == ours]
    vague = [name for name in single if (not wide if holds_types(table[name]) else wide and table[name].nunique() > 1)]
    vague += [name for name in single if headed(name, "outcome")]
    likely = [*wide.values(), *([name] for name in single if name in (plain or vague) or headed(name, "predicted"))]
    likely = [names for names in likely if not wide or traits_of(table[names[0]], traits)]
    likely.sort(key=lambda names: (not headed(names[0], "predicted"), names == wide.get("")))
    return likely, [[name] for name in single if [name] not in likely and not headed(name, "result")]


def split_heading(name: object, traits: Sequence[str]) -> tuple[str, str]:
    """The trait that a heading starts or ends with, if any, and its other words: `E/I` and `pred` for `pred_EI`."""
    words, spelt = words_of(name), {column_key(trait): trait for trait in traits}
    spelt |= {column_key(trait)[::-1]: trait for trait in traits if trait in DIMENSIONS}
    for size in range(len(words), 0, -1):
        for own, rest in (words[:size], words[size:]), (words[-size:], words[:-size]):
            if "".join(own) in spelt:
                return spelt["".join(own)], " ".join(rest)
    return "", ""


def traits_of(cells: pd.Series, traits: Sequence[str]) -> list[str]:
    """What a column predicts, in a table with no column for the trait. Four-letter types predict each dimension."""
    if trait := split_heading(cells.name, traits)[0]:
        return [trait]
    return [trait for trait in traits if (trait in DIMENSIONS if holds_types(cells) else len(traits) == 1)]


def _names_first_pole(name: object, trait: str) -> bool:
    """As `prob_E`, `extravert` and `IE` do, but not `E/I`."""
    first, second, word, _ = map(str.lower, DIMENSIONS[trait])
    rest = re.sub(rf"\b{first} ?{second}\b", "", " ".join(words_of(name)))
    return bool(re.search(rf"\b(({second} ?)?{first}\b|{word[:4]})", rest))


def signs(table: pd.DataFrame, corpus: Corpus, columns: list[Any], *, raw: bool) -> Iterator[str]:
    """Where the predictions from these `columns` equal the labels, or seem reversed or on a smaller scale."""
    spelt = {column_key(trait): trait for trait in corpus.soft}
    for trait, own in table.dropna(subset="prediction").groupby("trait", sort=False):
        if column_key(trait) in spelt and own["prediction"].nunique() > 1:
            labels = corpus.hard if trait in DIMENSIONS and own["labels"].iloc[0] == "hard" else corpus.soft
            truth, said = labels[spelt[column_key(trait)]], own["prediction"]
            if trait in DIMENSIONS and labels is corpus.soft and any(_names_first_pole(n, trait) for n in columns):
                yield f"a heading suggests that 1 stands for {trait[0]}, but on {trait} it must stand for {trait[-1]}"
            is_inside = truth.min() <= said.min() and said.max() < truth.median()
            if not raw and is_inside and 3 * max(said.abs().max(), 1) <= truth.max():
                calibrate = for_caller(shell="mbtilib calibrate", python="mbtilib.calibrate")
                yield f"the scales of {trait}'s predictions and labels seem to differ; `{calibrate}` converts them"
            if ((said - own["item"].map(truth)).abs() < (truth.max() - truth.min()) / 50).all():  # they may be rounded
                yield f"the predictions of {trait} {EQUAL}"
