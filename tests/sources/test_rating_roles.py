"""Which tables of ratings are read by their headings, which stop, and the options that read them. All are made up."""

import json

import krippendorff
import numpy as np
import pandas as pd
import pytest
from command import cli
from statsmodels.stats.inter_rater import fleiss_kappa

import mbtilib
from mbtilib import InputError, datasets
from mbtilib.cli import commands
from mbtilib.sources import stacking

pytestmark = pytest.mark.filterwarnings("ignore::mbtilib.DataWarning")
GRID = pd.DataFrame({"r1": [1, 4, 2, 5, 1, 3, 4, 2], "r2": [2, 4, 2, 4, 1, 5, 3, 2], "r3": [1, 5, 3, 4, 1, 3, 4, 1]})
ALPHA = pytest.approx(krippendorff.alpha(GRID.T.to_numpy(), level_of_measurement="nominal"))
WIDE = GRID.set_axis(range(11, 19)).reset_index(names="item")
NAMED = WIDE.set_axis(["item", "ann", "bo", "cy"], axis=1)
LONG = WIDE.melt("item", var_name="rater", value_name="rating")
ITEM, RATER, RATING = (LONG[name] for name in LONG)
LISTS = GRID.astype(str).agg(", ".join, axis=1)


def alphas(ratings, **options):
    table = mbtilib.agreement(ratings, resamples=1, **options).coefficients
    return table.query("on == 'nominal'")["estimate"].tolist()


def saved(table, folder, **options):
    pd.DataFrame(table).to_csv(folder / "t.csv", index=False, **options)
    return folder / "t.csv"


BY_HEADINGS = {
    "long, with other columns": LONG.assign(confidence=0.9, gold=1, id=LONG.index, label="x"),
    "crowd-kit's": LONG.set_axis(["Task", "WORKER", "label"], axis=1),
    "a Big Five trait": LONG.rename(columns={"rating": "Openness"}).assign(age=30),
    "lists of one": LONG.assign(rating=[str([str(rating)]) for rating in RATING]),
    "a series": WIDE,
    "a series beside text, in another order": WIDE.assign(text="Made up.")[["r3", "text", "r1", "item", "r2"]],
    "ids under any heading": WIDE.set_axis(["word", "Coder 1", "coder_2", "CODER3"], axis=1),
    "the text as the id": WIDE.rename(columns={"item": "text"}),
    "ids under no heading": WIDE.rename(columns={"item": ""}),
}


@pytest.mark.parametrize("name", BY_HEADINGS)
def test_a_table_in_a_known_shape_needs_no_options(name, tmp_path):
    assert alphas(BY_HEADINGS[name]) == [ALPHA]
    assert alphas(saved(BY_HEADINGS[name], tmp_path)) == [ALPHA]


def test_a_named_index_is_a_column():
    pivoted = LONG.pivot(index="item", columns="rater", values="rating")
    by_both = LONG.set_index(["item", "rater"])
    for table in pivoted, LONG.pivot(index="item", columns="rater"), by_both, by_both["rating"]:
        assert alphas(table) == [ALPHA]


def test_the_tidy_table_is_read_as_the_ratings_are():
    assert alphas(datasets.tidy(simulated=True)) == pytest.approx(alphas(datasets.ratings(simulated=True)))


