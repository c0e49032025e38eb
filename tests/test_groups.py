"""`by` in agreement, score and compare."""

from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
from command import cli
from support import corrected_by_statsmodels, mostly_slow

import mbtilib
from mbtilib import DataWarning, InputError, datasets

pytestmark = pytest.mark.filterwarnings("error")
RNG = np.random.default_rng(0)
IDS = [f"u{n:02}" for n in range(40)]
SITES = ["north", "none"] * 20
CORPUS = pd.DataFrame({"item": IDS, "text": IDS, "site": SITES, "T/F": RNG.uniform(size=40)})
SPLITS = pd.DataFrame({"split": np.repeat([1, 2], 20), "item": IDS})
UNTRAINED, TRAINED = (
    pd.DataFrame({"system": name, "item": IDS, "T/F": (CORPUS["T/F"] + RNG.normal(0, sd, 40)).clip(0, 1)})
    for name, sd in (("untrained", 0.1), ("trained", 0.3))
)
SYSTEMS = [UNTRAINED, TRAINED.merge(SPLITS)]
RATINGS = pd.DataFrame({"item": IDS, "site": SITES} | {name: RNG.integers(1, 5, 40) for name in ("r1", "r2", "r3")})


def part(table, site):
    assert table.columns[0] == "site"
    return table[table["site"] == site].drop(columns="site").reset_index(drop=True)


def systems_of(site):
    return [each[CORPUS["site"] == site] for each in SYSTEMS]


def agreement(ratings, **options):
    return mbtilib.agreement(ratings, resamples=20, **options)


@pytest.mark.parametrize("long", [False, True])
def test_a_groups_agreement_is_that_of_its_ratings_alone(long):
    ratings = RATINGS.melt(["item", "site"], var_name="rater", value_name="rating") if long else RATINGS
    ratings = ratings.sample(frac=1, random_state=0)
    grouped = agreement(ratings, by="site")
    for site in "none", "north":
        alone = agreement(ratings[ratings["site"] == site].drop(columns="site"))
        for name, table in vars(alone).items():
            pd.testing.assert_frame_equal(part(getattr(grouped, name), site), table)


@pytest.mark.slow
def test_the_releases_agreement_by_source(with_release):
    expected = {
        "kaggle": [0.527, 0.412, 0.611, 0.566],
        "pandora": [0.430, 0.560, 0.555, 0.387],
        "twitter": [0.474, 0.427, 0.450, 0.417],
    }
    for gate in (
        agreement(mbtilib.fetch() / "dataset/mbtibench.jsonl", by="source").gate,
        agreement(datasets.ratings().merge(datasets.users()), by="source").gate,
        agreement(datasets.tidy(), rater=["A1", "A2", "A3"], by="source").gate,
    ):
        assert gate["kappa"].round(3).groupby(gate["source"]).agg(list).to_dict() == expected


def test_an_item_may_be_rated_in_two_groups_which_share_one_scale():
    again = RATINGS.assign(site="again", r1=RATINGS["r1"].clip(2), r2=RATINGS["r2"].clip(2), r3=RATINGS["r3"].clip(2))
    grouped = agreement(pd.concat([RATINGS, again]), by="site").coefficients
    alone = agreement(again.drop(columns="site"), levels=[1, 2, 3, 4]).coefficients
    pd.testing.assert_frame_equal(part(grouped, "again"), alone)


def test_a_groups_scores_and_ranking_are_those_of_its_predictions_alone():
    grouped = mbtilib.score(SYSTEMS, CORPUS, splits=SPLITS, by="site")
    for site in "none", "north":
        alone = mbtilib.score(systems_of(site), CORPUS, splits=SPLITS)
        for name in "table", "summary", "entries":
            pd.testing.assert_frame_equal(part(getattr(grouped, name), site), getattr(alone, name))
        pd.testing.assert_frame_equal(part(grouped.leaderboard("mae"), site), alone.leaderboard("mae"))
    assert grouped.leaderboard("mae").attrs == {"metric": "mae"}


