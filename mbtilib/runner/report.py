"""The ledger and the pages of a run. They load nothing from the network, and all text in them is escaped."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path

import pandas as pd

from mbtilib.runner import gallery, pages
from mbtilib.runner.folder import PAPER_MARK, read_records, section_of
from mbtilib.sources import bundled
from mbtilib.sources.output import write_csv, write_text
from mbtilib.study.claims.row import NOT_RUN, Claim, counted


def write(sections: Sequence[str], folder: Path, earlier: Path) -> pd.DataFrame:
    """Write the report on what ran into `folder`, and return the ledger. `earlier` may hold more of the `sections`."""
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

    ledger = _ledger(records)
    exhibits = gallery.gallery(records, outlines)
    write_csv(folder / "claims.csv", ledger)
    write_csv(folder / "observations.csv", _observations(records))
    write_csv(folder / "gallery.csv", exhibits.drop(columns="made"))

    claims = [row | _shown_by(row, records.get(row["section"], {})) for row in ledger.to_dict("records")]
    known = dict.fromkeys([*sections, *ledger["section"]])
    missing = [section for section in known if section not in records and section not in executed]
    about = {"records": records, "outlines": outlines, "claims": claims, "missing": missing}
    pages.write(folder / "index.html", gallery=exhibits.to_dict("records"), **about)
    pages.write(folder / "claims.html", **about)
    pages.write(folder / "glossary.html", text=(bundled.LESSONS / "glossary.md").read_text(encoding="utf-8"))
    pages.write(folder / "paper.tex", mark=PAPER_MARK, records=records)
    return ledger


def summary(ledger: pd.DataFrame) -> str:
    """A few lines for the terminal."""
    claims = [Claim(**row) for row in ledger.drop(columns="section").to_dict("records")]
    return pages.TEMPLATES.get_template("summary.txt").render(claims=claims, totals=counted(claims))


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


def _ledger(records: Mapping[str, dict]) -> pd.DataFrame:
    """The claims that were checked, and then those of the sections that have not run."""
    rows = []
    for section, record in records.items():
        rows += [claim | {"section": section} for claim in record["claims"]]
    claim_columns = [field.name for field in fields(Claim)]
    checked = pd.DataFrame(rows, columns=[*claim_columns, "section"])
    every = pd.read_csv(bundled.CLAIMS, na_filter=False, dtype={"paper": str})
    rest = every[~every["section"].isin(records)]
    needs = ("Needs its section: mbtilib run " + rest["section"] + ". " + rest["note"]).str.strip()
    rest = rest.assign(note=rest["note"].mask(rest["status"] == NOT_RUN, needs))
    ledger = pd.concat([checked, rest], ignore_index=True).fillna("").astype({"headline": bool})
    return ledger.drop_duplicates("id", ignore_index=True)  # a copy of a notebook checks the same claims


def _shown_by(claim: Mapping, record: Mapping) -> dict:
    """The `evidence` that holds a claim's numbers, and the `exhibits` that show it, with the closest one first."""
    exhibits = record.get("exhibits", ())
    evidence: dict = next((each for each in exhibits if claim["id"] in each.get("claims", ())), {})
    named = []
    if name := evidence.get("shown_in"):
        named = [each for each in exhibits if each["kind"] != "evidence" and gallery.stem(each).startswith(name)]
        named.sort(key=lambda each: gallery.stem(each) != name)
    return {"evidence": evidence.get("files"), "exhibits": named or gallery.standing_for(claim["source"], exhibits)}
