"""Other people's corpora: their columns, a row for each post, yes/no traits, and what the commands print."""

import re

import numpy as np
import pandas as pd
import pytest
from command import cli
from support import big_five, chat_server, predictions

import mbtilib
from mbtilib import DataWarning, InputError, caller, stats
from mbtilib.sources.predictions import read_predictions

USERS = pd.DataFrame({"participant": np.random.default_rng(0).permutation(40) + 1, "calm": list("yyyn") * 10})
USERS["text"] = [f"entry {n} about {'tea' if calm == 'y' else 'storms'} today" for n, calm in enumerate(USERS["calm"])]
PERFECT = USERS[["participant", "calm"]].rename(columns={"participant": "item"})


def accuracy(scores):
    return scores.summary.query("metric == 'pole_accuracy'").set_index("trait")["value"].to_dict()


@pytest.mark.filterwarnings("ignore::mbtilib.DataWarning")
def test_ids_that_could_be_row_numbers_or_a_column_raise_a_question():
    guesses = PERFECT.assign(calm=PERFECT["calm"].map({"y": 0.9, "n": 0.1}))
    with pytest.raises(InputError, match=r"(?s)id='row'.*participant"):
        mbtilib.score(guesses, USERS)
    assert accuracy(mbtilib.score(guesses, mbtilib.read_corpus(USERS, id="participant"))) == {"calm": 1}
    by_row = guesses.assign(item=range(1, 41))
    assert accuracy(mbtilib.score(by_row, mbtilib.read_corpus(USERS, id="row"))) == {"calm": 1}


@pytest.mark.filterwarnings("ignore::mbtilib.DataWarning")
def test_a_run_folder_is_joined_by_the_ids_that_it_was_made_with(tmp_path):
    table = USERS.drop(columns="calm").assign(**{"E/I": USERS["calm"].map({"y": "I", "n": "E"})})
    named = mbtilib.read_corpus(table, id="participant")
    numbered = mbtilib.read_corpus(table, id="row")
    with chat_server(lambda request: "[[9]]" if "tea" in request["messages"][1]["content"] else "[[1]]") as (url, _):
        mbtilib.evaluate(model="mock", base_url=url, corpus=numbered, out=tmp_path / "rows")
        mbtilib.evaluate(model="mock", base_url=url, corpus=table[["text", "E/I"]], out=tmp_path / "no ids")
        mbtilib.evaluate(model="mock", base_url=url, corpus=named, out=tmp_path / "named")
    for folder, right, wrong in ("rows", numbered, named), ("no ids", numbered, named), ("named", named, numbered):
        assert accuracy(mbtilib.score(tmp_path / folder, right)) == {"E/I": 1}
        with pytest.raises(InputError, match="was made with"):
            mbtilib.score(tmp_path / folder, wrong)


def test_a_row_for_each_post_is_gathered_by_user():
    posts = pd.DataFrame(
        {"user": list("abab"), "text": list("wxyz"), "calm": ["y", "n", "", "N"], "hour": list("pqrs")}
    )
    corpus = mbtilib.read_corpus(posts, traits="calm")
    assert corpus.users["posts"].to_dict() == {"a": ["w", "y"], "b": ["x", "z"]}
    assert corpus.soft.to_dict() == {"calm": {"a": 1, "b": 0}}
    with pytest.raises(InputError, match=r"differ in likes.*`traits`"):
        mbtilib.read_corpus(posts.assign(likes=range(4)), traits="calm,likes")
    assert mbtilib.read_corpus(posts.assign(likes=range(4)), traits="calm").soft.equals(corpus.soft)
    with pytest.raises(InputError, match="tells the users apart"):
        mbtilib.read_corpus(posts.rename(columns={"user": "speaker"}))


def test_named_columns_displace_those_with_the_usual_names():
    table = pd.DataFrame(
        {"id": [1, 2], "who": ["a", "b"], "text": "x", "q1": ["p", "q"], "q2": ["r", "s"], "cA": [1, 2]}
    )
    corpus = mbtilib.read_corpus(table.assign(other=5), id="WHO", text="q*", traits="c*")
    assert corpus.users["posts"].to_dict() == {"a": ["p", "r"], "b": ["q", "s"]} and list(corpus.soft) == ["cA"]
    with pytest.raises(InputError, match="no column 'essay', which `text` names"):
        mbtilib.read_corpus(table, text="essay")


