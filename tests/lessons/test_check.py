"""What a student is told about their function."""

import sys

import numpy as np
import pytest

from mbtilib.study.exercises import check, grade, ready

CASES = [([2], 4), ([3], 9)]


def blank(x):
    """As in a student's copy."""
    raise NotImplementedError()


def empty(x):
    """As in the notebooks of earlier releases."""


def prints(x):
    print(x * x)


def half_written(x):
    x = x * x
    raise NotImplementedError()


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (blank, "Not answered yet"),
        (empty, "Not answered yet"),
        (prints, "Use `return`"),
        (half_written, "your line `raise NotImplementedError()`"),
        (lambda x: 1 / 0, "Case 1 should give 4, but raises ZeroDivisionError"),
        (lambda: 4, "is given 2"),
        (lambda x: [x * x], "shape (1,)"),
        (lambda x: "4", "kind"),
        (lambda x: [1, [2, None]], "kind"),
        (lambda x: np.nan, "gives nan"),
        (lambda x: x + x, "Case 2 gives 6, and should give 9.\nIn that case, x = 3."),
        (lambda x: x * x, "Right"),
    ],
)
def test_the_message_and_that_later_cells_wait_for_a_right_answer(answer, message, capsys):
    right = message == "Right"
    mark = check(answer, CASES)
    assert message in repr(mark) and bool(mark) == right
    assert ready(answer) == right and ("This cell needs your" in capsys.readouterr().out) != right


def test_an_exercise_is_right_only_if_every_case_is():
    cases = [([np.array([1.0, 2.0])], [2, 4]), ([np.array([0.0, 3.0])], [0, 6])]
    assert check(lambda x: np.multiply(x, 2, out=x), cases)
    assert check(lambda x: 2 * x, cases)  # the first answer has not spoilt the cases
    for wrong in lambda x: None, lambda x: [2, 4], lambda x: 2 * x[:, None], lambda x: x[9], lambda x: "no", str.split:
        assert not check(wrong, cases)


def test_a_wrong_answer_raises_only_under_nbgrader(monkeypatch, capsys):
    grade(lambda x: x + x, CASES)
    message = capsys.readouterr().out.strip()
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    with pytest.raises(AssertionError) as caught:
        grade(lambda x: x + x, CASES)
    assert str(caught.value) == message and "should give 9" in message and not capsys.readouterr().out


def test_what_an_answer_writes_to_standard_error_is_shown_as_ordinary_output(capsys):
    grade(lambda x: print("careful", file=sys.stderr) or x * x, CASES)
    printed = capsys.readouterr()
    assert "careful" in printed.out and "Right" in printed.out and not printed.err


def test_an_exercise_names_the_earlier_one_that_holds_it_up(capsys):
    check(prints, CASES)
    grade(lambda x: x * x, CASES, needs=[prints])
    assert "needs your `prints`" in capsys.readouterr().out


def test_a_later_cell_gets_an_array_from_an_answer_that_changes_its_argument_and_returns_a_list():
    notebook = {"ready": ready, "values": np.array([1, 2])}
    exec("def double(x):\n    x *= 2\n    return list(x)", notebook)
    exec("assert ready(double) and ready(double)\ntotal = double(values).sum()", notebook)
    assert notebook["total"] == 6 and notebook["values"].tolist() == [1, 2]