@pytest.mark.parametrize("options", mostly_slow([{}, {"against": "constant"}, {"per_partition": True}]))
def test_a_groups_tests_are_its_own_but_the_correction_covers_all_groups(options):
    grouped = mbtilib.compare(SYSTEMS, CORPUS, splits=SPLITS, by="site", **options)
    alone = mbtilib.compare(systems_of("north"), CORPUS, splits=SPLITS, **options)
    pd.testing.assert_frame_equal(part(grouped, "north").drop(columns="p_holm"), alone.drop(columns="p_holm"))
    family = grouped.query("test == 'paired squared error'")
    family = family[family["split"] == family["split"].iloc[0]]
    assert list(family["p_holm"]) == pytest.approx(corrected_by_statsmodels(family["p_value"], "holm"))


def test_a_group_that_one_system_lacks_is_named():
    with pytest.warns(DataWarning, match="are absent"), pytest.warns(DataWarning, match="where site is none"):
        table = mbtilib.compare([systems_of("north")[0], SYSTEMS[1]], CORPUS, splits=SPLITS, by="site")
    assert set(table["site"]) == {"north"}


def scored_groups(values, by="site"):
    return mbtilib.score(UNTRAINED, CORPUS.assign(**{by: values}), splits=SPLITS, by=by).leaderboard()[by]


def rated_groups(values, by="site"):
    return agreement(RATINGS.drop(columns="site").assign(**{by: values}), by=by).gate[by]


@pytest.mark.parametrize("groups_of", [scored_groups, rated_groups])
class TestTheColumn:
    @pytest.mark.parametrize(
        ("values", "groups", "note"),
        [
            ([10, 9] * 20, [9, 10], None),
            ([True, False] * 20, [False, True], None),
            (pd.cut(range(40), [-1, 19, 40], labels=["young", "old"]), ["young", "old"], None),
            ([None, " "] + ["a"] * 38, ["a"], "2 (users|items) are blank"),
            (["b"] + ["a"] * 39, ["a", "b"], None),
        ],
    )
    def test_groups_keep_their_type_and_order(self, groups_of, values, groups, note):
        with pytest.warns(DataWarning, match=note) if note else nullcontext():
            assert groups_of(values).tolist() == groups

    @pytest.mark.parametrize(
        ("values", "by", "message"),
        [
            (np.arange(40) / 7, "age", "40 values for 40 .* cut into ranges"),
            (None, "site", "0 values"),
            (SITES, "low", "its own column 'low'"),
            (SITES, "system", "must name one column of groups"),
        ],
    )
    def test_a_column_that_makes_no_groups_is_refused(self, groups_of, values, by, message):
        with pytest.raises(InputError, match=message):
            groups_of(values, by)

    def test_a_column_of_lists_is_refused(self, groups_of):
        message = "several values in a cell" if groups_of is rated_groups else "that has one value for each user"
        with pytest.raises(InputError, match=message):
            groups_of([["a", "b"]] * 40)


def test_an_unknown_column_is_answered_with_those_there_are():
    with pytest.raises(InputError, match=r"by='sight' names no column of the ratings.*: item, site, r1, r2, r3"):
        agreement(RATINGS, by="sight")
    twice = pd.concat([CORPUS, CORPUS.assign(site="south")]).assign(age="old")
    with pytest.raises(InputError, match=r"that has one value for each user.* age"):
        mbtilib.score(UNTRAINED, twice, splits=SPLITS, by="site")


def test_the_commands_print_and_save_each_group(tmp_path):
    for name, table in ("corpus", CORPUS), ("splits", SPLITS), ("mine", UNTRAINED), ("ratings", RATINGS):
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    common = "mine.csv", "--corpus", "corpus.csv", "--splits", "splits.csv", "--by", "site"
    for words, saved in (
        (["score", *common, "--out", "s.csv"], "s.csv"),
        (["compare", *common, "--against", "constant", "--out", "c.csv"], "c.csv"),
        (["agreement", "ratings.csv", "--by", "site", "--out", "a"], "a/gate.csv"),
    ):
        done = cli(*words, cwd=tmp_path)
        assert done.returncode == 0 and "north" in done.stdout and "none" in done.stdout, done.stderr
        assert list(pd.read_csv(tmp_path / saved).iloc[:, 0].unique()) == ["none", "north"]
