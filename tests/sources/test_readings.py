"""Tables that can be read in two ways, and the options that read any of them. All the ratings here are made up."""

import json

import krippendorff
import numpy as np
import pandas as pd
import pytest
from advice import advice_lines, as_arguments, as_words, outcomes
from command import cli
from support import mostly_slow

import mbtilib
from mbtilib import DataWarning, InputError, caller
from mbtilib.cli import commands

pytestmark = pytest.mark.filterwarnings("ignore::mbtilib.DataWarning")
GRID = pd.DataFrame({"ann": [1, 4, 2, 5, 1, 3, 4, 2], "bo": [2, 4, 2, 4, 1, 5, 3, 2], "cy": [1, 5, 3, 4, 1, 3, 4, 1]})
ALPHA = pytest.approx(krippendorff.alpha(GRID.T.to_numpy(), level_of_measurement="nominal"))
WIDE = GRID.set_axis(range(11, 19)).reset_index(names="item")
LONG = WIDE.melt("item", var_name="rater", value_name="rating")
ITEM, RATER, RATING = (LONG[name] for name in LONG)
NUMBER = RATER.factorize()[0]
USERS = pd.DataFrame({"id": list("abcd"), "text": list("wxyz"), "E/I": [0, 0.2, 0.8, 1]})
WRONG = [0.9, 0.9, 0.1, 0.1]


def alphas(ratings, **options):
    table = mbtilib.agreement(ratings, resamples=1, **options).coefficients
    return table.query("on == 'nominal'")["estimate"].tolist()


def accuracy(predictions, corpus=USERS, **options):
    return mbtilib.score(predictions, corpus, **options).summary.query("metric == 'pole_accuracy'")["value"].tolist()


def written(folder, text, name="t.csv"):
    (folder / name).write_text(text)
    return folder / name


IN_DOUBT = {
    "raters' details": {"instance_id": ITEM, "user_id": NUMBER, "tact": RATING, "job": np.array(list("xyx"))[NUMBER]},
    "no raters": {"id": ITEM, "tact": RATING, "wit": RATING},
    "an answer that never varies": {
        "id": ITEM,
        "annotator": RATER,
        "accept": [[x] for x in RATING],
        "answer": "accept",
    },
    "a column for each level": {"user": RATER, "instance_id": ITEM}
    | {f"tact:::{level}": np.where(level == RATING, "true", "") for level in range(1, 6)},
    "ids of rows": {"id": LONG.index, "text": ITEM.map("note {}".format), "rater": RATER, "rating": RATING},
    "prefixes": {"IN:text": ITEM.map("note {}".format), "OUT:tact": RATING, "JOB:worker_id": RATER, "JOB:ok": "yes"},
    "the true label": {"item": ITEM, "rater": RATER, "label": ITEM % 5 + 1, "tact": RATING},
    "the trait's column": pd.concat([LONG.assign(aspect="tact"), LONG.assign(aspect="wit")]),
    "a saved index": WIDE.rename(columns={"item": "essay"}).reset_index(names="Unnamed: 0"),
    "a batch": WIDE.assign(lot=[1, 1, 1, 2, 2, 2, 3, 3]),
    "a stranger among r1 to r3": WIDE.set_axis(["item", "r1", "r2", "r3"], axis=1).assign(ease=GRID["ann"][::-1].array),
    "the highest of r1 to r3": WIDE.set_axis(["item", "r1", "r2", "r3"], axis=1).assign(top=GRID.max(axis=1)),
    "their mean": WIDE.set_axis(["item", "r1", "r2", "r3"], axis=1).assign(media=GRID.mean(axis=1).round()),
    "students on the raters' scale": WIDE.assign(student=[3, 1, 2, 2, 4, 1, 3, 4]),
    "a stranger among initials": WIDE.set_axis(["item", "AB", "MS", "JK"], axis=1).assign(ease=GRID["ann"][::-1].array),
    "their total": WIDE.set_axis(["item", "r1", "r2", "r3"], axis=1).assign(suma=GRID.sum(axis=1)),
    "a result that agrees": WIDE.set_axis(["item", "r1", "r2", "r3"], axis=1).assign(biopsy_result=GRID["ann"]),
    "a model that agrees": WIDE.assign(model_pred=GRID["ann"]),
    "raters crossed with traits": WIDE[["item"]].join([GRID.add_suffix(".tact"), GRID[::-1].add_suffix(".wit")]),
    "people as items": {"patient_id": ITEM, "nurse": RATER, "pain": RATING, "notes": "see above"},
    "headings that mean something else": {"comment": ITEM, "annotateur": RATER, "note": RATING},
    "a saved index beside words": {
        "X": LONG.index,
        "id": ITEM,
        "rater": RATER,
        "tact": RATING.map("_vwxyz".__getitem__),
    },
    "a list of votes beside their majority": WIDE[["item"]].assign(votes=GRID.to_numpy().tolist(), label=GRID["ann"]),
    "a row for each participant": GRID.T.set_axis(list("stuvwxyz"), axis=1).reset_index(names="participant"),
    "commas in headings": WIDE.add_suffix(", first go").assign(age=40),
}


