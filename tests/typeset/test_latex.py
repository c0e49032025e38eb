"""Tables and figures as LaTeX floats."""

import re

import numpy as np
import pandas as pd
import pytest
from reading import overfull
from support import long, predictions

import mbtilib
from mbtilib import InputError, to_latex, venues
from mbtilib.display import display_name
from mbtilib.typeset.latex import figure_float


def body(latex):
    """The cells under the headings."""
    lines = latex.partition("\\midrule\n")[2].splitlines()
    return [line.removesuffix(r" \\").split(" & ") for line in lines if line.endswith(r"\\")]


def numbers(columns):
    return pd.DataFrame(np.full((2, columns), 0.123), index=["one", "two"])


def test_text_stays_text_and_p_stays_above_zero():
    table = pd.DataFrame(
        {"name": [r"[\input{x}] 5% 😀 a--b", None], "p_value": [1e-9, 0.5], "p_factor": [-1e-9, -0.25]}
    )
    text = to_latex(table, caption="R&D", label="tab:t")
    name = r"{[}\textbackslash{}input\{x\}{]} 5\% (U+1F600) a-{}-b"
    assert body(to_latex(table, venue="neurips")) == [[name, r"\textless{}0.001", "0.00"], ["", "0.500", "$-$0.25"]]
    assert "caption" not in to_latex(table, caption=None, label=None)
    assert r"\caption{A ``word'' (``so'').}" in to_latex(table, caption='A "word" ("so").')
    assert "\\caption{R\\&D}\n\\label{tab:t}" in text and "{@{}lrr@{}}" in text


@pytest.mark.parametrize(
    "name",
    ["LSA+SVR", "my model - v2", "style+lsa", "all tokens", "gpt-4o tuned", "text+style", "weak signal", "gpt-4o raw"],
)
def test_a_users_name_is_printed_as_given(name):
    assert display_name(name) == name
    assert to_latex(pd.DataFrame({name: [name]}, index=[name])).count(name) == 3


def test_our_own_names_are_put_into_words_once():
    names = {"gpt-4o zero-shot (hard)": "GPT-4o zero-shot (hard)", "stack+traits": "Stack + traits"}
    assert all(display_name(name) == words == display_name(words) for name, words in names.items())


@pytest.mark.parametrize(
    ("column", "spelling"), [("system", "Style"), ("trait", "style"), ("rater", "style"), ("source", "style")]
)
def test_a_code_is_spelt_only_in_its_own_column(column, spelling):
    assert display_name("style", column) == spelling


@pytest.mark.parametrize(
    ("columns", "heading"),
    [
        (["system", "low"], "p (Holm)"),
        (["trait", "gate"], "p (Holm)"),
        (["system", "score"], r"p\_holm"),
        (["source", "low"], r"p\_holm"),
    ],
)
def test_the_headings_alone_say_whether_a_table_is_one_of_our_results(columns, heading):
    assert heading in to_latex(pd.DataFrame([["x", 0.1, 0.5]], columns=[*columns, "p_holm"]))


@pytest.mark.parametrize(
    ("table", "cells"),
    [
        (pd.Series([1, 2], ["a", "b"]), [["a", "1"], ["b", "2"]]),
        (pd.DataFrame({"x": [1, 2, 3]}).iloc[[2]], [["3"]]),  # row numbers are no names
        (pd.DataFrame({"k": [7], "x": [0.5]}).set_index("k"), [["7", "0.5"]]),
        (pd.DataFrame([[1, 2]], pd.Index(["a"], name="x"), ["x", "x"]), [["a", "1", "2"]]),
        (pd.DataFrame({"x": pd.array([None, 2], "Int64"), "y": [True, False]}), [["", "yes"], ["2", "no"]]),
        (pd.DataFrame({"x": [0.12345, "text"], "y": pd.Categorical(["a", None])}), [["0.123", "a"], ["text", ""]]),
        (pd.DataFrame({"g": ["a"], "x": [1.5]}).groupby("g").agg(["min", "max"]), [["a", "1.5", "1.5"]]),
        (pd.DataFrame({"x": [1, 2]}, pd.MultiIndex.from_product([["a"], [1, 2]])), [["a", "1", "1"], ["", "2", "2"]]),
        (pd.DataFrame(columns=["x"]), []),
    ],
)
def test_any_dataframe_can_be_set(table, cells):
    assert body(to_latex(table)) == cells


def test_companions_are_folded_into_their_cells_under_grouped_headings():
    columns = {"x": [2.5, 3], "x: SD": [0.25, None], "x: mark": ["↑", ""], "x: emphasis": ["bold", "underline"]}
    table = pd.DataFrame(
        {("G", name): values for name, values in (columns | {"x: footnote": [None, "5% off."]}).items()}
    )
    text = to_latex(table)
    (first,), (second,) = body(text)
    assert first == r"\textbf{2.50}$\pm$0.25\makebox[1.61em][l]{ $\uparrow$}"
    assert second == r"\underline{3.00}\makebox[1.61em][l]{ (a)}"
    assert "{G} \\\\\n\\cmidrule(lr){1-1}\nx \\\\" in text and r"(a) 5\% off." in text


