"""Telling a student whether the code that they wrote is right."""

import copy
import dis
import functools
import inspect
import os
import sys
import textwrap
import traceback
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr
from dataclasses import dataclass
from typing import Any

import numpy as np

__all__ = ["check"]

Answer = Callable[..., Any]
Cases = Sequence[tuple[Sequence[Any], Any]]

_UNWRITTEN = "Not answered yet. Write the function's body, and run this cell again."
_NO_RETURN = "Use `return` to hand the result back; `print` only shows it."
_WIDTH = 84  # `nbgrader validate` cuts longer lines short
_passed: dict[Answer, bool] = {}  # whether each function was right at its last check
_adapters: set[Answer] = set()  # the functions that `_adapted` has made


@dataclass(frozen=True)
class Mark:
    right: bool
    message: str

    def __bool__(self) -> bool:
        return self.right

    def __repr__(self) -> str:
        return self.message


class NotYet(AssertionError):
    """Makes nbgrader withhold an exercise's points."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback, which would hold none of the student's code."""
        return [part for line in str(self).splitlines() for part in textwrap.wrap(line, _WIDTH)]


def check(answer: Answer, cases: Cases) -> Mark:
    """Try a student's function on some cases.

    An error in the function is reported and not raised, so an unfinished notebook still runs to its end. Its warnings
    are shown as ordinary output, because nbgrader gives no points to a cell that writes to standard error.

    Parameters
    ----------
    answer : callable
        The student's function. If its body is empty or only raises NotImplementedError, it counts as not written yet.
    cases : sequence of (sequence, object)
        Each case pairs the function's arguments with the right result. Numbers must agree to about four digits, and a
        list is as good as an array.

    Returns
    -------
    Mark
        The mark is true only if every case is right. It shows as a message, which describes the first case that fails.

    Examples
    --------
    >>> check = mbtilib.study.exercises.check
    >>> check(lambda x: x * x, [([2], 4), ([3], 9)])
    Right, in all 2 cases.
    >>> check(lambda x: x + x, [([2], 4), ([3], 9)])
    Not yet. Case 2 gives 6, and should give 9.
    In that case, x = 3.
    """
    _passed[answer] = False
    if _is_blank(answer):
        return Mark(False, _UNWRITTEN)
    for number, (arguments, expected) in enumerate(cases, start=1):
        if fault := _fault(answer, arguments, expected):
            return Mark(False, f"Not yet. Case {number} {fault}\nIn that case, {_named(answer, arguments)}.")
    _passed[answer] = True
    return Mark(True, f"Right, in all {len(cases)} cases." if len(cases) > 1 else "Right.")


def grade(answer: Answer, cases: Cases, needs: Sequence[Answer] = ()) -> None:
    """Show the result of `check`, as the last line of a lesson's test cell.

    Under `nbgrader validate` and `nbgrader autograde`, a wrong answer raises an error with the same message. Anywhere
    else it does not, so that "Run All" goes on. `needs` lists the student's earlier functions that this one calls.
    """
    if not _is_blank(answer) and (waiting := _unfinished(needs)):
        _passed[answer] = False
        mark = Mark(False, f"Not yet. This exercise needs your {waiting} to be right first.")
    else:
        _adapt_in(sys._getframe(1).f_globals, needs)
        mark = check(answer, cases)
    if not mark and "NBGRADER_EXECUTION" in os.environ:
        raise NotYet(mark.message)
    print(mark)


def ready(*functions: Answer) -> bool:
    """Say whether a cell can use the student's functions, which it cannot if one is blank or has failed its check.

    If it can, their names in the notebook are bound to `_adapted` versions, so the cell need not allow for every way
    in which a right answer may be written.
    """
    if waiting := _unfinished(functions):
        print(f"This cell needs your {waiting}. Finish that exercise, run its check, and come back here.")
        return False
    _adapt_in(sys._getframe(1).f_globals, functions)
    return True


