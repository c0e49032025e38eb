"""Which tables of predictions are read by their headings, which stop, and the options that read them."""

import pandas as pd
import pytest
from command import cli

import mbtilib
from mbtilib import InputError

pytestmark = pytest.mark.filterwarnings("ignore::mbtilib.DataWarning")
USERS = pd.DataFrame({"id": list("abcd"), "text": list("wxyz"), "E/I": [0, 0.2, 0.8, 1]})
IDS = USERS[["id"]]
LABELS = USERS.drop(columns="text").melt("id", var_name="trait", value_name="soft_label")
WRONG = [0.9, 0.9, 0.1, 0.1]
RIGHT = [0.1, 0.1, 0.9, 0.9]


def accuracy(predictions, corpus=USERS, **options):
    return mbtilib.score(predictions, corpus, **options).summary.query("metric == 'pole_accuracy'")["value"].tolist()


@pytest.mark.parametrize(
    ("table", "right"),
    [
        (LABELS.assign(hard_label="E", prediction=WRONG), 0),
        (LABELS.assign(y_pred=WRONG), 0),
        (USERS.assign(prediction=WRONG), 0),
        (IDS.assign(EI=WRONG, system="mine", split="test"), 0),
        (pd.DataFrame({"mbti": ["enfp", "ENTJ-A", "INTJ", "ISFP"]}, pd.Index(list("abcd"), name="id")), 1),
    ],
)
def test_a_table_in_a_known_shape_needs_no_options(table, right):
    assert accuracy(table) == [right]


@pytest.mark.parametrize(
    ("table", "options", "right"),
    [
        (LABELS.assign(mine=WRONG), {"prediction": "mine"}, 0),
        (USERS.assign(pred_EI=WRONG), {"prediction": "pred_EI"}, 0),
        (IDS.assign(EI=RIGHT, mine=WRONG), {"prediction": "mine"}, 0),
        (LABELS.assign(model=WRONG), {"prediction": "model"}, 0),
        (LABELS[["id", "trait"]].assign(label=list("EEII"), score=0.9), {"prediction": "label"}, 1),
        (
            pd.DataFrame({"user_id": list("abcd"), "id": list("dcba"), "E/I": WRONG}),
            {"item": "user_id", "prediction": "E/I"},
            0,
        ),
        (IDS.assign(type="ENFP", guess=["ISTP", "ISTP", "ESTP", "ESTP"]), {"prediction": "guess"}, 0),
        (IDS.assign(IE=list("EEII")), {"prediction": "IE"}, 1),
        (
            pd.DataFrame({"who": list("abcd"), "scale": "E/I", "gpt": WRONG}),
            {"item": "who", "trait_column": "scale", "prediction": "gpt"},
            0,
        ),
        (USERS.drop(columns="text"), {"prediction": "E/I"}, 1),
        (LABELS.rename(columns={"soft_label": "prediction"}), {"prediction": "prediction"}, 1),
    ],
)
def test_any_other_table_stops_until_its_columns_are_named(table, options, right, tmp_path):
    table.to_csv(tmp_path / "p.csv", index=False)
    for source in table, tmp_path / "p.csv":
        with pytest.raises(InputError):
            accuracy(source)
        assert accuracy(source, **options) == [right]


def test_the_id_may_be_headed_as_the_corpus_heads_it():
    corpus = mbtilib.read_corpus(USERS.rename(columns={"id": "blogger"}), id="blogger")
    assert accuracy(pd.DataFrame({"Blogger": list("abcd"), "E/I": RIGHT}), corpus) == [1]
    numbered = mbtilib.read_corpus(USERS, id="row")
    assert accuracy(pd.DataFrame({"E/I": WRONG}), numbered, item="row") == [0]