@pytest.mark.parametrize("name", mostly_slow(IN_DOUBT))
def test_the_first_advice_gives_the_right_agreement(name):
    table = pd.DataFrame(IN_DOUBT[name])
    with pytest.raises(InputError) as refusal:
        alphas(table)
    assert all(f"\n  {column}" in str(refusal.value) for column in table)
    assert all(alpha == ALPHA for alpha in alphas(table, **as_arguments(advice_lines(refusal.value)[0])))


def test_ratings_are_not_advised_as_raters_or_traits():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(1, 6, (18, 3)), columns=list("VAD")).assign(id=np.arange(18) // 3)
    with pytest.raises(InputError) as refusal:
        alphas(table)
    advice = list(map(as_arguments, advice_lines(refusal.value)))
    assert advice == [{"layout": "long", "item": "id", "rater": "none", "rating": "V,A,D"}]


def test_advice_is_in_the_callers_terms(tmp_path, monkeypatch):
    pd.DataFrame(IN_DOUBT["no raters"]).to_csv(path := tmp_path / "t.csv", index=False)
    stopped = cli("agreement", path)
    (line, *_) = advice_lines(stopped.stderr)
    assert stopped.returncode == 1 and line == "--layout long --item id --rater none --rating tact,wit"
    assert "\n  tact              1, 4, 2, 5, …\n" in stopped.stderr
    assert cli("agreement", path, *as_words(line)).returncode == 0
    monkeypatch.setattr(caller, "_spelling", caller.in_a_notebook({name: name for name in ("item", "rater", "rating")}))
    found, refusal = outcomes(lambda **options: alphas(path, **options))
    assert found[0] == [ALPHA, ALPHA] and "the parameter `rater = 'none'`" in refusal


def test_a_first_column_that_looks_like_a_rater_is_not_taken_for_ids():
    table = GRID[:4].assign(cy=[1, 3, 3, 4])
    found, refusal = outcomes(lambda **options: len(mbtilib.softlabels(table, **options).query("ratings == 3")))
    assert 4 in found and "'ann' could name the item, or be one more rater" in refusal


@pytest.mark.parametrize(
    "table",
    [
        LONG.pivot(index="item", columns="rater", values="rating"),
        LONG.set_index(["item", "rater"]),
        LONG.assign(rating=[str([str(x)]) for x in RATING], confidence=0.9, gold=1, seconds=LONG.index),
        WIDE.set_axis(["item", "coder AB", "coder MS", "coder AT"], axis=1).assign(created_at="2025-01-01"),
        WIDE.sort_values("ann").assign(author_id=[1, 2] * 4),
        pd.DataFrame(
            {
                "id": WIDE["item"],
                "annotations": [[{"coder": k, "label": x} for k, x in row.items()] for _, row in GRID.iterrows()],
            }
        ),
    ],
)
def test_a_table_with_one_reading_needs_no_options(table):
    assert alphas(table) == [ALPHA]


@pytest.mark.parametrize("names", ["gpt-4o,gpt-4o-mini,human", "rater1,rater2,Maria", "student,teacher,parent"])
@pytest.mark.parametrize("levels", [range(1, 6), "vwxyz"])
def test_raters_who_agree_may_have_any_names(names, levels):
    grid = GRID.map(lambda rating: levels[rating - 1]).set_axis(names.split(","), axis=1)
    assert alphas(WIDE[["item"]].join(grid)) == [ALPHA]


@pytest.mark.parametrize(
    "grid",
    [
        GRID.assign(cy=3),
        pd.DataFrame({name: (np.arange(12) + at) % 4 for at, name in enumerate(GRID)}),
        GRID.assign(cy=GRID["ann"]).sort_values("ann"),
    ],
    ids=["one never varies", "all go round", "sorted by two who always agree"],
)
def test_raters_may_follow_a_pattern(grid):
    right = krippendorff.alpha(grid.T.to_numpy(), level_of_measurement="nominal")
    assert alphas(grid.rename_axis("item")) == [pytest.approx(right)]


@pytest.mark.parametrize("heading", ["Text", "essay"])
def test_items_may_be_numbered_within_the_scale(heading):
    table = pd.DataFrame({heading: [2, 1, 4, 3]}).join(GRID)
    assert list(mbtilib.softlabels(table, method="vote")["item"]) == [2, 1, 4, 3]


def test_a_student_is_a_rater_only_on_the_raters_scale():
    table = pd.DataFrame({"item": list("uvwxyz"), "student": [1, 3, 5, 4, 2, 4], "teacher": [2, 2, 4, 4, 2, 4]})
    assert set(mbtilib.softlabels(table, method="vote")["ratings"]) == {2}
    for students in list("abcdefgh"), range(101, 109):
        assert alphas(WIDE.assign(student=students)) == [ALPHA]


def test_unnamed_raters_have_agreement_and_votes_but_no_accuracy_or_model():
    listed = WIDE[["item"]].assign(votes=GRID.to_numpy().tolist(), who=[list(GRID)] * 8)
    for table, options in (LONG.drop(columns="rater"), {}), (WIDE, {}), (listed, {"rating": "votes"}):
        assert alphas(table, rater="none", **options) == [ALPHA]
    assert alphas(listed, rater="who", rating="votes") == [ALPHA]
    found = mbtilib.agreement(WIDE, rater="none", resamples=1)
    assert found.raters.empty and "needs named raters" in found.gate["note"][0]
    votes = mbtilib.softlabels(LONG, rater="none", rating="rating", method="vote")["soft_label"]
    assert list(votes) == pytest.approx(list((GRID.mean(axis=1) - 1) / 4))
    with pytest.raises(InputError, match=r"needs named raters.*vote"):
        mbtilib.dawid_skene(WIDE, rater="none")


def test_a_file_for_each_rater(tmp_path):
    for name in GRID:
        lines = [
            json.dumps({"id": item, "text": "x", "label": [x]}) for item, x in WIDE[["item", name]].to_numpy().tolist()
        ]
        written(tmp_path, "\n".join(lines), f"{name}.jsonl")
    assert alphas(sorted(tmp_path.iterdir())) == [ALPHA]
    done = cli("agreement", "*.jsonl", cwd=tmp_path)  # as Windows leaves it
    assert "raters from (file)" in done.stderr and all(f" {name} " in done.stdout for name in GRID)
    assert "also an input" in cli("softlabels", "*.jsonl", "--out", "bo.jsonl", cwd=tmp_path).stderr
    assert alphas([LONG[:10], LONG[10:]]) == [ALPHA]
    assert alphas([pd.DataFrame({"file": WIDE["item"], "label": GRID[name]}) for name in GRID], item="file") == [ALPHA]


def test_a_pattern_for_columns_is_not_expanded_on_windows(monkeypatch):
    given = {}
    monkeypatch.setattr(commands, "app", given.update)
    cli("agreement")
    assert given == {"windows_expand_args": False}


def test_numbers_lie_at_their_values_and_listed_levels_evenly():
    slider = pd.DataFrame({"item": list("wxyz"), "a": [0, 10, 15, 90], "b": [5, 12, 20, 100]})
    table = mbtilib.softlabels(slider, method="vote")
    assert list(table["soft_label"]) == pytest.approx([0.025, 0.11, 0.175, 0.95])
    assert list(table["hard_label"]) == ["low", "low", "low", "high"]
    assert mbtilib.softlabels(slider, method="graded")["soft_label"][2] < 0.5
    listed = mbtilib.softlabels(slider, method="vote", levels=[0, 5, 10, 12, 15, 20, 90, 100])
    assert listed["soft_label"][2] == pytest.approx(4.5 / 7)


def test_reversed_levels_keep_their_letters():
    table = pd.DataFrame({"item": [1, 2], "trait": "E/I", "a": ["E+", "I+"], "b": ["E+", "I-"]})
    with pytest.warns(DataWarning, match="0 stands for I"):
        assert list(mbtilib.softlabels(table, method="vote", levels="I+,I-,E-,E+")["hard_label"]) == ["E", "I"]


@pytest.mark.parametrize(("cells", "levels"), [("NNYN", "n < y"), ("PFPP", "F, P"), ("+-0-", "- < 0 < +")])
def test_letters_and_signs_of_other_scales(cells, levels):
    table = pd.DataFrame({"item": range(4), "a": list(cells), "b": list(cells)})
    assert f"levels {levels};" in mbtilib.softlabels(table, method="vote").attrs["report"]


LABELS = USERS.drop(columns="text").melt("id", var_name="trait", value_name="soft_label")


PREDICTIONS_IN_DOUBT = [
    (LABELS.assign(y_pred=WRONG), 0),
    (LABELS.assign(mine=WRONG), 0),
    (USERS.assign(pred_EI=WRONG), 0),
    (LABELS[["id", "trait"]].assign(mean=WRONG, sd=0.1), 0),
    (USERS.assign(mine=WRONG), 0),
    (USERS[["id"]].assign(EI=list("EEII"), mine=list("IIEE"), split="test"), 0),
    (LABELS[["id", "trait"]].assign(label=list("EEII"), score=0.9), 1),
    (pd.DataFrame({"user_id": list("abcd"), "id": list("dcba"), "E/I": WRONG}), 0),
    (
        pd.DataFrame({"id": list("abcd"), "type": ["ENFP"] * 2 + ["INTJ"] * 2, "guess": ["ISTP"] * 2 + ["ESTP"] * 2}),
        0,
    ),
]


@pytest.mark.parametrize(("table", "right"), mostly_slow(PREDICTIONS_IN_DOUBT, spread=True))
def test_predictions_in_doubt_are_not_scored_until_they_are_named(table, right):
    found, refusal = outcomes(lambda **options: accuracy(table, **options))
    assert refusal and found[0] == [right]


def test_a_column_headed_model_may_hold_the_predictions():
    table = LABELS.rename(columns={"soft_label": "observed"}).assign(model=WRONG)
    found, refusal = outcomes(lambda **options: accuracy(table, **options))
    assert refusal and [0] in found


@pytest.mark.parametrize("header", ["participant,scale,gpt", ",participant,scale,gpt"])
def test_a_row_that_names_a_trait_is_not_taken_for_the_header(tmp_path, header):
    rows = [f"{at}," * header.startswith(",") + f"{user},E/I,{WRONG[at]}" for at, user in enumerate(USERS["id"])]
    assert accuracy(written(tmp_path, "\n".join([header, *rows]))) == [0]


def test_predictions_as_types_in_an_index_or_in_several_columns(tmp_path):
    assert accuracy(pd.DataFrame({"mbti": ["enfp", "ENTJ-A", "INTJ", "ISFP"]}, pd.Index(list("abcd"), name="id"))) == [
        1
    ]
    USERS.to_csv(tmp_path / "c.csv", index=False)
    LABELS.assign(good=[0.1, 0.1, 0.9, 0.9], bad=WRONG).to_csv(tmp_path / "p.csv", index=False)
    assert accuracy(tmp_path / "p.csv", prediction="good,bad") == [1, 0]
    done = cli("compare", "p.csv", "--corpus", "c.csv", "--prediction", "good,bad", cwd=tmp_path)
    assert "good minus bad" in done.stdout and "Left out: the column soft_label" in done.stderr
    done = cli("score", "p.csv", "--corpus", "c.csv", "--prediction", "good", cwd=tmp_path)
    assert "an interval is narrower than it should be" in done.stderr


def test_predictions_on_a_smaller_scale_stop():
    corpus = pd.DataFrame({"id": list("abcde"), "text": "x", "open": [0, 25, 50, 75, 100]})
    found, refusal = outcomes(
        lambda **options: accuracy(corpus[["id"]].assign(open=corpus["open"] / 100), corpus, **options)
    )
    assert "seem to differ" in refusal and found == [[0.6]]


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [
        ("id,text,open\na,w,1\nb,x,2\nc,y,5\nd,z,-99", "t.csv", "-99 lies far"),
        ('id,text,open\na,w,"1,200"\nb,x,950', "t.csv", "1,200 may be thousands"),
        ('id,text,open\na,w,"1,300"\nb,x,"2,700"', "t.csv", "1,300 may be thousands"),
        ("id\ttext\topen\na\tw\t1,300\nb\tx\t2,700", "t.tsv", "1,300 may be thousands"),
        ('id\ttext\topen\na\t"No\t1\nb\tx\t2\nc\ta "b" c\t4', "t.tsv", "line 2: a cell's opening quote"),
        ('id\ttext\topen\na\t"No\t1\nb\tx"\t2\nc\ty\t4', "t.tsv", "line 2: a cell's opening quote"),
        pytest.param(f'{{"text": "x", "open": {"9" * 5000}}}', "t.jsonl", r"^[^\n]*too long[^\n]*$", id="digits"),
        ("id,user_id,text\n1,2,x\n2,1,y", "t.csv", "'user_id' or 'id' as the id"),
        ("id,status,body\na,ok,one two three four five", "t.csv", "'body' or 'status' as the text"),
        ("text,open,open_pred\nx,1,2", "t.csv", "'open_pred' as the traits"),
        ("posts,type,guessed\nx,INTP,ENTP", "t.csv", "'type' or 'guessed' as the traits"),
    ],
)
def test_a_corpus_in_doubt_names_the_cause(tmp_path, text, name, cause):
    with pytest.raises(InputError, match=cause):
        mbtilib.read_corpus(written(tmp_path, text, name))


