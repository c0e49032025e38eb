import numpy as np
import pandas as pd
import pytest
from command import cli
from scipy import stats
from statsmodels.stats.meta_analysis import combine_effects
from support import big_five

import mbtilib
from mbtilib.sources.corpus import read_corpus
from mbtilib.sources.dictionary import read_dictionary
from mbtilib.text import counting, features

CORPUS = big_five(90)
DICTIONARY = "%\n01\tpets\n2\tcare (Caring)\n%\ncat*\t1\ncatch\t02\nkind of\t2\n:)\t1\t2\n"


def rate(corpus, word):
    return corpus["text"].str.split().map(lambda words: 100 * words.count(word) / len(words))


def test_a_word_equals_scipy():
    table = mbtilib.features(CORPUS).query("trait == 'openness'")
    row, theirs = table.iloc[0], stats.pearsonr(rate(CORPUS, "art"), CORPUS["openness"])
    expected = [rate(CORPUS, "art").mean(), theirs.statistic, *theirs.confidence_interval()]
    assert row["feature"] == "art" and list(row[["mean_frequency", "r", "low", "high"]]) == pytest.approx(expected)
    assert np.log(row["p_value"]) == pytest.approx(np.log(theirs.pvalue)) and set(table["kind"]) == {
        "word",
        "n-gram",
        "style",
    }
    tested = table.dropna(subset="r")
    assert list(tested["p_fdr"]) == pytest.approx(stats.false_discovery_control(tested["p_value"]))


def test_corpora_are_combined_as_statsmodels_does_and_absence_has_no_weight():
    parts = [CORPUS[:40], CORPUS[40:70], CORPUS[70:].assign(text=lambda rows: rows["text"].str.replace("cat", "dog"))]
    by_source = mbtilib.features(pd.concat(part.assign(source=name) for part, name in zip(parts, "abc", strict=True)))
    z = [np.arctanh(rate(part, "cat").corr(part["openness"])) for part in parts[:2]]
    theirs = combine_effects(np.array(z), 1 / np.array([37, 27]))
    for table, absent in (by_source, "c"), (mbtilib.features(parts), "3:The table"):
        row = table.query("trait == 'openness' and corpus == 'combined' and feature == 'cat'").iloc[0]
        assert row["absent_from"] == absent and row["r"] == pytest.approx(np.tanh(theirs.mean_effect_fe))
        assert row["p_differs"] == pytest.approx(theirs.test_homogeneity().pvalue)
        assert row["p_value"] == pytest.approx(2 * stats.norm.sf(abs(theirs.mean_effect_fe) / theirs.sd_eff_w_fe))


def test_collinear_features_form_a_group():
    table = mbtilib.features(CORPUS.assign(text=CORPUS["text"].str.replace("worry", "san francisco")))
    (members,) = (each for each in features.groups(table)["members"].str.split(", ") if "san" in each)
    assert {"san", "francisco", "san francisco"} <= set(members) and "art" not in members


def test_counting_by_hand(tmp_path):
    (path := tmp_path / "own.dic").write_text(DICTIONARY)
    corpus = read_corpus(pd.DataFrame({"text": ["Cats catch kind of a cat :)|||I’m kind|||of, maybe!"]}))  # 10 words
    assert counting.categories(corpus, read_dictionary(path)).iloc[0].to_dict() == {"pets": 30, "care (Caring)": 30}
    assert list(counting.style(corpus).iloc[0][["i", "hedges", "exclamations", "emoticons"]]) == [10, 20, 10, 10]
    known = {*counting.STYLE["words"], *counting.STYLE["marks"]}
    assert all(set(pole["signs"]) <= known for pole in counting.STYLE["guide"].values())


@pytest.mark.parametrize(
    "content",
    [
        DICTIONARY.replace("\n", "\r\n\r\n").encode("utf-16"),
        ("My dictionary\n" + DICTIONARY.replace("\t", "  ")).encode("utf-8-sig"),
        DICTIONARY.replace("\n", "\t\t\n").replace("\t", ";").encode(),
    ],
)
def test_dictionary_as_people_save_it(tmp_path, content):
    (path := tmp_path / "own.dic").write_bytes(content)
    assert read_dictionary(path) == {"pets": ["cat*", ":)"], "care (Caring)": ["catch", "kind of", ":)"]}


def test_bad_dictionaries_and_the_command(tmp_path):
    path = tmp_path / "own.dic"
    for text, message in ("cat,pets", "not in LIWC"), (DICTIONARY + "dog\t7", "line 9"), (DICTIONARY + "dog", "line 9"):
        path.write_text(text)
        with pytest.raises(mbtilib.InputError, match=message):
            read_dictionary(path)
    path.write_text(DICTIONARY + "like\t(01 2)1/2\n")
    CORPUS.to_csv(tmp_path / "c.csv", index=False)
    done = cli("features", "--corpus", "c.csv", "--dictionary", "own.dic", "--out", "f.csv", cwd=tmp_path)
    assert "conditions are left out (like)" in done.stderr and "Collinear groups" in done.stdout
    row = pd.read_csv(tmp_path / "f.csv").query("feature == 'pets'").iloc[0]
    assert row["mean_frequency"] == pytest.approx(rate(CORPUS, "cat").mean())


def test_remembered_counts_follow_the_posts_and_the_ids():
    corpus = read_corpus(pd.DataFrame({"id": ["a", "b"], "text": ["Yes!", "No"]}))
    assert counting.style(corpus)["exclamations"].to_dict() == {"a": 100, "b": 0}
    corpus.users["posts"]["b"].append("So!!")
    assert counting.style(corpus)["exclamations"].to_dict() == {"a": 100, "b": 100}
    renamed = read_corpus(corpus.users.reset_index().assign(id=["c", "d"]))
    assert list(counting.style(renamed).index) == ["c", "d"]


@pytest.mark.parametrize("separator", ["\t", " ", ",", ";"])
def test_entries_with_marks_match_as_written(tmp_path, separator):
    entries = [";)", "(;", "ex-*", "8)", "glad"]
    lines = ["%", *(f"{n} c{n}" for n in range(5)), "%", *(f"{entry}{separator}{n}" for n, entry in enumerate(entries))]
    (tmp_path / "d.dic").write_text("\n".join(lines))
    dictionary = read_dictionary(tmp_path / "d.dic")
    assert list(dictionary.values()) == [[entry] for entry in entries]
    corpus = read_corpus(pd.DataFrame({"text": ["Ex-wife ;) (; 8) glad", "An exam (at 8 or 18); apex-like"]}))
    assert (counting.categories(corpus, dictionary) > 0).to_numpy().tolist() == [[True] * 5, [False] * 5]
