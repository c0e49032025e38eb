"""Finding label leakage and noise in a corpus."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import pandas as pd

from mbtilib.caller import progress
from mbtilib.sources.corpus import Corpus, read_corpus
from mbtilib.sources.tables import Source
from mbtilib.stats import with_share
from mbtilib.text.counting import remembered, words_for_the_mark
from mbtilib.text.rules import KINDS, MIN_WORDS, PATTERN


@dataclass(frozen=True)
class Audit:
    """The leakage and noise that `audit` found in a corpus.

    Attributes
    ----------
    totals : pandas.DataFrame
        A row for each `kind`, with its number of `matches`, the number of `users` who have any, the number of all
        users (`of`), and their `share` from 0 to 1, with its 95% interval from `low` to `high`.
    users : pandas.DataFrame
        A row for each user, with their `id`, their number of `words`, and their number of matches of each kind.
    spans : pandas.DataFrame
        A row for each match: `id`, `post`, `kind`, `start`, `end` and `text`. The text is `posts[post][start:end]` of
        the user `id`.
    """

    totals: pd.DataFrame
    users: pd.DataFrame = field(repr=False)
    spans: pd.DataFrame = field(repr=False)


def find(text: str) -> Iterator[tuple[str, int, int]]:
    """The kind, start and end of each match, in order and without overlap."""
    for match in PATTERN.finditer(text):
        yield str(match.lastgroup)[:-1], match.start(), match.end()


def audit(corpus: Source | Corpus) -> Audit:
    """Find label leakage and noise in a corpus.

    Leakage is text that gives a user's label away. Its three kinds are `direct` (a type, such as INFP), `trait` (a
    cognitive function, such as Fe) and `cross_theory` (a result in another theory, such as the enneagram). The three
    kinds of noise are `short` (a user with fewer than 100 words), `garbled` text and a `link`.

    Parameters
    ----------
    corpus : str, path, pandas.DataFrame or Corpus
        A file or table of users and their posts.

    Returns
    -------
    Audit
        Its `totals` has a row for each kind, with the share of users from 0 to 1. Its `users` has a row for each user,
        and its `spans` a row for each match.

    Raises
    ------
    InputError
        If the corpus cannot be read.

    See Also
    --------
    clean : Remove what the audit finds.

    Notes
    -----
    The kinds are those of Section 3.1.1 of the paper. The rules that find them are this study's.

    Examples
    --------
    >>> mbtilib.audit(pd.DataFrame({"text": ["As an INFP, my Fe shows."]})).spans["kind"].tolist()
    ['direct', 'trait']
    """
    corpus = read_corpus(corpus).need_text()
    rows = []
    for user, matches in _matches(corpus).items():
        rows += [(user, *match) for match in matches]
    spans = pd.DataFrame(rows, columns=["id", "post", "kind", "start", "end", "text"])
    users = spans.groupby(["id", "kind"]).size().unstack(fill_value=0)
    users = users.reindex(index=corpus.users.index, columns=list(KINDS), fill_value=0).rename_axis(columns=None)
    users.insert(0, "words", words_for_the_mark(corpus))
    users["short"] = (users["words"] < MIN_WORDS).astype(int)
    found = users[list(KINDS)]
    totals = pd.DataFrame({"matches": found.sum(), "users": (found > 0).sum(), "of": len(users)}).rename_axis("kind")
    return Audit(with_share(totals.reset_index(), "users", "of"), users.reset_index(), spans)


@remembered
def _matches(corpus: Corpus) -> pd.Series:
    """For each user, a list of matches: the post's position, the kind, the start, the end and the text."""
    found = []
    for posts in progress(corpus.users["posts"].tolist(), "Auditing users"):
        matches = []
        for at, post in enumerate(posts):
            matches += [(at, kind, start, end, post[start:end]) for kind, start, end in find(post)]
        found.append(matches)
    return pd.Series(found, dtype=object)
