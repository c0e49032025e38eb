"""What the notebook on reliability says after a reader has edited it."""

import pandas as pd
import pytest
from editing import run_edited, said

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::mbtilib.DataWarning")]
POSITIONS = {"E+": 0, "E-": 1, "I-": 2, "I+": 3}


def test_two_raters_of_one_source_with_no_panels_and_a_run_of_ones_own(tmp_path, with_release, real):
    keep = "ratings = ratings.query(\"source == 'twitter' and rater != 'A3' and trait == 'E/I'\")"
    changes = [("# ratings = ratings.query(\"source == 'twitter'\")", keep), ("target = 0.9", "target = 0.8")]
    changes.append(("simulations = 286, 10", "simulations = 50, 2"))
    ratings = real.user_ratings.query("source == 'twitter' and rater != 'A3' and trait == 'E/I'")
    wide = ratings.pivot(index="item", columns="rater", values="rating").map(POSITIONS.get)
    (wide["A1"] / 3).rename("E/I").to_csv(tmp_path / "copy.csv")
    executed = run_edited(tmp_path, "06-reliability.ipynb", *changes, parameters={"runs": str(tmp_path / "copy.csv")})
    text = said(*executed.cells)

    between, within = 2 * wide.mean(axis=1).var(), wide.var(axis=1).mean()
    one = (between - within) / (between + within)
    assert f"of one rater is {one:.2f} to {one:.2f}" in text and "A reliability of 0.8 would" in text
    assert "96 MbtiBench users, by the raters A1, A2." in text and "A3" not in text
    assert f"is {wide['A1'].corr(wide['A2']):.3f} for the mean" in text
    assert text.count("Skipped") == 1 and "EmoBank" not in "".join(cell.source for cell in executed.cells)

    versus = pd.read_csv(tmp_path / "results/tables/one-more-rater.csv", index_col=["system", "hidden_rater"])
    assert versus.loc[("copy", "A1"), "gap"] == pytest.approx(0, abs=1e-9)  # the run is A1's own ratings
