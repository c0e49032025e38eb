import numpy as np
import pandas as pd
import pytest
from command import cli
from scipy import stats
from support import chat_server, corrected_by_statsmodels, predictions

import mbtilib
from mbtilib.scoring import splits
from mbtilib.study import protocol

RNG = np.random.default_rng(0)
TRUTH = RNG.uniform(size=120)
pytestmark = pytest.mark.usefixtures("split_once")
CORPUS = pd.DataFrame(
    {"id": [f"u{n:03}" for n in range(120)], "text": [f"post {n}" for n in range(120)], "T/F": TRUTH, "J/P": TRUTH}
)
A, B, C = ((TRUTH + RNG.normal(0, sd, 120)).clip(0, 1) for sd in (0.15, 0.4, 0.3))
TABLES = [predictions(CORPUS, "T/F", values, name, trained="no") for name, values in zip("abc", (A, B, C), strict=True)]
TESTS = splits.choose(CORPUS)
RIGHT_A, RIGHT_B = (((values > 0.5) == (TRUTH > 0.5)) * 1 for values in (A, B))
LEAD = (A - TRUTH) ** 2 - (B - TRUTH) ** 2


def exact(where):
    lead = (RIGHT_A - RIGHT_B)[where]
    return stats.binomtest(sum(lead == 1), sum(lead != 0)).pvalue


def test_each_test_equals_scipy():
    found = mbtilib.compare(TABLES[:2], CORPUS).set_index("test")
    assert list(found.loc["binomial", ["estimate", "p_value"]]) == pytest.approx(
        [(RIGHT_A - RIGHT_B).mean(), exact(slice(None))]
    )
    theirs = stats.ttest_1samp(LEAD, 0)
    assert list(found.loc["paired squared error", ["p_value", "low", "high"]]) == pytest.approx(
        [theirs.pvalue, *theirs.confidence_interval()]
    )
    each = [stats.ttest_rel(RIGHT_A[test], RIGHT_B[test]).statistic for _, test in TESTS.items()]
    assert list(found.loc["averaged t", ["statistic", "p_value"]]) == pytest.approx(
        [np.mean(each), 2 * stats.t.sf(np.mean(each), 29)]
    )
    detail = mbtilib.compare(TABLES[:2], CORPUS, per_partition=True).query("test == 'paired t' and split != 'all'")
    assert list(detail["statistic"]) == pytest.approx(each) and found[["low", "high", "effect_size"]].notna().all(
        axis=None
    )


def test_nobody_counts_twice():
    plain = mbtilib.compare(TABLES[:2], CORPUS)
    rerun = mbtilib.compare([pd.concat(table.assign(repeat=n) for n in range(1, 6)) for table in TABLES[:2]], CORPUS)
    pd.testing.assert_frame_equal(rerun, plain)
    parted = mbtilib.split(CORPUS).query("part == 'test'").merge(TABLES[0]).drop(columns=["part", "trained"])
    found = mbtilib.compare([parted, TABLES[1]], CORPUS).set_index("test")
    assert list(found.loc["binomial", ["n", "p_value"]]) == pytest.approx([30, exact(TESTS[1])])
    assert found.loc["paired squared error", "statistic"] == pytest.approx(stats.ttest_1samp(LEAD, 0).statistic / 2)


@pytest.mark.parametrize("other", [[], TABLES[1:2]])
@pytest.mark.filterwarnings("error")
def test_a_system_trained_on_one_partition_has_its_standard_error_doubled(other):
    first = TABLES[0][TESTS[1].to_numpy()].drop(columns="trained").assign(split=1)
    found = mbtilib.compare([first, *other], CORPUS, against="b" if other else "constant").iloc[-1]
    lead = (LEAD if other else (A - TRUTH) ** 2 - (TRUTH.mean() - TRUTH) ** 2)[TESTS[1]]
    plain = stats.ttest_1samp(lead, 0)
    assert (found["test"], found["n"]) == ("paired squared error", 30)
    assert found["statistic"] == pytest.approx(plain.statistic / 2)
    assert found["high"] - found["low"] == pytest.approx(2 * np.ptp(plain.confidence_interval()))


def test_correction_spans_systems_and_traits_and_order_only_flips_signs():
    table = pd.concat([*TABLES, *(each.assign(trait="J/P") for each in TABLES)])
    found = mbtilib.compare(table, CORPUS).query("test == 'binomial'")
    assert len(found) == 6 and list(found["p_holm"]) == pytest.approx(
        corrected_by_statsmodels(found["p_value"], "holm")
    )
    forth, back = (mbtilib.compare(table, CORPUS, systems=names) for names in ("a,b", "b,a"))
    assert list(forth["low"]) == pytest.approx(list(-back["high"])) and list(forth["p_value"]) == pytest.approx(
        list(back["p_value"])
    )
    assert set(mbtilib.compare(table, CORPUS, against="c")["b"]) == {"c"}
    for options, message in (
        ({"against": "d"}, "Unknown system"),
        ({"systems": "a"}, "needs two"),
        ({"view": "x"}, "view"),
    ):
        with pytest.raises(mbtilib.InputError, match=message):
            mbtilib.compare(table, CORPUS, **options)