def test_what_only_resembles_those_doubts_is_read(tmp_path):
    path = written(tmp_path, 'id;text;open\na;"One.\nSay ""two""; three";1,200\nb;"Hi" there;2,5\nc;z;100')
    assert mbtilib.read_corpus(path).soft["open"].tolist() == [1.2, 2.5, 100]
    assert list(mbtilib.read_corpus(USERS.set_index("id")).soft.index) == list("abcd")


OTHER_SHAPES = [
    LONG.set_axis(["texto", "evaluador", "nota"], axis=1).assign(texto="t" + ITEM.astype(str)),
    pd.DataFrame({"juge": NUMBER + 1, "avis": RATING, "phrase": ITEM - 10}),
    WIDE[["item"]].assign(marks=GRID.to_dict("records")),
    WIDE[["item"]].assign(marks=GRID.to_numpy().tolist(), people=[list(GRID)] * 8),
    WIDE[["item"]].assign(ratings=GRID.to_dict("records")),
    WIDE.set_axis(["item", "expert", "novice1", "novice2"], axis=1),
    LONG.pivot(index="item", columns="rater"),
    LONG.set_index(["item", "rater"])["rating"],
    [WIDE[["item", name]] for name in GRID],
    [
        pd.DataFrame({"id": np.roll(range(8), at), "text": WIDE["item"].astype(str), "label": GRID[name]})
        for at, name in enumerate(GRID)
    ],
]


