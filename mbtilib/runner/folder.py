"""A folder of results: which of its files runs wrote, and replacing those with new ones, all or none."""

import json
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from mbtilib.caller import option
from mbtilib.errors import InputError
from mbtilib.sources.output import locked, writing
from mbtilib.sources.ownership import check_outputs, first_bytes
from mbtilib.study.exhibits.parameters import OWN_DATA

SCRATCH = ".running-"
FAILED = "failed.ipynb"
PAPER_MARK = "% Every figure and table of an mbtilib run."
# The report's files, and what each holds near its start.
_REPORT = {
    "index.html": "<title>MbtiBench, recomputed<",
    "claims.html": "<title>Every claim<",
    "glossary.html": "<title>Glossary · mbtilib<",
    "claims.csv": "id,source,paper,recomputed,status,",
    "observations.csv": "id,section,found\n",
    "gallery.csv": "exhibit,subject,files,",
    "paper.tex": PAPER_MARK,
}
_OWN_INDEX = "<title>Your data · mbtilib<"  # in place of the above, if the report holds only a user's own data
FILES = (*_REPORT, FAILED)
# How a section's record begins, and what the report needs of it, of each of its exhibits and of each of its claims.
_RECORD_MARK = '{\n "section":'
_RECORD_KEYS = {"verdict", "release", "parameters", "changed", "widths", "observations", "claims", "exhibits"}
_EXHIBIT_KEYS = {"kind", "title", "paper", "files"}
_CLAIM_KEYS = {"id", "source", "status", "headline", "kind", "weight"}


def section_of(notebook: Path) -> str:
    return re.sub(r"^\d+-", "", notebook.stem)


def is_own(section: str) -> bool:
    """Whether a section is about a user's own data, and not about the paper."""
    return section.startswith(OWN_DATA)


def read_records(folder: Path) -> dict[str, dict]:
    """The sections' records. Other JSON in `records/` is someone else's."""
    records = {}
    for path in folder.glob("records/*.json"):
        if not first_bytes(path).startswith(_RECORD_MARK):
            continue
        record = _read_record(path)
        if record is None:
            raise InputError(
                f"{path} is damaged, or comes from another version of mbtilib. "
                f"Move {folder} away, or choose another folder for {option('out')}."
            )
        records[path.stem] = record
    return records


def _read_record(path: Path) -> dict | None:
    """The record, or None if it lacks something that the report needs."""
    try:
        record = json.loads(path.read_text(encoding="utf-8"))
        is_whole = (
            _RECORD_KEYS.issubset(record)
            and all(_EXHIBIT_KEYS.issubset(exhibit) for exhibit in record["exhibits"])
            and all(_CLAIM_KEYS.issubset(claim) for claim in record["claims"])
        )
    except (ValueError, TypeError):
        return None
    return {"skipped": []} | record if is_whole else None  # the records of earlier versions list no skipped parts


def saved_files(exhibits: Iterable[Mapping]) -> list[str]:
    """The files of some exhibits, each once."""
    names = []
    for exhibit in exhibits:
        names += exhibit["files"]
    return list(dict.fromkeys(names))


def owners(records: Mapping[str, dict]) -> dict[str, list[str]]:
    """Each saved file, and the sections that list it."""
    found: dict[str, list[str]] = {}
    for section, record in records.items():
        for name in saved_files(record["exhibits"]):
            found.setdefault(name, []).append(section)
    return found


def written(folder: Path) -> set[str]:
    """The files of this folder that runs wrote, as far as they can be told."""
    records = read_records(folder)
    names = set(owners(records))
    names |= {f"records/{section}.json" for section in records}
    names |= {name for name, mark in _REPORT.items() if mark in first_bytes(folder / name)}
    if _OWN_INDEX in first_bytes(folder / "index.html"):
        names.add("index.html")
    for path in [*folder.glob("notebooks/*.ipynb"), *folder.glob(FAILED)]:
        if b"injected-parameters" in path.read_bytes():
            names.add(path.relative_to(folder).as_posix())
            if path.name != FAILED:
                names.add(f"notebooks/{path.stem}.html")
    return names


def check(folder: Path, names: Iterable[str], inputs: object, ours: set[str]) -> None:
    """Refuse if any of these files is among the inputs, or exists and is not among `ours`."""
    paths = {folder / name: name for name in names}
    check_outputs(paths, inputs, lambda path: paths[path] in ours)


@contextmanager
def staging(out: Path) -> Iterator[Path]:
    """Keep other runs out of `out`, and yield a scratch folder in it. Those that killed runs left are removed."""
    with locked(out):
        for leftover in out.glob(f"{SCRATCH}*/"):
            shutil.rmtree(leftover, ignore_errors=True)
        with writing(out):
            scratch = TemporaryDirectory(dir=out, prefix=SCRATCH)
        with scratch:
            yield out / Path(scratch.name).name


def publish(scratch: Path, out: Path, stale: set[str], inputs: object, ours: Callable[[Path], set[str]]) -> None:
    """Move every file of `scratch` into `out`, and remove the `stale` ones. `ours` lists what we wrote in a folder."""
    made = {path.relative_to(scratch).as_posix() for path in scratch.rglob("*") if path.is_file()}
    replaceable = ours(out)
    if any(name.endswith(".ipynb") for name in made & replaceable):
        # What a notebook saves without recording it cannot be told from a user's file, once it has run here.
        replaceable |= made - ours(scratch)
    removed = sorted(name for name in stale - made if (out / name).exists())
    check(out, [*sorted(made), *removed], inputs, replaceable)
    changes: dict[Path, Path | None] = {out / name: scratch / name for name in sorted(made, key=_publishing_order)}
    for name in removed:
        changes[out / name] = None
    _replace_all(changes, scratch)
    for name in removed:
        with suppress(OSError):  # the folder still holds something
            os.removedirs((out / name).parent)


def _publishing_order(name: str) -> tuple[bool, bool, str]:
    """Records go first, so that a run that is killed leaves no file that they do not list. The index goes last."""
    return not name.endswith(".json"), name == "index.html", name


def _replace_all(files: Mapping[Path, Path | None], scratch: Path) -> None:
    """Put each new file in its target's place, or remove a target that has none. If one step fails, undo the others."""
    with ExitStack() as undo:
        for at, (target, new) in enumerate(files.items()):
            with writing(target):
                copy = shutil.copy2(target, scratch / f"{at}.old") if target.exists() else None
                if new:
                    target.parent.mkdir(parents=True, exist_ok=True)
                    os.replace(new, target)
                else:
                    target.unlink()
            if copy:
                undo.callback(shutil.move, copy, target)
            else:
                undo.callback(target.unlink)
        undo.pop_all()
