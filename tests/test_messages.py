"""A message names its remedy in the caller's terms: a flag, an argument or a notebook's parameter."""

import warnings

import pytest
from command import cli
from support import long

import mbtilib
from mbtilib import InputError
from mbtilib.study.section import Section

RATINGS = long("low mid", "mid mid", "high mid")
MISTAKE = "Give 2 to 101 different levels, lowest first, as in "


def test_the_shell_is_told_a_flag(tmp_path):
    RATINGS.to_csv(tmp_path / "ratings.csv", index=False)
    done = cli("agreement", "ratings.csv", "--levels", "low", cwd=tmp_path)
    assert done.stderr.endswith(f"Error: {MISTAKE}--levels low,mid,high.\n")


def test_python_is_told_an_argument():
    with pytest.raises(InputError) as error:
        mbtilib.agreement(RATINGS, levels=["low"])
    assert str(error.value) == f"{MISTAKE}levels=['low', 'mid', 'high']."


def test_a_notebook_is_told_a_parameter(tmp_path, monkeypatch):
    monkeypatch.setattr(warnings, "formatwarning", warnings.formatwarning)  # a `Section` replaces it
    Section("mine", {"levels": ["low"], "formats": ["png"], "out": str(tmp_path), "offline": True})
    with pytest.raises(InputError) as error:
        mbtilib.agreement(RATINGS, levels=["low"])
    assert str(error.value) == f"{MISTAKE}the parameter `levels = ['low', 'mid', 'high']`."
