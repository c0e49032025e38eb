"""Replacing names, places, handles and addresses with markers such as NAME1, as Chin and Wright ask."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from mbtilib.sources.corpus import Corpus
from mbtilib.text import pretrained
from mbtilib.text.rules import PERSONAL

Span = tuple[int, int, str]  # start, end, kind
Recogniser = Callable[[list[str]], Iterable[list[Span]]]

_KINDS = {"PER": "NAME", "LOC": "PLACE", "ORG": "ORG"}
_MARKER = re.compile(r"\b(NAME|PLACE|ORG|EMAIL|HANDLE|ADDRESS|PHONE)(\d{1,9})\b")
_WORD = re.compile(r"\w+")


def anonymized(corpus: Corpus, recognise: Recogniser = pretrained.named_entities) -> Corpus:
    """The corpus with markers in its posts. The same text, in any case, gets the same marker throughout.

    Ids and other columns are kept as they are.
    """
    everything = [post for posts in corpus.users["posts"] for post in posts]
    entities = iter(recognise(everything))
    markers = _Markers(everything)
    users = []
    for posts in corpus.users["posts"]:
        recognised = [_of_our_kinds(next(entities)) for _ in posts]
        # The model may know a name in one sentence and miss it in the next, so a user's names are sought again.
        names = _names(posts, recognised)
        replaced = []
        for post, spans in zip(posts, recognised, strict=True):
            by_form = [(match.start(), match.end(), str(match.lastgroup)) for match in PERSONAL.finditer(post)]
            by_name = [(word.start(), word.end(), names[word[0]]) for word in _WORD.finditer(post) if word[0] in names]
            replaced.append(markers.replace(post, by_form + spans + by_name))
        users.append(replaced)
    return corpus.with_posts(users)


class _Markers:
    """Gives each text its marker. New markers do not reuse the numbers of any that the posts hold already."""

    def __init__(self, posts: Iterable[str]) -> None:
        self._of_text: dict[str, str] = {}
        self._highest = Counter[str]()  # the number of each kind's last marker
        for post in posts:
            for kind, number in _MARKER.findall(post):
                self._highest[kind] = max(self._highest[kind], int(number))

    def replace(self, post: str, spans: list[Span]) -> str:
        parts = []
        done = 0
        for start, end, kind in _merged(spans):
            parts += [post[done:start], self._marker(post[start:end], kind)]
            done = end
        return "".join(parts) + post[done:]

    def _marker(self, text: str, kind: str) -> str:
        key = text.casefold()
        if key in self._of_text:
            return self._of_text[key]
        if _MARKER.fullmatch(text):
            self._of_text[key] = text
        else:
            self._highest[kind] += 1
            self._of_text[key] = f"{kind}{self._highest[kind]}"
        return self._of_text[key]


def _of_our_kinds(entities: list[Span]) -> list[Span]:
    """The entities that get a marker, under the marker's name for their kind."""
    return [(start, end, _KINDS[kind]) for start, end, kind in entities if kind in _KINDS]


def _names(posts: list[str], recognised: list[list[Span]]) -> dict[str, str]:
    """The capitalised words to seek again, with their kinds: each word of a person's name, and names of one word."""
    names = {}
    for post, spans in zip(posts, recognised, strict=True):
        for start, end, kind in spans:
            entity = post[start:end]
            for word in _WORD.findall(entity):
                looks_like_a_name = len(word) > 2 and word.istitle() and word != "The"
                if looks_like_a_name and (kind == "NAME" or word == entity):
                    names[word] = kind
    return names


def _merged(spans: list[Span]) -> list[Span]:
    """Overlapping spans as one, of the kind of the one that starts first."""
    merged: list[Span] = []
    for start, end, kind in sorted(spans, key=lambda span: span[0]):
        if merged and start < merged[-1][1]:
            last_start, last_end, last_kind = merged[-1]
            merged[-1] = last_start, max(end, last_end), last_kind
        else:
            merged.append((start, end, kind))
    return merged
