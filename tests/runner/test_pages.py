"""The report's links, gallery, search and pictures, from records that are written here. No notebook is run."""

import json
from dataclasses import asdict

import nbformat
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from playwright.sync_api import expect
from reading import broken_words

from mbtilib.display import SIMULATED
from mbtilib.runner import execute, gallery, pages, report
from mbtilib.runner.folder import read_records
from mbtilib.sources.bundled import reported
from mbtilib.study.claims.row import Evidence, Statement
from mbtilib.typeset.cells import as_cells
from mbtilib.typeset.page import to_html

PHONE = {"width": 390, "height": 800}


def exhibit(kind, name, title="A title", paper=""):
    files = [f"{kind}s/{name}.{'png' if kind == 'figure' else 'tex'}"]
    return {"kind": kind, "title": title, "note": "", "paper": paper, "anchor": f"{kind}-{name}", "files": files}


def shown(**metadata):
    return new_code_cell("", outputs=[new_output("display_data", {"text/plain": "x"}, metadata=metadata)])


def reported_on(folder, section, *, exhibits=(), cells=(), **more):
    """Write the report on one section. Unless `more` says otherwise, its record has no key `skipped`."""
    record = {"section": section, "verdict": "", "release": True, "parameters": {}, "changed": {}, "widths": [3, 6]}
    record |= {"observations": {}, "claims": [], "exhibits": list(exhibits)} | more
    for name in "records", "notebooks":
        (folder / name).mkdir(exist_ok=True)
    (folder / f"records/{section}.json").write_text(json.dumps(record, indent=1))
    anchors = [each["anchor"] for each in exhibits if "anchor" in each]
    cells = [*(shown(anchor=anchor) for anchor in [*anchors, "verdict"]), *cells]
    path = folder / f"notebooks/01-{section}.ipynb"
    nbformat.write(new_notebook(cells=cells, metadata={"language_info": {"name": "python"}}), path)
    execute.tidy(path, "results")
    report.write([section], folder, folder)
    return pd.read_csv(folder / "gallery.csv", index_col="exhibit", na_filter=False)


def test_a_skipped_part_is_listed_and_explains_the_exhibit_that_it_would_have_made(tmp_path, page):
    parts = {"Other labels": "a second panel", "Released labels": "the release"}
    skipped = [
        {"title": title, "needs": needs, "anchor": f"skipped-{at}"} for at, (title, needs) in enumerate(parts.items())
    ]
    cells = [shown(anchor="skipped-0", skipped=True), new_code_cell("study.end_part()")]
    cells += [shown(anchor="skipped-1", skipped=True), new_code_cell('study.table("a", t, paper="Algorithm 1")')]
    notes = reported_on(tmp_path, "soft-labels", cells=cells, skipped=skipped, changed={"dimensions": ["J/P"]})["note"]
    assert "needs the release" in notes["Algorithm 1"] and "parameters" not in notes["Algorithm 1"]
    assert "dimensions J/P" in notes["Figure 6"]
    page.goto((tmp_path / "index.html").as_uri())
    expect(page.locator("#skipped li")).to_contain_text(list(parts.values()))
    page.get_by_role("link", name="Released labels").click()
    expect(page.locator("#skipped-1:target")).to_be_visible()
    assert "Released labels" in report.summary(["soft-labels"], read_records(tmp_path), tmp_path)


@pytest.mark.parametrize(
    ("record", "blames_the_release", "blames_parameters"),
    [
        ({"release": False}, True, False),
        ({"release": False, "changed": {"venue": "ieee"}}, True, False),
        ({"changed": {"dimensions": ["J/P"]}}, False, True),
        ({}, False, False),
    ],
)
def test_a_record_that_lists_no_skipped_parts_still_gives_a_true_reason(
    tmp_path, record, blames_the_release, blames_parameters
):
    note = reported_on(tmp_path, "soft-labels", **record)["note"]["Figure 6"]
    assert ("needs the release" in note, "parameters" in note) == (blames_the_release, blames_parameters)


def test_a_stand_in_is_shown_as_such_and_only_if_the_exhibit_itself_is_missing(tmp_path, page, monkeypatch):
    listed = reported("exhibits").query("exhibit in ['Figure 13', 'Figure 14', 'Figure 15']")
    listed = listed.assign(stand_in=["bias", "bias", "never-made"], note="It needs the logs.")
    monkeypatch.setattr(gallery, "reported", lambda _: listed)
    made = [exhibit("figure", "bias-2"), exhibit("figure", "bias"), exhibit("figure", "figure-14", paper="Figure 14")]
    rows = reported_on(tmp_path, "models", exhibits=made)
    assert rows["stand_in"].tolist() == ["figures/bias.png", "", ""]
    assert rows["files"].tolist() == ["", "figures/figure-14.png", ""]
    page.goto((tmp_path / "index.html").as_uri())
    expect(page.locator("#paper-figure-13")).to_contain_text("It needs the logs.")
    expect(page.locator(".stand-in")).to_contain_text(["not the paper's Figure 13"])


