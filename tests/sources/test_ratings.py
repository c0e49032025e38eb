import json

import pandas as pd
import pytest

from mbtilib import InputError
from mbtilib.sources.ratings import read_ratings

WIDE = pd.DataFrame({"item": ["007", "7"], "A1": ["E+", "I-"], "A2": ["e−", " I+ "]})
LONG = WIDE.melt("item", var_name="rater", value_name="rating")
EXPECTED = {("007", "A1", "E+"), ("007", "A2", "E-"), ("7", "A1", "I-"), ("7", "A2", "I+")}


def rows(source, levels=None):
    return {name: set(panel.to_frame().itertuples(index=False)) for name, panel in read_ratings(source, levels).items()}


@pytest.mark.parametrize("table", [WIDE, LONG], ids=["wide", "long"])
def test_every_shape_and_format(table, tmp_path):
    table.to_csv(tmp_path / "r.csv", index=False)
    table.to_csv(tmp_path / "r.tsv", sep="\t", index=False, encoding="utf-16")
    table.to_excel(tmp_path / "r.xlsx", index=False, startrow=2)
    table.to_json(tmp_path / "r.jsonl", orient="records", lines=True)
    records = [{"id": item, "annotation": {"E/I": {"A1": a, "A2": b}}} for item, a, b in WIDE.to_numpy()]
    (tmp_path / "release.jsonl").write_text("\n".join(map(json.dumps, records)))
    for source in table, *tmp_path.iterdir():
        assert rows(source) == {"E/I": EXPECTED}, source


def test_big_five_with_a_column_for_each_trait():
    table = pd.DataFrame({"item": ["a", "a"], "rater": ["x", "y"], "Openness": [1, 2], "Neuroticism": [5, 4]})
    assert rows(table, "1,2,3,4,5") == {
        "Openness": {("a", "x", "1"), ("a", "y", "2")},
        "Neuroticism": {("a", "x", "5"), ("a", "y", "4")},
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "item,rater,rating\na,x,E+\n\na,y,I-\nb,x,X+",
            r"row 5: unknown level 'X\+' from x. Expected E\+, E-, I-, I\+",
        ),
        ("item,rater,rating\na,x,1\na,y,2\nb,x,3a", "row 4: unknown level '3a'"),
        ("item,rater,rating\na,x,1\n,y,2", "row 3: the item is blank"),
        ("1\t2\t0\n1\t3\t1\n2\t2\t0", "no_header=True"),
        ("a,E+,I-\nb,I-,I-\nc,E+,E-", "no_header=True"),
        ("item,rating\na,1", "which column holds the raters"),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    (tmp_path / "r.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_ratings(tmp_path / "r.csv", layout="long")


def test_a_repeat_is_named():
    with pytest.raises(InputError, match=r"1 ratings repeat a rater and an item \(first: A1 on 007\)"):
        read_ratings(pd.concat([LONG, LONG[:1]]))


@pytest.mark.filterwarnings("ignore::mbtilib.errors.DataWarning")
def test_items_and_raters_keep_the_tables_order_when_ratings_are_missing():
    wide = pd.DataFrame({"item": list("cab"), "r1": [None, 1, 2], "r2": [3, None, 2]})
    for table in wide, wide.melt("item", var_name="rater", value_name="rating").iloc[[0, 3, 1, 4, 2, 5]]:
        (panel,) = read_ratings(table).values()
        assert (list(panel.items), list(panel.raters)) == (list("cab"), ["r1", "r2"])
        assert sorted(panel.to_frame().astype(str).agg("".join, axis=1)) == ["ar11", "br12", "br22", "cr23"]


def test_a_full_stop_after_a_level_makes_no_new_one():
    table = pd.DataFrame({"item": [1, 2], "A1": ["low", "high"], "A2": ["Low.", "high"]})
    assert read_ratings(table)["trait"].levels == ("high", "low")
    assert list(read_ratings(table, "low,high")["trait"].level) == [0, 1, 0, 1]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("8.0,Bo", "the items '8', '8.0' differ only in spelling"),
        ("9,ANN", "the raters 'Ann', 'ANN' differ only in spelling"),
        ("#N/A,Bo", "'#N/A' stands for lost ids"),
    ],
)
def test_ids_that_a_spreadsheet_may_have_spoilt_stop(tmp_path, row, said):
    (tmp_path / "r.csv").write_text(f"item,rater,rating\n8,Ann,1\n{row},2\n")
    with pytest.raises(InputError, match=said):
        read_ratings(tmp_path / "r.csv", layout="long")


def test_two_spellings_are_two_items_if_one_rater_rated_both(tmp_path):
    (tmp_path / "r.csv").write_text("item,r1,r2\nus,0,0\nUS,1,1\n")
    assert list(read_ratings(tmp_path / "r.csv")["trait"].items) == ["us", "US"]
