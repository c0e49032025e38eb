"""The run store: every raw reply, kept in SQLite as it arrives.

A reply's key is the hash of the endpoint, the request and the repeat number, so changed settings never meet an old
reply. Messages are stored once each, since a dialogue sends its history with every turn. The journal is the
rollback kind, because WAL fails on the network file systems of clusters.
"""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from mbtilib.caller import option
from mbtilib.errors import InputError
from mbtilib.sources.output import locked
from mbtilib.sources.predictions import STORE

FORMAT = 1  # SQLite's user_version. A change to the tables or to `request_key` needs a new number and a migration.
_SCHEMA = f"""
BEGIN;
CREATE TABLE runs (started TEXT DEFAULT CURRENT_TIMESTAMP, settings TEXT NOT NULL);
CREATE TABLE messages (hash TEXT PRIMARY KEY, role TEXT NOT NULL, content TEXT NOT NULL);
CREATE TABLE replies (
    key TEXT PRIMARY KEY, about TEXT NOT NULL, request TEXT NOT NULL, response TEXT NOT NULL,
    received TEXT DEFAULT CURRENT_TIMESTAMP
);
CREATE TABLE failures (
    key TEXT NOT NULL, about TEXT NOT NULL, status TEXT NOT NULL, detail TEXT NOT NULL,
    received TEXT DEFAULT CURRENT_TIMESTAMP
);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


def request_key(endpoint: str, request: Mapping[str, Any], repeat: int) -> str:
    return _hash([endpoint, request, repeat])


class Store:
    """`about` says which item, trait and turn a request was for. What is put is safe once `commit` has been called."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self.keys = {key for (key,) in connection.execute("SELECT key FROM replies")}

    def get(self, key: str) -> str:
        return self._db.execute("SELECT response FROM replies WHERE key = ?", [key]).fetchone()[0]

    def put(self, key: str, about: Mapping[str, Any], request: Mapping[str, Any], response: str) -> None:
        messages = [(_hash(each), each["role"], each["content"]) for each in request["messages"]]
        hashes = [digest for digest, _, _ in messages]
        row = key, json.dumps(about), json.dumps({**request, "messages": hashes}), response
        self._db.executemany("INSERT OR IGNORE INTO messages VALUES (?, ?, ?)", messages)
        self._db.execute("INSERT OR REPLACE INTO replies (key, about, request, response) VALUES (?, ?, ?, ?)", row)
        self.keys.add(key)

    def put_failure(self, key: str, about: Mapping[str, Any], status: str, detail: str) -> None:
        """For the record only: a failure is never read back, so the next run asks again."""
        row = key, json.dumps(about), status, detail
        self._db.execute("INSERT INTO failures (key, about, status, detail) VALUES (?, ?, ?, ?)", row)

    def put_settings(self, settings: Mapping[str, Any]) -> None:
        with self._db:
            self._db.execute("INSERT INTO runs (settings) VALUES (?)", [json.dumps(settings)])

    def last_settings(self) -> dict[str, Any]:
        row = self._db.execute("SELECT settings FROM runs ORDER BY rowid DESC").fetchone()
        return json.loads(row[0]) if row else {}

    def commit(self) -> None:
        self._db.commit()


@contextmanager
def open_store(folder: Path) -> Iterator[Store]:
    """The folder's store, for this process alone."""
    path = folder / STORE
    try:
        with locked(folder), closing(sqlite3.connect(path, 30, check_same_thread=False)) as db:
            (found,) = db.execute("PRAGMA user_version").fetchone()
            if found > FORMAT:
                raise InputError(f"{path} has format {found}, and this mbtilib reads up to {FORMAT}. Upgrade mbtilib.")
            if not found and db.execute("SELECT 1 FROM sqlite_master").fetchone():
                raise InputError(f"{path} is not a run store of mbtilib. Choose another {option('out')}.")
            db.executescript("PRAGMA journal_mode = TRUNCATE;")
            if not found:
                db.executescript(_SCHEMA)
            try:
                yield Store(db)
            finally:
                db.commit()
    except sqlite3.DatabaseError as error:
        raise InputError(f"Could not use {path}: {error}. Check the disk, or choose another {option('out')}.") from None


def _hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
