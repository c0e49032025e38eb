"""Constrained answers, more fields in a request, and traits other than MBTI's. Every reply here is a mock."""

import json
import re
import sqlite3
from contextlib import closing

import jsonschema
import numpy as np
import pandas as pd
import pytest
from command import cli
from support import chat_server, completion

import mbtilib
from mbtilib import DataWarning, InputError
from mbtilib.llm.results import model_and_method
from mbtilib.sources.predictions import run_settings
from mbtilib.study import dreaddit

pytestmark = pytest.mark.filterwarnings("ignore::mbtilib.errors.DataWarning")
CORPUS = pd.DataFrame({"id": list("abcde"), "text": [f"I am writer {n}, and say so." for n in range(5)]})
CORPUS["E/I"] = np.linspace(0, 1, 5)
OTHER = CORPUS.drop(columns="E/I").assign(Openness=[1, 2, 3, 4, 5], calm=list("nnnyy"))
POLES = {"openness": ("set in their $ways", "curious"), "calm": ("tense", "at ease")}
METHODS = ["zero-shot", "step-by-step", "few-shot", "psycot"]


def schema_of(request):
    return request["response_format"]["json_schema"]["schema"]


def truthful(request):
    share = int(re.findall(r"writer (\d)", str(request["messages"]))[-1]) / 4
    if "response_format" not in request:
        return f"[[{1 + 8 * share:g}]]" if "[[score]]" in str(request) else f"CHOICE: {'AB'[share > 0.5]}"
    reply = {
        name: field["enum"][round(share * (len(field["enum"]) - 1))] if "enum" in field else 'No: [[3]], "score": 2,'
        for name, field in schema_of(request)["properties"].items()
    }
    jsonschema.validate(reply, schema_of(request))
    return json.dumps(reply)


@pytest.fixture
def served(tmp_path):
    with chat_server(truthful) as (url, requests):
        usual = {"model": "mock", "base_url": url, "corpus": CORPUS, "out": tmp_path / "run"}
        yield (lambda **options: mbtilib.evaluate(**usual | options)), requests


@pytest.mark.parametrize(("labels", "options"), [("soft", list(range(1, 10))), ("hard", ["A", "B"])])
@pytest.mark.parametrize("method", METHODS)
def test_constrained_answers(served, tmp_path, method, labels, options):
    run, requests = served
    done = run(method=method, labels=labels, constrain=True)
    expected = CORPUS["E/I"] if labels == "soft" else CORPUS["E/I"] > 0.5
    assert list(done.table.sort_values("item")["prediction"]) == list(expected)
    last = max(requests, key=lambda request: len(request["messages"]))
    *reasoning, answer = fields = list(schema_of(last)["properties"])
    assert reasoning == (["reasoning"] if method == "step-by-step" else []) and fields == sorted(fields)
    assert schema_of(last)["properties"][answer]["enum"] == options and schema_of(last)["required"] == fields
    assert not re.search(r"\[\[|CHOICE", str([each for each in last["messages"] if each["role"] != "assistant"]))
    assert model_and_method(done.table["system"]).iloc[0].tolist() == ["mock (constrained)", method]
    assert run_settings(tmp_path / "run")["constrain"] and set(done.scores["constrained"]) == {"yes"}


def test_constrained_stress(tmp_path):
    posts = pd.DataFrame({"text": ["writer 0", "writer 4"], "label": [1, 0]})
    with chat_server(truthful) as (url, requests):
        for _ in range(2):
            done = mbtilib.stress(model="mock", base_url=url, posts=posts, constrain=True, out=tmp_path)
    assert set(done.scores["value"]) == {100} and set(done.scores["read"]) == {1}
    assert done.table["first"].equals(done.table["final"]) and schema_of(requests[-1])["required"] == [
        "reasoning",
        "verdict",
    ]
    assert dreaddit.origin(str(tmp_path)) == "your constrained run, 100% read"


def test_servers_that_ignore_the_schema_or_refuse_its_bound(tmp_path):
    def script(request):
        return (400, {"error": "'maxLength' is not permitted"}) if "maxLength" in str(request) else "I say [[7]]"

    with chat_server(script) as (url, _), pytest.warns(DataWarning, match="ignores `constrain`"):
        done = mbtilib.evaluate(
            model="mock", base_url=url, corpus=CORPUS, method="step-by-step", constrain=True, out=tmp_path
        )
    assert set(done.table["prediction"]) == {0.75}


@pytest.mark.parametrize("stray", ["[[7]]", '```json\n{"score": 7}\n```', '{"score": 7.5}', '{"score": 7, "why": ""}'])
def test_a_run_is_not_called_constrained_if_one_reply_broke_the_schema(tmp_path, stray):
    with chat_server(lambda request: stray if "writer 2" in str(request) else truthful(request)) as (url, _):
        for limit in 1, 5, 5:  # the last is read from the store
            done = mbtilib.evaluate(model="m", base_url=url, corpus=CORPUS, constrain=True, limit=limit, out=tmp_path)
    assert set(done.table["system"]) == {"m (JSON prompt) zero-shot"} and "constrained" not in done.scores
    assert "constrained" not in (tmp_path / "predictions.csv").read_text() and done.usage["stored"] == 5


@pytest.mark.parametrize(
    "reply",
    [
        completion('{"sco', "length"),
        completion(None, message={"content": None, "refusal": "I cannot."}),
        '<think>Hm.</think>\n{"score": 7}',
    ],
)
def test_replies_that_an_enforcing_server_can_send_leave_the_mark(tmp_path, reply):
    with chat_server(lambda _: reply) as (url, _):
        done = mbtilib.evaluate(model="m", base_url=url, corpus=CORPUS, constrain=True, out=tmp_path)
    assert set(done.table["system"]) == {"m (constrained) zero-shot"}


