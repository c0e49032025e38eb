import json

import krippendorff
import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.inter_rater import fleiss_kappa as reference_kappa
from support import long

import mbtilib
from mbtilib import DataWarning
from mbtilib.core.agreement import fleiss_kappa
from mbtilib.labels.agreement import accuracy_by_level, agreement
from mbtilib.labels.panels import one_panel


def estimates(result):
    return result.coefficients.set_index(["statistic", "on"])["estimate"].sort_index()


def test_kappa_by_hand():
    assert fleiss_kappa(np.array([[3, 0], [2, 1], [1, 2], [0, 3]]), np.ones(4)) == pytest.approx(1 / 3)


@pytest.mark.parametrize("seed", range(5))
def test_kappa_equals_statsmodels(seed):
    rng = np.random.default_rng(seed)
    votes, weights = rng.multinomial(5, rng.dirichlet(np.ones(4), 30)), rng.integers(1, 4, 30)
    assert fleiss_kappa(votes, weights) == pytest.approx(reference_kappa(votes.repeat(weights, axis=0)))


def test_kappa_of_the_release(counted):
    found = estimates(agreement(counted.panels, resamples=1))["fleiss kappa"]
    assert list(found["poles"].round(3)) == [0.478, 0.469, 0.552, 0.462]
    patterns = [panel.patterns for panel in counted.panels.values()]
    np.testing.assert_allclose(found["levels"], [reference_kappa(each.votes[each.of_item]) for each in patterns])
    assert list(found["levels"].round(3)) == [0.284, 0.324, 0.341, 0.231]


def test_accuracy_by_hand():
    table = accuracy_by_level(one_panel(long("E+ E- I-", "I+ I- I-", "E- I- I+"))).set_index(["rater", "level"])[
        "accuracy"
    ]
    assert (table["r0", "overall"], table["r1", "overall"], table["r2", "I-"]) == (2 / 3, 1, 0.5)


def test_published_examples(other_data):
    expected = json.loads((other_data / "agreement/expected.json").read_text())
    with pytest.warns(DataWarning):
        with_gaps = mbtilib.agreement(other_data / "agreement/krippendorff_example.csv", rating="A,B,C,D")
    diagnoses = mbtilib.agreement(other_data / "agreement/fleiss_1971_diagnoses.csv", item="row")
    fleiss, alpha = (found.coefficients.set_index("on")["estimate"] for found in (diagnoses, with_gaps))
    assert round(fleiss["levels"], 2) == expected["fleiss_1971"]["kappa"]
    for metric in "nominal", "ordinal", "interval":
        assert round(alpha[metric], 3) == expected["krippendorff"][metric]


@pytest.mark.parametrize("seed", range(3))
def test_alpha_with_missing_ratings_equals_the_krippendorff_package(seed):
    rng = np.random.default_rng(seed)
    codes = np.where(rng.random((40, 4)) < 0.3, np.nan, rng.integers(3, size=(40, 1)) + rng.integers(3, size=(40, 4)))
    with pytest.warns(DataWarning, match="missing"):
        found = mbtilib.agreement(pd.DataFrame(codes).add_prefix("r").reset_index(names="item"), resamples=50)
    for row in found.coefficients.query("statistic == 'krippendorff alpha'").itertuples():
        assert row.estimate == pytest.approx(krippendorff.alpha(codes.T, level_of_measurement=row.on))
        assert row.low < row.estimate < row.high


def test_unanimous_raters_are_undefined_with_a_reason():
    found = mbtilib.agreement(long("E+ E+", "E+ E+"))
    assert (
        found.coefficients["note"].str.startswith("undefined: every rating is").all()
        and found.gate["gate"][0] == "does not apply"
    )
