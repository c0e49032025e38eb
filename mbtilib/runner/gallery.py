"""Each numbered exhibit of the paper, with the files that stand for it or the reason why there are none."""

import sys
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from mbtilib.sources.bundled import reported
from mbtilib.sources.output import write_text

_PAGE = """# Gallery

Where each of the paper's exhibits comes from. `mbtilib run SECTION` writes the files under `results/`, with these
parameters by default; the linked figures are the committed copies. Each figure comes as PNG and PDF (add
`-p formats pdf,svg` for SVG) with its plotted table as CSV. Each table comes as CSV and as LaTeX that needs `booktabs`.
`make figures` writes this page.

| Exhibit | Subject | Files | Notebook | Parameters | Note |
|---|---|---|---|---|---|
"""


def gallery(records: Mapping[str, dict], pages: Mapping[str, str]) -> pd.DataFrame:
    """`files` and `parameters` are lists joined by spaces and by semicolons."""
    rows = []
    for exhibit, subject, section, note in reported("exhibits").fillna("").to_numpy():
        record = records.get(section, {"exhibits": [], "parameters": {}})
        files = [file for each in record["exhibits"] if each["paper"] == exhibit for file in each["files"]]
        if section and not files and (section not in records or not note):
            note = f"Not made with these parameters. Run the section {section} with its defaults."
        notebook = pages[section].replace(".html", ".ipynb") if section in pages else ""
        rows.append((exhibit, subject, " ".join(files), notebook, settings(record) if files else "", note))
    return pd.DataFrame(rows, columns=["exhibit", "subject", "files", "notebook", "parameters", "note"])


def settings(record: Mapping[str, dict]) -> str:
    """The parameters that are set to something, as they would be typed."""
    given = {
        name: value for name, value in record["parameters"].items() if value not in ("", []) and value is not False
    }
    return "; ".join(
        f"{name} {','.join(map(str, v)) if isinstance(v, list) else v}"
        for name, v in given.items()
        if name != "formats"
    )


def markdown(table: pd.DataFrame) -> str:
    lines = []
    for row in table.fillna("").itertuples():
        files = [f"[{Path(file).name}](../{file})" for file in row.files.split() if file.endswith(".png")]
        files += [f"`{file}`" for file in row.files.split() if file.endswith(".tex")]
        notebook = row.notebook and f"[{Path(row.notebook).stem}](../notebooks/executed/{row.notebook})"
        cells = [row.exhibit, row.subject, ", ".join(files) or "none", notebook, row.parameters, row.note]
        lines.append(f"| {' | '.join(cells)} |\n")
    return _PAGE + "".join(lines)


if __name__ == "__main__":
    write_text(Path(sys.argv[2]), markdown(pd.read_csv(sys.argv[1])))
