"""Speaking to whoever called: naming a setting in their terms, and telling them how far the work is.

The same setting is an argument in Python, a flag in the shell and a parameter in a section notebook. So a message never
spells one out. It calls `option`, at the moment when the message is made.
"""

import shlex
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

QUIET_FOR = 5  # seconds between two lines on the progress of long work
_Step = TypeVar("_Step")
_listeners: list[Callable[[str], None]] = []


def in_python(name: str, value: Any) -> str:
    return f"`{name}`" if value is None else f"{name}={value!r}"


def in_the_shell(name: str, value: Any) -> str:
    flag = "--" + name.replace("_", "-")
    return flag if value is None or value is True else f"{flag} {shlex.quote(_with_commas(value))}"


def in_a_notebook(parameters: Mapping[str, str]) -> Callable[[str, Any], str]:
    """`parameters` has the notebook's name for each argument that it passes on. Any other is an argument in a cell."""

    def spell(name: str, value: Any) -> str:
        if name not in parameters:
            return in_python(name, value)
        setting = parameters[name] if value is None else f"{parameters[name]} = {value!r}"
        return f"the parameter `{setting}`"

    return spell


_spelling: Callable[[str, Any], str] = in_python


def spell_options(spelling: Callable[[str, Any], str]) -> None:
    """Choose the caller's terms for the rest of this process. The command line and `Section` do so as they start."""
    global _spelling
    _spelling = spelling


def option(name: str, value: Any = None) -> str:
    """A setting as the caller would write it. `name` and `value` are those of the Python argument."""
    return _spelling(name, value)


def for_caller(*, shell: str, python: str) -> str:
    """One of two wordings, for a remedy that is more than a setting, such as another command."""
    return shell if _spelling is in_the_shell else python


def _with_commas(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def tell(message: str) -> None:
    """Say how a file was read, or how far the work is. Only the command line and the notebooks listen."""
    if _listeners:
        _listeners[-1](message)


@contextmanager
def listening(listener: Callable[[str], None]) -> Iterator[None]:
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.pop()


def progress(steps: Sequence[_Step], title: str, *, always: bool = False) -> Iterator[_Step]:
    """The steps, counted by a `progress_counter` as the caller's loop finishes each."""
    count_one = progress_counter(len(steps), title, always=always)
    for step in steps:
        yield step
        count_one()


def progress_counter(total: int | None, title: str, *, always: bool = False) -> Callable[[], None]:
    """A function to call after each step. Now and then it tells of the progress, in a plain line that suits a log file.

    `total` is None for a fit, which cannot know how many iterations it will need.
    `always` is for work that waits on a server or a model: if nobody listens, the line goes to standard error.
    """
    start = last = time.monotonic()
    done = 0

    def count_one() -> None:
        nonlocal done, last
        done += 1
        now = time.monotonic()
        if (total is not None and done >= total) or now - last <= QUIET_FOR:
            return
        last = now
        if total is None:
            line = f"{title}: {done:,} iterations so far"
        else:
            line = f"{title}: {done:,} of {total:,} done, about {(now - start) * (total / done - 1):.0f} s left"
        if always and not _listeners:
            print(line, file=sys.stderr)
        else:
            tell(line)

    return count_one


def show_warnings_as_notes() -> None:
    warnings.formatwarning = lambda message, *_, **__: f"Note: {message}\n"
