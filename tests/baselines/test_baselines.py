import numpy as np
import pandas as pd
import pytest
from command import cli
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from support import big_five

import mbtilib
from mbtilib.baselines import learners
from mbtilib.sources.bundled import EXAMPLE
from mbtilib.sources.corpus import read_corpus
from mbtilib.study import protocol
from mbtilib.text import pretrained as models

CORPUS = big_five(60)
FIRST = mbtilib.split(CORPUS).query("split == 1")
TEST = (FIRST["part"] == "test").to_numpy()


def test_nothing_in_a_test_part_reaches_the_models():
    """Give the test users other labels, and all but one of them other text. That one's predictions must not move."""
    changed, kept = CORPUS.copy(), CORPUS["id"][TEST].iloc[0]
    changed.loc[TEST, ["openness", "neuroticism"]] = 50.0
    others = TEST & (CORPUS["id"] != kept)
    changed.loc[others, "text"] = "art art quite new words! " + changed["id"][others]
    weak = big_five(30, seed=9).assign(text=lambda rows: rows["text"] + "".join(f" w{n}" for n in range(70)))
    before, after = (mbtilib.baseline(each, splits=FIRST, weak=weak) for each in (CORPUS, changed))
    own = before["item"] == kept
    assert before["system"].nunique() == 9 and list(after["prediction"][own]) == pytest.approx(
        list(before["prediction"][own])
    )
    assert not np.allclose(after["prediction"], before["prediction"])


def test_shuffled_labels_cannot_be_learnt_unless_features_are_selected_first(real):
    scores, early = protocol.controls(real.corpus, mbtilib.split(real.corpus).query("split <= 4"))
    board = scores.leaderboard("rmse")
    assert (board["value"] > 0.99 * board["constant"]).all()
    found = early.groupby("selected")["r"].mean()
    assert found["before splitting"] > 0.5 and abs(found["on the training part"]) < 0.1


def test_the_default_stack_reaches_its_mark(real):
    standard = mbtilib.split(real.corpus)
    table = mbtilib.baseline(real.corpus, splits=standard).query("system == 'stack+traits'")
    assert mbtilib.score(table, real.corpus, splits=standard).leaderboard()["value"][0] <= 2.66


def test_a_view_equals_a_plain_pipeline_and_true_leave_one_out(monkeypatch):
    monkeypatch.setattr(learners, "PENALTIES", np.array([0.5, 1e9]))
    corpus = read_corpus(EXAMPLE)
    texts, view = learners.masked(corpus).texts.to_numpy(), learners.text_views(corpus)["tfidf-chars"]
    y = corpus.soft[["T/F"]].to_numpy()[:90]
    words = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), lowercase=False, min_df=2, sublinear_tf=True)
    known, new = words.fit_transform(texts[:90]).toarray(), words.transform(texts[90:]).toarray()
    fit = learners.ridge(view, np.arange(90), y, np.arange(90, 120))
    assert fit.new.ravel() == pytest.approx(
        Ridge(0.5).fit(known, y).predict(new).ravel(), abs=2e-3
    )  # hashes may collide
    held_out = cross_val_predict(Ridge(0.5), known, y.ravel(), cv=LeaveOneOut()) - (y.sum() - y.ravel()) / 89
    assert fit.held_out.ravel() == pytest.approx(held_out, abs=2e-3)
    monkeypatch.setattr(learners, "TUNING_USERS", 60)  # tuned on a sample, and then fitted on all
    assert learners.ridge(view, np.arange(90), y, np.arange(90, 120)).new == pytest.approx(fit.new, abs=2e-3)


