"""A second command into a run's folder. Every reply here is a mock."""

import json
import sqlite3
import zlib
from contextlib import closing

import pandas as pd
import pytest
from command import cli
from support import chat_server

import mbtilib
from mbtilib import InputError
from mbtilib.sources.predictions import run_settings

pytestmark = pytest.mark.filterwarnings("ignore::mbtilib.errors.DataWarning")
IDS = ["007", "NA", "=1+1", "a,b", "é", "1.0"]  # that a careless reader of CSV would change
CORPUS = pd.DataFrame({"id": IDS, "text": [f"writer {n} " + "word " * 90 for n in range(6)], "E/I": 0.25, "S/N": 0.75})
POSTS = pd.DataFrame({"text": [f"post {n}" for n in range(6)], "label": [0, 1] * 3})


@pytest.fixture
def server():
    """Its address, the requests that it got, and the words for which it filters a request."""
    filtered = []

    def script(request):
        if any(word in str(request) for word in filtered):
            return 400, {"error": "content_filter"}
        number = zlib.crc32(str(request["messages"]).encode())
        return f"[[{1 + number % 9}]] CHOICE: A [[{['no', 'yes'][number % 2]}]]"

    with chat_server(script) as (url, requests):
        yield url, requests, filtered


@pytest.fixture
def run(server, tmp_path):
    usual = {"model": "mock", "base_url": server[0], "corpus": CORPUS, "out": tmp_path}
    return lambda **options: mbtilib.evaluate(**usual | options)


def tables(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.csv")}


@pytest.mark.parametrize(("part", "rows"), [({"limit": 2}, 8), ({"dimensions": "S/N"}, 12), ({"rounds": 1}, 12)])
def test_a_part_of_the_run_leaves_its_table_whole(run, tmp_path, part, rows):
    run(rounds=2)
    before = tables(tmp_path)
    done = run(**{"rounds": 2} | part)
    assert tables(tmp_path) == before and len(done.table) == done.usage["stored"] == rows


def test_a_part_of_the_run_fills_in_what_had_failed(run, server, tmp_path):
    server[2].append("writer 2")
    run()
    server[2].clear()
    run(dimensions="E/I")
    table = pd.read_csv(tmp_path / "predictions.csv")
    assert len(table) == 12 and table.query("status != 'ok'")["trait"].tolist() == ["S/N"]
    assert run().usage["new"] == 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"model": "other"}, "differ in `model`"),
        ({"method": "step-by-step", "limit": 1}, "differ in `method`"),
        ({"temperature": 1, "dimensions": "T/F"}, "differ in `temperature`"),
        ({"cut_posts": True}, "differ in `cut_posts`"),
        ({"name": "other"}, "name"),
        ({"corpus": CORPUS.assign(text="Something else was written on day 1.")}, "texts"),
        ({"limit": 2, "rounds": 2}, "leaves out"),
        ({"dimensions": "T/F"}, "leaves out"),
    ],
)
def test_another_run_is_refused_before_it_costs_anything(run, server, tmp_path, change, cause):
    run()
    before = tables(tmp_path), run_settings(tmp_path), len(server[1])
    with pytest.raises(InputError, match=f"{cause}.*overwrite=True"):
        run(**change)
    assert (tables(tmp_path), run_settings(tmp_path), len(server[1])) == before
    run(overwrite=True, **change)
    assert tables(tmp_path) != before[0]
    assert "new" not in run(overwrite=True).usage and tables(tmp_path) == before[0]


def test_a_run_that_does_not_record_its_cuts_resumes_with_the_option(run, server, tmp_path):
    run(cut_posts=True)
    settings = {name: value for name, value in run_settings(tmp_path).items() if name != "cut_posts"}
    with closing(sqlite3.connect(tmp_path / "replies.sqlite")) as db, db:
        db.execute("UPDATE runs SET settings = ?", [json.dumps(settings)])
    with pytest.raises(InputError, match="To resume it, give cut_posts=True"):
        run()
    assert run(cut_posts=True).usage["stored"] == len(server[1]) == 12


def test_a_stress_run_grows_and_never_shrinks(server, tmp_path):
    POSTS.to_csv(tmp_path / "posts.csv", index=False)
    folder = tmp_path / "run"

    def stress(*words):
        usual = ["--model", "mock", "--base-url", server[0], "--posts", tmp_path / "posts.csv", "--out", folder]
        return cli("stress", *usual, *words)

    assert stress("--limit", 3).returncode == stress("--rounds", 2).returncode == 0
    before = tables(folder)
    assert len(pd.read_csv(folder / "answers.csv")) == 6 * 5 * 2
    assert stress("--limit", 2).returncode == 0
    sent = len(server[1])
    assert "--overwrite" in stress("--temperature", 1).stderr
    assert tables(folder) == before and len(server[1]) == sent
    assert stress("--limit", 2, "--overwrite").returncode == 0 and len(pd.read_csv(folder / "answers.csv")) == 2 * 5
