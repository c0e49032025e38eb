"""The MbtiBench release and the paper's tables, as tidy DataFrames.

The release is downloaded on first use, into a cache. Ids are text in the column `item`, so the tables join with each
other and with what `mbtilib.split` and `mbtilib.score` return. The file's order follows the users' types: never split
by position, and never show a model an id.
"""

from itertools import combinations

import pandas as pd

from mbtilib.errors import unknown
from mbtilib.llm.answers import read_stress_replies
from mbtilib.sources import bundled, logs, release
from mbtilib.sources.corpus import read_corpus
from mbtilib.sources.dreaddit import read_posts
from mbtilib.traits import DIMENSIONS

__all__ = ["labels", "ratings", "reported", "stress_answers", "stress_posts", "tidy", "users"]
_KEYS = ["item", "trait"]


def users(*, simulated: bool = False) -> pd.DataFrame:
    """Load the 286 users of MbtiBench and their posts.

    Parameters
    ----------
    simulated : bool, default False
        Whether to use the simulated example in place of the release. It needs no download, and is evidence of nothing.

    Returns
    -------
    pandas.DataFrame
        A row for each user: `item` (the id), `source` (kaggle, pandora or twitter) and `posts`, a list of texts.

    Raises
    ------
    InputError
        If the release is not in the cache and cannot be downloaded.

    Notes
    -----
    The data is `dataset/mbtibench.jsonl` of the release (Li et al. 2024).

    Examples
    --------
    >>> mbtilib.datasets.users()["source"].value_counts().sort_index().to_dict()
    {'kaggle': 96, 'pandora': 94, 'twitter': 96}
    """
    table = _users(simulated)[["source", "posts"]]
    return table.rename_axis("item").reset_index().astype({"source": str})


def ratings(*, simulated: bool = False) -> pd.DataFrame:
    """Load the three raters' ratings of each user on each MBTI dimension.

    Parameters
    ----------
    simulated : bool, default False
        Whether to use the simulated example in place of the release. It needs no download, and is evidence of nothing.

    Returns
    -------
    pandas.DataFrame
        A row for each rating: `item` (the user's id), `trait`, `rater` and `rating`. A rating is a letter with +
        (strong) or - (weak), such as `E-`.

    Raises
    ------
    InputError
        If the release is not in the cache and cannot be downloaded.

    Notes
    -----
    The data is `dataset/mbtibench.jsonl` of the release (Li et al. 2024).

    Examples
    --------
    >>> mbtilib.agreement(mbtilib.datasets.ratings()).gate["kappa"].round(3).tolist()
    [0.478, 0.469, 0.552, 0.462]
    """
    rows = [
        (item, trait, rater, rating)
        for item, annotation in _users(simulated)["annotation"].items()
        for trait in DIMENSIONS
        for rater, rating in annotation[trait].items()
    ]
    return pd.DataFrame(rows, columns=["item", "trait", "rater", "rating"])


def labels(*, simulated: bool = False) -> pd.DataFrame:
    """Load the released soft and hard label of each user on each MBTI dimension.

    Parameters
    ----------
    simulated : bool, default False
        Whether to use the simulated example in place of the release. It needs no download, and is evidence of nothing.

    Returns
    -------
    pandas.DataFrame
        A row for each user and dimension: `item` (the user's id), `trait`, `soft_label` and `hard_label`. The soft
        label runs from 0 (the dimension's first letter) to 1 (its second). The hard label is a letter.

    Raises
    ------
    InputError
        If the release is not in the cache and cannot be downloaded.

    Notes
    -----
    The data is `dataset/mbtibench.jsonl` of the release (Li et al. 2024).

    Examples
    --------
    >>> mbtilib.datasets.labels().groupby("hard_label")["soft_label"].mean()[["E", "I"]].round(2).tolist()
    [0.24, 0.75]
    """
    rows = [
        (user.Index, trait, float(user.softlabels[trait]), user.hardlabels[trait])
        for user in _users(simulated).itertuples()
        for trait in DIMENSIONS
    ]
    return pd.DataFrame(rows, columns=["item", "trait", "soft_label", "hard_label"])


