"""The section notebooks' captions and conclusions, which are kept as prose in `mbtilib/study/wording/`.

Each section has one Markdown file there. An entry starts at a heading, `## caption NAME` or `## conclusion NAME`.
It is a Jinja template: the notebook passes in its results, and the entry chooses the sentences that they bear out.

A heading may end in `(needs the release)` or `(needs a corpus)`. Without those data the notebook works on the simulated
example, and the entry is marked as such.
"""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, StrictUndefined, Template

from mbtilib import stats
from mbtilib.display import display_name, own_words
from mbtilib.errors import InputError

FOLDER = Path(__file__).parents[1] / "wording"
_HEADING = re.compile(r"^## (caption|conclusion) (\S+)(?: \(needs (the release|a corpus)\))?\n", re.MULTILINE)
_BREAK_IN_PARAGRAPH = re.compile(r"(?<=.)\n(?!\n|- )")  # neither beside an empty line nor before an item of a list


class Entry(NamedTuple):
    template: Template
    needs: str | None

    def fill(self, values: dict[str, Any]) -> str:
        """Paragraphs and list items, each on one line, however the template was wrapped and indented."""
        lines = [" ".join(line.split()) for line in self.template.render(values).splitlines()]
        text = re.sub(r"\n{3,}", "\n\n", "\n".join(lines).strip())
        return _BREAK_IN_PARAGRAPH.sub(" ", text)


class Caption(NamedTuple):
    """What stands under a figure or over a table. `simulated` says that the exhibit must be marked as such."""

    title: str
    note: str
    simulated: bool


def entry(section: str, kind: str, name: str) -> Entry:
    if (kind, name) not in entries(section):
        remedy = "Give the figure or table a title" if kind == "caption" else "Use `observe` for a finding of your own"
        raise InputError(f"The section {section!r} has no {kind} called {name!r}. {remedy}.")
    return entries(section)[kind, name]


def notice(name: str, **values: Any) -> str:
    """What `Section` says in any notebook, from `notices.md` beside this file."""
    return entries("notices", Path(__file__).parent)["conclusion", name].fill(values)


@cache
def entries(section: str, folder: Path | None = None) -> dict[tuple[str, str], Entry]:
    path = (folder or FOLDER) / f"{section}.md"
    if not path.is_file():
        return {}
    # After the file's title, each entry gives four parts: the three groups of its heading, and its text.
    parts = _HEADING.split(path.read_text(encoding="utf-8"))[1:]
    found = {}
    for at in range(0, len(parts), 4):
        kind, name, needs, text = parts[at : at + 4]
        found[kind, name] = Entry(template(text), needs)
    return found


@cache
def template(text: str) -> Template:
    environment = Environment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {
        "as": format,
        "interval": stats.in_words,
        "p": stats.p_text,
        "name": display_name,
        "own_words": own_words,
        "listed": _listed,
        "each": lambda numbers, spec: ", ".join(f"{name} {number:{spec}}" for name, number in numbers.items()),
    }
    return environment.from_string(text)


def _listed(things: Iterable[object]) -> str:
    """As in `a, b and c`."""
    names = [str(each) for each in things]
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"
