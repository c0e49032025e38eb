"""One section, run once for each of several values of a parameter."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from mbtilib.errors import InputError
from mbtilib.runner import report
from mbtilib.runner.run import find_notebooks, make_plan, read_records, run
from mbtilib.sources.output import write_csv, write_text
from mbtilib.study.section import slug

MAX_VALUES = 50


def sweep(
    section: str,
    name: str,
    values: Sequence[object],
    parameters: Mapping[str, object] | None = None,
    *,
    out: str | Path = "results/sweep",
    offline: bool = False,
    notebooks: str | Path | None = None,
) -> dict[str, pd.DataFrame]:
    """Run one section for each value of a parameter, and set what differs side by side in `index.html`.

    Args:
        section: Which to run.
        name: The parameter.
        values: From 2 to 50 of them.
        parameters: Others, to keep fixed.
        out: The folder for the runs and their comparison.
        offline: Download nothing.
        notebooks: A folder from `init`. By default it is the working folder if that is one, and else the package's.

    Returns: The tables that differ, by file name, each stacked over the values.
    Source: This study.

    >>> "figures/first-result.csv" in mbtilib.sweep("start", "dimensions", ["E/I", "T/F"], offline=True)
    True
    """
    given = {str(value): value for value in values}
    out = Path(out)
    fixed = dict(parameters or {})
    if not 2 <= len(given) <= MAX_VALUES:
        raise InputError(f"Give from 2 to {MAX_VALUES} values, with spaces between them, as in: tolerance 0.1 0.01.")
    if name in fixed:
        raise InputError(f"{name} is the parameter to sweep, so leave it out of -p.")
    if (out / "records").exists():
        raise InputError(f"{out} holds a run, whose page would be replaced. Choose another --out.")
    for value in given.values():  # every value is checked before the first one runs
        make_plan(find_notebooks(notebooks), [section], fixed | {name: value})
    runs = {value: f"{at}-{slug(value)}" for at, value in enumerate(given, start=1)}
    tables: dict[str, dict[str, pd.DataFrame]] = {}
    figures: dict[str, dict[str, dict]] = {}
    for value, folder in runs.items():
        run([section], fixed | {name: given[value]}, out=out / folder, offline=offline, notebooks=notebooks)
        for exhibit in read_records(out / folder).get(section, {}).get("exhibits", ()):
            for file in (file for file in exhibit["files"] if file.endswith(".csv") and not file.startswith("own/")):
                tables.setdefault(file, {})[value] = pd.read_csv(out / folder / file, dtype=str, na_filter=False)
            if exhibit["kind"] == "figure":
                figures.setdefault(exhibit["files"][0], {})[value] = exhibit
    stacked = {}
    for file, by_value in tables.items():
        first, *others = by_value.values()
        if len(by_value) < len(runs) or not all(map(first.equals, others)):
            column = f"swept {name}" if name in first else name
            table = pd.concat(by_value, names=[column]).reset_index(column)
            write_csv(out / file, table)
            stacked[file] = pd.read_csv(out / file)
    figures = {file: each for file, each in figures.items() if file.replace(".png", ".csv") in stacked}
    for file in tables.keys() - stacked.keys():  # left by an earlier sweep
        (out / file).unlink(missing_ok=True)
    write_text(out / "index.html", report.sweep_page(name, runs, figures, list(stacked)))
    return stacked
