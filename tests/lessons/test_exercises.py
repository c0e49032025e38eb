"""Whether "Right" means right. These tests run the exercises' cells in this process, with no kernel."""

import copy
import functools
import warnings

import numpy as np
import pytest
from lessons.course import EXERCISES, RIGHT, definitions
from lessons.inputs import INPUTS
from lessons.mutants import mutants, with_finite_loops

from mbtilib import stats
from mbtilib.study.exercises import check

TRIALS = 100
every_exercise = pytest.mark.parametrize("exercise", EXERCISES, ids=lambda exercise: exercise.name)
_power = functools.cache(stats.power)


@pytest.fixture(autouse=True)
def quiet_and_quick(monkeypatch):
    def power(n, discordant, lead):
        if n > 8000:  # no case needs so many, so this is a mutant's endless search
            raise TimeoutError
        return _power(n, discordant, lead)

    monkeypatch.setattr(stats, "power", power)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


class Bench:
    """An exercise among its lesson's solved functions, with its cases and with random ones."""

    def __init__(self, exercise):
        self.name = exercise.name
        self.namespace = {}
        exec(definitions(exercise.lesson), self.namespace)
        self.visible, self.graded = self.cases_in(exercise.visible), self.cases_in(exercise.graded)
        rng = np.random.default_rng(0)
        drawn = [INPUTS[self.name](rng) for _ in range(TRIALS)]
        solved = [(arguments, self.namespace[self.name](*copy.deepcopy(arguments))) for arguments in drawn]
        self.random = [(arguments, result) for arguments, result in solved if np.isfinite(result).all()]

    def cases_in(self, cell):
        """The cases that a test cell hands to `grade`."""
        handed = {}
        exec(cell, self.namespace | {"grade": lambda answer, cases, needs=(): handed.update({answer: cases})})
        return handed[self.namespace[self.name]]

    def function(self, source):
        namespace = dict(self.namespace)
        exec(with_finite_loops(source), namespace)
        return namespace[self.name]


bench_of = functools.cache(Bench)


@every_exercise
def test_the_visible_cases_catch_every_mutant_that_changes_a_result(exercise):
    bench = bench_of(exercise)
    assert check(bench.function(exercise.solution), bench.graded) and len(bench.graded) > len(bench.visible)
    assert len(bench.random) > TRIALS / 2
    made = {source: bench.function(source) for source in mutants(exercise.solution, bench.visible[0][0])}
    told_right = {source: mutant for source, mutant in made.items() if check(mutant, bench.visible)}
    assert len(told_right) < len(made) / 2
    missed = [source for source, mutant in told_right.items() if not check(mutant, bench.graded + bench.random)]
    assert not missed, "\n\n".join(missed)


@every_exercise
def test_the_visible_cases_catch_every_plausible_mistake(exercise):
    bench = bench_of(exercise)
    assert exercise.mistakes
    for source in exercise.mistakes:
        mark = check(bench.function(source), bench.visible)
        assert not mark and "NameError" not in mark.message and "argument" not in mark.message, source


@every_exercise
@pytest.mark.parametrize("style", RIGHT)
def test_another_right_answer_passes_the_cases_and_agrees_with_the_solution(exercise, style):
    bench = bench_of(exercise)
    mark = check(bench.function(RIGHT[style][exercise.name]), bench.graded + bench.random[:10])
    assert mark, mark


def test_mutants_have_the_faults_that_students_make():
    made = "\n".join(mutants("def f(x, k):\n    y = abs(x)\n    return y.sum(axis=1) < k", [None, 4]))
    for fault in "y = x\n", "y.sum() <", "axis=0", "y.mean(", "<= k", "< 4", "x.sum(", "pass":
        assert fault in made


def test_a_mutant_cannot_loop_for_ever():
    namespace = {}
    exec(with_finite_loops("def f():\n    while True:\n        continue"), namespace)
    with pytest.raises(TimeoutError):
        namespace["f"]()
