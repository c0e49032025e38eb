"""What the first notebook and the one on stress say after a reader has edited them."""

import pandas as pd
import pytest
from editing import run_edited, said
from scipy.stats import binomtest

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:Going on without the release")]


def test_the_sentences_follow_the_level_and_the_pair_and_the_verdicts_do_not(tmp_path, counted):
    changes = ("level = 0.05", "level = 0.5"), ('a, b = "soft", "none"', 'a, b = "soft", "hard"')
    executed = run_edited(tmp_path, "04-dreaddit.ipynb", *changes)
    text = said(*executed.cells)
    rounds = counted.stress.discordant.query("reading == 'first'")
    below = sum(binomtest(row.only_a, row.only_a + row.only_b).pvalue < 0.5 for row in rounds.itertuples())
    assert below > 0 and f"p < 0.5 in {below} of the 30" in text and "p < 0.05" not in text
    assert '"soft" minus "hard" is +0.6' in text
    assert "+1.9" in pd.read_csv(tmp_path / "results/claims.csv", index_col="id").loc["finding-3", "recomputed"]

    assert text.count("Skipped") == 1  # there is no release, and no prose is left of the part that needs it
    assert not [cell for cell in executed.cells if "logistic regression" in cell.source]


def test_dimensions_that_change_after_the_section_began_are_called_by_their_own_names(tmp_path):
    change = "ratings = study.inputs.ratings", 'dimensions = ["T/F"]\nratings = study.inputs.ratings'
    text = said(*run_edited(tmp_path, "00-start.ipynb", change).cells)
    assert "of 2.82 on T/F." in text and "E/I" not in text
