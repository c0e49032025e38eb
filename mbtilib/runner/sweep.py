"""One section, run once for each of several values of a parameter."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from mbtilib.caller import for_caller, option
from mbtilib.errors import InputError
from mbtilib.runner.folder import FAILED, check, publish, read_records, saved_files, staging, written
from mbtilib.runner.plan import find_notebooks, make_plan
from mbtilib.runner.tasks import execute_all, workers
from mbtilib.sources.output import slug, write_csv
from mbtilib.sources.ownership import first_bytes

MAX_VALUES = 50
_LINKED_TABLE = re.compile(r'href="((?:figures|tables)/[\w-]+\.csv)"')


def sweep(
    section: str,
    name: str,
    values: Sequence[object],
    parameters: Mapping[str, object] | None = None,
    *,
    out: str | Path = "results/sweep",
    offline: bool = False,
    notebooks: str | Path | None = None,
    jobs: int | None = None,
) -> dict[str, pd.DataFrame]:
    """Run one section for each value of a parameter, and set what differs side by side in `index.html`.

    Each value gets a run of its own, in a numbered folder under `out`. They take the place of an earlier sweep there,
    but only if all of them succeed.

    Parameters
    ----------
    section : str
        The section to run, such as "soft-labels".
    name : str
        The name of the notebook parameter to vary, such as "tolerance".
    values : sequence of object
        From 2 to 50 different values for that parameter.
    parameters : mapping of str to object, optional
        Values for the notebook's other parameters, which are the same in every run.
    out : str or pathlib.Path, default "results/sweep"
        The folder for the runs and their comparison.
    offline : bool, default False
        If true, nothing is downloaded.
    notebooks : str or pathlib.Path, optional
        A folder that `init` made, whose notebook is run. The default is the working folder if `init` made it, and
        otherwise the package's own notebooks.
    jobs : int, optional
        How many notebooks may run at once. The default is the number of cores that this process may use.

    Returns
    -------
    dict of str to pandas.DataFrame
        The tables that differ between the runs, by their paths under `out`. Each has the rows of all the runs, and its
        first column gives the value of the parameter.

    Raises
    ------
    InputError
        If there are too few or too many values, if `parameters` also sets `name`, if `out` holds the results of `run`,
        or for any of the reasons that `run` gives. Every value is checked before the first run starts.

    See Also
    --------
    run : Run the study once.

    Examples
    --------
    >>> "figures/first-result.csv" in mbtilib.sweep("start", "dimensions", ["E/I", "T/F"], offline=True)
    True
    """
    given = {str(value): value for value in values}
    out = Path(out)
    fixed = dict(parameters or {})
    if not 2 <= len(given) <= MAX_VALUES:
        how = for_caller(shell="with spaces between them, as in: tolerance 0.1 0.01", python="as in values=[0.1, 0.01]")
        raise InputError(f"Give from 2 to {MAX_VALUES} values, {how}.")
    if name in fixed:
        others = for_caller(shell="-p", python="`parameters`")
        raise InputError(f"{name} is the parameter to sweep, so leave it out of {others}.")
    if read_records(out.resolve()):
        raise InputError(f"{out} holds a run, whose page would be replaced. Choose another folder for {option('out')}.")
    found = find_notebooks(notebooks)
    jobs = workers(jobs)
    runs = {value: f"{at}-{slug(value)}" for at, value in enumerate(given, start=1)}
    tasks = {}
    for value in given:
        plan = make_plan(found, [section], fixed | {name: given[value]})
        tasks[value] = plan[section]._replace(folder=runs[value])
    read = [task.parameters for task in tasks.values()]
    with staging(out) as scratch:
        old = _written(out)
        check(out, ["index.html", FAILED, *sorted(old)], read, old)
        named = {f"{section} with {name} {value}": task for value, task in tasks.items()}
        execute_all(named, scratch, out, offline=offline, jobs=jobs)
        from mbtilib.runner import pages, report

        folders = {value: scratch / folder for value, folder in runs.items()}
        records = {}
        for value, folder in folders.items():
            report.write(list(found), folder, earlier=folder)
            records[value] = read_records(folder).get(section, {})  # there is none unless the notebook finished
        stacked, figures = _differences(folders, records, name)
        for file, table in stacked.items():
            write_csv(scratch / file, table)
        outlines = {value: pages.outline(task.executed(scratch)) for value, task in tasks.items()}
        pages.write(
            scratch / "index.html",
            "sweep.html",
            section=section,
            name=name,
            fixed=fixed,
            runs=runs,
            records=records,
            outlines=outlines,
            figures=figures,
            tables=stacked,
            conclusions_differ=len({record.get("verdict", "") for record in records.values()}) > 1,
            observed=_differing_observations(records),
        )
        recorded = [record.get("parameters") for record in records.values()]
        publish(scratch, out, old, [read, recorded], _written)
        return {file: pd.read_csv(out / file) for file in stacked}


def _differences(runs: Mapping[str, Path], records: Mapping[str, dict], name: str) -> tuple[dict, list[str]]:
    """The tables that differ between the runs, each with the rows of all of them; and the pictures that differ."""
    copies: dict[str, dict[str, Path]] = {}
    for value, record in records.items():
        for file in saved_files(record.get("exhibits", ())):
            if file.startswith(("figures/", "tables/")) and file.endswith((".csv", ".png")):
                copies.setdefault(file, {})[value] = runs[value] / file
    stacked = {}
    figures = []
    for file, paths in copies.items():
        is_in_every_run = len(paths) == len(runs)
        if is_in_every_run and len({path.read_bytes() for path in paths.values()}) == 1:
            continue
        if file.endswith(".png"):
            figures.append(file)
        else:
            tables = {value: pd.read_csv(path, dtype=str, na_filter=False) for value, path in paths.items()}
            column = f"swept {name}" if any(name in table for table in tables.values()) else name
            stacked[file] = pd.concat(tables, names=[column]).reset_index(column)
    return stacked, figures


def _differing_observations(records: Mapping[str, dict]) -> list[str]:
    """The ids of the observations that some run lacks or words differently."""
    by_run = [record.get("observations", {}) for record in records.values()]
    differing = []
    for observations in by_run:
        for name, text in observations.items():
            if name not in differing and any(other.get(name) != text for other in by_run):
                differing.append(name)
    return differing


def _written(out: Path) -> set[str]:
    """The files of this folder that a sweep wrote: its runs, its page, and the stacked tables that the page links."""
    names = written(out) & {FAILED}
    for folder in out.glob("[0-9]*-*/"):
        names |= {f"{folder.name}/{name}" for name in written(folder)}
    page = out / "index.html"
    if "<title>Sweep of " in first_bytes(page):
        names.add(page.name)
        names.update(_LINKED_TABLE.findall(page.read_text(encoding="utf-8")))
    return names
