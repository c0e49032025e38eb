"""What hosted APIs and Ollama do wrong, acted by a scripted server. Every reply here is a mock."""

import json
import re
import sqlite3
import time
from collections import Counter
from concurrent import futures
from contextlib import closing
from functools import cache
from http.server import BaseHTTPRequestHandler

import pandas as pd
import pytest
from command import cli
from support import chat_server, completion, serving, snapshot

import mbtilib
from mbtilib import DataWarning, InputError, caller
from mbtilib.llm import client, runner

pytestmark = pytest.mark.filterwarnings("ignore::mbtilib.errors.DataWarning")
CORPUS = pd.DataFrame({"id": range(40), "text": [f"I am writer {n}, and I say so." for n in range(40)]})
CORPUS["E/I"] = CORPUS["id"] / 40


def writer(request):
    return int(re.findall(r"writer (\d+)", str(request["messages"]))[-1])


def error(message, **more):
    return {"error": {"message": message, **more}}


def gemini(quota, delay="0.2s"):
    details = [{"violations": [{"quotaId": f"GenerateRequests{quota}PerProjectPerModel"}]}, {"retryDelay": delay}]
    return [error("You exceeded your current quota.", code=429, status="RESOURCE_EXHAUSTED", details=details)]


@pytest.fixture
def run(tmp_path, monkeypatch):
    for name in "WAITS", "PATIENT_WAITS", "RATE_WAITS":
        monkeypatch.setattr(client, name, (0,) * len(getattr(client, name)))
    return lambda url, **options: mbtilib.evaluate(
        **{"model": "mock", "base_url": url, "corpus": CORPUS, "out": tmp_path / "run"} | options
    )


def test_a_deprecated_temperature_is_dropped_with_one_note(run):
    def script(request):
        return (400, error("`temperature` is deprecated for this model.")) if "temperature" in request else "[[5]]"

    with chat_server(script) as (url, _), pytest.warns(DataWarning, match="refuses `temperature`") as notes:
        assert run(url).complete and run(url).usage["stored"] == 40
    assert len([note for note in notes if note.category is DataWarning]) == 1


@pytest.mark.parametrize(
    "fault",
    [
        (429, gemini("PerMinute", "0.01s")),
        (429, error("You exceeded your current quota."), {"Retry-After": 0}),
        (503, error("overloaded"), {"Retry-After": 0}),
        error("Rate limit exceeded", code=429),
        error("Rate limit exceeded", code="rate_limit_exceeded"),
        error("Provider returned error", code="502"),
        completion("") | error("slow down", code=429),
        completion(None, None, error={"code": 502, "message": "gone"}),
    ],
)
def test_a_passing_fault_is_waited_out(run, fault):
    answers = iter([fault] * 4)
    with chat_server(lambda _: next(answers, "[[7]]")) as (url, requests):
        assert list(run(url, limit=2, concurrency=1).table["prediction"]) == [0.75, 0.75] and len(requests) == 6


def test_a_delay_in_the_body_is_honoured(run):
    times = []

    def script(_):
        times.append(time.monotonic())
        return (429, gemini("PerMinute")) if len(times) == 1 else "[[7]]"

    with chat_server(script) as (url, _):
        assert run(url, limit=1).complete and times[1] - times[0] >= 0.2


def test_a_request_that_keeps_missing_its_turn_does_not_stop_a_run_that_is_getting_on(run):
    tries = Counter()

    def script(request):
        tries[writer(request)] += 1
        unlucky = writer(request) == next(iter(tries)) and len(tries) < 40
        time.sleep(0.01)
        return (429, error("slow down")) if unlucky else "[[7]]"

    with chat_server(script) as (url, _):
        assert run(url, concurrency=2).complete and max(tries.values()) > len(client.RATE_WAITS)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ((429, gemini("PerDay")), "daily quota"),
        ((403, error("Forbidden")), "refused the key"),
        (error("Insufficient credits", code=402), "Add credit"),
        (error("No auth", code=401), "refused the key"),
        ((400, error("response_format json_schema is not available")), "Leave out `constrain`"),
    ],
)
def test_a_lasting_fault_stops_the_run_at_once(run, fault, message):
    with chat_server(lambda _: fault) as (url, requests), pytest.raises(InputError, match=message):
        run(url, concurrency=1, constrain=True)
    assert len(requests) == 1


@pytest.mark.parametrize(
    "fault",
    [
        (403, error("flagged", metadata={"reasons": ["self-harm"], "flagged_input": "my credit balance, too long"})),
        (400, error("The response was filtered", code="content_filter")),
        completion(None, "content_filter"),
        completion("[[3]]", "content_filter"),
        {"choices": [{"finish_reason": "content_filter"}]},
    ],
)
def test_filtered_posts_count_as_unanswered_however_many_and_the_rest_go_on(run, fault):
    with chat_server(lambda request: fault if writer(request) >= 4 else "[[7]]") as (url, requests):
        for _ in range(2):
            done = run(url)
            assert done.table["status"].value_counts().to_dict() == {"rejected": 36, "ok": 4}
    assert set(done.scores["read"]) == {0.1} and len(requests) == 40 + 36