def _unfinished(functions: Sequence[Answer]) -> str:
    """The names of the functions that are blank or wrong, as a phrase."""
    waiting = [each for each in functions if not _passed.get(each, not _is_blank(each))]
    return " and ".join(f"`{_name(each)}`" for each in waiting)


def _adapt_in(namespace: dict[str, Any], functions: Sequence[Answer]) -> None:
    for name, value in list(namespace.items()):
        if any(value is each for each in functions) and value not in _adapters:
            namespace[name] = _adapted(value)


def _adapted(answer: Answer) -> Answer:
    """The function as `check` sees it: it works on copies of its arguments, and its result is an array or a number."""

    @functools.wraps(answer)
    def adapter(*arguments: Any, **keywords: Any) -> Any:
        result = answer(*copy.deepcopy(arguments), **copy.deepcopy(keywords))
        numbers = _as_numbers(result)
        return result if numbers is None else numbers[()]

    _adapters.add(adapter)
    return adapter


def _fault(answer: Answer, arguments: Sequence[Any], expected: Any) -> str:
    """What is wrong in this case, as the rest of a sentence that begins "Case 1". It is empty if nothing is."""
    should = f"should give {_brief(expected)}"
    try:
        with redirect_stderr(sys.stdout):
            given = answer(*copy.deepcopy(arguments))
    except Exception as error:
        return f"{should}, but raises {type(error).__name__}: {error}".rstrip(": ") + _failing_line(answer, error)
    if given is None:
        return f"returns nothing, and {should}. {_NO_RETURN}"

    mismatch = f"gives {_brief(given)}, and {should}."
    numbers = _as_numbers(given)
    if numbers is None:
        return f"{mismatch} Check the kind of thing that you return: it must be a number, or an array or list of them."
    if numbers.shape != np.shape(expected):
        return f"{mismatch} Your result is {_shape(numbers)}, and should be {_shape(expected)}."
    return "" if np.allclose(numbers, expected, rtol=2e-4, atol=1e-6) else mismatch


def _failing_line(answer: Answer, error: Exception) -> str:
    """A sentence that quotes the line of the student's function at which the error arose."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == _name(answer)]
    return f"\nThe error comes from your line `{frames[-1].line}`." if frames and frames[-1].line else ""


def _is_blank(function: Answer) -> bool:
    """Whether the body does nothing, or nothing but raise NotImplementedError."""
    if not inspect.isfunction(function):
        return False
    code = function.__code__
    steps = " ".join(step.opname for step in dis.get_instructions(code))
    if "FAST" in steps or "DEREF" in steps or "SMALL_INT" in steps:  # it uses a variable or a number
        return False
    return set(code.co_names) <= {"NotImplementedError"} and set(code.co_consts) <= {None, function.__doc__}


def _as_numbers(value: Any) -> np.ndarray | None:
    """The value as an array, or None if it is not a number or a regular table of them."""
    try:
        array = np.asarray(value)
        if array.dtype == object:  # such as fractions; unlike astype, float refuses None
            array = np.vectorize(float, otypes=[float])(array)
    except (TypeError, ValueError, OverflowError):
        return None
    return array if array.dtype.kind in "biuf" else None


def _named(answer: Answer, arguments: Sequence[Any]) -> str:
    """A case's arguments, under the names that the function has for them."""
    try:
        named = inspect.signature(answer).bind(*arguments).arguments
    except (TypeError, ValueError):
        return f"the function is given {', '.join(map(_brief, arguments))}"
    return ", ".join(f"{name} = {_brief(value)}" for name, value in named.items())


def _name(function: Answer) -> str:
    return getattr(function, "__name__", "function")


def _shape(value: Any) -> str:
    return f"an array of shape {np.shape(value)}" if np.ndim(value) else "one number"


def _brief(value: Any) -> str:
    if callable(value):
        return _name(value)
    numbers = _as_numbers(value)
    if numbers is None:
        return textwrap.shorten(repr(value.tolist() if isinstance(value, np.ndarray) else value), 200)
    text = np.array2string(numbers, threshold=100, separator=", ", formatter={"float": "{:.5g}".format, "int": str})
    return " ".join(text.split())
