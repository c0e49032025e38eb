"""`evaluate` against a scripted server. Every reply here is a mock."""

import asyncio
import math
import re
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path

import pandas as pd
import pytest
from command import cli
from support import chat_server, completion, snapshot

from mbtilib import InputError, evaluate
from mbtilib.llm import client, store
from mbtilib.llm.posts import cut, numbered
from mbtilib.llm.prompts import Prompts

pytestmark = pytest.mark.filterwarnings("ignore::mbtilib.errors.DataWarning")
CORPUS = pd.DataFrame(
    {
        "id": [f"secret{n}" for n in range(6)],
        "text": [f"I am writer {n}, with $answer and {{posts}}." for n in range(6)],
        "source": list("aaabbb"),
        "E/I": [0, 0.25, 0.5, 0.5, 0.75, 1],
    }
)


def writer(request):
    return int(re.findall(r"writer (\d)", str(request["messages"]))[-1])


def truthful(request):
    label = CORPUS["E/I"][writer(request)]
    return f"CHOICE: {'AB'[int(label > 0.5)]}" if "[[score]]" not in str(request) else f"[[{1 + 8 * label:g}]]"


def error(message, **more):
    return {"error": {"message": message, **more}}


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr(client, "WAITS", (0, 0))
    monkeypatch.setattr(client, "RATE_WAITS", (0, 0))
    return lambda url, **options: evaluate(
        **{"model": "mock", "base_url": url, "corpus": CORPUS, "out": tmp_path / "run"} | options
    )


@pytest.mark.parametrize(("labels", "metric", "perfect"), [("soft", "s_rmse", 0), ("hard", "accuracy", 100)])
@pytest.mark.parametrize(("method", "turns"), [("zero-shot", 1), ("step-by-step", 2), ("few-shot", 1), ("psycot", 12)])
def test_every_method(run, tmp_path, method, turns, labels, metric, perfect):
    with chat_server(truthful) as (url, requests):
        planned = run(url, method=method, labels=labels, rounds=2, dry_run=True)
        assert not requests and not list(tmp_path.iterdir()) and "$answer and {posts}" in planned.prompt
        done = run(url, method=method, labels=labels, rounds=2)
    assert len(requests) == planned.requests == 6 * 2 * turns == done.usage["prompt_tokens"] / 10
    assert done.complete and done.scores.set_index("metric").loc[metric, "value"] == perfect
    assert {each["temperature"] for each in requests} == {0} and "secret" not in str(requests)
    assert max(len(each["messages"]) for each in requests) == 2 * turns


def test_few_shot_examples_are_two_others_of_the_same_source(run):
    with chat_server(truthful) as (url, requests):
        run(url, method="few-shot")
    for request in requests:
        assert "".join(sorted(re.findall(r"writer (\d)", request["messages"][1]["content"]))) in ("012", "345")


def test_posts_are_dropped_cut_and_numbered():
    assert (
        numbered(cut(["ten chars.", "word " * 100, "two\nlines here"]))
        == f"Post 1: {'word ' * 79}word\nPost 2: two lines here"
    )
    assert [len(items) for items in Prompts().items.values()] == [11, 14, 14, 11]


def test_own_templates(run, tmp_path, dead_url):
    (path := tmp_path / "prompts.toml").write_text('zero_shot_user = "For $$5: $posts"')
    assert "For $5: Post 1" in run(dead_url, templates=tmp_path, dry_run=True).prompt
    for text, message in (
        ('zero_shot_user = "$post"', "Did you mean 'posts'"),
        ('zero_shot_user = ""', "must hold"),
        ("x", "TOML"),
    ):
        path.write_text(text)
        with pytest.raises(InputError, match=message):
            run(dead_url, templates=tmp_path, dry_run=True)


def test_expected_score_and_a_server_without_log_probabilities(run):
    options = [
        {"token": token, "logprob": math.log(p)} for token, p in [("7", 0.4), (" 3", 0.2), ("10", 0.1), ("1", 0.2)]
    ]
    with chat_server(lambda _: completion("7", logprobs={"content": [{"token": "7", "top_logprobs": options}]})) as (
        url,
        _,
    ):
        assert run(url, method="logprob").table["prediction"][0] == pytest.approx((4.5 - 1) / 8)  # 3.6 / 0.8
    with chat_server(lambda _: "7") as (url, requests), pytest.raises(InputError, match="no log probabilities"):
        run(url, model="other", method="logprob", concurrency=1, overwrite=True)
    assert len(requests) == 1


def test_no_answer_is_counted_and_an_error_is_never_scored(run):
    faults = [
        None,
        completion("I think", "length"),
        "I cannot say.",
        (400, error("The maximum context length is 8")),
        (500, error("[[7]]")),
    ]
    faults.append(error("[[7]] in a body with status 200"))
    with chat_server(lambda request: faults[writer(request)]) as (url, requests):
        done = run(url)
        statuses = ["empty", "truncated", "unreadable", "too-long", "server-error", "server-error"]
        assert list(done.table.sort_values("item")["status"]) == statuses and done.table["prediction"].isna().all()
        assert not done.complete and done.scores.empty and "3 unreadable" in done.report
        faults[:], requests[:] = ["[[9]]"] * 6, []
        assert run(url).complete and sorted(map(writer, requests)) == [3, 4, 5]


def test_a_prompt_that_the_server_cut_is_not_scored(run):
    corpus = CORPUS.assign(text=[["word " * 70] * 20] * 6)
    with chat_server(lambda _: completion("[[5]]", prompt_tokens=1024)) as (url, _):
        assert set(run(url, corpus=corpus).table["status"]) == {"prompt-cut"}


