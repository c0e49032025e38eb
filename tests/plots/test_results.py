"""A plot takes the result that it shows."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import mbtilib
from mbtilib import InputError, datasets, plots

RATINGS = datasets.ratings(simulated=True)
FITS = {trait: mbtilib.paper_em(RATINGS, trait=trait) for trait in ("E/I", "T/F")}
FIT = FITS["E/I"]


@pytest.fixture(autouse=True)
def close():
    yield
    plt.close("all")


def heights(ax):
    return [bar.get_height() for bar in ax.patches]


def test_histograms_count_labels_and_set_named_methods_side_by_side():
    labels = pd.DataFrame({"item": list("abcde"), "trait": "calm", "soft_label": [0, 0.1, 1 - 0.8, 0.6, 1]})
    assert heights(plots.histograms(labels)[0]) == [0.4, 0.2, 0, 0.2, 0.2]
    (ax,) = plots.histograms({"mine": labels, "flat": labels.assign(soft_label=0.5)})
    assert heights(ax)[5:] == [0, 0, 1, 0, 0] and ax.get_legend_handles_labels()[1] == ["mine", "flat"]
    assert len(plots.histograms(mbtilib.softlabels(RATINGS))) == 4
    assert [sum(heights(ax)) for ax in plots.histograms(FITS)] == pytest.approx([1, 1])


def test_the_plots_of_a_fit():
    assert sum(heights(plots.mapping(FIT)[1])) == 120 and len(plots.cases(FIT)) == 3
    for ax, fit in zip(plots.confusion(FITS), FITS.values(), strict=True):
        assert np.asarray(ax.collections[0].get_array()) == pytest.approx(fit.confusion.to_numpy())
    (ax,) = plots.convergence(FIT)
    converged = mbtilib.paper_em(RATINGS, trait="E/I", tol=1e-8).table["soft_label"]
    assert set(map(tuple, ax.collections[0].get_offsets())) == set(zip(FIT.table["soft_label"], converged, strict=True))
    assert [ax.get_title() for ax in plots.inversions(list(FITS.values()))] == list(FITS)


def test_the_plots_of_an_agreement_leave_out_other_statistics():
    agreed = mbtilib.agreement(RATINGS, resamples=20)
    kappas = agreed.coefficients.query("statistic == 'fleiss kappa'")["estimate"]
    assert sorted(x for line in plots.kappa(agreed).lines[1:] for x in line.get_xdata()) == sorted(kappas)
    drawn = [line.get_xdata()[0] for ax in plots.rater_accuracy(agreed) for line in ax.lines[:-1]]
    assert drawn == list(agreed.raters["accuracy"])


def test_scores_are_drawn_in_the_metric_that_is_asked_for():
    corpus = pd.DataFrame({"item": list("abcd"), "E/I": [0, 0.2, 0.8, 1]})
    scores = mbtilib.score(corpus.assign(**{"E/I": [0.1, 0.1, 0.7, 0.9]}), corpus)
    ax = plots.leaderboard(scores, metric="mae")
    assert list(ax.lines[-1].get_xdata()) == pytest.approx([0.1]) and "MAE" in ax.get_xlabel()


def test_an_audit_and_all_the_features():
    corpus = datasets.users(simulated=True).merge(datasets.labels(simulated=True).query("trait == 'E/I'"))
    audit = mbtilib.audit(corpus)
    assert list(plots.audit(audit).lines[-1].get_xdata()) == list(audit.totals["share"])
    features = mbtilib.features(corpus, most=20)
    (ax,) = plots.features(features)
    drawn = [x for line in ax.lines[1:] for x in line.get_xdata()]
    assert len(drawn) < 20 and features["r"].iloc[0] in drawn


def test_a_result_that_a_plot_cannot_show_is_refused_with_the_reason():
    two_raters = mbtilib.agreement(RATINGS.query("rater != 'R1'"), resamples=20)
    for plot, given, message in [
        (plots.mapping, FIT.table, "Give it a fit"),
        (plots.mapping, FITS, "one fit"),
        (plots.confusion, [FIT, FIT], "share one"),
        (plots.confusion, mbtilib.graded_response(RATINGS, trait="E/I"), "no classes"),
        (plots.convergence, mbtilib.dawid_skene(RATINGS, trait="E/I"), "paper_em"),
        (plots.histograms, FIT.table.drop(columns="soft_label"), "no soft label"),
        (plots.histograms, [FIT.table, FIT.table], "several labels"),
        (plots.rater_accuracy, two_raters, "no accuracy"),
        (plots.kappa, FIT, "this is a Fit"),
    ]:
        with pytest.raises(InputError, match=message):
            plot(given)
    assert not plt.get_fignums()