def test_command_on_a_big_five_corpus_with_gaps(tmp_path):
    CORPUS.assign(openness=CORPUS["openness"].mask(CORPUS.index < 5)).to_csv(tmp_path / "c.csv", index=False)
    done = cli("baseline", "--corpus", "c.csv", "--seed", 3, "--out", "run", cwd=tmp_path)
    assert done.returncode == 0 and "z_rmse" in done.stdout and "Note" not in done.stderr, done.stderr
    board = (
        mbtilib.score(tmp_path / "run/predictions.csv", tmp_path / "c.csv").leaderboard("z_rmse").set_index("system")
    )
    assert board["value"]["stack+traits"] < 0.7 and board["value"]["constant"] == pytest.approx(
        board["constant"].iloc[0]
    )
    (tmp_path / "run/replies.sqlite").touch()
    assert "holds a model's run" in cli("baseline", "--corpus", "c.csv", "--out", "run", cwd=tmp_path).stderr


def test_users_in_both_corpora_never_teach_the_weak_models():
    with (
        pytest.warns(mbtilib.DataWarning, match="60 users .* share text"),
        pytest.raises(mbtilib.InputError, match="of its own"),
    ):
        mbtilib.baseline(CORPUS, splits=FIRST, weak=CORPUS.assign(text="As an INFP: " + CORPUS["text"]))


def test_unlabelled_and_wordless_corpora():
    with pytest.raises(mbtilib.InputError, match="no labels"):
        mbtilib.baseline(CORPUS[["id", "text"]])
    odd = CORPUS.head(12).assign(text=["", *map(chr, range(0x4E00, 0x4E0B))])
    assert mbtilib.baseline(odd)["prediction"].between(1, 5).all()


def test_real_embeddings_carry_meaning_and_are_cached(pretrained, monkeypatch):
    users = [["My cat sleeps all day."], ["The kitten is napping."], ["Interest rates rose."], [], ["word " * 900]]
    vectors = models.embeddings(users)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3 and np.isfinite(vectors).all()
    assert vectors[0] == pytest.approx(models.embeddings(users[:1])[0], abs=1e-5)  # padding changes nothing
    table = mbtilib.baseline(CORPUS, splits=FIRST, embeddings=True)
    assert table["system"].iloc[-1] == "stack+traits+embeddings"
    monkeypatch.setattr(models, "_loading", None)
    assert np.array_equal(models.embeddings(users), vectors)
    pd.testing.assert_frame_equal(mbtilib.baseline(CORPUS, splits=FIRST, embeddings=True), table)


def test_training_on_one_corpus_and_predicting_another(tmp_path):
    other = big_five(30, seed=5)  # its ids are also ids of the first
    CORPUS.to_csv(tmp_path / "train.csv", index=False)
    other.to_csv(tmp_path / "other.csv", index=False)
    done = cli("baseline", "--corpus", "train.csv", "--predict", "other.csv", "--out", "run", cwd=tmp_path)
    assert done.returncode == 0 and not (tmp_path / "run/splits.csv").exists(), done.stderr
    board = mbtilib.score(tmp_path / "run", other).leaderboard("z_rmse").set_index("system")
    assert board["value"]["stack+traits"] < 0.7 and set(board["users"]) == {30}
    with pytest.warns(mbtilib.DataWarning, match="2 users .* same text"):
        blind = mbtilib.baseline(pd.concat([CORPUS, other[:2].assign(id=["x", "y"])]), predict=other[["id", "text"]])
    assert list(blind["prediction"]) == pytest.approx(list(pd.read_csv(tmp_path / "run/predictions.csv")["prediction"]))


@pytest.mark.parametrize("write", ["As an {}, I like tea".format, lambda kind: f"ask @the_{kind.lower()}s_club"])
def test_a_type_in_the_text_changes_no_prediction(write):
    rng = np.random.default_rng(0)
    types = ["".join(rng.choice(list(poles)) for poles in ("EI", "SN", "TF", "JP")) for _ in range(24)]
    posts = [f"entry {n} on {rng.choice(['rain', 'books', 'trains'])}|||" for n in range(24)]
    splits = pd.DataFrame({"split": 1, "item": range(1, 7)})

    def predicted(named):
        texts = [post + write(kind) for post, kind in zip(posts, named, strict=True)]
        return mbtilib.baseline(pd.DataFrame({"type": types, "posts": texts}), splits=splits)

    pd.testing.assert_frame_equal(predicted(types), predicted(["ESTJ"] * 24))
