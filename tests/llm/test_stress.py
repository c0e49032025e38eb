"""`stress` against a scripted server. Every reply here is a mock."""

import re

import pandas as pd
import pytest
from support import chat_server, completion, defined_in

import mbtilib
from mbtilib import InputError
from mbtilib.scoring import conditions
from mbtilib.sources.dreaddit import read_answers, read_posts

pytestmark = pytest.mark.filterwarnings("ignore::mbtilib.errors.DataWarning")
POSTS = pd.DataFrame({"id": ["a", "b"], "text": ["calm post", "tense post"], "label": [0, 1]})


def script(request):
    """Rates the tense writer 7, and finds stress wherever the profile leans to introversion."""
    system, text = (each["content"] for each in request["messages"])
    if "MBTI preference" in system:
        return ["[[2]]", "[[7]]"]["tense" in text] if "[[score]]" in system else f"CHOICE: {'AB'['tense' in text]}"
    shown = re.search(r"([\d.]+)% Introversion", text)
    return "No doubt. [[yes]]" if shown and float(shown[1]) > 50 else "[[no]]"


def test_profiles_are_the_right_way_round_and_the_controls_are_not(tmp_path):
    with chat_server(script) as (url, requests):
        done = mbtilib.stress(model="mock", base_url=url, posts=POSTS, rounds=2, out=tmp_path)
        planned = mbtilib.stress(model="mock", base_url=url, posts=POSTS, rounds=2, dry_run=True)
    assert len(requests) == planned.requests == 2 * 8 + 2 * 2 * 5
    accuracy = done.scores.query("metric == 'accuracy'").set_index("condition")["value"]
    assert accuracy.to_dict() == {"none": 50, "hard": 100, "soft": 100, "reversed": 0, "other": 0}
    assert "tense post\\n\\nThe writer's profile:\\n25.0% Extraversion, 75.0% Introversion" in str(requests)


def test_a_failed_profile_is_never_shown(tmp_path):
    def failing(request):
        return (400, {"error": "filtered"}) if "tense" in str(request) and "CHOICE" in str(request) else script(request)

    with chat_server(failing) as (url, _):
        done = mbtilib.stress(model="mock", base_url=url, posts=POSTS, out=tmp_path)
    assert done.table.query("status != 'ok'")[["item", "condition", "status"]].to_numpy().tolist() == [
        ["b", "hard", "no-profile"]
    ]
    assert not done.complete


@pytest.mark.parametrize("refused", ["tense", "calm"])
@pytest.mark.parametrize(
    "refusal", ["I cannot help with that.", None, completion("Hm", "length"), completion(None, "content_filter")]
)
def test_a_model_that_refuses_one_kind_of_post_gets_half_right(tmp_path, refusal, refused):
    posts = pd.DataFrame({"text": [f"{kind} {n}" for n in range(3) for kind in ("calm", "tense")], "label": [0, 1] * 3})

    def choosy(request):
        if refused in str(request):
            return refusal
        return script(request) if "MBTI preference" in str(request) else ["[[no]]", "[[yes]]"]["tense" in str(request)]

    with chat_server(choosy) as (url, _):
        done = mbtilib.stress(model="mock", base_url=url, posts=posts, out=tmp_path)
    accuracy = done.scores.query("metric == 'accuracy'")
    assert list(accuracy["value"]) == [50] * 5 and list(accuracy["read"]) == [0.5] * 5
    counts = conditions.count(read_answers(tmp_path))
    for reading in conditions.READINGS:
        assert set(conditions.round_scores(counts, reading)["accuracy"]) == {50}


@pytest.mark.parametrize("truth", ["yes", "no"])
def test_no_test_credits_a_missing_answer_unless_the_releases_rule_is_asked_for(truth):
    both = pd.DataFrame({"item": range(20), "round": 1, "truth": truth})
    wrong = {"yes": "no", "no": "yes"}[truth]
    answers = pd.concat([both.assign(condition="none", final=wrong), both.assign(condition="soft", final="none")])
    answers["first"] = answers["final"]
    exact_tests = defined_in("04-dreaddit.ipynb")["exact_tests"]
    assert list(exact_tests(conditions.count(answers), "final")["p_value"]) == [1]
    as_released = conditions.round_scores(conditions.count(answers, unanswered_is_yes=True), "final")
    assert list(as_released["accuracy"]) == [0, 100 * (truth == "yes")]


def test_a_run_that_was_stopped_is_not_analysed(tmp_path):
    def broke(request):
        is_late = "100.0%" in str(request)
        return (402, {"error": "Pay."}) if is_late else script(request)

    with chat_server(broke) as (url, _), pytest.raises(InputError, match="Add credit"):
        mbtilib.stress(model="mock", base_url=url, posts=POSTS, out=tmp_path, concurrency=1)
    with pytest.raises(InputError, match="6 questions unasked"):
        read_answers(tmp_path)


def test_neither_reading_of_a_users_run_scores_a_draft(tmp_path):
    with chat_server(lambda _: "[THINK] yes [/THINK] [[no]]") as (url, _):
        done = mbtilib.stress(model="mock", base_url=url, posts=POSTS, out=tmp_path)
    assert set(done.table["first"]) == set(done.table["final"]) == {"no"}


def test_recorded_profiles_and_dreaddits_own_file(with_release, real, other_data, tmp_path):
    full = other_data / "dreaddit/dreaddit-test.csv"
    with chat_server(script) as (url, requests):
        mbtilib.stress(model="mock", base_url=url, recorded_profiles=True, limit=3, out=tmp_path)
        assert mbtilib.stress(model="mock", base_url=url, posts=full, dry_run=True).requests == 715 * 13
        with pytest.raises(InputError, match=r"cover 30\d of these 715"):
            mbtilib.stress(model="mock", base_url=url, posts=full, recorded_profiles=True, out=tmp_path)
    assert "MBTI preference" not in str(requests) and len(read_posts()) == 300
    used = pd.read_csv(tmp_path / "profiles.csv", dtype={"item": str}).merge(
        real.profiles, on=["system", "item", "trait"]
    )
    assert len(used) == 24 and (used["prediction_x"] == used["prediction_y"]).all()


@pytest.mark.slow
def test_the_notebooks_take_runs(with_release, tmp_path):
    with chat_server(script) as (url, _):
        mbtilib.stress(model="mock", base_url=url, posts=POSTS, out=tmp_path / "stress")
        for labels in "soft", "hard":
            mbtilib.evaluate(model="mock", base_url=url, labels=labels, limit=5, out=tmp_path / labels)
    parameters = {"runs": [tmp_path / "soft", tmp_path / "hard"], "stress_run": tmp_path / "stress", "formats": "png"}
    mbtilib.run(["models", "dreaddit"], parameters, out=(out := tmp_path / "results"))
    for name in "tables/table-05", "tables/table-09", "tables/table-10", "figures/figure-17", "figures/scores-ei":
        assert "mock" in (out / f"{name}.csv").read_text()
    assert "your run, 100% read" in (out / "tables/table-05.csv").read_text()
    assert "by its final answer" in (out / "tables/stress-paired.tex").read_text()
    assert "other - soft" in (out / "tables/stress-paired.csv").read_text()
