"""Running the study: check the request, execute the notebooks side by side, then publish all of it or nothing."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from mbtilib.caller import option
from mbtilib.errors import InputError, some
from mbtilib.runner import folder
from mbtilib.runner.plan import find_notebooks, make_plan
from mbtilib.runner.tasks import execute_all, workers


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
        The sections to run, from "start", "quality", "soft-labels", "models", "dreaddit", "protocol" and
        "reliability", or from those in `notebooks`. The default is all of them. "your-ratings" and "your-corpus"
        analyse data of your own, and run only if you name them. Sections that are left out keep their last results.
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
        It is empty if `out` holds only sections on your own data. `attrs["report"]` says what this run made.

    Raises
    ------
    InputError
        If a section is unknown, if no chosen section has a parameter or its value is not allowed, if another run is
        using `out`, if the results would replace an input or a file that no run wrote, if a notebook fails, if two
        sections save a file under one name, or if a file cannot be written. Earlier results stay unchanged.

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
        ledger.attrs["report"] = report.summary(plan, new, out)
        stale = {*folder.owners(old), folder.FAILED} - owners.keys()
        recorded = [record["parameters"] for record in new.values()]
        folder.publish(scratch, out, stale, [given, recorded], folder.written)
    return ledger
