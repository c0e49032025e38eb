import errno
import gzip
import hashlib
import os
import random
import shutil
import ssl
import subprocess
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from command import cli, in_this_process
from support import serving, snapshot

from mbtilib import DataWarning, InputError
from mbtilib.sources import crowds, download, release

FILES = {
    "dataset/a.jsonl": random.Random(0).randbytes(50_000).hex().encode() + b"\n",
    "results-reproduce/b.db": b"hello\n",
}
PANELS = {"pilot/c.tsv": b"hello\n", "scores/d.csv": b"hello\n"}
HELLO_BLOB = "ce013625030ba8dba906f756967f9e9ca394464a"  # what `git hash-object` prints for the second file


@pytest.fixture
def upstream(tmp_path, monkeypatch):
    """A small made-up release on localhost. Tests change what it serves."""
    parts = {
        "release": {"dataset/a.jsonl": "sha256:" + hashlib.sha256(FILES["dataset/a.jsonl"]).hexdigest()},
        "logs": {"results-reproduce/b.db": f"git-blob:{HELLO_BLOB}"},
        "emobank": {"pilot/c.tsv": f"git-blob:{HELLO_BLOB}"},
        "p1203": {"scores/d.csv": f"git-blob:{HELLO_BLOB}"},
    }
    state = {
        "files": FILES | PANELS,
        "requests": 0,
        "cut": None,
        "faults": [],
        "ranges": True,
        "starts": [],
        "waits": [],
    }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state["requests"] += 1
            if (body := state["files"].get(self.path[1:])) is None:
                return self.send_error(404)
            status, headers = state["faults"].pop(0) if state["faults"] else (200, {})
            if status is None:
                return None  # hang up
            state["starts"].append(start := int(self.headers.get("Range", "bytes=0-")[6:-1]))
            if "gzip" in self.headers["Accept-Encoding"]:  # a range is then a part of the compressed bytes
                body, headers = gzip.compress(body), headers | {"Content-Encoding": "gzip"}
            if start and state["ranges"] and status == 200:
                status, body = 206, body[start:]
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body[: headers.get("Cut", state["cut"])])

        def log_message(self, *_):
            pass

    state["handler"] = Handler
    monkeypatch.setattr(release, "registry", parts.get)
    monkeypatch.setattr(download, "time", SimpleNamespace(sleep=state["waits"].append))
    monkeypatch.setenv("MBTILIB_CACHE", str(tmp_path / "cache"))
    with serving(Handler) as url:
        monkeypatch.setenv("MBTILIB_RELEASE_URL", url)
        yield state


def test_downloads_once_and_logs_only_when_asked(upstream):
    assert list(snapshot(release.fetch())) == ["dataset/a.jsonl"]
    assert release.cached() and not release.cached("logs")
    assert snapshot(release.fetch(logs=True)) == FILES
    assert upstream["requests"] == 2


@pytest.mark.parametrize("name", FILES)
def test_damaged_download_is_named_and_not_kept(upstream, name):
    upstream["files"][name] = b"<html>a proxy's page</html>"
    with pytest.raises(InputError, match=f"{name} is damaged"):
        release.fetch(logs=True)
    assert set(snapshot(release.folder())) <= set(FILES) - {name}


@pytest.mark.parametrize("name", FILES)
def test_changed_line_endings_are_named(upstream, name):
    upstream["files"][name] = FILES[name].replace(b"\n", b"\r\n")
    with pytest.raises(InputError, match=r"core\.autocrlf=true"):
        release.fetch(logs=True)


def test_broken_off_download_leaves_no_file(upstream):
    upstream["cut"] = 100
    with pytest.raises(InputError, match="broke off"):
        release.fetch()
    assert not snapshot(release.folder()) and upstream["requests"] == download.TRIES


@pytest.mark.parametrize("ranges", [True, False])
def test_broken_transfer_goes_on_where_it_stopped(upstream, ranges):
    upstream.update(ranges=ranges, faults=[(200, {"Cut": 20_000}), (503, {}), (200, {"Cut": 50_000})])
    assert (release.fetch() / "dataset/a.jsonl").read_bytes() == FILES["dataset/a.jsonl"]
    first, second, third, fourth = upstream["starts"]
    assert first == 0 < second == third < fourth


@pytest.mark.parametrize("status", [429, 403, 503])
@pytest.mark.parametrize("as_date", [False, True])
def test_waits_as_long_as_the_server_asks_and_says_so(upstream, capsys, status, as_date):
    upstream["faults"] = [(status, {"Retry-After": formatdate(time.time() + 120, usegmt=True) if as_date else 120})]
    assert release.fetch() == release.cached()
    (wait,) = upstream["waits"]
    said = capsys.readouterr().err
    assert (60 if as_date else 120) < wait < 123 and f"Waiting {wait:.0f} s" in said
    assert ("rate limit" in said) == (status != 503)


def test_waits_longer_each_time_if_the_server_does_not_say(upstream):
    upstream["faults"] = [(None, {}), (429, {"Retry-After": "soon"}), (502, {}), (429, {})]
    assert release.fetch() == release.cached()
    assert [int(wait) for wait in upstream["waits"]] == [1, 2, 4, 8]


def test_a_long_rate_limit_is_named_at_once_and_the_next_fetch_takes_only_the_rest(upstream):
    upstream["faults"] = [(200, {}), (429, {"Retry-After": 1800})]
    with pytest.raises(InputError, match=r"b\.db: the server's rate limit.*in 30 minutes.*are kept"):
        release.fetch(logs=True)
    assert not upstream["waits"]
    assert snapshot(release.fetch(logs=True)) == FILES and upstream["requests"] == 3


