"""Tests never write to the real cache, and reach the network only for models, if MBTILIB_TEST_MODELS is set.

Tests of the release use the cached copy, if `mbtilib fetch` has made one. Tests of other people's data sets use the
folder in MBTILIB_TEST_DATA. With MBTILIB_TEST_STRICT set, a test that would be skipped fails.
"""

import gc
import os
import shutil
import socket
import sqlite3
import sys
from contextlib import suppress
from pathlib import Path
from unittest import mock

import matplotlib
import pytest
from command import cli
from filelock import FileLock

from mbtilib.caller import in_python, spell_options
from mbtilib.runner import GC_THRESHOLD
from mbtilib.scoring import splits
from mbtilib.sources import release as release_module
from mbtilib.study.inputs import Inputs

# As in `mbtilib run`: this optional checker of jsonschema's takes seconds to load, and notebooks never need it.
sys.modules.setdefault("rfc3987_syntax", None)
matplotlib.use("agg")
gc.set_threshold(GC_THRESHOLD)
RELEASE = release_module.cached()
PANELS = release_module.cache() if release_module.has_panels(offline=True) else None
PARTITIONS = {}  # of `split_once`


def pytest_collection_finish():
    gc.freeze()  # what has been imported stays, so no later search for garbage need look at it


def pytest_sessionfinish():
    gc.freeze()  # a process that ends need not collect its garbage first


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("MBTILIB_TEST_STRICT"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def dead_url():
    """A port of this process that refuses connections."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{holder.getsockname()[1]}"


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory, dead_url):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MBTILIB_CACHE", str(tmp_path_factory.mktemp("empty-cache")))
        patch.setenv("MBTILIB_RELEASE_URL", dead_url)
        patch.delenv("OPENAI_API_KEY", raising=False)
        yield


@pytest.fixture(scope="session", autouse=True)
def no_waiting_for_the_disk():
    """A run store waits for the disk after each reply. That guards against a power cut, which no test brings about."""

    def connect(*args, **options):
        db = as_usual(*args, **options)
        with suppress(sqlite3.DatabaseError):  # a damaged file is for the caller to find
            db.execute("PRAGMA synchronous = OFF")
        return db

    as_usual = sqlite3.connect
    with mock.patch.object(sqlite3, "connect", connect):
        yield


@pytest.fixture(autouse=True)
def python_caller():
    """A `Section` or a command changes how messages name a setting, for the rest of its process."""
    yield
    spell_options(in_python)


@pytest.fixture(scope="session")
def release():
    return RELEASE or pytest.skip("the release is not in the cache: run `mbtilib fetch`")


@pytest.fixture(scope="session")
def panels():
    """A folder that holds the two sets with many raters."""
    return PANELS or pytest.skip("the panels are not in the cache: run `mbtilib fetch --panels`")


@pytest.fixture(scope="session")
def release_copy(release, tmp_path_factory):
    with mock.patch.dict(os.environ, MBTILIB_CACHE=str(tmp_path_factory.mktemp("full-cache"))):
        return release_module.fetch(release)


@pytest.fixture
def with_release(release_copy, tmp_path, monkeypatch):
    """A cache of this test's own that holds the release. Its files are hard links: replace one, and never edit it."""
    monkeypatch.setenv("MBTILIB_CACHE", str(tmp_path / "cache"))
    return shutil.copytree(release_copy, release_module.folder(), copy_function=os.link)


@pytest.fixture(scope="session")
def study_results(release, panels, tmp_path_factory, worker_id):
    """The results of `mbtilib run` on the release. The first test to ask runs it, for the tests of every worker."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "study"
    folder.mkdir(exist_ok=True)
    with FileLock(folder / "lock"), pytest.MonkeyPatch.context() as patch:
        if not (folder / "results/index.html").exists():  # a run writes it last
            patch.setenv("MBTILIB_CACHE", str(folder / "cache"))
            release_module.fetch(release)
            release_module.fetch(panels, panels=True)
            done = cli("run", cwd=folder)
            assert done.returncode == 0, done.stderr
    return folder / "results"


@pytest.fixture(scope="session")
def real(release):
    return Inputs(release)


@pytest.fixture(scope="session")
def counted():
    """The study's inputs without the release."""
    return Inputs(None)


@pytest.fixture(scope="module")
def split_once():
    """For a module that scores one corpus many times: its partitions are balanced once. `test_splits` tests how."""
    balanced = splits._balanced

    def remembered(corpus, seed):
        key = corpus.to_jsonl(), corpus.soft.to_csv(), seed
        if key not in PARTITIONS:
            PARTITIONS[key] = balanced(corpus, seed)
        return PARTITIONS[key].copy()

    with mock.patch.object(splits, "_balanced", remembered):
        yield


@pytest.fixture(scope="session")
def other_data():
    return Path(os.environ.get("MBTILIB_TEST_DATA") or pytest.skip("MBTILIB_TEST_DATA is not set"))


@pytest.fixture(scope="session")
def pretrained():
    """For tests that download real models, and need `make ml`."""
    return os.environ.get("MBTILIB_TEST_MODELS") or pytest.skip("MBTILIB_TEST_MODELS is not set")


@pytest.fixture
def page():
    """A tab in headless Chromium."""
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path) as browser:
        yield browser.new_page(viewport={"width": 1200, "height": 1400})


@pytest.fixture(scope="session")
def pdflatex():
    return shutil.which("pdflatex") or pytest.skip("pdflatex is not on the PATH")
