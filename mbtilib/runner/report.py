"""The pages of a run. They load nothing from the network, and all text in them is escaped."""

import re
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path

import pandas as pd
from jinja2 import Environment, PackageLoader, pass_context
from latex2mathml.converter import convert as to_mathml
from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from pygments.formatters import HtmlFormatter

from mbtilib.runner import gallery
from mbtilib.sources.output import write_csv, write_text
from mbtilib.study.claims.row import DIFFERS, STATUSES, Claim

_TEMPLATES = Environment(loader=PackageLoader("mbtilib.runner"), autoescape=True, trim_blocks=True, lstrip_blocks=True)


def write(records: Mapping[str, dict], pages: Mapping[str, str], folder: Path) -> pd.DataFrame:
    """Write `claims.csv`, `gallery.csv` and `index.html` from the sections' records, and return the ledger."""
    rows = [claim | {"section": section} for section, record in records.items() for claim in record["claims"]]
    ledger = pd.DataFrame(rows, columns=[*(field.name for field in fields(Claim)), "section"]).astype(
        {"headline": bool}
    )
    ledger = ledger.drop_duplicates("id", ignore_index=True)  # a copy of a notebook checks the same claims
    write_csv(folder / "claims.csv", ledger)
    observations = [
        (name, section, text)
        for section, record in records.items()
        for name, text in record.get("observations", {}).items()
    ]
    write_csv(folder / "observations.csv", pd.DataFrame(observations, columns=["id", "section", "found"]))
    exhibits = gallery.gallery(records, pages)
    write_csv(folder / "gallery.csv", exhibits)
    tally = ledger.groupby(["source", "status"], sort=False).size().unstack(fill_value=0, sort=False)
    page = _TEMPLATES.get_template("index.html").render(
        title="MbtiBench, recomputed",
        records=records,
        pages=pages,
        gallery=exhibits.to_dict("records"),
        settings=gallery.settings,
        totals={status: int((ledger["status"] == status).sum()) for status in STATUSES},
        headlines=ledger[ledger["headline"]].to_dict("records"),
        differing=ledger[(ledger["status"] == DIFFERS) & ~ledger["headline"]].to_dict("records"),
        tally=tally.reindex(columns=list(STATUSES), fill_value=0).to_dict("index"),
    )
    write_text(folder / "index.html", page)
    return ledger


class _WithMathML(IPythonRenderer):
    """Browsers typeset MathML themselves, with no script. What the converter cannot read stays as it was typed."""

    def inline_math(self, body: str) -> str:
        return _mathml(body, "inline") or super().inline_math(body)

    def block_math(self, body: str) -> str:
        return _mathml(body, "block") or super().block_math(body)


def _mathml(latex: str, display: str) -> str:
    try:
        return to_mathml(latex, display=display)
    except Exception:  # the converter's errors have no common class
        return ""


@pass_context
def _markdown(context: Mapping, source: str) -> str:
    attachments = context.get("cell", {}).get("attachments")
    renderer = _WithMathML(escape=False, exclude_anchor_links=True, attachments=attachments)
    return MarkdownWithMath(renderer=renderer).render(source)


def notebook_page(notebook: NotebookNode, section: str) -> str:
    exporter = HTMLExporter(template_name="basic", filters={"markdown2html": _markdown})
    body, _ = exporter.from_notebook_node(notebook)
    body = re.sub(r'(<a href="\d+-[\w-]+)\.ipynb"', r'\1.html"', body)  # links between notebooks
    colours = HtmlFormatter().get_style_defs(".highlight")
    return _TEMPLATES.get_template("notebook.html").render(title=f"{section} · mbtilib", body=body, colours=colours)


def sweep_page(name: str, runs: Mapping[str, str], figures: Mapping[str, dict], tables: list[str]) -> str:
    """`runs` maps each value to its folder, and `figures` each figure's file to its exhibit under each value."""
    page = _TEMPLATES.get_template("sweep.html")
    return page.render(title=f"Sweep of {name}", name=name, runs=runs, figures=figures, tables=tables)


def summary(ledger: pd.DataFrame) -> str:
    """A few lines for the terminal."""
    lines = [
        f"{row.status:>11}  {row.claim}\n{'':13}{row.recomputed or row.note}"
        for row in ledger[ledger["headline"]].itertuples()
    ]
    totals = ", ".join(f"{(ledger['status'] == status).sum()} {status}" for status in STATUSES)
    return "\n".join([*lines, "", f"{len(ledger)} claims: {totals}."])
