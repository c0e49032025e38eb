"""The examples in the public docstrings run, and give what they show."""

import doctest
import inspect
import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import mbtilib
from mbtilib.study import exercises, explore
from mbtilib.study.inputs import Inputs
from mbtilib.study.section import Section, say, show

MODULES = [mbtilib, mbtilib.datasets, mbtilib.metrics, mbtilib.plots, mbtilib.stats, exercises, explore]
PUBLIC = [getattr(module, name) for module in MODULES for name in module.__all__] + [Inputs, Section, say, show]
WITH_EXAMPLES = [each for each in PUBLIC if ">>>" in (inspect.getdoc(each) or "")]
STARTS_KERNELS = (mbtilib.run, mbtilib.sweep)
NEEDS_RELEASE = r"mbtilib\.fetch\(\)|datasets\.\w+\(\)"


def test_a_star_import_displaces_no_module():
    assert not [name for name in mbtilib.__all__ if inspect.ismodule(getattr(mbtilib, name))]


@pytest.mark.filterwarnings("ignore::mbtilib.errors.DataWarning")
@pytest.mark.parametrize(
    "documented",
    [pytest.param(each, marks=pytest.mark.slow) if each in STARTS_KERNELS else each for each in WITH_EXAMPLES],
    ids=lambda each: f"{each.__module__}.{each.__name__}",
)
def test_the_example_in_a_docstring_runs(documented, request, tmp_path, monkeypatch):
    text = inspect.getdoc(documented)
    if re.search(NEEDS_RELEASE, text):
        request.getfixturevalue("with_release")
    monkeypatch.chdir(tmp_path)
    names = {"mbtilib": mbtilib, "np": np, "pd": pd, "Inputs": Inputs}
    examples = doctest.DocTestParser().get_doctest(text, names, documented.__name__, None, 0)
    report = []
    with plt.rc_context():
        result = doctest.DocTestRunner().run(examples, out=report.append)
    plt.close("all")
    assert result.attempted and not result.failed, "".join(report)
