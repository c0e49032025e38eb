"""Token limits, full contexts and busy servers. Every reply here is a mock, and no wait takes real time."""

import asyncio
import threading
from types import SimpleNamespace

import pandas as pd
import pytest
from support import chat_server, completion

import mbtilib
from mbtilib import InputError
from mbtilib.llm import client

pytestmark = pytest.mark.filterwarnings("ignore::mbtilib.errors.DataWarning")
CORPUS = pd.DataFrame({"id": range(40), "text": [f"I am writer {n}." for n in range(40)], "E/I": [0, 1] * 20})
SPENT = "Could not finish the message because max_tokens or model output limit was reached. Try a higher max_tokens."


def error(status, message):
    return status, {"error": {"message": message}}


def limits(requests):
    return {request.get("max_tokens", request.get("max_completion_tokens")) for request in requests}


@pytest.fixture
def clock(monkeypatch):
    """The client's clock, which jumps ahead when the client sleeps."""
    clock = SimpleNamespace(now=0.0)

    async def sleep(seconds):
        until = clock.now + seconds
        await asyncio.sleep(0)
        clock.now = max(clock.now, until)

    monkeypatch.setattr(client, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(client, "asyncio", SimpleNamespace(sleep=sleep, Event=asyncio.Event))
    return clock


@pytest.fixture
def run(tmp_path, clock):
    usual = {"model": "mock", "corpus": CORPUS, "out": tmp_path}
    return lambda url, **options: mbtilib.evaluate(base_url=url, **usual | options)


@pytest.mark.parametrize("wants_newer_name", [False, True])
def test_a_spent_budget_is_a_reply_that_was_cut_off_and_is_paid_for_once(run, wants_newer_name):
    def script(request):
        if wants_newer_name and "max_tokens" in request:
            return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        return error(400, SPENT) if "7." in str(request) else "[[7]]"

    with chat_server(script) as (url, requests):
        done = run(url)
        assert run(url).usage["stored"] == 40
    assert done.table["status"].value_counts().to_dict() == {"ok": 36, "truncated": 4} and limits(requests) == {1024}
    assert "Raise `max_tokens`" in done.report


@pytest.mark.parametrize(
    ("message", "cure"),
    [
        (SPENT, "Raise `max_tokens`"),
        ("The model ran dry, see max_tokens.", "Change `max_tokens`"),
        ("max_tokens must be at most 512.", "Change `max_tokens`"),
        (
            "The maximum context length is 900. You sent 60 in the messages, 1024 in the completion.",
            "Lower `max_tokens`",
        ),
    ],
)
def test_the_limit_is_never_dropped_and_the_run_stops_with_the_cure(run, message, cure):
    with (
        chat_server(lambda request: "[[7]]" if limits([request]) == {None} else error(400, message)) as (url, requests),
        pytest.raises(InputError, match=cure),
    ):
        run(url, concurrency=1)
    assert limits(requests) == {1024} and len(requests) <= 20


def test_a_server_that_ignores_the_limits_newer_name_stops_the_run(run):
    long = completion("[[7]]") | {"usage": {"completion_tokens": 5000}}
    with (
        chat_server(lambda request: error(400, "max_tokens?") if "max_tokens" in request else long) as (url, requests),
        pytest.raises(InputError, match="longer than max_completion_tokens"),
    ):
        run(url, concurrency=1)
    assert len(requests) == 2


@pytest.mark.parametrize(
    ("extra", "most"), [({}, 40 * 1024), ({"max_tokens": 9}, 40 * 9), ({"max_tokens": None}, None)]
)
def test_the_dry_run_promises_only_the_limit_that_is_sent(run, dead_url, extra, most):
    assert run(dead_url, extra_body=extra, dry_run=True).most_completion_tokens == most


@pytest.mark.parametrize("concurrency", [1, 8])
@pytest.mark.parametrize("busy", [error(529, "Overloaded"), error(503, "Loading model"), error(500, "Server is busy")])
def test_a_server_that_is_busy_for_minutes_is_waited_for(run, clock, busy, concurrency):
    with chat_server(lambda _: busy if clock.now < 150 else "[[7]]") as (url, requests):
        assert run(url, concurrency=concurrency).complete
    assert len(requests) <= 40 + 10 * concurrency


def test_a_server_that_stays_busy_stops_the_run_after_five_minutes(run, clock):
    with chat_server(lambda _: error(529, "Overloaded")) as (url, _), pytest.raises(InputError, match="stays busy"):
        run(url, concurrency=1)
    assert clock.now == 300


def test_a_shared_context_that_fills_gets_fewer_requests_at_once(run):
    """The first eight requests overflow together. After that, any request fails that is not alone."""
    full = error(500, "Context size has been exceeded.")
    first_eight = threading.Barrier(8)
    only_slot = threading.Lock()

    def script(_):
        if len(requests) <= 8:
            first_eight.wait(30)
            return full
        if not only_slot.acquire(blocking=False):
            return full
        threading.Event().wait(0.003)
        only_slot.release()
        return "[[7]]"

    with chat_server(script) as (url, requests):
        assert run(url).complete
    assert len(requests) <= 40 + 8 + 4 + 2 + 4


def test_a_request_that_overflows_the_shared_context_alone_is_too_long(run):
    full = error(500, "Context size has been exceeded.")
    with chat_server(lambda request: full if "writer 3." in str(request) else "[[7]]") as (url, _):
        done = run(url)
    assert done.table["status"].value_counts().to_dict() == {"ok": 39, "too-long": 1}


def test_a_failed_request_is_never_right_and_counts_against_read(run):
    def script(request):
        is_introvert = request["messages"][1]["content"][-2] in "13579"
        return error(400, "The prompt is too long.") if is_introvert else "CHOICE: A"

    with chat_server(script) as (url, _):
        done = run(url, labels="hard")
    assert done.scores.set_index("metric").loc["accuracy", ["value", "read"]].tolist() == [50, 0.5]
    assert "too long for the model's context" in done.report
