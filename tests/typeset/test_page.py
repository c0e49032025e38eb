"""A table on a web page, and the study's tables in their three forms."""

import json
import re
from itertools import accumulate, pairwise

import pandas as pd
import pytest
from bs4 import BeautifulSoup

from mbtilib.display import own_words
from mbtilib.sources.output import FORMULA
from mbtilib.typeset.cells import COMPANIONS, as_cells
from mbtilib.typeset.page import to_html
from mbtilib.typeset.text import escape, paragraph


def test_text_stays_text_in_headings_cells_marks_and_footnotes():
    table = pd.DataFrame({("<G>", "<X>"): ["<i>"], ("<G>", "<X>: mark"): "<m>", ("<G>", "<X>: footnote"): "<f>"})
    page = BeautifulSoup(to_html(as_cells(table, 3)), "html.parser")
    assert page.get_text(" ").split() == ["<G>", "<X>", "<i>", "<m>", "(a)", "(a)", "<f>"]


@pytest.mark.parametrize(
    ("columns", "names"),
    [
        ({"model": list("abcd"), "note": "x"}, 1),
        ({"model": list("aabb"), "method": list("xyxy"), "note": "x"}, 2),
        ({"model": list("aabb"), "score": [1, 2, 3, 4]}, 1),
        ({"model": list("aabb"), "method": list("xyxy")} | {str(at): range(4) for at in range(9)}, 1),  # under titles
    ],
)
def test_only_the_columns_that_name_a_row_stay_in_view(columns, names):
    page = BeautifulSoup(to_html(as_cells(pd.DataFrame(columns), 3)), "html.parser")
    assert len(page.select("tbody .row-name")) == 4 * names


@pytest.mark.filterwarnings("error")
def test_a_name_may_hold_a_line_break_or_a_tab():
    assert "a\nb\tc" in to_html(as_cells(pd.DataFrame({"name": ["a\nb\tc"]}), 3))


def test_a_long_table_says_how_many_rows_it_leaves_out():
    page = BeautifulSoup(to_html(as_cells(pd.DataFrame({"x": range(1100)}), 3)), "html.parser")
    assert len(page.select("tbody tr")) == 100 and page.p.text == "… and 1,000 more rows."


def untitled(rows):
    """Rows of (text, emphasis), in which each group's title has gone back into a first column."""
    if len({len(row) for row in rows}) == 1:
        return rows
    return [(above if len(above) == 1 else [("", "")]) + row for above, row in pairwise(rows) if len(row) > 1]


def page_rows(table):
    def cell(tag):
        return " ".join(tag.text.split()), "bold" if tag.strong else "underline" if tag.u else ""

    return untitled([list(map(cell, row.select("th, td"))) for row in table.select("tbody tr")])


def latex_rows(latex):
    """The cells of a float and its continuations, without their spaces, line breaks and boxes."""

    def cell(text):
        emphasis = "bold" if r"\textbf" in text else "underline" if r"\underline" in text else ""
        return re.sub(r"\\(?:textbf|underline|makebox\[.*?\]\[l\])\{(.*?)\}", r"\1", text), emphasis

    latex = re.sub(
        r"\\begin\{tabular\}\[.\]\{@..\w@..\}(.*?)\\end\{tabular\}", lambda m: m[1].replace(r"\\", ""), latex
    )
    latex = re.sub(r"\\multicolumn.*\\itshape (.*)\}", r"\1", latex)
    lines = "\n".join(re.findall(r"(?s)\\midrule(.*?)\\bottomrule", latex)).replace(" ", "").splitlines()
    return untitled([list(map(cell, re.split(r"(?<!\\)&", line[:-2]))) for line in lines if line.endswith(r"\\")])


def with_names(rows):
    """Each row with its group's name. That is printed once, and again where a float is continued."""
    names = accumulate((row[0] for row in rows), lambda above, own: own if own[0] else above)
    return [[name, *row[1:]] for name, row in zip(names, rows, strict=True)]


