"""Whether a file may be replaced. Whatever writes files calls `check_outputs` once, before it writes any of them.

There are two rules:

1. An input is never replaced.
2. A file whose name the user chose may be replaced. One whose name mbtilib chose, inside the user's folder, may be
   replaced only if mbtilib wrote it. The writer says how to tell, with `is_ours`. `has_header` and `first_bytes` help.

For tables whose files the user named:

    check_csv_outputs([out], inputs=[ratings])

For files that mbtilib names:

    check_outputs([folder / "scores.csv"], inputs=[corpus], is_ours=lambda path: has_header(path, COLUMNS))
"""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from mbtilib.caller import option
from mbtilib.errors import InputError
from mbtilib.sources.output import writing

_READ_FROM_A_FOLDER = ("predictions.csv", "splits.csv")
# Any ending of letters promises a format, but for these few. One such as `.v2` or `.2025` promises none.
_ANOTHER_FORMAT = re.compile(
    r"""
    \.
    (?! (csv|txt|dat|out|tmp|v\d+) $ )
    \d? [a-z] [a-z\d]*      # as in .xlsx, .7z and .h5
    """,
    re.IGNORECASE | re.VERBOSE,
)


def check_outputs(
    outputs: Iterable[Path | None], inputs: object, is_ours: Callable[[Path], bool] | None = None
) -> None:
    """Raise `InputError` if two outputs are one file, or if writing them would replace an input or a stranger's file.

    `outputs` may hold None, for one that was not asked for. `inputs` is the caller's arguments as they came: see
    `paths_among`. A run's folder, or its predictions, stands for the predictions and the partitions. `is_ours` is asked
    only about outputs that exist. Leave it out if the user named the files. A file that is locked or read-only is
    refused here too.
    """
    paths = [path for path in outputs if path is not None]
    _check_distinct(paths)
    read = _files_read(inputs)
    existing = {}
    for path in paths:
        # `new/../ratings.csv` leads nowhere until the writer has made the folder `new`, so we ask where it will lead.
        real = os.path.realpath(path)
        if os.path.exists(real):
            existing[path] = real
    for path, real in existing.items():
        if any(each.samefile(real) for each in read):
            raise InputError(f"{path} is also an input, and inputs are never overwritten. Choose another name.")
    for path, real in existing.items():
        if is_ours and not is_ours(path):
            raise InputError(
                f"{path} was not written by mbtilib, and would be replaced. "
                f"Move it, or choose another folder for {option('out')}."
            )
        if os.path.isfile(real):
            with writing(path):  # one locked file must not leave the results half old and half new
                os.close(os.open(real, os.O_WRONLY))


def _check_distinct(paths: Iterable[Path]) -> None:
    seen: dict[str, Path] = {}
    for path in paths:
        name = os.path.realpath(path).casefold()  # Windows and macOS ignore letter case
        if name in seen:
            raise InputError(f"Two outputs are both named {seen[name]}. Choose another name for one.")
        seen[name] = path


def _files_read(inputs: object) -> list[Path]:
    """The paths that the inputs name, and the files that are read along with a run's folder or its predictions."""
    named = paths_among(inputs)
    beside = []
    for path in named:
        folder = path.parent if path.name == "predictions.csv" else path
        beside += [folder / name for name in _READ_FROM_A_FOLDER]
    return named + paths_among(beside)


def check_csv_outputs(outputs: Sequence[Path | None], inputs: object) -> None:
    """`check_outputs` for tables whose files the user named. A name must not promise another format than CSV."""
    check_outputs(outputs, inputs)
    for path in outputs:
        if path is not None and _ANOTHER_FORMAT.fullmatch(path.suffix):
            raise InputError(
                f"Tables are written as CSV, so {path.name} would not be what its ending says. Name it "
                f"{path.name.partition('.')[0]}.csv, which spreadsheets and statistics programs can open."
            )


def paths_among(value: object) -> list[Path]:
    """The existing files and folders that a value names, at any depth of lists and dicts. All else is passed over."""
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple | set):
        return [path for each in value for path in paths_among(each)]
    if isinstance(value, str | os.PathLike) and os.path.exists(value):
        return [Path(value)]
    return []


def first_bytes(path: Path) -> str:
    """Enough of a file to recognise it by, or nothing if there is no such file."""
    if not path.is_file():
        return ""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(4096)


def has_header(path: Path, columns: Iterable[str]) -> bool:
    """Whether the file is a CSV table with just these columns."""
    return first_bytes(path).partition("\n")[0] == ",".join(columns)