def test_command_with_a_system_against_itself(tmp_path):
    CORPUS.to_csv(tmp_path / "corpus.csv", index=False)
    TABLES[0].to_csv(tmp_path / "a.csv", index=False)
    done = cli("compare", "a.csv", "a.csv", "--corpus", "corpus.csv", "--out", "c.csv", cwd=tmp_path)
    assert "a minus 2:a" in done.stdout, done.stderr
    assert pd.read_csv(tmp_path / "c.csv")[["estimate", "p_value"]].to_numpy().tolist() == [[0, 1]] * 3


def test_tests_keep_their_level_on_overlapping_partitions_and_shortcuts_do_not():
    table = protocol.false_alarms(mbtilib.split(CORPUS), draws=600)
    shortcut = table["test"].str.startswith("shortcut")
    assert (table["low"][~shortcut] <= 0.05).all() and (table["low"][shortcut] > 0.1).all()


def test_holm_keeps_the_level_of_a_family():
    p = stats.ttest_1samp(np.random.default_rng(0).normal(size=(100, 12, 20)), 0, axis=2).pvalue
    assert (p.min(axis=1) < 0.05).mean() > 0.3 and np.mean(
        [mbtilib.stats.adjusted(row).min() < 0.05 for row in p]
    ) < 0.1


def test_a_t_test_over_reruns_breaks_its_promise():
    found = protocol.reruns([10]).set_index("test")["low"]
    assert found["t-test over reruns"] > 0.4 and (found.drop("t-test over reruns") <= 0.05).all()


def test_power_by_hand_and_by_simulation():
    assert mbtilib.stats.power(6, 1, 0.6) == pytest.approx(0.8**6 + 0.2**6)  # only 6 to 0 is significant
    draws = np.random.default_rng(0).multinomial(300, [0.19, 0.11, 0.7], 1500)
    found = np.mean([mbtilib.stats.binomial(a, b, 300)["p_value"] < 0.05 for a, b, _ in draws])
    assert mbtilib.stats.power(300, 0.3, 0.08) == pytest.approx(found, abs=0.04)


def test_the_constant_needs_no_file():
    found = mbtilib.compare(TABLES[0], CORPUS, against="constant").iloc[-1]
    assert found["p_value"] == pytest.approx(stats.ttest_rel((A - TRUTH) ** 2, (TRUTH.mean() - TRUTH) ** 2).pvalue)
    assert found["estimate"] == pytest.approx(((A - TRUTH) ** 2).mean() - TRUTH.var())


def doubling(predicted, corpus=CORPUS, **options):
    """By what factor the test of squared errors against the constant has widened the plain standard error."""
    row = mbtilib.compare(predicted, corpus, against="constant", **options).iloc[-1]
    return round(row["effect_size"] * row["n"] ** 0.5 / row["statistic"], 6)


def test_training_is_allowed_for_unless_a_system_is_declared_untrained():
    unstated = TABLES[0].drop(columns="trained")
    assert doubling(unstated) == doubling(unstated.assign(trained="yes")) == doubling(unstated.assign(trained="")) == 2
    assert doubling(unstated, untrained="a") == doubling(unstated.assign(trained=0)) == 1
    assert doubling(mbtilib.calibrate(TABLES[0], CORPUS)) == 2
    for table, factor in (unstated, 2), (TABLES[0], 1):
        assert doubling(mbtilib.score(table, CORPUS).entries) == factor
    assert mbtilib.score(unstated, CORPUS).leaderboard()["trained"].isna().all()


def test_a_run_of_evaluate_is_known_to_be_untrained_and_its_sample_is_no_gap(tmp_path):
    corpus = CORPUS.drop(columns="J/P").assign(text=[f"this is post number {n}" for n in range(120)])
    with chat_server(lambda request: "[[7]]") as (url, _):
        run = mbtilib.evaluate(model="mock", base_url=url, corpus=corpus, out=tmp_path, limit=40)
    for source in tmp_path, tmp_path / "predictions.csv", run.table:
        assert doubling(source, corpus) == 1
    assert set(mbtilib.compare([tmp_path, TABLES[0]], corpus)["n"]) == {40}
    board = mbtilib.score([tmp_path, TABLES[0]], corpus).leaderboard()
    assert list(board["users"]) == [120, 40] and list(board["rank"].isna()) == [False, True] and "read" not in board


def test_predictions_for_another_corpus_keep_their_mark_of_training(tmp_path):
    old, new = CORPUS[:60].drop(columns="J/P"), CORPUS[60:].drop(columns="J/P")
    table = mbtilib.baseline(old, predict=new, out=tmp_path)
    assert doubling(table.query("system == 'style'"), new) == 2
    assert mbtilib.score(table, new).leaderboard()["trained"].tolist() == [True] * 7
    table.drop(columns="trained").to_csv(tmp_path / "predictions.csv", index=False)  # as earlier versions wrote it
    assert mbtilib.score(tmp_path, new).leaderboard()["trained"].tolist() == [True] * 7
