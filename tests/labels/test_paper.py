import numpy as np
import pandas as pd
import pytest
from support import long

from mbtilib.core.paper_em import rank_transform
from mbtilib.labels.methods import paper_em
from mbtilib.labels.simulate import graded_ratings, ratings_table

pytestmark = pytest.mark.filterwarnings("ignore:.*method gives ranks")


def simulated(seed, raters=3, levels=4, items=200):
    rng = np.random.default_rng(seed)
    cuts = np.tile(np.linspace(-1.2, 1.2, levels - 1), (raters, 1))
    return graded_ratings(rng.normal(size=items), rng.uniform(1.5, 3, raters), cuts, rng)


def item_by_item(x):
    """The release's procedure for three raters and four levels, with plain products and no shared code."""
    start = np.median(x, axis=1).astype(int)
    counts = np.ones((3, 4, 4))
    for r in range(3):
        np.add.at(counts[r], (start, x[:, r]), 1)
    p = counts.sum(axis=(0, 2)) / counts.sum()
    rows = np.stack([np.average(counts[:, s], axis=1, weights=p[s]) for s in (slice(2), slice(2, 4))], axis=1)
    prior, previous = p[:2].sum(), (start < 2) * 1.0

    def posterior():
        a, b = (np.prod([rows[r, pole, x[:, r]] for r in range(3)], axis=0) for pole in (0, 1))
        return prior * a / (prior * a + (1 - prior) * b)

    while True:
        q = posterior()
        prior = (q > 0.5).mean()
        if np.abs(q - previous).max() < 0.1:
            break
        rows = np.array([[np.bincount(x[:, r], w, 4) / w.sum() for w in (q, 1 - q)] for r in range(3)])
        previous = q
    q, labels = posterior(), np.empty(len(x))
    for side, sign in (q >= 0.5, -1), (q < 0.5, 1):
        position = pd.Series(np.abs(q[side] - 0.5)).rank().to_numpy() - 0.5
        labels[side] = 0.5 + sign * position / position.max() / 2
    return labels


def test_rank_transform_by_hand():
    # First pole: 2 items stand at 1 and then 4 at 4, so 1/4 and 1. Second pole: at 0.5 and 1.5, so 1/3 and 1.
    labels = rank_transform(np.array([1.0, 3.0, -1.0, -2.0, 0.0]), np.array([2.0, 4.0, 1.0, 1.0, 9.0]))
    np.testing.assert_allclose(labels, [0.375, 0, 2 / 3, 1, 0.5])


@pytest.mark.parametrize("seed", range(8))
def test_equals_an_independent_implementation(seed):
    codes = simulated(seed)
    np.testing.assert_allclose(
        paper_em(ratings_table(codes, range(4))).table["soft_label"], item_by_item(codes), atol=1e-12
    )


def test_gives_all_released_labels(real):
    gaps = [
        paper_em(panel).table.set_index("item")["soft_label"] - real.corpus.soft[t]
        for t, panel in real.user_panels.items()
    ]
    assert pd.concat(gaps).count() == 1144 and pd.concat(gaps).abs().max() < 1e-12


@pytest.mark.parametrize(("raters", "levels"), [(2, 2), (3, 4), (4, 5), (6, 7)])
def test_mirroring_the_scale_mirrors_the_labels_and_row_order_is_nothing(raters, levels):
    codes = simulated(raters, raters, levels)
    table = ratings_table(codes, range(levels)).sample(frac=0.85, random_state=0)
    labels = paper_em(table).table.set_index("item")["soft_label"].sort_index()
    mirrored = paper_em(table.iloc[::-1], levels=range(levels)[::-1]).table.set_index("item")["soft_label"].sort_index()
    np.testing.assert_allclose(labels, 1 - mirrored, atol=1e-9)


def test_a_neutral_midpoint_lands_in_the_middle():
    table = paper_em(long("1 1 2", "2 2 1", "2 3 2", "3 3 3", "4 3 4", "4 4 5", "5 5 4")).table
    assert table["soft_label"][3] == 0.5 and list(table["hard_label"][2:5]) == ["low", "tie", "high"]


def test_an_early_stop_is_not_reported_as_convergence(counted):
    early, late = (paper_em(counted.panels["E/I"], tol=tol) for tol in (0.1, 1e-8))
    assert "converged" not in early.report and "converged" in late.report
    for fit in early, late:
        count = len(fit.history)
        assert f"{count} iterations" in fit.report and paper_em(fit.panel, max_iter=count, tol=0).table.equals(
            fit.table
        )
