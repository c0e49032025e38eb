import warnings
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as reference
from support import mostly_slow

from mbtilib import InputError, metrics
from mbtilib.core.metrics import auc, mean_f1


@pytest.mark.parametrize(
    ("bins", "expected"), [("release", [0, 0, 1, 4, 8, 9]), ("nine", [0, 0, 1, 4, 8, 8]), ("ten", [0, 1, 1, 5, 9, 9])]
)
def test_bins_by_hand(bins, expected):
    assert list(metrics.to_bins([0, 0.11, 1 / 9, 0.5, 0.99, 1], bins)) == expected


@pytest.mark.parametrize("seed", range(5))
def test_metrics_equal_scikit_learn_and_are_plain_floats(seed):
    rng = np.random.default_rng(seed)
    a, b = rng.random((2, 50))
    truth, said = rng.choice(["E", "I"], 8), rng.choice(["?", "E", "I"], 8, p=[0.1, 0.45, 0.45])
    answers = pd.Series(said).replace("?", None)
    for ours, theirs in [
        (metrics.rmse(a, b), reference.root_mean_squared_error(a, b)),
        (metrics.mae(list(a), pd.Series(b)), reference.mean_absolute_error(a, b)),
        (metrics.s_rmse(a, b), reference.root_mean_squared_error(9 * a // 1, 9 * b // 1)),
        (metrics.s_mae(a, b, bins="ten"), reference.mean_absolute_error(10 * a // 1, 10 * b // 1)),
        (metrics.accuracy(truth, answers), reference.accuracy_score(truth, said)),
        (metrics.macro_f1(truth, answers), reference.f1_score(truth, said, average="macro")),
        (metrics.macro_f1(a > 0.5, (b > 0.5) * 1.0), reference.f1_score(a > 0.5, b > 0.5, average="macro")),
    ]:
        assert type(ours) is float and ours == pytest.approx(theirs)


def test_weighted_f1_is_that_of_the_repeated_entries():
    rng = np.random.default_rng(0)
    truth, said, weights = rng.integers(2, size=9), rng.integers(-1, 2, size=9), rng.integers(3, size=(20, 9))
    expected = [reference.f1_score(truth.repeat(w), said.repeat(w), average="macro") for w in weights]
    np.testing.assert_allclose(mean_f1(truth, said, weights * 1.0), expected)


def test_the_constant_gives_the_baseline_of_table_5(counted):
    labels = counted.labels.groupby("trait", sort=False)["soft_label"]
    found = [round(metrics.s_rmse(soft, metrics.constant(soft)), 3) for _, soft in labels]
    assert found == [2.663, 2.696, 2.818, 3.042]
    assert (metrics.majority(list("IEEI")), metrics.majority([1, 1, 0])) == ("E", 1)


@pytest.mark.parametrize(
    ("metric", "truth", "prediction", "cause"),
    [
        (metrics.s_rmse, [0.1, 0.9], [2, 7], "from 1 to 9"),
        (metrics.s_mae, [0.1, 0.9], [0.5, np.nan], "missing"),
        (metrics.rmse, [0.1, 0.9], [0.5], "shapes"),
        (metrics.rmse, [0.1, 0.9], [[0.1], [0.9]], "shapes"),
        (metrics.mae, [], [], "nothing to score"),
        (metrics.mae, ["E"], ["I"], "numbers"),
        (metrics.accuracy, ["E", "I"], [0, 1], "mix text and numbers"),
        (metrics.accuracy, ["E", "I"], ["e", "i"], "letter case"),
        (metrics.accuracy, ["E", "I"], {"E", "I"}, "no positions"),
        (metrics.macro_f1, [0.2, 0.7], [0, 1], "Cut soft labels"),
        (metrics.accuracy, ["E", None], ["E", "I"], "true labels are missing"),
    ],
)
def test_what_would_give_a_wrong_number_is_refused(metric, truth, prediction, cause):
    with pytest.raises(InputError, match=cause):
        metric(truth, prediction)


def simulated_run(rng, sizes, unreadable):
    truth = np.repeat(["a", "b"], sizes)
    said = np.where(
        rng.random(len(truth)) < rng.random(), truth, rng.choice(["a", "b"], len(truth), p=rng.dirichlet([1, 1]))
    )
    said[rng.choice(len(truth), unreadable, replace=False)] = "?"
    scores = reference.accuracy_score(truth, said), reference.f1_score(truth, said, average="macro")
    return reference.confusion_matrix(truth, said, labels=["a", "b", "?"])[:2].ravel(), scores


CELLS = ["first_right", "first_wrong", "first_unreadable", "second_wrong", "second_right", "second_unreadable"]


@pytest.mark.parametrize("unreadable", [0, 1, 7, 30])
@pytest.mark.parametrize("decimals", mostly_slow([2, 4]))
def test_the_true_matrix_is_always_among_those_listed(unreadable, decimals):
    rng = np.random.default_rng(unreadable)
    for _ in range(10):
        sizes = rng.integers(20, 170, 2)
        true, scores = simulated_run(rng, sizes, unreadable)
        found = metrics.confusion_matrices(*np.round(scores, decimals), sizes, decimals=decimals)
        assert (found[CELLS] == true).all(axis=1).sum() == 1


def test_the_listed_matrices_are_exactly_those_that_fit():
    """Against every way to answer three users of one class and two of the other."""
    truth = list("aaabb")
    by_scores = {}
    for said in product(["a", "b", None], repeat=5):
        pairs = list(zip(truth, said, strict=True))
        matrix = tuple(pairs.count(cell) for cell in product("ab", ["a", "b", None]))
        scores = round(metrics.accuracy(truth, said), 6), round(metrics.macro_f1(truth, said), 6)
        by_scores.setdefault(scores, set()).add(matrix)
    for scores, matrices in by_scores.items():
        assert set(map(tuple, metrics.confusion_matrices(*scores, (3, 2), decimals=6)[CELLS].to_numpy())) == matrices


def test_one_unreadable_answer_costs_a_third_which_the_correction_gives_back():
    (row,) = metrics.confusion_matrices(0.75, 0.5556, (2, 2)).query("first_right == 2").itertuples()
    assert (row.unreadable, row.share_second, row.corrected_f1) == pytest.approx((1, 1 / 3, (1 + 2 / 3) / 2))
    assert metrics.confusion_matrices(0.75, 0.5556, (2, 2), unreadable=False).empty


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((64.69, 64.02, (160, 126)), "shares"),
        ((0.5, 0.5, (160, 126, 3)), "two classes"),
        ((0.5, 0.5, (0.6, 0.4)), "two classes"),
        ((0.5, 0.5, (20_000, 1)), "20,000"),
        ((0.5, 0.4, (9000, 9000)), "unreadable=False"),
    ],
)
def test_scores_that_cannot_be_decoded_are_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        metrics.confusion_matrices(*arguments)


@pytest.mark.parametrize("metric", [metrics.accuracy, metrics.macro_f1])
def test_predictions_in_other_words_than_the_truth_are_refused(metric):
    for prediction in ["Extravert", "Introvert"], ["E+", None], "EI":
        with pytest.raises(InputError, match="No prediction is one of the true classes"):
            metric(["E", "I"], prediction)
    with warnings.catch_warnings(action="error"):
        assert metric(["E", "I"], ["I", "E"]) == metric(["E", "E"], "I") == metric(["E", "I"], [None, None]) == 0


@pytest.mark.parametrize("levels", [1, 2, 7, 1000])
def test_weighted_auc_equals_scikit_learn_however_many_predictions_tie(levels):
    rng = np.random.default_rng(levels)
    predicted = rng.integers(levels, size=200) / levels
    high = rng.uniform(size=200) < 0.2 + 0.6 * predicted
    weights = rng.uniform(0, 3, (5, 200))
    expected = [reference.roc_auc_score(high, predicted, sample_weight=row) for row in weights]
    assert auc(high, predicted, weights) == pytest.approx(expected, abs=1e-12)
