import warnings

import numpy as np
import pandas as pd
import pytest
from command import cli
from scipy import stats
from sklearn import metrics
from support import big_five, mostly_slow, predictions

import mbtilib
from mbtilib import DataWarning, InputError, caller
from mbtilib.scoring.measure import measure

pytestmark = pytest.mark.usefixtures("split_once")
CORPUS = big_five(80)
TRUTH = CORPUS["openness"].to_numpy()
GUESS = (TRUTH + np.random.default_rng(1).normal(0, 1, 80)).clip(TRUTH.min(), TRUTH.max())
GOOD = predictions(CORPUS, "openness", GUESS)
SPLITS = mbtilib.split(CORPUS)
PARTED = SPLITS.query("part == 'test'").merge(GOOD).drop(columns="part")


def rows(scores, split="all"):
    return scores.table[scores.table["split"] == split].set_index(["view", "metric"])


def test_by_hand():
    corpus = pd.DataFrame({"id": list("abcd"), "text": "x", "E/I": [0.0, 0.4, 0.6, 1.0]})  # mean 0.5, SD √0.13
    found = rows(mbtilib.score(predictions(corpus, "E/I", [0.1, 0.6, 0.6, 0.7]), corpus))
    expected = {
        ("two_class", "accuracy"): 3 / 4,
        ("two_class", "precision_high"): 2 / 3,
        ("two_class", "recall_low"): 1 / 2,
        ("three_class", "recall_low"): 1,
        ("three_class", "recall_high"): 0,
        ("regression", "z_mae"): 0.15 / 0.13**0.5,
        ("paper", "rmse"): 0.035**0.5,
        ("paper", "s_mae"): (0 + 2 + 0 + 3) / 4,
    }
    assert list(found["value"][list(expected)]) == pytest.approx(list(expected.values()))
    assert np.isnan(found["value"]["three_class", "precision_high"]) and found["constant"][
        "regression", "z_rmse"
    ] == pytest.approx(1)


def test_every_view_of_every_partition_equals_scikit_learn():
    scores, errors = mbtilib.score(GOOD, CORPUS), []
    for split, part in SPLITS.groupby("split"):
        test, found = (part["part"] == "test").to_numpy(), rows(scores, str(split))
        true, said = (stats.zmap(values, TRUTH)[test] for values in (TRUTH, GUESS))
        for view, cuts, names in (
            ("two_class", [0], ["low", "high"]),
            ("three_class", [-1, 1], ["low", "medium", "high"]),
        ):
            classes = np.digitize(true, cuts), np.digitize(said, cuts)
            precision, recall, *_ = metrics.precision_recall_fscore_support(*classes, zero_division=np.nan)
            ours = found["value"][view][
                ["accuracy", *(f"{m}_{name}" for m in ("precision", "recall") for name in names)]
            ]
            assert list(ours) == pytest.approx([metrics.accuracy_score(*classes), *precision, *recall], nan_ok=True)
        errors.append(metrics.root_mean_squared_error(true, said))
        assert list(found["value"]["regression"]) == pytest.approx(
            [errors[-1], metrics.mean_absolute_error(true, said)]
        )
        assert found["constant"]["regression", "z_mae"] == pytest.approx(
            np.abs(TRUTH[test] - TRUTH[~test].mean()).mean() / TRUTH.std()
        )
    mean = rows(scores, "mean").loc["regression", "z_rmse"]
    assert (mean["value"], mean["sd"]) == pytest.approx((np.mean(errors), np.std(errors, ddof=1)))
    assert list(rows(mbtilib.score(PARTED, CORPUS), "mean")["value"]) == pytest.approx(
        list(rows(scores, "mean")["value"])
    )


def test_interval_agrees_with_scipy_and_does_not_shrink_with_repeats_or_partitions():
    theirs = stats.bootstrap(
        [np.abs(GUESS - TRUTH) / TRUTH.std()], np.mean, method="percentile", rng=0
    ).confidence_interval
    for table, split in (GOOD, "all"), (pd.concat(GOOD.assign(repeat=n) for n in (1, 2, 3)), "all"), (PARTED, "mean"):
        found = rows(mbtilib.score(table, CORPUS), split).loc["regression", "z_mae"]
        assert (found["low"], found["high"]) == pytest.approx(theirs, abs=0.025)


