"""The audit's speed, and the cleaning's agreement with the MbtiBench authors' own.

    python benchmarks/audit.py RAW_CORPUS BEFORE_CLEANING

BEFORE_CLEANING holds MbtiBench users, by their ids there, with their text as it was before the authors cleaned it.
"""

import re
import sys
import time
from difflib import SequenceMatcher
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from mbtilib import audit
from mbtilib.sources.corpus import read_corpus
from mbtilib.text.audit import find
from mbtilib.text.clean import sentences
from mbtilib.text.rules import LEAKAGE


def by_sentence(before: Path) -> pd.DataFrame:
    """For each sentence: whether the authors took a word out of it, found by aligning the words, and what we flag."""
    after = read_corpus().texts
    rows = []
    for user, posts in read_corpus(before).users["posts"].items():
        parts = []
        for post in posts:
            parts += [post[start:end] for start, end in sentences(post)]
        edited = _edited(parts, after[user])
        for at, part in enumerate(parts):
            if not _words(part):
                continue
            kinds = {kind for kind, _, _ in find(part)}
            rows.append((user, at in edited, bool(kinds), bool(kinds & set(LEAKAGE)), part))
    return pd.DataFrame(rows, columns=["user", "edited", "flagged", "leak", "text"])


def _edited(parts: list[str], cleaned: str) -> set[int]:
    """The positions of the sentences that lost or changed a word. A change of spacing alone is none."""
    words = []
    sentence_of = []
    for at, part in enumerate(parts):
        for word in _words(part):
            words.append(word)
            sentence_of.append(at)
    left = _words(cleaned)
    edited = set()
    for _, start, end, left_start, left_end in SequenceMatcher(None, words, left, autojunk=False).get_opcodes():
        if "".join(words[start:end]) != "".join(left[left_start:left_end]):
            edited.update(sentence_of[start:end])
    return edited


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", text.lower())


def timed(path: Path) -> str:
    start = time.perf_counter()
    audit(path)
    return f"{path.stat().st_size / 1e6:.1f} MB in {time.perf_counter() - start:.1f} s"


if __name__ == "__main__":
    raw, before = map(Path, sys.argv[1:])
    table = by_sentence(before)
    both = (table["edited"] & table["flagged"]).sum()
    print(f"{table['user'].nunique()} users, {len(table):,} sentences, {table['edited'].sum()} edited by the authors")
    print(
        f"{table['flagged'].sum()} flagged; precision {both / table['flagged'].sum():.3f}, recall "
        f"{both / table['edited'].sum():.3f}"
    )
    print(timed(raw))
    with TemporaryDirectory() as folder:
        header, rows = raw.read_bytes().split(b"\n", 1)
        tenfold = Path(folder, raw.name)
        tenfold.write_bytes(header + b"\n" + rows * 10)
        print(timed(tenfold))
