"""For the notebook on the dataset: Tables 2 to 4, and the analogue of Figure 5."""

import numpy as np
import pandas as pd

from mbtilib import metrics, stats
from mbtilib.errors import InputError
from mbtilib.labels.agreement import accuracy_by_level
from mbtilib.sources.corpus import Corpus
from mbtilib.text.rules import TYPE_CODE
from mbtilib.traits import DIMENSIONS, USERS_PER_POLE

__all__ = ["accuracy_by_level", "as_it_is", "before_and_after", "label_shifts", "naming_own_type"]

MIN_USERS = 20
MOST_USERS = 10_000


def label_shifts(rating_patterns: pd.DataFrame) -> pd.DataFrame:
    """Count each source's users on each pole, by the raters' majority.

    Args:
        rating_patterns: `source, trait, count` and a column for each rater, as in `Inputs.rating_patterns`.

    Returns: Users on the `first` and `second` pole, and the larger count's `shift` from the 48 that were sampled.
    Source: Table 4.

    >>> mbtilib.study.quality.label_shifts(Inputs().rating_patterns).iloc[0].to_dict()
    {'source': 'kaggle', 'trait': 'E/I', 'first': 56, 'second': 40, 'shift': 8}
    """
    rows = []
    for (source, trait), part in rating_patterns.groupby(["source", "trait"], sort=False):
        ratings = part.drop(columns=["source", "trait", "count"])
        on_second = ratings.map(lambda level: level[0]).eq(DIMENSIONS[trait].second).mean(axis=1) > 0.5
        first, second = part["count"][~on_second].sum(), part["count"][on_second].sum()
        rows.append((source, trait, first, second, max(first, second) - USERS_PER_POLE))
    return pd.DataFrame(rows, columns=["source", "trait", "first", "second", "shift"])


def before_and_after(raw: Corpus, cleaned: Corpus, *, seed: int = 0) -> pd.DataFrame:
    """Score one classifier on a corpus's raw text, with its type codes masked, and after cleaning.

    It is TF-IDF with logistic regression, in five-fold validation. Every stage has the same folds and users: those who
    survive cleaning, or a sample of 10,000. A trait that is not an MBTI dimension is split at its mean.

    Args:
        raw: A labelled corpus, as from `Inputs.choose_corpus`.
        cleaned: What `mbtilib.clean` left of it. It needs 20 users, with five on each pole.
        seed: Of the sample and the intervals.

    Returns: For each `stage` and `trait`, and their `mean`: `macro_f1` in percent and its `fall` from the raw text,
        each with a 95% interval over users.
    Source: The analogue of Figure 5, whose own raw text is not released.

    >>> raw = Inputs().corpus  # simulated
    >>> mbtilib.study.quality.before_and_after(raw, mbtilib.clean(raw).corpus)["stage"].unique().tolist()
    ['raw', 'type codes masked', 'cleaned']
    """
    if problem := obstacle(raw, cleaned):
        raise InputError(problem)
    sides = _sides(raw, cleaned)
    sides = sides.sample(min(len(sides), MOST_USERS), random_state=seed)
    texts = raw.texts[sides.index].astype(object)
    stages = {
        "raw": texts,
        "type codes masked": texts.str.replace(TYPE_CODE, " ", regex=True),
        "cleaned": cleaned.texts[sides.index],
    }
    return _scored(stages, sides, seed)


def as_it_is(corpus: Corpus, *, seed: int = 0) -> pd.DataFrame:
    """Score the same classifier on a corpus whose raw text is not at hand.

    Args:
        corpus: As in `Inputs.corpus`.
        seed: Of the folds and the intervals.

    Returns: For the one `stage`, `cleaned`, each trait's `macro_f1` in percent with a 95% interval over users.
    Source: The half of Figure 5 that the release allows.

    >>> mbtilib.study.quality.as_it_is(Inputs().corpus)["trait"].tolist()  # simulated
    ['E/I', 'S/N', 'T/F', 'J/P', 'mean']
    """
    sides = _sides(corpus, corpus).sample(frac=1, random_state=seed)
    return _scored({"cleaned": corpus.texts[sides.index]}, sides, seed).drop(columns=["fall", "fall_low", "fall_high"])


