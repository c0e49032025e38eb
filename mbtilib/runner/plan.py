"""Which notebooks there are, which of them a request names, and which parameters go to each."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from mbtilib.caller import for_caller, option
from mbtilib.errors import InputError, check_known
from mbtilib.runner.folder import is_own, section_of
from mbtilib.runner.tasks import Task
from mbtilib.sources import bundled
from mbtilib.study.exhibits.parameters import OWN_DATA, SET_BY_THE_RUN, checked, declared


def find_notebooks(folder: str | Path | None) -> dict[str, Path]:
    """Section to notebook: `02-soft-labels.ipynb` is `soft-labels`, and `your-ratings.ipynb` is `your-ratings`."""
    if folder is None:
        has_sections = any(_is_a_section(path.read_bytes()) for path in _notebooks_in(Path("notebooks")))
        holds_results = Path("records").is_dir()  # so its notebooks are a run's copies
        folder = "notebooks" if has_sections and not holds_results else bundled.NOTEBOOKS
    paths = _notebooks_in(Path(folder)) or _notebooks_in(Path(folder, "notebooks"))
    if not paths:
        raise InputError(f"{folder} holds no notebooks named like 01-quality.ipynb or your-ratings.ipynb.")
    found = {section_of(path): path for path in paths}
    if twins := [path.name for path in paths if path not in found.values()]:
        raise InputError(f"{twins[0]} and a later notebook are the same section. Rename one after its number.")
    return found


def make_plan(found: Mapping[str, Path], sections: Sequence[str], parameters: Mapping[str, object]) -> dict[str, Task]:
    """Each chosen section's notebook and checked parameters. Unknown names and wrong values are refused here."""
    chosen = _chosen(found, sections)
    defaults = {section: declared(path) for section, path in found.items() if section in chosen}
    for name in parameters:
        if name in SET_BY_THE_RUN:
            place = for_caller(shell=f"-p {name}", python=f"the key {name!r} of `parameters`")
            raise InputError(f"Use {option(name)} in place of {place}.")
        if not any(name in own for own in defaults.values()):
            raise InputError(_not_taken(name, chosen, found))
    plan = {}
    for section, own in defaults.items():
        home = found[section].parent
        given = [name for name in parameters if name in own]
        values = {name: checked(name, parameters[name], own[name], section=section, home=home) for name in given}
        plan[section] = Task(section, found[section], values)
    return plan


def _notebooks_in(folder: Path) -> list[Path]:
    return [*sorted(folder.glob("[0-9]*-*.ipynb")), *sorted(folder.glob(f"{OWN_DATA}*.ipynb"))]


def _is_a_section(notebook: bytes) -> bool:
    """Whether a notebook uses `Section`, however it imports it. Using the rest of the library is not enough."""
    return b"mbtilib.study" in notebook or all(word in notebook for word in (b"mbtilib", b"Section", b'"parameters"'))


def _chosen(found: Collection[str], sections: Sequence[str]) -> list[str]:
    """The sections that were named, or else all but those on a user's own data."""
    named = [sections] if isinstance(sections, str) else list(sections)
    for section in named:
        check_known("section", section, found)
    chosen = named or [section for section in found if not is_own(section)]
    if not chosen:
        raise InputError(f"A section on your own data runs only if you name it. Name one of: {', '.join(found)}.")
    return chosen


def _not_taken(name: str, chosen: Collection[str], found: Mapping[str, Path]) -> str:
    """One sentence on a parameter that no chosen section has: which section takes it, or what may have been meant."""
    takers = _takers(found)
    if name in takers:
        sections = " or ".join(takers[name])
        return f"The parameter {name} belongs to the section {sections}, so name that section to run it."
    at_hand = [each for each, sections in takers.items() if set(sections) & set(chosen)]
    for meant in get_close_matches(name, takers, n=1):
        whose = "" if meant in at_hand else f", of the section {' or '.join(takers[meant])}"
        return f"There is no parameter {name!r}; did you mean {meant!r}{whose}?"
    return f"There is no parameter {name!r}; choose from {', '.join(at_hand)}."


def _takers(found: Mapping[str, Path]) -> dict[str, list[str]]:
    """Each parameter that a user may set, and the sections that have it."""
    takers: dict[str, list[str]] = {}
    for section, path in found.items():
        with suppress(InputError):  # a broken notebook that was not chosen is no reason for another message
            for name in declared(path):
                takers.setdefault(name, []).append(section)
    return {name: sections for name, sections in takers.items() if name not in SET_BY_THE_RUN}