def test_groups_get_titles_where_their_column_would_not_fit():
    table = numbers(15).reset_index()
    table.insert(0, "model", "A model with quite a long name")
    assert body(to_latex(table, venue="ieee"))[0][:2] == ["A model with quite a long name", "one"]
    title, *rows = body(to_latex(table, venue="neurips"))
    assert title == [r"\multicolumn{16}{@{}l}{\itshape A model with quite a long name}"] and rows[1][0] == "two"


def test_our_results_get_headings_in_words_and_keep_the_users_names():
    truth = np.linspace(0, 1, 12)
    corpus = pd.DataFrame({"id": range(12), "text": "x", "E/I": truth})
    scores = mbtilib.score(predictions(corpus, "E/I", truth / 2).assign(system="style"), corpus)
    text = to_latex(scores, venue="neurips")
    assert "System & " in text and "S-RMSE & Low & High" in text and r"95\% interval" in text
    assert body(text)[0][0] == "style" and "MAE & Low" in to_latex(scores.leaderboard("mae"), venue="neurips")
    assert "Trait & " in to_latex(mbtilib.agreement(long("1 1 2", "2 2 1", "3 3 3", "4 3 4"), resamples=100))


@pytest.mark.parametrize(
    ("columns", "venue", "kind", "points"),
    [
        (3, "acl", "table", 9),
        (9, "acl", "table", 7),
        (10, "acl", "table*", 9),
        (10, "ieee", "table", 7),
        (10, "neurips", "table", 9),
        (9, (2.5, 5), "table*", 9),
        (16, "acl", "table*", 8),
    ],
)
def test_a_table_takes_the_page_only_if_it_must(columns, venue, kind, points):
    text = to_latex(numbers(columns), venue=venue)
    assert re.findall(r"begin\{(table\*?)\}|fontsize\{(\d)", text) == [(kind, ""), ("", str(points))]


@pytest.mark.parametrize(
    ("inches", "start"),
    [(3.03, "figure}"), (6.3, "figure*}"), (3.15, "figure*}[tp]\n\\centering\n\\includegraphics[width=0.5")],
)
def test_a_figure_is_set_at_its_own_size(inches, start):
    text = figure_float("f.pdf", inches, "A line.", "fig:f", venues.widths("acl"))
    assert text.startswith("\\begin{" + start) and r"\linewidth]{f.pdf}" in text


@pytest.mark.parametrize(
    "wrong", [{"table": [1]}, {"table": pd.DataFrame()}, {"label": "a}b"}, {"digits": -1}, {"venue": "nature"}]
)
def test_a_wrong_argument_is_named(wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        to_latex(**{"table": numbers(1)} | wrong)


def document(folder, venue, floats):
    column, page = venues.widths(venue)
    columns = f"twocolumn,columnsep={page - 2 * column:.2f}in," * (column < page)
    start = rf"\documentclass[11pt]{{article}}\usepackage[{columns}textwidth={page}in,textheight=9in]{{geometry}}"
    text = "\\clearpage\n".join(floats)
    (folder / "paper.tex").write_text(
        rf"{start}\usepackage{{booktabs}}\begin{{document}}{text}\end{{document}}", "utf-8"
    )


@pytest.mark.slow
@pytest.mark.parametrize("venue", ["acl", "ieee", "neurips", (2.2, 4.6)])
def test_any_table_fits_its_venue_and_the_check_can_fail(pdflatex, tmp_path, venue):
    rng = np.random.default_rng(0)
    tables = [numbers(columns) for columns in range(1, 24)]
    for rows, columns, letters in (1, 1, 3), (90, 4, 150), (12, 30, 20), (50, 9, 60), (0, 3, 1), (3, 2, 30), (9, 3, 12):
        table = pd.DataFrame(rng.normal(0, 500, (rows, columns))).add_prefix("a long name ")
        table.insert(0, "name", ["".join(rng.choice(list("WMmi_é語κ<%$&[* "), letters)) for _ in range(rows)])
        tables += [table, table.assign(**{f"{name}: emphasis": "bold" for name in table})]
    every_letter = "".join(map(chr, [*range(32, 0x220), *range(0x391, 0x3CA), *range(0x2010, 0x2040)]))
    tables.append(pd.DataFrame({"text": re.findall(".{1,9}", every_letter)}))
    document(tmp_path, venue, [to_latex(table, caption="A_" * 40 + " 100% ~^", venue=venue) for table in tables])
    assert overfull(pdflatex, tmp_path) == []
    assert "Missing character" not in (tmp_path / "paper.log").read_text(encoding="latin-1")
    document(tmp_path, venue, [to_latex(numbers(20), venue=(9, 9))])
    assert overfull(pdflatex, tmp_path)
