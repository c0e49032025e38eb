"""The pages and tables of a run's report. They load nothing from the network, and all text in them is escaped."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import pandas as pd

from mbtilib.runner import gallery, ledger, pages
from mbtilib.runner.folder import PAPER_MARK, is_own, read_records, section_of
from mbtilib.sources import bundled
from mbtilib.sources.output import write_csv, write_text
from mbtilib.study.claims.row import Claim, counted


def write(sections: Sequence[str], folder: Path, earlier: Path) -> pd.DataFrame:
    """Write the report on what ran into `folder`, and return the ledger. `earlier` may hold more of the `sections`.

    A report that holds only sections on a user's own data says nothing of the paper, and its ledger is empty.
    """
    executed = _executed_notebooks(folder, earlier)
    outlines = {section: pages.outline(path) for section, path in executed.items()}
    new = read_records(folder)
    every = read_records(earlier) | new
    records = {section: every[section] for section in [*sections, *new] if section in every}
    page_names = [outline["page"] for outline in outlines.values()]
    for section, path in executed.items():  # all of them, since each links to those that exist
        changed = records[section]["changed"] if section in records else {}
        page = pages.notebook_page(path, section, changed, page_names)
        write_text(folder / "notebooks" / outlines[section]["page"], page)

    write_csv(folder / "observations.csv", _observations(records))
    pages.write(folder / "glossary.html", text=(bundled.LESSONS / "glossary.md").read_text(encoding="utf-8"))
    pages.write(folder / "paper.tex", mark=PAPER_MARK, records=records)
    if all(is_own(section) for section in [*executed, *records]):
        pages.write(folder / "index.html", "own.html", records=records, outlines=outlines)
        return pd.DataFrame(columns=ledger.COLUMNS)
    return _write_on_the_paper(sections, folder, records, outlines)


def summary(sections: Collection[str], records: Mapping[str, dict], out: Path) -> str:
    """A few lines for the terminal, on what these sections made and on the claims that they checked."""
    ran = {section: records.get(section) for section in sections}
    claims: dict[str, Claim] = {}
    for record in filter(None, ran.values()):
        claims |= {claim["id"]: Claim(**claim) for claim in record["claims"]}
    checked = list(claims.values())
    template = pages.TEMPLATES.get_template("summary.txt")
    return template.render(records=ran, claims=checked, totals=counted(checked), out=out).strip()


def _write_on_the_paper(
    sections: Sequence[str], folder: Path, records: Mapping[str, dict], outlines: Mapping[str, dict]
) -> pd.DataFrame:
    claims = ledger.ledger(records)
    exhibits = gallery.gallery(records, outlines)
    write_csv(folder / "claims.csv", claims)
    write_csv(folder / "gallery.csv", exhibits[gallery.COLUMNS])

    expected = [section for section in dict.fromkeys([*sections, *claims["section"]]) if not is_own(section)]
    missing = [section for section in expected if section not in records and section not in outlines]
    about = {"records": records, "outlines": outlines, "claims": ledger.with_links(claims, records), "missing": missing}
    pages.write(folder / "index.html", gallery=exhibits.to_dict("records"), **about)
    pages.write(folder / "claims.html", names=ledger.names_of_cells(claims), **about)
    return claims


def _executed_notebooks(folder: Path, earlier: Path) -> dict[str, Path]:
    """Each section's executed notebook: the one in `folder`, or else one that has a page in `earlier`."""
    kept = [page.with_suffix(".ipynb") for page in sorted(earlier.glob("notebooks/*.html"))]
    new = list(folder.glob("notebooks/*.ipynb"))
    return {section_of(path): path for path in kept + new if path.is_file()}


def _observations(records: Mapping[str, dict]) -> pd.DataFrame:
    rows = []
    for section, record in records.items():
        rows += [(name, section, text) for name, text in record["observations"].items()]
    return pd.DataFrame(rows, columns=["id", "section", "found"])
