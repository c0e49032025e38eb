"""Where a numeric scale ends. All the ratings are invented."""

import numpy as np
import pandas as pd
import pytest
from command import cli
from support import long

import mbtilib
from mbtilib import DataWarning, InputError

pytestmark = pytest.mark.filterwarnings("ignore::mbtilib.DataWarning")

WIT = long("1 1", "4 4", "5 5").assign(trait="wit")
TACT = long("4 4", "5 4", "5 5").assign(trait="tact")
IN_DOUBT = {
    "the lowest points were not used": long("3 3 3", "4 5 5", "5 4 3"),
    "one rater mistyped": long("1 1 2", "3 3 3", "5 5 6", "4 5 6"),
    "one rater alone used the lowest point": long("1 2 2", "1 3 3", "5 5 5"),
    "the traits differ": pd.concat([WIT, TACT]),
    "every rating is the same": long("1 1", "1 1"),
}


@pytest.mark.parametrize(("low", "high"), [(0, 1), (1, 5), (-3, 3), (0, 100)])
def test_usual_ends_that_two_raters_used_are_taken(low, high):
    table = long(f"{low} {low}", f"{high} {high}", f"{low} {high}")
    for options in {}, {"rater": "none"}:
        assert list(mbtilib.softlabels(table, **options)["soft_label"]) == [0, 1, 0.5]


@pytest.mark.parametrize("method", ["vote", "paper", "dawid-skene", "graded"])
@pytest.mark.parametrize("why", IN_DOUBT)
def test_no_label_is_made_while_the_ends_are_in_doubt(why, method):
    with pytest.raises(InputError, match=r"scale=.*`levels`"):
        mbtilib.softlabels(IN_DOUBT[why], method=method)


def test_what_needs_no_ends_is_given_without_them():
    table = IN_DOUBT["the lowest points were not used"]
    with pytest.warns(DataWarning, match="scale="):
        unsure = mbtilib.agreement(table)
    told = mbtilib.agreement(table, scale=(1, 5))
    assert np.isnan(unsure.coefficients["estimate"][0]) and unsure.gate["gate"][0] == "does not apply"
    assert list(unsure.coefficients["estimate"][1:]) == pytest.approx(list(told.coefficients["estimate"][1:]))
    assert list(unsure.raters["severity"]) == pytest.approx(list(told.raters["severity"]))
    fit = mbtilib.dawid_skene(table)
    assert fit.posteriors.shape == (3, 3)
    with pytest.raises(InputError, match="scale="):
        _ = fit.table


def test_one_rating_means_the_same_on_every_trait():
    labels = mbtilib.softlabels(pd.concat([WIT, TACT]), scale=(1, 5))
    assert list(labels["soft_label"]) == [0, 0.75, 1, 0.75, 0.875, 1]


@pytest.mark.parametrize("method", ["vote", "paper", "dawid-skene", "graded"])
def test_the_ends_of_a_short_scale_stand_for_all_its_points(method):
    table = IN_DOUBT["the lowest points were not used"]
    by_ends = mbtilib.softlabels(table, method=method, scale="1,5")
    pd.testing.assert_frame_equal(by_ends, mbtilib.softlabels(table, method=method, levels=range(1, 6)))


def test_a_trait_may_have_a_scale_of_its_own(tmp_path):
    both = pd.concat([WIT, TACT])
    expected = [0, 0.75, 1, 0.5, 7 / 12, 2 / 3]
    assert list(mbtilib.softlabels(both, scale={"Tact": (1, 7)})["soft_label"]) == pytest.approx(expected)
    both.to_csv(tmp_path / "r.csv", index=False)
    cli("softlabels", tmp_path / "r.csv", "--scale", "1,5", "--scale", "tact=1,7", "--out", tmp_path / "labels.csv")
    assert list(pd.read_csv(tmp_path / "labels.csv")["soft_label"]) == pytest.approx(expected)


def test_a_fine_slider_gives_the_mean():
    grid = np.random.default_rng(0).uniform(5, 95, (200, 3)).round(1)
    assert list(mbtilib.softlabels(grid, scale=(0, 100))["soft_label"]) == pytest.approx(list(grid.mean(axis=1) / 100))


@pytest.mark.parametrize(
    ("scale", "said"),
    [
        ((1, 5), "row 8: unknown level '6'.*from 1 to 5"),
        ((5, 1), "lowest and the highest"),
        ("1,2,3", "lowest and the highest"),
        (5, "lowest and the highest"),
        ("wti=1,5", "Unknown trait"),
    ],
)
def test_a_rating_off_the_scale_or_a_bad_scale_stops(scale, said):
    with pytest.raises(InputError, match=said):
        mbtilib.softlabels(IN_DOUBT["one rater mistyped"], scale=scale)
