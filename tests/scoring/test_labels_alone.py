"""A table of labels with no text, as the corpus."""

import numpy as np
import pandas as pd
import pytest
from command import cli

import mbtilib
from mbtilib import DataWarning, InputError

RNG = np.random.default_rng(0)
ITEMS = [f"{n:03}" for n in range(40)]
TRUTH = RNG.uniform(2, 4, 40)
RATINGS = pd.DataFrame(
    [
        (item, trait, rater, int(np.clip(round(true + RNG.normal(0, 0.6)), 1, 5)))
        for item, true in zip(ITEMS, TRUTH, strict=True)
        for trait in ("calm", "text")
        for rater in "xyz"
        if (item, trait) != ("000", "text")
    ],
    columns=["item", "trait", "rater", "rating"],
)
LABELS = mbtilib.softlabels(RATINGS, scale=(1, 5))
ON_THE_SCALE = LABELS[["item", "trait"]].assign(prediction=RNG.uniform(1.5, 4.5, len(LABELS)))
GUESS = ON_THE_SCALE.assign(prediction=(ON_THE_SCALE["prediction"] - 1) / 4)
SPLITS = pd.DataFrame({"split": 1, "item": ITEMS[:10]})


def rmse(predictions, labels, **options):
    return mbtilib.score(predictions, labels, splits=SPLITS, **options).leaderboard("rmse").iloc[0]


def by_hand(labels):
    both = labels.merge(GUESS)
    return ((both["prediction"] - both["soft_label"]) ** 2).groupby(both["trait"]).mean() ** 0.5


@pytest.mark.parametrize("method", ["vote", "graded", "dawid-skene", "paper"])
@pytest.mark.filterwarnings("ignore::mbtilib.DataWarning")
def test_the_labels_of_every_method_are_scored_from_0_to_1(method):
    labels = mbtilib.softlabels(RATINGS, scale=(1, 5), method=method)
    found = rmse(GUESS, labels)
    assert list(found[["calm", "text"]]) == pytest.approx(list(by_hand(labels))) and found["users"] == 39
    assert mbtilib.read_corpus(labels).other_columns == []


def test_predictions_on_the_raters_scale_need_its_ends_and_then_score_the_same():
    with pytest.raises(InputError, match=r"scale=\(1, 5\)"):
        rmse(ON_THE_SCALE, LABELS)
    theirs = mbtilib.score(ON_THE_SCALE, LABELS, splits=SPLITS, scale=(1, 5)).summary
    assert list(theirs["value"]) == pytest.approx(
        list(mbtilib.score(GUESS, LABELS, splits=SPLITS).summary["value"]), nan_ok=True
    )
    with pytest.raises(InputError, match="Leave out"):
        rmse(GUESS, LABELS, scale=(0, 4))


def test_a_single_trait_needs_no_name_and_some_traits_can_be_chosen():
    alone = mbtilib.softlabels(RATINGS.query("trait == 'calm'").drop(columns="trait"), scale=(1, 5))
    calm = GUESS.query("trait == 'calm'").drop(columns="trait")
    for labels in alone, mbtilib.read_corpus(LABELS, traits="calm"), mbtilib.read_corpus(alone, traits="soft_label"):
        assert rmse(calm, labels)["value"] == pytest.approx(by_hand(LABELS)["calm"])


def test_a_wide_table_needs_no_text():
    wide = LABELS.query("trait == 'calm'").pivot(index="item", columns="trait", values="soft_label")
    calm = GUESS.query("trait == 'calm'")
    named = mbtilib.read_corpus(wide.rename_axis("who"), id="who", traits="calm")
    with_more = wide.assign(body="Some words.")
    with pytest.raises(InputError, match="holds the text"):
        mbtilib.read_corpus(with_more, traits="calm")
    for labels in wide, named, with_more, mbtilib.read_corpus(with_more, text="none"):
        assert rmse(calm, labels)["value"] == pytest.approx(by_hand(LABELS)["calm"])


def test_hard_labels_alone_are_read_and_a_tie_is_no_label():
    hard = pd.DataFrame({"item": list("abc"), "trait": "E/I", "hard_label": ["E", "tie", "I"]})
    assert mbtilib.read_corpus(hard).soft["E/I"].dropna().to_dict() == {"a": 0, "c": 1}


