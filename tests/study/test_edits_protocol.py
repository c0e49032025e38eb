"""What the notebook on the protocol says after a reader has edited it, with no release at hand."""

import numpy as np
import pandas as pd
import pytest
from editing import run_edited, said

import mbtilib
from mbtilib.display import SIMULATED

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:Going on without the release")]


def test_the_sentences_follow_the_users_the_system_the_metric_and_the_level(tmp_path, counted):
    executed = run_edited(
        tmp_path,
        "05-protocol.ipynb",
        ('# users = users[users["source"]', 'users = users[users["source"]'),
        ('# users = users.drop(columns=["S/N", "J/P"])', 'users = users.drop(columns=["S/N", "T/F", "J/P"])'),
        ('chosen = trained["system"].iloc[-1]', 'chosen = "style"'),
        ('metric = "s_rmse"', 'metric = "mae"'),
        ("level = 0.05", "level = 0.5"),
        ("nearest = 4", "nearest = 1"),
    )
    text = said(*executed.cells)
    whole = counted.corpus
    kept = whole.sources == whole.sources.iloc[0]
    users = whole.users.loc[kept, ["source", "posts"]].join(whole.soft["E/I"]).reset_index()
    assert f"holds {kept.sum()} users, with labels on E/I." in text and "T/F" not in text

    parts = mbtilib.split(users)
    trained = mbtilib.baseline(users, splits=parts)
    style = trained.query("system == 'style'")
    errors = (style["prediction"] - style["item"].map(whole.soft["E/I"])).abs()
    assert f"(Style) has a mean error (MAE) of {errors.groupby(style['split']).mean().mean():.3f}" in text
    assert "model (Stack" not in text and "error (S-RMSE)" not in text

    labels = users["E/I"].to_numpy()
    by_partition = []
    for _, part in parts.groupby("split"):
        is_test = users["id"].isin(part.query("part == 'test'")["item"]).to_numpy()
        known = np.flatnonzero(~is_test)
        copied = [labels[known[abs(known - row).argmin()]] for row in np.flatnonzero(is_test)]
        by_partition.append(abs(copied - labels[is_test]).mean())
    assert f"the 1 nearest training users in the file, has an error (MAE) of {np.mean(by_partition):.2f}" in text

    tests = mbtilib.compare(trained, users, splits=parts, against="constant").query("test == 'paired squared error'")
    assert f"we made {len(tests)} such tests" in text
    assert f"{(tests['p_value'] < 0.5).sum()} of them have p < 0.5." in text

    assert text.count("Skipped") == 3  # the language models, another source, and self-report
    prose = " ".join(cell.source for cell in executed.cells if cell.cell_type == "markdown")
    assert "overrul" not in prose and "shifts" not in prose
    unmarked = [words for words in map(said, executed.cells) if words and SIMULATED not in words]
    assert len(unmarked) == 5  # those three, the missing release, and the reruns, which use no corpus
    assert set(pd.read_csv(tmp_path / "results/tables/leaderboard.csv")["data"]) == {"simulated"}
    assert pd.read_csv(tmp_path / "results/observations.csv").empty


def test_a_run_is_never_scored_against_the_simulated_example(tmp_path):
    mine = tmp_path / "mine.csv"
    mine.write_text("item,trait,prediction\n0,E/I,0.5\n")
    with pytest.raises(mbtilib.InputError, match="needs the release"):
        run_edited(tmp_path, "05-protocol.ipynb", parameters={"runs": str(mine)})