@pytest.mark.parametrize("table", mostly_slow(OTHER_SHAPES))
def test_other_shapes_are_read_or_get_only_advice_that_works(table):
    options = {"rater": "none"} if list(getattr(table, "columns", [])) == ["item", "marks"] else {}
    found, refusal = outcomes(lambda **advised: alphas(table, **options | advised))
    assert [ALPHA] in found if refusal else found == [[ALPHA]]


@pytest.mark.parametrize("code", [-99, -1, 9, 999])
def test_a_code_for_a_missing_rating_is_named(code):
    with pytest.raises(InputError, match=f": {code} lies far"):
        alphas(WIDE.assign(ann=[code, *GRID["ann"][1:]], bo=[*GRID["bo"][:-1], code]))


def test_numbers_in_thousands_and_a_quote_that_spans_rows(tmp_path):
    assert mbtilib.read_corpus(written(tmp_path, "text,pay\nx,2 300\ny,950")).soft["pay"].tolist() == [2300, 950]
    for settled in "text;pay\nx;1,300\ny;2,700", "text\tpay\tcalm\nx\t1,300\t0,5\ny\t2,700\t1":
        assert mbtilib.read_corpus(written(tmp_path, settled)).soft["pay"].tolist() == [1.3, 2.7]
    with pytest.raises(InputError, match="line 2: a cell's opening quote"):
        mbtilib.read_corpus(written(tmp_path, 'id,text,open\na,"Well, no,1\nb,x,2\nc,y",3'))


def test_more_shapes_of_predictions():
    ids = USERS[["id"]]
    assert accuracy(ids.assign(IE=list("EEII"))) == [1]
    assert accuracy(LABELS.assign(hard_label="E", prediction=WRONG)) == [0]
    assert accuracy(pd.DataFrame({"E/I": WRONG}), USERS.drop(columns="id"), item="row") == [0]
    for table in ids.assign(EI=[0, 0, 1, 1], mine=WRONG), ids.assign(mine=WRONG):
        found, refusal = outcomes(lambda table=table, **options: accuracy(table, **options))
        assert refusal and [0] in found
    for heading in "prob_E", "IE", "E/I_prob_E":
        with pytest.raises(InputError, match="1 stands for E"):
            accuracy(ids.assign(**{heading: WRONG}))
