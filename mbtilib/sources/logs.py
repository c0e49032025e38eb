"""The authors' SQLite logs, as tables of raw replies. Reading an answer out of a reply is `llm.answers`' job."""

import re
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import pandas as pd

from mbtilib.traits import DIMENSIONS

DREADDIT_LOGS = "downstream/results-reproduce/Dreaddit"


def rating_replies(paths: Iterable[Path]) -> pd.DataFrame:
    """Replies from logs named `round-N/LABELS--MODEL--METHOD.db`, which have a table for each dimension."""
    parts = []
    for path in sorted(paths):
        labels, model, method = path.stem.split("--")
        for trait in DIMENSIONS:
            rows = _query(path, f"SELECT CAST(id AS TEXT) item, response reply FROM {trait.replace('/', '')}")
            parts.append(rows.assign(model=model, method=method, labels=labels, trait=trait, repeat=_round(path)))
    return pd.concat(parts, ignore_index=True)


def profile_replies(release: Path) -> pd.DataFrame:
    """The replies of three models that rated the writers of the 300 Dreaddit posts."""
    return rating_replies((release / DREADDIT_LOGS).glob("round-0/*.db"))


def stress_replies(release: Path) -> pd.DataFrame:
    """The 9,000 stress replies, each with the share of the first letter that its prompt showed on each dimension."""
    parts = []
    for path in sorted((release / DREADDIT_LOGS).glob("round-*/downstream--*.db")):
        rows = _query(path, "SELECT CAST(id AS TEXT) item, messages, response reply, label truth FROM dreaddit")
        # `messages` ends with the reply, which often repeats the profile. The prompt's own lines come first.
        with_shares = rows["messages"].map(_around_the_percentages)
        for trait, each in DIMENSIONS.items():
            line = rf"([\d.]+)% {each.first_word}, [\d.]+% {each.second_word}"
            rows[trait] = with_shares.str.extract(line, expand=False).astype(float) / 100
        condition = path.stem.split("--")[1].lower()
        parts.append(rows.drop(columns="messages").assign(condition=condition, round=_round(path)))
    return pd.concat(parts, ignore_index=True)


def _around_the_percentages(text: str) -> str:
    """The part of a long text that can hold a profile, so that only this need be searched."""
    start = max(text.find("%") - 20, 0)
    end = text.rfind("%") + 20
    return text[start:end]


def _round(path: Path) -> int:
    return int(re.sub(r"\D", "", path.parent.name))


def _query(path: Path, sql: str) -> pd.DataFrame:
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as log:
        return pd.read_sql_query(f"{sql} ORDER BY id", log)
