import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

import mbtilib
from mbtilib.study import claims, quality


def test_the_first_shift_of_table_4(counted):
    first = quality.label_shifts(counted.ratings).iloc[0].to_dict()
    assert first == {"source": "kaggle", "trait": "E/I", "first": 56, "second": 40, "shift": 8}


def test_label_shifts_count_majorities_and_put_a_tie_on_neither_pole():
    given = [["E+", "I+", "E-"]] * 50 + [["I-", "I-", "E+"]] * 45 + [["E+", "I-"]]
    ratings = pd.DataFrame({"item": range(96), "rating": given, "source": "s", "trait": "E/I"}).explode("rating")
    shifts = quality.label_shifts(ratings.reset_index(drop=True))
    assert list(shifts.loc[0, ["first", "second", "shift"]]) == [50, 45, 2]


def test_the_classifier_is_scored_at_each_stage_and_on_each_trait(counted):
    raw = counted.corpus
    stages = quality.before_and_after(raw, mbtilib.clean(raw).corpus)["stage"]
    assert list(stages.unique()) == ["raw", "type codes masked", "cleaned"]
    assert list(quality.as_it_is(raw)["trait"]) == ["E/I", "S/N", "T/F", "J/P", "mean"]


@pytest.mark.parametrize("most", [40, 20_000])
def test_a_folds_words_are_those_that_scikit_learn_would_choose_from_it_alone(most, monkeypatch):
    monkeypatch.setattr(quality, "MOST_WORDS", most)
    texts = [" ".join(f"w{n}" for n in row) for row in np.random.default_rng(0).integers(200, size=(30, 10))]
    counter = CountVectorizer(dtype=float)
    chosen = quality._vocabulary(counter.fit_transform(texts)[:20])
    alone = TfidfVectorizer(min_df=2, max_features=most).fit(texts[:20])
    assert list(counter.get_feature_names_out()[chosen]) == list(alone.get_feature_names_out())


def test_the_plain_searches_of_the_release(real):
    assert list(quality.users_matching(real.corpus.texts, quality.SEARCHES)) == [0, 42, 42, 10]


def test_a_cell_of_table_2_is_named_as_the_table_prints_it_and_no_claim_rests_on_simulated_users(counted):
    checked, evidence = claims.with_evidence("quality", counted)
    assert [claim.id for claim in checked if "A3, P+" in claim.claim] == ["table-2/J/P/P+/A3"]
    exhibits = {name: each.exhibit for each in evidence for name in each.claims}
    assert exhibits["table-2/J/P/P+/A3"] == "table-02" and exhibits["users"] == ""
