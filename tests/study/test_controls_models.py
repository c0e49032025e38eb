"""The statistics of the notebook on models, on simulated answers for which the truth is known."""

import numpy as np
import pandas as pd
import pytest
from support import defined_in, mostly_slow

from mbtilib import metrics, stats
from mbtilib.study import claims, decoded
from mbtilib.study.claims import answers
from mbtilib.study.claims.models import _gaps

NOTEBOOK = defined_in("03-models.ipynb")
margins_at, lean_of = NOTEBOOK["margins_at"], NOTEBOOK["lean"]
SIZES = (136, 150)
TRUTH = np.repeat(["J", "P"], SIZES)


def simulated_cells(lean, unreadable=0, count=12):
    """Decoded cells of weak systems that favour P if `lean` is positive, with the true share and corrected F1."""
    rng = np.random.default_rng(0)
    rows = []
    for _ in range(count):
        said = np.where(rng.normal(size=286) + 0.4 * ((TRUTH == "P") - 0.5) + lean > 0, "P", "J")
        said[rng.choice(286, unreadable, replace=False)] = "?"
        accuracy, f1 = (round(100 * score(TRUTH, said), 2) for score in (metrics.accuracy, metrics.macro_f1))
        letters = [((said == x) & (x == TRUTH)).sum() / ((said == x).sum() + (x == TRUTH).sum()) for x in "JP"]
        true = {"share": (said[said != "?"] == "P").mean(), "corrected_f1": 100 * sum(letters)}
        rows.append({"trait": "J/P", "accuracy": accuracy, "macro_f1": f1, **true, **decoded.cell(accuracy, f1, SIZES)})
    return pd.DataFrame(rows)


@pytest.mark.parametrize("unreadable", [0, 1, 30])
@pytest.mark.parametrize("lean", mostly_slow([1.5, 0, -1.5]))
def test_the_truth_is_in_every_range_and_readable_answers_are_never_called_unreadable(lean, unreadable):
    cells = simulated_cells(lean, unreadable)
    for name in "share", "corrected_f1":
        assert cells[name].between(cells[f"{name}_min"] - 1e-9, cells[f"{name}_max"] + 1e-9).all()
    assert (cells["fewest_unreadable"] <= unreadable).all()
    flagged = (cells["matrices"] == 0).mean()
    assert flagged > 0.8 if unreadable else flagged == 0


def test_a_single_matrix_shows_a_lean_to_the_commoner_letter_and_misses_one_to_the_other():
    to_p, to_j = simulated_cells(1.5), simulated_cells(-1.5)
    assert (to_p["matrices"] == 1).mean() > 0.8 and (to_p["two_class_max"] > 0.85).all()
    assert (to_j["matrices"] == 2).all()


def test_a_bias_is_found_only_where_there_is_one_and_not_in_unreadable_answers():
    even, unreadable, biased = simulated_cells(0), simulated_cells(0, 5), simulated_cells(1.5)
    assert (even["accuracy"] - even["macro_f1"]).mean() < 1 < 15 < unreadable.eval("accuracy - macro_f1").mean()
    assert [list(_gaps(each))[-1].status for each in (even, unreadable, biased)] == ["differs", "differs", "consistent"]
    for cells in even, unreadable, simulated_cells(-1.5):
        assert answers._favour_p_as_reported(cells)[0] is not True


@pytest.mark.slow
def test_table_10_decoded(counted):
    found = decoded.table_10(counted.labels)
    assert found["matrices"].value_counts().to_dict() == {0: 33, 1: 10, 2: 52, 4: 1}
    assert list(found.groupby("method", sort=False)["fewest_unreadable"].sum()) == [88, 20, 67, 379]
    notes = {claim.id: claim.note for claim in claims.check("models", counted)}
    assert "3.2 points" in notes["hard/zero-shot"] and "only 0.7" in notes["hard/zero-shot"]
    letters = pd.Series([lean_of(cell)[:2] for _, cell in found.query("trait == 'J/P'").iterrows()]).value_counts()
    assert letters[("Certain", "P")] == 2 and letters[("If all answers were readable", "P")] == 7


@pytest.mark.parametrize("unreadable", [0, 3])
@pytest.mark.parametrize("lean", mostly_slow([1.5, 0, -1.5]))
def test_a_drawn_lean_is_no_stronger_than_the_true_one_and_names_its_letter(lean, unreadable):
    drawn = 0
    for _, cell in simulated_cells(lean, unreadable).iterrows():
        known, letter, least = lean_of(cell)
        if known == "Certain" or not unreadable:
            drawn += 1
            assert 0.5 <= least <= max(cell["share"], 1 - cell["share"]) + 1e-9
            assert letter in ("", "P" if cell["share"] > 0.5 else "J")
    assert drawn or unreadable


@pytest.mark.parametrize("rival", ["constant", "system"])
def test_a_system_that_is_no_better_exceeds_the_margin_in_one_sample_of_twenty(rival):
    rng = np.random.default_rng(0)
    truth = rng.random(286 * 400)

    def errors(prediction):
        return ((metrics.to_bins(prediction) - metrics.to_bins(truth)) ** 2).reshape(400, 286)

    def system():
        noise = rng.normal(0, truth.std(), len(truth))
        return errors(np.clip(0.5 + 0.45 * (truth - 0.5) + np.sqrt(1 - 0.45**2) * noise, 0, 1))

    own, other = system(), errors(np.full_like(truth, 0.5)) if rival == "constant" else system()
    gaps = np.sqrt(own.mean(axis=1)) - np.sqrt(other.mean(axis=1))
    score = np.sqrt(own.mean())
    assumed = {"users": 286, "between_systems": None if rival == "constant" else 0}
    margin = margins_at(truth[:10_000], pd.Series([score - 0.3, score + 0.6, score]), **assumed).iloc[-1]
    assert 0.02 < (abs(gaps - gaps.mean()) > margin).mean() < 0.09


def test_a_score_out_of_reach_takes_the_nearest_margin():
    found = margins_at(np.linspace(0, 1, 200), pd.Series([2.6, 9]), spread=0.5)
    assert found[0] == found[1] > 0


def test_shuffling_each_dimension_gives_about_the_margin_of_the_real_users(real):
    rng = np.random.default_rng(0)
    shuffled = real.corpus.soft.apply(rng.permutation)
    margins = [stats.resolution(each, across_traits=0.5)["margin"] for each in (real.corpus.soft, shuffled)]
    assert margins[0] == pytest.approx(margins[1], rel=0.1)
