"""Getting the authors' release and the panels of many raters into the cache, and knowing that they are intact."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from platformdirs import user_cache_dir

from mbtilib.caller import for_caller, option, progress
from mbtilib.errors import InputError, warn
from mbtilib.sources import bundled
from mbtilib.sources.output import replacing


class Repository(NamedTuple):
    """A repository on GitHub, at a pinned commit."""

    name: str
    commit: str


MBTIBENCH = Repository("Personality-NLP/MbtiBench", "b33ec40af3eba25f0ebec5e719da8784c714be30")
# Where each part of `data/checksums.csv` comes from.
REPOSITORIES = {
    "release": MBTIBENCH,
    "logs": MBTIBENCH,
    "emobank": Repository("JULIELab/EmoBank", "248ce2a43e165a66d31aeaed83cff9641d6654e0"),
    "p1203": Repository("itu-p1203/open-dataset", "972406b55598d8d8b96cb7838e56e8b897ec2a56"),
}
PANELS = ("emobank", "p1203")
DATASET = "dataset/mbtibench.jsonl"
DREADDIT_POSTS = "downstream/Dreaddit/data/test.jsonl"
CACHE_SETTING = "the environment variable MBTILIB_CACHE"


def cache() -> Path:
    return Path(os.environ.get("MBTILIB_CACHE") or user_cache_dir("mbtilib")).expanduser()


def folder(part: str = "release") -> Path:
    return cache() / REPOSITORIES[part].commit[:12]


def registry(part: str) -> dict[str, str]:
    """Upstream path to checksum, for one of the parts in `REPOSITORIES`."""
    files = pd.read_csv(bundled.DATA / "checksums.csv").query("part == @part")
    return dict(zip(files["path"], files["checksum"], strict=True))


def intact(content: bytes, checksum: str) -> bool:
    """Whether a file's content has this `sha256:` digest or this `git-blob:` id."""
    kind, expected = checksum.split(":")
    blob = hashlib.sha1(b"blob %d\0" % len(content)) if kind == "git-blob" else hashlib.sha256()
    blob.update(content)
    return blob.hexdigest() == expected


def lacking(part: str) -> list[str]:
    """The files that the cache does not hold intact. Damaged ones are named."""
    names = []
    for name, checksum in registry(part).items():
        path = folder(part) / name
        if path.is_file() and intact(path.read_bytes(), checksum):
            continue
        if path.is_file():
            again = for_caller(shell="`mbtilib fetch`", python="`mbtilib.fetch()`")
            again += f" with {option('panels', True)}" if part in PANELS else ""
            warn(f"The cached copy of {name} is damaged and is not used. {again} replaces it.")
        names.append(name)
    return names


def cached(part: str = "release") -> Path | None:
    """The cache folder, if it holds every file of this part intact."""
    return None if lacking(part) else folder(part)


def fetch(source: str | Path | None = None, *, logs: bool = False, panels: bool = False) -> Path:
    """Put the release, which is the data that the paper's authors published, into the cache.

    Each file is checked against its checksum before it gets its name in the cache. Files that are already there and
    intact are not fetched again. The environment variable `MBTILIB_CACHE` chooses where the cache is.

    Parameters
    ----------
    source : str or path, optional
        A local copy of the authors' repository, or a folder that holds the copies of several repositories, at most
        two levels down. The default is to download the files.
    logs : bool, default False
        Whether to also get the 112 logs of model replies behind the paper's Tables 5, 9 and 10.
    panels : bool, default False
        Whether to also get the two public sets with many raters of each item, which the section on reliability uses.
        EmoBank's pilot ratings are under CC BY-SA 4.0, and the P.1203 ratings are for non-commercial research only.
        A `source` that holds them gives them in any case.

    Returns
    -------
    pathlib.Path
        The release's folder in the cache.

    Raises
    ------
    InputError
        If a file cannot be downloaded, is not in `source`, or has the wrong checksum.

    Warns
    -----
    DataWarning
        If a file in the cache is damaged. It is then fetched again.

    Notes
    -----
    The files come from `Personality-NLP/MbtiBench` on GitHub, at a pinned commit. If the server is busy or a transfer
    breaks off, a file is tried up to six times, and goes on from where it stopped. Each wait is announced, and lasts at
    least as long as the server asks. If it asks for more than five minutes, the error says when to come back.

    Examples
    --------
    >>> (mbtilib.fetch() / "dataset" / "mbtibench.jsonl").is_file()
    True
    """
    if source is not None and not Path(source).is_dir():
        raise InputError(f"There is no folder {source}. Give the top folder of a copy of the MbtiBench repository.")
    parts = ["release", "logs"] if logs else ["release"]
    for part in PANELS:
        if panels or (source is not None and all(_found(name, Path(source)) for name in registry(part))):
            parts.append(part)
    _get(parts, source)
    return folder()


def _get(parts: Iterable[str], source: str | Path | None) -> None:
    wanted = [(part, name) for part in parts for name in lacking(part)]
    checksums = {part: registry(part) for part, _ in wanted}
    for done, (part, name) in enumerate(progress(wanted, "Fetching files", always=True)):
        if source is None:
            content = _from_the_server(part, name, was_online=done > 0)
        else:
            content = _from_a_copy(part, name, Path(source))
        _keep(part, name, content, checksums[part][name])


def has_panels(*, offline: bool) -> bool:
    """Whether the panels are in the cache, after a download if need be and allowed. A failure says why."""
    try:
        if not offline:
            _get(PANELS, None)
    except InputError as error:
        warn(str(error))
    return all(map(cached, PANELS))


def available(*, offline: bool) -> Path | None:
    """The release, downloaded if need be and allowed. Where it cannot be had, say why and return None."""
    try:
        return cached() if offline else fetch()
    except InputError as error:
        warn(str(error))
        return None


def _from_the_server(part: str, name: str, *, was_online: bool) -> bytes:
    from mbtilib.sources.download import download  # slow to import, and a full cache does not need it

    repository = REPOSITORIES[part]
    url = os.environ.get("MBTILIB_RELEASE_URL", f"https://raw.githubusercontent.com/{'/'.join(repository)}")
    try:
        return download(f"{url.rstrip('/')}/{name}", was_online=was_online)
    except InputError as error:
        local = for_caller(shell="`mbtilib fetch --from DIR`", python="`mbtilib.fetch(folder)`")
        local += f" and {option('panels', True)}" if part in PANELS else ""
        kept = " The files that have arrived are kept." if was_online else ""
        raise InputError(f"Could not download {name}: {error}, or use {local} with a local copy.{kept}") from None


def _from_a_copy(part: str, name: str, source: Path) -> bytes:
    if not (path := _found(name, source)):
        raise InputError(f"{source} has no {name}. Give the top folder of a full copy of {REPOSITORIES[part].name}.")
    return path.read_bytes()


def _found(name: str, source: Path) -> Path | None:
    """The file under `source`, or under a folder up to two levels below it."""
    return next((path for depth in range(3) for path in source.glob("*/" * depth + name)), None)


def _keep(part: str, name: str, content: bytes, checksum: str) -> None:
    if intact(content, checksum):
        with replacing(folder(part) / name, CACHE_SETTING) as scratch:
            scratch.write_bytes(content)
    elif intact(content.replace(b"\r\n", b"\n"), checksum):
        raise InputError(
            f"{name} has had its line endings changed, as git does with core.autocrlf=true. Clone it again "
            "with `git clone -c core.autocrlf=false`."
        )
    else:
        commit = REPOSITORIES[part].commit
        raise InputError(f"{name} is damaged (wrong checksum) and was not kept. Fetch it again, at commit {commit}.")
