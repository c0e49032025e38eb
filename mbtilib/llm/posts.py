"""Which text a model is shown: a user's posts, whole or cut as in the paper, and the examples of few-shot."""

import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice

import pandas as pd

from mbtilib.errors import InputError, some, warn
from mbtilib.llm.prompts import TOKEN
from mbtilib.sources.corpus import Corpus
from mbtilib.text.counting import text_keys

POST_TOKENS = 80  # that the paper keeps of a post
SHORTEST_POST = 11  # characters that a post needs for the paper to keep it at all
EXAMPLES = 2
_KEPT = re.compile(rf"(?:\s*(?:{TOKEN.pattern})){{1,{POST_TOKENS}}}")
_MBTIBENCH_DIGEST = "68a7516fcda17add86f10365a101809f756f65dc1b8e61373bd928085923a9d9"  # of its posts


def is_mbtibench(corpus: Corpus) -> bool:
    """Whether the posts are just those of MbtiBench, from whichever file or table they were read."""
    posts = json.dumps(sorted(corpus.users["posts"]))
    return hashlib.sha256(posts.encode()).hexdigest() == _MBTIBENCH_DIGEST


def cut(posts: Sequence[str]) -> list[str]:
    """As in the release: very short posts are dropped, and only the start of the others is kept."""
    starts = (_KEPT.match(post) for post in posts if len(post) >= SHORTEST_POST)
    return [" ".join(start[0].split()) for start in starts if start]


def numbered(posts: Sequence[str]) -> str:
    return "\n".join(f"Post {number}: {post.strip()}" for number, post in enumerate(posts, 1))


def shuffled(ids: Iterable[str]) -> list[str]:
    """An order that depends on the ids alone. The release is sorted by type, so its first users are no sample."""
    return sorted(ids, key=lambda name: hashlib.sha256(name.encode()).digest())


class ShownPosts:
    """A corpus as a model sees it. `texts` has the numbered posts of each user who has any, in shuffled order."""

    def __init__(self, corpus: Corpus, *, cut_posts: bool) -> None:
        self._whole = corpus
        self._shown = corpus.with_posts([cut(posts) for posts in corpus.users["posts"]]) if cut_posts else corpus
        texts = self._shown.users["posts"].map(numbered)
        is_blank = texts == ""
        post = f"post of more than {SHORTEST_POST - 1} characters" if cut_posts else "text"
        if is_blank.all():
            raise InputError(f"No user in {corpus.name} has any {post}.")
        if is_blank.any():
            warn(f"Users with no {post} are left out: {some(texts.index[is_blank])}.")
        self.texts = texts[shuffled(texts.index[~is_blank])]

    def examples(self, users: pd.Index, labels: pd.Series, trait: str) -> dict[str, list[tuple[str, float]]]:
        """For each user, the posts and labels of two others, from the same source if it has them.

        An example is never a copy of the user's own text, either as it was written or as it is shown.
        """
        columns = {
            "text": self.texts,
            "label": labels,
            "source": self._whole.sources,
            "whole_key": text_keys(self._whole),
            "shown_key": text_keys(self._shown),
        }
        everyone = pd.DataFrame(columns).loc[self.texts.index]
        pool = everyone.dropna().drop_duplicates("text")
        of_any_source = list(pool.itertuples())
        of_source = {source: list(part.itertuples()) for source, part in pool.groupby("source")}
        found = {}
        for user in everyone.loc[users].itertuples():
            elsewhere = (other for other in of_any_source if other.source != user.source)
            strangers = (
                (other.text, other.label)
                for other in chain(of_source.get(user.source, ()), elsewhere)
                if other.whole_key != user.whole_key and other.shown_key != user.shown_key
            )
            found[user.Index] = list(islice(strangers, EXAMPLES))
        if lacking := [user for user, examples in found.items() if not examples]:
            raise InputError(
                f"Few-shot needs other users who are labelled for {trait} and whose text is no copy of the rated "
                f"user's. {self._whole.name} has none for {some(lacking)}."
            )
        if with_one := [user for user, examples in found.items() if len(examples) < EXAMPLES]:
            warn(f"Few-shot has only one other text labelled for {trait} to show with {some(with_one)}.")
        return found
