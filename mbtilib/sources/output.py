"""Writing files, whole or not at all."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

from mbtilib.caller import option
from mbtilib.errors import InputError

if TYPE_CHECKING:  # `mbtilib --help` imports this module, and should not wait for pandas
    import pandas as pd

# What a spreadsheet would run as a formula. A plain negative number is not one.
FORMULA = r"'*(?:[=+@\t\r]|-(?!\d+\.?\d*(?:e-?\d+)?$))"
_AT_START = re.compile(f"^(?={FORMULA})")
_FILE_ENDING = re.compile(r"(?i)\.([ct]sv|txt|xls\w?|ods|jsonl?|parquet|html?|tex|pdf|png|svg|docx?|zip|gz)")


@contextmanager
def writing(path: Path, setting: str = "") -> Iterator[None]:
    """Report a refusal of the system, such as a read-only folder or a file that Excel has open, under this name.

    `setting` is what chose the place, if it is no argument of the caller's.
    """
    try:
        yield
    except OSError as error:
        setting = setting or f"{option('out')} or whichever setting named it"
        raise InputError(
            f"Could not write {path}: {error.strerror or error}. Close it if another program has it open, or else "
            f"choose another place with {setting}."
        ) from None


@contextmanager
def replacing(path: Path, setting: str = "") -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` if the block succeeds."""
    scratch = path.parent / f".{uuid4().hex}{path.suffix}"
    with writing(path, setting):
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is a folder or a device. Give the name of a file to write.")
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            os.replace(scratch, path)
        finally:
            scratch.unlink(missing_ok=True)


def check_folder(folder: Path) -> None:
    """Refuse a file as the folder for results, and also a new folder with a file's name, such as `labels.xlsx`."""
    if os.path.isfile(folder) or (_FILE_ENDING.fullmatch(folder.suffix) and not os.path.isdir(folder)):
        raise InputError(
            f"{folder} is a file's name, and there are several results. Give a folder for {option('out')}."
        )


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make the folder if need be, and keep other runs out of it during the block."""
    from filelock import FileLock, Timeout  # slow to import, and only runs need it

    check_folder(folder)
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(folder / ".lock", timeout=0).acquire()
        except Timeout:
            raise InputError(
                f"Another run is writing to {folder}. Wait for it, or choose another folder for {option('out')}."
            ) from None
    with lock:
        yield


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def to_csv(table: "pd.DataFrame", float_format: str | None = None) -> str:
    """CSV in which text stays text: a cell that looks like a formula gets a `'`, which `read_table` takes off."""

    def guard(cell: object) -> object:
        return _AT_START.sub("'", cell) if isinstance(cell, str) else cell

    guarded = table.copy()
    for name in table.select_dtypes(exclude=["number", "bool"]):
        guarded[name] = table[name].map(guard)
    return guarded.rename(columns=guard).to_csv(index=False, lineterminator="\n", float_format=float_format)


def write_csv(path: Path, table: "pd.DataFrame", float_format: str | None = None) -> None:
    write_text(path, to_csv(table, float_format))


def slug(name: str) -> str:
    """A file name for a name that may hold a user's trait."""
    plain = re.sub(r"[^a-z0-9]+", "-", name.lower().replace("/", "")).strip("-")[:80]
    is_plain = re.fullmatch(r"[A-Za-z0-9/ _-]{1,80}", name)
    return plain if is_plain else f"{plain}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"