@pytest.mark.parametrize("changed", [{}, {"tolerance": 0.01}])
def test_a_claim_is_linked_only_to_its_own_evidence(tmp_path, page, changed):
    exhibits = [exhibit("figure", "table-05-s-rmse", paper="Table 5"), exhibit("table", "table-05", paper="Table 5")]
    exhibits += [exhibit("table", "corpus", f"{SIMULATED}. Users"), exhibit("figure", "drawn")]
    claims = []
    for name, shown_in in {"exact": "table-05", "none": "", "simulated": "corpus", "drawn": "drawn"}.items():
        claims.append(asdict(Statement(name, "Table 5", "Something holds.").verdict(True, "It does.")))
        exhibits.append(Evidence(name, pd.DataFrame(), shown_in, [name]).as_exhibit("models"))
    claims.append(asdict(Statement("waiting", "Table 5", "Something else holds.").not_run("Needs the logs.")))
    reported_on(tmp_path, "models", exhibits=exhibits, claims=claims, changed=changed)

    page.goto((tmp_path / "claims.html").as_uri())
    for name, expected in {
        "exact": ["evidence/models-exact.csv", "notebooks/01-models.html#table-table-05"],
        "none": ["evidence/models-none.csv"],
        "simulated": ["evidence/models-simulated.csv"],
        "drawn": ["figures/drawn.png", "evidence/models-drawn.csv", "notebooks/01-models.html#figure-drawn"],
        "waiting": [],
    }.items():
        links = page.locator(f"li:has(code:text-is('{name}')) a").all()
        assert [link.get_attribute("href") for link in links] == expected
        for link in links:
            follows_the_run = bool(changed) and not link.get_attribute("href").startswith("evidence/")
            assert ("tolerance 0.01" in link.inner_text()) == follows_the_run


def test_cells_are_found_by_the_names_that_the_tables_print(tmp_path, page):
    reported_on(tmp_path, "start")
    cells = pd.read_csv(tmp_path / "claims.csv").query("kind == 'cell'")["id"]
    page.goto((tmp_path / "claims.html").as_uri())
    for typed, pattern in {
        "Table 5 S-RMSE": "table-5/.*/s_rmse(/sd)?",
        "table 5, s_rmse": "table-5/.*/s_rmse(/sd)?",
        "Table 2, A3, P+": r"table-2/J/P/P\+/A3",
        "Table 2 A1 E-": "table-2/E/I/E-/A1",
        "Table 2 A1 E−": "table-2/E/I/E-/A1",
        "Table 2 E/I overall": "table-2/E/I/overall/A.",
        "Table 4 Twitter E": "table-4/twitter/E/I/E",
        "Table 4 PANDORA P/J": "table-4/pandora/J/P/.*",
        "Table 9 GPT-4o Zero-shot RMSE": "table-9/gpt-4o/zero-shot/.*/rmse",
        "Table 10 GPT-4o mini Macro-F1": "table-10/gpt-4o-mini/.*/macro_f1",
        "Table 5 Llama 3.1 70B PsyCoT S/N S-MAE": "table-5/llama3.1-70b/psycot/S/N/s_mae(/sd)?",
        "Table 9 qwen T/F": "table-9/qwen.*/T/F/.*",
        "Table 1": "table-1/.*",
        "table-4/twitter/E/I/I": "table-4/twitter/E/I/I",
    }.items():
        page.get_by_label("Search").fill(typed)
        found = page.locator(".verdicts li code").locator("visible=true").all_inner_texts()
        assert set(found) == set(cells[cells.str.fullmatch(pattern)]) != set(), typed
    for typed in "Table 20", "Table 2 (":
        page.get_by_label("Search").fill(f"{typed} nowhere")
        expect(page.locator("output")).to_contain_text("0 of")


def open_notebook(page, folder, *cells, known=()):
    nbformat.write(new_notebook(cells=list(cells)), folder / "book.ipynb")
    page.set_viewport_size(PHONE)
    page.set_content(pages.notebook_page(folder / "book.ipynb", "one", {}, known))


def test_escape_or_a_click_closes_an_enlarged_figure_and_keeps_the_readers_place(tmp_path, page):
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="300" height="200"><circle r="99"/></svg>'
    picture = new_code_cell("", outputs=[new_output("display_data", {"image/svg+xml": svg})])
    open_notebook(page, tmp_path, new_markdown_cell("Some words. " * 900), picture)
    image = page.locator("img")
    image.scroll_into_view_if_needed()
    before = image.bounding_box()
    for close in lambda: page.keyboard.press("Escape"), lambda: page.mouse.click(100, 300):
        image.click()
        assert image.bounding_box()["width"] > 2 * PHONE["width"]
        close()
        assert image.bounding_box() == before


def test_no_word_of_a_table_breaks_on_a_phone(tmp_path, page):
    names = pd.MultiIndex.from_product(
        [["conscientiousness", "agreeableness"], ["first answer", "unreadable"], ["none", "personality"]],
        names=["trait", "reading", "condition"],
    )
    table = pd.DataFrame(0.123, names, list("abcdefg")).reset_index()
    html = to_html(as_cells(table, 3))
    open_notebook(page, tmp_path, new_code_cell("", outputs=[new_output("display_data", {"text/html": html})]))
    assert broken_words(page) == []
    pinned = page.locator("tbody tr").first.locator("th").last.bounding_box()
    assert pinned["x"] + pinned["width"] < PHONE["width"] - 100


@pytest.mark.parametrize("known", [[], ["your-ratings.html"]])
def test_a_link_to_a_notebook_on_ones_own_data_is_never_dead(tmp_path, page, known):
    open_notebook(page, tmp_path, new_markdown_cell("See [this](your-ratings.ipynb)."), known=known)
    assert [link.get_attribute("href") for link in page.get_by_role("link", name="this").all()] == known
    assert ("mbtilib run your-ratings" in page.inner_text("main")) == (not known)