def test_errors_that_were_stored_as_replies_are_asked_again_and_filters_are_not(run, tmp_path):
    with chat_server(lambda _: "[[7]]") as (url, _):
        run(url, limit=3)
        with closing(sqlite3.connect(tmp_path / "run/replies.sqlite")) as db, db:
            for row, body in (1, completion("") | error("busy", code=429)), (2, completion(None, "content_filter")):
                db.execute("UPDATE replies SET response = ? WHERE rowid = ?", [json.dumps(body), row])
        done = run(url, limit=3, overwrite=True)
    assert sorted(done.table["status"]) == ["ok", "ok", "rejected"] and done.usage["new"] == 1
    assert b"busy" in snapshot(tmp_path)["run/replies.sqlite"]


@pytest.mark.parametrize(
    ("reply", "prediction"),
    [
        (completion("Okay, perhaps [[3]], but wait", "length"), None),
        (completion('First {"score": 3}, though', "length"), None),
        (completion('{"reasoning": "say [[3]] or', "length"), None),
        (completion("perhaps [[3]]</think>I say [[7]] since", "length"), 0.75),
        (completion("[[7]] since one might say [[3]]", "length"), 0.75),
        (completion('{"score": 7}\n\n\n', "length"), 0.75),
        (completion(None, "length", message={"content": "I say [[7]] since", "reasoning": "hm"}), 0.75),
    ],
)
def test_a_draft_in_a_reply_that_was_cut_off_is_no_answer(run, reply, prediction):
    with chat_server(lambda _: reply) as (url, _):
        row = run(url, limit=1).table.iloc[0]
    assert row["status"] == "truncated" if prediction is None else row["prediction"] == prediction


@pytest.mark.parametrize("method", ["zero-shot", "psycot"])
def test_reasoning_that_spends_the_limit_stops_the_run_early(run, method):
    with chat_server(lambda _: completion(None, "length")) as (url, requests):
        with pytest.raises(InputError, match="Raise `max_tokens`"):
            run(url, method=method, concurrency=2)
        assert len(requests) <= 12


def test_a_model_that_is_often_cut_off_but_also_answers_goes_on(run):
    with chat_server(lambda request: completion("Let me", "length") if writer(request) % 2 else "[[7]]") as (url, _):
        done = run(url)
    assert set(done.scores["read"]) == {0.5} and "`max_tokens`" in done.report


def test_the_shell_is_told_of_flags_and_python_of_arguments(run, monkeypatch):
    with chat_server(lambda request: "Hard to tell." if request["model"] == "mock" else (404, error("no"))) as (url, _):
        done = run(url, limit=1)
        for spelling, advice, cure in (
            (caller.in_python, "With constrain=True,", "Check `model`, and that `base_url` ends.*the same call"),
            (caller.in_the_shell, "With --constrain,", "Check --model, and that --base-url ends.*the same command"),
        ):
            monkeypatch.setattr(caller, "_spelling", spelling)
            assert advice in done.report
            with pytest.raises(InputError, match=cure):
                run(url, limit=1, model="other")


def test_progress_goes_to_the_listener_or_else_to_standard_error(run, monkeypatch, capsys):
    monkeypatch.setattr(caller, "QUIET_FOR", -1)
    heard = []
    with chat_server(lambda _: "[[7]]") as (url, _):
        with caller.listening(heard.append):
            run(url, limit=2)
        assert "mock zero-shot: 1 of 2 done" in heard[-1] and not capsys.readouterr().err
        run(url, limit=2)
    assert "mock zero-shot: 1 of 2 done" in capsys.readouterr().err


def test_with_no_answer_read_there_is_no_score(tmp_path):
    CORPUS.head(6).to_csv(tmp_path / "corpus.csv", index=False)
    pd.DataFrame({"text": ["calm", "tense"], "label": [0, 1]}).to_csv(tmp_path / "posts.csv", index=False)
    with chat_server(lambda _: "Hard to tell.") as (url, _):
        server = ["--model", "mock", "--base-url", url]
        for words in (
            ["evaluate", *server, "--corpus", "corpus.csv", "--out", "run"],
            ["stress", *server, "--posts", "posts.csv", "--out", "stress"],
            ["score", "run", "--corpus", "corpus.csv"],
        ):
            done = cli(*words, cwd=tmp_path)
            assert done.returncode == 1 and "could be read" in done.stderr and not re.search(r"\d\.\d", done.stdout)


def test_scores_carry_the_share_that_was_read(run, tmp_path):
    with chat_server(lambda request: "[[7]]" if writer(request) % 4 else "Hard to tell.") as (url, _):
        run(url)
    mute = pd.DataFrame({"system": "mute", "item": CORPUS["id"], "trait": "E/I", "prediction": "", "status": "empty"})
    with pytest.warns(DataWarning, match="count as the worst"):
        scores = mbtilib.score([tmp_path / "run", mute], CORPUS)
    assert set(scores.table["read"]) == {0.75, 0} and list(scores.leaderboard()["read"]) == [0.75, 0]