def test_a_wide_table_may_mix_numbers_and_the_labels_own_words():
    corpus = mbtilib.read_corpus(USERS.assign(size=range(40)), id="participant", traits="calm,size")
    table = PERFECT.assign(size=range(40), checked="yes", calm=PERFECT["calm"].str.upper())
    scores = mbtilib.score(table, corpus, prediction="calm,size")
    assert accuracy(scores) == {"calm": 1, "size": 1, "mean": 1}


def test_predictions_for_a_column_that_is_not_a_trait_are_named():
    corpus = mbtilib.read_corpus(USERS.assign(size=range(40)), id="participant", traits="size")
    with pytest.warns(DataWarning, match="calm is not read as a trait"):
        assert accuracy(mbtilib.score(PERFECT.assign(size=np.linspace(2, 37, 40), calm=1), corpus)) == {"size": 1}


def test_yes_no_traits_lead_with_accuracy_against_the_majority(tmp_path):
    USERS.to_csv(tmp_path / "corpus.csv", index=False)
    PERFECT.to_csv(tmp_path / "mine.csv", index=False)
    words = [
        "score",
        "mine.csv",
        "--corpus",
        "corpus.csv",
        "--id",
        "participant",
        "--traits",
        "calm",
        "--prediction",
        "calm",
    ]
    brief = cli(*words, cwd=tmp_path)
    assert brief.stderr.startswith("Read corpus.csv: 40 users; ids from participant; text from text; labels from calm.")
    assert brief.stdout.startswith("Accuracy against the majority class")
    assert re.search(r"accuracy +low +high +majority.*\n +mine +calm +1.000 +0.912 +1.000 +0.750", brief.stdout)
    assert not re.search("three_class|s_rmse|z_rmse", brief.stdout + cli(*words, "--full", cwd=tmp_path).stdout)


def test_baseline_prints_one_screen(tmp_path):
    table = big_five()
    table = table.assign(**{f"c{n}": np.where(table["openness"] > 2 + n / 4, "y", "n") for n in range(5)})
    table.to_csv(tmp_path / "corpus.csv", index=False)
    done = cli("baseline", "--corpus", "corpus.csv", "--traits", "c*", "--out", "run", cwd=tmp_path)
    lines = done.stdout.splitlines()
    assert done.returncode == 0 and lines[0].startswith("Accuracy against the majority")
    assert len(lines) <= 24 and max(map(len, lines)) <= 100


def test_long_work_says_how_far_it_is(monkeypatch):
    monkeypatch.setattr(caller, "QUIET_FOR", -1)
    lines = []
    with caller.listening(lines.append):
        mbtilib.baseline(big_five())
    assert any(re.search(r": 9 of 10 done, about \d+ s left", line) for line in lines)


@pytest.mark.parametrize(
    ("work", "steps"),
    [
        (mbtilib.score, 3000),
        (mbtilib.compare, 3),
        (mbtilib.calibrate, 3),
        (lambda table, _: stats.bootstrap(np.mean, table["prediction"], resamples=7), 7),
        (lambda table, _: stats.permutation(table["prediction"], resamples=7), 7),
    ],
)
def test_scoring_and_resampling_say_how_far_they_are(monkeypatch, work, steps):
    monkeypatch.setattr(caller, "QUIET_FOR", -1)
    corpus = big_five()
    truth = corpus["openness"]
    table = pd.concat(predictions(corpus, "openness", (truth + truth.mean()) / 2, name) for name in "abc")
    lines = []
    with caller.listening(lines.append):
        work(table, corpus)
    assert any(f"{steps - 1:,} of {steps:,} done" in line for line in lines)


def test_yes_and_no_for_one_trait_leave_the_numbers_of_another_soft():
    corpus = mbtilib.read_corpus(USERS.assign(openness=1), id="participant")
    table = read_predictions(PERFECT.assign(openness=2.5, calm="y"), corpus)
    assert set(zip(table["trait"], table["labels"], strict=True)) == {("calm", "hard"), ("openness", "soft")}