def test_the_mean_label_gives_the_baseline_of_table_5(real):
    table = real.corpus.soft.assign(**real.corpus.soft.mean()).reset_index()
    found = mbtilib.score(table, real.corpus).summary.query("metric == 's_rmse'")
    assert list(found["value"].round(3)) == list(found["constant"].round(3)) == [2.663, 2.696, 2.818, 3.042, 2.804]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (pd.concat([GOOD, GOOD.iloc[[7]]]), {}, "duplicate predictions for 007"),
        (GOOD.replace({"item": {"007": "7"}}), {}, "unknown ids .*: 7"),
        (GOOD.assign(item=GOOD["item"] + ".0"), {}, "saved them as decimals"),
        (GOOD.assign(trait="opennes"), {}, "Did you mean 'openness'"),
        (GOOD.assign(prediction=GUESS / 5), {}, "out of range"),
        (GOOD.assign(prediction=[6, *GUESS[1:]]), {"scale": "1,5"}, "out of range, 1 to 5 .ids 000"),
        (GOOD.assign(prediction=[6] * 9 + [*GUESS[9:]]), {}, "9 predictions are out of range.*`scale`"),
        (GOOD.assign(prediction=[-99, *GUESS[1:]]), {}, "-99 lies far"),
        (GOOD.assign(prediction=[-1, *GUESS[1:]]), {}, "-1 lies far"),
        (GOOD.assign(trained="perhaps"), {}, "`trained` must be yes or no"),
        (GOOD, {"unanswered": "skip"}, "Choose from: worst, release"),
        (GOOD, {"scale": "2,5"}, "`scale` must"),
        (GOOD.assign(split=1), {}, "test part does not hold it"),
        (PARTED.assign(split=11 - PARTED["split"]), {"splits": SPLITS}, "test part does not hold it"),
        (GOOD.assign(status="timeout"), {}, "No prediction can be scored"),
    ],
)
@pytest.mark.filterwarnings("ignore::mbtilib.errors.DataWarning")
def test_bad_predictions_are_refused(table, options, message):
    with pytest.raises(InputError, match=message):
        mbtilib.score(table, CORPUS, **options)


@pytest.mark.parametrize(
    ("table", "message", "users"),
    [
        (GOOD.assign(prediction=[np.nan, *GUESS[1:]]), "missing, and count as the worst .*ids 000", 80),
        (GOOD.assign(status=["timeout"] + ["ok"] * 79), "timeout, and count as the worst .*ids 000", 80),
        (GOOD.assign(status=["unreadable"] + ["ok"] * 79), "unreadable, and count as the worst", 80),
        (GOOD.assign(prediction=TRUTH.min() + TRUTH.max() - GUESS * 0.9 - 0.3), "looks reversed", 80),
        (GOOD.assign(prediction=[6] * 8 + [*GUESS[8:]]), "out of range", 80),
        (GOOD.assign(split=np.arange(80) % 5), "taken from the predictions", 80),
    ],
)
def test_doubtful_predictions_are_named(table, message, users):
    with pytest.warns(DataWarning, match=message):
        assert set(mbtilib.score(table, CORPUS).summary["users"]) == {users}


