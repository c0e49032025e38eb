import numpy as np
import pandas as pd
import pytest
from support import defined_in

from mbtilib import DataWarning, InputError, metrics
from mbtilib.core.metrics import SOFT_METRICS
from mbtilib.llm.results import model_and_method
from mbtilib.sources.corpus import read_corpus
from mbtilib.sources.predictions import read_predictions
from mbtilib.study import claims, models
from mbtilib.study.answer_distribution import pole_bias, score_distribution
from mbtilib.study.baseline_and_ceiling import majority_scores, noise_ceiling, noise_ceilings
from mbtilib.typeset.cells import as_cells

polarisation = defined_in("03-models.ipynb")["polarisation"]


def test_baseline_of_the_release(counted):
    found = counted.constant.groupby(["bins", "metric"])["value"].agg(lambda values: list(values.round(3)))
    assert found["release", "s_rmse"] == [2.663, 2.696, 2.818, 3.042]
    assert found["release", "s_mae"] == [2.287, 2.308, 2.430, 2.587]
    assert found["nine", "s_rmse"] == [2.657, 2.648, 2.710, 2.788]


CORPUS = read_corpus(pd.DataFrame({"id": ["a", "b"], "text": "words", "E/I": [0.0, 1.0]}))


def predictions(rows, system="m zero-shot"):
    table = pd.DataFrame(rows, columns=["item", "repeat", "prediction", "status"])
    return read_predictions(table.assign(system=system, trait="E/I"))


def test_rounds_give_a_mean_and_population_sd_and_unreadable_is_half():
    rows = [("a", 1, 0, "ok"), ("b", 1, 1, "ok"), ("a", 2, None, "unreadable"), ("b", 2, 0.5, "ok")]
    scores = models.paper_scores(predictions(rows), CORPUS, unanswered="release").set_index("metric")
    assert list(scores.loc["s_mae", ["model", "method", "value", "sd"]]) == ["m", "zero-shot", 2.25, 2.25]


def test_a_failed_request_of_a_users_run_is_the_worst_answer_and_sets_the_run_apart():
    scores = models.paper_scores(predictions([("a", 1, 0, "ok"), ("b", 1, None, "failed")]), CORPUS)
    assert list(scores.set_index("metric").loc["mae", ["value", "read"]]) == [0.5, 0.5]
    assert set(models.with_origin(scores, "run", 2, with_read=True)["origin"]) == {"run, 50% read, n = 2 †"}


def test_a_trained_system_is_marked_and_counts_the_users_of_all_its_partitions():
    table = pd.DataFrame({"item": ["a", "b"], "split": [1, 2], "trait": "E/I", "prediction": 0.4})
    scores = models.paper_scores(read_predictions(table), CORPUS)
    assert set(models.with_origin(scores, "run", 2)["origin"]) == {"run, trained, n = 2 †"}


def test_a_user_with_several_answers_counts_once_in_a_share():
    once = predictions([("a", 1, 1, "ok"), ("b", 1, 0, "ok")])
    again = predictions([("a", 1, 1, "ok"), ("a", 2, 1, "ok"), ("a", 3, 1, "ok"), ("b", 1, 0, "ok")])
    for summary in pole_bias, score_distribution:
        pd.testing.assert_frame_equal(summary(again), summary(once))
    torn = predictions([("a", 1, 1, "ok"), ("a", 2, 0, "ok"), ("b", 1, 0, "ok")])
    assert list(pole_bias(torn).loc[0, ["second", "sided"]]) == [0.5, 2]


def test_unreadable_hard_answer_is_a_class():
    table = predictions([("a", 1, "E", "ok"), ("b", 1, None, "unreadable")])
    scores = models.paper_scores(table, CORPUS, unanswered="release")
    assert list(scores["value"]) == pytest.approx([50, 100 / 3])


