"""Getting the authors' release into the cache, and knowing that it is intact."""

import hashlib
import os
import shutil
from collections.abc import Mapping
from pathlib import Path

import pandas as pd
import pooch
import requests
from tqdm import tqdm

from mbtilib.errors import InputError, warn
from mbtilib.sources import bundled

COMMIT = "b33ec40af3eba25f0ebec5e719da8784c714be30"
URL = f"https://raw.githubusercontent.com/Personality-NLP/MbtiBench/{COMMIT}/"
DATASET = "dataset/mbtibench.jsonl"
DREADDIT_POSTS = "downstream/Dreaddit/data/test.jsonl"
TIMEOUT = (4, 20)  # seconds to connect, and between two packets


def cache() -> Path:
    return Path(os.environ.get("MBTILIB_CACHE") or pooch.os_cache("mbtilib")).expanduser()


def folder() -> Path:
    return cache() / COMMIT[:12]


def registry(part: str) -> dict[str, str]:
    """Upstream path to checksum, for the `release` proper or for the benchmark `logs`."""
    files = pd.read_csv(bundled.DATA / "checksums.csv").query("part == @part")
    return dict(zip(files["path"], files["checksum"], strict=True))


def intact(path: Path, checksum: str) -> bool:
    """Whether a file has this `sha256:` digest or this `git-blob:` id."""
    return _matches(path.read_bytes(), checksum)


def _matches(content: bytes, checksum: str) -> bool:
    kind, expected = checksum.split(":")
    blob = hashlib.sha1(b"blob %d\0" % len(content)) if kind == "git-blob" else hashlib.sha256()
    blob.update(content)
    return blob.hexdigest() == expected


def lacking(files: Mapping[str, str]) -> list[str]:
    """The files that the cache does not hold intact. Damaged ones are named."""
    names = []
    for name, checksum in files.items():
        path = folder() / name
        if path.is_file() and intact(path, checksum):
            continue
        if path.is_file():
            warn(f"The cached copy of {name} is damaged and is not used. `mbtilib fetch` replaces it.")
        names.append(name)
    return names


def cached(part: str = "release") -> Path | None:
    """The cache folder, if it holds every file of this part intact."""
    return None if lacking(registry(part)) else folder()


def fetch(source: str | Path | None = None, *, logs: bool = False) -> Path:
    """Put the release into the cache. A file is checked before it gets its name there.

    Args:
        source: A local copy of the authors' repository. The default is to download it.
        logs: Also get the 112 logs behind Tables 5, 9 and 10.

    Returns: The folder in the cache.
    Source: `Personality-NLP/MbtiBench` on GitHub, at a pinned commit.

    >>> (mbtilib.fetch() / "dataset" / "mbtibench.jsonl").is_file()
    True
    """
    if source is not None and not Path(source).is_dir():
        raise InputError(f"There is no folder {source}. Give the top folder of a copy of the MbtiBench repository.")
    files = registry("release") | (registry("logs") if logs else {})
    _fetch({name: files[name] for name in lacking(files)}, None if source is None else Path(source))
    return folder()


def available(*, offline: bool) -> Path | None:
    """The release, downloaded if need be and allowed. Where it cannot be had, say why and return None."""
    try:
        return cached() if offline else fetch()
    except InputError as error:
        warn(str(error))
        return None


def _fetch(files: Mapping[str, str], source: Path | None) -> None:
    url = os.environ.get("MBTILIB_RELEASE_URL", URL).rstrip("/") + "/"

    def get(address: str, scratch: str, _: object) -> None:
        name = address.removeprefix(url)
        if source is None:
            pooch.HTTPDownloader(timeout=TIMEOUT)(address, scratch, None)
        elif (source / name).is_file():
            shutil.copyfile(source / name, scratch)
        else:
            raise InputError(f"{source} has no {name}. Give the top folder of a full copy of the MbtiBench repository.")
        if not intact(Path(scratch), files[name]):
            if _matches(Path(scratch).read_bytes().replace(b"\r\n", b"\n"), files[name]):
                raise InputError(
                    f"{name} has had its line endings changed, as git does with core.autocrlf=true. Clone it again "
                    "with `git clone -c core.autocrlf=false`."
                )
            raise InputError(
                f"{name} is damaged (wrong checksum) and was not kept. Fetch it again, at commit {COMMIT}."
            )

    pooch.get_logger().setLevel("WARNING")
    store = pooch.create(folder(), url, registry=dict.fromkeys(files))
    with tqdm(files, desc="Fetching", unit="file", disable=not files, delay=0.5) as progress:
        for name in progress:
            (folder() / name).unlink(missing_ok=True)
            try:
                store.fetch(name, downloader=get)
            except requests.RequestException as error:
                cause = "no connection" if error.response is None else f"HTTP {error.response.status_code}"
                if isinstance(error, requests.exceptions.ChunkedEncodingError):
                    cause = "the download broke off"
                raise InputError(
                    f"Could not download {name}: {cause}. Try again online, or use `mbtilib fetch --from DIR`."
                ) from None
