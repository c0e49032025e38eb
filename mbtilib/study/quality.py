"""For the notebooks on a dataset's quality: Table 4, the plain searches for leakage, and the analogue of Figure 5."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import sparse

from mbtilib.core.bootstrap import estimated
from mbtilib.core.metrics import mean_f1
from mbtilib.errors import InputError
from mbtilib.sources.corpus import Corpus
from mbtilib.text.rules import TYPE_CODE
from mbtilib.traits import DIMENSIONS, USERS_PER_POLE

MIN_USERS = 20
MOST_USERS = 10_000
MOST_WORDS = 20_000
SEARCHES = {
    "a type code": TYPE_CODE.pattern,
    "a word like introvert": r"(?i)introver|extr[ao]ver",
    "MBTI or Myers": r"(?i)mbti|myers",
    "a phrase like I am an introvert": r"(?i)\b(?:i am|i['’]?m|as an?)\s+(?:[\w']+\s+){0,3}(?:introver|extr[ao]ver)",
}


def label_shifts(ratings: pd.DataFrame) -> pd.DataFrame:
    """Table 4: each source's users on each pole by the raters' majority, and the `shift` from the 48 sampled.

    `ratings` has the columns `item`, `source`, `trait` and `rating`. A user whose raters tie is on neither pole.
    """
    rows = []
    for (source, trait), part in ratings.groupby(["source", "trait"], sort=False):
        is_second = part["rating"].str[0] == DIMENSIONS[trait].second
        share = is_second.groupby(part["item"]).mean()
        first, second = (share < 0.5).sum(), (share > 0.5).sum()
        rows.append((source, trait, first, second, max(first, second) - USERS_PER_POLE))
    return pd.DataFrame(rows, columns=["source", "trait", "first", "second", "shift"])


def users_matching(texts: pd.Series, searches: Mapping[str, str]) -> pd.Series:
    """For each named regular expression, the number of users whose text holds a match."""
    texts = texts.astype(object)  # so that Python's own regular expressions are used
    return pd.Series({name: texts.str.contains(pattern).sum() for name, pattern in searches.items()})


def before_and_after(raw: Corpus, cleaned: Corpus, *, seed: int = 0) -> pd.DataFrame:
    """Macro-F1 of one classifier on a corpus's raw text, with its type codes masked, and after cleaning (Figure 5).

    It is TF-IDF with logistic regression, in five-fold validation. Every stage has the same folds and users: those who
    survive cleaning, or a sample of 10,000. A trait that is not an MBTI dimension is split at its mean.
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
    """Macro-F1 of the classifier of `before_and_after` on a corpus whose raw text is not at hand."""
    sides = _sides(corpus, corpus).sample(frac=1, random_state=seed)
    return _scored({"cleaned": corpus.texts[sides.index]}, sides, seed).drop(columns=["fall", "fall_low", "fall_high"])


def obstacle(raw: Corpus, cleaned: Corpus) -> str:
    """Why no classifier can be trained, if none can."""
    sides = _sides(raw, cleaned)
    if len(sides) >= MIN_USERS and len(sides.columns) > 0:
        return ""
    return f"A classifier needs {MIN_USERS} labelled users after cleaning, with 5 on each pole."


def _sides(raw: Corpus, cleaned: Corpus) -> pd.DataFrame:
    """Each surviving user's pole as 0 or 1, on the traits that have five users on each."""
    sides = (raw.soft > raw.soft.mean()).astype(float).where(raw.soft.notna())
    sides.update(raw.hard.filter(list(DIMENSIONS)))
    sides = sides.loc[cleaned.users.index].dropna()
    return sides.loc[:, np.minimum(sides.sum(), (1 - sides).sum()) >= 5]


def _cross_validated(texts: pd.Series, sides: pd.DataFrame) -> pd.DataFrame:
    from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer  # slow to import
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import KFold

    counts = CountVectorizer(dtype=float).fit_transform(texts)  # once for all folds, since this is the slow part
    predicted = pd.DataFrame(0.0, sides.index, sides.columns)
    for train, test in KFold(5).split(texts):
        words = _vocabulary(counts[train])
        weighting = TfidfTransformer(sublinear_tf=True)
        known = weighting.fit_transform(counts[train][:, words])
        new = weighting.transform(counts[test][:, words])
        for trait, truth in sides.iloc[train].items():
            model = LogisticRegression(class_weight="balanced", solver="liblinear")
            guess = model.fit(known, truth).predict(new) if truth.nunique() > 1 else truth.iloc[0]
            predicted.loc[sides.index[test], trait] = guess
    return predicted


def _vocabulary(counts: sparse.csr_matrix) -> np.ndarray:
    """The columns of the commonest words among those that at least two of these users wrote."""
    shared = np.flatnonzero(counts.getnnz(axis=0) >= 2)
    uses = np.ravel(counts.sum(axis=0))[shared]
    return np.sort(shared[np.argsort(-uses)[:MOST_WORDS]])


def _scored(stages: dict[str, pd.Series], sides: pd.DataFrame, seed: int) -> pd.DataFrame:
    predicted = {stage: _cross_validated(text, sides) for stage, text in stages.items()}

    def scores(weights: np.ndarray) -> pd.DataFrame:
        found = {}
        for stage, said in predicted.items():
            by_trait = {name: mean_f1(sides[name].to_numpy(), said[name].to_numpy(), weights) for name in sides}
            table = 100 * pd.DataFrame(by_trait)
            found[stage] = table.assign(mean=table.mean(axis=1)) if len(by_trait) > 1 else table
        f1 = pd.concat(found, axis=1, names=["stage", "trait"])
        return pd.concat({"f1": f1, "fall": f1.rsub(f1[next(iter(stages))], level="trait")}, axis=1)

    both = estimated(scores, len(sides), seed=seed)
    fall = both.loc["fall"].set_axis(["fall", "fall_low", "fall_high"], axis=1)
    table = both.loc["f1"].rename(columns={"estimate": "macro_f1"}).assign(users=len(sides)).join(fall).reset_index()
    return table[["trait", "stage", "macro_f1", "low", "high", "users", "fall", "fall_low", "fall_high"]]
