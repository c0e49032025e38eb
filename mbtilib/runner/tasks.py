"""Running several notebooks side by side, for a run or a sweep."""

import json
import shutil
import sys
import time
from collections.abc import Mapping
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import joblib

from mbtilib.caller import option
from mbtilib.errors import InputError, warn
from mbtilib.runner.folder import FAILED, is_own
from mbtilib.sources import bundled, release
from mbtilib.study.exhibits.parameters import RUN_VARIABLE


class Task(NamedTuple):
    """A notebook and its checked parameters. Its results go into `folder`, which counts from the results' folder."""

    section: str
    source: Path
    parameters: dict[str, Any]
    folder: str = ""

    def executed(self, results: Path) -> Path:
        return results / self.folder / "notebooks" / self.source.name


def workers(jobs: int | None) -> int:
    """How many notebooks may run at once. By default, the cores that affinity and a container's quota leave us."""
    if jobs is not None and (not isinstance(jobs, int) or jobs < 1):
        raise InputError(f"{option('jobs')} is how many notebooks may run at once. Give a whole number from 1 up.")
    return jobs or joblib.cpu_count()


def execute_all(tasks: Mapping[str, Task], scratch: Path, out: Path, *, offline: bool, jobs: int) -> None:
    """Run the notebooks into `scratch`, and stop them all as soon as one fails. The keys name them in messages."""
    # Jupyter is slow to import, and a mistaken request is refused without it.
    from papermill.iorw import local_file_io_cwd

    from mbtilib.runner import execute

    kernels: list = []

    def work(task: Task) -> float:
        start = time.perf_counter()
        target = task.executed(scratch)
        target.parent.mkdir(parents=True, exist_ok=True)
        # The release was fetched a moment ago if it could be, so no notebook need try again.
        parameters = task.parameters | {"out": str(scratch.resolve() / task.folder), "offline": True}
        about = {"section": task.section, "home": str(task.source.parent), "out": str(out / task.folder)}
        execute.execute(task.source, parameters, target, {RUN_VARIABLE: json.dumps(about)}, kernels)
        execute.tidy(target, about["out"])
        return time.perf_counter() - start

    is_on_the_paper = not all(is_own(task.section) for task in tasks.values())
    if is_on_the_paper and not release.available(offline=offline):
        warn("Going on without the release: from the count tables, and with simulated text.")
    elif any(b"inputs.crowds" in task.source.read_bytes() for task in tasks.values()):
        release.has_panels(offline=offline)
    home = next(iter(tasks.values())).source.parent
    own = "" if home.resolve() == bundled.NOTEBOOKS else f" from {home}"
    print(f"Running {', '.join(tasks)}{own}", file=sys.stderr)
    # Papermill keeps one working folder for the whole process. Each notebook sets it and then puts back what it found,
    # so notebooks that overlap would leave it set for the next run. This outer block puts it back last.
    with local_file_io_cwd(), ThreadPoolExecutor(jobs) as pool:
        longest_first = reversed(list(tasks))  # later sections take longer
        running = {pool.submit(work, tasks[name]): name for name in longest_first}
        try:
            import_module("mbtilib.runner.report")  # slow, so it is done while the notebooks run
            while running:  # on Windows, Ctrl-C cannot end a wait that has no timeout
                for job in wait(running, timeout=0.2, return_when=FIRST_COMPLETED).done:
                    name = running.pop(job)
                    print(f"  {name}: done in {job.result():.0f} s", file=sys.stderr)
        except InputError as error:
            failed = tasks[name].executed(scratch)
            where = ""
            if failed.exists():
                shutil.copyfile(failed, out / FAILED)
                where = f" See {out / FAILED}."
            raise InputError(f"{name}: {str(error).rstrip('.')}.{where} Earlier results are unchanged.") from None
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            execute.stop(kernels)
