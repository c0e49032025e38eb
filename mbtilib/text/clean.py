"""Removing leakage and noise from a corpus, and accounting for everything removed."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import pandas as pd

from mbtilib.caller import option, progress
from mbtilib.errors import InputError, warn
from mbtilib.sources.corpus import Corpus, path_of, read_corpus
from mbtilib.sources.output import write_csv, write_text
from mbtilib.sources.ownership import check_outputs, has_header
from mbtilib.sources.tables import Source
from mbtilib.text.anonymize import anonymized
from mbtilib.text.audit import find
from mbtilib.text.counting import words_for_the_mark
from mbtilib.text.markup import untagged
from mbtilib.text.rules import LEAKAGE, MIN_WORDS

_DROPPED = ["id", "post", "reason", "text"]
_NOT_PUNCTUATION = re.compile(r"[^\s!-/:-@]")
_SENTENCE_END = re.compile(
    r"""
    (?<!\b[DM]r) (?<!\bMrs) (?<!\bvs) (?<!\be\.g) (?<!\bi\.e)   # not after an abbreviation
    (?<![.!?…]) [.!?…]++                                        # a whole run of stops
    ["'”’)]*+ \s+                                               # any closing marks, and a space
    | \n\s*                                                     # or else the end of a line
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class Cleaned:
    """A corpus after `clean`, and what was removed from it.

    Attributes
    ----------
    corpus : Corpus
        The users who are left, with their cleaned posts.
    dropped : pandas.DataFrame
        A row for each sentence, link, piece of garbled text and user that was removed: `id`, `post`, `reason` and
        `text`.
    """

    corpus: Corpus = field(repr=False)
    dropped: pd.DataFrame


def clean(
    corpus: Source | Corpus, out: str | Path | None = None, *, anonymize: bool = False, min_words: int = MIN_WORDS
) -> Cleaned:
    """Drop sentences that leak a label, links and garbled text, and then users who have too few words left.

    Parameters
    ----------
    corpus : str, path, pandas.DataFrame or Corpus
        A file or table of users and their posts.
    out : str or path, optional
        A file `NAME.jsonl` to write the cleaned corpus to, as JSON Lines. What was dropped is listed beside it, in
        `NAME.dropped.csv`.
    anonymize : bool, default False
        Whether to replace names, places and the like with markers such as NAME1, and to keep all text out of the list
        of what was dropped. This needs the `ml` extra.
    min_words : int, default 100
        The fewest words that a user may be left with.

    Returns
    -------
    Cleaned
        Its `corpus` is the cleaned corpus, and its `dropped` table has a row for each removal.

    Raises
    ------
    InputError
        If the corpus cannot be read, `out` does not end in `.jsonl`, writing would replace the input or a list that
        mbtilib did not write, no user is left to write, or the model for `anonymize` cannot be loaded.

    Warns
    -----
    DataWarning
        If no user is left, and there is no `out`.

    See Also
    --------
    audit : Find leakage and noise, and remove nothing.

    Notes
    -----
    This follows Section 3.2 of the paper, where the cleaning was done by hand.

    Examples
    --------
    >>> corpus = pd.DataFrame({"text": ["I am an INFP. The cat is asleep."]})
    >>> mbtilib.clean(corpus, min_words=3).corpus.texts.tolist()
    ['The cat is asleep.']
    """
    if out is not None:
        out = Path(out)
        check_outputs([out, dropped_path(out)], path_of(corpus), lambda path: path == out or has_header(path, _DROPPED))
        if out.suffix.lower() != ".jsonl":
            raise InputError(f"The cleaned corpus is JSON Lines, so its name must end in .jsonl, unlike {out.name}.")
    corpus = read_corpus(corpus).need_text()
    kept = []
    rows: list[tuple] = []
    for user, posts in progress(list(corpus.users["posts"].items()), "Cleaning users"):
        left = []
        for at, post in enumerate(posts):
            text, removed = clean_post(post)
            if text:
                left.append(text)
            rows += [(user, at, reason, piece) for reason, piece in removed]
        kept.append(left)
    corpus = corpus.with_posts(kept)
    words = words_for_the_mark(corpus)
    rows += [(user, None, "short", f"{n} words left") for user, n in words[words < min_words].items()]
    dropped = pd.DataFrame(rows, columns=_DROPPED).astype({"post": "Int64"})
    corpus = corpus.subset(words.index[words >= min_words])
    if corpus.users.empty:
        nobody_is_left = f"No user has {min_words} words left after cleaning. Lower {option('min_words')} to keep some."
        if out is not None:
            raise InputError(f"{nobody_is_left} Nothing was written.")
        warn(nobody_is_left)
    elif anonymize:
        corpus = anonymized(corpus)
    if anonymize:
        dropped["text"] = dropped["text"].where(dropped["reason"] == "short", "")
    if out is not None:
        write_csv(dropped_path(out), dropped)
        write_text(out, corpus.to_jsonl())
    return Cleaned(corpus, dropped)


def dropped_path(out: Path) -> Path:
    return out.parent / f"{out.stem}.dropped.csv"


def sentences(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence. Together they cover the text."""
    ends = {match.end() for match in _SENTENCE_END.finditer(untagged(text))}
    return pairwise(sorted(ends | {0, len(text)}))


def clean_post(text: str) -> tuple[str, list[tuple[str, str]]]:
    """The cleaned text, and the reason and text of each removal."""
    removed = []
    for _ in range(5):  # a removal can join two pieces into a new match, as in `IN\ufffdFP`
        matches = list(find(text))
        if not matches:
            break
        text, removals = _without(text, matches)
        removed += removals
        text = re.sub("  +", " ", text).strip()
        if not _NOT_PUNCTUATION.search(untagged(text)):
            text = ""
    return text, removed


def _without(text: str, matches: list[tuple[str, int, int]]) -> tuple[str, list[tuple[str, str]]]:
    """The text without its noise and without each sentence that leaks, and the reason and text of each removal."""
    waiting = deque(matches)
    kept = []
    removed = []
    done = 0  # the text up to here has been kept or removed; a match may reach past the end of its sentence
    for first, last in sentences(text):
        inside = []
        while waiting and waiting[0][1] < last:
            inside.append(waiting.popleft())
        leaks = [kind for kind, _, _ in inside if kind in LEAKAGE]
        if leaks:
            removed.append((leaks[0], text[max(first, done) : last].strip()))
            _, _, end = inside[-1]
            done = max(last, end)
            continue
        for kind, start, end in inside:
            kept.append(text[done:start])
            neighbours = text[start - 1 : start] + text[end : end + 1]
            if kind == "link" and neighbours.isalnum():  # as in `see[url]this`
                kept.append(" ")
            removed.append((kind, text[start:end]))
            done = end
        kept.append(text[done:last])
        done = max(done, last)
    return "".join(kept), removed


def summary(dropped: pd.DataFrame) -> pd.DataFrame:
    """Removals, and the users whom they touch, by reason."""
    return dropped.groupby("reason", as_index=False).agg(removals=("id", "size"), users=("id", "nunique"))