@pytest.mark.parametrize(
    ("tables", "message"),
    mostly_slow(
        [
            ([GOOD[2:], GOOD.assign(system="b")], "a on openness: 2 predictions are absent.*ids 000, 001"),
            ([PARTED[PARTED["item"] != "005"], GOOD.assign(system="b")], "a on openness: .* absent.*ids 005"),
            (PARTED[1:], f"1 predictions are absent.*ids {PARTED['item'][0]}"),
            (
                pd.concat([GOOD.assign(repeat=1), GOOD[1:].assign(repeat=2)]),
                "1 predictions are absent.*ids 000",
            ),
        ],
        spread=True,
    ),
)
def test_a_gap_beside_another_system_or_round_is_named(tables, message):
    with pytest.warns(DataWarning, match=message) as caught:
        mbtilib.score(tables, CORPUS, splits=SPLITS)
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("tables", "users"),
    mostly_slow(
        [
            (GOOD[30:], [50]),
            (PARTED[PARTED["item"] >= "030"], [50]),
            (PARTED.query("split == 1"), [20]),
            ([PARTED.query("split == 3"), GOOD.assign(system="untrained")], [20, 80]),
            (pd.concat([GOOD[:30], GOOD[60:].assign(trait="twin")]), [30, 20, 25]),
        ],
        spread=True,
    ),
)
@pytest.mark.filterwarnings("error")
def test_a_chosen_subset_or_partition_is_scored_without_a_warning(tables, users):
    said = []
    with caller.listening(said.append):
        summary = mbtilib.score(tables, CORPUS.assign(twin=TRUTH), splits=SPLITS).summary
    assert list(summary.query("metric == 'rmse'")["users"]) == users
    assert any("of the 80 users" in line for line in said) == (80 not in users)


def test_command_exports_entries_that_can_be_scored_again(tmp_path):
    CORPUS.to_csv(tmp_path / "corpus.csv", index=False)
    GOOD.assign(system="=1+1", trait="Openness").to_csv(tmp_path / "a.csv", index=False, sep=";", decimal=",")
    first = cli(
        "score", "a.csv", "--corpus", "corpus.csv", "--out", "s.csv", "--entries", "e.csv", "--full", cwd=tmp_path
    )
    assert first.returncode == 0 and "constant" in first.stdout and "recall_medium" in first.stdout, first.stderr
    entries = pd.read_csv(tmp_path / "e.csv")
    assert list(entries["error"]) == pytest.approx(GUESS - TRUTH) and set(entries["system"]) == {"'=1+1"}
    assert cli("score", "e.csv", "--corpus", "corpus.csv", "--full", cwd=tmp_path).stdout == first.stdout
    assert "never overwritten" in cli("score", "a.csv", "--corpus", "corpus.csv", "--out", "a.csv", cwd=tmp_path).stderr


@pytest.mark.parametrize("method", ["linear", "isotonic"])
@pytest.mark.parametrize("table", [GOOD, PARTED], ids=["whole", "partitions"])
def test_calibration_mends_a_scale_and_never_sees_a_users_own_label(table, method):
    raw, options = table.assign(prediction=100 + 30 * table["prediction"]), {"method": method, "splits": SPLITS}
    mended = mbtilib.calibrate(raw, CORPUS, **options)
    assert len(mended) == len(PARTED) and mbtilib.score(mended, CORPUS).leaderboard("z_rmse")["value"][0] < 0.8
    middle = CORPUS["openness"].sub(3).abs().idxmin()
    other = mbtilib.calibrate(raw, CORPUS.assign(openness=np.where(CORPUS.index == middle, 4.5, TRUTH)), **options)
    own = mended["item"] == CORPUS["id"][middle]
    assert other[own].equals(mended[own]) and not other.equals(mended)


def test_linear_calibration_is_the_training_parts_line():
    test = (SPLITS.query("split == 1")["part"] == "test").to_numpy()
    expected = np.polyval(np.polyfit(GUESS[~test], TRUTH[~test], 1), GUESS[test])
    assert list(mbtilib.calibrate(GOOD, CORPUS).query("split == 1")["prediction"]) == pytest.approx(expected)


def test_wide_tables_and_spreadsheet_numbers_read_as_the_long_table_does():
    wide = PARTED.rename(columns={"prediction": "Openness"}).drop(columns="trait")
    wide["split"] = wide["split"].map("{:.2E}".format)
    assert mbtilib.score(wide, CORPUS).table.equals(mbtilib.score(PARTED, CORPUS).table)