def check_latex(table, latex):
    """The float has the page's headings, cells and emphasis."""
    for heading in table.select("thead th"):
        assert all(escape(word) in latex for word in re.split("[ -]", heading.text)), heading.text
    expected = [[(escape(text).replace(" ", ""), emphasis) for text, emphasis in row] for row in page_rows(table)]
    assert with_names(latex_rows(latex)) == with_names(expected)


def agrees(text, value):
    """A number is the CSV's, rounded. Any other value is the CSV's, perhaps in words."""
    value = re.sub(f"^'(?={FORMULA})", "", value)
    if number := re.fullmatch(r"(<?)(−?\d+(?:\.(\d+))?)", text):
        shown, half = float(number[2].replace("−", "-")), 0.5001 * 10 ** -len(number[3] or "")
        return float(value) < shown if number[1] else abs(float(value) - shown) <= half
    return text in (value, own_words(value), {"True": "yes", "False": "no"}.get(value))


def check_csv(table, footnotes, csv):
    """The page has the CSV's rows and columns and no others. Only a copy of a companion may be left unprinted."""
    companions = [name for name in csv if name.endswith(COMPANIONS)]
    copies = [name for name in csv if csv[name].any() and any(csv[name].equals(csv[each]) for each in companions)]
    columns = csv.columns.drop([*companions, *copies])
    letters = {sentence: letter for letter, _, sentence in (line.partition(" ") for line in footnotes)}
    above = {}
    for row, values in zip(page_rows(table), csv.to_dict("records"), strict=True):
        for at, ((text, shown_emphasis), name) in enumerate(zip(row, columns, strict=True)):
            sd, mark, emphasis, footnote = (values.get(name + ending, "") for ending in COMPANIONS)
            if at == 0 and not text and above.get(name) == values[name]:  # a group's name is printed once
                continue
            ending = " ".join(filter(None, [mark, footnote and letters[footnote]]))
            value, _, shown_sd = text.removesuffix(ending).strip().partition("±")
            assert text.endswith(ending) and agrees(value, values[name]) and agrees(shown_sd, sd), (name, text)
            assert emphasis == shown_emphasis
        above = values


@pytest.mark.slow
def test_each_table_of_the_study_is_the_same_in_its_csv_on_its_page_and_in_latex(study_results):
    compared = set()
    for path in study_results.glob("notebooks/*.html"):
        page = BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
        record = json.loads((study_results / f"records/{path.stem[3:]}.json").read_text(encoding="utf-8"))
        for exhibit in (each for each in record["exhibits"] if each["files"][0].startswith("tables/")):
            csv, tex = (study_results / name for name in exhibit["files"])
            table, latex = page.find(id=exhibit["anchor"]).find_next("table"), tex.read_text(encoding="utf-8")
            footnotes = [line.text for line in table.parent.parent.select(".footnote")]
            assert all(paragraph(line) in latex for line in footnotes), tex
            check_latex(table, latex)
            check_csv(table, footnotes, pd.read_csv(csv, dtype=str, na_filter=False))
            compared.add(csv)
    assert compared == set(study_results.glob("tables/*.csv")) and len(compared) > 30


@pytest.mark.slow
@pytest.mark.parametrize("width", [390, 1280])
def test_table_5_fits_a_laptop_and_keeps_its_names_in_view_on_a_phone(study_results, page, width):
    page.set_viewport_size({"width": width, "height": 900})
    page.goto((study_results / "notebooks/03-models.html").as_uri())
    table = page.locator("#table-table-05").locator("xpath=following::table[1]")
    scrolled = table.locator("..").evaluate("box => (box.scrollLeft = box.scrollWidth, box.scrollLeft)")
    assert (scrolled > 0) == (width == 390)
    model = table.get_by_text("GPT-4o mini").bounding_box()
    method, *_, last = (
        cell.bounding_box() for cell in table.locator("tr:has-text('Zero-shot')").first.locator("> *").all()
    )
    assert all(box["x"] >= 0 and box["x"] + box["width"] <= width for box in (model, method, last))
    assert method["x"] + method["width"] <= min(last["x"], width / 2)