BY_OPTIONS = {
    "raters with names": (NAMED, {"rating": "ann,bo,cy"}),
    "raters with names, by the layout": (NAMED, {"layout": "raters-in-columns"}),
    "raters with names, as the raters": (NAMED, {"rater": "ann,bo,cy"}),
    "a trait of one's own, by the layout": (LONG.rename(columns={"rating": "wit"}), {"layout": "long"}),
    "a name beside a series": (WIDE.rename(columns={"r3": "maria"}), {"rating": "r1,r2,maria"}),
    "a batch beside a series": (WIDE.assign(batch=[1, 2] * 4), {"rating": "r*"}),
    "two series": (WIDE.assign(A1=1, A2=2), {"rating": "r?"}),
    "no ids": (GRID, {"item": "row"}),
    "a saved index": (NAMED.rename(columns={"item": "essay"}).reset_index(), {"item": "essay", "rating": "ann,bo,cy"}),
    "two headings for the item": (LONG.rename(columns={"item": "task"}).assign(id=LONG.index), {"item": "task"}),
    "two headings for the rating": (LONG.rename(columns={"rating": "label"}).assign(score=0.9), {"rating": "label"}),
    "a label beside a trait": (LONG.rename(columns={"rating": "openness"}).assign(label=1), {"rating": "openness"}),
    "ids of rows": (LONG.rename(columns={"item": "text"}).assign(id=LONG.index), {"item": "text"}),
    "an answer that never varies": (
        {"id": ITEM, "_annotator_id": RATER, "accept": [[rating] for rating in RATING], "answer": "accept"},
        {"rating": "accept"},
    ),
    "other words": (
        LONG.set_axis(["texto", "evaluador", "nota"], axis=1),
        {"item": "texto", "rater": "evaluador", "rating": "nota"},
    ),
    "unnamed raters": ({"id": ITEM, "tact": RATING}, {"rater": "none", "rating": "tact"}),
    "an id in two columns": (
        {"doc": ITEM // 2, "line": ITEM % 2, "rater": RATER, "rating": RATING},
        {"item": "doc,line"},
    ),
    "raters crossed with traits": (
        WIDE[["item"]].join([GRID.add_prefix("wit_"), (6 - GRID).add_prefix("tact_")]),
        {"rating": "wit_*"},
    ),
    "questions": (
        GRID.T.add_prefix("Q").reset_index(names="id"),
        {"layout": "raters-in-rows", "rater": "id", "rating": "Q*"},
    ),
    "commas in headings": (NAMED.add_suffix(", first go"), {"item": "item, first go", "rating": "*, first go"}),
    "a list without brackets": ({"item": WIDE["item"], "votes": LISTS}, {"rater": "none"}),
    "a list without spaces": (
        {"item": WIDE["item"], "votes": LISTS.str.replace(" ", "")},
        {"rater": "none", "rating": "votes"},
    ),
    "a list in brackets": (
        {"item": WIDE["item"], "votes": GRID.to_numpy().tolist()},
        {"rater": "none", "rating": "votes"},
    ),
    "lists of ratings and raters": (
        {"item": WIDE["item"], "votes": LISTS, "who": "ann, bo, cy"},
        {"rater": "who", "rating": "votes"},
    ),
    "a tick for each level": (
        {"user": RATER, "instance_id": ITEM} | {f"tact:::{n}": np.where(n == RATING, "x", "") for n in range(1, 6)},
        {"item": "instance_id", "rater": "user", "rating": "tact*"},
    ),
    "a 1 for each level, with minus signs": (
        {"item": ITEM, "rater": RATER} | {f"tone.{n - 3}": (n == RATING).astype(int) for n in range(1, 6)},
        {"layout": "levels-in-columns", "rating": "tone.*"},
    ),
}


@pytest.mark.parametrize("name", BY_OPTIONS)
@pytest.mark.parametrize("separator", [",", "\t"])
def test_any_other_table_stops_until_its_columns_are_named(name, separator, tmp_path):
    table, options = BY_OPTIONS[name]
    for source in pd.DataFrame(table), saved(table, tmp_path, sep=separator):
        with pytest.raises(InputError):
            alphas(source)
        assert alphas(source, **options) == [ALPHA]


@pytest.mark.parametrize("maria", [GRID["r1"], 6 - GRID["r1"], 3], ids=["agrees", "disagrees", "constant"])
def test_a_refusal_does_not_depend_on_the_ratings(maria):
    table = WIDE.drop(columns="r3").assign(maria=maria)
    with pytest.raises(InputError, match="what 'maria' holds"):
        alphas(table)
    assert set(mbtilib.softlabels(table, method="vote", rating="r1,r2,maria")["ratings"]) == {3}


def test_a_refusal_shows_the_columns_and_examples_in_the_callers_terms(tmp_path):
    path = saved({"id": ITEM, "tact": RATING}, tmp_path)
    stopped = cli("agreement", path)
    assert stopped.returncode == 1 and "raters and ratings" in stopped.stderr
    assert "\n  tact  1, 4, 2, 5, …\n" in stopped.stderr and "--layout raters-in-rows" in stopped.stderr
    with pytest.raises(InputError, match="layout='raters-in-rows'"):
        alphas(path)


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        (GRID.T.add_prefix("Q").reset_index(names="id"), {"rating": "Q*"}, "items or raters"),
        (WIDE.assign(batch=1), {"layout": "raters-in-columns"}, "what 'batch' holds"),
        (NAMED.assign(label=1), {"layout": "raters-in-columns"}, "'label' may hold no ratings"),
        (NAMED.assign(source="web"), {"layout": "raters-in-columns"}, "'source' may hold no ratings"),
        (WIDE.assign(item=[1, 2] * 4), {}, "comes again"),
        (GRID.assign(gold=GRID["r1"]), {}, "If gold does not name the items"),
        (pd.concat([WIDE, GRID], axis=1), {"rating": "r*"}, "stands twice among the ratings"),
        ({"item": 1}, {}, "a path or a DataFrame"),
        (NAMED, {"rater": "none", "rating": "ann,bo,cy"}, "no item has two ratings"),
        (pd.concat([WIDE[["item"]].assign(x=LISTS)] * 2), {"rater": "none", "rating": "x"}, "several values"),
        (WIDE[["item"]].assign(x=LISTS, who="ann, bo"), {"rater": "who", "rating": "x"}, "differ in length"),
        (LONG[["item", "rater"]].join(pd.get_dummies(RATING, "is", dtype=int)), {"rating": "is*"}, "levels of one"),
        (LONG.assign(a=1, b=1), {"layout": "levels-in-columns", "rating": "a,b"}, "several levels are marked"),
        (LONG.assign(trait="x", more=1), {"rating": "rating,more"}, "must name one column"),
    ],
)
def test_options_that_do_not_fit_the_table_name_the_cause(table, options, cause):
    with pytest.raises(InputError, match=cause):
        alphas(table, **options)


