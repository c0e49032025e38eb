"""A server that refuses a field, and dialogues that an earlier release stored. Every reply here is a mock."""

import json
import warnings

import pandas as pd
import pytest
from support import chat_server, completion

import mbtilib
from mbtilib import DataWarning, InputError
from mbtilib.llm import client, runner
from mbtilib.llm.adaptations import adapted
from mbtilib.llm.replies import Complaint, ItemError, ServerError
from mbtilib.llm.server_errors import RETRY, find_remedy

CORPUS = pd.DataFrame({"id": ["a", "b"], "text": ["I like a long walk.", "I like a loud party."], "E/I": [1, 0]})
SENT = {
    "model": "mock",
    "temperature": 0.0,
    "max_tokens": 1024,
    "messages": [{"role": "system", "content": "Judge."}, {"role": "user", "content": "A post."}],
    "response_format": {"json_schema": {"strict": True, "schema": {"reasoning": {"maxLength": 9}}}},
    "seed": 1,
}


def remedy(status, message, fixed=("seed",), sent=SENT, is_lasting=False):
    return find_remedy(Complaint(status, json.dumps({"error": {"message": message}})), sent, fixed, is_lasting)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """A run, and the notes that it gave."""
    monkeypatch.setattr(client, "WAITS", (0, 0))

    def evaluate(url, **options):
        with warnings.catch_warnings(record=True) as notes:
            warnings.simplefilter("always")
            usual = {"model": "mock", "base_url": url, "corpus": CORPUS, "out": tmp_path, "concurrency": 1}
            done = mbtilib.evaluate(**usual | options)
        return done, [str(each.message) for each in notes if each.category is DataWarning]

    return evaluate


@pytest.mark.parametrize(
    ("status", "message", "field"),
    [
        ("400", "Unknown name 'temperature': cannot find field.", "temperature"),
        ("422", "该模型没有 Temperature 参数", "temperature"),
        ("400 in 200", "temperature?", "temperature"),
        ("400", "Extra inputs are not permitted: max_tokens", "max_tokens"),
        ("400", "maxOutputTokens is unknown", "max_tokens"),
        ("400", "unknown variant `system`", "messages"),
        ("400", "Developer instruction is not enabled for this model", "messages"),
        ("400", "Bad schema keyword maxLength", "maxLength"),
        ("400", "Unknown field: strict", "strict"),
        ("400", f"No role 'system' here. You sent {SENT}", "messages"),
    ],
)
def test_a_refusal_is_understood_by_the_field_that_it_names(status, message, field):
    found = remedy(status, message)
    assert found.field == field and adapted(SENT, found) != SENT
    assert adapted(adapted(SENT, found), found) == adapted(SENT, found)


CONTEXT = "This model's maximum context length is 4096 tokens."


@pytest.mark.parametrize(
    ("message", "status"),
    [
        ("The input token count (9000) exceeds the maximum number of tokens allowed (8192).", "too-long"),
        ("max_tokens must be at least 1, got -80.", "too-long"),
        (f"{CONTEXT} However, your messages resulted in 5000 tokens.", "too-long"),
        (f"{CONTEXT} You requested 6024 tokens (5000 in the messages, 1024 in the completion).", "too-long"),
        (f"{CONTEXT} You requested 4524 tokens (3500 in the messages, 1024 in the completion).", "no-room"),
        (f"'max_tokens' is too large: 1024. {CONTEXT} Your request has 3500 input tokens.", "no-room"),
        ("`inputs` tokens + `max_new_tokens` must be <= 4096. Given: 3500 `inputs` tokens", "no-room"),
        ("`inputs` tokens + `max_new_tokens` must be <= 4096. Given: 5000 `inputs` tokens", "too-long"),
        ("input length and `max_tokens` exceed context limit: 3500 + 1024 > 4096", "no-room"),
        ("maxOutputTokens is out of range", "limit-refused"),
        ("max_tokens is too large: 1024. This model supports at most 512 completion tokens.", "limit-refused"),
    ],
)
def test_a_complaint_about_a_length_changes_no_field_and_names_the_cause(message, status):
    with pytest.raises(ItemError, match=status):
        remedy("400", message)