def test_a_stress_run_is_not_called_constrained_if_the_schema_was_ignored(tmp_path):
    posts = pd.DataFrame({"text": ["writer 0", "writer 4"], "label": [1, 0]})
    with chat_server(lambda _: "[[6]] CHOICE: A [[yes]]") as (url, _):
        done = mbtilib.stress(model="mock", base_url=url, posts=posts, constrain=True, out=tmp_path)
    assert "constrained" not in done.scores and dreaddit.origin(str(tmp_path)) == "your run, 100% read"
    assert "constrained" not in (tmp_path / "profiles.csv").read_text()


def test_an_edited_template_that_constrain_passes_over_is_named(served, tmp_path):
    (tmp_path / "prompts.toml").write_text('answer_soft = "From $first to $second: [[score]]"')
    with pytest.warns(DataWarning, match="does not use answer_soft"):
        served[0](templates=tmp_path, constrain=True, dry_run=True)


def test_with_the_papers_cuts_the_requests_are_those_of_the_first_release(served, tmp_path):
    """The digest is of what commit 376a4b9 sends for these calls. The store's keys are made of the same."""
    from mbtilib.llm.store import request_key

    run, requests = served
    for method in METHODS:
        for labels in "soft", "hard":
            run(method=method, labels=labels, concurrency=1, cut_posts=True, overwrite=True)
    assert request_key("", {"all": requests}, 1)[:16] == "5fd3fc66bd5e25cd"
    sent = {name: value for name, value in requests[0].items() if name != "key"}
    with closing(sqlite3.connect(tmp_path / "run/replies.sqlite")) as db:
        (first,) = db.execute("SELECT key FROM replies ORDER BY rowid").fetchone()
    assert first == request_key(run_settings(tmp_path / "run")["base_url"], sent, 1)


def test_extra_fields_and_no_temperature(tmp_path):
    CORPUS.to_csv(tmp_path / "corpus.csv", index=False)
    extra = '{"seed": 1, "max_tokens": null, "chat_template_kwargs": {"enable_thinking": false}}'
    with chat_server(truthful) as (url, requests):
        words = ["evaluate", "--model", "mock", "--base-url", url, "--corpus", "corpus.csv", "--out", "run"]
        assert cli(*words, cwd=tmp_path).returncode == 0
        assert cli(*words, "--temperature", "none", "--extra-body", extra, "--overwrite", cwd=tmp_path).returncode == 0
    assert len(requests) == 10 and set(requests[-1]) == {"model", "messages", "seed", "chat_template_kwargs", "key"}
    assert run_settings(tmp_path / "run")["extra_body"] == json.loads(extra)


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        *((extra, "JSON object") for extra in ["{seed: 1}", "[1]", '{"a": NaN}', {"a": object()}]),
        *((extra, "cannot set") for extra in ['{"messages": []}', {"stream": True}]),
        *((extra, "no key") for extra in ['{"api_key": "x"}', {"user": {"name": "sk-mock-secret"}}]),
    ],
)
def test_extra_fields_that_are_refused(served, monkeypatch, tmp_path, extra, message):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-mock-secret")
    with pytest.raises(InputError, match=message):
        served[0](extra_body=extra)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("constrain", [False, True])
@pytest.mark.parametrize("method", METHODS[:3])
def test_any_trait_is_rated_in_its_labels_units(served, tmp_path, method, constrain):
    run, requests = served
    options = {"corpus": OTHER, "poles": POLES, "method": method, "constrain": constrain}
    soft = run(**options).table.pivot(index="item", columns="trait", values="prediction")
    assert soft.to_dict("list") == {"Openness": [1, 2, 3, 4, 5], "calm": [0, 0.25, 0.5, 0.75, 1]}
    assert "set in their $ways versus curious" in str(requests) and "MBTI" not in str(requests)
    assert set(run(labels="hard", overwrite=True, **options).scores["value"]) == {100}
    assert set(mbtilib.score(tmp_path / "run", OTHER).summary.query("metric == 'pole_accuracy'")["value"]) == {1}


def test_a_scale_wider_than_the_labels_is_recorded_for_scoring(served, tmp_path):
    done = served[0](corpus=OTHER, poles=POLES, dimensions="openness", scale="0,8", labels="hard")
    assert set(done.table["prediction"]) == {0, 8}
    assert len(mbtilib.score(tmp_path / "run", OTHER).entries) == 5


def test_poles_from_a_file_and_its_faults(served, tmp_path):
    (path := tmp_path / "poles.csv").write_text("Trait;Low;High\nCalm;tense, jumpy;at ease\n")
    with pytest.warns(DataWarning, match="does not describe Openness"):
        assert "tense, jumpy versus at ease" in served[0](corpus=OTHER, poles=path, dry_run=True).prompt
    for poles, message in (None, "`poles`"), ({"calm": ("a", "")}, "both its poles"), ({"calm": "ab"}, "two texts"):
        with pytest.raises(InputError, match=message):
            served[0](corpus=OTHER, poles=poles)


def test_psycot_needs_a_questionnaire(served, tmp_path):
    run, requests = served
    options = {"corpus": OTHER, "poles": POLES, "method": "psycot", "dimensions": "calm"}
    with pytest.raises(InputError, match="no questionnaire for calm"):
        run(**options)
    assert not requests
    (tmp_path / "questionnaire.toml").write_text('calm = [["In a queue, the writer:", "fumes", "daydreams"]]')
    assert run(templates=tmp_path, **options).usage["new"] == 10
