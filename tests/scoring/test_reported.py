"""The paper's systems on a leaderboard. The simulated corpus stands in for MbtiBench, so that no download is needed."""

from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import mbtilib
from mbtilib import InputError, datasets, plots
from mbtilib.sources import bundled

OTHER = mbtilib.read_corpus(bundled.EXAMPLE)
CORPUS = replace(OTHER, standard_splits=bundled.STANDARD_SPLITS)
SPLITS = pd.DataFrame({"split": 1, "item": CORPUS.users.index[:30]})
MINE = datasets.labels(simulated=True)[["item", "trait"]].assign(system="mine", prediction=np.linspace(0.3, 0.7, 480))


def scores(predictions=MINE, corpus=CORPUS, **options):
    return mbtilib.score(predictions, corpus, splits=SPLITS, **options)


@pytest.fixture(scope="module")
def mine():
    return scores()


def test_the_papers_systems_are_ranked_with_their_printed_means(mine):
    board = mine.leaderboard(reported=True)
    theirs = board[board["reported"]].set_index("system")
    printed = datasets.reported("table-5").query("metric == 's_rmse'").groupby(["model", "method"])["value"].mean()
    assert list(theirs["value"]) == pytest.approx(sorted(printed)) and theirs.index[0] == "gpt-4o-mini zero-shot"
    assert not theirs["trained"].any() and theirs["low"].isna().all()
    assert board["value"].is_monotonic_increasing and board["rank"].notna().all()
    own = mine.leaderboard().drop(columns="rank")
    pd.testing.assert_frame_equal(board[~board["reported"]][own.columns].reset_index(drop=True), own)


def test_accuracy_is_a_share_and_only_the_scored_traits_count():
    board = scores(MINE.query("trait == 'E/I'")).leaderboard("pole_accuracy", reported=True).set_index("system")
    assert board["value"]["gpt-4o-mini zero-shot (hard)"] == pytest.approx(0.6469) and "S/N" not in board


def test_a_run_on_some_users_has_no_rank_and_keeps_a_name_that_the_paper_uses():
    board = scores(MINE[:160].assign(system="gpt-4o few-shot")).leaderboard(reported=True)
    assert list(board.iloc[-1][["system", "reported", "users"]]) == ["gpt-4o few-shot", False, 40]
    assert list(board["rank"].isna()) == [False] * 24 + [True]


@pytest.mark.parametrize(
    ("options", "metric", "message"),
    [
        ({"corpus": OTHER}, None, "corpus"),
        ({"bins": "ten"}, None, "bins"),
        ({"by": "source"}, None, "by source"),
        ({}, "pearson_r", "does not print"),
        ({}, "accuracy", "pole_accuracy"),
    ],
)
def test_numbers_that_are_not_comparable_are_refused(options, metric, message):
    with pytest.raises(InputError, match=message):
        scores(MINE.query("trait == 'E/I'"), **options).leaderboard(metric, reported=True)


@pytest.mark.filterwarnings("error::mbtilib.DataWarning")
def test_the_plot_draws_the_papers_systems_apart_and_keeps_the_constant(mine):
    board = mine.leaderboard(reported=True)
    lines = {line.get_label(): line.get_xdata() for line in plots.leaderboard(board).lines}
    plt.close("all")
    assert sorted(map(len, lines.values())) == [1, 2, 24]
    assert lines["The constant"][0] == board["constant"].max()
    assert "Reported" in mbtilib.to_latex(board)