def naming_own_type(corpus: Corpus) -> float:
    """The share of users whose text holds their own four-letter type.

    Args:
        corpus: As from `Inputs.choose_corpus`.

    Returns: A share from 0 to 1, or NaN if the corpus has no types.
    Source: The direct leakage of Section 3.1.1.

    >>> round(mbtilib.study.quality.naming_own_type(Inputs().corpus), 1)  # simulated, with planted leaks
    0.7
    """
    if not set(DIMENSIONS) <= set(corpus.soft):
        return np.nan
    types = _types(corpus)
    return float(np.mean([code in text.upper() for code, text in zip(types, corpus.texts[types.index], strict=True)]))


def obstacle(raw: Corpus, cleaned: Corpus) -> str:
    """Why no classifier can be trained, if none can."""
    sides = _sides(raw, cleaned)
    enough = len(sides) >= MIN_USERS and len(sides.columns)
    return "" if enough else f"A classifier needs {MIN_USERS} labelled users after cleaning, with 5 on each pole."


def _types(corpus: Corpus) -> pd.Series:
    """The four hard labels as one code, for the users who have all four."""
    letters = {name: corpus.hard[name].map(dict(enumerate(each.poles))) for name, each in DIMENSIONS.items()}
    return pd.DataFrame(letters).dropna().agg("".join, axis=1)


def _sides(raw: Corpus, cleaned: Corpus) -> pd.DataFrame:
    sides = (raw.soft > raw.soft.mean()).astype(float).where(raw.soft.notna())
    sides.update(raw.hard.filter(list(DIMENSIONS)))
    sides = sides.loc[cleaned.users.index].dropna()
    return sides.loc[:, np.minimum(sides.sum(), (1 - sides).sum()) >= 5]


def _cross_validated(texts: pd.Series, sides: pd.DataFrame) -> pd.DataFrame:
    from sklearn.feature_extraction.text import TfidfVectorizer  # slow to import, and only a user's corpus needs it
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import KFold

    predicted = pd.DataFrame(0.0, sides.index, sides.columns)
    for train, test in KFold(5).split(texts):
        words = TfidfVectorizer(min_df=2, max_features=20_000, sublinear_tf=True)
        known = words.fit_transform(texts.iloc[train])
        new = words.transform(texts.iloc[test])
        for trait, truth in sides.iloc[train].items():
            model = LogisticRegression(class_weight="balanced", solver="liblinear")
            guess = model.fit(known, truth).predict(new) if truth.nunique() > 1 else truth.iloc[0]
            predicted.loc[sides.index[test], trait] = guess
    return predicted


def _scored(stages: dict[str, pd.Series], sides: pd.DataFrame, seed: int) -> pd.DataFrame:
    predicted = {stage: _cross_validated(text, sides) for stage, text in stages.items()}

    def scores(weights: np.ndarray) -> pd.DataFrame:
        found = {}
        for stage, said in predicted.items():
            by_trait = {name: metrics.mean_f1(sides[name].to_numpy(), said[name].to_numpy(), weights) for name in sides}
            table = 100 * pd.DataFrame(by_trait)
            found[stage] = table.assign(mean=table.mean(axis=1)) if len(by_trait) > 1 else table
        return pd.concat(found, axis=1, names=["stage", "trait"])

    first = next(iter(stages))
    value = scores(np.ones((1, len(sides))))
    draws = stats.resampled(scores, len(sides), seed=seed)
    table = stats.interval(draws).assign(macro_f1=value.iloc[0], users=len(sides))
    table["fall"] = value.rsub(value[first], level="trait").iloc[0]
    table = table.join(stats.interval(draws.rsub(draws[first], level="trait")).add_prefix("fall_")).reset_index()
    return table[["trait", "stage", "macro_f1", "low", "high", "users", "fall", "fall_low", "fall_high"]]