def test_no_connection_is_tried_again_only_after_there_was_one(upstream, dead_url, monkeypatch):
    monkeypatch.setenv("MBTILIB_RELEASE_URL", dead_url)
    with pytest.warns(DataWarning, match="no connection"):
        assert release.available(offline=False) is None
    assert not upstream["waits"]
    with pytest.raises(InputError, match="no connection"):
        download.download(dead_url, was_online=True)
    assert len(upstream["waits"]) == download.TRIES - 1


def test_untrusted_certificate_is_named_and_the_advice_works(upstream, tmp_path, monkeypatch):
    openssl = shutil.which("openssl") or pytest.skip("openssl is not on the PATH")
    make = (
        "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -keyout key.pem -out own.pem -subj /CN=own"
    )
    subprocess.run([openssl, *make.split(), "-addext", "subjectAltName=IP:127.0.0.1"], cwd=tmp_path, check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "own.pem", tmp_path / "key.pem")

    class Secure(upstream["handler"]):
        def setup(self):
            self.request = context.wrap_socket(self.request, server_side=True)
            super().setup()

    with serving(Secure) as url:
        monkeypatch.setenv("MBTILIB_RELEASE_URL", url.replace("http", "https"))
        with pytest.raises(InputError, match=r"certificate is not trusted.*REQUESTS_CA_BUNDLE"):
            release.fetch()
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "own.pem"))
        assert release.fetch() == release.cached() and not upstream["waits"]


def test_a_cache_that_cannot_be_written_is_named_and_the_study_goes_on(upstream, monkeypatch):
    monkeypatch.setattr(os, "mkdir", Mock(side_effect=OSError(errno.EROFS, "Read-only file system")))
    with pytest.warns(DataWarning, match=r"a\.jsonl: Read-only.*MBTILIB_CACHE"):
        assert release.available(offline=False) is None


def test_missing_file_gives_its_status(upstream):
    upstream["files"].clear()
    with pytest.raises(InputError, match=r"a\.jsonl: HTTP 404"):
        release.fetch()
    assert upstream["requests"] == 1


def test_damaged_cache_is_not_used_and_fetch_mends_it(upstream):
    (release.fetch() / "dataset/a.jsonl").write_text("oops")
    with pytest.warns(DataWarning, match=r"a\.jsonl is damaged"):
        assert release.available(offline=True) is None
        assert (release.fetch() / "dataset/a.jsonl").read_bytes() == FILES["dataset/a.jsonl"]


def test_local_copy_is_checked_too(upstream, tmp_path):
    copy = tmp_path / "my copy"
    with pytest.raises(InputError, match="no folder"):
        release.fetch(copy)
    (copy / "dataset").mkdir(parents=True)
    with pytest.raises(InputError, match=r"has no dataset/a\.jsonl"):
        release.fetch(copy)
    (copy / "dataset/a.jsonl").write_text("edited")
    with pytest.raises(InputError, match="damaged"):
        release.fetch(copy)
    (copy / "dataset/a.jsonl").write_bytes(FILES["dataset/a.jsonl"])
    assert release.fetch(copy) == release.cached() and upstream["requests"] == 0


def test_no_network_is_one_line():
    done = cli("fetch")
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and "no connection" in done.stderr


def test_registry_lists_every_file():
    assert (len(release.registry("release")), len(release.registry("logs"))) == (38, 112)


def test_real_release_downloads_from_a_server(tmp_path, request, monkeypatch):
    from functools import partial
    from http.server import SimpleHTTPRequestHandler

    source = request.getfixturevalue("release")
    with serving(partial(SimpleHTTPRequestHandler, directory=source)) as url:
        monkeypatch.setenv("MBTILIB_CACHE", str(tmp_path))
        monkeypatch.setenv("MBTILIB_RELEASE_URL", url)
        done = in_this_process("fetch")
    assert done.returncode == 0 and len(snapshot(tmp_path)) == 38


def test_the_panels_are_downloaded_only_when_wanted_and_a_failure_spares_the_release(upstream):
    release.fetch()
    assert not release.has_panels(offline=True) and upstream["requests"] == 1
    upstream["files"]["scores/d.csv"] = b"another file"
    with pytest.warns(DataWarning, match=r"d\.csv is damaged"):
        assert not release.has_panels(offline=False) and release.cached()
    upstream["files"] |= PANELS
    assert release.has_panels(offline=False) and upstream["requests"] == 4


def test_a_folder_of_copies_gives_the_panels_too(upstream, tmp_path):
    for folder, files in ("copies/bench", FILES), ("copies/more/sets", PANELS):
        for name, content in files.items():
            (tmp_path / folder / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / folder / name).write_bytes(content)
    with pytest.raises(InputError, match=r"has no pilot.*EmoBank"):
        release.fetch(tmp_path / "copies/bench", panels=True)
    release.fetch(tmp_path / "copies")
    assert release.cached() and release.has_panels(offline=True) and upstream["requests"] == 0


def test_the_panels_have_their_published_sizes(panels, monkeypatch):
    monkeypatch.setenv("MBTILIB_CACHE", str(panels))
    ratings = crowds.ratings()
    sizes = ratings.groupby(["set", "panel"])[["item", "rater"]].nunique()
    assert len(sizes.loc["EmoBank"]) == 18 and set(sizes.loc["EmoBank", "item"]) == {40}
    assert (sizes["rater"].min(), sizes["rater"].max()) == (24, 81)
    assert ratings["rating"].between(1, ratings["levels"]).all()
    assert not ratings.duplicated(["panel", "item", "rater"]).any()