def test_with_no_answer_read_the_papers_rule_still_scores_but_a_users_run_gets_none(real):
    mute = predictions([("a", 1, None, "unreadable"), ("b", 1, None, "unreadable")])
    scores = models.paper_scores(mute, CORPUS, unanswered="release").set_index("metric")
    assert list(scores.loc["s_mae", ["value", "read"]]) == [4.5, 0]  # bins 0 and 9, against 4
    with pytest.raises(InputError, match="No answer of m zero-shot could be read"):
        real.scores([mute.assign(item=["1", "2"])])


def test_unknown_ids_are_named():
    with pytest.raises(InputError, match="zz"):
        models.paper_scores(predictions([("zz", 1, 0, "ok")]), CORPUS)


def test_distribution_and_bias_by_hand():
    table = predictions([(n, 1, value, "ok") for n, value in enumerate([0, 0.5, 0.75, 0.78])] + [(9, 1, None, "empty")])
    spread = score_distribution(table)
    assert list(spread.sort_values("score")["answers"]) == [1, 0, 0, 0, 1, 0, 2, 0, 0]
    assert list(polarisation(spread).loc[0, ["outer", "five"]]) == [0.25, 0.25]
    assert list(pole_bias(table).loc[0, ["second", "sided", "neither"]]) == [2, 3, 2]


def scored(corpus, table, counted, metric):
    scores = models.paper_scores(read_predictions(table), corpus).assign(origin="your run")
    return models.beat_constant(scores, counted.constant.query("bins == 'release'"), metric)["better"].tolist()


@pytest.mark.filterwarnings("ignore::mbtilib.errors.DataWarning")
@pytest.mark.parametrize("metric", SOFT_METRICS)
def test_the_mean_label_never_beats_the_constant_on_any_users_and_the_truth_does(counted, metric):
    soft = counted.labels.assign(item=counted.labels.groupby("trait").cumcount())
    corpus = read_corpus(soft.pivot(index="item", columns="trait", values="soft_label").reset_index().assign(text="x"))
    table = soft[["item", "trait"]].assign(prediction=soft.groupby("trait")["soft_label"].transform("mean"))
    easy = table[soft["soft_label"].between(0.3, 0.7)]
    assert scored(corpus, table, counted, metric) == scored(corpus, easy, counted, metric) == [0] * 5
    assert scored(corpus, table.assign(prediction=soft["soft_label"]), counted, metric) == [1] * 5


def test_a_reported_score_that_the_constant_rounds_to_does_not_beat_it():
    scores = pd.DataFrame({"model": list("abc"), "value": [2.65, 2.66, 2.67]})
    about = {"trait": ["E/I"], "metric": "s_rmse"}
    scores = scores.assign(method="m", origin="as reported", trait="E/I", metric="s_rmse")
    for constant in 2.656, 2.664:
        assert list(models.beat_constant(scores, pd.DataFrame({**about, "value": constant}))["better"]) == [1, 1]


def test_the_layouts_of_the_paper(counted):
    cells = models.table_cells(counted.scores(), ["s_rmse", "s_mae"], counted.constant.query("bins == 'release'"))
    systems = models.side_by_side(cells.drop(columns=["sd", "emphasis"])).iloc[1:]  # the baseline comes first
    assert systems.shape == (24, 12)
    columns = [("", "model"), ("", "method"), ("E/I", "s_rmse"), ("E/I", "s_mae")]
    assert list(systems.iloc[0][columns]) == ["gpt-4o-mini", "zero-shot", 2.78, 2.17]
    majority = majority_scores(counted.labels).set_index(["trait", "metric"])["value"]
    assert list(majority["E/I"]) == pytest.approx([100 * 160 / 286, 100 * 160 / (160 + 286)])