def test_a_file_with_no_header(tmp_path):
    path = saved(GRID, tmp_path, header=False)
    wide = {"layout": "raters-in-columns", "item": "row"}
    with pytest.raises(InputError, match="no_header=True"):
        alphas(path, **wide)
    assert alphas(path, no_header=True, **wide) == [ALPHA]
    assert alphas(GRID.set_axis(range(3), axis=1), no_header=True, **wide) == [ALPHA]

    path = saved(
        LONG.assign(item=ITEM - 10, rater=RATER.str[1].astype(int) + 1, rating=RATING + 2), tmp_path, header=False
    )
    with pytest.raises(InputError, match="no_header=True"):
        alphas(path, item="1", rater="2", rating="3")
    done = cli("softlabels", path, "--no-header", "--item", 1, "--rater", 2, "--rating", 3, "--scale", "3,7")
    assert "8 items, 3 raters" in done.stderr and len(done.stdout.splitlines()) == 9


def test_a_heading_that_stands_twice_matters_only_if_it_has_a_role(tmp_path):
    unused = pd.concat([WIDE.assign(source="x"), WIDE[[]].assign(source="y", **{"": "a note"})], axis=1)
    assert alphas(saved(unused, tmp_path), rating="r1,r2,r3") == [ALPHA]
    path = saved(WIDE.set_axis(["item", "mark", "mark", "mark"], axis=1), tmp_path)
    with pytest.raises(InputError, match=r"could mean 'mark \(column 2\)'"):
        alphas(path, rating="mark")
    assert alphas(path, rating="mark*") == [ALPHA]
    with pytest.raises(InputError, match="could hold the rating"):
        alphas(saved(pd.concat([LONG, RATING], axis=1), tmp_path))


def test_counts_of_votes_are_never_raters_and_have_a_layout_of_their_own():
    counts = pd.crosstab(ITEM, RATING).add_prefix("n_")
    with pytest.raises(InputError, match="counts of votes"):
        alphas(counts, rating="n_*")
    with pytest.raises(InputError, match="counts of votes"):
        alphas(counts.replace(0, None), rating="n_*")
    found = mbtilib.agreement(counts, layout="levels-in-columns", rating="n_*", resamples=1).coefficients
    assert found.query("on == 'levels'")["estimate"].tolist() == [pytest.approx(fleiss_kappa(counts))]
    uneven = pd.DataFrame({"item": [1, 2], "low": [3, 0], "high": [1, 2]})
    with pytest.raises(InputError, match="counts of votes"):
        alphas(uneven, rating="low,high")
    with pytest.raises(InputError, match="counts of votes"):
        alphas(uneven.set_axis(["item", "cat", "dog"], axis=1), rating="cat,dog", levels="cat,dog")
    labels = mbtilib.softlabels(uneven, method="vote", layout="levels-in-columns", rating="low,high", levels="low,high")
    assert labels["soft_label"].tolist() == [0.25, 1]
    unused_end = pd.DataFrame({"item": [1, 2], "n_1": [2, 0], "n_2": [0, 2], "n_3": 0})
    assert mbtilib.softlabels(unused_end, method="vote", layout="levels-in-columns")["soft_label"].tolist() == [0, 0.5]


