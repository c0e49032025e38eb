"""The notebook for a user's own corpus, on invented files of several kinds."""

import json

import numpy as np
import pandas as pd
import papermill
import pytest
from editing import said
from support import big_five, defined_in, predictions

import mbtilib
from mbtilib.display import SIMULATED
from mbtilib.sources.bundled import NOTEBOOKS

pytestmark = pytest.mark.slow
OWN_TYPE = "Users who name their own type"
CLASSIFIER = "A classifier before and after cleaning"
LEADERBOARD = "The leaderboard and the features"


def run(folder, table=None, **parameters):
    """What the notebook says of this corpus, and the titles of the parts that it skips."""
    if table is not None:
        table.to_csv(folder / "mine.csv", index=False, header=not parameters.get("no_header"))
        parameters["corpus"] = "mine.csv"
    parameters |= {"out": "results", "formats": "png"}
    executed = papermill.execute_notebook(
        NOTEBOOKS / "your-corpus.ipynb", folder / "executed.ipynb", parameters, progress_bar=False, cwd=folder
    )
    outputs = [each for cell in executed.cells for each in cell.get("outputs", ())]
    on_standard_error = "".join(each.text for each in outputs if each.get("name") == "stderr")
    assert all(line.startswith("Note: ") and table is not None for line in on_standard_error.splitlines())
    text = said(*executed.cells)
    assert "nan" not in text.split() and (SIMULATED in text) == (table is None)
    return text, [part["title"] for part in record(folder)["skipped"]]


def record(folder):
    return json.loads((folder / "results/records/your-corpus.json").read_text(encoding="utf-8"))


def test_with_no_file_everything_runs_on_the_example_and_nothing_is_a_finding(tmp_path):
    _, skipped = run(tmp_path)
    assert not skipped and not record(tmp_path)["observations"] and not record(tmp_path)["claims"]
    assert all(exhibit["title"].startswith(SIMULATED) for exhibit in record(tmp_path)["exhibits"])


def test_types_that_leak_are_counted_removed_and_paid_for(tmp_path):
    types = ["INFP", "ESTJ"] * 20
    named = [*types[:36], *types[1:5]]  # the last four users name the other type
    posts = [f"I am an {code}.|||{text}." for code, text in zip(named, big_five(40)["text"], strict=True)]
    text, skipped = run(tmp_path, pd.DataFrame({"type": types, "posts": posts}), min_words=10)
    assert not skipped and "36 (90%) have that type" in text and "keeps 40 of its 40 users" in text
    assert "(Pole accuracy)" in text

    cleaned = mbtilib.read_corpus(tmp_path / "results/own/cleaned.jsonl")
    assert cleaned.soft["E/I"].tolist() == [1, 0] * 20 and not cleaned.texts.str.contains("INFP|ESTJ").any()
    f1 = pd.read_csv(tmp_path / "results/figures/cleaning.csv").query("trait == 'mean'").set_index("stage")["macro_f1"]
    assert f1["raw"] > f1["cleaned"] + 10 and f"macro-F1 of {f1['raw']:.1f}%" in text


def test_short_texts_with_scores_join_a_run_on_the_traits_that_have_enough_labels(tmp_path):
    table = big_five(40).rename(columns={"text": "said"})
    table["agreeableness"] = table["openness"].head(5)
    truth = table["openness"]
    mine = [predictions(table, trait, table[trait].round(), "<b>$mine") for trait in ("openness", "neuroticism")]
    few = predictions(table.head(5), "agreeableness", 3, "<b>$mine")
    pd.concat([*mine, few]).to_csv(tmp_path / "run.csv", index=False)
    text, skipped = run(tmp_path, table, text_column="said", runs="run.csv", scale="1,5")
    assert skipped == [OWN_TYPE, CLASSIFIER] and "keeps 0 of its 40 users" in text
    assert "these traits: openness, neuroticism." in text

    best = pd.read_csv(tmp_path / "results/tables/own-leaderboard.csv").iloc[0]
    error = np.sqrt(((truth - truth.round()) ** 2).mean()) / truth.std(ddof=0)
    assert best["system"] == "<b>$mine" and best["openness"] == pytest.approx(error, abs=0.02)
    strongest = pd.read_csv(tmp_path / "results/figures/own-features.csv").groupby("trait")["feature"].agg(set)
    assert "art" in strongest["openness"] and "worry" in strongest["neuroticism"]


def test_a_yes_or_no_trait_in_a_file_with_no_header(tmp_path):
    table = big_five(40)
    table = table[["id", "text"]].assign(stressed=np.where(table["neuroticism"] > 3, "yes", "no"))
    text, skipped = run(tmp_path, table, no_header=True, id_column=1, text_column=2, trait_columns=3, min_words=10)
    assert skipped == [OWN_TYPE] and "(Pole accuracy)" in text
    assert pd.read_csv(tmp_path / "results/own/features.csv").query("feature == 'worry'")["r"].item() > 0.5


@pytest.mark.parametrize(("users", "columns"), [(40, ["id", "text"]), (6, ["id", "text", "openness"])])
def test_with_no_labels_or_few_users_there_is_still_a_cleaned_copy(tmp_path, users, columns):
    _, skipped = run(tmp_path, big_five(users)[columns], min_words=10)
    assert skipped == [OWN_TYPE, CLASSIFIER, LEADERBOARD]
    assert len(mbtilib.read_corpus(tmp_path / "results/own/cleaned.jsonl").users) == users


def share_naming_own_type(source):
    corpus = mbtilib.read_corpus(source)
    return defined_in("your-corpus.ipynb")["names_own_type"](corpus, corpus.hard).mean()


def test_a_users_own_type_is_found_in_any_case_and_another_persons_is_not():
    posts = pd.DataFrame({"type": ["INFP", "ESTJ"], "posts": ["us infps", "not an INFP"]})
    assert share_naming_own_type(posts) == 0.5


def test_raw_kaggle_users_name_their_type(other_data):
    assert round(share_naming_own_type(other_data / "kaggle/raw_users.csv"), 2) == 0.89