def test_users_without_text_get_partitions_whatever_the_order_of_the_rows():
    parts = mbtilib.split(LABELS)
    assert set(parts.query("part == 'test'").groupby("split").size()) == {10}
    shuffled = mbtilib.split(LABELS.sort_values(["trait", "item"], ascending=[True, False]))
    assert len(parts.merge(shuffled)) == len(parts)
    raw = LABELS[["item", "trait"]].assign(prediction=7 + 3 * LABELS["soft_label"])
    found = mbtilib.calibrate(raw, LABELS).merge(LABELS)
    assert list(found["prediction"]) == pytest.approx(list(found["soft_label"]))


def test_merged_columns_give_groups_and_text():
    about = pd.DataFrame({"item": ITEMS, "site": ["north", "south"] * 20, "text": [f"a|||b{n}" for n in ITEMS]})
    board = mbtilib.score(GUESS, LABELS.merge(about[["item", "site"]]), splits=SPLITS, by="site").leaderboard("rmse")
    assert board.set_index("site")["calm"]["south"] == pytest.approx(
        by_hand(LABELS[LABELS["item"].isin(ITEMS[1::2])])["calm"]
    )
    assert mbtilib.read_corpus(LABELS.merge(about)).need_text().users["posts"]["001"] == ["a", "b001"]


def test_levels_with_no_order_are_never_scored_as_a_scale():
    colours = RATINGS.query("trait == 'calm'").assign(trait="colour", rating=RNG.choice(["red", "tan", "sky"], 120))
    with pytest.warns(DataWarning):
        unordered = mbtilib.softlabels(colours, unordered=True)
    with pytest.raises(InputError, match="no order"):
        rmse(GUESS, unordered)
    with pytest.warns(DataWarning, match="colour have no order"):
        assert list(mbtilib.read_corpus(pd.concat([LABELS, unordered])).soft) == ["calm", "text"]
    assert list(mbtilib.read_corpus(unordered, traits="prob_red").soft["prob_red"]) == list(unordered["prob_red"])


@pytest.mark.parametrize(
    ("labels", "message"),
    [(pd.concat([LABELS, LABELS]), "second label"), (LABELS.assign(soft_label=1 + LABELS["soft_label"]), "0 to 1")],
)
def test_labels_that_repeat_or_leave_their_scale_are_refused(labels, message):
    with pytest.raises(InputError, match=message):
        mbtilib.read_corpus(labels)


def test_whatever_reads_text_stops():
    corpus = mbtilib.datasets.users(simulated=True).assign(calm=np.arange(120))
    for call in (
        *(mbtilib.audit, mbtilib.clean, mbtilib.features, mbtilib.baseline),
        lambda labels: mbtilib.baseline(mbtilib.read_corpus(corpus, traits="calm"), predict=labels),
        lambda labels: mbtilib.evaluate(model="mock", base_url="http://localhost/v1", corpus=labels, dry_run=True),
    ):
        with pytest.raises(InputError, match="holds the text"):
            call(LABELS)


def test_the_commands_take_the_file_that_softlabels_wrote(tmp_path):
    RATINGS.to_csv(tmp_path / "ratings.csv", index=False)
    ON_THE_SCALE.to_csv(tmp_path / "mine.csv", index=False)
    common = "mine.csv", "--corpus", "labels.csv"
    for words in (
        ["softlabels", "ratings.csv", "--scale", "1,5", "--out", "labels.csv"],
        ["score", *common, "--scale", "1,5", "--out", "scores.csv"],
        ["compare", *common, "--scale", "1,5", "--against", "constant"],
        ["calibrate", *common],
    ):
        done = cli(*words, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
    scores = pd.read_csv(tmp_path / "scores.csv").query("metric == 'rmse' and split == 'all' and trait != 'mean'")
    assert list(scores["value"]) == pytest.approx(list(by_hand(LABELS)))


def test_a_trait_in_two_letter_cases_is_one_trait():
    labels = pd.DataFrame({"item": list("abcd"), "trait": ["Wit", "wit", "WIT", "Wit"], "soft_label": [0, 0.4, 0.6, 1]})
    guesses = pd.DataFrame({"item": list("abcd"), "trait": "wit", "prediction": [0.1, 0.5, 0.7, 0.9]})
    assert list(mbtilib.score(guesses, labels).entries["truth"]) == [0, 0.4, 0.6, 1]
