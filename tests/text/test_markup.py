"""Words on either side of an HTML tag are counted apart, and a tag is no word."""

import pandas as pd
import pytest

from mbtilib import audit, clean, features
from mbtilib.text.clean import clean_post
from mbtilib.text.counting import split_words
from mbtilib.text.markup import untagged

TAGS = ["<br>", "<BR />", "</p><p class='a b'>", "<b>", " </i> ", " <br> ", "</o:p>", '<img src=x alt="a cat"/>']


@pytest.mark.parametrize("tag", TAGS)
def test_a_tag_counts_as_a_space_in_the_audit_and_in_cleaning(tag):
    corpus = pd.DataFrame({"text": [tag.join(["tea"] * 100), tag.join(["tea"] * 99)]})
    found = audit(corpus).users
    assert found["words"].tolist() == [100, 99] and found["short"].tolist() == [0, 1]
    assert clean(corpus).dropped["text"].tolist() == ["99 words left"]
    assert split_words(f"one{tag}two") == ["one", "two"] and len(untagged(tag)) == len(tag)


def test_features_are_those_of_the_text_without_tags():
    posts = ["I like {0}tea{1}{2}we had a cup" + "{2}more tea" * n for n in range(6)]
    tagged, plain = (
        features(pd.DataFrame({"text": [post.format(*marks) for post in posts], "openness": [1, 3, 2, 5, 4, 4]}))
        for marks in (("<i>", "</i>", "<br>"), ("", "", "\n"))
    )
    pd.testing.assert_frame_equal(tagged, plain)


@pytest.mark.parametrize("text", ["a <sigh> b", "if a<b and c>d", "I <3 you >_<", "<f0><U+009F>", "<me@example.org>"])
def test_what_is_no_tag_stays(text):
    assert untagged(text) == text


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Hello<br>I am an INFP<br>Bye", "Hello<br>Bye"),
        ("I am an <b>INFP</b> and proud. Bye.", "Bye."),
        ("See http://example.org/a<br>and this", "See <br>and this"),
        ("See www.example.org<br>and example.org/a<p>this", "See <br>and <p>this"),
        ("see[url=x]this[/url]now", "see this now"),
        ("<p>I am an INFP</p>", ""),
    ],
)
def test_cleaning_takes_no_word_from_across_a_tag(text, left):
    assert clean_post(text)[0] == left
