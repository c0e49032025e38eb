"""The MbtiBench release and the paper's tables, as tidy DataFrames.

The release is downloaded on first use, into a cache. Ids are text in the column `item`, so the tables join with each
other and with what `mbtilib.split` and `mbtilib.score` return. The file's order follows the users' types: never split
by position, and never show a model an id.
"""

from pathlib import Path

import pandas as pd

from mbtilib.errors import InputError, unknown
from mbtilib.llm.answers import read_stress_replies
from mbtilib.sources import bundled, logs, release
from mbtilib.sources.corpus import Corpus, read_corpus
from mbtilib.traits import DIMENSIONS

__all__ = ["labels", "ratings", "reported", "stress_answers", "users"]


def users(*, simulated: bool = False) -> pd.DataFrame:
    """The 286 users and their posts.

    Args:
        simulated: Give the simulated example in their place. It needs no download, and is evidence of nothing.

    Returns: `item`, `source` (kaggle, pandora or twitter) and `posts`, a list of texts.
    Source: `dataset/mbtibench.jsonl` of the release (Li et al. 2024).

    >>> mbtilib.datasets.users()["source"].value_counts().sort_index().to_dict()
    {'kaggle': 96, 'pandora': 94, 'twitter': 96}
    """
    table = _corpus(simulated).users[["source", "posts"]]
    return table.rename_axis("item").reset_index().astype({"source": str})


def ratings(*, simulated: bool = False) -> pd.DataFrame:
    """Each of the three raters' rating of each user on each dimension.

    Args:
        simulated: Give the simulated example in their place. It needs no download, and is evidence of nothing.

    Returns: `item`, `trait`, `rater` and `rating`. A rating is a letter with + (strong) or - (weak), such as `E-`.
    Source: `dataset/mbtibench.jsonl` of the release (Li et al. 2024).

    >>> mbtilib.agreement(mbtilib.datasets.ratings()).gate["kappa"].round(3).tolist()
    [0.478, 0.469, 0.552, 0.462]
    """
    rows = [
        (item, trait, rater, rating)
        for item, annotation in _corpus(simulated).users["annotation"].items()
        for trait in DIMENSIONS
        for rater, rating in annotation[trait].items()
    ]
    return pd.DataFrame(rows, columns=["item", "trait", "rater", "rating"])


def labels(*, simulated: bool = False) -> pd.DataFrame:
    """The released soft and hard label of each user on each dimension.

    Args:
        simulated: Give the simulated example in their place. It needs no download, and is evidence of nothing.

    Returns: `item`, `trait`, `soft_label` from 0 (the first letter) to 1 (the second), and `hard_label`, a letter.
    Source: `dataset/mbtibench.jsonl` of the release (Li et al. 2024).

    >>> mbtilib.datasets.labels().groupby("hard_label")["soft_label"].mean()[["E", "I"]].round(2).tolist()
    [0.24, 0.75]
    """
    rows = [
        (user.Index, trait, float(user.softlabels[trait]), user.hardlabels[trait])
        for user in _corpus(simulated).users.itertuples()
        for trait in DIMENSIONS
    ]
    return pd.DataFrame(rows, columns=["item", "trait", "soft_label", "hard_label"])


def stress_answers() -> pd.DataFrame:
    """The 9,000 recorded replies of the stress experiment: 300 posts, three conditions and ten rounds.

    Returns: `item` (a Dreaddit post, and not a user), `condition` (none, hard or soft), `round`, `truth`, the `reply`,
        and its answer read in two ways: the `first` yes or no, as in the release, and the `final` one. Each is yes, no
        or none; the release counts none as yes.
    Source: The release's logs of Section 6.2.1, on Dreaddit (Turcan and McKeown 2019).

    >>> answers = mbtilib.datasets.stress_answers()
    >>> right = answers["first"].replace("none", "yes") == answers["truth"]
    >>> right.groupby(answers["condition"]).mean().round(4).to_dict()
    {'hard': 0.7337, 'none': 0.7213, 'soft': 0.74}
    """
    table = read_stress_replies(logs.stress_replies(_release()))
    columns = ["item", "condition", "round", "truth", "first", "final", "reply"]
    return table[columns].sort_values(["round", "condition"], kind="stable", ignore_index=True)


def reported(name: str) -> pd.DataFrame:
    """Numbers that the paper prints, as reported. They ship with the package, and nothing here is recomputed.

    Args:
        name: `table-1` to `table-5`, `table-5-baseline`, `table-9`, `table-10` or `figure-9`.

    Returns: A row for each cell, on the paper's scale: accuracy and macro-F1 are percentages.
    Source: Li et al. (2024), arXiv:2412.12510.

    >>> mbtilib.datasets.reported("table-5").head(1)
             model     method trait  metric  value  sd
    0  gpt-4o-mini  zero-shot   E/I  s_rmse   2.78 NaN
    """
    known = sorted(path.stem for path in (bundled.DATA / "paper").glob("*-*.csv"))
    spelt = str(name).strip().lower().replace(" ", "-").replace("_", "-")
    if spelt not in known:
        raise unknown("table", str(name), known)
    return bundled.reported(spelt)


def _release() -> Path:
    try:
        return release.fetch()
    except InputError as error:
        raise InputError(f"The MbtiBench release is not in the cache. {error}") from None


def _corpus(simulated: bool) -> Corpus:
    return read_corpus(bundled.EXAMPLE if simulated else _release() / release.DATASET)