def tidy(*, simulated: bool = False) -> pd.DataFrame:
    """Load the sources, ratings and labels of MbtiBench as one table, with a row for each user and dimension.

    Parameters
    ----------
    simulated : bool, default False
        Whether to use the simulated example in place of the release. It needs no download, and is evidence of nothing.

    Returns
    -------
    pandas.DataFrame
        The columns are `item` (the user's id), `trait`, `source`, one for each rater (`A1`, `A2`, `A3`), `soft_label`,
        `hard_label` and `disagreement`. A rating is a number from 1 to 4, in the direction of the soft label: on E/I,
        1 is E+, 2 is E-, 3 is I- and 4 is I+. `disagreement` is the mean distance between two of the ratings as a
        share of the scale, as in the table `recheck` of `mbtilib.agreement`. It is 0 when all three are the same, and
        2/3 when they reach both ends.

    Raises
    ------
    InputError
        If the release is not in the cache and cannot be downloaded.

    Notes
    -----
    The data is `dataset/mbtibench.jsonl` of the release (Li et al. 2024).

    Examples
    --------
    >>> mbtilib.datasets.tidy().query("disagreement == 0")["trait"].value_counts().to_dict()
    {'E/I': 100, 'S/N': 98, 'T/F': 98, 'J/P': 74}
    """
    given = ratings(simulated=simulated)
    numbers: dict[str, int] = {}
    for dimension in DIMENSIONS.values():
        numbers |= {level: number for number, level in enumerate(dimension.levels, start=1)}
    wide = given.assign(rating=given["rating"].map(numbers)).pivot(index=_KEYS, columns="rater", values="rating")
    distances = [(wide[a] - wide[b]).abs() for a, b in combinations(wide, 2)]
    disagreement = sum(distances) / len(distances) / (max(numbers.values()) - 1)
    table = labels(simulated=simulated).merge(users(simulated=simulated))
    table = table.join(wide.assign(disagreement=disagreement), on=_KEYS)
    return table[[*_KEYS, "source", *wide, "soft_label", "hard_label", "disagreement"]]


def stress_posts() -> pd.DataFrame:
    """Load the 300 Dreaddit posts of the paper's stress experiment.

    Returns
    -------
    pandas.DataFrame
        A row for each post: `item` (the same id as in `stress_answers`), its `text`, and `truth`, which is yes if the
        post is labelled as stressed and otherwise no.

    Raises
    ------
    InputError
        If the release is not in the cache and cannot be downloaded.

    Notes
    -----
    These are the release's copy of the first 300 posts in the test set of Dreaddit (Turcan and McKeown 2019).

    Examples
    --------
    >>> mbtilib.datasets.stress_posts()["truth"].value_counts().to_dict()
    {'yes': 157, 'no': 143}
    """
    return read_posts().reset_index()


def stress_answers() -> pd.DataFrame:
    """Load the 9,000 recorded replies of the paper's stress experiment.

    A model was asked whether the writer of each of 300 posts is stressed. It was given no personality profile of the
    writer, a hard one or a soft one, and everything was asked in ten rounds.

    Returns
    -------
    pandas.DataFrame
        A row for each reply: `item` (a Dreaddit post, and not a user), `condition` (none, hard or soft), `round`,
        `truth`, the answer read in two ways, and the `reply` itself. `first` is the reply's first yes or no, as the
        release reads it, and `final` is its final answer. Each is yes, no or none; the release counts none as yes.

    Raises
    ------
    InputError
        If the release is not in the cache and cannot be downloaded.

    Notes
    -----
    The replies are the release's logs for Section 6.2.1 of the paper. The posts are from Dreaddit (Turcan and McKeown
    2019).

    Examples
    --------
    >>> answers = mbtilib.datasets.stress_answers()
    >>> right = answers["first"].replace("none", "yes") == answers["truth"]
    >>> right.groupby(answers["condition"]).mean().round(4).to_dict()
    {'hard': 0.7337, 'none': 0.7213, 'soft': 0.74}
    """
    table = read_stress_replies(logs.stress_replies(release.fetch()))
    columns = ["item", "condition", "round", "truth", "first", "final", "reply"]
    return table[columns].sort_values(["round", "condition"], kind="stable", ignore_index=True)


def reported(name: str) -> pd.DataFrame:
    """Load the numbers of one of the paper's tables or figures, as the paper prints them.

    They ship with the package, and nothing here is recomputed.

    Parameters
    ----------
    name : str
        One of `table-1` to `table-5`, `table-5-baseline`, `table-9`, `table-10` and `figure-9`.

    Returns
    -------
    pandas.DataFrame
        A row for each cell, on the paper's scale: accuracy and macro-F1 are percentages.

    Raises
    ------
    InputError
        If there is no table of that name.

    References
    ----------
    Li et al. (2024), arXiv:2412.12510.

    Examples
    --------
    >>> mbtilib.datasets.reported("table-5").head(1)
             model     method trait  metric  value  sd
    0  gpt-4o-mini  zero-shot   E/I  s_rmse   2.78 NaN
    """
    known = sorted(path.stem for path in (bundled.DATA / "paper").glob("*-*.csv"))
    spelt = str(name).strip().lower().replace(" ", "-").replace("_", "-")
    if spelt not in known:
        raise unknown("table", str(name), known)
    return bundled.reported(spelt)


def _users(simulated: bool) -> pd.DataFrame:
    return read_corpus(bundled.EXAMPLE if simulated else None).users