def test_predictions_name_a_trait_of_the_corpus(tmp_path):
    corpus = USERS.drop(columns="E/I").assign(calm=list("nnyy"), karma=[5, 1, 7, 3])
    assert accuracy(IDS.assign(Calm=RIGHT), corpus) == [1]
    assert accuracy(IDS.assign(trait="calm", prediction=WRONG), corpus) == [0]
    assert accuracy(IDS.assign(calm_pred=RIGHT), corpus, prediction="calm_pred") == [1]
    corpus.to_csv(tmp_path / "c.csv", index=False)
    IDS.assign(calm=RIGHT).to_csv(tmp_path / "p.csv", index=False)
    assert cli("score", "p.csv", "--corpus", "c.csv", cwd=tmp_path).stdout.startswith("Accuracy")


def test_one_file_as_corpus_and_predictions_is_never_scored_against_itself():
    both = USERS.assign(gpt=WRONG)
    with pytest.raises(InputError, match="equal the corpus's column 'gpt'"):
        accuracy(both, both, prediction="gpt")
    assert accuracy(both, mbtilib.read_corpus(both, traits="E/I"), prediction="gpt") == [0]


def test_several_columns_for_one_trait_are_systems(tmp_path):
    USERS.to_csv(tmp_path / "c.csv", index=False)
    LABELS.assign(good=RIGHT, bad=WRONG).to_csv(tmp_path / "p.csv", index=False)
    assert accuracy(tmp_path / "p.csv", prediction="good,bad") == [1, 0]
    done = cli("compare", "p.csv", "--corpus", "c.csv", "--prediction", "good,bad", cwd=tmp_path)
    assert "good minus bad" in done.stdout and "Left out: the column soft_label" in done.stderr
    done = cli("score", "p.csv", "--corpus", "c.csv", "--prediction", "good", cwd=tmp_path)
    assert "has no interval" in done.stderr


def test_no_header_is_about_the_table_whose_columns_are_named_by_number(tmp_path):
    USERS.to_csv(tmp_path / "c.csv", index=False)
    IDS.assign(trait="E/I", guess=RIGHT).to_csv(tmp_path / "p.csv", index=False, header=False)
    words = "calibrate p.csv --corpus c.csv --no-header"
    assert "name the columns by number" in cli(*words.split(), cwd=tmp_path).stderr
    words = "score p.csv --corpus c.csv --no-header --item 1 --trait-column 2 --prediction 3"
    done = cli(*words.split(), cwd=tmp_path)
    assert done.returncode == 0 and "4 predictions for 4 users" in done.stderr


def test_predictions_on_a_smaller_scale_stop_until_the_scale_is_given():
    corpus = pd.DataFrame({"id": list("abcde"), "text": "x", "open": [0, 25, 50, 75, 100]})
    table = corpus[["id"]].assign(open=corpus["open"] / 100)
    for options in {}, {"prediction": "open"}:
        with pytest.raises(InputError, match="seem to differ"):
            accuracy(table, corpus, **options)
    assert accuracy(table, corpus, scale=(0, 100)) == [0.6]


@pytest.mark.parametrize("heading", ["prob_E", "IE", "E/I_prob_E", "extravert"])
def test_a_heading_that_names_the_first_letter_stops_even_if_it_is_named(heading):
    with pytest.raises(InputError, match="1 stands for E"):
        accuracy(IDS.assign(**{heading: WRONG}), prediction=heading)


@pytest.mark.parametrize("heading", ["S/N", "openness_pred"])
def test_a_column_headed_as_another_trait_is_never_scored_as_the_only_one(heading):
    with pytest.raises(InputError, match="no labels under that heading"):
        accuracy(IDS.assign(**{heading: RIGHT}), prediction=heading)


def test_a_series_is_a_table_and_a_list_of_numbers_is_not():
    assert accuracy(IDS.assign(prediction=RIGHT).set_index("id")["prediction"]) == [1]
    for given in RIGHT, {"a": 0.1}:
        with pytest.raises(InputError, match="a path or a DataFrame"):
            accuracy(given)
