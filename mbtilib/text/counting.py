"""Counting words, n-grams and style categories. A user's counts depend on that user's text alone."""

import re
import tomllib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache, wraps
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd

from mbtilib.errors import InputError
from mbtilib.sources.corpus import Corpus
from mbtilib.text.markup import untagged

STYLE = tomllib.loads(Path(__file__).with_name("style.toml").read_text(encoding="utf-8"))
MAX_CHARACTERS = 200_000_000
Counted = TypeVar("Counted")
_WORD = re.compile(r"\w+(?:'\w+)*")
UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]")  # kana and Chinese characters
_ENTRY_OF_WORDS = re.compile(r"['’]?\w(.*[\w'’])?\*?")  # a dictionary's entry that begins and ends as a word does


def split_words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", untagged(text)).casefold().replace("’", "'"))


def ngrams(posts: Sequence[str], sizes: Sequence[int]) -> Iterator[str]:
    """Runs of words. None reaches from one post into the next."""
    for tokens in map(split_words, posts):
        for size in sizes:
            shifted = [tokens[at:] for at in range(size)]
            yield from map(" ".join, zip(*shifted, strict=False))


def word_counts(corpus: Corpus, split: Callable[[str], list[str]] = str.split) -> pd.Series:
    """Each user's number of words.

    By default a word is whatever stands between spaces or tags, so that anyone can check the audit's mark of 100 words.
    A rate must instead be out of the words that its entries were matched with, those of `split_words`: there,
    `well-known` is two words and `:)` is none.
    """

    def count(posts: Sequence[str]) -> int:
        return sum(len(split(untagged(post))) for post in posts)

    return corpus.users["posts"].map(count).rename("words")


def words_for_the_mark(corpus: Corpus) -> pd.Series:
    """Each user's number of words, for the mark of 100.

    Chinese and Japanese are written without spaces, so two of their characters count as a word if that gives more.
    """
    in_characters = corpus.texts.map(lambda text: len(UNSPACED.findall(text)) // 2)
    return word_counts(corpus).clip(lower=in_characters)


def remembered(count: Callable[[Corpus], Counted]) -> Callable[[Corpus], Counted]:
    """Keep the result for the last posts seen, which a notebook asks for many times. Callers must not change it."""

    @lru_cache(maxsize=1)
    def of_posts(posts: tuple[tuple[str, ...], ...]) -> Counted:
        users = pd.DataFrame({"posts": map(list, posts)})
        return count(Corpus("", users, users[[]]))

    @wraps(count)
    def of_corpus(corpus: Corpus) -> Counted:
        found = of_posts(tuple(map(tuple, corpus.users["posts"])))
        return found.set_axis(corpus.users.index) if isinstance(found, pd.Series | pd.DataFrame) else found

    return of_corpus


@remembered
def lengths(corpus: Corpus) -> pd.Series:
    """What each user's counts are divided by to give rates. It is never 0."""
    return word_counts(corpus, split_words).clip(lower=1)


@remembered
def style(corpus: Corpus) -> pd.DataFrame:
    """The categories and marks of `style.toml`, per 100 words."""
    rates = categories(corpus, {name: listed.split(", ") for name, listed in STYLE["words"].items()})
    texts = [untagged(text) for text in corpus.texts]
    per_100 = 100 / lengths(corpus)
    marks = {}
    for name, pattern in STYLE["marks"].items():
        compiled = re.compile(pattern)
        marks[name] = per_100 * [len(compiled.findall(text)) for text in texts]
    return rates.assign(**marks)


def categories(corpus: Corpus, dictionary: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """Matches per 100 words. As in LIWC, a word's own entry comes before any stem, and a long stem before a short.

    A phrase counts in addition to its words. An entry with no word in it, such as `:)`, is counted as typed.
    """
    words, signs = _columns_by_entry(dictionary)
    stem_sizes = sorted({len(key) - 1 for key in words if key.endswith("*")}, reverse=True)
    openers = {key.split()[0] for key in words if " " in key}
    longest = max((key.count(" ") + 1 for key in words), default=1)

    @cache
    def columns_of(gram: str) -> Iterable[int]:
        if gram in words:
            return words[gram]
        last_word_start = gram.rfind(" ") + 1
        for size in stem_sizes:
            stem = gram[:size] + "*"
            if last_word_start < size <= len(gram) and stem in words:
                return words[stem]
        return ()

    rows = []
    for posts in corpus.users["posts"]:
        row = [0] * len(dictionary)
        for gram, count in _words_and_phrases(posts, openers, longest).items():
            for column in columns_of(gram):
                row[column] += count
        text = untagged("\n".join(posts))
        for sign, columns in signs.items():
            count = _count_sign(sign, text)
            for column in columns:
                row[column] += count
        rows.append(row)
    return pd.DataFrame(rows, corpus.users.index, list(dictionary)).mul(100 / lengths(corpus), axis=0)


def _columns_by_entry(dictionary: Mapping[str, Sequence[str]]) -> tuple[dict[str, set[int]], dict[str, set[int]]]:
    """The positions of each entry's categories: for words, stems and phrases, and for signs such as `:)`."""
    words = defaultdict(set)
    signs = defaultdict(set)
    for column, entries in enumerate(dictionary.values()):
        for entry in entries:
            if _ENTRY_OF_WORDS.fullmatch(entry):
                phrase = " ".join(split_words(entry))
                key = f"{phrase}*" if entry.endswith("*") else phrase
                words[key].add(column)
            else:
                signs[entry].add(column)
    return words, signs


def _words_and_phrases(posts: Sequence[str], openers: set[str], longest: int) -> Counter[str]:
    """How often the posts hold each word, and each run of up to `longest` words that begins with an opener."""
    grams = Counter[str]()
    for tokens in map(split_words, posts):
        grams.update(tokens)
        for start, token in enumerate(tokens):
            if token in openers:
                run = tokens[start : start + longest]
                grams.update(" ".join(run[:size]) for size in range(2, len(run) + 1))
    return grams


def _count_sign(sign: str, text: str) -> int:
    """An entry that starts or ends with a mark is matched as written. One like `ex-*` must start a word."""
    if not re.match(r"\w", sign):
        return text.count(sign)
    return len(re.findall(rf"(?<!\w){re.escape(sign.removesuffix('*'))}", text, re.IGNORECASE))


def guide_signs(names: Sequence[str], first: str, second: str) -> np.ndarray:
    """+1 for each style feature that the rating guide links to the second pole, and -1 for the first."""
    signs = {pole: np.isin(names, STYLE["guide"][pole]["signs"]).astype(float) for pole in (first, second)}
    return signs[second] - signs[first]


@remembered
def text_keys(corpus: Corpus) -> pd.Series:
    """Equal for users with the same posts, whatever their order, case, spacing and punctuation."""
    return corpus.users["posts"].map(_text_key)


def _text_key(posts: Sequence[str]) -> str:
    plain = {" ".join(split_words(post)) or post.strip() for post in posts}  # a post with no word stands as typed
    return "\n".join(sorted(plain))


def check_size(corpus: Corpus) -> None:
    characters = sum(sum(map(len, posts)) for posts in corpus.users["posts"])
    if characters > MAX_CHARACTERS:
        raise InputError(f"{corpus.name} has more than the limit of {MAX_CHARACTERS:,} characters. Take a sample.")