@pytest.mark.parametrize(
    ("answer", "message", "most"),
    [
        ((401, error("Incorrect API key: sk-mock-secret")), "refused the key", 2),
        ((404, error("no such model")), "no such model", 2),
        ((429, error("…", code="insufficient_quota")), "quota is spent", 2),
        ((429, error("slow down"), {"Retry-After": 86400}), "rate limit", 2),
        ((400, [error("API key not valid. Please pass a valid API key.")]), "refused the key", 2),
        ((500, error("broken sk-mock-secret")), "in a row failed", 36),
        ((503, error("loading sk-mock-secret")), "stays busy", 6),
    ],
)
def test_faults_that_stop_the_run_and_never_show_the_key(run, tmp_path, monkeypatch, answer, message, most):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-mock-secret\n")
    with chat_server(lambda _: answer) as (url, requests), pytest.raises(InputError, match=message) as caught:
        run(url, concurrency=2, rounds=20)
    assert len(requests) <= most and requests[0]["key"] == "Bearer sk-mock-secret"
    assert "sk-mock" not in str(caught.value) + str(snapshot(tmp_path))


def test_a_dead_server_leaves_earlier_results_whole(run, tmp_path, dead_url):
    with chat_server(truthful) as (url, _):
        run(url)
    before = (tmp_path / "run/predictions.csv").read_bytes()
    assert run(url).usage["stored"] == 6  # scoring again needs no server
    with pytest.raises(InputError, match="Could not reach"):
        run(dead_url, overwrite=True)
    assert (tmp_path / "run/predictions.csv").read_bytes() == before


def test_retry_after_is_honoured(run):
    times = []

    def script(request):
        times.append(time.monotonic())
        return (429, error("slow down"), {"Retry-After": 0.3}) if len(times) == 1 else truthful(request)

    with chat_server(script) as (url, _):
        assert run(url, concurrency=1).complete and times[1] - times[0] >= 0.3


def test_servers_that_refuse_max_tokens_temperature_or_the_system_role(run):
    def script(request):
        if "max_tokens" in request:
            return 400, error("Unsupported parameter: 'max_tokens' is not supported with this model.")
        if "temperature" in request:
            return 400, error("Unsupported value: 'temperature' does not support 0 with this model.")
        return (
            (400, error("System role not supported"))
            if request["messages"][0]["role"] == "system"
            else truthful(request)
        )

    with chat_server(script) as (url, requests):
        assert run(url).scores["value"].max() == 0 and requests[-1]["max_completion_tokens"] == 1024


def test_changed_settings_never_reuse_replies(run):
    with chat_server(truthful) as (url, _), chat_server(truthful) as (other, _):
        assert [run(url, limit=limit).usage.get("new", 0) for limit in (2, 6, 6)] == [2, 4, 0]
        for change in {"model": "b"}, {"temperature": 1}, {"max_tokens": 9}, {"rounds": 2}, {"base_url": other}:
            assert run(url, overwrite=True, **change).usage["new"] == 6


def test_inside_a_running_event_loop(run):
    async def cell():
        return run(url)

    with chat_server(truthful) as (url, _):
        assert asyncio.run(cell()).complete


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_killed_run_repeats_only_what_was_in_flight(run, tmp_path, stop):
    CORPUS.to_csv(tmp_path / "corpus.csv", index=False)
    served, waiting, release = count(), threading.Semaphore(0), threading.Event()

    def script(request):
        if next(served) >= 31 and not release.is_set():
            waiting.release()
            release.wait(60)
        return truthful(request)

    with chat_server(script) as (url, requests):
        words = ["evaluate", "--model", "mock", "--base-url", url, "--method", "psycot", "--concurrency", "2"]
        words += ["--corpus", tmp_path / "corpus.csv", "--out", tmp_path / "run"]
        default = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job inherits "ignore"
        with subprocess.Popen([sys.executable, "-m", "mbtilib", *words], preexec_fn=default) as process:
            assert waiting.acquire(timeout=60) and waiting.acquire(timeout=60)
            with pytest.raises(InputError, match="Another run"):
                run(url)
            process.send_signal(stop)
            assert process.wait(30) != 0
        release.set()
        done = cli(*words)
    assert done.returncode == 0 and "41 new requests, and 31 from the store" in done.stdout
    assert Counter(Counter(str(each) for each in requests).values()) == {1: 70, 2: 2}


def test_an_incomplete_run_exits_non_zero(tmp_path):
    CORPUS.to_csv(tmp_path / "corpus.csv", index=False)
    with chat_server(lambda request: truthful(request) if writer(request) else (413, error("too big"))) as (url, _):
        done = cli(
            "evaluate", "--model", "m", "--base-url", url, "--corpus", "corpus.csv", "--out", "run", cwd=tmp_path
        )
    assert done.returncode == 1 and "1 failed (1 too-long)" in done.stdout and "constant" in done.stdout


def test_a_store_of_format_1_opens_and_a_newer_or_damaged_one_is_refused(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / store.STORE)) as db:
        db.executescript((Path(__file__).parent / "store-format-1.sql").read_text())
        key = store.request_key(
            "http://localhost/v1", {"model": "mock", "messages": [{"role": "user", "content": "é"}]}, 1
        )
        with store.open_store(tmp_path) as opened:
            assert client.read_response(opened.get(key)).text == "[[7]]"
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="has format 99"), store.open_store(tmp_path):
        pass
    path.write_bytes(b"not a database" * 100)
    with pytest.raises(InputError, match="Could not use"), store.open_store(tmp_path):
        pass