@pytest.mark.parametrize("values", [[1, 1.5, 2, 2, 2.5], [-3, 0, 0.5, 0.5], np.random.default_rng(0).normal(50, 9, 99)])
def test_a_trait_with_its_own_scale_loses_no_answer_and_gets_no_pole(values):
    table = read_predictions(pd.DataFrame({"item": range(len(values)), "trait": "openness", "prediction": values}))
    spread = score_distribution(table)
    assert spread["answers"].sum() == len(values) and spread["share"].sum() == pytest.approx(1)
    assert spread["score"] @ spread["share"] == pytest.approx(np.mean(values), rel=0.01)
    with pytest.warns(DataWarning, match="openness"):
        assert pole_bias(table).empty and polarisation(spread).empty


def test_only_a_prompting_method_is_taken_off_a_name():
    names = pd.Series(["gpt 4 few-shot (hard)", "my best model", "psycot", "m logprob+calibrated"])
    assert model_and_method(names).to_numpy().tolist() == [
        ["gpt 4", "few-shot"],
        ["my best model", "other"],
        ["psycot", "other"],
        ["m", "logprob+calibrated"],
    ]


def test_the_majority_by_hand():
    labels = pd.DataFrame({"trait": "E/I", "hard_label": list("EEEI")})
    assert list(majority_scores(labels)["value"].round(1)) == [75.0, 42.9]


def test_one_binnings_ceiling_is_the_same_alone_as_with_the_others(counted):
    fit = counted.fits["E/I"]
    together = noise_ceilings(fit, metrics.BINNINGS).set_index("bins")
    assert round(together.loc["release"].set_index("metric").loc["s_rmse", "value"], 1) == 1.4
    pd.testing.assert_frame_equal(noise_ceiling(fit, "ten"), together.loc["ten"].reset_index(drop=True))


def test_the_baseline_heads_the_printed_table_and_one_system_beats_it(counted):
    scores, constant = counted.scores(), counted.constant.query("bins == 'release'")
    shown = as_cells(models.side_by_side(models.table_cells(scores, ["s_rmse"], constant)), 2)
    assert [cell.text for cell in shown["E/I", "S-RMSE"][:2]] == ["2.66", "2.78"]
    assert list(models.beat_constant(scores, constant).set_index("trait").loc["mean", ["better", "systems"]]) == [1, 24]


def test_distribution_and_bias_of_a_table_that_was_not_read_from_a_file():
    def answers(*values):
        return pd.DataFrame({"system": "a", "trait": "E/I", "prediction": values, "status": "ok", "labels": "soft"})

    assert list(score_distribution(answers(0, 0.5, 0.5))["answers"]) == [1, 0, 0, 0, 2, 0, 0, 0, 0]
    spread = score_distribution(answers(0, 0.5, 0.5, 0.75))
    assert polarisation(spread).iloc[0].to_dict() == {"system": "a", "outer": 0.25, "five": 0.5}
    assert list(pole_bias(answers(0, 0.5, 0.75, 1)).loc[0, ["second", "sided", "neither"]]) == [2, 3, 1]


def test_the_means_by_method_by_hand():
    rows = [("a", "x", "E/I", 1), ("a", "x", "T/F", 3), ("a", "y", "E/I", 5), ("a", "y", "T/F", 6)]
    scores = pd.DataFrame(rows, columns=["model", "method", "trait", "value"]).assign(metric="s_mae")
    assert models.by_method(scores, "s_mae").to_dict("index") == {"a": {"x": 2, "y": 5.5}}


@pytest.mark.slow
def test_cells_are_found_by_the_printed_names_and_claims_lead_to_their_own_evidence(counted):
    checked, evidence = claims.with_evidence("models", counted)
    found = {claim.id for claim in checked if claim.source == "Table 5" and "S-RMSE" in claim.claim}
    assert found == {claim.id for claim in checked if claim.source == "Table 5" and "/s_rmse" in claim.id}
    assert len(found) > 96
    of = {name: each for each in evidence for name in each.claims}
    assert of["scale"].claims == ["scale"] and not of["scale"].exhibit
    assert of["rq2/s-mae"].claims == ["rq2/s-mae"]
    assert of["rq2/s-mae"].table.set_index("model").loc["all", "zero-shot"] == pytest.approx(2.415, abs=5e-4)
