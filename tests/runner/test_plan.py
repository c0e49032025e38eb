"""Which sections a request runs, and what becomes of a parameter that none of them has."""

import pytest
from support import write_notebook

import mbtilib
from mbtilib import InputError
from mbtilib.runner.plan import find_notebooks, make_plan


@pytest.fixture
def found(tmp_path):
    for name, parameters in {"01-one": "size = 1", "02-two": "depth = 1", "your-votes": "ballots = ''"}.items():
        write_notebook(tmp_path / f"{name}.ipynb", parameters=parameters)
    (tmp_path / "03-broken.ipynb").write_text("{")
    return find_notebooks(tmp_path)


def test_a_section_on_a_users_data_runs_only_if_it_is_named(found):
    del found["broken"]
    assert list(make_plan(found, [], {})) == ["one", "two"]
    plan = make_plan(found, ["your-votes", "one"], {"ballots": "x"})
    assert {name: task.parameters for name, task in plan.items()} == {"one": {}, "your-votes": {"ballots": "x"}}
    with pytest.raises(InputError, match="Name one of: your-votes"):
        make_plan({"your-votes": found["your-votes"]}, [], {})


@pytest.mark.parametrize(
    ("name", "named", "not_named"),
    [
        ("ballots", ["your-votes"], ["size"]),
        ("depth", ["two"], ["size"]),
        ("balots", ["'ballots'", "your-votes"], ["size"]),
        ("sise", ["'size'"], ["formats", "section"]),
        ("zzz", ["size", "formats"], ["depth", "offline"]),
    ],
)
def test_a_parameter_that_the_section_lacks_is_refused_in_one_sentence(found, name, named, not_named):
    with pytest.raises(InputError) as raised:
        make_plan(found, ["one"], {name: "1"})
    message = str(raised.value)
    assert all(word in message for word in named) and not any(word in message for word in not_named)
    assert ". " not in message and "? " not in message


def test_the_parameters_for_ratings_belong_to_a_notebook_that_init_copies(tmp_path):
    mbtilib.init(tmp_path)
    for sections in [], ["soft-labels"]:
        with pytest.raises(InputError, match="your-ratings"):
            make_plan(find_notebooks(tmp_path), sections, {"unordered": "true"})