def test_a_system_that_lacks_a_trait_stays_on_the_leaderboard_and_a_flat_trait_is_named():
    both = pd.concat([GOOD, predictions(CORPUS, "neuroticism", 3.0), predictions(CORPUS, "flat", 1.0)])
    with pytest.warns(DataWarning, match="flat do not vary"):
        board = mbtilib.score([GOOD.assign(system="part"), both], CORPUS.assign(flat=1)).leaderboard("z_rmse")
    assert list(board["system"]) == ["a", "part"] and np.isnan(board["value"][1]) and board["openness"].nunique() == 1


def test_a_system_with_no_readable_score_does_not_stop_the_others_calibration():
    mute = GOOD.assign(system="mute", status="unreadable")
    with pytest.warns(DataWarning, match="mute on openness has under 3"):
        assert set(mbtilib.calibrate([GOOD, mute], CORPUS)["system"]) == {"a+calibrated"}
    with pytest.raises(InputError, match="No system has 3"):
        mbtilib.calibrate(mute, CORPUS)


def test_the_papers_six_metrics_equal_the_public_ones():
    rng = np.random.default_rng(0)
    soft, guess = rng.random((2, 40))
    hard = np.where(soft > 0.5, "I", "E")
    corpus = pd.DataFrame({"id": range(40), "text": "x", "E/I": soft})
    table = predictions(corpus, "E/I", guess, status=["empty"] + ["ok"] * 39)
    with pytest.warns(DataWarning, match="count as the midpoint"):
        found = rows(mbtilib.score(table, corpus, unanswered="release"))
    filled, said = [0.5, *guess[1:]], ["?", *np.where(guess[1:] > 0.5, "I", "E")]
    expected = {name: getattr(mbtilib.metrics, name)(soft, filled) for name in ("s_rmse", "s_mae", "rmse", "mae")}
    expected["pole_accuracy"] = metrics.accuracy_score(hard, said)
    expected["macro_f1"] = metrics.f1_score(hard, said, average="macro")
    assert found["value"]["paper"].to_dict() == pytest.approx(expected)
    commonest = [mbtilib.metrics.majority(hard)] * 40
    assert found["constant"]["paper", "macro_f1"] == pytest.approx(metrics.f1_score(hard, commonest, average="macro"))


@pytest.mark.parametrize("metric", ["z_rmse", "macro_f1", "pole_accuracy"])
def test_a_leaderboard_puts_the_best_first_whichever_way_the_metric_runs(metric):
    board = mbtilib.score([predictions(CORPUS, "openness", 3.0, "flat"), GOOD], CORPUS).leaderboard(metric)
    assert list(board["system"]) == ["a", "flat"]


def test_r_and_auc_equal_scipy_and_scikit_learn_with_ties_and_a_constant_has_no_r():
    tied = GUESS.round().clip(2, 4)
    found = rows(mbtilib.score(predictions(CORPUS, "openness", tied), CORPUS)).loc["ranking"]
    expected = [stats.pearsonr(TRUTH, tied).statistic, metrics.roc_auc_score(TRUTH.mean() < TRUTH, tied)]
    assert list(found["value"]) == pytest.approx(expected) and (found["low"] < found["value"]).all()
    assert list(found["constant"]) == pytest.approx([np.nan, 0.5], nan_ok=True)


@pytest.mark.parametrize(("no", "yes"), [("n", "y"), (0, 1), (1, 2)])
def test_a_yes_or_no_trait_is_cut_between_its_values_and_not_at_its_mean(no, yes):
    is_yes = np.arange(40) < 32
    corpus = pd.DataFrame({"id": range(40), "text": "x", "open": np.where(is_yes, yes, no)})
    guesses = predictions(corpus, "open", np.where(is_yes, 0.6, 0.4) + (no == 1))
    table = mbtilib.score(guesses, corpus).summary.set_index(["view", "metric"])
    assert table.loc[[("paper", "pole_accuracy"), ("two_class", "accuracy")], "value"].tolist() == [1, 1]
    assert mbtilib.compare(guesses, corpus, against="constant")["estimate"][0] == pytest.approx(0.2)


