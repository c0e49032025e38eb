"""What is addressed to users: the one error, the one warning, and the account of what a command is doing."""

import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from itertools import islice
from typing import TypeVar

QUIET_FOR = 5  # seconds between two lines on the progress of long work
_Step = TypeVar("_Step")
_listeners: list[Callable[[str], None]] = []


class InputError(ValueError):
    """A mistake that the user can mend. The message is one line that names the cause and the cure."""


class DataWarning(UserWarning):
    """Something about the data that the user should know before trusting the result."""


def warn(message: str) -> None:
    warnings.warn(message, DataWarning, stacklevel=3)


def tell(message: str) -> None:
    """Say how a file was read, or how far the work is. Only the command line and the notebooks listen."""
    for listener in _listeners[-1:]:
        listener(message)


@contextmanager
def listening(listener: Callable[[str], None]) -> Iterator[None]:
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.pop()


def progress(steps: Sequence[_Step], title: str) -> Iterator[_Step]:
    """The steps, with a plain line now and then, which a log file shows as well as a terminal."""
    start = last = time.monotonic()
    for done, step in enumerate(steps):
        if (now := time.monotonic()) - last > QUIET_FOR and done:
            tell(
                f"{title}: {done:,} of {len(steps):,} done, about {(now - start) * (len(steps) / done - 1):.0f} s left"
            )
            last = now
        yield step


def show_warnings_as_notes() -> None:
    warnings.formatwarning = lambda message, *_, **__: f"Note: {message}\n"


def some(values: Iterable[object], most: int = 5) -> str:
    """The first few values, for a message."""
    shown = [str(value)[:40] for value in islice(values, most + 1)]
    return ", ".join(shown[:most]) + (", …" if len(shown) > most else "")


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name outside a known set, with the near match if there is one."""
    choices = list(known)
    near = get_close_matches(name, choices, n=1)
    hint = f"Did you mean {near[0]!r}? " if near else ""
    return InputError(f"Unknown {kind} {name!r}. {hint}Choose from: {', '.join(choices)}.")
