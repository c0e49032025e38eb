"""The traits that a model is asked about: what their poles are called, and the scale of their labels."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from mbtilib.caller import option, tell
from mbtilib.errors import InputError, some, unknown, warn
from mbtilib.scoring.measure import ScaleEnds, Target, read_scale
from mbtilib.sources.cells import as_text, column_key, fold
from mbtilib.sources.columns import read_table
from mbtilib.sources.corpus import Corpus
from mbtilib.sources.tables import Source, name_of, refuse_rows
from mbtilib.traits import DIMENSIONS, trait_name

Poles = Source | Mapping[str, Sequence[str]] | None
_COLUMNS = {"trait": ("dimension",), "low": ("low pole", "first"), "high": ("high pole", "second")}


class RatedTrait(NamedTuple):
    """An answer of 1 stands for the pole `first` and the label `low`, and 9 for `second` and `high`."""

    name: str
    first: str
    second: str
    low: float = 0
    high: float = 1

    def on_its_scale(self, share: float) -> float:
        return min(self.low + share * (self.high - self.low), self.high)

    def labels(self, corpus: Corpus, kind: str) -> pd.Series:
        """The users' labels, rescaled to run from 0 to 1. For the kind `hard`, each is 0 or 1."""
        if self.name not in corpus.soft:
            return pd.Series(None, corpus.users.index, dtype=float)
        labels = corpus.soft[self.name]
        if kind == "soft":
            return (labels - self.low) / (self.high - self.low)
        if self.name in DIMENSIONS:
            return corpus.hard[self.name]
        return (labels > Target(labels).middle).astype(float).where(labels.notna())


MBTI = {name: RatedTrait(name, each.first_word, each.second_word) for name, each in DIMENSIONS.items()}


def choose_traits(
    corpus: Corpus, dimensions: str | Sequence[str] | None, poles: Mapping[str, tuple[str, str]], scale: ScaleEnds
) -> list[RatedTrait]:
    """Those named, or else those with a description of their poles, or else the corpus's MBTI dimensions."""
    spelt = {column_key(trait): trait for trait in corpus.soft}
    described = {spelt.get(column_key(name), name): ends for name, ends in poles.items()}
    known = dict(MBTI)
    for name, (first, second) in described.items():
        low, high = _ends(name, corpus, scale)
        known[name] = RatedTrait(name, first, second, low, high)
    if dimensions:
        asked = dimensions.split(",") if isinstance(dimensions, str) else dimensions
        names = [_named(name, known, corpus) for name in asked]
    elif described:
        passed_over = set(map(column_key, corpus.reading.passed_over)) - set(spelt)
        names = [name for name in described if column_key(name) not in passed_over] or list(described)
        if lacking := [trait for trait in corpus.soft if trait not in names]:
            warn(f"{option('poles')} does not describe {some(lacking)}, which is not rated.")
    else:
        names = [name for name in DIMENSIONS if name in corpus.soft]
        if not names and len(corpus.soft.columns):
            other_cure = f"; {option('dimensions')} rates it on MBTI"
            raise _undescribed(f"{corpus.name} is labelled for {some(corpus.soft)}", other_cure)
    unlabelled = [name for name in names if name in described and name not in corpus.soft]
    if spelt and unlabelled:
        warn(f"{corpus.name} has no labels for {some(unlabelled)}, so those ratings are not scored.")
    return [known[name] for name in dict.fromkeys(names or DIMENSIONS)]


def _named(name: str, known: Mapping[str, RatedTrait], corpus: Corpus) -> str:
    if found := [each for each in known if column_key(each) == column_key(name)]:
        return found[0]
    if column_key(name) in map(column_key, [*corpus.soft, *corpus.other_columns]):
        raise _undescribed(f"{name.strip()} is no MBTI dimension")
    raise unknown("dimension", name.strip(), known)


def _undescribed(cause: str, other_cure: str = "") -> InputError:
    return InputError(f"{cause}. Describe the poles with {option('poles')}, a table of trait, low, high{other_cure}.")


def _ends(name: str, corpus: Corpus, scale: ScaleEnds) -> tuple[float, float]:
    if name in corpus.soft and corpus.soft[name].nunique() > 1:
        target = Target(corpus.soft[name], scale)
        return target.low, target.high
    return (0, 1) if scale is None or name in DIMENSIONS else read_scale(scale)


def read_poles(poles: Poles) -> dict[str, tuple[str, str]]:
    """The words for each trait's low end and high end."""
    if poles is None:
        return {}
    if isinstance(poles, Mapping):
        if any(isinstance(ends, str) or len(ends) != 2 for ends in poles.values()):
            raise InputError(f"{option('poles')} must give each trait two texts: its low end, and its high end.")
        poles = pd.DataFrame([(name, *ends) for name, ends in poles.items()], columns=list(_COLUMNS))
    table = read_table(poles, _COLUMNS)
    table = table[list(_COLUMNS)].map(as_text)
    problems = {
        "a trait needs a name and both its poles": (table == "").any(axis=1),
        "the two poles are the same": table["low"].map(fold) == table["high"].map(fold),
        "the trait is described twice": table["trait"].map(column_key).duplicated(),
    }
    refuse_rows(poles, problems)
    if not isinstance(poles, pd.DataFrame):
        tell(f"Read {name_of(poles)}: the poles of {some(table['trait'], 12)}.")
    return {trait_name(name): (low, high) for name, low, high in table.itertuples(index=False)}