def test_a_leaderboard_is_of_one_view_and_names_the_metrics_that_it_knows():
    scores = mbtilib.score(GOOD, CORPUS)
    for metric, key in (
        ("accuracy", ("two_class", "accuracy")),
        ("three_class.accuracy", ("three_class", "accuracy")),
        ("recall_medium", ("three_class", "recall_medium")),
    ):
        board = scores.leaderboard(metric)
        assert list(board["value"]) == list(board["openness"]) == [rows(scores)["value"][key]]
    with pytest.raises(InputError, match=r"Did you mean 'accuracy'.*s_rmse.*three_class\.accuracy"):
        scores.leaderboard("acuracy")


@pytest.mark.parametrize(
    ("spelling", "remedies"),
    [
        (caller.in_python, ["Check `corpus`", "`mbtilib.calibrate`", "against='constant'"]),
        (caller.in_the_shell, ["Check --corpus", "`mbtilib calibrate`", "--against constant"]),
    ],
)
def test_remedies_are_in_the_callers_terms(spelling, remedies, monkeypatch):
    monkeypatch.setattr(caller, "_spelling", spelling)
    calls = (mbtilib.score, GOOD.assign(item="x" + GOOD["item"])), (mbtilib.score, GOOD.assign(prediction=GUESS / 5))
    for (function, table), remedy in zip([*calls, (mbtilib.compare, GOOD)], remedies, strict=True):
        with pytest.raises(InputError, match=remedy):
            function(table, CORPUS, splits=SPLITS)


@pytest.mark.filterwarnings("ignore::mbtilib.errors.DataWarning")
def test_a_code_for_a_missing_label_stops_the_scoring_unless_the_scale_holds_it():
    with pytest.raises(InputError, match="-99 lies far"):
        mbtilib.score(GOOD, CORPUS.assign(openness=[-99, *TRUTH[1:]]))
    named = mbtilib.read_corpus(CORPUS.assign(openness=[-1, *TRUTH[1:]]), traits="openness")
    with pytest.raises(InputError, match=r"-1 lies far.*`scale`"):
        mbtilib.score(GOOD, named, splits=SPLITS)
    assert mbtilib.score(GOOD, named, splits=SPLITS, scale=(-1, 5)).entries["truth"].min() == -1
    with pytest.raises(InputError, match="-99 lies far"):
        mbtilib.calibrate(GOOD.assign(prediction=[-99, *GUESS[1:]]), CORPUS)


@pytest.mark.parametrize("most", [2, 300, 5000, 0.5])  # whose totals need one, two and four bytes, or a float
def test_a_weight_counts_as_that_many_copies_of_an_entry(most):
    entries = mbtilib.score(GOOD, CORPUS).entries
    times = np.random.default_rng(0).integers(max(most, 4), size=len(entries))
    copies = entries.iloc[np.repeat(np.arange(len(entries)), times)]
    weighted = measure(entries, times[None] * min(most, 1.0))
    pd.testing.assert_frame_equal(weighted, measure(copies), rtol=1e-10)


def test_systems_that_are_scored_together_get_the_scores_that_each_gets_alone():
    corpus = big_five(500)  # enough users for the resamples to be shared
    rng = np.random.default_rng(0)
    truth = corpus["openness"]
    guesses = (truth.to_numpy() + rng.normal(0, 1, (3, 500))).clip(truth.min(), truth.max())
    tables = [predictions(corpus, "openness", guess, name) for name, guess in zip("cab", guesses, strict=True)]
    tables[1] = tables[1].sample(frac=1, random_state=0)
    alone = pd.concat([mbtilib.score(table, corpus).table for table in tables], ignore_index=True)
    pd.testing.assert_frame_equal(mbtilib.score(tables, corpus).table, alone, rtol=1e-12)


def test_a_resample_that_misses_a_whole_test_part_gives_no_warning():
    with warnings.catch_warnings(action="error"):
        assert rows(mbtilib.score(GOOD[:9], CORPUS[:9], scale=(0, 6)), "1")["low"].isna().all()