def test_top_logprobs_is_lowered_to_five(run):
    def script(request):
        if request["top_logprobs"] > 5:
            return 400, error("Invalid value for 'top_logprobs': must be less than or equal to 5.")
        return completion("7", logprobs={"content": [{"token": "7", "top_logprobs": [{"token": "7", "logprob": 0}]}]})

    with chat_server(script) as (url, _):
        assert set(run(url, method="logprob").table["prediction"]) == {0.75}


def ollama(context, *, to_half, fingerprint):
    """It drops the oldest turns, then cuts what is still too long. `cut` collects the writers to whom it did either."""
    cut = set()

    @cache
    def sizes(text):
        return len(text.split()), len(re.findall("[一-鿿]", text))

    def count(messages):
        words, signs = map(sum, zip(*(sizes(each["content"]) for each in messages), strict=True))
        return round(1.39 * words + 0.8 * signs) + 5 * len(messages)

    def script(request):
        system, *turns = request["messages"]
        if count(request["messages"]) > context and request["max_tokens"] > 1:
            cut.add(str(writer(request)))
        while len(turns) > 1 and count([system, *turns]) > context:
            turns = turns[1:]
        tokens = count([system, *turns])
        tokens = tokens if tokens <= context else context // 2 + 2 if to_half else context
        return completion("[[5]]", prompt_tokens=tokens) | {"system_fingerprint": fingerprint}

    return script, cut


@pytest.mark.parametrize("to_half", [False, True])
@pytest.mark.parametrize(("context", "fingerprint"), [(1024, None), (1000, "fp_ollama")])
@pytest.mark.parametrize(
    ("method", "post"), [("zero-shot", "word " * 20), ("zero-shot", "字" * 40), ("psycot", "word " * 6)]
)
def test_just_the_prompts_that_ollama_cut_are_left_out(run, method, post, context, fingerprint, to_half):
    corpus = CORPUS.assign(text=[[f"I am writer {n} here."] + [post] * (2 * n) for n in range(40)])
    script, cut = ollama(context, to_half=to_half, fingerprint=fingerprint)
    with chat_server(script) as (url, _), pytest.warns(DataWarning, match="OLLAMA_CONTEXT_LENGTH"):
        done = run(url, corpus=corpus, method=method)
    assert set(done.table.query("status != 'ok'")["item"]) == cut and 5 < len(cut) < 38
    assert "OLLAMA_CONTEXT_LENGTH" in done.report


def test_a_whole_prompt_of_a_round_length_is_kept(run):
    def script(request):
        return completion("[[5]]", prompt_tokens=512 + 30 * (request["max_tokens"] == 1))

    with chat_server(script) as (url, _):
        done = run(url, corpus=CORPUS.assign(text="word " * 70), limit=1)
    assert done.complete and done.usage["probes"] == 1 and "1 more checked" in done.report


def test_azures_address(run, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "mock-azure-secret")
    seen = []

    class Azure(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            seen.append((self.path, self.headers["api-key"]))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(completion("[[7]]")).encode())

        def log_message(self, *_):
            pass

    path = "/openai/deployments/mine/chat/completions?api-version=2024-10-21"
    with serving(Azure) as url:
        assert run(url + path, limit=1).complete
        assert run(url + path.replace("/chat/completions", ""), limit=1).usage["stored"] == 1
        with pytest.raises(InputError, match="no query but") as refusal:
            run(f"{url}{path}&key=mock-azure-secret")
    assert seen == [(path, "mock-azure-secret")] and "secret" not in str(refusal.value) + str(snapshot(tmp_path))


@pytest.mark.parametrize(("scheme", "message"), [("socks5", "NO_PROXY=127.0.0.1"), ("socks", "socks5://HOST:PORT")])
def test_a_socks_proxy_that_does_not_work_is_named(run, monkeypatch, dead_url, scheme, message):
    for name in "no_proxy", "NO_PROXY", "http_proxy", "HTTP_PROXY", "all_proxy":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("ALL_PROXY", dead_url.replace("http://", f"{scheme}://me:hunter2@"))
    with chat_server(lambda _: "[[7]]") as (url, _), pytest.raises(InputError, match=message) as caught:
        run(url)
    assert "hunter2" not in str(caught.value)


def test_ctrl_c_ends_a_run_where_only_a_wait_with_a_timeout_can_be_interrupted(run, monkeypatch):
    def as_on_windows(work, timeout=None):
        futures.wait(work, timeout)
        raise KeyboardInterrupt

    def slow(_):
        time.sleep(0.1)
        return "[[7]]"

    monkeypatch.setattr(runner, "wait", as_on_windows)
    with chat_server(slow) as (url, requests), pytest.raises(KeyboardInterrupt):
        run(url, concurrency=1)
    assert len(requests) < 40