@pytest.mark.parametrize(("repeats", "label"), [("all", 0.5), ("first", 0.25), ("last", 0.75)])
def test_a_second_rating_by_one_rater_stops_until_the_user_says_which_count(repeats, label):
    long = pd.DataFrame({"item": "a", "rater": ["r1", "r2", "r1", "r1"], "rating": [0, 1, 2, None]})
    wide = pd.DataFrame({"item": "a", "r1": [0, 2], "r2": [1, None]})
    for table in long, wide:
        with pytest.raises(InputError, match="repeats"):
            mbtilib.softlabels(table, method="vote", levels=[0, 1, 2])
        assert mbtilib.softlabels(table, method="vote", levels=[0, 1, 2], repeats=repeats)["soft_label"].tolist() == [
            label
        ]


def test_a_wide_table_past_the_limit_is_never_stacked(monkeypatch):
    monkeypatch.setattr(stacking, "MAX_RATINGS", GRID.size - 1)
    monkeypatch.delattr(stacking, "_melted")
    with pytest.raises(InputError, match="limit of 23 ratings"):
        alphas(WIDE)
    with pytest.raises(InputError, match="limit of 23 ratings"):
        alphas(WIDE[["item"]].assign(a=10**12, b=1), layout="levels-in-columns", rating="a,b")


def test_unnamed_raters_have_agreement_and_votes_but_no_accuracy_or_model():
    for table in LONG.drop(columns="rater"), WIDE:
        assert alphas(table, rater="none") == [ALPHA]
    found = mbtilib.agreement(WIDE, rater="none", resamples=1)
    assert found.raters.empty and "no names" in found.gate["note"][0] and found.gate["gate"][0] != "pass"
    votes = mbtilib.softlabels(LONG, rater="none", rating="rating", method="vote")["soft_label"]
    assert list(votes) == pytest.approx(list((GRID.mean(axis=1) - 1) / 4))
    with pytest.raises(InputError, match=r"needs named raters.*vote"):
        mbtilib.dawid_skene(WIDE, rater="none")


def test_a_cell_that_maps_raters_to_ratings():
    assert alphas(WIDE[["item"]].assign(marks=GRID.to_dict("records")), rating="marks") == [ALPHA]
    listed = [[{"coder": rater, "label": rating} for rater, rating in row.items()] for _, row in GRID.iterrows()]
    assert alphas(pd.DataFrame({"id": WIDE["item"], "annotations": listed})) == [ALPHA]
    assert alphas(WIDE.assign(annotation="a remark"), rating="r*") == [ALPHA]


def test_a_file_for_each_rater(tmp_path):
    for name in GRID:
        records = [
            {"id": item, "text": "x", "label": [rating]} for item, rating in WIDE[["item", name]].to_numpy().tolist()
        ]
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert alphas(sorted(tmp_path.iterdir())) == [ALPHA]
    done = cli("agreement", "*.jsonl", cwd=tmp_path)  # as Windows leaves it
    assert "raters from (file)" in done.stderr and all(f" {name} " in done.stdout for name in GRID)
    assert "also an input" in cli("softlabels", "*.jsonl", "--out", "r2.jsonl", cwd=tmp_path).stderr
    assert alphas([LONG[:10], LONG[10:]]) == alphas([WIDE[:3], WIDE[3:]]) == [ALPHA]
    assert alphas([pd.DataFrame({"file": WIDE["item"], "label": GRID[name]}) for name in GRID], item="file") == [ALPHA]
    assert alphas([pd.DataFrame({"label": GRID[name]}) for name in GRID], item="row") == [ALPHA]


def test_files_that_number_the_same_texts_differently_stop():
    tables = []
    for shift, name in enumerate(GRID):
        tables.append(pd.DataFrame({"id": np.roll(range(8), shift), "text": WIDE["item"], "label": GRID[name]}))
    with pytest.raises(InputError, match="different texts"):
        alphas(tables)
    assert alphas(tables, item="text") == [ALPHA]


def test_a_pattern_for_columns_is_not_expanded_on_windows(monkeypatch):
    given = {}
    monkeypatch.setattr(commands, "app", given.update)
    cli("agreement")
    assert given == {"windows_expand_args": False}
