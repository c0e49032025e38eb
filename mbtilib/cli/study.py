"""The commands that run the study, and those that prepare for it."""

import signal
import sys
import time
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import mbtilib
from mbtilib.cli import options
from mbtilib.cli.terminal import note
from mbtilib.errors import InputError


def run(
    words: Annotated[list[str] | None, Argument(metavar="[SECTION]... [-p NAME VALUE]...", show_default=False)] = None,
    out: Annotated[Path, Option(help="Folder for the results.")] = Path("results"),
    offline: options.Offline = False,
    notebooks: options.Notebooks = None,
    jobs: options.Jobs = None,
) -> None:
    """Run the study: figures, tables, the claims ledger and index.html.

    Sections are start, quality, soft-labels, models, dreaddit, protocol and reliability; the default is all.
    your-ratings and your-corpus analyse data of your own, and run only if you name them.
    -p sets a notebook parameter.
    """
    start = time.perf_counter()
    # JupyterLab brings this optional checker of jsonschema's. Notebooks never need it, and it takes seconds to load.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    _clean_up_on_sigterm()
    sections, parameters = _sections_and_parameters(words or [])
    ledger = mbtilib.run(sections, parameters, out=out, offline=offline, notebooks=notebooks, jobs=jobs)
    print(ledger.attrs["report"])
    print(f"Finished in {time.perf_counter() - start:.0f} s. Open {out / 'index.html'}")


def sweep(
    words: Annotated[list[str], Argument(metavar="SECTION NAME VALUE VALUE... [-p NAME VALUE]...")],
    out: Annotated[Path, Option(help="Folder for the runs and their comparison.")] = Path("results/sweep"),
    offline: options.Offline = False,
    notebooks: options.Notebooks = None,
    jobs: options.Jobs = None,
) -> None:
    """Run one section for several values of a parameter, and set what changes side by side."""
    plain, parameters = _sections_and_parameters(words)
    if len(plain) < 3:
        raise InputError("Give a section, a parameter and its values, as in: sweep soft-labels tolerance 0.1 0.01.")
    section, name, *values = plain
    _clean_up_on_sigterm()
    changed = mbtilib.sweep(section, name, values, parameters, out=out, offline=offline, notebooks=notebooks, jobs=jobs)
    print(*(out / file for file in changed), f"{len(changed)} tables differ. Open {out / 'index.html'}", sep="\n")


def init(
    folder: Annotated[Path, Argument(metavar="DIR")],
    student: Annotated[bool, Option("--student", help="Leave out the solutions to the exercises.")] = False,
) -> None:
    """Lay out editable notebooks, prompt templates and example data. `mbtilib run` in that folder uses them."""
    print(*mbtilib.init(folder, student=student), sep="\n")
    note(f"In {folder}, `jupyter lab notebooks` opens them and `mbtilib run` runs them.")


def fetch(
    source: Annotated[Path | None, Option("--from", help="A local copy of the MbtiBench repository.")] = None,
    logs: Annotated[bool, Option("--logs", help="Also get the 112 logs behind Tables 5, 9 and 10.")] = False,
    panels: Annotated[bool, Option("--panels", help="Also get two public sets with many raters.")] = False,
) -> None:
    """Put the authors' release into the cache, checksummed."""
    print(mbtilib.fetch(source, logs=logs, panels=panels))


def _clean_up_on_sigterm() -> None:
    """Exit as Python does, which stops the kernels and removes the scratch folder."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))


def _sections_and_parameters(words: list[str]) -> tuple[list[str], dict[str, str]]:
    """Typer has no repeatable option with two values."""
    sections = []
    parameters = {}
    rest = iter(words)
    for word in rest:
        if word in ("-p", "--parameter"):
            name = next(rest, None)
            value = next(rest, None)
            if name is None or value in (None, "-p"):
                raise InputError("-p takes a name and a value, as in -p tolerance 0.01.")
            parameters[name] = str(value)
        elif word.startswith("-") and not word[1:2].isdigit():
            raise InputError(f"Unknown option {word}. See --help.")
        else:
            sections.append(word)
    return sections, parameters
