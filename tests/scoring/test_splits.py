import numpy as np
import pandas as pd
import pytest
from command import cli
from support import big_five

import mbtilib
from mbtilib.scoring import splits
from mbtilib.sources import bundled, partitions
from mbtilib.sources.corpus import read_corpus


@pytest.mark.parametrize(("users", "seed"), [(8, 0), (61, 1), (200, 2)])
def test_partitions_are_quarters_that_test_everyone_evenly(users, seed):
    corpus = big_five(users, seed)
    tests = splits.choose(corpus, seed=seed)
    assert list(tests) == list(range(1, 11)) and tests.sum().between(users // 4, -(-users // 4)).all()
    assert (tests[[1, 2, 3, 4]].sum(axis=1) == 1).all() and tests.sum(axis=1).between(2, 3).all()
    assert splits.choose(corpus[::-1], seed=seed).sort_index().equals(tests)
    assert not splits.choose(corpus, seed=seed + 1).equals(tests)


def test_balance_beats_random_on_every_kind_and_is_the_gap_in_sds():
    corpus = big_five(200).assign(source=["a"] * 150 + ["b"] * 50)
    made = mbtilib.split(corpus)
    report = mbtilib.balance(made, corpus)
    kinds = splits.balance_by_kind(report).set_index("kind")
    assert set(kinds.index) == set(splits.WEIGHTS) and (kinds["given_mean"] < kinds["random_mean"] / 2).all()
    assert {"age", "gender = f", "source = b", "we"} <= set(report["variable"])
    means = made.merge(corpus, left_on="item", right_on="id").pivot_table("openness", "split", "part")
    gap = (means["test"] - means["train"]).abs().max() / corpus["openness"].std(ddof=0)
    assert report.set_index("variable").loc["openness", "given_worst"] == pytest.approx(gap)


def test_duplicates_never_straddle_whatever_their_case_spacing_or_order():
    corpus = big_five(60)
    corpus.loc[:2, "text"] = ["One post.|||Another", "another|||ONE  post!", "one post|||another"]
    corpus.loc[40:, "text"] = corpus["text"][20:40].to_numpy()
    for seed in range(5):
        tests = splits.choose(corpus, seed=seed).to_numpy()
        assert (tests[:3] == tests[0]).all() and (tests[20:40] == tests[40:]).all()
    with pytest.warns(mbtilib.DataWarning, match="straddle"):
        splits.choose(corpus, pd.DataFrame({"split": 1, "item": ["000", "010"]}))


def test_the_committed_partitions_are_the_computed_ones(real):
    assert mbtilib.split(real.release / "dataset/mbtibench.jsonl").equals(
        pd.read_csv(bundled.STANDARD_SPLITS, dtype={"item": str})
    )


def test_files_of_partitions(tmp_path):
    corpus = big_five(12)
    corpus.to_csv(tmp_path / "corpus.csv", index=False)
    done = cli("split", "--corpus", "corpus.csv", "--out", "s.csv", "--report", "r.csv", cwd=tmp_path)
    assert "random_mean" in done.stderr and (tmp_path / "r.csv").exists()
    users, made = read_corpus(corpus), mbtilib.split(corpus)
    tests = partitions.read_partitions(tmp_path / "s.csv", users)
    from_zero = made.query("part == 'test'").assign(split=lambda rows: rows["split"] - 1).drop(columns="part")
    assert np.array_equal(tests, splits.choose(corpus)) and tests.equals(partitions.read_partitions(from_zero, users))
    for table, message in [
        (made.replace({"item": {"003": "3"}}), "no such id"),
        (pd.concat([made, made.head(1)]), "twice"),
        (made.replace("train", "dev"), "train or test"),
        (made[1:], "lacks the ids 000"),
        (made.assign(part="test"), "both its training part"),
    ]:
        with pytest.raises(mbtilib.InputError, match=message):
            partitions.read_partitions(table, users)
    with pytest.raises(mbtilib.InputError, match="needs 8 users"):
        mbtilib.split(corpus.head(5))
