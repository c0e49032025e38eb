import json

import pandas as pd
import pytest

from mbtilib import InputError
from mbtilib.sources import columns, files, output, tables

ALIASES = {"item": ("id",), "rater": (), "rating": ()}
CLEAN = "item,rater,rating\n007,Zoë,2\n7,Al,3\n"
ROWS = [["007", "Zoë", "2"], ["7", "Al", "3"]]


def read(tmp_path, content, name="t.csv"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return columns.read_table(tmp_path / name, ALIASES)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        *(CLEAN.replace(",", sep) for sep in (";", "\t", "|", ", ")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", ",\n", "\n\n", "\n,,\n", " \n")),
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        "Ratings, round 2\n\n" + CLEAN,
        "Item,all of them\nExported,today\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("item,rater,rating", " ID ,RATER,Rating"),
        CLEAN.replace("7,Al", "item,rater,rating\n7,Al"),
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    assert read(tmp_path, content)[list(ALIASES)].to_numpy().tolist() == ROWS


def test_rows_keep_their_numbers(tmp_path):
    assert list(read(tmp_path, "Title\n\n" + CLEAN.replace("2\n", "2\n\n")).index) == [4, 6]


def test_excel_with_a_cover_sheet_and_a_title(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame([["Read me"]]).to_excel(book, sheet_name="cover", header=False, index=False)
        pd.DataFrame([["007", "Zoë", 2.0], [7, "Al", 3]], columns=list(ALIASES)).to_excel(book, startrow=2, index=False)
    assert columns.read_table(tmp_path / "t.xlsx", ALIASES).to_numpy().tolist() == ROWS


def test_excel_with_two_tables_is_ambiguous(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        for name in "one", "two":
            pd.DataFrame(ROWS, columns=list(ALIASES)).to_excel(book, sheet_name=name, index=False)
    with pytest.raises(InputError, match="sheets 'one' and 'two'"):
        columns.read_table(tmp_path / "t.xlsx", ALIASES)


def test_json_lines_and_json_array(tmp_path):
    records = [dict(zip(ALIASES, row, strict=True)) for row in ROWS]
    for text in "\n\n".join(map(json.dumps, records)), json.dumps(records, indent=1):
        assert read(tmp_path, text, "t.jsonl").to_numpy().tolist() == ROWS


def test_a_row_of_totals_stops_and_an_item_with_such_a_name_is_kept(tmp_path):
    for summary in "Total,,5", "Mean,,2.5", "Total:,,":
        with pytest.raises(InputError, match=r"row 4.*summary"):
            read(tmp_path, CLEAN + summary)
    with pytest.raises(InputError, match="summary"):
        read(tmp_path, "item,rater,rating\na,1,2\nb,3,3\nc,5,5\nAverage,3,3")
    assert list(read(tmp_path, CLEAN + "mean,Al,2")["item"]) == ["007", "7", "mean"]


@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize("cell", ["2, 3, 1, 4", "2,3,1", "0,25", "Well, no; or, yes.", "one|||two|||three"])
def test_the_separator_is_found_whatever_the_cells_hold(tmp_path, separator, cell):
    table = pd.DataFrame({"item": list("abcdef"), "said": cell})
    table.to_csv(tmp_path / "t.csv", sep=separator, index=False)
    assert tables.load(tmp_path / "t.csv", ["item"]).to_dict("list") == table.to_dict("list")


def test_a_title_is_passed_over_even_if_no_heading_is_known(tmp_path):
    (tmp_path / "t.csv").write_text("Pilot, round 2\n\n,ann,bo\nkind,1,2\ntext,2,2\n")
    assert list(tables.load(tmp_path / "t.csv", ["text"])) == ["unnamed", "ann", "bo"]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "t.csv", "is empty"),
        ("item,rater,rating\n", "t.csv", "no rows"),
        ("item,rater,Rating,rating\n1,2,3,4\n", "t.csv", "could hold the rating"),
        (CLEAN + "8,Smith, Jo,4\n", "t.csv", "row 4: a cell under no heading"),
        (CLEAN + '8,"Jo,4\n', "t.csv", "quotes"),
        (b"\x00\x01\x02", "t.csv", "NUL"),
        ('{"item": 1}\n{"item": \n', "t.jsonl", "line 2: not JSON"),
        ('{"item": 1}\n5\n', "t.jsonl", "line 2: expected a JSON object"),
        pytest.param("[" * 10_000 + "]" * 10_000, "t.json", "nested too deeply", id="deep"),
        (CLEAN, "t.xlsx", "not a readable Excel"),
        (CLEAN, "t.xls", "Save it as"),
    ],
)
def test_bad_files_name_the_cause(tmp_path, content, name, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, name)


def test_size_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="limit"):
        read(tmp_path, CLEAN)


def test_formulas_stay_text_and_read_back(tmp_path):
    items = ["=1+1", "@handle", "-x", "+1", "'=quoted", "'tis", "-2", "E-"]
    output.write_csv(tmp_path / "t.csv", pd.DataFrame({"item": items, "rating": -1.5}))
    written = [line.split(",")[0] for line in (tmp_path / "t.csv").read_text().splitlines()[1:]]
    assert written == ["'=1+1", "'@handle", "'-x", "'+1", "''=quoted", "'tis", "-2", "E-"]
    assert list(columns.read_table(tmp_path / "t.csv", ALIASES, ["rater"])["item"]) == items


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (target := tmp_path / "t.csv").write_text("old")
    with pytest.raises(RuntimeError), output.replacing(target) as scratch:
        scratch.write_text("half")
        raise RuntimeError
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_half_an_emoji_in_json_is_replaced_wherever_it_stands(tmp_path):
    (path := tmp_path / "posts.jsonl").write_text(r'{"id": "a\ud83d", "\uDE00": "\ud83d\ude00 \\ud83d"}')
    assert tables.load(path, []).to_dict("records") == [{"id": "a\ufffd", "\ufffd": "😀 \\ud83d"}]
