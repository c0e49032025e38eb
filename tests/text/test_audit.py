import pandas as pd
import pytest

from mbtilib.text.audit import audit, find

CAUGHT = {
    "direct": "INFP|infp|INFPs|xNTP|ExxP|ENFP-A|INTJness|IS?J|NTs|introverts|Extroversion|ambivert|MBTI|Myers-Briggs",
    "trait": "Ni-Te|ni/te|Fe|fi dom|FiNe|inferior Se|cognitive functions|introverted thinking",
    "cross_theory": "4w5|Enneagram|sx/sp|Big Five|neuroticism|conscientiousness|openness to experience|RLUEI|type 4",
    "link": "https://example.org/INFP|www.example.org|example.com/a|cat_1.jpg|[IMG]",
    "garbled": "â€™|\ufffd\ufffd|sdfghjkl|a1b2c3d4e5f6a7b8c9d0e1f2a3|#$%&@*^!",
}
ORDINARY = """We drove to Santa Fe. The Wi-Fi is down. I like Sci-Fi. Fine per se. Te amo. Si, señor. I DON'T know.
The paintjob and the PAINTJOB. Love you xxxx. An extra entry, an intro, an instant text. Michael Myers. Windows NT.
He has type 2 diabetes. A sanguine view. The sensor broke. Strengths, catchphrase, latchstring, twelfths. Hmmmmmmm.
What?!?!?!?!?! Well.......... Café, naïve, 你好, 😀. I left.Then he came. It is 3.5 km, e.g. by bus. Use and/or."""


@pytest.mark.parametrize(
    ("kind", "form"), [(kind, form) for kind, forms in CAUGHT.items() for form in forms.split("|")]
)
def test_forms_that_people_type(kind, form):
    text = f"so {form} then"
    assert [(found, text[start:end]) for found, start, end in find(text)] == [(kind, form)]


def test_ordinary_english_is_left_alone():
    assert [ORDINARY[start:end] for _, start, end in find(ORDINARY)] == []


def test_counts_by_user_and_in_total():
    result = audit(pd.DataFrame({"id": ["007", "7"], "text": ["Hi.|||An INFP and an ENTJ.", "word " * 100]}))
    assert result.users[["id", "words", "direct", "short"]].to_numpy().tolist() == [["007", 6, 2, 1], ["7", 100, 0, 0]]
    assert list(result.spans.iloc[0]) == ["007", 1, "direct", 3, 7, "INFP"]
    assert list(result.totals.set_index("kind").loc["direct", ["matches", "users"]]) == [2, 1]