@pytest.mark.parametrize("name", ["seed", "temperature"])
def test_a_field_of_extra_body_is_never_dropped(name):
    with pytest.raises(ServerError, match=f"No {name} here.*Change `extra_body`"):
        remedy("400", f"No {name} here", fixed=[name])


def test_a_server_error_is_a_refusal_only_if_it_lasts(run):
    assert remedy("500", "The system is down.") == RETRY

    def script(request):
        return (500, {"error": "The template has no system turn"}) if len(request["messages"]) == 2 else "[[7]]"

    with chat_server(script) as (url, requests):
        done, notes = run(url)
    assert done.complete and len(requests) == 3 + 2 and len(notes) == 1 and "refuses `system`" in notes[0]


def test_each_change_is_told_once(run):
    def script(request):
        refused = [name for name in request if name in ("temperature", "max_tokens")]
        return (400, {"error": {"message": "No.", "param": refused[0]}}) if refused else "[[7]]"

    with chat_server(script) as (url, requests):
        done, notes = run(url, temperature=0.7)
    assert done.complete and len(requests) == 2 + 2
    assert [note.split("`")[1] for note in notes] == ["temperature", "max_tokens"]


def test_a_change_that_does_not_help_is_not_kept(run):
    answers = iter([(400, {"error": "This post on temperature will not do."})] * 2)
    with chat_server(lambda _: next(answers, "[[7]]")) as (url, requests):
        done, notes = run(url)
    assert list(done.table["status"]) == ["rejected", "ok"] and not notes
    assert ["temperature" in each for each in requests] == [True, False, True]


def test_a_refused_probe_leaves_the_token_limit_alone(run):
    def script(request):
        is_probe = request.get("max_tokens", request.get("max_completion_tokens")) == 1
        return (400, {"error": "max_tokens is below 16"}) if is_probe else completion("[[7]]", prompt_tokens=512)

    with chat_server(script) as (url, requests):
        done, notes = run(url, corpus=CORPUS.assign(text=["word " * 70, "other " * 70]))
    assert done.complete and not notes and [each["max_tokens"] for each in requests] == [1024, 1, 1024, 1]


def test_log_probabilities_are_never_dropped(run):
    with chat_server(lambda _: (400, {"error": "logprobs: no"})) as (url, requests):
        with pytest.raises(InputError, match="no log probabilities"):
            run(url, method="logprob")
        assert [each["top_logprobs"] for each in requests] == [20, 5]


def test_dialogues_that_were_stored_with_their_drafts_are_rescored_and_resumed(run, monkeypatch):
    is_down = True

    def script(request):
        if is_down and len(request["messages"]) == 8 and "party" in str(request):
            return 413, {"error": "not now"}
        tokens = sum(len(each["content"]) for each in request["messages"]) // 4 + 300
        return completion("[THINK]" + "Maybe [[2]]. " * 50 + "[/THINK]8", prompt_tokens=tokens)

    with chat_server(script) as (url, requests):
        with monkeypatch.context() as earlier_release:
            earlier_release.setattr(runner, "visible", runner.outside_think_tags)
            run(url, method="psycot", dimensions="E/I")
        assert len(requests) == 12 + 4 and "Maybe" in str(requests)
        is_down, requests[:] = False, []
        for new in 9, 0:
            done, notes = run(url, method="psycot", dimensions="E/I")
            assert list(done.table["prediction"]) == [0.875] * 2 and done.usage.get("new", 0) == new
            assert notes == [runner.DRAFTS_WERE_SENT]
    assert len(requests) == 9 and "Maybe" not in str(requests)
