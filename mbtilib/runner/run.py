"""Running the study: check the request, execute the notebooks side by side, then publish all of it or nothing."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from mbtilib.caller import for_caller, option
from mbtilib.errors import InputError, check_known, some
from mbtilib.runner import folder
from mbtilib.runner.folder import section_of
from mbtilib.runner.tasks import Task, execute_all, workers
from mbtilib.sources import bundled
from mbtilib.study.exhibits.parameters import SET_BY_THE_RUN, checked, declared


def run(
    sections: Sequence[str] = (),
    parameters: Mapping[str, object] | None = None,
    *,
    out: str | Path = "results",
    offline: bool = False,
    notebooks: str | Path | None = None,
    jobs: int | None = None,
) -> pd.DataFrame:
    """Run the study's notebooks, and write their figures, tables, claims and report.

    The study is a set of Jupyter notebooks, one for each section. They run side by side, each in a kernel of its own,
    and their results reach `out` only if all of them succeed. Open `index.html` there to read the report.

    Parameters
    ----------
    sections : sequence of str, default ()
        The sections to run, from "start", "quality", "soft-labels", "models", "dreaddit" and "protocol", or from those
        in `notebooks`. The default is all of them. Sections that are left out keep their last results in `out`.
    parameters : mapping of str to object, optional
        Values for the notebooks' parameters, by name. Each goes to every chosen notebook that has that parameter.
    out : str or pathlib.Path, default "results"
        The folder for the results.
    offline : bool, default False
        If true, nothing is downloaded. The authors' released data (the release) is still used if it is in the cache.
    notebooks : str or pathlib.Path, optional
        A folder that `init` made, whose notebooks are run. The default is the working folder if `init` made it, and
        otherwise the package's own notebooks.
    jobs : int, optional
        How many notebooks may run at once. The default is the number of cores that this process may use.

    Returns
    -------
    pandas.DataFrame
        The claims ledger, with a row for each claim of the paper. Its first columns are `id`, `source` (the claim's
        place in the paper), `paper` (what the paper says), `recomputed` (what the run found), `status` and `note`.

    Raises
    ------
    InputError
        If a section or parameter is unknown or a value is not allowed, if another run is using `out`, if the results
        would replace an input or a file that no run wrote, if a notebook fails, if two sections save a file under one
        name, or if a file cannot be written. Earlier results stay unchanged.

    Warns
    -----
    DataWarning
        If the release cannot be had, in which case the run uses the bundled count tables and simulated text.

    See Also
    --------
    sweep : Run one section for several values of a parameter.
    init : Make a folder of notebooks to edit.

    Notes
    -----
    The notebooks check Li et al. (2024), claim by claim.

    Examples
    --------
    >>> mbtilib.run(["start"], {"formats": "png"}, offline=True).columns[:5].tolist()
    ['id', 'source', 'paper', 'recomputed', 'status']
    """
    found = find_notebooks(notebooks)
    plan = make_plan(found, sections, parameters or {})
    jobs = workers(jobs)
    out = Path(out)
    if (out / "notebooks").resolve() in {path.parent.resolve() for path in found.values()}:
        raise InputError(
            f"Results in {out} would overwrite the notebooks themselves. Choose another folder for {option('out')}."
        )
    given = [task.parameters for task in plan.values()]
    with folder.staging(out) as scratch:
        executed = [f"notebooks/{task.source.name}" for task in plan.values()]
        folder.check(out, [*folder.FILES, *executed], given, folder.written(out))
        execute_all(plan, scratch, out, offline=offline, jobs=jobs)
        from mbtilib.runner import report

        old = folder.read_records(out)
        new = folder.read_records(scratch)
        owners = folder.owners(old | new)
        shared = [name for name, savers in owners.items() if len(savers) > 1 and new.keys() & savers]
        if shared:
            raise InputError(f"Two sections save {some(shared)}. Rename the figure or table in one of them.")
        ledger = report.write(list(found), scratch, earlier=out)
        stale = {*folder.owners(old), folder.FAILED} - owners.keys()
        recorded = [record["parameters"] for record in new.values()]
        folder.publish(scratch, out, stale, [given, recorded], folder.written)
    return ledger


def find_notebooks(folder: str | Path | None) -> dict[str, Path]:
    """Section to notebook: `02-soft-labels.ipynb` is the section `soft-labels`."""
    pattern = "[0-9]*-*.ipynb"
    if folder is None:
        has_sections = any(_is_a_section(path.read_bytes()) for path in Path("notebooks").glob(pattern))
        holds_results = Path("records").is_dir()  # so its notebooks are a run's copies
        folder = "notebooks" if has_sections and not holds_results else bundled.NOTEBOOKS
    paths = sorted(Path(folder).glob(pattern)) or sorted(Path(folder, "notebooks").glob(pattern))
    if not paths:
        raise InputError(f"{folder} holds no notebooks named like 01-quality.ipynb.")
    found = {section_of(path): path for path in paths}
    if twins := [path.name for path in paths if path not in found.values()]:
        raise InputError(f"{twins[0]} and a later notebook are the same section. Rename one after its number.")
    return found


def make_plan(found: Mapping[str, Path], sections: Sequence[str], parameters: Mapping[str, object]) -> dict[str, Task]:
    """Each chosen section's notebook and checked parameters. Unknown names and wrong values are refused here."""
    chosen = [sections] if isinstance(sections, str) else list(sections or found)
    for section in chosen:
        check_known("section", section, found)
    defaults = {section: declared(path) for section, path in found.items() if section in chosen}
    known = []
    for own in defaults.values():
        known += [name for name in own if name not in SET_BY_THE_RUN and name not in known]
    for name in parameters:
        if name in SET_BY_THE_RUN:
            place = for_caller(shell=f"-p {name}", python=f"the key {name!r} of `parameters`")
            raise InputError(f"Use {option(name)} in place of {place}.")
        check_known("parameter", name, known)
    plan = {}
    for section, own in defaults.items():
        home = found[section].parent
        given = [name for name in parameters if name in own]
        values = {name: checked(name, parameters[name], own[name], section=section, home=home) for name in given}
        plan[section] = Task(section, found[section], values)
    return plan


def _is_a_section(notebook: bytes) -> bool:
    """Whether a notebook uses `Section`, however it imports it. Using the rest of the library is not enough."""
    return b"mbtilib.study" in notebook or all(word in notebook for word in (b"mbtilib", b"Section", b'"parameters"'))
