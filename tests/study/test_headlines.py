"""The study's headline numbers. They are typed here, so refreshing the committed results cannot move them unseen."""

import pandas as pd
import pytest

pytestmark = pytest.mark.slow


def test_a_full_run_gives_the_headline_numbers(study_results):
    def table(name, *index):
        return pd.read_csv(study_results / f"{name}.csv", index_col=list(index))

    assert table("claims", "id").loc["algorithm-1", "status"] == "reproduced"
    assert table("tables/gate", "trait")["kappa"].round(3).tolist() == [0.478, 0.469, 0.552, 0.462]

    constant = table("tables/baseline", "metric", "bins").loc["s_rmse", "release"]
    assert constant.round(2).tolist() == [2.66, 2.70, 2.82, 3.04]

    systems = table("figures/first-result", "model", "method")
    assert len(systems) == 24
    assert systems.query("s_rmse < constant").index.tolist() == [("gpt-4o-mini", "zero-shot")]

    gain = table("tables/stress-paired", "comparison").loc["soft - none"]
    assert [round(gain[name], 1) for name in ("estimate", "low", "high")] == [1.9, -3.1, 6.8]

    board = table("tables/leaderboard", "system")["value"]
    assert board[["id-neighbours", "stack+traits", "constant"]].round(3).tolist() == [2.271, 2.627, 2.805]
