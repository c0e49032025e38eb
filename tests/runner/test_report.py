"""The study's own pages in a browser, after a full run and after sweeps. `test_notebooks.py` has the offline run."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
from command import cli
from evidence import numbers_lacking
from playwright.sync_api import expect
from reading import check_counts, check_pages, overfull, screenshot
from support import snapshot

from mbtilib.runner.folder import read_records
from mbtilib.runner.pages import notebook_page
from mbtilib.runner.rebuild import unchecked
from mbtilib.runner.records import named
from mbtilib.sources.bundled import CLAIMS, ROOT, reported

pytestmark = pytest.mark.slow
LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 900}


def swept(folder, *words):
    done = cli("sweep", *words, "--offline", "-p", "formats", "png", cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder / "results/sweep"


def test_study_on_the_release_gives_the_committed_results_a_paper_and_pages(study_results, page, pdflatex, tmp_path):
    out = shutil.copytree(study_results, tmp_path / "results")  # pdflatex writes there
    check_committed(out)
    check_print(out)
    assert overfull(pdflatex, out) == []
    check_pages(page, out)
    check_claims_page(page, out, check_counts(page, out))
    check_notebook_page(page, out)


def check_committed(out):
    for name in "claims.csv", "observations.csv":
        pd.testing.assert_frame_equal(pd.read_csv(out / name), pd.read_csv(ROOT / "docs" / name))
    assert {path.name for path in out.glob("figures/*")} == {path.name for path in ROOT.glob("figures/*.*")}
    for path in out.glob("figures/*.csv"):
        committed = pd.read_csv(ROOT / "figures" / path.name)
        pd.testing.assert_frame_equal(pd.read_csv(path), committed, atol=2e-3, obj=path.name)


def check_print(out):
    for path in out.glob("figures/*.pdf"):
        content = path.read_bytes()
        width = float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", content)[1]) / 72
        assert round(width, 2) in (3.03, 6.3) and b"/FontFile2" in content and b"/Type3" not in content, path.name
    document = (out / "paper.tex").read_text()
    for path in out.glob("*/*.tex"):
        assert path.relative_to(out).as_posix() in document
        assert re.search(rf"\\caption{{.+}}\n\\label{{(fig|tab):{path.stem}}}", path.read_text(encoding="utf-8"))
    assert not re.search(r"\d\.\d{3}", (out / "tables/table-02.tex").read_text())
    assert (out / "tables/table-05.tex").read_text().count(r"\toprule") == 1  # it is in one piece


def check_claims_page(page, out, ledger):
    page.goto((out / "index.html").as_uri())
    expect(page.locator("#main-claims li")).to_have_count(sum(ledger["headline"]))
    exhibits = [each for record in read_records(out).values() for each in record["exhibits"]]
    shown_in = {claim: each["shown_in"] for each in exhibits for claim in each.get("claims", ())}
    for verdict in page.locator("#main-claims li").all():
        is_drawn = (out / f"figures/{shown_in[verdict.locator('code').inner_text()]}.png").exists()
        assert verdict.locator("a").all_inner_texts() == ["figure"] * is_drawn + ["table", "notebook cell"]
    page.get_by_role("link", name="Every claim", exact=True).click()
    rows = page.locator(".verdicts li:not([hidden])")
    expect(rows).to_have_count(len(ledger))
    page.get_by_role("combobox", name="Status").select_option("differs")
    expect(rows).to_have_count(sum(ledger["status"] == "differs"))
    page.get_by_label("Search").fill("PROFILE reverse")
    expect(rows).to_have_count(1)
    screenshot(page, "claims")
    rows.get_by_role("link", name="notebook cell").click()
    expect(page.locator("#figure-profiles")).to_be_in_viewport()


def check_notebook_page(page, out):
    page.set_viewport_size(PHONE)
    page.goto((out / "notebooks/03-models.html").as_uri())
    code = page.locator(".code").first
    expect(code).to_be_visible()
    page.get_by_label("Hide the code").check()
    expect(code).to_be_hidden()
    wide = page.locator("#table-table-05 + div .table-scroll")
    assert wide.evaluate("box => box.scrollWidth > box.clientWidth")
    assert "gradient" in wide.evaluate("box => getComputedStyle(box).backgroundImage")
    picture = page.locator("img").first
    picture.click()
    assert picture.bounding_box()["width"] > 2 * 390
    screenshot(page, "enlarged")
    page.keyboard.press("Escape")
    page.locator("a[href$='glossary.html#constant']").first.click()
    expect(page.locator("h3:has(#constant)")).to_be_in_viewport()


def ledger_of(out):
    return pd.read_csv(out / "claims.csv", na_filter=False)


def test_each_link_to_a_table_leads_to_the_claims_numbers(study_results, page):
    page.goto((study_results / "claims.html").as_uri())
    links = page.evaluate(
        """Object.fromEntries([...document.querySelectorAll(".links a")].filter(link => link.text == "table")
        .map(link => [link.closest("li").querySelector("code").textContent, link.getAttribute("href")]))"""
    )
    checked = list(ledger_of(study_results).query("recomputed != ''").itertuples())
    assert links.keys() == {claim.id for claim in checked} >= {"figure-9", "finding-5", "direction", "finding-7"}
    tables = {file: pd.read_csv(study_results / file) for file in set(links.values())}
    assert not {claim.id: lacking for claim in checked if (lacking := numbers_lacking(claim, tables[links[claim.id]]))}
    assert "evidence/" not in (study_results / "gallery.csv").read_text() + (study_results / "paper.tex").read_text()


def test_each_exhibit_that_a_claim_names_is_made(study_results):
    for section, record in read_records(study_results).items():
        names = {each.get("shown_in") for each in record["exhibits"]}
        assert not [name for name in names if name and not named(name, record)], section


def test_the_bundled_list_of_claims_is_the_ledger_without_its_results(study_results):
    pd.testing.assert_frame_equal(pd.read_csv(CLAIMS, na_filter=False), unchecked(ledger_of(study_results)))


def test_claims_are_found_by_place_id_and_count_and_waiting_cells_take_one_line(study_results, page):
    ledger = ledger_of(study_results)
    page.goto((study_results / "claims.html").as_uri())
    shown = page.locator(".verdicts li code").locator("visible=true")
    (line,) = page.locator("#waiting li").all_inner_texts()
    assert "704 cells of Table 5, Table 9 and Table 10" in line and "fetch --logs" in line
    folded = (ledger["kind"] == "cell") & ledger["status"].isin(["not run", "not recomputable"])
    assert set(shown.all_inner_texts()) == set(ledger["id"][~folded])
    for typed, expected in {
        "Table 2": "source == 'Table 2'",
        "table  1": "source == 'Table 1'",
        "Section 6.1": "source.str.startswith('Section 6.1')",
        "Table 2 a3": "source == 'Table 2' and claim.str.contains('A3')",
        "finding-1": "id == 'finding-1'",
        "table-2/E/I/overall/A1": "id == 'table-2/E/I/overall/A1'",
    }.items():
        page.get_by_label("Search").fill(typed)
        assert set(shown.all_inner_texts()) == set(ledger.query(expected)["id"]) != set(), typed
    page.get_by_label("Search").fill("")
    page.get_by_label("Exhibit").select_option("Table 2")
    expect(shown).to_have_count(61)

    for start in "claims.html", "index.html":
        page.goto((study_results / start).as_uri())
        page.locator("#inconclusive-sentences a").click()
        expect(shown).to_have_count(len(ledger.query("status == 'inconclusive' and kind == 'sentence'")))
        expect(shown.first).to_be_in_viewport()


def test_the_index_shows_what_differs_heads_each_observation_and_leads_with_the_table(study_results, page):
    page.set_viewport_size(LAPTOP)
    page.goto((study_results / "index.html").as_uri())
    differing = ledger_of(study_results).query("status == 'differs'")
    count = page.get_by_role("link", name=f"{len(differing)} of them differ")
    expect(count).to_be_in_viewport()
    count.click()
    listed = page.locator("#differing li")
    expect(listed.locator("visible=true")).to_have_count(len(differing))
    expect(listed.first).to_be_in_viewport()
    expect(listed.first).to_contain_text("major")

    observations = pd.read_csv(study_results / "observations.csv")
    above = """all => all.map(each => document.evaluate("preceding::*[self::h1 or self::h2 or self::h3 or self::h4][1]",
        each, null, XPathResult.FIRST_ORDERED_NODE_TYPE).singleNodeValue.textContent)"""
    observations["heading"] = page.locator(".observation").evaluate_all(above)
    first_links = {
        name: page.locator(f"#paper-{name} a").first.get_attribute("href") for name in ("table-5", "table-2")
    }
    assert first_links == {
        "table-5": "notebooks/03-models.html#table-table-05",
        "table-2": "notebooks/01-quality.html#table-table-02",
    }
    for section, own in observations.groupby("section"):
        page.goto(next(study_results.glob(f"notebooks/*-{section}.html")).as_uri())
        for row in own.itertuples():
            (heading,) = page.locator(f"[id='observation-{row.id}']").evaluate_all(above)
            assert re.sub(r"^\d+\. ", "", heading) == row.heading


def test_the_gallery_lists_each_exhibit_for_the_paper_and_no_picture_of_other_data(study_results):
    gallery = pd.read_csv(study_results / "gallery.csv", index_col="exhibit", na_filter=False)
    for path in study_results.glob("records/*.json"):
        for exhibit in json.loads(path.read_bytes())["exhibits"]:
            assert not exhibit["paper"] or exhibit["files"][0] in gallery.loc[exhibit["paper"], "files"]
    for number in 2, 3, 4:
        assert gallery.loc[f"Figure {number}", "files"].startswith(f"figures/figure-0{number}.png")
    for number in 8, 18, 19, 20:
        assert not gallery.loc[f"Figure {number}", "files"] and "logs" in gallery.loc[f"Figure {number}", "note"]
    for row in reported("exhibits").fillna("").to_dict("records"):
        if name := row.get("stand_in"):
            first, *_ = gallery.loc[row["exhibit"], "stand_in"].split()
            assert Path(first).stem == name and (study_results / first).exists()


def test_every_table_fits_a_laptop_and_keeps_its_row_names_on_a_phone(study_results, page):
    scrolled = """boxes => boxes.filter(box => box.scrollWidth > box.clientWidth + 1).map(box => {
        box.scrollLeft = box.scrollWidth;
        const frame = box.getBoundingClientRect(), row = box.querySelector("tbody tr:not(.title)");
        const names = [...row.querySelectorAll(":scope > :first-child, th")].map(name => name.getBoundingClientRect());
        const last = row.lastElementChild.getBoundingClientRect();
        const readable = names.length && names[0].left >= frame.left - 1 && names.at(-1).right < frame.right - 90;
        return {table: row.innerText, readable: Boolean(readable && last.right <= frame.right + 1)};
    })"""
    on_a_phone = []
    for path in study_results.glob("notebooks/*.html"):
        page.set_viewport_size(LAPTOP)
        page.goto(path.as_uri())
        boxes = page.locator(".scroll:has(table), .table-scroll")
        assert boxes.evaluate_all(scrolled) == [] and page.evaluate("document.documentElement.scrollWidth") <= 1280
        page.set_viewport_size(PHONE)
        on_a_phone += boxes.evaluate_all(scrolled)
    assert on_a_phone and [each["table"] for each in on_a_phone if not each["readable"]] == []


def test_formulas_wrap_to_fit_a_phone(page):
    page.set_viewport_size(PHONE)
    # The lessons on kappa and EM have the longest formulas.
    for path in [*ROOT.glob("notebooks/lessons/[23]-*.ipynb"), ROOT / "notebooks/04-dreaddit.ipynb"]:
        page.set_content(notebook_page(path, "section", {}, []))
        edges = page.locator("math").evaluate_all("all => all.map(each => each.getBoundingClientRect().right)")
        assert edges and max(edges) <= PHONE["width"] and "$$" not in page.inner_text("main"), path.name


def test_a_swept_page_says_what_it_changed_and_what_did_not_run(page, tmp_path):
    out = swept(tmp_path, "soft-labels", "tolerance", "0.1", "1e-8", "-p", "dimensions", "J/P")
    check_pages(page, out)
    ledger = check_counts(page, out / "2-1e-8")
    others = ledger.query("section != 'soft-labels'").set_index("id")
    assert set(others["status"]) == {"not run", "not recomputable"} and len(ledger) > 1000
    assert (others["note"].str.contains("mbtilib run") == (others["status"] == "not run")).all()
    assert set(others.query("source == 'Table 1'")["status"]) == {"not recomputable"}
    expect(page.locator("#missing")).to_contain_text("start, quality, models, dreaddit, protocol, reliability.")
    page.goto((out / "index.html").as_uri())
    expect(page.locator("#claims")).to_contain_text("the same in every run")
    found = [pd.read_csv(path, index_col="id")["found"] for path in out.glob("*/observations.csv")]
    differing = [id for id in found[0].index.union(found[1].index) if found[0].get(id) != found[1].get(id)]
    assert 0 < len(differing) < len(found[0])
    expect(page.locator(".observation")).to_have_count(sum(id in each for id in differing for each in found))
    for name in "index.html", "claims.html", "notebooks/02-soft-labels.html":
        page.goto((out / "2-1e-8" / name).as_uri())
        expect(page.locator("#changed")).to_contain_text(re.compile("tolerance 1e-08.*the paper.s settings", re.S))

    (out / "1-0-1").mkdir(exist_ok=True)
    (out / "1-0-1/mine.txt").write_text("kept")
    swept(tmp_path, "start", "dimensions", "E/I", "T/F")
    check_pages(page, out)
    page.goto((out / "index.html").as_uri())
    text = page.inner_text("main")
    assert "checks none of the paper's claims" in text and "the same" not in text and "figures/" not in text
    assert re.findall(r"beaten by (\d+)", page.locator(".side").first.inner_text()) == ["3", "7"]
    expect(page.locator("#no-release")).to_be_visible()
    page.goto((out / "1-ei/index.html").as_uri())
    expect(page.locator("#checked")).to_contain_text("checked none")
    expect(page.locator("#differing")).to_have_count(0)
    left = {name for name in snapshot(out) if not name.startswith(("1-ei/", "2-tf/"))}
    assert left <= {"index.html", ".lock", "1-0-1/mine.txt", "figures/first-result.csv"}
    assert "1-0-1/mine.txt" in left


def test_a_sweep_of_the_bins_shows_each_changed_figure_and_warns_of_mixed_ones(page, tmp_path):
    out = swept(tmp_path, "models", "bins", "release", "nine", "-p", "dimensions", "J/P")
    before, after = snapshot(out / "1-release/figures"), snapshot(out / "2-nine/figures")
    changed = {f"figures/{name}" for name in before if name.endswith(".png") and before[name] != after[name]}
    page.goto((out / "index.html").as_uri())
    sources = page.locator("img").evaluate_all("all => all.map(each => each.getAttribute('src'))")
    assert set(sources) == {f"{run}/{file}" for run in ("1-release", "2-nine") for file in changed}
    assert changed == {f"figures/{name}.png" for name in ("bins", "table-05-s-rmse")}
    exhibits = json.loads((out / "2-nine/records/models.json").read_text(encoding="utf-8"))["exhibits"]
    warned = {each["anchor"] for each in exhibits if "the others use nine bins" in each.get("note", "")}
    assert warned == {"table-table-05", "figure-table-05-s-rmse"}
    gallery = pd.read_csv(out / "2-nine/gallery.csv", index_col="exhibit")["parameters"]
    assert "bins" in gallery["Table 5"] and "bins" not in gallery["Table 9"]
