"""Which text a model is shown. Every reply here is a mock."""

import pandas as pd
import pytest
from command import cli
from support import chat_server

import mbtilib
from mbtilib import DataWarning, InputError
from mbtilib.llm.posts import ShownPosts, is_mbtibench
from mbtilib.sources.release import DATASET

ESSAY = " ".join(f"word{n}" for n in range(650)) + "\n\nThe end."
CORPUS = pd.DataFrame(
    {"id": list("abc"), "text": [ESSAY, "好累|||想一个人待着", "A day at the sea."], "E/I": [0, 1, 1]}
)


def shown(requests):
    return [request["messages"][1]["content"] for request in requests]


@pytest.mark.parametrize("method", ["zero-shot", "few-shot"])
def test_own_texts_are_sent_whole(tmp_path, method):
    with chat_server(lambda _: "[[5]]") as (url, requests):
        mbtilib.evaluate(model="mock", base_url=url, corpus=CORPUS, method=method, out=tmp_path)
    times = 3 if method == "few-shot" else 1  # each is an example for the other two
    assert sum(ESSAY in text for text in shown(requests)) == times
    assert sum("Post 1: 好累\nPost 2: 想一个人待着" in text for text in shown(requests)) == times


def test_the_papers_cuts_are_an_option(tmp_path):
    CORPUS.to_csv(tmp_path / "corpus.csv", index=False)
    with chat_server(lambda _: "[[5]]") as (url, requests):
        words = ["evaluate", "--model", "mock", "--base-url", url, "--corpus", "corpus.csv", "--out", "run"]
        done = cli(*words, "--cut-posts", cwd=tmp_path)
    assert done.returncode == 0 and "left out: b" in done.stderr
    assert max(shown(requests), key=len).endswith("word39")  # each is two tokens


def test_the_dry_run_counts_whole_texts(dead_url):
    def plan(**options):
        return mbtilib.evaluate(model="mock", base_url=dead_url, corpus=CORPUS, dry_run=True, **options)

    with pytest.warns(DataWarning, match="left out"):
        assert plan().longest_prompt_tokens - plan(cut_posts=True).longest_prompt_tokens == 2 * 650 + 3 - 80


def test_mbtibench_is_cut_by_default_however_it_is_read(with_release, dead_url):
    def tokens(**options):
        return mbtilib.evaluate(model="mock", base_url=dead_url, limit=20, dry_run=True, **options).prompt_tokens

    assert tokens() == tokens(cut_posts=True) == tokens(corpus=with_release / DATASET) < tokens(cut_posts=False)
    assert is_mbtibench(mbtilib.read_corpus(mbtilib.datasets.users()))
    assert not is_mbtibench(mbtilib.read_corpus(mbtilib.datasets.users(simulated=True)))


@pytest.mark.parametrize("cut_posts", [False, True])
def test_few_shot_shows_no_copy_of_the_users_text(cut_posts):
    copies = ["I love the river, and tea!|||It rained today.", "it RAINED  today|||i love the river and tea"]
    copies += [copies[0] + "!" * n for n in range(1, 9)]
    texts = [*copies, "Meetings all day long.", "A walk in the hills."]
    corpus = mbtilib.read_corpus(pd.DataFrame({"id": range(12), "text": texts, "E/I": [1] * 10 + [0, 0]}))
    found = ShownPosts(corpus, cut_posts=cut_posts).examples(corpus.users.index[:10], corpus.soft["E/I"], "E/I")
    assert [label for examples in found.values() for _, label in examples] == [0] * 20

    def among_the_first(size):
        fewer = corpus.subset(corpus.users.index[:size])
        return ShownPosts(fewer, cut_posts=cut_posts).examples(fewer.users.index, fewer.soft["E/I"], "E/I")

    with pytest.warns(DataWarning, match="only one other text"):
        assert among_the_first(11)["0"] == [("Post 1: Meetings all day long.", 0)]
    with pytest.raises(InputError, match="no copy"):
        among_the_first(10)


def test_few_shot_shows_no_text_that_the_cut_makes_a_copy():
    texts = ["rain " * 80 + "one", "RAIN " * 80 + "two", "Meetings all day long.", "A walk in the hills."]
    corpus = mbtilib.read_corpus(pd.DataFrame({"id": list("abcd"), "text": texts, "E/I": [1, 1, 0, 0]}))
    found = ShownPosts(corpus, cut_posts=True).examples(corpus.users.index[:2], corpus.soft["E/I"], "E/I")
    assert [label for examples in found.values() for _, label in examples] == [0] * 4
